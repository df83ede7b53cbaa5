//! Properties, their attributes, and partial descriptions of them.

use crate::prelude::*;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Attributes: u8 {
        const WRITABLE = 1;
        const ENUMERABLE = 2;
        const CONFIGURABLE = 4;
        /// The slot holds an `Accessor`.
        const ACCESSOR = 8;
        /// What an assignment creates.
        const DEFAULT = 7;
        /// What a method has.
        const HIDDEN = 5;
    }
}

cell_type! {
    /// Each half is a function or `undefined`. It never changes.
    pub(crate) struct Accessor { getter: Value, setter: Value }
}

#[derive(Clone, Copy, Debug)]
pub enum Content {
    Data(Value),
    /// Each half is a function or `undefined`.
    Accessor {
        get: Value,
        set: Value,
    },
}

/// A complete property.
#[derive(Clone, Copy, Debug)]
pub struct Property {
    pub content: Content,
    pub attributes: Attributes,
}

impl Property {
    #[inline]
    pub fn data(value: Value, attributes: Attributes) -> Self {
        Self { content: Content::Data(value), attributes }
    }

    #[inline]
    pub fn accessor(get: Value, set: Value, attributes: Attributes) -> Self {
        Self { content: Content::Accessor { get, set }, attributes: attributes | Attributes::ACCESSOR }
    }

    #[inline]
    pub(crate) fn from_stored(stored: Value, attributes: Attributes) -> Self {
        if !attributes.contains(Attributes::ACCESSOR) {
            return Self::data(stored, attributes);
        }
        let pair = Accessor::from_value(stored).expect("an accessor property holds a pair");
        Self::accessor(pair.getter(), pair.setter(), attributes)
    }

    pub(crate) fn to_stored(self, cx: &mut Context) -> Value {
        match self.content {
            Content::Data(value) => value,
            Content::Accessor { get, set } => Accessor::create(cx, get, set).into(),
        }
    }

    /// The value of a data property.
    #[inline]
    pub fn value(self) -> Option<Value> {
        match self.content {
            Content::Data(value) => Some(value),
            Content::Accessor { .. } => None,
        }
    }

    /// The value, through the getter if need be.
    #[inline]
    pub fn read(self, cx: &mut Context, receiver: Value) -> JsResult {
        match self.content {
            Content::Data(value) => Ok(value),
            Content::Accessor { get, .. } if get.is_undefined() => Ok(get),
            Content::Accessor { get, .. } => get.call(cx, receiver, &[]),
        }
    }

    #[inline]
    pub fn is_writable(self) -> bool {
        self.attributes.contains(Attributes::WRITABLE)
    }

    #[inline]
    pub fn is_enumerable(self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE)
    }

    #[inline]
    pub fn is_configurable(self) -> bool {
        self.attributes.contains(Attributes::CONFIGURABLE)
    }
}

/// A Property Descriptor, any field of which may be absent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Descriptor {
    pub value: Option<Value>,
    pub get: Option<Value>,
    pub set: Option<Value>,
    pub writable: Option<bool>,
    pub enumerable: Option<bool>,
    pub configurable: Option<bool>,
}

impl From<Property> for Descriptor {
    #[inline]
    fn from(property: Property) -> Self {
        let (enumerable, configurable) = (Some(property.is_enumerable()), Some(property.is_configurable()));
        let common = Self { enumerable, configurable, ..Self::default() };
        match property.content {
            Content::Data(value) => Self { value: Some(value), writable: Some(property.is_writable()), ..common },
            Content::Accessor { get, set } => Self { get: Some(get), set: Some(set), ..common },
        }
    }
}

impl Descriptor {
    /// A complete description of a data property.
    #[inline]
    pub fn data(value: Value, attributes: Attributes) -> Self {
        Property::data(value, attributes).into()
    }

    /// Nothing but a value.
    #[inline]
    pub fn value(value: Value) -> Self {
        Self { value: Some(value), ..Self::default() }
    }

    #[inline]
    pub fn is_accessor(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    #[inline]
    pub fn is_data(&self) -> bool {
        self.value.is_some() || self.writable.is_some()
    }

    /// `CompletePropertyDescriptor`.
    pub fn complete(&self) -> Property {
        self.merge(Property::data(Value::UNDEFINED, Attributes::empty()))
    }

    /// The property that `ValidateAndApplyPropertyDescriptor` would leave, or `None` if it refuses.
    pub fn apply(&self, current: Option<Property>, extensible: bool) -> Option<Property> {
        let Some(current) = current else { return extensible.then(|| self.complete()) };
        let new = self.merge(current);
        let allowed = current.is_configurable()
            || (new.attributes | (current.attributes & Attributes::WRITABLE) == current.attributes
                && match (current.content, new.content) {
                    (Content::Data(old), Content::Data(new)) => current.is_writable() || old.same_value(new),
                    (Content::Accessor { get, set }, Content::Accessor { get: new_get, set: new_set }) => {
                        get == new_get && set == new_set
                    }
                    _ => false,
                });
        allowed.then_some(new)
    }

    fn merge(&self, current: Property) -> Property {
        let mut attributes = current.attributes;
        let flags = [
            (Attributes::WRITABLE, self.writable),
            (Attributes::ENUMERABLE, self.enumerable),
            (Attributes::CONFIGURABLE, self.configurable),
        ];
        for (flag, wanted) in flags {
            attributes.set(flag, wanted.unwrap_or(attributes.contains(flag)));
        }
        let (value, get, set) = match current.content {
            Content::Data(value) => (value, Value::UNDEFINED, Value::UNDEFINED),
            Content::Accessor { get, set } => (Value::UNDEFINED, get, set),
        };
        if self.is_accessor() || (!self.is_data() && attributes.contains(Attributes::ACCESSOR)) {
            Property::accessor(self.get.unwrap_or(get), self.set.unwrap_or(set), attributes - Attributes::WRITABLE)
        } else {
            Property::data(self.value.unwrap_or(value), attributes - Attributes::ACCESSOR)
        }
    }

    /// `ToPropertyDescriptor`.
    pub fn from_value(cx: &mut Context, value: Value) -> JsResult<Self> {
        let Some(object) = value.as_object() else {
            return cx.type_error(format_args!("Property description must be an object: {}", describe(value)));
        };
        #[inline(always)]
        fn field(cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Value>> {
            crate::cache::known_field(cx, object, key.as_stored()).map_or_else(|| look_for(cx, object, key), Ok)
        }
        #[inline(never)]
        fn look_for(cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Value>> {
            crate::SlowPath::ComputedMiss.count(cx);
            object.has_property(cx, key)?.then(|| object.get(cx, key)).transpose()
        }
        let half = |cx: &mut Context, key, role| match field(cx, object, key)? {
            Some(half) if !half.is_callable() && !half.is_undefined() => {
                cx.type_error(format_args!("{role} must be a function: {}", describe(half)))
            }
            half => Ok(half),
        };
        let descriptor = Self {
            enumerable: field(cx, object, key!("enumerable"))?.map(Value::to_boolean),
            configurable: field(cx, object, key!("configurable"))?.map(Value::to_boolean),
            value: field(cx, object, key!("value"))?,
            writable: field(cx, object, key!("writable"))?.map(Value::to_boolean),
            get: half(cx, key!("get"), "Getter")?,
            set: half(cx, key!("set"), "Setter")?,
        };
        if descriptor.is_accessor() && descriptor.is_data() {
            return cx.type_error(
                "Invalid property descriptor. Cannot both specify accessors and a value or writable attribute",
            );
        }
        Ok(descriptor)
    }

    /// `FromPropertyDescriptor`.
    pub fn to_object(&self, cx: &mut Context) -> JsObject {
        let object = JsObject::new(cx);
        let fields = [
            (key!("value"), self.value),
            (key!("writable"), self.writable.map(Value::from)),
            (key!("get"), self.get),
            (key!("set"), self.set),
            (key!("enumerable"), self.enumerable.map(Value::from)),
            (key!("configurable"), self.configurable.map(Value::from)),
        ];
        for (key, value) in fields {
            if let Some(value) = value {
                object.put(cx, key, value, Attributes::DEFAULT);
            }
        }
        object
    }
}
