//! The abstract operations on objects that are built on the internal methods.

use std::ops::Range;

use ingot_abi::ShapeId;

use super::{Dictionary, Lookup, indexed, ordinary};
use crate::cache::Presence;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::iteration::Yields;
use crate::prelude::*;
use crate::shape::ShapeFlags;

/// Traps can make a prototype chain endless.
pub(crate) const MAX_PROXIES_IN_CHAIN: u32 = 100_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntegrityLevel {
    Sealed,
    Frozen,
}

impl JsObject {
    /// `CreateDataProperty`.
    pub fn create_data_property(self, cx: &mut Context, key: PropertyKey, value: Value) -> JsResult<bool> {
        self.define_own_property(cx, key, Descriptor::data(value, Attributes::DEFAULT))
    }

    /// `CreateDataPropertyOrThrow`.
    #[inline]
    pub fn create_data_property_or_throw(self, cx: &mut Context, key: PropertyKey, value: Value) -> JsResult<()> {
        crate::cache::define(cx, self, key, value)
    }

    /// `DefinePropertyOrThrow`.
    pub fn define_property_or_throw(self, cx: &mut Context, key: PropertyKey, new: Descriptor) -> JsResult<()> {
        if self.define_own_property(cx, key, new)? {
            Ok(())
        } else if self.proxy_target().is_some() {
            self.trap_refused(cx, "defineProperty", key)
        } else if !ordinary::is_extensible(cx, self) && !self.has_own_property(cx, key)? {
            cx.type_error(format_args!("Cannot define property {key}, object is not extensible"))
        } else {
            cx.type_error(format_args!("Cannot redefine property: {key}"))
        }
    }

    /// `DeletePropertyOrThrow`.
    pub fn delete_property_or_throw(self, cx: &mut Context, key: PropertyKey) -> JsResult<()> {
        if self.delete(cx, key)? {
            Ok(())
        } else if self.proxy_target().is_some() {
            self.trap_refused(cx, "deleteProperty", key)
        } else {
            cx.type_error(format_args!("Cannot delete property '{key}' of {}", describe(self.into())))
        }
    }

    fn trap_refused<T>(self, cx: &mut Context, trap: &str, key: PropertyKey) -> JsResult<T> {
        cx.type_error(format_args!("'{trap}' on proxy: trap returned falsish for property '{key}'"))
    }

    /// Throws the error for a `[[Set]]` that this object has refused.
    #[cold]
    pub(crate) fn set_refused<T>(self, cx: &mut Context, key: PropertyKey, receiver: Value) -> JsResult<T> {
        let found = match self.look_up(cx, key) {
            Lookup::Exotic(holder, _) if holder.proxy_target().is_some() => return holder.trap_refused(cx, "set", key),
            Lookup::Exotic(holder, _) => holder.get_own_property(cx, key)?,
            Lookup::Found(property) => Some(property),
            Lookup::Missing => None,
        };
        let (kind, shown) = (receiver.type_of(), describe(receiver));
        match found {
            Some(Property { content: Content::Accessor { .. }, .. }) => {
                cx.type_error(format_args!("Cannot set property {key} of {shown} which has only a getter"))
            }
            Some(property) if !property.is_writable() => {
                cx.type_error(format_args!("Cannot assign to read only property '{key}' of {kind} '{shown}'"))
            }
            _ if !receiver.is_object() => {
                cx.type_error(format_args!("Cannot create property '{key}' on {kind} '{shown}'"))
            }
            _ => cx.type_error(format_args!("Cannot add property {key}, object is not extensible")),
        }
    }

    /// `HasOwnProperty`.
    #[inline]
    pub fn has_own_property(self, cx: &mut Context, key: PropertyKey) -> JsResult<bool> {
        match crate::cache::presence(cx, self, key) {
            Some(presence) => Ok(presence == Presence::Own),
            None => self.search_own(cx, key),
        }
    }

    #[inline(never)]
    fn search_own(self, cx: &mut Context, key: PropertyKey) -> JsResult<bool> {
        match Dictionary::of_ordinary(cx, self).filter(|_| !key.is_index()) {
            Some(dictionary) => Ok(dictionary.entry_of(key).is_some()),
            None => Ok(self.get_own_property(cx, key)?.is_some()),
        }
    }

    /// Whether `key` is an own, enumerable property.
    pub fn is_enumerable(self, cx: &mut Context, key: PropertyKey) -> JsResult<bool> {
        Ok(self.get_own_property(cx, key)?.is_some_and(Property::is_enumerable))
    }

    /// `LengthOfArrayLike`.
    #[inline]
    pub fn length_of_array_like(self, cx: &mut Context) -> JsResult<u64> {
        match JsArray::from_object(self) {
            Some(array) => Ok(array.len() as u64),
            None => self.get(cx, key!("length"))?.to_length(cx),
        }
    }

    /// `CreateListFromArrayLike`.
    pub fn list_from_array_like(self, cx: &mut Context) -> JsResult<List> {
        if let Some(array) = JsArray::pristine(cx, self.into()).filter(|array| array.is_full()) {
            return Ok(array.values().map(Value::or_undefined).collect());
        }
        let length = self.length_of_array_like(cx)?;
        if length > crate::array::MAX_DENSE_LENGTH as u64 {
            return cx.range_error("Invalid array length");
        }
        if let Some(values) = indexed::values(cx, self, 0..length as usize) {
            return Ok(values.iter().copied().collect());
        }
        let mut list = List::with_capacity(length.min(1 << 16) as usize);
        for index in 0..length {
            list.push(
                self.dense_element(cx, index as usize).map_or_else(|| self.get(cx, PropertyKey::index(index)), Ok)?,
            );
        }
        Ok(list)
    }

    /// `CreateListFromArrayLike` into `buffer`, if the elements fit and reading them runs no code.
    #[inline]
    pub(crate) fn short_list<'a>(self, cx: &mut Context, buffer: &'a mut [Value]) -> Option<&'a [Value]> {
        if let Some(array) = JsArray::plain(self.into()) {
            let list = buffer.get_mut(..array.len())?;
            for (index, item) in list.iter_mut().enumerate() {
                *item = array.get(index)?;
            }
            return Some(list);
        }
        let length = crate::cache::get_known(cx, self.into(), key!("length").as_stored())?.as_smi()?;
        let list = buffer.get_mut(..usize::try_from(length).ok()?)?;
        list.copy_from_slice(indexed::values(cx, self, 0..list.len())?);
        Some(list)
    }

    /// A plain array of the elements in `range`, if the object is ordinary or `arguments`, and has them all in a store.
    pub fn slice_stored(self, cx: &mut Context, range: Range<usize>) -> Option<JsArray> {
        indexed::values(cx, self, range).map(|values| JsArray::from_values(cx, values))
    }

    /// `IsArray`.
    pub fn is_array(self, cx: &mut Context) -> JsResult<bool> {
        let mut object = self;
        while JsArray::from_object(object).is_none() {
            let Some(target) = object.proxy_target() else { return Ok(false) };
            let Some(target) = target.as_object() else {
                return cx.type_error("Cannot perform 'IsArray' on a proxy that has been revoked");
            };
            object = target;
        }
        Ok(true)
    }

    /// Whether `ancestor` is on the prototype chain.
    #[inline]
    pub fn inherits_from(self, cx: &mut Context, ancestor: Self) -> JsResult<bool> {
        let mut object = self;
        while object.shape(cx).class.exotic.is_none() {
            match object.prototype(cx) {
                Some(parent) if parent != ancestor => object = parent,
                found => return Ok(found.is_some()),
            }
        }
        object.exotic_inherits_from(cx, ancestor)
    }

    #[inline(never)]
    fn exotic_inherits_from(self, cx: &mut Context, ancestor: Self) -> JsResult<bool> {
        let (mut object, mut proxies) = (self, 0);
        while let Some(parent) = object.get_prototype_of(cx)? {
            if parent == ancestor {
                return Ok(true);
            }
            proxies += u32::from(object.proxy_target().is_some());
            if proxies > MAX_PROXIES_IN_CHAIN {
                return cx.stack_overflow();
            }
            object = parent;
        }
        Ok(false)
    }

    /// `SpeciesConstructor`.
    pub fn species_constructor(self, cx: &mut Context, default: &'static Intrinsic) -> JsResult {
        let constructor = self.get(cx, key!("constructor"))?;
        if !constructor.is_undefined() && !constructor.is_object() {
            return cx.type_error("The .constructor property is not an object");
        }
        let species = constructor.defined().map(|constructor| constructor.get(cx, key!(Symbol.species))).transpose()?;
        match species.filter(|species| !species.is_nullish()) {
            None => Ok(default.value(cx)),
            Some(species) if species.is_constructor() => Ok(species),
            Some(_) => cx.type_error("object.constructor[Symbol.species] is not a constructor"),
        }
    }

    /// The keys of `EnumerableOwnProperties`: those of `Object.keys`, with indices left as they are.
    pub fn enumerable_keys(self, cx: &mut Context) -> JsResult<List<PropertyKey>> {
        if let Some(keys) = self.plain_keys(cx) {
            return Ok(keys.items().iter().map(PropertyKey::from_stored).collect());
        }
        if let Some(dictionary) = Dictionary::of_ordinary(cx, self)
            && indexed::of(cx, self).is_none()
        {
            let mut keys = List::with_capacity(dictionary.0.len());
            let listed =
                dictionary.properties().filter(|&(_, key, is)| is.contains(Attributes::ENUMERABLE) && !key.is_symbol());
            keys.extend(listed.map(|(_, key, _)| key));
            return Ok(keys);
        }
        let mut keys = self.own_keys(cx)?;
        let mut kept = 0;
        for index in 0..keys.len() {
            let key = keys[index];
            if !key.is_symbol() && self.is_enumerable(cx, key)? {
                keys.set(kept, key);
                kept += 1;
            }
        }
        keys.truncate(kept);
        Ok(keys)
    }

    /// Visits the own, enumerable properties whose keys pass `wanted`, in order. As in `CopyDataProperties`,
    /// the keys are listed first, and each property is checked and read when its turn comes.
    pub fn for_each_enumerable(
        self,
        cx: &mut Context,
        wanted: impl Fn(PropertyKey) -> bool,
        mut visit: impl FnMut(&mut Context, PropertyKey, Value) -> JsResult<()>,
    ) -> JsResult<()> {
        let listed = self.plain_keys(cx);
        let own = if listed.is_some() { List::new() } else { self.own_keys(cx)? };
        for index in 0..listed.map_or(own.len(), |keys| keys.capacity()) {
            let key = listed.map_or_else(|| own[index], |keys| PropertyKey::from_stored(keys.items().at(index)));
            let value = match wanted(key) {
                true if listed.is_some() && self.plain_keys(cx) == listed => self.read(self.shape(cx).place(index)),
                true if self.is_enumerable(cx, key)? => self.get(cx, key)?,
                _ => continue,
            };
            visit(cx, key, value)?;
        }
        Ok(())
    }

    /// Whether it is an ordinary object that inherits directly from `Object.prototype`.
    #[inline]
    pub fn is_plain_object(self, cx: &Context) -> bool {
        let shape = self.shape(cx);
        shape.class == &crate::class::ORDINARY
            && shape.prototype().is_some_and(|parent| OBJECT_PROTOTYPE.is(cx, parent))
    }

    /// The keys and values in order, if the object has nothing but plain properties. It must not change meanwhile.
    #[inline]
    pub fn plain_properties(self, cx: &Context) -> Option<impl ExactSizeIterator<Item = (PropertyKey, Value)>> {
        let shape = Some(self.shape(cx)).filter(|shape| shape.is_plain())?;
        Some((0..shape.count()).map(move |index| (shape.property(index).0, self.read(shape.place(index)))))
    }

    /// `EnumerableOwnProperties`, if the object has no indices and reading its properties runs no code.
    pub fn enumerable_data(self, cx: &mut Context, yields: Yields) -> Option<JsArray> {
        #[inline(always)]
        fn add(cx: &mut Context, array: JsArray, yields: Yields, key: Value, value: Value, count: usize) -> Option<()> {
            let item = yields.select(cx, key, value);
            array.push_expecting(cx, item, count).ok()
        }
        let array = JsArray::new(cx);
        if let Some(keys) = self.plain_keys(cx) {
            for (index, key) in keys.items().iter().enumerate() {
                add(cx, array, yields, key, self.read(self.shape(cx).place(index)), keys.capacity())?;
            }
            return Some(array);
        }
        let dictionary = Dictionary::of_ordinary(cx, self).filter(|_| indexed::of(cx, self).is_none())?;
        for (entry, key, is) in dictionary.properties() {
            if is.contains(Attributes::ENUMERABLE) && !key.is_symbol() {
                add(cx, array, yields, key.as_stored(), dictionary.probe_data(entry, key)?, dictionary.0.len())?;
            }
        }
        Some(array)
    }

    /// The array of `Object.keys`, if the object has nothing but plain properties.
    #[inline]
    pub fn plain_key_array(self, cx: &mut Context) -> Option<JsArray> {
        self.plain_keys(cx).map(|keys| JsArray::copy_of(cx, keys))
    }

    /// Gives a new object all the properties of `source` at once, if the two are alike enough.
    #[inline]
    pub fn copy_all_from(self, cx: &mut Context, source: Self) -> bool {
        let (to, from) = (self.shape(cx), source.shape(cx));
        let alike = (to.class, to.prototype(), to.flags, to.capacity)
            == (from.class, from.prototype(), from.flags, from.capacity);
        if !(alike && to.count() == 0 && from.is_plain() && from.count() <= from.capacity as usize) {
            return false;
        }
        // SAFETY: the tagged shape with the keys of `source` has the size of this object, and all its slots are written.
        unsafe {
            (0..from.count()).for_each(|index| self.store_slot(index as u32, source.read(from.place(index))));
            self.0.set_shape(if from.tagged == ShapeId::NONE { source.shape_id() } else { from.tagged });
        }
        true
    }

    /// As [`JsObject::copy_all_from`], if assigning each property would do no more than defining it.
    #[inline]
    pub fn assign_all_from(self, cx: &mut Context, source: Self) -> bool {
        let is_missing = |cx: &mut Context, index| {
            let (key, _) = source.shape(cx).property(index);
            crate::cache::presence(cx, self, key) == Some(Presence::Missing)
        };
        self.shape(cx).count() == 0
            && self.shape(cx).capacity == source.shape(cx).capacity
            && source.shape(cx).is_plain()
            && (0..source.shape(cx).count()).all(|index| is_missing(cx, index))
            && self.copy_all_from(cx, source)
    }

    /// `SetIntegrityLevel`.
    pub fn set_integrity_level(self, cx: &mut Context, level: IntegrityLevel) -> JsResult<bool> {
        let removed = match level {
            IntegrityLevel::Sealed => Attributes::CONFIGURABLE,
            IntegrityLevel::Frozen => Attributes::CONFIGURABLE | Attributes::WRITABLE,
        };
        if self.class().exotic.is_none() || JsArray::from_object(self).is_some() {
            let flags = if level == IntegrityLevel::Frozen { ShapeFlags::FROZEN } else { ShapeFlags::SEALED };
            self.restrict(cx, flags, removed);
            return Ok(true);
        }
        if !self.prevent_extensions(cx)? {
            return Ok(false);
        }
        for &key in self.own_keys(cx)?.iter() {
            let mut new = Descriptor { configurable: Some(false), ..Descriptor::default() };
            if level == IntegrityLevel::Frozen {
                let Some(current) = self.get_own_property(cx, key)? else { continue };
                new.writable = current.value().map(|_| false);
            }
            self.define_property_or_throw(cx, key, new)?;
        }
        Ok(true)
    }

    /// `TestIntegrityLevel`.
    pub fn test_integrity_level(self, cx: &mut Context, level: IntegrityLevel) -> JsResult<bool> {
        if self.is_extensible(cx)? {
            return Ok(false);
        }
        for &key in self.own_keys(cx)?.iter() {
            let open = |property: Property| {
                property.is_configurable() || (level == IntegrityLevel::Frozen && property.is_writable())
            };
            if self.get_own_property(cx, key)?.is_some_and(open) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
