//! Finds which values must be computed where they stand, and which only exits need.

use cranelift_entity::{EntitySet, SecondaryMap};
use ingot_ir::graph::Graph;
use ingot_ir::ssa::{Allocation, Block, Body, Opcode, Terminator, Value};
use smallvec::SmallVec;

/// A place in a block: before an instruction, or before the terminator.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub block: Block,
    pub index: usize,
}

pub struct Demand {
    /// The values that are computed in their blocks.
    real: EntitySet<Value>,
    deferred: EntitySet<Value>,
    /// Where real instructions and terminators use each value.
    pub uses: SecondaryMap<Value, SmallVec<[Place; 2]>>,
}

impl Demand {
    /// An exit can rebuild an array only together with its store. Until `is_final`, that is overlooked, in the hope
    /// that the store is removed too.
    pub fn new(body: &Body, graph: &Graph<Block>, is_final: bool) -> Self {
        let mut demand = Self { real: EntitySet::new(), deferred: EntitySet::new(), uses: SecondaryMap::new() };
        let mut homes = SecondaryMap::<Value, Option<(Block, usize)>>::new();
        // Each with whether it is needed for real.
        let mut pending = Vec::new();
        for &block in &graph.order {
            let data = &body.blocks[block];
            data.parameters.iter().enumerate().for_each(|(index, &parameter)| homes[parameter] = Some((block, index)));
            pending.extend(
                data.insts.iter().filter(|&&value| body.opcode(value).effects().essential).map(|&value| (value, true)),
            );
            pending.extend(
                body.states_of(block).flat_map(|state| body.states[state].values()).map(|value| (value, false)),
            );
            if !matches!(data.terminator, Terminator::Jump(..)) {
                pending.extend(data.terminator.args().iter().map(|&value| (value, true)));
            }
        }
        while !pending.is_empty() {
            while let Some((value, is_real)) = pending.pop() {
                let inst = &body.insts[value];
                if is_real || !inst.opcode.can_defer() {
                    if demand.real.insert(value) {
                        pending.extend(inst.args.iter().map(|&arg| (arg, true)));
                        let sources = homes[value].iter().flat_map(|&(block, index)| {
                            graph.predecessors[block].iter().map(move |&from| (from, index))
                        });
                        pending.extend(sources.map(|(from, index)| (body.blocks[from].terminator.args()[index], true)));
                    }
                } else if demand.deferred.insert(value) {
                    // Only the runtime can work with a cell that it rebuilds.
                    let is_cell = |value| matches!(body.opcode(value), Opcode::Allocate(_));
                    pending.extend(inst.args.iter().map(|&arg| (arg, is_cell(arg) && !is_cell(value))));
                }
            }
            let has_real_store = |&array: &Value| {
                let inst = &body.insts[array];
                matches!(inst.opcode, Opcode::Allocate(Allocation::Array(_)))
                    && !body.opcode(inst.args[0]).is_constant()
                    && demand.real.contains(inst.args[0])
            };
            let arrays =
                demand.deferred.iter().filter(|&value| is_final && !demand.real.contains(value)).filter(has_real_store);
            pending.extend(arrays.map(|array| (array, true)));
        }
        demand.find_uses(body, graph);
        demand
    }

    fn find_uses(&mut self, body: &Body, graph: &Graph<Block>) {
        for &block in &graph.order {
            let data = &body.blocks[block];
            for (index, &value) in data.insts.iter().enumerate().filter(|&(_, &value)| self.real.contains(value)) {
                body.insts[value].args.iter().for_each(|&arg| self.uses[arg].push(Place { block, index }));
            }
            for (position, &arg) in data.terminator.args().iter().enumerate() {
                if !matches!(data.terminator, Terminator::Jump(target, _) if !self.real.contains(body.blocks[target].parameters[position]))
                {
                    self.uses[arg].push(Place { block, index: data.insts.len() });
                }
            }
        }
    }

    pub fn is_real(&self, value: Value) -> bool {
        self.real.contains(value)
    }
}

impl Place {
    /// The instruction here, unless this is the terminator.
    pub fn inst(self, body: &Body) -> Option<Value> {
        body.blocks[self.block].insts.get(self.index).copied()
    }
}

/// The blocks that a path from `start` reaches, `start` included, without entering `avoided`.
pub fn reachable(body: &Body, start: impl IntoIterator<Item = Block>, avoided: Block) -> Vec<Block> {
    let (mut seen, mut found) = (EntitySet::new(), Vec::new());
    seen.insert(avoided);
    let mut pending: Vec<_> = start.into_iter().collect();
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            found.push(block);
            pending.extend(body.blocks[block].terminator.successors());
        }
    }
    found
}
