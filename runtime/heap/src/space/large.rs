//! The space for large cells, each in pages of its own. They start young like any other cell, and never move.
//!
//! The space grows downwards. Freed pages keep their memory for as long as the program goes on asking
//! for that much, since faulting pages in again costs more than filling them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::memory::{self, HUGE_PAGE, PAGE};
use crate::cell;

/// Freed memory up to this size is never returned.
const MIN_RETAINED: usize = 2 << 20;
/// A store that grows by doubling leaves twice its last step behind, and a major collection may find two of them dead.
const RETAINED_DEMANDS: usize = 4;
/// Demand falls by this fraction at each collection.
const DEMAND_DECAY: usize = 16;

#[derive(Clone, Copy)]
struct Allocation {
    end: usize,
    /// Past the start of the pages, once the cell is trimmed.
    cell: usize,
}

pub struct Large {
    /// The lowest address that has been handed out.
    floor: usize,
    committed: usize,
    end: usize,
    /// By the start of their pages.
    allocations: BTreeMap<usize, Allocation>,
    /// The starts of the allocations whose cells are young.
    young: Vec<usize>,
    /// From start to end. No two ranges touch.
    free: BTreeMap<usize, usize>,
    bytes: usize,
    /// The bytes allocated since the last collection.
    fresh: usize,
    /// A slowly decaying maximum of `fresh`.
    demand: usize,
    /// An estimate of the free bytes that have memory from the system.
    retained: usize,
    poisons: bool,
}

impl Large {
    pub fn new(end: usize, poisons: bool) -> Self {
        Self {
            floor: end,
            committed: end,
            end,
            allocations: BTreeMap::new(),
            young: Vec::new(),
            free: BTreeMap::new(),
            bytes: 0,
            fresh: 0,
            demand: 0,
            retained: 0,
            poisons,
        }
    }

    pub fn floor(&self) -> usize {
        self.floor
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn young_bytes(&self) -> usize {
        self.young.iter().map(|start| self.allocations[start].end - start).sum()
    }

    pub fn fresh_bytes(&self) -> usize {
        self.fresh
    }

    /// The space may grow down to `lowest`.
    pub fn allocate(&mut self, size: usize, lowest: usize) -> Option<usize> {
        let size = size.next_multiple_of(PAGE);
        let start = self.reuse(size).or_else(|| self.grow(size, lowest))?;
        self.allocations.insert(start, Allocation { end: start + size, cell: start });
        self.young.push(start);
        self.bytes += size;
        self.fresh += size;
        Some(start)
    }

    /// Prefers high addresses, which keeps the pages in use together and lets the floor rise.
    fn reuse(&mut self, size: usize) -> Option<usize> {
        let (&start, end) = self.free.iter_mut().rev().find(|(start, end)| **end - **start >= size)?;
        *end -= size;
        let address = *end;
        if address == start {
            self.free.remove(&start);
        }
        self.retained = self.retained.saturating_sub(size);
        Some(address)
    }

    fn grow(&mut self, size: usize, lowest: usize) -> Option<usize> {
        let start = self.floor.checked_sub(size).filter(|&start| start >= lowest)?;
        if start < self.committed {
            let pages = start & !(HUGE_PAGE - 1)..self.committed;
            memory::commit(pages.clone())?;
            memory::prefer_huge_pages(pages.start..pages.end.min(self.end - HUGE_PAGE));
            self.committed = pages.start;
        }
        self.floor = start;
        self.retained = self.retained.saturating_sub(size);
        Some(start)
    }

    /// The cell of the allocation that `address` lies in.
    pub fn cell_in_pages_of(&self, address: usize) -> Option<usize> {
        let (_, allocation) = self.allocations.range(..=address).next_back()?;
        (address < allocation.end).then_some(allocation.cell)
    }

    pub fn move_start(&mut self, cell: usize) {
        let (_, allocation) = self.allocations.range_mut(..=cell).next_back().expect("the cell is large");
        allocation.cell = cell;
    }

    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.allocations.values().map(|allocation| allocation.cell)
    }

    /// Frees the cells without `stamp`: the young ones, or `all`. The blocks reach up to `lowest`.
    pub fn sweep(&mut self, stamp: u64, all: bool, lowest: usize) {
        self.committed = self.committed.max(lowest);
        let mut starts = if all { self.allocations.keys().copied().collect() } else { std::mem::take(&mut self.young) };
        starts.retain(|&start| {
            let Allocation { end, cell } = self.allocations[&start];
            // SAFETY: the allocation holds a cell, which never moves.
            let header = unsafe { cell::load(cell) };
            if header & stamp == 0 {
                self.free(start..end);
            }
            header & (stamp | cell::OLD) == stamp
        });
        self.young = starts;
        self.demand = std::mem::take(&mut self.fresh).max(self.demand - self.demand / DEMAND_DECAY);
        if self.retained > MIN_RETAINED.max(RETAINED_DEMANDS * self.demand) {
            self.release();
        }
    }

    fn free(&mut self, mut pages: Range<usize>) {
        self.allocations.remove(&pages.start);
        self.bytes -= pages.len();
        self.retained += pages.len();
        if self.poisons {
            // SAFETY: the cell is dead.
            unsafe { cell::poison(pages.clone()) };
        }
        pages.end = self.free.remove(&pages.end).unwrap_or(pages.end);
        if let Some((&start, _)) = self.free.range(..pages.start).next_back().filter(|(_, end)| **end == pages.start) {
            pages.start = start;
        }
        if pages.start == self.floor {
            self.free.remove(&pages.start);
            self.floor = pages.end;
        } else {
            self.free.insert(pages.start, pages.end);
        }
    }

    fn release(&mut self) {
        for range in self.free.iter().map(|(&start, &end)| start..end).chain(Some(self.committed..self.floor)) {
            // SAFETY: the pages are free.
            unsafe { memory::release(range) };
        }
        self.retained = 0;
    }
}
