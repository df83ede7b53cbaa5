//! What compiled code and the runtime agree on: value tags, heap layouts, the static data of a
//! program and the table of runtime operations.
//!
//! This is the only crate that the compiler and the runtime share. Every supported target is 64-bit
//! and little-endian, so the offsets computed here hold for all of them.

pub mod cells;
pub mod cpu;
pub mod description;
pub mod exit;
pub mod frame;
mod gc;
pub mod header;
pub mod layout;
pub mod member;
pub mod mutator;
pub mod operations;
pub mod program;
pub mod shape;
pub mod trace;
pub mod value;
mod varint;

pub use gc::Gc;
pub use header::Header;
pub use shape::{Representation, ShapeId};
pub use value::{JsResult, Thrown, Value};

#[doc(hidden)]
pub use pastey;
