//! Calls, exceptions and iteration.

use std::cell::Cell;

use ingot_abi::Representation;

use super::{array_operand, string_operand};
use crate::array::PLAIN_ARRAYS;
use crate::intrinsics::ARRAY_PROTOTYPE;
use crate::prelude::*;
use crate::{SlowPath, coroutine, enumerate, function, iteration};

/// What an error message calls `value`, whose source is `text`.
fn subject(text: Value, value: Value) -> impl std::fmt::Display {
    describe(if string_operand(text).is_empty() { value } else { text })
}

#[cold]
fn is_not(cx: &mut Context, what: &str, callee: Value, text: Value) -> JsResult {
    cx.type_error(format_args!("{} is not a {what}", subject(text, callee)))
}

#[inline(always)]
pub fn call(cx: &mut Context, callee: Value, this: Value, text: Value, arguments: &[Value]) -> JsResult {
    function::try_call(callee, this, arguments).unwrap_or_else(|| is_not(cx, "function", callee, text))
}

pub fn throw_not_callable(cx: &mut Context, callee: Value, text: Value) -> JsResult {
    is_not(cx, "function", callee, text)
}

static SLICE_IS_ORIGINAL: Invariant = Invariant::new(|cx| ARRAY_PROTOTYPE.is_original(cx, key!("slice")));

pub fn arguments_for(
    cx: &mut Context,
    arguments: Value,
    callee: Value,
    position: Value,
    usage: Value,
    this: Value,
) -> Value {
    let Some(list) = JsArray::plain(arguments) else { return arguments };
    let is_alike = match position.as_smi() {
        None => usage.as_smi().is_some_and(|index| (index as usize) < list.len() || PLAIN_ARRAYS.holds(cx)),
        Some(0) => {
            function::CALL.is(usage)
                && PLAIN_ARRAYS.holds(cx)
                && SLICE_IS_ORIGINAL.holds(cx)
                && list.object().get(cx, key!("slice")).is_ok_and(|slice| slice == this)
        }
        Some(_) => function::APPLY.is(usage),
    };
    if is_alike { arguments } else { crate::arguments::unaliased(cx, callee, list).into() }
}

pub fn construct(cx: &mut Context, callee: Value, new_target: Value, text: Value, arguments: &[Value]) -> JsResult {
    match function::try_construct(cx, callee, arguments, new_target) {
        Some(result) => result.map(Value::from),
        None => is_not(cx, "constructor", callee, text),
    }
}

pub fn call_list(cx: &mut Context, callee: Value, this: Value, list: Value, text: Value) -> JsResult {
    SlowPath::ArgumentList.count(cx);
    call(cx, callee, this, text, array_operand(list).into_arguments())
}

pub fn call_spread(
    cx: &mut Context,
    callee: Value,
    this: Value,
    text: Value,
    iterable: Value,
    origin: Value,
    leading: &[Value],
) -> JsResult {
    let array = JsArray::pristine(cx, iterable);
    // The entry of a closure has read its arguments before any code can change the array.
    if let ([], Some(arguments)) = (leading, array.and_then(JsArray::few_values))
        && function::as_closure(callee).is_some()
    {
        return callee.call(cx, this, arguments);
    }
    SlowPath::SpreadCopy.count(cx);
    let mut buffer = [Value::UNDEFINED; function::SHORT_LIST];
    if let Some(array) = array
        && let Some((front, back)) = buffer.split_at_mut_checked(leading.len())
        && let Some(count) = array.object().short_list(cx, back).map(<[_]>::len)
    {
        function::fill_few(front, leading);
        return match &buffer[..leading.len() + count] {
            [receiver, arguments @ ..] if function::CALL.is(callee) && this.is_callable() => {
                this.call(cx, *receiver, arguments)
            }
            arguments => call(cx, callee, this, text, arguments),
        };
    }
    let list = JsArray::from_values_as(cx, Representation::Tagged, leading).into();
    super::append_spread(cx, list, iterable, origin)?;
    call_list(cx, callee, this, list, text)
}

pub fn construct_list(cx: &mut Context, callee: Value, new_target: Value, list: Value, text: Value) -> JsResult {
    construct(cx, callee, new_target, text, array_operand(list).into_arguments())
}

#[inline(always)]
pub fn throw(cx: &mut Context, value: Value) -> JsResult {
    crate::trace::note_throw(cx, value);
    cx.throw(value)
}

#[inline(always)]
pub fn take_exception(cx: &mut Context) -> Value {
    cx.catch(Thrown)
}

pub fn throw_uninitialized(cx: &mut Context, name: Value) -> JsResult {
    if string_operand(name).is("this") {
        return cx.reference_error(
            "Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
        );
    }
    cx.reference_error(format_args!("Cannot access '{}' before initialization", describe(name)))
}

pub fn throw_stack_overflow(cx: &mut Context) -> JsResult {
    cx.stack_overflow()
}

pub fn enumerate(cx: &mut Context, value: Value) -> JsResult {
    enumerate::start(cx, value)
}

#[inline(always)]
pub fn enumerate_next(cx: &mut Context, enumerator: Value) -> JsResult {
    enumerate::next(cx, enumerator)
}

pub fn get_iterator(cx: &mut Context, iterable: Value, text: Value) -> JsResult {
    iteration::get_iterator(cx, iterable, string_operand(text)).map(Value::from)
}

pub fn get_async_iterator(cx: &mut Context, iterable: Value, text: Value) -> JsResult {
    coroutine::get_async_iterator(cx, iterable, string_operand(text)).map(Value::from)
}

#[inline(always)]
pub fn iterate(cx: &mut Context, iterable: Value, text: Value, state: &Cell<Value>) -> JsResult {
    let iteration = Iteration::start_named(cx, iterable, string_operand(text))?;
    state.set(iteration.state);
    Ok(iteration.source)
}

#[inline(always)]
pub fn iterate_next(cx: &mut Context, source: Value, state: &Cell<Value>) -> JsResult {
    let mut iteration = Iteration { source, state: state.get() };
    let next = if iteration.state.is_smi() { iteration.next(cx) } else { iteration.step(cx) };
    state.set(iteration.state);
    Ok(next?.unwrap_or(Value::HOLE))
}

#[inline(always)]
pub fn iterate_entry(cx: &mut Context, source: Value, state: &Cell<Value>) -> JsResult {
    let Some((key, value)) = (Iteration { source, state: state.get() }).next_entry(cx) else { return Ok(Value::HOLE) };
    state.set(value);
    Ok(key)
}

#[inline(always)]
pub fn iterate_close(cx: &mut Context, source: Value, state: Value, quietly: Value) -> JsResult<()> {
    let iteration = Iteration { source, state };
    if quietly != Value::TRUE {
        return iteration.close(cx);
    }
    iteration.close_quietly(cx);
    Ok(())
}
