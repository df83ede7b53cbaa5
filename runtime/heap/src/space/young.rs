//! Eden and the two survivor spaces.
//!
//! Each is a region that hands out chunks in order of address, stepping around the cells that earlier
//! collections left in place. A chunk is a run of cells that were all alive at or after the last
//! collection, so a stack word is resolved by walking one short chunk, and never finds a cell known to be dead.

use std::ops::Range;

use super::memory::{self, HUGE_PAGE};
use crate::cell;
use crate::format::Formats;

/// The usual size of a chunk. Smaller ones cost more refills; larger ones, longer walks.
pub const CHUNK: usize = 8 << 10;

/// Under `protect`, how far eden moves on before it reuses memory.
const QUARANTINE: usize = 4 << 20;

pub struct Young {
    pub eden: Region,
    /// Holds the survivors of the last collection.
    pub from: Region,
    /// Takes the survivors of the next collection.
    pub to: Region,
    range: Range<usize>,
    poisons: bool,
    quarantines: bool,
}

impl Young {
    /// Each survivor space is one of this many equal parts of the range, and eden is the rest.
    pub const PARTS: usize = 6;

    pub fn new(range: Range<usize>, poisons: bool, quarantines: bool) -> Self {
        let part = range.len() / Self::PARTS;
        Self {
            eden: Region::new(range.start..range.end - 2 * part),
            from: Region::new(range.end - 2 * part..range.end - part),
            to: Region::new(range.end - part..range.end),
            range,
            poisons,
            quarantines,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    pub fn contains(&self, address: usize) -> bool {
        self.range.contains(&address)
    }

    pub fn regions(&self) -> [&Region; 3] {
        [&self.eden, &self.from, &self.to]
    }

    /// Frees all but the new survivors, the cells in `pinned`, and (if `keep_old`) the old cells among the young.
    pub fn finish_collection(&mut self, pinned: &[Held], keep_old: bool) {
        let resume = self.eden.cursor;
        for (region, evacuated) in [(&mut self.eden, true), (&mut self.from, true), (&mut self.to, false)] {
            let mut held: Vec<Held> = region.held.iter().filter(|held| keep_old && held.old).cloned().collect();
            held.extend(pinned.iter().filter(|held| region.range.contains(&held.extent.start)).cloned());
            held.sort_unstable_by_key(|held| held.extent.start);
            if self.poisons {
                region.poison_all_but(&held, evacuated);
            }
            region.held = held;
            if evacuated {
                region.restart();
            }
        }
        if self.quarantines && resume - self.eden.range.start < QUARANTINE {
            self.eden.cursor = resume;
        }
        std::mem::swap(&mut self.from, &mut self.to);
    }
}

/// A cell that stays in a region because the stack pointed at it.
#[derive(Clone)]
pub struct Held {
    pub extent: Range<usize>,
    /// Whether it was promoted where it is. Then only a major collection moves or frees it.
    pub old: bool,
}

pub struct Region {
    range: Range<usize>,
    /// Where the search for the next chunk starts.
    cursor: usize,
    committed: usize,
    /// How far the region may have memory from the system.
    touched: usize,
    /// In order of address.
    chunks: Vec<Range<usize>>,
    /// Whether the last chunk is still being filled.
    open: bool,
    /// The bytes in `chunks`.
    used: usize,
    /// In order of address.
    held: Vec<Held>,
    /// The first of `held` that may lie past the cursor.
    next_held: usize,
}

impl Region {
    fn new(range: Range<usize>) -> Self {
        let start = range.start;
        Self {
            range,
            cursor: start,
            committed: start,
            touched: start,
            chunks: Vec::new(),
            open: false,
            used: 0,
            held: Vec::new(),
            next_held: 0,
        }
    }

    pub fn capacity(&self) -> usize {
        self.range.len()
    }

    pub fn used(&self) -> usize {
        self.used
    }

    /// Opens a chunk of at least `size` bytes, and of `wanted` if there is room. The previous one is closed.
    #[inline]
    pub fn open_chunk(&mut self, size: usize, wanted: usize) -> Option<Range<usize>> {
        debug_assert!(!self.open);
        let gap_end = loop {
            match self.held.get(self.next_held) {
                Some(held) if held.extent.start < self.cursor + size => {
                    self.cursor = self.cursor.max(held.extent.end);
                    self.next_held += 1;
                }
                Some(held) => break held.extent.start,
                None if self.cursor + size <= self.range.end => break self.range.end,
                None => return None,
            }
        };
        let chunk = self.cursor..gap_end.min(self.cursor + wanted.max(size));
        if chunk.end > self.committed {
            self.commit_to(chunk.end)?;
        }
        self.chunks.push(chunk.clone());
        self.used += chunk.len();
        self.open = true;
        Some(chunk)
    }

    /// The first huge page's worth stays in small pages, so that a short program touches little memory.
    #[cold]
    fn commit_to(&mut self, end: usize) -> Option<()> {
        let pages = self.committed..end.next_multiple_of(HUGE_PAGE);
        memory::commit(pages.clone())?;
        if pages.start > self.range.start {
            memory::prefer_huge_pages(pages.clone());
        }
        self.committed = pages.end;
        Some(())
    }

    /// Records how far the open chunk, if there is one, is filled.
    #[inline]
    pub fn note_top(&mut self, top: usize) {
        if let Some(chunk) = self.chunks.last_mut().filter(|_| self.open) {
            self.used = self.used + top - chunk.end;
            chunk.end = top;
            self.cursor = top;
        }
    }

    #[inline]
    pub fn close_chunk(&mut self, top: usize) {
        self.note_top(top);
        self.open = false;
    }

    fn restart(&mut self) {
        self.touched = self.touched.max(self.cursor);
        self.cursor = self.range.start;
        self.chunks.clear();
        self.used = 0;
        self.next_held = 0;
    }

    /// Returns the memory of an empty region to the system, apart from its first `keep` bytes.
    pub fn release_beyond(&mut self, keep: usize) {
        debug_assert!(self.chunks.is_empty());
        let start = self.range.start + keep.next_multiple_of(HUGE_PAGE);
        if self.touched > start + HUGE_PAGE {
            // SAFETY: only the held cells are in use.
            gaps(start..self.committed, &self.held, |gap| unsafe { memory::release(gap) });
            self.touched = start;
        }
    }

    fn poison_all_but(&self, kept: &[Held], evacuated: bool) {
        let chunks = self.chunks.iter().filter(|_| evacuated);
        for extent in chunks.chain(self.held.iter().map(|held| &held.extent)) {
            // SAFETY: each cell in the gap has died or moved.
            gaps(extent.clone(), kept, |gap| unsafe { cell::poison(gap) });
        }
    }

    /// Appends the cells that the sorted `candidates` point into or just past.
    pub fn resolve(&self, formats: &Formats, candidates: &[usize], cells: &mut Vec<usize>) {
        let first = candidates.partition_point(|&candidate| candidate < self.range.start);
        let last = candidates.partition_point(|&candidate| candidate <= self.range.end);
        resolve_in(formats, &self.chunks, |chunk| chunk, &candidates[first..last], cells);
        resolve_in(formats, &self.held, |held| &held.extent, &candidates[first..last], cells);
    }

    /// The cells that were promoted where they are.
    pub fn old_cells<'a>(&'a self, formats: &'a Formats) -> impl Iterator<Item = usize> + 'a {
        self.held.iter().filter(|held| held.old).flat_map(|held| cells_in(formats, held.extent.clone()))
    }

    pub fn cells<'a>(&'a self, formats: &'a Formats) -> impl Iterator<Item = usize> + 'a {
        let extents = self.chunks.iter().chain(self.held.iter().map(|held| &held.extent));
        extents.flat_map(|extent| cells_in(formats, extent.clone()))
    }
}

/// The cells of a chunk or of a held extent. A cell is yielded before its size is looked up.
fn cells_in(formats: &Formats, extent: Range<usize>) -> impl Iterator<Item = usize> {
    let mut previous = None;
    std::iter::from_fn(move || {
        // SAFETY: the extent is a run of cells.
        let address = previous.map_or(extent.start, |cell| cell + unsafe { formats.size_of(cell) });
        previous = Some(address);
        (address < extent.end).then_some(address)
    })
}

/// Walks each of the sorted `extents` that a candidate touches, once, and only as far as the candidates go.
fn resolve_in<T>(
    formats: &Formats,
    extents: &[T],
    extent_of: impl Fn(&T) -> &Range<usize>,
    candidates: &[usize],
    cells: &mut Vec<usize>,
) {
    let mut walked = 0;
    for &candidate in candidates {
        let first = extents.partition_point(|extent| extent_of(extent).end < candidate);
        for extent in extents[first..].iter().map(&extent_of).take_while(|extent| extent.start <= candidate) {
            let mut address = walked.max(extent.start);
            while address <= candidate && address < extent.end {
                // SAFETY: the extent is a run of cells, and `address` is the start of one.
                let (shape, size) = unsafe { (cell::header(address).shape(), formats.size_of(address)) };
                if address + size >= candidate && shape != cell::FILLER {
                    cells.push(address);
                }
                address += size;
            }
            walked = address;
        }
    }
}

/// Calls `visit` with each part of `range` that is in none of the sorted `held`.
fn gaps(range: Range<usize>, held: &[Held], mut visit: impl FnMut(Range<usize>)) {
    let first = held.partition_point(|held| held.extent.end <= range.start);
    let mut start = range.start;
    for Held { extent, .. } in held[first..].iter().take_while(|held| held.extent.start < range.end) {
        if start < extent.start {
            visit(start..extent.start);
        }
        start = extent.end;
    }
    if start < range.end {
        visit(start..range.end);
    }
}
