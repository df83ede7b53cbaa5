//! What an instruction comes to, given its arguments and the conditions that are known.

use ingot_abi::value::INTEGER_LIMIT;
use ingot_ir::ops::Constant;
use ingot_ir::ssa::{Arithmetic, Comparison, IntegerOp, Location, Opcode, Rep, UnaryOp, Value};

use super::Walk;

/// Larger constant indexes stay indexes, so that an offset cannot overflow.
const MAX_FOLDED_INDEX: i64 = 1 << 16;

/// What is certain of a tagged value from its definition.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Number,
    Boolean,
    Cell,
    Immediate,
}

impl Walk<'_> {
    /// Returns a value that the instruction equals, having perhaps made the instruction simpler instead.
    pub(super) fn fold(&mut self, value: Value) -> Option<Value> {
        let inst = self.body.insts[value].clone();
        let arg = |index: usize| inst.args[index];
        let answer = match inst.opcode {
            Opcode::Checked(op) | Opcode::IntegerOp(IntegerOp::Exact(op)) => {
                return self.fold_arithmetic(op, arg(0), arg(1));
            }
            Opcode::IntegerOp(op @ (IntegerOp::And | IntegerOp::Or)) => {
                return self.fold_logical(op == IntegerOp::And, arg(0), arg(1));
            }
            Opcode::Unary(UnaryOp::IntegerToFloat) => {
                return self.body.as_integer(arg(0)).map(|integer| self.body.float(integer as f64));
            }
            Opcode::LookUp(ref table) => return self.fold_look_up(table, arg(0)),
            Opcode::Select => return self.truth(arg(0)).map(|truth| arg(if truth { 1 } else { 2 })),
            Opcode::Box | Opcode::BoxCompact => return self.fold_box(value, arg(0)),
            Opcode::Unpack => {
                return (*self.body.opcode(arg(0)) == Opcode::Pack).then(|| self.body.insts[arg(0)].args[0]);
            }
            Opcode::Unbox => return self.fold_unbox(value, arg(0)),
            Opcode::LoadItem(_) | Opcode::StoreItem(_) => return self.fold_index(value),
            Opcode::Barrier(_) => {
                let stored = inst.args[inst.args.len() - 1];
                let is_young =
                    !self.body.opcode(stored).is_constant() && self.form(stored).is_none_or(|form| form == Form::Cell);
                return if is_young { self.fold_index(value) } else { Some(stored) };
            }
            Opcode::Unary(UnaryOp::Not) => !self.truth(arg(0))?,
            Opcode::Compare(comparison) => self.fold_comparison(comparison, arg(0), arg(1))?,
            Opcode::OneOf(ref ids) => self.fold_one_of(ids, arg(0))?,
            Opcode::IsPointer => self.form(arg(0))? == Form::Cell,
            Opcode::IsSmi => (self.form(arg(0))? != Form::Number).then_some(false)?,
            Opcode::IsNumber => self.form(arg(0))? == Form::Number,
            Opcode::Truthy => match self.form(arg(0))? {
                Form::Boolean => return self.fold_unbox_boolean(arg(0)),
                Form::Cell => self.body.as_allocation(arg(0)).map(|_| true)?,
                Form::Immediate => false,
                Form::Number => return None,
            },
            Opcode::StrictEqual if inst.args.iter().any(|&operand| self.is_identity(operand)) => {
                self.body.insts[value].opcode = Opcode::Compare(Comparison::Equal);
                return self.fold(value);
            }
            _ => return None,
        };
        Some(self.body.boolean(answer))
    }

    fn form(&self, value: Value) -> Option<Form> {
        let inst = &self.body.insts[value];
        Some(match inst.opcode {
            Opcode::Tagged(Constant::Number(_)) | Opcode::BoxCompact => Form::Number,
            Opcode::Tagged(Constant::Boolean(_)) => Form::Boolean,
            Opcode::Tagged(Constant::String(_) | Constant::Private(_)) | Opcode::Allocate(_) => Form::Cell,
            Opcode::Tagged(_) => Form::Immediate,
            Opcode::Box if self.body.rep(inst.args[0]) == Rep::Boolean => Form::Boolean,
            Opcode::Box => Form::Number,
            _ => return None,
        })
    }

    /// Whether only the same bits equal the value.
    fn is_identity(&self, value: Value) -> bool {
        matches!(self.form(value), Some(Form::Boolean | Form::Immediate)) || self.body.as_allocation(value).is_some()
    }

    fn fold_arithmetic(&mut self, op: Arithmetic, lhs: Value, rhs: Value) -> Option<Value> {
        let (lhs, rhs) = (self.body.as_integer(lhs)?, self.body.as_integer(rhs)?);
        let result = match op {
            Arithmetic::Add => lhs.checked_add(rhs),
            Arithmetic::Subtract => lhs.checked_sub(rhs),
            Arithmetic::Multiply => lhs.checked_mul(rhs),
        };
        result.filter(|result| (-INTEGER_LIMIT..INTEGER_LIMIT).contains(result)).map(|result| self.body.integer(result))
    }

    fn fold_logical(&mut self, is_and: bool, lhs: Value, rhs: Value) -> Option<Value> {
        if let (Some(lhs), Some(rhs)) = (self.body.as_integer(lhs), self.body.as_integer(rhs)) {
            return Some(self.body.integer(if is_and { lhs & rhs } else { lhs | rhs }));
        }
        let (truth, other) = self.truth(lhs).map(|truth| (truth, rhs)).or(self.truth(rhs).map(|truth| (truth, lhs)))?;
        Some(if truth == is_and { other } else { self.body.boolean(truth) })
    }

    fn fold_comparison(&self, comparison: Comparison, lhs: Value, rhs: Value) -> Option<bool> {
        let (lhs, rhs) = match self.body.rep(lhs) {
            Rep::Float => return None,
            _ if lhs == rhs => (0, 0),
            Rep::Tagged => {
                let (left, right) = (self.form(lhs)?, self.form(rhs)?);
                let is_distinct =
                    |value| self.body.as_tagged(value).is_some() || self.body.as_allocation(value).is_some();
                (left != right || (left != Form::Number && is_distinct(lhs) && is_distinct(rhs))).then_some((0, 1))?
            }
            _ if matches!((self.body.opcode(lhs), self.body.opcode(rhs)), (Opcode::Address(_), Opcode::Address(_))) => {
                (0, 1)
            }
            _ => (self.body.as_integer(lhs)?, self.body.as_integer(rhs)?),
        };
        Some(match comparison {
            Comparison::Equal => lhs == rhs,
            Comparison::NotEqual => lhs != rhs,
            Comparison::Less => lhs < rhs,
            Comparison::LessEqual => lhs <= rhs,
            Comparison::Below => (lhs as u64) < rhs as u64,
        })
    }

    fn fold_one_of(&self, ids: &[u32], shape: Value) -> Option<bool> {
        if let Some(known) = self.body.as_integer(shape) {
            return Some(ids.contains(&(known as u32)));
        }
        let possible = self.possible.map.get(&shape).filter(|_| !ids.is_empty());
        let Some(possible) = possible else { return ids.is_empty().then_some(false) };
        let matching = possible.iter().filter(|id| ids.contains(id)).count();
        (matching == 0 || matching == possible.len()).then_some(matching != 0)
    }

    fn fold_look_up(&mut self, table: &[(u32, u8)], shape: Value) -> Option<Value> {
        let (known, possible) = (self.body.as_integer(shape), self.possible.map.get(&shape));
        let is_possible = |id: u32| {
            known.is_none_or(|known| known == i64::from(id)) && possible.is_none_or(|possible| possible.contains(&id))
        };
        let mut found = table.iter().filter(|&&(id, _)| is_possible(id)).map(|&(_, value)| value);
        let only = found.next().filter(|&first| found.all(|value| value == first))?;
        Some(self.body.integer(only.into()))
    }

    fn fold_box(&mut self, value: Value, unboxed: Value) -> Option<Value> {
        let inner = self.body.insts[unboxed].clone();
        let constant = match inner.opcode {
            Opcode::Integer(integer) => Constant::number(integer as f64),
            Opcode::Float(bits) => Constant::number(f64::from_bits(bits)),
            Opcode::Boolean(boolean) => Constant::Boolean(boolean),
            Opcode::Unary(UnaryOp::IntegerToFloat) if *self.body.opcode(value) == Opcode::BoxCompact => {
                return self.restate(value, Opcode::Box, inner.args[0]);
            }
            _ => return None,
        };
        Some(self.body.tagged(constant))
    }

    /// Makes an instruction another, with one argument.
    fn restate(&mut self, value: Value, opcode: Opcode, arg: Value) -> Option<Value> {
        let inst = &mut self.body.insts[value];
        (inst.state, inst.args) = (inst.state.filter(|_| opcode.is_guard()), smallvec::smallvec![arg]);
        inst.opcode = opcode;
        self.fold(value)
    }

    fn fold_unbox_boolean(&mut self, boxed: Value) -> Option<Value> {
        match self.body.as_tagged(boxed) {
            Some(Constant::Boolean(boolean)) => Some(self.body.boolean(boolean)),
            _ => (self.form(boxed)? == Form::Boolean).then(|| self.body.insts[boxed].args[0]),
        }
    }

    fn fold_unbox(&mut self, value: Value, boxed: Value) -> Option<Value> {
        let (rep, inner) = (self.body.rep(value), self.body.insts[boxed].clone());
        match inner.opcode {
            _ if rep == Rep::Boolean => self.fold_unbox_boolean(boxed),
            Opcode::Tagged(Constant::Number(bits)) | Opcode::Float(bits) if rep == Rep::Integer => {
                ingot_abi::Value::number(f64::from_bits(bits)).as_integer().map(|integer| self.body.integer(integer))
            }
            Opcode::Tagged(Constant::Number(bits)) => Some(self.body.float(f64::from_bits(bits))),
            Opcode::Box | Opcode::BoxCompact | Opcode::Unary(UnaryOp::IntegerToFloat) => {
                match self.body.rep(inner.args[0]) {
                    original if original == rep => Some(inner.args[0]),
                    Rep::Integer => self.restate(value, Opcode::Unary(UnaryOp::IntegerToFloat), inner.args[0]),
                    Rep::Float => self.restate(value, Opcode::Unbox, inner.args[0]),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Turns a constant index into a cell into an offset.
    fn fold_index(&mut self, value: Value) -> Option<Value> {
        let inst = &self.body.insts[value];
        let (Opcode::LoadItem(member) | Opcode::StoreItem(member) | Opcode::Barrier(member)) = inst.opcode else {
            return None;
        };
        let index = self.body.as_integer(inst.args[1]).filter(|index| (0..MAX_FOLDED_INDEX).contains(index));
        let member = member
            .item(index.filter(|_| matches!(member.location, Location::Elements(_) | Location::Property(_)))? as usize);
        let inst = &mut self.body.insts[value];
        inst.opcode = match inst.opcode {
            Opcode::LoadItem(_) => Opcode::Load(member),
            Opcode::StoreItem(_) => Opcode::Store(member),
            _ => Opcode::Barrier(member),
        };
        inst.args.remove(1);
        None
    }
}
