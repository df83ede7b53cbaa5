//! Copying a region of blocks, and mending SSA afterwards.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use ingot_ir::graph::Graph;
use ingot_ir::ssa::{Block, Body, Member, Opcode, StateId, Terminator, Value};

/// Adds empty blocks to a region, so that only jumps leave it.
pub fn leave_by_jumps(body: &mut Body, region: &mut Vec<Block>) {
    for index in 0..region.len() {
        let mut terminator = body.blocks[region[index]].terminator.clone();
        if matches!(terminator, Terminator::Jump(..)) {
            continue;
        }
        for next in terminator.successors() {
            if !region.contains(&next) {
                let between = body.new_block(body.blocks[next].cold);
                body.blocks[between].terminator = Terminator::Jump(next, Vec::new());
                retarget(&mut terminator, |target| if target == next { between } else { target });
                region.push(between);
            }
        }
        body.blocks[region[index]].terminator = terminator;
    }
}

fn retarget(terminator: &mut Terminator, to: impl Fn(Block) -> Block) {
    match terminator {
        Terminator::Jump(target, _) => *target = to(*target),
        Terminator::Branch { then, otherwise, .. } => (*then, *otherwise) = (to(*then), to(*otherwise)),
        Terminator::Switch { cases, default, .. } => {
            cases.iter_mut().map(|(_, target)| target).chain([default]).for_each(|target| *target = to(*target));
        }
        _ => {}
    }
}

/// A copy of a region, whose first block dominates the others.
pub struct Copy {
    blocks: HashMap<Block, Block>,
    values: HashMap<Value, Value>,
}

impl Copy {
    pub fn of(body: &mut Body, region: &[Block]) -> Self {
        let placed = homes(body);
        let mut copy = Self { blocks: HashMap::default(), values: HashMap::default() };
        for &block in region {
            let mut data = body.blocks[block].clone();
            for value in data.parameters.iter_mut().chain(&mut data.insts) {
                let new = body.insts.push(body.insts[*value].clone());
                body.origins[new] = body.origins[*value];
                copy.values.insert(std::mem::replace(value, new), new);
            }
            copy.blocks.insert(block, body.blocks.push(data));
        }
        for block in region.iter().map(|&block| copy.block(block)) {
            retarget(&mut body.blocks[block].terminator, |target| copy.block(target));
            rewrite_uses(body, block, &placed, &mut |_, value, _| copy.values.get(&value).copied().unwrap_or(value));
        }
        copy
    }

    /// The copy of a block of the region. Any other block stands for itself.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

type Homes = SecondaryMap<Value, Option<Block>>;

/// Of blocks that nothing reaches too.
fn homes(body: &Body) -> Homes {
    let mut homes = Homes::new();
    for (block, data) in &body.blocks {
        data.parameters.iter().chain(&data.insts).for_each(|&value| homes[value] = Some(block));
    }
    homes
}

/// Gives what to use for a value that has a home. It may add instructions that are to come before the use.
type Lookup<'a> = dyn FnMut(&mut Body, Value, &mut Vec<Value>) -> Value + 'a;

/// Rewrites the uses in a block. Its states and their deferred values are copied, since others may share them.
fn rewrite_uses(body: &mut Body, block: Block, homes: &Homes, look_up: &mut Lookup) {
    let mut rewriter = Rewriter { homes, look_up, insts: Vec::new() };
    for value in body.blocks[block].insts.clone() {
        for index in 0..body.insts[value].args.len() {
            body.insts[value].args[index] =
                rewriter.value(body, body.insts[value].args[index], &mut HashMap::default());
        }
        body.insts[value].state = body.insts[value].state.map(|state| rewriter.state(body, state));
        rewriter.insts.push(value);
    }
    // A lookup may give a jump more arguments, which need no rewriting.
    for index in 0..body.blocks[block].terminator.args().len() {
        let arg = rewriter.value(body, body.blocks[block].terminator.args()[index], &mut HashMap::default());
        body.blocks[block].terminator.args_mut()[index] = arg;
    }
    if let Some(state) = body.blocks[block].terminator.state().map(|state| rewriter.state(body, state)) {
        body.blocks[block].terminator.state_mut().into_iter().for_each(|old| *old = state);
    }
    body.blocks[block].insts = rewriter.insts;
}

struct Rewriter<'a, 'b> {
    homes: &'a Homes,
    look_up: &'a mut Lookup<'b>,
    insts: Vec<Value>,
}

impl Rewriter<'_, '_> {
    /// `deferred` keeps one copy of each cell that a state rebuilds.
    fn value(&mut self, body: &mut Body, value: Value, deferred: &mut HashMap<Value, Value>) -> Value {
        if self.homes[value].is_some() {
            return (self.look_up)(body, value, &mut self.insts);
        }
        if let Some(&known) = deferred.get(&value) {
            return known;
        }
        let mut inst = body.insts[value].clone();
        inst.args.iter_mut().for_each(|arg| *arg = self.value(body, *arg, deferred));
        let new = if inst.args == body.insts[value].args { value } else { body.insts.push(inst) };
        *deferred.entry(value).or_insert(new)
    }

    fn state(&mut self, body: &mut Body, state: StateId) -> StateId {
        let (mut new, mut deferred) = (body.states[state].clone(), HashMap::default());
        new.values_mut().for_each(|value| *value = self.value(body, *value, &mut deferred));
        if new == body.states[state] { state } else { body.states.push(new) }
    }
}

/// Has the blocks outside the copies use whichever definition of each value of the region reaches them.
pub fn merge_definitions(body: &mut Body, region: &[Block], copies: &[Copy]) {
    let (graph, homes) = (body.graph(), homes(body));
    let copied = &copies[0].values;
    let data_loads = copied.keys().filter(|&&value| *body.opcode(value) == Opcode::Load(Member::TYPED_DATA));
    let arrays = data_loads.map(|&load| (load, body.insts[load].args[0])).collect();
    let mut reaching = Reaching { graph: &graph, homes: &homes, copied, arrays, at_end: HashMap::default() };
    for &block in region {
        for &value in body.blocks[block].parameters.iter().chain(&body.blocks[block].insts) {
            reaching.at_end.insert((value, block), value);
            reaching.at_end.extend(copies.iter().map(|copy| ((value, copy.block(block)), copy.values[&value])));
        }
    }
    let is_copy = |block: Block| copies.iter().any(|copy| copy.blocks.values().any(|&other| other == block));
    let first = graph.rank(copies[0].block(region[0]));
    for &block in graph.order[first..].iter().filter(|&&block| !is_copy(block)) {
        rewrite_uses(body, block, &homes, &mut |body, value, before| reaching.for_use(body, value, block, before));
    }
}

struct Reaching<'a> {
    graph: &'a Graph<Block>,
    homes: &'a Homes,
    copied: &'a HashMap<Value, Value>,
    /// The typed array of each load of its data, as it was before the load's own block was rewritten.
    arrays: HashMap<Value, Value>,
    at_end: HashMap<(Value, Block), Value>,
}

impl Reaching<'_> {
    fn for_use(&mut self, body: &mut Body, value: Value, block: Block, before: &mut Vec<Value>) -> Value {
        if !self.copied.contains_key(&value) || self.homes[value] == Some(block) {
            return value;
        }
        // The typed array is kept alive through this load, so it must not go through a merge.
        if let Some(&array) = self.arrays.get(&value) {
            let array = self.for_use(body, array, block, before);
            before.push(body.new_inst(Opcode::Load(Member::TYPED_DATA), &[array], body.rep(value)));
            return before[before.len() - 1];
        }
        self.find(body, value, block)
    }

    fn find(&mut self, body: &mut Body, value: Value, block: Block) -> Value {
        if let Some(&found) = self.at_end.get(&(value, block)) {
            return found;
        }
        let predecessors = &self.graph.predecessors[block];
        if let [only] = predecessors[..] {
            let found = self.find(body, value, only);
            return *self.at_end.entry((value, block)).or_insert(found);
        }
        let parameter = body.new_parameter(block, body.rep(value));
        self.at_end.insert((value, block), parameter);
        for &from in predecessors {
            let found = self.find(body, value, from);
            let Terminator::Jump(_, args) = &mut body.blocks[from].terminator else { unreachable!("only jumps merge") };
            args.push(found);
        }
        parameter
    }
}
