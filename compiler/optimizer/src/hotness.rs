//! Decides which functions and loops get optimised bodies, and in which order they may spend the budget.
//!
//! A function is hot if a loop, a recursion or a builtin can call it, directly or through others. Its
//! whole body is optimised. A function that is not hot runs in its baseline body, but for its loops.

use std::cmp::Reverse;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use ingot_ir::ops::{Function, FunctionId, Program};
use ingot_ir::ssa::Entry;

use crate::Level;
use crate::cfg::Cfg;
use crate::evidence::Evidence;
use crate::evidence::types::Kinds;
use crate::profile::Observations;
use crate::reach;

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
    let heat = heat(program, cfgs, evidence, &recursive);
    let is_library = |id: FunctionId| program.sources[program.functions[id].source].is_library;
    let is_forced = |id| level == Level::All && !is_library(id);
    let is_candidate = |&id: &FunctionId| {
        let is_reached = evidence.functions[id].is_some() || (is_forced(id) && evidence.made_at[id].is_some());
        level != Level::Baseline && is_reached && !substitutes.contains(id) && cfgs[id].size <= MAX_FUNCTION
    };
    let mut candidates: Vec<_> = program.functions.keys().filter(is_candidate).collect();
    let depth = |id: FunctionId| {
        cfgs[id].graph.loops.iter().map(|found| cfgs[id].graph.loops_of(found.header).count()).max().unwrap_or(0)
    };
    let work = |id: FunctionId| {
        let blocks = program.functions[id].blocks.iter();
        let each =
            blocks.map(|(block, data)| Some(profile.count(id, block)?.saturating_mul(data.ops.len() as u64 + 1)));
        each.reduce(|sum, more| Some(sum?.saturating_add(more?))).flatten()
    };
    let used = reach::likely_used(program, evidence);
    let is_doubtful = |id| !is_forced(id) && program.is_dependency(id) && !used.contains(id) && work(id).is_none();
    // The library reaches its functions by name.
    candidates.retain(|&id| !(is_doubtful(id) && is_library(id)));
    candidates.retain(|&id| is_forced(id) || work(id).is_none_or(|work| work >= MIN_WORK));
    candidates.sort_by_cached_key(|&id| {
        let density = work(id).map(|work| work / cfgs[id].size as u64);
        (
            Reverse(density),
            is_doubtful(id),
            program.is_dependency(id),
            Reverse(usize::from(heat[id]) + depth(id)),
            cfgs[id].size,
        )
    });

    let (mut budget, mut reentry_budget) = (if level == Level::All { usize::MAX } else { BUDGET }, REENTRY_BUDGET);
    let spend = |budget: &mut usize, cost| budget.checked_sub(cost).map(|left| *budget = left).is_some();
    let (mut bodies, mut forced) = (Vec::new(), EntitySet::new());
    for id in candidates {
        forced.extend((is_forced(id) && usize::from(heat[id]) + depth(id) < 2).then_some(id));
        if is_doubtful(id) {
            budget = budget.min(DOUBTFUL_BUDGET);
        }
        let (function, graph) = (&program.functions[id], &cfgs[id].graph);
        let is_coroutine = function.signature.kind.is_coroutine();
        let has_loop = !graph.loops.is_empty();
        let is_hot = profile.count(id, Function::ENTRY).map_or(heat[id] > 0, |calls| calls >= MIN_CALLS);
        let is_whole = (is_forced(id) || is_hot || (is_coroutine && has_loop)) && spend(&mut budget, cfgs[id].size);
        if is_whole {
            bodies.push((id, if is_coroutine { Entry::Coroutine } else { Entry::Direct }));
        }
        for found in graph.loops.iter().filter(|found| found.parent.is_none() && !is_coroutine) {
            let size = found.blocks.iter().map(|&block| function.blocks[block].ops.len() + 1).sum();
            let is_needless = is_whole && program.is_dependency(id) && !is_forced(id) && work(id).is_none();
            if !is_needless && spend(if is_whole { &mut reentry_budget } else { &mut budget }, size) {
                bodies.push((id, Entry::Loop(found.header)));
            }
        }
    }
    Hotness { bodies, forced, sizes, weights }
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
