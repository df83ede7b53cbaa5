//! The shapes that are fixed when a program is compiled.

use cranelift_entity::EntityRef;
use ingot_abi::{Representation, ShapeId};

use crate::ops::{Constant, FunctionId, Key, StaticShapeId};

/// See [`ingot_abi::program::StaticShape`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StaticShape {
    pub slots: Vec<Slot>,
    pub capacity: u32,
    pub parent: Option<StaticShapeId>,
    /// The constructor of the objects, unless they are literals.
    pub constructor: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// The inline slots of an open literal, which has no shape if evidence cannot tell its keys.
pub fn open_capacity(shape: Option<&StaticShape>) -> u32 {
    shape.map_or(4, |shape| shape.capacity)
}

/// The id that headers have for a static shape.
pub fn shape_id(shape: StaticShapeId) -> ShapeId {
    ShapeId(ShapeId::FIRST_STATIC.0 + shape.index() as u32)
}
