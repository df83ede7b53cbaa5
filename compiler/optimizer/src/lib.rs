//! Evidence, the choice of layouts, and the optimised bodies.
//!
//! [`optimize`] is the whole order of things: constants are folded, flow gathers evidence, layouts are
//! chosen from it, hot code is built as SSA, and the passes improve that.

mod arguments;
mod build;
mod cfg;
mod constants;
mod constructors;
mod effort;
mod evidence;
mod hotness;
mod layout;
mod passes;
mod patterns;
mod prelude;
mod profile;
mod reach;

use cranelift_entity::{EntitySet, PrimaryMap};
use ingot_ir::Unit;
use ingot_ir::ops::{FunctionId, Program};
use ingot_ir::ssa::{Effort, Rep};
use ingot_profile::Profile;
use rayon::prelude::*;

use crate::build::{Knowledge, Tables};
use crate::cfg::Cfg;
use crate::layout::Layouts;
pub use crate::prelude::PRELUDE;
use crate::profile::Observations;

/// Which functions get an optimised body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Baseline,
    /// Those that may be hot, within a budget.
    Default,
    All,
}

/// What a build has to do with profiles.
#[derive(Clone, Debug, Default)]
pub enum Profiling {
    #[default]
    None,
    /// The program records one. It has no optimised bodies.
    Generate,
    Use(Profile),
}

/// `prelude` names the functions that the front end has made of [`PRELUDE`].
pub fn optimize(mut program: Program, prelude: &[(String, FunctionId)], level: Level, profiling: &Profiling) -> Unit {
    let level = if matches!(profiling, Profiling::Generate) { Level::Baseline } else { level };
    // The result of `charAt` past the end.
    program.strings.intern("");
    arguments::keep_lists(&mut program);
    let initializers = constants::fold(&mut program);
    let substitutes = prelude::copy_for_sites(&mut program, prelude);
    let cfgs: Vec<_> = program.functions.values().as_slice().par_iter().map(Cfg::new).collect();
    let mut cfgs: PrimaryMap<_, _> = cfgs.into_iter().collect();
    let mut copies = EntitySet::new();
    copies.extend(substitutes.values().copied());
    let fingerprints = (!matches!(profiling, Profiling::None)).then(|| profile::fingerprints(&program, &copies));
    let profile = match (profiling, &fingerprints) {
        (Profiling::Use(profile), Some(fingerprints)) => &Observations::new(profile, &program, fingerprints),
        _ => &Observations::default(),
    };
    let mut evidence =
        evidence::gather(evidence::Input { program: &program, cfgs: &cfgs, substitutes: &substitutes, profile });
    let layouts = Layouts::choose(&mut program, &mut cfgs, &mut evidence, profile);

    let hotness = hotness::rank(&program, &cfgs, &evidence, profile, &copies, level);
    let conventions = build::conventions(&hotness.bodies, &program, &cfgs, &evidence);
    let mut integer_slots = EntitySet::new();
    let variables =
        program.slots.iter().filter(|(_, slot)| level != Level::Baseline && !slot.constant && !slot.exposed);
    integer_slots.extend(variables.map(|(id, _)| id).filter(|&id| evidence.slot(id).rep() == Rep::Integer));
    let knowledge = Knowledge {
        program: &program,
        cfgs: &cfgs,
        evidence: &evidence,
        profile,
        layouts: &layouts,
        initializers: &initializers,
        conventions: &conventions,
        integer_slots: &integer_slots,
        sizes: &hotness.sizes,
        weights: &hotness.weights,
    };
    let mut tables = Tables::default();
    let mut pools = effort::Pools::default();
    let mut build = |&(function, entry)| {
        let effort =
            if hotness.forced.contains(function) { Effort::Forced } else { pools.effort(&knowledge, function) };
        let body = build::body(&knowledge, &mut tables, function, entry, effort);
        pools.charge(&knowledge, &body);
        body
    };
    let mut bodies = passes::run_on_all(hotness.bodies.iter().map(&mut build), &layouts.shapes);
    bodies.sort_by_key(|body| body.function);
    if let (Profiling::Generate, Some(fingerprints)) = (profiling, &fingerprints) {
        profile::instrument(&mut program, &layouts.shapes, fingerprints);
    }
    let patterns = patterns::choose(&mut program, &evidence, &bodies, level);
    let assumptions = tables.assumptions.into_iter().collect();
    Unit {
        program,
        shapes: layouts.shapes,
        assumptions,
        bodies,
        conventions,
        integer_slots,
        caches: tables.caches,
        patterns,
    }
}
