//! What is remembered about properties: by sites, by one table for all of them, and by optimised code.
//!
//! Entries hold no roots. Each has an expiry, and the epoch passes it before the entry can turn false,
//! so ending all of them takes constant time.

mod assumption;
mod constructors;
mod quick;
mod read;
mod site;
#[cfg(test)]
mod tests;
mod write;

use std::cell::{Cell, RefCell};

use ingot_abi::program::{Assumption, PropertyCache};
use ingot_abi::{Header, ShapeId};
use ingot_heap::{Collection, Tracer};

pub use self::assumption::Invariant;
pub(crate) use self::assumption::{arm, lacks_integer_keys, rely_on_absence, rely_on_original};
pub(crate) use self::constructors::{known_instance_of, remember_instance_of};
pub(crate) use self::read::{Presence, get, get_at, get_data, get_known, known_field, presence};
pub(crate) use self::site::remember_global;
pub(crate) use self::write::{add_to_dictionary, define, define_at, set, set_at, set_known, set_known_inline};
use crate::object::{Dictionary, Place};
use crate::prelude::*;

const TABLE_SIZE: usize = 4096;
/// The low bits of the epoch count minor collections.
const MINOR_EPOCHS: u64 = (1 << 24) - 1;

/// What an access does with the receivers of one shape.
#[derive(Clone, Copy)]
enum Action {
    /// A data property. An entry of a dictionary is only a hint, which is checked at each use.
    Own(Place),
    OwnAccessor(Place),
    /// A property of a prototype. The entry is a hint too.
    Inherited {
        holder: JsObject,
        entry: u32,
    },
    /// A method of a prototype, or an object that a unique dictionary holds. The value is assumed.
    Constant(Value),
    /// The getter of a prototype's accessor, which is assumed.
    Getter(Value),
    /// The class has a method of its own for the key.
    Exotic,
    Missing,
    /// As `Inherited` and `Missing`, for a receiver that is a dictionary, and so must be searched first.
    InheritedUnlessOwn {
        holder: JsObject,
        entry: u32,
    },
    MissingUnlessOwn,
    /// Of an array or a string.
    Length,
    /// The original getter of a typed array that has a reserved shape.
    TypedLength,
    Add {
        place: Place,
        to: ShapeId,
    },
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Entry {
    expiry: u64,
    action: Action,
    shape: ShapeId,
}

/// Room for an [`Entry`]. While it is all zeroes, it has expired.
#[repr(transparent)]
struct Slot([Cell<u64>; 4]);

const _: () = assert!(size_of::<Entry>() <= size_of::<Slot>());

impl Slot {
    #[inline(always)]
    fn of(cache: &PropertyCache) -> &Self {
        // SAFETY: this is a transparent wrapper.
        unsafe { &*std::ptr::from_ref(&cache.state).cast() }
    }

    #[inline(always)]
    fn get(&self, cx: &Context, shape: ShapeId) -> Option<&Entry> {
        // SAFETY: an expiry that is not zero was written by `set`, with the rest of an entry.
        let entry = (self.0[0].get() > cx.caches.epoch.get()).then(|| unsafe { &*self.0.as_ptr().cast::<Entry>() })?;
        (entry.shape == shape).then_some(entry)
    }

    #[inline(always)]
    fn set(&self, entry: Entry) {
        // SAFETY: the cells have room for an entry.
        unsafe { self.0.as_ptr().cast_mut().cast::<Entry>().write(entry) }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Get,
    Set,
    Define,
    /// The key is the constructor.
    InstanceOf,
}

struct Row {
    /// The address of the key, plus the access.
    tag: Cell<u64>,
    slot: Slot,
}

pub(crate) struct Caches {
    epoch: Cell<u64>,
    table: &'static [Row; TABLE_SIZE],
    quick: quick::Quick,
    /// Grows whenever the assumptions end.
    generation: Cell<i64>,
    armed: RefCell<Vec<&'static Assumption>>,
    refusals: assumption::Refusals,
    sites: site::Dependents,
    /// The caches of code that was loaded at run time.
    loaded: RefCell<Vec<&'static PropertyCache>>,
    constructors: constructors::Constructors,
}

impl Caches {
    pub fn new() -> Self {
        Self {
            epoch: Cell::new(0),
            // SAFETY: a row is nothing but numbers.
            table: unsafe { crate::process::zeroed_table() },
            quick: quick::Quick::default(),
            generation: Cell::new(0),
            armed: RefCell::default(),
            refusals: assumption::Refusals::default(),
            sites: site::Dependents::default(),
            loaded: RefCell::default(),
            constructors: constructors::Constructors::default(),
        }
    }

    #[inline(always)]
    fn row(&self, access: Access, shape: ShapeId, key: PropertyKey) -> (&Row, u64) {
        let tag = key.as_stored().bits() + access as u64;
        (&self.table[row_index(tag, shape, TABLE_SIZE)], tag)
    }

    #[inline(always)]
    fn find(cx: &Context, access: Access, shape: ShapeId, key: PropertyKey) -> Option<&Entry> {
        let (row, tag) = cx.caches.row(access, shape, key);
        row.slot.get(cx, shape).filter(|_| row.tag.get() == tag)
    }

    fn record(&self, access: Access, shape: ShapeId, key: PropertyKey, action: Action) -> Entry {
        let moves = is_young(key.as_stored())
            || match action {
                Action::Inherited { holder, .. } | Action::InheritedUnlessOwn { holder, .. } => is_young(holder.into()),
                Action::Constant(method) | Action::Getter(method) => is_young(method),
                _ => false,
            };
        let entry = Entry { expiry: self.expiry(moves), shape, action };
        let (row, tag) = self.row(access, shape, key);
        row.tag.set(tag);
        row.slot.set(entry);
        if access == Access::Get {
            self.quick.offer(key, &entry);
        }
        entry
    }

    /// When what is recorded now ends. `moves` is whether it refers to a young cell.
    fn expiry(&self, moves: bool) -> u64 {
        (self.epoch.get() | if moves { 0 } else { MINOR_EPOCHS }) + 1
    }

    /// Ends the entries that refer to what the collection may have moved or freed.
    pub fn expire(&self, collection: Collection) {
        self.epoch.set(self.expiry(collection != Collection::Major));
        self.sites.clear(collection);
        self.quick.clear(collection);
    }

    /// Ends all that relies on a watched dictionary.
    pub fn invalidate(&self) {
        self.expire(Collection::Major);
        self.end_assumptions();
    }

    fn end_assumptions(&self) {
        self.generation.set(self.generation.get() + 1);
        self.armed.borrow_mut().drain(..).for_each(|assumption| assumption.value.set(None));
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.armed.borrow().iter().for_each(|assumption| tracer.visit(&assumption.value));
    }
}

#[inline(always)]
fn row_index(tag: u64, shape: ShapeId, rows: usize) -> usize {
    ((tag ^ u64::from(shape.0) << 20).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - rows.ilog2())) as usize
}

#[inline(always)]
pub(crate) fn is_young(value: Value) -> bool {
    value.as_cell().is_some_and(|cell| !cell.has(Header::OLD))
}

impl Context {
    /// A cache for a site of code that is loaded at run time. Like that code, it is never freed.
    pub fn new_property_cache(&self) -> &'static PropertyCache {
        let cache = &*Box::leak(Box::default());
        self.caches.loaded.borrow_mut().push(cache);
        cache
    }

    /// Clears the dead shapes from the part of each cache that compiled code reads, which has no expiry.
    pub(crate) fn forget_cached_shapes(&self) {
        // SAFETY: the program is as the compiler emitted it.
        let compiled = unsafe { self.program.caches.get() };
        for cache in compiled.iter().chain(self.caches.loaded.borrow().iter().copied()) {
            let shape = cache.shape.get();
            if shape >= ShapeId::FIRST_STATIC && self.shapes.get(shape).is_none() {
                cache.shape.set(ShapeId::NONE);
            }
        }
    }
}

/// A property of a dictionary.
#[derive(Clone, Copy)]
struct Found {
    holder: JsObject,
    dictionary: Dictionary,
    entry: u32,
}

/// Finds `key` from `start` up, and watches each object on the way. The outer `None` says that the
/// answer cannot be relied on.
fn watch_chain(cx: &mut Context, start: Option<JsObject>, key: PropertyKey) -> Option<Option<Found>> {
    let mut next = start;
    while let Some(holder) = next {
        let dictionary = Dictionary::try_of(cx, holder)?;
        if holder.exotic_for(cx, key).is_some() || !dictionary.watch(key) {
            return None;
        }
        if let Some((Place::Entry(entry), _)) = Dictionary::find(cx, holder, key) {
            return Some(Some(Found { holder, dictionary, entry }));
        }
        next = holder.prototype(cx);
    }
    Some(None)
}
