//! The builtins for text and numbers.
//!
//! [`BASE`] is in every program. Each other part brings code or tables of some size, and is linked only
//! into programs that can reach it. A regular expression literal needs no part: it reaches the `RegExp`
//! builtins through [`new_regexp`].

mod bigint;
pub mod collation;
mod date;
mod global;
mod json;
pub mod locale;
mod math;
mod number;
mod regexp;
mod string;

use ingot_core::intrinsics::{BIGINT_PROTOTYPE, GLOBAL, NUMBER_PROTOTYPE, STRING_PROTOTYPE};
use ingot_core::prelude::*;

pub use crate::date::{DATE as DATE_CONSTRUCTOR, DateObject, PROTOTYPE as DATE_PROTOTYPE};
pub use crate::math::math_random;
pub use crate::regexp::{RegExpObject, new_regexp};

/// `String`, `Number` and the global functions.
pub static BASE: Part = Part {
    extensions: &[
        (&GLOBAL, &[Builtin::object("Number", &number::NUMBER), Builtin::object("String", &string::STRING)]),
        (&GLOBAL, global::FUNCTIONS),
        (&NUMBER_PROTOTYPE, number::METHODS),
        (&STRING_PROTOTYPE, string::METHODS),
        (&STRING_PROTOTYPE, string::html::METHODS),
    ],
};

#[unsafe(export_name = "ingot_part_bigint")]
pub static BIGINT: Part = Part {
    extensions: &[(&GLOBAL, &[Builtin::object("BigInt", &bigint::BIGINT)]), (&BIGINT_PROTOTYPE, bigint::METHODS)],
};

#[unsafe(export_name = "ingot_part_date")]
pub static DATE: Part = Part { extensions: &[(&GLOBAL, &[Builtin::object("Date", &date::DATE)])] };

#[unsafe(export_name = "ingot_part_json")]
pub static JSON: Part = Part { extensions: &[(&GLOBAL, &[Builtin::object("JSON", &json::JSON)])] };

#[unsafe(export_name = "ingot_part_math")]
pub static MATH: Part = Part { extensions: &[(&GLOBAL, &[Builtin::object("Math", &math::MATH)])] };

/// `RegExp`, and the methods of strings that make one.
#[unsafe(export_name = "ingot_part_regexp")]
pub static REGEXP: Part = Part {
    extensions: &[
        (&GLOBAL, &[Builtin::object("RegExp", &regexp::REGEXP)]),
        (&STRING_PROTOTYPE, regexp::STRING_METHODS),
    ],
};

#[unsafe(export_name = "ingot_part_normalize")]
pub static NORMALIZE: Part =
    Part { extensions: &[(&STRING_PROTOTYPE, &[Builtin::method("normalize", 0, string::unicode::normalize)])] };

#[unsafe(export_name = "ingot_part_collation")]
pub static COLLATION: Part =
    Part { extensions: &[(&STRING_PROTOTYPE, &[Builtin::method("localeCompare", 1, collation::compare)])] };

/// A new string of ASCII or other short text, as the result of a builtin.
fn text_result(cx: &mut Context, text: &str) -> JsResult {
    Ok(JsString::new(cx, text).into())
}

/// `thisStringValue` and its like: the primitive of type `class` that `this` is or wraps.
fn this_primitive<T>(
    cx: &mut Context,
    this: Value,
    class: &str,
    method: &str,
    extract: fn(Value) -> Option<T>,
) -> JsResult<T> {
    match extract(ingot_core::wrapper::unwrap(this)) {
        Some(primitive) => Ok(primitive),
        None => cx.type_error(format_args!("{class}.prototype.{method} requires that 'this' be a {class}")),
    }
}

/// The result of calling `String` or `Number`: the primitive, which `new` wraps.
fn wrap_if_constructing(cx: &mut Context, primitive: Value, args: Args, prototype: &'static Intrinsic) -> JsResult {
    if args.new_target().is_undefined() {
        return Ok(primitive);
    }
    let prototype = prototype.for_new_target(cx, args.new_target())?;
    Ok(ingot_core::wrapper::wrap_with_prototype(cx, primitive, prototype).into())
}
