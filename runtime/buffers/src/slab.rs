//! The bytes of small buffers, which share blocks so that each needs neither `malloc` nor a finalizer.

use std::cell::RefCell;

use ingot_core::heap::Persistent;
use ingot_core::prelude::*;

/// The largest buffer whose bytes are in a slab.
pub const MAX_SHARED: usize = 64;
/// One buffer can keep this much alive, which is eight times what its own cells take.
const SIZE: usize = 1024;

#[repr(align(8))]
struct Bytes(#[expect(dead_code, reason = "buffers point into it")] [u8; SIZE]);

cell_type! {
    /// The bytes from `used` on are zero.
    pub struct Slab { start: *mut u8, used: usize }
}

thread_local! {
    static CURRENT: RefCell<Option<Persistent<Gc<Slab>>>> = const { RefCell::new(None) };
}

/// Zeroed bytes, which last as long as the slab.
#[inline(always)]
pub fn take(cx: &mut Context, size: usize) -> (Gc<Slab>, *mut u8) {
    let size = size.next_multiple_of(align_of::<Bytes>());
    let current = CURRENT.with_borrow(|current| current.as_ref().map(Persistent::get));
    let slab = current.filter(|slab| slab.used() + size <= SIZE).unwrap_or_else(|| start_another(cx));
    (slab, slab.start().wrapping_add(slab.used.replace(slab.used() + size)))
}

#[inline(never)]
fn start_another(cx: &mut Context) -> Gc<Slab> {
    ingot_core::SlowPath::BufferAllocation.count(cx);
    let slab = Slab::create(cx, Box::into_raw(Box::new(Bytes([0; SIZE]))).cast(), 0);
    cx.heap().add_external(SIZE);
    cx.heap().add_finalizer(slab, |slab| {
        Context::current().heap().remove_external(SIZE);
        // SAFETY: the bytes came from a box, and no buffer is left that points into them.
        drop(unsafe { Box::from_raw(slab.start().cast::<Bytes>()) });
    });
    CURRENT.set(Some(Persistent::new(slab)));
    slab
}
