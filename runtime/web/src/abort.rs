//! `AbortController` and `AbortSignal`.

use ingot_builtins::{invalid_argument, set_unreferenced_timeout};
use ingot_core::error::{RANGE_ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use ingot_core::prelude::*;

use crate::event::Event;
use crate::interface::{attribute, filtered, illegal_constructor, new_instance, prototype, receiver, show};
use crate::signal::Signal;
use crate::{event_target, exception};

object_class! {
    struct Controller { signal: Gc<Signal> } as Class::new("AbortController");
}

impl Signal {
    fn new(cx: &mut Context, reason: Value) -> Gc<Self> {
        let prototype = SIGNAL_PROTOTYPE.get(cx);
        Self::create(cx, prototype, reason, Value::NULL, Value::UNDEFINED, Value::UNDEFINED)
    }
}

pub static CONTROLLER: Intrinsic = Intrinsic::constructor("AbortController", 0, construct, &CONTROLLER_PROTOTYPE, &[]);

static CONTROLLER_PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show(cx, this, args, &["signal"]),
    &[
        Builtin::object("constructor", &CONTROLLER),
        attribute!("signal", |_, this: Controller| this.signal()),
        Builtin::method("abort", 0, |cx, this, args| {
            let (signal, reason) = (receiver::<Controller>(cx, this)?.signal(), reason_or_default(cx, args.get(0))?);
            abort(cx, signal, reason);
            Ok(Value::UNDEFINED)
        })
        .enumerable(),
        Builtin::tag("AbortController"),
    ]
);

pub static SIGNAL: Intrinsic = Intrinsic::constructor(
    "AbortSignal",
    0,
    illegal_constructor,
    &SIGNAL_PROTOTYPE,
    &[
        Builtin::method("abort", 0, |cx, _, args| {
            let reason = reason_or_default(cx, args.get(0))?;
            Ok(Signal::new(cx, reason).into())
        }),
        Builtin::method("timeout", 1, timeout),
        Builtin::method("any", 1, any),
    ],
)
.inherits(&event_target::EVENT_TARGET);

static SIGNAL_PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show(cx, this, args, &["aborted"]),
    &[
        Builtin::object("constructor", &SIGNAL),
        attribute!("aborted", |_, this: Signal| this.is_aborted()),
        attribute!("reason", |_, this: Signal| this.reason()),
        Builtin::method("throwIfAborted", 0, |cx, this, _| {
            receiver::<Signal>(cx, this)?.reason().defined().map_or(Ok(Value::UNDEFINED), |reason| cx.throw(reason))
        }),
        Builtin::accessor("onabort", |cx, this, _| Ok(receiver::<Signal>(cx, this)?.handler()), set_handler)
            .enumerable(),
        Builtin::tag("AbortSignal"),
    ]
)
.inherits(&event_target::PROTOTYPE);

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = new_instance(cx, args, "AbortController", &CONTROLLER_PROTOTYPE)?;
    let signal = Signal::new(cx, Value::UNDEFINED);
    Ok(Controller::create(cx, prototype, signal).into())
}

fn reason_or_default(cx: &mut Context, reason: Value) -> JsResult {
    reason.defined().map_or_else(|| exception::new(cx, "AbortError", "This operation was aborted"), Ok)
}

/// DOM's `signal abort`. Every dependent signal has its reason before the first event fires.
fn abort(cx: &mut Context, signal: Gc<Signal>, reason: Value) {
    if signal.dependents().is_undefined() && signal.listeners().is_undefined() {
        return signal.set_reason(signal.reason().defined().unwrap_or(reason));
    }
    let (mut reached, mut aborted) = (List::<Value>::new(), List::<JsObject>::new());
    reached.push(signal.into());
    let mut position = 0;
    while let Some(signal) = reached.get(position).and_then(|signal| signal.downcast::<Signal>()) {
        position += 1;
        if !signal.is_aborted() {
            signal.set_reason(reason);
            aborted.push(signal.into());
            reached.extend(signal.dependents().as_array().into_iter().flat_map(JsArray::values));
        }
    }
    for &signal in aborted.iter() {
        let event = Event::trusted(cx, string!("abort"));
        event_target::dispatch(cx, signal, event);
    }
}

/// The handler keeps the place among the listeners that it got when it was first set.
fn set_handler(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static CALL_HANDLER: Intrinsic = Intrinsic::function(
        NativeCode::new("onabort", 1, |cx, this, args| {
            let handler = receiver::<Signal>(cx, this)?.handler();
            if handler.is_callable() { handler.call(cx, this, &args) } else { Ok(Value::UNDEFINED) }
        }),
        &[],
    );
    let (signal, listener) = (receiver::<Signal>(cx, this)?, CALL_HANDLER.value(cx));
    signal.set_handler(if args.get(0).is_object() { args.get(0) } else { Value::NULL });
    event_target::listen(cx, signal.into(), string!("abort"), listener).map(|()| Value::UNDEFINED)
}

fn timeout(cx: &mut Context, _: Value, args: Args) -> JsResult {
    static EXPIRE: NativeCode = NativeCode::new("", 0, |cx, _, args| {
        let signal = receiver(cx, args.capture(0))?;
        let reason = exception::new(cx, "TimeoutError", "The operation was aborted due to timeout")?;
        abort(cx, signal, reason);
        Ok(Value::UNDEFINED)
    });
    let Some(delay) = args.get(0).as_number() else { return invalid_argument(cx, "delay", "number", args.get(0)) };
    if f64::from(delay as u32) != delay {
        let rule = if delay.fract() == 0.0 { ">= 0 && <= 4294967295" } else { "an integer" };
        let received = describe(args.get(0));
        let message = format_args!("The value of \"delay\" is out of range. It must be {rule}. Received {received}");
        return cx.coded_error(&RANGE_ERROR_PROTOTYPE, "ERR_OUT_OF_RANGE", message);
    }
    let signal = Signal::new(cx, Value::UNDEFINED).into();
    let expire = EXPIRE.instantiate(cx, &[signal]);
    set_unreferenced_timeout(cx, expire.into(), delay as u32).map(|()| signal)
}

fn any(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let sources = Iteration::start(cx, args.get(0))?.to_list(cx)?;
    if let Some(index) = sources.iter().position(|source| source.downcast::<Signal>().is_none()) {
        let message = format_args!("signals[{index}] is not of type AbortSignal.");
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_TYPE", message);
    }
    let sources = || sources.iter().filter_map(|source| source.downcast::<Signal>());
    let reason = sources().find_map(|source| source.reason().defined());
    let signal = Signal::new(cx, reason.unwrap_or(Value::UNDEFINED));
    for source in sources().filter(|_| reason.is_none()) {
        let mut dependents = source.dependents().as_array().unwrap_or_else(|| JsArray::new(cx));
        // A signal that lives long forgets those that were aborted by other means, at doubling intervals.
        if dependents.len().is_power_of_two() {
            dependents = filtered(cx, dependents, |other| other.downcast::<Signal>().is_some_and(|s| !s.is_aborted()));
        }
        source.set_dependents(dependents.into());
        dependents.push(cx, signal.into())?;
    }
    Ok(signal.into())
}
