//! Optimised bodies: SSA translated to LLVM IR.

mod arithmetic;
mod caches;
mod calls;
mod entry;
mod exits;
mod forced;
mod memory;
mod strings;
mod values;

use std::ops::Deref;

use cranelift_entity::SecondaryMap;
use ingot_ir::ops::RuntimeOp;
use ingot_ir::ssa::{Arithmetic, Block, Body, Entry, FloatOp, Opcode, Rep, Static, Terminator, Value};
use inkwell::basic_block::BasicBlock;
use inkwell::intrinsics::Intrinsic;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{
    BasicMetadataValueEnum, BasicValue, BasicValueEnum, FloatValue, FunctionValue, IntValue, PhiValue, PointerValue,
};

use self::exits::Exits;
use crate::emitter::{Built, Emitter};
use crate::locations::Spot;

pub fn define(emitter: &Emitter, index: usize) {
    let body = &emitter.plan.unit.bodies[index];
    let symbol = emitter.plan.body_symbol(body.function, body.entry);
    let function = match body.entry {
        Entry::Direct => emitter.direct_entry(body.function),
        Entry::Coroutine => emitter.function(&symbol, emitter.body_type()),
        Entry::Loop(_) => emitter.function(&symbol, emitter.loop_type()),
    };
    // Inlining is the optimizer's decision: it alone can keep exits and stack checks right.
    emitter.add_attributes(function, &["noinline"]);
    emitter.begin(function);
    emitter.locations.begin(&emitter.builder, function, body.function);
    Translator::new(emitter, body, function).translate();
    if body.entry == Entry::Direct {
        entry::define_generic(emitter, body.function);
    }
}

struct Translator<'e, 'a> {
    emitter: &'e Emitter<'a>,
    body: &'e Body,
    function: FunctionValue<'a>,
    values: SecondaryMap<Value, Option<BasicValueEnum<'a>>>,
    phis: SecondaryMap<Value, Option<PhiValue<'a>>>,
    blocks: SecondaryMap<Block, Option<BasicBlock<'a>>>,
    /// Where the values of a `Values` argument go.
    buffer: PointerValue<'a>,
    scratch: PointerValue<'a>,
    exits: Exits<'a>,
}

impl<'a> Deref for Translator<'_, 'a> {
    type Target = Emitter<'a>;

    fn deref(&self) -> &Emitter<'a> {
        self.emitter
    }
}

impl<'e, 'a> Translator<'e, 'a> {
    fn new(emitter: &'e Emitter<'a>, body: &'e Body, function: FunctionValue<'a>) -> Self {
        let is_call = |opcode: &Opcode| matches!(opcode, Opcode::Runtime(_) | Opcode::CallGeneric(_));
        let longest_call = body.insts.values().filter(|inst| is_call(&inst.opcode)).map(|inst| inst.args.len()).max();
        Self {
            emitter,
            body,
            function,
            values: SecondaryMap::new(),
            phis: SecondaryMap::new(),
            blocks: SecondaryMap::new(),
            buffer: emitter.words(longest_call.unwrap_or(0)),
            scratch: emitter.words(1),
            exits: Exits::new(emitter.current_block()),
        }
    }

    fn translate(mut self) {
        let body = self.body;
        let order = body.order();
        for (&value, parameter) in body.blocks[Body::ENTRY].parameters.iter().zip(self.function.get_param_iter()) {
            self.values[value] = Some(match parameter {
                BasicValueEnum::PointerValue(frame) => self.to_address(frame).into(),
                BasicValueEnum::IntValue(resume) if resume.get_type().get_bit_width() == 32 => {
                    self.widen(resume, false).into()
                }
                other => other,
            });
        }
        self.blocks[Body::ENTRY] = Some(self.current_block());
        for &block in &order[1..] {
            let translated = self.new_block();
            self.blocks[block] = Some(translated);
            self.enter(translated);
            for &value in &body.blocks[block].parameters {
                let phi = self.builder.build_phi(self.type_of(body.rep(value)), "").built();
                (self.phis[value], self.values[value]) = (Some(phi), Some(phi.as_basic_value()));
            }
        }
        for &block in &order {
            self.enter(self.target(block));
            let mut rest = body.blocks[block].insts.as_slice();
            while let Some(&value) = rest.first() {
                self.locate(value);
                let done = if body.as_allocation(value).is_some() {
                    self.allocate(rest)
                } else {
                    self.values[value] = self.inst(value);
                    1
                };
                rest = &rest[done..];
            }
            self.traces_calls.set(false);
            self.terminator(&body.blocks[block].terminator);
        }
        self.finish_exits();
    }

    /// Says where an instruction is in the source, if a stack trace or a debugger may ask.
    fn locate(&self, value: Value) {
        let opcode = self.body.opcode(value);
        self.traces_calls.set(opcode.effects().throws || *opcode == Opcode::Runtime(RuntimeOp::NewError));
        match self.body.origins[value].filter(|_| self.traces_calls.get() || self.plan.options.debug_info) {
            Some(origin) => {
                let chain = self.body.call_chain(origin);
                let mut spots: Vec<_> =
                    chain.map(|at| Spot::at(&self.plan.unit.program, at.function, at.point)).collect();
                spots.reverse();
                self.locations.set(&self.builder, &spots);
            }
            None if self.traces_calls.get() => self.locations.hide(&self.builder),
            None => self.builder.unset_current_debug_location(),
        }
    }

    fn target(&self, block: Block) -> BasicBlock<'a> {
        self.blocks[block].expect("the successors of a reachable block are reachable")
    }

    fn value(&self, value: Value) -> BasicValueEnum<'a> {
        match *self.body.opcode(value) {
            Opcode::Tagged(constant) => self.constant(constant).into(),
            Opcode::Integer(integer) => self.int(integer as u64).into(),
            Opcode::Float(bits) => self.context.f64_type().const_float(f64::from_bits(bits)).into(),
            Opcode::Boolean(boolean) => self.boolean(boolean).into(),
            Opcode::Address(target) => self.to_address(self.static_pointer(target)).into(),
            _ => self.values[value].expect("a value is defined before it is used"),
        }
    }

    fn int_of(&self, value: Value) -> IntValue<'a> {
        self.value(value).into_int_value()
    }

    fn float_of(&self, value: Value) -> FloatValue<'a> {
        self.value(value).into_float_value()
    }

    fn pointer_of(&self, value: Value) -> PointerValue<'a> {
        match *self.body.opcode(value) {
            Opcode::Address(target) => self.static_pointer(target),
            _ => self.to_pointer(self.int_of(value)),
        }
    }

    fn static_pointer(&self, target: Static) -> PointerValue<'a> {
        match target {
            Static::Slot(slot) => self.place(self.plan.slot(slot)),
            Static::Cache(index) => self.place(self.plan.cache(index.as_u32() as usize)),
            Static::Function(function) => self.place(self.plan.function_info(function)),
            Static::Keys(shape) => self.shape_globals(shape).keys,
            Static::RawMask(shape) => self.shape_globals(shape).raw_f64_mask,
            Static::PointerMask(shape) => self.shape_globals(shape).pointer_mask,
            Static::EmptyStore => self.place(crate::plan::Place(ingot_abi::cells::EMPTY_STORE_SYMBOL, 0)),
            Static::Scratch => self.scratch,
        }
    }

    /// Translates an instruction other than an allocation, and returns its value.
    fn inst(&mut self, value: Value) -> Option<BasicValueEnum<'a>> {
        let inst = &self.body.insts[value];
        let arg = |index: usize| inst.args[index];
        Some(match inst.opcode {
            Opcode::Checked(op) => {
                let exit = self.guard_exit(value);
                self.checked(op, arg(0), arg(1), exit).into()
            }
            Opcode::IntegerOp(op) => self.integer_op(op, self.int_of(arg(0)), self.int_of(arg(1))).into(),
            Opcode::FloatOp(op) => self.float_op(op, self.float_of(arg(0)), self.float_of(arg(1))).into(),
            Opcode::Unary(op) => self.unary(op, self.value(arg(0))),
            Opcode::Compare(comparison) => self.comparison(comparison, self.value(arg(0)), self.value(arg(1))).into(),
            Opcode::OneOf(ref set) => self.one_of(self.int_of(arg(0)), set).into(),
            Opcode::LookUp(ref table) => self.look_up(self.int_of(arg(0)), table).into(),
            Opcode::Select => self.select(self.int_of(arg(0)), self.value(arg(1)), self.value(arg(2))),
            Opcode::WithSign => self.with_sign(self.int_of(arg(0)), self.int_of(arg(1))).into(),
            Opcode::Box if let Some(boxed) = self.box_smi_sum(arg(0)) => boxed.into(),
            Opcode::Box => self.boxed(self.value(arg(0)), self.body.rep(arg(0))).into(),
            Opcode::BoxCompact
                if *self.body.opcode(arg(0)) == Opcode::FloatOp(FloatOp::Arithmetic(Arithmetic::Add)) =>
            {
                self.box_sum(self.float_of(arg(0))).into()
            }
            Opcode::BoxCompact => self.box_compact(self.float_of(arg(0))).into(),
            Opcode::Unbox => {
                let exit = self.guard_exit(value);
                self.unbox(self.value(arg(0)), inst.rep, exit)
            }
            Opcode::Pack => self.pack(self.int_of(arg(0))).into(),
            Opcode::Unpack => {
                let exit = self.guard_exit(value);
                self.unpack(self.int_of(arg(0)), exit)
            }
            Opcode::IsPointer => self.is_pointer(self.int_of(arg(0))).into(),
            Opcode::IsNumber => self.is_number(self.int_of(arg(0))).into(),
            Opcode::IsSmi => self.is_smi(self.int_of(arg(0))).into(),
            Opcode::SmiValue => self.smi_value(self.int_of(arg(0))).into(),
            Opcode::NumberValue => self.number_value(self.int_of(arg(0))).into(),
            Opcode::Truthy => self.truthy(self.int_of(arg(0))).into(),
            Opcode::StrictEqual => self.strict_equal(arg(0), arg(1)).into(),
            Opcode::StringData => self.string_data(self.int_of(arg(0))).into(),
            Opcode::CodeUnit => self.code_unit(self.int_of(arg(0)), self.int_of(arg(1))).into(),
            Opcode::UnitString(absent) => self.unit_string(self.int_of(arg(0)), absent).into(),
            Opcode::Load(member) | Opcode::LoadItem(member) => {
                self.load_member(member, self.member_pointer(member, &inst.args), inst.rep)
            }
            Opcode::Store(member) | Opcode::StoreItem(member) => {
                let (&stored, place) = inst.args.split_last()?;
                self.store_member(member, self.member_pointer(member, place), self.value(stored));
                return None;
            }
            Opcode::Barrier(member) => {
                let (&stored, place) = inst.args.split_last()?;
                let is_new = self.body.as_allocation(stored).is_some();
                self.barrier(self.int_of(place[0]), self.int_of(stored), is_new, || self.member_pointer(member, place));
                return None;
            }
            Opcode::Peek(_) => self.peek(inst),
            Opcode::KeepAlive => {
                let keep = Intrinsic::find("llvm.fake.use").and_then(|found| found.get_declaration(&self.module, &[]));
                self.call_site(keep.expect("LLVM has this intrinsic"), &[self.value(arg(0)).into()]);
                return None;
            }
            Opcode::PrefetchAhead => {
                self.prefetch_ahead(arg(0));
                return None;
            }
            Opcode::Guard => {
                let exit = self.guard_exit(value);
                self.expect(self.int_of(arg(0)), exit);
                return None;
            }
            Opcode::Assume(assumption) => {
                let exit = self.guard_exit(value);
                self.assume(assumption, self.int_of(arg(0)), exit).into()
            }
            Opcode::CheckStack => {
                self.check_stack(inst.state);
                return None;
            }
            Opcode::Runtime(op) => self.runtime_operation(op, inst),
            Opcode::CallDirect(function) => self.call_direct(function, inst),
            Opcode::CallGeneric(text) => self.call_generic(text, inst).into(),
            _ => unreachable!("{:?} is no instruction of a block", inst.opcode),
        })
    }

    fn terminator(&mut self, terminator: &Terminator) {
        match *terminator {
            Terminator::Jump(target, ref args) => {
                for (&parameter, &arg) in self.body.blocks[target].parameters.iter().zip(args) {
                    let phi = self.phis[parameter].expect("the first block is no target");
                    phi.add_incoming(&[(&self.value(arg), self.current_block())]);
                }
                self.jump(self.target(target));
            }
            Terminator::Branch { condition, then, otherwise } => {
                let (condition, cold) = (self.int_of(condition), |block| self.body.blocks[block].cold);
                if cold(then) == cold(otherwise) {
                    self.branch(condition, self.target(then), self.target(otherwise));
                } else {
                    self.biased_branch(condition, self.target(then), self.target(otherwise), cold(otherwise));
                }
            }
            Terminator::Switch { value, ref cases, default } => {
                let cases: Vec<_> =
                    cases.iter().map(|&(case, target)| (self.int(case as u64), self.target(target))).collect();
                self.builder.build_switch(self.int_of(value), self.target(default), &cases).built();
            }
            Terminator::Return(value) => self.return_expected(self.value(value), self.body.rep(value)),
            Terminator::Exit(state) => {
                let exit = self.exit(state, false);
                self.jump(exit);
            }
            Terminator::Leave(state) => self.leave(state),
            Terminator::Unwind(state) => {
                let unwind = self.unwind(state);
                self.jump(unwind);
            }
            Terminator::Decline => {
                self.locations.hide(&self.builder);
                let args: Vec<_> = self.function.get_param_iter().map(Into::into).collect();
                self.finish(self.call(self.baseline(), &args));
            }
            Terminator::Unreachable => {
                self.builder.build_unreachable().built();
            }
        }
    }

    fn baseline(&self) -> FunctionValue<'a> {
        self.emitter.function(&self.plan.baseline_symbol(self.body.function), self.body_type())
    }
}

/// The values that reach a point by different paths.
struct Merge<'e, 'a> {
    emitter: &'e Emitter<'a>,
    block: BasicBlock<'a>,
    incoming: Vec<(BasicValueEnum<'a>, BasicBlock<'a>)>,
}

impl<'a> Merge<'_, 'a> {
    /// Ends the current path with `value`.
    fn give(&mut self, value: impl BasicValue<'a>) {
        self.incoming.push((value.as_basic_value_enum(), self.emitter.current_block()));
        self.emitter.jump(self.block);
    }

    /// Ends the current path with `value` if `condition` holds, and goes on otherwise.
    fn give_if(&mut self, condition: IntValue<'a>, value: impl BasicValue<'a>, expected: Option<bool>) {
        let (e, rest) = (self.emitter, self.emitter.new_block());
        self.incoming.push((value.as_basic_value_enum(), e.current_block()));
        match expected {
            Some(expected) => e.biased_branch(condition, self.block, rest, expected),
            None => drop(e.branch(condition, self.block, rest)),
        }
        e.enter(rest);
    }

    /// Ends the last path with `value`, and goes on after the merge.
    fn finish(mut self, value: impl BasicValue<'a>) -> BasicValueEnum<'a> {
        self.give(value);
        self.emitter.enter(self.block);
        let phi = self.emitter.builder.build_phi(self.incoming[0].0.get_type(), "").built();
        for (value, block) in self.incoming {
            phi.add_incoming(&[(&value, block)]);
        }
        phi.as_basic_value()
    }
}

impl<'a> Emitter<'a> {
    fn merge(&self) -> Merge<'_, 'a> {
        Merge { emitter: self, block: self.new_block(), incoming: Vec::new() }
    }

    fn type_of(&self, rep: Rep) -> BasicTypeEnum<'a> {
        match rep {
            Rep::Tagged | Rep::Integer | Rep::Nothing => self.word.into(),
            Rep::Float => self.context.f64_type().into(),
            Rep::Boolean => self.context.bool_type().into(),
        }
    }

    fn boolean(&self, boolean: bool) -> IntValue<'a> {
        self.context.bool_type().const_int(boolean.into(), false)
    }

    fn select<V: BasicValue<'a>>(&self, condition: IntValue<'a>, then: V, otherwise: V) -> BasicValueEnum<'a> {
        self.builder.build_select(condition, then, otherwise, "").built()
    }

    fn widen(&self, value: IntValue<'a>, signed: bool) -> IntValue<'a> {
        self.builder.build_int_cast_sign_flag(value, self.word, signed, "").built()
    }

    fn low32(&self, value: IntValue<'a>) -> IntValue<'a> {
        self.builder.build_int_truncate(value, self.context.i32_type(), "").built()
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    fn intrinsic(&self, name: &str, args: &[BasicValueEnum<'a>]) -> BasicValueEnum<'a> {
        let function =
            Intrinsic::find(name).and_then(|found| found.get_declaration(&self.module, &[args[0].get_type()]));
        let args: Vec<BasicMetadataValueEnum> = args.iter().map(|&arg| arg.into()).collect();
        self.call(function.expect("LLVM has this intrinsic"), &args)
    }
}
