//! A program that is ready for codegen.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use ingot_abi::ShapeId;
use ingot_abi::program::AssumptionKind;
use ingot_regex::{Flags, bytecode};

use crate::AssumptionId;
use crate::ops::{FunctionId, Program, Reg, SlotId, StaticShapeId, StringId};
use crate::shape::StaticShape;
use crate::ssa::{Body, Rep};

#[derive(Debug, Default)]
pub struct Unit {
    pub program: Program,
    pub shapes: PrimaryMap<StaticShapeId, StaticShape>,
    pub assumptions: PrimaryMap<AssumptionId, Assumption>,
    pub bodies: Vec<Body>,
    /// How each function with a direct entry is called.
    pub conventions: SecondaryMap<FunctionId, Option<Convention>>,
    /// The slots that may hold, besides any value, an integer of up to 48 bits packed under a tag of its own.
    /// A hash or a seed would otherwise change between Smi and double, unpredictably.
    pub integer_slots: EntitySet<SlotId>,
    /// How many property caches the bodies use.
    pub caches: u32,
    /// In the order of their functions.
    pub patterns: Vec<NativePattern>,
}

/// A regular expression that gets machine code. See [`ingot_abi::program::NativePattern`].
#[derive(Debug)]
pub struct NativePattern {
    pub source: StringId,
    pub flags: Flags,
    /// One of the functions that have it.
    pub function: FunctionId,
    /// At most one for each width of text.
    pub programs: Vec<bytecode::Program>,
}

/// See [`ingot_abi::program::Assumption`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Assumption {
    pub kind: AssumptionKind,
    pub shape: ShapeId,
    pub key: Option<StringId>,
    pub member: Option<StringId>,
    pub function: Option<FunctionId>,
    /// Keeps apart the assumptions that differ only in what they are armed with.
    pub user: Option<FunctionId>,
}

impl Assumption {
    pub const fn new(kind: AssumptionKind, shape: ShapeId) -> Self {
        Self { kind, shape, key: None, member: None, function: None, user: None }
    }
}

/// The signature of a direct entry.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Convention {
    /// The registers that the function reads before it writes them.
    pub parameters: Vec<(Reg, Rep)>,
    pub result: Rep,
}
