//! Boxing, unboxing and testing tagged values.

use ingot_abi::operations::RuntimeOp;
use ingot_abi::value::{DOUBLE_OFFSET, NOT_POINTER_MASK, NUMBER_TAG, PACKED_TAG};
use ingot_abi::{Header, ShapeId, Value};
use ingot_ir::ops::Constant;
use ingot_ir::ssa::{self, IntegerOp, Member, Rep};
use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicValueEnum, FloatValue, IntValue};
use inkwell::{FloatPredicate, IntPredicate};

use super::Translator;
use crate::emitter::{Built, Emitter};
use crate::plan::is_latin1;

/// The longest string constant whose units are compared without a call.
const MAX_INLINE_LITERAL: usize = 16;

impl<'a> Emitter<'a> {
    pub(super) fn is_pointer(&self, value: IntValue<'a>) -> IntValue<'a> {
        self.equal(self.and(value, NOT_POINTER_MASK), 0)
    }

    pub(super) fn is_number(&self, value: IntValue<'a>) -> IntValue<'a> {
        self.differs(self.and(value, NUMBER_TAG), 0)
    }

    pub(super) fn is_smi(&self, value: IntValue<'a>) -> IntValue<'a> {
        self.compare(IntPredicate::UGE, value, self.int(NUMBER_TAG))
    }

    pub(super) fn smi_value(&self, smi: IntValue<'a>) -> IntValue<'a> {
        self.widen(self.low32(smi), true)
    }

    pub(super) fn smi(&self, integer: IntValue<'a>) -> IntValue<'a> {
        self.integer_op(IntegerOp::Or, self.widen(self.low32(integer), false), self.int(NUMBER_TAG))
    }

    fn double_value(&self, double: IntValue<'a>) -> FloatValue<'a> {
        let bits = self.add(double, DOUBLE_OFFSET.wrapping_neg());
        self.builder.build_bit_cast(bits, self.context.f64_type(), "").built().into_float_value()
    }

    pub(super) fn boxed(&self, value: BasicValueEnum<'a>, rep: Rep) -> IntValue<'a> {
        match rep {
            Rep::Tagged | Rep::Nothing => value.into_int_value(),
            Rep::Boolean => self.add(self.widen(value.into_int_value(), false), Value::FALSE.bits()),
            Rep::Integer => {
                let (integer, mut merge) = (value.into_int_value(), self.merge());
                let is_small = self.compare(IntPredicate::EQ, self.smi_value(integer), integer);
                merge.give_if(is_small, self.smi(integer), Some(true));
                merge.finish(self.box_large(integer)).into_int_value()
            }
            Rep::Float => {
                let number = value.into_float_value();
                let is_nan = self.compare_floats(FloatPredicate::UNO, number, number);
                self.select(is_nan, self.immediate(Value::NAN), self.add(self.float_bits(number), DOUBLE_OFFSET))
                    .into_int_value()
            }
        }
    }

    /// An integer that is no Smi.
    pub(super) fn box_large(&self, integer: IntValue<'a>) -> IntValue<'a> {
        self.add(self.float_bits(self.to_float(integer)), DOUBLE_OFFSET)
    }

    pub(super) fn box_compact(&self, number: FloatValue<'a>) -> IntValue<'a> {
        let (is_small, small) = self.as_small(number);
        self.select(is_small, small, self.boxed(number.into(), Rep::Float)).into_int_value()
    }

    /// As `box_compact`, with a branch. A running sum then does not wait for two conversions in each round.
    pub(super) fn box_sum(&self, number: FloatValue<'a>) -> IntValue<'a> {
        let ((is_small, small), mut merge) = (self.as_small(number), self.merge());
        merge.give_if(is_small, small, Some(false));
        merge.finish(self.boxed(number.into(), Rep::Float)).into_int_value()
    }

    /// Whether a number is a Smi, and which.
    fn as_small(&self, number: FloatValue<'a>) -> (IntValue<'a>, IntValue<'a>) {
        let small = self.smi_value(self.truncate(number));
        let is_small = self.compare(IntPredicate::EQ, self.float_bits(self.to_float(small)), self.float_bits(number));
        (is_small, self.smi(small))
    }

    /// Converts a tagged value, or a float to an integer, and goes to `otherwise` if it does not fit.
    pub(super) fn unbox(&self, value: BasicValueEnum<'a>, rep: Rep, otherwise: BasicBlock<'a>) -> BasicValueEnum<'a> {
        if let BasicValueEnum::FloatValue(number) = value {
            let integer = self.truncate(number);
            let is_exact =
                self.compare(IntPredicate::EQ, self.float_bits(self.to_float(integer)), self.float_bits(number));
            self.expect(is_exact, otherwise);
            self.expect_within_limit(integer, otherwise);
            return integer.into();
        }
        let value = value.into_int_value();
        match rep {
            Rep::Tagged | Rep::Nothing => value.into(),
            Rep::Boolean => {
                self.expect(self.equal(self.and(value, !1), Value::FALSE.bits()), otherwise);
                self.equal(value, Value::TRUE.bits()).into()
            }
            Rep::Integer => {
                let mut merge = self.merge();
                merge.give_if(self.is_smi(value), self.smi_value(value), Some(true));
                // What is no number decodes as a NaN, which is no integer.
                merge.finish(self.unbox(self.double_value(value).into(), rep, otherwise))
            }
            Rep::Float => {
                self.expect(self.is_number(value), otherwise);
                self.number_value(value).into()
            }
        }
    }

    fn packed_value(&self, word: IntValue<'a>) -> IntValue<'a> {
        let spare = self.int(PACKED_TAG.count_ones().into());
        self.builder.build_right_shift(self.builder.build_left_shift(word, spare, "").built(), spare, true, "").built()
    }

    fn is_packed(&self, word: IntValue<'a>) -> IntValue<'a> {
        self.compare(IntPredicate::UGE, word, self.int(PACKED_TAG))
    }

    pub(super) fn pack(&self, integer: IntValue<'a>) -> IntValue<'a> {
        let (mut merge, fits) = (self.merge(), self.compare(IntPredicate::EQ, self.packed_value(integer), integer));
        merge.give_if(fits, self.integer_op(IntegerOp::Or, integer, self.int(PACKED_TAG)), Some(true));
        merge.finish(self.boxed(integer.into(), Rep::Integer)).into_int_value()
    }

    pub(super) fn unpack(&self, word: IntValue<'a>, otherwise: BasicBlock<'a>) -> BasicValueEnum<'a> {
        let mut merge = self.merge();
        merge.give_if(self.is_packed(word), self.packed_value(word), Some(true));
        merge.finish(self.unbox(word.into(), Rep::Integer, otherwise))
    }

    /// The value in the word of a slot that may hold a packed integer.
    pub fn unpacked_value(&self, word: IntValue<'a>) -> IntValue<'a> {
        let mut merge = self.merge();
        merge.give_if(self.equal(self.is_packed(word), 0), word, None);
        merge.finish(self.boxed(self.packed_value(word).into(), Rep::Integer)).into_int_value()
    }

    pub(super) fn number_value(&self, number: IntValue<'a>) -> FloatValue<'a> {
        self.select(self.is_smi(number), self.to_float(self.smi_value(number)), self.double_value(number))
            .into_float_value()
    }

    pub(super) fn load_integer(&self, cell: IntValue<'a>, member: Member) -> IntValue<'a> {
        self.load_member(member, self.offset(self.to_pointer(cell), member.offset as usize), Rep::Integer)
            .into_int_value()
    }

    /// Whether any of `flags` is set in the cell's header.
    pub(super) fn has_flags(&self, cell: IntValue<'a>, flags: u8) -> IntValue<'a> {
        self.differs(self.and(self.load_integer(cell, Member::FLAGS), flags.into()), 0)
    }

    pub(super) fn truthy(&self, value: IntValue<'a>) -> IntValue<'a> {
        let (mut merge, general, immediate) = (self.merge(), self.new_block(), self.new_block());
        let cell = self.new_block();
        self.branch(self.is_pointer(value), cell, immediate);
        self.enter(cell);
        let is_object = self.compare(
            IntPredicate::UGE,
            self.load_integer(value, Member::KIND),
            self.int(ShapeId::FIRST_OBJECT.0.into()),
        );
        merge.give_if(is_object, self.boolean(true), None);
        let is_string =
            self.compare(IntPredicate::ULE, self.load_integer(value, Member::KIND), self.int(ShapeId::ROPE.0.into()));
        let string = self.aside(|| merge.give(self.differs(self.load_integer(value, super::strings::LENGTH), 0)));
        self.biased_branch(is_string, string, general, true);
        self.enter(immediate);
        merge.give_if(self.equal(self.and(value, NUMBER_TAG), 0), self.equal(value, Value::TRUE.bits()), None);
        merge.give_if(self.is_smi(value), self.differs(value, Value::smi(0).bits()), Some(true));
        self.jump(general);
        self.enter(general);
        merge.finish(self.differs(self.runtime(RuntimeOp::Truthy, &[value.into()]), 0)).into_int_value()
    }
}

impl<'a> Translator<'_, 'a> {
    /// A number has few forms, and comparing with each takes no branch.
    fn equals_number(&self, value: IntValue<'a>, number: f64) -> IntValue<'a> {
        let mut forms = vec![Value::number(number).bits(), Value::double(number).bits()];
        if number == 0.0 {
            forms = [Value::smi(0), Value::double(0.0), Value::double(-0.0)].map(Value::bits).to_vec();
        }
        forms.retain(|_| !number.is_nan());
        let tests = forms.into_iter().map(|form| self.equal(value, form));
        tests.reduce(|any, next| self.integer_op(IntegerOp::Or, any, next)).unwrap_or_else(|| self.boolean(false))
    }

    pub(super) fn strict_equal(&self, lhs: ssa::Value, rhs: ssa::Value) -> IntValue<'a> {
        if let Some(Constant::Number(bits)) = self.body.as_tagged(rhs) {
            return self.equals_number(self.int_of(lhs), f64::from_bits(bits));
        }
        let literal = match self.body.as_tagged(rhs) {
            Some(Constant::String(id)) => Some(&self.plan.unit.program.strings[id]),
            _ => None,
        };
        let (lhs, rhs) = (self.int_of(lhs), self.int_of(rhs));
        let (mut merge, no) = (self.merge(), self.boolean(false));
        let not = |condition| self.equal(condition, 0);
        let length = |string| self.load_integer(string, super::strings::LENGTH);
        let kind = |cell| self.load_integer(cell, Member::KIND);
        let is_string = |cell| self.compare(IntPredicate::ULE, kind(cell), self.int(ShapeId::ROPE.0.into()));
        let same = self.compare(IntPredicate::EQ, lhs, rhs);
        if let Some(literal) = literal {
            merge.give_if(same, self.boolean(true), None);
            merge.give_if(not(self.is_pointer(lhs)), no, Some(false));
            merge.give_if(self.has_flags(lhs, Header::INTERNED), no, None);
            merge.give_if(not(is_string(lhs)), no, None);
            merge.give_if(self.differs(length(lhs), literal.len() as u64), no, None);
            if self.body.effort != ssa::Effort::Frugal && literal.len() <= MAX_INLINE_LITERAL && is_latin1(literal) {
                let general = self.new_block();
                self.expect(self.equal(self.load_integer(lhs, Member::SHAPE), ShapeId::LATIN1.0.into()), general);
                merge.give(self.has_latin1_units(lhs, literal));
                self.enter(general);
            }
        } else {
            merge.give_if(same, self.differs(lhs, Value::NAN.bits()), None);
            let (cells, others) = (self.new_block(), self.new_block());
            self.branch(self.is_pointer(self.integer_op(IntegerOp::Or, lhs, rhs)), cells, others);
            self.enter(others);
            merge.give_if(self.is_smi(self.integer_op(IntegerOp::And, lhs, rhs)), no, None);
            // What is no number decodes as a NaN.
            merge.give(self.compare_floats(FloatPredicate::OEQ, self.number_value(lhs), self.number_value(rhs)));
            self.enter(cells);
            merge.give_if(self.compare(IntPredicate::UGT, kind(lhs), self.int(ShapeId::BIGINT.0.into())), no, None);
            let interned = |cell| self.has_flags(cell, Header::INTERNED);
            merge.give_if(self.integer_op(IntegerOp::And, interned(lhs), interned(rhs)), no, None);
        }
        let answer = self.runtime(RuntimeOp::StrictEqual, &[lhs.into(), rhs.into()]);
        merge.finish(self.equal(answer, Value::TRUE.bits())).into_int_value()
    }
}
