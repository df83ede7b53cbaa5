//! Finding an element by its index or its value.

use ingot_core::prelude::*;

use super::{ArrayLike, index_value};

/// The index that `relative` stands for, which may lie outside the array.
pub fn absolute_index(cx: &mut Context, relative: Value, length: u64) -> JsResult<i64> {
    let relative = relative.to_number(cx)? as i64;
    Ok(if relative < 0 { relative.saturating_add(length as i64) } else { relative })
}

/// ECMA-262 `sec-array.prototype.at`
pub fn at(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if let (Some(array), Some(index)) = (JsArray::plain(this), args.get(0).as_smi())
        && let Some(element) = array.get((if index < 0 { array.len() } else { 0 }).wrapping_add_signed(index as isize))
    {
        return Ok(element);
    }
    let source = ArrayLike::new(cx, this)?;
    let index = absolute_index(cx, args.get(0), source.length)? as u64;
    if index < source.length { source.get(cx, index) } else { Ok(Value::UNDEFINED) }
}

/// ECMA-262 `sec-array.prototype.includes`
pub fn includes(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (source, wanted) = (ArrayLike::new(cx, this)?, args.get(0));
    if source.length == 0 {
        return Ok(Value::FALSE);
    }
    let start = args.get(1).to_relative_index(cx, source.length, 0)?;
    if let Some(array) = source.pristine(cx).filter(|_| !wanted.is_undefined() && wanted != Value::NAN) {
        return Ok(array.position(start as usize..array.len(), wanted).is_some().into());
    }
    for index in start..source.length {
        if source.get(cx, index)?.same_value_zero(wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

fn first_equal(cx: &mut Context, source: ArrayLike, indices: impl Iterator<Item = u64>, wanted: Value) -> JsResult {
    for index in indices {
        if source.present(cx, index)?.is_some_and(|element| element.strict_equals(wanted)) {
            return Ok(index_value(index));
        }
    }
    Ok(Value::smi(-1))
}

/// ECMA-262 `sec-array.prototype.indexof`
pub fn index_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    let start = if source.length == 0 { 0 } else { args.get(1).to_relative_index(cx, source.length, 0)? };
    match source.pristine(cx) {
        Some(array) => Ok(array.position(start as usize..array.len(), args.get(0)).map_or(Value::smi(-1), Value::from)),
        None => first_equal(cx, source, start..source.length, args.get(0)),
    }
}

/// ECMA-262 `sec-array.prototype.lastindexof`
pub fn last_index_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    let last =
        if args.len() > 1 && source.length > 0 { absolute_index(cx, args.get(1), source.length)? } else { i64::MAX };
    let end = last.saturating_add(1).clamp(0, source.length as i64) as u64;
    first_equal(cx, source, (0..end).rev(), args.get(0))
}
