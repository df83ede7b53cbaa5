//! The calls of async functions.

use ingot_abi::cells::Elements;
use ingot_abi::frame::{self, FunctionInfo, Suspension};

use super::{Step, resume_with, wait_for};
use crate::intrinsics::FUNCTION_PROTOTYPE;
use crate::prelude::*;
use crate::promise::{self, Outcome, Promise};

pub static ASYNC_FUNCTION_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::tag("AsyncFunction")]).inherits(&FUNCTION_PROTOTYPE);

cell_type! {
    pub(crate) struct AsyncCall { frame: Gc<Elements>, promise: Gc<Promise> }
}

impl AsyncCall {
    /// The call that awaits this one, if that is all that waits for it.
    pub(crate) fn caller(call: Gc<Self>) -> Option<Gc<Self>> {
        Self::from_value(promise::final_waiter(call.promise())?)
    }

    /// The function and its resume point, unless it is running.
    pub(crate) fn suspension(&self) -> Option<(&'static FunctionInfo, u32)> {
        let registers = self.frame();
        let info = crate::function::info_of(registers.items().at(frame::CALLEE as usize))?;
        let point = registers.items().at(info.signature.suspension_register() as usize).as_smi()?;
        Some((info, Suspension::decode(point).1))
    }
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
    cx.traces.resumed = Some(call);
    let step = resume_with(cx, call.frame(), outcome);
    cx.traces.resumed = None;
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
