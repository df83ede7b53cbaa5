//! Gives a loop that need not call anything an inner copy that never does.
//!
//! A call may change any memory, so one on a rare path makes every iteration repeat all its loads and guards. The
//! blocks that can go round without a call are copied twice: as a first iteration, and as a loop in which whatever
//! that iteration has found out still holds. A path that needs a call goes on in the original blocks, and from there
//! to the first iteration again. Nothing exits, so a loop that always calls runs as it did.

use cranelift_entity::EntitySet;
use foldhash::{HashMap, HashSet};
use ingot_abi::operations::RuntimeOp;
use ingot_ir::graph::Graph;
use ingot_ir::ops::{Constant, Key};
use ingot_ir::ssa::{Block, Body, Comparison, Location, Opcode, Rep, Terminator, Value};

use super::copies::{self, Copy};
use super::rewrite::Replacements;

/// The most instructions that are copied of one loop, and of all those of a body.
const MAX_LOOP: usize = 300;
const MAX_BODY: usize = 600;

pub fn run(body: &mut Body) -> bool {
    let graph = body.graph();
    let mut loops: Vec<_> = graph.loops.iter().collect();
    loops.sort_by_key(|found| std::cmp::Reverse((found.is_innermost, graph.loops_of(found.header).count())));
    let (mut budget, mut headers, mut replacements) = (MAX_BODY, Vec::new(), Replacements::default());
    for found in loops {
        let insts = |block: Block| body.blocks[block].insts.iter().copied();
        let always_calls = |block| insts(block).any(|value| is_call(body, value) && !is_read(body, value));
        let blocks = call_free_blocks(body, &graph, found.header, always_calls);
        let size: usize = blocks.iter().map(|&block| insts(block).len() + 1).sum();
        let has_call = found.blocks.iter().flat_map(|&block| insts(block)).any(|value| is_call(body, value));
        let is_apart = || found.is_innermost || !headers.iter().any(|header| found.blocks.contains(header));
        if has_call && is_apart() && (1..=budget.min(MAX_LOOP)).contains(&size) {
            budget -= size;
            headers.push(found.header);
            blocks.into_iter().for_each(|block| separate_misses(body, block, &mut replacements));
        }
    }
    replacements.apply(body);
    headers.iter().for_each(|&header| split(body, header));
    !headers.is_empty()
}

fn is_call(body: &Body, value: Value) -> bool {
    body.opcode(value).effects().clobbers
}

/// Whether it is a call only if its cache misses.
fn is_read(body: &Body, value: Value) -> bool {
    *body.opcode(value) == Opcode::Runtime(RuntimeOp::GetProperty)
}

/// The blocks on the ways round a loop that avoid inner loops, cold blocks and those that `calls`, in their order.
fn call_free_blocks(body: &Body, graph: &Graph<Block>, header: Block, calls: impl Fn(Block) -> bool) -> Vec<Block> {
    let Some(index) = graph.loop_at(header) else { return Vec::new() };
    let blocks = &graph.loops[index].blocks;
    let (mut reached, mut returning) = (EntitySet::new(), EntitySet::new());
    for &block in blocks {
        let is_entered = block == header || graph.predecessors[block].iter().any(|&from| reached.contains(from));
        let is_inner = block != header && graph.loop_at(block).is_some();
        if is_entered && !is_inner && !body.blocks[block].cold && !calls(block) {
            reached.insert(block);
        }
    }
    for &block in blocks.iter().rev().filter(|&&block| reached.contains(block)) {
        if body.blocks[block].terminator.successors().iter().any(|&next| next == header || returning.contains(next)) {
            returning.insert(block);
        }
    }
    blocks.iter().copied().filter(|&block| returning.contains(block)).collect()
}

/// Has each read of a block ask its caches first, and call the runtime in a block of its own.
fn separate_misses(body: &mut Body, mut block: Block, replacements: &mut Replacements) {
    while let Some(index) = body.blocks[block].insts.iter().position(|&value| is_read(body, value)) {
        let (hit, miss, after) = (body.new_block(false), body.new_block(true), body.new_block(false));
        body.blocks[after].insts = body.blocks[block].insts.split_off(index);
        let read = body.blocks[after].insts.remove(0);
        let mut args = body.insts[read].args.clone();
        let location = match body.as_tagged(args.remove(1)) {
            Some(Constant::String(name)) => Location::Property(Key::Name(name)),
            Some(Constant::Private(name)) => Location::Property(Key::Private(name)),
            _ => Location::Runtime,
        };
        let (peek, hole) = (body.new_inst(Opcode::Peek(location), &args, Rep::Tagged), body.tagged(Constant::Hole));
        let condition = body.new_inst(Opcode::Compare(Comparison::NotEqual), &[peek, hole], Rep::Boolean);
        let call = body.insts.push(body.insts[read].clone());
        body.origins[call] = body.origins[read];
        replacements.insert(read, body.new_parameter(after, Rep::Tagged));

        body.blocks[block].insts.extend([peek, condition]);
        let branch = Terminator::Branch { condition, then: hit, otherwise: miss };
        body.blocks[after].terminator = std::mem::replace(&mut body.blocks[block].terminator, branch);
        body.blocks[hit].terminator = Terminator::Jump(after, vec![peek]);
        body.blocks[miss].insts.push(call);
        body.blocks[miss].terminator = Terminator::Jump(after, vec![call]);
        block = after;
    }
}

fn split(body: &mut Body, header: Block) {
    let graph = body.graph();
    let calls = |block: Block| body.blocks[block].insts.iter().any(|&value| is_call(body, value));
    let mut blocks = call_free_blocks(body, &graph, header, calls);
    if blocks.is_empty() {
        return;
    }
    let early = early_peeks(body, &blocks);
    copies::leave_by_jumps(body, &mut blocks);
    let [first, steady] = [(); 2].map(|()| Copy::of(body, &blocks));
    let redirect = |body: &mut Body, block: Block, from: Block, to: Block| match &mut body.blocks[block].terminator {
        Terminator::Jump(target, _) if *target == from => *target = to,
        _ => {}
    };
    for &from in &graph.predecessors[header] {
        redirect(body, from, header, first.block(header));
    }
    for &block in &blocks {
        redirect(body, first.block(block), first.block(header), steady.block(header));
    }
    body.blocks[first.block(header)].insts.splice(0..0, early);
    copies::merge_definitions(body, &blocks, &[first, steady]);
}

/// Copies of the peeks whose answers the loop cannot change. They cannot fail, so they may come before the conditions
/// that lead to them, where they stand for those of every iteration.
fn early_peeks(body: &mut Body, blocks: &[Block]) -> Vec<Value> {
    let insts = || blocks.iter().flat_map(|&block| &body.blocks[block].insts).copied();
    let inside: HashSet<_> =
        insts().chain(blocks.iter().flat_map(|&block| body.blocks[block].parameters.clone())).collect();
    let written: HashSet<_> = insts().filter_map(|value| body.opcode(value).effects().writes).collect();
    let (mut early, mut same) = (Vec::new(), HashMap::default());
    for &block in blocks {
        let Terminator::Branch { then: hit, .. } = body.blocks[block].terminator else { continue };
        let Terminator::Jump(after, ref args) = body.blocks[hit].terminator else { continue };
        let Some(mut peek) = args.first().map(|&value| body.insts[value].clone()) else { continue };
        let object =
            peek.args.first().and_then(|object| same.get(object).or((!inside.contains(object)).then_some(object)));
        if let (Opcode::Peek(location), Some(&object)) = (&peek.opcode, object)
            && !written.contains(location)
        {
            peek.args[0] = object;
            early.push(body.insts.push(peek));
            same.insert(body.blocks[after].parameters[0], early[early.len() - 1]);
        }
    }
    early
}
