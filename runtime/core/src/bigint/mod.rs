//! BigInts. A cell holds the sign and the digits; arithmetic on many digits copies them to and from `dashu_int`.
//!
//! The rest of the runtime reaches the arithmetic through a table that the first BigInt installs, so a
//! program that cannot make one does not link it.

mod digits;

use std::cmp::Ordering;
use std::fmt;

use dashu_int::ops::BitTest;
pub use dashu_int::{IBig, Sign, UBig};
use ingot_abi::{Gc, Header, JsResult, ShapeId, Value, heap_layout};

use crate::convert::ValueExt;
use crate::operators::Arithmetic;
use crate::string::Units;
use crate::{Context, JsString, number};

/// V8's limit.
const MAX_BITS: usize = 1 << 30;

heap_layout! {
    /// The magnitude has no leading zero digit, and zero is not negative.
    pub struct BigInt: Header { negative: u32, length: u32 } + digits: [u64; BigInt::LENGTH]
}

/// A BigInt. `==` compares values.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct JsBigInt(pub(crate) Gc<BigInt>);

pub(crate) struct Operations {
    pub arithmetic: fn(&mut Context, Arithmetic, JsBigInt, JsBigInt) -> JsResult<JsBigInt>,
    pub from_i64: fn(&mut Context, i64) -> JsBigInt,
    pub parse: fn(&mut Context, Units) -> Option<JsBigInt>,
    pub compare_number: fn(JsBigInt, f64) -> Option<Ordering>,
    pub format: fn(JsBigInt, &mut fmt::Formatter) -> fmt::Result,
}

static OPERATIONS: Operations = Operations {
    arithmetic,
    from_i64: |cx, value| JsBigInt::from_i128(cx, value.into()),
    parse: JsBigInt::parse,
    compare_number,
    format: |value, f| fmt::Display::fmt(&value.to_ibig(), f),
};

impl JsBigInt {
    /// Throws if `value` is too big.
    pub fn new(cx: &mut Context, value: &IBig) -> JsResult<Self> {
        let (sign, digits) = value.as_sign_words();
        check_size(cx, digits.len() * 64)?;
        Ok(Self::from_digits(cx, sign == Sign::Negative, digits))
    }

    #[inline]
    pub fn from_i128(cx: &mut Context, value: i128) -> Self {
        let magnitude = value.unsigned_abs();
        match u64::try_from(magnitude) {
            Ok(word) => Self::from_word(cx, value < 0, word),
            Err(_) => Self::from_digits(cx, value < 0, &[magnitude as u64, (magnitude >> 64) as u64]),
        }
    }

    #[inline(always)]
    fn from_word(cx: &mut Context, negative: bool, magnitude: u64) -> Self {
        cx.bigint_operations = Some(&OPERATIONS);
        // SAFETY: the cell has no pointers, and its digit is written if it has one.
        let cell = unsafe { cx.allocate::<BigInt>(ShapeId::BIGINT, 0, (magnitude != 0).into()) };
        cell.set_negative((negative && magnitude != 0).into());
        cell.digits().without_barrier().first().inspect(|digit| digit.set(magnitude));
        Self(cell)
    }

    fn from_digits(cx: &mut Context, negative: bool, digits: &[u64]) -> Self {
        cx.bigint_operations = Some(&OPERATIONS);
        // SAFETY: the cell has no pointers, and all its digits are written.
        let cell = unsafe { cx.allocate::<BigInt>(ShapeId::BIGINT, 0, digits.len()) };
        cell.set_negative(negative.into());
        cell.digits().without_barrier().iter().zip(digits).for_each(|(to, &from)| to.set(from));
        Self(cell)
    }

    /// `StringToBigInt`.
    pub fn parse(cx: &mut Context, text: Units) -> Option<Self> {
        if let Some(small) = text.as_ascii().and_then(|text| text.parse().ok()) {
            return Some(Self::from_i128(cx, small));
        }
        let text: Vec<u8> = text.trim_start().trim_end().iter().map(|unit| u8::try_from(unit).unwrap_or(0)).collect();
        let (sign, radix, digits) = match (number::split_radix_prefix(&text), text.as_slice()) {
            (Some((radix, digits)), _) => (Sign::Positive, radix, digits),
            (_, []) => return Some(Self::from_i128(cx, 0)),
            (_, [b'-', digits @ ..]) => (Sign::Negative, 10, digits),
            (_, [b'+', digits @ ..] | digits) => (Sign::Positive, 10, digits),
        };
        if !digits.iter().all(|&digit| char::from(digit).is_digit(radix)) {
            return None;
        }
        let magnitude = UBig::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()?;
        Some(Self::from_digits(cx, sign == Sign::Negative && !magnitude.is_zero(), magnitude.as_words()))
    }

    /// The magnitude, least significant digit first.
    #[inline]
    pub fn digits<'a>(self) -> &'a [u64] {
        let digits = self.0.digits().without_barrier();
        // SAFETY: the digits never change, and a pointer into the cell pins it.
        unsafe { std::slice::from_raw_parts(digits.as_ptr().cast(), digits.len()) }
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.0.negative() != 0
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.0.length() == 0
    }

    pub fn to_ibig(self) -> IBig {
        let sign = if self.is_negative() { Sign::Negative } else { Sign::Positive };
        IBig::from_parts(sign, UBig::from_words(self.digits()))
    }

    /// The value, if its magnitude has at most 64 bits.
    #[inline]
    fn as_small(self) -> Option<i128> {
        let magnitude = match *self.digits() {
            [] => 0,
            [digit] => i128::from(digit),
            _ => return None,
        };
        Some(if self.is_negative() { -magnitude } else { magnitude })
    }

    /// In base ten.
    pub fn to_text(self, cx: &mut Context) -> JsString {
        match self.as_small().filter(|small| small.unsigned_abs() <= number::MAX_SAFE_INTEGER.into()) {
            Some(small) => number::to_string(cx, small as i64 as f64),
            None => JsString::new(cx, &self.to_string()),
        }
    }

    /// The value modulo 2^64.
    #[inline]
    pub fn to_u64_wrapping(self) -> u64 {
        let low = self.digits().first().copied().unwrap_or(0);
        if self.is_negative() { low.wrapping_neg() } else { low }
    }

    /// The nearest number.
    pub fn to_f64(self) -> f64 {
        let magnitude = match *self.digits() {
            [] => 0.0,
            [digit] => digit as f64,
            [ref rest @ .., low, high] => {
                let top = u128::from(high) << 64 | u128::from(low) | u128::from(rest.iter().any(|&digit| digit != 0));
                rest.iter().take(16).fold(top as f64, |value, _| value * 18446744073709551616.0)
            }
        };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    pub fn compare(self, other: Self) -> Ordering {
        let magnitude = digits::compare(self.digits(), other.digits());
        let by_sign = other.is_negative().cmp(&self.is_negative());
        by_sign.then(if self.is_negative() { magnitude.reverse() } else { magnitude })
    }

    pub fn hash(self) -> u32 {
        self.digits().iter().fold(self.0.negative(), |hash, &digit| crate::table::hash_word(digit ^ u64::from(hash)))
    }

    #[inline]
    pub(crate) fn operations(self) -> &'static Operations {
        Context::current().bigint_operations.expect("making a BigInt installs the operations")
    }
}

/// The integer that a finite number with no fraction is.
pub fn integer_of(value: f64) -> IBig {
    let exponent = (value.to_bits() >> 52 & 0x7FF) as usize;
    let Some(shift) = exponent.checked_sub(1075) else { return IBig::from(value as i64) };
    let mantissa = (value.to_bits() & ((1 << 52) - 1) | 1 << 52) as i64;
    IBig::from(if value < 0.0 { -mantissa } else { mantissa }) << shift
}

fn compare_number(lhs: JsBigInt, rhs: f64) -> Option<Ordering> {
    if !rhs.is_finite() {
        return 0f64.partial_cmp(&rhs);
    }
    Some(lhs.to_ibig().cmp(&integer_of(rhs.trunc())).then(0f64.partial_cmp(&rhs.fract())?))
}

fn check_size(cx: &mut Context, bits: usize) -> JsResult<()> {
    if bits > MAX_BITS { cx.range_error("Maximum BigInt size exceeded") } else { Ok(()) }
}

/// The result for two positive BigInts of one word each, if it is one too and needs no collection. It makes no call.
#[inline(always)]
pub(crate) fn on_words(operator: Arithmetic, lhs: Value, rhs: Value) -> Option<JsBigInt> {
    let (lhs, rhs) = (lhs.as_bigint()?, rhs.as_bigint()?);
    let (&[a], &[b], false) = (lhs.digits(), rhs.digits(), lhs.is_negative() | rhs.is_negative()) else { return None };
    let word = match operator {
        Arithmetic::Add => a.checked_add(b),
        Arithmetic::Subtract => a.checked_sub(b),
        Arithmetic::Multiply => a.checked_mul(b),
        Arithmetic::Divide => a.checked_div(b),
        Arithmetic::Remainder => a.checked_rem(b),
        Arithmetic::BitAnd => Some(a & b),
        Arithmetic::BitOr => Some(a | b),
        Arithmetic::BitXor => Some(a ^ b),
        Arithmetic::ShiftRight => a.checked_shr(b.try_into().ok()?),
        _ => None,
    };
    let word = word.filter(|&word| word != 0)?;
    // SAFETY: the cell has no pointers, and its digit is written.
    let cell = unsafe { crate::memory::try_allocate::<BigInt>(ShapeId::BIGINT, 1) }?;
    cell.digits().without_barrier()[0].set(word);
    Some(JsBigInt(cell))
}

fn arithmetic(cx: &mut Context, operator: Arithmetic, lhs: JsBigInt, rhs: JsBigInt) -> JsResult<JsBigInt> {
    crate::SlowPath::BigIntCall.count(cx);
    match lhs.as_small().zip(rhs.as_small()).and_then(|(a, b)| small_arithmetic(operator, a, b)) {
        Some(result) => Ok(JsBigInt::from_i128(cx, result)),
        None => modest_arithmetic(cx, operator, lhs, rhs).map_or_else(|| large_arithmetic(cx, operator, lhs, rhs), Ok),
    }
}

/// The operators for which the schoolbook method is the quickest while one operand is short.
#[inline(never)]
fn modest_arithmetic(cx: &mut Context, operator: Arithmetic, lhs: JsBigInt, rhs: JsBigInt) -> Option<JsBigInt> {
    /// Beyond this many digits, `dashu_int` has better methods.
    const SHORT: usize = 24;
    let (a, b, mut result) = (lhs.digits(), rhs.digits(), digits::Digits::new());
    let (mut negative, signs_differ) = (lhs.is_negative(), lhs.is_negative() != rhs.is_negative());
    match operator {
        _ if (a.len() + b.len()) * 64 >= MAX_BITS => return None,
        Arithmetic::Add | Arithmetic::Subtract if signs_differ == (operator == Arithmetic::Subtract) => {
            digits::add(a, b, &mut result);
        }
        Arithmetic::Add | Arithmetic::Subtract if digits::compare(a, b).is_ge() => digits::subtract(a, b, &mut result),
        Arithmetic::Add | Arithmetic::Subtract => {
            negative = !negative;
            digits::subtract(b, a, &mut result);
        }
        Arithmetic::Multiply if a.len().min(b.len()) <= SHORT => {
            negative = signs_differ;
            digits::multiply(a, b, &mut result);
        }
        Arithmetic::Divide if (2..=SHORT).contains(&b.len()) => {
            negative = signs_differ;
            digits::divide(a, b, &mut result, &mut digits::Digits::new());
        }
        Arithmetic::Remainder if (2..=SHORT).contains(&b.len()) => {
            digits::divide(a, b, &mut digits::Digits::new(), &mut result);
        }
        _ if negative || signs_differ => return None,
        Arithmetic::BitAnd => result.extend(a.iter().zip(b).map(|(a, b)| a & b)),
        Arithmetic::ShiftRight => {
            let count = usize::try_from(rhs.as_small()?).ok()?;
            result.extend_from_slice(a.get(count / 64..).unwrap_or_default());
            digits::shift_right(&mut result, count as u32 % 64);
        }
        _ => return None,
    }
    let length = result.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1);
    Some(JsBigInt::from_digits(cx, negative && length > 0, &result[..length]))
}

#[inline(never)]
fn large_arithmetic(cx: &mut Context, operator: Arithmetic, lhs: JsBigInt, rhs: JsBigInt) -> JsResult<JsBigInt> {
    crate::SlowPath::LargeBigInt.count(cx);
    let (a, b) = (lhs.to_ibig(), rhs.to_ibig());
    let result = match operator {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => {
            check_size(cx, a.bit_len() + b.bit_len())?;
            a * b
        }
        Arithmetic::Divide | Arithmetic::Remainder if rhs.is_zero() => return cx.range_error("Division by zero"),
        Arithmetic::Divide => a / b,
        Arithmetic::Remainder => a % b,
        Arithmetic::Power => power(cx, lhs, rhs)?,
        Arithmetic::BitAnd => a & b,
        Arithmetic::BitOr => a | b,
        Arithmetic::BitXor => a ^ b,
        Arithmetic::ShiftLeft => shift_left(cx, a, b)?,
        Arithmetic::ShiftRight => shift_left(cx, a, -b)?,
        Arithmetic::ShiftRightUnsigned => return cx.type_error("BigInts have no unsigned right shift, use >> instead"),
    };
    JsBigInt::new(cx, &result)
}

#[inline(always)]
fn small_arithmetic(operator: Arithmetic, a: i128, b: i128) -> Option<i128> {
    // The processor multiplies and divides magnitudes in one instruction.
    let (x, y) = (a.unsigned_abs() as u64, b.unsigned_abs() as u64);
    let signed = |magnitude: i128, negative: bool| if negative { -magnitude } else { magnitude };
    match operator {
        Arithmetic::Add => Some(a + b),
        Arithmetic::Subtract => Some(a - b),
        Arithmetic::Multiply => Some(signed((u128::from(x) * u128::from(y)).try_into().ok()?, (a ^ b) < 0)),
        Arithmetic::Divide => Some(signed(x.checked_div(y)?.into(), (a ^ b) < 0)),
        Arithmetic::Remainder => Some(signed(x.checked_rem(y)?.into(), a < 0)),
        Arithmetic::BitAnd => Some(a & b),
        Arithmetic::BitOr => Some(a | b),
        Arithmetic::BitXor => Some(a ^ b),
        Arithmetic::ShiftLeft => (0..63).contains(&b).then(|| a << b),
        Arithmetic::ShiftRight => (0..128).contains(&b).then(|| a >> b),
        Arithmetic::Power | Arithmetic::ShiftRightUnsigned => None,
    }
}

fn power(cx: &mut Context, base: JsBigInt, exponent: JsBigInt) -> JsResult<IBig> {
    if exponent.is_negative() {
        return cx.range_error("Exponent must be non-negative");
    }
    if !exponent.is_zero() && matches!(base.digits(), [] | [1]) {
        return Ok(base.to_ibig().pow(2 - (exponent.to_u64_wrapping() & 1) as usize));
    }
    let exponent = usize::try_from(&exponent.to_ibig()).unwrap_or(usize::MAX);
    check_size(cx, UBig::from_words(base.digits()).bit_len().saturating_sub(1).saturating_mul(exponent))?;
    Ok(base.to_ibig().pow(exponent))
}

fn shift_left(cx: &mut Context, value: IBig, count: IBig) -> JsResult<IBig> {
    let (sign, count) = count.into_parts();
    let count = usize::try_from(&count).unwrap_or(usize::MAX);
    if sign == Sign::Negative || value.is_zero() {
        let bits = value.bit_len() + 1;
        return Ok(value >> count.min(bits));
    }
    check_size(cx, value.bit_len().saturating_add(count))?;
    Ok(value << count)
}

impl PartialEq for JsBigInt {
    fn eq(&self, other: &Self) -> bool {
        self.is_negative() == other.is_negative() && self.digits() == other.digits()
    }
}

impl Eq for JsBigInt {}

/// In base ten.
impl fmt::Display for JsBigInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.operations().format)(*self, f)
    }
}

impl From<JsBigInt> for Value {
    #[inline(always)]
    fn from(value: JsBigInt) -> Self {
        value.0.into()
    }
}
