//! Finding the object of a piece without translating it, which would take most of a rebuild.
//!
//! The piece's own IR is hashed, with each handle replaced by its rank among those that the piece mentions, followed by
//! all that translation can learn of them. Under that hash the cache has a *route*: the key of the object, and its
//! imports and sites in terms of those ranks. A development build translates all the same, and compares.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use cranelift_entity::{EntityRef, SecondaryMap};
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use ingot_abi::cells::{CHARACTERS_SYMBOL, EMPTY_STORE_SYMBOL};
use ingot_abi::mutator::{MUTATOR_SYMBOL, Mutator};
use ingot_ir::ops::{Block, FunctionId, Op, SourceId};
use ingot_ir::{Entity, shape_id};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::imports::Import;
use crate::locations::{Sites, Spot};
use crate::plan::{Place, Plan};
use crate::target::llvm_version;

/// What translation has made of a piece.
#[derive(PartialEq)]
pub struct Route {
    /// The key of its object.
    pub key: u128,
    pub imports: Vec<Import>,
    pub sites: Sites,
}

/// For each function, a hash of what code in any piece can depend on: its text, its frame and its entries.
pub struct Outlines(Vec<u128>);

impl Outlines {
    pub fn new(plan: &Plan) -> Self {
        let (unit, program) = (plan.unit, &plan.unit.program);
        let sources: SecondaryMap<SourceId, u128> =
            program.sources.iter().map(|(id, source)| (id, xxh3_128(source.text.as_bytes()))).collect();
        let outline = |index| {
            let (id, mut bytes) = (FunctionId::new(index), Bytes::default());
            let function = &program.functions[id];
            (sources[function.source], &program.sources[function.source].name, &function.span).hash(&mut bytes);
            (&program.strings[function.name], &function.label, function.signature).hash(&mut bytes);
            (function.registers, function.captures, &unit.conventions[id], plan.resume_points(id)).hash(&mut bytes);
            (plan.entries(id).collect::<Vec<_>>(), function.blocks.len()).hash(&mut bytes);
            for Block { ops, terminator, .. } in function.blocks.values() {
                (ops.len(), terminator.offset).hash(&mut bytes);
                for op in ops {
                    let operation = if let Op::Runtime { op, .. } = op.item { Some(op) } else { None };
                    (op.offset, discriminant(&op.item), operation).hash(&mut bytes);
                }
            }
            xxh3_128(&bytes.0)
        };
        Self((0..program.functions.len()).into_par_iter().map(outline).collect())
    }
}

/// Collects what it is given, since hashing all at once is much faster.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}

/// A hasher that puts the rank of each handle in its place.
#[derive(Default)]
struct Ranker {
    bytes: Bytes,
    mentioned: IndexSet<Entity, RandomState>,
}

impl Hasher for Ranker {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.bytes.write(bytes);
    }

    fn write_u128(&mut self, bits: u128) {
        self.bytes.write_usize(self.mentioned.insert_full(Entity::from_hashed(bits)).0);
    }

    fn finish(&self) -> u64 {
        self.bytes.finish()
    }
}

pub struct Shortcut {
    /// The key of the route.
    pub key: u128,
    mentioned: IndexSet<Entity, RandomState>,
    /// All that the piece can import, in an order that the key decides.
    importable: Vec<Import>,
}

impl Shortcut {
    /// For the piece with the baseline bodies of these functions, and the optimised bodies with these indexes.
    pub fn new(plan: &Plan, outlines: &Outlines, baseline: &[FunctionId], optimized: &[usize]) -> Self {
        let (unit, mut ranker) = (plan.unit, Ranker::default());
        (env!("INGOT_TRANSLATOR_KEY"), llvm_version(), plan.target, plan.options).hash(&mut ranker);
        (baseline, optimized.len()).hash(&mut ranker);
        baseline.iter().for_each(|&id| unit.program.functions[id].blocks.hash(&mut ranker));
        optimized.iter().for_each(|&index| unit.bodies[index].hash(&mut ranker));

        let mutator = (0..size_of::<Mutator>()).step_by(8).map(|offset| Place(MUTATOR_SYMBOL, offset));
        let caches = baseline.iter().flat_map(|&id| plan.caches_of(id)).map(|index| plan.cache(index));
        let fixed = [CHARACTERS_SYMBOL, EMPTY_STORE_SYMBOL].map(|symbol| Place(symbol, 0));
        let mut importable: Vec<_> = fixed.into_iter().chain(mutator).chain(caches).map(Import::Place).collect();
        // A shape mentions more.
        for rank in 0.. {
            let Some(&entity) = ranker.mentioned.get_index(rank) else { break };
            discriminant(&entity).hash(&mut ranker);
            let import = match entity {
                Entity::Function(id) => {
                    let is_needed = plan.number(id).is_some();
                    (outlines.0[id.index()].to_le_bytes(), is_needed).hash(&mut ranker);
                    importable.extend(plan.symbols(id).map(Import::Function));
                    if !is_needed {
                        continue;
                    }
                    Import::Place(plan.function_info(id))
                }
                Entity::String(id) => {
                    unit.program.strings[id].hash(&mut ranker);
                    Import::Place(plan.string(id))
                }
                Entity::Slot(id) => {
                    unit.integer_slots.contains(id).hash(&mut ranker);
                    Import::Place(plan.slot(id))
                }
                Entity::Shape(id) => {
                    // Only optimised code has the id itself.
                    (optimized.first().map(|_| id.index()), &unit.shapes[id].slots, unit.shapes[id].capacity)
                        .hash(&mut ranker);
                    Import::Word(shape_id(id).0.into())
                }
                Entity::Private(id) => Import::Place(plan.private_name(id)),
                Entity::Assumption(id) => Import::Place(plan.assumption(id)),
                Entity::Cache(id) => Import::Place(plan.cache(id.index())),
            };
            importable.push(import);
        }
        Self { key: xxh3_128(&ranker.bytes.0), mentioned: ranker.mentioned, importable }
    }

    /// `None` if the route has something that the piece does not mention.
    pub fn encode(&self, route: &Route) -> Option<Vec<u8>> {
        let ranks: foldhash::HashMap<_, _> = self.importable.iter().zip(0..).collect();
        let mut words = vec![route.imports.len() as u32];
        for import in &route.imports {
            words.push(*ranks.get(import)?);
        }
        for spots in route.sites.iter() {
            words.push(spots.len() as u32);
            for spot in spots {
                let function = self.mentioned.get_index_of(&Entity::Function(spot.function))?;
                words.extend([function as u32, spot.offset, spot.constructs.into()]);
            }
        }
        Some(route.key.to_le_bytes().into_iter().chain(words.into_iter().flat_map(u32::to_le_bytes)).collect())
    }

    pub fn decode(&self, bytes: &[u8]) -> Option<Route> {
        let (&key, rest) = bytes.split_first_chunk()?;
        let mut words = rest.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let imports = (0..words.next()?).map(|_| self.importable.get(words.next()? as usize).cloned());
        let mut route =
            Route { key: u128::from_le_bytes(key), imports: imports.collect::<Option<_>>()?, sites: Sites::default() };
        while let Some(count) = words.next() {
            let spot = |_| {
                let &Entity::Function(function) = self.mentioned.get_index(words.next()? as usize)? else {
                    return None;
                };
                Some(Spot { function, offset: words.next()?, constructs: words.next()? != 0 })
            };
            route.sites.push(&(0..count).map(spot).collect::<Option<Vec<_>>>()?);
        }
        Some(route)
    }
}
