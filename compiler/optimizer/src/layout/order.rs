//! The order in which an instance gets the keys that come after its first shape: those that its constructor adds on
//! branches, or leaves to other functions, as in `Parent.call(this)` or `this.reset()`. Objects that get their keys in
//! another order have no static shape.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use ingot_ir::ops::{BlockId, Function, FunctionId, Key, Op, Program, Terminator};
use ingot_ir::ssa::Point;

use crate::cfg::Cfg;
use crate::evidence::Evidence;
use crate::evidence::objects::ObjectId;
use crate::evidence::types::Type;
use crate::profile::Observations;

const MAX_DEPTH: usize = 8;
const MAX_KEYS: usize = 128;

/// What has been added to the object on the paths to some point.
#[derive(Clone, Default)]
pub struct Order {
    /// The keys that every path adds.
    pub certain: Vec<Key>,
    /// Whether some paths have added others after those.
    has_tail: bool,
    /// Whether some paths have those in another order, or others between them.
    pub is_broken: bool,
}

impl Order {
    pub fn new(
        constructor: FunctionId,
        object: ObjectId,
        program: &Program,
        cfgs: &PrimaryMap<FunctionId, Cfg>,
        evidence: &Evidence,
        profile: &Observations,
    ) -> Self {
        Walk { object, program, cfgs, evidence, profile, summaries: HashMap::default() }.function(constructor, 0)
    }

    fn add(&mut self, key: Key) {
        if !self.certain.contains(&key) && self.certain.len() < MAX_KEYS {
            self.is_broken |= self.has_tail;
            self.certain.push(key);
        }
    }

    fn append(&mut self, later: &Self) {
        later.certain.iter().for_each(|&key| self.add(key));
        self.has_tail |= later.has_tail;
        self.is_broken |= later.is_broken;
    }

    fn meet(&mut self, other: &Self) {
        let shared = self.certain.iter().zip(&other.certain).take_while(|(own, other)| own == other).count();
        self.has_tail |= other.has_tail || self.certain != other.certain;
        self.certain.retain(|key| other.certain.contains(key));
        self.is_broken |= other.is_broken || self.certain.len() > shared;
    }
}

struct Walk<'a> {
    object: ObjectId,
    program: &'a Program,
    cfgs: &'a PrimaryMap<FunctionId, Cfg>,
    profile: &'a Observations<'a>,
    evidence: &'a Evidence,
    summaries: HashMap<FunctionId, Order>,
}

impl Walk<'_> {
    fn includes_object(&self, ty: Type) -> bool {
        self.evidence.sets.members(ty).contains(&self.object)
    }

    /// The order at the return that has the most keys. The others are mostly guards, such as the one that adds a
    /// missing `new`.
    fn function(&mut self, id: FunctionId, depth: usize) -> Order {
        let mut parameters = self.evidence.interfaces[id].iter().flat_map(|interface| &interface.parameters);
        let is_given = parameters.any(|&cell| self.includes_object(self.evidence.ty(cell)));
        let Some(facts) = self.evidence.functions[id].as_ref().filter(|_| is_given && depth <= MAX_DEPTH) else {
            return Order::default();
        };
        if let Some(known) = self.summaries.get(&id) {
            return known.clone();
        }
        self.summaries.insert(id, Order::default());
        let Self { program, cfgs, profile, .. } = *self;
        let is_trained = profile.count(id, Function::ENTRY) > Some(0);
        let completes = |&&block: &&BlockId| {
            !cfgs[id].always_throws(block)
                && facts.entries[block].is_some()
                && !(is_trained && profile.count(id, block) == Some(0))
        };
        let (mut entering, mut returned) = (SecondaryMap::<BlockId, Option<Order>>::new(), Vec::new());
        entering[Function::ENTRY] = Some(Order::default());
        for &block in cfgs[id].graph.order.iter().filter(completes) {
            let Some(mut order) = entering[block].take() else { continue };
            self.block(&mut order, id, block, depth);
            let terminator = &program.functions[id].blocks[block].terminator.item;
            for next in terminator.successors() {
                entering[next].get_or_insert_with(|| order.clone()).meet(&order);
            }
            returned.extend(matches!(terminator, Terminator::Return(_)).then_some(order));
        }
        let mut most = returned.iter().max_by_key(|order| order.certain.len()).cloned().unwrap_or_default();
        most.is_broken |= returned.iter().any(|order| !most.certain.starts_with(&order.certain));
        self.summaries.insert(id, most.clone());
        most
    }

    fn block(&mut self, order: &mut Order, id: FunctionId, block: BlockId, depth: usize) {
        for (op, index) in self.program.functions[id].blocks[block].ops.iter().zip(0..) {
            let facts = self.evidence.at((id, Point { block, index }));
            facts.callee.inspect(|&callee| order.append(&self.function(callee, depth + 1)));
            if let Op::SetProperty { key, .. } | Op::DefineProperty { key, .. } = op.item
                && self.includes_object(Type { objects: facts.written, ..Type::NONE })
            {
                order.add(key);
            }
        }
    }
}
