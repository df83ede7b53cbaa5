//! Evidence and optimisation passes.
