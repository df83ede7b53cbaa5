//! Generators and async functions: bodies that start on the value stack, and move their frame to the heap
//! when they first suspend.
//!
//! A body stores into its frame without the write barrier. So a frame in the heap is reported to the
//! collector as a whole before it is resumed, and again after each collection while it runs.

mod async_function;
mod async_generator;
mod from_sync;
mod generator;

use std::cell::Cell;

use ingot_abi::cells::{Closure, Elements};
use ingot_abi::description::FunctionInfo;
use ingot_abi::frame::{self, FunctionKind, ResumeMode, Suspension};

pub use self::async_function::ASYNC_FUNCTION_PROTOTYPE;
pub(crate) use self::async_function::AsyncCall;
pub use self::async_generator::{ASYNC_GENERATOR_FUNCTION_PROTOTYPE, ASYNC_GENERATOR_PROTOTYPE};
pub use self::from_sync::{async_from_sync, get_async_iterator};
pub use self::generator::{GENERATOR_FUNCTION_PROTOTYPE, GENERATOR_PROTOTYPE, can_follow};
use crate::array::store;
use crate::function::{Frame, frame_pointer};
use crate::prelude::*;
use crate::promise::{self, Outcome, Promise};

pub(crate) static FUNCTION_PROTOTYPES: [&Intrinsic; 3] =
    [&GENERATOR_FUNCTION_PROTOTYPE, &ASYNC_FUNCTION_PROTOTYPE, &ASYNC_GENERATOR_FUNCTION_PROTOTYPE];

/// The operand of a suspension, or with `None` the result.
type Step = (Option<Suspension>, Value);

/// Calls a coroutine, whose frame has been filled.
pub(crate) fn start(cx: &mut Context, info: &'static FunctionInfo, frame: Frame) -> JsResult {
    let step = run(info, frame, 0);
    let saved = if matches!(step, Ok((Some(_), _))) { save(cx, frame) } else { store::empty() };
    if info.signature.kind == FunctionKind::Async {
        return Ok(async_function::start(cx, saved, step).into());
    }
    step?;
    let own = frame[frame::CALLEE as usize].get().get(cx, key!("prototype"))?.as_object();
    Ok(if info.signature.kind == FunctionKind::Generator {
        generator::new(cx, own, saved)
    } else {
        async_generator::new(cx, own, saved)
    })
}

#[inline(always)]
fn save(cx: &mut Context, frame: Frame) -> Gc<Elements> {
    // SAFETY: the store is tagged, and the registers are values.
    unsafe {
        store::new(cx, ingot_abi::Representation::Tagged, frame.len(), &*(std::ptr::from_ref(frame) as *const [_]))
            .cast()
    }
}

/// The registers for the suspension, the sent value and the mode.
#[inline(always)]
fn exchange<'a>(info: &FunctionInfo, frame: Frame<'a>) -> &'a [Cell<Value>; 3] {
    // SAFETY: the frame of a coroutine has these three in a row.
    unsafe { &*frame.as_ptr().add(info.signature.suspension_register() as usize).cast() }
}

#[inline(always)]
fn run(info: &FunctionInfo, frame: Frame, resume: u32) -> JsResult<Step> {
    let [suspension, ..] = exchange(info, frame);
    // SAFETY: the frame is the function's, as it was filled or as the body left it at this resume point.
    let value = unsafe { (info.body)(frame_pointer(frame), resume) }?;
    Ok((suspension.get().as_smi().map(|bits| Suspension::decode(bits).0), value))
}

/// A frame in the heap whose body is running. It is on the machine stack, and so pins the frame.
pub(crate) struct Running {
    frame: Gc<Elements>,
    outer: *const Running,
}

#[inline(always)]
fn report(frame: Gc<Elements>) {
    ingot_heap::write_barrier_range(&frame, frame.items().without_barrier());
}

impl Context {
    pub(crate) fn report_running_frames(&self) {
        // SAFETY: each link is a local variable of a call of `resume` that has not returned.
        let follow = |link: *const Running| unsafe { link.as_ref() };
        std::iter::successors(follow(self.running), |link| follow(link.outer)).for_each(|link| report(link.frame));
    }
}

/// Goes on with a saved frame.
#[inline(always)]
fn resume(cx: &mut Context, saved: Gc<Elements>, mode: ResumeMode, sent: Value) -> JsResult<Step> {
    cx.check_stack()?;
    let frame = saved.items().without_barrier();
    // SAFETY: the callee of a frame is a closure, and never changes.
    let info = unsafe {
        let callee = frame.get_unchecked(frame::CALLEE as usize).get();
        &*Gc::<Closure>::from_address(callee.bits() as usize).code().cast::<FunctionInfo>()
    };
    report(saved);
    let [suspension, sent_register, mode_register] = exchange(info, frame);
    mode_register.set(Value::smi(mode as i32));
    sent_register.set(sent);
    // A saved frame is suspended, so this is a Smi.
    let point = suspension.replace(Value::UNDEFINED).bits() as i32;

    let link = Running { frame: saved, outer: cx.running };
    cx.running = &link;
    let step = run(info, frame, Suspension::decode(point).1);
    cx.running = link.outer;
    step
}

/// How an `await` goes on.
#[inline(always)]
fn resumption(outcome: Outcome) -> (ResumeMode, Value) {
    let (Ok(sent) | Err(sent)) = outcome;
    (if outcome.is_ok() { ResumeMode::Next } else { ResumeMode::Throw }, sent)
}

/// The first half of `Await`: has `waiter` woken when `value` has settled.
#[inline]
fn wait_for(cx: &mut Context, waiter: Value, value: Value) -> JsResult<()> {
    if !value.is_object() {
        let waiter = cx.waiter_in_context(waiter);
        promise::schedule(cx, waiter, Ok(value));
        return Ok(());
    }
    let promise = Promise::pristine(cx, value).map_or_else(|| promise::to_promise(cx, value), Ok)?;
    promise::add_waiter(cx, promise, waiter);
    Ok(())
}

/// The second half of `Await`.
#[inline]
pub(crate) fn wake(cx: &mut Context, waiter: Value, outcome: Outcome) {
    match async_function::AsyncCall::from_value(waiter) {
        Some(call) => async_function::wake(cx, call, outcome),
        None => async_generator::wake(cx, waiter.downcast().expect("the waiter is a coroutine"), outcome),
    }
}
