//! The methods that call a function for each element, and flattening.

use ingot_core::prelude::*;

use super::{ArrayLike, check_safe_length, create_element, index_value};

/// An array with the callback and the `thisArg` of a method.
#[derive(Clone, Copy)]
struct Visit {
    source: ArrayLike,
    callback: Value,
    this: Value,
}

impl Visit {
    #[inline]
    fn new(cx: &mut Context, this: Value, args: Args) -> JsResult<Self> {
        ingot_core::SlowPath::VisitCall.count(cx);
        if this.is_nullish() {
            let name = args.callee().get(cx, key!("name"))?;
            this.require_coercible(cx, &format!("Array.prototype.{}", describe(name)))?;
        }
        Ok(Self { source: ArrayLike::new(cx, this)?, callback: args.get(0).require_callable(cx)?, this: args.get(1) })
    }

    #[inline(always)]
    fn call(self, cx: &mut Context, element: Value, index: u64) -> JsResult {
        self.callback.call(cx, self.this, &[element, index_value(index), self.source.object.into()])
    }

    /// Hands the index, the element and the callback's result to `proceed`, for each element that is
    /// present, until it returns false. Tells whether it did.
    #[inline(always)]
    fn run(
        self,
        cx: &mut Context,
        mut proceed: impl FnMut(&mut Context, u64, Value, Value) -> JsResult<bool>,
    ) -> JsResult<bool> {
        for index in 0..self.source.length {
            if let Some(element) = self.source.present(cx, index)? {
                let result = self.call(cx, element, index)?;
                if !proceed(cx, index, element, result)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

fn indices(length: u64, backwards: bool) -> impl Iterator<Item = u64> {
    (0..length).map(move |step| if backwards { length - 1 - step } else { step })
}

/// ECMA-262 `sec-array.prototype.foreach`
pub fn for_each(cx: &mut Context, this: Value, args: Args) -> JsResult {
    Visit::new(cx, this, args)?.run(cx, |_, _, _, _| Ok(true)).map(|_| Value::UNDEFINED)
}

/// ECMA-262 `sec-array.prototype.map`
pub fn map(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let visit = Visit::new(cx, this, args)?;
    let target = visit.source.species(cx, visit.source.length)?;
    visit.run(cx, |cx, index, _, result| create_element(cx, target, index, result).map(|()| true))?;
    Ok(target.into())
}

/// ECMA-262 `sec-array.prototype.filter`
pub fn filter(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let visit = Visit::new(cx, this, args)?;
    let (target, mut length) = (visit.source.species(cx, 0)?, 0);
    if let (Some(source), Some(target)) = (JsArray::plain(this), JsArray::plain(target.into())) {
        target.widen(source.kind());
    }
    visit.run(cx, |cx, _, element, result| {
        if result.to_boolean() {
            create_element(cx, target, length, element)?;
            length += 1;
        }
        Ok(true)
    })?;
    Ok(target.into())
}

/// Whether the callback gives `wanted` for some element: ECMA-262 `sec-array.prototype.some` and `every`.
pub fn any_gives(cx: &mut Context, this: Value, args: Args, wanted: bool) -> JsResult<bool> {
    Visit::new(cx, this, args)?.run(cx, |_, _, _, result| Ok(result.to_boolean() != wanted))
}

/// ECMA-262 `sec-findviapredicate`: the index and the element.
pub fn find(cx: &mut Context, this: Value, args: Args, backwards: bool) -> JsResult<(Value, Value)> {
    let visit = Visit::new(cx, this, args)?;
    for index in indices(visit.source.length, backwards) {
        let element = visit.source.get(cx, index)?;
        if visit.call(cx, element, index)?.to_boolean() {
            return Ok((index_value(index), element));
        }
    }
    Ok((Value::smi(-1), Value::UNDEFINED))
}

/// ECMA-262 `sec-array.prototype.reduce` and `reduceright`
pub fn reduce(cx: &mut Context, this: Value, args: Args, backwards: bool) -> JsResult {
    let Visit { source, callback, .. } = Visit::new(cx, this, args)?;
    let mut accumulator = args.from(1).first().copied();
    for index in indices(source.length, backwards) {
        if let Some(element) = source.present(cx, index)? {
            accumulator = Some(match accumulator {
                Some(before) => {
                    callback.call(cx, Value::UNDEFINED, &[before, element, index_value(index), source.object.into()])?
                }
                None => element,
            });
        }
    }
    accumulator.map_or_else(|| cx.type_error("Reduce of empty array with no initial value"), Ok)
}

/// ECMA-262 `sec-array.prototype.flat`
pub fn flat(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let source = ArrayLike::new(cx, this)?;
    let depth = args.get(0).defined().map_or(Ok(1.0), |depth| depth.to_number(cx))? as u64;
    let target = source.species(cx, 0)?;
    flatten_all(cx, target, &mut 0, source, depth).map(|()| target.into())
}

/// ECMA-262 `sec-array.prototype.flatmap`
pub fn flat_map(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let visit = Visit::new(cx, this, args)?;
    let (target, mut length) = (visit.source.species(cx, 0)?, 0);
    visit.run(cx, |cx, _, _, result| flatten(cx, target, &mut length, result, 1).map(|()| true))?;
    Ok(target.into())
}

/// ECMA-262 `sec-flattenintoarray`
fn flatten_all(cx: &mut Context, target: JsObject, length: &mut u64, source: ArrayLike, depth: u64) -> JsResult<()> {
    cx.check_stack()?;
    for index in 0..source.length {
        if let Some(element) = source.present(cx, index)? {
            flatten(cx, target, length, element, depth)?;
        }
    }
    Ok(())
}

fn flatten(cx: &mut Context, target: JsObject, length: &mut u64, element: Value, depth: u64) -> JsResult<()> {
    if let (1, Some(inner), Some(outer)) = (depth, JsArray::plain(element), JsArray::plain(target.into()))
        && outer.len() as u64 == *length
        && outer.can_extend(inner)
    {
        outer.extend_present(cx, inner);
        *length = outer.len() as u64;
        return Ok(());
    }
    if depth > 0 && element.is_array(cx)? {
        let inner = ArrayLike::new(cx, element)?;
        return flatten_all(cx, target, length, inner, depth - 1);
    }
    *length = check_safe_length(cx, *length + 1)?;
    create_element(cx, target, *length - 1, element)
}
