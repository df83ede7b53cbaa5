//! `sort` and `toSorted`.

use ingot_core::prelude::*;

use super::ArrayLike;

/// The argument of a method that sorts.
pub fn comparator(cx: &mut Context, value: Value) -> JsResult<Option<Value>> {
    if !value.is_undefined() && !value.is_callable() {
        let shown = describe(value);
        return cx.type_error(format_args!("The comparison function must be either a function or undefined: {shown}"));
    }
    Ok(value.defined())
}

/// ECMA-262 `sec-array.prototype.sort` and `sec-array.prototype.tosorted`
pub fn sort(cx: &mut Context, this: Value, args: Args, in_place: bool) -> JsResult {
    let (comparator, source) = (comparator(cx, args.get(0))?, ArrayLike::new(cx, this)?);
    if !in_place && u32::try_from(source.length).is_err() {
        return cx.range_error("Invalid array length");
    }
    ingot_core::sort::sort(cx, source.object, source.length, comparator, in_place)
}
