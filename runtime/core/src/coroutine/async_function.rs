//! The calls of async functions.

use ingot_abi::cells::Elements;

use super::{Step, resume_with, wait_for};
use crate::intrinsics::FUNCTION_PROTOTYPE;
use crate::prelude::*;
use crate::promise::{self, Outcome, Promise};

pub static ASYNC_FUNCTION_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::tag("AsyncFunction")]).inherits(&FUNCTION_PROTOTYPE);

cell_type! {
    pub(super) struct AsyncCall { frame: Gc<Elements>, promise: Gc<Promise> }
}

/// The promise of a call whose body has taken its first step.
pub(super) fn start(cx: &mut Context, frame: Gc<Elements>, step: JsResult<Step>) -> Gc<Promise> {
    let step = cx.settle(step);
    let promise = Promise::new(cx);
    match step {
        Ok((Some(_), _)) => {
            let call = AsyncCall::create(cx, frame, promise);
            proceed(cx, call, step);
        }
        _ => promise::complete(cx, promise, step.map(|(_, result)| result)),
    }
    promise
}

#[inline]
pub(super) fn wake(cx: &mut Context, call: Gc<AsyncCall>, outcome: Outcome) {
    let step = resume_with(cx, call.frame(), outcome);
    let step = cx.settle(step);
    proceed(cx, call, step);
}

fn proceed(cx: &mut Context, call: Gc<AsyncCall>, mut step: Result<Step, Value>) {
    while let Ok((Some(_), awaited)) = step {
        let Err(thrown) = wait_for(cx, call.into(), awaited) else { return };
        let reason = cx.catch(thrown);
        let next = resume_with(cx, call.frame(), Err(reason));
        step = cx.settle(next);
    }
    promise::complete(cx, call.promise(), step.map(|(_, result)| result));
}
