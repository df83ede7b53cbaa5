//! The bytes that a buffer or a view stands for.

use std::ops::Range;

use ingot_core::prelude::*;

use crate::{ArrayBuffer, DataView, JsTypedArray, Window};

/// Web IDL's `BufferSource`.
#[derive(Clone, Copy)]
pub struct Bytes {
    pub window: Window,
    pub length: usize,
}

impl Bytes {
    /// A view that is detached or out of bounds is empty.
    #[inline]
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

    /// A part of these bytes.
    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.length);
        Self { window: Window { offset: self.window.offset + range.start, ..self.window }, length: range.len() }
    }

    /// Calls `access`, which must not reach these bytes in any other way, nor run code of the program.
    #[inline]
    pub fn with<T>(self, access: impl FnOnce(&mut [u8]) -> T) -> T {
        self.window.with_bytes(0..self.length, access)
    }

    /// Calls `access`, which may read these bytes in other ways too, but must run no code of the program.
    #[inline]
    pub fn read<T>(self, access: impl FnOnce(&[u8]) -> T) -> T {
        self.window.read_bytes(0..self.length, access)
    }
}
