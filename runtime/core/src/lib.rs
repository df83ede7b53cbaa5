//! The object model: strings, shapes, properties, calls, and the meaning of each runtime operation.
//! `docs/object-model.md` describes it as a whole.
//!
//! Builtins are written against [`prelude`]. Values in local variables are safe across collections;
//! collections of them go in a [`List`], and anything that outlives a call in a [`Persistent`].

pub mod arguments;
pub mod array;
mod async_context;
pub mod bigint;
mod cache;
pub mod class;
pub mod collection;
mod context;
mod convert;
pub mod coroutine;
mod describe;
pub mod dispose;
mod enumerate;
pub mod error;
pub mod eval;
pub mod foreign;
pub mod function;
pub mod globals;
pub mod half;
mod intrinsic;
pub mod intrinsics;
pub mod iteration;
pub mod jobs;
pub mod key;
mod list;
mod memory;
pub mod modules;
pub mod number;
pub mod object;
pub mod operators;
pub mod ops;
mod originals;
pub mod output;
pub mod process;
pub mod promise;
mod roots;
mod shape;
pub mod sort;
mod stats;
pub mod string;
pub mod symbol;
mod table;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod trace;
pub mod typed_array;
pub mod wrapper;

pub use {ingot_abi as abi, ingot_heap as heap};

pub use self::convert::ordinary_to_primitive;
pub use self::prelude::*;
pub use self::stats::SlowPath;

/// What nearly every builtin needs.
pub mod prelude {
    pub use ingot_abi::{Gc, JsResult, Thrown, Value};
    pub use ingot_heap::Persistent;

    pub use crate::array::JsArray;
    pub use crate::bigint::JsBigInt;
    pub use crate::cache::Invariant;
    pub use crate::class::{CellType, Class, ObjectClass};
    pub use crate::context::Context;
    pub use crate::convert::{Hint, ValueExt, Variant};
    pub use crate::describe::describe;
    pub use crate::function::{Args, NativeCode};
    pub use crate::intrinsic::{Builtin, Intrinsic, Part};
    pub use crate::iteration::Iteration;
    pub use crate::key::PropertyKey;
    pub use crate::list::List;
    pub use crate::object::{Attributes, Content, Descriptor, Exotic, JsObject, Property};
    pub use crate::string::{JsString, StringBuilder, Units};
    pub use crate::symbol::{JsSymbol, StaticSymbol};
    pub use crate::{cell_type, key, object_class, string};
}
