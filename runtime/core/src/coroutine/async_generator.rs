//! Async generator objects, and their queues of requests.

use ingot_abi::cells::Elements;
use ingot_abi::frame::{ResumeMode, Suspension};

use super::{Step, wait_for};
use crate::array::store;
use crate::intrinsics::{ASYNC_ITERATOR_PROTOTYPE, FUNCTION_PROTOTYPE};
use crate::iteration::result_object;
use crate::prelude::*;
use crate::promise::{self, Outcome, Promise};

const UNSTARTED: u32 = 0;
const STARTED: u32 = 1;
const FINISHED: u32 = 2;

object_class! {
    pub(super) struct AsyncGenerator {
        frame: Gc<Elements>,
        first: Option<Gc<Request>>,
        last: Option<Gc<Request>>,
        state: u32,
        /// Whether the first request is being served.
        busy: u32,
    } as Class::new("AsyncGenerator");
}

cell_type! {
    pub(super) struct Request { next: Option<Gc<Request>>, promise: Gc<Promise>, value: Value, mode: u64 }
}

pub static ASYNC_GENERATOR_FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("prototype", &ASYNC_GENERATOR_PROTOTYPE).with(Attributes::CONFIGURABLE),
    Builtin::tag("AsyncGeneratorFunction"),
])
.inherits(&FUNCTION_PROTOTYPE);

pub static ASYNC_GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &ASYNC_GENERATOR_FUNCTION_PROTOTYPE).with(Attributes::CONFIGURABLE),
    Builtin::method("next", 1, |cx, this, args| enqueue(cx, this, ResumeMode::Next, args)),
    Builtin::method("return", 1, |cx, this, args| enqueue(cx, this, ResumeMode::Return, args)),
    Builtin::method("throw", 1, |cx, this, args| enqueue(cx, this, ResumeMode::Throw, args)),
    Builtin::tag("AsyncGenerator"),
])
.inherits(&ASYNC_ITERATOR_PROTOTYPE);

pub(super) fn new(cx: &mut Context, prototype: Option<JsObject>, frame: Gc<Elements>) -> Value {
    let prototype = prototype.unwrap_or_else(|| ASYNC_GENERATOR_PROTOTYPE.get(cx));
    AsyncGenerator::create(cx, prototype, frame, None, None, UNSTARTED, 0).into()
}

fn enqueue(cx: &mut Context, this: Value, mode: ResumeMode, args: Args) -> JsResult {
    let promise = Promise::new(cx);
    let generator = this.receiver::<AsyncGenerator>(cx, ["next", "throw", "return"][mode as usize]);
    match cx.settle(generator) {
        Err(error) => promise::settle(cx, promise, Err(error)),
        Ok(generator) => {
            let request = Some(Request::create(cx, None, promise, args.get(0), mode as u64));
            match generator.last() {
                Some(last) => last.set_next(request),
                None => generator.set_first(request),
            }
            generator.set_last(request);
            if generator.busy() == 0 {
                serve(cx, generator);
            }
        }
    }
    Ok(promise.into())
}

#[inline(never)]
fn resume(cx: &mut Context, generator: Gc<AsyncGenerator>, mode: ResumeMode, sent: Value) -> JsResult<Step> {
    super::resume(cx, generator.frame(), mode, sent)
}

fn resume_with(cx: &mut Context, generator: Gc<AsyncGenerator>, outcome: Outcome) -> JsResult<Step> {
    let (mode, sent) = super::resumption(outcome);
    resume(cx, generator, mode, sent)
}

#[inline(never)]
pub(super) fn wake(cx: &mut Context, generator: Gc<AsyncGenerator>, outcome: Outcome) {
    if generator.state() == FINISHED {
        answer(cx, generator, outcome);
    } else {
        let step = resume_with(cx, generator, outcome);
        if !proceed(cx, generator, step) {
            return;
        }
    }
    serve(cx, generator);
}

/// Serves requests until none is left or one has to wait.
fn serve(cx: &mut Context, generator: Gc<AsyncGenerator>) {
    generator.set_busy(1);
    while let Some(request) = generator.first() {
        let mode = [ResumeMode::Next, ResumeMode::Throw, ResumeMode::Return][request.mode() as usize];
        if generator.state() == UNSTARTED {
            generator.set_state(if mode == ResumeMode::Next { STARTED } else { FINISHED });
        }
        match mode {
            _ if generator.state() == STARTED => {
                let step = resume(cx, generator, mode, request.value());
                if !proceed(cx, generator, step) {
                    return;
                }
            }
            ResumeMode::Next => answer(cx, generator, Ok(Value::UNDEFINED)),
            ResumeMode::Throw | ResumeMode::Fail => answer(cx, generator, Err(request.value())),
            ResumeMode::Return => {
                let Err(thrown) = wait_for(cx, generator.into(), request.value()) else { return };
                let reason = cx.catch(thrown);
                answer(cx, generator, Err(reason));
            }
        }
    }
    generator.set_busy(0);
}

/// Acts on a step of the body. Tells whether the request has been answered.
fn proceed(cx: &mut Context, generator: Gc<AsyncGenerator>, mut step: JsResult<Step>) -> bool {
    while let Ok((Some(Suspension::Await), awaited)) = step {
        let Err(thrown) = wait_for(cx, generator.into(), awaited) else { return false };
        let reason = cx.catch(thrown);
        step = resume_with(cx, generator, Err(reason));
    }
    if !matches!(step, Ok((Some(_), _))) {
        generator.set_state(FINISHED);
        generator.set_frame(store::empty());
    }
    let outcome = cx.settle(step).map(|(_, value)| value);
    answer(cx, generator, outcome);
    true
}

/// `AsyncGeneratorCompleteStep`.
fn answer(cx: &mut Context, generator: Gc<AsyncGenerator>, outcome: Outcome) {
    let request = generator.first().expect("a request is being served");
    generator.set_first(request.next());
    if request.next().is_none() {
        generator.set_last(None);
    }
    let outcome = outcome.map(|value| result_object(cx, value, generator.state() == FINISHED));
    promise::complete(cx, request.promise(), outcome);
}
