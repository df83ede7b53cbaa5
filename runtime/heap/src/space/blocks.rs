//! The old space: blocks of lines, filled by bumping through the runs of lines that hold no live cell.
//!
//! One bitmap has a bit for the start of each cell. A major collection clears it and uses it for its
//! marks, so afterwards it names exactly the survivors, and nothing ever visits a dead cell.

use std::ops::Range;

use super::memory::{self, HUGE_PAGE};
use crate::cell::{self, WORD};

const BLOCK: usize = 64 << 10;
const LINE: usize = 128;
const LINES: usize = BLOCK / LINE;
/// The bytes that one word of the bitmap covers.
const SPAN: usize = 64 * WORD;

/// A block with fewer live bytes than this is worth evacuating.
const SPARSE: usize = BLOCK * 5 / 8;
/// A block with fewer free lines than this is not worth searching.
const MIN_FREE_LINES: usize = LINES / 8;
/// A bigger cell that does not fit the current hole goes to an empty block, rather than skip holes.
const MAX_HOLE_SEEKER: usize = 2 * LINE;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// Empty, and without memory from the system.
    Released,
    Empty,
    InUse,
    /// In use, and the running collection moves its cells out.
    Evacuating,
}

#[derive(Clone, Copy)]
struct Block {
    state: State,
    /// What the last major collection found alive, and what has been handed out since.
    occupied: u32,
}

pub struct Blocks {
    base: usize,
    blocks: Vec<Block>,
    starts: Vec<u64>,
    lines: Vec<bool>,
    /// The empty blocks, with the next to be used last.
    empty: Vec<usize>,
    /// The blocks whose holes are still to be used, with the next last.
    recyclable: Vec<usize>,
    /// The lines of the current recyclable block that are still to be searched.
    unsearched: Range<usize>,
    /// What is left of the empty block that takes the cells which are too big for holes.
    overflow: Range<usize>,
    /// What is left of the current hole. A collection bumps through it itself.
    pub hole: Range<usize>,
    poisons: bool,
}

impl Blocks {
    pub fn new(base: usize, poisons: bool) -> Self {
        Self {
            base,
            blocks: Vec::new(),
            starts: Vec::new(),
            lines: Vec::new(),
            empty: Vec::new(),
            recyclable: Vec::new(),
            unsearched: 0..0,
            overflow: 0..0,
            hole: 0..0,
            poisons,
        }
    }

    pub fn end(&self) -> usize {
        self.address_of(self.blocks.len())
    }

    #[inline(always)]
    pub fn contains(&self, address: usize) -> bool {
        address.wrapping_sub(self.base) < self.blocks.len() * BLOCK
    }

    fn address_of(&self, block: usize) -> usize {
        self.base + block * BLOCK
    }

    /// The bytes of the blocks that hold cells.
    pub fn footprint(&self) -> usize {
        (self.blocks.len() - self.empty.len()) * BLOCK
    }

    /// Allocates when the current hole is too small. The space may grow up to `ceiling`.
    #[cold]
    pub fn allocate_elsewhere(&mut self, size: usize, ceiling: usize) -> Option<usize> {
        let source = if size > MAX_HOLE_SEEKER {
            if self.overflow.len() < size {
                self.overflow = self.take_empty_block(ceiling)?;
            }
            &mut self.overflow
        } else {
            self.hole = self.take_hole(size).or_else(|| self.take_empty_block(ceiling))?;
            &mut self.hole
        };
        source.start += size;
        Some(source.start - size)
    }

    fn take_hole(&mut self, size: usize) -> Option<Range<usize>> {
        loop {
            while let Some(hole) = self.next_hole(self.unsearched.clone()) {
                self.unsearched.start = (hole.end - self.base) / LINE;
                if hole.len() >= size {
                    self.blocks[(hole.start - self.base) / BLOCK].occupied += hole.len() as u32;
                    return Some(hole);
                }
            }
            self.unsearched = 0..0;
            let block = self.recyclable.pop()?;
            self.unsearched = block * LINES..(block + 1) * LINES;
        }
    }

    /// The addresses of the first run of free lines among `lines`.
    fn next_hole(&self, lines: Range<usize>) -> Option<Range<usize>> {
        let first = lines.start + self.lines[lines.clone()].iter().position(|&live| !live)?;
        let count = self.lines[first..lines.end].iter().take_while(|&&live| !live).count();
        Some(self.base + first * LINE..self.base + (first + count) * LINE)
    }

    fn take_empty_block(&mut self, ceiling: usize) -> Option<Range<usize>> {
        if self.empty.is_empty() {
            self.grow(ceiling)?;
        }
        let block = self.empty.pop()?;
        self.blocks[block] = Block { state: State::InUse, occupied: BLOCK as u32 };
        Some(self.address_of(block)..self.address_of(block + 1))
    }

    /// The first step stays in small pages, so that a small heap touches little memory.
    fn grow(&mut self, ceiling: usize) -> Option<()> {
        let pages = Some(self.end()..self.end() + HUGE_PAGE).filter(|pages| pages.end <= ceiling)?;
        memory::commit(pages.clone())?;
        if pages.start > self.base {
            memory::prefer_huge_pages(pages.clone());
        }
        let size = pages.end - self.base;
        self.empty.extend((self.blocks.len()..size / BLOCK).rev());
        self.blocks.resize(size / BLOCK, Block { state: State::Released, occupied: 0 });
        self.starts.resize(size / SPAN, 0);
        self.lines.resize(size / LINE, false);
        Some(())
    }

    #[inline(always)]
    fn bit_of(&self, address: usize) -> (usize, u64) {
        ((address - self.base) / SPAN, 1 << (address / WORD % 64))
    }

    #[inline(always)]
    pub fn is_start(&self, address: usize) -> bool {
        let (index, bit) = self.bit_of(address);
        self.starts[index] & bit != 0
    }

    #[inline(always)]
    pub fn set_start(&mut self, address: usize) {
        let (index, bit) = self.bit_of(address);
        self.starts[index] |= bit;
    }

    pub fn clear_start(&mut self, address: usize) {
        let (index, bit) = self.bit_of(address);
        self.starts[index] &= !bit;
    }

    /// The last cell that starts at or before `address`, in the same block.
    pub fn start_at_or_before(&self, address: usize) -> Option<usize> {
        let (mut index, bit) = self.bit_of(address);
        let mut bits = self.starts[index] & (bit | (bit - 1));
        while bits == 0 {
            if index.is_multiple_of(BLOCK / SPAN) {
                return None;
            }
            index -= 1;
            bits = self.starts[index];
        }
        Some(self.base + index * SPAN + bits.ilog2() as usize * WORD)
    }

    pub fn cells(&self) -> impl Iterator<Item = usize> {
        self.starts.iter().enumerate().filter(|(_, bits)| **bits != 0).flat_map(move |(index, &bits)| {
            let remaining = std::iter::successors(Some(bits), |bits| Some(bits & (bits - 1)).filter(|&rest| rest != 0));
            remaining.map(move |bits| self.base + index * SPAN + bits.trailing_zeros() as usize * WORD)
        })
    }

    /// Clears all marks, and picks the blocks to evacuate: the sparsest, with up to `budget` bytes in them, or else all.
    pub fn begin_marking(&mut self, budget: Option<usize>) {
        let mut total = 0;
        for index in crate::order_by(&self.blocks, |block| block.occupied) {
            let (state, occupied) = (self.blocks[index].state, self.blocks[index].occupied as usize);
            if state == State::InUse && budget.is_none_or(|budget| occupied < SPARSE && total + occupied <= budget) {
                total += occupied;
                self.blocks[index].state = State::Evacuating;
            }
        }
        self.blocks.iter_mut().for_each(|block| block.occupied = 0);
        self.starts.fill(0);
        self.lines.fill(false);
        self.stop_allocating();
    }

    fn stop_allocating(&mut self) {
        self.recyclable.clear();
        (self.unsearched, self.overflow, self.hole) = (0..0, 0..0, 0..0);
    }

    #[inline(always)]
    pub fn is_evacuating(&self, address: usize) -> bool {
        self.blocks[(address - self.base) / BLOCK].state == State::Evacuating
    }

    /// Accounts for a live cell, during marking.
    #[inline(always)]
    pub fn mark_extent(&mut self, address: usize, size: usize) {
        let offset = address - self.base;
        let (first, last) = (offset / LINE, (offset + size - 1) / LINE);
        self.lines[first] = true;
        self.lines[last] = true;
        if last - first > 1 {
            self.lines[first..last].fill(true);
        }
        // A block that was taken during marking counts as full already.
        let occupied = &mut self.blocks[offset / BLOCK].occupied;
        *occupied = (*occupied + size as u32).min(BLOCK as u32);
    }

    /// Sorts the blocks by what marking found in them.
    pub fn finish_marking(&mut self) {
        self.stop_allocating();
        self.empty.clear();
        for index in (0..self.blocks.len()).rev() {
            if matches!(self.blocks[index].state, State::InUse | State::Evacuating) {
                self.classify(index);
            }
            if self.blocks[index].state != State::InUse {
                self.empty.push(index);
            }
        }
        let (released, kept): (Vec<_>, Vec<_>) =
            self.empty.iter().partition(|&&index| self.blocks[index].state == State::Released);
        self.empty = [released, kept].concat();
    }

    fn classify(&mut self, index: usize) {
        let mut lines = index * LINES..(index + 1) * LINES;
        let live = self.lines[lines.clone()].iter().map(|&live| u32::from(live)).sum::<u32>() as usize;
        let block = &mut self.blocks[index];
        block.occupied = block.occupied.min((live * LINE) as u32);
        block.state = if live == 0 { State::Empty } else { State::InUse };
        if live > 0 && LINES - live >= MIN_FREE_LINES {
            self.recyclable.push(index);
        }
        while self.poisons
            && let Some(hole) = self.next_hole(lines.clone())
        {
            lines.start = (hole.end - self.base) / LINE;
            // SAFETY: no live cell touches these lines.
            unsafe { cell::poison(hole) };
        }
    }

    /// Returns the memory of empty blocks to the system, apart from the `keep` bytes that will be used first.
    pub fn release_beyond(&mut self, keep: usize) {
        let mut surplus = self.empty[..self.empty.len().saturating_sub(keep / BLOCK)].to_vec();
        surplus.retain(|&index| self.blocks[index].state == State::Empty);
        for run in surplus.chunk_by(|&higher, &lower| higher == lower + 1) {
            // SAFETY: the blocks are empty.
            unsafe { memory::release(self.address_of(run[run.len() - 1])..self.address_of(run[0] + 1)) };
            run.iter().for_each(|&index| self.blocks[index].state = State::Released);
        }
    }
}
