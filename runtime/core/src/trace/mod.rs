//! Stack traces.
//!
//! Making an error only walks the frame pointers and keeps *marks*, which are mostly return addresses. They become
//! frames when `stack` is first read.

mod call_site;
mod frames;
mod property;
mod walk;

use std::cell::Cell;

pub use self::call_site::PREPARE_STACK_TRACE;
pub(crate) use self::frames::{excerpt, place};
pub use self::property::{capture, first_line, install};
pub(crate) use self::property::{name_with_code, properties, show_code};
pub(crate) use self::walk::{Waiting, note_throw};
use crate::coroutine::AsyncCall;
use crate::prelude::*;

/// What a thread keeps for its stack traces.
pub(crate) struct State {
    /// `Error`, whose `stackTraceLimit` and `prepareStackTrace` apply.
    pub settings: Option<&'static Intrinsic>,
    /// Where the program's machine stack starts.
    pub stack_base: usize,
    /// The innermost frame that waits in an exit, or null.
    waiting: Cell<*const Waiting>,
    /// The async function that the current job has resumed. Whoever has resumed it pins it.
    pub resumed: Option<Gc<AsyncCall>>,
    /// The bits of the latest exception, and the return address of the `throw` that it came from, if one did.
    pub thrown: (u64, usize),
    /// Whether `prepareStackTrace` is running, and so is not called again.
    is_preparing: bool,
}

impl State {
    pub fn new() -> Self {
        let waiting = Cell::new(std::ptr::null());
        Self { settings: None, stack_base: 0, waiting, resumed: None, thrown: (0, 0), is_preparing: false }
    }
}

fn setting(cx: &mut Context, key: PropertyKey) -> Option<Value> {
    cx.traces.settings?.get(cx).peek(cx, key)
}
