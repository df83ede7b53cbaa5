//! Evidence, the choice of layouts, and the optimised bodies.
//!
//! [`optimize`] is the whole order of things: constants are folded, flow gathers evidence, layouts are
//! chosen from it, hot code is built as SSA, and the passes improve that.

mod arguments;
mod build;
mod cfg;
mod constants;
mod effort;
mod evidence;
mod hotness;
mod layout;
mod passes;
mod prelude;

use cranelift_entity::{EntitySet, PrimaryMap};
use ingot_ir::Unit;
use ingot_ir::ops::{FunctionId, Program};
use ingot_ir::ssa::Rep;

use crate::build::{Knowledge, Tables};
use crate::cfg::Cfg;
use crate::layout::Layouts;
pub use crate::prelude::PRELUDE;

/// Which functions get an optimised body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Baseline,
    /// Those that may be hot, within a budget.
    Default,
    All,
}

/// `prelude` names the functions that the front end has made of [`PRELUDE`].
pub fn optimize(mut program: Program, prelude: &[(String, FunctionId)], level: Level) -> Unit {
    // The result of `charAt` past the end.
    program.strings.intern("");
    arguments::keep_lists(&mut program);
    let initializers = constants::fold(&mut program);
    let substitutes = prelude::copy_for_sites(&mut program, prelude);
    let cfgs: PrimaryMap<_, _> = program.functions.values().map(Cfg::new).collect();
    let mut evidence = evidence::gather(evidence::Input { program: &program, cfgs: &cfgs, substitutes: &substitutes });
    let layouts = Layouts::choose(&mut program, &cfgs, &mut evidence);

    let mut copies = EntitySet::new();
    copies.extend(substitutes.into_values());
    let hotness = hotness::rank(&program, &cfgs, &evidence, &copies, level);
    let conventions = build::conventions(&hotness.bodies, &program, &cfgs, &evidence);
    let mut integer_slots = EntitySet::new();
    let variables =
        program.slots.iter().filter(|(_, slot)| level != Level::Baseline && !slot.constant && !slot.exposed);
    integer_slots.extend(variables.map(|(id, _)| id).filter(|&id| evidence.slot(id).rep() == Rep::Integer));
    let knowledge = Knowledge {
        program: &program,
        cfgs: &cfgs,
        evidence: &evidence,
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
        let effort = pools.effort(&knowledge, function);
        let mut body = build::body(&knowledge, &mut tables, function, entry, effort);
        passes::run(&mut body, &layouts.shapes);
        pools.charge(&program, &body);
        body
    };
    let mut bodies: Vec<_> = hotness.bodies.iter().map(&mut build).collect();
    bodies.sort_by_key(|body| body.function);
    let assumptions = tables.assumptions.into_iter().collect();
    Unit { program, shapes: layouts.shapes, assumptions, bodies, conventions, integer_slots, caches: tables.caches }
}
