//! Adding instructions to the body.

use cranelift_entity::EntityRef;
use ingot_abi::ShapeId;
use ingot_abi::operations::Effects;
use ingot_abi::program::AssumptionKind;
use ingot_ir::ops::{Constant, FunctionId, RuntimeOp, StringId};
use ingot_ir::ssa::{Arithmetic, Comparison, FloatOp, IntegerOp, Member, Opcode, Rep, Static, UnaryOp, Value};
use ingot_ir::{Assumption, AssumptionId, CacheId};

use super::{Builder, Callee, Item};
use crate::evidence::types::Type;

impl Builder<'_> {
    pub(super) fn emit(&mut self, opcode: Opcode, args: &[Value], rep: Rep) -> Value {
        let state = if opcode.is_guard() {
            Some(self.state_before())
        } else if matches!(opcode, Opcode::CallDirect(_)) && rep != Rep::Tagged {
            Some(self.state_in_call())
        } else if opcode.effects().throws {
            self.state_for_handler()
        } else {
            None
        };
        let is_general = match opcode {
            Opcode::Runtime(op) => op.row().effects.contains(Effects::CALLS_JS),
            _ => matches!(opcode, Opcode::CallGeneric(_)),
        };
        if is_general {
            self.general_paths[self.loop_depth()] += 1;
        }
        let value = self.body.new_inst(opcode, args, rep);
        self.body.insts[value].state = state;
        self.body.origins[value] = self.origin();
        self.body.blocks[self.block].insts.push(value);
        value
    }

    /// Numbers and booleans are unboxed.
    pub(super) fn constant(&mut self, constant: Constant) -> Item {
        let value = match constant {
            Constant::Boolean(boolean) => self.body.boolean(boolean),
            Constant::Number(bits) => match ingot_abi::Value::number(f64::from_bits(bits)).as_integer() {
                Some(integer) => self.body.integer(integer),
                None => self.body.float(f64::from_bits(bits)),
            },
            _ => self.body.tagged(constant),
        };
        Item { value, ty: Type::constant(constant) }
    }

    pub(super) fn undefined(&mut self) -> Item {
        self.constant(Constant::Undefined)
    }

    pub(super) fn int(&mut self, integer: i64) -> Value {
        self.body.integer(integer)
    }

    pub(super) fn integer_op(&mut self, op: IntegerOp, lhs: Value, rhs: Value) -> Value {
        self.emit(Opcode::IntegerOp(op), &[lhs, rhs], self.body.rep(lhs))
    }

    pub(super) fn float_op(&mut self, op: FloatOp, lhs: Value, rhs: Value) -> Value {
        self.emit(Opcode::FloatOp(op), &[lhs, rhs], Rep::Float)
    }

    /// Adds to an index or a length, which is far from the limit.
    pub(super) fn offset(&mut self, index: Value, by: i64) -> Value {
        if let Some(index) = self.body.as_integer(index) {
            return self.int(index + by);
        }
        let by = self.int(by);
        self.integer_op(IntegerOp::Exact(Arithmetic::Add), index, by)
    }

    pub(super) fn unary(&mut self, op: UnaryOp, value: Value, rep: Rep) -> Value {
        self.emit(Opcode::Unary(op), &[value], rep)
    }

    pub(super) fn not(&mut self, condition: Value) -> Value {
        match self.body.as_boolean(condition) {
            Some(known) => self.body.boolean(!known),
            None => self.unary(UnaryOp::Not, condition, Rep::Boolean),
        }
    }

    pub(super) fn and(&mut self, lhs: Value, rhs: Value) -> Value {
        self.integer_op(IntegerOp::And, lhs, rhs)
    }

    pub(super) fn or(&mut self, lhs: Value, rhs: Value) -> Value {
        self.integer_op(IntegerOp::Or, lhs, rhs)
    }

    pub(super) fn compare(&mut self, comparison: Comparison, lhs: Value, rhs: Value) -> Value {
        self.emit(Opcode::Compare(comparison), &[lhs, rhs], Rep::Boolean)
    }

    pub(super) fn compare_with(&mut self, comparison: Comparison, lhs: Value, rhs: i64) -> Value {
        let rhs = self.int(rhs);
        self.compare(comparison, lhs, rhs)
    }

    pub(super) fn is_natural(&mut self, integer: Value) -> Value {
        let zero = self.int(0);
        self.compare(Comparison::LessEqual, zero, integer)
    }

    /// Whether a value in any representation is this immediate.
    pub(super) fn is_immediate(&mut self, value: Value, immediate: Constant) -> Value {
        if let Some(known) = self.body.as_tagged(value) {
            return self.body.boolean(known == immediate);
        }
        if self.body.rep(value) != Rep::Tagged || self.body.as_allocation(value).is_some() {
            return self.body.boolean(false);
        }
        if immediate != Constant::Hole && self.callees.contains_key(&value) {
            return self.body.boolean(false);
        }
        if let Some((present, _, absent)) = self.partial(value) {
            return if absent == Some(immediate) { self.not(present) } else { self.body.boolean(false) };
        }
        let immediate = self.body.tagged(immediate);
        self.compare(Comparison::Equal, value, immediate)
    }

    pub(super) fn is_not_hole(&mut self, value: Value) -> Value {
        let is_hole = self.is_immediate(value, Constant::Hole);
        self.not(is_hole)
    }

    pub(super) fn one_of(&mut self, shape: Value, ids: &[u32]) -> Value {
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        ids.dedup();
        self.emit(Opcode::OneOf(ids.into()), &[shape], Rep::Boolean)
    }

    pub(super) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.emit(Opcode::Select, &[condition, then, otherwise], self.body.rep(then))
    }

    pub(super) fn is_pointer(&mut self, tagged: Value) -> Value {
        self.emit(Opcode::IsPointer, &[tagged], Rep::Boolean)
    }

    pub(super) fn is_number(&mut self, tagged: Value) -> Value {
        match self.likely_numbers.get(&tagged) {
            Some(parts) => parts.is_number,
            None => self.emit(Opcode::IsNumber, &[tagged], Rep::Boolean),
        }
    }

    pub(super) fn load(&mut self, member: Member, base: Value, rep: Rep) -> Value {
        self.emit(Opcode::Load(member), &[base], rep)
    }

    pub(super) fn store(&mut self, member: Member, base: Value, value: Value) {
        self.emit(Opcode::Store(member), &[base, value], Rep::Nothing);
    }

    /// Stores in a cell. `place` is the cell, or the cell and an index.
    pub(super) fn store_in_cell(&mut self, member: Member, place: &[Value], value: Value) {
        let args = [place, &[value]].concat();
        self.emit(
            if place.len() == 1 { Opcode::Store(member) } else { Opcode::StoreItem(member) },
            &args,
            Rep::Nothing,
        );
        if self.body.rep(value) == Rep::Tagged {
            self.emit(Opcode::Barrier(member), &args, Rep::Nothing);
        }
    }

    pub(super) fn guard(&mut self, condition: Value) {
        match self.body.as_boolean(condition) {
            Some(true) => {}
            Some(false) => self.exit(),
            None => _ = self.emit(Opcode::Guard, &[condition], Rep::Nothing),
        }
    }

    pub(super) fn guard_equal(&mut self, lhs: Value, rhs: Value) {
        let is_same = self.compare(Comparison::Equal, lhs, rhs);
        self.guard(is_same);
    }

    pub(super) fn runtime(&mut self, op: RuntimeOp, args: &[Value]) -> Value {
        let rep = match op.row().result {
            ingot_abi::operations::Type::Value => Rep::Tagged,
            ingot_abi::operations::Type::Float => Rep::Float,
            _ => Rep::Integer,
        };
        self.emit(Opcode::Runtime(op), args, rep)
    }

    /// Calls an operation whose parameters are all values.
    pub(super) fn general(&mut self, op: RuntimeOp, args: &[Item]) -> Item {
        let args: Vec<_> = args.iter().map(|arg| self.tagged(arg.value)).collect();
        let result = self.runtime(op, &args);
        self.expected(result)
    }

    pub(super) fn new_cache(&mut self) -> Value {
        self.tables.caches += 1;
        self.body.address(Static::Cache(CacheId::from_u32(self.tables.caches - 1)))
    }

    /// The value of an assumption, guarded.
    pub(super) fn assume(&mut self, assumption: Assumption, operand: Option<Value>) -> Value {
        let id = AssumptionId::new(self.tables.assumptions.insert_full(assumption).0);
        let operand = operand.unwrap_or_else(|| self.undefined().value);
        self.emit(Opcode::Assume(id), &[operand], Rep::Tagged)
    }

    pub(super) fn assume_inherited(
        &mut self,
        kind: AssumptionKind,
        shape: ShapeId,
        key: StringId,
        function: Option<FunctionId>,
    ) -> Value {
        self.assume(Assumption { key: Some(key), function, ..Assumption::new(kind, shape) }, None)
    }

    /// Assumes something of `closure`, which is expected to be the only one of `function`, and returns it as proved.
    pub(super) fn assume_of_closure(
        &mut self,
        kind: AssumptionKind,
        shape: ShapeId,
        function: FunctionId,
        closure: Value,
    ) -> Value {
        let assumption = Assumption { function: Some(function), ..Assumption::new(kind, shape) };
        // What the assumption has given before, it is armed with as it was then, which makes the two alike.
        let operand = match *self.body.opcode(closure) {
            Opcode::Assume(id) if self.tables.assumptions[id.index()] == assumption => self.body.insts[closure].args[0],
            _ => closure,
        };
        let assumed = self.assume(assumption, Some(operand));
        self.guard_equal(assumed, operand);
        self.callees.insert(assumed, Callee::Function(function));
        assumed
    }

    pub(super) fn assume_plain_arrays(&mut self) {
        self.assume(Assumption::new(AssumptionKind::PlainArrays, ShapeId::NONE), None);
    }
}
