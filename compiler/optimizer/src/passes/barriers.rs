//! Removes the write barriers of stores into a cell that is sure to be young.
//!
//! That is so from its allocation until the next instruction that may collect.

use ingot_ir::ssa::{Body, Opcode};

pub fn run(body: &mut Body) -> bool {
    let mut changed = false;
    for block in body.order() {
        let mut insts = std::mem::take(&mut body.blocks[block].insts);
        let mut young = None;
        insts.retain(|&value| {
            let inst = &body.insts[value];
            if inst.opcode.effects().collects {
                young = body.as_allocation(value).map(|_| value);
            }
            let is_needless = matches!(inst.opcode, Opcode::Barrier(_)) && young == Some(inst.args[0]);
            changed |= is_needless;
            !is_needless
        });
        body.blocks[block].insts = insts;
    }
    changed
}
