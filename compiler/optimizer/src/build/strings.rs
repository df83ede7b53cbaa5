//! Operations on strings.

use ingot_abi::cells::Str;
use ingot_ir::ops::{Constant, RuntimeOp};
use ingot_ir::ssa::{Comparison, Location, Member, Opcode, Rep, Value};

use super::paths::Otherwise;
use super::{Builder, Item};
use crate::evidence::types::{Kinds, Type};

pub(super) const STRING_LENGTH: Member = Member::field(Location::Immutable, Str::LENGTH);

/// The most units of a constant that are compared inline.
const MAX_AFFIX: usize = 4;

impl Builder<'_> {
    fn is_evident_string(&self, value: Value) -> bool {
        use RuntimeOp::{AddStrings, Concat, TypeOf};
        matches!(
            self.body.opcode(value),
            Opcode::Tagged(Constant::String(_))
                | Opcode::UnitString(Constant::String(_))
                | Opcode::Runtime(AddStrings | Concat | TypeOf)
        )
    }

    pub(super) fn guard_string(&mut self, value: Value) -> Value {
        let value = self.tagged(value);
        if let Some((unit, Constant::Undefined)) = self.as_unit(value) {
            let is_present = self.is_natural(unit);
            self.guard(is_present);
        } else if !self.is_evident_string(value) {
            let is_pointer = self.is_pointer(value);
            self.guard(is_pointer);
            let is_string = self.has_string_shape(value);
            self.guard(is_string);
        }
        value
    }

    /// The code unit of a string that has just one, and what the value is if the unit is negative.
    fn as_unit(&mut self, value: Value) -> Option<(Value, Constant)> {
        match *self.body.opcode(value) {
            Opcode::UnitString(absent) => Some((self.body.insts[value].args[0], absent)),
            Opcode::Tagged(constant @ Constant::String(id)) => match self.known.program.strings[id] {
                [unit] => Some((self.int(unit.into()), constant)),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn equal_units(&mut self, lhs: Value, rhs: Value) -> Option<Value> {
        let ((left, left_absent), (right, right_absent)) = (self.as_unit(lhs)?, self.as_unit(rhs)?);
        let is_comparable =
            left_absent == right_absent || self.body.as_tagged(lhs).or(self.body.as_tagged(rhs)).is_some();
        is_comparable.then(|| self.compare(Comparison::Equal, left, right))
    }

    pub(super) fn compare_strings(&mut self, comparison: Comparison, lhs: Item, rhs: Item) -> Option<Value> {
        if let (Some(left), Some(right)) = (self.as_unit(lhs.value), self.as_unit(rhs.value)) {
            // The empty string comes first, as its -1 does; `undefined` is in no order.
            let mut answer = self.compare(comparison, left.0, right.0);
            for (unit, _) in [left, right].into_iter().filter(|&(_, absent)| absent == Constant::Undefined) {
                let is_present = self.is_natural(unit);
                answer = self.and(answer, is_present);
            }
            return Some(answer);
        }
        if !lhs.ty.is(Kinds::STRING) || !rhs.ty.is(Kinds::STRING) {
            return None;
        }
        let args = [self.guard_string(lhs.value), self.guard_string(rhs.value)];
        let order = self.runtime(RuntimeOp::CompareStrings, &args);
        Some(self.compare_with(comparison, order, 0))
    }

    /// `lhs + rhs`, if that is expected to join a string with a string or a number.
    pub(super) fn concatenate(&mut self, lhs: Item, rhs: Item) -> Option<Item> {
        let op = match [lhs, rhs].map(|item| (item.ty.is(Kinds::STRING), self.is_unboxed_number(item))) {
            [(true, _), (true, _)] => RuntimeOp::AddStrings,
            [(true, _), (_, true)] | [(_, true), (true, _)] => RuntimeOp::Concat,
            _ => return None,
        };
        let args = [lhs, rhs].map(|item| {
            if item.ty.is(Kinds::STRING) { self.guard_string(item.value) } else { self.tagged(item.value) }
        });
        Some(Item { value: self.runtime(op, &args), ty: Type::STRING })
    }

    /// The operand of `to_text` or `to_key`, if it is expected to need no conversion.
    pub(super) fn already_text(&mut self, item: Item) -> Option<Item> {
        if self.is_unboxed_number(item) {
            return Some(item);
        }
        item.ty.is(Kinds::STRING).then(|| Item { value: self.guard_string(item.value), ty: Type::STRING })
    }

    /// `startsWith` or `endsWith`, if `affix` is a short constant.
    pub(super) fn has_affix(&mut self, string: Value, affix: Value, at_end: bool) -> Option<Value> {
        let (Constant::String(id), program) = (self.body.as_tagged(affix)?, self.known.program) else { return None };
        let units = Some(&program.strings[id]).filter(|units| (1..=MAX_AFFIX).contains(&units.len()))?;
        let string = self.guard_string(string);
        let (length, count) = (self.load(STRING_LENGTH, string, Rep::Integer), self.int(units.len() as i64));
        let fits = self.compare(Comparison::LessEqual, count, length);
        let compare = |builder: &mut Self| {
            let data = builder.emit(Opcode::StringData, &[string], Rep::Integer);
            let mut is_same = builder.body.boolean(true);
            for (offset, &unit) in (0..).zip(units) {
                let index =
                    if at_end { builder.offset(length, offset - units.len() as i64) } else { builder.int(offset) };
                let actual = builder.emit(Opcode::CodeUnit, &[data, index], Rep::Integer);
                let is_equal = builder.compare_with(Comparison::Equal, actual, unit.into());
                is_same = builder.and(is_same, is_equal);
            }
            is_same
        };
        Some(self.choose_value((fits, Otherwise::Often, Rep::Boolean), compare, |builder| builder.body.boolean(false)))
    }

    /// Whether `index` is within a string, and the code unit there or else -1.
    pub(super) fn code_unit(
        &mut self,
        string: Value,
        index: Value,
        when_absent: impl FnOnce(&mut Self),
    ) -> (Value, Value) {
        let length = self.load(STRING_LENGTH, string, Rep::Integer);
        let data = self.emit(Opcode::StringData, &[string], Rep::Integer);
        let is_within = self.compare(Comparison::Below, index, length);
        let read = |builder: &mut Self| builder.emit(Opcode::CodeUnit, &[data, index], Rep::Integer);
        let absent = |builder: &mut Self| {
            when_absent(builder);
            builder.int(-1)
        };
        (is_within, self.choose_value((is_within, Otherwise::Rarely, Rep::Integer), read, absent))
    }
}
