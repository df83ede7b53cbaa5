//! The slow path of the write barrier.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use ingot_abi::Header;
use ingot_abi::member::Member;
use ingot_abi::mutator::REMEMBER;

use crate::cell::WORD;
use crate::collect::Collector;

thread_local! {
    static COLLECTOR: Cell<*const RefCell<Collector>> = const { Cell::new(std::ptr::null()) };
}

/// Routes this thread's write barrier to `collector`, which stays where it is until [`uninstall`].
pub(crate) fn install(collector: *const RefCell<Collector>) {
    assert!(COLLECTOR.replace(collector).is_null(), "the thread has a heap already");
    REMEMBER.set(|holder, slot| remember(holder, slot as usize..slot as usize + WORD));
}

pub(crate) fn uninstall() {
    COLLECTOR.set(std::ptr::null());
}

/// The write barrier for `slots`, a run of members of `holder` that were written in bulk.
#[inline(always)]
pub fn write_barrier_range<M: Member>(holder: &Header, slots: &[Cell<M>]) {
    if M::TRACED && holder.has(Header::BARRIER) && !slots.is_empty() {
        let Range { start, end } = slots.as_ptr_range();
        remember(holder, start as usize..end as usize);
    }
}

#[inline]
fn remember(holder: &Header, slots: Range<usize>) {
    // SAFETY: a cell has the barrier flag only while its heap is installed.
    let collector = unsafe { &*COLLECTOR.get() };
    let Collector { spaces, formats, .. } = &mut *collector.borrow_mut();
    // SAFETY: the holder is a cell.
    unsafe { spaces.remembered.add_slots(formats, std::ptr::from_ref(holder) as usize, slots) }
}
