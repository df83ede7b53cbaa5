//! The static library that programs link with: the exported operations, and the entry point.

mod exports;
mod failures;

use std::ffi::{c_char, c_int};

use ingot_abi::program::Program;
use ingot_core::process::{self, Host};
// Programs name its part by its symbol.
use ingot_buffers as _;
use ingot_eval as _;
use ingot_intl as _;
use ingot_temporal as _;
use ingot_web as _;

/// The function behind each row of the table of operations.
mod operations {
    pub use ingot_core::ops::*;
    pub use ingot_text::new_regexp;
}

static HOST: Host = Host {
    parts: &[&ingot_builtins::BASE, &ingot_text::BASE],
    home_object: &ingot_builtins::HOME_OBJECT,
    describe_uncaught: ingot_builtins::describe_uncaught,
};

/// Runs the program, and ends the process.
///
/// # Safety
/// The executable's `main` calls this, with its own arguments and the program as the compiler emitted it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ingot_start(argc: c_int, argv: *const *const c_char, program: &'static Program) -> c_int {
    // SAFETY: the caller vouches for the operands.
    unsafe { process::start(argc, argv, program, &HOST) }
}
