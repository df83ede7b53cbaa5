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
/// What the smallest body costs LLVM. It tells only in a program with thousands of its own.
const LEAST_OWN_CHARGE: usize = 64;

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

/// What is left in each [`Pool`].
pub struct Pools([usize; 3]);

impl Default for Pools {
    fn default() -> Self {
        Self([OWN_POOL, DEPENDENCY_POOL, PROFILED_POOL])
    }
}

impl Pools {
    pub fn effort(&self, known: &Knowledge, function: FunctionId) -> Effort {
        let pool = Pool::of(known, function);
        // Where a quarter of the results are unknown, there is little for the passes to find.
        let is_vague = matches!(pool, Pool::Dependencies) && known.sizes[function] >= 2 * known.cfgs[function].size;
        if self.0[pool as usize] > 0 && !is_vague { Effort::Full } else { Effort::Frugal }
    }

    pub fn charge(&mut self, known: &Knowledge, body: &Body) {
        if body.effort == Effort::Full {
            let pool = Pool::of(known, body.function);
            let least = if matches!(pool, Pool::Own) { LEAST_OWN_CHARGE } else { 0 };
            self.0[pool as usize] = self.0[pool as usize].saturating_sub(body.size().max(least));
        }
    }
}
