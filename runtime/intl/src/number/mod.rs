//! `Intl.NumberFormat`: its options and methods.

mod layout;
mod notation;
mod range;
mod symbols;

use fixed_decimal::Decimal;
use ingot_core::prelude::*;
use ingot_text::locale::FORMATTERS;

pub use self::notation::Notation;
pub use self::symbols::{Symbols, patterns};
use crate::data::COMMON;
use crate::digits::{Digits, to_decimal};
use crate::negotiation::Resolved;
use crate::options::{Options, Report};
use crate::parts::Parts;
use crate::plural_rules::Rules;
use crate::service::{Service, bound, formatter, range_ends, service};

service!(
    NumberFormat,
    "NumberFormat",
    "ingot_part_intl_number_format",
    [
        Builtin::method("formatToParts", 1, |cx, this, args| {
            formatter::<NumberFormat>(cx, this, "formatToParts")?.format(cx, args.get(0))?.to_array(cx)
        }),
        Builtin::getter("format", |cx, this, _| bound::<NumberFormat>(cx, this, "format", &FORMAT)),
        Builtin::method("formatRange", 2, |cx, this, args| format_range(cx, this, args, "formatRange")?.join(cx)),
        Builtin::method("formatRangeToParts", 2, |cx, this, args| {
            format_range(cx, this, args, "formatRangeToParts")?.to_array(cx)
        }),
    ]
);

static FORMAT: NativeCode = NativeCode::new("", 1, |cx, _, args| {
    formatter::<NumberFormat>(cx, args.capture(0), "format")?.format(cx, args.get(0))?.join(cx)
});

#[unsafe(export_name = "ingot_part_locale_numbers")]
pub static LOCALE_NUMBERS: Part =
    Part { extensions: &[(&FORMATTERS, &[Builtin::method("number", 2, to_locale_string)])] };

fn to_locale_string(cx: &mut Context, value: Value, args: Args) -> JsResult {
    let caller = if value.is_number() { "Number.prototype.toLocaleString" } else { "BigInt.prototype.toLocaleString" };
    let (mut resolved, options) = Resolved::with_options(cx, caller, args)?;
    NumberFormat::new(cx, &mut resolved, &options)?.format(cx, value)?.join(cx)
}

fn format_range(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Parts> {
    let format = formatter::<NumberFormat>(cx, this, method)?;
    let [start, end] = range_ends(cx, args, ["start", "end"])?;
    match (Amount::new(cx, start)?, Amount::new(cx, end)?) {
        (Amount::NotANumber, _) => cx.range_error("Invalid start : NaN"),
        (_, Amount::NotANumber) => cx.range_error("Invalid end : NaN"),
        (start, end) => Ok(format.range(&start, &end)),
    }
}

enum Amount {
    Finite(Decimal),
    Infinite { is_negative: bool },
    NotANumber,
}

impl Amount {
    /// ECMA-402 `sec-tointlmathematicalvalue`
    fn new(cx: &mut Context, value: Value) -> JsResult<Self> {
        let value = value.to_primitive(cx, Hint::Number)?;
        if let Variant::BigInt(integer) = value.variant() {
            let parsed = integer.to_string().parse();
            return parsed.map(Self::Finite).or_else(|_| crate::unsupported(cx, "Formatting so many digits"));
        }
        let number = value.to_number(cx)?;
        let exact = value.as_string().filter(|_| number != 0.0).and_then(|text| text.to_string().trim().parse().ok());
        Ok(match number {
            _ if number.is_nan() => Self::NotANumber,
            _ if number.is_infinite() => Self::Infinite { is_negative: number < 0.0 },
            _ => Self::Finite(exact.unwrap_or_else(|| to_decimal(number))),
        })
    }
}

enum Style {
    Decimal,
    Percent,
    Currency { code: String, display: &'static str, sign: &'static str },
    Unit { name: String, display: &'static str },
}

pub struct NumberFormat {
    symbols: Symbols,
    rules: Rules,
    style: Style,
    /// The key of the patterns that place the sign and the symbol.
    pattern: String,
    /// The key of the patterns of compact notation.
    compact_pattern: String,
    currency_symbol: String,
    notation: Notation,
    digits: Digits,
    grouping: Option<&'static str>,
    sign_display: &'static str,
}

impl Style {
    /// ECMA-402 `sec-setnumberformatunitoptions`
    fn new(cx: &mut Context, options: &Options) -> JsResult<Self> {
        let style = options.first_or(cx, "style", &["decimal", "percent", "currency", "unit"])?;
        let code = match options.text(cx, "currency")? {
            None if style == "currency" => return cx.type_error("Currency code is required with currency style."),
            Some(code) if code.len() != 3 || !code.bytes().all(|c| c.is_ascii_alphabetic()) => {
                return cx.range_error(format_args!("Invalid currency code : {code}"));
            }
            code => code.unwrap_or_default().to_ascii_uppercase(),
        };
        let display = options.first_or(cx, "currencyDisplay", &["symbol", "code", "narrowSymbol", "name"])?;
        let sign = options.first_or(cx, "currencySign", &["standard", "accounting"])?;
        let is_simple = |unit: &str| COMMON.list("unit").any(|known| known == unit);
        let invalid = |name: &str| format!("Invalid unit argument for {}() '{name}'", options.caller);
        let name = match options.text(cx, "unit")? {
            None if style == "unit" => return cx.type_error(invalid("")),
            Some(name) if !name.splitn(2, "-per-").all(is_simple) => return cx.range_error(invalid(&name)),
            name => name.unwrap_or_default(),
        };
        let unit_display = options.first_or(cx, "unitDisplay", &["short", "narrow", "long"])?;
        Ok(match style {
            "percent" => Self::Percent,
            "currency" => Self::Currency { code, display, sign },
            "unit" => Self::Unit { name, display: unit_display },
            _ => Self::Decimal,
        })
    }
}

fn grouping(cx: &mut Context, options: &Options, default: &'static str) -> JsResult<Option<&'static str>> {
    let Some(value) = options.get(cx, "useGrouping")? else { return Ok(Some(default)) };
    if matches!(value.variant(), Variant::Boolean(_)) || !value.to_boolean() {
        return Ok(value.to_boolean().then_some("always"));
    }
    match value.to_string(cx)?.to_string().as_str() {
        "true" | "false" => Ok(Some(default)),
        text => options.among(cx, "useGrouping", text, &["min2", "auto", "always"]).map(Some),
    }
}

impl Service for NumberFormat {
    const NAME: &'static str = "Intl.NumberFormat";
    const IS_CALLABLE: bool = true;
    const IS_CHAINABLE: bool = true;

    fn new(cx: &mut Context, resolved: &mut Resolved, options: &Options) -> JsResult<Self> {
        options.matcher(cx)?;
        let system = options.keyword(cx, "numberingSystem")?;
        let mut style = Style::new(cx, options)?;
        let (notation, digits) = Notation::with_digits(cx, options, |notation| match &style {
            Style::Currency { code, .. } if notation == "standard" => {
                let count = COMMON.get(&format!("decimals/{code}")).and_then(|count| count.parse().ok()).unwrap_or(2);
                (count, count)
            }
            Style::Percent => (0, 0),
            _ => (0, 3),
        })?;
        let grouping = grouping(cx, options, if notation.is_compact() { "min2" } else { "auto" })?;
        let sign_display =
            options.first_or(cx, "signDisplay", &["auto", "never", "always", "exceptZero", "negative"])?;

        if let (Style::Currency { sign, .. }, "never") = (&mut style, sign_display) {
            *sign = "standard";
        }

        let mut symbols = Symbols::new(cx, "NumberFormat", resolved, system)?;
        let (mut pattern, mut compact_pattern) = ("decimal".to_owned(), notation.length.to_owned());
        let mut currency_symbol = String::new();
        match &style {
            Style::Currency { code, display, sign } => {
                let entry = symbols.table.get(&format!("{display}/{code}")).and_then(|entry| entry.split_once('|'));
                // The first class is that of a currency that shows its code.
                let (class, symbol) = entry.unwrap_or(("currency0", code));
                symbols.use_separators(&format!("{class}/{sign}"));
                if *display != "name" {
                    (pattern, compact_pattern) = (format!("{class}/{sign}"), class.into());
                    currency_symbol = symbol.into();
                } else if [code, "XYZ"].iter().find_map(|code| symbols.table.get(&format!("name/{code}"))) == Some("") {
                    return crate::unsupported(cx, format_args!("Naming a currency in the locale {}", resolved.tag));
                }
            }
            Style::Percent if !notation.is_compact() => pattern = "percent".into(),
            Style::Unit { name, display } if name == "percent" && *display != "long" && !notation.is_compact() => {
                pattern = "percent".into();
            }
            _ => {}
        }
        if pattern == "percent" {
            symbols.use_separators(&pattern);
        }
        let rules = Rules::new(cx, resolved, "cardinal")?;
        Ok(Self {
            symbols,
            rules,
            style,
            pattern,
            compact_pattern,
            currency_symbol,
            notation,
            digits,
            grouping,
            sign_display,
        })
    }

    fn report(&self, report: &mut Report) {
        report.text("numberingSystem", &self.symbols.system);
        let texts: &[(&str, &str)] = match &self.style {
            Style::Decimal => &[("style", "decimal")],
            Style::Percent => &[("style", "percent")],
            Style::Currency { code, display, sign } => {
                &[("style", "currency"), ("currency", code), ("currencyDisplay", display), ("currencySign", sign)]
            }
            Style::Unit { name, display } => &[("style", "unit"), ("unit", name), ("unitDisplay", display)],
        };
        texts.iter().for_each(|(name, text)| report.text(name, text));
        self.digits.report_counts(report);
        match self.grouping {
            Some(grouping) => report.text("useGrouping", grouping),
            None => report.value("useGrouping", false),
        }
        self.notation.report(report);
        report.text("signDisplay", self.sign_display);
        self.digits.report_rounding(report);
    }
}

impl NumberFormat {
    fn format(&self, cx: &mut Context, value: Value) -> JsResult<Parts> {
        Ok(self.assemble(&self.lay_out(&Amount::new(cx, value)?, false)))
    }
}
