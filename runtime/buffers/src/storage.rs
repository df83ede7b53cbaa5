//! The bytes of a buffer, and checked access to them.
//!
//! A resizable buffer takes its greatest size from the start, as pages that the system provides only
//! when they are touched. Each access checks the buffer's present length, so no view can go wrong
//! when a callback shrinks or detaches it.

use std::ops::Range;

use ingot_core::abi::cells::Buffer;
use ingot_core::collection::MapObject;
use ingot_core::heap::keep_alive;
use ingot_core::prelude::*;

use crate::slab::{self, Slab};

/// From this size on, huge pages save more in faults and TLB misses than they waste.
const HUGE_BUFFER: usize = 4 << 20;
/// How many bytes `console.log` prints.
const MAX_SHOWN_BYTES: usize = 100;

object_class! {
    /// An `ArrayBuffer` or a `SharedArrayBuffer`.
    pub struct ArrayBuffer: Buffer {
        /// From `calloc` or in `slab`, or null once the buffer is detached. The bytes past `byte_length` are zero.
        data: *mut u8,
        byte_length: usize,
        /// The size of `data`.
        max_byte_length: usize,
        /// The promises of `Atomics.waitAsync` in order, each with the position that it waits on.
        waiters: Option<Gc<MapObject>>,
        slab: Option<Gc<Slab>>,
        resizable: bool,
        shared: bool,
        unused: [u8; 6],
    } as Class::new("ArrayBuffer").summarized_by(summarize);
}

fn summarize(cx: &mut Context, object: JsObject) -> JsString {
    let buffer = object.expect::<ArrayBuffer>();
    if buffer.is_detached() {
        return string!("(detached)");
    }
    let shown = buffer.byte_length().min(MAX_SHOWN_BYTES);
    let hex = |bytes: &mut [u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ");
    let rest = match buffer.byte_length() - shown {
        0 => String::new(),
        1 => " ... 1 more byte".to_owned(),
        count => format!(" ... {count} more bytes"),
    };
    JsString::new(cx, &format!("[Uint8Contents]: <{}{rest}>", Window::whole(buffer).with_bytes(0..shown, hex)))
}

impl ArrayBuffer {
    /// ECMA-262 `sec-allocatearraybuffer`. `max` makes the buffer resizable, and is at least `length`.
    #[inline(always)]
    pub fn allocate(cx: &mut Context, prototype: JsObject, length: usize, max: Option<usize>) -> JsResult<Gc<Self>> {
        if length > slab::MAX_SHARED || max.is_some() {
            return Self::allocate_alone(cx, prototype, length, max);
        }
        let (slab, data) = slab::take(cx, length);
        let buffer = Self::create(cx, prototype, data, length, length, None, Some(slab), false, false, [0; 6]);
        buffer.set_attached_mask(usize::MAX);
        Ok(buffer)
    }

    fn allocate_alone(cx: &mut Context, prototype: JsObject, length: usize, max: Option<usize>) -> JsResult<Gc<Self>> {
        ingot_core::SlowPath::BufferAllocation.count(cx);
        let size = max.unwrap_or(length).max(length);
        // SAFETY: any size may be asked for.
        let data = unsafe { libc::calloc(size.max(1), 1) }.cast::<u8>();
        if data.is_null() {
            return cx.range_error("Array buffer allocation failed");
        }
        if length >= HUGE_BUFFER {
            ingot_core::heap::prefer_huge_pages(data.addr()..data.addr() + length);
        }
        let buffer = Self::adopt(cx, prototype, data, length, max);
        cx.heap().add_external(length);
        Ok(buffer)
    }

    fn adopt(cx: &mut Context, prototype: JsObject, data: *mut u8, length: usize, max: Option<usize>) -> Gc<Self> {
        let buffer =
            Self::create(cx, prototype, data, length, max.unwrap_or(length), None, None, max.is_some(), false, [0; 6]);
        buffer.set_attached_mask(usize::MAX);
        cx.heap().add_finalizer(buffer, |buffer| buffer.free());
        buffer
    }

    #[inline]
    pub fn is_detached(&self) -> bool {
        self.attached_mask() == 0
    }

    /// ECMA-262 `sec-detacharraybuffer`
    pub fn detach(&self) {
        if self.slab().is_some() { _ = self.release() } else { self.free() }
    }

    fn free(&self) {
        Context::current().heap().remove_external(self.byte_length());
        // SAFETY: the pointer is null or from `calloc`, and no view reads it once the mask is zero.
        unsafe { libc::free(self.release().cast()) };
    }

    fn release(&self) -> *mut u8 {
        self.set_attached_mask(0);
        self.set_byte_length(0);
        self.set_max_byte_length(0);
        self.data.replace(std::ptr::null_mut())
    }

    /// Detaches this buffer, and returns one with its contents. Where the sizes allow, no byte is copied.
    pub fn transfer(
        this: Gc<Self>,
        cx: &mut Context,
        prototype: JsObject,
        length: usize,
        max: Option<usize>,
    ) -> JsResult<Gc<Self>> {
        if max.unwrap_or(length) != this.max_byte_length() || this.slab().is_some() {
            let successor = Self::allocate(cx, prototype, length, max)?;
            Window::whole(successor).copy_from(0, Window::whole(this), 0..length.min(this.byte_length()));
            this.detach();
            return Ok(successor);
        }
        this.resize(cx, length);
        Ok(Self::adopt(cx, prototype, this.release(), length, max))
    }

    /// `length` is at most the greatest length.
    pub fn resize(&self, cx: &mut Context, length: usize) {
        assert!(length <= self.max_byte_length());
        let dropped = self.byte_length().saturating_sub(length);
        // SAFETY: the bytes lie within `data`.
        unsafe { self.data().add(length).write_bytes(0, dropped) };
        cx.heap().remove_external(self.byte_length());
        cx.heap().add_external(length);
        self.set_byte_length(length);
    }
}

/// The bytes of a buffer from an offset on. Positions count from there, and any access past the buffer's end panics.
#[derive(Clone, Copy)]
pub struct Window {
    pub buffer: Gc<ArrayBuffer>,
    pub offset: usize,
}

impl Window {
    pub fn whole(buffer: Gc<ArrayBuffer>) -> Self {
        Self { buffer, offset: 0 }
    }

    /// The bytes that the buffer has from the offset on, or `None` if it is detached or ends before the offset.
    #[inline]
    pub fn available(self) -> Option<usize> {
        self.buffer.byte_length().checked_sub(self.offset).filter(|_| !self.buffer.is_detached())
    }

    #[inline]
    fn address(self, range: &Range<usize>) -> *mut u8 {
        assert!(range.start <= range.end && self.offset + range.end <= self.buffer.byte_length());
        self.buffer.data().wrapping_add(self.offset + range.start)
    }

    /// Calls `access`, which must not reach this buffer in any other way.
    #[inline]
    pub fn with_bytes<T>(self, range: Range<usize>, access: impl FnOnce(&mut [u8]) -> T) -> T {
        if range.is_empty() {
            return access(&mut []);
        }
        // SAFETY: the range is within the buffer, which is kept alive, and which no code of the program can change meanwhile.
        let result = access(unsafe { std::slice::from_raw_parts_mut(self.address(&range), range.len()) });
        keep_alive(self.buffer);
        result
    }

    /// Calls `access`, which must not change this buffer.
    #[inline]
    pub fn read_bytes<T>(self, range: Range<usize>, access: impl FnOnce(&[u8]) -> T) -> T {
        if range.is_empty() {
            return access(&[]);
        }
        // SAFETY: the range is within the buffer, which is kept alive, and which nothing changes meanwhile.
        let result = access(unsafe { std::slice::from_raw_parts(self.address(&range), range.len()) });
        keep_alive(self.buffer);
        result
    }

    /// The little-endian number of `size` bytes (1, 2, 4 or 8) at `position`.
    #[inline]
    pub fn read(self, position: usize, size: usize) -> u64 {
        self.with_bytes(position..position + size, |bytes| match *bytes {
            [a] => a.into(),
            [a, b] => u16::from_le_bytes([a, b]).into(),
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            _ => u64::from_le_bytes((&*bytes).try_into().expect("an element has at most 8 bytes")),
        })
    }

    #[inline]
    pub fn write(self, position: usize, size: usize, bits: u64) {
        self.fill(position..position + size, size, bits);
    }

    /// Fills `range` with elements of `size` bytes.
    #[inline]
    pub fn fill(self, range: Range<usize>, size: usize, bits: u64) {
        self.with_bytes(range, |bytes| match size {
            1 => bytes.fill(bits as u8),
            2 => bytes.as_chunks_mut().0.fill((bits as u16).to_le_bytes()),
            4 => bytes.as_chunks_mut().0.fill((bits as u32).to_le_bytes()),
            _ => bytes.as_chunks_mut().0.fill(bits.to_le_bytes()),
        });
    }

    /// Copies bytes of `source` to `position`. The two may overlap.
    pub fn copy_from(self, position: usize, source: Self, range: Range<usize>) {
        if !range.is_empty() {
            // SAFETY: both ranges are checked, and nothing allocates meanwhile.
            unsafe { source.address(&range).copy_to(self.address(&(position..position + range.len())), range.len()) }
        }
    }
}
