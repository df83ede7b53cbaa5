//! Definite assignment: which keys a constructor gives `this` before anything else can see it.
//!
//! Keys count only where they are added on every path, in one order. The object is finished at the
//! first op that may expose it, or else when the outermost constructor returns; until then optimised
//! code keeps its fields in registers. A field that is declared without a value is `undefined` at first,
//! but that does not decide its representation if it is assigned before it is read or exposed.

use cranelift_entity::SecondaryMap;
use ingot_abi::frame::FunctionKind;
use ingot_ir::ops::{BlockId, Function, Key, Op, Operand, Reg, RuntimeOp, Terminator};
use ingot_ir::ssa::Point;

use crate::cfg::{Cfg, Registers};

#[derive(Clone, Debug, Default)]
pub struct Construction {
    /// The keys that the constructor adds, and where.
    pub keys: Vec<(Key, Point)>,
    /// The later stores to those keys, while the object is unfinished.
    pub assignments: Vec<Point>,
    /// The definitions whose `undefined` nothing can see.
    pub overwritten: Vec<Point>,
    /// The keys whose `undefined` may be seen.
    pub left_undefined: Vec<Key>,
    /// Where the object must be finished, and a register that holds it there.
    pub finish: Option<(Point, Reg)>,
    /// The `super(...)` of a derived constructor.
    pub super_call: Option<Point>,
}

/// What is known of the rest of the class.
pub struct Surroundings<'a> {
    /// The keys that the object has when this constructor gets it.
    pub inherited: &'a [Key],
    /// Whether assigning to a key adds it, with no setter in the way.
    pub is_plain: &'a dyn Fn(Key) -> bool,
    /// Whether reading a key that the object lacks is taken to be harmless.
    pub optimistic: bool,
}

#[derive(Clone, Default)]
struct State {
    /// The registers that hold the object.
    aliases: Registers,
    /// The keys that hold the `undefined` of their declaration.
    unset: Vec<Key>,
}

impl State {
    fn holds(&self, operand: Operand) -> bool {
        operand.register().is_some_and(|register| self.aliases.contains(register))
    }
}

impl Construction {
    /// The analysis before the class's parent is known.
    pub fn guess(function: &Function, cfg: &Cfg) -> Self {
        Self::new(function, cfg, &Surroundings { inherited: &[], is_plain: &|_| true, optimistic: true })
    }

    pub fn new(function: &Function, cfg: &Cfg, surroundings: &Surroundings) -> Self {
        let graph = &cfg.graph;
        let returns = graph
            .order
            .iter()
            .copied()
            .filter(|&id| matches!(function.blocks[id].terminator.item, Terminator::Return(_)));
        let Some(last_common) = returns.reduce(|a, b| graph.common_dominator(a, b)) else { return Self::default() };
        let mut walk = Walk { found: Self::default(), surroundings, declared: Vec::new() };
        let mut entries = SecondaryMap::<BlockId, State>::new();
        if function.signature.kind != FunctionKind::DerivedConstructor {
            entries[Function::ENTRY].aliases.insert(Reg::THIS);
        }
        // The end of the latest block that every path passes.
        let mut certain = (Point::start(Function::ENTRY), entries[Function::ENTRY].clone());
        for &id in graph.order.iter().filter(|&&id| !cfg.always_throws(id)) {
            let (block, mut state) = (&function.blocks[id], entries[id].clone());
            let has_object = state.aliases.iter().next().is_some();
            if has_object
                && (graph.loop_of(id).is_some() || block.handler.is_some_and(|handler| !cfg.always_throws(handler)))
            {
                return walk.finish_at(certain.0, &certain.1);
            }
            let is_certain = graph.dominates(id, last_common) && graph.loop_of(id).is_none();
            for (op, index) in block.ops.iter().zip(0..) {
                let point = Point { block: id, index };
                if !walk.op(&op.item, point, is_certain, &mut state) {
                    return if is_certain {
                        walk.finish_at(point, &state)
                    } else {
                        walk.finish_at(certain.0, &certain.1)
                    };
                }
            }
            if matches!(block.terminator.item, Terminator::Return(_)) {
                walk.found.left_undefined.extend(&state.unset);
            }
            for next in block.terminator.item.successors() {
                entries[next].aliases.add_all(&state.aliases);
                let new: Vec<_> =
                    state.unset.iter().filter(|key| !entries[next].unset.contains(key)).copied().collect();
                entries[next].unset.extend(new);
            }
            if is_certain {
                certain = (Point { block: id, index: block.ops.len() as u32 }, state);
            }
        }
        walk.conclude()
    }
}

struct Walk<'a> {
    found: Construction,
    surroundings: &'a Surroundings<'a>,
    /// The fields declared without a value.
    declared: Vec<(Key, Point)>,
}

impl Walk<'_> {
    fn has(&self, key: Key) -> bool {
        self.surroundings.inherited.contains(&key) || self.found.keys.iter().any(|&(other, _)| other == key)
    }

    /// Returns whether the object stays unfinished through the op.
    fn op(&mut self, op: &Op, point: Point, is_certain: bool, state: &mut State) -> bool {
        let mut is_alias = false;
        match *op {
            Op::Move { src, .. } => is_alias = state.holds(src),
            Op::Runtime { op: RuntimeOp::SloppyThis, ref args, .. } => is_alias = state.holds(args[0]),
            Op::Construct { new_target: Operand::Reg(Reg::NEW_TARGET), .. }
            | Op::Runtime { op: RuntimeOp::ConstructList, .. }
                if op.operands()[1] == Reg::NEW_TARGET.into() && op.operands()[0] != op.operands()[1] =>
            {
                if !is_certain || self.found.super_call.replace(point).is_some() {
                    self.found.super_call = None;
                    return false;
                }
                is_alias = true;
            }
            Op::CheckInitialized { .. } | Op::Annotate { .. } | Op::Runtime { op: RuntimeOp::IsObject, .. } => {}
            Op::GetProperty { object, key, .. } if state.holds(object) => {
                if !self.has(key) && !self.surroundings.optimistic {
                    return false;
                }
                self.found.left_undefined.extend(state.unset.iter().find(|&&unset| unset == key));
            }
            Op::SetProperty { object, key, value, .. } | Op::DefineProperty { object, key, value }
                if state.holds(object) && !state.holds(value) =>
            {
                let defines = matches!(op, Op::DefineProperty { .. });
                if self.has(key) && !(defines && matches!(key, Key::Private(_))) {
                    self.found.assignments.push(point);
                    state.unset.retain(|&unset| unset != key);
                } else if is_certain
                    && !self.has(key)
                    && (defines || (matches!(key, Key::Name(_)) && (self.surroundings.is_plain)(key)))
                {
                    self.found.keys.push((key, point));
                } else {
                    return false;
                }
                if defines && value == Operand::UNDEFINED {
                    self.declared.push((key, point));
                    state.unset.push(key);
                }
            }
            _ if op.operands().iter().any(|&operand| state.holds(operand)) => return false,
            _ => {}
        }
        op.written().for_each(|register| state.aliases.remove(register));
        state.aliases.extend(op.result().filter(|_| is_alias));
        true
    }

    fn finish_at(mut self, point: Point, state: &State) -> Construction {
        self.found.finish = state.aliases.iter().next().map(|register| (point, register));
        self.found.left_undefined.extend(&state.unset);
        self.conclude()
    }

    fn conclude(mut self) -> Construction {
        let unseen = self.declared.iter().filter(|(key, _)| !self.found.left_undefined.contains(key));
        self.found.overwritten = unseen.map(|&(_, point)| point).collect();
        self.found
    }
}
