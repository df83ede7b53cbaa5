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
use ingot_node as _;
use ingot_node_buffer as _;
use ingot_node_crypto as _;
use ingot_node_tls as _;
use ingot_node_zlib as _;
use ingot_recorder as _;
use ingot_temporal as _;
use ingot_web as _;

/// The function behind each row of the table of operations.
mod operations {
    pub use ingot_core::ops::*;
    pub use ingot_text::{math_random, new_regexp};
}

static HOST: Host = Host {
    parts: &[&ingot_builtins::BASE, &ingot_text::BASE],
    home_object: &ingot_builtins::HOME_OBJECT,
    error: &ingot_builtins::ERROR,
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

/// Ends the process, with an explanation, unless the processor can run code that was compiled for `level`.
#[unsafe(no_mangle)]
pub extern "C" fn ingot_require_cpu_level(level: u32) {
    let missing = ingot_abi::cpu::missing_features(level).join(", ");
    if !missing.is_empty() {
        let message = format!(
            "This program needs an x86-64-v{level} processor, and this one lacks {missing}. Compile it without --cpu.\n"
        );
        ingot_core::output::write_stderr(message.as_bytes());
        std::process::exit(126);
    }
}

#[global_allocator]
static ALLOCATOR: ingot_system::pages::Allocator = ingot_system::pages::Allocator;
