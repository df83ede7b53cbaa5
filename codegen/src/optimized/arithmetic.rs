//! Arithmetic and comparisons on unboxed values.

use ingot_abi::operations::RuntimeOp;
use ingot_abi::value::INTEGER_LIMIT;
use ingot_ir::ssa::{Arithmetic, Comparison, FloatOp, IntegerOp, Opcode, UnaryOp, Value};
use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicValueEnum, FloatValue, IntValue};
use inkwell::{FloatPredicate, IntPredicate};

use super::Translator;
use crate::emitter::{Built, Emitter};
use crate::record::Record;

impl<'a> Translator<'_, 'a> {
    pub(super) fn checked(&self, op: Arithmetic, lhs: Value, rhs: Value, exit: BasicBlock<'a>) -> IntValue<'a> {
        let constant = self.body.as_integer(rhs);
        let (lhs, rhs) = (self.int_of(lhs), self.int_of(rhs));
        let result = match (op, constant) {
            // Both operands are within the limit, so only a product can overflow the word.
            (Arithmetic::Multiply, None) => self.multiply_or(lhs, rhs, exit),
            (Arithmetic::Multiply, Some(factor)) if factor.abs() >= SPARE_FACTOR => self.multiply_or(lhs, rhs, exit),
            _ => self.integer_op(IntegerOp::Exact(op), lhs, rhs),
        };
        self.expect_within_limit(result, exit);
        result
    }

    /// Boxes the sum or the difference of two Smis, which the overflow flag of 32 bits tests without widening them.
    pub(super) fn box_smi_sum(&self, sum: Value) -> Option<IntValue<'a>> {
        let inst = &self.body.insts[sum];
        let intrinsic = match inst.opcode {
            Opcode::IntegerOp(IntegerOp::Exact(Arithmetic::Add)) => "llvm.sadd.with.overflow",
            Opcode::IntegerOp(IntegerOp::Exact(Arithmetic::Subtract)) => "llvm.ssub.with.overflow",
            _ => return None,
        };
        let is_smi = |&term: &Value| {
            *self.body.opcode(term) == Opcode::SmiValue
                || self.body.as_integer(term).is_some_and(|constant| i32::try_from(constant).is_ok())
        };
        inst.args.iter().all(is_smi).then(|| {
            let [lhs, rhs] = [0, 1].map(|index| self.low32(self.int_of(inst.args[index])));
            let ((small, overflowed), mut merge) = (self.overflowing(intrinsic, lhs, rhs), self.merge());
            merge.give_if(self.equal(overflowed, 0), self.smi(self.widen(small, false)), Some(true));
            merge.finish(self.box_large(self.int_of(sum))).into_int_value()
        })
    }
}

/// What an integer can be multiplied by without overflowing the word, exactly if it is within the limit.
const SPARE_FACTOR: i64 = i64::MAX / INTEGER_LIMIT + 1;

impl<'a> Emitter<'a> {
    /// The result of an intrinsic `with.overflow`, and its flag.
    fn overflowing(&self, intrinsic: &str, lhs: IntValue<'a>, rhs: IntValue<'a>) -> (IntValue<'a>, IntValue<'a>) {
        let pair = self.intrinsic(intrinsic, &[lhs.into(), rhs.into()]).into_struct_value();
        let part = |index| self.builder.build_extract_value(pair, index, "").built().into_int_value();
        (part(0), part(1))
    }

    fn multiply_or(&self, lhs: IntValue<'a>, rhs: IntValue<'a>, overflow: BasicBlock<'a>) -> IntValue<'a> {
        let (product, overflowed) = self.overflowing("llvm.smul.with.overflow", lhs, rhs);
        self.expect(self.equal(overflowed, 0), overflow);
        product
    }

    /// One multiplication and its overflow flag test both ends of the range, and need no register for a constant.
    /// That serves frugal bodies. At `-O2`, LLVM makes it a biased comparison, which is as fast there.
    pub(super) fn expect_within_limit(&self, integer: IntValue<'a>, otherwise: BasicBlock<'a>) {
        self.multiply_or(integer, self.int(SPARE_FACTOR as u64), otherwise);
    }

    pub(super) fn integer_op(&self, op: IntegerOp, lhs: IntValue<'a>, rhs: IntValue<'a>) -> IntValue<'a> {
        let b = &self.builder;
        let count = || self.and(self.low32(rhs), 31);
        match op {
            IntegerOp::Exact(Arithmetic::Add) => b.build_int_nsw_add(lhs, rhs, "").built(),
            IntegerOp::Exact(Arithmetic::Subtract) => b.build_int_nsw_sub(lhs, rhs, "").built(),
            IntegerOp::Exact(Arithmetic::Multiply) => b.build_int_nsw_mul(lhs, rhs, "").built(),
            IntegerOp::Divide => b.build_int_signed_div(lhs, rhs, "").built(),
            IntegerOp::Remainder => b.build_int_signed_rem(lhs, rhs, "").built(),
            IntegerOp::UnsignedDivide => b.build_int_unsigned_div(lhs, rhs, "").built(),
            IntegerOp::UnsignedRemainder => b.build_int_unsigned_rem(lhs, rhs, "").built(),
            IntegerOp::And => b.build_and(lhs, rhs, "").built(),
            IntegerOp::Or => b.build_or(lhs, rhs, "").built(),
            IntegerOp::Xor => b.build_xor(lhs, rhs, "").built(),
            IntegerOp::Min => self.intrinsic("llvm.smin", &[lhs.into(), rhs.into()]).into_int_value(),
            IntegerOp::Max => self.intrinsic("llvm.smax", &[lhs.into(), rhs.into()]).into_int_value(),
            IntegerOp::Multiply32 => self.widen(b.build_int_mul(self.low32(lhs), self.low32(rhs), "").built(), true),
            IntegerOp::ShiftLeft32 => self.widen(b.build_left_shift(self.low32(lhs), count(), "").built(), true),
            IntegerOp::ShiftRight32 | IntegerOp::ShiftRightUnsigned32 => {
                let signed = op == IntegerOp::ShiftRight32;
                self.widen(b.build_right_shift(self.low32(lhs), count(), signed, "").built(), signed)
            }
        }
    }

    pub(super) fn float_op(&self, op: FloatOp, lhs: FloatValue<'a>, rhs: FloatValue<'a>) -> FloatValue<'a> {
        let b = &self.builder;
        match op {
            FloatOp::Arithmetic(Arithmetic::Add) => b.build_float_add(lhs, rhs, "").built(),
            FloatOp::Arithmetic(Arithmetic::Subtract) => b.build_float_sub(lhs, rhs, "").built(),
            FloatOp::Arithmetic(Arithmetic::Multiply) => b.build_float_mul(lhs, rhs, "").built(),
            FloatOp::Divide => b.build_float_div(lhs, rhs, "").built(),
            FloatOp::Remainder => self.float_remainder(lhs, rhs),
            FloatOp::Min => self.extreme(FloatPredicate::OLT, "llvm.minimum", lhs, rhs),
            FloatOp::Max => self.extreme(FloatPredicate::OGT, "llvm.maximum", lhs, rhs),
        }
    }

    /// Only equal operands (the zeroes) and NaN need the long sequence that the intrinsic becomes.
    fn extreme(
        &self,
        wins: FloatPredicate,
        intrinsic: &str,
        lhs: FloatValue<'a>,
        rhs: FloatValue<'a>,
    ) -> FloatValue<'a> {
        let mut merge = self.merge();
        let winner = self.select(self.compare_floats(wins, lhs, rhs), lhs, rhs);
        merge.give_if(self.compare_floats(FloatPredicate::ONE, lhs, rhs), winner, Some(true));
        merge.finish(self.intrinsic(intrinsic, &[lhs.into(), rhs.into()])).into_float_value()
    }

    /// With a whole, positive divisor, the remainder is that of the dividend's whole part, plus its fraction.
    fn float_remainder(&self, lhs: FloatValue<'a>, rhs: FloatValue<'a>) -> FloatValue<'a> {
        let b = &self.builder;
        let (mut merge, general) = (self.merge(), self.new_block());
        let divisor = self.truncate(rhs);
        let magnitude = self.intrinsic("llvm.fabs", &[lhs.into()]).into_float_value();
        self.expect(self.compare_floats(FloatPredicate::OEQ, self.to_float(divisor), rhs), general);
        self.expect(
            self.compare(IntPredicate::ULT, self.add(divisor, u64::MAX), self.int(INTEGER_LIMIT as u64)),
            general,
        );
        self.expect(self.fits_word(magnitude), general);
        let whole = self.truncate(magnitude);
        let fraction = b.build_float_sub(magnitude, self.to_float(whole), "").built();
        let remainder = self.to_float(b.build_int_unsigned_rem(whole, divisor, "").built());
        let sum = b.build_float_add(remainder, fraction, "").built();
        merge.give(self.intrinsic("llvm.copysign", &[sum.into(), lhs.into()]));
        self.enter(general);
        merge
            .finish(self.call(self.runtime_function(RuntimeOp::FloatRemainder), &[lhs.into(), rhs.into()]))
            .into_float_value()
    }

    fn fits_word(&self, magnitude: FloatValue<'a>) -> IntValue<'a> {
        self.compare_floats(FloatPredicate::OLT, magnitude, self.context.f64_type().const_float(i64::MAX as f64))
    }

    pub(super) fn unary(&self, op: UnaryOp, value: BasicValueEnum<'a>) -> BasicValueEnum<'a> {
        let (b, double) = (&self.builder, self.context.f64_type());
        match op {
            UnaryOp::Not => b.build_not(value.into_int_value(), "").built().into(),
            UnaryOp::Wrap32 => self.widen(self.low32(value.into_int_value()), true).into(),
            UnaryOp::CountLeadingZeros32 => {
                let count = self
                    .intrinsic("llvm.ctlz", &[self.low32(value.into_int_value()).into(), self.boolean(false).into()]);
                self.widen(count.into_int_value(), false).into()
            }
            UnaryOp::IntegerToFloat => self.to_float(value.into_int_value()).into(),
            UnaryOp::FloatToInteger => self.truncate(value.into_float_value()).into(),
            UnaryOp::FloatToInt32 => {
                let mut merge = self.merge();
                let magnitude = self.intrinsic("llvm.fabs", &[value]).into_float_value();
                merge.give_if(self.fits_word(magnitude), self.truncate(value.into_float_value()), Some(true));
                let bits = merge.finish(self.runtime(RuntimeOp::FloatToInt32, &[value.into()]));
                self.unary(UnaryOp::Wrap32, bits)
            }
            UnaryOp::FloatBits => self.float_bits(value.into_float_value()).into(),
            UnaryOp::Negate => b.build_float_neg(value.into_float_value(), "").built().into(),
            UnaryOp::Abs if value.is_int_value() => self.intrinsic("llvm.abs", &[value, self.boolean(false).into()]),
            UnaryOp::Abs => self.intrinsic("llvm.fabs", &[value]),
            UnaryOp::Sqrt => self.intrinsic("llvm.sqrt", &[value]),
            UnaryOp::Floor => self.intrinsic("llvm.floor", &[value]),
            UnaryOp::Ceil => self.intrinsic("llvm.ceil", &[value]),
            UnaryOp::Trunc => self.intrinsic("llvm.trunc", &[value]),
            UnaryOp::RoundHalfEven => self.intrinsic("llvm.roundeven", &[value]),
            UnaryOp::Fround => {
                let single = b.build_float_trunc(value.into_float_value(), self.context.f32_type(), "").built();
                b.build_float_ext(single, double, "").built().into()
            }
            UnaryOp::Libm(name) => {
                let function = self.function(name, double.fn_type(&[double.into()], false));
                // `nobuiltin`: LLVM must not fold or rewrite it, as only the C library knows the last bit.
                self.add_attributes(function, &["memory", "willreturn", "nobuiltin"]);
                self.call(function, &[value.into()])
            }
        }
    }

    pub(super) fn to_float(&self, integer: IntValue<'a>) -> FloatValue<'a> {
        self.builder.build_signed_int_to_float(integer, self.context.f64_type(), "").built()
    }

    /// The result is arbitrary if it does not fit, but is no poison.
    pub(super) fn truncate(&self, number: FloatValue<'a>) -> IntValue<'a> {
        use inkwell::values::AsValueRef;
        let integer = self.builder.build_float_to_signed_int(number, self.word, "").built();
        // SAFETY: the builder has a position, and the operand is an integer of its context.
        unsafe {
            IntValue::new(inkwell::llvm_sys::core::LLVMBuildFreeze(
                self.builder.as_mut_ptr(),
                integer.as_value_ref(),
                c"".as_ptr(),
            ))
        }
    }

    pub(super) fn float_bits(&self, number: FloatValue<'a>) -> IntValue<'a> {
        self.builder.build_bit_cast(number, self.word, "").built().into_int_value()
    }

    pub(super) fn compare_floats(
        &self,
        predicate: FloatPredicate,
        lhs: FloatValue<'a>,
        rhs: FloatValue<'a>,
    ) -> IntValue<'a> {
        self.builder.build_float_compare(predicate, lhs, rhs, "").built()
    }

    pub(super) fn comparison(
        &self,
        comparison: Comparison,
        lhs: BasicValueEnum<'a>,
        rhs: BasicValueEnum<'a>,
    ) -> IntValue<'a> {
        let (of_words, of_floats) = match comparison {
            Comparison::Equal => (IntPredicate::EQ, FloatPredicate::OEQ),
            Comparison::NotEqual => (IntPredicate::NE, FloatPredicate::UNE),
            Comparison::Less => (IntPredicate::SLT, FloatPredicate::OLT),
            Comparison::LessEqual => (IntPredicate::SLE, FloatPredicate::OLE),
            Comparison::Below => (IntPredicate::ULT, FloatPredicate::OLT),
        };
        match lhs {
            BasicValueEnum::FloatValue(lhs) => self.compare_floats(of_floats, lhs, rhs.into_float_value()),
            _ => self.compare(of_words, lhs.into_int_value(), rhs.into_int_value()),
        }
    }

    /// One comparison for each run of consecutive members.
    pub(super) fn one_of(&self, integer: IntValue<'a>, set: &[u32]) -> IntValue<'a> {
        set.chunk_by(|a, b| a + 1 == *b).fold(self.boolean(false), |found, run| {
            let offset = self.add(integer, u64::from(run[0]).wrapping_neg());
            self.integer_op(IntegerOp::Or, found, self.compare(IntPredicate::ULT, offset, self.int(run.len() as u64)))
        })
    }

    pub(super) fn look_up(&self, integer: IntValue<'a>, table: &[(u32, u8)]) -> IntValue<'a> {
        let (first, last) = (table[0].0, table[table.len() - 1].0);
        let bytes = Record::zeroed((last - first) as usize + 1);
        let bytes = table.iter().fold(bytes, |bytes, &(key, value)| bytes.byte((key - first) as usize, value));
        let (byte, index) = (self.context.i8_type(), self.add(integer, u64::from(first).wrapping_neg()));
        let entry = self.index(byte, self.private_constant("table", bytes), index);
        self.widen(self.builder.build_load(byte, entry, "").built().into_int_value(), false)
    }

    pub(super) fn with_sign(&self, integer: IntValue<'a>, sign: IntValue<'a>) -> FloatValue<'a> {
        let bits = self.integer_op(IntegerOp::Or, self.float_bits(self.to_float(integer)), self.and(sign, 1 << 63));
        self.builder.build_bit_cast(bits, self.context.f64_type(), "").built().into_float_value()
    }
}
