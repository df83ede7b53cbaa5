//! Folds constants, and removes the instructions and guards that repeat a dominating one.
//!
//! The walk follows the dominator tree. Each class of memory has a version, which a store or a call
//! advances; a read repeats another only at the same version, and a store or an allocation counts as
//! a read of what it wrote. At a merge, whatever a path from the dominator may have written advances.
//! Guards and branches make their conditions known below them.

mod fold;

use std::hash::Hash;
use std::sync::Arc;

use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use ingot_ir::graph::Graph;
use ingot_ir::ssa::{Block, Body, IntegerOp, Location, Member, Opcode, Rep, Terminator, UnaryOp, Value, Width};
use smallvec::SmallVec;

use super::Shapes;
use super::rewrite::Replacements;

pub fn run(body: &mut Body, shapes: &Shapes) -> bool {
    let graph = body.graph();
    let mut writes = SecondaryMap::<Block, Vec<Option<Location>>>::new();
    for &block in &graph.order {
        let effects = body.blocks[block].insts.iter().map(|&value| body.opcode(value).effects());
        writes[block] = effects
            .filter(|effects| effects.clobbers || effects.writes.is_some())
            .map(|effects| effects.writes)
            .collect();
    }
    let (available, conditions, possible, versions, replacements) = Default::default();
    let mut walk = Walk { body, shapes, available, conditions, possible, versions, clock: 0, replacements };
    // Each with the sizes of the tables when its dominator ended, and what its one predecessor's branch says.
    let mut pending = vec![(Body::ENTRY, walk.marks(), None)];
    while let Some((block, marks, condition)) = pending.pop() {
        walk.restore(marks);
        walk.advance_at_merge(block, &graph, &writes);
        condition.into_iter().for_each(|(value, truth)| walk.learn(value, truth));
        walk.block(block);
        let condition = |child| match walk.body.blocks[block].terminator {
            Terminator::Branch { condition, then, otherwise } if child == then || child == otherwise => {
                Some((condition, child == then))
            }
            _ => None,
        };
        pending.extend(graph.children[block].iter().rev().map(|&child| (child, walk.marks(), condition(child))));
    }
    walk.replacements.apply(walk.body)
}

/// A map whose latest insertions can be undone.
struct Scoped<K, V> {
    map: HashMap<K, V>,
    log: Vec<(K, Option<V>)>,
}

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Self { map: HashMap::default(), log: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V> Scoped<K, V> {
    fn insert(&mut self, key: K, value: V) {
        let previous = self.map.insert(key.clone(), value);
        self.log.push((key, previous));
    }

    fn restore(&mut self, mark: usize) {
        for (key, previous) in self.log.drain(mark..).rev() {
            match previous {
                Some(value) => self.map.insert(key, value),
                None => self.map.remove(&key),
            };
        }
    }
}

/// An instruction, with the version of the memory that it reads.
type Expression = (Opcode, SmallVec<[Value; 2]>, Rep, u32);

struct Walk<'a> {
    body: &'a mut Body,
    shapes: &'a Shapes,
    available: Scoped<Expression, Value>,
    conditions: Scoped<Value, bool>,
    /// The ids that a shape can be.
    possible: Scoped<Value, Arc<[u32]>>,
    /// When each class of memory last changed. No class stands for all.
    versions: Scoped<Option<Location>, u32>,
    clock: u32,
    replacements: Replacements,
}

impl Walk<'_> {
    fn marks(&self) -> [usize; 4] {
        [self.available.log.len(), self.conditions.log.len(), self.possible.log.len(), self.versions.log.len()]
    }

    fn restore(&mut self, [available, conditions, possible, versions]: [usize; 4]) {
        self.available.restore(available);
        self.conditions.restore(conditions);
        self.possible.restore(possible);
        self.versions.restore(versions);
    }

    fn advance(&mut self, location: Option<Location>) {
        self.clock += 1;
        self.versions.insert(location, self.clock);
    }

    fn advance_at_merge(
        &mut self,
        block: Block,
        graph: &Graph<Block>,
        writes: &SecondaryMap<Block, Vec<Option<Location>>>,
    ) {
        let Some(dominator) = graph.dominator(block).filter(|_| graph.predecessors[block].len() > 1) else { return };
        let mut seen = EntitySet::new();
        seen.insert(dominator);
        let mut pending = graph.predecessors[block].to_vec();
        while let Some(between) = pending.pop() {
            if seen.insert(between) {
                if writes[between].contains(&None) {
                    return self.advance(None);
                }
                writes[between].iter().for_each(|&location| self.advance(location));
                pending.extend(&graph.predecessors[between]);
            }
        }
    }

    fn expression(&self, opcode: Opcode, args: &[Value], rep: Rep) -> Expression {
        let version = |location| self.versions.map.get(&location).copied().unwrap_or(0);
        let reads = opcode.effects().reads.filter(|&location| location != Location::Immutable);
        (opcode, args.into(), rep, reads.map_or(0, |location| version(None).max(version(Some(location)))))
    }

    /// Notes that reading `member` at `place` gives `value`.
    fn remember(&mut self, member: Member, place: &[Value], value: Value) {
        let opcode = if place.len() == 1 { Opcode::Load(member) } else { Opcode::LoadItem(member) };
        // What goes into a typed array does not come back the same.
        if member.location != Location::Scalars || member.width == Width::Word {
            self.available.insert(self.expression(opcode, place, self.body.rep(value)), value);
        }
    }

    fn truth(&self, condition: Value) -> Option<bool> {
        self.body.as_boolean(condition).or_else(|| self.conditions.map.get(&condition).copied())
    }

    fn learn(&mut self, condition: Value, truth: bool) {
        self.conditions.insert(condition, truth);
        let inst = self.body.insts[condition].clone();
        match (inst.opcode, truth) {
            (Opcode::Unary(UnaryOp::Not), _) => self.learn(inst.args[0], !truth),
            (Opcode::IntegerOp(IntegerOp::And), true) | (Opcode::IntegerOp(IntegerOp::Or), false) => {
                inst.args.into_iter().for_each(|arg| self.learn(arg, truth));
            }
            (Opcode::OneOf(ids), _) => match self.possible.map.get(&inst.args[0]) {
                Some(before) => self
                    .possible
                    .insert(inst.args[0], before.iter().copied().filter(|id| ids.contains(id) == truth).collect()),
                None if truth => self.possible.insert(inst.args[0], ids),
                None => {}
            },
            _ => {}
        }
    }

    fn block(&mut self, block: Block) {
        let mut kept = Vec::new();
        for value in std::mem::take(&mut self.body.blocks[block].insts) {
            let inst = &mut self.body.insts[value];
            inst.args.iter_mut().for_each(|arg| *arg = self.replacements.resolve(*arg));
            if inst.opcode == Opcode::Guard {
                let (condition, state) = (inst.args[0], inst.state);
                match (self.truth(condition), state) {
                    (Some(true), _) => continue,
                    (Some(false), Some(state)) => {
                        let data = &mut self.body.blocks[block];
                        (data.terminator, data.cold) = (Terminator::Exit(state), true);
                        break;
                    }
                    _ => self.learn(condition, true),
                }
            } else if let Some(same) = self.fold(value).or_else(|| self.look_up(value)) {
                self.replacements.insert(value, same);
                continue;
            }
            self.apply_effects(value);
            kept.push(value);
        }
        let data = &mut self.body.blocks[block];
        data.insts = kept;
        data.terminator.args_mut().iter_mut().for_each(|arg| *arg = self.replacements.resolve(*arg));
        if let Terminator::Branch { condition, then, otherwise } = data.terminator
            && let Some(truth) = self.truth(condition)
        {
            self.body.blocks[block].terminator = Terminator::Jump(if truth { then } else { otherwise }, Vec::new());
        }
    }

    /// The earlier value that an instruction repeats. If there is none, it becomes that for later ones.
    fn look_up(&mut self, value: Value) -> Option<Value> {
        let inst = &self.body.insts[value];
        if !inst.opcode.effects().repeatable {
            return None;
        }
        let expression = self.expression(inst.opcode.clone(), &inst.args, inst.rep);
        let Some(&earlier) = self.available.map.get(&expression) else {
            self.available.insert(expression, value);
            return None;
        };
        Some(self.truth(earlier).map_or(earlier, |truth| self.body.boolean(truth)))
    }

    fn apply_effects(&mut self, value: Value) {
        let inst = self.body.insts[value].clone();
        let effects = inst.opcode.effects();
        if effects.clobbers || effects.writes.is_some() {
            self.advance(effects.writes);
        }
        match (inst.opcode, inst.args.split_last()) {
            (Opcode::Store(member) | Opcode::StoreItem(member), Some((&stored, place))) => {
                self.remember(member, place, stored)
            }
            (Opcode::Allocate(allocation), _) => {
                let (shape, flags) =
                    (self.body.integer(allocation.shape().0.into()), self.body.integer(allocation.flags().into()));
                let members =
                    inst.args.iter().enumerate().map(|(index, &arg)| (allocation.member(index, self.shapes), arg));
                for (member, stored) in
                    members.chain([(Member::SHAPE, shape), (Member::KIND, shape), (Member::FLAGS, flags)])
                {
                    self.remember(member, &[value], stored);
                }
            }
            _ => {}
        }
    }
}
