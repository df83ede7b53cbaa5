//! Promises: their states, reactions and resolution.
//!
//! What waits for a promise is a *waiter*: a [`Reaction`], another promise that follows it, or a
//! coroutine. Only a reaction has functions, and resolving functions exist only where a program can see them.

use ingot_abi::ShapeId;

use crate::async_context::WaiterInContext;
use crate::class::ORDINARY;
use crate::coroutine::{self, AsyncCall};
use crate::prelude::*;
use crate::shape::Known;

/// How a promise has settled: its value, or its reason.
pub type Outcome = Result<Value, Value>;

/// The shape of a promise that has the intrinsic prototype and no properties.
const PLAIN: ShapeId = ShapeId(ShapeId::FIRST_STATIC.0 - 2);

const PENDING: u32 = 0;
const FULFILLED: u32 = 1;
const REJECTED: u32 = 2;

const UNHANDLED: u32 = 0;
const HANDLED: u32 = 1;
/// Unhandled, and the program has been told so.
const REPORTED: u32 = 2;

object_class! {
    pub struct Promise {
        /// The value or the reason. While the promise is pending: `undefined`, its one waiter, or `Waiters`.
        contents: Value,
        state: u32,
        handled: u32,
    } as Class::new("Promise");
}

cell_type! {
    /// The latest waiter, and those before it.
    struct Waiters { latest: Value, earlier: Value }

    /// A handler that is `undefined` passes the outcome on. `target` is a [`Capability`] as it is stored, or `undefined`.
    struct Reaction { on_fulfilled: Value, on_rejected: Value, target: Value }

    /// A promise with the functions that resolve it.
    pub struct Resolvers { promise: Value, resolve: Value, reject: Value }

    /// Shared by a pair of resolving functions. `promise` is `undefined` once one has been called.
    struct Unresolved { promise: Value }

    struct Thenable { object: Value, then: Value }
}

pub static PROMISE_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::object("constructor", &PROMISE), Builtin::object("then", &THEN)])
        .with_instances(PLAIN, Promise::CLASS);

pub static PROMISE: Intrinsic =
    Intrinsic::constructor("Promise", 1, construct, &PROMISE_PROTOTYPE, &[Builtin::species()]);

static THEN: Intrinsic = Intrinsic::function(NativeCode::new("then", 2, then), &[]);

static UNPATCHED: Invariant = Invariant::new(|cx| {
    PROMISE_PROTOTYPE.is_original(cx, key!("constructor"))
        && PROMISE_PROTOTYPE.is_original(cx, key!("then"))
        && PROMISE.is_original(cx, key!(Symbol.species))
});

impl Promise {
    #[inline(always)]
    pub fn new(cx: &mut Context) -> Gc<Self> {
        // Making the prototype reserves the shape.
        PROMISE_PROTOTYPE.get(cx);
        // SAFETY: the shape has this layout, and zeroes stand for pending and unhandled.
        let promise = unsafe { cx.allocate::<Self>(PLAIN, 0, 0) };
        promise.contents.set(Value::UNDEFINED);
        promise
    }

    #[inline(always)]
    pub(crate) fn fulfilled(cx: &mut Context, value: Value) -> Gc<Self> {
        let promise = Self::new(cx);
        promise.contents.set(value);
        promise.set_state(FULFILLED);
        promise
    }

    /// `None` while it is pending.
    #[inline]
    pub fn outcome(&self) -> Option<Outcome> {
        match self.state() {
            PENDING => None,
            FULFILLED => Some(Ok(self.contents())),
            _ => Some(Err(self.contents())),
        }
    }

    /// The promise, if its `then` and `constructor` are the intrinsic ones, so that nobody could tell if they are skipped.
    #[inline(always)]
    pub fn pristine(cx: &mut Context, value: Value) -> Option<Gc<Self>> {
        // SAFETY: the shape of promises.
        unsafe { crate::convert::cell_if(value, |shape| shape == PLAIN) }.filter(|_| UNPATCHED.holds(cx))
    }
}

/// The coroutine at the end of a chain of pending promises that each have one waiter.
pub(crate) fn final_waiter(promise: Gc<Promise>) -> Option<Value> {
    /// Promises can follow one another in a circle.
    const MAX_CHAIN: usize = 100;
    let next = |waiter: &Value| match Reaction::from_value(*waiter) {
        Some(reaction) => Some(reaction.target()),
        None => {
            waiter.downcast::<Promise>().filter(|promise| promise.state() == PENDING).map(|promise| promise.contents())
        }
    };
    std::iter::successors(Some(promise.into()), next).take(MAX_CHAIN).last()
}

/// `FulfillPromise` or `RejectPromise`.
pub fn settle(cx: &mut Context, promise: Gc<Promise>, outcome: Outcome) {
    debug_assert_eq!(promise.state(), PENDING);
    let mut waiters = promise.contents();
    let (Ok(contents) | Err(contents)) = outcome;
    promise.set_contents(contents);
    promise.set_state(if outcome.is_ok() { FULFILLED } else { REJECTED });
    if outcome.is_err() && promise.handled() == UNHANDLED {
        cx.enqueue_check(check_rejection, promise.into(), contents);
    }
    if waiters.is_undefined() {
        return;
    }
    // The links are reversed in place, so that the earliest waiter comes first.
    let mut later = Value::UNDEFINED;
    while let Some(link) = Waiters::from_value(waiters) {
        waiters = link.earlier();
        link.set_earlier(later);
        later = link.into();
    }
    schedule(cx, waiters, outcome);
    while let Some(link) = Waiters::from_value(later) {
        schedule(cx, link.latest(), outcome);
        later = link.earlier();
    }
}

fn check_rejection(cx: &mut Context, promise: Value, reason: Value) -> JsResult<()> {
    let Some(unhandled) = promise.downcast::<Promise>().filter(|promise| promise.handled() == UNHANDLED) else {
        return Ok(());
    };
    unhandled.set_handled(REPORTED);
    cx.report_unhandled_rejection(promise, reason)
}

#[inline]
pub(crate) fn schedule(cx: &mut Context, waiter: Value, outcome: Outcome) {
    // The waiter has its own context, if any.
    match outcome {
        Ok(value) if AsyncCall::from_value(waiter).is_some() => {
            cx.enqueue_job_without_context(AsyncCall::go_on, waiter, value)
        }
        Ok(value) => cx.enqueue_job_without_context(|cx, waiter, value| wake(cx, waiter, Ok(value)), waiter, value),
        Err(error) => cx.enqueue_job_without_context(|cx, waiter, error| wake(cx, waiter, Err(error)), waiter, error),
    }
}

fn wake(cx: &mut Context, waiter: Value, outcome: Outcome) -> JsResult<()> {
    if let Some(reaction) = Reaction::from_value(waiter) {
        let (Ok(argument) | Err(argument)) = outcome;
        let handler = if outcome.is_ok() { reaction.on_fulfilled() } else { reaction.on_rejected() };
        let result = handler.defined().map(|handler| handler.call(cx, Value::UNDEFINED, &[argument]));
        return match reaction.target().defined() {
            Some(target) => {
                let outcome = result.map_or(outcome, |result| cx.settle(result));
                Capability(target).complete(cx, outcome)
            }
            None => result.transpose().map(drop),
        };
    }
    if let Some(wrapped) = WaiterInContext::from_value(waiter) {
        cx.jobs.context.set(Some(wrapped.context()));
        return wake(cx, wrapped.waiter(), outcome);
    }
    match waiter.downcast::<Promise>() {
        Some(follower) => complete(cx, follower, outcome),
        None => coroutine::wake(cx, waiter, outcome),
    }
    Ok(())
}

#[inline]
pub fn mark_as_handled(cx: &mut Context, promise: Gc<Promise>) {
    if promise.handled.replace(HANDLED) == REPORTED {
        cx.enqueue_check(
            |cx, promise, _| cx.emit("rejectionHandled", &[promise]).map(drop),
            promise.into(),
            Value::UNDEFINED,
        );
    }
}

#[inline]
pub(crate) fn add_waiter(cx: &mut Context, promise: Gc<Promise>, waiter: Value) {
    mark_as_handled(cx, promise);
    let waiter = cx.waiter_in_context(waiter);
    match promise.outcome() {
        Some(outcome) => schedule(cx, waiter, outcome),
        None if promise.contents().is_undefined() => promise.set_contents(waiter),
        None => promise.set_contents(Waiters::create(cx, waiter, promise.contents()).into()),
    }
}

/// Resolves a pending promise with the value, or rejects it with the reason.
#[inline]
pub fn complete(cx: &mut Context, promise: Gc<Promise>, outcome: Outcome) {
    match outcome {
        Ok(resolution) if resolution.is_object() => resolve_with_object(cx, promise, resolution),
        _ => settle(cx, promise, outcome),
    }
}

fn resolve_with_object(cx: &mut Context, promise: Gc<Promise>, resolution: Value) {
    let then = if resolution == promise.into() {
        cx.type_error("Chaining cycle detected for promise #<Promise>")
    } else {
        resolution.get(cx, key!("then"))
    };
    match cx.settle(then) {
        Ok(then) if then.is_callable() => {
            let thenable = Thenable::create(cx, resolution, then);
            cx.enqueue_job(follow, promise.into(), thenable.into());
        }
        other => settle(cx, promise, other.map(|_| resolution)),
    }
}

/// `NewPromiseResolveThenableJob`.
fn follow(cx: &mut Context, promise: Value, thenable: Value) -> JsResult<()> {
    let thenable = Thenable::from_value(thenable).expect("the job has a thenable");
    match Promise::pristine(cx, thenable.object()) {
        Some(leader) if THEN.is(cx, thenable.then()) => {
            add_waiter(cx, leader, promise);
            Ok(())
        }
        _ => run_executor(cx, promise, thenable.then(), thenable.object()),
    }
}

fn run_executor(cx: &mut Context, promise: Value, executor: Value, this: Value) -> JsResult<()> {
    let functions: [Value; 2] = resolving_functions(cx, promise).into();
    let result = executor.call(cx, this, &functions);
    cx.settle(result).or_else(|reason| functions[1].call(cx, Value::UNDEFINED, &[reason])).map(drop)
}

/// `CreateResolvingFunctions`.
fn resolving_functions(cx: &mut Context, promise: Value) -> (Value, Value) {
    fn once(cx: &mut Context, args: Args, outcome: Outcome) -> JsResult {
        let shared = Unresolved::from_value(args.capture(0)).expect("a resolving function has its record");
        if let Some(promise) = shared.promise().downcast() {
            shared.set_promise(Value::UNDEFINED);
            complete(cx, promise, outcome);
        }
        Ok(Value::UNDEFINED)
    }
    static RESOLVE: NativeCode = NativeCode::inlined("", 1, |cx, _, args| once(cx, args, Ok(args.get(0))));
    static REJECT: NativeCode = NativeCode::new("", 1, |cx, _, args| once(cx, args, Err(args.get(0))));
    let shared = Unresolved::create(cx, promise).into();
    (RESOLVE.instantiate(cx, &[shared]).into(), REJECT.instantiate(cx, &[shared]).into())
}

/// A PromiseCapability Record: [`Resolvers`], or just an intrinsic promise, which must then be completed at most once.
#[derive(Clone, Copy)]
pub struct Capability(Value);

impl Capability {
    /// `NewPromiseCapability`.
    #[inline]
    pub fn new(cx: &mut Context, constructor: Value) -> JsResult<Self> {
        if PROMISE.is(cx, constructor) {
            return Ok(Self(Promise::new(cx).into()));
        }
        Resolvers::new(cx, constructor).map(Self::from)
    }

    #[inline]
    pub fn promise(self) -> Value {
        Resolvers::from_value(self.0).map_or(self.0, |resolvers| resolvers.promise())
    }

    pub fn complete(self, cx: &mut Context, outcome: Outcome) -> JsResult<()> {
        match (Resolvers::from_value(self.0), outcome) {
            (Some(resolvers), Ok(value)) => resolvers.resolve().call(cx, Value::UNDEFINED, &[value]).map(drop),
            (Some(resolvers), Err(reason)) => resolvers.reject().call(cx, Value::UNDEFINED, &[reason]).map(drop),
            (None, _) => {
                complete(cx, self.0.downcast().expect("the capability is a promise"), outcome);
                Ok(())
            }
        }
    }
}

impl From<Gc<Resolvers>> for Capability {
    fn from(resolvers: Gc<Resolvers>) -> Self {
        Self(resolvers.into())
    }
}

impl From<Gc<Promise>> for Capability {
    fn from(promise: Gc<Promise>) -> Self {
        Self(promise.into())
    }
}

/// What `Promise.allSettled` reports of an outcome.
pub fn describe_outcome(cx: &mut Context, outcome: Outcome) -> Value {
    let (kind, status, value) = match outcome {
        Ok(value) => (Known::Fulfilled, string!("fulfilled"), value),
        Err(reason) => (Known::Rejected, string!("rejected"), reason),
    };
    let name = || if outcome.is_ok() { key!("value") } else { key!("reason") };
    let properties = || [key!("status"), name()].map(|key| (key, Attributes::DEFAULT));
    // SAFETY: only this function makes those kinds, each with one list of keys.
    unsafe { cx.allocate_known(kind, &ORDINARY, properties, [status.into(), value]) }.into()
}

impl Resolvers {
    /// The result of `Promise.withResolvers`.
    pub fn to_object(&self, cx: &mut Context) -> Value {
        let properties = || [key!("promise"), key!("resolve"), key!("reject")].map(|key| (key, Attributes::DEFAULT));
        let values = [self.promise(), self.resolve(), self.reject()];
        // SAFETY: only this function makes that kind.
        unsafe { cx.allocate_known(Known::Resolvers, &ORDINARY, properties, values) }.into()
    }

    /// `NewPromiseCapability`, with functions that can be handed out.
    pub fn new(cx: &mut Context, constructor: Value) -> JsResult<Gc<Self>> {
        if PROMISE.is(cx, constructor) {
            let promise = Promise::new(cx).into();
            let (resolve, reject) = resolving_functions(cx, promise);
            return Ok(Self::create(cx, promise, resolve, reject));
        }
        static EXECUTOR: NativeCode = NativeCode::new("", 2, |cx, _, args| {
            let resolvers = Resolvers::from_value(args.capture(0)).expect("the executor has its record");
            if !resolvers.resolve().is_undefined() || !resolvers.reject().is_undefined() {
                return cx.type_error("Promise executor has already been invoked with non-undefined arguments");
            }
            resolvers.set_resolve(args.get(0));
            resolvers.set_reject(args.get(1));
            Ok(Value::UNDEFINED)
        });
        let resolvers = Self::create(cx, Value::UNDEFINED, Value::UNDEFINED, Value::UNDEFINED);
        let executor = EXECUTOR.instantiate(cx, &[resolvers.into()]);
        resolvers.set_promise(constructor.construct(cx, &[executor.into()], None)?.into());
        if !resolvers.resolve().is_callable() || !resolvers.reject().is_callable() {
            return cx.type_error("Promise resolve or reject function is not callable");
        }
        Ok(resolvers)
    }
}

/// `PerformPromiseThen`. Without a target, what a handler throws is an uncaught exception.
pub fn perform_then(
    cx: &mut Context,
    promise: Gc<Promise>,
    on_fulfilled: Value,
    on_rejected: Value,
    target: Option<Capability>,
) {
    let handler = |handler: Value| if handler.is_callable() { handler } else { Value::UNDEFINED };
    let target = target.map_or(Value::UNDEFINED, |target| target.0);
    let reaction = Reaction::create(cx, handler(on_fulfilled), handler(on_rejected), target);
    add_waiter(cx, promise, reaction.into());
}

/// `PromiseResolve`.
pub fn promise_resolve(cx: &mut Context, constructor: Value, value: Value) -> JsResult {
    if PROMISE.is(cx, constructor) {
        if !value.is_object() {
            return Ok(Promise::fulfilled(cx, value).into());
        }
        if Promise::pristine(cx, value).is_some() {
            return Ok(value);
        }
    }
    if value.downcast::<Promise>().is_some() && value.get(cx, key!("constructor"))? == constructor {
        return Ok(value);
    }
    let capability = Capability::new(cx, constructor)?;
    capability.complete(cx, Ok(value))?;
    Ok(capability.promise())
}

/// `PromiseResolve` with the intrinsic constructor.
pub fn to_promise(cx: &mut Context, value: Value) -> JsResult<Gc<Promise>> {
    let constructor = PROMISE.value(cx);
    Ok(promise_resolve(cx, constructor, value)?.downcast().expect("the intrinsic constructor makes promises"))
}

/// ECMA-262 `sec-promise-executor`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if args.new_target().is_undefined() {
        return cx.type_error("Promise constructor cannot be invoked without 'new'");
    }
    if !args.get(0).is_callable() {
        return cx.type_error(format_args!("Promise resolver {} is not a function", describe(args.get(0))));
    }
    let prototype = PROMISE_PROTOTYPE.for_new_target(cx, args.new_target())?;
    let promise = Promise::create(cx, prototype, Value::UNDEFINED, PENDING, UNHANDLED).into();
    run_executor(cx, promise, args.get(0), Value::UNDEFINED)?;
    Ok(promise)
}

/// ECMA-262 `sec-promise.prototype.then`
fn then(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (promise, capability) = match Promise::pristine(cx, this) {
        Some(promise) => (promise, Promise::new(cx).into()),
        None => {
            let promise = this.receiver::<Promise>(cx, "Promise.prototype.then")?;
            let constructor = JsObject::from(promise).species_constructor(cx, &PROMISE)?;
            (promise, Capability::new(cx, constructor)?)
        }
    };
    perform_then(cx, promise, args.get(0), args.get(1), Some(capability));
    Ok(capability.promise())
}
