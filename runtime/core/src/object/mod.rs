//! Objects: creating them, and their internal methods.

mod descriptor;
mod dictionary;
mod exotic;
pub(crate) mod indexed;
mod model;
mod operations;
pub mod ordinary;
mod storage;

use ingot_abi::cells::{Function, Object};
use ingot_abi::frame::Code;
use ingot_abi::{Header, ShapeId};

pub(crate) use self::descriptor::Accessor;
pub use self::descriptor::{Attributes, Content, Descriptor, Property};
pub(crate) use self::dictionary::Dictionary;
pub use self::exotic::Exotic;
pub use self::operations::IntegrityLevel;
pub(crate) use self::operations::MAX_PROXIES_IN_CHAIN;
pub(crate) use self::storage::Place;
use crate::class::ORDINARY;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::prelude::*;
use crate::shape::Shape;

/// The inline slots of an object about which nothing is known.
pub(crate) const DEFAULT_CAPACITY: u32 = 4;

/// Any object. `==` is identity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct JsObject(pub(crate) Gc<Object>);

impl JsObject {
    /// `{}`.
    pub fn new(cx: &mut Context) -> Self {
        let prototype = OBJECT_PROTOTYPE.get(cx);
        Self::with_capacity(cx, Some(prototype), DEFAULT_CAPACITY)
    }

    /// `OrdinaryObjectCreate`.
    pub fn with_prototype(cx: &mut Context, prototype: Option<Self>) -> Self {
        let (shape, capacity) = cx.learned_root_shape(prototype);
        // SAFETY: a root shape has no properties.
        unsafe { cx.allocate_slots(shape, capacity) }
    }

    pub fn with_capacity(cx: &mut Context, prototype: Option<Self>, capacity: u32) -> Self {
        Self::of_class(cx, &ORDINARY, prototype, capacity)
    }

    /// An object of a class that has no fields, with `capacity` inline slots.
    pub fn of_class(cx: &mut Context, class: &'static Class, prototype: Option<Self>, capacity: u32) -> Self {
        assert!(class.layout.is_none() && capacity > 0);
        let shape = cx.root_shape(class, prototype, capacity);
        // SAFETY: a root shape has no properties.
        unsafe { cx.allocate_slots(shape, capacity) }
    }

    /// As [`JsObject::of_class`], with properties that are distinct, no indices, and no more than `capacity`.
    #[inline]
    pub(crate) fn with_stored(
        cx: &mut Context,
        (class, prototype, capacity): (&'static Class, Option<Self>, u32),
        keys: &[(PropertyKey, Attributes)],
        stored: &[Value],
    ) -> Self {
        assert!(class.layout.is_none() && keys.len() == stored.len() && keys.len() <= capacity as usize);
        let root = cx.root_shape(class, prototype, capacity);
        let shape = keys.iter().fold(root, |shape, &(key, attributes)| cx.tagged_transition(shape, key, attributes));
        // SAFETY: the shape is tagged, and has a key and a slot for each value.
        unsafe { cx.allocate_tagged(shape, capacity, stored) }
    }

    /// The object that a literal with these keys and values would make, in the shape that the program
    /// uses for such literals if there is one. A later duplicate of a key replaces the value.
    pub fn from_properties(cx: &mut Context, keys: &[PropertyKey], values: &[Value]) -> Self {
        crate::shape::object_from_properties(cx, keys, values)
    }

    #[inline(always)]
    pub fn from_cell(cell: Gc<Object>) -> Self {
        Self(cell)
    }

    #[inline(always)]
    pub fn cell(self) -> Gc<Object> {
        self.0
    }

    #[inline(always)]
    pub fn shape_id(self) -> ShapeId {
        self.0.shape()
    }

    #[inline(always)]
    pub(crate) fn shape(self, cx: &Context) -> &Shape {
        cx.shape(self.shape_id())
    }

    #[inline(always)]
    pub fn class(self) -> &'static Class {
        self.shape(Context::current()).class
    }

    #[inline(always)]
    pub fn downcast<T: ObjectClass>(self) -> Option<Gc<T>> {
        // SAFETY: the objects of the class have its layout.
        (self.class() == T::class()).then(|| unsafe { self.0.cast() })
    }

    /// For an object that is known to be of the class.
    #[inline]
    #[track_caller]
    pub fn expect<T: ObjectClass>(self) -> Gc<T> {
        self.downcast().expect("the object is of the expected class")
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.0.has(Header::CALLABLE)
    }

    pub fn is_constructor(self) -> bool {
        crate::function::is_constructor(self)
    }

    /// # Safety
    /// The object's layout extends `Function`, and the entry of `code` expects such an object.
    pub unsafe fn make_callable(self, code: &'static Code) {
        // SAFETY: the caller vouches for the layout.
        unsafe {
            self.0.cast::<Function>().set_code(code);
            self.0.set_flags(self.0.flags() | Header::CALLABLE);
        }
    }

    /// A hash of the object's identity that survives collections.
    #[inline]
    pub fn hash(self) -> u32 {
        if self.0.identity_hash() == 0 {
            self.0.set_identity_hash(Context::current().next_identity_hash() >> 8 | 1 << 23);
        }
        self.0.identity_hash().wrapping_mul(0x9E37_79B9).rotate_left(12)
    }

    /// The `[[Prototype]]` slot, which no trap can see.
    #[inline]
    pub fn prototype(self, cx: &mut Context) -> Option<Self> {
        if crate::function::is_lazy_coroutine(self) {
            self.generalize(cx);
        }
        self.shape(cx).prototype()
    }

    /// The target of a proxy, which is `null` once it is revoked.
    #[inline]
    pub fn proxy_target(self) -> Option<Value> {
        self.class().exotic?.proxy_target(self)
    }

    /// The handler of a proxy that has not been revoked, and otherwise `null`.
    pub fn proxy_handler(self) -> Value {
        self.class().exotic.map_or(Value::NULL, |exotic| exotic.proxy_handler(self))
    }

    /// The own element at `index`, if it is in a store. That of an array or of an ordinary object may be.
    #[inline]
    pub fn dense_element(self, cx: &Context, index: usize) -> Option<Value> {
        match indexed::store_with(cx, self, index) {
            Some(store) => Some(store.items().at(index)),
            None => JsArray::from_object(self)?.get(index),
        }
    }

    /// For a typed array: how many elements it has, or the `TypeError` if it is out of bounds.
    pub fn typed_array_length(self, cx: &mut Context) -> Option<JsResult<u64>> {
        self.class().exotic?.typed_array_length(cx, self)
    }

    /// The internal methods that apply to `key`, unless they are the ordinary ones.
    #[inline(always)]
    pub(crate) fn exotic_for(self, cx: &Context, key: PropertyKey) -> Option<&'static dyn Exotic> {
        self.shape(cx).class.exotic.filter(|exotic| !key.is_private() && exotic.intercepts(key))
    }

    pub fn get_prototype_of(self, cx: &mut Context) -> JsResult<Option<Self>> {
        match self.shape(cx).class.exotic {
            Some(exotic) => exotic.get_prototype_of(cx, self),
            None => Ok(self.prototype(cx)),
        }
    }

    pub fn set_prototype_of(self, cx: &mut Context, prototype: Option<Self>) -> JsResult<bool> {
        match self.class().exotic {
            Some(exotic) => exotic.set_prototype_of(cx, self, prototype),
            None => Ok(ordinary::set_prototype_of(cx, self, prototype)),
        }
    }

    pub fn is_extensible(self, cx: &mut Context) -> JsResult<bool> {
        match self.class().exotic {
            Some(exotic) => exotic.is_extensible(cx, self),
            None => Ok(ordinary::is_extensible(cx, self)),
        }
    }

    pub fn prevent_extensions(self, cx: &mut Context) -> JsResult<bool> {
        if let Some(exotic) = self.class().exotic {
            return exotic.prevent_extensions(cx, self);
        }
        ordinary::prevent_extensions(cx, self);
        Ok(true)
    }

    pub fn get_own_property(self, cx: &mut Context, key: PropertyKey) -> JsResult<Option<Property>> {
        match self.exotic_for(cx, key) {
            Some(exotic) => exotic.get_own_property(cx, self, key),
            None => Ok(ordinary::get_own_property(cx, self, key)),
        }
    }

    pub fn define_own_property(self, cx: &mut Context, key: PropertyKey, new: Descriptor) -> JsResult<bool> {
        match self.exotic_for(cx, key) {
            Some(exotic) => exotic.define_own_property(cx, self, key, new),
            None => Ok(ordinary::define_own_property(cx, self, key, new)),
        }
    }

    pub fn has_property(self, cx: &mut Context, key: PropertyKey) -> JsResult<bool> {
        if let Some(presence) = crate::cache::presence(cx, self, key) {
            return Ok(presence != crate::cache::Presence::Missing);
        }
        match self.look_up(cx, key) {
            Lookup::Found(_) => Ok(true),
            Lookup::Missing => Ok(false),
            Lookup::Exotic(holder, exotic) => exotic.has_property(cx, holder, key),
        }
    }

    /// `Get`.
    #[inline]
    pub fn get(self, cx: &mut Context, key: PropertyKey) -> JsResult {
        crate::cache::get(cx, self.into(), key)
    }

    /// The value of the own data property `key`, if the caches know of one by that very value.
    #[inline(always)]
    pub fn known_own_value(self, cx: &Context, key: Value) -> Option<Value> {
        crate::cache::known_field(cx, self, key).flatten()
    }

    /// `[[Get]]`, for the few callers that do little else.
    #[inline(always)]
    pub fn get_inline(self, cx: &mut Context, key: PropertyKey, receiver: Value) -> JsResult {
        crate::cache::get_data(cx, self, key).map_or_else(|| self.get_uncached(cx, key, receiver), Ok)
    }

    /// `[[Get]]` with a cache of the caller's own, which serves one key.
    #[inline(always)]
    pub fn get_at(
        self,
        cx: &mut Context,
        key: PropertyKey,
        site: &'static ingot_abi::program::PropertyCache,
    ) -> JsResult {
        crate::cache::get_at(cx, self.into(), key, site)
    }

    /// `[[Get]]`.
    pub fn get_for(self, cx: &mut Context, key: PropertyKey, receiver: Value) -> JsResult {
        self.get_inline(cx, key, receiver)
    }

    #[inline(never)]
    pub(crate) fn get_uncached(self, cx: &mut Context, key: PropertyKey, receiver: Value) -> JsResult {
        match self.look_up(cx, key) {
            Lookup::Found(property) => property.read(cx, receiver),
            Lookup::Missing => Ok(Value::UNDEFINED),
            Lookup::Exotic(holder, exotic) => exotic.get(cx, holder, key, receiver),
        }
    }

    /// `Set`, which throws if the object refuses.
    #[inline]
    pub fn set(self, cx: &mut Context, key: PropertyKey, value: Value) -> JsResult<()> {
        crate::cache::set(cx, self.into(), key, value, true)
    }

    /// `[[Set]]`.
    pub fn set_for(self, cx: &mut Context, key: PropertyKey, value: Value, receiver: Value) -> JsResult<bool> {
        match self.look_up(cx, key) {
            Lookup::Found(property) => ordinary::set_with_property(cx, Some(property), key, value, receiver),
            Lookup::Missing => ordinary::set_with_property(cx, None, key, value, receiver),
            Lookup::Exotic(holder, exotic) => exotic.set(cx, holder, key, value, receiver),
        }
    }

    /// `[[Delete]]`.
    pub fn delete(self, cx: &mut Context, key: PropertyKey) -> JsResult<bool> {
        match self.exotic_for(cx, key) {
            Some(exotic) => exotic.delete(cx, self, key),
            None => Ok(ordinary::delete(cx, self, key)),
        }
    }

    /// `[[OwnPropertyKeys]]`.
    pub fn own_keys(self, cx: &mut Context) -> JsResult<List<PropertyKey>> {
        match self.class().exotic {
            Some(exotic) => exotic.own_keys(cx, self),
            None => Ok(ordinary::own_keys(cx, self)),
        }
    }

    /// Follows the prototype chain for as long as that runs no code.
    pub(crate) fn look_up(self, cx: &mut Context, key: PropertyKey) -> Lookup {
        let mut holder = self;
        loop {
            if let Some(exotic) = holder.exotic_for(cx, key) {
                return Lookup::Exotic(holder, exotic);
            }
            if let Some(property) = ordinary::get_own_property(cx, holder, key) {
                return Lookup::Found(property);
            }
            let Some(parent) = holder.prototype(cx) else { return Lookup::Missing };
            holder = parent;
        }
    }

    /// The value of an ordinary data property, own or inherited. It runs no code.
    pub fn peek(self, cx: &mut Context, key: PropertyKey) -> Option<Value> {
        match self.look_up(cx, key) {
            Lookup::Found(property) => property.value(),
            Lookup::Missing | Lookup::Exotic(..) => None,
        }
    }

    /// Creates or replaces an ordinary own property without any check, as when setting up a new object.
    /// For an array's elements, see [`JsArray`].
    pub fn put(self, cx: &mut Context, key: PropertyKey, value: Value, attributes: Attributes) {
        ordinary::put(cx, self, key, Property::data(value, attributes));
    }

    pub fn get_hidden(self, cx: &mut Context, key: &'static StaticSymbol) -> Option<Value> {
        self.find(cx, key.key()).map(|(place, _)| self.read(place))
    }

    pub fn set_hidden(self, cx: &mut Context, key: &'static StaticSymbol, value: Value) {
        self.put(cx, key.key(), value, Attributes::DEFAULT);
    }
}

pub(crate) enum Lookup {
    Found(Property),
    Missing,
    Exotic(JsObject, &'static dyn Exotic),
}

impl From<JsObject> for Value {
    #[inline(always)]
    fn from(object: JsObject) -> Self {
        object.0.into()
    }
}

impl<T: ObjectClass> From<Gc<T>> for JsObject {
    #[inline(always)]
    fn from(object: Gc<T>) -> Self {
        // SAFETY: the layout of a class extends `Object`.
        Self(unsafe { object.cast() })
    }
}
