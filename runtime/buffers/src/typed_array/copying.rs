//! The methods of `%TypedArray%.prototype` that write elements or make arrays.

use ingot_core::prelude::*;

use super::JsTypedArray;
use super::construct::{Values, are_numbers_for};
use super::reading::{Visit, to_element_index};
use crate::{Window, scalar, to_position};

const OFFSET_OUT_OF_BOUNDS: &str = "offset is out of bounds";

/// ECMA-262 `sec-%typedarray%.prototype.copywithin`
pub fn copy_within(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "copyWithin")?;
    let target = to_position(cx, args.get(0), length, 0)?;
    let start = to_position(cx, args.get(1), length, 0)?;
    let count = to_position(cx, args.get(2), length, length)?.saturating_sub(start).min(length - target);
    if count > 0 {
        let count = count.min(array.require_len(cx, "copyWithin")?.saturating_sub(start.max(target)));
        array.copy_from(target, array, start..start + count);
    }
    Ok(this)
}

/// ECMA-262 `sec-%typedarray%.prototype.fill`
pub fn fill(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "fill")?;
    let bits = array.encode(cx, args.get(0))?;
    let start = to_position(cx, args.get(1), length, 0)?;
    let end = to_position(cx, args.get(2), length, length)?.min(array.require_len(cx, "fill")?);
    array.window().fill(array.bytes_of(start..end), array.kind().size(), bits);
    Ok(this)
}

/// ECMA-262 `sec-%typedarray%.prototype.filter`
pub fn filter(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let visit = Visit::new(cx, this, args, "filter")?;
    let mut kept = List::new();
    for index in 0..visit.length {
        let (element, selected) = visit.call(cx, index)?;
        if selected.to_boolean() {
            kept.push(element);
        }
    }
    let result = visit.array.create_like(cx, &[kept.len().into()], "filter")?;
    Values::Listed(kept).for_each(cx, |cx, index, element| result.set(cx, index, element))?;
    Ok(result.into())
}

/// ECMA-262 `sec-%typedarray%.prototype.map`
pub fn map(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let visit = Visit::new(cx, this, args, "map")?;
    let result = visit.array.create_like(cx, &[visit.length.into()], "map")?;
    for index in 0..visit.length {
        let (_, mapped) = visit.call(cx, index)?;
        result.set(cx, index, mapped)?;
    }
    Ok(result.into())
}

pub fn reverse(cx: &mut Context, this: Value, _: Args) -> JsResult {
    Ok(reversed(JsTypedArray::validate(cx, this, "reverse")?.0))
}

pub fn to_reversed(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "toReversed")?;
    array.duplicate(cx, length).map(reversed)
}

fn reversed(array: JsTypedArray) -> Value {
    array.window().with_bytes(0..array.byte_length(), |bytes| match array.kind().size() {
        1 => bytes.reverse(),
        2 => bytes.as_chunks_mut::<2>().0.reverse(),
        4 => bytes.as_chunks_mut::<4>().0.reverse(),
        _ => bytes.as_chunks_mut::<8>().0.reverse(),
    });
    array.into()
}

/// ECMA-262 `sec-%typedarray%.prototype.set`
pub fn set(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let target = JsTypedArray::require(cx, this)?;
    let offset = args.get(1).to_integer_or_infinity(cx)?;
    if offset < 0.0 {
        return cx.range_error(OFFSET_OUT_OF_BOUNDS);
    }
    let (offset, length) = (offset as usize, target.require_len(cx, "set")?);
    let require_room = |cx: &mut Context, count: usize| {
        if offset.saturating_add(count) > length { cx.range_error(OFFSET_OUT_OF_BOUNDS) } else { Ok(()) }
    };
    if let Some(source) = JsTypedArray::of(args.get(0)) {
        let count = source.require_len(cx, "set")?;
        target.require_same_content(cx, source)?;
        require_room(cx, count)?;
        target.copy_from(offset, source, 0..count);
    } else if let Some(numbers) = JsArray::plain(args.get(0)).filter(|&array| are_numbers_for(target.kind(), array)) {
        require_room(cx, numbers.len())?;
        target.write_numbers(offset, numbers);
    } else {
        let values = Values::array_like(cx, args.get(0))?;
        require_room(cx, values.len())?;
        values.for_each(cx, |cx, index, value| target.set(cx, offset + index, value))?;
    }
    Ok(Value::UNDEFINED)
}

/// ECMA-262 `sec-%typedarray%.prototype.slice`
pub fn slice(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "slice")?;
    let start = to_position(cx, args.get(0), length, 0)?;
    let end = to_position(cx, args.get(1), length, length)?;
    let result = match array.usual_prototype(cx) {
        Some(_) => JsTypedArray::new(cx, array.kind(), end.saturating_sub(start))?,
        None => array.create_like(cx, &[end.saturating_sub(start).into()], "slice")?,
    };
    if start < end {
        let elements = start..end.min(array.require_len(cx, "slice")?).min(start + result.len());
        if result.buffer() == array.buffer() {
            // The specification copies upwards, so what is written may be read again.
            elements.for_each(|index| result.copy_from(index - start, array, index..index + 1));
        } else {
            result.copy_from(0, array, elements);
        }
    }
    Ok(result.into())
}

/// ECMA-262 `sec-%typedarray%.prototype.subarray`
pub fn subarray(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let array = JsTypedArray::require(cx, this)?;
    let length = array.len();
    let start = to_position(cx, args.get(0), length, 0)?;
    let count = to_position(cx, args.get(1), length, length)?.saturating_sub(start);
    let offset = array.window().offset + start * array.kind().size();
    if let Some(prototype) = array.usual_prototype(cx).filter(|_| !array.buffer().is_detached()) {
        let window = Window { offset, ..array.window() };
        return Ok(JsTypedArray::create(cx, array.kind(), prototype, window, Some(count)).into());
    }
    let arguments = [array.buffer().into(), offset.into(), count.into()];
    let stays_tracking = array.is_tracking() && args.get(1).is_undefined();
    Ok(array.create_like(cx, if stays_tracking { &arguments[..2] } else { &arguments }, "subarray")?.into())
}

/// ECMA-262 `sec-%typedarray%.prototype.with`
pub fn with(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (array, length) = JsTypedArray::validate(cx, this, "with")?;
    let index = to_element_index(cx, args.get(0), length)?;
    let bits = array.encode(cx, args.get(1))?;
    if index >= array.len() {
        return cx.range_error("Invalid typed array index");
    }
    let (result, present) = (JsTypedArray::new(cx, array.kind(), length)?, length.min(array.len()));
    result.copy_from(0, array, 0..present);
    (present..length).try_for_each(|index| result.set(cx, index, Value::UNDEFINED))?;
    result.set_bits(index, bits);
    Ok(result.into())
}

/// ECMA-262 `sec-%typedarray%.prototype.sort`
pub fn sort(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let comparator = ingot_builtins::comparator(cx, args.get(0))?;
    let (array, _) = JsTypedArray::validate(cx, this, "sort")?;
    sorted(cx, array, comparator)
}

/// ECMA-262 `sec-%typedarray%.prototype.tosorted`
pub fn to_sorted(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let comparator = ingot_builtins::comparator(cx, args.get(0))?;
    let (array, length) = JsTypedArray::validate(cx, this, "toSorted")?;
    let copy = array.duplicate(cx, length)?;
    sorted(cx, copy, comparator)
}

fn sorted(cx: &mut Context, array: JsTypedArray, comparator: Option<Value>) -> JsResult {
    let (kind, length) = (array.kind(), array.len());
    if comparator.is_none() {
        array.window().with_bytes(0..array.byte_length(), |bytes| scalar::sort(kind, bytes));
        return Ok(array.into());
    }
    let elements = JsArray::new(cx);
    for index in 0..length {
        let element = array.get(cx, index);
        elements.push(cx, element)?;
    }
    ingot_core::sort::sort(cx, elements.into(), length as u64, comparator, true)?;
    elements.values().enumerate().try_for_each(|(index, element)| array.set(cx, index, element))?;
    Ok(array.into())
}
