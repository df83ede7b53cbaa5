//! `Intl.NumberFormat`.

use fixed_decimal::{Decimal, SignDisplay};
use icu_decimal::options::GroupingStrategy;
use icu_decimal::{CompactDecimalFormatter, DecimalFormatter};
use ingot_core::prelude::*;

use crate::digits::{Digits, to_decimal};
use crate::options::Options;
use crate::parts::Parts;
use crate::service::{Service, bound, formatter, service};
use crate::unsupported;

service!(
    NumberFormat,
    "Intl.NumberFormat",
    [
        Builtin::method("formatToParts", 1, |cx, this, args| {
            formatter::<NumberFormat>(cx, this, "formatToParts")?.format(cx, args.get(0))?.to_array(cx)
        }),
        Builtin::getter("format", |cx, this, _| bound::<NumberFormat>(cx, this, "format", &FORMAT)),
        Builtin::method("formatRange", 2, |cx, _, _| unsupported(cx, "formatRange")),
    ]
);

static FORMAT: NativeCode = NativeCode::new("", 1, |cx, _, args| {
    formatter::<NumberFormat>(cx, args.capture(0), "format")?.format(cx, args.get(0))?.join(cx)
});

pub fn to_locale_string(cx: &mut Context, number: Value, args: Args) -> JsResult {
    let options = Options::new(cx, NumberFormat::NAME, args)?;
    NumberFormat::new(cx, &options, args)?.format(cx, number)?.join(cx)
}

/// ICU4X has no stable data for currencies. These are the symbols of `en-US`, `en-GB` and `de`, and the narrow one.
const SYMBOLS: &[(&str, [&str; 4])] = &[
    ("AUD", ["A$", "A$", "AU$", "$"]),
    ("BRL", ["R$"; 4]),
    ("CAD", ["CA$", "CA$", "CA$", "$"]),
    ("CNY", ["CN¥", "CN¥", "CN¥", "¥"]),
    ("EUR", ["€"; 4]),
    ("GBP", ["£"; 4]),
    ("HKD", ["HK$", "HK$", "HK$", "$"]),
    ("ILS", ["₪"; 4]),
    ("INR", ["₹"; 4]),
    ("JPY", ["¥", "JP¥", "¥", "¥"]),
    ("KRW", ["₩"; 4]),
    ("MXN", ["MX$", "MX$", "MX$", "$"]),
    ("NZD", ["NZ$", "NZ$", "NZ$", "$"]),
    ("TWD", ["NT$", "NT$", "NT$", "$"]),
    ("USD", ["$", "US$", "$", "$"]),
    ("VND", ["₫"; 4]),
];
/// The currencies with two decimals whose symbol is their code.
const PLAIN_CURRENCIES: &[&str] = &["CHF", "CZK", "DKK", "NOK", "PLN", "SEK", "SGD", "TRY", "ZAR"];
const WHOLE_CURRENCIES: &[&str] = &["JPY", "KRW", "VND"];
const GERMAN: usize = 2;
const NARROW: usize = 3;

/// The sign of a currency or a percentage.
struct Affix {
    kind: &'static str,
    text: String,
    leads: bool,
    is_spaced: bool,
}

impl Affix {
    /// The affix of `style`, and its default range of fraction digits.
    fn new(cx: &mut Context, options: &Options, style: &str) -> JsResult<(Self, (i16, i16))> {
        let column = match options.locale.id.to_string().as_str() {
            "en" | "en-US" => 0,
            "en-GB" => 1,
            "de" | "de-DE" => GERMAN,
            other => return unsupported(cx, format_args!("The style {style} in the locale {other}")),
        };
        let is_german = column == GERMAN;
        if style == "percent" {
            return Ok((Self { kind: "percentSign", text: "%".into(), leads: false, is_spaced: is_german }, (0, 0)));
        }
        let Some(code) = options.text(cx, "currency")?.map(|code| code.to_ascii_uppercase()) else {
            return cx.type_error("Currency code is required with currency style.");
        };
        options.report_text(cx, "currency", &code);
        let display = options.resolve(cx, "currencyDisplay", &["symbol", "narrowSymbol", "code", "name"])?;
        options.only(cx, "currencySign", &["standard"])?;
        options.report_text(cx, "currencySign", "standard");
        let text = match (display, SYMBOLS.iter().find(|(known, _)| *known == code)) {
            ("symbol", Some((_, symbols))) => symbols[column],
            ("narrowSymbol", Some((_, symbols))) => symbols[NARROW],
            ("code", Some(_)) => &code,
            ("code" | "symbol", None) if PLAIN_CURRENCIES.contains(&code.as_str()) => &code,
            _ => return unsupported(cx, format_args!("The {display} of the currency {code}")),
        };
        let decimals = if WHOLE_CURRENCIES.contains(&code.as_str()) { 0 } else { 2 };
        let is_spaced = is_german || text == code;
        Ok((Self { kind: "currency", text: text.into(), leads: !is_german, is_spaced }, (decimals, decimals)))
    }

    fn attach(&self, parts: &mut Parts) {
        let mut added = vec![(self.kind, self.text.clone())];
        // A leading code is set apart from digits only.
        if self.is_spaced && (!self.leads || parts.pieces.iter().any(|(kind, _)| *kind == "integer")) {
            added.insert(self.leads.into(), ("literal", "\u{a0}".into()));
        }
        let signs = parts.pieces.iter().take_while(|(kind, _)| kind.ends_with("Sign")).count();
        let position = if self.leads { signs } else { parts.pieces.len() };
        parts.pieces.splice(position..position, added);
    }
}

pub struct NumberFormat {
    plain: DecimalFormatter,
    compact: Option<CompactDecimalFormatter>,
    affix: Option<Affix>,
    is_percent: bool,
    digits: Digits,
    sign: SignDisplay,
}

impl Service for NumberFormat {
    const NAME: &'static str = "NumberFormat";
    const IS_CALLABLE: bool = true;

    fn new(cx: &mut Context, options: &Options, _: Args) -> JsResult<Self> {
        options.only(cx, "numberingSystem", &[])?;
        let style = options.resolve(cx, "style", &["decimal", "percent", "currency", "unit"])?;
        options.only(cx, "style", &["decimal", "percent", "currency"])?;
        options.only(cx, "notation", &["standard", "compact"])?;
        let (affix, decimals) = (style != "decimal").then(|| Affix::new(cx, options, style)).transpose()?.unzip();
        let notation = options.choice(cx, "notation", &["standard", "compact"])?.unwrap_or("standard");
        let is_compact = notation == "compact";
        let length = options.choice(cx, "compactDisplay", &["short", "long"])?.unwrap_or("short");
        let (grouping_name, grouping) = match options.get(cx, "useGrouping")? {
            Some(value) if !value.to_boolean() => (None, GroupingStrategy::Never),
            Some(Value::TRUE) => (Some("always"), GroupingStrategy::Always),
            _ => match options.choice(cx, "useGrouping", &["min2", "auto", "always", "true", "false"])? {
                Some("always") => (Some("always"), GroupingStrategy::Always),
                Some(name) if name == "auto" || (name != "min2" && !is_compact) => {
                    (Some("auto"), GroupingStrategy::Auto)
                }
                None if !is_compact => (Some("auto"), GroupingStrategy::Auto),
                _ => (Some("min2"), GroupingStrategy::Min2),
            },
        };
        let signs = ["auto", "never", "always", "exceptZero", "negative"];
        let sign_name = options.choice(cx, "signDisplay", &signs)?.unwrap_or("auto");
        let sign = match sign_name {
            "never" => SignDisplay::Never,
            "always" => SignDisplay::Always,
            "exceptZero" => SignDisplay::ExceptZero,
            "negative" => SignDisplay::Negative,
            _ => SignDisplay::Auto,
        };
        let decimals = decimals.filter(|_| !is_compact).unwrap_or((0, if style == "percent" { 0 } else { 3 }));
        let digits = Digits::new(cx, options, decimals, is_compact, |cx| {
            let grouping = grouping_name.map_or(false.into(), |name| JsString::new(cx, name).into());
            options.report(cx, "useGrouping", grouping);
            options.report_text(cx, "notation", notation);
            if is_compact {
                options.report_text(cx, "compactDisplay", length);
            }
            options.report_text(cx, "signDisplay", sign_name);
        })?;
        let locale = &options.locale;
        let plain = DecimalFormatter::try_new(locale.into(), grouping.into()).or_else(|error| cx.range_error(error))?;
        let load = if length == "long" {
            CompactDecimalFormatter::try_new_long
        } else {
            CompactDecimalFormatter::try_new_short
        };
        let compact = is_compact.then(|| load(locale.into(), grouping.into())).transpose();
        let compact = compact.or_else(|error| cx.range_error(error))?;
        Ok(Self { plain, compact, affix, is_percent: style == "percent", digits, sign })
    }
}

impl NumberFormat {
    fn format(&self, cx: &mut Context, value: Value) -> JsResult<Parts> {
        let mut parts = match value.to_numeric(cx)?.variant() {
            Variant::Number(number) if !number.is_finite() => self.not_finite(number),
            Variant::Number(number) => self.finite(cx, to_decimal(number))?,
            Variant::BigInt(integer) => match integer.to_string().parse() {
                Ok(number) => self.finite(cx, number)?,
                Err(_) => return unsupported(cx, "Formatting so many digits"),
            },
            _ => unreachable!("a numeric value is a number or a BigInt"),
        };
        if let Some(affix) = &self.affix {
            affix.attach(&mut parts);
        }
        Ok(parts)
    }

    /// Takes the sign from a finite number in the same place.
    fn not_finite(&self, number: f64) -> Parts {
        let stand_in = if number.is_nan() { 0.0 } else { number.signum() };
        let mut parts = Parts::of(&self.plain.format(&to_decimal(stand_in).with_sign_display(self.sign)));
        for piece in parts.pieces.iter_mut().filter(|piece| piece.0 == "integer") {
            *piece = if number.is_nan() { ("nan", "NaN".into()) } else { ("infinity", "∞".into()) };
        }
        parts
    }

    fn finite(&self, cx: &mut Context, mut number: Decimal) -> JsResult<Parts> {
        if self.is_percent {
            number.absolute.multiply_pow10(2);
        }
        let Some(compact) = &self.compact else {
            return Ok(Parts::of(&self.plain.format(&self.digits.round(number).with_sign_display(self.sign))));
        };
        let scale = |magnitude| {
            let (exponent, mut scaled) = (compact.compact_exponent_for_magnitude(magnitude), number.clone());
            scaled.absolute.multiply_pow10(-i16::from(exponent));
            (self.digits.round(scaled).with_sign_display(self.sign), exponent)
        };
        // Rounding can carry into the next unit, as from 999,999 to 1M.
        let (rounded, exponent) = scale(number.absolute.nonzero_magnitude_start());
        let (rounded, exponent) = scale(rounded.absolute.nonzero_magnitude_start() + i16::from(exponent));
        let formatted = compact.format_with_exponent(&rounded, exponent).or_else(|error| cx.range_error(error))?;
        let mut parts = Parts::new();
        for (kind, text) in Parts::of(&formatted).pieces {
            match text.split_once(text.trim()).filter(|_| kind == "literal" && exponent > 0) {
                Some((before, after)) => {
                    [(kind, before), ("compact", text.trim()), (kind, after)].iter().for_each(|p| parts.push(p.0, p.1));
                }
                None => parts.push(kind, &text),
            }
        }
        Ok(parts)
    }
}
