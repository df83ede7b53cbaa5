//! A program that is ready for codegen.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use ingot_abi::program::AssumptionKind;
use ingot_abi::{Representation, ShapeId};

use crate::ops::{Constant, FunctionId, Key, Program, Reg, StaticShapeId, StringId, handles};
use crate::ssa::{Body, Rep};

handles! {
    AssumptionId = "assumption";
}

#[derive(Debug, Default)]
pub struct Unit {
    pub program: Program,
    pub shapes: PrimaryMap<StaticShapeId, StaticShape>,
    pub assumptions: PrimaryMap<AssumptionId, Assumption>,
    pub bodies: Vec<Body>,
    /// How each function with a direct entry is called.
    pub conventions: SecondaryMap<FunctionId, Option<Convention>>,
    /// How many property caches the bodies use.
    pub caches: u32,
}

/// See [`ingot_abi::program::StaticShape`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StaticShape {
    pub slots: Vec<Slot>,
    pub capacity: u32,
    pub parent: Option<StaticShapeId>,
    /// The constructor of the objects, unless they are literals.
    pub constructor: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub key: Key,
    pub representation: Representation,
    /// What the slot holds in every object of the shape.
    pub constant: Option<Constant>,
}

impl StaticShape {
    pub fn position(&self, key: Key) -> Option<usize> {
        self.slots.iter().position(|slot| slot.key == key)
    }
}

/// The id that headers have for a static shape.
pub fn shape_id(shape: StaticShapeId) -> ShapeId {
    ShapeId(ShapeId::FIRST_STATIC.0 + shape.index() as u32)
}

/// See [`ingot_abi::program::Assumption`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Assumption {
    pub kind: AssumptionKind,
    pub shape: ShapeId,
    pub key: Option<StringId>,
    pub member: Option<StringId>,
    pub function: Option<FunctionId>,
}

/// The signature of a direct entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Convention {
    /// The registers that the function reads before it writes them.
    pub parameters: Vec<(Reg, Rep)>,
    pub result: Rep,
}
