//! What all modules of a program must agree on: symbols, offsets into shared data, and resume points.

use std::ops::Range;

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use foldhash::HashSet;
use ingot_abi::cells::{self, Latin1Str, Symbol, Utf16Str};
use ingot_abi::description::FunctionInfo;
use ingot_abi::layout::HeapLayout;
use ingot_abi::program::{Assumption, PropertyCache};
use ingot_ir::ops::{BlockId, FunctionId, Op, PrivateId, Program, SlotId, StringId};
use ingot_ir::ssa::{Allocation, Body, Entry, Opcode, Point, Static};
use ingot_ir::{AssumptionId, Unit};
use rayon::prelude::*;

use crate::{Options, Target};

/// What the symbols of the program's functions start with.
pub const FUNCTION_PREFIX: &str = "js.";

pub const STRINGS: &str = "ingot.strings";
pub const PRIVATE_NAMES: &str = "ingot.private_names";
pub const SLOTS: &str = "ingot.slots";
pub const CACHES: &str = "ingot.caches";
pub const ASSUMPTIONS: &str = "ingot.assumptions";
pub const FUNCTIONS: &str = "ingot.functions";

/// An offset from a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place(pub &'static str, pub usize);

pub struct Plan<'a> {
    pub unit: &'a Unit,
    pub target: &'a Target,
    pub options: Options,
    /// The functions that can run, in order.
    pub functions: Vec<FunctionId>,
    pub caches: usize,
    /// The index of each function in `functions`.
    ranks: SecondaryMap<FunctionId, usize>,
    string_offsets: SecondaryMap<StringId, usize>,
    /// The start and the end of the caches of each baseline body.
    cache_bounds: SecondaryMap<FunctionId, (usize, usize)>,
    /// Where optimised bodies hand over to the baseline body, sorted.
    resume_points: SecondaryMap<FunctionId, Vec<Point>>,
    /// The indexes of each function's optimised bodies.
    bodies: SecondaryMap<FunctionId, Vec<usize>>,
}

impl<'a> Plan<'a> {
    pub fn new(unit: &'a Unit, target: &'a Target, options: Options) -> Self {
        let mut plan = Self {
            unit,
            target,
            options,
            functions: needed_functions(unit),
            caches: unit.caches as usize,
            ranks: SecondaryMap::new(),
            string_offsets: SecondaryMap::new(),
            cache_bounds: SecondaryMap::new(),
            resume_points: SecondaryMap::new(),
            bodies: SecondaryMap::new(),
        };
        let mut offset = 0;
        for (id, units) in unit.program.strings.iter().filter(|(_, units)| shared_string(units).is_none()) {
            plan.string_offsets[id] = offset;
            let layout = if is_latin1(units) { Latin1Str::LAYOUT } else { Utf16Str::LAYOUT };
            offset += layout.size_with_tail(units.len());
        }
        for (rank, &id) in plan.functions.iter().enumerate() {
            plan.ranks[id] = rank;
            let first = plan.caches;
            let ops = unit.program.functions[id].blocks.values().flat_map(|block| &block.ops);
            plan.caches += ops.filter(|op| has_cache(&op.item)).count();
            plan.cache_bounds[id] = (first, plan.caches);
        }
        let survey = |body: &Body| {
            let states = body.order().into_iter().flat_map(|block| body.states_of(block));
            let frames = states.flat_map(|state| &body.states[state].frames);
            let points = frames.flat_map(|frame| {
                frame.handler.map(Point::start).into_iter().chain([frame.point]).map(|point| (frame.function, point))
            });
            points.collect::<HashSet<_>>()
        };
        for (function, point) in unit.bodies.par_iter().map(survey).collect::<Vec<_>>().into_iter().flatten() {
            plan.resume_points[function].push(point);
        }
        for (index, body) in unit.bodies.iter().enumerate() {
            plan.bodies[body.function].push(index);
        }
        for points in plan.resume_points.values_mut() {
            points.sort_unstable();
            points.dedup();
        }
        plan
    }

    pub fn string(&self, id: StringId) -> Place {
        shared_string(&self.unit.program.strings[id]).unwrap_or(Place(STRINGS, self.string_offsets[id]))
    }

    pub fn private_name(&self, id: PrivateId) -> Place {
        Place(PRIVATE_NAMES, id.index() * size_of::<Symbol>())
    }

    pub fn slot(&self, id: SlotId) -> Place {
        Place(SLOTS, id.index() * size_of::<u64>())
    }

    pub fn cache(&self, index: usize) -> Place {
        Place(CACHES, index * size_of::<PropertyCache>())
    }

    pub fn assumption(&self, id: AssumptionId) -> Place {
        Place(ASSUMPTIONS, id.index() * size_of::<Assumption>())
    }

    pub fn function_info(&self, id: FunctionId) -> Place {
        debug_assert_eq!(self.functions[self.ranks[id]], id);
        Place(FUNCTIONS, self.ranks[id] * size_of::<FunctionInfo>())
    }

    /// The index of the function's description, if it has one.
    pub fn number(&self, id: FunctionId) -> Option<u32> {
        (self.functions[self.ranks[id]] == id).then_some(self.ranks[id] as u32)
    }

    /// The indexes of the caches of the function's baseline body.
    pub fn caches_of(&self, id: FunctionId) -> Range<usize> {
        self.cache_bounds[id].0..self.cache_bounds[id].1
    }

    pub fn resume_points(&self, id: FunctionId) -> &[Point] {
        &self.resume_points[id]
    }

    /// What the baseline body is given to go on at `point`. The start of a block has the block's number.
    pub fn resume_number(&self, id: FunctionId, point: Point) -> u32 {
        if point.index == 0 {
            return point.block.as_u32();
        }
        let rank = self.resume_points[id].binary_search(&point).expect("every state has been seen");
        // Rounding keeps the numbers, and so the code that has them, through most edits of the function.
        (self.unit.program.functions[id].blocks.len().next_multiple_of(64) + rank) as u32
    }

    /// How the function's optimised bodies are entered.
    pub fn entries(&self, id: FunctionId) -> impl Iterator<Item = Entry> {
        self.bodies[id].iter().map(|&index| self.unit.bodies[index].entry)
    }

    pub fn has_body(&self, id: FunctionId, entry: Entry) -> bool {
        self.entries(id).any(|other| other == entry)
    }

    /// Every symbol that the function can have.
    pub fn symbols(&self, id: FunctionId) -> impl Iterator<Item = String> {
        let bodies = self.entries(id).map(move |entry| self.body_symbol(id, entry));
        [self.baseline_symbol(id), self.entry_symbol(id)].into_iter().chain(bodies)
    }

    pub fn baseline_symbol(&self, id: FunctionId) -> String {
        self.symbol(id, "baseline")
    }

    /// The generic entry of a function that has a direct one.
    pub fn entry_symbol(&self, id: FunctionId) -> String {
        self.symbol(id, "entry")
    }

    pub fn body_symbol(&self, id: FunctionId, entry: Entry) -> String {
        match entry {
            Entry::Direct | Entry::Coroutine => self.symbol(id, "optimized"),
            Entry::Loop(header) => self.symbol(id, &format!("loop{}", BlockId::as_u32(header))),
        }
    }

    /// The function's name is there for profilers and debuggers; its id makes the symbol unique.
    fn symbol(&self, id: FunctionId, role: &str) -> String {
        let program = &self.unit.program;
        let name = program.strings.lossy(program.functions[id].name);
        let name: String = name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').take(64).collect();
        format!("{FUNCTION_PREFIX}{name}.{id}.{role}")
    }
}

/// The function that a symbol of an executable is a body of.
pub fn function_of_symbol(symbol: &str) -> Option<FunctionId> {
    let id = symbol.strip_prefix(FUNCTION_PREFIX)?.split('.').nth(1)?;
    id.trim_start_matches(char::is_alphabetic).parse().ok().map(FunctionId::from_u32)
}

/// The place of a string that the runtime defines.
fn shared_string(units: &[u16]) -> Option<Place> {
    match *units {
        [] => Some(Place(cells::EMPTY_STRING_SYMBOL, 0)),
        [unit] if unit < 256 => Some(Place(cells::CHARACTERS_SYMBOL, usize::from(unit) * cells::CHARACTER_STRIDE)),
        _ => None,
    }
}

pub fn is_latin1(units: &[u16]) -> bool {
    units.iter().all(|&unit| unit < 256)
}

pub fn has_cache(op: &Op) -> bool {
    matches!(op, Op::GetGlobal { .. } | Op::GetProperty { .. } | Op::SetProperty { .. } | Op::DefineProperty { .. })
}

/// `main`, what optimised bodies and assumptions mention, and whatever these can make a closure of.
fn needed_functions(unit: &Unit) -> Vec<FunctionId> {
    let mut pending = vec![Program::MAIN];
    pending.extend(unit.assumptions.values().filter_map(|assumption| assumption.function));
    for body in &unit.bodies {
        pending.push(body.function);
        pending.extend(body.states.values().flat_map(|state| &state.frames).map(|frame| frame.function));
        pending.extend(body.insts.values().filter_map(|inst| match inst.opcode {
            Opcode::Address(Static::Function(id)) | Opcode::Allocate(Allocation::Closure(id)) => Some(id),
            _ => None,
        }));
    }
    let mut needed = EntitySet::new();
    while let Some(id) = pending.pop() {
        if needed.insert(id) {
            let ops = unit.program.functions[id].blocks.values().flat_map(|block| &block.ops);
            pending.extend(
                ops.filter_map(|op| if let Op::NewClosure { function, .. } = op.item { Some(function) } else { None }),
            );
        }
    }
    unit.program.functions.keys().filter(|&id| needed.contains(id)).collect()
}
