//! The methods that make a new array or a string from an array.

use std::cell::RefCell;
use std::ops::Range;

use ingot_core::heap::RootedVec;
use ingot_core::prelude::*;

use super::search::absolute_index;
use super::{ArrayLike, check_safe_length, create_element, set_length};

/// A new array of the source's species, with the elements in `range`.
pub(super) fn copy_range(cx: &mut Context, source: ArrayLike, range: Range<u64>) -> JsResult {
    if let Some(array) = source.pristine(cx) {
        return Ok(array.slice(cx, range.start as usize..range.end as usize).into());
    }
    if let Some(array) = source.object.slice_stored(cx, range.start as usize..range.end as usize) {
        return Ok(array.into());
    }
    let target = source.species(cx, range.end - range.start)?;
    copy_present(cx, source, range.clone(), target, 0)?;
    set_length(cx, target, range.end - range.start)
}

fn copy_present(cx: &mut Context, source: ArrayLike, range: Range<u64>, target: JsObject, start: u64) -> JsResult<()> {
    for (from, to) in range.zip(start..) {
        if let Some(element) = source.present(cx, from)? {
            create_element(cx, target, to, element)?;
        }
    }
    Ok(())
}

/// ECMA-262 `sec-array.prototype.slice`
pub fn slice(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source @ ArrayLike { length, .. } = ArrayLike::new(cx, this)?;
    let start = args.get(0).to_relative_index(cx, length, 0)?;
    let end = args.get(1).to_relative_index(cx, length, length)?;
    copy_range(cx, source, start..end.max(start))
}

/// ECMA-262 `sec-array.prototype.concat`
pub fn concat(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = this.to_object(cx)?;
    let items = || std::iter::once(object.into()).chain(args.iter().copied());
    let (target, mut length) = (ArrayLike { object, length: 0 }.species(cx, 0)?, 0);
    if let Some(target) = JsArray::plain(target.into()) {
        let expected: usize = items().map(|item| JsArray::plain(item).map_or(1, JsArray::filled)).sum();
        target.reserve(cx, expected.min(1 << 24));
    }
    for item in items() {
        if let (Some(source), Some(target)) = (JsArray::pristine(cx, item), JsArray::plain(target.into()))
            && target.len() as u64 == length
            && target.can_extend(source)
        {
            length += source.len() as u64;
            target.extend(cx, source);
        } else if is_spreadable(cx, item)? {
            let (source, start) = (ArrayLike::new(cx, item)?, length);
            length = check_safe_length(cx, length + source.length)?;
            copy_present(cx, source, 0..source.length, target, start)?;
        } else {
            length = check_safe_length(cx, length + 1)?;
            create_element(cx, target, length - 1, item)?;
        }
    }
    set_length(cx, target, length)
}

/// ECMA-262 `sec-isconcatspreadable`
fn is_spreadable(cx: &mut Context, item: Value) -> JsResult<bool> {
    let Some(object) = item.as_object() else { return Ok(false) };
    object
        .get(cx, key!(Symbol.isConcatSpreadable))?
        .defined()
        .map_or_else(|| object.is_array(cx), |flag| Ok(flag.to_boolean()))
}

/// A plain array of `length` elements, in the representation of `source` if they fit it.
fn build(
    cx: &mut Context,
    source: ArrayLike,
    length: u64,
    element: impl Fn(&mut Context, u64) -> JsResult,
) -> JsResult {
    let target = JsArray::with_length(cx, length)?;
    JsArray::plain(source.object.into()).inspect(|source| target.widen(source.kind()));
    for index in 0..length {
        let element = element(cx, index)?;
        create_element(cx, target.object(), index, element)?;
    }
    Ok(target.into())
}

/// ECMA-262 `sec-array.prototype.toreversed`
pub fn to_reversed(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    build(cx, source, source.length, |cx, index| source.get(cx, source.length - 1 - index))
}

/// The elements that the arguments of `splice` or `toSpliced` remove.
pub fn spliced_range(cx: &mut Context, length: u64, args: Args) -> JsResult<Range<u64>> {
    let start = args.get(0).to_relative_index(cx, length, 0)?;
    let count = match args.len() {
        0 => 0,
        1 => length,
        _ => args.get(1).to_number(cx)? as u64,
    };
    let range = start..start + count.min(length - start);
    check_safe_length(cx, length - (range.end - start) + args.from(2).len() as u64)?;
    Ok(range)
}

/// ECMA-262 `sec-array.prototype.tospliced`
pub fn to_spliced(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    let (range, items) = (spliced_range(cx, source.length, args)?, args.from(2));
    let end = range.start + items.len() as u64;
    build(cx, source, source.length - range.end + end, |cx, index| match index {
        _ if index < range.start => source.get(cx, index),
        _ if index < end => Ok(items[(index - range.start) as usize]),
        _ => source.get(cx, index - end + range.end),
    })
}

/// ECMA-262 `sec-array.prototype.with`
pub fn with(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    let changed = absolute_index(cx, args.get(0), source.length)? as u64;
    if changed >= source.length {
        return cx.range_error(format_args!("Invalid index : {}", describe(args.get(0))));
    }
    if let Some(array) = source.pristine(cx).filter(|array| !array.has_holes()) {
        let copy = array.slice(cx, 0..array.len());
        copy.replace(changed as usize, args.get(1));
        return Ok(copy.into());
    }
    build(cx, source, source.length, |cx, index| if index == changed { Ok(args.get(1)) } else { source.get(cx, index) })
}

thread_local! {
    /// The arrays that are being joined. One that contains itself is empty the second time, as in every engine.
    static JOINING: RefCell<RootedVec> = RefCell::default();
}

/// Joins the elements, each of which `convert` sees first unless it is nullish.
fn join_with(
    cx: &mut Context,
    source: ArrayLike,
    separator: JsString,
    convert: impl Fn(&mut Context, Value) -> JsResult,
) -> JsResult {
    let array = Value::from(source.object);
    if JOINING.with_borrow(|outer| outer.iter().any(|outer| outer == array)) {
        return Ok(JsString::empty().into());
    }
    JsString::check_length(cx, (source.length.saturating_sub(1) as usize).saturating_mul(separator.len()))?;
    JOINING.with_borrow_mut(|outer| outer.push(array));
    let (mut text, separator) =
        (StringBuilder::with_capacity(8 * source.length.min(1 << 16) as usize), separator.units());
    let result = (0..source.length).try_for_each(|index| {
        if index > 0 {
            text.push_units(separator);
        }
        let element = source.get(cx, index)?;
        if !element.is_nullish() {
            let element = convert(cx, element)?;
            match element.as_number() {
                Some(number) => text.push_number(number),
                None => text.push(element.to_string(cx)?),
            }
        }
        if text.is_too_long() { text.finish(cx).map(drop) } else { Ok(()) }
    });
    JOINING.with_borrow_mut(RootedVec::pop);
    result?;
    text.finish(cx).map(Value::from)
}

/// ECMA-262 `sec-array.prototype.join`
pub fn join(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    let separator = args.get(0).defined().map_or(Ok(JsString::character(b',')), |separator| separator.to_string(cx))?;
    let whole = JsArray::plain(this).filter(|array| array.len() as u64 == source.length);
    match whole.and_then(|array| JsString::join(cx, array, separator)) {
        Some(text) => Ok(text.into()),
        None => join_with(cx, source, separator, |_, element| Ok(element)),
    }
}

/// ECMA-402 `sup-array.prototype.tolocalestring`
pub fn to_locale_string(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    let options = [args.get(0), args.get(1)];
    join_with(cx, source, JsString::character(b','), |cx, element| element.invoke(cx, key!("toLocaleString"), &options))
}

/// ECMA-262 `sec-array.prototype.tostring`
pub fn to_string(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let object = Value::from(this.to_object(cx)?);
    let join = object.get(cx, key!("join"))?;
    if join.is_callable() { join.call(cx, object, &[]) } else { crate::object::to_string(cx, object) }
}
