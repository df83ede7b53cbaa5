//! The methods of promises that are built on `then`, and the functions of `Promise`.

use ingot_core::abi::Representation;
use ingot_core::error::AGGREGATE_ERROR_PROTOTYPE;
use ingot_core::prelude::*;
use ingot_core::promise::{
    Capability, Outcome, PROMISE, Promise, Resolvers, describe_outcome, perform_then, promise_resolve,
};

use crate::require_object;

pub static METHODS: &[Builtin] = &[
    Builtin::method("catch", 1, |cx, this, args| this.invoke(cx, key!("then"), &[Value::UNDEFINED, args.get(0)])),
    Builtin::method("finally", 1, finally),
    Builtin::tag("Promise"),
];

static RESOLVE: NativeCode = NativeCode::new("resolve", 1, |cx, this, args| {
    require_object(cx, this, "PromiseResolve")?;
    promise_resolve(cx, this, args.get(0))
});

pub static FUNCTIONS: &[Builtin] = &[
    Builtin::computed("resolve", |cx| RESOLVE.instantiate(cx, &[]).into()),
    Builtin::method("reject", 1, |cx, this, args| settled(cx, this, |_| Err(args.get(0)))),
];

pub static COMBINATORS: &[Builtin] = &[
    Builtin::method("all", 1, |cx, this, args| combine(cx, this, args.get(0), Combinator::All)),
    Builtin::method("allSettled", 1, |cx, this, args| combine(cx, this, args.get(0), Combinator::AllSettled)),
    Builtin::method("any", 1, |cx, this, args| combine(cx, this, args.get(0), Combinator::Any)),
    Builtin::method("race", 1, |cx, this, args| combine(cx, this, args.get(0), Combinator::Race)),
    Builtin::method("withResolvers", 0, |cx, this, _| Ok(Resolvers::new(cx, this)?.to_object(cx))),
    Builtin::method("try", 1, |cx, this, args| {
        settled(cx, this, |cx| {
            let result = args.get(0).call(cx, Value::UNDEFINED, args.from(1));
            cx.settle(result)
        })
    }),
];

/// A new promise of `constructor`, completed with what `produce` gives.
fn settled(cx: &mut Context, constructor: Value, produce: impl FnOnce(&mut Context) -> Outcome) -> JsResult {
    let capability = Capability::new(cx, constructor)?;
    let outcome = produce(cx);
    capability.complete(cx, outcome).map(|()| capability.promise())
}

/// ECMA-262 `sec-promise.prototype.finally`
fn finally(cx: &mut Context, this: Value, args: Args) -> JsResult {
    /// Calls the callback, and then has `pass` pass on the outcome.
    fn run(cx: &mut Context, args: Args, pass: &'static NativeCode) -> JsResult {
        let result = args.capture(0).call(cx, Value::UNDEFINED, &[])?;
        let (promise, pass) = (promise_resolve(cx, args.capture(1), result)?, pass.instantiate(cx, &[args.get(0)]));
        promise.invoke(cx, key!("then"), &[pass.into()])
    }
    static RETURN: NativeCode = NativeCode::new("", 0, |_, _, args| Ok(args.capture(0)));
    static THROW: NativeCode = NativeCode::new("", 0, |cx, _, args| cx.throw(args.capture(0)));
    static THEN: NativeCode = NativeCode::new("", 1, |cx, _, args| run(cx, args, &RETURN));
    static CATCH: NativeCode = NativeCode::new("", 1, |cx, _, args| run(cx, args, &THROW));

    let constructor = require_object(cx, this, "Promise.prototype.finally")?.species_constructor(cx, &PROMISE)?;
    let callback = args.get(0);
    let wrap = |code: &'static NativeCode| {
        if callback.is_callable() { code.instantiate(cx, &[callback, constructor]).into() } else { callback }
    };
    let handlers = [&THEN, &CATCH].map(wrap);
    this.invoke(cx, key!("then"), &handlers)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

cell_type! {
    /// `results` is an array with the hole for each element that has not reported.
    struct Combination { resolvers: Gc<Resolvers>, results: Value, remaining: u32, collects_errors: u32 }
}

/// ECMA-262 `sec-promise.all` and its kin
fn combine(cx: &mut Context, constructor: Value, iterable: Value, combinator: Combinator) -> JsResult {
    let resolvers = Resolvers::new(cx, constructor)?;
    let result = subscribe(cx, constructor, iterable, combinator, resolvers);
    cx.settle(result).or_else(|reason| Capability::from(resolvers).complete(cx, Err(reason)))?;
    Ok(resolvers.promise())
}

fn subscribe(
    cx: &mut Context,
    constructor: Value,
    iterable: Value,
    combinator: Combinator,
    resolvers: Gc<Resolvers>,
) -> JsResult<()> {
    static KEEP: NativeCode = NativeCode::new("", 1, |cx, _, args| report(cx, args, args.get(0)));
    static FULFILLED: NativeCode = NativeCode::new("", 1, |cx, _, args| report_status(cx, args, Ok(args.get(0))));
    static REJECTED: NativeCode = NativeCode::new("", 1, |cx, _, args| report_status(cx, args, Err(args.get(0))));

    let resolve = constructor.get(cx, key!("resolve"))?.require_callable(cx)?;
    let results =
        JsArray::with_capacity(cx, Representation::Tagged, JsArray::plain(iterable).map_or(0, JsArray::filled));
    let combination = Combination::create(cx, resolvers, results.into(), 1, (combinator == Combinator::Any).into());
    Iteration::for_each(cx, iterable, |cx, item| {
        let captures = [combination.into(), results.len().into()];
        results.set_dense_length(cx, results.len() as u32 + 1);
        let is_direct = PROMISE.is(cx, constructor) && RESOLVE.is(resolve);
        let promise =
            if is_direct { promise_resolve(cx, constructor, item)? } else { resolve.call(cx, constructor, &[item])? };
        let mut handler = |code: &'static NativeCode| code.instantiate(cx, &captures).into();
        let handlers = match combinator {
            Combinator::All => [handler(&KEEP), resolvers.reject()],
            Combinator::AllSettled => [handler(&FULFILLED), handler(&REJECTED)],
            Combinator::Any => [resolvers.resolve(), handler(&KEEP)],
            Combinator::Race => [resolvers.resolve(), resolvers.reject()],
        };
        combination.set_remaining(combination.remaining() + 1);
        // The handlers of an intrinsic promise cannot throw, so nobody could see the promise that `then` would return.
        match Promise::pristine(cx, promise).filter(|_| PROMISE.is(cx, constructor)) {
            Some(promise) => perform_then(cx, promise, handlers[0], handlers[1], None),
            None => _ = promise.invoke(cx, key!("then"), &handlers)?,
        }
        Ok(())
    })?;
    match count_down(cx, combination).filter(|_| combinator != Combinator::Race) {
        Some(Ok(values)) => resolvers.resolve().call(cx, Value::UNDEFINED, &[values]).map(drop),
        Some(Err(error)) => cx.throw(error),
        None => Ok(()),
    }
}

fn report_status(cx: &mut Context, args: Args, outcome: Outcome) -> JsResult {
    let record = describe_outcome(cx, outcome);
    report(cx, args, record)
}

fn report(cx: &mut Context, args: Args, result: Value) -> JsResult {
    let combination = Combination::from_value(args.capture(0)).expect("the handler has its combination");
    let index = args.capture(1).to_uint32(cx)?;
    // Once all have reported, the program has the array, and may have put holes in it.
    let pending = |results: &JsArray| combination.remaining() > 0 && results.get(index as usize).is_none();
    let Some(results) = combination.results().as_array().filter(pending) else { return Ok(Value::UNDEFINED) };
    crate::array::create_element(cx, results.object(), index.into(), result)?;
    match count_down(cx, combination) {
        Some(Ok(values)) => combination.resolvers().resolve().call(cx, Value::UNDEFINED, &[values]),
        Some(Err(error)) => combination.resolvers().reject().call(cx, Value::UNDEFINED, &[error]),
        None => Ok(Value::UNDEFINED),
    }
}

/// The outcome of the combination, if nothing remains to wait for.
fn count_down(cx: &mut Context, combination: Gc<Combination>) -> Option<Outcome> {
    combination.set_remaining(combination.remaining() - 1);
    if combination.remaining() > 0 {
        return None;
    }
    if combination.collects_errors() == 0 {
        return Some(Ok(combination.results()));
    }
    let error = cx.new_error(&AGGREGATE_ERROR_PROTOTYPE, &"All promises were rejected");
    error.put(cx, key!("errors"), combination.results(), Attributes::HIDDEN);
    Some(Err(error.into()))
}
