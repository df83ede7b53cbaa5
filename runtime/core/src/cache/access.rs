//! Reading, writing and defining properties through the caches.
//!
//! Each access tries the site's cache, then the table, and then resolves the property. What cannot be
//! cached goes to the internal methods.

use ingot_abi::ShapeId;
use ingot_abi::cells::Str;
use ingot_abi::program::PropertyCache;

use super::site::{self, remember};
use super::{Access, Action, Caches, Entry, Found, Slot, assumption, is_young, watch_chain};
use crate::array::PLAIN_ARRAYS;
use crate::class::ORDINARY;
use crate::intrinsics::{TYPED_ARRAY_PROTOTYPE, prototype_of_primitive};
use crate::object::{Dictionary, Lookup, Place};
use crate::prelude::*;
use crate::shape::ShapeFlags;
use crate::stats::SlowPath;
use crate::typed_array::Fixed;
use crate::{function, wrapper};

const MIN_TABLE: usize = 4;

/// What the entries for `receiver` are filed under, if there can be any.
#[inline(always)]
fn shape_of(receiver: Value) -> Option<ShapeId> {
    match receiver.as_cell() {
        Some(cell) => Some(cell.shape()),
        None => receiver.is_number().then_some(ShapeId::NONE),
    }
}

/// # Safety
/// `receiver` is an object, as it is if it has the shape of an entry with a place.
#[inline(always)]
unsafe fn object_of(receiver: Value) -> JsObject {
    // SAFETY: the caller vouches for it.
    JsObject(unsafe { Gc::from_address(receiver.bits() as usize) })
}

/// `GetV`, or the read of a private name.
#[inline(never)]
pub(crate) fn get(cx: &mut Context, receiver: Value, key: PropertyKey) -> JsResult {
    if key.is_index() {
        return get_uncached(cx, receiver, key);
    }
    if let Some(value) = get_known(cx, receiver, key.as_stored()) {
        return Ok(value);
    }
    if let Some(value) =
        shape_of(receiver).and_then(|shape| read_entry(cx, Caches::find(cx, Access::Get, shape, key)?, receiver, key))
    {
        return Ok(value);
    }
    // Without a site, a hint into a dictionary would take longer to record than to find again.
    let Some((object, dictionary)) = as_dictionary(cx, receiver, key) else {
        return get_named(cx, receiver, key, None);
    };
    match dictionary.entry_of(key) {
        Some(entry) => dictionary.probe_data(entry, key).map_or_else(|| object.get_for(cx, key, receiver), Ok),
        None => object.prototype(cx).map_or(Ok(Value::UNDEFINED), |parent| parent.get_for(cx, key, receiver)),
    }
}

/// The value, if the quick table has a row for `key`. That can be any cell, since only keys are recorded.
#[inline(always)]
pub(crate) fn get_known(cx: &Context, receiver: Value, key: Value) -> Option<Value> {
    let cell = receiver.as_cell()?;
    Some(cx.caches.quick.find(Access::Get, cell.shape(), key)?.read(cell))
}

#[inline(always)]
pub(crate) fn get_at(cx: &mut Context, receiver: Value, key: PropertyKey, site: &'static PropertyCache) -> JsResult {
    if let Some(value) = site::read(receiver, site) {
        return Ok(value);
    }
    if !site::is_settled(site) {
        return review_read(cx, receiver, key, site);
    }
    get_known(cx, receiver, key.as_stored()).map_or_else(|| get_by_entry(cx, receiver, key, site), Ok)
}

#[inline(never)]
fn get_by_entry(cx: &mut Context, receiver: Value, key: PropertyKey, site: &'static PropertyCache) -> JsResult {
    SlowPath::PropertyMiss.count(cx);
    let entry = receiver.as_cell().and_then(|cell| find_at(cx, Access::Get, cell.shape(), key, site));
    let Some(entry) = entry else { return get_named(cx, receiver, key, Some(site)) };
    if let Some(value) = read_entry(cx, entry, receiver, key) {
        return Ok(value);
    }
    match accessor(&entry.action, receiver, key) {
        Some(property) => property.read(cx, receiver),
        None => get_named(cx, receiver, key, Some(site)),
    }
}

#[inline(always)]
fn read_entry(cx: &Context, entry: &Entry, receiver: Value, key: PropertyKey) -> Option<Value> {
    cx.caches.quick.offer(key, entry);
    read_data(&entry.action, receiver, key)
}

/// A site that keeps reading a function, a prototype or a module's exports gives it a shape of its own, so that compiled
/// code can take the value from the site.
#[inline(never)]
fn review_read(cx: &mut Context, receiver: Value, key: PropertyKey, site: &'static PropertyCache) -> JsResult {
    if site::is_busy(site)
        && let Some(object) = receiver.as_object().filter(|object| object.exotic_for(cx, key).is_none())
        && let Some(dictionary) = Dictionary::try_of(cx, object)
        && let Some(value) = dictionary.entry_of(key).and_then(|entry| dictionary.probe_data(entry, key))
        && (value.is_callable() || (value.is_object() && object.is_callable()))
    {
        object.become_unique(cx);
    }
    get_named(cx, receiver, key, Some(site))
}

#[inline(always)]
fn find_at<'a>(
    cx: &'a Context,
    access: Access,
    shape: ShapeId,
    key: PropertyKey,
    site: &'a PropertyCache,
) -> Option<&'a Entry> {
    Slot::of(site).get(cx, shape).or_else(|| Caches::find(cx, access, shape, key))
}

/// The result of an action that runs no code.
#[inline(always)]
fn read_data(action: &Action, receiver: Value, key: PropertyKey) -> Option<Value> {
    // SAFETY: the receiver has the shape that the action was resolved for, and a prototype is a dictionary.
    unsafe {
        match *action {
            Action::Own(Place::Entry(entry)) => Dictionary::of(object_of(receiver)).probe_data(entry, key),
            Action::Own(Place::Overflow { slot, index }) => {
                object_of(receiver).overflow(slot).items().get(index as usize)
            }
            Action::Own(place) => Some(object_of(receiver).read(place)),
            Action::Inherited { holder, entry } => Dictionary::of(holder).probe_data(entry, key),
            Action::Constant(method) => Some(method),
            Action::Missing => Some(Value::UNDEFINED),
            Action::Length if receiver.is_string() => {
                Some(Gc::<Str>::from_address(receiver.bits() as usize).length().into())
            }
            Action::Length => Some(JsArray(object_of(receiver).0.cast()).len().into()),
            Action::TypedLength => Some(Fixed::of(receiver)?.len().into()),
            _ => None,
        }
    }
}

/// As `read_data`, and also for the actions that search a dictionary.
#[inline(always)]
fn read_or_search(action: &Action, receiver: Value, key: PropertyKey) -> Option<Value> {
    let inherited = match *action {
        Action::InheritedUnlessOwn { holder, entry } => Action::Inherited { holder, entry },
        Action::MissingUnlessOwn => Action::Missing,
        _ => return read_data(action, receiver, key),
    };
    // SAFETY: these actions are resolved for dictionaries only.
    let own = unsafe { Dictionary::of(object_of(receiver)) };
    own.entry_of(key).map_or_else(|| read_data(&inherited, receiver, key), |entry| own.probe_data(entry, key))
}

/// The accessor that an action stands for.
#[inline]
fn accessor(action: &Action, receiver: Value, key: PropertyKey) -> Option<Property> {
    // SAFETY: the receiver has the shape that the action was resolved for, and a prototype is a dictionary.
    let stored = unsafe {
        match *action {
            Action::OwnAccessor(place) => object_of(receiver).read(place),
            Action::Inherited { holder, entry }
                if Dictionary::of(holder).probe(entry, key)?.contains(Attributes::ACCESSOR) =>
            {
                Dictionary::of(holder).value(entry)
            }
            _ => return None,
        }
    };
    Some(Property::from_stored(stored, Attributes::ACCESSOR))
}

#[inline(never)]
fn get_named(cx: &mut Context, receiver: Value, key: PropertyKey, site: Option<&'static PropertyCache>) -> JsResult {
    if let Some(&entry) = shape_of(receiver).and_then(|shape| Caches::find(cx, Access::Get, shape, key)) {
        remember(cx, site, Access::Get, entry);
        cx.caches.quick.offer(key, &entry);
        if let Some(value) = read_or_search(&entry.action, receiver, key) {
            return Ok(value);
        }
        if let Some(property) = accessor(&entry.action, receiver, key) {
            return property.read(cx, receiver);
        }
    }
    if let Some(action) = resolve_get(cx, receiver, key) {
        if let Some(shape) = shape_of(receiver) {
            let entry = cx.caches.record(Access::Get, shape, key, action);
            remember(cx, site, Access::Get, entry);
            cx.caches.quick.offer(key, &entry);
        }
        if let Some(value) = read_or_search(&action, receiver, key) {
            return Ok(value);
        }
    }
    get_uncached(cx, receiver, key)
}

/// The receiver and its table, if it is an ordinary dictionary and `key` is not private.
#[inline(always)]
fn as_dictionary(cx: &Context, receiver: Value, key: PropertyKey) -> Option<(JsObject, Dictionary)> {
    let object = receiver.as_object()?;
    Dictionary::of_ordinary(cx, object).filter(|_| !key.is_private()).map(|dictionary| (object, dictionary))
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
    let is_new = object.shape(cx).is_extensible()
        && object.prototype(cx).is_none_or(|parent| matches!(parent.look_up(cx, key), Lookup::Missing));
    if is_new {
        Dictionary::add(cx, object, key, value, Attributes::DEFAULT);
    }
    is_new
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Own,
    Inherited,
    Missing,
}

/// Where a named property is, if the object's shape tells.
#[inline]
pub(crate) fn presence(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Presence> {
    if key.is_index() || object.shape(cx).is_dictionary() {
        return None;
    }
    match cx.caches.quick.find(Access::Get, object.shape_id(), key.as_stored()) {
        Some(row) if row.is_own() => Some(Presence::Own),
        Some(row) => Some(if row.is_missing() { Presence::Missing } else { Presence::Inherited }),
        None => find_presence(cx, object, key),
    }
}

#[inline(never)]
fn find_presence(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Presence> {
    let entry = match Caches::find(cx, Access::Get, object.shape_id(), key) {
        Some(&entry) => entry,
        None => resolve_get(cx, object.into(), key)
            .map(|action| cx.caches.record(Access::Get, object.shape_id(), key, action))?,
    };
    cx.caches.quick.offer(key, &entry);
    Some(match entry.action {
        Action::Inherited { .. } | Action::Constant(_) | Action::TypedLength => Presence::Inherited,
        Action::Missing => Presence::Missing,
        _ => Presence::Own,
    })
}

fn own_action(place: Place, attributes: Attributes) -> Action {
    let is_accessor = attributes.contains(Attributes::ACCESSOR) && !matches!(place, Place::Entry(_));
    if is_accessor { Action::OwnAccessor(place) } else { Action::Own(place) }
}

/// The value of an own property of a unique dictionary, if that is an object that rarely changes.
fn assume_own(cx: &Context, object: JsObject, key: PropertyKey, place: Place) -> Option<Value> {
    let (Place::Entry(entry), true) = (place, object.shape(cx).flags.contains(ShapeFlags::UNIQUE)) else { return None };
    let dictionary = Dictionary::try_of(cx, object)?;
    dictionary
        .probe_data(entry, key)
        .filter(|value| value.is_object() && dictionary.watch(key) && dictionary.assume_value(entry))
}

fn resolve_get(cx: &mut Context, receiver: Value, key: PropertyKey) -> Option<Action> {
    let object = receiver.as_object();
    if object.is_none_or(|object| object.exotic_for(cx, key).is_some()) {
        if key == key!("length") && (receiver.is_string() || receiver.as_array().is_some()) {
            return Some(Action::Length);
        }
        if object.is_some() {
            return None;
        }
    }
    if let Some((object, (place, attributes))) = object.and_then(|object| Some((object, object.find(cx, key)?))) {
        return Some(assume_own(cx, object, key, place).map_or(own_action(place, attributes), Action::Constant));
    }
    let start = match object {
        _ if key.is_private() => return None,
        Some(object) if object.shape_id() == ShapeId::CLOSURE && !assumption::closures_inherit_alike(cx, key) => {
            return None;
        }
        Some(object) => object.prototype(cx),
        None => Some(prototype_of_primitive(cx, receiver)?),
    };
    Some(match (watch_chain(cx, start, key)?, object.is_some_and(|object| object.shape(cx).is_dictionary())) {
        (Some(Found { holder, dictionary, entry }), false) => match dictionary.probe_data(entry, key) {
            // Other values are assigned too often to end all caches each time.
            Some(method) if method.is_callable() && dictionary.assume_value(entry) => Action::Constant(method),
            None if Fixed::of(receiver).is_some()
                && key == key!("length")
                && TYPED_ARRAY_PROTOTYPE.is(cx, holder)
                && dictionary.is_original(entry)
                && dictionary.assume_value(entry) =>
            {
                Action::TypedLength
            }
            _ => Action::Inherited { holder, entry },
        },
        (Some(Found { holder, entry, .. }), true) => Action::InheritedUnlessOwn { holder, entry },
        (None, false) => Action::Missing,
        (None, true) => Action::MissingUnlessOwn,
    })
}

#[inline(never)]
fn get_uncached(cx: &mut Context, receiver: Value, key: PropertyKey) -> JsResult {
    if key.is_private() && !receiver.is_nullish() {
        return match private_property(cx, receiver, key) {
            Some(Property { content: Content::Accessor { get: Value::UNDEFINED, .. }, .. }) => {
                cx.type_error(format_args!("'{key}' was defined without a getter"))
            }
            Some(property) => property.read(cx, receiver),
            None if is_brand(key) => cx.type_error(format_args!("Receiver must be an instance of class {key}")),
            None => cx.type_error(format_args!(
                "Cannot read private member {key} from an object whose class did not declare it"
            )),
        };
    }
    if let Some(object) = receiver.as_object() {
        let element = key.as_index().and_then(|index| object.dense_element(cx, index as usize));
        return element.map_or_else(|| object.get_for(cx, key, receiver), Ok);
    }
    if let Some(property) = receiver.as_string().and_then(|string| wrapper::string_property(cx, string, key)) {
        return property.read(cx, receiver);
    }
    match prototype_of_primitive(cx, receiver) {
        Some(prototype) => prototype.get_for(cx, key, receiver),
        None => cx.type_error(format_args!("Cannot read properties of {} (reading '{key}')", describe(receiver))),
    }
}

fn private_property(cx: &mut Context, receiver: Value, key: PropertyKey) -> Option<Property> {
    crate::object::ordinary::get_own_property(cx, receiver.as_object()?, key)
}

/// Whether a private name stands for the private methods of the class that it is named after.
fn is_brand(key: PropertyKey) -> bool {
    key.as_symbol().and_then(JsSymbol::description).is_some_and(|name| name.units().get(0) != Some(b'#'.into()))
}

/// `PutValue` on a property, or the write of a private name.
#[inline]
pub(crate) fn set(cx: &mut Context, receiver: Value, key: PropertyKey, value: Value, strict: bool) -> JsResult<()> {
    if key.is_index() {
        set_uncached(cx, receiver, key, value, strict)
    } else {
        set_named(cx, receiver, key, value, strict, None)
    }
}

/// Does the store if the table has an entry for `key` that runs no code. That can be any cell.
#[inline(always)]
pub(crate) fn set_known(cx: &mut Context, receiver: Value, key: Value, value: Value) -> bool {
    let key = PropertyKey::from_stored(key);
    match receiver.as_cell().and_then(|cell| Caches::find(cx, Access::Set, cell.shape(), key)) {
        Some(&Entry { action, .. }) => write_data(cx, action, receiver, key, value),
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
        Some(&Entry { action, .. }) => write_data(cx, action, receiver, key, value),
        None => false,
    }
}

/// Does an action that runs no code, if it applies.
#[inline(always)]
fn write_data(cx: &mut Context, action: Action, receiver: Value, key: PropertyKey, value: Value) -> bool {
    // SAFETY: stores are resolved for objects only, and the receiver has the shape of this one. A new
    // slot is written before the shape says that it exists.
    unsafe {
        let object = object_of(receiver);
        match action {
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
    if write_data(cx, entry.action, object.into(), key, value) { Ok(()) } else { Err(Some(entry.action)) }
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

/// Whether an object that has several properties is getting a key that the program has just made up. Its shapes would
/// be those of no other.
fn is_used_as_table(cx: &Context, object: JsObject, key: PropertyKey) -> bool {
    let shape = object.shape(cx);
    shape.count() >= MIN_TABLE.max(shape.capacity as usize) && is_young(key.as_stored()) && shape.class == &ORDINARY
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
    let Some(object) = receiver.as_object().filter(|&object| !function::is_lazy_coroutine(object)) else {
        return set_uncached(cx, receiver, key, value, strict);
    };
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
