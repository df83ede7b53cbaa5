//! The compiler's two intermediate representations, with their printers and verifiers.
//!
//! [`ops`] hold the whole of JavaScript's semantics, and are what the front end makes.

pub mod ops;
