//! The methods that combine or compare a set with a set-like object.

use ingot_core::collection::{Collection, SetObject};
use ingot_core::intrinsics::SET_PROTOTYPE;
use ingot_core::prelude::*;

/// A Set Record.
struct SetLike {
    object: Value,
    size: usize,
    has: Value,
    keys: Value,
}

impl SetLike {
    /// ECMA-262 `sec-getsetrecord`
    fn new(cx: &mut Context, object: Value) -> JsResult<Self> {
        if !object.is_object() {
            return cx.type_error(format_args!("{} is not an object", describe(object)));
        }
        let size = object.get(cx, key!("size"))?.to_number(cx)?;
        if size.is_nan() {
            return cx.type_error("The .size property must not be NaN");
        }
        if size <= -1.0 {
            return cx.range_error(format_args!("'{}' is an invalid size", describe(size.into())));
        }
        let has = object.get(cx, key!("has"))?.require_callable(cx)?;
        let keys = object.get(cx, key!("keys"))?.require_callable(cx)?;
        Ok(Self { object, size: size as usize, has, keys })
    }

    fn has(&self, cx: &mut Context, key: Value) -> JsResult<bool> {
        Ok(self.has.call(cx, self.object, &[key])?.to_boolean())
    }

    fn keys(&self, cx: &mut Context) -> JsResult<Keys> {
        match Collection::pristine_set(cx, self.object).filter(|_| super::SET_VALUES.is(cx, self.keys)) {
            Some(set) => Ok(Keys::Of(set)),
            None => Iteration::from_method(cx, self.object, self.keys).map(Keys::From),
        }
    }

    /// Whether it gives `wanted` for some key of `set`.
    fn answers(&self, cx: &mut Context, set: Gc<Collection>, wanted: bool) -> JsResult<bool> {
        for (key, _) in set.entries() {
            if self.has(cx, key)? == wanted {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether `set` gives `wanted` for one of its keys.
    fn gets_answer(&self, cx: &mut Context, set: Gc<Collection>, wanted: bool) -> JsResult<bool> {
        let mut keys = Iteration::from_method(cx, self.object, self.keys)?;
        while let Some(key) = keys.next(cx)? {
            if set.has_key(key) == wanted {
                return keys.close(cx).map(|()| true);
            }
        }
        Ok(false)
    }
}

fn operands(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<(Gc<Collection>, SetLike)> {
    Ok((super::receiver::<SetObject>(cx, this, method)?, SetLike::new(cx, args.get(0))?))
}

fn new_set(cx: &mut Context, source: Option<Gc<Collection>>) -> Gc<Collection> {
    let prototype = SET_PROTOTYPE.get(cx);
    let set: Gc<Collection> = SetObject::new(cx, prototype).upcast();
    source.inspect(|source| set.copy_from(cx, source));
    set
}

/// The keys of a set-like object: a set that nobody could tell from its iterator, or that iterator.
enum Keys {
    Of(Gc<Collection>),
    From(Iteration),
}

#[inline(always)]
fn for_each_key(cx: &mut Context, keys: Keys, mut visit: impl FnMut(&mut Context, Value)) -> JsResult<()> {
    match keys {
        Keys::Of(set) => set.entries().for_each(|(key, _)| visit(cx, key)),
        Keys::From(mut keys) => {
            while let Some(key) = keys.next(cx)? {
                visit(cx, key);
            }
        }
    }
    Ok(())
}

/// ECMA-262 `sec-set.prototype.union`
pub fn union(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(cx, this, args, "union")?;
    let (keys, result) = (other.keys(cx)?, new_set(cx, Some(set)));
    for_each_key(cx, keys, |cx, key| result.insert(cx, key, None))?;
    Ok(result.into())
}

/// ECMA-262 `sec-set.prototype.intersection`
pub fn intersection(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let ((set, other), result) = (operands(cx, this, args, "intersection")?, new_set(cx, None));
    if set.size() <= other.size {
        for (key, _) in set.entries() {
            if other.has(cx, key)? {
                result.insert(cx, key, None);
            }
        }
    } else {
        let keys = other.keys(cx)?;
        for_each_key(cx, keys, |cx, key| {
            if set.has_key(key) {
                result.insert(cx, key, None);
            }
        })?;
    }
    Ok(result.into())
}

/// ECMA-262 `sec-set.prototype.difference`
pub fn difference(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(cx, this, args, "difference")?;
    let result = new_set(cx, Some(set));
    if set.size() <= other.size {
        for (key, _) in result.entries() {
            if other.has(cx, key)? {
                result.delete(cx, key);
            }
        }
    } else {
        let keys = other.keys(cx)?;
        for_each_key(cx, keys, |cx, key| _ = result.delete(cx, key))?;
    }
    Ok(result.into())
}

/// ECMA-262 `sec-set.prototype.symmetricdifference`
pub fn symmetric_difference(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(cx, this, args, "symmetricDifference")?;
    let (keys, result) = (other.keys(cx)?, new_set(cx, Some(set)));
    for_each_key(
        cx,
        keys,
        |cx, key| if set.has_key(key) { _ = result.delete(cx, key) } else { result.insert(cx, key, None) },
    )?;
    Ok(result.into())
}

/// ECMA-262 `sec-set.prototype.issubsetof`
pub fn is_subset_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(cx, this, args, "isSubsetOf")?;
    Ok((set.size() <= other.size && !other.answers(cx, set, false)?).into())
}

/// ECMA-262 `sec-set.prototype.issupersetof`
pub fn is_superset_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(cx, this, args, "isSupersetOf")?;
    Ok((set.size() >= other.size && !other.gets_answer(cx, set, false)?).into())
}

/// ECMA-262 `sec-set.prototype.isdisjointfrom`
pub fn is_disjoint_from(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (set, other) = operands(cx, this, args, "isDisjointFrom")?;
    let overlaps =
        if set.size() <= other.size { other.answers(cx, set, true)? } else { other.gets_answer(cx, set, true)? };
    Ok((!overlaps).into())
}
