//! `Intl.RelativeTimeFormat`.

use ingot_core::prelude::*;

use crate::digits::{Digits, to_decimal};
use crate::negotiation::Resolved;
use crate::number::Symbols;
use crate::options::{LENGTHS, Options, Report};
use crate::parts::Parts;
use crate::plural_rules::Rules;
use crate::service::{Service, formatter, service};

service!(
    RelativeTime,
    "RelativeTimeFormat",
    "ingot_part_intl_relative_time_format",
    [
        Builtin::method("format", 2, |cx, this, args| format(cx, this, args, "format")?.join(cx)),
        Builtin::method("formatToParts", 2, |cx, this, args| format(cx, this, args, "formatToParts")?.to_array(cx)),
    ]
);

const UNITS: [&str; 8] = ["second", "minute", "hour", "day", "week", "month", "quarter", "year"];

pub struct RelativeTime {
    symbols: Symbols,
    rules: Rules,
    style: &'static str,
    numeric: &'static str,
}

impl Service for RelativeTime {
    const NAME: &'static str = "Intl.RelativeTimeFormat";

    fn new(cx: &mut Context, resolved: &mut Resolved, options: &Options) -> JsResult<Self> {
        options.matcher(cx)?;
        let system = options.keyword(cx, "numberingSystem")?;
        Ok(Self {
            style: options.first_or(cx, "style", &LENGTHS)?,
            numeric: options.first_or(cx, "numeric", &["always", "auto"])?,
            symbols: Symbols::new(cx, "RelativeTimeFormat", resolved, system)?,
            rules: Rules::new(cx, resolved, "cardinal")?,
        })
    }

    fn report(&self, report: &mut Report) {
        report.text("style", self.style);
        report.text("numeric", self.numeric);
        report.text("numberingSystem", &self.symbols.system);
    }
}

fn format(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Parts> {
    let RelativeTime { symbols, rules, style, numeric } = &*formatter(cx, this, method)?;
    let (amount, name) = (args.get(0).to_number(cx)?, args.get(1).to_string(cx)?.to_string());
    let caller = format_args!("{}.prototype.{method}()", RelativeTime::NAME);
    if !amount.is_finite() {
        return cx.range_error(format_args!("Value need to be finite number for {caller}"));
    }
    let Some(unit) = UNITS.into_iter().find(|&unit| unit == name.strip_suffix('s').unwrap_or(&name)) else {
        return cx.range_error(format_args!("Invalid unit argument for {caller} '{name}'"));
    };
    let mut parts = Parts::default();
    // ICU takes what is within half a hundredth of a whole number for that number.
    let offset = (amount * 100.0).round() / 100.0 + 0.0;
    if let Some(words) = symbols.table.get(&format!("{offset}/{unit}/{style}")).filter(|_| *numeric == "auto") {
        parts.push("literal", words);
        return Ok(parts);
    }
    let count = Digits::DEFAULT.round(to_decimal(amount.abs()));
    let key = format!("{}/{unit}/{style}", if amount.is_sign_negative() { "past" } else { "future" });
    let pattern = symbols.table.plural(&key, rules.category(&count, 0));
    for (index, text) in pattern.expect("the data has every unit in every locale").split("{0}").enumerate() {
        if index > 0 {
            parts.append(&symbols.spell(&count, Some("auto")), Some(unit));
        }
        parts.push("literal", text);
    }
    Ok(parts)
}
