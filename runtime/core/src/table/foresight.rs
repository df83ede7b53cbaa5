//! Asks for the parts of a large table that the next lookups are likely to need, so that their cache misses overlap.

use std::cell::Cell;

use ingot_abi::Value;
use ingot_heap::prefetch;

use super::{Table, hash_counted};

/// How many keys ahead a table of numbers asks for its buckets.
const LOOK_AHEAD: u64 = 16;
/// A lookup by a cell misses three times in turn: in the bucket, the entry and the key. Each is asked for this many lookups
/// before the next one is.
const STAGE: usize = 2;

/// Lookups of one kind, which are likely to come from one place in the program.
#[derive(Clone, Copy)]
pub enum Series {
    Read,
    Write,
    Delete,
    Collection,
}

thread_local! {
    /// For each series, the entry that it found last, and the step to that.
    static LATEST: [Cell<(usize, usize)>; 4] = const { [const { Cell::new((0, 0)) }; 4] };
}

impl Table {
    /// Whether the table is unlikely to be in the processor's nearer caches.
    #[inline(always)]
    pub fn is_large(&self) -> bool {
        self.capacity() >= 1 << 16
    }

    #[inline(always)]
    pub(super) fn expect_hash(&self, hash: u32) {
        prefetch(self.bucket(hash).as_ptr().addr());
    }

    #[inline(always)]
    fn key_word(&self, entry: usize) -> Option<&Cell<Value>> {
        self.used_words().get(entry.wrapping_mul(self.stride().into()))
    }

    #[inline(always)]
    fn expect_entry(&self, entry: usize) {
        self.key_word(entry).inspect(|word| prefetch(word.as_ptr().addr()));
    }

    /// Numbers are most often used in equal steps, as ids, offsets and times are, and then so are their bits. A collection's
    /// `notes` are the last of them, and its `tally` is a digest of the step to that.
    #[inline(always)]
    pub fn expect_numbers_after(&self, bits: u64) {
        let step = bits.wrapping_sub(self.notes());
        if step == 0 {
            return;
        }
        let digest = (step ^ step >> 16 ^ step >> 32 ^ step >> 48) as u16;
        let hash_after = |distance: u64| hash_counted(bits.wrapping_add(distance));
        if digest == self.tally() && step != 1 {
            self.expect_hash(hash_after(step.wrapping_mul(LOOK_AHEAD)));
            let bucket = self.bucket(hash_after(step.wrapping_mul(LOOK_AHEAD / 2))).get();
            self.expect_entry((bucket & self.mask()).wrapping_sub(1) as usize);
        } else {
            self.expect_hash(hash_after(2 * LOOK_AHEAD));
        }
        self.set_notes(bits);
        self.set_tally(digest);
    }

    /// Keys are often looked up in the order in which they were added, or in equal steps through that.
    #[inline(never)]
    pub fn expect_entries_after(&self, entry: usize, series: Series, hash_of: fn(Value) -> u32) {
        let (last, last_step) = LATEST.with(|latest| latest[series as usize].get());
        let step = entry.wrapping_sub(last);
        if step == 0 {
            return;
        }
        LATEST.with(|latest| latest[series as usize].set((entry, step)));
        if step == last_step {
            let ahead = |stages: usize| entry.wrapping_add(step.wrapping_mul(stages * STAGE));
            let key = |stages| self.key_word(ahead(stages)).map(Cell::get).filter(|key| key.is_pointer());
            self.expect_entry(ahead(3));
            key(2).inspect(|key| prefetch(key.bits() as usize));
            key(1).inspect(|&key| self.expect_hash(hash_of(key)));
        }
    }
}
