//! Runs of single characters, and giving them back.

use ingot_regex::analysis::Lookahead;
use ingot_regex::bytecode::{Class, Register};
use ingot_regex::tree::UNBOUNDED;
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::intrinsics::Intrinsic;
use inkwell::types::VectorType;
use inkwell::values::IntValue;

use super::Translator;
use super::sets::Ranges;
use crate::emitter::Built;

/// A run of up to this many units is straight code.
const MAX_UNROLLED: u32 = 4;
/// A set of up to this many ranges is tested by vector comparisons.
const MAX_VECTOR_RANGES: usize = 4;
const VECTOR_BITS: u32 = 128;

impl<'a> Translator<'_, 'a> {
    /// The end of the longest run from `at` that has `min` to `max` members.
    pub(super) fn run_end(
        &self,
        class: &Class,
        at: IntValue<'a>,
        min: u32,
        max: u32,
        fail: BasicBlock<'a>,
    ) -> IntValue<'a> {
        let emitter = self.emitter;
        if class.reads_pairs {
            return self.run_of_characters(class, at, min, max, fail);
        }
        let floor = emitter.add(at, min.into());
        let unrolled = if min <= MAX_UNROLLED { min } else { 0 };
        if min > 0 {
            self.require(self.below(self.subtract(floor, 1), self.length), fail);
        }
        (0..unrolled).for_each(|index| self.require_unit_in(&class.set, emitter.add(at, index.into()), fail));
        if unrolled == max {
            return floor;
        }
        let end =
            self.skip(class, emitter.add(at, unrolled.into()), if max == UNBOUNDED { max } else { max - unrolled });
        if unrolled < min {
            self.require(self.at_most(floor, end), fail);
        }
        end
    }

    /// The position after at most `max` members, each of one unit.
    fn skip(&self, class: &Class, at: IntValue<'a>, max: u32) -> IntValue<'a> {
        let (emitter, ranges) = (self.emitter, Ranges::of(&class.set, 0, self.program.width.last_unit()));
        let farthest = emitter.add(at, max.into());
        let limit = match max {
            UNBOUNDED => self.length,
            _ => self.select(self.below(farthest, self.length), farthest, self.length),
        };
        if ranges.count() == 0 {
            return if ranges.are_members { at } else { limit };
        }
        let done = self.new_block();
        emitter.store(self.cursor, at);
        if class.is_broad() && ranges.count() <= MAX_VECTOR_RANGES && max >= VECTOR_BITS / u8::BITS {
            self.skip_vectors(&ranges, limit, done);
        }
        let again = self.label();
        let cursor = emitter.load(self.cursor);
        self.require(self.below(cursor, if max == 1 { self.length } else { limit }), done);
        self.require_unit_in(&class.set, cursor, done);
        emitter.store(self.cursor, emitter.add(cursor, 1));
        emitter.jump(if max == 1 { done } else { again });
        emitter.enter(done);
        emitter.load(self.cursor)
    }

    /// Moves the cursor to the end of the run and goes to `done`, or else goes on with less than a vector left.
    fn skip_vectors(&self, ranges: &Ranges, limit: IntValue<'a>, done: BasicBlock<'a>) {
        let (emitter, builder) = (self.emitter, &self.emitter.builder);
        let lanes = VECTOR_BITS / self.unit.get_bit_width();
        let splat =
            |unit: u32| VectorType::const_vector(&vec![self.unit.const_int(unit.into(), false); lanes as usize]);
        let again = self.label();
        let (cursor, rest) = (emitter.load(self.cursor), self.new_block());
        let next = emitter.add(cursor, lanes.into());
        self.require(self.at_most(next, limit), rest);

        let units = self.read(self.unit.vec_type(lanes), cursor).into_vector_value();
        let tests = ranges.listed.ranges().iter().map(|&(first, last)| {
            let distances = builder.build_int_sub(units, splat(first), "").built();
            builder.build_int_compare(IntPredicate::ULE, distances, splat(last - first), "").built()
        });
        let listed = tests.reduce(|any, test| builder.build_or(any, test, "").built()).expect("there is a range");
        let mask_type = if lanes == u8::BITS { emitter.context.i8_type() } else { emitter.context.i16_type() };
        let listed = builder.build_bit_cast(listed, mask_type, "").built().into_int_value();
        let stoppers = if ranges.are_members { builder.build_not(listed, "").built() } else { listed };

        let stop = emitter.aside(|| {
            let count_zeros = Intrinsic::find("llvm.cttz").expect("LLVM has it");
            let count_zeros =
                count_zeros.get_declaration(&emitter.module, &[emitter.word.into()]).expect("the type suits");
            let is_nonzero = emitter.context.bool_type().const_all_ones();
            let members = emitter.call(count_zeros, &[self.resize(stoppers, emitter.word).into(), is_nonzero.into()]);
            emitter.store(self.cursor, builder.build_int_add(cursor, members.into_int_value(), "").built());
            emitter.jump(done);
        });
        emitter.store(self.cursor, next);
        emitter.branch(emitter.equal(stoppers, 0), again, stop);
        emitter.enter(rest);
    }

    fn run_of_characters(
        &self,
        class: &Class,
        at: IntValue<'a>,
        min: u32,
        max: u32,
        fail: BasicBlock<'a>,
    ) -> IntValue<'a> {
        let (emitter, done) = (self.emitter, self.new_block());
        emitter.store(self.cursor, at);
        emitter.store(self.tally, self.int(0));
        let again = self.label();
        let tally = emitter.load(self.tally);
        if max != UNBOUNDED {
            self.require(self.below(tally, self.int(max)), done);
        }
        emitter.store(self.cursor, self.step(class, emitter.load(self.cursor), done));
        emitter.store(self.tally, emitter.add(tally, 1));
        emitter.jump(again);
        emitter.enter(done);
        self.require(self.at_most(self.int(min), tally), fail);
        emitter.load(self.cursor)
    }

    pub(super) fn give_back(&self, state: Register, guard: Lookahead, reads_pairs: bool, then: BasicBlock<'a>) {
        let (emitter, again) = (self.emitter, self.label());
        let (exhausted, end) = (self.new_block(), self.get(state + 1));
        self.require(self.below(self.get(state), end), exhausted);
        let at = self.subtract(end, 1);
        self.set(state + 1, at);
        self.require_unit_in(&guard.characters(), at, again);
        if reads_pairs {
            let whole = self.new_block();
            self.require_pair_around(at, whole);
            emitter.jump(again);
            emitter.enter(whole);
        }
        self.go_to(at);
        emitter.jump(then);
        emitter.enter(exhausted);
    }
}
