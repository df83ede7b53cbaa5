//! Where cells live. One reservation of address space holds every space:
//!
//! ```text
//! | blocks ->        <- large cells | eden | survivors | survivors |
//! ```
//!
//! Young cells are all at or above the lowest large cell, so one comparison sends a minor
//! collection past numbers, static cells and the cells in blocks.

pub mod blocks;
pub mod large;
pub mod memory;
pub mod young;

use std::ops::Range;

use crate::cell;
use crate::format::Formats;
use crate::options::Options;
use crate::remembered::Remembered;
use blocks::Blocks;
use large::Large;
use memory::{HUGE_PAGE, Reservation};
use young::Young;

/// A cell beyond this size gets pages of its own, and never moves.
pub const MAX_SMALL_CELL: usize = 16 << 10;

const _: () = assert!(ingot_abi::operations::MAX_INLINE_ALLOCATION <= MAX_SMALL_CELL);

/// The address space of eden and the survivor spaces, unless it is scarce.
const YOUNG_RESERVATION: usize = 384 << 20;
/// Address space beyond twice the heap's limit, for the cells that one collection may promote.
const SPARE_RESERVATION: usize = 256 << 20;

pub struct Spaces {
    pub blocks: Blocks,
    pub large: Large,
    pub young: Young,
    pub remembered: Remembered,
    reservation: Reservation,
}

impl Spaces {
    pub fn new(options: &Options) -> Self {
        let reservation = Reservation::up_to(2 * options.limit + SPARE_RESERVATION + YOUNG_RESERVATION);
        let Range { start, end } = reservation.range();
        let young_start = end - YOUNG_RESERVATION.min((end - start) / 4).next_multiple_of(Young::PARTS * HUGE_PAGE);
        let poisons = options.protect || options.verify;
        Self {
            blocks: Blocks::new(start, poisons),
            large: Large::new(young_start, poisons),
            young: Young::new(young_start..end, poisons, options.protect),
            remembered: Remembered::new(start..young_start),
            reservation,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.reservation.range()
    }

    /// Appends the cells that the sorted `candidates` point into or just past. Each may come more than once.
    pub fn resolve(&self, formats: &Formats, candidates: &[usize], with_blocks: bool, cells: &mut Vec<usize>) {
        for region in self.young.regions() {
            region.resolve(formats, candidates, cells);
        }
        for &candidate in candidates.iter().take_while(|&&candidate| candidate <= self.young.range().start) {
            for address in [candidate - 1, candidate] {
                if with_blocks || !self.blocks.contains(address) {
                    cells.extend(self.mature_cell_around(formats, address));
                }
            }
        }
    }

    /// The cell in a block or in the large space that `address` lies in.
    pub fn mature_cell_around(&self, formats: &Formats, address: usize) -> Option<usize> {
        let start = self.mature_start_at_or_before(address)?;
        // SAFETY: both spaces record only the starts of cells.
        (address < start + unsafe { formats.size_of(start) }).then_some(start)
    }

    /// The last cell that starts at or before `address`, in the same block or the same large pages.
    pub fn mature_start_at_or_before(&self, address: usize) -> Option<usize> {
        if self.blocks.contains(address) {
            self.blocks.start_at_or_before(address)
        } else {
            self.large.cell_in_pages_of(address).filter(|&start| start <= address)
        }
    }

    /// Records that the cell which started at `from` starts at `to`.
    ///
    /// # Safety
    /// A cell is at `to`.
    pub unsafe fn move_start(&mut self, from: usize, to: usize) {
        if self.blocks.contains(from) {
            self.blocks.clear_start(from);
            self.blocks.set_start(to);
        } else if !self.young.contains(from) {
            self.large.move_start(to);
        }
        // SAFETY: the cell has a header.
        if unsafe { cell::load(to) } & (cell::OLD | cell::BARRIER) == cell::OLD {
            self.remembered.add_trimmed(to);
        }
    }
}
