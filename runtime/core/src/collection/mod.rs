//! The storage of maps and sets.

mod iterator;

use ingot_abi::cells::Object;
use ingot_abi::{ShapeId, heap_layout};

pub use self::iterator::{CollectionIterator, MAP_NEXT, SET_NEXT};
use crate::convert::cell_if;
use crate::intrinsics::{ITERATOR_PROTOTYPE, MAP_PROTOTYPE, SET_PROTOTYPE};
use crate::prelude::*;
pub use crate::table::{Cursor, Table};
use crate::table::{Series, hash_immediate};

heap_layout! {
    /// What maps and sets start with. An entry of a map is a key and a value, and that of a set is a key.
    pub struct Collection: Object { table: Gc<Table> }
}

object_class! {
    pub struct MapObject: Collection {} as Class::new("Map");
    pub struct SetObject: Collection {} as Class::new("Set");
}

pub static MAP_ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]).inherits(&ITERATOR_PROTOTYPE);
pub static SET_ITERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[]).inherits(&ITERATOR_PROTOTYPE);

fn iterates_as_usual(cx: &mut Context, prototype: &'static Intrinsic, iterators: &'static Intrinsic) -> bool {
    prototype.is_original(cx, key!(Symbol.iterator)) && iterators.is_original(cx, key!("next"))
}

static USUAL_MAPS: Invariant = Invariant::new(|cx| iterates_as_usual(cx, &MAP_PROTOTYPE, &MAP_ITERATOR_PROTOTYPE));
static USUAL_SETS: Invariant = Invariant::new(|cx| iterates_as_usual(cx, &SET_PROTOTYPE, &SET_ITERATOR_PROTOTYPE));

impl MapObject {
    pub fn new(cx: &mut Context, prototype: JsObject) -> Gc<Self> {
        let table = Table::create(cx, 2, 0);
        let map = Self::create(cx, prototype);
        map.set_table(table);
        map
    }
}

impl SetObject {
    pub fn new(cx: &mut Context, prototype: JsObject) -> Gc<Self> {
        let table = Table::create(cx, 1, 0);
        let set = Self::create(cx, prototype);
        set.set_table(table);
        set
    }
}

/// `CanonicalizeKeyedCollectionKey`, after which equal numbers have equal bits.
#[inline(always)]
pub fn canonical(key: Value) -> Value {
    if key.is_smi() { key } else { key.as_number().map_or(key, |number| Value::number(number + 0.0)) }
}

/// The hash of a canonical key.
#[inline(always)]
fn hash(key: Value) -> u32 {
    if !key.is_pointer() {
        return hash_immediate(key);
    }
    (key.as_object().map(JsObject::hash))
        .or_else(|| key.as_string().map(JsString::hash))
        .unwrap_or_else(|| hash_other(key))
}

fn hash_other(key: Value) -> u32 {
    match key.variant() {
        Variant::Symbol(symbol) => symbol.hash(),
        Variant::BigInt(value) => value.hash(),
        _ => unreachable!("no other key is a pointer"),
    }
}

impl Collection {
    /// The map, if iterating it to the end gives its entries and runs no code of the program.
    #[inline]
    pub fn pristine_map(cx: &mut Context, value: Value) -> Option<Gc<Self>> {
        // SAFETY: the shape of maps.
        unsafe { cell_if(value, |shape| shape == ShapeId::MAP) }.filter(|_| USUAL_MAPS.holds(cx))
    }

    /// As [`Collection::pristine_map`].
    #[inline]
    pub fn pristine_set(cx: &mut Context, value: Value) -> Option<Gc<Self>> {
        // SAFETY: the shape of sets.
        unsafe { cell_if(value, |shape| shape == ShapeId::SET) }.filter(|_| USUAL_SETS.holds(cx))
    }

    /// Gives a new collection the entries of another of its kind.
    pub fn copy_from(&self, cx: &mut Context, source: &Self) {
        self.set_table(source.table().duplicate(cx));
    }

    /// Appends to a plain array that nothing else refers to.
    pub fn append_keys_to(&self, cx: &mut Context, array: JsArray) -> JsResult<()> {
        let table = self.table();
        let keys = || table.entries().map(|entry| table.field(entry, 0));
        if array.is_empty() && keys().next().is_some_and(|first| !first.is_number()) {
            array.gather(cx, table.len(), keys());
            return Ok(());
        }
        table.entries().try_for_each(|entry| array.push_expecting(cx, table.field(entry, 0), table.len()))
    }

    #[inline(always)]
    fn locate(&self, key: Value) -> (Value, u32, Option<usize>) {
        let key = canonical(key);
        let hash = hash(key);
        let entry = if key.is_pointer() {
            let found =
                self.table().find(hash, |other| other == key || (other.is_pointer() && key.strict_equals(other)));
            if let Some(entry) = found.filter(|_| self.table().is_large()) {
                self.table().expect_entries_after(entry, Series::Collection, self::hash);
            }
            found
        } else {
            if self.table().is_large() && key.is_number() {
                self.table().expect_numbers_after(key.bits());
            }
            self.table().find(hash, |other| other == key)
        };
        (key, hash, entry)
    }

    /// A stale word on the stack can keep a replaced table, which must not keep what is later deleted.
    #[inline(always)]
    fn move_to(&self, table: Gc<Table>) {
        if table != self.table() {
            self.table().release_contents();
            self.set_table(table);
        }
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        self.table().len()
    }

    #[inline(always)]
    pub fn has_key(&self, key: Value) -> bool {
        self.locate(key).2.is_some()
    }

    /// The value of `key` in a map.
    #[inline(always)]
    pub fn lookup(&self, key: Value) -> Option<Value> {
        self.locate(key).2.map(|entry| self.table().field(entry, 1))
    }

    /// Adds or updates an entry, whose value a map needs and a set does not.
    #[inline(always)]
    pub fn insert(&self, cx: &mut Context, key: Value, value: Option<Value>) {
        let (key, hash_of_key, entry) = self.locate(key);
        let (table, kept) = (self.table(), || key.as_string().map_or(key, |text| text.without_detour().into()));
        match (entry, value) {
            (Some(entry), Some(value)) => table.set_field(entry, 1, value),
            (Some(_), None) => {}
            (None, Some(value)) => self.move_to(Table::insert(table, cx, hash_of_key, &[kept(), value], hash)),
            (None, None) => self.move_to(Table::insert(table, cx, hash_of_key, &[kept()], hash)),
        }
    }

    /// Tells whether there was such an entry.
    #[inline]
    pub fn delete(&self, cx: &mut Context, key: Value) -> bool {
        let (_, hash_of_key, entry) = self.locate(key);
        entry.inspect(|&entry| self.move_to(Table::remove(self.table(), cx, hash_of_key, entry, hash))).is_some()
    }

    /// Gives a new collection room for `count` entries.
    pub fn reserve(&self, cx: &mut Context, count: usize) {
        if self.table().used() == 0 && !self.table().iterated() && count > self.table().capacity() {
            self.set_table(Table::create(cx, self.table().stride().into(), count));
        }
    }

    pub fn clear(&self, cx: &mut Context) {
        self.move_to(self.table().cleared(cx));
    }

    /// The keys and values in order, as they are when their turn comes. In a set, each key is its own value.
    #[inline(always)]
    pub fn entries(&self) -> impl Iterator<Item = (Value, Value)> + use<> {
        let mut cursor = Cursor::new(self.table());
        std::iter::from_fn(move || next_entry(&mut cursor))
    }
}

#[inline(always)]
pub fn next_entry(cursor: &mut Cursor) -> Option<(Value, Value)> {
    let entry = cursor.advance()?;
    Some((cursor.table.field(entry, 0), cursor.table.field(entry, usize::from(cursor.table.stride()) - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::ProgramBuilder;

    #[test]
    fn a_replaced_table_keeps_nothing_alive_and_its_cursors_go_on() {
        let cx = ProgramBuilder::default().start();
        let (prototype, value) = (JsObject::new(cx), JsObject::new(cx).into());
        let map = MapObject::new(cx, prototype);
        let (first, mut entries) = (map.table(), map.entries());
        map.insert(cx, 0.into(), Some(value));
        assert!(entries.next() == Some((0.into(), value)));
        (1..20).for_each(|key: i32| map.insert(cx, key.into(), Some(value)));
        assert!(first != map.table() && first.field(0, 1) == Value::UNDEFINED);
        assert_eq!(entries.count(), 19);
    }
}
