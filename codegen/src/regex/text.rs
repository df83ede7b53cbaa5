//! The instructions that read a fixed part of the text.

use std::mem::offset_of;

use ingot_regex::analysis::Lookahead;
use ingot_regex::bytecode::{Class, Comparison, MaskedUnit, SwitchTable, UNSET};
use ingot_regex::tree::Assertion;
use ingot_regex::workspace::{FAILED, Workspace};
use ingot_regex::{CharSet, Width};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::types::BasicType;
use inkwell::values::{BasicValue, BasicValueEnum, IntValue};

use super::Translator;
use crate::emitter::Built;

const LAST_CODE_POINT: u32 = char::MAX as u32;
const FIRST_LEAD: u32 = 0xD800;
const FIRST_TRAIL: u32 = 0xDC00;

impl<'a> Translator<'_, 'a> {
    /// Any number of units from `at`.
    pub(super) fn read(&self, ty: impl BasicType<'a>, at: IntValue<'a>) -> BasicValueEnum<'a> {
        let units = self.emitter.builder.build_load(ty, self.emitter.index(self.unit, self.text, at), "").built();
        units.as_instruction_value().expect("it is a load").set_alignment(1).expect("it is a load");
        units
    }

    fn unit_at(&self, at: IntValue<'a>) -> IntValue<'a> {
        self.narrow(self.read(self.unit, at).into_int_value())
    }

    /// Goes on only if the text has a unit at `at`, which may be -1.
    fn require_unit(&self, at: IntValue<'a>, otherwise: BasicBlock<'a>) -> IntValue<'a> {
        self.require(self.below(at, self.length), otherwise);
        self.unit_at(at)
    }

    /// The text has a unit at `at`.
    pub(super) fn require_unit_in(&self, set: &CharSet, at: IntValue<'a>, otherwise: BasicBlock<'a>) {
        self.require_member(self.unit_at(at), self.program.width.last_unit(), set, otherwise);
    }

    /// Compares up to eight bytes at a time. The last piece may overlap the one before.
    pub(super) fn literal(&self, units: &[MaskedUnit], at: IntValue<'a>, fail: BasicBlock<'a>) {
        let (emitter, bits) = (self.emitter, self.unit.get_bit_width());
        let end = emitter.add(at, units.len() as u64);
        self.require(self.below(self.subtract(end, 1), self.length), fail);
        let size = (1 << units.len().ilog2()).min(64 / bits as usize);
        let context = emitter.context;
        let types = [context.i8_type(), context.i16_type(), context.i32_type(), context.i64_type()];
        let ty = types[(size * bits as usize / 8).ilog2() as usize];
        for start in (0..units.len()).step_by(size).map(|start| start.min(units.len() - size)) {
            let pack = |part: fn(&MaskedUnit) -> u16| {
                units[start..][..size].iter().rev().fold(0, |all, unit| all << bits | u64::from(part(unit)))
            };
            let actual = self.read(ty, emitter.add(at, start as u64)).into_int_value();
            let masked = emitter.builder.build_or(actual, ty.const_int(pack(|unit| unit.mask), false), "").built();
            self.require(emitter.equal(masked, pack(|unit| unit.unit)), fail);
        }
        self.go_to(end);
    }

    /// The position after the member at `at`.
    pub(super) fn step(&self, class: &Class, at: IntValue<'a>, fail: BasicBlock<'a>) -> IntValue<'a> {
        let (unit, next) = (self.require_unit(at, fail), self.emitter.add(at, 1));
        self.require_character(class, unit, next, fail, [next, self.emitter.add(at, 2)])
    }

    /// The position before the member that ends at `at`.
    pub(super) fn step_back(&self, class: &Class, at: IntValue<'a>, fail: BasicBlock<'a>) -> IntValue<'a> {
        let previous = self.subtract(at, 1);
        let unit = self.require_unit(previous, fail);
        self.require_character(class, unit, previous, fail, [previous, self.subtract(at, 2)])
    }

    /// Tests `unit`, or else the pair that `middle` is in, and returns the one of `results` for that.
    fn require_character(
        &self,
        class: &Class,
        unit: IntValue<'a>,
        middle: IntValue<'a>,
        fail: BasicBlock<'a>,
        results: [IntValue<'a>; 2],
    ) -> IntValue<'a> {
        let emitter = self.emitter;
        if !class.reads_pairs {
            self.require_member(unit, self.program.width.last_unit(), &class.set, fail);
            return results[0];
        }
        let read = self.new_block();
        let single = emitter.aside(|| emitter.jump(read));
        self.require(self.at_most(emitter.int32(FIRST_LEAD), unit), single);
        let (code_point, pair) = (self.require_pair_around(middle, single), emitter.current_block());
        self.join(read);
        let [c, result] = [[unit, code_point], results].map(|[of_single, of_pair]| {
            let phi = emitter.builder.build_phi(of_single.get_type(), "").built();
            phi.add_incoming(&[(&of_single, single), (&of_pair, pair)]);
            phi.as_basic_value().into_int_value()
        });
        self.require_member(c, LAST_CODE_POINT, &class.set, fail);
        result
    }

    /// Goes on only if `at` is in the middle of a surrogate pair, and returns its code point.
    pub(super) fn require_pair_around(&self, at: IntValue<'a>, otherwise: BasicBlock<'a>) -> IntValue<'a> {
        let (emitter, builder) = (self.emitter, &self.emitter.builder);
        let [high, low] = [(self.subtract(at, 1), FIRST_LEAD), (at, FIRST_TRAIL)].map(|(at, first)| {
            let bits = self.subtract(self.require_unit(at, otherwise), first);
            self.require(self.below(bits, emitter.int32(0x400)), otherwise);
            bits
        });
        let high = builder.build_left_shift(high, emitter.int32(10), "").built();
        emitter.add(builder.build_or(high, low, "").built(), 0x10000)
    }

    pub(super) fn guard(&self, guard: Lookahead, at: IntValue<'a>, fail: BasicBlock<'a>) {
        self.require_unit_or_edge(&guard.characters(), guard.end, at, fail);
    }

    /// Goes on only if the unit at `at` is in `set`, or if there is none and `admits_edge` says so.
    fn require_unit_or_edge(&self, set: &CharSet, admits_edge: bool, at: IntValue<'a>, fail: BasicBlock<'a>) {
        let passed = self.new_block();
        self.require(self.below(at, self.length), if admits_edge { passed } else { fail });
        self.require_unit_in(set, at, fail);
        self.join(passed);
    }

    pub(super) fn switch(&self, table: &SwitchTable, targets: u32, at: IntValue<'a>) {
        let target = |choice: u16| self.target(targets + u32::from(choice));
        let unit = self.require_unit(at, target(table.end));
        if self.program.width == Width::Utf16 {
            self.require(self.at_most(unit, self.emitter.int32(0xFF)), target(table.wide));
        }
        // The last character is rarely named, so its target is that of most.
        let usual = table.latin1[0xFF];
        let cases = (0..).zip(table.latin1).filter(|&(_, choice)| choice != usual);
        let cases: Vec<_> = cases.map(|(c, choice)| (self.emitter.int32(c), target(choice))).collect();
        self.emitter.builder.build_switch(unit, target(usual), &cases).built();
    }

    pub(super) fn assert(&self, assertion: Assertion, at: IntValue<'a>, fail: BasicBlock<'a>) {
        let (emitter, previous) = (self.emitter, self.subtract(at, 1));
        match assertion {
            Assertion::TextStart => self.require(emitter.equal(at, 0), fail),
            Assertion::TextEnd => self.require(self.at_most(self.length, at), fail),
            Assertion::LineStart => self.require_unit_or_edge(&CharSet::line_terminators(), true, previous, fail),
            Assertion::LineEnd => self.require_unit_or_edge(&CharSet::line_terminators(), true, at, fail),
            Assertion::WordBoundary { negated, folded } => {
                let [before, after] = [previous, at].map(|at| self.is_word(at, folded));
                self.require(
                    emitter.compare(if negated { IntPredicate::EQ } else { IntPredicate::NE }, before, after),
                    fail,
                );
            }
        }
    }

    fn is_word(&self, at: IntValue<'a>, folded: bool) -> IntValue<'a> {
        let (emitter, mut set) = (self.emitter, CharSet::word_characters());
        if folded {
            set = ingot_regex::case::CaseRule::Folding.close(&set);
        }
        let done = self.new_block();
        emitter.store(self.tally, self.int(0));
        self.require_unit_or_edge(&set, false, at, done);
        emitter.store(self.tally, self.int(1));
        self.join(done);
        emitter.load(self.tally)
    }

    pub(super) fn back_reference(&self, groups: &[u32], how: Comparison, at: IntValue<'a>, fail: BasicBlock<'a>) {
        let emitter = self.emitter;
        let [start, end] = groups.iter().fold([self.int(0); 2], |other, &group| {
            let is_set = emitter.differs(self.get(2 * group + 1), UNSET.into());
            [0, 1].map(|side| self.select(is_set, self.get(2 * group + side), other[side as usize]))
        });
        let helper = offset_of!(Workspace, match_again) + self.program.width as usize * size_of::<usize>();
        let integers = [self.length, at, self.narrow(start), self.narrow(end), emitter.int32(how.bits())];
        let args: Vec<_> = std::iter::once(self.text.into()).chain(integers.map(Into::into)).collect();
        let next = self.call_helper(helper, &args);
        self.require(emitter.differs(next, FAILED.into()), fail);
        self.go_to(self.resize(next, emitter.word));
    }
}
