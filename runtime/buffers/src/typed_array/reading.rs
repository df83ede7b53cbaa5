//! The methods of `%TypedArray%.prototype` that only read. Each fixes its length at the start, and
//! reads `undefined` where a callback has since shrunk the array.

use ingot_core::iteration::{self, Yields};
use ingot_core::prelude::*;

use super::JsTypedArray;
use crate::{scalar, to_position};

#[derive(Clone, Copy)]
pub enum Order {
    Up,
    Down,
}

impl Order {
    fn indexes(self, length: usize) -> impl Iterator<Item = usize> {
        (0..length).map(move |step| match self {
            Self::Up => step,
            Self::Down => length - 1 - step,
        })
    }
}

#[derive(Clone, Copy)]
pub enum Wanted {
    Element,
    Index,
}

/// A method's receiver, with the callback and its `this` from the first two arguments.
pub(super) struct Visit {
    pub array: JsTypedArray,
    pub length: usize,
    callback: Value,
    this: Value,
}

impl Visit {
    pub fn new(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<Self> {
        let (array, length) = JsTypedArray::validate(cx, this, method)?;
        Ok(Self { array, length, callback: args.get(0).require_callable(cx)?, this: args.get(1) })
    }

    /// The element, and what the callback makes of it.
    pub fn call(&self, cx: &mut Context, index: usize) -> JsResult<(Value, Value)> {
        let element = self.array.get(cx, index);
        Ok((element, self.callback.call(cx, self.this, &[element, index.into(), self.array.into()])?))
    }

    /// The first index and element for which the callback's result is as `truthy` says.
    fn first(&self, cx: &mut Context, order: Order, truthy: bool) -> JsResult<Option<(usize, Value)>> {
        for index in order.indexes(self.length) {
            let (element, result) = self.call(cx, index)?;
            if result.to_boolean() == truthy {
                return Ok(Some((index, element)));
            }
        }
        Ok(None)
    }
}

fn index_or_minus_one(index: Option<usize>) -> Value {
    index.map_or(Value::smi(-1), Value::from)
}

pub fn iterate(cx: &mut Context, this: Value, method: &str, yields: Yields) -> JsResult {
    JsTypedArray::validate(cx, this, method)?;
    iteration::array_iterator(cx, this, yields)
}

/// An index that counts from the end if it is negative. One before the start is past any end.
pub(super) fn to_element_index(cx: &mut Context, value: Value, length: usize) -> JsResult<usize> {
    let relative = value.to_integer_or_infinity(cx)?;
    let index = if relative < 0.0 { length as f64 + relative } else { relative };
    Ok(if index < 0.0 { usize::MAX } else { index as usize })
}

/// ECMA-262 `sec-%typedarray%.prototype.at`
pub fn at(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "at")?;
    let index = to_element_index(cx, args.get(0), length)?;
    Ok(if index < length { array.get(cx, index) } else { Value::UNDEFINED })
}

pub fn every(cx: &mut Context, this: Value, args: Args) -> JsResult {
    Ok(Visit::new(cx, this, args, "every")?.first(cx, Order::Up, false)?.is_none().into())
}

pub fn some(cx: &mut Context, this: Value, args: Args) -> JsResult {
    Ok(Visit::new(cx, this, args, "some")?.first(cx, Order::Up, true)?.is_some().into())
}

/// ECMA-262 `sec-findviapredicate`
pub fn find(cx: &mut Context, this: Value, args: Args, method: &str, order: Order, wanted: Wanted) -> JsResult {
    let found = Visit::new(cx, this, args, method)?.first(cx, order, true)?;
    Ok(match wanted {
        Wanted::Element => found.map_or(Value::UNDEFINED, |(_, element)| element),
        Wanted::Index => index_or_minus_one(found.map(|(index, _)| index)),
    })
}

pub fn for_each(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let visit = Visit::new(cx, this, args, "forEach")?;
    (0..visit.length).try_for_each(|index| visit.call(cx, index).map(drop))?;
    Ok(Value::UNDEFINED)
}

/// ECMA-262 `sec-%typedarray%.prototype.reduce`, `sec-%typedarray%.prototype.reduceright`
pub fn reduce(cx: &mut Context, this: Value, args: Args, method: &str, order: Order) -> JsResult {
    let Visit { array, length, callback, .. } = Visit::new(cx, this, args, method)?;
    let mut indexes = order.indexes(length);
    let initial = if args.len() > 1 { Some(args.get(1)) } else { indexes.next().map(|index| array.get(cx, index)) };
    let Some(initial) = initial else { return cx.type_error("Reduce of empty array with no initial value") };
    indexes.try_fold(initial, |accumulator, index| {
        let element = array.get(cx, index);
        callback.call(cx, Value::UNDEFINED, &[accumulator, element, index.into(), this])
    })
}

/// The first of `indexes`, which are within bounds, whose element is strictly equal to `wanted`.
fn search(
    cx: &mut Context,
    array: JsTypedArray,
    mut indexes: impl Iterator<Item = usize>,
    wanted: Value,
) -> Option<usize> {
    let kind = array.kind();
    let bits = match wanted.as_bigint() {
        Some(wanted) if scalar::is_bigint(kind) => wanted.to_u64_wrapping(),
        None if !scalar::is_bigint(kind) => scalar::encode_number(kind, wanted.as_number()?),
        _ => return None,
    };
    if !scalar::decode(cx, kind, bits).strict_equals(wanted) {
        return None;
    }
    // Only the two zeroes are equal with different bits.
    let other = if wanted.as_number() == Some(0.0) { bits ^ scalar::encode_number(kind, -0.0) } else { bits };
    indexes.find(|&index| [bits, other].contains(&array.bits(index)))
}

/// ECMA-262 `sec-%typedarray%.prototype.includes`
pub fn includes(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "includes")?;
    let start = if length == 0 { 0 } else { to_position(cx, args.get(1), length, 0)? };
    let (wanted, kind, mut present) = (args.get(0), array.kind(), start..length.min(array.len()));
    let found = if wanted.is_undefined() {
        start.max(present.end) < length
    } else if wanted.as_number().is_some_and(f64::is_nan) {
        scalar::is_float(kind) && present.any(|index| scalar::decode_number(kind, array.bits(index)).is_nan())
    } else {
        search(cx, array, present, wanted).is_some()
    };
    Ok(found.into())
}

/// ECMA-262 `sec-%typedarray%.prototype.indexof`
pub fn index_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "indexOf")?;
    let start = if length == 0 { 0 } else { to_position(cx, args.get(1), length, 0)? };
    Ok(index_or_minus_one(search(cx, array, start..length.min(array.len()), args.get(0))))
}

/// ECMA-262 `sec-%typedarray%.prototype.lastindexof`
pub fn last_index_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "lastIndexOf")?;
    let last = if length > 0 && args.len() > 1 { args.get(1).to_integer_or_infinity(cx)? } else { f64::INFINITY };
    let end = (if last < 0.0 { length as f64 + last } else { last } + 1.0) as usize;
    Ok(index_or_minus_one(search(cx, array, (0..end.min(length).min(array.len())).rev(), args.get(0))))
}

/// ECMA-262 `sec-%typedarray%.prototype.join`
pub fn join(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "join")?;
    let separator = args.get(0).defined().map_or(Ok(JsString::character(b',')), |separator| separator.to_string(cx))?;
    join_with(cx, array, length, separator, |_, element| Ok(element))
}

/// ECMA-402 `sup-array.prototype.tolocalestring`
pub fn to_locale_string(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "toLocaleString")?;
    let localize =
        |cx: &mut Context, element: Value| element.invoke(cx, key!("toLocaleString"), &[args.get(0), args.get(1)]);
    join_with(cx, array, length, JsString::character(b','), localize)
}

fn join_with(
    cx: &mut Context,
    array: JsTypedArray,
    length: usize,
    separator: JsString,
    convert: impl Fn(&mut Context, Value) -> JsResult,
) -> JsResult {
    let mut text = StringBuilder::new();
    for index in 0..length {
        if index > 0 {
            text.push(separator);
        }
        if let Some(element) = array.get(cx, index).defined() {
            let element = convert(cx, element)?;
            match element.as_number() {
                Some(number) => text.push_number(number),
                None => text.push(element.to_string(cx)?),
            }
        }
        if text.is_too_long() {
            break;
        }
    }
    Ok(text.finish(cx)?.into())
}
