//! Decides which functions and loops get optimised bodies, and in which order they may spend the budget.
//!
//! A function is hot if a loop, a recursion or a builtin can call it, directly or through others. Its
//! whole body is optimised. A function that is not hot runs in its baseline body, but for its loops.

use std::cmp::Reverse;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use ingot_ir::ops::{Function, FunctionId, Program};
use ingot_ir::ssa::Entry;

use crate::cfg::Cfg;
use crate::evidence::Evidence;
use crate::evidence::types::Kinds;
use crate::profile::Observations;
use crate::{Level, reach};

/// The ops that a default build optimises, before inlining.
const BUDGET: usize = 400_000;
/// Of which this many may be in functions of packages that nothing seems to use.
const DOUBTFUL_BUDGET: usize = 4_000;
/// The ops of loops that get a second optimised body, which the baseline body can enter after an exit.
const REENTRY_BUDGET: usize = 4_000;
/// Larger functions cost LLVM more time than they are likely to repay.
const MAX_FUNCTION: usize = 20_000;
/// With a profile: the ops that a function must have run to be optimised, and the calls for all of it to be.
const MIN_WORK: u64 = 500;
const MIN_CALLS: u64 = 4;
const MAX_HEAT: u8 = 4;
/// An op whose result is unknown has a general path, which takes as much code as this many others.
const VAGUE_WEIGHT: usize = 4;

pub struct Hotness {
    /// The bodies to build, the most promising first.
    pub bodies: Vec<(FunctionId, Entry)>,
    /// The functions that `--optimize-all` is taken to be the only reason to optimise.
    pub forced: EntitySet<FunctionId>,
    /// The ops in each function, weighed by the code that they take.
    pub sizes: SecondaryMap<FunctionId, usize>,
    /// The size of a function and all that it calls; `usize::MAX` if any of them loops or recurses.
    pub weights: SecondaryMap<FunctionId, usize>,
}

pub fn rank(
    program: &Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
    profile: &Observations,
    substitutes: &EntitySet<FunctionId>,
    level: Level,
) -> Hotness {
    let mut sizes = SecondaryMap::new();
    for (id, cfg) in cfgs {
        let ops = evidence.functions[id].iter().flat_map(|facts| facts.ops.values().flatten());
        sizes[id] = cfg.size + VAGUE_WEIGHT * ops.filter(|op| op.result.may_be(Kinds::UNKNOWN)).count();
    }
    let (weights, recursive) = weigh(&sizes, cfgs, evidence);
    let mut hotness = Hotness { bodies: Vec::new(), forced: EntitySet::new(), sizes, weights };
    if level == Level::Baseline {
        return hotness;
    }
    let (heat, used) = (heat(program, cfgs, evidence, &recursive), reach::likely_used(program, evidence));
    let candidate = |(id, function): (FunctionId, &Function)| {
        let (cfg, is_library) = (&cfgs[id], program.sources[function.source].is_library);
        let (is_forced, is_dependency) = (level == Level::All && !is_library, program.is_dependency(id));
        let depth = cfg.graph.loops.iter().map(|found| cfg.graph.loops_of(found.header).count()).max().unwrap_or(0);
        let work = profile.work(id, function);
        let is_doubtful = !is_forced && is_dependency && !used.contains(id) && work.is_none();
        let is_reached = evidence.functions[id].is_some() || (is_forced && evidence.made_at[id].is_some());
        // The library reaches its functions by name.
        let is_worthwhile = is_forced || (!(is_doubtful && is_library) && work.is_none_or(|work| work >= MIN_WORK));
        (is_reached && is_worthwhile && !substitutes.contains(id) && cfg.size <= MAX_FUNCTION).then(|| Candidate {
            density: Reverse(work.map(|work| work / cfg.size as u64)),
            is_doubtful,
            is_dependency,
            nesting: Reverse(usize::from(heat[id]) + depth),
            size: cfg.size,
            id,
            is_forced,
            is_hot: profile.count(id, Function::ENTRY).map_or(heat[id] > 0, |calls| calls >= MIN_CALLS),
        })
    };
    let mut candidates: Vec<_> = program.functions.iter().filter_map(candidate).collect();
    candidates.sort_unstable();
    let mut budgets = Budgets { first: if level == Level::All { usize::MAX } else { BUDGET }, reentry: REENTRY_BUDGET };
    for candidate in candidates {
        hotness.forced.extend((candidate.is_forced && candidate.nesting.0 < 2).then_some(candidate.id));
        let entries = budgets.grant(&candidate, &program.functions[candidate.id], &cfgs[candidate.id]);
        hotness.bodies.extend(entries.into_iter().map(|entry| (candidate.id, entry)));
    }
    hotness
}

/// A function that may get optimised bodies. The most promising is the least, by the fields in their order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// How often each of its ops has run on average, if a profile tells.
    density: Reverse<Option<u64>>,
    /// Whether it is part of a package, and nothing seems to use it.
    is_doubtful: bool,
    is_dependency: bool,
    /// How many loops enclose its innermost code, those of its callers included.
    nesting: Reverse<usize>,
    size: usize,
    id: FunctionId,
    is_forced: bool,
    is_hot: bool,
}

/// The ops that are left for the bodies that run first, and for those that are entered after an exit.
struct Budgets {
    first: usize,
    reentry: usize,
}

impl Budgets {
    /// The bodies that a function gets.
    fn grant(&mut self, candidate: &Candidate, function: &Function, cfg: &Cfg) -> Vec<Entry> {
        let spend = |budget: &mut usize, cost| budget.checked_sub(cost).map(|left| *budget = left).is_some();
        if candidate.is_doubtful {
            self.first = self.first.min(DOUBTFUL_BUDGET);
        }
        let is_wanted = candidate.is_forced || candidate.is_hot;
        if function.signature.kind.is_coroutine() {
            let is_granted = (is_wanted || !cfg.graph.loops.is_empty()) && spend(&mut self.first, cfg.size);
            return Vec::from_iter(is_granted.then_some(Entry::Coroutine));
        }
        let is_whole = is_wanted && spend(&mut self.first, cfg.size);
        let mut entries = Vec::from_iter(is_whole.then_some(Entry::Direct));
        if is_whole && candidate.is_dependency && !candidate.is_forced && candidate.density.0.is_none() {
            return entries;
        }
        for found in cfg.graph.loops.iter().filter(|found| found.parent.is_none()) {
            let size = found.blocks.iter().map(|&block| function.blocks[block].ops.len() + 1).sum();
            let is_granted = spend(if is_whole { &mut self.reentry } else { &mut self.first }, size);
            entries.extend(is_granted.then_some(Entry::Loop(found.header)));
        }
        entries
    }
}

fn callees(id: FunctionId, evidence: &Evidence) -> impl Iterator<Item = FunctionId> {
    evidence.functions[id].iter().flat_map(|facts| &facts.calls).map(|&(callee, _)| callee)
}

/// Returns the weights, and at least one function of each recursion.
fn weigh(
    sizes: &SecondaryMap<FunctionId, usize>,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
) -> (SecondaryMap<FunctionId, usize>, EntitySet<FunctionId>) {
    let mut weights = SecondaryMap::with_default(usize::MAX);
    let (mut seen, mut active, mut recursive) = (EntitySet::new(), EntitySet::new(), EntitySet::new());
    for root in cfgs.keys() {
        let mut stack = Vec::new();
        let mut next = Some(root);
        loop {
            match next {
                Some(id) if seen.insert(id) => {
                    active.insert(id);
                    stack.push((id, callees(id, evidence)));
                }
                Some(id) if active.contains(id) => _ = recursive.insert(id),
                Some(_) => {}
                None => {
                    let (id, _) = stack.pop().expect("a function's callees have run out");
                    active.remove(id);
                    if cfgs[id].graph.loops.is_empty() {
                        weights[id] =
                            callees(id, evidence).map(|callee| weights[callee]).fold(sizes[id], usize::saturating_add);
                    }
                }
            }
            let Some((_, remaining)) = stack.last_mut() else { break };
            next = remaining.next();
        }
    }
    (weights, recursive)
}

/// How many loops or recursions enclose the calls that lead to each function, at most.
fn heat(
    program: &Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
    recursive: &EntitySet<FunctionId>,
) -> SecondaryMap<FunctionId, u8> {
    let mut heat = SecondaryMap::<FunctionId, u8>::new();
    for (id, function) in &program.functions {
        let is_called_back = evidence.called_by_builtins.contains(id)
            || (evidence.called_by_unknown.contains(id) && !function.runs_once);
        heat[id] = if recursive.contains(id) { 2 } else { u8::from(is_called_back) };
    }
    let mut pending: Vec<_> = program.functions.keys().collect();
    while let Some(caller) = pending.pop() {
        for &(callee, block) in evidence.functions[caller].iter().flat_map(|facts| &facts.calls) {
            let reached =
                (usize::from(heat[caller]) + cfgs[caller].graph.loops_of(block).count()).min(MAX_HEAT.into()) as u8;
            if reached > heat[callee] {
                heat[callee] = reached;
                pending.push(callee);
            }
        }
    }
    heat
}
