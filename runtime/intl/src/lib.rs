//! `Intl`, and the `toLocale…String` methods when they get a locale or options. The data is ICU4X's.

mod collator;
mod date_time;
mod digits;
mod list;
mod locale;
mod number;
mod options;
mod parts;
mod plural;
mod relative_time;
mod segmenter;
mod service;

use ingot_core::intrinsics::GLOBAL;
use ingot_core::prelude::*;
use ingot_text::locale::FORMATTERS;

macro_rules! missing {
    ($name:literal) => {{
        static PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
        static CONSTRUCTOR: Intrinsic =
            Intrinsic::constructor($name, 0, |cx, _, _| unsupported(cx, concat!("Intl.", $name)), &PROTOTYPE, &[]);
        Builtin::object($name, &CONSTRUCTOR)
    }};
}

static INTL: Intrinsic = Intrinsic::object(&[
    Builtin::method("getCanonicalLocales", 1, options::canonical_locales),
    Builtin::method("supportedValuesOf", 1, |cx, _, _| unsupported(cx, "Intl.supportedValuesOf")),
    Builtin::object("DateTimeFormat", &date_time::CONSTRUCTOR),
    Builtin::object("NumberFormat", &number::CONSTRUCTOR),
    Builtin::object("Collator", &collator::CONSTRUCTOR),
    Builtin::object("PluralRules", &plural::CONSTRUCTOR),
    Builtin::object("ListFormat", &list::CONSTRUCTOR),
    Builtin::object("Segmenter", &segmenter::CONSTRUCTOR),
    Builtin::object("RelativeTimeFormat", &relative_time::CONSTRUCTOR),
    Builtin::object("Locale", &locale::CONSTRUCTOR),
    missing!("DisplayNames"),
    missing!("DurationFormat"),
    Builtin::tag("Intl"),
]);

#[unsafe(export_name = "ingot_part_intl")]
pub static PART: Part = Part { extensions: &[(&GLOBAL, &[Builtin::object("Intl", &INTL)])] };

#[unsafe(export_name = "ingot_part_locale_formats")]
pub static LOCALE_FORMATS: Part = Part {
    extensions: &[(
        &FORMATTERS,
        &[
            Builtin::method("number", 2, number::to_locale_string),
            Builtin::method("toLocaleString", 2, |cx, time, args| date_time::localize(cx, time, args, true, true)),
            Builtin::method("toLocaleDateString", 2, |cx, time, args| date_time::localize(cx, time, args, true, false)),
            Builtin::method("toLocaleTimeString", 2, |cx, time, args| date_time::localize(cx, time, args, false, true)),
        ],
    )],
};

fn unsupported<T>(cx: &mut Context, what: impl std::fmt::Display) -> JsResult<T> {
    cx.range_error(format_args!("{what} is not supported by ingot"))
}
