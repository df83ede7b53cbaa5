//! The generational collector. `docs/memory.md` describes it as a whole.
//!
//! A thread has one [`Heap`]. Its owner, the [`Embedder`], registers a [`Format`] for each shape id
//! and reports its own roots. Cells that the machine stack or a register points into are pinned, so
//! plain `Value`s and `Gc`s in local variables are safe. In Rust's own heap they need a [`Rooted`]
//! container.

mod barrier;
mod cell;
mod collect;
mod embedder;
mod format;
mod heap;
mod inspect;
mod options;
mod policy;
mod remembered;
mod roots;
mod space;
mod stack;
mod stats;

pub use barrier::write_barrier_range;
pub use cell::{is_new, prefetch};
pub use embedder::{Collection, Embedder, Survivors, Trace, Tracer};
pub use format::{Ephemeron, Format};
pub use heap::{Heap, NoCollection};
pub use inspect::VerifyError;
pub use options::{Options, OptionsError};
pub use roots::{KeepAlive, Persistent, Rooted, RootedVec, keep_alive};
pub use space::memory::prefer_huge_pages;
pub use stats::Stats;

/// The indexes of `items`, by their keys. Every executable has this sort, and one for each other type takes 7 KB more.
fn order_by<T>(items: &[T], key: impl Fn(&T) -> u32) -> Vec<usize> {
    let mut order: Vec<_> = items.iter().enumerate().map(|(index, item)| (key(item) as usize) << 32 | index).collect();
    order.sort_unstable();
    order.into_iter().map(|entry| entry as u32 as usize).collect()
}
