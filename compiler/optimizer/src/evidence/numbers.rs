//! The types of the results of operators.
//!
//! Flow and the SSA builder both ask here, so that a variable's representation suits what is assigned to it.

use ingot_ir::ops::RuntimeOp;

use super::types::{COUNT_BITS, Kinds, Type};

const INTEGER_BITS: u8 = 53;
/// Multiplying by a factor this small is taken to grow a number no faster than adding does: a heap's
/// `2 * i + 1` or a parser's `10 * n + digit` stays an integer.
const SMALL_FACTOR_BITS: u8 = 4;

/// The result of an operator that prefers Smis.
const LIKELY_INTEGER: Type = Type::COUNT.with(Kinds::UNKNOWN);

impl Type {
    /// The type of `ToNumeric` of the value. Arithmetic on `undefined` is taken not to happen.
    pub fn numeric(self) -> Self {
        let mut ty = self.only(Kinds::NUMBER | Kinds::BIGINT).settled();
        if self.may_be(Kinds::BOOLEAN | Kinds::NULL) && !self.may_be(Kinds::NUMBER) {
            ty = ty.with(Kinds::INTEGER | Kinds::ZERO);
        }
        // Objects, and strings beside numbers, are mostly what generic code is given elsewhere.
        if self.may_be(Kinds::UNKNOWN) || (self.may_be(Kinds::STRING) && !self.may_be(Kinds::NUMBER)) {
            ty = Self { magnitude: ty.magnitude.max(COUNT_BITS), ..ty.with(Self::FLOAT.kinds) };
        }
        ty
    }

    /// The type of rounding the value. `may_lose_sign` is whether a negative fraction can round to `-0`.
    pub fn rounded(self, may_lose_sign: bool) -> Self {
        let ty = self.numeric();
        if !ty.may_be(Kinds::INEXACT) {
            return ty;
        }
        let mut kinds = Kinds::INTEGER | Kinds::ZERO | ty.kinds & Kinds::NEGATIVE;
        kinds.set(Kinds::NEGATIVE_ZERO, may_lose_sign && ty.may_be(Kinds::NEGATIVE));
        Self { magnitude: ty.magnitude.min(32), ..Self::of(kinds) }
    }

    fn is_positive(self) -> bool {
        self.is(Kinds::NUMBER) && !self.may_be(Kinds::NEGATIVE | Kinds::ZERO)
    }

    /// The type of `ToInt32` of the value.
    fn int32(self) -> Self {
        if self.magnitude >= 32 {
            Self::INT32
        } else {
            Self::natural(self.magnitude).with(self.kinds & Kinds::NEGATIVE)
        }
    }
}

/// Whether `binary` or `unary` has the type of the operator's result.
pub fn is_arithmetic(op: RuntimeOp) -> bool {
    use RuntimeOp::*;
    is_bitwise(op) || matches!(op, Add | Subtract | Multiply | Divide | Remainder | Power)
}

pub fn is_bitwise(op: RuntimeOp) -> bool {
    use RuntimeOp::*;
    matches!(op, BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight | ShiftRightUnsigned)
}

/// Whether an operand is unknown and neither suggests a fraction, so that the operator had best try Smis first,
/// and leave its result tagged.
pub fn prefers_smis(op: RuntimeOp, lhs: Type, rhs: Type) -> bool {
    use RuntimeOp::*;
    let is_plausible =
        |ty: Type| ty.may_be(Kinds::UNKNOWN | Kinds::INTEGER) && !ty.may_be(Kinds::INEXACT | Kinds::HUGE);
    // The product of a Smi and such a factor is within the limit.
    let is_small = |ty: Type| ty.is(Kinds::INTEGER) && ty.magnitude <= INTEGER_BITS - 32;
    (lhs.kinds | rhs.kinds).contains(Kinds::UNKNOWN)
        && is_plausible(lhs)
        && is_plausible(rhs)
        && match op {
            Multiply => is_small(lhs) || is_small(rhs),
            _ => matches!(op, Add | Subtract | Remainder | Less | LessEqual | Greater | GreaterEqual | LooseEqual),
        }
}

/// A unary operator as a binary one with a constant on the right.
pub fn as_binary(op: RuntimeOp) -> Option<(RuntimeOp, f64)> {
    match op {
        RuntimeOp::Increment => Some((RuntimeOp::Subtract, -1.0)),
        RuntimeOp::Decrement => Some((RuntimeOp::Subtract, 1.0)),
        RuntimeOp::ToNumber | RuntimeOp::ToNumeric => Some((RuntimeOp::Subtract, 0.0)),
        RuntimeOp::Negate => Some((RuntimeOp::Multiply, -1.0)),
        RuntimeOp::BitNot => Some((RuntimeOp::BitXor, -1.0)),
        _ => None,
    }
}

pub fn unary(op: RuntimeOp, operand: Type) -> Type {
    let (binary_op, constant) = as_binary(op).expect("the operator is unary");
    let bigint = operand.kinds & Kinds::BIGINT;
    match op {
        _ if prefers_smis(binary_op, operand, Type::number(constant)) => LIKELY_INTEGER,
        RuntimeOp::ToNumber | RuntimeOp::ToNumeric => operand.numeric(),
        RuntimeOp::Increment => numeric(RuntimeOp::Add, operand.numeric(), Type::number(1.0), None).with(bigint),
        _ => binary(binary_op, operand, Type::number(constant), Some(constant)).with(bigint),
    }
}

/// `constant` is the right operand, if it is known.
pub fn binary(op: RuntimeOp, lhs: Type, rhs: Type, constant: Option<f64>) -> Type {
    if prefers_smis(op, lhs, rhs) {
        return LIKELY_INTEGER.with(if op == RuntimeOp::Add {
            (lhs.kinds | rhs.kinds) & Kinds::STRING
        } else {
            Kinds::empty()
        });
    }
    if op != RuntimeOp::Add {
        return numeric(op, lhs.numeric(), rhs.numeric(), constant);
    }
    let summand = |ty: Type| ty.without(Kinds::STRING).numeric();
    let is_text = |ty: Type| ty.is(Kinds::STRING | Kinds::NULLISH) && ty.may_be(Kinds::STRING);
    if is_text(lhs) || is_text(rhs) {
        return Type::STRING;
    }
    let sum = numeric(op, summand(lhs), summand(rhs), constant);
    if lhs.is_none() || rhs.is_none() {
        sum
    } else {
        sum.with((lhs.kinds | rhs.kinds) & (Kinds::STRING | Kinds::UNKNOWN))
    }
}

fn numeric(op: RuntimeOp, lhs: Type, rhs: Type, constant: Option<f64>) -> Type {
    let bigint = if lhs.may_be(Kinds::BIGINT) && rhs.may_be(Kinds::BIGINT | Kinds::FRACTION) || rhs.is(Kinds::BIGINT) {
        Kinds::BIGINT
    } else {
        Kinds::empty()
    };
    if !lhs.may_be(Kinds::NUMBER) || !rhs.may_be(Kinds::NUMBER) {
        return Type::of(bigint);
    }
    if is_bitwise(op) { bitwise(op, lhs.int32(), rhs.int32(), constant) } else { arithmetic(op, lhs, rhs) }.with(bigint)
}

fn arithmetic(op: RuntimeOp, lhs: Type, rhs: Type) -> Type {
    let either = lhs.kinds | rhs.kinds;
    let mut kinds = Kinds::INTEGER | Kinds::ZERO | either & (Kinds::INEXACT | Kinds::HUGE | Kinds::NEGATIVE);
    let mut magnitude = lhs.magnitude.max(rhs.magnitude).max(COUNT_BITS);
    let is_signed = |ty: Type| ty.may_be(Kinds::NEGATIVE | Kinds::NEGATIVE_ZERO);
    let negative_zero = match op {
        RuntimeOp::Add => lhs.may_be(Kinds::NEGATIVE_ZERO) && rhs.may_be(Kinds::NEGATIVE_ZERO),
        RuntimeOp::Subtract => {
            // `length - 1` and its like are rarely negative, and more rarely multiplied by zero then.
            kinds.set(Kinds::NEGATIVE, lhs.may_be(Kinds::NEGATIVE) || !rhs.is_positive());
            lhs.may_be(Kinds::NEGATIVE_ZERO) && rhs.may_be(Kinds::ZERO)
        }
        RuntimeOp::Multiply => {
            let is_small = |ty: Type| ty.magnitude <= SMALL_FACTOR_BITS;
            if !is_small(lhs) && !is_small(rhs) {
                magnitude = (lhs.magnitude + rhs.magnitude).min(64);
            }
            let crosses = |a: Type, b: Type| is_signed(a) && b.may_be(Kinds::ZERO);
            either.contains(Kinds::NEGATIVE_ZERO) || crosses(lhs, rhs) || crosses(rhs, lhs)
        }
        RuntimeOp::Remainder => {
            kinds = (kinds - Kinds::HUGE - Kinds::NEGATIVE) | (rhs.kinds & Kinds::HUGE) | (lhs.kinds & Kinds::NEGATIVE);
            magnitude = rhs.magnitude;
            is_signed(lhs)
        }
        _ => {
            kinds |= Kinds::FRACTION;
            let divisor =
                if op == RuntimeOp::Divide && rhs.is_positive() { rhs.magnitude.saturating_sub(1) } else { 0 };
            magnitude = if op == RuntimeOp::Divide { lhs.magnitude.saturating_sub(divisor) } else { 32 };
            false
        }
    };
    kinds.set(Kinds::NEGATIVE_ZERO, negative_zero);
    // An operand at the limit is mostly `Number.MAX_SAFE_INTEGER`, standing for infinity, and anything takes it past.
    if magnitude >= INTEGER_BITS && op != RuntimeOp::Remainder || magnitude > INTEGER_BITS {
        kinds |= Kinds::HUGE;
    }
    Type { magnitude, guess: if lhs.guess != 0 { lhs.guess } else { rhs.guess }, ..Type::of(kinds) }
}

fn bitwise(op: RuntimeOp, lhs: Type, rhs: Type, constant: Option<f64>) -> Type {
    let is_signed = |ty: Type| ty.may_be(Kinds::NEGATIVE);
    let count = constant.map(|count| count as u8 & 31);
    match op {
        RuntimeOp::BitAnd if !is_signed(rhs) => rhs,
        RuntimeOp::BitAnd if !is_signed(lhs) => lhs,
        RuntimeOp::BitAnd | RuntimeOp::BitOr | RuntimeOp::BitXor => {
            Type { magnitude: lhs.magnitude.max(rhs.magnitude), ..lhs.with(rhs.kinds) }
        }
        RuntimeOp::ShiftLeft => match count {
            Some(count) => Type { magnitude: lhs.magnitude + count, ..lhs }.int32(),
            None => Type { magnitude: lhs.magnitude + COUNT_BITS, ..lhs }.int32(),
        },
        RuntimeOp::ShiftRight => Type { magnitude: lhs.magnitude.saturating_sub(count.unwrap_or(0)), ..lhs },
        _ => Type::natural(if is_signed(lhs) { 32 } else { lhs.magnitude }.saturating_sub(count.unwrap_or(0))),
    }
}

/// Whether the result of dividing is worth guessing to be whole: halves and quarters often are.
pub fn may_divide_evenly(lhs: Type, constant: Option<f64>) -> bool {
    !lhs.numeric().may_be(Kinds::FRACTION)
        && constant.is_some_and(|divisor| (2.0..=16.0).contains(&divisor) && divisor.fract() == 0.0)
}

#[cfg(test)]
mod tests {
    use ingot_abi::Representation;

    use super::*;

    fn by_constant(op: RuntimeOp, lhs: Type, constant: f64) -> Type {
        binary(op, lhs, Type::number(constant), Some(constant))
    }

    #[test]
    fn a_product_is_an_integer_only_while_it_fits() {
        let seed = Type::natural(31);
        assert_eq!(by_constant(RuntimeOp::Multiply, seed, 48271.0).representation(), Representation::Integer);
        let huge = by_constant(RuntimeOp::Multiply, seed, 1103515245.0);
        assert_eq!(huge.representation(), Representation::Float);
        assert_eq!(by_constant(RuntimeOp::Remainder, huge, 2147483648.0).representation(), Representation::Integer);
    }

    #[test]
    fn negative_zero_needs_a_negative_factor_and_a_zero_one() {
        assert!(binary(RuntimeOp::Multiply, Type::INT32, Type::natural(8), None).may_be(Kinds::NEGATIVE_ZERO));
        assert!(!by_constant(RuntimeOp::Multiply, Type::INT32, 31.0).may_be(Kinds::NEGATIVE_ZERO));
        assert!(!binary(RuntimeOp::Multiply, Type::COUNT, Type::COUNT, None).may_be(Kinds::NEGATIVE_ZERO));
    }
}
