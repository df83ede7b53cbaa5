//! The bytes that a buffer or a view stands for.

use ingot_buffers::{ArrayBuffer, DataView, JsTypedArray, Window};
use ingot_core::prelude::*;

/// Web IDL's `BufferSource`.
#[derive(Clone, Copy)]
pub struct Bytes {
    pub window: Window,
    pub length: usize,
}

impl Bytes {
    /// A view that is detached or out of bounds is empty.
    pub fn of(value: Value) -> Option<Self> {
        if let Some(array) = JsTypedArray::of(value) {
            return Some(Self { window: array.window(), length: array.byte_length() });
        }
        if let Some(view) = value.downcast::<DataView>() {
            return Some(Self { window: view.window(), length: view.byte_length().unwrap_or(0) });
        }
        value
            .downcast::<ArrayBuffer>()
            .map(|buffer| Self { window: Window::whole(buffer), length: buffer.byte_length() })
    }

    pub fn with<T>(self, access: impl FnOnce(&mut [u8]) -> T) -> T {
        if self.length == 0 { access(&mut []) } else { self.window.with_bytes(0..self.length, access) }
    }
}
