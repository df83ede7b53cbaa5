//! The install memo: outlined constructions find their typed shape in a small direct-mapped table.
//!
//! The memo decides nothing about an object: the slots are validated on every construction. It is no
//! root. An entry is dropped when its prototype moves or one of its shapes dies.

use std::cell::Cell;

use ingot_abi::cells::Object;
use ingot_abi::{Gc, ShapeId, Value};
use ingot_heap::Survivors;

use super::Description;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::{Context, JsObject};

const ENTRIES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    prototype: Option<Gc<Object>>,
    /// Of the keys and the two masks.
    addresses: [usize; 3],
}

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    tagged: ShapeId,
    typed: ShapeId,
}

#[derive(Default)]
pub(crate) struct Memo([Cell<Option<Entry>>; ENTRIES]);

impl Memo {
    /// Sites with consecutive shapes and the same masks get consecutive entries. The prototype stays out of
    /// the index, so that moving it changes no site's entry.
    #[inline(always)]
    fn entry(&self, typed: Description) -> &Cell<Option<Entry>> {
        let masks =
            (typed.0.raw_f64_mask.addr() >> 3).wrapping_mul(3) + (typed.0.pointer_mask.addr() >> 3).wrapping_mul(10);
        &self.0[masks.wrapping_add(typed.list().shape.0 as usize) % ENTRIES]
    }

    pub fn sweep(&self, survivors: &Survivors) {
        let still_true = |entry: &Entry| {
            entry.key.prototype.is_none_or(|prototype| survivors.cell(prototype) == Some(prototype))
                && survivors.is_shape_live(entry.tagged)
                && survivors.is_shape_live(entry.typed)
        };
        self.0.iter().for_each(|entry| entry.set(entry.get().filter(still_true)));
    }
}

#[inline(always)]
fn key_of(typed: Description, prototype: Option<JsObject>) -> Key {
    let addresses = [typed.0.keys.addr(), typed.0.raw_f64_mask.addr(), typed.0.pointer_mask.addr()];
    Key { prototype: prototype.map(JsObject::cell), addresses }
}

#[inline(always)]
fn recall(cx: &mut Context, typed: Description, prototype: Option<JsObject>) -> Option<Entry> {
    let entry = cx.memo.entry(typed).get().filter(|entry| entry.key == key_of(typed, prototype))?;
    cx.counters.memo_hits += 1;
    Some(entry)
}

#[cold]
fn install(cx: &mut Context, typed: Description, prototype: Option<JsObject>, tagged: ShapeId) -> Entry {
    let entry = Entry { key: key_of(typed, prototype), tagged, typed: cx.typed_shape(typed, prototype, tagged) };
    cx.memo.entry(typed).set(Some(entry));
    cx.counters.memo_installs += 1;
    entry
}

/// A literal with one value per key: typed if they all fit, and tagged otherwise.
#[inline]
pub(crate) fn construct_literal(cx: &mut Context, typed: Description, values: &[Value]) -> JsObject {
    assert_eq!(values.len(), typed.count());
    let prototype = Some(OBJECT_PROTOTYPE.get(cx));
    let entry = recall(cx, typed, prototype).unwrap_or_else(|| {
        let tagged = cx.tagged_prefix(typed, prototype, typed.count());
        install(cx, typed, prototype, tagged)
    });
    // SAFETY: both shapes of the entry were made from `typed`.
    unsafe {
        if typed.is_all_tagged() {
            cx.allocate_tagged(entry.typed, typed.list().capacity, values)
        } else if typed.admits(values) {
            cx.allocate_typed(entry.typed, typed, values)
        } else {
            cx.allocate_tagged(entry.tagged, typed.list().capacity, values)
        }
    }
}

/// Moves `object` to the typed shape if it has the tagged sibling, and its values fit.
#[inline]
pub(crate) fn finish_object(cx: &mut Context, object: JsObject, typed: Description) {
    let shape = object.shape(cx);
    if !typed.may_finish(shape) {
        return;
    }
    let prototype = shape.prototype();
    let entry = recall(cx, typed, prototype).or_else(|| {
        let tagged = cx.tagged_prefix(typed, prototype, typed.count());
        (tagged == object.shape_id()).then(|| install(cx, typed, prototype, tagged))
    });
    let Some(entry) = entry.filter(|entry| entry.tagged == object.shape_id()) else { return };
    // SAFETY: in the tagged shape each of these slots holds a value, and in the typed one what is written here.
    unsafe {
        let value = |slot: usize| Value::from_bits(object.slot(slot as u32).get());
        if typed.is_all_tagged() {
            object.cell().set_shape(entry.typed);
        } else if (0..typed.count()).all(|slot| typed.representation(slot).encode(value(slot)).is_some()) {
            for slot in 0..typed.count() {
                object.slot(slot as u32).set(typed.representation(slot).encode(value(slot)).unwrap_unchecked());
            }
            object.cell().set_shape(entry.typed);
        }
    }
}
