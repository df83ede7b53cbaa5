//! Properties and globals.

use ingot_abi::cells::Elements;
use ingot_abi::program::PropertyCache;

use super::object_operand;
use crate::intrinsics::GLOBAL;
use crate::object::{Dictionary, indexed, ordinary};
use crate::prelude::*;
use crate::table::Series;
use crate::typed_array::Fixed;
use crate::{SlowPath, cache};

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

/// What an ordinary dictionary has for a string, found without interning the string.
enum Named {
    Entry(Dictionary, u32, PropertyKey),
    Absent(JsObject, JsString),
    /// It takes the general path to tell, as for an index.
    Unknown,
}

impl Named {
    #[inline(always)]
    fn find(cx: &Context, object: Value, name: Value, series: Series) -> Self {
        let Some((object, name)) = object.as_object().zip(name.as_string()) else { return Self::Unknown };
        let Some(dictionary) = Dictionary::of_ordinary(cx, object) else { return Self::Unknown };
        match dictionary.entry_of_name(name, series) {
            Some((entry, key)) => Self::Entry(dictionary, entry, key),
            None if matches!(name.units().get(0), Some(0x30..=0x39)) => Self::Unknown,
            None => Self::Absent(object, name),
        }
    }
}

/// Whether the prototypes are known to lack a name. They are smaller than the table of interned strings.
/// The caches answer sooner for a name that is in that table already.
fn inherits_none(cx: &Context, object: JsObject, name: JsString) -> bool {
    let mut chain = std::iter::successors(object.shape(cx).prototype(), |object| object.shape(cx).prototype());
    chain.all(|holder| {
        !name.is_interned()
            && Dictionary::of_ordinary(cx, holder)
                .is_some_and(|table| table.entry_of_name(name, Series::Read).is_none())
    })
}

/// What the caches may know a string by, if it is not that itself.
#[inline(always)]
fn interned_twin(cx: &Context, key: Value) -> Option<Value> {
    key.as_string()?.recently_interned(cx).map(Value::from)
}

#[inline(never)]
fn get_by_cell(cx: &mut Context, object: Value, key: Value) -> JsResult {
    let known = interned_twin(cx, key).and_then(|name| cache::get_known(cx, object, name));
    known.map_or_else(|| get_by_unknown_cell(cx, object, key), Ok)
}

#[inline(never)]
fn get_by_unknown_cell(cx: &mut Context, object: Value, key: Value) -> JsResult {
    SlowPath::ComputedMiss.count(cx);
    match Named::find(cx, object, key, Series::Read) {
        Named::Entry(table, entry, key) if let Some(value) = table.probe_data(entry, key) => return Ok(value),
        Named::Absent(object, name) if inherits_none(cx, object, name) => return Ok(Value::UNDEFINED),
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
    if key.is_pointer() {
        return set_by_cell(cx, object, key, value, strict == Value::TRUE);
    }
    set_by_number(cx, object, key, value, strict == Value::TRUE)
}

#[inline(never)]
fn set_by_number(cx: &mut Context, object: Value, key: Value, value: Value, strict: bool) -> JsResult<()> {
    let done = as_index(key).is_some_and(|index| match (JsArray::plain(object), value.as_number()) {
        (Some(array), _) => array.replace(index, value),
        (None, number) => Fixed::of(object).zip(number).is_some_and(|(array, number)| array.set(index, number)),
    });
    if done { Ok(()) } else { set_other_element(cx, object, key, value, strict) }
}

#[inline(never)]
fn set_by_cell(cx: &mut Context, object: Value, key: Value, value: Value, strict: bool) -> JsResult<()> {
    let is_done = cache::set_known_inline(cx, object, key, value);
    if is_done { Ok(()) } else { set_by_unknown_cell(cx, object, key, value, strict) }
}

#[inline(never)]
fn set_by_unknown_cell(cx: &mut Context, object: Value, key: Value, value: Value, strict: bool) -> JsResult<()> {
    let twin = interned_twin(cx, key).filter(|&name| name != key);
    if twin.is_some_and(|name| cache::set_known(cx, object, name, value)) {
        return Ok(());
    }
    SlowPath::ComputedMiss.count(cx);
    match Named::find(cx, object, key, Series::Write) {
        Named::Entry(table, entry, key)
            if table.probe(entry, key).is_some_and(|is| is.contains(Attributes::WRITABLE)) =>
        {
            table.set_value(cx, entry, value);
            Ok(())
        }
        Named::Absent(object, name) => {
            let key = PropertyKey::from_string(cx, name);
            if cache::add_to_dictionary(cx, object, key, value) {
                Ok(())
            } else {
                cache::set(cx, object.into(), key, value, strict)
            }
        }
        _ => set_other_element(cx, object, key, value, strict),
    }
}

#[inline(never)]
fn set_other_element(cx: &mut Context, object: Value, key: Value, value: Value, strict: bool) -> JsResult<()> {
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

#[inline(always)]
pub fn delete_element(cx: &mut Context, object: Value, key: Value, strict: Value) -> JsResult {
    match object.as_object().is_some_and(|object| object.remove_newest(cx, key)) {
        true => Ok(Value::TRUE),
        false => delete_other_element(cx, object, key, strict),
    }
}

#[inline(never)]
fn delete_other_element(cx: &mut Context, object: Value, key: Value, strict: Value) -> JsResult {
    SlowPath::DeleteSearch.count(cx);
    if let (Some(object), Some(name)) = (object.as_object(), key.as_string())
        && object.shape(cx).is_plain()
    {
        // Such a shape has no index, whether as a number or as a name.
        let key = PropertyKey::from_stored(name.intern(cx).into());
        ordinary::delete_plain(cx, object, key);
        return Ok(Value::TRUE);
    }
    let named = match Named::find(cx, object, key, Series::Delete) {
        Named::Entry(_, _, key) => Some(key),
        Named::Absent(..) => return Ok(Value::TRUE),
        Named::Unknown => None,
    };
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
