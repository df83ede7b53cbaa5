//! Turns loops into counted ones without side exits, which LLVM can unroll and vectorise.

use cranelift_entity::SecondaryMap;
use ingot_abi::value::INTEGER_LIMIT;
use ingot_ir::graph::Graph;
use ingot_ir::ssa::{Arithmetic, Block, Body, Comparison, IntegerOp, Opcode, Rep, StateId, Terminator, UnaryOp, Value};

/// A loop with one way in.
struct Loop<'a> {
    body: &'a mut Body,
    graph: &'a Graph<Block>,
    homes: &'a SecondaryMap<Value, Option<Block>>,
    index: usize,
    before: Block,
}

fn for_each_loop(body: &mut Body, mut visit: impl FnMut(&mut Loop) -> Option<()>) -> bool {
    let (graph, mut homes) = (body.graph(), SecondaryMap::new());
    for &block in &graph.order {
        body.blocks[block]
            .parameters
            .iter()
            .chain(&body.blocks[block].insts)
            .for_each(|&value| homes[value] = Some(block));
    }
    let mut changed = false;
    for (index, found) in graph.loops.iter().enumerate() {
        let outside: Vec<_> =
            graph.predecessors[found.header].iter().copied().filter(|&from| !graph.is_in_loop(from, index)).collect();
        if let [before] = outside[..] {
            changed |= visit(&mut Loop { body, graph: &graph, homes: &homes, index, before }).is_some();
        }
    }
    changed
}

/// Compares a counter with an integer where the source compares it with a float that the loop does not change.
pub fn make_bounds_integers(body: &mut Body) -> bool {
    for_each_loop(body, |found| {
        let (condition, _) = found.test()?;
        let inst = found.body.insts[condition].clone();
        let Opcode::Compare(comparison @ (Comparison::Less | Comparison::LessEqual)) = inst.opcode else { return None };
        let (counter, bound) = (found.body.insts[inst.args[0]].clone(), inst.args[1]);
        if counter.opcode != Opcode::Unary(UnaryOp::IntegerToFloat)
            || !found.is_invariant(bound)
            || found.homes[condition] != Some(found.header())
        {
            return None;
        }
        let rounding = if comparison == Comparison::Less { UnaryOp::Ceil } else { UnaryOp::Floor };
        let rounded = found.emit(Opcode::Unary(rounding), &[bound], Rep::Float);
        // Past every integer either way, and written so that NaN goes below.
        let [low, high] = [-2, 2].map(|factor| found.body.float((factor * INTEGER_LIMIT) as f64));
        let is_above = found.emit(Opcode::Compare(Comparison::Less), &[low, rounded], Rep::Boolean);
        let raised = found.emit(Opcode::Select, &[is_above, rounded, low], Rep::Float);
        let is_below = found.emit(Opcode::Compare(Comparison::Less), &[raised, high], Rep::Boolean);
        let clamped = found.emit(Opcode::Select, &[is_below, raised, high], Rep::Float);
        let integer = found.emit(Opcode::Unary(UnaryOp::FloatToInteger), &[clamped], Rep::Integer);
        found.body.insts[condition].args = smallvec::smallvec![counter.args[0], integer];
        Some(())
    })
}

/// Checks before a loop that all the indexes of a counter are in bounds, instead of each in turn.
///
/// This needs a loop that ends only when its counter does, and a check that every iteration makes: if the
/// check before the loop fails, one inside it would have. Removes the [`Opcode::LoopEntry`]s.
pub fn hoist_bounds_checks(body: &mut Body) -> bool {
    let changed = for_each_loop(body, |found| {
        let (count, state) = (found.count()?, found.entry_state()?);
        let latch = found.latch()?;
        for &block in &found.blocks()[1..] {
            if found.graph.dominates(block, latch) {
                let insts = found.body.blocks[block].insts.clone();
                let kept = insts.into_iter().filter(|&inst| found.hoist(inst, count, state).is_none()).collect();
                found.body.blocks[block].insts = kept;
            }
        }
        Some(())
    });
    for block in body.blocks.values_mut() {
        block.insts.retain(|&value| body.insts[value].opcode != Opcode::LoopEntry);
    }
    changed
}

/// A counter that goes up by one, from `first`, while it is less than `end`.
#[derive(Clone, Copy)]
struct Count {
    counter: Value,
    first: Value,
    end: Value,
}

const ADD: Opcode = Opcode::IntegerOp(IntegerOp::Exact(Arithmetic::Add));

impl<'a> Loop<'a> {
    fn header(&self) -> Block {
        self.graph.loops[self.index].header
    }

    fn blocks(&self) -> &'a [Block] {
        &self.graph.loops[self.index].blocks
    }

    fn latch(&self) -> Option<Block> {
        let [a, b] = self.graph.predecessors[self.header()][..] else { return None };
        Some(if a == self.before { b } else { a })
    }

    fn is_invariant(&self, value: Value) -> bool {
        self.homes[value].is_none_or(|home| !self.graph.is_in_loop(home, self.index))
    }

    fn emit(&mut self, opcode: Opcode, args: &[Value], rep: Rep) -> Value {
        let value = self.body.new_inst(opcode, args, rep);
        self.body.blocks[self.before].insts.push(value);
        value
    }

    fn entry_state(&self) -> Option<StateId> {
        let mut insts = self.body.blocks[self.before].insts.iter().rev().map(|&value| &self.body.insts[value]);
        insts
            .find(|inst| {
                inst.opcode == Opcode::LoopEntry
                    || inst.opcode.effects().writes.is_some()
                    || inst.opcode.effects().clobbers
            })
            .filter(|inst| inst.opcode == Opcode::LoopEntry)?
            .state
    }

    /// The condition on which the header goes on into the loop, and the block that it leaves for otherwise.
    fn test(&self) -> Option<(Value, Block)> {
        let Terminator::Branch { condition, then, otherwise } = self.body.blocks[self.header()].terminator else {
            return None;
        };
        (self.graph.is_in_loop(then, self.index) && !self.graph.is_in_loop(otherwise, self.index))
            .then_some((condition, otherwise))
    }

    /// A value as `counter` plus something invariant, which is subtracted if the flag is set.
    fn offset_from(&self, value: Value, counter: Value) -> Option<(Value, bool)> {
        let inst = &self.body.insts[value];
        let (Opcode::Checked(op) | Opcode::IntegerOp(IntegerOp::Exact(op))) = inst.opcode else { return None };
        let other = match (op, inst.args[0] == counter, inst.args[1] == counter) {
            (Arithmetic::Add | Arithmetic::Subtract, true, _) => inst.args[1],
            (Arithmetic::Add, _, true) => inst.args[0],
            _ => return None,
        };
        self.is_invariant(other).then_some((other, op == Arithmetic::Subtract))
    }

    fn count(&mut self) -> Option<Count> {
        let (condition, after) = self.test()?;
        let mut successors = self.blocks().iter().flat_map(|&block| self.body.blocks[block].terminator.successors());
        let has_one_exit = successors.all(|next| next == after || self.graph.is_in_loop(next, self.index));
        let inst = self.body.insts[condition].clone();
        let Opcode::Compare(comparison @ (Comparison::Less | Comparison::LessEqual | Comparison::Below)) = inst.opcode
        else {
            return None;
        };
        let (counter, bound) = (inst.args[0], inst.args[1]);
        let position = self.body.blocks[self.header()].parameters.iter().position(|&parameter| parameter == counter)?;
        let [first, next] = [self.before, self.latch()?].map(|from| self.body.blocks[from].terminator.args()[position]);
        let (step, is_subtracted) = self.offset_from(next, counter)?;
        let goes_up = self.body.as_integer(step)? == if is_subtracted { -1 } else { 1 };
        if !(has_one_exit && goes_up && self.is_invariant(bound) && self.graph.loops[self.index].is_innermost) {
            return None;
        }
        let one = self.body.integer(1);
        let end = if comparison == Comparison::LessEqual { self.emit(ADD, &[bound, one], Rep::Integer) } else { bound };
        Some(Count { counter, first, end })
    }

    fn hoist(&mut self, guard: Value, count: Count, state: StateId) -> Option<()> {
        let check = self.body.insts
            [*self.body.insts[guard].args.first().filter(|_| *self.body.opcode(guard) == Opcode::Guard)?]
        .clone();
        if check.opcode != Opcode::Compare(Comparison::Below) || !self.is_invariant(check.args[1]) {
            return None;
        }
        let (index, length, zero) = (check.args[0], check.args[1], self.body.integer(0));
        let (offset, is_subtracted) =
            if index == count.counter { (zero, false) } else { self.offset_from(index, count.counter)? };
        let op = IntegerOp::Exact(if is_subtracted { Arithmetic::Subtract } else { Arithmetic::Add });
        let [lowest, past] =
            [count.first, count.end].map(|at| self.emit(Opcode::IntegerOp(op), &[at, offset], Rep::Integer));
        let [is_empty, starts_within, ends_within] = [[count.end, count.first], [zero, lowest], [past, length]]
            .map(|pair| self.emit(Opcode::Compare(Comparison::LessEqual), &pair, Rep::Boolean));
        let is_within = self.emit(Opcode::IntegerOp(IntegerOp::And), &[starts_within, ends_within], Rep::Boolean);
        let is_safe = self.emit(Opcode::IntegerOp(IntegerOp::Or), &[is_empty, is_within], Rep::Boolean);
        let hoisted = self.emit(Opcode::Guard, &[is_safe], Rep::Nothing);
        self.body.insts[hoisted].state = Some(state);
        // An index that is in bounds has not overflowed.
        if index != count.counter && self.homes[index] != Some(self.header()) {
            (self.body.insts[index].opcode, self.body.insts[index].state) = (Opcode::IntegerOp(op), None);
        }
        Some(())
    }
}
