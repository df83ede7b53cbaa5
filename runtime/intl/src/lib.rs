//! `Intl`, and the `toLocale…String` methods when they get a locale or options.
//!
//! Each constructor is a part of its own. ICU4X supplies the rules, and [`data`] the patterns that it lacks.

mod collator;
mod data;
mod date_time;
mod digits;
mod list;
mod locale;
mod negotiation;
mod number;
mod options;
mod parts;
mod plural;
mod plural_rules;
mod relative_time;
mod segmenter;
mod service;

use ingot_core::intrinsics::GLOBAL;
use ingot_core::prelude::*;

macro_rules! missing {
    ($name:literal) => {{
        static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
        static CONSTRUCTOR: Intrinsic =
            Intrinsic::constructor($name, 0, |cx, _, _| unsupported(cx, concat!("Intl.", $name)), &PROTOTYPE, &[]);
        Builtin::object($name, &CONSTRUCTOR)
    }};
}

static INTL: Intrinsic = Intrinsic::object(&[
    Builtin::method("getCanonicalLocales", 1, negotiation::canonical_locales),
    Builtin::method("supportedValuesOf", 1, supported_values),
    missing!("DisplayNames"),
    missing!("DurationFormat"),
    Builtin::tag("Intl"),
]);

#[unsafe(export_name = "ingot_part_intl")]
pub static PART: Part = Part { extensions: &[(&GLOBAL, &[Builtin::object("Intl", &INTL)])] };

fn supported_values(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let key = args.get(0).to_string(cx)?.to_string();
    if !["calendar", "collation", "currency", "numberingSystem", "timeZone", "unit"].contains(&key.as_str()) {
        return cx.range_error(format_args!("Invalid key : {key}"));
    }
    Ok(options::strings(cx, data::COMMON.list(&key)))
}

fn unsupported<T>(cx: &mut Context, what: impl std::fmt::Display) -> JsResult<T> {
    cx.range_error(format_args!("{what} is not supported by ingot"))
}
