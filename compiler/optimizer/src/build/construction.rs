//! Literals and `new`.
//!
//! An object that is built in steps is at first *unfinished*: a deferred value that lists the fields
//! so far. Each step puts a new such value in the registers that held the last. The object is
//! allocated, in its final shape, when anything else is done with it.

use ingot_abi::frame::FunctionKind;
use ingot_abi::program::AssumptionKind;
use ingot_ir::ops::{BlockId, Constant, FunctionId, Key, Operand, Reg, RuntimeOp, StaticShapeId, StringId, Terminator};
use ingot_ir::shape_id;
use ingot_ir::ssa::{Allocation, Comparison, Entry, Member, Opcode, Rep, Static, Value};

use super::calls::Invocation;
use super::ops::{MAX_INLINE_VALUES, boolean};
use super::paths::{Cases, Otherwise, add_case};
use super::{Builder, Callee, Item};
use crate::evidence::natives::Model;
use crate::evidence::objects::Step;
use crate::evidence::types::{Kinds, Type};

/// The most ops in the constructors of one class that are inlined.
const MAX_CONSTRUCTOR: usize = 400;

impl Builder<'_> {
    pub(super) fn unfinished(&self, value: Value) -> Option<StaticShapeId> {
        if let Some(Allocation::Unfinished(shape)) = self.body.as_allocation(value) { Some(shape) } else { None }
    }

    /// How far an object is built, if it is unfinished.
    fn progress(&self, value: Value) -> Option<(StaticShapeId, usize)> {
        self.unfinished(value).map(|shape| (shape, self.body.insts[value].args.len()))
    }

    pub(super) fn snapshot(&mut self, shape: StaticShapeId, fields: &[Value]) -> Value {
        self.body.new_inst(Opcode::Allocate(Allocation::Unfinished(shape)), fields, Rep::Tagged)
    }

    fn replace_everywhere(&mut self, old: Value, new: Value) {
        self.env.iter_mut().filter(|item| item.value == old).for_each(|item| item.value = new);
    }

    /// `value` itself, or the object that it becomes if it is unfinished.
    pub(super) fn finished(&mut self, value: Value) -> Value {
        let Some(shape) = self.unfinished(value) else { return value };
        let fields = self.body.insts[value].args.clone();
        if fields.len() < self.known.layouts.shapes[shape].slots.len() {
            self.exit();
            return self.placeholder(Rep::Tagged);
        }
        let object = self.allocate(shape, &fields);
        self.replace_everywhere(value, object);
        object
    }

    fn allocate(&mut self, shape: StaticShapeId, fields: &[Value]) -> Value {
        let slots = &self.known.layouts.shapes[shape].slots;
        let fields: Vec<_> =
            fields.iter().zip(slots).map(|(&field, slot)| self.convert(field, slot.representation.into())).collect();
        self.emit(Opcode::Allocate(Allocation::Object(shape)), &fields, Rep::Tagged)
    }

    /// Exits unless the current path has the same objects unfinished, and as far, as the others that have reached `target`.
    pub(super) fn agree_on_unfinished(&mut self, target: BlockId) {
        let Some(other) = self.frame().pending.get(&target).and_then(|paths| paths.first()) else { return };
        let progress = |item: &Item| self.progress(item.value);
        if !self.env.iter().map(progress).eq(other.env.iter().map(progress)) {
            self.exit();
        }
    }

    fn is_inline(&self, shape: StaticShapeId) -> bool {
        self.known.layouts.shapes[shape].capacity as usize <= MAX_INLINE_VALUES
    }

    fn shape_globals(&mut self, shape: StaticShapeId) -> [Value; 3] {
        [Static::Keys(shape), Static::RawMask(shape), Static::PointerMask(shape)]
            .map(|target| self.body.address(target))
    }

    fn type_built_in(&self, shape: StaticShapeId) -> Type {
        self.known.layouts.first_object_of(shape).map_or(Type::UNKNOWN, |object| self.known.evidence.sets.of(&[object]))
    }

    pub(super) fn object_literal(&mut self, operands: &[Operand], shape: StaticShapeId) -> Item {
        let fields: Vec<_> = self.read_all(operands).into_iter().map(|field| field.value).collect();
        let object = if self.is_inline(shape) {
            self.allocate(shape, &fields)
        } else {
            let mut args = self.shape_globals(shape).to_vec();
            args.extend(fields.into_iter().map(|field| self.tagged(field)));
            self.runtime(RuntimeOp::ConstructLiteral, &args)
        };
        self.expected(object)
    }

    pub(super) fn open_object(&mut self, shape: Option<StaticShapeId>) -> Item {
        let (evidence, layouts) = (self.known.evidence, self.known.layouts);
        let is_settled = |source: Type| evidence.sets.members(source).iter().all(|&object| layouts.shapes_of(object).1);
        let mut steps =
            evidence.origins(self.facts().result).flat_map(|(object, _)| evidence.objects[object].steps.values());
        let is_predictable = steps.all(|step| !matches!(step, Step::Spread(source) if !is_settled(*source)));
        // A suspended coroutine can keep only finished objects.
        if let Some(shape) =
            shape.filter(|&shape| is_predictable && self.is_inline(shape) && self.body.entry != Entry::Coroutine)
        {
            let object = self.snapshot(shape, &[]);
            return self.expected(object);
        }
        let capacity = self.int(ingot_ir::open_capacity(shape.map(|shape| &layouts.shapes[shape])).into());
        Item { value: self.runtime(RuntimeOp::NewObject, &[capacity]), ty: Type::UNKNOWN }
    }

    pub(super) fn finish_object(&mut self, register: Reg, shape: Option<StaticShapeId>) {
        let (object, Some(shape)) = (self.register(register), shape) else { return };
        if self.unfinished(object.value).is_some() {
            self.finished(object.value);
            return;
        }
        let args = [&[object.value], &self.shape_globals(shape)[..]].concat();
        self.runtime(RuntimeOp::FinishObject, &args);
        self.set(register, Item { ty: self.type_built_in(shape).with(Kinds::UNKNOWN), ..object });
    }

    pub(super) fn read_unfinished(&mut self, operand: Operand, key: Key) -> Option<Value> {
        let object = self.peek(operand).value;
        let index = self.known.layouts.shapes[self.unfinished(object)?].position(key)?;
        self.body.insts[object].args.get(index).copied()
    }

    /// Returns whether the object is unfinished and has taken the value.
    pub(super) fn write_unfinished(&mut self, operand: Operand, key: Key, value: Value, defines: bool) -> bool {
        let object = self.peek(operand).value;
        let Some(shape) = self.unfinished(object) else { return false };
        let (layout, mut fields) = (&self.known.layouts.shapes[shape], self.body.insts[object].args.clone());
        let Some(index) = layout.position(key).filter(|&index| index <= fields.len()) else { return false };
        let adds = index == fields.len();
        if matches!(key, Key::Private(_)) && adds != defines {
            return false;
        }
        if let (true, false, Some(constructor)) = (adds, defines, layout.constructor) {
            // Since `new` began, the prototype may have got a setter.
            self.assume_constructor(constructor, shape, self.register(Reg::NEW_TARGET).value);
        }
        let is_placeholder = self.body.as_tagged(value) == Some(Constant::Undefined);
        let value = if is_placeholder { value } else { self.convert(value, layout.slots[index].representation.into()) };
        if adds {
            fields.push(value)
        } else {
            fields[index] = value
        }
        let next = self.snapshot(shape, &fields);
        self.replace_everywhere(object, next);
        true
    }

    /// The operations that leave an object unfinished.
    pub(super) fn operation_on_unfinished(&mut self, op: RuntimeOp, operands: &[Operand]) -> Option<Item> {
        let object = self.peek(*operands.first()?);
        let shape = self.unfinished(object.value)?;
        match op {
            RuntimeOp::SloppyThis => Some(object),
            RuntimeOp::IsObject => Some(boolean(self.body.boolean(true))),
            RuntimeOp::FinishInstance => Some(self.read(operands[0])),
            RuntimeOp::CopyProperties if operands.len() == 2 => Some(self.spread(object.value, shape, operands[1])),
            _ => None,
        }
    }

    fn spread(&mut self, object: Value, shape: StaticShapeId, source: Operand) -> Item {
        let (source, layouts, nothing) = (self.read(source), self.known.layouts, self.undefined());
        let (layout, before) = (&layouts.shapes[shape], self.body.insts[object].args.clone());
        // What each shape's properties do: for each, where it is, how it is held, and where it goes.
        let (mut cases, mut after) = (Cases::new(), None);
        for &from in self.known.evidence.sets.members(source.ty).iter().flat_map(|&origin| layouts.shapes_of(origin).0)
        {
            let named =
                layouts.shapes[from].slots.iter().enumerate().filter(|(_, slot)| matches!(slot.key, Key::Name(_)));
            let moves: Option<Vec<_>> = named
                .map(|(index, slot)| Some((index, slot.key, slot.representation, layout.position(slot.key)?)))
                .collect();
            let length = moves
                .iter()
                .flatten()
                .try_fold(before.len(), |length, &(.., to)| (to <= length).then(|| length.max(to + 1)));
            if let (Some(moves), Some(length)) = (moves, length)
                && *after.get_or_insert(length) == length
            {
                add_case(&mut cases, shape_id(from).0, moves);
            }
        }
        let holder = self.tagged(source.value);
        let copy = |builder: &mut Self| {
            builder.dispatch(
                holder,
                &cases,
                None,
                |builder, _, moves, _| {
                    let mut fields = before.clone();
                    for &(index, key, representation, to) in moves {
                        let value = builder.load(Member::property(key, index), holder, representation.into());
                        let value = builder.convert(value, layout.slots[to].representation.into());
                        if to == fields.len() { fields.push(value) } else { fields[to] = value }
                    }
                    let next = builder.snapshot(shape, &fields);
                    builder.replace_everywhere(object, next);
                    nothing
                },
                |builder| {
                    builder.exit();
                    nothing
                },
            )
        };
        if source.ty.may_be(Kinds::NULLISH | Kinds::BOOLEAN) && after.is_none_or(|length| length == before.len()) {
            let is_cell = self.is_pointer(holder);
            return self.choose(is_cell, Otherwise::Often, copy, |_| nothing);
        }
        copy(self)
    }

    fn assume_constructor(&mut self, function: FunctionId, shape: StaticShapeId, constructor: Value) -> Value {
        self.assume_of_closure(AssumptionKind::Constructor, shape_id(shape), function, constructor)
    }

    /// Whether all the constructors that run for `new` can be inlined, and return nothing of their own.
    fn can_construct_inline(&self, function: FunctionId) -> bool {
        let Some(chain) = self.known.layouts.inline_constructors.get(&function) else { return false };
        let size: usize = chain.iter().map(|&id| self.known.cfgs[id].size).sum();
        let mut returns = self.known.program.functions[chain[0]].blocks.values().map(|block| &block.terminator.item);
        let is_active = |id: &FunctionId| self.frames.iter().filter(|frame| frame.function == *id).count() > 1;
        !returns.any(|terminator| matches!(terminator, Terminator::Return(value) if *value != Operand::UNDEFINED))
            && chain.iter().all(|&id| self.can_inline(id))
            && !chain.iter().any(is_active)
            && size <= MAX_CONSTRUCTOR
            && self.has_room(size / 4)
    }

    pub(super) fn construct(&mut self, callee: Operand, new_target: Operand, args: &[Item], text: StringId) -> Item {
        let (constructor, target) = (self.read(callee), self.read(new_target));
        if let Some(result) = self.construct_inline(constructor, (callee != new_target).then_some(target), args) {
            return result;
        }
        if let (Some(&Callee::Native(native)), [length], true) =
            (self.callees.get(&constructor.value), args, callee == new_target)
            && native.model() == Model::NewArray
            && let Some(integer) = self.evident_integer(length.value)
        {
            let is_valid = self.compare_with(Comparison::Below, integer, u32::MAX.into());
            self.guard(is_valid);
            return self.general(RuntimeOp::NewSizedArray, &[Item { value: integer, ..*length }]);
        }
        let text = self.constant(Constant::String(text));
        let result = self.general(RuntimeOp::Construct, &[&[constructor, target, text], args].concat());
        // The object that `super(...)` returns has no static shape yet.
        if callee == new_target { result } else { Item { ty: Type::UNKNOWN, ..result } }
    }

    /// `new_target` is given for `super(...)`.
    fn construct_inline(&mut self, constructor: Item, new_target: Option<Item>, args: &[Item]) -> Option<Item> {
        let function = self.known.evidence.only_function(constructor.ty)?;
        let callee = self.tagged(constructor.value);
        let mut assumed = None;
        let shape = match new_target {
            None if self.can_construct_inline(function) && !self.is_cold() => {
                let shape = self.known.program.functions[function].instance.filter(|&shape| self.is_inline(shape))?;
                assumed = Some(self.assume_constructor(function, shape, callee));
                shape
            }
            Some(target) if target.value == self.register(Reg::NEW_TARGET).value => {
                let shape = self.frame().instance?;
                let leaf = self.known.layouts.shapes[shape].constructor?;
                self.known.layouts.inline_constructors[&leaf]
                    .windows(2)
                    .any(|pair| pair == [function, self.frame().function])
                    .then_some(())?;
                let (code, expected) =
                    (self.code_of(callee, None, &mut Vec::new()), self.body.address(Static::Function(function)));
                self.guard_equal(code, expected);
                self.assume_constructor(leaf, shape, target.value);
                shape
            }
            _ => return None,
        };
        let this = match self.known.program.functions[function].signature.kind {
            FunctionKind::DerivedConstructor => self.constant(Constant::Hole),
            _ => Item { value: self.snapshot(shape, &[]), ty: self.type_built_in(shape) },
        };
        // The assumed value is the same closure, and is known to be one wherever it is used.
        let callee = assumed.unwrap_or(callee);
        let new_target = new_target.unwrap_or(Item { value: callee, ..constructor });
        Some(self.inline(function, callee, this, args, Invocation::Construct { new_target, shape }))
    }

    /// `super(...args)` in an inlined constructor that does nothing else with its rest parameter.
    pub(super) fn construct_forwarding(&mut self, operands: &[Operand]) -> Option<Item> {
        let args = self.forwarded(operands[2]).filter(|_| operands[0] != operands[1])?;
        let (constructor, target) = (self.read(operands[0]), self.read(operands[1]));
        self.construct_inline(constructor, Some(target), &args)
    }

    /// What `new` or `super(...)` gives when the inlined constructor returns `operand`.
    pub(super) fn constructed(&mut self, operand: Operand) -> Item {
        let is_derived = self.function().signature.kind == FunctionKind::DerivedConstructor;
        let operand = if is_derived { operand } else { Reg::THIS.into() };
        let is_outermost = self.register(Reg::CALLEE).value == self.register(Reg::NEW_TARGET).value;
        let object = if is_outermost { self.read(operand) } else { self.peek(operand) };
        if self.frame().returns.results().any(|other| self.progress(other.value) != self.progress(object.value)) {
            self.exit();
        }
        object
    }
}
