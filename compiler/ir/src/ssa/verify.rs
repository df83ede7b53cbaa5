//! Checks the rules that SSA must obey.

use cranelift_entity::SecondaryMap;

use super::{Allocation, Block, Body, Opcode, Rep, StateId, Terminator, Value};
use crate::graph::Graph;

/// Returns the first broken rule, with its place.
pub fn verify(body: &Body) -> Result<(), String> {
    let mut verifier = Verifier { body, graph: body.graph(), places: SecondaryMap::new() };
    for &block in &verifier.graph.order {
        let data = &body.blocks[block];
        let parameters = data.parameters.iter().map(|&value| (value, 0));
        for (value, position) in parameters.chain(data.insts.iter().copied().zip(1..)) {
            if verifier.places[value].replace((block, position)).is_some() {
                return Err(format!("{value} is defined twice"));
            }
        }
    }
    verifier.graph.order.iter().try_for_each(|&block| verifier.block(block).map_err(|rule| format!("{block}: {rule}")))
}

struct Verifier<'a> {
    body: &'a Body,
    graph: Graph<Block>,
    places: SecondaryMap<Value, Option<(Block, usize)>>,
}

impl Verifier<'_> {
    fn block(&self, block: Block) -> Result<(), String> {
        let data = &self.body.blocks[block];
        for (&value, position) in data.insts.iter().zip(1..) {
            let inst = &self.body.insts[value];
            self.uses(&inst.args, inst.state, (block, position)).map_err(|rule| format!("{value}: {rule}"))?;
            if inst.opcode.is_guard() && inst.state.is_none() {
                return Err(format!("the guard {value} has no state"));
            }
            if matches!(inst.opcode, Opcode::Allocate(Allocation::Unfinished(_))) {
                return Err(format!("the unfinished object {value} is allocated"));
            }
            if !self.is_well_typed(value) {
                return Err(format!("{value} has arguments in the wrong representation"));
            }
        }
        self.uses(data.terminator.args(), data.terminator.state(), (block, usize::MAX))?;
        let reps = |values: &[Value]| values.iter().map(|&value| self.body.rep(value)).collect::<Vec<_>>();
        match &data.terminator {
            Terminator::Jump(target, args) if reps(args) != reps(&self.body.blocks[*target].parameters) => {
                Err(format!("the arguments do not suit {target}"))
            }
            Terminator::Jump(..) => Ok(()),
            other if other.successors().iter().any(|&to| self.graph.predecessors[to].len() > 1) => {
                Err("a branch leads to a merge".into())
            }
            _ => Ok(()),
        }
    }

    fn uses(&self, args: &[Value], state: Option<StateId>, place: (Block, usize)) -> Result<(), String> {
        args.iter().try_for_each(|&arg| self.available(arg, place, false))?;
        state
            .iter()
            .flat_map(|&state| self.body.states[state].values())
            .try_for_each(|value| self.available(value, place, true))
    }

    fn available(&self, value: Value, (block, position): (Block, usize), may_defer: bool) -> Result<(), String> {
        let inst = &self.body.insts[value];
        match self.places[value] {
            Some((home, at)) if home == block && at < position => Ok(()),
            Some((home, _)) if home != block && self.graph.dominates(home, block) => Ok(()),
            None if inst.opcode.is_constant() => Ok(()),
            None if may_defer && inst.opcode.can_defer() => {
                inst.args.iter().try_for_each(|&arg| self.available(arg, (block, position), true))
            }
            _ => Err(format!("{value} is used where it is not defined")),
        }
    }

    fn is_well_typed(&self, value: Value) -> bool {
        let inst = &self.body.insts[value];
        let reps: Vec<Rep> = inst.args.iter().map(|&arg| self.body.rep(arg)).collect();
        let all = |rep| reps.iter().all(|&other| other == rep);
        match inst.opcode {
            Opcode::Checked(_) | Opcode::WithSign | Opcode::CodeUnit | Opcode::OneOf(_) | Opcode::UnitString(_) => {
                all(Rep::Integer)
            }
            Opcode::IntegerOp(_) => all(inst.rep) && matches!(inst.rep, Rep::Integer | Rep::Boolean),
            Opcode::FloatOp(_) | Opcode::BoxCompact => all(Rep::Float),
            Opcode::Compare(_) => all(reps[0]),
            Opcode::Select => reps == [Rep::Boolean, inst.rep, inst.rep],
            Opcode::Guard => all(Rep::Boolean),
            Opcode::Box => !all(Rep::Tagged),
            Opcode::IsPointer | Opcode::IsNumber | Opcode::Truthy | Opcode::StrictEqual => all(Rep::Tagged),
            Opcode::IsSmi | Opcode::SmiValue | Opcode::NumberValue => all(Rep::Tagged),
            Opcode::StringData | Opcode::CallGeneric(_) | Opcode::Assume(_) => all(Rep::Tagged),
            _ => !reps.contains(&Rep::Nothing),
        }
    }
}
