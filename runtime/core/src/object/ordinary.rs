//! The internal methods of ordinary objects, which exotic ones build on.

use super::{Dictionary, indexed};
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::prelude::*;
use crate::shape::ShapeFlags;

/// `OrdinaryGetOwnProperty`.
#[inline]
pub fn get_own_property(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Property> {
    match key.as_index() {
        Some(index) => indexed::of(cx, object)?.get(index),
        None => object.find(cx, key).map(|(place, attributes)| Property::from_stored(object.read(place), attributes)),
    }
}

/// `OrdinaryDefineOwnProperty`.
pub fn define_own_property(cx: &mut Context, object: JsObject, key: PropertyKey, new: Descriptor) -> bool {
    let current = get_own_property(cx, object, key);
    new.apply(current, is_extensible(cx, object)).map(|property| put(cx, object, key, property)).is_some()
}

/// Creates or replaces a property without any check.
pub fn put(cx: &mut Context, object: JsObject, key: PropertyKey, property: Property) {
    if let Some(index) = key.as_index() {
        return indexed::put(cx, object, index, property);
    }
    let stored = property.to_stored(cx);
    match object.find(cx, key) {
        Some((place, attributes)) if attributes == property.attributes => object.write(cx, place, stored),
        Some(_) => object.reconfigure(cx, key, stored, property.attributes),
        None => _ = object.add(cx, key, stored, property.attributes),
    }
}

/// `OrdinarySetWithOwnDescriptor`, once the property has been found on the chain, or has not.
pub fn set_with_property(
    cx: &mut Context,
    found: Option<Property>,
    key: PropertyKey,
    value: Value,
    receiver: Value,
) -> JsResult<bool> {
    if let Some(Property { content: Content::Accessor { set, .. }, .. }) = found {
        return Ok(set.defined().map(|set| set.call(cx, receiver, &[value])).transpose()?.is_some());
    }
    let Some(receiver) = receiver.as_object().filter(|_| found.is_none_or(Property::is_writable)) else {
        return Ok(false);
    };
    match receiver.get_own_property(cx, key)? {
        Some(existing) if !existing.is_writable() => Ok(false),
        Some(_) => receiver.define_own_property(cx, key, Descriptor::value(value)),
        None => receiver.create_data_property(cx, key, value),
    }
}

/// `OrdinaryDelete`.
pub fn delete(cx: &mut Context, object: JsObject, key: PropertyKey) -> bool {
    if let Some(dictionary) = Dictionary::try_of(cx, object).filter(|_| !key.is_index()) {
        return dictionary.delete(cx, object, key);
    }
    if object.shape(cx).is_plain() {
        delete_plain(cx, object, key);
        return true;
    }
    let Some(property) = get_own_property(cx, object, key) else { return true };
    match key.as_index() {
        _ if !property.is_configurable() => return false,
        Some(index) => indexed::remove(cx, object, index),
        None => object.remove(cx, key),
    }
    true
}

/// [`delete`] for an object with a plain shape, where it always succeeds.
#[inline(always)]
pub fn delete_plain(cx: &mut Context, object: JsObject, key: PropertyKey) {
    if let Some(index) = object.shape(cx).find(key) {
        object.remove_at(cx, key, index);
    }
}

/// `OrdinaryOwnPropertyKeys`.
pub fn own_keys(cx: &mut Context, object: JsObject) -> List<PropertyKey> {
    let mut keys = List::with_capacity(object.shape(cx).count());
    push_index_keys(cx, object, &mut keys);
    push_named_keys(cx, object, &mut keys);
    keys
}

/// Appends the ordinary keys that are indices, in ascending order.
pub fn push_index_keys(cx: &mut Context, object: JsObject, keys: &mut List<PropertyKey>) {
    if let Some(indexed) = indexed::of(cx, object) {
        keys.extend(indexed.indices().into_iter().map(|index| PropertyKey::index(index.into())));
    }
}

/// Appends the other ordinary keys: strings, then symbols, each in the order of their creation.
pub fn push_named_keys(cx: &mut Context, object: JsObject, keys: &mut List<PropertyKey>) {
    if object.is_callable() {
        object.generalize(cx);
    }
    let mut symbols = List::new();
    let mut push = |key: PropertyKey| match key.as_symbol() {
        None => keys.push(key),
        Some(symbol) if !symbol.is_private() => symbols.push(key),
        Some(_) => {}
    };
    match Dictionary::try_of(cx, object) {
        Some(dictionary) => dictionary.properties().for_each(|(_, key, _)| push(key)),
        None => (0..object.shape(cx).count()).for_each(|index| push(object.shape(cx).property(index).0)),
    }
    keys.extend(symbols.iter().copied());
}

#[inline]
pub fn is_extensible(cx: &Context, object: JsObject) -> bool {
    object.shape(cx).is_extensible()
}

pub fn prevent_extensions(cx: &mut Context, object: JsObject) {
    object.add_flags(cx, ShapeFlags::NOT_EXTENSIBLE);
}

/// `OrdinarySetPrototypeOf`, and that of `Object.prototype`, whose prototype is immutable.
pub fn set_prototype_of(cx: &mut Context, object: JsObject, prototype: Option<JsObject>) -> bool {
    if object.prototype(cx) == prototype {
        return true;
    }
    if !is_extensible(cx, object) || OBJECT_PROTOTYPE.is(cx, object) {
        return false;
    }
    // A proxy ends the search, since its own slot is empty.
    if std::iter::successors(prototype, |ancestor| ancestor.prototype(cx)).any(|ancestor| ancestor == object) {
        return false;
    }
    object.replace_prototype(cx, prototype);
    true
}
