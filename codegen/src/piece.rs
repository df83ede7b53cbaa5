//! The parts of a program that LLVM compiles one by one, and that a later build can use again.
//!
//! An object is kept under the hash of its LLVM module, so it is never stale. For that hash to survive an edit
//! elsewhere, a module names nothing outside itself (see [`imports`](crate::imports)), and where a piece ends depends
//! on the functions there rather than on all that come before.

use std::hash::{Hash, Hasher};

use ingot_ir::ops::FunctionId;
use ingot_ir::ssa;
use inkwell::context::Context;
use inkwell::targets::TargetMachine;
use rayon::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::code_map::{self, Row};
use crate::emitter::Emitter;
use crate::imports::Import;
use crate::locations::Sites;
use crate::plan::Plan;
use crate::shortcut::{Outlines, Route, Shortcut};
use crate::target::{self, Effort, llvm_version};
use crate::{Error, Provenance, Surroundings, baseline, data, optimized, regex};

/// The mean cost of a piece. It does not depend on the machine, so that the same input gives the same bytes everywhere.
const BASELINE_PIECE: usize = 10_000;
const OPTIMIZED_PIECE: usize = 2_000 * INSTRUCTION_COST;
/// The time that LLVM takes for an instruction of an optimised body, in ops of a baseline one.
const INSTRUCTION_COST: usize = 30;
const PATTERN_PIECE: usize = 500 * PATTERN_COST;
/// The same for a unit of the size of a regular expression.
const PATTERN_COST: usize = 60;
const FUNCTION_DATA_COST: usize = 4;

/// The contents of one LLVM module.
#[derive(Default)]
pub struct Piece {
    pub data: bool,
    baseline: Vec<FunctionId>,
    /// Indexes of bodies.
    optimized: Vec<usize>,
    /// Indexes of regular expressions.
    patterns: Vec<usize>,
    pub cost: usize,
}

/// The object of a piece, with what the numbers in it stand for.
pub struct Compiled {
    pub object: Vec<u8>,
    pub imports: Vec<Import>,
    pub sites: Sites,
    pub rows: Vec<Row>,
}

impl Piece {
    pub fn whole(plan: &Plan) -> Self {
        let optimized = (0..plan.unit.bodies.len()).collect();
        let patterns = (0..plan.unit.patterns.len()).collect();
        Self { data: true, baseline: plan.functions.clone(), optimized, patterns, cost: 0 }
    }

    pub fn split(plan: &Plan) -> Vec<Self> {
        let unit = plan.unit;
        let ops = |id: FunctionId| unit.program.functions[id].blocks.values().map(|block| block.ops.len() + 1).sum();
        let sizes: Vec<_> = unit.bodies.par_iter().map(ssa::Body::size).collect();
        let bodies = |effort| {
            let bodies = unit.bodies.iter().enumerate().filter(move |(_, body)| body.effort == effort);
            cut(
                plan,
                bodies.map(|(index, body)| (index, body.function, sizes[index] * INSTRUCTION_COST)),
                OPTIMIZED_PIECE,
            )
        };
        let functions = plan.functions.iter().map(|&id| (id, id, ops(id)));

        let optimized = [ssa::Effort::Full, ssa::Effort::Frugal, ssa::Effort::Forced]
            .into_iter()
            .flat_map(bodies)
            .map(|(optimized, cost)| Self { optimized, cost, ..Self::default() });
        let baseline =
            cut(plan, functions, BASELINE_PIECE).map(|(baseline, cost)| Self { baseline, cost, ..Self::default() });
        let patterns = unit.patterns.iter().enumerate().map(|(index, pattern)| {
            (index, pattern.function, pattern.programs.iter().map(|program| program.size() * PATTERN_COST).sum())
        });
        let patterns =
            cut(plan, patterns, PATTERN_PIECE).map(|(patterns, cost)| Self { patterns, cost, ..Self::default() });
        let data = Self { data: true, cost: plan.functions.len() * FUNCTION_DATA_COST, ..Self::default() };
        optimized.chain(patterns).chain(baseline).chain([data]).collect()
    }

    fn effort(&self, plan: &Plan) -> Effort {
        match self.optimized.iter().map(|&body| plan.unit.bodies[body].effort).max() {
            None if self.data => Effort::Data,
            None if !self.patterns.is_empty() => Effort::Pattern,
            None | Some(ssa::Effort::Forced) => Effort::Quick,
            Some(ssa::Effort::Frugal) => Effort::Frugal,
            Some(ssa::Effort::Full) => Effort::Full,
        }
    }

    pub fn translate<'a>(
        &self,
        plan: &'a Plan<'a>,
        context: &'a Context,
    ) -> Result<(Emitter<'a>, TargetMachine), Error> {
        let emitter = Emitter::new(context, plan, !self.data);
        let machine = plan.target.prepare(&emitter.module, self.effort(plan))?;
        if self.data {
            data::define(&emitter);
        }
        for &function in &self.baseline {
            baseline::define(&emitter, function);
        }
        for &body in &self.optimized {
            optimized::define(&emitter, body);
        }
        regex::define(&emitter, &self.patterns);
        emitter.locations.finish();
        if cfg!(debug_assertions) {
            emitter.module.verify().map_err(target::llvm_error)?;
        }
        Ok((emitter, machine))
    }

    pub fn compile(&self, plan: &Plan, outlines: &Outlines, around: &dyn Surroundings) -> Result<Compiled, Error> {
        // Nearly every edit changes the data, and regular expressions are few and quick to translate.
        let has_shortcut = !self.data && self.patterns.is_empty();
        let shortcut = has_shortcut.then(|| Shortcut::new(plan, outlines, &self.baseline, &self.optimized));
        let known = shortcut.as_ref().and_then(|shortcut| shortcut.decode(&around.recall(shortcut.key)?));
        let (object, route) = match known.and_then(|route| Some((around.recall(route.key)?, route))) {
            Some((object, route)) => {
                debug_assert!(self.translates_to(plan, &route)?, "translation depends on more than a shortcut covers");
                around.found(Provenance::Shortcut);
                (object, route)
            }
            None => {
                let (object, route) = self.translate_and_compile(plan, around)?;
                if let Some(shortcut) = shortcut {
                    shortcut.encode(&route).inspect(|encoded| around.keep(shortcut.key, encoded));
                }
                (object, route)
            }
        };
        let rows = code_map::read(&object, plan.options.debug_info)?;
        Ok(Compiled { object, imports: route.imports, sites: route.sites, rows })
    }

    fn route(&self, emitter: &Emitter) -> Route {
        let mut hasher = Xxh3::new();
        if !self.data {
            (emitter.plan.target, self.effort(emitter.plan), target::RECIPE, llvm_version()).hash(&mut hasher);
            hasher.update(emitter.module.write_bitcode_to_memory().as_slice());
        }
        Route { key: hasher.digest128(), imports: emitter.imports.take(), sites: emitter.locations.take_sites() }
    }

    fn translates_to(&self, plan: &Plan, route: &Route) -> Result<bool, Error> {
        let context = Context::create();
        Ok(self.route(&self.translate(plan, &context)?.0) == *route)
    }

    fn translate_and_compile(&self, plan: &Plan, around: &dyn Surroundings) -> Result<(Vec<u8>, Route), Error> {
        let context = Context::create();
        let (emitter, machine) = self.translate(plan, &context)?;
        let route = self.route(&emitter);
        if !self.data
            && let Some(object) = around.recall(route.key)
        {
            around.found(Provenance::Cache);
            return Ok((object, route));
        }
        let object = target::compile(&emitter.module, &machine, self.effort(plan))?;
        if !self.data {
            around.keep(route.key, &object);
            around.found(Provenance::Compiler);
        }
        Ok((object, route))
    }
}

/// Cuts items, each of some function and with a cost, into runs that cost `mean` on average.
///
/// A run ends after an item with a chance in proportion to the item's cost, which the function's own name and size decide.
/// One also ends before the entry, which comes last and is the likeliest file to be edited.
fn cut<T>(
    plan: &Plan,
    items: impl Iterator<Item = (T, FunctionId, usize)>,
    mean: usize,
) -> impl Iterator<Item = (Vec<T>, usize)> {
    let program = &plan.unit.program;
    let mut sources = plan.functions.iter().map(|&id| program.functions[id].source);
    let mut entry = sources.rfind(|&source| program.sources[source].is_file());
    let mut runs = vec![(Vec::new(), 0)];
    for (item, id, cost) in items {
        let function = &program.functions[id];
        if entry.take_if(|entry| *entry == function.source).is_some() && runs.len() > 1 {
            runs.push((Vec::new(), 0));
        }
        let mut hasher = Xxh3::new();
        (&program.strings[function.name], function.span.len()).hash(&mut hasher);
        let (run, total) = runs.last_mut().expect("a run has been started");
        run.push(item);
        *total += cost;
        if (hasher.finish() % mean as u64) < cost as u64 || *total >= 2 * mean {
            runs.push((Vec::new(), 0));
        }
    }
    runs.into_iter().filter(|(run, _)| !run.is_empty())
}
