//! Writing and defining properties through the caches, in the same steps as [reading](super::read).

use ingot_abi::ShapeId;
use ingot_abi::program::PropertyCache;

use super::read::{accessor, as_dictionary, find_at, is_brand, object_of, own_action, private_property};
use super::site::{self, remember};
use super::{Access, Action, Caches, Entry, watch_chain};
use crate::array::PLAIN_ARRAYS;
use crate::class::ORDINARY;
use crate::function;
use crate::object::{Dictionary, Lookup, Place};
use crate::prelude::*;

const MIN_TABLE: usize = 4;

/// `PutValue` on a property, or the write of a private name.
#[inline]
pub(crate) fn set(cx: &mut Context, receiver: Value, key: PropertyKey, value: Value, strict: bool) -> JsResult<()> {
    if key.is_index() {
        set_uncached(cx, receiver, key, value, strict)
    } else if set_known(cx, receiver, key.as_stored(), value) {
        Ok(())
    } else {
        set_named(cx, receiver, key, value, strict, None)
    }
}

/// Does the store if the table has an entry for `key` that runs no code. That can be any cell.
#[inline(always)]
pub(crate) fn set_known(cx: &mut Context, receiver: Value, key: Value, value: Value) -> bool {
    write_known(cx, Access::Set, receiver, PropertyKey::from_stored(key), value)
}

/// As [`set_known`], for a caller that does little else.
#[inline(always)]
pub(crate) fn set_known_inline(cx: &mut Context, receiver: Value, key: Value, value: Value) -> bool {
    write_by_table(cx, Access::Set, receiver, PropertyKey::from_stored(key), value)
}

#[inline(never)]
fn write_known(cx: &mut Context, access: Access, receiver: Value, key: PropertyKey, value: Value) -> bool {
    write_by_table(cx, access, receiver, key, value)
}

#[inline(always)]
fn write_by_table(cx: &mut Context, access: Access, receiver: Value, key: PropertyKey, value: Value) -> bool {
    match receiver.as_cell().and_then(|cell| Caches::find(cx, access, cell.shape(), key)) {
        Some(entry) => write_data(cx, &raw const entry.action, receiver, key, value),
        None => false,
    }
}

#[inline(always)]
pub(crate) fn set_at(
    cx: &mut Context,
    receiver: Value,
    key: PropertyKey,
    value: Value,
    strict: bool,
    site: &'static PropertyCache,
) -> JsResult<()> {
    if write_at(cx, Access::Set, receiver, key, value, site) {
        Ok(())
    } else {
        set_named(cx, receiver, key, value, strict, Some(site))
    }
}

/// Does the store if the caches know how.
#[inline(always)]
fn write_at(
    cx: &mut Context,
    access: Access,
    receiver: Value,
    key: PropertyKey,
    value: Value,
    site: &PropertyCache,
) -> bool {
    if site::write(receiver, value, site) {
        return true;
    }
    let Some(cell) = receiver.as_cell().filter(|_| site::is_settled(site)) else { return false };
    match find_at(cx, access, cell.shape(), key, site) {
        Some(entry) => write_data(cx, &raw const entry.action, receiver, key, value),
        None => false,
    }
}

/// Does an action that runs no code, if it applies. It is read in place, since reading a fresh copy stalls.
#[inline(always)]
fn write_data(cx: &mut Context, action: *const Action, receiver: Value, key: PropertyKey, value: Value) -> bool {
    // SAFETY: stores are resolved for objects only, and the receiver has the shape of this one. A new
    // slot is written before the shape says that it exists. The action is read before anything can change the caches.
    unsafe {
        let object = object_of(receiver);
        match *action {
            Action::Own(place @ Place::Entry(entry)) => {
                Dictionary::of(object).probe(entry, key).is_some_and(|is| is.contains(Attributes::WRITABLE))
                    && object.try_write(cx, place, value)
            }
            Action::Own(place) => object.try_write(cx, place, value),
            Action::Length => {
                let length = value.as_smi().and_then(|length| u32::try_from(length).ok());
                length.map(|length| JsArray(object.0.cast()).set_dense_length(cx, length)).is_some()
            }
            Action::Add { place: Place::Overflow { slot, index }, to }
                if index == 1 || index as usize >= object.overflow(slot).capacity() =>
            {
                object.add_with_new_overflow(cx, value, to);
                true
            }
            Action::Add { place, to } => {
                object.try_write(cx, place, value) && {
                    object.0.set_shape(to);
                    true
                }
            }
            _ => false,
        }
    }
}

/// Does the store if the table knows how.
#[inline(always)]
fn write_through_table(
    cx: &mut Context,
    access: Access,
    object: JsObject,
    key: PropertyKey,
    value: Value,
    site: Option<&'static PropertyCache>,
) -> Result<(), Option<Action>> {
    let entry = *Caches::find(cx, access, object.shape_id(), key).ok_or(None)?;
    remember(cx, site, access, entry);
    if write_data(cx, &raw const entry.action, object.into(), key, value) { Ok(()) } else { Err(Some(entry.action)) }
}

fn overwrite(
    cx: &mut Context,
    access: Access,
    object: JsObject,
    key: PropertyKey,
    place: Place,
    value: Value,
) -> Entry {
    object.write(cx, place, value);
    // The write may have taken the object out of its typed shape.
    let place = match place {
        Place::Inline { slot, .. } => object.shape(cx).place(slot as usize),
        _ => place,
    };
    cx.caches.record(access, object.shape_id(), key, Action::Own(place))
}

fn add(cx: &mut Context, access: Access, object: JsObject, key: PropertyKey, value: Value) -> Option<Entry> {
    // If the epoch moves meanwhile, the former shape may have died.
    let from = object.shape_id();
    let epoch = cx.caches.epoch.get();
    (object.add(cx, key, value, Attributes::DEFAULT) && epoch == cx.caches.epoch.get()).then(|| {
        let place = object.shape(cx).place(object.shape(cx).count() - 1);
        cx.caches.record(access, from, key, Action::Add { place, to: object.shape_id() })
    })
}

/// Whether the object's shapes would be those of no other: it has several properties and is getting a key that the
/// program has just made up, or objects like it have been getting ever new keys.
fn is_used_as_table(cx: &Context, object: JsObject, key: PropertyKey) -> bool {
    let (shape, is_new) = (object.shape(cx), key.as_stored().as_cell().is_some_and(|cell| ingot_heap::is_new(&cell)));
    shape.class == &ORDINARY
        && ((is_new && shape.count() >= MIN_TABLE.max(shape.capacity as usize))
            || cx.would_crowd(object.shape_id(), key))
}

#[inline(never)]
fn set_named(
    cx: &mut Context,
    receiver: Value,
    key: PropertyKey,
    value: Value,
    strict: bool,
    site: Option<&'static PropertyCache>,
) -> JsResult<()> {
    if site.is_none() && set_in_dictionary(cx, receiver, key, value) {
        return Ok(());
    }
    let Some(object) = receiver.as_object() else { return set_uncached(cx, receiver, key, value, strict) };
    if object.shape_id() == ShapeId::CLOSURE {
        // The table knows the shapes that follow.
        function::materialize(cx, object);
        if set_known(cx, receiver, key.as_stored(), value) {
            return Ok(());
        }
    }
    let Err(known) = write_through_table(cx, Access::Set, object, key, value, site) else { return Ok(()) };
    if let Some(Content::Accessor { set, .. }) =
        known.and_then(|action| Some(accessor(&action, receiver, key)?.content))
        && set.is_callable()
    {
        return set.call(cx, receiver, &[value]).map(drop);
    }
    if object.exotic_for(cx, key).is_some() {
        // The only name that a plain array intercepts is `length`.
        if JsArray::plain(receiver).is_some() {
            remember(cx, site, Access::Set, cx.caches.record(Access::Set, object.shape_id(), key, Action::Length));
        }
        return set_uncached(cx, receiver, key, value, strict);
    }
    let action = match object.find(cx, key) {
        Some((place, attributes)) if attributes.contains(Attributes::WRITABLE) => {
            let entry = overwrite(cx, Access::Set, object, key, place, value);
            remember(cx, site, Access::Set, entry);
            return Ok(());
        }
        Some((place, attributes)) => {
            Some(own_action(place, attributes)).filter(|action| matches!(action, Action::OwnAccessor(_)))
        }
        None if key.is_private() || object.shape(cx).is_dictionary() => None,
        None if site.is_none() && is_used_as_table(cx, object, key) => {
            object.become_dictionary(cx, 1);
            None
        }
        None => match watch_chain(cx, object.shape(cx).prototype(), key) {
            Some(Some(found)) if !found.dictionary.attributes(found.entry).contains(Attributes::WRITABLE) => {
                Some(Action::Inherited { holder: found.holder, entry: found.entry })
            }
            Some(_) if object.shape(cx).is_extensible() => {
                add(cx, Access::Set, object, key, value).inspect(|&entry| remember(cx, site, Access::Set, entry));
                return Ok(());
            }
            _ => None,
        },
    };
    if let Some(action) = action {
        cx.caches.record(Access::Set, object.shape_id(), key, action);
    }
    set_uncached(cx, receiver, key, value, strict)
}

#[inline(never)]
fn set_uncached(cx: &mut Context, receiver: Value, key: PropertyKey, value: Value, strict: bool) -> JsResult<()> {
    if key.is_private() && !receiver.is_nullish() {
        return set_private(cx, receiver, key, value);
    }
    if let (Some(array), Some(index)) = (JsArray::plain(receiver), key.as_index().map(|index| index as usize))
        && (array.replace(index, value) || (PLAIN_ARRAYS.holds(cx) && array.store_dense(cx, index, value)))
    {
        return Ok(());
    }
    let start = match receiver.as_object() {
        Some(object) => object,
        None if receiver.is_nullish() => {
            return cx.type_error(format_args!("Cannot set properties of {} (setting '{key}')", describe(receiver)));
        }
        None => receiver.to_object(cx)?,
    };
    if start.set_for(cx, key, value, receiver)? || !strict { Ok(()) } else { start.set_refused(cx, key, receiver) }
}

fn set_private(cx: &mut Context, receiver: Value, key: PropertyKey, value: Value) -> JsResult<()> {
    match (receiver.as_object(), private_property(cx, receiver, key)) {
        (_, Some(Property { content: Content::Accessor { set, .. }, .. })) => match set.defined() {
            Some(set) => set.call(cx, receiver, &[value]).map(drop),
            None => cx.type_error(format_args!("'{key}' was defined without a setter")),
        },
        (Some(object), Some(property)) if property.is_writable() => {
            object.put(cx, key, value, property.attributes);
            Ok(())
        }
        (_, Some(_)) => cx.type_error(format_args!("Private method '{key}' is not writable")),
        (_, None) => {
            cx.type_error(format_args!("Cannot write private member {key} to an object whose class did not declare it"))
        }
    }
}

/// `CreateDataPropertyOrThrow`, or `PrivateFieldAdd`.
#[inline]
pub(crate) fn define(cx: &mut Context, object: JsObject, key: PropertyKey, value: Value) -> JsResult<()> {
    match key.as_index() {
        Some(index)
            if JsArray::plain(object.into()).is_some_and(|array| array.store_dense(cx, index as usize, value)) =>
        {
            Ok(())
        }
        Some(_) => object.define_property_or_throw(cx, key, Descriptor::data(value, Attributes::DEFAULT)),
        None if write_known(cx, Access::Define, object.into(), key, value) => Ok(()),
        None => define_named(cx, object, key, value, None),
    }
}

#[inline(always)]
pub(crate) fn define_at(
    cx: &mut Context,
    object: JsObject,
    key: PropertyKey,
    value: Value,
    site: &'static PropertyCache,
) -> JsResult<()> {
    if write_at(cx, Access::Define, object.into(), key, value, site) {
        Ok(())
    } else {
        define_named(cx, object, key, value, Some(site))
    }
}

#[inline(never)]
fn define_named(
    cx: &mut Context,
    object: JsObject,
    key: PropertyKey,
    value: Value,
    site: Option<&'static PropertyCache>,
) -> JsResult<()> {
    if write_through_table(cx, Access::Define, object, key, value, site).is_ok() {
        return Ok(());
    }
    if object.exotic_for(cx, key).is_none() {
        match object.find(cx, key) {
            Some(_) if is_brand(key) && key.is_private() => {
                return cx.type_error("Cannot initialize private methods twice on the same object");
            }
            Some(_) if key.is_private() => {
                return cx.type_error(format_args!("Cannot initialize {key} twice on the same object"));
            }
            // A hint into a dictionary would not check all the attributes.
            Some((place, Attributes::DEFAULT)) if !matches!(place, Place::Entry(_)) => {
                let entry = overwrite(cx, Access::Define, object, key, place, value);
                remember(cx, site, Access::Define, entry);
                return Ok(());
            }
            None if object.shape(cx).is_extensible() || key.is_private() => {
                add(cx, Access::Define, object, key, value).inspect(|&entry| remember(cx, site, Access::Define, entry));
                return Ok(());
            }
            _ => {}
        }
    }
    object.define_property_or_throw(cx, key, Descriptor::data(value, Attributes::DEFAULT))
}

/// Overwrites a data property of an ordinary dictionary, or adds one that nothing on the chain has.
#[inline(always)]
fn set_in_dictionary(cx: &mut Context, receiver: Value, key: PropertyKey, value: Value) -> bool {
    let Some((object, dictionary)) = as_dictionary(cx, receiver, key) else { return false };
    if let Some(entry) = dictionary.entry_of(key) {
        let is_writable = dictionary.probe(entry, key).is_some_and(|is| is.contains(Attributes::WRITABLE));
        if is_writable {
            dictionary.set_value(cx, entry, value);
        }
        return is_writable;
    }
    add_to_dictionary(cx, object, key, value)
}

/// Adds a key that an ordinary dictionary lacks, unless something on the chain has it.
#[inline(always)]
pub(crate) fn add_to_dictionary(cx: &mut Context, object: JsObject, key: PropertyKey, value: Value) -> bool {
    let is_new = object.shape(cx).is_extensible()
        && object.prototype(cx).is_none_or(|parent| matches!(parent.look_up(cx, key), Lookup::Missing));
    if is_new {
        Dictionary::add(cx, object, key, value, Attributes::DEFAULT);
    }
    is_new
}
