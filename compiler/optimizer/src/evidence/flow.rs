//! Flow through the registers of one function.

use std::collections::BTreeSet;

use foldhash::HashMap;
use ingot_abi::frame::{FIRST_PARAMETER, FunctionKind, Suspension};
use ingot_ir::ops::{
    Annotation, Block, BlockId, Constant, Function, FunctionId, Key, Op, Operand, Reg, Terminator, Test,
};
use ingot_ir::ssa::Point;

use super::narrowing::Narrowing;
use super::objects::{Origin, Step};
use super::types::{Kinds, Type};
use super::{Analysis, FunctionFacts, OpFacts};
use crate::cfg::Cfg;
use crate::constructors::Construction;
use crate::profile::Place;

/// Longer array literals are not taken for tuples.
const MAX_TUPLE: usize = 8;

/// The types of the registers at a point.
pub(super) struct Frame(Vec<Type>);

impl Frame {
    pub(super) fn get(&self, operand: impl Into<Operand>) -> Type {
        match operand.into() {
            Operand::Reg(register) => self.0[register.index()],
            Operand::Constant(constant) => Type::constant(constant),
        }
    }

    pub(super) fn all(&self, operands: &[Operand]) -> Vec<Type> {
        operands.iter().map(|&operand| self.get(operand)).collect()
    }

    fn set(&mut self, register: Reg, ty: Type) {
        self.0[register.index()] = ty;
    }
}

/// A branch on a property of the object in a register.
struct UnionTest {
    register: Reg,
    ty: Type,
    key: Key,
    narrowing: Narrowing,
    /// Whether the test is reached even if the register holds no object.
    is_optional: bool,
}

struct Walk<'a> {
    cfg: &'a Cfg,
    facts: FunctionFacts,
    frame: Frame,
    /// The ranks of the blocks whose entry has grown.
    pending: BTreeSet<usize>,
    /// What is left of a union at each later test of a `switch`, where its register may be dead.
    unions: HashMap<BlockId, (Reg, Type)>,
}

impl Analysis<'_> {
    pub(super) fn analyze(&mut self, id: FunctionId) {
        let (function, cfg) = (&self.input.program.functions[id], &self.input.cfgs[id]);
        self.site = (id, Point::start(Function::ENTRY));
        if function.signature.kind.is_constructor() && self.constructions[id].is_none() {
            self.constructions[id] = Some(Construction::guess(function, cfg));
        }
        let frame = self.first_frame(id, function);
        let mut walk =
            Walk { cfg, facts: FunctionFacts::default(), frame, pending: BTreeSet::new(), unions: HashMap::default() };
        self.flow_to(&mut walk, Function::ENTRY);
        while let Some(rank) = walk.pending.pop_first() {
            let block = cfg.graph.order[rank];
            for (register, &ty) in cfg.live_in(block).iter().zip(walk.facts.entries[block].iter().flatten()) {
                walk.frame.set(register, ty);
            }
            self.block(&mut walk, function, block);
        }
        walk.facts.calls = std::mem::take(&mut self.calls);
        self.evidence.functions[id] = Some(walk.facts);
    }

    fn first_frame(&mut self, id: FunctionId, function: &Function) -> Frame {
        let signature = function.signature;
        let mut frame = Frame(vec![Type::UNDEFINED; function.registers as usize]);
        for (cell, index) in self.interface(id).parameters.clone().into_iter().zip(0..) {
            let ty = self.read(cell);
            let ty = self.observed(Place::Parameter(Reg(index)), ty);
            let read = if ty.may_be(Kinds::ABSENT) { self.parameter_number(id, Reg(index)) } else { 0 };
            frame.set(Reg(index), Type { read, ..ty });
        }
        frame.set(Reg::CALLEE, self.type_of(Origin::Closure(id)));
        for register in FIRST_PARAMETER + signature.parameters..signature.suspension_register() {
            frame.set(Reg(register), self.type_of(Origin::Arguments(id)));
        }
        frame
    }

    fn flow_to(&mut self, walk: &mut Walk, block: BlockId) {
        let arriving = walk.cfg.live_in(block).iter().map(|register| walk.frame.get(register));
        let grew = match &mut walk.facts.entries[block] {
            Some(entry) => entry.iter_mut().zip(arriving).fold(false, |grew, (old, new)| {
                let joined = self.join(*old, new);
                std::mem::replace(old, joined) != joined || grew
            }),
            entry @ None => entry.replace(arriving.collect()).is_none(),
        };
        if grew {
            walk.pending.insert(walk.cfg.graph.rank(block));
        }
    }

    fn block(&mut self, walk: &mut Walk, function: &Function, id: BlockId) {
        let block = &function.blocks[id];
        walk.facts.ops[id].clear();
        for index in 0..=block.ops.len() {
            self.site.1 = Point { block: id, index: index as u32 };
            self.facts = OpFacts::default();
            let op = block.ops.get(index).map(|op| &op.item);
            if let Some(handler) = block.handler.filter(|_| op.map_or(block.terminator.item.may_throw(), Op::may_throw))
            {
                self.flow_to(walk, handler);
            }
            match op {
                Some(op) => {
                    let result = self.op(op, &mut walk.frame);
                    self.facts.result = self.observed(Place::Result(self.site.1), result);
                    op.result().into_iter().for_each(|dst| walk.frame.set(dst, self.facts.result));
                }
                None => self.terminator(walk, function, block),
            }
            walk.facts.ops[id].push(self.facts);
        }
    }

    /// Returns the type of the op's result.
    fn op(&mut self, op: &Op, frame: &mut Frame) -> Type {
        let site = self.site;
        match *op {
            Op::Move { src, .. } => return frame.get(src),
            Op::Runtime { op, ref args, .. } => return self.operation(op, args, frame),
            Op::Catch { .. } => return Type::UNKNOWN,
            Op::CheckInitialized { .. } | Op::FinishObject { .. } => {}
            Op::Annotate { value, annotation } => {
                self.facts.result = self.annotated(frame.get(value), annotation);
                frame.set(value, self.facts.result);
                return self.facts.result;
            }
            Op::LoadSlot { slot, .. } => {
                let cell = self.slot(slot);
                return self.read(cell);
            }
            Op::StoreSlot { slot, value } => {
                let cell = self.slot(slot);
                self.write(cell, frame.get(value));
            }
            Op::LoadCapture { index, .. } => {
                let cell = self.interface(site.0).captures[index as usize];
                return self.read(cell);
            }
            Op::NewBinding { value, .. } => {
                let binding = self.type_of(Origin::Binding(site));
                self.write_contents(binding, frame.get(value));
                return binding;
            }
            Op::LoadBinding { binding, .. } => return self.contents(frame.get(binding)),
            Op::StoreBinding { binding, value } => self.write_contents(frame.get(binding), frame.get(value)),
            Op::GetGlobal { name, .. } => return self.global(name),
            Op::GetProperty { object, key, .. } => {
                let receiver = self.observed_receiver(frame.get(object));
                let ty = self.get_property(receiver, key);
                let ty = self.guess_binary_method(ty, key).unwrap_or(ty);
                return if ty.may_be(Kinds::STRING | Kinds::BOOLEAN) {
                    Type { read: self.site_number(), ..ty }
                } else {
                    ty
                };
            }
            Op::SetProperty { object, key, value, .. } => {
                let receiver = self.observed_receiver(frame.get(object));
                self.set_property(receiver, key, frame.get(value), false)
            }
            Op::DefineProperty { object, key, value } => {
                self.record_step(frame.get(object), Step::Key(key));
                self.set_property(frame.get(object), key, frame.get(value), true);
            }
            Op::NewClosure { function, ref captures, .. } => {
                self.evidence.made_at[function] = Some(site);
                for (cell, &capture) in self.interface(function).captures.clone().into_iter().zip(captures) {
                    self.write(cell, frame.get(capture));
                }
                return self.type_of(Origin::Closure(function));
            }
            Op::NewArray { ref elements, .. } => {
                let mut elements = frame.all(elements);
                // Only tagged elements can hold a hole.
                for (ty, _) in elements.iter_mut().zip(op.operands()).filter(|&(_, operand)| operand == Operand::HOLE) {
                    *ty = Type::UNDEFINED;
                }
                return self.new_tuple(Origin::Array(site), &elements);
            }
            Op::NewObject { ref properties, .. } => {
                let object = self.object(Origin::Literal(site));
                for &(name, value) in properties {
                    self.write_field(object, Key::Name(name), frame.get(value), true);
                    if let Operand::Constant(constant) = value {
                        self.evidence.objects[object].fields[&Key::Name(name)].tag = Some(constant);
                    }
                }
                return self.type_of(Origin::Literal(site));
            }
            Op::OpenObject { .. } => return self.type_of(Origin::Literal(site)),
            Op::Call { callee, this, ref args, .. } => {
                if let [Operand::Constant(Constant::String(name)), function, ..] = args[..]
                    && let Some(function) = self.evidence.only_function(frame.get(function))
                {
                    self.evidence.registered.entry(name).or_default().insert(function);
                }
                return self.call(frame.get(callee), frame.get(this), &frame.all(args), None);
            }
            Op::Construct { callee, new_target, ref args, .. } => {
                let new_target = (callee != new_target).then(|| frame.get(new_target));
                return self.construct(frame.get(callee), new_target, &frame.all(args), None);
            }
            Op::Iterate { state, iterable, .. } => {
                let source = frame.get(iterable);
                frame.set(state, Type::UNKNOWN);
                return source;
            }
            Op::IterateElement { source, position, .. } => {
                let element = self.iterated(frame.get(source), Some(position as usize));
                return self.maybe_absent(element);
            }
        }
        Type::NONE
    }

    /// An array whose elements are known by position.
    pub(super) fn new_tuple(&mut self, origin: Origin, elements: &[Type]) -> Type {
        let array = self.object(origin);
        let (contents, rest) = (self.evidence.objects[array].contents, self.evidence.objects[array].keys);
        for (index, &ty) in elements.iter().enumerate() {
            if elements.len() > MAX_TUPLE {
                self.write(rest, ty);
                continue;
            }
            if index == self.evidence.objects[array].positions.len() {
                let cell = self.new_cell();
                self.forward(cell, contents);
                self.evidence.objects[array].positions.push(cell);
            }
            self.write(self.evidence.objects[array].positions[index], ty);
        }
        self.type_of(origin)
    }

    /// An annotation adds a guess where flow has lost track. It rules nothing out, so one that lies costs no exit.
    fn annotated(&mut self, ty: Type, annotation: Annotation) -> Type {
        let claimed = match annotation {
            _ if !ty.may_be(Kinds::UNKNOWN) => return ty,
            Annotation::Number if !ty.may_be(Kinds::NUMBER) => self.maybe_whole(Type::FLOAT),
            Annotation::String => Type::STRING,
            Annotation::TypedArray(kind) => self.type_of(Origin::TypedArray(kind)),
            Annotation::Number | Annotation::Boolean | Annotation::Array => return ty,
        };
        self.join(ty, claimed)
    }

    fn terminator(&mut self, walk: &mut Walk, function: &Function, block: &Block) {
        let id = self.site.0;
        match block.terminator.item {
            Terminator::Jump(target) => self.flow_to(walk, target),
            Terminator::Branch { test, value, then, otherwise } => {
                if test != Test::Hole {
                    self.note_tested(walk.frame.get(value));
                }
                let narrowing = Narrowing::of(block, &self.input.program.strings);
                let before = narrowing.map(|narrowing| (narrowing, walk.frame.get(narrowing.register)));
                // A switch on a tag waits for the objects, or it would seem to fall through all its cases.
                if before
                    .is_some_and(|(narrowing, ty)| narrowing.compares_text() && ty.kinds.is_empty() && ty.is_none())
                {
                    return;
                }
                let union = before.and_then(|(narrowing, ty)| self.tested_union(narrowing, ty, walk));
                for (target, answer) in [(then, true), (otherwise, false)] {
                    if let Some((narrowing, ty)) = before {
                        walk.frame.set(narrowing.register, narrowing.apply(ty, answer));
                    }
                    if let Some(union) = &union {
                        let members = self.members_answering(union, answer);
                        if members.is_none() {
                            continue;
                        }
                        walk.frame.set(union.register, members);
                        let left = (union.register, members);
                        if walk.cfg.graph.predecessors[target].len() == 1
                            && walk.unions.insert(target, left) != Some(left)
                        {
                            walk.pending.insert(walk.cfg.graph.rank(target));
                        }
                    }
                    self.flow_to(walk, target);
                }
            }
            Terminator::IterateNext { dst, source, body, done, .. } => {
                self.flow_to(walk, done);
                let element = self.iterated(walk.frame.get(source), None);
                self.facts.result = self.observed(Place::Result(self.site.1), element);
                walk.frame.set(dst, self.facts.result);
                self.flow_to(walk, body);
            }
            Terminator::Return(value) => {
                let ty = walk.frame.get(value);
                let result = self.interface(id).result;
                if self.read(result).may_be(Kinds::ABSENT) && self.results_tested.contains(id) {
                    self.note_tested(ty);
                }
                let ty = if function.signature.kind == FunctionKind::Async { self.awaited(ty) } else { ty };
                self.write_exactly(result, Type { read: 0, ..ty });
            }
            Terminator::Throw(value) => self.escape(walk.frame.get(value)),
            Terminator::Suspend { why, value, resume } => {
                let (ty, generator) = (walk.frame.get(value), self.type_of(Origin::Generator(id)));
                self.facts.result = match why {
                    Suspension::Start => Type::UNDEFINED,
                    Suspension::Await => self.awaited(ty),
                    Suspension::Yield => {
                        self.write_contents(generator, ty);
                        Type::UNKNOWN
                    }
                    Suspension::Delegate | Suspension::Follow => {
                        self.write_contents(generator, Type::UNKNOWN);
                        Type::UNKNOWN
                    }
                };
                // A rejection sends anything, but goes straight to a `throw`.
                walk.frame.set(Reg(function.signature.sent_register()), self.facts.result);
                walk.frame.set(Reg(function.signature.mode_register()), Type::natural(2));
                self.flow_to(walk, resume);
            }
        }
    }

    /// The key and the receiver of the property that a value of this type has been read from.
    pub(super) fn read_from(&self, ty: Type) -> Option<(Key, Operand)> {
        let (function, point) = self.sites[(ty.read as usize).checked_sub(1)?];
        match self.input.program.functions[function].blocks[point.block].ops.get(point.index as usize)?.item {
            Op::GetProperty { key, object, dst } if object != dst.into() => Some((key, object)),
            Op::GetProperty { key, .. } => Some((key, Operand::UNDEFINED)),
            _ => None,
        }
    }

    /// Recognises a test of the property that tells the members of a union apart.
    fn tested_union(&self, narrowing: Narrowing, tested: Type, walk: &Walk) -> Option<UnionTest> {
        let ((key, object), block) = (self.read_from(tested)?, self.site.1.block);
        let register = object.register()?;
        let is_read_here = self.sites[tested.read as usize - 1].1.block == block;
        let ty = if is_read_here || walk.cfg.live_in(block).contains(register) {
            walk.frame.get(register)
        } else {
            walk.unions.get(&block).filter(|&&(other, _)| other == register)?.1
        };
        let union = UnionTest { register, ty, key, narrowing, is_optional: tested.may_be(Kinds::UNDEFINED) };
        let has_tag =
            |&object: &_| self.evidence.objects[object].fields.get(&key).is_some_and(|field| field.tag.is_some());
        self.evidence.sets.members(union.ty).iter().any(has_tag).then_some(union)
    }

    fn members_answering(&self, union: &UnionTest, answer: bool) -> Type {
        let may_answer = |&object: &_| {
            let tag = self.evidence.objects[object]
                .fields
                .get(&union.key)
                .filter(|field| !field.assigned)
                .and_then(|field| field.tag);
            tag.and_then(|tag| union.narrowing.answer_for(tag)).is_none_or(|given| given == answer)
        };
        let members: Vec<_> = self.evidence.sets.members(union.ty).iter().copied().filter(may_answer).collect();
        let others = if union.is_optional { union.ty } else { union.ty.only(Kinds::UNKNOWN) };
        Type { objects: self.evidence.sets.of(&members).objects, ..others }
    }

    fn awaited(&mut self, ty: Type) -> Type {
        let mut result = Type { objects: super::types::SetId::EMPTY, ..ty.settled() };
        for (object, origin) in self.members(ty) {
            let value = match origin {
                Origin::Promise(function) => {
                    let cell = self.interface(function).result;
                    self.read(cell).settled()
                }
                _ => self.evidence.sets.of(&[object]),
            };
            result = self.join(result, value);
        }
        result
    }

    /// The result of a read that gives `undefined` past the end.
    pub(super) fn maybe_absent(&mut self, ty: Type) -> Type {
        let read = self.site_number();
        let tested = self.tested.contains(&read);
        self.facts.tolerant = tested || self.compared.contains(&read);
        Type { read, ..ty.with(if tested { Kinds::UNDEFINED } else { Kinds::ABSENT }) }
    }

    /// The program asks whether a value of this type is there.
    pub(super) fn note_tested(&mut self, ty: Type) {
        if ty.may_be(Kinds::ABSENT) && ty.read != 0 && self.tested.insert(ty.read) {
            self.enqueue(self.site.0);
            // If it is a parameter, the callers read past the end. They all read the result.
            let result = self.interface(self.site.0).result;
            self.evidence.cells[result].readers.clone().into_iter().for_each(|caller| self.enqueue(caller));
        }
    }

    pub(super) fn note_compared(&mut self, ty: Type) {
        if ty.may_be(Kinds::ABSENT) && ty.read != 0 && self.compared.insert(ty.read) {
            self.enqueue(self.site.0);
        }
    }

    /// A number that this site makes, which is an integer if an earlier round saw it used as an index.
    pub(super) fn maybe_whole(&mut self, ty: Type) -> Type {
        self.facts.whole = self.whole.contains(&self.site);
        let exact = ty.without(Kinds::INEXACT | Kinds::NEGATIVE_ZERO).with(Kinds::INTEGER);
        if self.facts.whole { exact } else { Type { guess: self.site_number(), ..exact.with(Kinds::MAYBE_WHOLE) } }
    }

    pub(super) fn note_index(&mut self, ty: Type) {
        if ty.may_be(Kinds::MAYBE_WHOLE) && !ty.may_be(Kinds::FRACTION) && ty.guess != 0 {
            self.used_as_index.insert(ty.guess);
        }
    }
}
