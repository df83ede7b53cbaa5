//! Removes what nothing needs, and defers what only exits need.
//!
//! This is where an allocation that does not escape disappears: once its loads have been replaced,
//! only states mention it.

use ingot_ir::ssa::Body;

use super::demand::Demand;
use super::tidy;

pub fn run(body: &mut Body) -> bool {
    let graph = body.graph();
    let demand = Demand::new(body, &graph, true);
    for &block in &graph.order {
        body.blocks[block].insts.retain(|&value| demand.is_real(value));
    }
    tidy::retain_parameters(body, &graph, |parameter| demand.is_real(parameter));
    true
}
