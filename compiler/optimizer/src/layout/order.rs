//! The order in which an instance gets the keys that its constructor leaves to other functions, as in
//! `Parent.call(this)` or `this.reset()`. Objects that get their keys in another order have no static shape.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use indexmap::IndexSet;
use ingot_ir::ops::{Function, FunctionId, Key, Op, Program, Terminator};
use ingot_ir::ssa::Point;

use crate::cfg::Cfg;
use crate::evidence::Evidence;
use crate::evidence::objects::ObjectId;
use crate::evidence::types::Type;

const MAX_DEPTH: usize = 8;

/// The keys that `constructor` and its callees give `object` on every path, in order.
pub fn certain_keys(
    constructor: FunctionId,
    object: ObjectId,
    program: &Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
) -> IndexSet<Key> {
    let mut walk = Walk { object, program, cfgs, evidence, seen: EntitySet::new(), keys: IndexSet::new() };
    walk.function(constructor, 0);
    walk.keys
}

struct Walk<'a> {
    object: ObjectId,
    program: &'a Program,
    cfgs: &'a PrimaryMap<FunctionId, Cfg>,
    evidence: &'a Evidence,
    seen: EntitySet<FunctionId>,
    keys: IndexSet<Key>,
}

impl Walk<'_> {
    fn includes_object(&self, ty: Type) -> bool {
        self.evidence.sets.members(ty).contains(&self.object)
    }

    fn function(&mut self, id: FunctionId, depth: usize) {
        let mut parameters = self.evidence.interfaces[id].iter().flat_map(|interface| &interface.parameters);
        let is_given = parameters.any(|&cell| self.includes_object(self.evidence.ty(cell)));
        if !is_given || depth > MAX_DEPTH || !self.seen.insert(id) {
            return;
        }
        let (function, graph) = (&self.program.functions[id], &self.cfgs[id].graph);
        let returns = |&block: &_| matches!(function.blocks[block].terminator.item, Terminator::Return(_));
        // The ops that run on every path to the end of each block.
        let mut extents = SecondaryMap::<_, usize>::new();
        for &block in &graph.order {
            let before = graph.dominator(block).map_or(0, |dominator| extents[dominator]);
            extents[block] = before + function.blocks[block].ops.len();
        }
        // The others are mostly guards, such as the one that adds a missing `new`.
        let last = graph.order.iter().copied().filter(returns).max_by_key(|&block| extents[block]);
        for &block in graph.order.iter().filter(|&&block| graph.dominates(block, last.unwrap_or(Function::ENTRY))) {
            for (op, index) in function.blocks[block].ops.iter().zip(0..) {
                let facts = self.evidence.at((id, Point { block, index }));
                facts.callee.inspect(|&callee| self.function(callee, depth + 1));
                if let Op::SetProperty { key, .. } | Op::DefineProperty { key, .. } = op.item
                    && self.includes_object(Type { objects: facts.written, ..Type::NONE })
                {
                    self.keys.insert(key);
                }
            }
        }
    }
}
