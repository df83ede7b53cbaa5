//! Arithmetic and bitwise operators.

use ingot_ir::ops::{Constant, RuntimeOp};
use ingot_ir::ssa::{Arithmetic, Comparison, Effort, FloatOp, IntegerOp, Opcode, Rep, UnaryOp, Value};

use super::convert::Signed;
use super::paths::{Arrivals, Otherwise};
use super::{Builder, Item};
use crate::evidence::numbers;
use crate::evidence::types::{Kinds, Type};

/// The bits of the largest whole float that is sure to fit in a word.
const WORD_BITS: u8 = 62;

impl Builder<'_> {
    /// Whether the value is expected to be a number, or else nullish or a boolean.
    pub(super) fn is_numeric(&self, item: Item) -> bool {
        self.body.rep(item.value) != Rep::Tagged
            || (item.ty.is(Kinds::NUMBER | Kinds::NULLISH) && item.ty.may_be(Kinds::NUMBER))
    }

    /// `ToNumber` of a numeric value, as a float.
    pub(super) fn number(&mut self, item: Item) -> Value {
        if self.body.rep(item.value) == Rep::Tagged && item.ty.may_be(Kinds::NULLISH) {
            let is_number = self.is_number(item.value);
            let absent = |builder: &mut Self| {
                let is_nullish = builder.is_nullish(item.value);
                builder.guard(is_nullish);
                let is_null = builder.is_immediate(item.value, Constant::Null);
                let (zero, nan) = (builder.body.float(0.0), builder.body.float(f64::NAN));
                builder.select(is_null, zero, nan)
            };
            return self.choose_value(
                (is_number, Otherwise::Rarely, Rep::Float),
                |builder| builder.convert(item.value, Rep::Float),
                absent,
            );
        }
        let item = self.without_boolean(item);
        self.convert(item.value, Rep::Float)
    }

    fn without_boolean(&mut self, item: Item) -> Item {
        if self.body.rep(item.value) != Rep::Boolean {
            return item;
        }
        let (one, zero) = (self.int(1), self.int(0));
        Item { value: self.select(item.value, one, zero), ty: Type::natural(1) }
    }

    /// `ToInt32` of a numeric value, in the low bits of an integer.
    pub(super) fn low_bits(&mut self, item: Item) -> Value {
        let item = self.without_boolean(item);
        if let Some((present, number, _)) = self.partial(item.value) {
            let (bits, zero) = (self.low_bits(Item { value: number, ..item }), self.int(0));
            return self.select(present, bits, zero);
        }
        if let Some(integer) = self.evident_integer(item.value) {
            return integer;
        }
        let of_float = |builder: &mut Self| {
            let number = builder.number(item);
            builder.unary(UnaryOp::FloatToInt32, number, Rep::Integer)
        };
        if self.body.rep(item.value) != Rep::Tagged || self.likely_numbers.contains_key(&item.value) {
            return of_float(self);
        }
        let is_smi = self.emit(Opcode::IsSmi, &[item.value], Rep::Boolean);
        let of_smi = |builder: &mut Self| builder.emit(Opcode::SmiValue, &[item.value], Rep::Integer);
        self.choose_value((is_smi, Otherwise::Often, Rep::Integer), of_smi, of_float)
    }

    pub(super) fn unary_operator(&mut self, op: RuntimeOp, operand: Item) -> Item {
        let (binary, constant) = numbers::as_binary(op).expect("the operator is unary");
        let (ty, rhs) = (numbers::unary(op, operand.ty), self.constant(Constant::number(constant)));
        let prefers_smis = numbers::prefers_smis(binary, operand.ty, rhs.ty);
        self.on_numbers(op, &[operand], ty, prefers_smis, |builder, operands| match op {
            RuntimeOp::ToNumber | RuntimeOp::ToNumeric if builder.body.rep(operands[0].value) == Rep::Integer => {
                operands[0].value
            }
            // Only `++` and `--` convert like this, and they are not applied to what may be missing.
            RuntimeOp::ToNumeric
                if ty.rep() == Rep::Integer && !operands[0].ty.may_be(Kinds::NULL | Kinds::BOOLEAN) =>
            {
                builder.convert(operands[0].value, Rep::Integer)
            }
            RuntimeOp::ToNumber | RuntimeOp::ToNumeric => builder.number(operands[0]),
            _ if prefers_smis => {
                let ty = numbers::unary(op, operands[0].ty);
                builder.numeric(binary, operands[0], rhs, ty)
            }
            _ => builder.numeric(binary, operands[0], rhs, ty),
        })
    }

    pub(super) fn binary(&mut self, op: RuntimeOp, lhs: Item, rhs: Item) -> Item {
        let constant = self.body.as_integer(rhs.value).map(|integer| integer as f64).or(self.body.as_float(rhs.value));
        let ty = numbers::binary(op, lhs.ty, rhs.ty, constant);
        if op == RuntimeOp::Add
            && let Some(text) = self.concatenate(lhs, rhs)
        {
            return text;
        }
        let prefers_smis = numbers::prefers_smis(op, lhs.ty, rhs.ty);
        let result = self.on_numbers(op, &[lhs, rhs], ty, prefers_smis, |builder, operands| {
            let ty = if prefers_smis { numbers::binary(op, operands[0].ty, operands[1].ty, constant) } else { ty };
            builder.numeric(op, operands[0], operands[1], ty)
        });
        let expected = self.facts().result;
        // Only flow knows which quotients it has guessed to be whole.
        if op == RuntimeOp::Divide && expected.is(Kinds::NUMBER) && !expected.may_be(Kinds::FRACTION) {
            Item { ty: expected, ..result }
        } else {
            result
        }
    }

    /// Gives `fast` operands that are numeric, and others to the runtime's `op`. The result is of type `ty`.
    pub(super) fn on_numbers(
        &mut self,
        op: RuntimeOp,
        operands: &[Item],
        ty: Type,
        prefers_smis: bool,
        fast: impl Fn(&mut Self, &[Item]) -> Value,
    ) -> Item {
        let is_integer_or_tagged = |item: &Item| matches!(self.body.rep(item.value), Rep::Integer | Rep::Tagged);
        if !prefers_smis || !operands.iter().all(is_integer_or_tagged) {
            return self.on_any_numbers(op, operands, ty, fast);
        }
        let (mut others, mut smis) = (Vec::new(), operands.to_vec());
        for operand in &mut smis {
            if self.body.rep(operand.value) == Rep::Tagged {
                let is_smi = self.emit(Opcode::IsSmi, &[operand.value], Rep::Boolean);
                others.push(self.fork(is_smi, Otherwise::Often));
                operand.value = self.emit(Opcode::SmiValue, &[operand.value], Rep::Integer);
            }
            operand.ty = Type::COUNT.with(Kinds::NEGATIVE);
        }
        let (mut arrivals, value) = (Arrivals::default(), fast(self, &smis));
        let value = if ty.rep() == Rep::Tagged { self.tagged(value) } else { value };
        self.arrive(&mut arrivals, Item { value, ty });
        self.finish_with(arrivals, others, |builder| match builder.body.effort {
            Effort::Full | Effort::Forced => builder.on_any_numbers(op, operands, ty, fast),
            Effort::Frugal => builder.general_operator(op, operands, ty),
        })
    }

    fn general_operator(&mut self, op: RuntimeOp, operands: &[Item], ty: Type) -> Item {
        if ty.is(Kinds::BOOLEAN) {
            return self.general_test(op, operands);
        }
        let result = Item { ty, ..self.general(op, operands) };
        self.unbox_result(result)
    }

    fn on_any_numbers(
        &mut self,
        op: RuntimeOp,
        operands: &[Item],
        ty: Type,
        fast: impl FnOnce(&mut Self, &[Item]) -> Value,
    ) -> Item {
        let ty = super::known_or_unknown(ty);
        let ty = if operands.iter().any(|item| item.ty.has_objects() && !item.ty.may_be(Kinds::NUMBER))
            && !ty.is(Kinds::BOOLEAN)
        {
            Type::UNKNOWN
        } else {
            ty
        };
        let is_hopeless =
            |item: &Item| !self.is_numeric(*item) && !item.ty.may_be(Kinds::NUMBER) && !item.ty.is_unknown();
        // Unknown operands may be BigInts if the program makes any.
        let may_be_bigint = self.known.evidence.has_bigints
            && !ty.is(Kinds::BOOLEAN)
            && operands.iter().all(|&item| !self.is_numeric(item));
        let ty =
            if may_be_bigint && operands.iter().any(|item| item.ty.is_unknown()) { ty.with(Kinds::BIGINT) } else { ty };
        if operands.iter().any(is_hopeless) {
            return Item { ty, ..self.general(op, operands) };
        }
        let (mut others, mut numbers) = (Vec::new(), operands.to_vec());
        for operand in &mut numbers {
            if !self.is_numeric(*operand) {
                let is_number = self.is_number(operand.value);
                others.push(self.fork(
                    is_number,
                    if operand.ty.may_be(Kinds::STRING) { Otherwise::Often } else { Otherwise::Rarely },
                ));
                operand.ty = operand.ty.numeric().only(Kinds::NUMBER);
            }
        }
        let (mut arrivals, value) = (Arrivals::default(), fast(self, &numbers));
        let general = |builder: &mut Self| builder.general_operator(op, operands, ty);
        self.arrive(&mut arrivals, Item { value, ty });
        self.finish_with(arrivals, others, general)
    }

    fn numeric(&mut self, op: RuntimeOp, lhs: Item, rhs: Item, ty: Type) -> Value {
        let (lhs, rhs) = (self.without_boolean(lhs), self.without_boolean(rhs));
        if numbers::is_bitwise(op) {
            return self.bitwise(op, lhs, rhs);
        }
        let is_whole =
            |item: Item| !item.ty.numeric().may_be(Kinds::INEXACT | Kinds::HUGE) && !item.ty.may_be(Kinds::NULL);
        let keeps_whole = !matches!(op, RuntimeOp::Divide | RuntimeOp::Power);
        if keeps_whole && is_whole(lhs) && is_whole(rhs) && !ty.may_be(Kinds::INEXACT | Kinds::HUGE) {
            let (lhs, rhs) = (self.signed(lhs), self.signed(rhs));
            return self.integer_arithmetic(op, lhs, rhs);
        }
        if op == RuntimeOp::Remainder
            && is_whole(rhs)
            && !lhs.ty.numeric().may_be(Kinds::INEXACT)
            && lhs.ty.magnitude <= WORD_BITS
        {
            let (dividend, divisor) = (self.whole_word(lhs), self.signed(rhs));
            return self.integer_arithmetic(op, dividend, divisor);
        }
        let (lhs, rhs) = (self.number(lhs), self.number(rhs));
        let op = match op {
            RuntimeOp::Add => FloatOp::Arithmetic(Arithmetic::Add),
            RuntimeOp::Subtract => FloatOp::Arithmetic(Arithmetic::Subtract),
            RuntimeOp::Multiply => FloatOp::Arithmetic(Arithmetic::Multiply),
            RuntimeOp::Divide => FloatOp::Divide,
            RuntimeOp::Remainder => FloatOp::Remainder,
            _ => return self.power(lhs, rhs),
        };
        self.float_op(op, lhs, rhs)
    }

    pub(super) fn power(&mut self, base: Value, exponent: Value) -> Value {
        // V8 squares by multiplying too.
        if self.body.as_float(exponent) == Some(2.0) {
            return self.float_op(FloatOp::Arithmetic(Arithmetic::Multiply), base, base);
        }
        self.runtime(RuntimeOp::FloatPower, &[base, exponent])
    }

    /// A whole number that may be past the limit, but fits in a word. Only a remainder can be taken of it.
    fn whole_word(&mut self, item: Item) -> Signed {
        let number = self.number(item);
        let integer = self.unary(UnaryOp::FloatToInteger, number, Rep::Integer);
        let back = self.unary(UnaryOp::IntegerToFloat, integer, Rep::Float);
        let (magnitude, limit) = (self.unary(UnaryOp::Abs, number, Rep::Float), self.body.float(i64::MAX as f64));
        let fits = self.compare(Comparison::Less, magnitude, limit);
        self.guard(fits);
        self.guard_equal(back, number);
        Signed { integer, sign: Some(self.unary(UnaryOp::FloatBits, number, Rep::Integer)) }
    }

    fn integer_arithmetic(&mut self, op: RuntimeOp, lhs: Signed, rhs: Signed) -> Value {
        let (left_sign, right_sign) = (lhs.sign.unwrap_or(lhs.integer), rhs.sign.unwrap_or(rhs.integer));
        let args = [lhs.integer, rhs.integer];
        let is_positive =
            |builder: &Self, operand: Signed| builder.body.as_integer(operand.integer).is_some_and(|known| known > 0);
        let (integer, sign) = match op {
            RuntimeOp::Add => {
                let sum = self.emit(Opcode::Checked(Arithmetic::Add), &args, Rep::Integer);
                (sum, lhs.sign.zip(rhs.sign).map(|(a, b)| self.sign_of_sum(sum, a, b)))
            }
            RuntimeOp::Subtract => {
                let difference = self.emit(Opcode::Checked(Arithmetic::Subtract), &args, Rep::Integer);
                let subtracts_something = self.body.as_integer(rhs.integer).is_some_and(|known| known != 0);
                let sign = lhs.sign.filter(|_| !subtracts_something).map(|left_sign| {
                    let ones = self.int(-1);
                    let negated = self.integer_op(IntegerOp::Xor, right_sign, ones);
                    self.sign_of_sum(difference, left_sign, negated)
                });
                (difference, sign)
            }
            RuntimeOp::Multiply => {
                let sign = match (is_positive(self, lhs), is_positive(self, rhs)) {
                    (true, _) => rhs.sign,
                    (_, true) => lhs.sign,
                    _ => Some(self.integer_op(IntegerOp::Xor, left_sign, right_sign)),
                };
                let args = if self.body.as_integer(lhs.integer).is_some() { [args[1], args[0]] } else { args };
                (self.emit(Opcode::Checked(Arithmetic::Multiply), &args, Rep::Integer), sign)
            }
            _ => {
                let has_divisor = self.compare_with(Comparison::NotEqual, rhs.integer, 0);
                self.guard(has_divisor);
                (self.integer_op(IntegerOp::Remainder, lhs.integer, rhs.integer), Some(left_sign))
            }
        };
        sign.map_or(integer, |sign| self.emit(Opcode::WithSign, &[integer, sign], Rep::Float))
    }

    /// A sum that is zero is negative only if both its terms are.
    fn sign_of_sum(&mut self, sum: Value, a: Value, b: Value) -> Value {
        let both = self.and(a, b);
        self.or(sum, both)
    }

    fn bitwise(&mut self, op: RuntimeOp, lhs: Item, rhs: Item) -> Value {
        let (lhs, rhs) = (self.low_bits(lhs), self.low_bits(rhs));
        let logical = match op {
            RuntimeOp::ShiftLeft => return self.integer_op(IntegerOp::ShiftLeft32, lhs, rhs),
            RuntimeOp::ShiftRight => return self.integer_op(IntegerOp::ShiftRight32, lhs, rhs),
            RuntimeOp::ShiftRightUnsigned => return self.integer_op(IntegerOp::ShiftRightUnsigned32, lhs, rhs),
            RuntimeOp::BitAnd => IntegerOp::And,
            RuntimeOp::BitOr => IntegerOp::Or,
            _ => IntegerOp::Xor,
        };
        let bits = self.integer_op(logical, lhs, rhs);
        self.unary(UnaryOp::Wrap32, bits, Rep::Integer)
    }
}
