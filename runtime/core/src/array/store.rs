//! The backing stores of arrays, lists and overflowing properties.

use std::cell::Cell;

use ingot_abi::cells::{Elements, RawElements, Store};
use ingot_abi::{Gc, Header, Representation, ShapeId, Value};

use crate::Context;
use crate::string::STATIC_FLAGS;

#[repr(transparent)]
struct EmptyStore(Store);

// SAFETY: a store without capacity is never written.
unsafe impl Sync for EmptyStore {}

#[unsafe(export_name = "ingot_empty_store")]
static EMPTY: EmptyStore =
    EmptyStore(Store { base: Header::new(ShapeId::ELEMENTS, STATIC_FLAGS), capacity: Cell::new(0) });

#[inline(always)]
pub(crate) fn empty() -> Gc<Elements> {
    // SAFETY: this has the layout of `Elements`, and lives for ever.
    unsafe { Gc::from_address(&raw const EMPTY as usize) }
}

#[inline]
pub(crate) fn as_elements(value: Value) -> Option<Gc<Elements>> {
    // SAFETY: the shape of tagged stores.
    unsafe { crate::convert::cell_if(value, |shape| shape == ShapeId::ELEMENTS) }
}

/// The items of a store of either kind.
#[inline(always)]
pub(crate) fn words<'a>(store: Gc<Store>) -> &'a [Cell<u64>] {
    // SAFETY: both kinds have one word per item, and a pointer into the store pins it.
    unsafe { std::slice::from_raw_parts((store.address() + Elements::ITEMS.offset) as *const _, store.capacity()) }
}

/// A store of `kind` that starts with a copy of `prefix`, whose words have that representation.
#[inline(always)]
pub(crate) fn new(cx: &mut Context, kind: Representation, capacity: usize, prefix: &[Cell<u64>]) -> Gc<Store> {
    if capacity == 0 {
        return empty().upcast();
    }
    let store = new_raw(cx, capacity).upcast();
    let (copied, rest) = words(store).split_at(prefix.len());
    // SAFETY: the ranges are distinct and equally long. A tagged store gets its shape once all its items are values.
    unsafe {
        let copy = |start, count| {
            copied.as_ptr().add(start).cast_mut().copy_from_nonoverlapping(prefix.as_ptr().add(start), count)
        };
        // A few words take less time than the call of `memcpy`.
        match prefix.len() {
            0 => {}
            count @ 2..=4 => [0, count - 2].into_iter().for_each(|start| copy(start, 2)),
            count => copy(0, count),
        }
        if kind == Representation::Tagged {
            fill_holes(rest);
            store.set_shape(ShapeId::ELEMENTS);
        }
    }
    store
}

#[inline(always)]
pub(crate) fn fill_holes(words: &[Cell<u64>]) {
    words.iter().for_each(|word| word.set(Value::HOLE.bits()));
}

#[inline(always)]
pub(crate) fn new_raw(cx: &mut Context, capacity: usize) -> Gc<RawElements> {
    // SAFETY: raw items may be uninitialised.
    unsafe { cx.allocate(ShapeId::RAW_ELEMENTS, 0, capacity) }
}

/// A store of holes.
#[inline]
pub(crate) fn new_elements(cx: &mut Context, capacity: usize) -> Gc<Elements> {
    // SAFETY: the store is tagged.
    unsafe { new(cx, Representation::Tagged, capacity, &[]).cast() }
}

/// A copy of `old`, followed by holes.
#[inline(never)]
pub(crate) fn grow_elements(cx: &mut Context, old: Gc<Elements>, capacity: usize) -> Gc<Elements> {
    // SAFETY: the store is tagged.
    unsafe { new(cx, Representation::Tagged, capacity, words(old.upcast())).cast() }
}

/// Values as the words that they are.
#[inline(always)]
pub(crate) fn as_words(values: &[Value]) -> &[Cell<u64>] {
    // SAFETY: a value is one word, and callers only read the result.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
}
