//! Ops and SSA to object files, through LLVM.
//!
//! This crate only translates. A program becomes one module of static data, modules of baseline bodies,
//! which LLVM compiles as fast as it can, and modules of optimised bodies, which it compiles as well
//! as it can. The modules meet through the symbols that [`Plan`] names.

mod baseline;
mod data;
mod emitter;
mod optimized;
mod plan;
mod record;
mod target;

use std::fmt;
use std::num::NonZero;
use std::sync::Mutex;

use ingot_ir::ops::FunctionId;
use ingot_ir::{Unit, ssa};
use inkwell::context::Context;
use inkwell::targets::TargetMachine;

use crate::emitter::Emitter;
use crate::plan::Plan;
use crate::target::Effort;
pub use crate::target::Target;

/// How many object files a program may become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    Single,
    Parallel,
}

#[derive(Debug)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// The program as one module of LLVM IR, before LLVM's passes.
pub fn emit_llvm(unit: &Unit, target: &Target) -> Result<String, Error> {
    let (plan, context) = (Plan::new(unit), Context::create());
    let (emitter, _) = Piece::whole(&plan).translate(&plan, &context, target)?;
    Ok(emitter.module.to_string())
}

/// The program as object files, which define `main` and are not position-independent.
pub fn emit_objects(unit: &Unit, target: &Target, split: Split) -> Result<Vec<Vec<u8>>, Error> {
    let plan = Plan::new(unit);
    let pieces = match split {
        Split::Single => vec![Piece::whole(&plan)],
        Split::Parallel => Piece::split(&plan),
    };
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(pieces.len());
    let queue = Mutex::new(pieces.iter().enumerate());
    let work = || {
        let take = || queue.lock().expect("no worker panics while it holds the queue").next();
        std::iter::from_fn(take).map(|(index, piece)| (index, piece.compile(&plan, target))).collect::<Vec<_>>()
    };
    let mut objects: Vec<_> = std::thread::scope(|scope| {
        let spawn = |_| std::thread::Builder::new().stack_size(WORKER_STACK).spawn_scoped(scope, work);
        let workers = (0..threads).map(spawn).collect::<Result<Vec<_>, _>>();
        let workers = workers.map_err(|error| Error(format!("cannot start a thread: {error}")))?;
        Ok(workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect())
    })?;
    objects.sort_by_key(|&(index, _)| index);
    objects.into_iter().map(|(_, object)| object).collect()
}

/// Some of LLVM's passes recurse over the length of a function.
const WORKER_STACK: usize = 256 << 20;
/// The ops in one module of baseline bodies, and the instructions in one of optimised bodies. Neither
/// depends on the machine, so that the same input gives the same bytes everywhere.
const BASELINE_PIECE: usize = 20_000;
const OPTIMIZED_PIECE: usize = 2_500;

/// The contents of one LLVM module.
#[derive(Default)]
struct Piece {
    data: bool,
    baseline: Vec<FunctionId>,
    /// Indexes of bodies.
    optimized: Vec<usize>,
}

impl Piece {
    fn whole(plan: &Plan) -> Self {
        Self { data: true, baseline: plan.functions.clone(), optimized: (0..plan.unit.bodies.len()).collect() }
    }

    /// The slowest pieces come first, so that the threads finish together.
    fn split(plan: &Plan) -> Vec<Self> {
        let unit = plan.unit;
        let instructions = |&body: &usize| unit.bodies[body].size();
        let ops = |&id: &FunctionId| unit.program.functions[id].blocks.values().map(|block| block.ops.len() + 1).sum();
        let optimized = [ssa::Effort::Full, ssa::Effort::Frugal].into_iter().flat_map(|effort| {
            chunks(
                (0..unit.bodies.len()).filter(move |&body| unit.bodies[body].effort == effort),
                instructions,
                OPTIMIZED_PIECE,
            )
        });
        let baseline = chunks(plan.functions.iter().copied(), ops, BASELINE_PIECE);
        let mut pieces: Vec<_> = optimized.map(|optimized| Self { optimized, ..Self::default() }).collect();
        pieces.extend(baseline.into_iter().map(|baseline| Self { baseline, ..Self::default() }));
        pieces.last_mut().expect("every program has a main function").data = true;
        pieces
    }

    fn effort(&self, plan: &Plan) -> Effort {
        match self.optimized.iter().map(|&body| plan.unit.bodies[body].effort).max() {
            None => Effort::Quick,
            Some(ssa::Effort::Frugal) => Effort::Frugal,
            Some(ssa::Effort::Full) => Effort::Full,
        }
    }

    fn translate<'a>(
        &self,
        plan: &'a Plan<'a>,
        context: &'a Context,
        target: &Target,
    ) -> Result<(Emitter<'a>, TargetMachine), Error> {
        let emitter = Emitter::new(context, plan);
        let machine = target.prepare(&emitter.module, self.effort(plan))?;
        if self.data {
            data::define(&emitter);
        }
        for &function in &self.baseline {
            baseline::define(&emitter, function);
        }
        for &body in &self.optimized {
            optimized::define(&emitter, body);
        }
        if cfg!(debug_assertions) {
            emitter.module.verify().map_err(target::llvm_error)?;
        }
        Ok((emitter, machine))
    }

    fn compile(&self, plan: &Plan, target: &Target) -> Result<Vec<u8>, Error> {
        let context = Context::create();
        let (emitter, machine) = self.translate(plan, &context, target)?;
        target::compile(&emitter.module, &machine, self.effort(plan))
    }
}

/// Cuts `items` into runs that each end once they weigh `limit`.
fn chunks<T>(items: impl Iterator<Item = T>, weight: impl Fn(&T) -> usize, limit: usize) -> Vec<Vec<T>> {
    let mut runs: Vec<Vec<T>> = Vec::new();
    let mut total = limit;
    for item in items {
        if total >= limit {
            runs.push(Vec::new());
            total = 0;
        }
        total += weight(&item);
        runs.last_mut().expect("a run has been started").push(item);
    }
    runs
}
