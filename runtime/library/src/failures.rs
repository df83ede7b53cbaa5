//! How a stripped executable ends when the runtime itself fails. It has no symbols for a backtrace, so the
//! linker puts these in place of the standard library's handlers, whose signatures they have.

use std::fmt::{self, Write};

use ingot_core::output::write_stderr;

/// Writes without allocating.
struct Stderr;

impl Write for Stderr {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        write_stderr(text.as_bytes());
        Ok(())
    }
}

#[unsafe(no_mangle)]
fn ingot_panic(panic: &core::panic::PanicInfo) -> ! {
    let (file, line) = panic.location().map_or(("", 0), |place| (place.file(), place.line()));
    _ = writeln!(
        Stderr,
        "ingot: internal error at {file}:{line}: {}\nCompile with -g for a backtrace.",
        panic.message()
    );
    std::process::abort()
}

#[unsafe(no_mangle)]
fn ingot_out_of_memory(size: usize, _alignment: usize) -> ! {
    _ = writeln!(Stderr, "ingot: out of memory: cannot allocate {size} bytes");
    std::process::abort()
}
