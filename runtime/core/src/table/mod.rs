//! A hash table that keeps its entries in the order of insertion: the storage of dictionaries, sparse
//! elements, maps and sets.
//!
//! Entries are appended to an array, and removing one leaves a hole. An index with open addressing
//! finds them. A table that is full, or mostly holes, is compacted, in a new one if its size
//! changes or it may be being iterated.

mod foresight;
mod hash;

use std::cell::Cell;

use ingot_abi::cells::RawElements;
use ingot_abi::{Gc, Header, Value, heap_layout};
use ingot_heap::{Format, prefetch};

pub(crate) use self::foresight::Series;
pub(crate) use self::hash::{hash_counted, hash_immediate, hash_word, seed_hashes, spread};
use crate::Context;
use crate::array::store;
use crate::class::{CellId, CellType};

const MIN_CAPACITY: usize = 4;

heap_layout! {
    pub struct Table: Header {
        /// Twice as many 32-bit buckets as there are entries. A bucket is zero, or has the number of an
        /// entry plus one in its low bits and the rest of the key's hash above them.
        buckets: Gc<RawElements>,
        /// The table that replaced this one, if anybody may be iterating over this one.
        successor: Option<Gc<Table>>,
        /// The owner's own, and carried over to a successor.
        notes: u64,
        /// The entries that have been appended, holes included.
        used: u32,
        live: u32,
        /// No earlier entry is live.
        first: u32,
        /// The words in an entry, the first of which is the key.
        stride: u8,
        iterated: bool,
        /// The owner's own, and carried over to a successor.
        tally: u16,
        word_count: usize,
    } + words: [Value; Table::WORD_COUNT]
}

// SAFETY: the id is declared here.
unsafe impl CellType for Table {
    #[inline(always)]
    fn id() -> &'static CellId {
        static ID: CellId = CellId::new();
        &ID
    }
}

fn capacity_for(count: usize) -> usize {
    count.max(MIN_CAPACITY).next_power_of_two()
}

impl Table {
    pub fn create(cx: &mut Context, stride: usize, capacity: usize) -> Gc<Self> {
        let buckets = store::new_raw(cx, capacity_for(capacity));
        Self::with_buckets(cx, stride, buckets)
    }

    #[inline]
    fn with_buckets(cx: &mut Context, stride: usize, buckets: Gc<RawElements>) -> Gc<Self> {
        let shape = Self::id().get(cx, Format::of::<Self>);
        // SAFETY: only the words of used entries are read.
        let table = unsafe { cx.allocate::<Self>(shape, 0, buckets.capacity() * stride) };
        table.set_buckets(buckets);
        table.set_stride(stride as u8);
        table.clear_buckets();
        table
    }

    #[inline(always)]
    fn clear_buckets(&self) {
        self.buckets().items().without_barrier().iter().for_each(|pair| pair.set(0));
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.live() as usize
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.live() == 0
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.buckets().capacity()
    }

    #[inline(always)]
    fn bucket(&self, position: u32) -> &Cell<u32> {
        let first = (self.buckets().address() + RawElements::ITEMS.offset) as *const Cell<u32>;
        // SAFETY: the mask keeps the position among the buckets, and a pointer into them pins them.
        unsafe { &*first.add((position & self.mask()) as usize) }
    }

    /// Selects a position, or the entry in a bucket. As a bucket, it marks a removed entry.
    #[inline(always)]
    fn mask(&self) -> u32 {
        2 * self.capacity() as u32 - 1
    }

    /// Word `field` of an entry that is in use. The key of a removed entry is the hole.
    #[inline(always)]
    pub fn field(&self, entry: usize, field: usize) -> Value {
        self.words().at(entry * usize::from(self.stride()) + field)
    }

    #[inline(always)]
    pub fn set_field(&self, entry: usize, field: usize, value: Value) {
        self.set_words_at(entry * usize::from(self.stride()) + field, value);
    }

    #[inline(always)]
    pub fn find(&self, hash: u32, is_key: impl Fn(Value) -> bool) -> Option<usize> {
        let mask = self.mask();
        let mut position = hash;
        loop {
            let bucket = self.bucket(position).get();
            if bucket == 0 {
                return None;
            }
            let entry = (bucket ^ (hash & !mask)).wrapping_sub(1) as usize;
            if entry < self.capacity() && is_key(self.field(entry, 0)) {
                return Some(entry);
            }
            position = position.wrapping_add(1);
        }
    }

    /// The live entries.
    pub fn entries(&self) -> impl DoubleEndedIterator<Item = usize> {
        (self.first() as usize..self.used() as usize).filter(|&entry| !self.field(entry, 0).is_hole())
    }

    /// Appends an entry whose key is absent. Returns the table to use from here on.
    #[inline(always)]
    #[must_use]
    pub fn insert(
        table: Gc<Self>,
        cx: &mut Context,
        hash: u32,
        entry: &[Value],
        hash_of: fn(Value) -> u32,
    ) -> Gc<Self> {
        let full = table.used() as usize == table.capacity();
        let table = if full { Self::rebuild(table, cx, table.len() * 3 / 2 + 1, hash_of) } else { table };
        table.append(hash, entry.iter().copied());
        table
    }

    #[inline(always)]
    fn append(&self, hash: u32, words: impl Iterator<Item = Value>) {
        let entry = self.used();
        words.enumerate().for_each(|(field, word)| self.set_field(entry as usize, field, word));
        self.set_used(entry + 1);
        self.set_live(self.live() + 1);
        self.index(hash, entry);
    }

    #[inline(always)]
    fn index(&self, hash: u32, entry: u32) {
        let mask = self.mask();
        let mut position = hash;
        while self.bucket(position).get() != 0 && self.bucket(position).get() != mask {
            position = position.wrapping_add(1);
        }
        self.bucket(position).set(hash & !mask | (entry + 1));
    }

    /// Removes a live entry whose key has `hash`. Returns the table to use from here on.
    #[must_use]
    pub fn remove(table: Gc<Self>, cx: &mut Context, hash: u32, entry: usize, hash_of: fn(Value) -> u32) -> Gc<Self> {
        let mask = table.mask();
        let mut position = hash;
        while table.bucket(position).get() & mask != entry as u32 + 1 {
            position = position.wrapping_add(1);
        }
        let ends_run = table.bucket(position.wrapping_add(1)).get() == 0;
        table.bucket(position).set(if ends_run { 0 } else { mask });
        (0..table.stride().into()).for_each(|field| table.set_field(entry, field, Value::HOLE));
        table.set_live(table.live() - 1);
        if entry == table.first() as usize {
            table.set_first(table.entries().next().map_or(table.used(), |first| first as u32));
        }
        if table.capacity() > 32 && table.len() * 8 < table.capacity() {
            return Self::rebuild(table, cx, table.len() * 2, hash_of);
        }
        table
    }

    #[inline(never)]
    fn rebuild(table: Gc<Self>, cx: &mut Context, count: usize, hash_of: fn(Value) -> u32) -> Gc<Self> {
        // Fresh memory costs more than the copy does.
        let stays = !table.iterated() && capacity_for(count) == table.capacity();
        let successor = if stays { table } else { table.replace(cx, count) };
        let mut targets = successor.words().without_barrier().iter();
        for words in table.live_words() {
            words.iter().zip(&mut targets).for_each(|(word, target)| target.set(word.get()));
        }
        if stays {
            targets.for_each(|target| target.set(Value::HOLE));
            table.clear_buckets();
            table.set_first(0);
        }
        successor.fill_up(table.live(), table.live());
        successor.index_all(hash_of);
        successor
    }

    /// Asks for each key and each bucket well before it is needed, so that the misses in a large table overlap.
    fn index_all(&self, hash_of: fn(Value) -> u32) {
        const AHEAD: usize = 16;
        let (count, mut hashes) = (self.used() as usize, [0; AHEAD]);
        let key = |entry: usize| self.field(entry, 0);
        if !self.is_large() {
            return (0..count).for_each(|entry| self.index(hash_of(key(entry)), entry as u32));
        }
        for entry in 0..count + AHEAD {
            let hash = &mut hashes[entry % AHEAD];
            entry.checked_sub(AHEAD).inspect(|&earlier| self.index(*hash, earlier as u32));
            if entry < count {
                key((entry + AHEAD).min(count - 1)).as_cell().inspect(|cell| prefetch(cell.address()));
                *hash = hash_of(key(entry));
                self.expect_hash(*hash);
            }
        }
    }

    /// A table with the same entries, which shares nothing with this one.
    pub fn duplicate(&self, cx: &mut Context) -> Gc<Self> {
        let copy = Self::create(cx, self.stride().into(), self.capacity());
        let (buckets, own) = (copy.buckets(), self.buckets());
        let pairs = buckets.items().without_barrier().iter().zip(own.items().without_barrier());
        pairs.for_each(|(to, from)| to.set(from.get()));
        copy.words().without_barrier().iter().zip(self.used_words()).for_each(|(to, from)| to.set(from.get()));
        copy.set_first(self.first());
        copy.fill_up(self.used(), self.live());
        copy
    }

    /// Accounts for entries that were stored in a new table without the write barrier.
    fn fill_up(&self, used: u32, live: u32) {
        self.set_used(used);
        self.set_live(live);
        ingot_heap::write_barrier_range(self, self.used_words());
    }

    #[inline(always)]
    fn used_words(&self) -> &[Cell<Value>] {
        &self.words().without_barrier()[..self.used() as usize * usize::from(self.stride())]
    }

    #[inline(always)]
    fn live_words(&self) -> impl Iterator<Item = &[Cell<Value>]> {
        self.used_words().chunks_exact(self.stride().into()).filter(|words| !words[0].get().is_hole())
    }

    /// An empty table, at whose start the iterations over this one go on.
    pub fn cleared(&self, cx: &mut Context) -> Gc<Self> {
        self.set_first(self.used());
        self.replace(cx, 0)
    }

    /// Drops the keys and values of a table that has a replacement. Cursors ask it only which entries were live.
    #[inline(never)]
    pub fn release_contents(&self) {
        // All the words of a removed entry are holes, and none of a live one's.
        let release = |word: &Cell<Value>| word.set(if word.get().is_hole() { Value::HOLE } else { Value::UNDEFINED });
        self.used_words().iter().for_each(release);
    }

    fn replace(&self, cx: &mut Context, capacity: usize) -> Gc<Self> {
        // Nothing searches a table that has been replaced.
        let successor = match capacity_for(capacity) == self.capacity() {
            true => Self::with_buckets(cx, self.stride().into(), self.buckets()),
            false => Self::create(cx, self.stride().into(), capacity),
        };
        successor.set_notes(self.notes());
        successor.set_tally(self.tally());
        if self.iterated() {
            successor.set_iterated(true);
            self.set_successor(Some(successor));
        }
        successor
    }
}

/// A place in the entries of a table, which stays right when the table changes or is replaced.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub table: Gc<Table>,
    pub position: usize,
}

impl Cursor {
    #[inline]
    pub fn new(table: Gc<Table>) -> Self {
        table.set_iterated(true);
        Self { table, position: 0 }
    }

    /// The next live entry of `self.table`.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<usize> {
        while let Some(successor) = self.table.successor() {
            self.position = self.table.entries().take_while(|&entry| entry < self.position).count();
            self.table = successor;
        }
        let start = self.position.max(self.table.first() as usize);
        let entry = (start..self.table.used() as usize).find(|&entry| !self.table.field(entry, 0).is_hole())?;
        self.position = entry + 1;
        Some(entry)
    }
}
