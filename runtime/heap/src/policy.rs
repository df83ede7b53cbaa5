//! When to collect, how large the nursery is, and whether survivors age before they are promoted.

use crate::options::Options;

/// Leaves half of a typical L2 cache to the survivors and to the program's other data.
const MIN_NURSERY: usize = 512 << 10;
/// A nursery up to this size stays in a typical L3 cache, where allocation is about as fast as in L2.
const CACHED_NURSERY: usize = 8 << 20;
const MAX_NURSERY: usize = 32 << 20;
/// The nursery grows when a collection's work is more than this fraction of it.
const GROW_DIVISOR: usize = 24;
const UNCACHED_GROW_DIVISOR: usize = 6;
/// The nursery shrinks when the work stays below this fraction of it.
const SHRINK_DIVISOR: usize = 128;
const QUIET_CYCLES_TO_SHRINK: u32 = 8;
/// In bytes allocated. A program with phases would otherwise fault the same pages in again and again.
const RELEASE_DELAY: usize = 1 << 30;
const DEEP_STACK: usize = 1 << 20;

/// The least that the old generation may grow by between major collections.
const MIN_OLD_GROWTH: usize = 4 << 20;
/// Beyond this size, the old generation grows by half rather than doubles.
const LARGE_HEAP: usize = 128 << 20;
const MIN_LARGE_ALLOWANCE: usize = 2 << 20;
const MIN_EXTERNAL_ALLOWANCE: usize = 8 << 20;

/// For how many cycles survivors are promoted at once, after ageing has proved useless.
const CYCLES_WITHOUT_AGEING: u32 = 14;
/// With more remembered cells and cards than this left over, pinned cells are promoted where they are.
const MAX_CARRIED_OVER: usize = 256;

/// What a minor collection had to do.
pub struct MinorOutcome {
    /// What the program had allocated since the collection before.
    pub allocated: usize,
    /// The work that a larger nursery would have spread over more allocation: cells copied, and words scanned.
    pub copied: usize,
    pub remembered: usize,
    pub roots: usize,
    /// What the collection before had copied to the survivor space, and how much of that was still alive.
    pub aged: usize,
    pub aged_survivors: usize,
    /// The remembered cells and cards that are left for the next collection.
    pub carried_over: usize,
}

pub struct Policy {
    pub nursery: usize,
    nursery_bounds: (usize, usize),
    eden: usize,
    stack_allowance: usize,
    quiet_cycles: u32,
    /// The work of the collections in a row that have asked for a larger nursery.
    work_awaiting_growth: usize,
    allocated_since_resize: usize,
    cycles_without_ageing: u32,
    /// Whether the next collection promotes, in place, pinned cells that have survived before.
    pub promotes_pinned: bool,
    /// The size of the old generation, external memory included, at which a major collection is due.
    pub major_trigger: usize,
    limit: usize,
}

impl Policy {
    /// `eden` is the address space that there is for the nursery.
    pub fn new(options: &Options, eden: usize) -> Self {
        let (min, max) = options.nursery.map_or((MIN_NURSERY, MAX_NURSERY.min(options.limit / 4)), |size| (size, size));
        let nursery_bounds = (min.min(eden / 2), max.max(min).min(eden / 2));
        Self {
            nursery: nursery_bounds.0,
            nursery_bounds,
            eden,
            stack_allowance: 0,
            quiet_cycles: 0,
            work_awaiting_growth: 0,
            allocated_since_resize: 0,
            cycles_without_ageing: 0,
            promotes_pinned: false,
            major_trigger: MIN_OLD_GROWTH.min(options.limit),
            limit: options.limit,
        }
    }

    pub fn lower_limit(&mut self, limit: usize) {
        self.limit = limit;
        self.nursery_bounds.1 = self.nursery_bounds.1.min(limit / 8).max(self.nursery_bounds.0);
    }

    /// The bytes of small cells that may be allocated between collections.
    pub fn small_allowance(&self) -> usize {
        self.nursery.max(self.stack_allowance)
    }

    /// Each collection scans the whole stack, so under a deep recursion even a fixed nursery stretches.
    pub fn note_stack(&mut self, bytes: usize) {
        self.stack_allowance = if bytes > DEEP_STACK { (bytes / 4).min(self.eden / 2) } else { 0 };
    }

    /// The bytes of large cells that may be allocated between collections. They have pages of their own, which a nursery
    /// that small cells have grown beyond the cache should not make them fault in.
    pub fn large_allowance(&self) -> usize {
        self.nursery.clamp(MIN_LARGE_ALLOWANCE, CACHED_NURSERY)
    }

    /// By how much memory outside the heap may grow between collections.
    pub fn external_allowance(&self) -> usize {
        self.nursery.max(MIN_EXTERNAL_ALLOWANCE)
    }

    /// The bytes that the next minor collection may copy to the survivor space. The rest is promoted.
    pub fn survivor_allowance(&self) -> usize {
        if self.cycles_without_ageing > 0 { 0 } else { self.nursery }
    }

    /// Whether the nursery has kept its size for long enough to give back what it once used beyond that.
    pub fn is_release_due(&self) -> bool {
        self.allocated_since_resize > RELEASE_DELAY
    }

    /// The memory that a young region keeps when it gives some back. Until then, a nursery may well grow again.
    pub fn young_to_keep(&self) -> usize {
        if self.is_release_due() { self.nursery } else { self.nursery.max(CACHED_NURSERY) }
    }

    pub fn after_minor(&mut self, outcome: &MinorOutcome) {
        self.promotes_pinned = outcome.carried_over > MAX_CARRIED_OVER;
        let has_sample = outcome.aged > self.nursery / GROW_DIVISOR;
        let survivors_die = has_sample.then_some(outcome.aged_survivors <= outcome.aged / 4 * 3);
        self.cycles_without_ageing = match survivors_die {
            Some(true) => 0,
            Some(false) => CYCLES_WITHOUT_AGEING,
            None => self.cycles_without_ageing.saturating_sub(1),
        };
        // A collection that came early says little about the nursery.
        if outcome.allocated >= self.nursery / 2 {
            self.resize_nursery(outcome, survivors_die);
        }
    }

    /// Beyond the cache, a larger nursery pays only if it lets survivors die, or spreads the scan of many roots.
    /// The last step takes the most fresh pages, so it waits until doing without it has cost about as much as they do.
    fn resize_nursery(&mut self, outcome: &MinorOutcome, survivors_die: Option<bool>) {
        let before = self.nursery;
        let work = outcome.copied + outcome.remembered + outcome.roots;
        let (grow, divisor) = if self.nursery < CACHED_NURSERY {
            (work > self.nursery / GROW_DIVISOR, SHRINK_DIVISOR)
        } else {
            let avoidable = outcome.roots + if survivors_die == Some(true) { outcome.copied } else { 0 };
            (
                avoidable > self.nursery / UNCACHED_GROW_DIVISOR,
                if self.nursery > CACHED_NURSERY { GROW_DIVISOR } else { SHRINK_DIVISOR },
            )
        };
        let futile = self.nursery > CACHED_NURSERY && self.cycles_without_ageing > 0 && !grow;
        self.quiet_cycles = if futile || work < self.nursery / divisor { self.quiet_cycles + 1 } else { 0 };
        self.work_awaiting_growth = if grow { self.work_awaiting_growth + work } else { 0 };
        if grow && (self.nursery <= CACHED_NURSERY || self.work_awaiting_growth >= self.nursery / 2) {
            self.nursery *= 2;
            self.work_awaiting_growth = 0;
        } else if self.quiet_cycles >= QUIET_CYCLES_TO_SHRINK {
            self.nursery /= 2;
            self.quiet_cycles = 0;
        }
        self.nursery = self.nursery.clamp(self.nursery_bounds.0, self.nursery_bounds.1);
        self.allocated_since_resize =
            if self.nursery == before { self.allocated_since_resize + outcome.allocated } else { 0 };
    }

    /// Sets the next trigger from what is alive in the heap and outside it, and returns how much free memory to keep.
    ///
    /// A program that has filled the old generation to its trigger is about to do so again, and keeps all that this takes.
    /// Its next peak may be higher by what was alive just then, and by one promotion past the trigger.
    pub fn after_major(&mut self, live: usize, external: usize, was_due: bool) -> usize {
        let total = live + external;
        let growth = total.min(LARGE_HEAP.max(total / 2)).max(MIN_OLD_GROWTH).max(self.nursery);
        // Going a little past the limit keeps a heap that is close to it from collecting all the time.
        let growth = growth.min(self.limit.saturating_sub(live) + self.limit / 16 + external);
        self.major_trigger = total + growth;
        if was_due { growth + 2 * self.nursery } else { growth.min(live.max(MIN_OLD_GROWTH)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy_with(nursery: usize) -> Policy {
        Policy { nursery, ..Policy::new(&Options { limit: 1 << 30, ..Options::default() }, 1 << 30) }
    }

    /// Reports a collection that copies `copied` bytes, after one that aged as many.
    fn collect(policy: &mut Policy, copied: usize, aged_survivors: usize) {
        let allocated = policy.nursery;
        policy.after_minor(&MinorOutcome {
            allocated,
            copied,
            remembered: 0,
            roots: 0,
            aged: copied,
            aged_survivors,
            carried_over: 0,
        });
    }

    #[test]
    fn ageing_resumes_as_soon_as_survivors_are_seen_to_die() {
        let mut policy = policy_with(2 << 20);
        collect(&mut policy, 1 << 20, 1 << 20);
        assert_eq!(policy.survivor_allowance(), 0);
        collect(&mut policy, 1 << 20, 0);
        assert_eq!(policy.survivor_allowance(), policy.nursery);
    }

    #[test]
    fn large_cells_follow_the_nursery_up_to_the_cache() {
        let allowances = [1, 4, 32].map(|megabytes| policy_with(megabytes << 20).large_allowance() >> 20);
        assert_eq!(allowances, [2, 4, 8]);
    }

    #[test]
    fn the_nursery_takes_its_last_step_once_that_has_paid_for_itself() {
        let sizes = |copied_megabytes: [usize; 4]| {
            let mut policy = policy_with(CACHED_NURSERY);
            copied_megabytes.map(|megabytes| {
                collect(&mut policy, megabytes << 20, 0);
                policy.nursery >> 20
            })
        };
        assert_eq!(sizes([3, 3, 3, 3]), [16, 16, 16, 32]);
        assert_eq!(sizes([3, 12, 3, 3]), [16, 32, 32, 32]);
        assert_eq!(sizes([3, 5, 1, 5]), [16, 16, 16, 16]);
    }
}
