//! Numbers: conversions to and from text and integers, and the operators that Rust's differ from.

use ingot_abi::Value;

use crate::string::Units;
use crate::{Context, JsString};

/// `Number.MAX_SAFE_INTEGER`.
pub const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

const LEAST_LONG_INTEGER: u32 = 100_000_000;

/// The number of digits that [`short_integer`] gives.
#[inline(always)]
pub fn short_integer_length(integer: i32) -> Option<usize> {
    ((integer as u32) < LEAST_LONG_INTEGER).then(|| (integer as u32 | 1).ilog10() as usize + 1)
}

/// The digits of `integer` in the first bytes of a little-endian word, and their number, if they fit.
#[inline(always)]
pub fn short_integer(integer: i32) -> Option<(u64, usize)> {
    let integer = u64::from(integer as u32);
    (integer < LEAST_LONG_INTEGER.into()).then(|| {
        // Each step halves the lanes, and divides by multiplying.
        let fours = (integer / 10_000) | ((integer % 10_000) << 32);
        let hundreds = ((fours * 10_486) >> 20) & 0x7F_0000_007F;
        let twos = hundreds | ((fours - hundreds * 100) << 16);
        let tens = ((twos * 103) >> 10) & 0x000F_000F_000F_000F;
        let ones = tens | ((twos - tens * 10) << 8);
        let zeroes = (ones | 1 << 56).trailing_zeros() as usize / 8;
        ((ones | u64::from_le_bytes([b'0'; 8])) >> (8 * zeroes), 8 - zeroes)
    })
}

/// Room for the text of one number.
pub struct Digits {
    integer: itoa::Buffer,
    float: ryu_js::Buffer,
    decimal: [u8; 24],
}

impl Digits {
    #[inline]
    #[expect(clippy::new_without_default, reason = "a scratch buffer has no meaningful default")]
    pub fn new() -> Self {
        Self { integer: itoa::Buffer::new(), float: ryu_js::Buffer::new(), decimal: [0; 24] }
    }

    /// The text of `value`, if it is a number. A Smi never passes through floating point.
    #[inline(always)]
    pub fn format_value(&mut self, value: Value) -> Option<&str> {
        match value.as_smi() {
            Some(integer) => Some(self.integer.format(integer)),
            None => value.as_number().map(|number| self.format(number)),
        }
    }

    /// `Number::toString` in base ten.
    #[inline]
    pub fn format(&mut self, value: f64) -> &str {
        let integer = value as i64;
        if integer as f64 == value && integer.unsigned_abs() <= MAX_SAFE_INTEGER {
            self.integer.format(integer)
        } else {
            self.format_fraction(value)
        }
    }

    /// Prices and measurements have few decimals. No two texts of up to 15 digits denote the same number, so if one
    /// denotes this number, it is the shortest.
    #[inline(never)]
    fn format_fraction(&mut self, value: f64) -> &str {
        let mut digits = (value.abs() * 1e6 + 0.5) as i64;
        if digits >= 10i64.pow(15) || digits as f64 / 1e6 != value.abs() {
            return self.float.format(value);
        }
        let (mut start, point) = (self.decimal.len(), self.decimal.len() - 7);
        while digits > 0 || start >= point {
            start -= 1 + usize::from(start == point + 1);
            (self.decimal[start], digits) = (b'0' + (digits as u64 % 10) as u8, digits / 10);
        }
        (self.decimal[point], self.decimal[start - 1]) = (b'.', b'-');
        let last = u64::from_be_bytes(*self.decimal.last_chunk().expect("it is longer than a word"));
        let zeroes = (last ^ u64::from_be_bytes([b'0'; 8])).trailing_zeros() as usize / 8;
        // SAFETY: it is ASCII.
        unsafe {
            str::from_utf8_unchecked(&self.decimal[start - usize::from(value < 0.0)..self.decimal.len() - zeroes])
        }
    }
}

/// `Number::toString` in base ten.
pub fn to_string(cx: &mut Context, value: f64) -> JsString {
    JsString::from_latin1(cx, Digits::new().format(value).as_bytes())
}

/// `StringToNumber`.
pub fn parse(text: Units) -> f64 {
    if let Units::Latin1(digits) = text
        && let Some(integer) = parse_short_integer(digits)
    {
        return integer.into();
    }
    match text.trim_start().trim_end() {
        Units::Latin1(bytes) => parse_trimmed(bytes),
        wide if wide.fits_latin1() => parse_trimmed(&wide.iter().map(|unit| unit as u8).collect::<Vec<_>>()),
        _ => f64::NAN,
    }
}

/// The value of at most nine decimal digits.
#[inline]
fn parse_short_integer(digits: &[u8]) -> Option<u32> {
    let append = |sum: u32, digit: &u8| digit.is_ascii_digit().then(|| sum * 10 + u32::from(digit - b'0'));
    (digits.len() <= 9).then(|| digits.iter().try_fold(0, append))?
}

fn parse_trimmed(text: &[u8]) -> f64 {
    if let Some((radix, digits)) = split_radix_prefix(text) {
        return parse_power_of_two(digits, radix).unwrap_or(f64::NAN);
    }
    match text {
        [] => 0.0,
        b"Infinity" | b"+Infinity" => f64::INFINITY,
        b"-Infinity" => f64::NEG_INFINITY,
        // The parser would also take `inf` and `nan`.
        [.., b'0'..=b'9' | b'.'] => fast_float2::parse(text).unwrap_or(f64::NAN),
        _ => f64::NAN,
    }
}

/// Splits `0x`, `0o` or `0b` off `text`.
pub(crate) fn split_radix_prefix(text: &[u8]) -> Option<(u32, &[u8])> {
    match text {
        [b'0', b'x' | b'X', digits @ ..] => Some((16, digits)),
        [b'0', b'o' | b'O', digits @ ..] => Some((8, digits)),
        [b'0', b'b' | b'B', digits @ ..] => Some((2, digits)),
        _ => None,
    }
}

/// The correctly rounded value of one or more digits in a radix that is a power of two.
pub fn parse_power_of_two(digits: &[u8], radix: u32) -> Option<f64> {
    let bits = radix.trailing_zeros();
    let (mut mantissa, mut scale) = (0u64, 1.0);
    for &digit in digits {
        let digit = u64::from(char::from(digit).to_digit(radix)?);
        if mantissa.leading_zeros() >= bits {
            mantissa = mantissa << bits | digit;
        } else {
            // The lowest bit is far below the rounding position, and records that more follows.
            mantissa |= u64::from(digit != 0);
            scale *= f64::from(radix);
        }
    }
    (!digits.is_empty()).then_some(mantissa as f64 * scale)
}

/// `ToInt32` of a number.
#[inline(always)]
pub fn to_int32(value: f64) -> i32 {
    if value.abs() < 9.2e18 { value as i64 as i32 } else { huge_to_int32(value) }
}

#[cold]
fn huge_to_int32(value: f64) -> i32 {
    let bits = value.to_bits();
    let shift = (bits >> 52 & 0x7FF) as u32 - 1075;
    let magnitude = (bits as u32).checked_shl(shift).unwrap_or(0) as i32;
    if value < 0.0 { magnitude.wrapping_neg() } else { magnitude }
}

/// `ToIntegerOrInfinity` of a number.
#[inline]
pub fn to_integer_or_infinity(value: f64) -> f64 {
    if value.abs() < MAX_SAFE_INTEGER as f64 || value.is_nan() { value as i64 as f64 } else { value }
}

/// `Number::remainder`.
#[inline]
pub fn remainder(lhs: f64, rhs: f64) -> f64 {
    match (Value::double(lhs).as_integer(), Value::double(rhs).as_integer()) {
        (Some(dividend), Some(divisor)) if divisor != 0 => ((dividend % divisor) as f64).copysign(lhs),
        _ => lhs % rhs,
    }
}

/// `Number::exponentiate`.
#[inline]
pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent.is_nan() || (exponent.is_infinite() && base.abs() == 1.0) { f64::NAN } else { base.powf(exponent) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parses_only_the_grammar_of_the_specification() {
        let parse = |text: &str| parse(Units::Latin1(text.as_bytes()));
        for (text, number) in [(" 12\n", 12.0), ("", 0.0), ("5.", 5.0), ("-.5e1", -5.0), ("0b11", 3.0), ("+1", 1.0)] {
            assert_eq!(parse(text), number, "{text}");
        }
        assert_eq!(parse("0x200000000000010000001"), 0x200000000000010000001u128 as f64);
        for text in ["inf", "nan", "infinity", "0x", "-0x1", ".", "1e", "1_0", "1 2"] {
            assert!(parse(text).is_nan(), "{text}");
        }
    }

    #[test]
    fn short_integers_are_nothing_but_digits() {
        assert_eq!([&b"007"[..], b"999999999"].map(parse_short_integer), [Some(7), Some(999_999_999)]);
        assert_eq!([&b"9999999999"[..], b"-1", b"1 ", b"1.0"].map(parse_short_integer), [None; 4]);
    }

    #[test]
    fn to_int32_wraps_at_any_magnitude() {
        for value in [0.5, -1.5, 4294967297.0, 1e19, -1e19, 1e25, 2f64.powi(83) + 2f64.powi(31), 1e38] {
            assert_eq!(to_int32(value), value as i128 as i32, "{value}");
        }
        assert_eq!([f64::NAN, f64::INFINITY, 1e300].map(to_int32), [0; 3]);
    }

    #[test]
    fn a_short_integer_has_its_digits() {
        for integer in (0..20_000).chain((0..100_000_000).step_by(9_973)).chain([99_999_999]) {
            let (digits, length) = short_integer(integer).unwrap();
            assert_eq!(&digits.to_le_bytes()[..length], integer.to_string().as_bytes());
            assert_eq!(short_integer_length(integer), Some(length));
        }
        assert_eq!([-1, 100_000_000].map(short_integer), [None; 2]);
        assert_eq!([-1, 100_000_000].map(short_integer_length), [None; 2]);
    }

    #[test]
    fn a_number_with_few_decimals_has_its_shortest_text() {
        for step in 0..100_000u64 {
            let digits = step.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (step % 53 + 11);
            let value = digits as f64 / 10f64.powi((step % 9) as i32) * if step % 2 == 0 { 1.0 } else { -1.0 };
            assert_eq!(Digits::new().format(value), ryu_js::Buffer::new().format(value));
        }
    }
}
