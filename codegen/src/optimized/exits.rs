//! Leaving an optimised body for the baseline one.
//!
//! Each exit stores its live values in one array and jumps to a shared tail, which gives the array
//! and the exit's descriptor to the runtime.

use std::mem::offset_of;

use foldhash::HashMap;
use ingot_abi::Value as Bits;
use ingot_abi::frame::{Exit, ExitFrame, ExitObject, ExitRegister, ExitSource, ExitValue, NO_HANDLER, NO_REGISTER};
use ingot_abi::operations::RuntimeOp;
use ingot_abi::value::FAILURE;
use ingot_ir::ops::Reg;
use ingot_ir::ssa::{Allocation, Entry, Frame, Opcode, Point, Rep, StateId, Value};
use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicValueEnum, IntValue, PointerValue};

use super::Translator;
use crate::baseline::{GUARD_FAILED, THROWN};
use crate::emitter::Built;
use crate::locations::Spot;
use crate::record::Record;
use crate::trace_data::position;

pub(super) struct Exits<'a> {
    entry: BasicBlock<'a>,
    /// By state, and by whether an exception is pending.
    blocks: HashMap<(StateId, bool), BasicBlock<'a>>,
    /// The end of each exit, with its descriptor and the words that it has still to store.
    taken: Vec<(BasicBlock<'a>, PointerValue<'a>, Vec<BasicValueEnum<'a>>)>,
    unwind: Option<BasicBlock<'a>>,
}

impl<'a> Exits<'a> {
    pub(super) fn new(entry: BasicBlock<'a>) -> Self {
        Self { entry, blocks: HashMap::default(), taken: Vec::new(), unwind: None }
    }
}

/// What one exit passes to the runtime.
#[derive(Default)]
struct Description<'a> {
    words: Vec<BasicValueEnum<'a>>,
    objects: Vec<Record<'a>>,
    sources: HashMap<Value, (ExitSource, u64)>,
    /// The deferred values that this exit has computed.
    computed: Vec<Value>,
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn guard_exit(&mut self, guard: Value) -> BasicBlock<'a> {
        self.exit(self.body.insts[guard].state.expect("a guard has a state"), false)
    }

    pub(super) fn exit(&mut self, state: StateId, throwing: bool) -> BasicBlock<'a> {
        if let Some(&block) = self.exits.blocks.get(&(state, throwing)) {
            return block;
        }
        let (here, block) = (self.current_block(), self.new_block());
        self.enter(block);
        self.take_exit(state, throwing, None);
        self.enter(here);
        self.exits.blocks.insert((state, throwing), block);
        block
    }

    /// Exits after a call, which has returned the tagged `result`.
    pub(super) fn exit_with_result(&mut self, state: StateId, result: IntValue<'a>) {
        self.take_exit(state, false, Some(result));
    }

    /// Where to go with a pending exception.
    pub(super) fn unwind(&mut self, state: Option<StateId>) -> BasicBlock<'a> {
        if let Some(state) = state.filter(|&state| self.body.states[state].has_handler()) {
            return self.exit(state, true);
        }
        let block = self.exits.unwind.unwrap_or_else(|| self.aside(|| self.return_failure()));
        *self.exits.unwind.insert(block)
    }

    fn return_failure(&self) {
        match self.body.entry {
            Entry::Direct => self.return_unexpected(self.int(FAILURE), self.convention(self.body.function).result),
            Entry::Coroutine => self.finish(self.int(FAILURE)),
            Entry::Loop(_) => self.finish(self.int32(THROWN)),
        }
    }

    /// The optimizer has stored the registers in the frame.
    pub(super) fn leave(&self, state: StateId) {
        let frame = &self.body.states[state].frames[0];
        self.finish(self.int32(self.plan.resume_number(frame.function, frame.point)));
    }

    fn take_exit(&mut self, state: StateId, throwing: bool, result: Option<IntValue<'a>>) {
        let frames = &self.body.states[state].frames;
        let mut description = Description::default();
        let mut records = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let mut registers: Vec<_> = frame
                .registers
                .iter()
                .map(|&(register, value)| (register, self.describe(value, &mut description)))
                .collect();
            if let (Some(result), Some(register), true) = (result, frame.result, index + 1 == frames.len()) {
                registers.retain(|&(other, _)| other != register);
                registers.push((register, exit_value(ExitSource::Tagged).u64(PAYLOAD, description.words.len() as u64)));
                description.words.push(result.into());
            }
            records.push(self.frame_record(frame, registers));
        }
        for value in description.computed {
            self.values[value] = None;
        }
        let location = self.location(frames.last().expect("a state has a frame"));
        let record = Record::of::<Exit>()
            .slice(offset_of!(Exit, frames), self.private_array("exit.frames", records))
            .slice(offset_of!(Exit, objects), self.private_array("exit.objects", description.objects))
            .slice(offset_of!(Exit, location), Some((self.private_text("exit.location", &location), location.len())))
            .byte(offset_of!(Exit, throwing), throwing);
        let taken = (self.current_block(), self.private_constant("exit", record), description.words);
        self.exits.taken.push(taken);
    }

    fn location(&self, frame: &Frame) -> String {
        let program = &self.plan.unit.program;
        let source = &program.sources[program.functions[frame.function].source];
        let position = Spot::at(program, frame.function, frame.point).position(program);
        format!("{}:{}:{}", source.name, position.line, position.column)
    }

    fn frame_record(&self, frame: &Frame, registers: Vec<(Reg, Record<'a>)>) -> Record<'a> {
        let resume = |point| self.plan.resume_number(frame.function, point);
        let registers = registers.into_iter().map(|(register, value)| {
            Record::of::<ExitRegister>()
                .u64(offset_of!(ExitRegister, register), register.0.into())
                .nested(offset_of!(ExitRegister, value), value)
        });
        // A caller's point is the one after its call.
        let (program, call) =
            (&self.plan.unit.program, Point { index: frame.point.index.saturating_sub(1), ..frame.point });
        Record::of::<ExitFrame>()
            .nested(
                offset_of!(ExitFrame, position),
                position(Spot::at(program, frame.function, call).position(program)),
            )
            .word(offset_of!(ExitFrame, function), self.place(self.plan.function_info(frame.function)))
            .slice(offset_of!(ExitFrame, registers), self.private_array("exit.registers", registers))
            .u32(offset_of!(ExitFrame, resume), resume(frame.point))
            .u32(offset_of!(ExitFrame, handler), frame.handler.map_or(NO_HANDLER, |block| resume(Point::start(block))))
            .u32(offset_of!(ExitFrame, result), frame.result.map_or(NO_REGISTER, |register| register.0))
            .byte(offset_of!(ExitFrame, constructing), frame.constructing)
    }

    fn is_deferred(&self, value: Value) -> bool {
        self.values[value].is_none() && !self.body.opcode(value).is_constant()
    }

    /// The [`ExitValue`] of `value`.
    fn describe(&mut self, value: Value, description: &mut Description<'a>) -> Record<'a> {
        let inst = &self.body.insts[value];
        let constant = |bits| exit_value(ExitSource::Constant).word(PAYLOAD, bits);
        match inst.opcode {
            Opcode::Tagged(tagged) => return constant(self.constant(tagged)),
            Opcode::Integer(integer) => return constant(self.immediate(Bits::integer(integer))),
            Opcode::Float(bits) => return constant(self.immediate(Bits::number(f64::from_bits(bits)))),
            Opcode::Boolean(boolean) => return constant(self.immediate(Bits::boolean(boolean))),
            // The runtime boxes for free.
            Opcode::Box | Opcode::BoxCompact if self.is_deferred(value) => {
                return self.describe(inst.args[0], description);
            }
            _ => {}
        }
        let (source, payload) = match description.sources.get(&value) {
            Some(&known) => known,
            None => match self.body.as_allocation(value).filter(|_| self.is_deferred(value)) {
                Some(allocation) => self.describe_object(value, allocation, description),
                None => {
                    let computed = self.compute(value, description);
                    let (source, word) = match inst.rep {
                        Rep::Integer => (ExitSource::Integer, computed),
                        Rep::Float => (ExitSource::Float, computed),
                        rep => (ExitSource::Tagged, self.boxed(computed, rep).into()),
                    };
                    description.words.push(word);
                    (source, description.words.len() as u64 - 1)
                }
            },
        };
        description.sources.insert(value, (source, payload));
        exit_value(source).u64(PAYLOAD, payload)
    }

    fn describe_object(
        &mut self,
        value: Value,
        allocation: Allocation,
        description: &mut Description<'a>,
    ) -> (ExitSource, u64) {
        let body = self.body;
        let args = &body.insts[value].args;
        let (contents, function) = match allocation {
            Allocation::Array(_) => (body.insts[args[0]].args.get(1..).unwrap_or_default(), None),
            Allocation::Closure(function) => (&args[2..], Some(self.place(self.plan.function_info(function)))),
            _ => (&args[..], None),
        };
        let values: Vec<_> = contents.iter().map(|&content| self.describe(content, description)).collect();
        description.objects.push(
            Record::of::<ExitObject>()
                .u32(offset_of!(ExitObject, shape), allocation.shape().0)
                .byte(offset_of!(ExitObject, unfinished), matches!(allocation, Allocation::Unfinished(_)))
                .optional(offset_of!(ExitObject, function), function)
                .slice(offset_of!(ExitObject, values), self.private_array("exit.values", values)),
        );
        (ExitSource::Object, description.objects.len() as u64 - 1)
    }

    fn compute(&mut self, value: Value, description: &mut Description<'a>) -> BasicValueEnum<'a> {
        if self.is_deferred(value) {
            for &arg in &self.body.insts[value].args {
                self.compute(arg, description);
            }
            self.values[value] = self.inst(value);
            description.computed.push(value);
        }
        self.value(value)
    }

    /// Emits the tail, now that the size of the array is known, and ends every exit in it.
    pub(super) fn finish_exits(&mut self) {
        let taken = std::mem::take(&mut self.exits.taken);
        let Some(longest) = taken.iter().map(|(_, _, words)| words.len()).max() else { return };
        let tail = self.new_block();
        self.builder.position_before(&self.exits.entry.get_first_instruction().expect("the first block has allocas"));
        self.builder.unset_current_debug_location();
        let array = self.words(longest);
        self.enter(tail);
        let descriptor = self.builder.build_phi(self.pointer, "").built();
        for (block, exit, words) in taken {
            self.enter(block);
            for (index, word) in words.into_iter().enumerate() {
                self.store(self.offset(array, index * 8), word);
            }
            self.jump(tail);
            descriptor.add_incoming(&[(&exit, block)]);
        }
        self.enter(tail);
        self.locations.hide(&self.builder);
        let frame = match self.body.entry {
            Entry::Direct => self.pointer.const_null().into(),
            Entry::Coroutine | Entry::Loop(_) => self.function.get_params()[0],
        };
        let args = [descriptor.as_basic_value().into(), array.into(), frame.into()];
        let call = self.call_site(self.runtime_function(RuntimeOp::Exit), &args);
        call.add_attribute(AttributeLoc::Function, self.attribute("cold"));
        self.after_exit(call.try_as_basic_value().unwrap_basic().into_int_value(), array, frame);
    }

    fn after_exit(&self, result: IntValue<'a>, array: PointerValue<'a>, frame: BasicValueEnum<'a>) {
        if self.body.entry == Entry::Direct {
            // A result that fits spares the caller an exit of its own.
            let rep = self.convention(self.body.function).result;
            let unexpected = self.aside(|| self.return_unexpected(result, rep));
            return self.return_expected(self.unbox(result.into(), rep, unexpected), rep);
        }
        self.expect(self.differs(result, FAILURE), self.aside(|| self.return_failure()));
        let resume = self.low32(self.load(array));
        if self.body.entry == Entry::Coroutine {
            self.finish(self.call(self.baseline(), &[frame.into(), resume.into()]));
        } else {
            self.finish(self.add(resume, GUARD_FAILED.into()));
        }
    }
}

const PAYLOAD: usize = offset_of!(ExitValue, payload);

fn exit_value<'a>(source: ExitSource) -> Record<'a> {
    Record::of::<ExitValue>().u64(offset_of!(ExitValue, source), source as u64)
}
