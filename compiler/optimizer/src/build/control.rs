//! Blocks, loops and terminators of ops, and the ways into and out of a body.

use std::rc::Rc;

use ingot_abi::frame::FunctionKind;
use ingot_ir::ops::{self, BlockId, Constant, Function, FunctionId, Reg, RuntimeOp, Test};
use ingot_ir::ssa::{Body, Effort, Entry, Frame, Location, Member, Opcode, Point, Rep, State, Terminator, Value};

use super::convert::Signed;
use super::paths::{Otherwise, Path};
use super::{Builder, Callee, Item, known_or_unknown};
use crate::cfg::Registers;
use crate::evidence::narrowing::Narrowing;
use crate::evidence::types::{Kinds, Type};
use crate::profile::Frequency;

/// A loop's first iteration is built on its own, if the loop and all that it calls weigh no more than this.
/// The guards and loads of that iteration then dominate the loop, and make its own redundant.
const MAX_PEELED: usize = 1000;

fn frame_member(register: Reg) -> Member {
    Member::word(Location::Frame, register.index() * 8)
}

impl Builder<'_> {
    pub(super) fn root(&mut self, function: FunctionId, entry: Entry) {
        self.push_frame(function, None);
        match entry {
            Entry::Direct => {
                let convention = self.known.conventions[function].as_ref().expect("a direct entry has a convention");
                for &(register, rep) in &convention.parameters {
                    let value = self.body.new_parameter(Body::ENTRY, rep);
                    self.receive(Function::ENTRY, register, value);
                }
                self.interpret();
            }
            Entry::Coroutine => {
                self.frame_address = Some(self.body.new_parameter(Body::ENTRY, Rep::Integer));
                let resume = self.body.new_parameter(Body::ENTRY, Rep::Integer);
                self.resume_at(Function::ENTRY);
                self.region(None, &self.cfg().graph.order);
                let default = self.body.new_block(true);
                self.body.blocks[default].terminator = Terminator::Decline;
                let cases = std::mem::take(&mut self.resumptions);
                self.body.blocks[Body::ENTRY].terminator = Terminator::Switch { value: resume, cases, default };
            }
            Entry::Loop(header) => {
                self.frame_address = Some(self.body.new_parameter(Body::ENTRY, Rep::Integer));
                self.load_frame(header);
                self.go_to(header);
                self.whole_loop(self.cfg().graph.loop_at(header).expect("the block is a loop's header"));
            }
        }
    }

    /// Interprets the function of the last frame from its start.
    pub(super) fn interpret(&mut self) {
        self.go_to(Function::ENTRY);
        self.region(None, &self.cfg().graph.order);
    }

    /// The type that evidence expects of a live register at the start of a block.
    fn entry_type(&self, block: BlockId, register: Reg) -> Type {
        let facts = self.known.evidence.functions[self.frame().function].as_ref();
        let types = facts.and_then(|facts| facts.entries[block].as_deref()).unwrap_or_default();
        self.cfg()
            .live_in(block)
            .iter()
            .zip(types)
            .find(|&(live, _)| live == register)
            .map_or(Type::NONE, |(_, &ty)| ty)
    }

    /// Puts a value from outside the body in a register, at the start of a block.
    fn receive(&mut self, block: BlockId, register: Reg, value: Value) {
        // A constructor that is not inlined gets an object that has no static shape yet.
        let constructs =
            self.function().instance.is_some() || self.function().signature.kind == FunctionKind::BaseConstructor;
        let is_unfinished = constructs && register == Reg::THIS && block == Function::ENTRY;
        let ty = if is_unfinished { Type::UNKNOWN } else { known_or_unknown(self.entry_type(block, register)) };
        self.set(register, Item { value, ty });
        if register == Reg::CALLEE {
            self.callees.insert(value, Callee::Function(self.frame().function));
        }
    }

    fn load_frame(&mut self, block: BlockId) {
        let frame = self.frame_address.expect("the body has a baseline frame");
        for register in self.cfg().live_in(block).iter() {
            let value = self.load(frame_member(register), frame, Rep::Tagged);
            self.receive(block, register, value);
        }
        self.move_to(block);
        for register in self.cfg().live_in(block).iter() {
            if !self.register(register).ty.may_be(Kinds::ABSENT) || matches!(self.body.entry, Entry::Loop(_)) {
                self.unbox_register(register);
            }
        }
    }

    fn store_frame(&mut self, registers: &Registers) {
        let frame = self.frame_address.expect("the body has a baseline frame");
        for register in registers.iter().filter(|&register| register > Reg::NEW_TARGET) {
            let value = self.read_tagged(register);
            self.store(frame_member(register), frame, value);
        }
    }

    fn resume_at(&mut self, block: BlockId) {
        let (start, undefined) = (self.body.new_block(false), self.undefined());
        self.resumptions.push((block.as_u32().into(), start));
        self.resume_path(Some(Path { block: start, env: vec![undefined; self.env.len()] }));
        self.load_frame(block);
        self.go_to(block);
    }

    /// Makes states refer to the start of `block`.
    fn move_to(&mut self, block: BlockId) {
        let live = Rc::new([self.cfg().live_in(block).clone()]);
        let frame = self.frame_mut();
        (frame.point, frame.live) = (Point::start(block), live);
    }

    /// Ends the current path at the start of `target`.
    pub(super) fn go_to(&mut self, target: BlockId) {
        self.go_to_narrowed(target, []);
    }

    /// As [`Builder::go_to`], with more known of the types of some registers.
    pub(super) fn go_to_narrowed(&mut self, target: BlockId, narrowed: impl IntoIterator<Item = (Reg, Type)>) {
        if self.is_dead {
            return;
        }
        let (point, live) = (self.frame().point, self.frame().live.clone());
        self.move_to(target);
        let cfg = self.cfg();
        let matters = |&(register, ty): &(Reg, Type)| !ty.is_none() && cfg.live_in(target).contains(register);
        for (register, ty) in narrowed.into_iter().filter(matters) {
            self.set(register, Item { ty, ..self.register(register) });
            if !ty.may_be(Kinds::ABSENT) && self.body.rep(self.register(register).value) == Rep::Tagged {
                self.unbox_register(register);
            }
        }
        let facts = self.known.evidence.functions[self.frame().function].as_ref();
        let frequency = self.known.profile.frequency(self.frame().function, point.block, target);
        // A loop that training never left is left all the same.
        let ends_loop = cfg.graph.loop_of(point.block).is_some_and(|index| !cfg.graph.is_in_loop(target, index));
        let is_ruled_out =
            facts.is_some_and(|facts| facts.entries[target].is_none()) || (frequency == Frequency::Never && !ends_loop);
        self.body.blocks[self.block].cold |=
            frequency == Frequency::Seldom && cfg.graph.predecessors[target].len() == 1;
        let leaves = match self.body.entry {
            Entry::Loop(header) if self.frames.len() == 1 => {
                !cfg.graph.loops_of(target).any(|index| cfg.graph.loops[index].header == header)
            }
            _ => false,
        };
        if leaves {
            self.leave(target);
        } else if is_ruled_out {
            self.exit();
        } else {
            self.add_pending(target);
        }
        let frame = self.frame_mut();
        (frame.point, frame.live) = (point, live);
    }

    fn add_pending(&mut self, target: BlockId) {
        let (cfg, undefined) = (self.cfg(), self.undefined());
        // An exit from an inlined constructor needs its first registers, whether or not its ops do.
        let first = if self.frame().instance.is_some() { Reg::parameter(0) } else { Reg::CALLEE };
        for register in (first.0..self.function().registers).map(Reg) {
            if !cfg.live_in(target).contains(register) {
                self.set(register, undefined);
            } else if cfg.graph.predecessors[target].len() > 1 {
                let settled = self.settle(self.register(register));
                self.set(register, settled);
            }
        }
        self.body.blocks[self.block].cold |= cfg.always_throws(target);
        self.agree_on_unfinished(target);
        if let Some(path) = self.suspend_path() {
            self.frame_mut().pending.entry(target).or_default().push(path);
        }
    }

    fn leave(&mut self, target: BlockId) {
        self.store_frame(self.cfg().live_in(target));
        let (function, point) = (self.frame().function, Point::start(target));
        let frame = Frame { function, point, registers: Vec::new(), result: None, handler: None, constructing: false };
        let state = self.body.states.push(State { frames: vec![frame] });
        self.terminate(Terminator::Leave(state));
    }

    /// Interprets `blocks`, which are those of the loop `within`, or of the whole function.
    fn region(&mut self, within: Option<usize>, blocks: &[BlockId]) {
        let graph = &self.cfg().graph;
        for &block in blocks {
            if graph.loop_of(block) == within {
                self.block(block);
            } else if let Some(inner) = graph.loop_at(block).filter(|&inner| graph.loops[inner].parent == within) {
                self.whole_loop(inner);
            }
        }
    }

    fn take_pending(&mut self, block: BlockId) -> Vec<Path> {
        self.frame_mut().pending.remove(&block).unwrap_or_default()
    }

    fn whole_loop(&mut self, index: usize) {
        let (function, found) = (self.function(), &self.cfg().graph.loops[index]);
        let terminators = || found.blocks.iter().map(|&block| &function.blocks[block].terminator.item);
        // A coroutine is resumed in the middle of such a loop, with new values in all registers.
        let suspends = terminators().any(|terminator| matches!(terminator, ops::Terminator::Suspend { .. }));
        if !suspends && self.is_worth_peeling(index) {
            self.region(Some(index), &found.blocks);
        }
        let entering = self.take_pending(found.header);
        self.merge(entering);
        if self.is_dead {
            return;
        }
        let mut written = Registers::default();
        written.extend(
            found.blocks.iter().flat_map(|&block| &function.blocks[block].ops).flat_map(|op| op.item.written()),
        );
        for terminator in terminators() {
            if let ops::Terminator::IterateNext { dst, state, .. } = *terminator {
                written.extend([dst, state]);
            }
        }
        let live = self.cfg().live_in(found.header);
        self.move_to(found.header);
        live.iter().for_each(|register| _ = self.read(register));
        let changing = live.iter().filter(|&register| suspends || written.contains(register));
        let variables: Vec<_> =
            changing.map(|register| (register, self.loop_variable(found.header, register))).collect();

        let header = self.body.new_block(self.is_cold());
        let is_hoisting = self.cfg().graph.loops[index].is_innermost && self.body.effort != Effort::Frugal;
        let outer_start = std::mem::replace(&mut self.loop_start, is_hoisting.then(|| self.body.insts.next_key()));
        let mut env = self.env.clone();
        // An integer whose zero may be negative goes round the loop beside its sign.
        let is_signed = |rep: Rep, ty: Type| rep == Rep::Float && ty.is(Kinds::INTEGER | Kinds::NEGATIVE_ZERO);
        for &(register, (rep, ty)) in &variables {
            let value = if is_signed(rep, ty) {
                let parts = [(); 2].map(|()| self.body.new_parameter(header, Rep::Integer));
                let value = self.body.new_inst(Opcode::WithSign, &parts, rep);
                self.body.blocks[header].insts.push(value);
                value
            } else if self.is_likely_float(ty) {
                self.likely_parameter(header)
            } else {
                self.body.new_parameter(header, rep)
            };
            env[self.frame().base + register.index()] = Item { value, ty };
        }
        let close = |builder: &mut Self| {
            builder.move_to(found.header);
            let mut args = Vec::new();
            for &(register, (rep, ty)) in &variables {
                let item = builder.read(register);
                if is_signed(rep, ty) {
                    let Signed { integer, sign } = builder.signed(Item { ty, ..item });
                    args.extend([integer, sign.unwrap_or(integer)]);
                } else if builder.is_likely_float(ty) {
                    args.extend(builder.split(item.value).values());
                } else {
                    args.push(builder.convert(item.value, rep));
                }
            }
            let jump = Terminator::Jump(header, args.into_iter().collect());
            let is_entered = !builder.is_dead;
            builder.terminate(jump);
            is_entered
        };
        self.emit(Opcode::LoopEntry, &[], Rep::Nothing);
        if close(self) {
            self.frame_mut().pending.insert(found.header, vec![Path { block: header, env }]);
        }
        self.region(Some(index), &found.blocks);
        for path in self.take_pending(found.header) {
            self.resume_path(Some(path));
            close(self);
        }
        self.loop_start = outer_start;
    }

    /// Whether a value is likely to be the same in each iteration of the innermost loop that is being built.
    pub(super) fn is_invariant(&self, value: Value) -> bool {
        let inst = &self.body.insts[value];
        let is_read = matches!(inst.opcode, Opcode::Load(_) | Opcode::Runtime(ops::RuntimeOp::GetProperty));
        self.loop_start.is_some_and(|start| {
            value < start || inst.opcode.is_constant() || (is_read && self.is_invariant(inst.args[0]))
        })
    }

    fn is_worth_peeling(&self, index: usize) -> bool {
        let (function, graph) = (self.function(), &self.cfg().graph);
        let own: usize = graph.loops[index].blocks.iter().map(|&block| function.blocks[block].ops.len() + 1).sum();
        let facts = self.known.evidence.functions[self.frame().function].iter();
        let calls = facts.flat_map(|facts| &facts.calls).filter(|&&(_, block)| graph.is_in_loop(block, index));
        let weight = calls.map(|&(callee, _)| self.known.weights[callee]).fold(own, usize::saturating_add);
        graph.loops[index].is_innermost
            && weight <= MAX_PEELED
            && self.is_first_choice()
            && self.body.effort != Effort::Frugal
            && !self.is_cold_at(graph.loops[index].header)
    }

    fn is_cold_at(&self, block: BlockId) -> bool {
        self.frame().pending.get(&block).is_none_or(|paths| paths.iter().all(|path| self.body.blocks[path.block].cold))
    }

    /// How many loops enclose the current op, as far as [`Builder::general_paths`] tells them apart.
    pub(super) fn loop_depth(&self) -> usize {
        let loops = |frame: &super::Activation| self.known.cfgs[frame.function].graph.loops_of(frame.point.block);
        self.frames.iter().flat_map(loops).take(self.general_paths.len() - 1).count()
    }

    /// Whether this body runs when all goes well, rather than only after an exit from another.
    pub(super) fn is_first_choice(&self) -> bool {
        !matches!(self.body.entry, Entry::Loop(_)) || self.known.conventions[self.body.function].is_none()
    }

    /// The representation and the type of a register that a loop changes.
    fn loop_variable(&self, header: BlockId, register: Reg) -> (Rep, Type) {
        let entering = self.register(register);
        if let ops::Terminator::IterateNext { source, state, .. } = self.function().blocks[header].terminator.item
            && state == register
            && self.indexed_source(self.register(source).ty).is_some()
        {
            return (Rep::Integer, Type::COUNT);
        }
        let ty = self.known.evidence.sets.join(known_or_unknown(self.entry_type(header, register)), entering.ty);
        // What else an unknown variable has been seen to hold is what the same code is given elsewhere.
        let is_float =
            ty.may_be(Kinds::UNKNOWN) && entering.ty.is(Kinds::NUMBER) && entering.ty.may_be(Kinds::FRACTION);
        let ty = if is_float { ty.only(Kinds::NUMBER | Kinds::UNKNOWN) } else { ty };
        let may_be_hole = self.body.as_tagged(entering.value) == Some(Constant::Hole);
        (if may_be_hole { Rep::Tagged } else { ty.rep() }, ty)
    }

    fn block(&mut self, id: BlockId) {
        let paths = self.take_pending(id);
        self.merge(paths);
        if self.is_dead {
            return;
        }
        let (function, cfg) = (self.function(), self.cfg());
        self.frame_mut().live = cfg.live_throughout(function, id).into();
        self.frame_mut().point = Point::start(id);
        for op in &function.blocks[id].ops {
            let (result, tolerant) = (self.op(&op.item), self.facts().tolerant);
            if self.is_dead {
                return;
            }
            let next = self.frame().point.next();
            self.frame_mut().point = next;
            if let (Some(dst), Some(result)) = (op.item.result(), result) {
                self.set(dst, result);
                let is_tested = tolerant && result.ty.may_be(Kinds::ABSENT);
                if self.frame().live[next.index as usize].contains(dst)
                    && !is_tested
                    && !matches!(op.item, ops::Op::Move { .. })
                {
                    self.unbox_eagerly(dst);
                }
            }
        }
        if !self.is_dead {
            self.terminator(&function.blocks[id]);
        }
    }

    fn terminator(&mut self, block: &ops::Block) {
        match block.terminator.item {
            ops::Terminator::Jump(target) => self.go_to(target),
            ops::Terminator::Branch { test, value, then, otherwise } => {
                let tested = self.peek(value).value;
                let condition = self.test(test, tested);
                let narrowing = Narrowing::of(block, &self.known.program.strings);
                let narrowed = |builder: &Self, answer| {
                    narrowing.map(|found| (found.register, found.apply(builder.register(found.register).ty, answer)))
                };
                let rest = self.fork(condition, Otherwise::Often);
                self.go_to_narrowed(then, narrowed(self, true));
                self.resume_path(rest);
                self.go_to_narrowed(otherwise, narrowed(self, false));
            }
            ops::Terminator::IterateNext { dst, source, state, body, done } => {
                self.iterate_next(dst, source, state, body, done)
            }
            ops::Terminator::Return(value) if self.frames.len() > 1 => self.return_inlined(value),
            ops::Terminator::Return(value) => {
                let item = self.read(value);
                let rep = self.known.conventions[self.body.function]
                    .as_ref()
                    .map_or(Rep::Tagged, |convention| convention.result);
                let result = self.convert(item.value, rep);
                self.terminate(Terminator::Return(result));
            }
            ops::Terminator::Throw(value) => {
                let exception = self.read(value);
                self.general(RuntimeOp::Throw, &[exception]);
                self.terminate(Terminator::Unreachable);
            }
            ops::Terminator::Suspend { why, value, resume } => {
                let (signature, result) = (self.function().signature, self.read_tagged(value));
                let mut saved = self.cfg().live_in(resume).clone();
                saved.remove(Reg(signature.sent_register()));
                saved.remove(Reg(signature.mode_register()));
                saved.insert(Reg(signature.suspension_register()));
                let suspension = self.constant(Constant::number(why.encode(resume.as_u32()).into()));
                self.set(Reg(signature.suspension_register()), suspension);
                self.store_frame(&saved);
                self.terminate(Terminator::Return(result));
                self.resume_at(resume);
            }
        }
    }

    fn test(&mut self, test: Test, value: Value) -> Value {
        match test {
            Test::Truthy => self.truthy(value),
            Test::Nullish => self.is_nullish(value),
            Test::Undefined => self.is_immediate(value, Constant::Undefined),
            Test::Hole => self.is_immediate(value, Constant::Hole),
        }
    }

    pub(super) fn is_nullish(&mut self, value: Value) -> Value {
        let (undefined, null) =
            (self.is_immediate(value, Constant::Undefined), self.is_immediate(value, Constant::Null));
        match (self.body.as_boolean(undefined), self.body.as_boolean(null)) {
            (Some(true), _) | (_, Some(false)) => undefined,
            (_, Some(true)) => null,
            _ => self.or(undefined, null),
        }
    }
}
