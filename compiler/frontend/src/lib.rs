//! Source files to ops.
