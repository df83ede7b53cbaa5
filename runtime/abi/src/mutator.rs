//! The state that compiled code reads and writes directly, and the write barrier.

use std::cell::Cell;

use crate::header::Header;
use crate::value::Value;

/// The symbol under which the runtime exports the [`Mutator`] of the thread that runs the program.
pub const MUTATOR_SYMBOL: &str = "ingot_mutator";

/// The part of the per-thread state whose layout compiled code knows.
#[derive(Default)]
#[repr(C)]
pub struct Mutator {
    /// Where the next young cell goes. Allocation is `top + size <= limit`, then `top += size`.
    pub top: Cell<usize>,
    pub limit: Cell<usize>,
    /// A function whose frame lies below this address throws `RangeError`.
    pub stack_limit: Cell<usize>,
}

/// Records that `slot`, a word of `holder`, points at a young cell.
pub type Remember = fn(holder: &Header, slot: *const u64);

thread_local! {
    /// Set by the thread's heap, before which no cell has [`Header::BARRIER`].
    pub static REMEMBER: Cell<Remember> = const { Cell::new(|_, _| unreachable!("the thread has no heap")) };
}

/// To be called after `value` is stored in `slot`, a word of `holder`.
#[inline(always)]
pub fn write_barrier(holder: &Header, slot: *const u64, value: Value) {
    if holder.has(Header::BARRIER) && value.as_cell().is_some_and(|cell| !cell.has(Header::OLD)) {
        remember(holder, slot);
    }
}

#[cold]
#[inline(never)]
fn remember(holder: &Header, slot: *const u64) {
    REMEMBER.get()(holder, slot);
}

impl Mutator {
    /// The free bytes that follow a new cell which ends at `end`. They may be overwritten until the next allocation.
    #[inline(always)]
    pub fn room_after(&self, end: usize) -> usize {
        if self.top.get() == end { self.limit.get().saturating_sub(end) } else { 0 }
    }
}
