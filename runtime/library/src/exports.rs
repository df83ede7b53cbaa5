//! A wrapper `ingot_NAME` for each row of the table of operations. A function that does not suit its row is a build error.

use std::cell::Cell;

use ingot_abi::description::{FunctionInfo, KeyList};
use ingot_abi::exit::Exit;
use ingot_abi::program::{Assumption, PropertyCache};
use ingot_abi::value::FAILURE;
use ingot_abi::{JsResult, Value};
use ingot_core::Context;

/// What the types of the table are in Rust.
macro_rules! rust_type {
    (Value) => { Value };
    (Register) => { &Cell<Value> };
    (Word) => { usize };
    (Float) => { f64 };
    (Cache) => { &'static PropertyCache };
    (Keys) => { *const KeyList };
    (Mask) => { *const u64 };
    (Info) => { &'static FunctionInfo };
    (Assumption) => { &'static Assumption };
    (Exit) => { *const Exit };
    (Address) => { *mut u64 };
}

/// What an operation whose result is a `Value` may return.
trait Outcome {
    fn into_word(self) -> u64;
}

impl Outcome for Value {
    #[inline(always)]
    fn into_word(self) -> u64 {
        self.bits()
    }
}

impl Outcome for () {
    #[inline(always)]
    fn into_word(self) -> u64 {
        Value::UNDEFINED.bits()
    }
}

impl<T: Outcome> Outcome for JsResult<T> {
    #[inline(always)]
    fn into_word(self) -> u64 {
        self.map_or(FAILURE, T::into_word)
    }
}

/// Takes the parameters one by one, collecting those of the wrapper and the arguments of the function.
macro_rules! export {
    ($name:ident [$($parameters:tt)*] [$($arguments:tt)*] ($values:ident: Values) -> $result:ident) => {
        export! {
            $name [$($parameters)* count: usize, $values: *const Value,]
            [$($arguments)* ingot_core::function::values(count, $values),] () -> $result
        }
    };
    ($name:ident [$($parameters:tt)*] [$($arguments:tt)*] ($next:ident: $ty:ident $(, $($rest:tt)*)?) -> $result:ident) => {
        export! { $name [$($parameters)* $next: rust_type!($ty),] [$($arguments)* $next,] ($($($rest)*)?) -> $result }
    };
    ($name:ident $parameters:tt $arguments:tt () -> Value) => {
        export! { @wrap $name $parameters $arguments u64, Outcome::into_word }
    };
    ($name:ident $parameters:tt $arguments:tt () -> $result:ident) => {
        export! { @wrap $name $parameters $arguments rust_type!($result), std::convert::identity }
    };
    (@wrap $name:ident [$($parameters:tt)*] [$($arguments:tt)*] $result:ty, $convert:path) => {
        #[unsafe(export_name = concat!("ingot_", stringify!($name)))]
        #[allow(unused_unsafe, clippy::unit_arg)]
        unsafe extern "C" fn $name($($parameters)*) -> $result {
            // SAFETY: compiled code passes what the row says.
            $convert(unsafe { crate::operations::$name(Context::current(), $($arguments)*) })
        }
    };
}

macro_rules! export_all {
    ($($(#[$meta:meta])* $name:ident $parameters:tt -> $result:ident $effects:tt;)*) => {
        $(export! { $name [] [] $parameters -> $result })*
    };
}
ingot_abi::with_runtime_operations!(export_all);
