//! A hash table of ephemerons. Those whose keys have died stay until the table is full.

use ingot_core::class::CellId;
use ingot_core::collection::{Collection, Table};
use ingot_core::heap::{Ephemeron, Format};
use ingot_core::prelude::*;

/// A value for which `CanBeHeldWeakly` is true.
#[derive(Clone, Copy)]
pub struct WeakKey {
    pub value: Value,
    /// Small enough for the header of an ephemeron, which keeps it after the key has died.
    hash: u32,
}

impl WeakKey {
    pub fn of(value: Value) -> Option<Self> {
        let symbol = || value.as_symbol().filter(|symbol| !symbol.is_registered()).map(JsSymbol::hash);
        let hash = value.as_object().map(JsObject::hash).or_else(symbol)?;
        Some(Self { value, hash: (hash ^ hash >> 24) & 0xFF_FFFF })
    }

    pub fn require(cx: &mut Context, value: Value, message: impl std::fmt::Display) -> JsResult<Self> {
        Self::of(value).map_or_else(|| cx.type_error(message), Ok)
    }

    /// A pair that has `value` for as long as the key lives.
    pub fn pair_with(self, cx: &mut Context, value: Value) -> Gc<Ephemeron> {
        static ID: CellId = CellId::new();
        let shape = ID.get(cx, Format::ephemeron);
        // SAFETY: the shape has this format, and both fields are set at once.
        let pair = unsafe { cx.allocate::<Ephemeron>(shape, 0, 0) };
        pair.set_key(self.value);
        pair.set_value(value);
        pair.set_identity_hash(self.hash);
        pair
    }
}

/// The table takes positions from the low bits of a hash, and tells entries apart by the high ones.
fn spread(hash: u32) -> u32 {
    hash.wrapping_mul(0x9E37_79B9).rotate_left(16)
}

fn pair_of(entry: Value) -> Gc<Ephemeron> {
    // SAFETY: the only entries that reach here are those of a `WeakTable`.
    unsafe { Gc::from_address(entry.bits() as usize) }
}

fn hash_of(entry: Value) -> u32 {
    spread(pair_of(entry).identity_hash())
}

/// A collection whose entries are one ephemeron each.
#[derive(Clone, Copy)]
pub struct WeakTable(pub Gc<Collection>);

impl WeakTable {
    fn find(self, key: WeakKey) -> Option<(usize, Gc<Ephemeron>)> {
        let table = self.0.table();
        let entry = table.find(spread(key.hash), |entry| pair_of(entry).key() == key.value)?;
        Some((entry, pair_of(table.field(entry, 0))))
    }

    pub fn get(self, key: WeakKey) -> Option<Value> {
        self.find(key).map(|(_, pair)| pair.value())
    }

    pub fn set(self, cx: &mut Context, key: WeakKey, value: Value) {
        if let Some((_, pair)) = self.find(key) {
            return pair.set_value(value);
        }
        let mut table = self.0.table();
        if table.used() as usize == table.capacity() {
            let fresh = Table::create(cx, 1, self.pairs().count() * 3 / 2 + 1);
            table = self.pairs().fold(fresh, |fresh, pair| append(fresh, cx, pair));
        }
        let pair = key.pair_with(cx, value);
        self.0.set_table(append(table, cx, pair));
    }

    pub fn get_or_insert(
        self,
        cx: &mut Context,
        key: WeakKey,
        make: impl FnOnce(&mut Context) -> JsResult,
    ) -> JsResult {
        self.get(key).map_or_else(|| make(cx).inspect(|&value| self.set(cx, key, value)), Ok)
    }

    pub fn remove(self, cx: &mut Context, key: WeakKey) -> Option<Value> {
        let (entry, pair) = self.find(key)?;
        let value = pair.value();
        self.0.set_table(Table::remove(self.0.table(), cx, spread(key.hash), entry, hash_of));
        Some(value)
    }

    /// The pairs whose keys are alive.
    pub fn pairs(self) -> impl Iterator<Item = Gc<Ephemeron>> {
        let table = self.0.table();
        let entries = (0..table.used() as usize).map(move |entry| table.field(entry, 0));
        entries.filter(|entry| !entry.is_hole()).map(pair_of).filter(|pair| !pair.key().is_hole())
    }
}

fn append(table: Gc<Table>, cx: &mut Context, pair: Gc<Ephemeron>) -> Gc<Table> {
    Table::insert(table, cx, hash_of(pair.into()), &[pair.into()], hash_of)
}
