//! What each op becomes: the simple ones here, the rest in the files for their kind.

use ingot_abi::operations::MAX_INLINE_ALLOCATION;
use ingot_ir::ops::{Constant, FunctionId, Key, Op, Operand, Reg, RuntimeOp, SlotId, Terminator, Test};
use ingot_ir::ssa::{Allocation, Entry, Location, Member, Opcode, Rep, Static, Value};

use super::paths::Otherwise;
use super::{Builder, Callee, Item};
use crate::constants::Contents;
use crate::evidence::natives::Owner;
use crate::evidence::numbers;
use crate::evidence::types::{Kinds, Type};

/// The most values in a cell that is allocated inline.
pub(super) const MAX_INLINE_VALUES: usize = MAX_INLINE_ALLOCATION / 8 - 8;

impl Builder<'_> {
    /// The operand as it is, which may be an unfinished object.
    pub(super) fn peek(&mut self, operand: impl Into<Operand>) -> Item {
        match operand.into() {
            Operand::Reg(register) => self.register(register),
            Operand::Constant(constant) => self.constant(constant),
        }
    }

    /// The operand, for any use.
    pub(super) fn read(&mut self, operand: impl Into<Operand>) -> Item {
        let item = self.peek(operand);
        Item { value: self.finished(item.value), ..item }
    }

    pub(super) fn read_all(&mut self, operands: &[Operand]) -> Vec<Item> {
        operands.iter().map(|&operand| self.read(operand)).collect()
    }

    pub(super) fn read_tagged(&mut self, operand: impl Into<Operand>) -> Value {
        let item = self.read(operand);
        self.tagged(item.value)
    }

    /// Returns the op's result, if it has one.
    pub(super) fn op(&mut self, op: &Op) -> Option<Item> {
        Some(match *op {
            Op::Move { src, .. } => self.peek(src),
            Op::Runtime { op, ref args, .. } => self.operation(op, args),
            Op::Catch { .. } => unreachable!("no path leads to a handler"),
            Op::CheckInitialized { value, .. } => {
                let value = self.peek(value).value;
                let is_initialized = self.is_not_hole(value);
                self.guard(is_initialized);
                return None;
            }
            Op::Annotate { value, .. } => {
                let item = self.register(value);
                if item.ty.is_unknown() && self.body.rep(item.value) == Rep::Tagged {
                    self.set(value, self.expected(item.value));
                }
                return None;
            }
            Op::LoadSlot { dst, slot } => self.load_slot(dst, slot),
            Op::StoreSlot { slot, value } => {
                let (address, value) = (self.body.address(Static::Slot(slot)), self.read(value).value);
                let word = if self.known.integer_slots.contains(slot) && self.evident_integer(value).is_some() {
                    let integer = self.convert(value, Rep::Integer);
                    self.emit(Opcode::Pack, &[integer], Rep::Tagged)
                } else {
                    self.tagged(value)
                };
                self.store(Member::word(Location::Slot(slot), 0), address, word);
                return None;
            }
            Op::LoadCapture { index, .. } => {
                let closure = self.register(Reg::CALLEE).value;
                let value = match self.body.as_allocation(closure) {
                    Some(_) => self.body.insts[closure].args[2 + index as usize],
                    None => self.load(Member::capture(index as usize), closure, Rep::Tagged),
                };
                self.expected(value)
            }
            Op::NewBinding { value, .. } => {
                let value = self.read_tagged(value);
                let binding = self.emit(Opcode::Allocate(Allocation::Binding), &[value], Rep::Tagged);
                self.expected(binding)
            }
            Op::LoadBinding { binding, .. } => {
                let binding = self.register(binding);
                let value = self.load(Member::BINDING, binding.value, Rep::Tagged);
                let value = if self.holds_doubles(binding.ty) { self.convert(value, Rep::Float) } else { value };
                self.expected(value)
            }
            Op::StoreBinding { binding, value } => {
                let (binding, value) = (self.register(binding), self.read(value));
                let value = if self.holds_doubles(binding.ty) && self.is_unboxed_number(value) {
                    let number = self.convert(value.value, Rep::Float);
                    self.emit(Opcode::Box, &[number], Rep::Tagged)
                } else {
                    self.tagged(value.value)
                };
                self.store_in_cell(Member::BINDING, &[binding.value], value);
                return None;
            }
            Op::GetGlobal { name, optional, .. } => {
                let native =
                    self.known.evidence.native(Owner::Global, name).filter(|_| self.facts().result.has_objects());
                let value = match native {
                    Some(native) => self.native_value(native),
                    None => {
                        let args =
                            [self.body.tagged(Constant::String(name)), self.int(optional.into()), self.new_cache()];
                        self.runtime(RuntimeOp::GetGlobal, &args)
                    }
                };
                self.expected(value)
            }
            Op::GetProperty { object, key, .. } => match self.read_unfinished(object, key) {
                Some(field) => self.expected(field),
                None => {
                    let receiver = self.read_receiver(object);
                    self.binary_property(object, receiver, key).unwrap_or_else(|| self.get_property(receiver, key))
                }
            },
            Op::SetProperty { object, key, value, strict } => {
                self.put_property(object, key, value, Some(strict));
                return None;
            }
            Op::DefineProperty { object, key, value } => {
                self.put_property(object, key, value, None);
                return None;
            }
            Op::NewClosure { function, ref captures, .. } => self.new_closure(function, captures),
            Op::NewArray { ref elements, kind, .. } => self.array_literal(elements, kind),
            Op::NewObject { shape, .. } => {
                self.object_literal(&op.operands(), shape.expect("every literal has a shape"))
            }
            Op::OpenObject { shape, .. } => self.open_object(shape),
            Op::FinishObject { object, shape } => {
                self.finish_object(object, shape);
                return None;
            }
            Op::Call { callee, this, ref args, text, .. } => {
                let (callee, this, args) = (self.read(callee), self.read(this), self.read_all(args));
                self.call(callee, this, &args, text)
            }
            Op::Construct { callee, new_target, ref args, text, .. } => {
                let args = self.read_all(args);
                self.construct(callee, new_target, &args, text)
            }
            Op::Iterate { state, iterable, text, .. } => self.iterate(state, iterable, text),
            Op::IterateElement { source, state, .. } => self.iterate_element(source, state),
        })
    }

    /// Whether a binding holds numbers that are often no Smis. Storing them all as doubles saves a branch that is hard to predict.
    fn holds_doubles(&self, binding: Type) -> bool {
        let evidence = self.known.evidence;
        let mut contents = evidence.origins(binding).map(|(object, _)| evidence.ty(evidence.objects[object].contents));
        binding.has_objects()
            && contents.all(|ty| {
                ty.is(Kinds::NUMBER) && (ty.may_be(Kinds::FRACTION) || ty.magnitude > 31 && !ty.may_be(Kinds::NEGATIVE))
            })
    }

    fn load_slot(&mut self, dst: Reg, slot: SlotId) -> Item {
        let (point, initializer) = (self.frame().point, self.known.initializers[slot]);
        let block = &self.function().blocks[point.block];
        // A constant that is in use has been initialised, unless this body is what does that, or asks whether it has.
        let asks =
            matches!(block.terminator.item, Terminator::Branch { test: Test::Hole, value, .. } if value == dst.into());
        let may_store = |function: FunctionId| {
            !self.known.program.functions[function].runs_once
                || (function == self.body.function && !matches!(self.body.entry, Entry::Loop(_)))
        };
        let is_fixed = !asks && initializer.is_some_and(|initializer| !may_store(initializer.function));
        let address = self.body.address(Static::Slot(slot));
        let value = self.load(
            Member::word(if is_fixed { Location::Immutable } else { Location::Slot(slot) }, 0),
            address,
            Rep::Tagged,
        );
        if self.known.integer_slots.contains(slot) {
            let integer = self.emit(Opcode::Unpack, &[value], Rep::Integer);
            return self.expected(integer);
        }
        if let Some(Contents::Closure(function)) = initializer.and_then(|initializer| initializer.contents) {
            self.callees.insert(value, Callee::Function(function));
        }
        self.expected(value)
    }

    fn new_closure(&mut self, function: FunctionId, captures: &[Operand]) -> Item {
        let mut args = vec![self.body.address(Static::Function(function))];
        let is_inline = captures.len() <= MAX_INLINE_VALUES;
        args.extend(is_inline.then(|| self.int(captures.len() as i64)));
        args.extend(captures.iter().map(|&capture| self.read_tagged(capture)));
        let closure = if is_inline {
            self.emit(Opcode::Allocate(Allocation::Closure(function)), &args, Rep::Tagged)
        } else {
            self.runtime(RuntimeOp::NewClosure, &args)
        };
        self.callees.insert(closure, Callee::Function(function));
        self.expected(closure)
    }

    fn operation(&mut self, op: RuntimeOp, operands: &[Operand]) -> Item {
        use RuntimeOp::*;
        if let Some(result) = self.operation_on_unfinished(op, operands) {
            return result;
        }
        let args = self.read_all(operands);
        let special = match op {
            _ if numbers::is_arithmetic(op) => Some(self.binary(op, args[0], args[1])),
            _ if numbers::as_binary(op).is_some() => Some(self.unary_operator(op, args[0])),
            Less | LessEqual | Greater | GreaterEqual => Some(self.relational(op, args[0], args[1])),
            StrictEqual => Some(boolean(self.strict_equal(args[0], args[1]))),
            LooseEqual => Some(self.loose_equal(args[0], args[1])),
            Not => {
                let truthy = self.truthy(args[0].value);
                Some(boolean(self.not(truthy)))
            }
            IsObject => Some(boolean(self.is_object(args[0].value))),
            SloppyThis if args[0].ty.has_objects() => {
                let is_object = self.is_object(args[0].value);
                Some(self.choose(is_object, Otherwise::Rarely, |_| args[0], |builder| builder.general(op, &args)))
            }
            ToText | ToKey => self.already_text(args[0]),
            InstanceOf => self.instance_of(args[0], args[1]),
            HasElement if let Some(key) = self.constant_key(args[0]) => Some(self.has_property(key, args[0], args[1])),
            HasElement => self.has_element(args[0], args[1]),
            GetElement if let Some(key) = self.constant_key(args[1]) => {
                let result = self.get_property(args[0], key);
                if let Key::Name(name) = key {
                    self.registered_as.insert(result.value, name);
                }
                Some(result)
            }
            GetElement | SetElement if self.may_be_fixed_symbol(args[1]) => Some(self.access_by_symbol(op, &args)),
            GetElement => self.get_from_record(args[0], args[1]).or_else(|| Some(self.get_element(args[0], args[1]))),
            SetElement if let Some(done) = self.set_in_record(&args) => Some(done),
            SetElement | DefineElement => Some(self.set_element(op, &args)),
            Append => {
                self.lists.remove(&args[0].value);
                (operands[1] != Operand::HOLE)
                    .then(|| self.push(args[0], args[1], |builder| builder.general(op, &args)))
            }
            AppendSpread => self.spread_for_call(operands, &args),
            CallList => self.call_spread(&args),
            ArgumentsFor if operands[2] == Operand::UNDEFINED && self.is_unboxed_number(args[3]) => {
                // Only an integer is sure to be no key of `Array.prototype`.
                self.convert(args[3].value, Rep::Integer);
                self.assume_plain_arrays();
                Some(args[0])
            }
            GetParent => self.parent(args[0]),
            GetSuper => self.super_method(args[0], args[1]),
            ConvertArray => Some(self.convert_array(&args)),
            IterateClose => self.close_indexed(args[1]).or_else(|| Some(self.close_any(&args))),
            ConstructList => self.construct_forwarding(operands),
            _ => None,
        };
        special.unwrap_or_else(|| self.general(op, &args))
    }
}

pub(super) fn boolean(value: Value) -> Item {
    Item { value, ty: Type::BOOLEAN }
}
