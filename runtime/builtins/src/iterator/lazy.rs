//! The methods that make one iterator from another, and `Iterator.concat`.

use ingot_core::prelude::*;

use super::helper::{Cursor, Helper, Step};
use super::{flatten, open, open_with_callback, require_count, require_integral};
use crate::require_object;

/// A helper over `source`, with room for the cursor of an inner iterator.
fn over(cx: &mut Context, step: &'static Step, source: Iteration, state: [Value; 2], count: f64) -> Value {
    let source = Cursor::new(cx, source).into();
    let cursors = JsArray::from_values(cx, &[source, Value::UNDEFINED]);
    Helper::start(cx, step, cursors, state, count)
}

fn with_callback(cx: &mut Context, this: Value, args: Args, method: &str, step: &'static Step) -> JsResult {
    let (source, callback) = open_with_callback(cx, this, args, method)?;
    Ok(over(cx, step, source, [callback, Value::UNDEFINED], 0.0))
}

/// The next value of the source, with what the callback makes of it.
#[inline(always)]
fn call_back(cx: &mut Context, helper: Gc<Helper>) -> JsResult<Option<(Value, Value)>> {
    let Some(value) = helper.source().next(cx)? else { return Ok(None) };
    let result = helper.operand().call(cx, Value::UNDEFINED, &[value, Value::number(helper.count())]);
    helper.set_count(helper.count() + 1.0);
    Ok(Some((value, helper.source().get().close_on_error(cx, result)?)))
}

/// ECMA-262 `sec-iterator.prototype.map`
pub fn map(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static STEP: Step = Step(|cx, helper| Ok(call_back(cx, helper)?.map(|(_, mapped)| mapped)));
    with_callback(cx, this, args, "map", &STEP)
}

/// ECMA-262 `sec-iterator.prototype.filter`
pub fn filter(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static STEP: Step = Step(|cx, helper| {
        while let Some((value, selected)) = call_back(cx, helper)? {
            if selected.to_boolean() {
                return Ok(Some(value));
            }
        }
        Ok(None)
    });
    with_callback(cx, this, args, "filter", &STEP)
}

/// ECMA-262 `sec-iterator.prototype.flatmap`
pub fn flat_map(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static STEP: Step = Step(|cx, helper| {
        loop {
            let value = helper.cursor(1).map_or(Ok(None), |inner| inner.next(cx));
            if let Some(value) = helper.source().get().close_on_error(cx, value)? {
                return Ok(Some(value));
            }
            let Some((_, mapped)) = call_back(cx, helper)? else { return Ok(None) };
            let inner = require_object(cx, mapped, "Iterator.prototype.flatMap").and_then(|_| flatten(cx, mapped));
            let inner = helper.source().get().close_on_error(cx, inner)?;
            helper.open_cursors().replace(1, Cursor::new(cx, inner).into());
        }
    });
    with_callback(cx, this, args, "flatMap", &STEP)
}

fn with_limit(cx: &mut Context, this: Value, args: Args, method: &str, step: &'static Step) -> JsResult {
    let (source, limit) =
        open(cx, this, method, |cx| args.get(0).to_number(cx).and_then(|limit| require_count(cx, limit)))?;
    Ok(over(cx, step, source, [Value::UNDEFINED; 2], limit))
}

/// ECMA-262 `sec-iterator.prototype.take`
pub fn take(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static STEP: Step = Step(|cx, helper| {
        if helper.count() == 0.0 {
            return helper.source().take().close(cx).map(|()| None);
        }
        helper.set_count(helper.count() - 1.0);
        helper.source().next(cx)
    });
    with_limit(cx, this, args, "take", &STEP)
}

/// ECMA-262 `sec-iterator.prototype.drop`
pub fn drop(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static STEP: Step = Step(|cx, helper| {
        while helper.count() > 0.0 && helper.source().skip(cx)? {
            helper.set_count(helper.count() - 1.0);
        }
        helper.source().next(cx)
    });
    with_limit(cx, this, args, "drop", &STEP)
}

fn require_size(cx: &mut Context, size: Value) -> JsResult<f64> {
    match require_integral(cx, size)? {
        number if number.is_infinite() => cx.type_error(format_args!("{} is not an integer", describe(size))),
        number if (1.0..=u32::MAX.into()).contains(&number) => Ok(number),
        _ => cx.range_error(format_args!("Invalid size: {}", describe(size))),
    }
}

/// Tops `buffer` up to the helper's size. Returns whether the source had enough.
fn fill(cx: &mut Context, helper: Gc<Helper>, buffer: JsArray) -> JsResult<bool> {
    while (buffer.len() as f64) < helper.count() {
        let Some(value) = helper.source().next(cx)? else { return Ok(false) };
        buffer.push(cx, value)?;
    }
    Ok(true)
}

/// ECMA-262 `sec-iterator.prototype.chunks`
pub fn chunks(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static STEP: Step = Step(|cx, helper| {
        let chunk = JsArray::new(cx);
        fill(cx, helper, chunk)?;
        Ok((!chunk.is_empty()).then(|| chunk.into()))
    });
    let (source, size) = open(cx, this, "chunks", |cx| require_size(cx, args.get(0)))?;
    Ok(over(cx, &STEP, source, [Value::UNDEFINED; 2], size))
}

/// ECMA-262 `sec-iterator.prototype.windows`
pub fn windows(cx: &mut Context, this: Value, args: Args) -> JsResult {
    // The operand is the part of the last window that the next one starts with.
    static STEP: Step = Step(|cx, helper| {
        let kept = helper.operand().as_array();
        let window = kept.unwrap_or_else(|| JsArray::new(cx));
        let is_wanted =
            fill(cx, helper, window)? || kept.is_none() && helper.extra().to_boolean() && !window.is_empty();
        if is_wanted {
            helper.set_operand(window.slice(cx, 1..window.len()).into());
        }
        Ok(is_wanted.then(|| window.into()))
    });
    let (source, (size, allows_partial)) = open(cx, this, "windows", |cx| {
        let size = require_size(cx, args.get(0))?;
        match args.get(1).defined().map(Value::as_string) {
            None => Ok((size, false)),
            Some(Some(mode)) if mode.is("only-full") || mode.is("allow-partial") => {
                Ok((size, mode.is("allow-partial")))
            }
            Some(_) => cx.type_error("The second argument of windows must be \"only-full\" or \"allow-partial\""),
        }
    })?;
    Ok(over(cx, &STEP, source, [Value::UNDEFINED, allows_partial.into()], size))
}

/// ECMA-262 `sec-iterator.concat`
pub fn concat(cx: &mut Context, _: Value, args: Args) -> JsResult {
    // The operand has each iterable, followed by its method.
    static STEP: Step = Step(|cx, helper| {
        loop {
            if let Some(value) = helper.cursor(0).map_or(Ok(None), |current| current.next(cx))? {
                return Ok(Some(value));
            }
            let pair = [0, 1].map(|offset| helper.operand().as_array()?.get(helper.count() as usize + offset));
            let [Some(iterable), Some(method)] = pair else { return Ok(None) };
            helper.set_count(helper.count() + 2.0);
            let iteration = Iteration::from_method(cx, iterable, method)?;
            let cursor = Cursor::new(cx, iteration).into();
            helper.open_cursors().store_dense(cx, 0, cursor);
        }
    });
    let mut pairs = List::new();
    for &iterable in args.iter() {
        require_object(cx, iterable, "Iterator.concat")?;
        let Some(method) = iterable.get_method(cx, key!(Symbol.iterator))? else {
            return cx.type_error(format_args!("{} is not iterable", describe(iterable)));
        };
        pairs.extend([iterable, method]);
    }
    let (pairs, cursors) = (JsArray::from_values(cx, &pairs), JsArray::new(cx));
    Ok(Helper::start(cx, &STEP, cursors, [pairs.into(), Value::UNDEFINED], 0.0))
}
