//! Ops and SSA to object files, through LLVM.
