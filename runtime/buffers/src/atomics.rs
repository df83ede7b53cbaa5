//! `Atomics`. A program has one agent, so plain reads and writes are atomic, and only a timeout ends a `wait`.

use std::time::Duration;

use ingot_core::abi::shape::ScalarKind;
use ingot_core::collection::MapObject;
use ingot_core::intrinsics::MAP_PROTOTYPE;
use ingot_core::prelude::*;
use ingot_core::promise::{self, Promise};

use crate::{JsTypedArray, scalar};

const INVALID_INDEX: &str = "Invalid atomic access index";

pub static ATOMICS: Intrinsic = Intrinsic::object(&[
    Builtin::method("load", 2, load),
    Builtin::method("store", 3, store),
    Builtin::method("add", 3, |cx, _, args| modify(cx, args, "add", u64::wrapping_add)),
    Builtin::method("sub", 3, |cx, _, args| modify(cx, args, "sub", u64::wrapping_sub)),
    Builtin::method("and", 3, |cx, _, args| modify(cx, args, "and", |old, operand| old & operand)),
    Builtin::method("or", 3, |cx, _, args| modify(cx, args, "or", |old, operand| old | operand)),
    Builtin::method("xor", 3, |cx, _, args| modify(cx, args, "xor", |old, operand| old ^ operand)),
    Builtin::method("exchange", 3, |cx, _, args| modify(cx, args, "exchange", |_, operand| operand)),
    Builtin::method("compareExchange", 4, compare_exchange),
    Builtin::method("isLockFree", 1, |cx, _, args| {
        Ok([1.0, 2.0, 4.0, 8.0].contains(&args.get(0).to_integer_or_infinity(cx)?).into())
    }),
    Builtin::method("wait", 4, wait),
    Builtin::method("waitAsync", 4, wait_async),
    Builtin::method("notify", 3, notify),
    Builtin::method("pause", 0, pause),
    Builtin::tag("Atomics"),
]);

/// An element that was in bounds when it was named.
#[derive(Clone, Copy)]
struct Place {
    array: JsTypedArray,
    index: usize,
    method: &'static str,
}

impl Place {
    /// ECMA-262 `sec-validateatomicaccessonintegertypedarray`
    fn of(cx: &mut Context, args: Args, method: &'static str) -> JsResult<Self> {
        let is_integer = |kind| !scalar::is_float(kind) && kind != ScalarKind::Uint8Clamped;
        let array = validate(cx, args.get(0), method, is_integer, "an integer")?;
        Self::within(cx, array, args.get(1), method)
    }

    /// ECMA-262 `sec-validateatomicaccess`
    fn within(cx: &mut Context, array: JsTypedArray, index: Value, method: &'static str) -> JsResult<Self> {
        let length = array.len();
        let index = index.to_index(cx, INVALID_INDEX)? as usize;
        if index < length { Ok(Self { array, index, method }) } else { cx.range_error(INVALID_INDEX) }
    }

    /// ECMA-262 `sec-revalidateatomicaccess`, and then the element.
    fn read(self, cx: &mut Context) -> JsResult<u64> {
        match self.array.checked_len() {
            None => crate::out_of_bounds(cx, "Atomics", self.method),
            Some(length) if self.index >= length => cx.range_error(INVALID_INDEX),
            Some(_) => Ok(self.array.bits(self.index)),
        }
    }

    /// In bytes from the start of the buffer.
    fn position(self) -> Value {
        (self.array.window().offset + self.index * self.array.kind().size()).into()
    }

    /// Returns the old value.
    fn update(self, cx: &mut Context, change: impl FnOnce(u64) -> u64) -> JsResult {
        let old = self.read(cx)?;
        self.array.set_bits(self.index, change(old));
        Ok(scalar::decode(cx, self.array.kind(), old))
    }
}

/// ECMA-262 `sec-validateintegertypedarray`
fn validate(
    cx: &mut Context,
    value: Value,
    method: &str,
    accepts: fn(ScalarKind) -> bool,
    what: &str,
) -> JsResult<JsTypedArray> {
    match JsTypedArray::of(value) {
        Some(array) if array.checked_len().is_none() => crate::out_of_bounds(cx, "Atomics", method),
        Some(array) if accepts(array.kind()) => Ok(array),
        Some(array) => unsuitable(cx, array, what),
        None => cx.type_error(format_args!("{} is not {what} typed array.", describe(value))),
    }
}

fn validate_waitable(cx: &mut Context, value: Value, method: &str) -> JsResult<JsTypedArray> {
    validate(cx, value, method, |kind| matches!(kind, ScalarKind::Int32 | ScalarKind::BigInt64), "an int32 or BigInt64")
}

fn unsuitable<T>(cx: &mut Context, array: JsTypedArray, what: &str) -> JsResult<T> {
    cx.type_error(format_args!("[object {}] is not {what} typed array.", array.kind().constructor_name()))
}

fn load(cx: &mut Context, _: Value, args: Args) -> JsResult {
    Place::of(cx, args, "load")?.update(cx, |old| old)
}

/// ECMA-262 `sec-atomics.store`
fn store(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let place = Place::of(cx, args, "store")?;
    let value: Value = if scalar::is_bigint(place.array.kind()) {
        args.get(2).to_bigint(cx)?.into()
    } else {
        (args.get(2).to_integer_or_infinity(cx)? + 0.0).into()
    };
    let bits = place.array.encode(cx, value)?;
    place.update(cx, |_| bits).map(|_| value)
}

/// ECMA-262 `sec-atomicreadmodifywrite`
fn modify(cx: &mut Context, args: Args, method: &'static str, combine: fn(u64, u64) -> u64) -> JsResult {
    let place = Place::of(cx, args, method)?;
    let operand = place.array.encode(cx, args.get(2))?;
    place.update(cx, |old| combine(old, operand))
}

/// ECMA-262 `sec-atomics.compareexchange`
fn compare_exchange(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let place = Place::of(cx, args, "compareExchange")?;
    let expected = place.array.encode(cx, args.get(2))?;
    let replacement = place.array.encode(cx, args.get(3))?;
    place.update(cx, |old| if old == expected { replacement } else { old })
}

/// The steps that `wait` and `waitAsync` share: the place, and the milliseconds to wait if it holds the expected value.
fn prepare_wait(cx: &mut Context, args: Args, method: &'static str) -> JsResult<(Place, Option<f64>)> {
    let array = validate_waitable(cx, args.get(0), method)?;
    if !array.buffer().shared() {
        return unsuitable(cx, array, "a shared");
    }
    let place = Place::within(cx, array, args.get(1), method)?;
    let expected = array.encode(cx, args.get(2))?;
    let timeout = args.get(3).to_number(cx)?;
    let timeout = if timeout.is_nan() { f64::INFINITY } else { timeout.max(0.0) };
    Ok((place, (place.read(cx)? == expected).then_some(timeout)))
}

/// ECMA-262 `sec-atomics.wait`
fn wait(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(timeout) = prepare_wait(cx, args, "wait")?.1 else { return Ok(string!("not-equal").into()) };
    ingot_core::output::flush();
    std::thread::sleep(Duration::try_from_secs_f64(timeout / 1000.0).unwrap_or(Duration::MAX));
    Ok(string!("timed-out").into())
}

/// ECMA-262 `sec-atomics.waitasync`
fn wait_async(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let value: Value = match prepare_wait(cx, args, "waitAsync")? {
        (_, None) => string!("not-equal").into(),
        (_, Some(0.0)) => string!("timed-out").into(),
        (place, Some(timeout)) => add_waiter(cx, place, timeout)?,
    };
    Ok(JsObject::from_properties(cx, &[key!("async"), key!("value")], &[value.is_object().into(), value]).into())
}

/// Returns the waiter's promise.
fn add_waiter(cx: &mut Context, place: Place, timeout: f64) -> JsResult {
    static TIME_OUT: NativeCode = NativeCode::new("", 0, |cx, _, args| {
        let waiters = args.capture(0).downcast().expect("the first capture is the map");
        wake(cx, waiters, args.capture(1), string!("timed-out"));
        Ok(Value::UNDEFINED)
    });
    let (buffer, prototype) = (place.array.buffer(), MAP_PROTOTYPE.get(cx));
    let waiters = buffer.waiters().unwrap_or_else(|| MapObject::new(cx, prototype));
    buffer.set_waiters(Some(waiters));
    let promise = Promise::new(cx).into();
    waiters.insert(cx, promise, Some(place.position()));
    if timeout.is_finite() {
        let callback = TIME_OUT.instantiate(cx, &[waiters.into(), promise]).into();
        ingot_builtins::set_unreferenced_timeout(cx, callback, timeout.ceil() as u32)?;
    }
    Ok(promise)
}

fn wake(cx: &mut Context, waiters: Gc<MapObject>, waiter: Value, reason: JsString) {
    if waiters.delete(cx, waiter) {
        promise::settle(cx, waiter.downcast().expect("a waiter is a promise"), Ok(reason.into()));
    }
}

/// ECMA-262 `sec-atomics.notify`
fn notify(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let array = validate_waitable(cx, args.get(0), "notify")?;
    let position = Place::within(cx, array, args.get(1), "notify")?.position();
    let most = args.get(2).defined().map_or(Ok(f64::INFINITY), |count| count.to_integer_or_infinity(cx))?;
    let Some(waiters) = array.buffer().waiters() else { return Ok(Value::smi(0)) };
    let chosen = waiters.entries().filter(|&(_, other)| other == position).take(most as usize);
    let chosen: List = chosen.map(|(waiter, _)| waiter).collect();
    (0..chosen.len()).for_each(|index| wake(cx, waiters, chosen[index], string!("ok")));
    Ok(chosen.len().into())
}

/// ECMA-262 `sec-atomics.pause`
fn pause(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if args.get(0).defined().is_some_and(|count| count.as_number().is_none_or(|count| count.fract() != 0.0)) {
        return cx.type_error("Atomics.pause: argument must be undefined or an integer");
    }
    std::hint::spin_loop();
    Ok(Value::UNDEFINED)
}
