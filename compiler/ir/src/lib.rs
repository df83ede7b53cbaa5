//! The compiler's two intermediate representations, with their printers and verifiers.
//!
//! [`ops`] hold the whole of JavaScript's semantics, and are what the front end makes. [`ssa`] is the
//! form of optimised bodies. A [`Unit`] is both together, which is all that codegen needs.

mod entity;
pub mod graph;
pub mod ops;
pub mod ssa;
mod unit;

pub use entity::{AssumptionId, CacheId, Entity};
pub use unit::{Assumption, Convention, NativePattern, Slot as ShapeSlot, StaticShape, Unit, open_capacity, shape_id};
