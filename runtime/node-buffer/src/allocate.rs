//! Making buffers. Those under half the size of the pool take the next free bytes of it.

use std::cell::{Cell, OnceCell};

use ingot_buffers::{ARRAY_BUFFER_PROTOTYPE, ArrayBuffer, Bytes, JsTypedArray, Window};
use ingot_core::abi::shape::ScalarKind;
use ingot_core::prelude::*;

use crate::{Encoding, PROTOTYPE};

pub const POOL_SIZE: usize = 64 << 10;

thread_local! {
    static POOL: OnceCell<Persistent<Gc<ArrayBuffer>>> = const { OnceCell::new() };
    static POOL_USED: Cell<usize> = const { Cell::new(POOL_SIZE) };
}

/// A `Buffer` with a copy of `bytes`.
pub fn new_buffer(cx: &mut Context, bytes: &[u8]) -> JsResult {
    filled_buffer(cx, bytes.len(), |target| target.copy_from_slice(bytes))
}

/// As [`new_buffer`], but never from the pool, where other buffers could see the bytes.
pub fn new_unshared_buffer(cx: &mut Context, bytes: &[u8]) -> JsResult {
    let target = unshared(cx, bytes.len())?;
    target.with(|target| target.copy_from_slice(bytes));
    Ok(view(cx, target))
}

/// A `Buffer` of `length` bytes, which `fill` writes.
#[inline]
pub fn filled_buffer(cx: &mut Context, length: usize, fill: impl FnOnce(&mut [u8])) -> JsResult {
    let bytes = reserve(cx, length)?;
    bytes.with(fill);
    Ok(view(cx, bytes))
}

pub fn from_string(cx: &mut Context, text: JsString, encoding: Encoding) -> JsResult {
    let bytes = reserve(cx, encoding.byte_length(text.units()))?;
    // Malformed digits make fewer bytes than their count suggests.
    let length = bytes.with(|target| encoding.write(text.units(), target));
    Ok(view(cx, Bytes { length, ..bytes }))
}

/// A `Buffer` over these bytes.
#[inline]
pub fn view(cx: &mut Context, bytes: Bytes) -> Value {
    let prototype = PROTOTYPE.get(cx);
    JsTypedArray::create(cx, ScalarKind::Uint8, prototype, bytes.window, Some(bytes.length)).into()
}

/// Zeroes in an `ArrayBuffer` of their own.
pub fn unshared(cx: &mut Context, length: usize) -> JsResult<Bytes> {
    let prototype = ARRAY_BUFFER_PROTOTYPE.get(cx);
    Ok(Bytes { window: Window::whole(ArrayBuffer::allocate(cx, prototype, length, None)?), length })
}

#[inline]
pub fn reserve(cx: &mut Context, length: usize) -> JsResult<Bytes> {
    if length >= POOL_SIZE / 2 {
        return unshared(cx, length);
    }
    let (offset, pool) = (POOL_USED.get(), POOL.with(|pool| pool.get().map(Persistent::get)));
    // A pool that the program has detached has no bytes.
    let window = match pool.filter(|pool| offset + length < pool.byte_length()) {
        Some(buffer) => Window { buffer, offset },
        None => renew_pool(cx)?,
    };
    // Programs lay wider typed arrays over buffers, which needs alignment.
    POOL_USED.set((window.offset + length).next_multiple_of(8));
    Ok(Bytes { window, length })
}

#[cold]
fn renew_pool(cx: &mut Context) -> JsResult<Window> {
    let window = unshared(cx, POOL_SIZE)?.window;
    POOL.with(|pool| pool.get_or_init(|| Persistent::new(window.buffer)).set(window.buffer));
    Ok(window)
}
