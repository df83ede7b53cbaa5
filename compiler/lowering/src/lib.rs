//! JavaScript text to ops.

mod diagnostic;

pub use diagnostic::Diagnostic;
