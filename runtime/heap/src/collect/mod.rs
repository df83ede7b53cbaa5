//! The collector's state, the slow path of allocation, and the steps of a collection.

mod ephemerons;
mod finalizers;
mod trace;

use std::cell::Cell;
use std::time::{Duration, Instant};

use ingot_abi::ShapeId;
use ingot_abi::mutator::Mutator;
use ingot_system::limits;

use crate::cell::{self, ANY_STAMP, STAMPS};
use crate::embedder::{Collection, Embedder, Survivors};
use crate::format::Formats;
use crate::options::Options;
use crate::policy::{MinorOutcome, Policy};
use crate::space::young::CHUNK;
use crate::space::{MAX_SMALL_CELL, Spaces, memory};
use crate::stats::Stats;
use crate::{inspect, roots, stack};
pub use finalizers::Finalizer;
use finalizers::Finalizers;
use trace::{Plan, Tally, Trace};

/// Under `zeal`, one collection in this many is major.
const ZEAL_MAJOR_PERIOD: u64 = 16;
/// A major collection evacuates up to this much, or a quarter of the blocks if that is more.
const MIN_EVACUATION_BUDGET: usize = 2 << 20;
/// If blocks take this much more than thrice the live cells, the next major collection is not waited for.
const MAX_FRAGMENTATION: usize = 16 << 20;
const FITS_ANY_CGROUP: usize = 2 << 20;

pub struct Collector {
    pub spaces: Spaces,
    pub formats: Formats,
    pub policy: Policy,
    pub finalizers: Finalizers,
    /// The shapes that may hold young cells.
    pub young_shapes: Vec<ShapeId>,
    options: Options,
    /// The bytes of old cells: those alive at the last major collection, and all promoted since.
    old_bytes: usize,
    allocations_since_collection: u64,
    /// Whether the last collection asked for another, to evacuate what it found sparse.
    compacting: bool,
    stats: Stats,
    paused: Duration,
}

impl Collector {
    pub fn new(options: Options) -> Self {
        let spaces = Spaces::new(&options);
        Self {
            policy: Policy::new(&options, spaces.young.eden.capacity()),
            spaces,
            formats: Formats::new(),
            finalizers: Finalizers::default(),
            young_shapes: Vec::new(),
            options,
            old_bytes: 0,
            allocations_since_collection: 0,
            compacting: false,
            stats: Stats::default(),
            paused: Duration::ZERO,
        }
    }

    fn cycles(&self) -> u64 {
        self.stats.minor_collections + self.stats.major_collections
    }

    /// The bytes allocated since the last collection.
    fn fresh_bytes(&self) -> usize {
        self.spaces.young.eden.used() + self.spaces.large.fresh_bytes()
    }

    pub fn stats(&self) -> Stats {
        Stats {
            bytes_allocated: self.stats.bytes_allocated + self.fresh_bytes() as u64,
            bytes_old: self.old_bytes as u64,
            nursery_size: self.policy.nursery as u64,
            pause_microseconds: self.paused.as_micros() as u64,
            ..self.stats
        }
    }

    /// The collection that should run before `size` bytes are allocated.
    #[inline]
    pub fn collection_due(&self, size: usize, external_due: bool) -> Option<Collection> {
        if self.options.zeal.is_some_and(|period| self.allocations_since_collection >= period.get()) {
            let major = (self.cycles() + 1).is_multiple_of(ZEAL_MAJOR_PERIOD);
            return Some(if major { Collection::Major } else { Collection::Minor });
        }
        let full = if size > MAX_SMALL_CELL {
            let fresh = self.spaces.large.fresh_bytes();
            fresh > 0 && fresh + size > self.policy.large_allowance()
        } else {
            self.spaces.young.eden.used() >= self.policy.small_allowance()
        };
        (full || external_due).then_some(Collection::Minor)
    }

    /// Allocates without collecting, and gives the mutator a new chunk to bump through.
    #[inline]
    pub fn allocate(&mut self, mutator: &Mutator, size: usize) -> Option<usize> {
        self.allocations_since_collection += 1;
        if size > MAX_SMALL_CELL {
            return self.allocate_large(size);
        }
        self.close_chunk(mutator);
        // Under zeal the chunk ends with the cell, so that every allocation comes here to be counted.
        let wanted = if self.options.zeal.is_some() { size } else { CHUNK.min(self.policy.nursery) };
        let chunk = self.spaces.young.eden.open_chunk(size, wanted)?;
        mutator.top.set(chunk.start + size);
        mutator.limit.set(chunk.end);
        Some(chunk.start)
    }

    /// Reading the control groups would slow the start of every program, so it waits for a heap that could matter.
    fn fit_cgroup(&mut self, bytes: usize) {
        if bytes > FITS_ANY_CGROUP && std::mem::take(&mut self.options.fits_cgroup) {
            // The rest is for garbage, the nursery and what is outside the heap.
            self.options.limit = self.options.limit.min(limits::group_memory().unwrap_or(usize::MAX) / 3 * 2);
            self.policy.lower_limit(self.options.limit);
        }
    }

    fn allocate_large(&mut self, size: usize) -> Option<usize> {
        self.fit_cgroup(size);
        let Spaces { large, blocks, .. } = &mut self.spaces;
        if size > self.options.limit.saturating_sub(self.old_bytes.max(large.bytes())) {
            return None;
        }
        large.allocate(size, blocks.end())
    }

    #[inline]
    fn close_chunk(&mut self, mutator: &Mutator) {
        self.spaces.young.eden.close_chunk(mutator.top.replace(0));
        mutator.limit.set(0);
    }

    pub fn exhausted(&self, embedder: &dyn Embedder) -> ! {
        embedder.before_abort();
        let limit = self.options.limit.min(self.spaces.range().len()) >> 20;
        memory::abort(format_args!(
            "out of memory: the heap cannot grow (its limit, set by INGOT_GC=limit=SIZE, is {limit}M)"
        ))
    }

    /// Collects, and returns the collection that should follow at once.
    pub fn collect(
        &mut self,
        mutator: &Mutator,
        embedder: &dyn Embedder,
        collection: Collection,
        stack: &stack::Words,
        external: &Cell<usize>,
    ) -> Option<Collection> {
        self.close_chunk(mutator);
        if self.options.verify
            && let Err(error) = inspect::verify(&self.spaces, &self.formats, embedder)
        {
            panic!("the heap is corrupt: {error}");
        }
        self.policy.note_stack(stack.size());
        let start = Instant::now();
        let (allocated, aged) = (self.fresh_bytes(), self.spaces.young.from.used());
        let size_before = self.size();
        let tally = match collection {
            Collection::Minor => self.run::<false>(embedder, stack),
            Collection::Major => self.run::<true>(embedder, stack),
        };
        let next = match collection {
            Collection::Minor => self.after_minor(&tally, allocated, aged, external.get()),
            Collection::Major => self.after_major(&tally, embedder, external.get()),
        };
        if collection == Collection::Major || self.policy.is_release_due() {
            self.spaces.young.eden.release_beyond(self.policy.young_to_keep());
            self.spaces.young.to.release_beyond(self.policy.young_to_keep());
        }
        self.record(collection, &tally, allocated, size_before.saturating_sub(self.size()), start.elapsed());
        next
    }

    /// The bytes in cells, dead or alive, apart from the few that are pinned and young.
    fn size(&self) -> usize {
        let Spaces { young, large, .. } = &self.spaces;
        self.old_bytes + young.eden.used() + young.from.used() + large.young_bytes()
    }

    fn run<const MAJOR: bool>(&mut self, embedder: &dyn Embedder, stack: &stack::Words) -> Tally {
        let collection = Trace::<MAJOR>::COLLECTION;
        let pinned = self.cells_on_stack(stack, MAJOR);
        let (cells, cards) = self.spaces.remembered.take();
        let mut shapes = std::mem::take(&mut self.young_shapes);
        if MAJOR {
            self.clear_marks();
        }
        let stamp = STAMPS[self.cycles() as usize % 2];
        let survivor_allowance = self.policy.survivor_allowance();
        let plan = Plan { stamp, survivor_allowance, promotes_pinned: self.policy.promotes_pinned };
        let mut trace = Trace::<MAJOR>::new(&mut self.spaces, &self.formats, embedder, plan);

        for address in pinned {
            // SAFETY: the spaces resolved the address to a cell, and only the steps below move any.
            unsafe { trace.pin(address) };
        }
        if !MAJOR {
            trace.scan_cards(&cards);
            // SAFETY: the barrier remembers only old cells.
            cells.into_iter().for_each(|address| unsafe { trace.scan_remembered(address) });
            shapes.sort_unstable();
            shapes.dedup();
            self.young_shapes.extend(shapes.into_iter().filter(|&shape| trace.scan_shape(shape)));
        }
        roots::trace(&mut trace.tracer());
        embedder.trace_roots(&mut trace.tracer());
        trace.drain(&mut self.young_shapes);

        embedder.sweep_weak(&Survivors { liveness: &trace, collection });
        self.finalizers.sweep(&trace, collection);
        let (mut tally, held) = trace.finish();
        tally.roots += stack.size();

        self.spaces.young.finish_collection(&held, !MAJOR);
        self.spaces.large.sweep(stamp, MAJOR, self.spaces.blocks.end());
        if MAJOR {
            self.spaces.blocks.finish_marking();
        }
        tally
    }

    fn cells_on_stack(&self, stack: &stack::Words, with_blocks: bool) -> Vec<usize> {
        let (mut candidates, mut cells) = (Vec::new(), Vec::new());
        let heap = self.spaces.range();
        stack.candidates(if with_blocks { heap.start } else { self.spaces.large.floor() }..heap.end, &mut candidates);
        candidates.sort_unstable();
        candidates.dedup();
        self.spaces.resolve(&self.formats, &candidates, with_blocks, &mut cells);
        cells
    }

    fn clear_marks(&mut self) {
        let Spaces { young, large, blocks, .. } = &mut self.spaces;
        for address in
            young.regions().into_iter().flat_map(|region| region.old_cells(&self.formats)).chain(large.cells())
        {
            // SAFETY: the spaces name only cells.
            unsafe { cell::store(address, cell::load(address) & !ANY_STAMP) };
        }
        let budget = MIN_EVACUATION_BUDGET.max(blocks.footprint() / 4);
        blocks.begin_marking((!self.options.protect).then_some(budget));
    }

    fn after_minor(&mut self, tally: &Tally, allocated: usize, aged: usize, external: usize) -> Option<Collection> {
        self.stats.minor_collections += 1;
        self.old_bytes += tally.promoted + tally.promoted_in_place;
        self.policy.after_minor(&MinorOutcome {
            allocated,
            copied: tally.aged + tally.promoted,
            remembered: tally.remembered,
            roots: tally.roots,
            aged,
            aged_survivors: tally.promoted_after_ageing,
            carried_over: self.spaces.remembered.count(),
        });
        (self.old_bytes + external > self.policy.major_trigger).then_some(Collection::Major)
    }

    fn after_major(&mut self, tally: &Tally, embedder: &dyn Embedder, external: usize) -> Option<Collection> {
        self.stats.major_collections += 1;
        let was_due = std::mem::replace(&mut self.old_bytes, tally.live) + external > self.policy.major_trigger;
        self.fit_cgroup(tally.live);
        if tally.live > self.options.limit {
            self.exhausted(embedder);
        }
        let spare = self.policy.after_major(tally.live, external, was_due);
        self.spaces.blocks.release_beyond(spare);
        self.compacting = !self.compacting && self.spaces.blocks.footprint() > 3 * tally.live + MAX_FRAGMENTATION;
        self.compacting.then_some(Collection::Major)
    }

    fn record(&mut self, collection: Collection, tally: &Tally, allocated: usize, freed: usize, pause: Duration) {
        let copied = tally.aged + tally.promoted + tally.evacuated;
        let promoted = tally.promoted + tally.promoted_in_place;
        self.allocations_since_collection = 0;
        self.paused += pause;
        self.stats.bytes_allocated += allocated as u64;
        self.stats.bytes_copied += copied as u64;
        self.stats.bytes_promoted += promoted as u64;
        self.stats.bytes_pinned += tally.pinned as u64;
        if self.options.diag {
            let kind = if collection == Collection::Major { "major" } else { "minor" };
            let line = format!(
                "gc {} {kind}: copied={copied} pinned={} promoted={promoted} freed={freed} old={} nursery={} pause={}us",
                self.cycles(),
                tally.pinned,
                self.old_bytes,
                self.policy.nursery,
                pause.as_micros(),
            );
            eprintln!("{line}");
        }
    }
}
