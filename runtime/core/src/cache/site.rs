//! The part of a site's cache that compiled code reads.
//!
//! It has no expiry. A site that relies on more than the receiver's shape is listed, and is cleared when
//! the entries of the table end.

use std::cell::RefCell;

use ingot_abi::cells::slot_offset;
use ingot_abi::mutator::write_barrier;
use ingot_abi::program::PropertyCache;
use ingot_abi::{Representation, ShapeId};
use ingot_heap::Collection;

use super::{Access, Action, Entry, Slot, is_young};
use crate::object::{Dictionary, Place};
use crate::prelude::*;

/// A site looks again at what it should hold twice in this many misses: first for compiled code, then for the runtime.
const REVIEW_PERIOD: u64 = 128;
/// A site is listed each time that it is filled, so the lists are bounded by clearing them.
const MAX_LISTED: usize = 1 << 18;

#[derive(Default)]
pub(super) struct Dependents {
    /// The sites whose constant a minor collection may move.
    young: RefCell<Vec<&'static PropertyCache>>,
    old: RefCell<Vec<&'static PropertyCache>>,
}

impl Dependents {
    fn add(&self, site: &'static PropertyCache, constant: Value) {
        let list = if is_young(constant) { &self.young } else { &self.old };
        if list.borrow().len() == MAX_LISTED {
            self.clear(Collection::Major);
        }
        list.borrow_mut().push(site);
    }

    pub fn clear(&self, collection: Collection) {
        for list in [&self.young].into_iter().chain((collection == Collection::Major).then_some(&self.old)) {
            for site in list.borrow_mut().drain(..) {
                site.shape.set(ShapeId::NONE);
                site.constant.set(None);
                site.misses.set(0);
            }
        }
    }
}

/// The read that compiled code does.
#[inline(always)]
pub(super) fn read(receiver: Value, site: &PropertyCache) -> Option<Value> {
    let cell = receiver.as_cell().filter(|cell| cell.shape() == site.shape.get())?;
    let address = (cell.address() & site.mode.get() as i32 as usize) + site.offset.get();
    // SAFETY: the site says that a value is there.
    Some(unsafe { *(address as *const Value) })
}

/// The store that compiled code does. Returns whether the site knew how.
#[inline(always)]
pub(super) fn write(receiver: Value, value: Value, site: &PropertyCache) -> bool {
    let Some(cell) = receiver.as_cell().filter(|cell| cell.shape() == site.shape.get()) else { return false };
    let slot = (cell.address() + site.offset.get()) as *mut Value;
    // SAFETY: the site says that this is a tagged slot, and which shape has it.
    unsafe {
        *slot = value;
        cell.set_shape(ShapeId(site.mode.get()));
    }
    write_barrier(&cell, slot.cast(), value);
    true
}

/// Counts a miss, and tells whether the site is to be left as it is.
#[inline(always)]
pub(super) fn is_settled(site: &PropertyCache) -> bool {
    site.misses.replace(site.misses.get() + 1) % REVIEW_PERIOD > 1
}

/// Whether the site has missed often.
pub(super) fn is_busy(site: &PropertyCache) -> bool {
    site.misses.get() >= REVIEW_PERIOD
}

pub(super) fn remember(cx: &Context, site: Option<&'static PropertyCache>, access: Access, entry: Entry) {
    let Some(site) = site else { return };
    let is_due = site.shape.get() == ShapeId::NONE || site.misses.get() % REVIEW_PERIOD == 1;
    let set_constant = |value| {
        cx.caches.sites.add(site, value);
        site.constant.set(Some(value));
        (0, site.constant.as_ptr().addr())
    };
    let (mode, offset) = match entry.action {
        // No cell has the shape that stands for numbers.
        _ if !is_due || entry.shape == ShapeId::NONE => return Slot::of(site).set(entry),
        Action::Own(Place::Inline { slot, representation: Representation::Tagged }) => {
            (if access == Access::Get { u32::MAX } else { entry.shape.0 }, slot_offset(slot as usize))
        }
        Action::Add { place: Place::Inline { slot, representation: Representation::Tagged }, to } => {
            cx.caches.sites.add(site, Value::UNDEFINED);
            (to.0, slot_offset(slot as usize))
        }
        Action::Constant(method) => set_constant(method),
        Action::Missing => set_constant(Value::UNDEFINED),
        _ => return Slot::of(site).set(entry),
    };
    site.shape.set(entry.shape);
    site.mode.set(mode);
    site.offset.set(offset);
}

/// Has a site hold the value of a global, if that is a data property that rarely changes.
pub(crate) fn remember_global(cx: &Context, site: &'static PropertyCache, globals: Dictionary, key: PropertyKey) {
    let Some(entry) = globals.entry_of(key) else { return };
    site.mode.set(entry);
    if let Some(value) = globals.probe_data(entry, key).filter(|value| value.is_object())
        && globals.watch(key)
        && globals.assume_value(entry)
    {
        cx.caches.sites.add(site, value);
        site.constant.set(Some(value));
    }
}
