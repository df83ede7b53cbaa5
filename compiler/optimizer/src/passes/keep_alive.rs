//! Keeps a cell in sight of the collector while only pointers derived from it are in use.
//!
//! LLVM may turn an indexed access into one through a pointer that lies outside the cell, and a typed
//! array's elements are outside it anyway. So the cell is used again after the access; or, if the access is in a
//! loop that cannot collect, after that loop, which leaves the loop free to be vectorised.

use cranelift_entity::SecondaryMap;
use ingot_ir::ssa::{Block, Body, Location, Member, Opcode, Rep, Value};

pub fn run(body: &mut Body) -> bool {
    let graph = body.graph();
    let collects = |&block: &Block| body.blocks[block].insts.iter().any(|&value| body.opcode(value).effects().collects);
    if !graph.order.iter().any(collects) {
        return false;
    }
    let is_quiet: Vec<_> = graph.loops.iter().map(|found| !found.blocks.iter().any(collects)).collect();
    let mut homes = SecondaryMap::with_default(Body::ENTRY);
    let mut after_loops = SecondaryMap::<Block, Vec<Value>>::new();
    for &block in &graph.order {
        let quiet = graph.loops_of(block).take_while(|&index| is_quiet[index]).last();
        let mut insts = Vec::new();
        body.blocks[block].parameters.iter().for_each(|&parameter| homes[parameter] = block);
        for value in std::mem::take(&mut body.blocks[block].insts) {
            homes[value] = block;
            insts.push(value);
            match (owner(body, value), quiet) {
                (Some(owner), None) => insts.push(body.new_inst(Opcode::KeepAlive, &[owner], Rep::Nothing)),
                (Some(owner), Some(index)) if !graph.is_in_loop(homes[owner], index) => {
                    let successors = graph.loops[index]
                        .blocks
                        .iter()
                        .flat_map(|&inside| body.blocks[inside].terminator.successors());
                    for after in successors.filter(|&next| !graph.is_in_loop(next, index)) {
                        if !after_loops[after].contains(&owner) {
                            after_loops[after].push(owner);
                        }
                    }
                }
                _ => {}
            }
        }
        body.blocks[block].insts = insts;
    }
    for (block, owners) in after_loops.iter() {
        let keeps: Vec<_> =
            owners.iter().map(|&owner| body.new_inst(Opcode::KeepAlive, &[owner], Rep::Nothing)).collect();
        body.blocks[block].insts.splice(0..0, keeps);
    }
    true
}

/// What must stay alive for an indexed access.
fn owner(body: &Body, access: Value) -> Option<Value> {
    let inst = &body.insts[access];
    match inst.opcode {
        Opcode::LoadItem(member) | Opcode::StoreItem(member) if member.location == Location::Scalars => {
            let data = &body.insts[inst.args[0]];
            debug_assert_eq!(data.opcode, Opcode::Load(Member::TYPED_DATA));
            Some(data.args[0])
        }
        Opcode::LoadItem(member) | Opcode::StoreItem(member) if matches!(member.location, Location::Elements(_)) => {
            Some(inst.args[0])
        }
        Opcode::CodeUnit => Some(inst.args[0]),
        _ => None,
    }
}
