//! Prints finite numbers with a given count of digits, or in another radix.
//!
//! Rust rounds a tie to even and ECMAScript away from zero, so the last digit is rounded here.

use ingot_core::number::Digits;
use ingot_core::prelude::*;

/// A double has at most this many digits after the point, and fewer significant ones.
const EXACT_DIGITS: usize = 1074;

fn sign(x: f64) -> &'static str {
    if x < 0.0 { "-" } else { "" }
}

/// The text of a number of up to 64 digits, written from its end.
pub struct Backwards {
    bytes: [u8; 66],
    start: usize,
}

impl Backwards {
    pub fn new() -> Self {
        Self { bytes: [0; _], start: 66 }
    }

    fn push(&mut self, byte: u8) -> &mut Self {
        self.start -= 1;
        self.bytes[self.start] = byte;
        self
    }

    /// Writes at least `least` digits.
    #[inline(always)]
    pub fn digits(&mut self, mut value: u64, radix: u32, least: usize) -> &mut Self {
        let end = self.start;
        while value != 0 || end - self.start < least {
            // Division by a constant is a multiplication.
            let rest = match radix {
                10 => value / 10,
                16 => value / 16,
                _ => value / u64::from(radix),
            };
            self.push(b"0123456789abcdefghijklmnopqrstuvwxyz"[(value - rest * u64::from(radix)) as usize]);
            value = rest;
        }
        self
    }

    pub fn finish(&mut self, cx: &mut Context, is_negative: bool) -> Value {
        if is_negative {
            self.push(b'-');
        }
        JsString::from_latin1(cx, &self.bytes[self.start..]).into()
    }
}

/// `toFixed`, if its digits fit a word.
pub fn short_fixed(cx: &mut Context, x: f64, decimals: usize) -> Option<Value> {
    let (unit, scaled) = (10u64.checked_pow(decimals as u32)?, u64::try_from(scale_exactly(x.abs(), decimals)?).ok()?);
    let mut text = Backwards::new();
    if decimals > 0 {
        text.digits(scaled % unit, 10, decimals).push(b'.');
    }
    Some(text.digits(scaled / unit, 10, 1).finish(cx, x < 0.0))
}

/// `toFixed`, for a magnitude below 10^21.
pub fn fixed(x: f64, decimals: usize) -> String {
    let mut digits = match scale_exactly(x.abs(), decimals) {
        Some(scaled) => itoa::Buffer::new().format(scaled).to_owned(),
        None => {
            let exact = format!("{:.EXACT_DIGITS$}", x.abs()).replace('.', "");
            round(&exact, exact.len() - EXACT_DIGITS + decimals)
        }
    };
    while digits.len() <= decimals {
        digits.insert(0, '0');
    }
    if decimals > 0 {
        digits.insert(digits.len() - decimals, '.');
    }
    digits.insert_str(0, sign(x));
    digits
}

/// The shortest digits that identify a non-negative `x`, rounded to at most `decimals` after the point.
pub fn short(x: f64, decimals: usize) -> String {
    let (digits, exponent) = shortest_digits(x);
    let (leading_zeros, kept) = ("0".repeat((-exponent).max(0) as usize), exponent.max(0) as usize + 1 + decimals);
    let digits = round(&format!("{:0<kept$}0", leading_zeros + &digits), kept);
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    match fraction.trim_end_matches('0') {
        "" => whole.into(),
        fraction => format!("{whole}.{fraction}"),
    }
}

/// `x * 10^decimals` rounded half up, if 128 bits are enough to compute it.
fn scale_exactly(x: f64, decimals: usize) -> Option<u128> {
    let (significand, exponent) = decompose(x);
    let shift = u32::try_from(-exponent).ok().filter(|&shift| shift > 0)?;
    let product = u128::from(significand).checked_mul(10u128.checked_pow(decimals as u32)?)?;
    Some(product.unbounded_shr(shift - 1).div_ceil(2))
}

/// The magnitude of a finite `x`, as `significand * 2^exponent`.
pub fn decompose(x: f64) -> (u64, i32) {
    let (fraction, biased) = (x.to_bits() & ((1 << 52) - 1), (x.to_bits() >> 52 & 0x7FF) as i32);
    if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) }
}

/// The first `count` digits, rounded half up. A carry out of the first makes one more.
fn round(digits: &str, count: usize) -> String {
    let kept = &digits[..count];
    if digits.as_bytes()[count] < b'5' {
        return kept.into();
    }
    let head = kept.trim_end_matches('9');
    let mut rounded = head.to_owned();
    let last = rounded.pop().unwrap_or('0');
    rounded.push((last as u8 + 1).into());
    rounded + &"0".repeat(count - head.len())
}

/// Splits scientific notation into digits and the exponent of the first.
fn split_scientific(text: &str) -> (String, i32) {
    let (mantissa, exponent) = text.split_once('e').expect("scientific notation has an exponent");
    (mantissa.replace('.', ""), exponent.parse().expect("an exponent is an integer"))
}

/// The significant digits that `toString` prints, and the exponent of the first.
fn shortest_digits(x: f64) -> (String, i32) {
    let mut buffer = Digits::new();
    let text = buffer.format(x.abs());
    if text.contains('e') || x == 0.0 {
        return split_scientific(if x == 0.0 { "0e0" } else { text });
    }
    let digits = text.replace('.', "");
    let leading_zeros = digits.len() - digits.trim_start_matches('0').len();
    (digits.trim_matches('0').into(), text.find('.').unwrap_or(text.len()) as i32 - 1 - leading_zeros as i32)
}

/// The first `count` significant digits of the magnitude, and the exponent of the first.
fn significant_digits(x: f64, count: usize) -> (String, i32) {
    if let Some(scaled) = significant_digits_by_scaling(x.abs(), count) {
        return scaled;
    }
    let (mut digits, mut exponent) = split_scientific(&format!("{:.count$e}", x.abs()));
    // A final 5 may itself be the result of rounding up.
    if digits.ends_with('5') {
        (digits, exponent) = split_scientific(&format!("{:.EXACT_DIGITS$e}", x.abs()));
    }
    let mut rounded = round(&digits, count);
    exponent += (rounded.len() - count) as i32;
    rounded.truncate(count);
    (rounded, exponent)
}

/// Declines near a power of ten. The binary exponent leaves two decimal ones to try: a logarithm would make every
/// executable load libm, which slows its start.
fn significant_digits_by_scaling(x: f64, count: usize) -> Option<(String, i32)> {
    const LOG10_OF_2_IN_4096THS: i32 = 1233;
    let least = (((x.to_bits() >> 52) as i32 - 1023) * LOG10_OF_2_IN_4096THS) >> 12;
    let lowest = 10u128.checked_pow(count as u32)? / 10;
    (least..least + 2).find_map(|exponent| {
        let scaled = scale_exactly(x, (count - 1).checked_add_signed(-(exponent as isize))?)?;
        (lowest + 1..10 * lowest).contains(&scaled).then(|| (itoa::Buffer::new().format(scaled).into(), exponent))
    })
}

fn scientific(x: f64, digits: &str, exponent: i32) -> String {
    let (first, rest) = digits.split_at(1);
    format!("{}{first}{}{rest}e{exponent:+}", sign(x), if rest.is_empty() { "" } else { "." })
}

/// `toExponential`. Without `decimals`, prints as many as tell `x` from its neighbours.
pub fn exponential(x: f64, decimals: Option<usize>) -> String {
    let (digits, exponent) = match decimals {
        Some(decimals) => significant_digits(x, decimals + 1),
        None => shortest_digits(x),
    };
    scientific(x, &digits, exponent)
}

/// `toPrecision`.
pub fn precision(x: f64, count: usize) -> String {
    let (mut digits, exponent) = significant_digits(x, count);
    if exponent < -6 || exponent >= count as i32 {
        return scientific(x, &digits, exponent);
    }
    if exponent < 0 {
        digits.insert_str(0, &"0.00000"[..(1 - exponent) as usize]);
    } else if exponent as usize + 1 < count {
        digits.insert(exponent as usize + 1, '.');
    }
    digits.insert_str(0, sign(x));
    digits
}

/// `toString` in a radix other than ten. The fraction ends once it tells `x` from its neighbours.
pub fn in_radix(x: f64, radix: u32) -> String {
    let (mut whole, base) = (x.abs().trunc(), f64::from(radix));
    let (fraction, carry) = fraction_digits(x.abs(), radix);
    whole += f64::from(carry);

    let mut reversed = Vec::new();
    // Digits below the precision of a double print as zeros.
    while whole / base >= (1u64 << 53) as f64 {
        whole /= base;
        reversed.push(0);
    }
    if whole > (1u64 << 53) as f64 {
        let digit = whole % base;
        reversed.push(digit as u32);
        whole = (whole - digit) / base;
    }
    let rests =
        std::iter::successors(Some(whole as u64), |rest| Some(rest / u64::from(radix)).filter(|&rest| rest > 0));
    reversed.extend(rests.map(|rest| (rest % u64::from(radix)) as u32));

    let character = |&digit: &u32| char::from_digit(digit, radix);
    let mut text = sign(x).to_owned();
    text.extend(reversed.iter().rev().filter_map(character));
    if !fraction.is_empty() {
        text.push('.');
        text.extend(fraction.iter().filter_map(character));
    }
    text
}

/// The digits after the point, and whether rounding them carried into the whole part.
fn fraction_digits(x: f64, radix: u32) -> (Vec<u32>, bool) {
    let (mut rest, mut digits) = (x.fract(), Vec::new());
    let mut tolerance = ((x.next_up() - x) / 2.0).max(0f64.next_up());
    while rest >= tolerance {
        rest *= f64::from(radix);
        tolerance *= f64::from(radix);
        let digit = rest as u32;
        digits.push(digit);
        rest = rest.fract();
        let rounds_up = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if rounds_up && rest + tolerance > 1.0 {
            while digits.pop_if(|last| *last + 1 == radix).is_some() {}
            let carry = digits.last_mut().map(|last| *last += 1).is_none();
            return (digits, carry);
        }
    }
    (digits, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_round_away_from_zero() {
        assert_eq!([fixed(0.5, 0), fixed(-2.5, 0), fixed(1.005, 2)], ["1", "-3", "1.00"]);
        assert_eq!([precision(25.0, 1), precision(99.5, 2), exponential(1.25, Some(1))], ["3e+1", "1.0e+2", "1.3e+0"]);
    }

    #[test]
    fn only_modest_sizes_are_scaled_in_integers() {
        assert_eq!(scale_exactly(12.345, 2), Some(1235));
        assert_eq!(scale_exactly(0.1, 30), None);
        assert_eq!(significant_digits_by_scaling(0.01255, 2), Some(("13".into(), -2)));
        assert_eq!(significant_digits_by_scaling(99.99, 2), None);
        assert_eq!(fixed(0.1, 30), "0.100000000000000005551115123126");
    }
}
