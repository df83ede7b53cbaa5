//! The slow path of the write barrier, and the record that it keeps of old cells that point at young ones.
//!
//! A small cell is remembered as a whole: it loses [`Header::BARRIER`] and joins a list, so further
//! stores cost nothing. A long tail keeps the flag, and each store marks a card instead.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use ingot_abi::Header;
use ingot_abi::layout::Member;
use ingot_abi::mutator::REMEMBER;

use crate::cell::{self, WORD};
use crate::collect::Collector;
use crate::format::Formats;

/// The bytes that one card covers.
pub const CARD: usize = 256;
/// A cell up to this size is cheaper to scan again than to track by cards.
const MAX_UNCARDED_CELL: usize = 2 * CARD;

thread_local! {
    static COLLECTOR: Cell<*const RefCell<Collector>> = const { Cell::new(std::ptr::null()) };
}

/// Routes this thread's write barrier to `collector`, which stays where it is until [`uninstall`].
pub(crate) fn install(collector: *const RefCell<Collector>) {
    assert!(COLLECTOR.replace(collector).is_null(), "the thread has a heap already");
    REMEMBER.set(|holder, slot| remember(holder, slot as usize..slot as usize + WORD));
}

pub(crate) fn uninstall() {
    COLLECTOR.set(std::ptr::null());
}

/// The write barrier for `slots`, a run of members of `holder` that were written in bulk.
#[inline]
pub fn write_barrier_range<M: Member>(holder: &Header, slots: &[Cell<M>]) {
    if M::TRACED && holder.has(Header::BARRIER) && !slots.is_empty() {
        let Range { start, end } = slots.as_ptr_range();
        remember(holder, start as usize..end as usize);
    }
}

#[inline]
fn remember(holder: &Header, slots: Range<usize>) {
    // SAFETY: a cell has the barrier flag only while its heap is installed.
    let collector = unsafe { &*COLLECTOR.get() };
    let Collector { spaces, formats, .. } = &mut *collector.borrow_mut();
    // SAFETY: the holder is a cell.
    unsafe { spaces.remembered.add_slots(formats, std::ptr::from_ref(holder) as usize, slots) }
}

/// Where old cells may point at young ones.
pub(crate) struct Remembered {
    pub cells: Vec<usize>,
    /// The start address of each dirty card.
    pub cards: Vec<usize>,
    /// One flag per card, allocated on first use. Only the pages that are touched take memory.
    dirty: Vec<bool>,
    /// The addresses at which the cell under a card can be found.
    carded: Range<usize>,
}

impl Remembered {
    pub fn new(carded: Range<usize>) -> Self {
        Self { cells: Vec::new(), cards: Vec::new(), dirty: Vec::new(), carded }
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
            if in_tail && format.size_of(holder) > MAX_UNCARDED_CELL && self.carded.contains(&holder) {
                self.add_cards(slots);
            } else {
                self.add_cell(holder);
            }
        }
    }

    #[inline]
    fn add_cards(&mut self, slots: Range<usize>) {
        if self.dirty.is_empty() {
            self.dirty = vec![false; self.carded.len() / CARD];
        }
        let mut card = slots.start & !(CARD - 1);
        while card < slots.end {
            if !std::mem::replace(&mut self.dirty[(card - self.carded.start) / CARD], true) {
                self.cards.push(card);
            }
            card += CARD;
        }
    }

    pub fn is_card_dirty(&self, slot: usize) -> bool {
        self.carded.contains(&slot) && self.dirty.get((slot - self.carded.start) / CARD) == Some(&true)
    }

    /// Forgets everything, and returns the cells and the cards that were remembered.
    pub fn take(&mut self) -> (Vec<usize>, Vec<usize>) {
        for &holder in &self.cells {
            // SAFETY: no old cell has moved or been freed since it was remembered.
            unsafe { cell::store(holder, cell::load(holder) | cell::BARRIER) };
        }
        for card in &self.cards {
            self.dirty[(card - self.carded.start) / CARD] = false;
        }
        let take = |list: &mut Vec<usize>| std::mem::replace(list, Vec::with_capacity(list.len()));
        (take(&mut self.cells), take(&mut self.cards))
    }
}
