//! The builtins for objects, functions, collections, control flow and the process.

use ingot_core::prelude::*;

/// What every program has.
pub static BASE: Part = Part { extensions: &[] };

/// The text that reports an uncaught exception.
pub fn describe_uncaught(_: &mut Context, exception: Value) -> String {
    describe(exception).to_string()
}
