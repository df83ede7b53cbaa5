//! The static library that programs link with.
