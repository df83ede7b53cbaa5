//! The tracing loop of both kinds of collection.
//!
//! A young cell is copied to the survivor space the first time that it survives, and to a block the
//! second time. A major collection promotes at once, and also marks or evacuates the cells in blocks.
//! Whenever an old cell is left pointing at a young one, pinned or not, it is remembered again.
//!
//! Work waits on explicit stacks, so no depth of data can overflow the machine's.

use std::ops::Range;

use ingot_abi::{ShapeId, Value};

use super::ephemerons::Ephemerons;
use crate::cell::{self, ANY_STAMP, BARRIER, FORWARDED, OLD, WORD};
use crate::embedder::{Collection, Embedder, Liveness, Tracer, Visitor};
use crate::format::{Ephemeron, Formats, Packed};
use crate::remembered::{CARD, Card};
use crate::space::young::{CHUNK, Held};
use crate::space::{Spaces, memory};

/// A longer tail is scanned a card at a time, which keeps the stack of cells short.
const MAX_EAGER_TAIL: usize = CARD;

/// How many items ahead of its work a loop asks for memory.
const PREFETCH_DISTANCE: usize = 8;

/// What a collection did, in bytes.
#[derive(Default)]
pub struct Tally {
    /// Copied to the survivor space.
    pub aged: usize,
    /// Copied from a young space to a block, and how much of that had survived before.
    pub promoted: usize,
    pub promoted_after_ageing: usize,
    pub promoted_in_place: usize,
    /// Copied from one block to another.
    pub evacuated: usize,
    pub pinned: usize,
    /// Scanned because the write barrier asked for it.
    pub remembered: usize,
    /// The roots and the small pinned cells, which each collection scans whatever the program did.
    pub roots: usize,
    /// In a major collection, the old cells that are alive.
    pub live: usize,
}

/// How one collection treats young cells.
pub struct Plan {
    pub stamp: u64,
    pub survivor_allowance: usize,
    pub promotes_pinned: bool,
}

pub struct Trace<'a, const MAJOR: bool> {
    spaces: &'a mut Spaces,
    formats: &'a Formats,
    table: &'a [Packed],
    embedder: &'a dyn Embedder,
    plan: Plan,
    base: usize,
    /// The addresses at which a cell may be young: from the lowest large cell to the end of the heap.
    maybe_young: usize,
    maybe_young_size: usize,
    young_start: usize,
    /// What is left of the open chunk of the survivor space.
    survivors: Range<usize>,
    /// Cells that are kept but not yet scanned.
    cells: Vec<usize>,
    /// Cells with the part of their tail that is not yet scanned.
    tails: Vec<(usize, Range<usize>)>,
    live_shapes: Vec<bool>,
    unscanned_shapes: Vec<ShapeId>,
    ephemerons: Ephemerons,
    /// Whether a root that was visited points at a young cell.
    root_is_young: bool,
    held: Vec<Held>,
    tally: Tally,
}

impl<'a, const MAJOR: bool> Trace<'a, MAJOR> {
    pub const COLLECTION: Collection = if MAJOR { Collection::Major } else { Collection::Minor };

    pub fn new(spaces: &'a mut Spaces, formats: &'a Formats, embedder: &'a dyn Embedder, plan: Plan) -> Self {
        Self {
            formats,
            table: formats.table(),
            embedder,
            plan,
            base: spaces.range().start,
            maybe_young: spaces.large.floor(),
            maybe_young_size: spaces.range().end - spaces.large.floor(),
            young_start: spaces.young.range().start,
            survivors: 0..0,
            cells: Vec::with_capacity(120),
            tails: Vec::new(),
            live_shapes: vec![false; if MAJOR { formats.table().len() } else { 0 }],
            unscanned_shapes: Vec::new(),
            ephemerons: Ephemerons::default(),
            root_is_young: false,
            held: Vec::new(),
            tally: Tally::default(),
            spaces,
        }
    }

    /// Returns what was done, and the cells that stay in the young spaces.
    pub fn finish(self) -> (Tally, Vec<Held>) {
        self.spaces.young.to.close_chunk(self.survivors.start);
        (self.tally, self.held)
    }

    pub fn tracer(&mut self) -> Tracer<'_> {
        Tracer { visitor: self, collection: Self::COLLECTION }
    }

    /// Keeps a cell where it is.
    ///
    /// # Safety
    /// A cell is at `address`, and nothing has moved yet.
    pub unsafe fn pin(&mut self, address: usize) {
        // SAFETY: the cell has its header and its format.
        let (header, size) = unsafe { (cell::load(address), self.formats.size_of(address)) };
        if address < self.maybe_young {
            if self.spaces.blocks.is_start(address) {
                return;
            }
            self.spaces.blocks.set_start(address);
            self.cells.push(address);
        } else if self.stays(header) {
            return;
        } else if address < self.young_start {
            // SAFETY: the cell is large, and not yet kept.
            unsafe { self.keep_large(address, header) };
        } else {
            let promote = self.plan.promotes_pinned && header & ANY_STAMP != 0;
            // SAFETY: the cell is not yet kept.
            let old = unsafe { self.keep_in_place(address, header, promote) };
            self.tally.roots += size;
            self.held.push(Held { extent: address..address + size, old });
        }
        self.tally.pinned += size;
    }

    /// Scans a cell that the write barrier remembered.
    ///
    /// # Safety
    /// An old cell is at `address`.
    pub unsafe fn scan_remembered(&mut self, address: usize) {
        // SAFETY: the caller vouches for the cell.
        self.tally.remembered += unsafe { self.formats.size_of(address) };
        self.cells.push(address);
    }

    /// Scans the words that the write barrier remembered, if they are still part of a traced tail.
    pub fn scan_cards(&mut self, cards: &[Card]) {
        // Most cards belong to the same cell as the one before.
        let mut tail = 0..0;
        for (index, &Card { start, mut words }) in cards.iter().enumerate() {
            self.prefetch_card(cards, index);
            if start < tail.start || start + CARD > tail.end {
                words &= self.traced_tails_under(start, &mut tail);
            }
            self.tally.remembered += words.count_ones() as usize * WORD;
            let mut young = 0;
            while words != 0 {
                let word = words.trailing_zeros() as usize;
                // SAFETY: the word is in a traced tail.
                young |= u64::from(unsafe { self.visit(start + word * WORD) }) << word;
                words &= words - 1;
            }
            if young != 0 {
                self.spaces.remembered.add_card(Card { start, words: young });
            }
        }
    }

    /// Cards come in no order, so each would miss the cache twice: for its word, and for the cell that it points at.
    #[inline(always)]
    fn prefetch_card(&self, cards: &[Card], current: usize) {
        let first_word =
            |index| cards.get(index).map(|card: &Card| card.start + card.words.trailing_zeros() as usize * WORD);
        if let Some(slot) = first_word(current + 2 * PREFETCH_DISTANCE) {
            cell::prefetch(slot);
        }
        if let Some(slot) = first_word(current + PREFETCH_DISTANCE) {
            // SAFETY: a card lies in committed memory.
            cell::prefetch(unsafe { cell::load(slot) } as usize);
        }
    }

    /// The bits of the card at `start` that lie in traced tails. Leaves the first of those in `tail`.
    fn traced_tails_under(&self, start: usize, tail: &mut Range<usize>) -> u64 {
        let (mut mask, mut end) = (0, start + CARD);
        while end > start
            && let Some(holder) = self.spaces.mature_start_at_or_before(end - 1)
        {
            // SAFETY: the spaces name only cells, and old cells do not move in a minor collection.
            let (format, size) = unsafe { (self.format(cell::load(holder)), self.formats.size_of(holder)) };
            if format.has_traced_tail() {
                *tail = holder + format.size()..holder + size;
                mask |= Card::mask(start, tail.clone());
            }
            end = holder;
        }
        mask
    }

    /// Traces what a shape holds, and returns whether any of it is still young.
    pub fn scan_shape(&mut self, shape: ShapeId) -> bool {
        self.root_is_young = false;
        let embedder = self.embedder;
        embedder.trace_shape(shape, &mut self.tracer());
        self.root_is_young
    }

    /// Traces all that is reachable from what has been kept. Shapes that hold young cells join `young_shapes`.
    pub fn drain(&mut self, young_shapes: &mut Vec<ShapeId>) {
        loop {
            self.drain_cells();
            if let Some(shape) = self.unscanned_shapes.pop() {
                if self.scan_shape(shape) {
                    young_shapes.push(shape);
                }
            } else if let Some(ephemeron) = self.ephemerons.next_to_examine() {
                // SAFETY: only ephemerons that are kept are deferred.
                unsafe { self.examine_ephemeron(ephemeron) };
            } else {
                break;
            }
        }
        for ephemeron in self.ephemerons.take_keyless() {
            for field in [Ephemeron::KEY, Ephemeron::VALUE] {
                // SAFETY: the ephemeron is alive, and has this field.
                unsafe { cell::store(ephemeron + field.offset, Value::HOLE.bits()) };
            }
        }
    }

    fn drain_cells(&mut self) {
        loop {
            if MAJOR {
                self.drain_cells_ahead();
            }
            while !MAJOR && let Some(address) = self.cells.pop() {
                // SAFETY: only cells at their final address are pushed.
                unsafe { self.scan(address) };
            }
            let Some((holder, words)) = self.tails.pop() else { break };
            let card_end = ((words.start & !(CARD - 1)) + CARD).min(words.end);
            if card_end < words.end {
                self.tails.push((holder, card_end..words.end));
            }
            // SAFETY: the words are part of the holder's traced tail.
            unsafe { self.scan_tail(holder, words.start..card_end) };
        }
    }

    /// Marking does not read a cell, so scanning it would miss the cache. It waits in a short queue while it is fetched.
    #[inline(always)]
    fn drain_cells_ahead(&mut self) {
        let mut queue = [0; PREFETCH_DISTANCE];
        let (mut entered, mut left) = (0, 0);
        loop {
            while entered - left < PREFETCH_DISTANCE
                && let Some(address) = self.cells.pop()
            {
                cell::prefetch(address);
                queue[entered % PREFETCH_DISTANCE] = address;
                entered += 1;
            }
            if entered == left {
                return;
            }
            // SAFETY: only cells at their final address are pushed.
            unsafe { self.scan(queue[left % PREFETCH_DISTANCE]) };
            left += 1;
        }
    }

    #[inline(always)]
    fn format(&self, header: u64) -> Packed {
        let format = self.table[cell::shape_of(header).0 as usize];
        debug_assert!(format.size() != 0, "a cell has the shape {}, which has no format", header as u32);
        format
    }

    #[inline(always)]
    unsafe fn scan(&mut self, address: usize) {
        // SAFETY: the caller vouches for the cell, and its format names only words within it.
        unsafe {
            let header = cell::load(address);
            let format = self.format(header);
            if MAJOR {
                self.account(address, header, format.size_of(address));
            }
            if format.is_irregular() && !self.scan_irregular(address, header, format) {
                return;
            }
            if self.scan_masked(address, format.mask) && header & OLD != 0 {
                self.spaces.remembered.add_cell(address);
            }
        }
    }

    /// Returns whether any of the words points at a young cell.
    #[inline(always)]
    unsafe fn scan_masked(&mut self, address: usize, mut mask: u64) -> bool {
        let mut young = false;
        while mask != 0 {
            // From the last word, so that the first is scanned next, and a tree is copied in the order of a walk.
            let word = mask.ilog2();
            // SAFETY: the caller vouches for the words of the mask.
            young |= unsafe { self.visit(address + word as usize * WORD) };
            mask ^= 1 << word;
        }
        young
    }

    /// Scans what the mask does not cover, and returns whether the mask is to be scanned too.
    #[inline(never)]
    unsafe fn scan_irregular(&mut self, address: usize, header: u64, format: Packed) -> bool {
        // SAFETY: the caller vouches for the cell, and its format names only words within it.
        unsafe {
            if format.has_traced_tail() {
                let words = address + format.size()..address + format.size_of(address);
                if words.len() > MAX_EAGER_TAIL {
                    self.tails.push((address, words));
                } else {
                    self.scan_tail(address, words);
                }
            }
            if format.is_wide() {
                let formats = self.formats;
                for word in formats.details(cell::shape_of(header)).far_words.iter().cloned().flatten() {
                    if self.visit(address + word as usize * WORD) && header & OLD != 0 {
                        self.spaces.remembered.add_cell(address);
                    }
                }
            }
        }
        // A minor collection takes both fields of an ephemeron as strong.
        if MAJOR && format.is_ephemeron() {
            self.ephemerons.defer(address);
            return false;
        }
        true
    }

    #[inline(never)]
    unsafe fn scan_tail(&mut self, holder: usize, words: Range<usize>) {
        // SAFETY: the caller vouches for the holder and its words.
        unsafe {
            if self.visit_run(words.clone()) && cell::load(holder) & OLD != 0 {
                self.spaces.remembered.add_slots(self.formats, holder, words);
            }
        }
    }

    /// Returns whether any of the words points at a young cell.
    #[inline(always)]
    unsafe fn visit_run(&mut self, words: Range<usize>) -> bool {
        let mut young = false;
        let mut slot = words.start;
        while slot < words.end {
            // SAFETY: the caller vouches for the words.
            young |= unsafe { self.visit(slot) };
            slot += WORD;
        }
        young
    }

    unsafe fn examine_ephemeron(&mut self, address: usize) {
        // SAFETY: the caller vouches for the ephemeron, which is not yet scanned.
        unsafe {
            let key = cell::load(address + Ephemeron::KEY.offset) as usize;
            if self.survivor(key).is_none() {
                return self.ephemerons.wait_for(key, address);
            }
            let header = cell::load(address);
            if self.scan_masked(address, self.format(header).mask) && header & OLD != 0 {
                self.spaces.remembered.add_cell(address);
            }
        }
    }

    /// Counts a live cell, in a major collection.
    #[inline(always)]
    fn account(&mut self, address: usize, header: u64, size: usize) {
        self.mark_shape(cell::shape_of(header));
        if header & OLD != 0 {
            self.tally.live += size;
        }
        if address < self.maybe_young {
            self.spaces.blocks.mark_extent(address, size);
        }
    }

    /// Whether a cell at or above `maybe_young` that has not moved needs nothing more.
    #[inline(always)]
    fn stays(&self, header: u64) -> bool {
        header & if MAJOR { self.plan.stamp } else { self.plan.stamp | OLD } != 0
    }

    /// Keeps the cell that a traced word points at, updates the word, and returns whether the cell is young.
    #[inline(always)]
    unsafe fn visit(&mut self, slot: usize) -> bool {
        // SAFETY: the caller vouches for the word, and a traced word within the heap points at a cell.
        unsafe {
            let address = cell::load(slot) as usize;
            if address.wrapping_sub(self.maybe_young) >= self.maybe_young_size {
                if MAJOR && self.spaces.blocks.contains(address) && !self.spaces.blocks.is_start(address) {
                    self.keep_in_blocks(slot, address);
                }
                return false;
            }
            let header = cell::load(address);
            let target = if header & FORWARDED != 0 {
                cell::forwarded_address(self.base, header)
            } else if self.stays(header) {
                return header & OLD == 0;
            } else if address < self.young_start {
                return !self.keep_large(address, header);
            } else {
                self.copy(address, header)
            };
            cell::store(slot, target as u64);
            target >= self.young_start
        }
    }

    #[inline(always)]
    unsafe fn keep_in_blocks(&mut self, slot: usize, address: usize) {
        if !self.spaces.blocks.is_evacuating(address) {
            self.spaces.blocks.set_start(address);
            self.ephemerons.notice(address);
            return self.cells.push(address);
        }
        // SAFETY: the caller vouches for the word and the cell.
        unsafe {
            let header = cell::load(address);
            let forwarded = header & FORWARDED != 0;
            let target =
                if forwarded { cell::forwarded_address(self.base, header) } else { self.copy(address, header) };
            cell::store(slot, target as u64);
        }
    }

    /// Returns whether the cell is old.
    #[cold]
    unsafe fn keep_large(&mut self, address: usize, header: u64) -> bool {
        let promote = MAJOR || header & ANY_STAMP != 0 || self.plan.survivor_allowance == 0;
        // SAFETY: the caller vouches for the cell.
        unsafe { self.keep_in_place(address, header, promote) }
    }

    /// Returns whether the cell is old.
    unsafe fn keep_in_place(&mut self, address: usize, header: u64, promote: bool) -> bool {
        let mut header = header & !ANY_STAMP | self.plan.stamp;
        // SAFETY: the caller vouches for the cell.
        unsafe {
            if promote && header & OLD == 0 {
                header |= OLD | BARRIER;
                self.tally.promoted_in_place += self.formats.size_of(address);
            }
            cell::store(address, header);
        }
        self.ephemerons.notice(address);
        self.cells.push(address);
        header & OLD != 0
    }

    /// Moves a cell, and returns its new address.
    #[inline(always)]
    unsafe fn copy(&mut self, address: usize, header: u64) -> usize {
        let format = self.format(header);
        // SAFETY: the caller vouches for the cell, and the target is fresh memory of its size.
        unsafe {
            let size = format.size_of(address);
            let ages = !MAJOR && header & ANY_STAMP == 0;
            let (target, new_header) = if ages && let Some(target) = self.allocate_survivor(size) {
                (target, header | self.plan.stamp)
            } else {
                if MAJOR && header & OLD != 0 {
                    self.tally.evacuated += size;
                } else {
                    self.tally.promoted += size;
                    self.tally.promoted_after_ageing += if ages { 0 } else { size };
                }
                (self.allocate_old(size), header & !ANY_STAMP | OLD | BARRIER)
            };
            copy_words(address, target, size);
            cell::store(target, new_header);
            cell::store(address, cell::forwarding(self.base, target));
            if MAJOR {
                self.ephemerons.notice(address);
            }
            if MAJOR || format.has_pointers() {
                self.cells.push(target);
            }
            target
        }
    }

    #[inline(always)]
    fn allocate_survivor(&mut self, size: usize) -> Option<usize> {
        if self.survivors.start + size > self.survivors.end && (self.plan.survivor_allowance == 0 || !self.refill(size))
        {
            return None;
        }
        self.survivors.start += size;
        self.tally.aged += size;
        Some(self.survivors.start - size)
    }

    #[cold]
    fn refill(&mut self, size: usize) -> bool {
        let space = &mut self.spaces.young.to;
        space.close_chunk(self.survivors.start);
        let chunk = if space.used() < self.plan.survivor_allowance { space.open_chunk(size, CHUNK / 2) } else { None };
        if chunk.is_none() {
            self.plan.survivor_allowance = 0;
        }
        self.survivors = chunk.unwrap_or(0..0);
        !self.survivors.is_empty()
    }

    #[inline(always)]
    fn allocate_old(&mut self, size: usize) -> usize {
        let hole = &mut self.spaces.blocks.hole;
        let target = if hole.start + size <= hole.end {
            hole.start += size;
            hole.start - size
        } else {
            self.allocate_old_elsewhere(size)
        };
        self.spaces.blocks.set_start(target);
        target
    }

    #[cold]
    fn allocate_old_elsewhere(&mut self, size: usize) -> usize {
        let Spaces { blocks, large, .. } = &mut *self.spaces;
        blocks.allocate_elsewhere(size, large.floor()).unwrap_or_else(|| {
            self.embedder.before_abort();
            memory::abort(format_args!("out of memory: the system refuses to let the heap grow"))
        })
    }
}

/// Copies a cell. The few sizes that most cells have take no loop.
///
/// # Safety
/// Both ranges are valid, and they do not overlap.
#[inline(always)]
unsafe fn copy_words(from: usize, to: usize, size: usize) {
    // SAFETY: each copy lies within both ranges.
    unsafe {
        let copy = |offset, count| {
            std::ptr::copy_nonoverlapping((from + offset) as *const u8, (to + offset) as *mut u8, count)
        };
        if (16..=32).contains(&size) {
            copy(0, 16);
            copy(size - 16, 16);
        } else if (32..=64).contains(&size) {
            copy(0, 32);
            copy(size - 32, 32);
        } else {
            copy(0, size);
        }
    }
}

impl<const MAJOR: bool> Visitor for Trace<'_, MAJOR> {
    unsafe fn visit_words(&mut self, first: *mut u64, count: usize) {
        self.tally.roots += count * WORD;
        // SAFETY: the caller vouches for the words.
        self.root_is_young |= unsafe { self.visit_run(first as usize..first as usize + count * WORD) };
    }

    #[inline(always)]
    fn mark_shape(&mut self, shape: ShapeId) {
        // An id past the table has no format yet, and `is_shape_live` is true of it.
        if let Some(live @ false) = self.live_shapes.get_mut(shape.0 as usize) {
            *live = true;
            self.unscanned_shapes.push(shape);
        }
    }
}

impl<const MAJOR: bool> Liveness for Trace<'_, MAJOR> {
    fn survivor(&self, address: usize) -> Option<usize> {
        let blocks = &self.spaces.blocks;
        let maybe_young = address.wrapping_sub(self.maybe_young) < self.maybe_young_size;
        if !maybe_young && (!MAJOR || !blocks.contains(address) || blocks.is_start(address)) {
            return Some(address);
        }
        // SAFETY: the address is that of a cell, dead or alive, and no memory is freed until tracing is over.
        let header = unsafe { cell::load(address) };
        if header & FORWARDED != 0 {
            Some(cell::forwarded_address(self.base, header))
        } else {
            (maybe_young && self.stays(header)).then_some(address)
        }
    }

    fn is_shape_live(&self, shape: ShapeId) -> bool {
        self.live_shapes.get(shape.0 as usize).is_none_or(|&live| live)
    }
}
