//! The options for rounding, which `NumberFormat` and `PluralRules` share.

use fixed_decimal::SignedRoundingMode::{self, Ceil, Floor, HalfCeil, HalfFloor, Unsigned};
use fixed_decimal::{Decimal, UnsignedRoundingMode as Mode};
use ingot_core::prelude::*;

use crate::options::Options;

const MODES: [(&str, SignedRoundingMode); 9] = [
    ("halfExpand", Unsigned(Mode::HalfExpand)),
    ("ceil", Ceil),
    ("floor", Floor),
    ("expand", Unsigned(Mode::Expand)),
    ("trunc", Unsigned(Mode::Trunc)),
    ("halfCeil", HalfCeil),
    ("halfFloor", HalfFloor),
    ("halfTrunc", Unsigned(Mode::HalfTrunc)),
    ("halfEven", Unsigned(Mode::HalfEven)),
];

enum Precision {
    Fraction(i16, i16),
    Significant(i16, i16),
    /// A whole number, but with two significant digits.
    Compact,
}

pub struct Digits {
    integer: i16,
    precision: Precision,
    mode: SignedRoundingMode,
    strips_integers: bool,
}

/// The shortest decimal that reads back as this finite number.
pub fn to_decimal(number: f64) -> Decimal {
    number.to_string().parse().expect("a finite number has few enough digits")
}

impl Digits {
    pub const DEFAULT: Self =
        Self { integer: 1, precision: Precision::Fraction(0, 3), mode: MODES[0].1, strips_integers: false };

    /// ECMA-402 `sec-setnfdigitoptions`. `default` is the range of fraction digits. `between` reports the options that
    /// come between the numbers of digits and the manner of rounding.
    pub fn new(
        cx: &mut Context,
        options: &Options,
        default: (i16, i16),
        is_compact: bool,
        between: impl FnOnce(&mut Context),
    ) -> JsResult<Self> {
        const FRACTION: [&str; 2] = ["minimumFractionDigits", "maximumFractionDigits"];
        const SIGNIFICANT: [&str; 2] = ["minimumSignificantDigits", "maximumSignificantDigits"];
        let integer = options.number(cx, "minimumIntegerDigits", 1..=21)?.unwrap_or(1);
        let fraction = (options.number(cx, FRACTION[0], 0..=100)?, options.number(cx, FRACTION[1], 0..=100)?);
        let least = options.number(cx, SIGNIFICANT[0], 1..=21)?;
        let most = options.number(cx, SIGNIFICANT[1], least.unwrap_or(1)..=21)?;
        let precision = match fraction {
            _ if least.or(most).is_some() => Precision::Significant(least.unwrap_or(1), most.unwrap_or(21)),
            (None, None) if is_compact => Precision::Compact,
            (Some(min), Some(max)) if min > max => {
                return cx.range_error("maximumFractionDigits value is out of range.");
            }
            (min, max) => {
                let min = min.unwrap_or(default.0.min(max.unwrap_or(default.0)));
                Precision::Fraction(min, max.unwrap_or(default.1.max(min)))
            }
        };
        options.report(cx, "minimumIntegerDigits", Value::smi(integer.into()));
        let ranges: &[_] = match precision {
            Precision::Fraction(min, max) => &[(FRACTION, [min, max])],
            Precision::Significant(min, max) => &[(SIGNIFICANT, [min, max])],
            Precision::Compact => &[(FRACTION, [0, 0]), (SIGNIFICANT, [1, 2])],
        };
        for (name, count) in ranges.iter().flat_map(|(names, counts)| names.iter().zip(counts)) {
            options.report(cx, name, Value::smi((*count).into()));
        }
        between(cx);
        options.only(cx, "roundingIncrement", &["1"])?;
        options.report(cx, "roundingIncrement", Value::smi(1));
        let name = options.resolve(cx, "roundingMode", &MODES.map(|(name, _)| name))?;
        let mode = MODES.iter().find(|mode| mode.0 == name).unwrap_or(&MODES[0]).1;
        options.only(cx, "roundingPriority", &["auto"])?;
        let priority = if matches!(precision, Precision::Compact) { "morePrecision" } else { "auto" };
        options.report_text(cx, "roundingPriority", priority);
        let strips_integers = options.resolve(cx, "trailingZeroDisplay", &["auto", "stripIfInteger"])? != "auto";
        Ok(Self { integer, precision, mode, strips_integers })
    }

    pub fn round(&self, mut number: Decimal) -> Decimal {
        let magnitude = number.absolute.nonzero_magnitude_start();
        let last = match self.precision {
            Precision::Fraction(_, max) => -max,
            Precision::Significant(_, max) => magnitude + 1 - max,
            Precision::Compact => (magnitude - 1).min(0),
        };
        number.round_with_mode(last, self.mode);
        number.absolute.trim_end();
        number.absolute.trim_start();
        let padding = match self.precision {
            _ if self.strips_integers && number.absolute.nonzero_magnitude_end() >= 0 => 0,
            Precision::Fraction(min, _) => -min,
            Precision::Significant(min, _) => (number.absolute.nonzero_magnitude_start() + 1 - min).min(0),
            Precision::Compact => 0,
        };
        number.absolute.pad_end(padding);
        number.absolute.pad_start(self.integer);
        number
    }
}
