//! Ops and SSA, with their printers and verifiers.
