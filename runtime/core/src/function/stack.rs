//! The value stack, which holds the frames of baseline bodies.

use std::cell::Cell;

use ingot_abi::{JsResult, Value};
use ingot_heap::Tracer;

use crate::Context;

/// In values. Only the pages that are touched take memory.
const CAPACITY: usize = 16 << 20;

pub(crate) struct ValueStack {
    base: *mut Value,
    top: Cell<*mut Value>,
    end: *mut Value,
}

impl ValueStack {
    pub fn new() -> Self {
        let base = crate::process::reserve_memory(CAPACITY * size_of::<Value>()).cast::<Value>();
        Self { base, top: Cell::new(base), end: base.wrapping_add(CAPACITY) }
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        // SAFETY: all that lies below the top is a frame of values.
        unsafe { tracer.visit_range(self.base, self.top.get().offset_from_unsigned(self.base)) }
    }
}

/// The registers of a call. They are roots, and need no write barrier.
pub type Frame<'a> = &'a [Cell<Value>];

impl Context {
    /// Runs `body` with a frame of `size` registers, all `undefined`. Throws if the value stack is full.
    /// It leaves the machine stack unchecked, so that an exit at the limit still reaches its `finally` blocks.
    #[inline(always)]
    pub fn with_frame<T>(&mut self, size: usize, body: impl FnOnce(&mut Self, Frame) -> JsResult<T>) -> JsResult<T> {
        let start = self.stack.top.get();
        if start.wrapping_add(size) > self.stack.end {
            return self.stack_overflow();
        }
        // SAFETY: the registers lie in the stack, above every other frame, and are initialised first.
        let frame = unsafe {
            (0..size).for_each(|index| start.add(index).write(Value::UNDEFINED));
            std::slice::from_raw_parts(start.cast(), size)
        };
        self.stack.top.set(start.wrapping_add(size));
        let result = body(self, frame);
        self.stack.top.set(start);
        result
    }
}

/// The frame as a body takes it.
#[inline(always)]
pub(crate) fn frame_pointer(frame: Frame) -> *mut Value {
    frame.as_ptr().cast_mut().cast()
}
