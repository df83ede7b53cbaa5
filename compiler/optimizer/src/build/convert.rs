//! Changing the representation of a value.
//!
//! Two kinds of value put a guard off until it is needed. An integer whose zero may be negative is a
//! [`Opcode::WithSign`], and a number that may be absent is *partial*: a [`Opcode::Select`] between it and
//! what stands for its absence. Operations that do not care look through either.

use ingot_ir::ops::{Constant, Reg};
use ingot_ir::ssa::{Arithmetic, Comparison, FloatOp, IntegerOp, Opcode, Rep, UnaryOp, Value};

use super::likely::Parts;
use super::{Builder, Item};
use crate::evidence::types::Kinds;

/// An integer, and if its zero may be negative, a word that has its sign.
#[derive(Clone, Copy)]
pub(super) struct Signed {
    pub integer: Value,
    pub sign: Option<Value>,
}

impl Builder<'_> {
    /// Takes a partial value apart: whether it is there, the number, and what it is otherwise (`None` for NaN).
    pub(super) fn partial(&self, value: Value) -> Option<(Value, Value, Option<Constant>)> {
        let inst = &self.body.insts[value];
        let (Opcode::Select, &[present, wrapped, absent]) = (&inst.opcode, inst.args.as_slice()) else { return None };
        let number = *self.body.insts[wrapped].args.first()?;
        match (self.body.opcode(wrapped), self.body.as_tagged(absent)) {
            (Opcode::Box | Opcode::BoxCompact, Some(absent @ (Constant::Undefined | Constant::Hole)))
                if self.body.rep(number) != Rep::Boolean =>
            {
                Some((present, number, Some(absent)))
            }
            (Opcode::Unary(UnaryOp::IntegerToFloat), _) if self.body.as_float(absent).is_some_and(f64::is_nan) => {
                Some((present, number, None))
            }
            _ => None,
        }
    }

    pub(super) fn make_partial(&mut self, present: Value, number: Value, absent: Option<Constant>) -> Value {
        let (wrapped, absent) = match absent {
            Some(absent) => {
                let opcode = if self.body.rep(number) == Rep::Float { Opcode::BoxCompact } else { Opcode::Box };
                (self.emit(opcode, &[number], Rep::Tagged), self.body.tagged(absent))
            }
            None => (self.unary(UnaryOp::IntegerToFloat, number, Rep::Float), self.body.float(f64::NAN)),
        };
        self.select(present, wrapped, absent)
    }

    pub(super) fn tagged(&mut self, value: Value) -> Value {
        self.convert(value, Rep::Tagged)
    }

    /// The same JavaScript value in `rep`. Narrowing is guarded; widening never fails.
    pub(super) fn convert(&mut self, value: Value, rep: Rep) -> Value {
        let inst = self.body.insts[value].clone();
        if inst.rep == rep {
            return value;
        }
        if let Some((present, number, _)) = self.partial(value).filter(|_| rep != Rep::Tagged) {
            self.guard(present);
            return self.convert(number, rep);
        }
        if let Some(&Parts { is_number, number, .. }) = self.likely_numbers.get(&value) {
            self.guard(is_number);
            return self.convert(number, rep);
        }
        match (inst.opcode, inst.rep, rep) {
            (Opcode::Integer(integer), _, Rep::Tagged) => self.body.tagged(Constant::number(integer as f64)),
            (Opcode::Integer(integer), _, Rep::Float) => self.body.float(integer as f64),
            (Opcode::Float(bits), _, Rep::Tagged) => self.body.tagged(Constant::number(f64::from_bits(bits))),
            (Opcode::Boolean(boolean), _, Rep::Tagged) => self.body.tagged(Constant::Boolean(boolean)),
            (Opcode::Tagged(constant @ (Constant::Number(_) | Constant::Boolean(_))), ..) => {
                let unboxed = self.constant(constant).value;
                self.convert(unboxed, rep)
            }
            (Opcode::Box | Opcode::BoxCompact | Opcode::Unary(UnaryOp::IntegerToFloat), ..) => {
                self.convert(inst.args[0], rep)
            }
            (Opcode::WithSign, _, Rep::Integer) => {
                let is_integer = self.is_not_negative_zero(&inst.args);
                self.guard(is_integer);
                inst.args[0]
            }
            (Opcode::WithSign, _, Rep::Tagged) => {
                let (is_integer, integer) = (self.is_not_negative_zero(&inst.args), self.tagged(inst.args[0]));
                let negative_zero = self.body.tagged(Constant::number(-0.0));
                self.select(is_integer, integer, negative_zero)
            }
            (_, Rep::Float, Rep::Tagged) => self.emit(Opcode::BoxCompact, &[value], rep),
            (_, _, Rep::Tagged) => self.emit(Opcode::Box, &[value], rep),
            (_, Rep::Integer, Rep::Float) => self.unary(UnaryOp::IntegerToFloat, value, rep),
            (Opcode::Tagged(_) | Opcode::Allocate(_), ..)
            | (_, Rep::Boolean, _)
            | (_, Rep::Integer | Rep::Float, Rep::Boolean) => {
                self.exit();
                self.placeholder(rep)
            }
            _ => self.emit(Opcode::Unbox, &[value], rep),
        }
    }

    /// Given the arguments of a `WithSign`. A negative zero is the one case where the sign is negative and the integer is not.
    fn is_not_negative_zero(&mut self, parts: &[Value]) -> Value {
        let ones = self.int(-1);
        let flipped = self.integer_op(IntegerOp::Xor, parts[0], ones);
        let both = self.and(flipped, parts[1]);
        self.is_natural(both)
    }

    /// Any value of `rep`, for code that cannot be reached.
    pub(super) fn placeholder(&mut self, rep: Rep) -> Value {
        match rep {
            Rep::Float => self.body.float(0.0),
            Rep::Boolean => self.body.boolean(false),
            Rep::Integer => self.int(0),
            _ => self.body.tagged(Constant::Undefined),
        }
    }

    /// A number that is expected to be an integer or `-0`.
    pub(super) fn signed(&mut self, item: Item) -> Signed {
        let inst = &self.body.insts[item.value];
        if inst.opcode == Opcode::WithSign {
            return Signed { integer: inst.args[0], sign: Some(inst.args[1]) };
        }
        if inst.rep == Rep::Integer
            || !item.ty.may_be(Kinds::NEGATIVE_ZERO)
            || inst.opcode == Opcode::Unary(UnaryOp::IntegerToFloat)
        {
            return Signed { integer: self.convert(item.value, Rep::Integer), sign: None };
        }
        let (number, zero) = (self.convert(item.value, Rep::Float), self.body.float(0.0));
        let positive_zero = self.float_op(FloatOp::Arithmetic(Arithmetic::Add), number, zero);
        Signed {
            integer: self.convert(positive_zero, Rep::Integer),
            sign: Some(self.unary(UnaryOp::FloatBits, number, Rep::Integer)),
        }
    }

    /// A number that is expected to be an integer, where the sign of zero does not matter.
    pub(super) fn integer(&mut self, item: Item) -> Value {
        self.signed(item).integer
    }

    /// The integer that a value is without any guard, if there is one. The sign of zero is lost.
    pub(super) fn evident_integer(&self, value: Value) -> Option<Value> {
        let inst = &self.body.insts[value];
        match inst.opcode {
            _ if inst.rep == Rep::Integer => Some(value),
            Opcode::WithSign | Opcode::Unary(UnaryOp::IntegerToFloat) => Some(inst.args[0]),
            Opcode::Box | Opcode::BoxCompact => self.evident_integer(inst.args[0]),
            _ => None,
        }
    }

    pub(super) fn is_unboxed_number(&self, item: Item) -> bool {
        matches!(self.body.rep(item.value), Rep::Integer | Rep::Float)
    }

    /// Gives a float that is expected to be an integer that representation, before it merges with others.
    pub(super) fn settle(&mut self, item: Item) -> Item {
        if self.body.rep(item.value) == Rep::Float
            && item.ty.rep() == Rep::Integer
            && self.partial(item.value).is_none()
        {
            return Item { value: self.convert(item.value, Rep::Integer), ..item };
        }
        item
    }

    /// Gives a register the representation of its type, if that is narrower.
    pub(super) fn unbox_register(&mut self, register: Reg) {
        let item = self.register(register);
        let (from, to) = (self.body.rep(item.value), item.ty.rep());
        let narrows = (from == Rep::Tagged && to != Rep::Tagged) || (from == Rep::Float && to == Rep::Integer);
        if narrows && self.body.as_tagged(item.value) != Some(Constant::Hole) {
            let value = self.convert(item.value, to);
            self.set(register, Item { value, ty: item.ty.settled() });
        }
    }

    /// As [`Builder::unbox_register`], for a new value, unless its guard is better put off.
    pub(super) fn unbox_eagerly(&mut self, register: Reg) {
        let value = self.register(register).value;
        if *self.body.opcode(value) != Opcode::WithSign && self.partial(value).is_none() {
            self.unbox_register(register);
        }
    }

    /// Unboxes the result of the current op on one of its paths, so that it merges with those of the others.
    pub(super) fn unbox_result(&mut self, result: Item) -> Item {
        let is_tested = result.ty.may_be(Kinds::ABSENT) && self.facts().tolerant;
        if is_tested || self.body.rep(result.value) != Rep::Tagged {
            return result;
        }
        Item { value: self.after_op(result, |builder| builder.convert(result.value, result.ty.rep())), ..result }
    }

    pub(super) fn truthy(&mut self, value: Value) -> Value {
        if let Some((present, number, _)) = self.partial(value) {
            let truthy = self.truthy(number);
            return self.and(present, truthy);
        }
        if let Some(integer) = self.evident_integer(value) {
            return match self.body.as_integer(integer) {
                Some(known) => self.body.boolean(known != 0),
                None => self.compare_with(Comparison::NotEqual, integer, 0),
            };
        }
        let inst = &self.body.insts[value];
        match inst.opcode {
            _ if inst.rep == Rep::Boolean => value,
            _ if inst.rep == Rep::Float => {
                let (magnitude, zero) = (self.unary(UnaryOp::Abs, value, Rep::Float), self.body.float(0.0));
                self.compare(Comparison::Less, zero, magnitude)
            }
            Opcode::Box | Opcode::BoxCompact => self.truthy(inst.args[0]),
            Opcode::Tagged(Constant::Undefined | Constant::Null) => self.body.boolean(false),
            Opcode::Allocate(_) => self.body.boolean(true),
            _ => self.emit(Opcode::Truthy, &[value], Rep::Boolean),
        }
    }
}
