//! Replacing values, for the passes that do.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use ingot_ir::ssa::{Body, StateId, Value};

/// Values that stand for others everywhere.
#[derive(Default)]
pub struct Replacements {
    by: SecondaryMap<Value, Option<Value>>,
    any: bool,
}

impl Replacements {
    pub fn insert(&mut self, old: Value, new: Value) {
        self.by[old] = Some(new);
        self.any = true;
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while let Some(next) = self.by[value] {
            value = next;
        }
        value
    }

    /// Rewrites all uses, and returns whether there was anything to replace.
    pub fn apply(&self, body: &mut Body) -> bool {
        if self.any {
            let args = body.insts.values_mut().flat_map(|inst| &mut inst.args);
            let terminators = body.blocks.values_mut().flat_map(|block| block.terminator.args_mut());
            let states = body.states.values_mut().flat_map(|state| state.values_mut());
            args.chain(terminators).chain(states).for_each(|value| *value = self.resolve(*value));
        }
        self.any
    }
}

/// Whether `value` is `cell`, or a removed allocation that holds it. `is_removed` tells those from real ones.
pub fn holds(body: &Body, value: Value, cell: Value, is_removed: &impl Fn(Value) -> bool) -> bool {
    value == cell
        || (body.as_allocation(value).is_some()
            && is_removed(value)
            && body.insts[value].args.iter().any(|&arg| holds(body, arg, cell, is_removed)))
}

pub fn state_holds(body: &Body, state: StateId, cell: Value, is_removed: &impl Fn(Value) -> bool) -> bool {
    body.states[state].values().any(|value| holds(body, value, cell, is_removed))
}

/// A copy of a state with `new` in place of `cell`, in the removed allocations that hold it too.
pub fn substitute(
    body: &mut Body,
    state: StateId,
    cell: Value,
    new: Value,
    is_removed: &impl Fn(Value) -> bool,
) -> StateId {
    fn copy(
        body: &mut Body,
        value: Value,
        cell: Value,
        copies: &mut HashMap<Value, Value>,
        is_removed: &impl Fn(Value) -> bool,
    ) -> Value {
        if let Some(&known) = copies.get(&value) {
            return known;
        }
        if !holds(body, value, cell, is_removed) {
            return value;
        }
        let mut inst = body.insts[value].clone();
        inst.args.iter_mut().for_each(|arg| *arg = copy(body, *arg, cell, copies, is_removed));
        *copies.entry(value).or_insert(body.insts.push(inst))
    }
    let (mut copied, mut copies) = (body.states[state].clone(), [(cell, new)].into_iter().collect());
    copied.values_mut().for_each(|value| *value = copy(body, *value, cell, &mut copies, is_removed));
    body.states.push(copied)
}
