//! Shares out the build time that inlining, peeling and LLVM's passes cost.
//!
//! Bodies take from a pool in the order of their rank, and those that find it empty are frugal. The program's
//! own code, its dependencies, and what a profile shows to be hot have a pool each, so that none starves another.

use ingot_ir::ops::{Function, FunctionId};
use ingot_ir::ssa::{Body, Effort};

use crate::build::Knowledge;

/// In instructions of SSA before its passes. LLVM takes about a second for 8,000.
const OWN_POOL: usize = 100_000;
const DEPENDENCY_POOL: usize = 25_000;
const PROFILED_POOL: usize = 100_000;
/// LLVM takes some 5 ms for a function however small, so only this many of the program's own get its attention.
const SMALL_BODIES: usize = 1_500;
/// In ops.
const SMALL: usize = 16;

#[derive(Clone, Copy)]
enum Pool {
    Own,
    Dependencies,
    Profiled,
}

impl Pool {
    fn of(known: &Knowledge, function: FunctionId) -> Self {
        match known.profile.count(function, Function::ENTRY) {
            Some(_) => Self::Profiled,
            None if known.program.is_dependency(function) => Self::Dependencies,
            None => Self::Own,
        }
    }
}

fn is_small(known: &Knowledge, function: FunctionId) -> bool {
    let cfg = &known.cfgs[function];
    matches!(Pool::of(known, function), Pool::Own) && cfg.size <= SMALL && cfg.graph.loops.is_empty()
}

pub struct Pools {
    /// What is left in each [`Pool`].
    left: [usize; 3],
    small_bodies: usize,
}

impl Default for Pools {
    fn default() -> Self {
        Self { left: [OWN_POOL, DEPENDENCY_POOL, PROFILED_POOL], small_bodies: 0 }
    }
}

impl Pools {
    pub fn effort(&self, known: &Knowledge, function: FunctionId) -> Effort {
        if self.small_bodies >= SMALL_BODIES && is_small(known, function) {
            return Effort::Forced;
        }
        let pool = Pool::of(known, function);
        // Where a quarter of the results are unknown, there is little for the passes to find.
        let is_vague = matches!(pool, Pool::Dependencies) && known.sizes[function] >= 2 * known.cfgs[function].size;
        if self.left[pool as usize] > 0 && !is_vague { Effort::Full } else { Effort::Frugal }
    }

    pub fn charge(&mut self, known: &Knowledge, body: &Body) {
        self.small_bodies += usize::from(body.effort != Effort::Forced && is_small(known, body.function));
        if body.effort == Effort::Full {
            let left = &mut self.left[Pool::of(known, body.function) as usize];
            *left = left.saturating_sub(body.size());
        }
    }
}
