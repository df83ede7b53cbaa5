//! `EventTarget`. A target is a signal, or any object that has the hidden array of listeners.

use ingot_builtins::invalid_argument;
use ingot_core::error::ERROR_PROTOTYPE;
use ingot_core::prelude::*;

use crate::event::{Event, Flags};
use crate::interface::{array, filtered, invalid_this, new_instance, option, prototype, require, show_or_name};
use crate::signal::Signal;

/// An array of [`Listener`]s, in the order in which they were added.
static LISTENERS: StaticSymbol = StaticSymbol::hidden();

cell_type! {
    struct Listener {
        kind: Value,
        callback: Value,
        signal: Option<Gc<Signal>>,
        capture: bool,
        once: bool,
        passive: bool,
        removed: bool,
        unused: [u8; 4],
    }
}

impl Listener {
    fn of(value: Value) -> Gc<Self> {
        Self::from_value(value).expect("the array holds listeners")
    }

    fn is_active(&self) -> bool {
        !self.removed() && !self.signal().is_some_and(|signal| signal.is_aborted())
    }
}

pub static EVENT_TARGET: Intrinsic = Intrinsic::constructor("EventTarget", 0, construct, &PROTOTYPE, &[]);

pub static PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show_or_name(cx, this, args, &[]),
    &[
        Builtin::object("constructor", &EVENT_TARGET),
        Builtin::method("addEventListener", 2, add_event_listener).enumerable(),
        Builtin::method("removeEventListener", 2, remove_event_listener).enumerable(),
        Builtin::method("dispatchEvent", 1, dispatch_event).enumerable(),
        Builtin::tag("EventTarget"),
    ]
);

/// Makes `object` a target.
pub fn initialize(cx: &mut Context, object: JsObject) {
    let listeners = JsArray::new(cx);
    set_listeners(cx, object, listeners);
}

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = new_instance(cx, args, "EventTarget", &PROTOTYPE)?;
    let target = JsObject::with_prototype(cx, Some(prototype));
    initialize(cx, target);
    Ok(target.into())
}

fn this_target(cx: &mut Context, this: Value) -> JsResult<JsObject> {
    let target = this
        .as_object()
        .filter(|this| this.downcast::<Signal>().is_some() || this.get_hidden(cx, &LISTENERS).is_some());
    target.map_or_else(|| invalid_this(cx, "EventTarget"), Ok)
}

fn listeners(cx: &mut Context, target: JsObject) -> JsArray {
    let Some(signal) = target.downcast::<Signal>() else {
        return array(target.get_hidden(cx, &LISTENERS).expect("the object is a target"));
    };
    if signal.listeners().is_undefined() {
        initialize(cx, target);
    }
    array(signal.listeners())
}

fn set_listeners(cx: &mut Context, target: JsObject, listeners: JsArray) {
    match target.downcast::<Signal>() {
        Some(signal) => signal.set_listeners(listeners.into()),
        None => target.set_hidden(cx, &LISTENERS, listeners.into()),
    }
}

fn drop_inactive(cx: &mut Context, target: JsObject) {
    let all = listeners(cx, target);
    if !all.values().all(|listener| Listener::of(listener).is_active()) {
        let active = filtered(cx, all, |&listener| Listener::of(listener).is_active());
        set_listeners(cx, target, active);
    }
}

fn find(cx: &mut Context, target: JsObject, kind: Value, callback: Value, capture: bool) -> Option<Gc<Listener>> {
    listeners(cx, target).values().map(Listener::of).find(|listener| {
        listener.callback() == callback
            && listener.capture() == capture
            && listener.kind().strict_equals(kind)
            && listener.is_active()
    })
}

/// Adds a listener without options, unless it is there.
pub fn listen(cx: &mut Context, target: JsObject, kind: JsString, callback: Value) -> JsResult<()> {
    let listener = Listener::create(cx, kind.into(), callback, None, false, false, false, false, [0; 4]);
    add(cx, target, listener)
}

fn add(cx: &mut Context, target: JsObject, listener: Gc<Listener>) -> JsResult<()> {
    drop_inactive(cx, target);
    if find(cx, target, listener.kind(), listener.callback(), listener.capture()).is_some() {
        return Ok(());
    }
    listeners(cx, target).push(cx, listener.into())
}

/// The type, the callback and `capture`, which together identify a listener.
fn identify(cx: &mut Context, args: Args) -> JsResult<(Value, Value, bool)> {
    require(cx, args, &["type", "listener"])?;
    let (callback, options) = (args.get(1), args.get(2));
    if !callback.is_object() && !callback.is_nullish() {
        return invalid_argument(cx, "listener", "EventListener", callback);
    }
    let capture = match options.variant() {
        Variant::Boolean(capture) => capture,
        _ => option(cx, options, key!("capture"))?.to_boolean(),
    };
    Ok((args.get(0).to_string(cx)?.into(), callback, capture))
}

fn add_event_listener(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (target, (kind, callback, capture)) = (this_target(cx, this)?, identify(cx, args)?);
    let options = if args.get(2).is_object() { args.get(2) } else { Value::UNDEFINED };
    let once = option(cx, options, key!("once"))?.to_boolean();
    let passive = option(cx, options, key!("passive"))?.to_boolean();
    let signal = option(cx, options, key!("signal"))?;
    if !signal.is_undefined() && signal.downcast::<Signal>().is_none() {
        return invalid_argument(cx, "options.signal", "AbortSignal", signal);
    }
    if callback.is_object() {
        let listener = Listener::create(cx, kind, callback, signal.downcast(), capture, once, passive, false, [0; 4]);
        add(cx, target, listener)?;
    }
    Ok(Value::UNDEFINED)
}

fn remove_event_listener(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (target, (kind, callback, capture)) = (this_target(cx, this)?, identify(cx, args)?);
    if let Some(listener) = find(cx, target, kind, callback, capture) {
        listener.set_removed(true);
        drop_inactive(cx, target);
    }
    Ok(Value::UNDEFINED)
}

fn dispatch_event(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let target = this_target(cx, this)?;
    require(cx, args, &["event"])?;
    let Some(event) = args.get(0).downcast::<Event>() else {
        return invalid_argument(cx, "event", "Event", args.get(0));
    };
    if event.is(Flags::DISPATCHING) {
        let message = format!("The event \"{}\" is already being dispatched", event.kind().to_string(cx)?);
        return cx.coded_error(&ERROR_PROTOTYPE, "ERR_EVENT_RECURSION", message);
    }
    dispatch(cx, target, event);
    Ok((!event.is(Flags::CANCELED)).into())
}

/// Calls the listeners. What one throws becomes an uncaught exception on the next tick.
pub fn dispatch(cx: &mut Context, target: JsObject, event: Gc<Event>) {
    event.set_target(target.into());
    event.mark(Flags::DISPATCHING, true);
    let present: List = listeners(cx, target).values().collect();
    for listener in present.iter().copied().map(Listener::of) {
        if event.is(Flags::STOPPED_IMMEDIATELY) {
            break;
        }
        if !listener.is_active() || !listener.kind().strict_equals(event.kind()) {
            continue;
        }
        listener.set_removed(listener.once());
        event.mark(Flags::IN_PASSIVE_LISTENER, listener.passive());
        let result = call(cx, listener.callback(), target, event);
        if let Err(error) = cx.settle(result) {
            cx.enqueue_tick(|cx, error, _| cx.throw(error), error, Value::UNDEFINED);
        }
    }
    event.mark(Flags::DISPATCHING | Flags::IN_PASSIVE_LISTENER, false);
    drop_inactive(cx, target);
}

fn call(cx: &mut Context, callback: Value, target: JsObject, event: Gc<Event>) -> JsResult {
    if callback.is_callable() {
        return callback.call(cx, target.into(), &[event.into()]);
    }
    let method = callback.get(cx, key!("handleEvent"))?;
    if method.is_callable() { method.call(cx, callback, &[event.into()]) } else { Ok(Value::UNDEFINED) }
}

/// `ingot:event-target`, for `node:events`.
pub static MODULE: Intrinsic = Intrinsic::object(&[Builtin::method("listenersOf", 2, listeners_of).enumerable()]);

fn listeners_of(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let target = this_target(cx, args.get(0))?;
    let all = listeners(cx, target).values().map(Listener::of);
    let matching = all.filter(|listener| listener.is_active() && listener.kind().strict_equals(args.get(1)));
    let callbacks: List = matching.map(|listener| listener.callback()).collect();
    Ok(JsArray::from_values(cx, &callbacks).into())
}
