//! The compiler's two intermediate representations, with their printers and verifiers.
//!
//! [`ops`] hold the whole of JavaScript's semantics, and are what the front end makes. [`ssa`] is the
//! form of optimised bodies. A [`Unit`] is both together, which is all that codegen needs.

mod entity;
pub mod graph;
pub mod ops;
mod print;
mod shape;
pub mod ssa;
mod unit;

pub use entity::{AssumptionId, CacheId, Entity};
pub use shape::{Slot as ShapeSlot, StaticShape, open_capacity, shape_id};
pub use unit::{Assumption, Convention, NativePattern, Unit};
