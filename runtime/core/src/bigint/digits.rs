//! Schoolbook arithmetic on magnitudes, least significant digit first. Each result starts empty, and may end in zeros.

use std::cmp::Ordering;

use smallvec::SmallVec;

pub type Digits = SmallVec<[u64; 16]>;

/// Neither ends in a zero.
pub fn compare(a: &[u64], b: &[u64]) -> Ordering {
    a.len().cmp(&b.len()).then_with(|| a.iter().rev().cmp(b.iter().rev()))
}

/// Applies `step` to each digit of `target` and that of `other`, for as long as there is something to do. Returns the carry.
#[inline(always)]
fn carry_through(target: &mut [u64], other: &[u64], step: impl Fn(u64, u64, bool) -> (u64, bool)) -> bool {
    let ((low, high), mut carry) = (target.split_at_mut(other.len()), false);
    low.iter_mut().zip(other).for_each(|(digit, &other)| (*digit, carry) = step(*digit, other, carry));
    for digit in high {
        if !carry {
            break;
        }
        (*digit, carry) = step(*digit, 0, carry);
    }
    carry
}

pub fn add(a: &[u64], b: &[u64], sum: &mut Digits) {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    sum.reserve(long.len() + 1);
    sum.extend_from_slice(long);
    let carry = carry_through(sum, short, u64::carrying_add);
    sum.push(carry.into());
}

/// `a` is at least `b`.
pub fn subtract(a: &[u64], b: &[u64], difference: &mut Digits) {
    difference.extend_from_slice(a);
    carry_through(difference, b, u64::borrowing_sub);
}

pub fn multiply(a: &[u64], b: &[u64], product: &mut Digits) {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    product.resize(long.len() + short.len(), 0);
    for (start, &factor) in short.iter().enumerate() {
        let (row, mut carry) = (&mut product[start..=start + long.len()], 0);
        row.iter_mut().zip(long).for_each(|(sum, &digit)| (*sum, carry) = digit.carrying_mul_add(factor, *sum, carry));
        row[long.len()] = carry;
    }
}

/// By fewer than 64 bits.
pub fn shift_right(digits: &mut [u64], count: u32) {
    digits
        .iter_mut()
        .rfold(0, |above: u64, digit| std::mem::replace(digit, *digit >> count | above.unbounded_shl(64 - count)));
}

/// By fewer than 64 bits, into one more digit.
fn shift_left(digits: &[u64], count: u32, shifted: &mut Digits) {
    shifted.resize(digits.len() + 1, 0);
    let mut carry = 0;
    for (target, &digit) in shifted.iter_mut().zip(digits) {
        (*target, carry) = (digit << count | carry, digit.unbounded_shr(64 - count));
    }
    shifted[digits.len()] = carry;
}

/// Knuth's algorithm D. The divisor does not end in a zero.
pub fn divide(dividend: &[u64], divisor: &[u64], quotient: &mut Digits, remainder: &mut Digits) {
    let (width, mut scaled) = (divisor.len(), Digits::new());
    let Some(extra) = dividend.len().checked_sub(width) else { return remainder.extend_from_slice(dividend) };
    let scale = divisor[width - 1].leading_zeros();
    shift_left(divisor, scale, &mut scaled);
    shift_left(dividend, scale, remainder);
    quotient.resize(extra + 1, 0);
    let (scaled, top) = (&scaled[..], scaled[width - 1]);
    for (start, digit) in quotient.iter_mut().enumerate().rev() {
        let part = &mut remainder[start..=start + width];
        let leading = u128::from(part[width]) << 64 | u128::from(part[width - 1]);
        // With the divisor's top bit set, this guess is too large by at most two.
        *digit = if part[width] >= top { u64::MAX } else { (leading / u128::from(top)) as u64 };
        let mut borrow = 0;
        for (rest, &unit) in part.iter_mut().zip(scaled) {
            let (low, high) = unit.carrying_mul(*digit, borrow);
            let (difference, is_short) = rest.overflowing_sub(low);
            (*rest, borrow) = (difference, high + u64::from(is_short));
        }
        while borrow != 0 {
            *digit -= 1;
            borrow -= u64::from(carry_through(part, scaled, u64::carrying_add));
        }
    }
    remainder.truncate(width);
    shift_right(remainder, scale);
}
