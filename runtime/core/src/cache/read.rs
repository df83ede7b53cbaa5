//! Reading properties through the caches.
//!
//! Each access tries the site's cache, then the table, and then resolves the property. What cannot be
//! cached goes to the internal methods.

use ingot_abi::ShapeId;
use ingot_abi::cells::Str;
use ingot_abi::program::PropertyCache;

use super::site::{self, remember};
use super::{Access, Action, Caches, Entry, Found, Slot, assumption, watch_chain};
use crate::intrinsics::{TYPED_ARRAY_PROTOTYPE, prototype_of_primitive};
use crate::object::{Dictionary, Place};
use crate::prelude::*;
use crate::shape::ShapeFlags;
use crate::stats::SlowPath;
use crate::typed_array::Fixed;
use crate::wrapper;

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
pub(super) unsafe fn object_of(receiver: Value) -> JsObject {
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
        Some(entry) => dictionary.probe_data(entry, key).map_or_else(|| object.get_uncached(cx, key, receiver), Ok),
        None => object.prototype(cx).map_or(Ok(Value::UNDEFINED), |parent| parent.get_uncached(cx, key, receiver)),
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
    let entry = shape_of(receiver).and_then(|shape| find_at(cx, Access::Get, shape, key, site));
    match entry {
        Some(&Entry { action: Action::Getter(getter), .. }) => getter.call(cx, receiver, &[]),
        Some(Entry { action: Action::Exotic, .. }) => get_exotic(cx, receiver, key),
        Some(entry) if let Some(value) = read_entry(cx, entry, receiver, key) => Ok(value),
        _ => get_named(cx, receiver, key, Some(site)),
    }
}

#[inline(always)]
fn get_exotic(cx: &mut Context, receiver: Value, key: PropertyKey) -> JsResult {
    // SAFETY: that action is resolved for objects only.
    let object = unsafe { object_of(receiver) };
    object.shape(cx).class.exotic.expect("the class is exotic").get(cx, object, key, receiver)
}

/// The value of a named data property, own or inherited, or `undefined` for none, if the object's shape tells.
#[inline(always)]
pub(crate) fn get_data(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Value> {
    match cx.caches.quick.find(Access::Get, object.shape_id(), key.as_stored()) {
        Some(row) => row.is_data().then(|| row.read(object.cell().upcast())),
        // That leaves a row for the next time.
        None => presence(cx, object, key).and(None),
    }
}

#[inline(never)]
fn read_entry(cx: &Context, entry: &Entry, receiver: Value, key: PropertyKey) -> Option<Value> {
    cx.caches.quick.offer(key, entry);
    read_or_search(&entry.action, receiver, key)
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
pub(super) fn find_at<'a>(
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
pub(super) fn accessor(action: &Action, receiver: Value, key: PropertyKey) -> Option<Property> {
    // SAFETY: the receiver has the shape that the action was resolved for, and a prototype is a dictionary.
    let stored = unsafe {
        match *action {
            Action::OwnAccessor(place) => object_of(receiver).read(place),
            Action::Getter(getter) => return Some(Property::accessor(getter, Value::UNDEFINED, Attributes::empty())),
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
        if let Action::Exotic = entry.action {
            return get_exotic(cx, receiver, key);
        }
        if let Some(value) = read_entry(cx, &entry, receiver, key) {
            return Ok(value);
        }
        if let Some(property) = accessor(&entry.action, receiver, key) {
            return property.read(cx, receiver);
        }
    }
    if let Some(action) = resolve_get(cx, receiver, key) {
        if let Some(shape) = shape_of(receiver) {
            remember(cx, site, Access::Get, cx.caches.record(Access::Get, shape, key, action));
        }
        if let Some(value) = read_or_search(&action, receiver, key) {
            return Ok(value);
        }
    }
    get_uncached(cx, receiver, key)
}

/// The receiver and its table, if it is an ordinary dictionary and `key` is not private.
#[inline(always)]
pub(super) fn as_dictionary(cx: &Context, receiver: Value, key: PropertyKey) -> Option<(JsObject, Dictionary)> {
    let object = receiver.as_object()?;
    Dictionary::of_ordinary(cx, object).filter(|_| !key.is_private()).map(|dictionary| (object, dictionary))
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

/// The value of an own data property, or `None` for one that is not even inherited, if the quick table tells.
#[inline(always)]
pub(crate) fn known_field(cx: &Context, object: JsObject, key: Value) -> Option<Option<Value>> {
    let row = cx.caches.quick.find(Access::Get, object.shape_id(), key).filter(|_| key.is_pointer())?;
    if row.is_own() {
        return Some(Some(row.read(object.cell().upcast())));
    }
    (row.is_missing() && !cx.shapes.get(object.shape_id())?.is_dictionary()).then_some(None)
}

#[inline(never)]
fn find_presence(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Presence> {
    let entry = match Caches::find(cx, Access::Get, object.shape_id(), key) {
        Some(&entry) => {
            cx.caches.quick.offer(key, &entry);
            entry
        }
        None => resolve_get(cx, object.into(), key)
            .map(|action| cx.caches.record(Access::Get, object.shape_id(), key, action))?,
    };
    Some(match entry.action {
        Action::Exotic => return None,
        Action::Inherited { .. } | Action::Constant(_) | Action::Getter(_) | Action::TypedLength => Presence::Inherited,
        Action::Missing => Presence::Missing,
        _ => Presence::Own,
    })
}

pub(super) fn own_action(place: Place, attributes: Attributes) -> Action {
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
            return Some(Action::Exotic);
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
            None if let Some(Property { content: Content::Accessor { get, .. }, .. }) =
                accessor(&Action::Inherited { holder, entry }, receiver, key)
                && get.is_callable()
                && dictionary.assume_value(entry) =>
            {
                Action::Getter(get)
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
        return element.map_or_else(|| object.get_uncached(cx, key, receiver), Ok);
    }
    if let Some(property) = receiver.as_string().and_then(|string| wrapper::string_property(cx, string, key)) {
        return property.read(cx, receiver);
    }
    match prototype_of_primitive(cx, receiver) {
        Some(prototype) => prototype.get_uncached(cx, key, receiver),
        None => cx.type_error(format_args!("Cannot read properties of {} (reading '{key}')", describe(receiver))),
    }
}

pub(super) fn private_property(cx: &mut Context, receiver: Value, key: PropertyKey) -> Option<Property> {
    crate::object::ordinary::get_own_property(cx, receiver.as_object()?, key)
}

/// Whether a private name stands for the private methods of the class that it is named after.
pub(super) fn is_brand(key: PropertyKey) -> bool {
    key.as_symbol().and_then(JsSymbol::description).is_some_and(|name| name.units().get(0) != Some(b'#'.into()))
}
