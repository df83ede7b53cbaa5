//! The methods that change an array in place.

use std::ops::Range;

use ingot_core::array::MAX_DENSE_LENGTH;
use ingot_core::prelude::*;

use super::{ArrayLike, check_safe_length, copy, index_value};

/// ECMA-262 `sec-array.prototype.push`
pub fn push(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if let Some(array) = JsArray::pristine(cx, this).filter(|array| array.len() < MAX_DENSE_LENGTH) {
        args.iter().try_for_each(|&item| array.push(cx, item))?;
        return Ok(array.len().into());
    }
    let target = ArrayLike::new(cx, this)?;
    replace(cx, target, target.length..target.length, &args).map(index_value)
}

/// ECMA-262 `sec-array.prototype.pop`
pub fn pop(cx: &mut Context, this: Value, _: Args) -> JsResult {
    if let Some(array) = JsArray::plain(this)
        && let Some(last) = array.get(array.len().wrapping_sub(1))
    {
        array.set_dense_length(cx, array.len() as u32 - 1);
        return Ok(last);
    }
    let target = ArrayLike::new(cx, this)?;
    remove(cx, target, target.length.saturating_sub(1))
}

/// ECMA-262 `sec-array.prototype.shift`
pub fn shift(cx: &mut Context, this: Value, _: Args) -> JsResult {
    if let Some(first) = JsArray::pristine(cx, this).and_then(|array| array.shift(cx)) {
        return Ok(first);
    }
    let target = ArrayLike::new(cx, this)?;
    remove(cx, target, 0)
}

/// Takes out one element, unless the array is empty.
#[inline]
fn remove(cx: &mut Context, target: ArrayLike, index: u64) -> JsResult {
    let element = if target.length == 0 { Value::UNDEFINED } else { target.get(cx, index)? };
    replace(cx, target, index..target.length.min(index + 1), &[]).map(|_| element)
}

/// ECMA-262 `sec-array.prototype.unshift`
pub fn unshift(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let target = ArrayLike::new(cx, this)?;
    replace(cx, target, 0..0, &args).map(index_value)
}

/// ECMA-262 `sec-array.prototype.splice`
pub fn splice(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let target = ArrayLike::new(cx, this)?;
    let range = copy::spliced_range(cx, target.length, args)?;
    let removed = copy::copy_range(cx, target, range.clone())?;
    replace(cx, target, range, args.from(2)).map(|_| removed)
}

/// Replaces the elements in `range` with `items`, and returns the new length.
fn replace(cx: &mut Context, target: ArrayLike, range: Range<u64>, items: &[Value]) -> JsResult<u64> {
    let end = range.start + items.len() as u64;
    let length = check_safe_length(cx, target.length - range.end + end)?;
    if let Some(array) = target.full(cx).filter(|_| length <= MAX_DENSE_LENGTH as u64) {
        array.splice(cx, range.start as usize..range.end as usize, items);
        return Ok(length);
    }
    if end != range.end {
        move_elements(cx, target, range.end..target.length, end, end > range.end)?;
    }
    (length..target.length).rev().try_for_each(|index| target.put(cx, index, None))?;
    (range.start..).zip(items).try_for_each(|(index, &item)| target.set(cx, index, item))?;
    target.object.set(cx, key!("length"), index_value(length)).map(|()| length)
}

fn move_elements(cx: &mut Context, target: ArrayLike, from: Range<u64>, to: u64, backwards: bool) -> JsResult<()> {
    let count = from.end - from.start;
    for step in 0..count {
        let offset = if backwards { count - 1 - step } else { step };
        let element = target.present(cx, from.start + offset)?;
        target.put(cx, to + offset, element)?;
    }
    Ok(())
}

/// ECMA-262 `sec-array.prototype.copywithin`
pub fn copy_within(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let target @ ArrayLike { length, .. } = ArrayLike::new(cx, this)?;
    let to = args.get(0).to_relative_index(cx, length, 0)?;
    let from = args.get(1).to_relative_index(cx, length, 0)?;
    let count = args.get(2).to_relative_index(cx, length, length)?.saturating_sub(from).min(length - to);
    match target.full(cx) {
        Some(array) => array.copy_within(from as usize..(from + count) as usize, to as usize),
        None => move_elements(cx, target, from..from + count, to, from < to && to < from + count)?,
    }
    Ok(target.object.into())
}

/// ECMA-262 `sec-array.prototype.fill`
pub fn fill(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let target @ ArrayLike { length, .. } = ArrayLike::new(cx, this)?;
    let start = args.get(1).to_relative_index(cx, length, 0)?;
    let end = args.get(2).to_relative_index(cx, length, length)?;
    let fits = |array: &JsArray| start < end && start <= array.filled() as u64 && end <= MAX_DENSE_LENGTH as u64;
    match target.pristine(cx).filter(fits) {
        Some(array) => array.fill(cx, start as usize..end as usize, args.get(0)),
        None => (start..end).try_for_each(|index| target.set(cx, index, args.get(0)))?,
    }
    Ok(target.object.into())
}

/// ECMA-262 `sec-array.prototype.reverse`
pub fn reverse(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let target = ArrayLike::new(cx, this)?;
    if let Some(array) = target.full(cx) {
        array.reverse();
        return Ok(this);
    }
    for lower in 0..target.length / 2 {
        let upper = target.length - 1 - lower;
        let (first, second) = (target.present(cx, lower)?, target.present(cx, upper)?);
        if first.is_some() || second.is_some() {
            target.put(cx, lower, second)?;
            target.put(cx, upper, first)?;
        }
    }
    Ok(target.object.into())
}
