//! Forking and merging paths, within an op or between blocks of ops.

use ingot_ir::ssa::{Block, Member, Rep, Terminator, Value};

use super::{Builder, Item};
use crate::evidence::types::{Kinds, Type};

/// A block that has no terminator yet, with the environment at its end.
pub(super) struct Path {
    pub block: Block,
    pub env: Vec<Item>,
}

/// Paths that are to merge, each with a result as the last item of its environment.
#[derive(Default)]
pub(super) struct Arrivals(Vec<Path>);

impl Arrivals {
    pub(super) fn results(&self) -> impl Iterator<Item = Item> {
        self.0.iter().filter_map(|path| path.env.last().copied())
    }
}

/// How often the way that a fork does not take at once is expected to be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Otherwise {
    Often,
    Rarely,
}

/// Shape ids, and what to do for them.
pub(super) type Cases<T> = Vec<(Vec<u32>, T)>;

/// Adds a shape to the case that has the same plan, or to a new one.
pub(super) fn add_case<T: PartialEq>(cases: &mut Cases<T>, id: u32, plan: T) {
    match cases.iter_mut().find(|(_, other)| *other == plan) {
        Some((ids, _)) => ids.push(id),
        None => cases.push((vec![id], plan)),
    }
}

/// One case for all the shapes.
pub(super) fn any_of<T>(cases: Cases<T>) -> Cases<()> {
    vec![(cases.into_iter().flat_map(|(ids, _)| ids).collect(), ())]
}

impl Builder<'_> {
    pub(super) fn is_cold(&self) -> bool {
        self.body.blocks[self.block].cold
    }

    pub(super) fn terminate(&mut self, terminator: Terminator) {
        self.body.blocks[self.block].terminator = terminator;
        self.die();
    }

    fn die(&mut self) {
        self.block = self.body.new_block(true);
        self.is_dead = true;
    }

    /// Sets the current path aside.
    pub(super) fn suspend_path(&mut self) -> Option<Path> {
        let path = (!self.is_dead).then(|| Path { block: self.block, env: self.env.clone() });
        self.die();
        path
    }

    pub(super) fn resume_path(&mut self, path: Option<Path>) {
        if let Some(path) = path {
            (self.block, self.env, self.is_dead) = (path.block, path.env, false);
        } else {
            self.die();
        }
    }

    /// Goes on where `condition` holds, and returns the path where it does not.
    pub(super) fn fork(&mut self, condition: Value, otherwise: Otherwise) -> Option<Path> {
        match self.body.as_boolean(condition) {
            _ if self.is_dead => None,
            Some(true) => None,
            Some(false) => self.suspend_path(),
            None => {
                let cold = self.is_cold();
                let (then, otherwise) =
                    (self.body.new_block(cold), self.body.new_block(cold || otherwise == Otherwise::Rarely));
                self.body.blocks[self.block].terminator = Terminator::Branch { condition, then, otherwise };
                self.block = then;
                Some(Path { block: otherwise, env: self.env.clone() })
            }
        }
    }

    pub(super) fn arrive(&mut self, arrivals: &mut Arrivals, result: Item) {
        self.arrive_from(arrivals, self.env.len(), result);
    }

    /// As [`Builder::arrive`], with only the first `registers` of the environment.
    pub(super) fn arrive_from(&mut self, arrivals: &mut Arrivals, registers: usize, result: Item) {
        if let Some(mut path) = self.suspend_path() {
            path.env.truncate(registers);
            path.env.push(result);
            arrivals.0.push(path);
        }
    }

    /// Goes on after the paths have merged, and returns their result.
    pub(super) fn join(&mut self, arrivals: Arrivals) -> Item {
        self.merge(arrivals.0);
        if self.is_dead { self.undefined() } else { self.env.pop().expect("each path has a result") }
    }

    /// `then` where `condition` holds, and `other` elsewhere.
    pub(super) fn choose(
        &mut self,
        condition: Value,
        otherwise: Otherwise,
        then: impl FnOnce(&mut Self) -> Item,
        other: impl FnOnce(&mut Self) -> Item,
    ) -> Item {
        let (mut arrivals, rest) = (Arrivals::default(), self.fork(condition, otherwise));
        if !self.is_dead {
            let result = then(self);
            self.arrive(&mut arrivals, result);
        }
        self.finish_with(arrivals, vec![rest], other)
    }

    /// As [`Builder::choose`], for a value in `rep` that no register will hold as it is.
    pub(super) fn choose_value(
        &mut self,
        (condition, otherwise, rep): (Value, Otherwise, Rep),
        then: impl FnOnce(&mut Self) -> Value,
        other: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let untyped = |value| Item { value, ty: Type::NONE };
        let chosen =
            self.choose(condition, otherwise, |builder| untyped(then(builder)), |builder| untyped(other(builder)));
        if self.is_dead { self.placeholder(rep) } else { chosen.value }
    }

    /// Merges `others`, runs `work` on them, and joins the outcome with `arrivals`.
    pub(super) fn finish_with(
        &mut self,
        mut arrivals: Arrivals,
        others: Vec<Option<Path>>,
        work: impl FnOnce(&mut Self) -> Item,
    ) -> Item {
        self.merge(others.into_iter().flatten().collect());
        if !self.is_dead {
            let result = work(self);
            self.arrive(&mut arrivals, result);
        }
        self.join(arrivals)
    }

    /// Does what the shape of `receiver` calls for.
    ///
    /// If `general` is `None`, any other value exits. Otherwise it gets `fallback`, as often as `general` says;
    /// and so do the paths that `each` adds to its last argument.
    pub(super) fn dispatch<T>(
        &mut self,
        receiver: Value,
        cases: &Cases<T>,
        general: Option<Otherwise>,
        mut each: impl FnMut(&mut Self, &[u32], &T, &mut Vec<Option<Path>>) -> Item,
        fallback: impl FnOnce(&mut Self) -> Item,
    ) -> Item {
        if cases.is_empty() {
            return fallback(self);
        }
        let is_pointer = self.is_pointer(receiver);
        let mut others = vec![self.require(is_pointer, general)];
        let shape = self.load(Member::SHAPE, receiver, Rep::Integer);
        let mut arrivals = Arrivals::default();
        for (index, (ids, plan)) in cases.iter().enumerate() {
            let matches = self.one_of(shape, ids);
            let rest = self.require(matches, if index + 1 == cases.len() { general } else { Some(Otherwise::Often) });
            let result = each(self, ids, plan, &mut others);
            self.arrive(&mut arrivals, result);
            self.resume_path(rest);
        }
        others.push(self.suspend_path());
        self.finish_with(arrivals, others, fallback)
    }

    /// A guard if `general` is `None`, and otherwise a fork.
    pub(super) fn require(&mut self, condition: Value, general: Option<Otherwise>) -> Option<Path> {
        match general {
            Some(otherwise) => self.fork(condition, otherwise),
            None => {
                self.guard(condition);
                None
            }
        }
    }

    /// As [`Builder::require`], for a condition that rarely fails even where there is a general path.
    pub(super) fn expect(&mut self, condition: Value, general: Option<Otherwise>, others: &mut Vec<Option<Path>>) {
        others.push(self.require(condition, general.map(|_| Otherwise::Rarely)));
    }

    /// Goes on from all of `paths`, whose environments have one length.
    pub(super) fn merge(&mut self, mut paths: Vec<Path>) {
        if paths.len() <= 1 {
            return self.resume_path(paths.pop());
        }
        let target = self.body.new_block(paths.iter().all(|path| self.body.blocks[path.block].cold));
        let (blocks, args) = paths.iter().map(|path| (path.block, Vec::new())).unzip();
        let mut merge = Merge { target, blocks, args, done: Vec::new() };
        let mut env = Vec::with_capacity(paths[0].env.len());
        self.is_dead = false;
        for index in 0..paths[0].env.len() {
            let first = paths[0].env[index];
            if paths.iter().all(|path| path.env[index] == first) {
                env.push(first);
                continue;
            }
            let values: Vec<_> = paths.iter().map(|path| path.env[index].value).collect();
            let ty = paths.iter().fold(Type::NONE, |ty, path| self.known.evidence.sets.join(ty, path.env[index].ty));
            env.push(Item { value: self.merge_values(&mut merge, values, ty), ty });
        }
        for (block, args) in merge.blocks.into_iter().zip(merge.args) {
            self.body.blocks[block].terminator = Terminator::Jump(merge.target, args);
        }
        (self.block, self.env) = (merge.target, env);
    }

    fn merge_values(&mut self, merge: &mut Merge, values: Vec<Value>, ty: Type) -> Value {
        if values.iter().all(|&value| value == values[0]) {
            return values[0];
        }
        if let Some(&(_, merged)) = merge.done.iter().find(|(other, _)| *other == values) {
            return merged;
        }
        let merged = if values.iter().any(|&value| self.unfinished(value).is_some()) {
            self.merge_unfinished(merge, &values)
        } else {
            let reps: Vec<_> = values.iter().map(|&value| self.body.rep(value)).collect();
            let rep = match reps[0] {
                rep if reps.iter().all(|&other| other == rep) => rep,
                _ if reps.iter().all(|rep| matches!(rep, Rep::Integer | Rep::Float)) => Rep::Float,
                _ => Rep::Tagged,
            };
            let has_float =
                |&value: &Value| self.body.rep(value) == Rep::Float || self.likely_numbers.contains_key(&value);
            let is_likely = rep == Rep::Tagged && self.is_likely_float(ty) && values.iter().any(has_float);
            for (index, &value) in values.iter().enumerate() {
                self.block = merge.blocks[index];
                if is_likely {
                    merge.args[index].extend(self.split(value).values());
                } else {
                    merge.args[index].push(self.convert(value, rep));
                }
            }
            if is_likely { self.likely_parameter(merge.target) } else { self.body.new_parameter(merge.target, rep) }
        };
        merge.done.push((values, merged));
        merged
    }

    /// Objects under construction merge field by field. [`Builder::agree_on_unfinished`] has made sure that they can.
    fn merge_unfinished(&mut self, merge: &mut Merge, values: &[Value]) -> Value {
        let shape = self.unfinished(values[0]).expect("the object is unfinished on every path");
        let fields: Vec<_> = (0..self.body.insts[values[0]].args.len())
            .map(|index| {
                let field = values.iter().map(|&value| self.body.insts[value].args[index]).collect();
                self.merge_values(merge, field, Type::NONE)
            })
            .collect();
        self.snapshot(shape, &fields)
    }

    /// The part of a receiver's type that has one of these shapes.
    pub(super) fn with_shapes(&self, ty: Type, ids: &[u32]) -> Type {
        let has = |&object: &_| {
            self.known.layouts.shapes_of(object).0.iter().any(|&shape| ids.contains(&ingot_ir::shape_id(shape).0))
        };
        let members: Vec<_> = self.known.evidence.sets.members(ty).iter().copied().filter(has).collect();
        if members.is_empty() { ty } else { self.known.evidence.sets.of(&members).with(ty.kinds & Kinds::UNKNOWN) }
    }
}

struct Merge {
    target: Block,
    blocks: Vec<Block>,
    args: Vec<Vec<Value>>,
    /// What each combination of values has merged into, so that registers that agree share a parameter.
    done: Vec<(Vec<Value>, Value)>,
}
