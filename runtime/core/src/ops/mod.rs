//! The rows of the table of runtime operations, under their names. The table documents them.
//!
//! The runtime's library inlines each into its exported wrapper, so each has its common case first and
//! the rest out of line. Compiled code passes operands of the kinds that the table promises; a panic
//! here means that it did not.

mod calls;
mod collections;
mod literals;
mod operators;
mod properties;
mod support;

pub use self::calls::*;
pub use self::collections::*;
pub use self::literals::*;
pub use self::operators::*;
pub use self::properties::*;
pub use self::support::*;
pub use crate::coroutine::can_follow;
pub use crate::dispose::{get_dispose_method, new_suppressed_error};
pub use crate::eval::{direct_eval, is_eval};
pub use crate::globals::{check_global_declaration, declare_global, delete_global, initialize_global, set_global};
pub use crate::modules::builtin::{builtin_module, check_builtin_export, define_missing_exports};
pub use crate::modules::commonjs::require_module;
pub use crate::modules::dynamic::{import_meta, import_module};
pub use crate::modules::evaluate::evaluate_module;
pub use crate::modules::library::define_library_property;
pub use crate::modules::namespace::{
    commonjs_default, commonjs_export, commonjs_namespace, new_namespace, snapshot_namespace,
};
pub use crate::modules::scripts::run_script_argument;
pub use crate::modules::{
    define_module, define_module_error, define_single_run, define_specifier, start_classic_entry,
};
pub use crate::originals::{get_original, get_original_global, original_iterable};
use crate::prelude::*;
pub use crate::sort::steps::*;

#[inline(always)]
pub(crate) fn object_operand(value: Value) -> JsObject {
    value.as_object().expect("the operand is an object")
}

#[inline(always)]
pub(crate) fn string_operand(value: Value) -> JsString {
    value.as_string().expect("the operand is a string")
}

#[inline(always)]
pub(crate) fn array_operand(value: Value) -> JsArray {
    value.as_array().expect("the operand is an array")
}
