//! Evidence: which values reach each register, field and element, by flow over the whole program.
//!
//! Evidence only chooses guards and representations, so it need not be sound; but nothing recompiles, so
//! it has to know when it has lost track. A type says so with [`Kinds::UNKNOWN`], and an object with
//! [`Object::escaped`], and then the optimised body keeps a general path instead of an exit.
//!
//! Each function is analysed with a type per register and point. Everything that functions share is
//! a cell whose type only grows, and a function is analysed again when a cell that it read has grown.

pub mod binary;
mod calls;
mod cells;
mod flow;
mod models;
pub mod narrowing;
pub mod natives;
pub mod numbers;
pub mod objects;
mod observed;
mod operations;
mod properties;
pub mod types;

use std::collections::VecDeque;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use foldhash::{HashMap, HashSet};
use ingot_ir::ops::{BlockId, FunctionId, Key, Program, Reg, SlotId, StringId};
use ingot_ir::ssa::Point;

use self::natives::{NativeId, Owner};
use self::objects::{Cell, CellId, Object, ObjectId, Origin};
use self::types::{Precision, SetId, Sets, Type};
use crate::cfg::Cfg;
use crate::constructors::Construction;
use crate::prelude::Site;
use crate::profile::Observations;

type IndexSet<T> = indexmap::IndexSet<T, foldhash::fast::FixedState>;

/// What flow found at one op.
#[derive(Clone, Copy, Debug, Default)]
pub struct OpFacts {
    pub result: Type,
    /// Whether the program looks at the result in a way that suggests reading past the end on purpose.
    pub tolerant: bool,
    /// Whether the result is guessed to be an integer, since it is used as an index.
    pub whole: bool,
    /// The array that a builtin makes here.
    pub fresh_array: Option<ObjectId>,
    /// The function of the prelude that stands in for the callee.
    pub substitute: Option<FunctionId>,
    /// The receivers of an access, if a profile has seen them, and all had static or reserved shapes.
    pub receiver: Option<Type>,
    /// One of the functions that it calls.
    pub callee: Option<FunctionId>,
    /// The objects whose property it sets.
    pub written: SetId,
}

/// What flow found in a function that can be called.
#[derive(Clone, Default)]
pub struct FunctionFacts {
    /// For each op, and then the terminator.
    pub ops: SecondaryMap<BlockId, Vec<OpFacts>>,
    /// The types of the live registers, in their order.
    pub entries: SecondaryMap<BlockId, Option<Vec<Type>>>,
    /// The functions that it calls, and from which block.
    pub calls: IndexSet<(FunctionId, BlockId)>,
}

impl FunctionFacts {
    /// Gives the registers that have become live the unknown type.
    pub fn follow_liveness(&mut self, old: &Cfg, new: &Cfg) {
        for (block, types) in self.entries.iter_mut() {
            let Some(types) = types else { continue };
            let known: HashMap<_, _> = old.live_in(block).iter().zip(types.drain(..)).collect();
            types.extend(new.live_in(block).iter().map(|register| *known.get(&register).unwrap_or(&Type::UNKNOWN)));
        }
    }
}

/// The cells of a function that has a closure.
#[derive(Clone)]
pub struct Interface {
    /// By register, up to the last parameter.
    pub parameters: Vec<CellId>,
    pub captures: Vec<CellId>,
    pub result: CellId,
}

#[derive(Default)]
pub struct Evidence {
    pub sets: Sets,
    pub objects: PrimaryMap<ObjectId, Object>,
    pub functions: SecondaryMap<FunctionId, Option<FunctionFacts>>,
    pub interfaces: SecondaryMap<FunctionId, Option<Interface>>,
    /// The functions that the loops of builtins call.
    pub called_by_builtins: EntitySet<FunctionId>,
    /// The functions that unknown code may call.
    pub called_by_unknown: EntitySet<FunctionId>,
    /// The functions that are given to others as arguments.
    pub passed: EntitySet<FunctionId>,
    /// Where each function's closure is made.
    pub made_at: SecondaryMap<FunctionId, Option<Site>>,
    /// The blocks that call each function.
    pub callers: SecondaryMap<FunctionId, Vec<(FunctionId, BlockId)>>,
    /// The keys whose values are compared with string constants.
    pub discriminants: HashSet<Key>,
    /// The keys that are read or written on unknown receivers.
    pub cached_keys: HashSet<Key>,
    /// The functions that calls such as `on("data", f)` pass after each name. They are likely to be stored under it.
    pub registered: HashMap<StringId, IndexSet<FunctionId>>,
    /// Whether the program makes a BigInt.
    pub has_bigints: bool,
    /// Whether it names `JSON.parse`.
    pub parses_json: bool,
    cells: PrimaryMap<CellId, Cell>,
    slots: SecondaryMap<SlotId, Option<CellId>>,
    /// What is stored through unknown receivers, by key.
    unknown_writes: HashMap<Key, CellId>,
    by_origin: HashMap<Origin, ObjectId>,
    natives: HashMap<(Owner, StringId), NativeId>,
    inherited_by_all: HashSet<StringId>,
}

impl Evidence {
    pub fn ty(&self, cell: CellId) -> Type {
        self.cells[cell].ty
    }

    pub fn slot(&self, slot: SlotId) -> Type {
        self.slots[slot].map_or(Type::NONE, |cell| self.ty(cell))
    }

    /// Each function that a property may hold, with the key.
    pub fn methods(&self) -> impl Iterator<Item = (Key, FunctionId)> {
        let fields = self.objects.values().flat_map(|object| &object.fields).map(|(&key, field)| (key, field.cell));
        let written = self.unknown_writes.iter().map(|(&key, &cell)| (key, cell));
        fields.chain(written).flat_map(|(key, cell)| {
            self.origins(self.ty(cell)).filter_map(move |(_, origin)| match origin {
                Origin::Closure(function) | Origin::Getter(function) | Origin::Setter(function) => {
                    Some((key, function))
                }
                _ => None,
            })
        })
    }

    pub fn find(&self, origin: Origin) -> Option<ObjectId> {
        self.by_origin.get(&origin).copied()
    }

    pub fn origins(&self, ty: Type) -> impl Iterator<Item = (ObjectId, Origin)> + Clone {
        let members = self.sets.members(ty);
        (0..members.len()).map(move |index| (members[index], self.objects[members[index]].origin))
    }

    pub fn native(&self, owner: Owner, name: StringId) -> Option<NativeId> {
        self.natives.get(&(owner, name)).copied()
    }

    pub fn is_inherited_by_all(&self, key: Key) -> bool {
        matches!(key, Key::Name(name) if self.inherited_by_all.contains(&name))
    }

    pub fn at(&self, (function, point): Site) -> OpFacts {
        let ops = self.functions[function].as_ref().map(|facts| &facts.ops[point.block]);
        ops.and_then(|ops| ops.get(point.index as usize)).copied().unwrap_or_default()
    }

    /// The one function that a value of this type is expected to be.
    pub fn only_function(&self, ty: Type) -> Option<FunctionId> {
        match *self.sets.members(ty) {
            [object] if !ty.is_unknown() => match self.objects[object].origin {
                Origin::Closure(function) => Some(function),
                _ => None,
            },
            _ => None,
        }
    }

    /// Whether one call, outside any loop, leads from a top level to the function.
    pub fn is_called_once(
        &self,
        mut function: FunctionId,
        program: &Program,
        cfgs: &PrimaryMap<FunctionId, Cfg>,
    ) -> bool {
        for _ in 0..MAX_CHAIN {
            let is_called_back =
                self.called_by_unknown.contains(function) || self.called_by_builtins.contains(function);
            match self.callers[function][..] {
                _ if program.functions[function].runs_once => return true,
                [(caller, block)] if !is_called_back && cfgs[caller].graph.loop_of(block).is_none() => {
                    function = caller
                }
                _ => break,
            }
        }
        false
    }

    /// What `object` inherits under `key`: [`Type::NONE`] for nothing, and an unknown type if that is unclear.
    pub fn inherited(&self, object: ObjectId, key: Key) -> Type {
        let mut holder = object;
        for _ in 0..MAX_CHAIN {
            let parents = self.ty(self.objects[holder].parent);
            // A function whose `prototype` is replaced has two: the one that it was made with is not in use.
            let is_replacement = |&&parent: &&ObjectId| !matches!(self.objects[parent].origin, Origin::Prototype(_));
            let candidates = self.sets.members(parents);
            let best = candidates.iter().max_by_key(is_replacement);
            let rivals =
                candidates.iter().filter(|other| Some(is_replacement(other)) == best.as_ref().map(is_replacement));
            match best {
                _ if parents.may_be(types::Kinds::UNKNOWN) || rivals.count() > 1 => break,
                Some(&parent) => holder = parent,
                None if self.is_inherited_by_all(key) => break,
                None => return Type::NONE,
            }
            if let Some(field) = self.objects[holder].fields.get(&key).filter(|field| field.initial || field.assigned) {
                return Some(self.ty(field.cell)).filter(|ty| !ty.is_none()).unwrap_or(Type::UNKNOWN);
            }
        }
        Type::UNKNOWN
    }
}

/// The longest prototype chain that is followed.
const MAX_CHAIN: usize = 16;
/// Each new guess that a number is whole needs the analysis to start again. This many ops may be spent on that.
const GUESSING_BUDGET: usize = 60_000;

/// The most ops in the functions of each queue but the last.
const SIZE_CLASSES: [usize; 2] = [400, 4_000];

/// What the analysis is given.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub program: &'a Program,
    pub cfgs: &'a PrimaryMap<FunctionId, Cfg>,
    pub substitutes: &'a HashMap<Site, FunctionId>,
    pub profile: &'a Observations<'a>,
}

pub fn gather(input: Input) -> Evidence {
    let size: usize = input.cfgs.values().map(|cfg| cfg.size).sum();
    let mut rounds = (GUESSING_BUDGET / size.max(1)).min(4);
    let mut whole = HashSet::default();
    loop {
        let mut analysis = Analysis::new(input, whole.clone());
        analysis.evidence.sets.precision = Precision::for_size(size);
        analysis.run();
        let known = whole.len();
        whole.extend(analysis.used_as_index.iter().map(|&number| analysis.sites[number as usize - 1]));
        if whole.len() == known || rounds == 0 {
            return analysis.finish();
        }
        rounds -= 1;
    }
}

struct Analysis<'a> {
    input: Input<'a>,
    evidence: Evidence,
    /// The copies of the prelude's functions.
    substitutes: EntitySet<FunctionId>,
    /// The op being analysed.
    site: Site,
    facts: OpFacts,
    calls: IndexSet<(FunctionId, BlockId)>,
    /// Large functions wait until the others have settled, so that they are analysed less often.
    queues: [VecDeque<FunctionId>; 3],
    queued: EntitySet<FunctionId>,
    called: EntitySet<FunctionId>,
    reads: HashSet<(CellId, FunctionId)>,
    /// Types that have still to reach their cells.
    writes: Vec<(CellId, Type)>,
    /// What the fields of escaped objects hold, by key.
    unknown_reads: HashMap<Key, CellId>,
    /// Properties that were not found, and are `undefined` unless they turn up.
    misses: IndexSet<(ObjectId, Key)>,
    /// The reads that have passed over a builtin, and those that have turned out to be about nothing else.
    skipping_reads: IndexSet<Site>,
    strange_reads: HashSet<Site>,
    constructions: SecondaryMap<FunctionId, Option<Construction>>,
    /// Sites by their number, less one.
    sites: IndexSet<Site>,
    whole: HashSet<Site>,
    used_as_index: IndexSet<u32>,
    /// Reads whose result is compared, and those whose result is tested for being there.
    compared: HashSet<u32>,
    tested: HashSet<u32>,
    /// The functions whose result is tested.
    results_tested: EntitySet<FunctionId>,
}

impl<'a> Analysis<'a> {
    fn new(input: Input<'a>, whole: HashSet<Site>) -> Self {
        let strings = &input.program.strings;
        let evidence = Evidence {
            natives: NativeId::all().filter_map(|id| Some(((id.owner(), strings.find(id.name())?), id))).collect(),
            inherited_by_all: natives::INHERITED_BY_ALL.iter().filter_map(|name| strings.find(name)).collect(),
            has_bigints: strings.find("BigInt").is_some(),
            parses_json: ["JSON", "parse"].iter().all(|name| strings.find(name).is_some()),
            ..Evidence::default()
        };
        let mut substitutes = EntitySet::new();
        substitutes.extend(input.substitutes.values().copied());
        Self {
            input,
            evidence,
            substitutes,
            site: (Program::MAIN, Point::start(ingot_ir::ops::Function::ENTRY)),
            facts: OpFacts::default(),
            calls: IndexSet::default(),
            queues: Default::default(),
            queued: EntitySet::new(),
            called: EntitySet::new(),
            reads: HashSet::default(),
            writes: Vec::new(),
            unknown_reads: HashMap::default(),
            misses: IndexSet::default(),
            skipping_reads: IndexSet::default(),
            strange_reads: HashSet::default(),
            constructions: SecondaryMap::new(),
            sites: IndexSet::default(),
            whole,
            used_as_index: IndexSet::default(),
            compared: HashSet::default(),
            tested: HashSet::default(),
            results_tested: EntitySet::new(),
        }
    }

    /// What pollutes types waits until nothing else can be learned: first the properties that stay
    /// missing, then the functions that nothing was seen to call.
    fn run(&mut self) {
        self.call_from_unknown(Program::MAIN);
        loop {
            self.propagate();
            if let Some(function) = self.queues.iter_mut().find_map(VecDeque::pop_front) {
                self.queued.remove(function);
                self.analyze(function);
            } else if !self.misses.is_empty() || !self.skipping_reads.is_empty() {
                self.settle_misses();
            } else if !self.call_hidden_callees() {
                return;
            }
        }
    }

    fn finish(self) -> Evidence {
        let mut evidence = self.evidence;
        for (caller, facts) in evidence.functions.iter() {
            for &(callee, block) in facts.iter().flat_map(|facts| &facts.calls) {
                evidence.callers[callee].push((caller, block));
            }
        }
        evidence
    }

    fn enqueue(&mut self, function: FunctionId) {
        if self.called.contains(function) && self.queued.insert(function) {
            self.queues[SIZE_CLASSES.partition_point(|&limit| limit < self.input.cfgs[function].size)]
                .push_back(function);
        }
    }

    /// A number like a site's, for a parameter.
    fn parameter_number(&mut self, function: FunctionId, register: Reg) -> u32 {
        self.sites
            .insert_full((function, Point { block: ingot_ir::ops::Function::ENTRY, index: u32::MAX - register.0 }))
            .0 as u32
            + 1
    }

    /// The number of the current site, by which types refer to it.
    fn site_number(&mut self) -> u32 {
        self.sites.insert_full(self.site).0 as u32 + 1
    }
}
