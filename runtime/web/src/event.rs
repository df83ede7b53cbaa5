//! `Event` and `CustomEvent`.

use ingot_core::prelude::*;

use crate::clock;
use crate::interface::{attribute, new_instance, option, prototype, receiver, require, show_or_name};

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Flags: u64 {
        const BUBBLES = 1;
        const CANCELABLE = 1 << 1;
        const COMPOSED = 1 << 2;
        const TRUSTED = 1 << 3;
        const CANCELED = 1 << 4;
        const STOPPED = 1 << 5;
        const STOPPED_IMMEDIATELY = 1 << 6;
        const DISPATCHING = 1 << 7;
        const IN_PASSIVE_LISTENER = 1 << 8;
    }
}

object_class! {
    pub struct Event { kind: Value, target: Value, detail: Value, time: f64, flags: u64 } as Class::new("Event");
}

impl Event {
    /// An event that the runtime itself fires.
    pub fn trusted(cx: &mut Context, kind: JsString) -> Gc<Self> {
        let prototype = PROTOTYPE.get(cx);
        Self::new(cx, prototype, kind, Flags::TRUSTED)
    }

    fn new(cx: &mut Context, prototype: JsObject, kind: JsString, flags: Flags) -> Gc<Self> {
        let time = clock::now(cx);
        Self::create(cx, prototype, kind.into(), Value::NULL, Value::NULL, time, flags.bits())
    }

    pub fn is(&self, flag: Flags) -> bool {
        self.flags() & flag.bits() != 0
    }

    pub fn mark(&self, flags: Flags, on: bool) {
        self.set_flags(if on { self.flags() | flags.bits() } else { self.flags() & !flags.bits() });
    }

    fn current_target(&self) -> Option<Value> {
        self.is(Flags::DISPATCHING).then(|| self.target())
    }
}

/// `eventPhase` during a dispatch. Targets form no tree, so there is no other phase.
const AT_TARGET: i32 = 2;

pub static EVENT: Intrinsic = Intrinsic::constructor(
    "Event",
    1,
    |cx, _, args| Ok(construct(cx, args, "Event", &PROTOTYPE)?.into()),
    &PROTOTYPE,
    &[
        Builtin::constant("NONE", 0.0).enumerable(),
        Builtin::constant("CAPTURING_PHASE", 1.0).enumerable(),
        Builtin::constant("AT_TARGET", AT_TARGET as f64).enumerable(),
        Builtin::constant("BUBBLING_PHASE", 3.0).enumerable(),
    ],
);

static PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show_or_name(cx, this, args, &["type", "defaultPrevented", "cancelable", "timeStamp"]),
    &[
        Builtin::object("constructor", &EVENT),
        Builtin::method("stopImmediatePropagation", 0, |cx, this, _| {
            stop(cx, this, Flags::STOPPED | Flags::STOPPED_IMMEDIATELY)
        })
        .enumerable(),
        Builtin::method("preventDefault", 0, prevent_default).enumerable(),
        attribute!("target", |_, this: Event| this.target()),
        attribute!("currentTarget", |_, this: Event| this.current_target().unwrap_or(Value::NULL)),
        attribute!("srcElement", |_, this: Event| this.target()),
        attribute!("type", |_, this: Event| this.kind()),
        attribute!("cancelable", |_, this: Event| this.is(Flags::CANCELABLE)),
        attribute!("defaultPrevented", |_, this: Event| this.is(Flags::CANCELED)),
        attribute!("timeStamp", |_, this: Event| Value::number(this.time())),
        Builtin::method("composedPath", 0, |cx, this, _| {
            let target = receiver::<Event>(cx, this)?.current_target();
            Ok(JsArray::from_values(cx, target.as_slice()).into())
        })
        .enumerable(),
        attribute!("returnValue", |_, this: Event| !this.is(Flags::CANCELED)),
        attribute!("bubbles", |_, this: Event| this.is(Flags::BUBBLES)),
        attribute!("composed", |_, this: Event| this.is(Flags::COMPOSED)),
        attribute!("eventPhase", |_, this: Event| Value::smi(this.current_target().map_or(0, |_| AT_TARGET))),
        Builtin::accessor(
            "cancelBubble",
            |cx, this, _| Ok(receiver::<Event>(cx, this)?.is(Flags::STOPPED).into()),
            |cx, this, args| stop(cx, this, if args.get(0).to_boolean() { Flags::STOPPED } else { Flags::empty() }),
        )
        .enumerable(),
        Builtin::method("stopPropagation", 0, |cx, this, _| stop(cx, this, Flags::STOPPED)).enumerable(),
        attribute!("isTrusted", |_, this: Event| this.is(Flags::TRUSTED)),
        Builtin::tag("Event"),
    ]
);

pub static CUSTOM_EVENT: Intrinsic =
    Intrinsic::constructor("CustomEvent", 1, construct_custom, &CUSTOM_PROTOTYPE, &[]).inherits(&EVENT);

static CUSTOM_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &CUSTOM_EVENT),
    attribute!("detail", |_, this: Event| this.detail()),
    Builtin::tag("CustomEvent"),
])
.inherits(&PROTOTYPE);

fn construct(cx: &mut Context, args: Args, name: &str, default: &'static Intrinsic) -> JsResult<Gc<Event>> {
    let prototype = new_instance(cx, args, name, default)?;
    require(cx, args, &["type"])?;
    let mut flags = Flags::empty();
    for (key, flag) in [
        (key!("bubbles"), Flags::BUBBLES),
        (key!("cancelable"), Flags::CANCELABLE),
        (key!("composed"), Flags::COMPOSED),
    ] {
        flags.set(flag, option(cx, args.get(1), key)?.to_boolean());
    }
    let kind = args.get(0).to_string(cx)?;
    Ok(Event::new(cx, prototype, kind, flags))
}

fn construct_custom(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let event = construct(cx, args, "CustomEvent", &CUSTOM_PROTOTYPE)?;
    event.set_detail(option(cx, args.get(1), key!("detail"))?.defined().unwrap_or(Value::NULL));
    Ok(event.into())
}

fn stop(cx: &mut Context, this: Value, flags: Flags) -> JsResult {
    receiver::<Event>(cx, this)?.mark(flags, true);
    Ok(Value::UNDEFINED)
}

fn prevent_default(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let event = receiver::<Event>(cx, this)?;
    if event.is(Flags::CANCELABLE) && !event.is(Flags::IN_PASSIVE_LISTENER) {
        event.mark(Flags::CANCELED, true);
    }
    Ok(Value::UNDEFINED)
}
