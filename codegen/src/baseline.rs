//! Baseline bodies: ops translated one to one, over a frame.
//!
//! A baseline body that can be resumed starts with a switch on its resume point. At the header of a loop that has an
//! optimised body it calls that body, which returns where to go on: a resume point, with
//! [`GUARD_FAILED`] set if it did not get there as planned, or [`THROWN`].

use std::cell::Cell;

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use ingot_abi::cells::{Binding, Closure};
use ingot_abi::operations::{Effects, RuntimeOp, Type};
use ingot_abi::value::{FAILURE, UNDEFINED_BIT};
use ingot_abi::{Representation, Value};
use ingot_ir::graph::Graph;
use ingot_ir::ops::{
    BlockId, Constant, Function, FunctionId, Op, Operand, Reg, StaticShapeId, StringId, Terminator, Test,
};
use ingot_ir::ssa::{Entry, Point};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicMetadataValueEnum, IntValue, PointerValue};

use crate::emitter::{Built, Emitter};
use crate::locations::Spot;
use crate::record::Record;
use crate::rows::Rows;

pub const GUARD_FAILED: u32 = 1 << 30;
/// An exception that the function has no handler for is pending.
pub const THROWN: u32 = GUARD_FAILED - 1;
/// After this many failures, a loop's optimised body is tried only on every `RETRY_INTERVAL`th iteration.
const FREE_FAILURES: u64 = 8;
const RETRY_INTERVAL: u64 = 16;

type Argument<'a> = BasicMetadataValueEnum<'a>;

pub fn define(emitter: &Emitter, id: FunctionId) {
    let plan = emitter.plan;
    let function = &plan.unit.program.functions[id];
    let body = emitter.function(&plan.baseline_symbol(id), emitter.body_type());
    emitter.add_attributes(body, &["noinline", "optnone"]);
    emitter.begin(body);
    emitter.locations.begin(&emitter.builder, body, id);

    let ops = function.blocks.values().flat_map(|block| &block.ops);
    let graph = Graph::new(Function::ENTRY, |block| function.blocks[block].successors());
    let parameters = body.get_params();
    let has_loop_body = graph.loops.iter().any(|found| plan.has_body(id, Entry::Loop(found.header)));
    let is_resumed = has_loop_body
        || function.signature.kind.is_coroutine()
        || plan.resume_points(id).iter().any(|&point| point != Point::start(Function::ENTRY));
    let buffer = emitter.words(ops.map(|op| op.item.operands().len()).max().unwrap_or(0));
    let dispatch = is_resumed.then(|| {
        let resume = emitter.builder.build_alloca(emitter.context.i32_type(), "").built();
        let dispatch = Dispatch { resume, block: emitter.new_block() };
        emitter.store(resume, parameters[1]);
        emitter.jump(dispatch.block);
        dispatch
    });
    let mut blocks = SecondaryMap::new();
    blocks[Function::ENTRY] = (!is_resumed).then(|| emitter.current_block());
    for &block in &graph.order {
        blocks[block].get_or_insert_with(|| emitter.new_block());
    }
    let mut translator = Translator {
        emitter,
        id,
        function,
        frame: parameters[0].into_pointer_value(),
        buffer,
        dispatch,
        unwind: emitter.aside(|| emitter.finish(emitter.int(FAILURE))),
        handler: None,
        blocks,
        resumed: HashMap::default(),
        after_check: Cell::new(None),
        returned: Cell::new(None),
        next_constant: Cell::new(None),
        next_cache: Cell::new(plan.caches_of(id).start),
    };
    for &block in &graph.order {
        translator.block(block);
    }
    dispatch.into_iter().for_each(|dispatch| translator.dispatch(dispatch));
}

struct Translator<'e, 'a> {
    emitter: &'e Emitter<'a>,
    id: FunctionId,
    function: &'e Function,
    frame: PointerValue<'a>,
    /// Where the values of a `Values` argument go.
    buffer: PointerValue<'a>,
    dispatch: Option<Dispatch<'a>>,
    unwind: BasicBlock<'a>,
    /// The handler of the block being translated.
    handler: Option<BlockId>,
    blocks: SecondaryMap<BlockId, Option<BasicBlock<'a>>>,
    resumed: HashMap<Point, BasicBlock<'a>>,
    /// The block that the latest check goes on in.
    after_check: Cell<Option<BasicBlock<'a>>>,
    /// The register that is returned right after the current op, until that op has done the returning.
    returned: Cell<Option<Reg>>,
    /// Within [`Rows`], the place in their table of the next constant that is read.
    next_constant: Cell<Option<PointerValue<'a>>>,
    next_cache: Cell<usize>,
}

#[derive(Clone, Copy)]
struct Dispatch<'a> {
    /// Holds the resume point that `block` goes to.
    resume: PointerValue<'a>,
    block: BasicBlock<'a>,
}

impl<'a> Translator<'_, 'a> {
    fn dispatch(&self, dispatch: Dispatch<'a>) {
        let e = self.emitter;
        let mut cases: Vec<_> =
            self.resumed.iter().map(|(&point, &block)| (e.plan.resume_number(self.id, point), block)).collect();
        cases.sort_unstable_by_key(|&(number, _)| number);
        e.enter(dispatch.block);
        e.builder.unset_current_debug_location();
        let resume = e.builder.build_load(e.context.i32_type(), dispatch.resume, "").built().into_int_value();
        // The common case comes first, as an unoptimised switch is a chain of comparisons.
        let others = e.new_block();
        e.branch(e.equal(resume, 0), self.target(Function::ENTRY), others);
        e.enter(others);
        let cases: Vec<_> = cases.into_iter().map(|(number, block)| (e.int32(number), block)).collect();
        e.builder.build_switch(resume, self.unwind, &cases).built();
    }

    fn target(&self, block: BlockId) -> BasicBlock<'a> {
        self.blocks[block].expect("the successors of a reachable block are reachable")
    }

    fn block(&mut self, id: BlockId) {
        let (e, block) = (self.emitter, &self.function.blocks[id]);
        e.enter(self.target(id));
        self.handler = block.handler;
        if e.plan.has_body(self.id, Entry::Loop(id)) {
            self.enter_loop(id);
        }
        let mut indexes = 0..=block.ops.len();
        while let Some(index) = indexes.next() {
            let point = Point { block: id, index: index as u32 };
            let is_resumed = |point| e.plan.resume_points(self.id).binary_search(&point).is_ok();
            if is_resumed(point) {
                if index > 0 && self.take_empty_block().is_none() {
                    let next = e.context.insert_basic_block_after(e.current_block(), "");
                    e.jump(next);
                    e.enter(next);
                }
                self.resumed.insert(point, e.current_block());
            }
            let op = block.ops.get(index).map(|op| &op.item);
            let is_traced = op.map_or(block.terminator.item.may_throw(), |op| {
                op.may_throw() || matches!(op, Op::Runtime { op: RuntimeOp::NewError, .. })
            });
            if is_traced || e.plan.options.debug_info {
                e.locations.set(&e.builder, &[Spot::at(&e.plan.unit.program, self.id, point)]);
            }
            // No row may be resumed in its middle.
            let resume_points = e.plan.resume_points(self.id);
            let next_resumed = resume_points.get(resume_points.partition_point(|&other| other <= point));
            let end = next_resumed.filter(|next| next.block == id).map_or(block.ops.len(), |next| next.index as usize);
            if let Some(rows) = Rows::find(&block.ops[index..end]) {
                self.build_rows(&rows);
                indexes = index + rows.length()..=block.ops.len();
                continue;
            }
            let returned = match block.terminator.item {
                Terminator::Return(Operand::Reg(register)) if index + 1 == block.ops.len() => Some(register),
                _ => None,
            };
            let returned = returned.filter(|_| block.handler.is_none() && !is_resumed(point.next()));
            self.returned.set(returned);
            op.into_iter().for_each(|op| self.op(op));
            if self.returned.take() != returned {
                return;
            }
        }
        self.terminator(&block.terminator.item, block.ops.last().map(|op| &op.item));
    }

    fn build_rows(&self, rows: &Rows) {
        let e = self.emitter;
        let words: Vec<_> =
            rows.constants().map(|constant| Record::of::<u64>().word(0, e.constant(constant))).collect();
        let size = words.len() * size_of::<u64>();
        let table = e.private_constant("rows", words.into_iter().collect());
        let (before, body) = (e.current_block(), e.context.insert_basic_block_after(e.current_block(), ""));
        e.jump(body);
        e.enter(body);
        let row = e.builder.build_phi(e.pointer, "").built();
        self.next_constant.set(Some(row.as_basic_value().into_pointer_value()));
        rows.first().for_each(|op| self.op(op));
        let next = self.next_constant.take().expect("it was set above");
        row.add_incoming(&[(&table, before), (&next, e.current_block())]);
        let end = e.to_address(e.offset(table, size));
        self.check(e.compare(IntPredicate::EQ, e.to_address(next), end), body);
    }

    /// The current block, if only a check leads to it and it is still empty. A jump out of it would be wasted.
    fn take_empty_block(&self) -> Option<BasicBlock<'a>> {
        self.after_check
            .take()
            .filter(|&block| block == self.emitter.current_block() && block.get_first_instruction().is_none())
    }

    fn jump(&self, target: BlockId) {
        let Some(empty) = self.take_empty_block() else { return self.emitter.jump(self.target(target)) };
        empty.replace_all_uses_with(&self.target(target));
        self.emitter.enter(self.unwind);
        // SAFETY: nothing refers to the block any more.
        unsafe { empty.delete() }.expect("the block is in a function");
    }

    /// Hands the frame to the loop's optimised body, unless that keeps failing.
    fn enter_loop(&self, header: BlockId) {
        let e = self.emitter;
        e.locations.hide(&e.builder);
        let counters = e.private_variable("loop_counters", Record::of::<[u64; 2]>());
        let (failures, visits) = (counters, e.offset(counters, 8));
        let visit = e.add(e.load(visits), 1);
        e.store(visits, visit);
        let trusted = e.compare(IntPredicate::ULT, e.load(failures), e.int(FREE_FAILURES));
        let due = e.equal(e.and(visit, RETRY_INTERVAL - 1), 0);
        let (optimized, baseline) = (e.new_block(), e.new_block());
        e.branch(e.builder.build_or(trusted, due, "").built(), optimized, baseline);

        e.enter(optimized);
        let body = e.function(&e.plan.body_symbol(self.id, Entry::Loop(header)), e.loop_type());
        let outcome = e.call(body, &[self.frame.into()]).into_int_value();
        let failed =
            e.builder.build_int_z_extend(e.differs(e.and(outcome, GUARD_FAILED.into()), 0), e.word, "").built();
        // A run that ends as planned forgives the failures before it.
        let count = e.builder.build_int_mul(e.add(e.load(failures), 1), failed, "").built();
        e.store(failures, count);
        let dispatch = self.dispatch.expect("a body with an optimised loop can be resumed");
        e.store(dispatch.resume, e.and(outcome, (GUARD_FAILED - 1).into()));
        e.jump(dispatch.block);
        e.enter(baseline);
    }

    fn register(&self, register: Reg) -> PointerValue<'a> {
        self.emitter.offset(self.frame, register.index() * 8)
    }

    fn read(&self, operand: impl Into<Operand>) -> IntValue<'a> {
        match operand.into() {
            Operand::Reg(register) => self.emitter.load(self.register(register)),
            Operand::Constant(constant) => match self.next_constant.get() {
                Some(place) => {
                    self.next_constant.set(Some(self.emitter.offset(place, size_of::<u64>())));
                    self.emitter.load(place)
                }
                None => self.emitter.constant(constant),
            },
        }
    }

    fn argument(&self, operand: impl Into<Operand>) -> Argument<'a> {
        self.read(operand).into()
    }

    fn string(&self, id: StringId) -> Argument<'a> {
        self.argument(Constant::String(id))
    }

    fn flag(&self, flag: bool) -> Argument<'a> {
        self.emitter.int(flag.into()).into()
    }

    fn cache(&self) -> Argument<'a> {
        self.emitter.place(self.emitter.plan.cache(self.next_cache.replace(self.next_cache.get() + 1))).into()
    }

    fn shape(&self, shape: Option<StaticShapeId>) -> [Argument<'a>; 3] {
        let globals = self.emitter.shape_globals(shape.expect("the optimizer gives every literal a shape"));
        [globals.keys.into(), globals.raw_f64_mask.into(), globals.pointer_mask.into()]
    }

    fn write(&self, register: Reg, value: IntValue<'a>) {
        self.emitter.store(self.register(register), value);
    }

    fn thrown(&self) -> BasicBlock<'a> {
        self.handler.map_or(self.unwind, |handler| self.target(handler))
    }

    fn check(&self, succeeded: IntValue<'a>, otherwise: BasicBlock<'a>) {
        let e = self.emitter;
        let next = e.context.insert_basic_block_after(e.current_block(), "");
        e.branch(succeeded, next, otherwise);
        e.enter(next);
        self.after_check.set(Some(next));
    }

    fn runtime(&self, dst: Option<Reg>, op: RuntimeOp, args: &[Argument<'a>]) {
        let result = self.emitter.runtime(op, args);
        // `Failure` is returned as any value is.
        if dst.is_some() && dst == self.returned.get() {
            self.returned.set(None);
            return self.emitter.finish(result);
        }
        let write = || dst.into_iter().for_each(|dst| self.write(dst, result));
        let check = || {
            if op.row().effects.contains(Effects::THROWS) {
                self.check(self.emitter.differs(result, FAILURE), self.thrown());
            }
        };
        // A result that outlives its block is spilled. Without a handler nothing reads the frame again, so it
        // can take the result unchecked.
        if self.handler.is_none() {
            write();
            check();
        } else {
            check();
            write();
        }
    }

    /// Calls an operation whose last parameter is `Values`.
    fn runtime_with_list(&self, dst: Option<Reg>, op: RuntimeOp, fixed: &[Argument<'a>], list: &[Operand]) {
        let is_run = |first: &Reg| list.iter().zip(first.0..).all(|(&operand, index)| operand == Reg(index).into());
        let values = match list.first().and_then(|first| first.register()).filter(is_run) {
            Some(first) => [self.emitter.int(list.len() as u64).into(), self.register(first).into()],
            None => {
                self.emitter.pass_values(self.buffer, &list.iter().map(|&item| self.read(item)).collect::<Vec<_>>())
            }
        };
        let args: Vec<_> = fixed.iter().copied().chain(values).collect();
        self.runtime(dst, op, &args);
    }

    fn load_field(&self, cell: Reg, offset: usize) -> IntValue<'a> {
        let e = self.emitter;
        e.load(e.offset(e.to_pointer(self.read(cell)), offset))
    }

    fn op(&self, op: &Op) {
        let (e, dst) = (self.emitter, op.result());
        match *op {
            Op::Move { dst, src } => self.write(dst, self.read(src)),
            Op::Runtime { op, ref args, .. } => {
                let parameters = op.row().parameters;
                let has_list = parameters.last() == Some(&Type::Values);
                let (fixed, list) = args.split_at(parameters.len() - usize::from(has_list));
                let fixed: Vec<_> = fixed.iter().map(|&operand| self.argument(operand)).collect();
                if has_list { self.runtime_with_list(dst, op, &fixed, list) } else { self.runtime(dst, op, &fixed) }
            }
            Op::Catch { .. } => self.runtime(dst, RuntimeOp::TakeException, &[]),
            Op::CheckInitialized { value, name } => {
                let throw = e.aside(|| {
                    e.runtime(RuntimeOp::ThrowUninitialized, &[self.string(name)]);
                    e.jump(self.thrown());
                });
                self.check(e.differs(self.read(value), Value::HOLE.bits()), throw);
            }
            Op::Annotate { .. } => {}
            Op::LoadSlot { dst, slot } => {
                let word = e.load(e.place(e.plan.slot(slot)));
                self.write(dst, if e.plan.unit.integer_slots.contains(slot) { e.unpacked_value(word) } else { word });
            }
            Op::StoreSlot { slot, value } => {
                e.store(e.place(e.plan.slot(slot)), self.read(value));
            }
            Op::LoadCapture { dst, index } => {
                let offset = Closure::CAPTURES.offset + index as usize * Closure::CAPTURES.size;
                self.write(dst, self.load_field(Reg::CALLEE, offset));
            }
            Op::NewBinding { value, .. } => self.runtime(dst, RuntimeOp::NewBinding, &[self.argument(value)]),
            Op::LoadBinding { dst, binding } => self.write(dst, self.load_field(binding, Binding::VALUE.offset)),
            Op::StoreBinding { binding, value } => {
                self.runtime(None, RuntimeOp::StoreBinding, &[self.argument(binding), self.argument(value)]);
            }
            Op::GetGlobal { name, optional, .. } => {
                self.runtime(dst, RuntimeOp::GetGlobal, &[self.string(name), self.flag(optional), self.cache()]);
            }
            Op::GetProperty { object, key, .. } => {
                let args = [self.argument(object), self.argument(Constant::from(key)), self.cache()];
                self.runtime(dst, RuntimeOp::GetProperty, &args);
            }
            Op::SetProperty { object, key, value, strict } => {
                let key = self.argument(Constant::from(key));
                let args = [self.argument(object), key, self.argument(value), self.flag(strict), self.cache()];
                self.runtime(None, RuntimeOp::SetProperty, &args);
            }
            Op::DefineProperty { object, key, value } => {
                let args =
                    [self.argument(object), self.argument(Constant::from(key)), self.argument(value), self.cache()];
                self.runtime(None, RuntimeOp::DefineProperty, &args);
            }
            Op::NewClosure { function, ref captures, .. } => {
                let info = e.place(e.plan.function_info(function)).into();
                self.runtime_with_list(dst, RuntimeOp::NewClosure, &[info], captures);
            }
            Op::NewArray { ref elements, kind, .. } => {
                let kind = e.int(kind.unwrap_or(Representation::Integer) as u64).into();
                self.runtime_with_list(dst, RuntimeOp::NewArray, &[kind], elements);
            }
            Op::NewObject { shape, .. } => {
                self.runtime_with_list(dst, RuntimeOp::ConstructLiteral, &self.shape(shape), &op.operands());
            }
            Op::OpenObject { shape, .. } => {
                let capacity = ingot_ir::open_capacity(shape.map(|shape| &e.plan.unit.shapes[shape]));
                self.runtime(dst, RuntimeOp::NewObject, &[e.int(capacity.into()).into()]);
            }
            Op::FinishObject { shape: None, .. } => {}
            Op::FinishObject { object, shape } => {
                let [keys, raw_f64_mask, pointer_mask] = self.shape(shape);
                self.runtime(None, RuntimeOp::FinishObject, &[self.argument(object), keys, raw_f64_mask, pointer_mask]);
            }
            Op::Call { callee, this, ref args, text, .. } => {
                let fixed = [self.argument(callee), self.argument(this), self.string(text)];
                self.runtime_with_list(dst, RuntimeOp::Call, &fixed, args);
            }
            Op::Construct { callee, new_target, ref args, text, .. } => {
                let fixed = [self.argument(callee), self.argument(new_target), self.string(text)];
                self.runtime_with_list(dst, RuntimeOp::Construct, &fixed, args);
            }
            Op::Iterate { state, iterable, text, .. } => {
                self.runtime(
                    dst,
                    RuntimeOp::Iterate,
                    &[self.argument(iterable), self.string(text), self.register(state).into()],
                );
            }
            Op::IterateElement { dst, source, state, .. } => {
                let next = self.iterate_next(source, state);
                let absent = e.equal(next, Value::HOLE.bits());
                self.write(
                    dst,
                    e.builder.build_select(absent, e.immediate(Value::UNDEFINED), next, "").built().into_int_value(),
                );
            }
        }
    }

    fn iterate_next(&self, source: Reg, state: Reg) -> IntValue<'a> {
        let e = self.emitter;
        let next = e.runtime(RuntimeOp::IterateNext, &[self.argument(source), self.register(state).into()]);
        self.check(e.differs(next, FAILURE), self.thrown());
        next
    }

    /// `last` is the op before it.
    fn terminator(&mut self, terminator: &Terminator, last: Option<&Op>) {
        let e = self.emitter;
        match *terminator {
            Terminator::Jump(target) => self.jump(target),
            Terminator::Branch { test, value, then, otherwise } => {
                let (then, otherwise) = (self.target(then), self.target(otherwise));
                let condition = match test {
                    Test::Truthy if last.and_then(boolean_result).is_some_and(|result| value == result.into()) => {
                        e.equal(self.read(value), Value::TRUE.bits())
                    }
                    Test::Truthy => {
                        self.check(e.differs(self.read(value), Value::TRUE.bits()), then);
                        self.check(e.differs(self.read(value), Value::FALSE.bits()), otherwise);
                        e.differs(e.runtime(RuntimeOp::Truthy, &[self.argument(value)]), 0)
                    }
                    Test::Nullish => e.equal(e.and(self.read(value), !UNDEFINED_BIT), Value::NULL.bits()),
                    Test::Undefined => e.equal(self.read(value), Value::UNDEFINED.bits()),
                    Test::Hole => e.equal(self.read(value), Value::HOLE.bits()),
                };
                e.branch(condition, then, otherwise);
            }
            Terminator::IterateNext { dst, source, state, body, done } => {
                let next = self.iterate_next(source, state);
                self.check(e.differs(next, Value::HOLE.bits()), self.target(done));
                self.write(dst, next);
                e.jump(self.target(body));
            }
            Terminator::Return(value) => e.finish(self.read(value)),
            Terminator::Throw(value) => {
                e.runtime(RuntimeOp::Throw, &[self.argument(value)]);
                e.jump(self.thrown());
            }
            Terminator::Suspend { why, value, resume } => {
                let suspension = Value::smi(why.encode(resume.as_u32()));
                self.write(Reg(self.function.signature.suspension_register()), e.immediate(suspension));
                e.finish(self.read(value));
                self.resumed.insert(Point::start(resume), self.target(resume));
            }
        }
    }
}

/// The register that `op` writes, if it always writes `true` or `false`.
fn boolean_result(op: &Op) -> Option<Reg> {
    use RuntimeOp::*;
    let Op::Runtime { dst, op, .. } = *op else { return None };
    dst.filter(|_| {
        matches!(op, StrictEqual | LooseEqual | Less | LessEqual | Greater | GreaterEqual | Not | IsObject | InstanceOf)
    })
}
