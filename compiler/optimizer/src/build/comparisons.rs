//! Equality, order, and tests of a value's type.

use ingot_abi::program::AssumptionKind;
use ingot_abi::{Header, ShapeId};
use ingot_ir::ops::{Constant, FunctionId, RuntimeOp};
use ingot_ir::shape_id;
use ingot_ir::ssa::{Comparison, Member, Opcode, Rep, Value};

use super::ops::boolean;
use super::paths::{Cases, Otherwise, add_case};
use super::{Builder, Item, Outcome};
use crate::evidence::numbers;
use crate::evidence::objects::{ObjectId, Origin};
use crate::evidence::types::{Kinds, Type};

impl Builder<'_> {
    pub(super) fn relational(&mut self, op: RuntimeOp, lhs: Item, rhs: Item) -> Item {
        let comparison =
            if matches!(op, RuntimeOp::Less | RuntimeOp::Greater) { Comparison::Less } else { Comparison::LessEqual };
        let order = |pair: &[Item]| {
            if matches!(op, RuntimeOp::Less | RuntimeOp::LessEqual) { (pair[0], pair[1]) } else { (pair[1], pair[0]) }
        };
        let (low, high) = order(&[lhs, rhs]);
        if let Some(answer) = self.compare_strings(comparison, low, high) {
            return boolean(answer);
        }
        self.on_numbers(
            op,
            &[lhs, rhs],
            Type::BOOLEAN,
            numbers::prefers_smis(op, lhs.ty, rhs.ty),
            |builder, numbers| {
                let (low, high) = order(numbers);
                builder.compare_numbers(comparison, low, high)
            },
        )
    }

    /// A comparison that is false of NaN and of `undefined`.
    fn compare_numbers(&mut self, comparison: Comparison, lhs: Item, rhs: Item) -> Value {
        for (index, operand) in [lhs, rhs].into_iter().enumerate() {
            if let Some((present, value, _)) = self.partial(operand.value) {
                let mut pair = [lhs, rhs];
                // No number has these bits. A chain of such comparisons is then a plain switch.
                if comparison == Comparison::Equal
                    && self.body.rep(value) == Rep::Integer
                    && self.body.rep(pair[1 - index].value) == Rep::Integer
                {
                    let none = self.int(i64::MIN);
                    let integer = self.select(present, value, none);
                    return self.compare(comparison, integer, pair[1 - index].value);
                }
                pair[index] = Item { value, ty: operand.ty.only(Kinds::NUMBER) };
                let answer = self.compare_numbers(comparison, pair[0], pair[1]);
                return self.and(present, answer);
            }
        }
        match (self.evident_integer(lhs.value), self.evident_integer(rhs.value)) {
            (Some(lhs), Some(rhs)) => self.compare(comparison, lhs, rhs),
            _ => {
                let (lhs, rhs) = (self.number(lhs), self.number(rhs));
                self.compare(comparison, lhs, rhs)
            }
        }
    }

    pub(super) fn loose_equal(&mut self, lhs: Item, rhs: Item) -> Item {
        if lhs.ty.is(Kinds::STRING) && rhs.ty.is(Kinds::STRING) {
            self.guard_string(lhs.value);
            self.guard_string(rhs.value);
            return boolean(self.strict_equal(lhs, rhs));
        }
        // Only numbers are compared here: `null` equals no number, though it converts to one.
        let operands = [lhs, rhs].map(|item| {
            if self.is_unboxed_number(item) {
                item
            } else {
                Item { value: self.tagged(item.value), ty: item.ty.with(Kinds::UNKNOWN) }
            }
        });
        let prefers_smis = numbers::prefers_smis(RuntimeOp::LooseEqual, operands[0].ty, operands[1].ty);
        self.on_numbers(RuntimeOp::LooseEqual, &operands, Type::BOOLEAN, prefers_smis, |builder, numbers| {
            builder.compare_numbers(Comparison::Equal, numbers[0], numbers[1])
        })
    }

    pub(super) fn strict_equal(&mut self, lhs: Item, rhs: Item) -> Value {
        let (lhs, rhs) = if self.body.opcode(lhs.value).is_constant() { (rhs, lhs) } else { (lhs, rhs) };
        let presences = [lhs, rhs]
            .map(|item| self.partial(item.value).filter(|&(.., absent)| absent.is_some()).map(|(present, ..)| present));
        if (self.is_unboxed_number(lhs) || presences[0].is_some())
            && (self.is_unboxed_number(rhs) || presences[1].is_some())
        {
            let equal = self.compare_numbers(Comparison::Equal, lhs, rhs);
            let [Some(left), Some(right)] = presences else { return equal };
            let either = self.or(left, right);
            let neither = self.not(either);
            return self.or(equal, neither);
        }
        if let Some(answer) = self.equal_units(lhs.value, rhs.value) {
            return answer;
        }
        match (self.body.as_tagged(rhs.value), self.body.rep(lhs.value), self.body.rep(rhs.value)) {
            (Some(immediate @ (Constant::Undefined | Constant::Null | Constant::Hole)), ..) => {
                return self.is_immediate(lhs.value, immediate);
            }
            (Some(text @ Constant::String(_)), ..) if let Some(answer) = self.equals_known_string(lhs.value, text) => {
                return answer;
            }
            (_, Rep::Boolean, Rep::Boolean) => return self.compare(Comparison::Equal, lhs.value, rhs.value),
            _ => {}
        }
        let is_identity =
            |item: Item| self.body.rep(item.value) == Rep::Boolean || self.body.as_allocation(item.value).is_some();
        let opcode =
            if is_identity(lhs) || is_identity(rhs) { Opcode::Compare(Comparison::Equal) } else { Opcode::StrictEqual };
        let args = [self.tagged(lhs.value), self.tagged(rhs.value)];
        self.emit(opcode, &args, Rep::Boolean)
    }

    /// Compares a discriminant, a `typeof` or a constant with a string constant, without reading either string.
    fn equals_known_string(&mut self, value: Value, text: Constant) -> Option<Value> {
        if let Some(known) = self.body.as_tagged(value) {
            return Some(self.body.boolean(known == text));
        }
        if let Some(found) = self.by_shape.get(&value).cloned() {
            let matching = found.cases.iter().filter(|&&(_, outcome)| outcome == Outcome::Constant(text));
            return Some(self.one_of(found.shape, &matching.flat_map(|(ids, _)| ids).copied().collect::<Vec<_>>()));
        }
        let (Opcode::Runtime(RuntimeOp::TypeOf), Constant::String(name)) = (self.body.opcode(value), text) else {
            return None;
        };
        let operand = self.body.insts[value].args[0];
        Some(match self.known.program.strings.lossy(name).as_str() {
            "number" => self.is_number(operand),
            "undefined" => self.is_immediate(operand, Constant::Undefined),
            "boolean" => {
                let [yes, no] = [true, false].map(|which| self.body.tagged(Constant::Boolean(which)));
                let (yes, no) =
                    (self.compare(Comparison::Equal, operand, yes), self.compare(Comparison::Equal, operand, no));
                self.or(yes, no)
            }
            "string" => self.test_cell(operand, Self::has_string_shape),
            "function" => self.test_cell(operand, Self::is_callable_cell),
            "object" => {
                let is_data = self.test_cell(operand, |builder, cell| {
                    let (is_object, is_callable) = (builder.has_object_shape(cell), builder.is_callable_cell(cell));
                    let is_data = builder.not(is_callable);
                    builder.and(is_object, is_data)
                });
                let is_null = self.is_immediate(operand, Constant::Null);
                self.or(is_data, is_null)
            }
            _ => return None,
        })
    }

    /// Whether a tagged value is a cell that passes `test`.
    pub(super) fn test_cell(&mut self, value: Value, test: impl FnOnce(&mut Self, Value) -> Value) -> Value {
        let is_pointer = self.is_pointer(value);
        self.choose_value(
            (is_pointer, Otherwise::Often, Rep::Boolean),
            |builder| test(builder, value),
            |builder| builder.body.boolean(false),
        )
    }

    pub(super) fn has_string_shape(&mut self, cell: Value) -> Value {
        let kind = self.load(Member::KIND, cell, Rep::Integer);
        self.compare_with(Comparison::LessEqual, kind, ShapeId::ROPE.0.into())
    }

    fn has_object_shape(&mut self, cell: Value) -> Value {
        let (first, kind) = (self.int(ShapeId::FIRST_OBJECT.0.into()), self.load(Member::KIND, cell, Rep::Integer));
        self.compare(Comparison::LessEqual, first, kind)
    }

    pub(super) fn is_callable_cell(&mut self, cell: Value) -> Value {
        let (flags, callable) = (self.load(Member::FLAGS, cell, Rep::Integer), self.int(Header::CALLABLE.into()));
        let flag = self.and(flags, callable);
        self.compare_with(Comparison::NotEqual, flag, 0)
    }

    pub(super) fn is_object(&mut self, value: Value) -> Value {
        if self.body.rep(value) != Rep::Tagged || self.body.as_tagged(value).is_some() {
            return self.body.boolean(false);
        }
        self.test_cell(value, Self::has_object_shape)
    }

    pub(super) fn instance_of(&mut self, value: Item, constructor: Item) -> Option<Item> {
        let function = self
            .known
            .evidence
            .only_function(constructor.ty)
            .filter(|&function| self.known.layouts.is_made_once(function))?;
        let mut cases = Cases::new();
        let mut is_complete = !value.ty.may_be(Kinds::all() - Kinds::QUALIFIERS);
        for &object in self.known.evidence.sets.members(value.ty).iter() {
            let (shapes, complete) = self.known.layouts.shapes_of(object);
            is_complete &= complete;
            for &shape in shapes {
                add_case(&mut cases, shape_id(shape).0, (self.descends_from(object, function), shapes[0]));
            }
        }
        let (receiver, operand) = (self.tagged(value.value), self.tagged(constructor.value));
        let general = (!is_complete).then_some(Otherwise::Often);
        Some(self.dispatch(
            receiver,
            &cases,
            general,
            |builder, _, &(is_instance, shape), _| {
                let kind = if is_instance { AssumptionKind::InstanceOf } else { AssumptionKind::NotInstanceOf };
                builder.assume_of_closure(kind, shape_id(shape), function, operand);
                boolean(builder.body.boolean(is_instance))
            },
            |builder| builder.general_test(RuntimeOp::InstanceOf, &[value, constructor]),
        ))
    }

    /// Calls an operation that returns a boolean.
    pub(super) fn general_test(&mut self, op: RuntimeOp, args: &[Item]) -> Item {
        let (answer, yes) = (self.general(op, args).value, self.body.tagged(Constant::Boolean(true)));
        boolean(self.compare(Comparison::Equal, answer, yes))
    }

    fn descends_from(&self, object: ObjectId, constructor: FunctionId) -> bool {
        let evidence = self.known.evidence;
        let parent_of =
            |object: ObjectId| evidence.sets.members(evidence.ty(evidence.objects[object].parent)).last().copied();
        let assigned =
            evidence.find(Origin::Closure(constructor)).map(|closure| evidence.ty(evidence.objects[closure].keys));
        let assigned = evidence.sets.members(assigned.unwrap_or_default());
        let is_prototype =
            |holder| assigned.contains(&holder) || evidence.objects[holder].origin == Origin::Prototype(constructor);
        std::iter::successors(parent_of(object), |&holder| parent_of(holder)).take(32).any(is_prototype)
    }
}
