//! Profiles: how functions and their sites are known from one build to the next, and what was seen of them.

mod instrument;

use std::hash::Hash;

use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use ingot_abi::frame::FIRST_PARAMETER;
use ingot_ir::ops::{BlockId, Function, FunctionId, Key, Op, Program, Reg, Terminator};
use ingot_ir::ssa::Point;
use ingot_profile::{Fingerprint, Kind, Profile};
use xxhash_rust::xxh3::Xxh3Default;

pub use self::instrument::instrument;
use crate::prelude::Site;

/// A block that never ran is left to the baseline body if the branch to it was passed this often.
const ENOUGH_SAMPLES: u64 = 100;
/// A block is cold if it runs less often than this fraction of its function's calls.
const COLD_DIVISOR: u64 = 200;

/// Absent for the copies of the prelude, which only optimised bodies run.
pub type Fingerprints = SecondaryMap<FunctionId, Option<Fingerprint>>;

/// A fingerprint covers a function's name, and its ops with their keys, but no constant, position or other function.
pub fn fingerprints(program: &Program, copies: &EntitySet<FunctionId>) -> Fingerprints {
    let (mut fingerprints, mut twins) = (Fingerprints::new(), HashMap::<u64, u64>::default());
    for (id, function) in program.functions.iter().filter(|&(id, _)| !copies.contains(id)) {
        let mut hasher = Xxh3Default::new();
        // The folders above a file depend on where the build is started.
        let file = program.sources[function.source].name.rsplit('/').next();
        (file, &program.strings[function.name], &function.label, function.signature.parameters).hash(&mut hasher);
        for block in function.blocks.values() {
            for op in &block.ops {
                match op.item {
                    Op::Runtime { op, .. } => op.row().name.hash(&mut hasher),
                    Op::GetProperty { key: Key::Name(name), .. } | Op::SetProperty { key: Key::Name(name), .. } => {
                        program.strings[name].hash(&mut hasher)
                    }
                    _ => op.item.result().is_some().hash(&mut hasher),
                }
            }
            block.terminator.item.successors().hash(&mut hasher);
        }
        let rank = twins.entry(hasher.digest()).or_default();
        rank.hash(&mut hasher);
        *rank += 1;
        fingerprints[id] = Some(hasher.digest() >> 16);
    }
    fingerprints
}

/// Where a value first shows.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Parameter(Reg),
    /// The object whose property an op reads or assigns.
    Receiver(Point),
    /// The result of an op, or the value of an iteration.
    Result(Point),
}

/// The sites of a function, in the order of their numbers. The ops that layouts insert have no result.
fn sites(function: &Function) -> impl Iterator<Item = (Place, Reg)> {
    let parameters = (Reg::THIS.0..FIRST_PARAMETER + function.signature.parameters).map(Reg);
    let results = function.blocks.iter().flat_map(|(block, data)| {
        let iterated = if let Terminator::IterateNext { dst, .. } = data.terminator.item { Some(dst) } else { None };
        let results = data.ops.iter().map(|op| op.item.result()).chain([iterated]);
        results.zip(0..).filter_map(move |(result, index)| Some((Place::Result(Point { block, index }), result?)))
    });
    let receivers = function.blocks.iter().flat_map(|(block, data)| {
        data.ops.iter().zip(0..).filter_map(move |(op, index)| match op.item {
            Op::GetProperty { object, .. } | Op::SetProperty { object, .. } => {
                Some((Place::Receiver(Point { block, index }), object.register()?))
            }
            _ => None,
        })
    });
    parameters.map(|register| (Place::Parameter(register), register)).chain(results).chain(receivers)
}

/// A profile, as far as it is about the functions of this program.
#[derive(Default)]
pub struct Observations<'a> {
    counts: SecondaryMap<FunctionId, Option<&'a ingot_profile::Function>>,
    kinds: HashMap<(FunctionId, Place), Vec<Kind>>,
    functions: HashMap<Fingerprint, FunctionId>,
    literals: HashMap<(Fingerprint, u32), Site>,
}

/// How often a block has run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frequency {
    Never,
    Seldom,
    /// Or else the profile does not tell.
    Often,
}

impl<'a> Observations<'a> {
    pub fn new(profile: &'a Profile, program: &Program, fingerprints: &Fingerprints) -> Self {
        let mut found = Self::default();
        for (id, function) in &program.functions {
            let Some(fingerprint) = fingerprints[id] else { continue };
            let Some(seen) = profile.functions.get(&fingerprint) else { continue };
            found.counts[id] = Some(seen);
            found.functions.insert(fingerprint, id);
            for ((place, _), number) in sites(function).zip(0..) {
                if let Some(kinds) = seen.sites.get(&number) {
                    found.kinds.insert((id, place), kinds.iter().copied().collect());
                }
                if let Place::Result(point) = place
                    && let Some(op) = function.blocks[point.block].ops.get(point.index as usize)
                    && matches!(op.item, Op::NewObject { .. } | Op::OpenObject { .. })
                {
                    found.literals.insert((fingerprint, number), (id, point));
                }
            }
        }
        found
    }

    pub fn kinds(&self, function: FunctionId, place: Place) -> Option<&[Kind]> {
        self.kinds.get(&(function, place)).map(Vec::as_slice)
    }

    pub fn function(&self, fingerprint: Fingerprint) -> Option<FunctionId> {
        self.functions.get(&fingerprint).copied()
    }

    pub fn literal(&self, function: Fingerprint, site: u32) -> Option<Site> {
        self.literals.get(&(function, site)).copied()
    }

    /// `None` if the function is not in the profile.
    pub fn count(&self, function: FunctionId, block: BlockId) -> Option<u64> {
        self.counts[function].map(|seen| seen.blocks.get(&block.as_u32()).copied().unwrap_or(0))
    }

    /// How many ops of the function have run, if it is in the profile.
    pub fn work(&self, id: FunctionId, function: &Function) -> Option<u64> {
        function.blocks.iter().try_fold(0, |sum: u64, (block, data)| {
            Some(sum.saturating_add(self.count(id, block)?.saturating_mul(data.ops.len() as u64 + 1)))
        })
    }

    /// Of `target`, which `from` leads to.
    pub fn frequency(&self, function: FunctionId, from: BlockId, target: BlockId) -> Frequency {
        match [Function::ENTRY, from, target].map(|block| self.count(function, block)) {
            [_, Some(ENOUGH_SAMPLES..), Some(0)] => Frequency::Never,
            [Some(calls), _, Some(count)] if count < calls / COLD_DIVISOR => Frequency::Seldom,
            _ => Frequency::Often,
        }
    }
}
