//! The collector through its public API, under a small stand-in for the runtime.

mod cells;
mod model;
mod pinning;
mod runtime;
mod spaces;
mod verifier;
mod weak;
