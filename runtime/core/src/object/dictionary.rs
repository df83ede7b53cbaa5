//! Properties in a hash table, and watching them for the caches.
//!
//! Every prototype and every builtin is a dictionary, so compiled code never writes to one directly.
//! A cache that relies on whether a dictionary has a key, or on its attributes, [watches](Dictionary::watch)
//! that key. An assumption about a value also [marks](Dictionary::assume_value) its entry. A change to
//! either ends all that is cached.

use super::{Place, indexed};
use crate::prelude::*;
use crate::table::{Series, Table};

const KEY: usize = 0;
const VALUE: usize = 1;
/// A Smi of the attributes and the bits below.
const STATE: usize = 2;
const STRIDE: usize = 3;

const ATTRIBUTES: i32 = 0xF;
/// The value is the address of the [`Builtin`] that will make it.
const LAZY: i32 = 1 << 4;
/// The property is a builtin that has never been changed.
const ORIGINAL: i32 = 1 << 5;
const ASSUMED: i32 = 1 << 6;
/// From here up, the bits count the assumptions that a write has ended.
const BROKEN_ONCE: i32 = 1 << 8;

/// A value that has ended this many assumptions is assumed no more.
const MAX_BROKEN_VALUES: i32 = 8;
/// A dictionary that has ended all caches this often is relied on no more.
const MAX_INVALIDATIONS: u16 = 1000;

/// The table's `notes` are a Bloom filter of the watched keys, and its `tally` counts invalidations.
#[derive(Clone, Copy)]
pub(crate) struct Dictionary(pub Gc<Table>);

fn hash_key(key: Value) -> u32 {
    PropertyKey::from_stored(key).hash()
}

fn filter_bit(key: PropertyKey) -> u64 {
    1 << (key.hash() >> 26)
}

impl Dictionary {
    pub fn new(cx: &mut Context, capacity: usize) -> Self {
        Self(Table::create(cx, STRIDE, capacity))
    }

    /// # Safety
    /// The object's shape is a dictionary's.
    #[inline(always)]
    pub unsafe fn of(object: JsObject) -> Self {
        // SAFETY: the first slot of a dictionary points at its table.
        Self(unsafe { Gc::from_address(object.slot(0).get() as usize) })
    }

    #[inline]
    pub fn try_of(cx: &Context, object: JsObject) -> Option<Self> {
        // SAFETY: the shape says so.
        object.shape(cx).is_dictionary().then(|| unsafe { Self::of(object) })
    }

    /// The table of a dictionary that has the ordinary internal methods.
    #[inline(always)]
    pub fn of_ordinary(cx: &Context, object: JsObject) -> Option<Self> {
        Self::try_of(cx, object).filter(|_| object.shape(cx).class.exotic.is_none())
    }

    #[inline]
    fn expect(cx: &Context, object: JsObject) -> Self {
        Self::try_of(cx, object).expect("the object is a dictionary")
    }

    fn attach(self, object: JsObject) {
        // SAFETY: callers have taken the predecessor of this table from the object.
        unsafe { object.store_slot(0, self.0.into()) }
    }

    #[inline]
    pub fn entry_of(self, key: PropertyKey) -> Option<u32> {
        self.0.find(key.hash(), |other| other == key.as_stored()).map(|entry| entry as u32)
    }

    /// The entry of a string that need not be interned. Those of indices are elsewhere.
    #[inline(never)]
    pub fn entry_of_name(self, name: JsString, series: Series) -> Option<(u32, PropertyKey)> {
        let entry = self.0.find(name.hash(), |other| other.as_string() == Some(name))? as u32;
        if self.0.is_large() {
            self.0.expect_entries_after(entry as usize, series, hash_key);
        }
        Some((entry, self.key(entry)))
    }

    /// As `Table::field`, with a stride that the compiler knows.
    #[inline(always)]
    fn field(self, entry: u32, field: usize) -> Value {
        self.0.words().at(entry as usize * STRIDE + field)
    }

    #[inline(always)]
    fn state(self, entry: u32) -> i32 {
        self.field(entry, STATE).bits() as i32
    }

    #[inline(always)]
    fn set_state(self, entry: u32, state: i32) {
        self.0.set_field(entry as usize, STATE, Value::smi(state));
    }

    #[inline(always)]
    fn key(self, entry: u32) -> PropertyKey {
        PropertyKey::from_stored(self.field(entry, KEY))
    }

    #[inline(always)]
    pub fn value(self, entry: u32) -> Value {
        self.field(entry, VALUE)
    }

    #[inline(always)]
    pub fn attributes(self, entry: u32) -> Attributes {
        Attributes::from_bits_retain((self.state(entry) & ATTRIBUTES) as u8)
    }

    /// The attributes of `entry`, if it holds `key` and its value has been made.
    #[inline(always)]
    pub fn probe(self, entry: u32, key: PropertyKey) -> Option<Attributes> {
        (entry < self.0.used() && self.key(entry) == key && self.state(entry) & LAZY == 0)
            .then(|| self.attributes(entry))
    }

    /// The value of `entry`, if it holds `key` as a data property whose value has been made.
    #[inline(always)]
    pub fn probe_data(self, entry: u32, key: PropertyKey) -> Option<Value> {
        let start = entry as usize * STRIDE;
        let words = self.0.words().without_barrier().get(start..start + STRIDE).filter(|_| entry < self.0.used())?;
        let is_data = words[STATE].get().bits() as i32 & (LAZY | i32::from(Attributes::ACCESSOR.bits())) == 0;
        (words[KEY].get() == key.as_stored() && is_data).then(|| words[VALUE].get())
    }

    /// The entries in order. Their values may not have been made.
    pub fn properties(&self) -> impl Iterator<Item = (u32, PropertyKey, Attributes)> {
        self.0.entries().map(|entry| (entry as u32, self.key(entry as u32), self.attributes(entry as u32)))
    }

    /// Finds a property of a dictionary, and makes its value if need be.
    #[inline]
    pub fn find(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<(Place, Attributes)> {
        let dictionary = Self::expect(cx, object);
        let entry = dictionary.entry_of(key)?;
        if dictionary.state(entry) & LAZY != 0 {
            dictionary.make_value(cx, entry);
        }
        Some((Place::Entry(entry), dictionary.attributes(entry)))
    }

    #[cold]
    fn make_value(self, cx: &mut Context, entry: u32) {
        let address = self.value(entry).as_integer().expect("a lazy entry holds an address");
        // SAFETY: `add_lazy` stored the address of a static row.
        let value = unsafe { &*(address as *const Builtin) }.create(cx);
        self.0.set_field(entry as usize, VALUE, value);
        self.set_state(entry, self.state(entry) & !LAZY);
    }

    /// The table with another entry, whose key is absent.
    #[must_use]
    pub fn with(self, cx: &mut Context, key: PropertyKey, stored: Value, attributes: Attributes) -> Self {
        let entry = [key.as_stored(), stored, Value::smi(attributes.bits().into())];
        Self(Table::insert(self.0, cx, key.hash(), &entry, hash_key))
    }

    /// The table without an entry.
    #[must_use]
    pub fn without(self, cx: &mut Context, entry: u32) -> Self {
        Self(Table::remove(self.0, cx, self.key(entry).hash(), entry as usize, hash_key))
    }

    pub fn add(cx: &mut Context, object: JsObject, key: PropertyKey, stored: Value, attributes: Attributes) {
        let dictionary = Self::expect(cx, object);
        dictionary.changes(cx, key);
        if dictionary.0.notes() != 0 && indexed::looks_like_integer(key) {
            dictionary.changes(cx, indexed::KEY.key());
        }
        dictionary.with(cx, key, stored, attributes).attach(object);
    }

    pub fn add_original(cx: &mut Context, object: JsObject, key: PropertyKey, stored: Value, attributes: Attributes) {
        Self::add_with_state(cx, object, key, stored, attributes, ORIGINAL);
    }

    /// Adds a builtin, unless the key is taken.
    pub fn add_lazy(cx: &mut Context, object: JsObject, key: PropertyKey, builtin: &'static Builtin) {
        if Self::expect(cx, object).entry_of(key).is_none() {
            let address = Value::from(std::ptr::from_ref(builtin) as usize);
            Self::add_with_state(cx, object, key, address, builtin.attributes, ORIGINAL | LAZY);
        }
    }

    fn add_with_state(
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        stored: Value,
        attributes: Attributes,
        state: i32,
    ) {
        Self::add(cx, object, key, stored, attributes);
        let dictionary = Self::expect(cx, object);
        dictionary.set_state(dictionary.0.used() - 1, state | i32::from(attributes.bits()));
    }

    pub fn remove(cx: &mut Context, object: JsObject, key: PropertyKey) {
        let dictionary = Self::expect(cx, object);
        dictionary.entry_of(key).inspect(|&entry| dictionary.remove_entry(cx, object, entry));
    }

    /// `OrdinaryDelete` of a named property of `object`, whose table this is.
    pub fn delete(self, cx: &mut Context, object: JsObject, key: PropertyKey) -> bool {
        let Some(entry) = self.entry_of(key) else { return true };
        let is_configurable = self.attributes(entry).contains(Attributes::CONFIGURABLE);
        if is_configurable {
            self.remove_entry(cx, object, entry);
        }
        is_configurable
    }

    fn remove_entry(self, cx: &mut Context, object: JsObject, entry: u32) {
        self.changes(cx, self.key(entry));
        self.without(cx, entry).attach(object);
    }

    #[inline]
    pub fn set_value(self, cx: &mut Context, entry: u32, value: Value) {
        let state = self.state(entry);
        if state & (ORIGINAL | ASSUMED) != 0 && value != self.value(entry) {
            let assumed = state & ASSUMED != 0;
            self.set_state(entry, (state & !(ORIGINAL | ASSUMED)) + if assumed { BROKEN_ONCE } else { 0 });
            if assumed {
                cx.caches.invalidate();
            }
        }
        self.0.set_field(entry as usize, VALUE, value);
    }

    pub fn set_attributes(self, cx: &mut Context, entry: u32, attributes: Attributes) {
        if attributes != self.attributes(entry) {
            self.changes(cx, self.key(entry));
            self.set_state(entry, self.state(entry) & !ATTRIBUTES | i32::from(attributes.bits()));
        }
    }

    pub fn is_original(self, entry: u32) -> bool {
        self.state(entry) & ORIGINAL != 0
    }

    /// Has the caches ended when `key` is added, removed or reconfigured, or when the prototype changes.
    /// False if the dictionary changes too often for that to pay.
    #[must_use]
    pub fn watch(self, key: PropertyKey) -> bool {
        self.watch_bits(filter_bit(key))
    }

    /// As `watch`, for every key.
    #[must_use]
    pub fn watch_all(self) -> bool {
        self.watch_bits(u64::MAX)
    }

    fn watch_bits(self, bits: u64) -> bool {
        let stable = self.0.tally() < MAX_INVALIDATIONS;
        if stable {
            self.0.set_notes(self.0.notes() | bits);
        }
        stable
    }

    /// Has the assumptions ended when the value of a watched entry changes. False if it changes too often.
    #[must_use]
    pub fn assume_value(self, entry: u32) -> bool {
        let stable = self.state(entry) < MAX_BROKEN_VALUES * BROKEN_ONCE;
        if stable {
            self.set_state(entry, self.state(entry) | ASSUMED);
        }
        stable
    }

    #[inline]
    fn changes(self, cx: &mut Context, key: PropertyKey) {
        if self.0.notes() & filter_bit(key) != 0 {
            self.changes_wholly(cx);
        }
    }

    pub fn changes_wholly(self, cx: &mut Context) {
        if self.0.notes() != 0 {
            self.0.set_notes(0);
            self.0.set_tally(self.0.tally() + 1);
            cx.caches.invalidate();
        }
    }
}
