//! Fetches memory ahead of a recursive walk over a tree.
//!
//! A function that calls itself on one part of a parameter and then on another is likely to visit all that the
//! parameter reaches. Cells that were made together lie together, and the collector copies them in the order of such a
//! walk, so what follows a node is wanted soon. The processor does not see that by itself, since the walk goes back and
//! forth in the small. A search, which takes one branch only, gains nothing and is left alone.

use cranelift_entity::EntitySet;
use ingot_ir::ssa::{Block, Body, Entry, Location, Member, Opcode, Rep, Value};

pub fn run(body: &mut Body) -> bool {
    if body.entry != Entry::Direct {
        return false;
    }
    let (order, mut changed) = (body.order(), false);
    for (position, node) in body.blocks[Body::ENTRY].parameters.clone().into_iter().enumerate() {
        let descends = |&&call: &&Value| {
            *body.opcode(call) == Opcode::CallDirect(body.function)
                && is_part(body, body.insts[call].args[position], node)
        };
        let descents = |block: Block| body.blocks[block].insts.iter().filter(descends).count();
        let Some(&first) = order.iter().find(|&&block| descents(block) > 0) else { continue };
        if descents(first) == 1 && reached_from(body, first).iter().all(|block| descents(block) == 0) {
            continue;
        }
        // Where its shape is read, the parameter is known to be a cell.
        let reads_shape =
            |&value: &Value| *body.opcode(value) == Opcode::Load(Member::SHAPE) && body.insts[value].args[0] == node;
        let place = |&block: &Block| Some((block, body.blocks[block].insts.iter().position(reads_shape)?));
        if let Some((block, index)) = order.iter().find_map(place) {
            let prefetch = body.new_inst(Opcode::PrefetchAhead, &[node], Rep::Nothing);
            body.blocks[block].insts.insert(index, prefetch);
            changed = true;
        }
    }
    changed
}

/// Whether `value` is read from `whole`, through any number of properties and elements.
fn is_part(body: &Body, mut value: Value, whole: Value) -> bool {
    while let Opcode::Load(member) | Opcode::LoadItem(member) = body.opcode(value)
        && matches!(member.location, Location::Property(_) | Location::ArrayStore | Location::Elements(_))
    {
        value = body.insts[value].args[0];
        if value == whole {
            return true;
        }
    }
    false
}

/// The blocks that can run after `start`, which is among them only if it is in a loop.
fn reached_from(body: &Body, start: Block) -> EntitySet<Block> {
    let (mut reached, mut pending) = (EntitySet::new(), vec![start]);
    while let Some(block) = pending.pop() {
        pending.extend(body.blocks[block].terminator.successors().into_iter().filter(|&next| reached.insert(next)));
    }
    reached
}
