//! Shares out the build time that inlining, peeling and LLVM's passes cost.
//!
//! Bodies take from a pool in the order of their rank, and those that find it empty are frugal. The program's
//! own code and its dependencies have a pool each, so that neither starves the other.

use ingot_ir::ops::{FunctionId, Program};
use ingot_ir::ssa::{Body, Effort};

use crate::build::Knowledge;

/// In instructions of SSA. LLVM takes about a second for 4,000.
const OWN_POOL: usize = 50_000;
const DEPENDENCY_POOL: usize = 15_000;

pub struct Pools {
    own: usize,
    dependencies: usize,
}

impl Default for Pools {
    fn default() -> Self {
        Self { own: OWN_POOL, dependencies: DEPENDENCY_POOL }
    }
}

impl Pools {
    pub fn effort(&self, known: &Knowledge, function: FunctionId) -> Effort {
        let is_worthwhile = if known.program.is_dependency(function) {
            // Where a quarter of the results are unknown, there is little for the passes to find.
            self.dependencies > 0 && known.sizes[function] < 2 * known.cfgs[function].size
        } else {
            self.own > 0
        };
        if is_worthwhile { Effort::Full } else { Effort::Frugal }
    }

    pub fn charge(&mut self, program: &Program, body: &Body) {
        if body.effort == Effort::Full {
            let pool = if program.is_dependency(body.function) { &mut self.dependencies } else { &mut self.own };
            *pool = pool.saturating_sub(body.size());
        }
    }
}
