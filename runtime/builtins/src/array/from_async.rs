//! `Array.fromAsync`, as a state machine that takes one step for each `Await` in the specification.

use ingot_core::coroutine::async_from_sync;
use ingot_core::iteration::unpack_result;
use ingot_core::prelude::*;
use ingot_core::promise::{self, Outcome, Promise};

use super::{ArrayLike, create_element, create_for, index_value, set_length};

/// What is being awaited.
const RESULT: u64 = 0;
const ELEMENT: u64 = 1;
const MAPPED: u64 = 2;
const CLOSING: u64 = 3;

cell_type! {
    struct Collector {
        promise: Gc<Promise>,
        target: Value,
        /// The iterator, or the array-like object.
        source: Value,
        /// The iterator's `next`, or the hole for an array-like object.
        next: Value,
        mapper: Value,
        this: Value,
        /// Why the iterator is being closed.
        error: Value,
        index: u64,
        length: u64,
        awaited: u64,
    }
}

/// ECMA-262 `sec-array.fromasync`
pub fn from_async(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (promise, none) = (Promise::new(cx), Value::HOLE);
    let collector = Collector::create(cx, promise, none, none, none, args.get(1), args.get(2), none, 0, 0, RESULT);
    let started = start(cx, collector, this, args.get(0));
    reject_on_error(cx, collector, started);
    Ok(promise.into())
}

fn reject_on_error(cx: &mut Context, collector: Gc<Collector>, result: JsResult<()>) {
    if let Err(error) = cx.settle(result) {
        promise::settle(cx, collector.promise(), Err(error));
    }
}

fn start(cx: &mut Context, collector: Gc<Collector>, constructor: Value, items: Value) -> JsResult<()> {
    collector.mapper().defined().map(|mapper| mapper.require_callable(cx)).transpose()?;
    let asynchronous = items.get_method(cx, key!(Symbol.asyncIterator))?;
    let method = if asynchronous.is_some() { asynchronous } else { items.get_method(cx, key!(Symbol.iterator))? };
    if let Some(method) = method {
        collector.set_target(create_for(cx, constructor, None)?.into());
        let iteration = match asynchronous {
            Some(_) => Iteration::from_method(cx, items, method)?,
            None => async_from_sync(cx, items, method).and_then(|iterator| Iteration::direct(cx, iterator))?,
        };
        let [iterator, next] = iteration.into_words();
        collector.set_source(iterator);
        collector.set_next(next);
    } else {
        let source = ArrayLike::new(cx, items)?;
        collector.set_source(source.object.into());
        collector.set_length(source.length);
        collector.set_target(create_for(cx, constructor, Some(source.length))?.into());
    }
    fetch(cx, collector)
}

fn fetch(cx: &mut Context, collector: Gc<Collector>) -> JsResult<()> {
    if !collector.next().is_hole() {
        let result = collector.next().call(cx, collector.source(), &[])?;
        return wait(cx, collector, RESULT, result);
    }
    if collector.index() == collector.length() {
        return finish(cx, collector);
    }
    let element = collector.source().get(cx, PropertyKey::index(collector.index()))?;
    wait(cx, collector, ELEMENT, element)
}

fn finish(cx: &mut Context, collector: Gc<Collector>) -> JsResult<()> {
    let target = collector.target().to_object(cx)?;
    let target = set_length(cx, target, collector.index())?;
    promise::complete(cx, collector.promise(), Ok(target));
    Ok(())
}

fn wait(cx: &mut Context, collector: Gc<Collector>, awaited: u64, value: Value) -> JsResult<()> {
    fn wake(cx: &mut Context, args: Args, outcome: Outcome) -> JsResult {
        let collector = Collector::from_value(args.capture(0)).expect("the handler has its collector");
        let result = proceed(cx, collector, outcome);
        reject_on_error(cx, collector, result);
        Ok(Value::UNDEFINED)
    }
    static FULFILLED: NativeCode = NativeCode::new("", 1, |cx, _, args| wake(cx, args, Ok(args.get(0))));
    static REJECTED: NativeCode = NativeCode::new("", 1, |cx, _, args| wake(cx, args, Err(args.get(0))));
    collector.set_awaited(awaited);
    let promise = promise::to_promise(cx, value)?;
    let [fulfilled, rejected] = [&FULFILLED, &REJECTED].map(|code| code.instantiate(cx, &[collector.into()]).into());
    promise::perform_then(cx, promise, fulfilled, rejected, None);
    Ok(())
}

fn proceed(cx: &mut Context, collector: Gc<Collector>, outcome: Outcome) -> JsResult<()> {
    let element = match (collector.awaited(), outcome) {
        (CLOSING, _) => return cx.throw(collector.error()),
        (MAPPED, Err(error)) => return close(cx, collector, error),
        (_, Err(error)) => return cx.throw(error),
        (RESULT, Ok(result)) => unpack_result(cx, result)?,
        (_, Ok(element)) => Some(element),
    };
    let Some(element) = element else { return finish(cx, collector) };
    let index = collector.index();
    let stored = match collector.mapper().defined().filter(|_| collector.awaited() != MAPPED) {
        Some(mapper) => (mapper.call(cx, collector.this(), &[element, index_value(index)]))
            .and_then(|mapped| wait(cx, collector, MAPPED, mapped))
            .map(|()| false),
        None => collector
            .target()
            .to_object(cx)
            .and_then(|target| create_element(cx, target, index, element))
            .map(|()| true),
    };
    match cx.settle(stored) {
        Ok(true) => {
            collector.set_index(index + 1);
            fetch(cx, collector)
        }
        Ok(false) => Ok(()),
        Err(error) => close(cx, collector, error),
    }
}

/// ECMA-262 `sec-asynciteratorclose`, with `error` as the completion.
fn close(cx: &mut Context, collector: Gc<Collector>, error: Value) -> JsResult<()> {
    collector.set_error(error);
    let iterator = collector.source();
    let mut attempt = || {
        let Some(method) = iterator.get_method(cx, key!("return"))? else { return Ok(false) };
        let result = method.call(cx, iterator, &[])?;
        wait(cx, collector, CLOSING, result).map(|()| true)
    };
    let waits = if collector.next().is_hole() { Ok(false) } else { attempt() };
    if cx.settle(waits) == Ok(true) { Ok(()) } else { cx.throw(error) }
}
