//! Timers and immediates, and the turns of the event loop that run them.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::time::Duration;

use ingot_core::collection::MapObject;
use ingot_core::intrinsics::MAP_PROTOTYPE;
use ingot_core::prelude::*;
use ingot_core::{jobs, output};

use crate::{require_callback, save_arguments};

pub static GLOBALS: &[Builtin] = &[
    Builtin::method("clearImmediate", 1, |cx, _, args| clear(cx, args.get(0), true)).enumerable(),
    Builtin::method("setImmediate", 4, |cx, _, args| create(cx, args.get(0), args.from(1), IMMEDIATE, false))
        .enumerable(),
    Builtin::method("clearInterval", 1, |cx, _, args| clear(cx, args.get(0), false)).enumerable(),
    Builtin::method("clearTimeout", 1, |cx, _, args| clear(cx, args.get(0), false)).enumerable(),
    Builtin::method("setInterval", 5, |cx, _, args| set_timer(cx, args, true)).enumerable(),
    Builtin::method("setTimeout", 5, |cx, _, args| set_timer(cx, args, false)).enumerable(),
    Builtin::method("queueMicrotask", 1, |cx, _, args| {
        let callback = require_callback(cx, args.get(0))?;
        cx.enqueue_job(jobs::call_back, callback, Value::UNDEFINED);
        Ok(Value::UNDEFINED)
    })
    .enumerable(),
];

/// The delay of an immediate. That of a timer is at least one.
const IMMEDIATE: u32 = 0;

object_class! {
    struct Timer {
        /// `undefined` once it is cleared.
        callback: Value,
        arguments: Value,
        id: u64,
        /// Tells the current entry in the queue from those that were replaced.
        ticket: u64,
        /// In milliseconds.
        delay: u32,
        repeats: u16,
        referenced: u16,
    } as Class::new("Timeout");
}

static TIMEOUT: Intrinsic = Intrinsic::constructor("Timeout", 5, illegal, &TIMEOUT_PROTOTYPE, &[]);
static IMMEDIATE_CLASS: Intrinsic = Intrinsic::constructor("Immediate", 2, illegal, &IMMEDIATE_PROTOTYPE, &[]);

const REF: Builtin = Builtin::method("ref", 0, |cx, this, _| set_referenced(cx, this, true));
const UNREF: Builtin = Builtin::method("unref", 0, |cx, this, _| set_referenced(cx, this, false));
const HAS_REF: Builtin =
    Builtin::method("hasRef", 0, |cx, this, _| Ok((this.receiver::<Timer>(cx, "hasRef")?.referenced() != 0).into()));

static TIMEOUT_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &TIMEOUT),
    Builtin::method("refresh", 0, refresh),
    UNREF,
    REF,
    HAS_REF,
    Builtin::method("close", 0, |cx, this, _| clear(cx, this, false).map(|_| this)),
    Builtin::method("@@dispose", 0, |cx, this, _| clear(cx, this, false)),
    Builtin::method("@@toPrimitive", 0, |cx, this, _| Ok(key_of(this.receiver(cx, "[Symbol.toPrimitive]")?))),
]);

static IMMEDIATE_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &IMMEDIATE_CLASS),
    REF,
    UNREF,
    HAS_REF,
    Builtin::method("@@dispose", 0, |cx, this, _| clear(cx, this, true)),
]);

/// A map of the timers and immediates that are due to run, by id.
static PENDING: Intrinsic = Intrinsic::custom(
    |cx, _| {
        let prototype = MAP_PROTOTYPE.get(cx);
        MapObject::new(cx, prototype).into()
    },
    &[],
);

#[derive(Default)]
struct Queues {
    /// The deadline in milliseconds since the start, the ticket and the id.
    timers: BinaryHeap<Reverse<(u64, u64, u64)>>,
    immediates: VecDeque<u64>,
    tickets: u64,
    /// How many of the pending ones keep the program running.
    referenced: usize,
    /// The time at which the running callback began. Timers that it sets count from there, so their
    /// order depends on their delays alone.
    now: Option<u64>,
}

thread_local! {
    static QUEUES: RefCell<Queues> = RefCell::default();
    static POLLER: Cell<&'static Poller> = const { Cell::new(&SLEEPER) };
}

fn illegal(cx: &mut Context, _: Value, _: Args) -> JsResult {
    cx.type_error("Illegal constructor")
}

fn pending(cx: &mut Context) -> Gc<MapObject> {
    PENDING.get(cx).expect()
}

fn key_of(timer: Gc<Timer>) -> Value {
    Value::integer(timer.id() as i64)
}

fn find(cx: &mut Context, id: u64) -> Option<Gc<Timer>> {
    pending(cx).lookup(Value::integer(id as i64))?.downcast()
}

fn elapsed(cx: &Context) -> u64 {
    cx.process.started.elapsed().as_millis() as u64
}

fn set_timer(cx: &mut Context, args: Args, repeats: bool) -> JsResult {
    require_callback(cx, args.get(0))?;
    let delay = Some(args.get(1).to_number(cx)?).filter(|delay| (1.0..=i32::MAX.into()).contains(delay));
    create(cx, args.get(0), args.from(2), delay.map_or(1, |delay| delay as u32), repeats)
}

/// Calls `callback` after `milliseconds`, unless the program has nothing else to wait for.
pub fn set_unreferenced_timeout(cx: &mut Context, callback: Value, milliseconds: u32) -> JsResult<()> {
    let timer = create(cx, callback, &[], milliseconds.max(1), false)?;
    set_referenced(cx, timer, false).map(drop)
}

fn create(cx: &mut Context, callback: Value, arguments: &[Value], delay: u32, repeats: bool) -> JsResult {
    let (callback, arguments) = (require_callback(cx, callback)?, save_arguments(cx, arguments));
    let callback = cx.bind_async_context(callback);
    let prototype = if delay == IMMEDIATE { &IMMEDIATE_PROTOTYPE } else { &TIMEOUT_PROTOTYPE }.get(cx);
    let id = QUEUES.with_borrow(|queues| queues.tickets + 1);
    let timer = Timer::create(cx, prototype, callback, arguments, id, 0, delay, repeats.into(), 1);
    schedule(cx, timer);
    cx.process.event_source = Some(turn);
    Ok(timer.into())
}

fn schedule(cx: &mut Context, timer: Gc<Timer>) {
    unschedule(cx, timer);
    pending(cx).insert(cx, key_of(timer), Some(timer.into()));
    let clock = elapsed(cx);
    QUEUES.with_borrow_mut(|queues| {
        queues.tickets += 1;
        queues.referenced += usize::from(timer.referenced());
        timer.set_ticket(queues.tickets);
        // A callback that has run for long must not have its timers fire early.
        let now = *queues.now.insert(queues.now.filter(|now| clock < now + 2).unwrap_or(clock));
        match timer.delay() {
            IMMEDIATE => queues.immediates.push_back(timer.id()),
            delay => queues.timers.push(Reverse((now + u64::from(delay), queues.tickets, timer.id()))),
        }
    });
}

fn unschedule(cx: &mut Context, timer: Gc<Timer>) {
    if pending(cx).delete(cx, key_of(timer)) {
        QUEUES.with_borrow_mut(|queues| queues.referenced -= usize::from(timer.referenced()));
    }
}

fn clear(cx: &mut Context, handle: Value, immediate: bool) -> JsResult {
    let id = if handle.is_number() || handle.is_string() { Some(handle.to_length(cx)?) } else { None };
    let timer = id.map_or(handle.downcast(), |id| find(cx, id));
    if let Some(timer) = timer.filter(|timer| (timer.delay() == IMMEDIATE) == immediate) {
        unschedule(cx, timer);
        timer.set_callback(Value::UNDEFINED);
    }
    Ok(Value::UNDEFINED)
}

fn refresh(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let timer = this.receiver::<Timer>(cx, "refresh")?;
    if timer.callback().is_callable() {
        schedule(cx, timer);
    }
    Ok(this)
}

fn set_referenced(cx: &mut Context, this: Value, referenced: bool) -> JsResult {
    let timer = this.receiver::<Timer>(cx, "ref")?;
    if pending(cx).has_key(key_of(timer)) {
        QUEUES.with_borrow_mut(|queues| {
            queues.referenced = queues.referenced + usize::from(referenced) - usize::from(timer.referenced())
        });
    }
    timer.set_referenced(referenced.into());
    Ok(this)
}

/// The phases of a turn that belong to input and output. A program that has only timers links none of it.
pub struct Poller {
    /// Whether anything but timers keeps the program running.
    pub is_alive: fn() -> bool,
    /// Waits at most so long for input or output, and runs its callbacks.
    pub poll: fn(&mut Context, Option<Duration>),
    /// Runs the callbacks of what has been closed.
    pub close: fn(&mut Context),
}

static SLEEPER: Poller = Poller {
    is_alive: || false,
    poll: |_, timeout| {
        if let Some(timeout) = timeout.filter(|timeout| !timeout.is_zero()) {
            output::flush();
            std::thread::sleep(timeout);
        }
    },
    close: |_| {},
};

pub fn set_poller(cx: &mut Context, poller: &'static Poller) {
    POLLER.set(poller);
    cx.process.event_source = Some(turn);
}

fn is_alive() -> bool {
    QUEUES.with_borrow(|queues| queues.referenced > 0) || (POLLER.get().is_alive)()
}

/// Node's phases in order: timers, input and output, immediates, and close callbacks.
fn turn(cx: &mut Context) -> bool {
    if !is_alive() {
        return false;
    }
    let now = elapsed(cx);
    let due = |queues: &mut Queues| if queues.timers.peek()?.0.0 <= now { queues.timers.pop() } else { None };
    while let Some(Reverse((_, ticket, id))) = QUEUES.with_borrow_mut(due) {
        find(cx, id).filter(|timer| timer.ticket() == ticket).inspect(|&timer| fire(cx, timer));
    }
    if !is_alive() {
        return true;
    }
    let deadline = QUEUES.with_borrow(|queues| {
        if queues.immediates.is_empty() { queues.timers.peek().map(|first| first.0.0) } else { Some(0) }
    });
    let timeout = deadline.map(|deadline| Duration::from_millis(deadline).saturating_sub(cx.process.started.elapsed()));
    (POLLER.get().poll)(cx, timeout);
    for id in QUEUES.with_borrow_mut(|queues| std::mem::take(&mut queues.immediates)) {
        find(cx, id).inspect(|&immediate| fire(cx, immediate));
    }
    (POLLER.get().close)(cx);
    true
}

fn fire(cx: &mut Context, timer: Gc<Timer>) {
    let (ticket, now) = (timer.ticket(), elapsed(cx));
    QUEUES.with_borrow_mut(|queues| queues.now = Some(now));
    let arguments: List = timer.arguments().as_array().into_iter().flat_map(JsArray::values).collect();
    if let Err(thrown) = timer.callback().call(cx, timer.into(), &arguments) {
        cx.report_uncaught(thrown);
    }
    // The callback may have cleared or refreshed it.
    if timer.callback().is_callable() && timer.ticket() == ticket {
        if timer.repeats() != 0 { schedule(cx, timer) } else { unschedule(cx, timer) }
    }
    cx.run_jobs();
}
