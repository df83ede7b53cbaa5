//! Removes the parameters that always get one value, and joins blocks that follow each other.

use ingot_ir::graph::Graph;
use ingot_ir::ssa::{Block, Body, Terminator, Value};

use super::rewrite::Replacements;

pub fn run(body: &mut Body) -> bool {
    let graph = body.graph();
    let mut replacements = Replacements::default();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &graph.order[1..] {
            for (index, &parameter) in body.blocks[block].parameters.iter().enumerate() {
                let args = graph.predecessors[block]
                    .iter()
                    .map(|&from| replacements.resolve(body.blocks[from].terminator.args()[index]));
                let mut others = args.filter(|&arg| arg != parameter);
                let only = others.next().filter(|&first| others.all(|arg| arg == first));
                if let Some(only) = only.filter(|_| replacements.resolve(parameter) == parameter) {
                    replacements.insert(parameter, only);
                    changed = true;
                }
            }
        }
    }
    retain_parameters(body, &graph, |parameter| replacements.resolve(parameter) == parameter);
    for &block in &graph.order {
        while let Terminator::Jump(next, _) = body.blocks[block].terminator
            && graph.predecessors[next].len() == 1
        {
            let following = &mut body.blocks[next];
            let (insts, terminator) = (
                std::mem::take(&mut following.insts),
                std::mem::replace(&mut following.terminator, Terminator::Unreachable),
            );
            let cold = following.cold;
            let data = &mut body.blocks[block];
            data.insts.extend(insts);
            (data.terminator, data.cold) = (terminator, data.cold || cold);
        }
    }
    replacements.apply(body)
}

/// Removes the other parameters, but for the body's own, with their arguments.
pub fn retain_parameters(body: &mut Body, graph: &Graph<Block>, keep: impl Fn(Value) -> bool) {
    for &block in &graph.order[1..] {
        let kept: Vec<_> = body.blocks[block].parameters.iter().map(|&parameter| keep(parameter)).collect();
        let retain = |values: &mut Vec<Value>| {
            let mut kept = kept.iter();
            values.retain(|_| kept.next() == Some(&true));
        };
        retain(&mut body.blocks[block].parameters);
        for &from in &graph.predecessors[block] {
            if let Terminator::Jump(_, args) = &mut body.blocks[from].terminator {
                retain(args);
            }
        }
    }
}
