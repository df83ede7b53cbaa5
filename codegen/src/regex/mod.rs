//! The bytecode of regular expressions, as functions of the type [`ingot_regex::NativeCode`].
//!
//! Each instruction is a block. The position and the scratch registers are variables, which LLVM keeps in the
//! machine's registers, and the bounds of groups go straight to the caller's array. A function calls nothing but the
//! helpers in its [`Workspace`], so its object depends on no other part of the program.

mod backtracking;
mod runs;
mod sets;
mod text;

use std::mem::offset_of;

use ingot_abi::program;
use ingot_ir::NativePattern;
use ingot_ir::ops::Constant;
use ingot_regex::bytecode::{Inst, Label, Program, Register, UNSET};
use ingot_regex::workspace::FAILED;
#[cfg(doc)]
use ingot_regex::workspace::Workspace;
use ingot_regex::{Width, bytecode};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::types::{BasicMetadataTypeEnum, IntType};
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, FunctionValue, IntValue, PointerValue};
use xxhash_rust::xxh3::xxh3_128;

use self::sets::Tables;
use crate::emitter::{Built, Emitter};
use crate::record::{Items, Record};

/// What the symbols of these functions start with.
pub const PATTERN_PREFIX: &str = "regex.";

/// The list by which the runtime finds the functions.
pub fn table<'a>(emitter: &Emitter<'a>) -> Items<'a> {
    let unit = emitter.plan.unit;
    let mut patterns: Vec<_> = unit.patterns.iter().collect();
    patterns.sort_by_key(|pattern| unit.program.strings[pattern.source].len());
    let record = |pattern: &NativePattern| {
        let head = Record::of::<program::NativePattern>()
            .word(offset_of!(program::NativePattern, source), emitter.constant(Constant::String(pattern.source)))
            .byte(offset_of!(program::NativePattern, flags), pattern.flags.bits());
        pattern.programs.iter().fold(head, |record, &bytecode::Program { width, .. }| {
            let offset = offset_of!(program::NativePattern, code) + width as usize * size_of::<usize>();
            record.word(offset, declare(emitter, pattern, width).as_global_value())
        })
    };
    emitter.private_array("patterns", patterns.into_iter().map(record))
}

/// The symbol depends on nothing but the pattern. Its start is there for profilers.
fn declare<'a>(emitter: &Emitter<'a>, pattern: &NativePattern, width: Width) -> FunctionValue<'a> {
    let source = &emitter.plan.unit.program.strings[pattern.source];
    let bytes: Vec<_> = source.iter().flat_map(|unit| unit.to_le_bytes()).collect();
    let letters = bytes.iter().filter(|byte| byte.is_ascii_alphanumeric()).take(16);
    let name: String = letters.map(|&byte| char::from(byte)).collect();
    let symbol = format!("{PATTERN_PREFIX}{name}.{}.{width:?}.{:x}", pattern.flags, xxh3_128(&bytes));
    let (pointer, word) = (emitter.pointer.into(), emitter.word.into());
    emitter.function(&symbol, emitter.context.i32_type().fn_type(&[pointer, word, word, pointer, pointer], false))
}

/// Defines the functions of the unit's patterns with these indexes.
pub fn define(emitter: &Emitter, indexes: &[usize]) {
    let tables = Tables::default();
    for pattern in indexes.iter().map(|&index| &emitter.plan.unit.patterns[index]) {
        for program in &pattern.programs {
            let function = declare(emitter, pattern, program.width);
            emitter.begin(function);
            Translator::new(emitter, &tables, program, function).run();
        }
    }
    tables.finish(emitter);
}

/// Positions, counts and registers are `i64`s, and characters `i32`s.
struct Translator<'e, 'a> {
    emitter: &'e Emitter<'a>,
    tables: &'e Tables<'a>,
    program: &'e Program,
    int32: IntType<'a>,
    unit: IntType<'a>,
    text: PointerValue<'a>,
    length: IntValue<'a>,
    bounds: PointerValue<'a>,
    workspace: PointerValue<'a>,
    /// These are the addresses of variables.
    position: PointerValue<'a>,
    height: PointerValue<'a>,
    /// What an instruction that loops has reached, and how many characters it has passed.
    cursor: PointerValue<'a>,
    tally: PointerValue<'a>,
    scratch: Vec<PointerValue<'a>>,
    blocks: Vec<BasicBlock<'a>>,
}

impl<'e, 'a> Translator<'e, 'a> {
    fn new(
        emitter: &'e Emitter<'a>,
        tables: &'e Tables<'a>,
        program: &'e Program,
        function: FunctionValue<'a>,
    ) -> Self {
        let (context, parameters) = (emitter.context, function.get_params());
        let variable = || emitter.builder.build_alloca(emitter.word, "").built();
        let translator = Self {
            emitter,
            tables,
            program,
            int32: context.i32_type(),
            unit: if program.width == Width::Latin1 { context.i8_type() } else { context.i16_type() },
            text: parameters[0].into_pointer_value(),
            length: parameters[1].into_int_value(),
            bounds: parameters[3].into_pointer_value(),
            workspace: parameters[4].into_pointer_value(),
            position: variable(),
            height: variable(),
            cursor: variable(),
            tally: variable(),
            scratch: (program.first_scratch..program.register_count).map(|_| variable()).collect(),
            blocks: program.code.iter().map(|_| emitter.new_block()).collect(),
        };
        emitter.store(translator.position, parameters[2]);
        emitter.store(translator.height, emitter.int(0));
        translator
    }

    fn run(&self) {
        let emitter = self.emitter;
        for (&inst, &block) in self.program.code.iter().zip(&self.blocks) {
            if emitter.current_block().get_terminator().is_none() {
                emitter.jump(block);
            }
            emitter.enter(block);
            self.instruction(inst, emitter.load(self.position));
        }
    }

    /// Leaves its last block open if it goes on to the next instruction.
    fn instruction(&self, inst: Inst, at: IntValue<'a>) {
        let (emitter, program) = (self.emitter, self.program);
        match inst {
            Inst::Unit { unit, fail } => self.literal(&[bytecode::MaskedUnit { unit, mask: 0 }], at, self.block(fail)),
            Inst::Literal { start, length, fail } => {
                self.literal(&program.literals[start as usize..][..length as usize], at, self.block(fail));
            }
            Inst::Class { class, fail } => {
                self.go_to(self.step(&program.classes[class as usize], at, self.block(fail)))
            }
            Inst::ClassBackward { class, fail } => {
                self.go_to(self.step_back(&program.classes[class as usize], at, self.block(fail)));
            }
            Inst::Run { class, min, max, state, fail } => {
                let end = self.run_end(&program.classes[class as usize], at, min, max, self.block(fail));
                self.set(state, emitter.add(at, min.into()));
                self.set(state + 1, end);
                self.go_to(end);
            }
            Inst::GiveBack { state, guard, reads_pairs, then } => {
                self.give_back(state, program.guards[guard as usize], reads_pairs, self.block(then));
            }
            Inst::Guard { guard, fail } => self.guard(program.guards[guard as usize], at, self.block(fail)),
            Inst::Switch { table, targets } => self.switch(&program.switches[table as usize], targets, at),
            Inst::Assert { assertion, fail } => self.assert(assertion, at, self.block(fail)),
            Inst::BackReference { reference, how, fail } => {
                self.back_reference(&program.references[reference as usize], how, at, self.block(fail));
            }
            Inst::Jump(target) => emitter.jump(self.block(target)),
            Inst::Save(register) => self.set(register, at),
            Inst::Restore(register) => self.go_to(self.get(register)),
            Inst::Clear { start, end } => (start..end).for_each(|group| self.set(2 * group + 1, self.int(UNSET))),
            Inst::Choose { register, choice, then } => {
                self.set(register, self.int(choice));
                emitter.jump(self.block(then));
            }
            Inst::Resume { register, targets, count } => self.resume(register, targets, count),
            Inst::Reset(count) => self.set(count, self.int(0)),
            Inst::Below { count, bound, then } => {
                self.require(self.at_most(self.int(bound), self.get(count)), self.block(then));
            }
            Inst::Iterate { repeat, then } => self.iterate(&program.loops[repeat as usize], at, self.block(then)),
            Inst::Retreat { repeat } => self.retreat(&program.loops[repeat as usize]),
            Inst::RequireProgress { repeat, fail } => {
                self.require_progress(&program.loops[repeat as usize], at, self.block(fail));
            }
            Inst::SaveHeight(register) => self.set(register, emitter.load(self.height)),
            Inst::RestoreHeight(register) => _ = emitter.store(self.height, self.get(register)),
            Inst::Match => emitter.finish(self.narrow(at)),
            Inst::Fail => emitter.finish(emitter.int32(FAILED)),
        }
    }

    fn block(&self, label: Label) -> BasicBlock<'a> {
        self.blocks[label as usize]
    }

    fn target(&self, index: u32) -> BasicBlock<'a> {
        self.block(self.program.targets[index as usize])
    }

    /// A new block that is laid out after the current one.
    fn new_block(&self) -> BasicBlock<'a> {
        self.emitter.context.insert_basic_block_after(self.emitter.current_block(), "")
    }

    /// Goes on in a new block, which others may jump to.
    fn label(&self) -> BasicBlock<'a> {
        let block = self.new_block();
        self.join(block);
        block
    }

    fn join(&self, block: BasicBlock<'a>) {
        self.emitter.jump(block);
        self.emitter.enter(block);
    }

    /// Goes on only if `condition` holds.
    fn require(&self, condition: IntValue<'a>, otherwise: BasicBlock<'a>) {
        let next = self.new_block();
        self.emitter.branch(condition, next, otherwise);
        self.emitter.enter(next);
    }

    fn go_to(&self, position: IntValue<'a>) {
        self.emitter.store(self.position, position);
    }

    fn get(&self, register: Register) -> IntValue<'a> {
        match register.checked_sub(self.program.first_scratch) {
            Some(index) => self.emitter.load(self.scratch[index as usize]),
            None => self.load_word(self.bounds, self.int(register)),
        }
    }

    fn set(&self, register: Register, value: IntValue<'a>) {
        match register.checked_sub(self.program.first_scratch) {
            Some(index) => _ = self.emitter.store(self.scratch[index as usize], value),
            None => self.store_word(self.bounds, self.int(register), value),
        }
    }

    /// An item of an array of `u32`.
    fn load_word(&self, words: PointerValue<'a>, index: IntValue<'a>) -> IntValue<'a> {
        let word = self.emitter.builder.build_load(self.int32, self.emitter.index(self.int32, words, index), "");
        self.resize(word.built().into_int_value(), self.emitter.word)
    }

    fn store_word(&self, words: PointerValue<'a>, index: IntValue<'a>, value: IntValue<'a>) {
        self.emitter.store(self.emitter.index(self.int32, words, index), self.narrow(value));
    }

    fn workspace_pointer(&self, offset: usize) -> PointerValue<'a> {
        let emitter = self.emitter;
        emitter
            .builder
            .build_load(emitter.pointer, emitter.offset(self.workspace, offset), "")
            .built()
            .into_pointer_value()
    }

    /// Calls the helper at `offset` in the workspace. Each returns an `i32`.
    fn call_helper(&self, offset: usize, args: &[BasicValueEnum<'a>]) -> IntValue<'a> {
        let types: Vec<BasicMetadataTypeEnum> = args.iter().map(|arg| arg.get_type().into()).collect();
        let args: Vec<BasicMetadataValueEnum> = args.iter().map(|&arg| arg.into()).collect();
        let (ty, helper) = (self.int32.fn_type(&types, false), self.workspace_pointer(offset));
        let site = self.emitter.builder.build_indirect_call(ty, helper, &args, "").built();
        site.try_as_basic_value().unwrap_basic().into_int_value()
    }

    fn int(&self, value: u32) -> IntValue<'a> {
        self.emitter.int(value.into())
    }

    fn resize(&self, value: IntValue<'a>, ty: IntType<'a>) -> IntValue<'a> {
        self.emitter.builder.build_int_cast_sign_flag(value, ty, false, "").built()
    }

    fn narrow(&self, value: IntValue<'a>) -> IntValue<'a> {
        self.resize(value, self.int32)
    }

    fn subtract(&self, value: IntValue<'a>, amount: u32) -> IntValue<'a> {
        self.emitter.add(value, u64::from(amount).wrapping_neg())
    }

    fn below(&self, lhs: IntValue<'a>, rhs: IntValue<'a>) -> IntValue<'a> {
        self.emitter.compare(IntPredicate::ULT, lhs, rhs)
    }

    fn at_most(&self, lhs: IntValue<'a>, rhs: IntValue<'a>) -> IntValue<'a> {
        self.emitter.compare(IntPredicate::ULE, lhs, rhs)
    }

    fn select(&self, condition: IntValue<'a>, then: IntValue<'a>, otherwise: IntValue<'a>) -> IntValue<'a> {
        self.emitter.builder.build_select(condition, then, otherwise, "").built().into_int_value()
    }
}
