//! `Iterator.zip` and `Iterator.zipKeyed`.

use ingot_core::prelude::*;

use super::helper::{Cursor, Helper, Step};
use super::{close_all, flatten};
use crate::require_object;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Shortest,
    Longest,
    Strict,
}

impl Mode {
    /// The helper's operand is an array of the padding, and its extra an array of the keys or `undefined`.
    fn step(self) -> &'static Step {
        static STEPS: [Step; 3] = [
            Step(|cx, helper| step(cx, helper, Mode::Shortest)),
            Step(|cx, helper| step(cx, helper, Mode::Longest)),
            Step(|cx, helper| step(cx, helper, Mode::Strict)),
        ];
        &STEPS[self as usize]
    }
}

/// The mode, and the padding if that has one.
fn options(cx: &mut Context, options: Value) -> JsResult<(Mode, Option<Value>)> {
    let Some(options) = options.defined() else { return Ok((Mode::Shortest, None)) };
    let options = require_object(cx, options, "Iterator.zip")?;
    match options.get(cx, key!("mode"))?.defined().map(Value::as_string) {
        None => Ok((Mode::Shortest, None)),
        Some(Some(mode)) if mode.is("shortest") => Ok((Mode::Shortest, None)),
        Some(Some(mode)) if mode.is("strict") => Ok((Mode::Strict, None)),
        Some(Some(mode)) if mode.is("longest") => match options.get(cx, key!("padding"))?.defined() {
            Some(padding) if !padding.is_object() => cx.type_error("The padding must be an object"),
            padding => Ok((Mode::Longest, padding)),
        },
        Some(_) => cx.type_error("The mode must be \"shortest\", \"longest\" or \"strict\""),
    }
}

fn add(cx: &mut Context, cursors: JsArray, iterable: Value) -> JsResult<()> {
    require_object(cx, iterable, "Iterator.zip")?;
    let iteration = flatten(cx, iterable)?;
    let cursor = Cursor::new(cx, iteration);
    cursors.push(cx, cursor.into())
}

/// Runs `work`, and closes all the cursors if it throws.
fn closing_on_error<T>(
    cx: &mut Context,
    cursors: JsArray,
    work: impl FnOnce(&mut Context) -> JsResult<T>,
) -> JsResult<T> {
    work(cx).or_else(|thrown| close_all(cx, cursors, Err(thrown)))
}

/// ECMA-262 `sec-iterator.zip`
pub fn zip(cx: &mut Context, _: Value, args: Args) -> JsResult {
    require_object(cx, args.get(0), "Iterator.zip")?;
    let ((mode, source), cursors, padding) = (options(cx, args.get(1))?, JsArray::new(cx), JsArray::new(cx));
    let mut inputs = Iteration::start(cx, args.get(0))?;
    while let Some(iterable) = closing_on_error(cx, cursors, |cx| inputs.next(cx))? {
        let added = closing_on_error(cx, cursors, |cx| add(cx, cursors, iterable));
        inputs.close_on_error(cx, added)?;
    }
    if let Some(source) = source {
        closing_on_error(cx, cursors, |cx| {
            let mut values = Iteration::start(cx, source)?;
            for _ in 0..cursors.len() {
                let value = values.next(cx)?;
                padding.push(cx, value.unwrap_or(Value::UNDEFINED))?;
            }
            values.close(cx)
        })?;
    }
    Ok(Helper::start(cx, mode.step(), cursors, [padding.into(), Value::UNDEFINED], 0.0))
}

/// ECMA-262 `sec-iterator.zipkeyed`
pub fn zip_keyed(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let iterables = require_object(cx, args.get(0), "Iterator.zipKeyed")?;
    let (mode, source) = options(cx, args.get(1))?;
    let [cursors, keys, padding] = [(); 3].map(|()| JsArray::new(cx));
    closing_on_error(cx, cursors, |cx| {
        for &key in iterables.own_keys(cx)?.iter() {
            if iterables.is_enumerable(cx, key)?
                && let Some(iterable) = iterables.get(cx, key)?.defined()
            {
                add(cx, cursors, iterable)?;
                let key = key.to_value(cx);
                keys.push(cx, key)?;
            }
        }
        let Some(source) = source else { return Ok(()) };
        keys.values().try_for_each(|key| {
            let value = key.to_property_key(cx).and_then(|key| source.get(cx, key))?;
            padding.push(cx, value)
        })
    })?;
    Ok(Helper::start(cx, mode.step(), cursors, [padding.into(), keys.into()], 0.0))
}

/// ECMA-262 `sec-IteratorZip`
fn step(cx: &mut Context, helper: Gc<Helper>, mode: Mode) -> JsResult<Option<Value>> {
    let cursors = helper.open_cursors();
    let values = next_values(cx, helper, mode);
    let Ok(Some(values)) = values else { return close_all(cx, cursors, values.map(|_| None)) };
    let Some(keys) = helper.extra().as_array() else { return Ok(Some(JsArray::from_values(cx, &values).into())) };
    let object = JsObject::with_prototype(cx, None);
    for (key, &value) in keys.values().zip(values.iter()) {
        let key = key.to_property_key(cx)?;
        object.put(cx, key, value, Attributes::DEFAULT);
    }
    Ok(Some(object.into()))
}

fn next_values(cx: &mut Context, helper: Gc<Helper>, mode: Mode) -> JsResult<Option<List>> {
    let (mut cursors, mut values, mut is_live) =
        (helper.open_cursors().values().filter_map(Cursor::from_value), List::new(), false);
    let uneven = |cx: &mut Context| cx.type_error("Iterators of unequal length were zipped in strict mode");
    while let Some(cursor) = cursors.next() {
        let value = cursor.next(cx)?;
        is_live |= value.is_some();
        match (value, mode) {
            (Some(value), _) => values.push(value),
            (None, Mode::Longest) => {
                let padding = helper.operand().as_array().and_then(|padding| padding.get(values.len()));
                values.push(padding.unwrap_or(Value::UNDEFINED));
            }
            (None, Mode::Shortest) => return Ok(None),
            (None, Mode::Strict) if is_live => return uneven(cx),
            (None, Mode::Strict) => {
                for rest in cursors.by_ref() {
                    if rest.skip(cx)? {
                        return uneven(cx);
                    }
                }
            }
        }
    }
    Ok(is_live.then_some(values))
}
