//! Values that are likely to be floats, but may be anything.
//!
//! Such a value is kept in three parts, through merges and around loops too, so that arithmetic on it does not
//! wait for boxing and unboxing. Its tagged form is a select between the parts, which is dropped if nothing needs it.

use ingot_ir::ssa::{Block, Effort, Opcode, Rep, Value};

use super::Builder;
use crate::evidence::types::{Kinds, Type};

#[derive(Clone, Copy)]
pub(super) struct Parts {
    pub is_number: Value,
    /// Meaningless unless it is a number.
    pub number: Value,
    /// Meaningless if it is one.
    pub other: Value,
}

impl Parts {
    pub(super) fn values(self) -> [Value; 3] {
        [self.is_number, self.number, self.other]
    }
}

impl Builder<'_> {
    /// Whether a variable of this type is worth keeping in parts.
    pub(super) fn is_likely_float(&self, ty: Type) -> bool {
        self.body.effort != Effort::Frugal
            && ty.rep() == Rep::Tagged
            && ty.may_be(Kinds::INEXACT)
            && ty.is(Kinds::NUMBER | Kinds::UNKNOWN | Kinds::BIGINT)
    }

    pub(super) fn split(&mut self, value: Value) -> Parts {
        if let Some(&parts) = self.likely_numbers.get(&value) {
            return parts;
        }
        if matches!(self.body.rep(value), Rep::Integer | Rep::Float) {
            // A partial value is a NaN where it is absent.
            let number = if self.body.rep(value) == Rep::Float { value } else { self.convert(value, Rep::Float) };
            return Parts { is_number: self.body.boolean(true), number, other: self.undefined().value };
        }
        let other = self.tagged(value);
        Parts { is_number: self.is_number(other), number: self.emit(Opcode::NumberValue, &[other], Rep::Float), other }
    }

    /// The value whose parts are new parameters of `block`.
    pub(super) fn likely_parameter(&mut self, block: Block) -> Value {
        let [is_number, number, other] =
            [Rep::Boolean, Rep::Float, Rep::Tagged].map(|rep| self.body.new_parameter(block, rep));
        let here = std::mem::replace(&mut self.block, block);
        let boxed = self.tagged(number);
        let value = self.select(is_number, boxed, other);
        self.block = here;
        self.likely_numbers.insert(value, Parts { is_number, number, other });
        value
    }
}
