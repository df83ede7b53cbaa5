//! Builds SSA from ops and evidence.
//!
//! The builder interprets ops in order over an environment of SSA values, one for each register of each
//! function that is being inlined. Evidence picks what an op becomes: guards and the operation for the
//! expected case if it is sure, a branch to the general operation if it is not.
//!
//! Handlers are not built. An exception that has one leaves for the baseline body, as a failed guard does.

mod arithmetic;
mod arrays;
mod binary;
mod calls;
mod comparisons;
mod construction;
mod control;
mod convert;
mod elements;
mod emit;
mod entries;
mod intrinsics;
mod iteration;
mod likely;
mod ops;
mod parents;
mod paths;
mod properties;
mod records;
mod spreads;
mod states;
mod strings;

use std::rc::Rc;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use indexmap::IndexSet;
use ingot_abi::Representation;
use ingot_abi::frame::FIRST_PARAMETER;
use ingot_ir::ops::{BlockId, Constant, Function, FunctionId, Program, Reg, SlotId, StaticShapeId, StringId};
use ingot_ir::ssa::{Block, Body, Effort, Entry, InlinedCall, Origin, Point, Rep, Value};
use ingot_ir::{Assumption, Convention};

use self::paths::{Arrivals, Cases, Path};
use crate::cfg::{Cfg, Registers};
use crate::constants::Initializers;
use crate::evidence::natives::NativeId;
use crate::evidence::types::{Kinds, Type};
use crate::evidence::{Evidence, OpFacts};
use crate::layout::Layouts;
use crate::profile::Observations;

/// What is known of the whole program.
pub struct Knowledge<'a> {
    pub program: &'a Program,
    pub cfgs: &'a PrimaryMap<FunctionId, Cfg>,
    pub evidence: &'a Evidence,
    pub profile: &'a Observations<'a>,
    pub layouts: &'a Layouts,
    pub initializers: &'a Initializers,
    pub conventions: &'a SecondaryMap<FunctionId, Option<Convention>>,
    pub integer_slots: &'a EntitySet<SlotId>,
    pub sizes: &'a SecondaryMap<FunctionId, usize>,
    pub weights: &'a SecondaryMap<FunctionId, usize>,
}

/// The static data that bodies ask for.
#[derive(Default)]
pub struct Tables {
    pub assumptions: IndexSet<Assumption>,
    pub caches: u32,
}

/// Chooses the signature of each direct entry.
pub fn conventions(
    bodies: &[(FunctionId, Entry)],
    program: &Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
) -> SecondaryMap<FunctionId, Option<Convention>> {
    let mut conventions = SecondaryMap::new();
    for &(id, _) in bodies.iter().filter(|&&(_, entry)| entry == Entry::Direct) {
        let (signature, interface) = (program.functions[id].signature, evidence.interfaces[id].as_ref());
        let rep = |register: Reg| match interface.and_then(|interface| interface.parameters.get(register.index())) {
            Some(&cell) if register.0 >= FIRST_PARAMETER => evidence.ty(cell).rep(),
            _ => Rep::Tagged,
        };
        let given = cfgs[id].live_in(Function::ENTRY).iter().filter(|register| register.0 < signature.first_local());
        let result = interface.map_or(Rep::Tagged, |interface| evidence.ty(interface.result).rep());
        conventions[id] =
            Some(Convention { parameters: given.map(|register| (register, rep(register))).collect(), result });
    }
    conventions
}

pub fn body(knowledge: &Knowledge, tables: &mut Tables, function: FunctionId, entry: Entry, effort: Effort) -> Body {
    let mut builder = Builder {
        known: knowledge,
        tables,
        body: Body::new(function, entry, effort),
        block: Body::ENTRY,
        is_dead: false,
        env: Vec::new(),
        frames: Vec::new(),
        frame_address: None,
        resumptions: Vec::new(),
        general_paths: [0; 5],
        loop_start: None,
        callees: HashMap::default(),
        by_shape: HashMap::default(),
        likely_callees: HashMap::default(),
        likely_numbers: HashMap::default(),
        registered_as: HashMap::default(),
        lists: HashMap::default(),
    };
    builder.root(function, entry);
    builder.body
}

/// What a register holds.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Item {
    value: Value,
    ty: Type,
}

/// A function that a value is proved to be.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Callee {
    Function(FunctionId),
    Native(NativeId),
}

/// What a value is proved to be for the shapes of the object that it was read from.
#[derive(Clone)]
struct ByShape {
    shape: Value,
    cases: Cases<Outcome>,
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Constant(Constant),
    Method(FunctionId),
}

/// A function whose ops are being interpreted: the body's own, or one that is being inlined.
struct Activation {
    function: FunctionId,
    caller: Option<InlinedCall>,
    /// Where its registers start in the environment.
    base: usize,
    point: Point,
    /// What is live before each op of the current block.
    live: Rc<[Registers]>,
    /// The paths that have reached each block.
    pending: HashMap<BlockId, Vec<Path>>,
    returns: Arrivals,
    /// The arguments in its rest parameter.
    rest: Vec<Item>,
    /// For an inlined constructor, the shape of the object that `new` is making.
    instance: Option<StaticShapeId>,
    /// Whether it is a function of the prelude.
    is_substitute: bool,
    /// For one whose array is of unknown origin: the elements that this copy of it is for.
    elements: Option<Representation>,
}

struct Builder<'a> {
    known: &'a Knowledge<'a>,
    tables: &'a mut Tables,
    body: Body,
    block: Block,
    /// Whether no path reaches `block`. Instructions can still be added to it, and are dropped.
    is_dead: bool,
    env: Vec<Item>,
    frames: Vec<Activation>,
    /// The baseline frame of a coroutine or a loop.
    frame_address: Option<Value>,
    /// The blocks at which a coroutine is resumed, by resume point.
    resumptions: Vec<(i64, Block)>,
    /// How many instructions may run unknown code. No fact about memory outlasts one.
    /// By [`Builder::loop_depth`].
    general_paths: [usize; 5],
    /// The first value of the loop that is being built, if that has no other in it.
    loop_start: Option<Value>,
    callees: HashMap<Value, Callee>,
    by_shape: HashMap<Value, ByShape>,
    /// The methods that a property is for some receivers, which evidence may have lost among many other values.
    likely_callees: HashMap<Value, Vec<Callee>>,
    likely_numbers: HashMap<Value, likely::Parts>,
    /// The name that a value was looked up by, where a function was given that name to use as a key.
    registered_as: HashMap<Value, StringId>,
    lists: HashMap<Value, spreads::List>,
}

impl<'a> Builder<'a> {
    fn frame(&self) -> &Activation {
        self.frames.last().expect("a function is being interpreted")
    }

    fn frame_mut(&mut self) -> &mut Activation {
        self.frames.last_mut().expect("a function is being interpreted")
    }

    fn origin(&self) -> Option<Origin> {
        self.frames.last().map(|&Activation { function, point, caller, .. }| Origin { function, point, caller })
    }

    fn function(&self) -> &'a Function {
        &self.known.program.functions[self.frame().function]
    }

    fn cfg(&self) -> &'a Cfg {
        &self.known.cfgs[self.frame().function]
    }

    /// What evidence says of the current op.
    fn facts(&self) -> OpFacts {
        self.known.evidence.at((self.frame().function, self.frame().point))
    }

    /// `value` with the type that evidence expects of the current op's result.
    fn expected(&self, value: Value) -> Item {
        Item { value, ty: known_or_unknown(self.facts().result) }
    }

    fn push_frame(&mut self, function: FunctionId, instance: Option<StaticShapeId>) {
        let (base, undefined) = (self.env.len(), self.constant(Constant::Undefined));
        self.env.resize(base + self.known.program.functions[function].registers as usize, undefined);
        let (point, live) = (Point::start(Function::ENTRY), Rc::new([]));
        let (pending, returns, rest, is_substitute, elements) = Default::default();
        let caller = self.origin().map(|origin| self.body.inlined_calls.push(origin));
        self.frames.push(Activation {
            function,
            caller,
            base,
            point,
            live,
            pending,
            returns,
            rest,
            instance,
            is_substitute,
            elements,
        });
    }

    fn register(&self, register: Reg) -> Item {
        self.env[self.frame().base + register.index()]
    }

    fn set(&mut self, register: Reg, item: Item) {
        let index = self.frame().base + register.index();
        self.env[index] = item;
    }
}

/// Where flow has seen no value, any may turn up.
fn known_or_unknown(ty: Type) -> Type {
    if ty.is_none() { ty.with(Kinds::UNKNOWN) } else { ty }
}
