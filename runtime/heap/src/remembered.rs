//! The record of old cells that point at young ones.
//!
//! A small cell is remembered as a whole: it loses [`Header::BARRIER`](ingot_abi::Header::BARRIER) and joins a list, so further
//! stores cost nothing. A long tail keeps the flag, and each store sets the bit of its word in a card instead,
//! until it has had so many stores that scanning it whole is cheaper.

use std::ops::Range;

use crate::cell::{self, WORD};
use crate::format::Formats;

/// The bytes that one card covers, with a bit for each word.
pub const CARD: usize = u64::BITS as usize * WORD;
/// A cell up to this size is cheaper to scan again than to track by cards.
const MAX_UNCARDED_CELL: usize = CARD / 2;
/// A call of the barrier costs about as much as scanning this many bytes.
const BYTES_PER_STORE: usize = 8 * WORD;

/// The words of one card that may point at young cells.
#[derive(Clone, Copy)]
pub(crate) struct Card {
    pub start: usize,
    pub words: u64,
}

impl Card {
    /// The bits of the card at `start` for the words in `range`.
    #[inline(always)]
    pub fn mask(start: usize, range: Range<usize>) -> u64 {
        let from = |address: usize| u64::MAX.unbounded_shl((address.saturating_sub(start).min(CARD) / WORD) as u32);
        from(range.start) & !from(range.end)
    }
}

/// Where old cells may point at young ones.
pub(crate) struct Remembered {
    cells: Vec<usize>,
    /// The start of each card that has a bit set.
    cards: Vec<usize>,
    /// The bits of the cards. The spaces grow inwards from both ends of `carded`, and so do these two tables.
    words: [Vec<u64>; 2],
    /// A direct-mapped cache of holders with cards, each with its stores since the last collection.
    busy: [(usize, usize); 16],
    /// The addresses at which the cell under a card can be found.
    carded: Range<usize>,
}

impl Remembered {
    pub fn new(carded: Range<usize>) -> Self {
        Self { cells: Vec::new(), cards: Vec::new(), words: Default::default(), busy: Default::default(), carded }
    }

    /// How many cells and cards are remembered.
    pub fn count(&self) -> usize {
        self.cells.len() + self.cards.len()
    }

    /// Takes the place of an entry for a cell that was trimmed, and now starts at `holder`.
    pub fn add_trimmed(&mut self, holder: usize) {
        self.cells.push(holder);
    }

    /// # Safety
    /// An old cell is at `holder`.
    #[inline]
    pub unsafe fn add_cell(&mut self, holder: usize) {
        // SAFETY: the cell has a header.
        unsafe {
            let header = cell::load(holder);
            if header & cell::BARRIER != 0 {
                cell::store(holder, header & !cell::BARRIER);
                self.cells.push(holder);
            }
        }
    }

    /// # Safety
    /// An old cell is at `holder`, and `slots` lie in it.
    #[inline]
    pub unsafe fn add_slots(&mut self, formats: &Formats, holder: usize, slots: Range<usize>) {
        // SAFETY: the cell has the format of its shape.
        unsafe {
            let format = formats.get(cell::header(holder).shape());
            let in_tail = format.has_traced_tail() && slots.start >= holder + format.size();
            let size = format.size_of(holder);
            if in_tail
                && size > MAX_UNCARDED_CELL
                && self.carded.contains(&holder)
                && self.count_store(holder) * BYTES_PER_STORE < size
            {
                self.add_cards(slots);
            } else {
                self.add_cell(holder);
            }
        }
    }

    #[inline]
    fn count_store(&mut self, holder: usize) -> usize {
        let entry = &mut self.busy[holder.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 60];
        *entry = (holder, if entry.0 == holder { entry.1 + 1 } else { 1 });
        entry.1
    }

    #[inline]
    fn add_cards(&mut self, slots: Range<usize>) {
        let mut start = slots.start & !(CARD - 1);
        while start < slots.end {
            self.add_card(Card { start, words: Card::mask(start, slots.clone()) });
            start += CARD;
        }
    }

    /// The words must be in the traced tails of old cells outside the young spaces.
    #[inline]
    pub fn add_card(&mut self, card: Card) {
        let (side, index) = self.place_of(card.start);
        let table = &mut self.words[side];
        if index >= table.len() {
            table.resize(index + 1, 0);
        }
        if table[index] == 0 {
            self.cards.push(card.start);
        }
        table[index] |= card.words;
    }

    #[inline(always)]
    fn place_of(&self, address: usize) -> (usize, usize) {
        let (above_start, below_end) = (address - self.carded.start, self.carded.end - 1 - address);
        (usize::from(below_end < above_start), above_start.min(below_end) / CARD)
    }

    pub fn has_card_bit(&self, slot: usize) -> bool {
        let is_set = |(side, index): (usize, usize)| {
            self.words[side].get(index).is_some_and(|words| words >> (slot % CARD / WORD) & 1 == 1)
        };
        self.carded.contains(&slot) && is_set(self.place_of(slot))
    }

    /// Forgets everything, and returns the cells and the cards that were remembered.
    pub fn take(&mut self) -> (Vec<usize>, Vec<Card>) {
        for &holder in &self.cells {
            // SAFETY: no old cell has moved or been freed since it was remembered.
            unsafe { cell::store(holder, cell::load(holder) | cell::BARRIER) };
        }
        self.busy = Default::default();
        let mut starts = std::mem::take(&mut self.cards);
        let cards = starts.drain(..).map(|start| {
            let (side, index) = self.place_of(start);
            Card { start, words: std::mem::take(&mut self.words[side][index]) }
        });
        let cards = cards.collect();
        self.cards = starts;
        let cells = Vec::with_capacity(self.cells.len());
        (std::mem::replace(&mut self.cells, cells), cards)
    }
}
