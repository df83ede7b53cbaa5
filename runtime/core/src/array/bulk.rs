//! Moving many elements of plain arrays at once. Copies keep the representation of their source.

use std::cell::Cell;
use std::ops::Range;

use ingot_abi::Representation::{Float, Integer, Tagged};
use ingot_abi::cells::RawElements;
use ingot_abi::mutator::write_barrier;
use ingot_abi::{Header, ShapeId};

use super::{JsArray, MAX_DENSE_LENGTH, kind_of, store};
use crate::prelude::*;

/// Shifting a shorter array moves its elements, and so keeps its capacity.
const MIN_TRIMMED: usize = 32;
/// The first capacity of an array that gathers others.
const MIN_GATHERED: usize = 16;

impl JsArray {
    /// Whether the array has no holes past `filled`. The methods here that change an array need that.
    #[inline]
    pub fn is_full(self) -> bool {
        self.filled() == self.len()
    }

    /// The first `filled` items as they are stored. Raw ones may be changed, and any may be compared.
    #[inline]
    pub(crate) fn items<'a>(self) -> &'a [Cell<u64>] {
        &self.words()[..self.filled()]
    }

    /// A plain array of the elements in `range`, which lies within the length.
    pub fn slice(self, cx: &mut Context, range: Range<usize>) -> Self {
        let items = &self.items()[range.start.min(self.filled())..range.end.min(self.filled())];
        let store = store::new(cx, self.kind(), items.len(), items);
        let copy = Self::on_store(cx, ShapeId::array(self.kind()), store, items.len());
        copy.0.set_length(range.len() as u32);
        copy
    }

    pub fn has_holes(self) -> bool {
        // Without an early exit, the loop is vectorised.
        let any_hole = || self.items().iter().fold(false, |found, item| found | (item.get() == Value::HOLE.bits()));
        !self.is_full() || (self.kind() == Tagged && any_hole())
    }

    /// The elements of an array without holes that nothing else refers to.
    pub(crate) fn into_arguments<'a>(self) -> &'a [Value] {
        self.widen(Tagged);
        self.tagged_values()
    }

    /// The elements of a short, tagged array without holes, for as long as it does not change.
    #[inline(always)]
    pub(crate) fn few_values<'a>(self) -> Option<&'a [Value]> {
        let is_short = self.kind() == Tagged && self.is_full() && self.len() <= crate::function::SHORT_LIST;
        let has_no_hole = || self.items().iter().all(|item| item.get() != Value::HOLE.bits());
        (is_short && has_no_hole()).then(|| self.tagged_values())
    }

    #[inline(always)]
    fn tagged_values<'a>(self) -> &'a [Value] {
        // SAFETY: the items are values, callers see to it that they do not change, and a pointer into the store pins it.
        unsafe { &*(std::ptr::from_ref(self.items()) as *const [Value]) }
    }

    #[inline]
    pub fn can_extend(self, source: Self) -> bool {
        [self, source].iter().all(|array| array.is_plain() && array.is_full())
            && self.len() + source.len() <= MAX_DENSE_LENGTH
    }

    /// Appends the elements of `source`, holes included, if [`JsArray::can_extend`] allows it.
    pub fn extend(self, cx: &mut Context, source: Self) {
        let (start, count) = (self.len(), source.len());
        if count == 0 {
            return;
        }
        self.widen(source.kind());
        if self.capacity() == 0 && self.kind() == source.kind() {
            // One spare item serves the usual `[...items, next]`.
            self.0.set_store(store::new(cx, self.kind(), count + 1, source.items()));
            return self.set_extent(count);
        }
        self.reserve(cx, start + count);
        if self.kind() == source.kind() {
            self.move_words(source.items(), start);
        } else {
            self.widen_from(source, start);
        }
        self.set_extent(start + count);
    }

    /// Gives an empty, plain array `count` tagged elements. Getting them must not allocate.
    #[inline(always)]
    pub(crate) fn gather(self, cx: &mut Context, count: usize, values: impl Iterator<Item = Value>) {
        self.0.set_store(store::new(cx, Tagged, count, &[]));
        // SAFETY: the store is tagged, and the array has no elements yet.
        unsafe { self.0.set_shape(ShapeId::array(Tagged)) };
        self.words().iter().zip(values).for_each(|(word, value)| word.set(value.bits()));
        self.set_extent(count);
        self.report(0..count);
    }

    /// As [`JsArray::extend`], without the holes. It expects more calls.
    #[inline]
    pub fn extend_present(self, cx: &mut Context, source: Self) {
        let start = self.len();
        if self.kind() != source.kind() || self.capacity() < start + source.len() {
            self.make_way_for(cx, source);
        }
        let mut end = start;
        if self.kind() == source.kind() {
            let (words, is_tagged) = (self.words(), self.kind() == Tagged);
            for word in source.items().iter().map(Cell::get).filter(|&word| !is_tagged || word != Value::HOLE.bits()) {
                words[end].set(word);
                end += 1;
            }
            self.report(start..end);
        } else {
            self.widen_from(source, start);
            end += source.len();
        }
        self.set_extent(end);
    }

    #[inline(never)]
    fn make_way_for(self, cx: &mut Context, source: Self) {
        if !source.is_empty() {
            self.widen(source.kind());
            self.reserve(cx, (self.len() + source.len()).max(MIN_GATHERED));
        }
    }

    /// Replaces the elements in `range` with `values`.
    pub fn splice(self, cx: &mut Context, range: Range<usize>, values: &[Value]) {
        let length = self.len() - range.len() + values.len();
        values.iter().for_each(|&value| self.widen(kind_of(value)));
        if range.start == 0 && range.len() > values.len() && length >= MIN_TRIMMED {
            self.trim_front(cx, range.len() - values.len());
        } else {
            self.reserve(cx, length);
            if range.len() != values.len() {
                self.move_words(&self.items()[range.end..], range.start + values.len());
            }
            self.0.set_filled(self.filled().max(length) as u32);
            self.set_dense_length(cx, length as u32);
        }
        values.iter().zip(range.start..).for_each(|(&value, index)| _ = self.try_store(index, value));
    }

    /// Drops the first elements in constant time.
    fn trim_front(self, cx: &mut Context, count: usize) {
        // SAFETY: no other array has the store, and both kinds of store have the same layout.
        let store = unsafe { cx.heap.trim_front(self.0.store().cast::<RawElements>(), count) };
        self.0.set_store(store.upcast());
        self.set_extent(self.len() - count);
    }

    /// Copies the elements in `range` to `target`, where they fit.
    pub fn copy_within(self, range: Range<usize>, target: usize) {
        self.move_words(&self.items()[range], target);
    }

    /// Stores `value` throughout `range`, which starts within `filled` and ends within the length.
    pub fn fill(self, cx: &mut Context, range: Range<usize>, value: Value) {
        self.widen(kind_of(value));
        self.reserve(cx, range.end);
        let word = self.kind().encode(value).expect("the array was widened");
        self.words()[range.clone()].iter().for_each(|item| item.set(word));
        self.0.set_filled(self.filled().max(range.end) as u32);
        if value.is_pointer() {
            self.report(range);
        }
    }

    pub fn reverse(self) {
        self.reverse_range(0..self.filled());
    }

    pub(crate) fn reverse_range(self, range: Range<usize>) {
        let items = &self.items()[range.clone()];
        // SAFETY: nothing else reads the items meanwhile. As plain words, they are reversed with vector instructions.
        unsafe { std::slice::from_raw_parts_mut(items.as_ptr().cast_mut().cast::<u64>(), items.len()) }.reverse();
        self.report(range);
    }

    /// An element below `filled`.
    #[inline(always)]
    pub(crate) fn item(self, index: usize) -> Value {
        // SAFETY: the first `filled` items have the array's representation.
        unsafe { self.kind().decode(self.items()[index].get()) }
    }

    #[inline(always)]
    pub(crate) fn copy_item(self, from: usize, to: usize) {
        let (word, target) = (self.items()[from].get(), &self.items()[to]);
        target.set(word);
        if self.kind() == Tagged {
            // SAFETY: a tagged item is a value.
            write_barrier(&self.0.store(), target.as_ptr(), unsafe { Value::from_bits(word) });
        }
    }

    /// Moves an element back to index `to`, and those between one place on.
    #[inline]
    pub(crate) fn move_back(self, from: usize, to: usize) {
        let word = self.items()[from].get();
        self.move_words(&self.items()[to..from], to + 1);
        self.items()[to].set(word);
        self.report(to..to + 1);
    }

    /// Replaces all elements with those of `source`, which has as many.
    pub(crate) fn overwrite_with(self, source: Self) {
        self.widen(source.kind());
        if self.kind() == source.kind() {
            return self.move_words(source.items(), 0);
        }
        self.widen_from(source, 0);
    }

    /// Stores the numbers of `source`, whose representation is narrower, from `start` on.
    #[inline(never)]
    fn widen_from(self, source: Self, start: usize) {
        let pairs = self.words()[start..].iter().zip(source.items());
        match (source.kind(), self.kind()) {
            (Integer, Tagged) => pairs.for_each(|(to, from)| to.set(Value::integer(from.get() as i64).bits())),
            (_, Tagged) => pairs.for_each(|(to, from)| to.set(Value::number(f64::from_bits(from.get())).bits())),
            _ => pairs.for_each(|(to, from)| to.set((from.get() as i64 as f64).to_bits())),
        }
    }

    /// The elements, if they are raw integers. The array must not change meanwhile.
    #[inline]
    pub fn integers<'a>(self) -> Option<&'a [i64]> {
        // SAFETY: a raw integer is an `i64`.
        (self.kind() == Integer).then(|| unsafe { &*(std::ptr::from_ref(self.items()) as *const [i64]) })
    }

    /// Takes out the first element of a plain array, unless that is a hole or the array ends in holes.
    #[inline]
    pub fn shift(self, cx: &mut Context) -> Option<Value> {
        let first = self.get(0).filter(|_| self.is_full())?;
        if self.len() > MIN_TRIMMED {
            self.trim_front(cx, 1);
            return Some(first);
        }
        // A queue mostly holds one item.
        if self.len() > 1 {
            self.move_words(&self.items()[1..], 0);
        }
        self.set_dense_length(cx, self.len() as u32 - 1);
        Some(first)
    }

    /// The first index in `range` whose element is strictly equal to `value`.
    pub fn position(self, range: Range<usize>, value: Value) -> Option<usize> {
        let items = self.items().get(range.start..range.end.min(self.filled()))?;
        let by_bits = |bits: u64| first_word(items, |word| word == bits);
        // SAFETY: a tagged item is a value.
        let values = || items.iter().map(|item| unsafe { Value::from_bits(item.get()) });
        let found = match (self.kind(), value.as_number()) {
            (Integer, Some(number)) => by_bits(Value::double(number + 0.0).as_integer()? as u64),
            (Float, Some(number)) => first_word(items, |word| f64::from_bits(word) == number),
            (Tagged, None) if value.is_object() || !value.is_pointer() => by_bits(value.bits()),
            (Tagged, None) if let Some(text) = value.as_string() => {
                values().position(|item| item.as_string() == Some(text))
            }
            (Tagged, _) => values().position(|item| value.strict_equals(item)),
            _ => None,
        };
        found.map(|offset| range.start + offset)
    }

    fn set_extent(self, length: usize) {
        self.0.set_length(length as u32);
        self.0.set_filled(length as u32);
    }

    fn move_words(self, source: &[Cell<u64>], target: usize) {
        let range = target..target + source.len();
        // SAFETY: both ranges are equally long, and the copy allows them to overlap.
        unsafe { std::ptr::copy(source.as_ptr(), self.words()[range.clone()].as_ptr().cast_mut(), source.len()) };
        self.report(range);
    }

    /// The write barrier for items that were stored without it.
    #[inline]
    fn report(self, range: Range<usize>) {
        if self.0.store().has(Header::BARRIER) {
            self.report_old(range);
        }
    }

    #[inline(never)]
    fn report_old(self, range: Range<usize>) {
        if let Some(elements) = store::as_elements(self.0.store().into()).filter(|_| self.kind() == Tagged) {
            ingot_heap::write_barrier_range(&elements, &elements.items().without_barrier()[range]);
        }
    }
}

/// The position of the first word that passes `test`. Whole groups are tested without a branch, in vectors.
#[inline(always)]
fn first_word(words: &[Cell<u64>], test: impl Fn(u64) -> bool) -> Option<usize> {
    const GROUP: usize = 16;
    let lacks = |group: &&[Cell<u64>; GROUP]| !group.iter().fold(false, |found, word| found | test(word.get()));
    let start = GROUP * words.as_chunks().0.iter().take_while(lacks).count();
    words[start..].iter().position(|word| test(word.get())).map(|offset| start + offset)
}
