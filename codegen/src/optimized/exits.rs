//! Leaving an optimised body for the baseline one.
//!
//! Each exit stores its live values in one array and jumps to a shared tail, which gives the array
//! and the exit's description to the runtime.

use foldhash::HashMap;
use indexmap::IndexSet;
use ingot_abi::exit::{self, Head, Object, Source, Writer};
use ingot_abi::operations::RuntimeOp;
use ingot_abi::value::FAILURE;
use ingot_abi::{Representation, Value as Bits};
use ingot_ir::ops::{FunctionId, Reg};
use ingot_ir::ssa::{Allocation, Entry, Frame, Opcode, Point, Rep, StateId, Value};
use inkwell::attributes::AttributeLoc;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicValueEnum, IntValue, PointerValue};

use super::Translator;
use crate::baseline::{GUARD_FAILED, THROWN};
use crate::emitter::Built;
use crate::locations::Spot;
use crate::record::Record;

pub(super) struct Exits<'a> {
    entry: BasicBlock<'a>,
    /// By state, and by whether an exception is pending.
    blocks: HashMap<(StateId, bool), BasicBlock<'a>>,
    /// The end of each exit, where it has still to store its words.
    taken: Vec<(BasicBlock<'a>, Description<'a>)>,
    constants: IndexSet<IntValue<'a>, foldhash::fast::RandomState>,
    unwind: Option<BasicBlock<'a>>,
}

impl<'a> Exits<'a> {
    pub(super) fn new(entry: BasicBlock<'a>) -> Self {
        Self { entry, blocks: HashMap::default(), taken: Vec::new(), constants: IndexSet::default(), unwind: None }
    }

    fn constant(&mut self, bits: IntValue<'a>) -> u32 {
        self.constants.insert_full(bits).0 as u32
    }
}

/// What one exit passes to the runtime.
#[derive(Default)]
struct Description<'a> {
    throwing: bool,
    words: Vec<BasicValueEnum<'a>>,
    objects: Vec<(Object, Vec<Source>)>,
    frames: Vec<(exit::Frame, Vec<(Reg, Source)>)>,
    sources: HashMap<Value, Source>,
    /// The deferred values that this exit has computed.
    computed: Vec<Value>,
}

impl<'a> Description<'a> {
    fn add_word(&mut self, representation: Representation, word: BasicValueEnum<'a>) -> Source {
        self.words.push(word);
        Source::Word(representation, self.words.len() as u32 - 1)
    }

    fn write(&self, table: &mut Writer) {
        table.head(Head {
            throwing: self.throwing,
            objects: self.objects.len() as u32,
            frames: self.frames.len() as u32,
        });
        for (object, values) in &self.objects {
            table.object(*object);
            values.iter().for_each(|&source| table.value(source));
        }
        for (frame, registers) in &self.frames {
            table.frame(*frame);
            registers.iter().for_each(|&(register, source)| table.register(register.0, source));
        }
    }
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn guard_exit(&mut self, guard: Value) -> BasicBlock<'a> {
        let exit = self.exit(self.body.insts[guard].state.expect("a guard has a state"), false);
        self.is_spared().inspect(|&spared| self.expect(spared, exit));
        exit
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
        let mut description = Description { throwing, ..Description::default() };
        for (index, frame) in frames.iter().enumerate() {
            let is_last = index + 1 == frames.len();
            let mut registers: Vec<_> = frame
                .registers
                .iter()
                .map(|&(register, value)| (register, self.describe(value, &mut description)))
                .collect();
            if let (Some(result), Some(register), true) = (result, frame.result, is_last) {
                registers.retain(|&(other, _)| other != register);
                registers.push((register, description.add_word(Representation::Tagged, result.into())));
            }
            let is_in_call = !is_last || result.is_some();
            description.frames.push((self.describe_frame(frame, is_in_call, registers.len()), registers));
        }
        for value in description.computed.drain(..) {
            self.values[value] = None;
        }
        self.exits.taken.push((self.current_block(), description));
    }

    fn function_constant(&mut self, function: FunctionId) -> u32 {
        let address = self.place(self.plan.function_info(function)).const_to_int(self.word);
        self.exits.constant(address)
    }

    fn describe_frame(&mut self, frame: &Frame, is_in_call: bool, registers: usize) -> exit::Frame {
        let (function, program) = (self.function_constant(frame.function), &self.plan.unit.program);
        let resume = |point| self.plan.resume_number(frame.function, point);
        // A caller's point is the one after its call.
        let op = Point { index: frame.point.index.saturating_sub(is_in_call.into()), ..frame.point };
        exit::Frame {
            function,
            resume: resume(frame.point),
            handler: frame.handler.map(|block| resume(Point::start(block))),
            result: frame.result.map(|register| register.0),
            constructing: frame.constructing,
            position: Spot::at(program, frame.function, op).position(program),
            registers: registers as u32,
        }
    }

    fn is_deferred(&self, value: Value) -> bool {
        self.values[value].is_none() && !self.body.opcode(value).is_constant()
    }

    fn describe(&mut self, value: Value, description: &mut Description<'a>) -> Source {
        let inst = &self.body.insts[value];
        let constant = match inst.opcode {
            Opcode::Tagged(tagged) => Some(self.constant(tagged)),
            Opcode::Integer(integer) => Some(self.immediate(Bits::integer(integer))),
            Opcode::Float(bits) => Some(self.immediate(Bits::number(f64::from_bits(bits)))),
            Opcode::Boolean(boolean) => Some(self.immediate(Bits::boolean(boolean))),
            // The runtime boxes for free.
            Opcode::Box | Opcode::BoxCompact if self.is_deferred(value) => {
                return self.describe(inst.args[0], description);
            }
            _ => None,
        };
        if let Some(bits) = constant {
            return Source::Constant(self.exits.constant(bits));
        }
        let source = match description.sources.get(&value) {
            Some(&known) => known,
            None => match self.body.as_allocation(value).filter(|_| self.is_deferred(value)) {
                Some(allocation) => self.describe_object(value, allocation, description),
                None => match (inst.rep, self.compute(value, description)) {
                    (Rep::Integer, word) => description.add_word(Representation::Integer, word),
                    (Rep::Float, word) => description.add_word(Representation::Float, word),
                    (rep, computed) => description.add_word(Representation::Tagged, self.boxed(computed, rep).into()),
                },
            },
        };
        description.sources.insert(value, source);
        source
    }

    fn describe_object(&mut self, value: Value, allocation: Allocation, description: &mut Description<'a>) -> Source {
        let body = self.body;
        let args = &body.insts[value].args;
        let (contents, function) = match allocation {
            Allocation::Array(_) => (body.insts[args[0]].args.get(1..).unwrap_or_default(), None),
            Allocation::Closure(function) => (&args[2..], Some(self.function_constant(function))),
            _ => (&args[..], None),
        };
        let values: Vec<_> = contents.iter().map(|&content| self.describe(content, description)).collect();
        let unfinished = matches!(allocation, Allocation::Unfinished(_));
        description
            .objects
            .push((Object { shape: allocation.shape(), unfinished, function, values: values.len() as u32 }, values));
        Source::Object(description.objects.len() as u32 - 1)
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
        let Some(longest) = taken.iter().map(|(_, exit)| exit.words.len()).max() else { return };
        let tail = self.new_block();
        self.builder.position_before(&self.exits.entry.get_first_instruction().expect("the first block has allocas"));
        self.builder.unset_current_debug_location();
        let array = self.words(longest);
        self.enter(tail);
        let offset = self.builder.build_phi(self.context.i32_type(), "").built();
        let mut table = Writer::new(self.exits.constants.len());
        for (block, exit) in taken {
            self.enter(block);
            for (index, &word) in exit.words.iter().enumerate() {
                self.store(self.offset(array, index * 8), word);
            }
            self.jump(tail);
            offset.add_incoming(&[(&self.int32(table.offset()), block)]);
            exit.write(&mut table);
        }
        let constants = self.exits.constants.iter().map(|&bits| Record::of::<u64>().word(0, bits));
        let bytes = Record::zeroed(table.bytes.len()).bytes(0, &table.bytes);
        let table = self.private_constant("exits", constants.chain([bytes]).collect());
        self.enter(tail);
        let offset = self.widen(offset.as_basic_value().into_int_value(), false);
        let descriptor = self.index(self.context.i8_type(), table, offset);
        self.locations.hide(&self.builder);
        let frame = match self.body.entry {
            Entry::Direct => self.pointer.const_null().into(),
            Entry::Coroutine | Entry::Loop(_) => self.function.get_params()[0],
        };
        let args = [descriptor.into(), array.into(), frame.into()];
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
