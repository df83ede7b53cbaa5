//! What depends on the locale. The default locale is `en-US`.

use ingot_core::prelude::*;

pub const LOCALE_CLASS_NAME: &str = "Intl.Locale";

/// The first locale in the `locales` argument of a method.
pub fn requested(cx: &mut Context, locales: Value) -> JsResult<Option<JsString>> {
    let first = match locales.variant() {
        Variant::Undefined | Variant::String(_) => locales,
        Variant::Object(object) if object.class().name == LOCALE_CLASS_NAME => locales,
        _ => locales.to_object(cx)?.get(cx, PropertyKey::index(0))?,
    };
    first.defined().map(|tag| tag.to_string(cx)).transpose()
}

/// The functions that format a number or a time value for a locale, which `ingot-intl` supplies.
pub static FORMATTERS: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

/// Whether the arguments of a `toLocale…String` method ask for `en-US` without options.
pub fn asks_for_default(args: Args) -> bool {
    let is_english = args.get(0).as_string().is_some_and(|tag| tag.is("en-US") || tag.is("en"));
    (is_english || args.get(0).is_undefined()) && args.get(1).is_undefined()
}

/// The result of a `toLocale…String` method, unless its arguments ask for the default format.
pub(crate) fn format_specially(cx: &mut Context, formatter: PropertyKey, value: Value, args: Args) -> Option<JsResult> {
    if asks_for_default(args) {
        return None;
    }
    Some(FORMATTERS.get(cx).get(cx, formatter).and_then(|format| match format.defined() {
        Some(format) => format.call(cx, value, &args),
        None => cx.range_error("Locale data is linked only into programs that name this method"),
    }))
}

/// Puts commas into a decimal number.
pub fn group_thousands(number: &str) -> String {
    let (first, point) = (usize::from(number.starts_with('-')), number.find('.').unwrap_or(number.len()));
    let mut grouped = String::new();
    for (index, c) in number.char_indices() {
        if index > first && index < point && (point - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(c);
    }
    grouped
}
