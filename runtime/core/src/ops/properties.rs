//! Properties and globals.

use ingot_abi::cells::Elements;
use ingot_abi::program::PropertyCache;

use super::object_operand;
use crate::cache;
use crate::intrinsics::GLOBAL;
use crate::object::{Dictionary, indexed, ordinary};
use crate::prelude::*;
use crate::table::Series;
use crate::typed_array::Fixed;

#[inline(always)]
fn as_index(key: Value) -> Option<usize> {
    usize::try_from(key.as_integer()?).ok()
}

#[inline(always)]
fn dense_property(cx: &Context, object: Value, key: Value) -> Option<(Gc<Elements>, usize)> {
    let index = as_index(key)?;
    Some((indexed::store_with(cx, object.as_object()?, index)?, index))
}

/// The key of an access whose base may be nullish, which is checked before the key runs any code.
#[inline(always)]
fn key_for(cx: &mut Context, object: Value, key: Value) -> JsResult<PropertyKey> {
    if let Some(name) = key.as_string() {
        return Ok(PropertyKey::from_string(cx, name));
    }
    if object.is_nullish() && key.is_object() {
        return Ok(PropertyKey::from_text(cx, &describe(key).to_string()));
    }
    key.to_property_key(cx)
}

#[inline(always)]
pub fn get_element(cx: &mut Context, object: Value, key: Value) -> JsResult {
    if key.is_pointer() {
        return cache::get_known(cx, object, key).map_or_else(|| get_by_cell(cx, object, key), Ok);
    }
    let element = as_index(key).and_then(|index| match JsArray::plain(object) {
        Some(array) => array.get(index),
        None => Fixed::of(object)?.get(index),
    });
    element.map_or_else(|| get_dense_property(cx, object, key), Ok)
}

/// An ordinary object that is used as an array.
#[inline(never)]
fn get_dense_property(cx: &mut Context, object: Value, key: Value) -> JsResult {
    let element = dense_property(cx, object, key).map(|(store, index)| store.items().at(index));
    element.map_or_else(|| get_other_element(cx, object, key), Ok)
}

#[inline(never)]
fn get_other_element(cx: &mut Context, object: Value, key: Value) -> JsResult {
    if let Some(element) = as_index(key).and_then(|index| object.as_array()?.get(index)) {
        return Ok(element);
    }
    if let (Some(string), Some(index)) = (object.as_string(), as_index(key))
        && let Some(character) = string.char_at(cx, index)
    {
        return Ok(character.into());
    }
    if key.is_smi() && JsArray::pristine(cx, object).is_some() {
        return Ok(Value::UNDEFINED);
    }
    let key = key_for(cx, object, key)?;
    cache::get(cx, object, key)
}

/// The table of an ordinary dictionary, and the entry that it has for a string. That saves interning the string.
#[inline(always)]
fn named_entry(cx: &Context, object: Value, name: Value, series: Series) -> Option<(Dictionary, u32, PropertyKey)> {
    let dictionary = Dictionary::of_ordinary(cx, object.as_object()?)?;
    dictionary.entry_of_name(name.as_string()?, series).map(|(entry, key)| (dictionary, entry, key))
}

/// The two as an ordinary dictionary and a name that is no index, for which a miss of [`named_entry`] is conclusive.
#[inline(always)]
fn dictionary_for(cx: &Context, object: Value, name: Value) -> Option<(JsObject, JsString)> {
    let object = object.as_object().filter(|&object| Dictionary::of_ordinary(cx, object).is_some())?;
    let starts_with_digit = |name: JsString| name.units().get(0).is_some_and(|unit| matches!(unit, 0x30..=0x39));
    Some((object, name.as_string().filter(|&name| !name.is_interned() && !starts_with_digit(name))?))
}

/// Whether the prototypes are known to lack a name. They are smaller than the table of interned strings.
fn inherits_none(cx: &Context, object: JsObject, name: JsString) -> bool {
    let mut chain = std::iter::successors(object.shape(cx).prototype(), |object| object.shape(cx).prototype());
    chain.all(|holder| {
        Dictionary::of_ordinary(cx, holder).is_some_and(|table| table.entry_of_name(name, Series::Read).is_none())
    })
}

#[inline(never)]
fn get_by_cell(cx: &mut Context, object: Value, key: Value) -> JsResult {
    match named_entry(cx, object, key, Series::Read) {
        Some((table, entry, key)) if let Some(value) = table.probe_data(entry, key) => return Ok(value),
        None if dictionary_for(cx, object, key).is_some_and(|(object, name)| inherits_none(cx, object, name)) => {
            return Ok(Value::UNDEFINED);
        }
        _ => {}
    }
    let key = match key.as_string().map(|name| PropertyKey::existing(cx, name)) {
        Some(Some(key)) => key,
        Some(None) if has_only_stored_keys(cx, object) => return Ok(Value::UNDEFINED),
        _ => key_for(cx, object, key)?,
    };
    cache::get(cx, object, key)
}

/// Whether each key that a read of `value` can find has been interned.
fn has_only_stored_keys(cx: &Context, value: Value) -> bool {
    let mut chain = std::iter::successors(value.as_object(), |object| object.shape(cx).prototype());
    value.is_object() && chain.all(|object| !object.is_callable() && object.shape(cx).class.exotic.is_none())
}

#[inline(always)]
pub fn set_element(cx: &mut Context, object: Value, key: Value, value: Value, strict: Value) -> JsResult<()> {
    let done = as_index(key).is_some_and(|index| match (JsArray::plain(object), value.as_number()) {
        (Some(array), _) => array.replace(index, value),
        (None, number) => Fixed::of(object).zip(number).is_some_and(|(array, number)| array.set(index, number)),
    });
    if done { Ok(()) } else { set_other_element(cx, object, key, value, strict == Value::TRUE) }
}

#[inline(never)]
fn set_other_element(cx: &mut Context, object: Value, key: Value, value: Value, strict: bool) -> JsResult<()> {
    if key.is_pointer() && cache::set_known(cx, object, key, value) {
        return Ok(());
    }
    if let Some((dictionary, entry, key)) = named_entry(cx, object, key, Series::Write)
        && dictionary.probe(entry, key).is_some_and(|is| is.contains(Attributes::WRITABLE))
    {
        dictionary.set_value(cx, entry, value);
        return Ok(());
    }
    if let Some((store, index)) = dense_property(cx, object, key) {
        store.set_items_at(index, value);
        return Ok(());
    }
    let key = key_for(cx, object, key)?;
    cache::set(cx, object, key, value, strict)
}

pub fn define_element(cx: &mut Context, object: Value, key: Value, value: Value) -> JsResult<()> {
    let key = key.to_property_key(cx)?;
    cache::define(cx, object_operand(object), key, value)
}

pub fn delete_element(cx: &mut Context, object: Value, key: Value, strict: Value) -> JsResult {
    if let (Some(object), Some(name)) = (object.as_object(), key.as_string())
        && object.shape(cx).is_plain()
    {
        let key = PropertyKey::from_string(cx, name);
        ordinary::delete_plain(cx, object, key);
        return Ok(Value::TRUE);
    }
    let named = named_entry(cx, object, key, Series::Delete).map(|(_, _, key)| key);
    if named.is_none() && dictionary_for(cx, object, key).is_some() {
        return Ok(Value::TRUE);
    }
    // A key is often deleted to be added again, as the newest.
    if let (Some(name), Some(interned)) = (key.as_string(), named.and_then(PropertyKey::as_name)) {
        name.note_interned(cx, interned);
    }
    let (object, key) = (object.to_object(cx)?, named.map_or_else(|| key.to_property_key(cx), Ok)?);
    if strict == Value::TRUE {
        return object.delete_property_or_throw(cx, key).map(|()| Value::TRUE);
    }
    object.delete(cx, key).map(Value::from)
}

pub fn has_element(cx: &mut Context, key: Value, object: Value) -> JsResult {
    let Some(object) = object.as_object() else {
        return cx.type_error(format_args!(
            "Cannot use 'in' operator to search for '{}' in {}",
            describe(key),
            describe(object)
        ));
    };
    let key = key.to_property_key(cx)?;
    Ok(if key.is_private() { object.find(cx, key).is_some() } else { object.has_property(cx, key)? }.into())
}

#[inline(always)]
pub fn get_parent(cx: &mut Context, object: Value) -> Value {
    object_operand(object).prototype(cx).map_or(Value::NULL, Value::from)
}

pub fn get_super(cx: &mut Context, parent: Value, key: Value, receiver: Value) -> JsResult {
    let key = key_for(cx, parent, key)?;
    match parent.as_object() {
        Some(parent) => parent.get_for(cx, key, receiver),
        None => parent.get(cx, key),
    }
}

pub fn set_super(
    cx: &mut Context,
    parent: Value,
    key: Value,
    value: Value,
    receiver: Value,
    strict: Value,
) -> JsResult<()> {
    let key = key_for(cx, parent, key)?;
    let Some(parent) = parent.as_object() else { return cache::set(cx, parent, key, value, true) };
    if parent.set_for(cx, key, value, receiver)? || strict != Value::TRUE {
        Ok(())
    } else {
        parent.set_refused(cx, key, receiver)
    }
}

#[inline(always)]
pub fn get_property(cx: &mut Context, object: Value, key: Value, cache: &'static PropertyCache) -> JsResult {
    cache::get_at(cx, object, PropertyKey::from_stored(key), cache)
}

#[inline(always)]
pub fn set_property(
    cx: &mut Context,
    object: Value,
    key: Value,
    value: Value,
    strict: usize,
    cache: &'static PropertyCache,
) -> JsResult<()> {
    cache::set_at(cx, object, PropertyKey::from_stored(key), value, strict != 0, cache)
}

#[inline(always)]
pub fn define_property(
    cx: &mut Context,
    object: Value,
    key: Value,
    value: Value,
    cache: &'static PropertyCache,
) -> JsResult<()> {
    cache::define_at(cx, object_operand(object), PropertyKey::from_stored(key), value, cache)
}

/// A site without a constant remembers the entry that the name had in the global object's dictionary.
#[inline(always)]
pub fn get_global(cx: &mut Context, name: Value, optional: usize, cache: &'static PropertyCache) -> JsResult {
    cache.constant.get().map_or_else(|| find_global(cx, PropertyKey::from_stored(name), optional != 0, cache), Ok)
}

#[inline(never)]
fn find_global(cx: &mut Context, name: PropertyKey, optional: bool, cache: &'static PropertyCache) -> JsResult {
    if cx.has_global_lexicals && crate::globals::is_lexical(cx, name) {
        return crate::globals::get(cx, name, optional);
    }
    // SAFETY: an intrinsic is a dictionary.
    let globals = unsafe { Dictionary::of(GLOBAL.get(cx)) };
    let known = globals.probe_data(cache.mode.get(), name);
    if known.is_none_or(Value::is_object) {
        cache::remember_global(cx, cache, globals, name);
    }
    known.map_or_else(|| crate::globals::get(cx, name, optional), Ok)
}

pub fn with_has_binding(cx: &mut Context, object: Value, name: Value) -> JsResult {
    let (object, name) = (object_operand(object), PropertyKey::from_stored(name));
    if !object.has_property(cx, name)? {
        return Ok(Value::FALSE);
    }
    let Some(blocked) = object.get(cx, key!(Symbol.unscopables))?.as_object() else { return Ok(Value::TRUE) };
    Ok((!blocked.get(cx, name)?.to_boolean()).into())
}
