//! `ingot:console`, which runs the methods of `console` for an instance of the class `Console`.

use std::cell::RefCell;

use ingot_core::prelude::*;

use super::{INDENT, METHODS};

pub static MODULE: Intrinsic =
    Intrinsic::object(&[Builtin::object("methods", &ORIGINALS), Builtin::method("callFor", 2, call_for)]);

/// A program may have replaced those of `console` with an instance's.
static ORIGINALS: Intrinsic = Intrinsic::object(METHODS);

thread_local! {
    /// The state of the instance whose method is running.
    static STATE: RefCell<Option<Persistent>> = const { RefCell::new(None) };
}

pub(super) fn current() -> Option<Value> {
    STATE.with_borrow(|state| state.as_ref().map(Persistent::get))
}

/// Runs `work` for the instance that has `state`, or else for the global console.
pub(super) fn with<T>(state: Option<Value>, work: impl FnOnce() -> T) -> T {
    let outer = STATE.replace(state.map(Persistent::new));
    let result = work();
    STATE.set(outer);
    result
}

/// `callFor(state, method, ...args)`
fn call_for(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let state = args.get(0).to_object(cx)?;
    let outer = INDENT.replace(state.get(cx, key!("indent"))?.as_integer().unwrap_or(0) as usize);
    let result = with(Some(state.into()), || args.get(1).call(cx, Value::UNDEFINED, args.from(2)));
    let indent = INDENT.replace(outer);
    result.and_then(|result| state.set(cx, key!("indent"), indent.into()).map(|()| result))
}
