//! `Intl.RelativeTimeFormat`, in the long style of English. ICU4X has no stable data for it.

use icu_decimal::DecimalFormatter;
use ingot_core::prelude::*;

use crate::digits::{Digits, to_decimal};
use crate::options::Options;
use crate::service::{Service, formatter, service};
use crate::unsupported;

service!(
    RelativeTime,
    "Intl.RelativeTimeFormat",
    [
        Builtin::method("format", 2, format),
        Builtin::method("formatToParts", 2, |cx, _, _| unsupported(cx, "formatToParts of a relative time")),
    ]
);

const UNITS: [&str; 8] = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"];

pub struct RelativeTime {
    numbers: DecimalFormatter,
    prefers_words: bool,
}

impl Service for RelativeTime {
    const NAME: &'static str = "RelativeTimeFormat";

    fn new(cx: &mut Context, options: &Options, _: Args) -> JsResult<Self> {
        let locale = &options.locale;
        if locale.id.language.as_str() != "en" {
            return unsupported(cx, format_args!("Intl.RelativeTimeFormat in the locale {locale}"));
        }
        options.only(cx, "numberingSystem", &[])?;
        options.only(cx, "style", &["long"])?;
        options.report_text(cx, "style", "long");
        let prefers_words = options.resolve(cx, "numeric", &["always", "auto"])? == "auto";
        let numbers = DecimalFormatter::try_new(locale.into(), Default::default()).or_else(|e| cx.range_error(e))?;
        Ok(Self { numbers, prefers_words })
    }
}

fn in_words(amount: f64, unit: &str) -> Option<String> {
    let position = [-1.0, 0.0, 1.0].iter().position(|&near| near == amount)?;
    match (unit, position) {
        ("day", _) => Some(["yesterday", "today", "tomorrow"][position].into()),
        ("second", 1) => Some("now".into()),
        ("second" | "minute" | "hour", 0 | 2) => None,
        _ => Some(format!("{} {unit}", ["last", "this", "next"][position])),
    }
}

fn format(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let format = formatter::<RelativeTime>(cx, this, "format")?;
    let (amount, name) = (args.get(0).to_number(cx)?, args.get(1).to_string(cx)?.to_string());
    if !amount.is_finite() {
        return cx.range_error("Value need to be finite number for Intl.RelativeTimeFormat.prototype.format()");
    }
    let unit = name.strip_suffix('s').unwrap_or(&name);
    if !UNITS.contains(&unit) {
        return cx.range_error(format_args!("Invalid unit argument for format() '{name}'"));
    }
    let text = in_words(amount, unit).filter(|_| format.prefers_words).unwrap_or_else(|| {
        let count = Digits::DEFAULT.round(to_decimal(amount.abs()));
        let span =
            format!("{} {unit}{}", format.numbers.format(&count), if count.to_string() == "1" { "" } else { "s" });
        if amount.is_sign_negative() { format!("{span} ago") } else { format!("in {span}") }
    });
    Ok(JsString::new(cx, &text).into())
}
