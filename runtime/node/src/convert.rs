//! Between values and plain data.
//!
//! The library validates what a program passes before it calls a native, so these conversions only need to be safe.

use std::ffi::{OsStr, OsString};
use std::os::fd::{BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use ingot_core::prelude::*;

use crate::bytes;

pub trait FromValue: Sized {
    fn from_value(cx: &mut Context, value: Value) -> JsResult<Self>;
}

pub fn argument<T: FromValue>(cx: &mut Context, args: Args, index: usize) -> JsResult<T> {
    T::from_value(cx, args.get(index))
}

pub fn property<T: FromValue>(cx: &mut Context, object: Value, key: PropertyKey) -> JsResult<T> {
    let value = object.get(cx, key)?;
    T::from_value(cx, value)
}

macro_rules! from_value {
    ($($type:ty = |$cx:pat_param, $value:ident| $body:expr;)*) => {$(
        impl FromValue for $type {
            #[inline]
            fn from_value($cx: &mut Context, $value: Value) -> JsResult<Self> {
                $body
            }
        }
    )*};
}
from_value! {
    bool = |_, value| Ok(value.to_boolean());
    i32 = |cx, value| value.to_int32(cx);
    u32 = |cx, value| value.to_uint32(cx);
    f64 = |cx, value| value.to_number(cx);
    u64 = |cx, value| value.as_bigint().map_or_else(|| value.to_length(cx), |big| Ok(big.to_u64_wrapping()));
    usize = |cx, value| value.to_length(cx).map(|length| length as usize);
    String = |cx, value| value.to_string(cx).map(|text| text.to_string());
    OsString = |cx, value| bytes::to_vec(cx, value, Value::UNDEFINED).map(OsString::from_vec);
    PathBuf = |cx, value| OsString::from_value(cx, value).map(PathBuf::from);
    Descriptor = |cx, value| value.to_int32(cx).map(Descriptor);
}

impl<T: FromValue> FromValue for Option<T> {
    fn from_value(cx: &mut Context, value: Value) -> JsResult<Self> {
        if value.is_nullish() { Ok(None) } else { T::from_value(cx, value).map(Some) }
    }
}

impl<T: FromValue> FromValue for Vec<T> {
    fn from_value(cx: &mut Context, value: Value) -> JsResult<Self> {
        value.to_object(cx)?.list_from_array_like(cx)?.iter().map(|&item| T::from_value(cx, item)).collect()
    }
}

/// A descriptor that the program owns. It may have closed it, and a system call then fails as it does in Node.
#[derive(Clone, Copy)]
pub struct Descriptor(pub RawFd);

impl Descriptor {
    fn valid(self) -> RawFd {
        if self.0 < 0 { RawFd::MAX } else { self.0 }
    }

    pub fn borrow(self) -> BorrowedFd<'static> {
        // SAFETY: the number is not -1, and no memory depends on what it stands for.
        unsafe { BorrowedFd::borrow_raw(self.valid()) }
    }

    /// Takes the descriptor over from the program.
    pub fn own(self) -> OwnedFd {
        // SAFETY: as in `borrow`.
        unsafe { OwnedFd::from_raw_fd(self.valid()) }
    }

    pub fn as_file(self) -> std::mem::ManuallyDrop<std::fs::File> {
        std::mem::ManuallyDrop::new(self.own().into())
    }

    pub fn close(self) -> std::io::Result<()> {
        // SAFETY: as in `borrow`.
        if unsafe { libc::close(self.0) } == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
    }
}

pub fn text(cx: &mut Context, text: impl AsRef<OsStr>) -> Value {
    JsString::new(cx, &String::from_utf8_lossy(text.as_ref().as_bytes())).into()
}

pub fn array<T>(
    cx: &mut Context,
    items: impl IntoIterator<Item = T>,
    mut convert: impl FnMut(&mut Context, T) -> Value,
) -> Value {
    let values: List = items.into_iter().map(|item| convert(cx, item)).collect();
    JsArray::from_values(cx, &values).into()
}

/// A plain object, as in `record!(cx, { "port": port.into() })`.
#[macro_export]
macro_rules! record {
    ($cx:expr, { $($key:literal: $value:expr),* $(,)? }) => {{
        let values: &[Value] = &[$($value),*];
        Value::from(JsObject::from_properties($cx, &[$(key!($key)),*], values))
    }};
}
pub use record;
