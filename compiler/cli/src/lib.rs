//! The driver: takes a program through the front end, the optimizer and codegen, and links it with the runtime.

mod cache;
pub mod doctor;
mod entry;
pub mod explain;
mod job;
mod link;
mod output;
mod progress;
mod report;
pub mod run;

use target_lexicon::Triple;

pub use cache::{Cache, Size};
pub use entry::find_entry;
pub use job::{Emit, Job, Session};
pub use link::{Linker, Symbols};
pub use report::{Format, Reporter};

/// The stack to compile on, since the passes recurse over the nesting of a program.
pub const STACK_SIZE: usize = 256 << 20;

/// The machine that this build of ingot has a runtime for.
pub fn host() -> Triple {
    env!("INGOT_HOST").parse().expect("Cargo names a valid target")
}
