//! The options for rounding, which `NumberFormat` and `PluralRules` share.

use fixed_decimal::SignedRoundingMode::{self, Ceil, Floor, HalfCeil, HalfFloor, Unsigned};
use fixed_decimal::{Decimal, RoundingIncrement, UnsignedRoundingMode as Mode};
use ingot_core::prelude::*;

use crate::options::{Options, Report, number_in};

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
const INCREMENTS: [i16; 15] = [1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000];
const FRACTION: [&str; 2] = ["minimumFractionDigits", "maximumFractionDigits"];
const SIGNIFICANT: [&str; 2] = ["minimumSignificantDigits", "maximumSignificantDigits"];

/// The least and the most digits.
type Count = (i16, i16);

pub struct Digits {
    integer: i16,
    fraction: Option<Count>,
    significant: Option<Count>,
    increment: i16,
    mode: (&'static str, SignedRoundingMode),
    priority: &'static str,
    trailing_zeros: &'static str,
}

/// The shortest decimal that reads back as this finite number.
pub fn to_decimal(number: f64) -> Decimal {
    number.to_string().parse().expect("a finite number has few enough digits")
}

impl Digits {
    pub const DEFAULT: Self = Self {
        integer: 1,
        fraction: Some((0, 3)),
        significant: None,
        increment: 1,
        mode: MODES[0],
        priority: "auto",
        trailing_zeros: "auto",
    };

    /// ECMA-402 `sec-setnfdigitoptions`. `default` is the count of fraction digits.
    pub fn new(cx: &mut Context, options: &Options, mut default: Count, is_compact: bool) -> JsResult<Self> {
        let integer = options.number(cx, "minimumIntegerDigits", 1..=21)?.unwrap_or(1);
        let fraction = (options.get(cx, FRACTION[0])?, options.get(cx, FRACTION[1])?);
        let significant = (options.get(cx, SIGNIFICANT[0])?, options.get(cx, SIGNIFICANT[1])?);
        let increment = options.number(cx, "roundingIncrement", 1..=5000)?.unwrap_or(1);
        if !INCREMENTS.contains(&increment) {
            return cx.range_error("roundingIncrement value is out of range.");
        }
        let mode = options.first_or(cx, "roundingMode", &MODES.map(|(name, _)| name))?;
        let mode = MODES.into_iter().find(|known| known.0 == mode).unwrap_or(MODES[0]);
        let priority = options.first_or(cx, "roundingPriority", &["auto", "morePrecision", "lessPrecision"])?;
        let trailing_zeros = options.first_or(cx, "trailingZeroDisplay", &["auto", "stripIfInteger"])?;
        let mut digits = Self { integer, fraction: None, significant: None, increment, mode, priority, trailing_zeros };
        if increment != 1 {
            default.1 = default.0;
        }

        let has_significant = significant.0.or(significant.1).is_some();
        if has_significant || priority != "auto" {
            let least = number_in(cx, SIGNIFICANT[0], significant.0, 1..=21)?.unwrap_or(1);
            digits.significant = Some((least, number_in(cx, SIGNIFICANT[1], significant.1, least..=21)?.unwrap_or(21)));
        }
        if priority != "auto" || !(has_significant || is_compact && fraction.0.or(fraction.1).is_none()) {
            let least = number_in(cx, FRACTION[0], fraction.0, 0..=100)?;
            let most = number_in(cx, FRACTION[1], fraction.1, 0..=100)?;
            let least = least.unwrap_or(default.0.min(most.unwrap_or(default.0)));
            let most = most.unwrap_or(default.1.max(least));
            if least > most {
                return cx.range_error("maximumFractionDigits value is out of range.");
            }
            digits.fraction = Some((least, most));
        } else if !has_significant {
            (digits.fraction, digits.significant, digits.priority) = (Some((0, 0)), Some((1, 2)), "morePrecision");
        }
        match digits.fraction {
            _ if increment == 1 => Ok(digits),
            _ if digits.significant.is_some() => cx.type_error("RoundingType is not fractionDigits"),
            Some((least, most)) if least == most => Ok(digits),
            _ => cx.range_error("maximumFractionDigits value is out of range."),
        }
    }

    pub fn report_counts(&self, report: &mut Report) {
        report.number("minimumIntegerDigits", self.integer);
        for (names, count) in [(FRACTION, self.fraction), (SIGNIFICANT, self.significant)] {
            if let Some((least, most)) = count {
                report.number(names[0], least);
                report.number(names[1], most);
            }
        }
    }

    pub fn report_rounding(&self, report: &mut Report) {
        report.number("roundingIncrement", self.increment);
        report.text("roundingMode", self.mode.0);
        report.text("roundingPriority", self.priority);
        report.text("trailingZeroDisplay", self.trailing_zeros);
    }

    /// ECMA-402 `sec-formatnumberstring`
    pub fn round(&self, mut number: Decimal) -> Decimal {
        let first = |number: &Decimal| number.absolute.nonzero_magnitude_start();
        let (least, most) = self.fraction.unwrap_or_default();
        let significant = self.significant.filter(|&(_, count)| {
            self.fraction.is_none() || (first(&number) + 1 - count <= -most) == (self.priority == "morePrecision")
        });
        let zeros = (0..3).take_while(|&power| self.increment % 10_i16.pow(power + 1) == 0).count() as u32;
        let increment = match self.increment / 10_i16.pow(zeros) {
            2 => RoundingIncrement::MultiplesOf2,
            5 => RoundingIncrement::MultiplesOf5,
            25 => RoundingIncrement::MultiplesOf25,
            _ => RoundingIncrement::MultiplesOf1,
        };
        let last = significant.map_or(zeros as i16 - most, |(_, count)| first(&number) + 1 - count);
        number.round_with_mode_and_increment(last, self.mode.1, increment);
        number.absolute.trim_end();
        number.absolute.trim_start();
        if self.trailing_zeros == "auto" || number.absolute.nonzero_magnitude_end() < 0 {
            let padding = significant.map_or(-least, |(count, _)| (first(&number) + 1 - count).min(0));
            number.absolute.pad_end(padding);
        }
        number.absolute.pad_start(self.integer);
        number
    }

    /// Rounds a number after dividing it by the power of ten that `exponent_for` gives for its magnitude.
    pub fn scale(&self, number: &Decimal, exponent_for: impl Fn(i16) -> i16) -> (Decimal, i16) {
        let attempt = |magnitude| {
            let (exponent, mut scaled) = (exponent_for(magnitude), number.clone());
            scaled.absolute.multiply_pow10(-exponent);
            (self.round(scaled), exponent)
        };
        let magnitude = number.absolute.nonzero_magnitude_start();
        let (rounded, exponent) = attempt(magnitude);
        // Rounding can carry into the next unit, as from 999,999 to 1M.
        let has_carried = rounded.absolute.nonzero_magnitude_start() + exponent > magnitude;
        if has_carried && !rounded.absolute.is_zero() { attempt(magnitude + 1) } else { (rounded, exponent) }
    }
}
