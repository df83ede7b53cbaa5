//! Testing whether a character is in a set: by comparisons, by a bit of a table, or by a search of its ranges.

use std::cell::RefCell;
use std::mem::offset_of;

use ingot_regex::CharSet;
use ingot_regex::analysis::Bitmap;
use ingot_regex::workspace::Workspace;
use inkwell::basic_block::BasicBlock;
use inkwell::module::Linkage;
use inkwell::values::{GlobalValue, IntValue, PointerValue};

use super::Translator;
use crate::emitter::{Built, Emitter};
use crate::record::Record;

/// The most ranges that are compared one by one, below 256 and above.
const MAX_LATIN1_RANGES: usize = 1;
const MAX_WIDE_RANGES: usize = 3;

/// The constant data of a module's sets.
#[derive(Default)]
pub struct Tables<'a> {
    bitmaps: RefCell<Vec<Bitmap>>,
    /// Each has a byte for each Latin-1 character, with a bit for each of eight bitmaps.
    bytes: RefCell<Vec<GlobalValue<'a>>>,
    ranges: RefCell<Vec<(CharSet, PointerValue<'a>)>>,
}

impl<'a> Tables<'a> {
    /// The table and the bit that stand for `bitmap`.
    fn bit(&self, emitter: &Emitter<'a>, bitmap: Bitmap) -> (PointerValue<'a>, u64) {
        let (mut bitmaps, mut bytes) = (self.bitmaps.borrow_mut(), self.bytes.borrow_mut());
        let index = bitmaps.iter().position(|&known| known == bitmap).unwrap_or_else(|| {
            bitmaps.push(bitmap);
            bitmaps.len() - 1
        });
        if index / 8 == bytes.len() {
            bytes.push(emitter.module.add_global(emitter.context.i8_type().array_type(256), None, ""));
        }
        (bytes[index / 8].as_pointer_value(), 1 << (index % 8))
    }

    fn ranges(&self, emitter: &Emitter<'a>, set: &CharSet) -> PointerValue<'a> {
        let mut known = self.ranges.borrow_mut();
        if let Some(&(_, table)) = known.iter().find(|(other, _)| other == set) {
            return table;
        }
        let range = |&(first, last): &_| Record::of::<[u32; 2]>().u32(0, first).u32(size_of::<u32>(), last);
        let table = emitter.private_constant("ranges", set.ranges().iter().map(range).collect());
        known.push((set.clone(), table));
        table
    }

    pub fn finish(self, emitter: &Emitter<'a>) {
        for (table, bitmaps) in self.bytes.take().into_iter().zip(self.bitmaps.take().chunks(8)) {
            let byte = |c| bitmaps.iter().rev().fold(0, |byte, bitmap| byte << 1 | u8::from(bitmap.contains(c)));
            table.set_initializer(&emitter.context.const_string(&(0..=u8::MAX).map(byte).collect::<Vec<_>>(), false));
            table.set_linkage(Linkage::Private);
            table.set_constant(true);
        }
    }
}

/// The part of a set between two characters, described by its members or by the others, whichever takes fewer ranges.
pub(super) struct Ranges {
    pub listed: CharSet,
    pub are_members: bool,
}

impl Ranges {
    pub fn of(set: &CharSet, first: u32, last: u32) -> Self {
        let (members, others) = (set.within(first, last), set.complement().within(first, last));
        let are_members = members.ranges().len() <= others.ranges().len();
        Self { listed: if are_members { members } else { others }, are_members }
    }

    pub fn count(&self) -> usize {
        self.listed.ranges().len()
    }
}

impl<'a> Translator<'_, 'a> {
    /// Goes on only if `c`, which is at most `last`, is in `set`.
    pub(super) fn require_member(&self, c: IntValue<'a>, last: u32, set: &CharSet, otherwise: BasicBlock<'a>) {
        let (emitter, all) = (self.emitter, Ranges::of(set, 0, last));
        if all.count() <= MAX_LATIN1_RANGES {
            return self.require(self.is_in_ranges(c, &all), otherwise);
        }
        if last <= 0xFF {
            return self.require(self.is_in_bitmap(c, set), otherwise);
        }
        let (member, wide) = (self.new_block(), Ranges::of(set, 0x100, last));
        let is_wide = emitter.aside(|| {
            let is_member = if wide.count() <= MAX_WIDE_RANGES {
                self.is_in_ranges(c, &wide)
            } else {
                let (table, count) = (self.tables.ranges(emitter, &wide.listed), emitter.int(wide.count() as u64));
                let found = self.call_helper(offset_of!(Workspace, in_ranges), &[table.into(), count.into(), c.into()]);
                emitter.equal(found, wide.are_members.into())
            };
            emitter.branch(is_member, member, otherwise);
        });
        emitter.expect(self.at_most(c, emitter.int32(0xFF)), is_wide);
        self.require_member(c, 0xFF, set, otherwise);
        self.join(member);
    }

    fn is_between(&self, c: IntValue<'a>, first: u32, last: u32) -> IntValue<'a> {
        self.at_most(self.subtract(c, first), self.emitter.int32(last - first))
    }

    fn is_in_ranges(&self, c: IntValue<'a>, ranges: &Ranges) -> IntValue<'a> {
        let (builder, never) = (&self.emitter.builder, self.emitter.context.bool_type().const_zero());
        let tests = ranges.listed.ranges().iter().map(|&(first, last)| self.is_between(c, first, last));
        let is_listed = tests.fold(never, |any, test| builder.build_or(any, test, "").built());
        if ranges.are_members { is_listed } else { builder.build_not(is_listed, "").built() }
    }

    /// `c` is Latin-1.
    fn is_in_bitmap(&self, c: IntValue<'a>, set: &CharSet) -> IntValue<'a> {
        let (emitter, byte) = (self.emitter, self.emitter.context.i8_type());
        let (table, bit) = self.tables.bit(emitter, Bitmap::of(set));
        let row = emitter.builder.build_load(byte, emitter.index(byte, table, self.resize(c, emitter.word)), "");
        emitter.differs(emitter.and(row.built().into_int_value(), bit), 0)
    }
}
