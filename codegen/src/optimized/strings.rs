//! Reading the code units of strings.

use ingot_abi::ShapeId;
use ingot_abi::cells::{CHARACTER_STRIDE, CHARACTERS_SYMBOL, Latin1Str, SliceStr, Str};
use ingot_abi::operations::RuntimeOp;
use ingot_abi::shape::ScalarKind;
use ingot_ir::ops::Constant;
use ingot_ir::ssa::{Arithmetic, IntegerOp, Location, Member, Rep, Width};
use inkwell::IntPredicate;
use inkwell::values::IntValue;

use crate::emitter::Emitter;
use crate::plan::Place;

pub(super) const LENGTH: Member = Member::field(Location::Immutable, Str::LENGTH);
/// Set in the address of UTF-16 units.
const WIDE: u64 = 1 << 63;

impl<'a> Emitter<'a> {
    pub(super) fn string_data(&self, string: IntValue<'a>) -> IntValue<'a> {
        let is = |cell, shape: ShapeId| self.equal(self.load_integer(cell, Member::SHAPE), shape.0.into());
        let bytes = |flat| self.add(flat, Latin1Str::BYTES.offset as u64);
        let (mut merge, general) = (self.merge(), self.new_block());
        merge.give_if(is(string, ShapeId::LATIN1), bytes(string), None);
        self.expect(is(string, ShapeId::SLICE), general);
        let parent = self.load_integer(string, Member::field(Location::Runtime, SliceStr::PARENT));
        self.expect(is(parent, ShapeId::LATIN1), general);
        let start = self.load_integer(string, Member::field(Location::Runtime, SliceStr::START));
        merge.give(self.integer_op(IntegerOp::Exact(Arithmetic::Add), bytes(parent), start));
        self.enter(general);
        merge.finish(self.runtime(RuntimeOp::StringData, &[string.into()])).into_int_value()
    }

    /// Whether a flat Latin-1 string that is as long as `units` has them. Its cell is padded to whole words.
    pub(super) fn has_latin1_units(&self, string: IntValue<'a>, units: &[u16]) -> IntValue<'a> {
        const { assert!(Latin1Str::BYTES.offset.is_multiple_of(8)) };
        units.chunks(8).zip((Latin1Str::BYTES.offset..).step_by(8)).fold(
            self.boolean(true),
            |so_far, (units, offset)| {
                let (member, place) =
                    (Member::word(Location::Immutable, offset), self.offset(self.to_pointer(string), offset));
                let word = self.load_tagged_as("text", member, place, Rep::Integer).into_int_value();
                let expected = units.iter().rev().fold(0, |word, &unit| word << 8 | u64::from(unit));
                let is_same = self.equal(self.and(word, u64::MAX >> (64 - 8 * units.len())), expected);
                self.integer_op(IntegerOp::And, so_far, is_same)
            },
        )
    }

    pub(super) fn code_unit(&self, data: IntValue<'a>, index: IntValue<'a>) -> IntValue<'a> {
        let read = |start, kind| {
            let member = Member { location: Location::Immutable, offset: 0, width: Width::Scalar(kind) };
            self.load_tagged_as("text", member, self.item_pointer(member, self.to_pointer(start), index), Rep::Integer)
        };
        let (mut merge, wide) = (self.merge(), self.new_block());
        self.expect(self.equal(self.and(data, WIDE), 0), wide);
        merge.give(read(data, ScalarKind::Uint8));
        self.enter(wide);
        merge.finish(read(self.and(data, !WIDE), ScalarKind::Uint16)).into_int_value()
    }

    pub(super) fn unit_string(&self, unit: IntValue<'a>, absent: Constant) -> IntValue<'a> {
        let mut merge = self.merge();
        let table = self.place(Place(CHARACTERS_SYMBOL, 0));
        let shared = self.index(self.context.i8_type().array_type(CHARACTER_STRIDE as u32), table, unit);
        merge.give_if(self.compare(IntPredicate::ULT, unit, self.int(256)), self.to_address(shared), Some(true));
        merge.give_if(self.compare(IntPredicate::SLT, unit, self.int(0)), self.constant(absent), None);
        merge.finish(self.runtime(RuntimeOp::CodeUnitString, &[unit.into()])).into_int_value()
    }
}
