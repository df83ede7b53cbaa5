//! The passes over SSA, in their order.

mod barriers;
mod call_free;
mod copies;
mod dead;
mod demand;
mod escape;
mod indexes;
mod keep_alive;
mod loops;
mod ranges;
mod rewrite;
mod simplify;
mod sink;
mod split_merges;
mod strengthen;
mod tidy;
mod walks;

use cranelift_entity::PrimaryMap;
use ingot_ir::StaticShape;
use ingot_ir::ops::StaticShapeId;
use ingot_ir::ssa::{self, Body, Effort};

pub type Shapes = PrimaryMap<StaticShapeId, StaticShape>;

/// Each round of escape analysis can free the cells that those of the round before held.
const ESCAPE_ROUNDS: usize = 4;

/// Some passes recurse over the dominator tree. All of a stack counts towards a limit such as `ulimit -v`.
fn stack_for(body: &Body) -> usize {
    ((1 << 20) + (body.insts.len() + body.blocks.len()) * 4096).min(256 << 20)
}

/// Runs the passes on each body while the next ones are being built, and returns them in their order.
pub fn run_on_all(bodies: impl ExactSizeIterator<Item = Body>, shapes: &Shapes) -> Vec<Body> {
    let mut done: Vec<_> = (0..bodies.len()).map(|_| None).collect();
    rayon::in_place_scope(|scope| {
        for (place, mut body) in done.iter_mut().zip(bodies) {
            scope.spawn(move |_| {
                let stack = stack_for(&body);
                stacker::maybe_grow(stack, stack, || run(&mut body, shapes));
                *place = Some(body);
            });
        }
    });
    done.into_iter().flatten().collect()
}

fn run(body: &mut Body, shapes: &Shapes) {
    let (allocates, is_frugal) =
        (body.insts.keys().any(|value| body.as_allocation(value).is_some()), body.effort == Effort::Frugal);
    let mut pass = |name: &str, run: &dyn Fn(&mut Body) -> bool| {
        let changed = run(body);
        if cfg!(debug_assertions)
            && let Err(rule) = ssa::verify(body)
        {
            panic!("after {name}, in the body of {}: {rule}", body.function);
        }
        changed
    };
    let simplify = |body: &mut Body| simplify::run(body, shapes) | tidy::run(body);
    pass("building", &tidy::run);
    pass("simplify", &simplify);
    for _ in (0..ESCAPE_ROUNDS).filter(|_| allocates) {
        let split = pass("split_merges", &|body| split_merges::run(body, shapes));
        let replaced = pass("escape", &|body| escape::run(body, shapes));
        if !split && !replaced {
            break;
        }
        pass("simplify", &simplify);
    }
    pass("strengthen", &strengthen::run);
    pass("integer bounds", &loops::make_bounds_integers);
    if pass("ranges", &ranges::run) || !is_frugal {
        pass("simplify", &simplify);
    }
    pass("hoist bounds checks", &loops::hoist_bounds_checks);
    pass("indexes", &indexes::run);
    pass("dead", &dead::run);
    if allocates {
        pass("sink", &sink::run);
    }
    if !is_frugal && pass("call-free loops", &call_free::run) {
        // The first round finds what the copies can no longer reach, and the second what then dominates.
        pass("simplify", &|body| tidy::run(body) | simplify(body));
        pass("simplify", &simplify);
        pass("dead", &dead::run);
    }
    if allocates {
        pass("barriers", &barriers::run);
    }
    if !is_frugal {
        pass("walks", &walks::run);
    }
    pass("keep_alive", &keep_alive::run);
}
