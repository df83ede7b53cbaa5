//! Replaces the cells that do not escape by the values of their members.
//!
//! A cell does not escape if it is only read and written at constant offsets. Its loads become the values
//! last stored, with new block parameters where paths merge, and each state gets a deferred copy with
//! the values that the members have there. Nothing real then uses the allocation.

use cranelift_entity::SecondaryMap;
use ingot_ir::graph::Graph;
use ingot_ir::ssa::{Allocation, Block, Body, Member, Opcode, StateId, Terminator, Value};
use smallvec::SmallVec;

use super::Shapes;
use super::demand::Demand;
use super::rewrite::{self, Replacements};

pub fn run(body: &mut Body, shapes: &Shapes) -> bool {
    let graph = body.graph();
    let demand = Demand::new(body, &graph, false);
    let mut contained = Vec::new();
    for &block in &graph.order {
        for &cell in body.blocks[block].insts.iter().filter(|&&value| demand.is_real(value)) {
            let Some(allocation) = body.as_allocation(cell) else { continue };
            let members: Vec<_> =
                (0..body.insts[cell].args.len()).map(|index| allocation.member(index, shapes)).collect();
            let accesses: Option<Vec<_>> =
                demand.uses[cell].iter().map(|place| access(body, place.inst(body)?, cell, &members)).collect();
            let Some(accesses) = accesses else { continue };
            let mut written: Vec<_> = accesses.into_iter().flatten().collect();
            written.sort_unstable();
            written.dedup();
            // An exit takes an array's length from its store.
            if written.is_empty() || !matches!(allocation, Allocation::Array(_)) {
                contained.push(Cell { value: cell, allocation, home: block, members, written });
            }
        }
    }
    let mut replacements = Replacements::default();
    for cell in &contained {
        cell.replace(body, &graph, &demand, &mut replacements);
    }
    replacements.apply(body);
    !contained.is_empty()
}

/// If `inst` only accesses `cell`: the index of the member that it writes, if any.
fn access(body: &Body, inst: Value, cell: Value, members: &[Member]) -> Option<Option<usize>> {
    let (inst, position) = (&body.insts[inst], |member| members.iter().position(|&other| other == member));
    match inst.opcode {
        Opcode::Load(Member::SHAPE | Member::KIND | Member::FLAGS) => Some(None),
        Opcode::Load(member) => {
            position(member).filter(|&index| body.rep(body.insts[cell].args[index]) == inst.rep).map(|_| None)
        }
        Opcode::Store(member) | Opcode::Barrier(member) if inst.args.len() == 2 && inst.args[1] != cell => {
            position(member).filter(|&index| body.rep(body.insts[cell].args[index]) == body.rep(inst.args[1])).map(Some)
        }
        _ => None,
    }
}

type Contents = SmallVec<[Value; 2]>;

struct Cell {
    value: Value,
    allocation: Allocation,
    home: Block,
    members: Vec<Member>,
    /// The indexes of the members that are stored to.
    written: Vec<usize>,
}

impl Cell {
    fn replace(&self, body: &mut Body, graph: &Graph<Block>, demand: &Demand, replacements: &mut Replacements) {
        let mut at_end = SecondaryMap::<Block, Contents>::new();
        let blocks: Vec<_> = if self.written.is_empty() {
            demand.uses[self.value].iter().map(|place| place.block).collect()
        } else {
            graph.order[graph.rank(self.home)..]
                .iter()
                .copied()
                .filter(|&block| graph.dominates(self.home, block))
                .collect()
        };
        let is_merge =
            |block: Block| !self.written.is_empty() && block != self.home && graph.predecessors[block].len() > 1;
        for &block in &blocks {
            let inherits = !self.written.is_empty() && block != self.home && !is_merge(block);
            let mut contents = if inherits {
                at_end[graph.predecessors[block][0]].clone()
            } else {
                body.insts[self.value].args.clone()
            };
            for &index in self.written.iter().filter(|_| is_merge(block)) {
                contents[index] = body.new_parameter(block, body.rep(contents[index]));
            }
            self.replace_in(body, block, &mut contents, demand, replacements);
            at_end[block] = contents;
        }
        for &from in blocks.iter().filter(|&&block| is_merge(block)).flat_map(|&block| &graph.predecessors[block]) {
            if let Terminator::Jump(_, args) = &mut body.blocks[from].terminator {
                args.extend(self.written.iter().map(|&index| at_end[from][index]));
            }
        }
    }

    fn replace_in(
        &self,
        body: &mut Body,
        block: Block,
        contents: &mut Contents,
        demand: &Demand,
        replacements: &mut Replacements,
    ) {
        let is_removed = |value| !demand.is_real(value);
        let update = |body: &mut Body, state: Option<StateId>, contents: &Contents| {
            state.map(|state| {
                if self.written.is_empty() || !rewrite::state_holds(body, state, self.value, &is_removed) {
                    return state;
                }
                let copy = body.new_inst(Opcode::Allocate(self.allocation), contents, body.rep(self.value));
                rewrite::substitute(body, state, self.value, copy, &is_removed)
            })
        };
        let mut kept = Vec::new();
        for value in std::mem::take(&mut body.blocks[block].insts) {
            body.insts[value].state = update(body, body.insts[value].state, contents);
            let inst = &body.insts[value];
            let index = |member| self.members.iter().position(|&other| other == member);
            match inst.opcode {
                _ if inst.args.first() != Some(&self.value) || !demand.is_real(value) => kept.push(value),
                Opcode::Load(Member::SHAPE | Member::KIND) => {
                    replacements.insert(value, body.integer(self.allocation.shape().0.into()))
                }
                Opcode::Load(Member::FLAGS) => replacements.insert(value, body.integer(self.allocation.flags().into())),
                Opcode::Load(member) if let Some(index) = index(member) => replacements.insert(value, contents[index]),
                Opcode::Store(member) if let Some(index) = index(member) => contents[index] = inst.args[1],
                _ => {}
            }
        }
        let state = update(body, body.blocks[block].terminator.state(), contents);
        let data = &mut body.blocks[block];
        data.insts = kept;
        data.terminator.state_mut().into_iter().zip(state).for_each(|(old, new)| *old = new);
    }
}
