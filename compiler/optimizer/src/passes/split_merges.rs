//! Passes the fields of new objects to a merge, in place of the objects.
//!
//! A parameter whose arguments are all new objects of one shape becomes one parameter for each field,
//! and an allocation after the merge. That is sound if each object is only read until then and is not
//! used afterwards. It lets [`escape`](super::escape) remove objects that a loop carries, such as a position.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use ingot_ir::graph::Graph;
use ingot_ir::ops::StaticShapeId;
use ingot_ir::ssa::{Allocation, Block, Body, Opcode, Rep, Terminator, Value};

use super::demand::{self, Demand};
use super::rewrite::{self, Replacements};
use super::{Shapes, tidy};

const MAX_FIELDS: usize = 8;

pub fn run(body: &mut Body, shapes: &Shapes) -> bool {
    let graph = body.graph();
    let mut candidates = find_candidates(body, &graph, shapes);
    if candidates.is_empty() {
        return false;
    }
    keep_sound(body, &graph, &mut candidates);

    let (mut replacements, mut split) = (Replacements::default(), Vec::new());
    for &block in &graph.order {
        for (index, parameter) in body.blocks[block].parameters.clone().into_iter().enumerate() {
            let Some(&shape) = candidates.get(&parameter) else { continue };
            let fields: Vec<_> =
                shapes[shape].slots.iter().map(|slot| body.new_parameter(block, slot.representation.into())).collect();
            let object = body.new_inst(Opcode::Allocate(Allocation::Object(shape)), &fields, Rep::Tagged);
            body.blocks[block].insts.insert(0, object);
            replacements.insert(parameter, object);
            split.push((block, index));
        }
    }
    for (block, index) in split {
        for &from in &graph.predecessors[block] {
            if let Terminator::Jump(_, args) = &mut body.blocks[from].terminator {
                args.extend(&body.insts[replacements.resolve(args[index])].args);
            }
        }
    }
    tidy::retain_parameters(body, &graph, |parameter| !candidates.contains_key(&parameter));
    replacements.apply(body)
}

type Candidates = HashMap<Value, StaticShapeId>;

fn shape_of(body: &Body, candidates: &Candidates, value: Value) -> Option<StaticShapeId> {
    match body.as_allocation(value) {
        Some(Allocation::Object(shape)) => Some(shape),
        _ => candidates.get(&value).copied(),
    }
}

/// The parameters whose first argument is a new object, or another such parameter.
fn find_candidates(body: &Body, graph: &Graph<Block>, shapes: &Shapes) -> Candidates {
    let mut candidates = Candidates::default();
    for &block in &graph.order[1..] {
        let first = &body.blocks[graph.predecessors[block][0]].terminator;
        for (&parameter, &arg) in body.blocks[block].parameters.iter().zip(first.args()) {
            let shape = shape_of(body, &candidates, arg).filter(|&shape| shapes[shape].slots.len() <= MAX_FIELDS);
            candidates.extend(shape.map(|shape| (parameter, shape)));
        }
    }
    candidates
}

fn keep_sound(body: &Body, graph: &Graph<Block>, candidates: &mut Candidates) {
    let demand = Demand::new(body, graph, false);
    let mut homes = SecondaryMap::with_default(Body::ENTRY);
    for &block in &graph.order {
        body.blocks[block].parameters.iter().chain(&body.blocks[block].insts).for_each(|&value| homes[value] = block);
    }
    let edges = |parameter: Value| {
        let block = homes[parameter];
        let index = body.blocks[block]
            .parameters
            .iter()
            .position(|&other| other == parameter)
            .expect("a parameter is in its block");
        graph.predecessors[block].iter().map(move |&from| (body.blocks[from].terminator.args(), index))
    };
    let is_used_in = |object: Value, block: Block| {
        demand.uses[object].iter().any(|place| place.block == block)
            || body
                .states_of(block)
                .any(|state| rewrite::state_holds(body, state, object, &|value| !demand.is_real(value)))
    };
    candidates.retain(|&parameter, _| {
        demand.is_real(parameter)
            && edges(parameter).all(|(args, index)| {
                let object = args[index];
                args.iter().filter(|&&arg| arg == object).count() == 1
                    && !demand::reachable(body, [homes[parameter]], homes[object])
                        .into_iter()
                        .any(|block| is_used_in(object, block))
            })
    });
    loop {
        let is_only_read = |object: Value| {
            demand.uses[object].iter().all(|place| match (place.inst(body), &body.blocks[place.block].terminator) {
                (Some(inst), _) => matches!(body.opcode(inst), Opcode::Load(_) | Opcode::IsPointer),
                (None, Terminator::Jump(target, args)) => args
                    .iter()
                    .zip(&body.blocks[*target].parameters)
                    .all(|(&arg, to)| arg != object || candidates.contains_key(to) || !demand.is_real(*to)),
                _ => false,
            })
        };
        let is_sound = |parameter: Value, shape| {
            edges(parameter).all(|(args, index)| {
                shape_of(body, candidates, args[index]) == Some(shape) && is_only_read(args[index])
            })
        };
        let sound: Candidates = candidates
            .iter()
            .filter(|&(&parameter, &shape)| is_sound(parameter, shape))
            .map(|(&parameter, &shape)| (parameter, shape))
            .collect();
        if std::mem::replace(candidates, sound).len() == candidates.len() {
            return;
        }
    }
}
