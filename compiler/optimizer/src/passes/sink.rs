//! Moves an allocation down to where it is first used.
//!
//! A cell that escapes on only some paths is then allocated only on those, and one that goes straight into
//! another is allocated next to it, so that both share a limit check. States above the new place get a
//! deferred copy. That is sound unless one of them can come after the cell is allocated.

use cranelift_entity::SecondaryMap;
use ingot_ir::graph::Graph;
use ingot_ir::ssa::{Allocation, Block, Body, StateId, Value};

use super::{demand, rewrite};

/// Each allocation costs a walk over the body, so larger bodies are left alone.
const MAX_WORK: usize = 2_000_000;

pub fn run(body: &mut Body) -> bool {
    let graph = body.graph();
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    let mut users = SecondaryMap::<Value, Vec<Result<Value, Block>>>::new();
    let mut cells = Vec::new();
    for &block in &graph.order {
        for &value in &body.blocks[block].insts {
            homes[value] = Some(block);
            body.insts[value].args.iter().for_each(|&arg| users[arg].push(Ok(value)));
            cells.extend(body.as_allocation(value).map(|_| value));
        }
        body.blocks[block].terminator.args().iter().for_each(|&arg| users[arg].push(Err(block)));
    }
    if cells.len() * body.insts.len() > MAX_WORK {
        return false;
    }
    let mut sinker = Sinker { body, graph, homes, users };
    cells.into_iter().rev().filter_map(|cell| sinker.sink(cell)).count() > 0
}

struct Sinker<'a> {
    body: &'a mut Body,
    graph: Graph<Block>,
    homes: SecondaryMap<Value, Option<Block>>,
    /// The instructions, and the blocks whose terminators, use each value.
    users: SecondaryMap<Value, Vec<Result<Value, Block>>>,
}

impl Sinker<'_> {
    fn sink(&mut self, cell: Value) -> Option<()> {
        let (graph, home) = (&self.graph, self.homes[cell]?);
        // An exit rebuilds an array only together with its store, so they move together.
        let store = match self.body.as_allocation(cell)? {
            Allocation::Store(_) => return None,
            Allocation::Array(_) => {
                Some(self.body.insts[cell].args[0]).filter(|&store| self.body.as_allocation(store).is_some())
            }
            _ => None,
        };
        if store.is_some_and(|store| self.users[store].len() > 1) {
            return None;
        }
        let blocks = self.users[cell].iter().filter_map(|user| user.map_or_else(Some, |inst| self.homes[inst]));
        let lowest = blocks.reduce(|a, b| graph.common_dominator(a, b))?;
        let mut candidates =
            std::iter::successors(Some(lowest), |&block| graph.dominator(block).filter(|_| block != home));
        let target = candidates.find(|&block| block == home || self.can_take(block, home, cell))?;
        let insts = &self.body.blocks[target].insts;
        let first_use = insts.iter().position(|&inst| self.users[cell].contains(&Ok(inst)));
        if target == home && first_use.is_none_or(|index| self.body.as_allocation(insts[index]).is_none()) {
            return None;
        }
        // Before the run of allocations that uses it, or else at the start, where its fields are freed soonest.
        let user = first_use.map(|index| insts[index]).filter(|&user| self.body.as_allocation(user).is_some());
        self.move_to(cell, store, home, target, user);
        Some(())
    }

    /// Whether the cell would be allocated at most once in `target`, and no state elsewhere needs it afterwards.
    fn can_take(&self, target: Block, home: Block, cell: Value) -> bool {
        let after = demand::reachable(self.body, self.body.blocks[target].terminator.successors(), home);
        let needs_cell = |block| self.body.states_of(block).any(|state| self.holds(state, cell));
        !after.into_iter().any(|block| block == target || (!self.graph.dominates(target, block) && needs_cell(block)))
    }

    fn holds(&self, state: StateId, cell: Value) -> bool {
        rewrite::state_holds(self.body, state, cell, &|value| self.homes[value].is_none())
    }

    fn move_to(&mut self, cell: Value, store: Option<Value>, home: Block, target: Block, before: Option<Value>) {
        let mut copy = self.body.insts[cell].clone();
        if let Some(store) = store {
            copy.args[0] = self.body.insts.push(self.body.insts[store].clone());
        }
        let copy = self.body.insts.push(copy);
        let moved: Vec<_> = store.into_iter().chain([cell]).collect();
        self.body.blocks[home].insts.retain(|inst| !moved.contains(inst));
        let insts = &mut self.body.blocks[target].insts;
        let position = insts.iter().position(|&inst| Some(inst) == before).unwrap_or(0);
        insts.splice(position..position, moved.iter().copied());
        moved.into_iter().for_each(|value| self.homes[value] = Some(target));

        let is_above = |block: Block| {
            self.graph.dominates(home, block) && (block == target || !self.graph.dominates(target, block))
        };
        for block in self.graph.order.iter().copied().filter(|&block| is_above(block)).collect::<Vec<_>>() {
            let count = if block == target { position } else { self.body.blocks[block].insts.len() };
            for index in 0..count {
                let inst = self.body.blocks[block].insts[index];
                self.body.insts[inst].state =
                    self.body.insts[inst].state.map(|state| self.with_copy(state, cell, copy));
            }
            if let Some(state) = self.body.blocks[block].terminator.state().filter(|_| block != target) {
                let state = self.with_copy(state, cell, copy);
                self.body.blocks[block].terminator.state_mut().into_iter().for_each(|old| *old = state);
            }
        }
    }

    fn with_copy(&mut self, state: StateId, cell: Value, copy: Value) -> StateId {
        if self.holds(state, cell) {
            rewrite::substitute(self.body, state, cell, copy, &|value| self.homes[value].is_none())
        } else {
            state
        }
    }
}
