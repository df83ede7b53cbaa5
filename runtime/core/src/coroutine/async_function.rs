//! The calls of async functions.

use ingot_abi::cells::Elements;
use ingot_abi::description::FunctionInfo;
use ingot_abi::frame::{self, ResumeMode, Suspension};

use super::{Step, resume, resumption, wait_for};
use crate::intrinsics::FUNCTION_PROTOTYPE;
use crate::prelude::*;
use crate::promise::{self, Outcome, Promise};

pub static ASYNC_FUNCTION_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::tag("AsyncFunction")]).inherits(&FUNCTION_PROTOTYPE);

cell_type! {
    pub(crate) struct AsyncCall { frame: Gc<Elements>, promise: Gc<Promise> }
}

impl AsyncCall {
    /// The job of an `await` whose promise is fulfilled.
    pub(crate) fn go_on(cx: &mut Context, call: Value, value: Value) -> JsResult<()> {
        wake(cx, Self::from_value(call).expect("the job has a call"), Ok(value));
        Ok(())
    }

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
#[inline(always)]
pub(super) fn start(cx: &mut Context, frame: Gc<Elements>, step: JsResult<Step>) -> Gc<Promise> {
    let step = cx.settle(step);
    if let Ok((None, result)) = step
        && !result.is_object()
    {
        return Promise::fulfilled(cx, result);
    }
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

#[inline(always)]
pub(super) fn wake(cx: &mut Context, call: Gc<AsyncCall>, outcome: Outcome) {
    cx.traces.resumed = Some(call);
    let (mode, sent) = resumption(outcome);
    let step = resume(cx, call.frame(), mode, sent);
    cx.traces.resumed = None;
    let step = cx.settle(step);
    proceed(cx, call, step);
}

#[inline(always)]
fn proceed(cx: &mut Context, call: Gc<AsyncCall>, step: Result<Step, Value>) {
    match step {
        Ok((Some(_), awaited)) => {
            if let Err(thrown) = wait_for(cx, call.into(), awaited) {
                fail_await(cx, call, thrown);
            }
        }
        _ => promise::complete(cx, call.promise(), step.map(|(_, result)| result)),
    }
}

/// Goes on at once after an `await` whose operand could not be made a promise.
#[cold]
fn fail_await(cx: &mut Context, call: Gc<AsyncCall>, mut thrown: Thrown) {
    loop {
        let reason = cx.catch(thrown);
        let step = resume(cx, call.frame(), ResumeMode::Throw, reason);
        match cx.settle(step) {
            Ok((Some(_), awaited)) => match wait_for(cx, call.into(), awaited) {
                Ok(()) => return,
                Err(again) => thrown = again,
            },
            step => return promise::complete(cx, call.promise(), step.map(|(_, result)| result)),
        }
    }
}
