//! `for...in`.

use ingot_abi::cells::Elements;

use crate::array::store;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::object::{Dictionary, indexed};
use crate::prelude::*;

cell_type! {
    struct Enumerator { object: Value, keys: Gc<Elements>, position: u32, count: u32 }
}

/// Whether `Object.prototype` has no enumerable property.
static ROOT_LISTS_NOTHING: Invariant = Invariant::new(|cx| {
    let root = OBJECT_PROTOTYPE.get(cx);
    lists_nothing(cx, root) && Dictionary::try_of(cx, root).is_some_and(Dictionary::watch_all)
});

pub(crate) fn start(cx: &mut Context, value: Value) -> JsResult {
    if value.is_nullish() {
        return Ok(Enumerator::create(cx, value, store::empty(), 0, 0).into());
    }
    let object = value.to_object(cx)?;
    let keys = if !inherits_nothing_enumerable(cx, object) {
        all_keys(cx, object)?
    } else if let Some(keys) = object.plain_keys(cx) {
        return Ok(Enumerator::create(cx, object.into(), keys, 0, keys.capacity() as u32).into());
    } else {
        object.enumerable_keys(cx)?
    };
    let count = keys.len() as u32;
    Ok(Enumerator::create(cx, object.into(), keys.into_store(), 0, count).into())
}

/// Whether a prototype is known to have no enumerable property of its own.
fn lists_nothing(cx: &Context, prototype: JsObject) -> bool {
    let is_listed =
        |(_, key, is): (_, PropertyKey, Attributes)| is.contains(Attributes::ENUMERABLE) || key == indexed::KEY.key();
    (prototype.class().exotic.is_none() || JsArray::from_object(prototype).is_some_and(JsArray::is_empty))
        && Dictionary::try_of(cx, prototype).is_some_and(|table| !table.properties().any(is_listed))
}

fn inherits_nothing_enumerable(cx: &mut Context, object: JsObject) -> bool {
    let mut holder = object;
    while holder.proxy_target().is_none() {
        let Some(parent) = holder.prototype(cx) else { return true };
        if OBJECT_PROTOTYPE.is(cx, parent) && ROOT_LISTS_NOTHING.holds(cx) {
            return true;
        }
        if !lists_nothing(cx, parent) {
            return false;
        }
        holder = parent;
    }
    false
}

/// The enumerable string keys of the whole chain, but for those that an earlier object shadows.
fn all_keys(cx: &mut Context, object: JsObject) -> JsResult<List<PropertyKey>> {
    let (mut keys, mut seen) = (List::new(), Dictionary::new(cx, 0));
    let mut next = Some(object);
    for _ in 0..crate::object::MAX_PROXIES_IN_CHAIN {
        let Some(holder) = next else { return Ok(keys) };
        for &key in holder.own_keys(cx)?.iter().filter(|key| !key.is_symbol()) {
            if seen.entry_of(key).is_some() {
                continue;
            }
            // As in V8, a proxy is asked about a key only when the loop gets to that.
            let is_listed = match holder.proxy_target() {
                Some(_) => Some(true),
                None => holder.get_own_property(cx, key)?.map(|property| property.is_enumerable()),
            };
            if let Some(is_listed) = is_listed {
                seen = seen.with(cx, key, Value::UNDEFINED, Attributes::empty());
                keys.extend(is_listed.then_some(key));
            }
        }
        // V8 lists nothing beyond a proxy that an ordinary object inherits from.
        next =
            holder.get_prototype_of(cx)?.filter(|_| holder.proxy_target().is_none() || object.proxy_target().is_some());
    }
    cx.stack_overflow()
}

/// The next key that still exists, or the hole.
#[inline(always)]
pub(crate) fn next(cx: &mut Context, enumerator: Value) -> JsResult {
    let enumerator = Enumerator::from_value(enumerator).expect("the operand is an enumerator");
    let is_unchanged = |object: JsObject| object.remembered_keys(cx) == Some(enumerator.keys());
    match enumerator.keys().items().get(enumerator.position() as usize) {
        Some(key) if enumerator.object().as_object().is_some_and(is_unchanged) => {
            enumerator.set_position(enumerator.position() + 1);
            Ok(key)
        }
        _ => next_present(cx, enumerator),
    }
}

#[inline(never)]
fn next_present(cx: &mut Context, enumerator: Gc<Enumerator>) -> JsResult {
    while enumerator.position() < enumerator.count() {
        let position = enumerator.position() as usize;
        enumerator.set_position(position as u32 + 1);
        let key = PropertyKey::from_stored(enumerator.keys().items().at(position));
        let object = enumerator.object().as_object().expect("only an object has keys");
        if is_still_listed(cx, object, key)? {
            return Ok(key.to_value(cx));
        }
    }
    Ok(Value::HOLE)
}

/// Whether the chain has `key`. A proxy is asked for its descriptor, which must be enumerable, and never through `has`.
fn is_still_listed(cx: &mut Context, mut holder: JsObject, key: PropertyKey) -> JsResult<bool> {
    for _ in 0..crate::object::MAX_PROXIES_IN_CHAIN {
        if holder.proxy_target().is_none() {
            if holder.has_own_property(cx, key)? {
                return Ok(true);
            }
        } else if let Some(property) = holder.get_own_property(cx, key)? {
            return Ok(property.is_enumerable());
        }
        let Some(parent) = holder.get_prototype_of(cx)? else { return Ok(false) };
        holder = parent;
    }
    cx.stack_overflow()
}
