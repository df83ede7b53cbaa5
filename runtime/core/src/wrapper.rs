//! The objects that wrap primitives.

use ingot_abi::cells::Str;

use crate::object::ordinary;
use crate::prelude::*;

object_class! {
    /// A `Boolean`, `Number`, `Symbol` or `BigInt` object.
    pub struct Wrapper { value: Value } as Class::new("Wrapper");

    pub struct StringObject { string: Gc<Str> } as Class::new("String").exotic(&StringExotic);
}

/// `ToObject` of a primitive.
pub(crate) fn wrap(cx: &mut Context, value: Value) -> JsResult<JsObject> {
    let Some(prototype) = crate::intrinsics::prototype_of_primitive(cx, value) else {
        return cx.type_error("Cannot convert undefined or null to object");
    };
    Ok(wrap_with_prototype(cx, value, prototype))
}

pub fn wrap_with_prototype(cx: &mut Context, primitive: Value, prototype: JsObject) -> JsObject {
    match primitive.as_string() {
        Some(string) => StringObject::create(cx, prototype, string.cell()).into(),
        None => Wrapper::create(cx, prototype, primitive).into(),
    }
}

/// The primitive inside `value` if it is a wrapper, and otherwise `value`.
#[inline]
pub fn unwrap(value: Value) -> Value {
    (value.downcast::<Wrapper>().map(|wrapper| wrapper.value()))
        .or_else(|| value.downcast::<StringObject>().map(|wrapper| wrapper.string().into()))
        .unwrap_or(value)
}

/// The `length` or a character of a string.
pub(crate) fn string_property(cx: &mut Context, string: JsString, key: PropertyKey) -> Option<Property> {
    match key.as_index() {
        Some(index) => {
            string.char_at(cx, index as usize).map(|unit| Property::data(unit.into(), Attributes::ENUMERABLE))
        }
        None => (key == key!("length")).then(|| Property::data(string.len().into(), Attributes::empty())),
    }
}

struct StringExotic;

fn string_of(object: JsObject) -> JsString {
    JsString::from_cell(object.expect::<StringObject>().string())
}

impl Exotic for StringExotic {
    fn intercepts(&self, key: PropertyKey) -> bool {
        key.is_index() || key == key!("length")
    }

    fn get_own_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(string_property(cx, string_of(object), key).or_else(|| ordinary::get_own_property(cx, object, key)))
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        Ok(match string_property(cx, string_of(object), key) {
            Some(current) => new.apply(Some(current), false).is_some(),
            None => ordinary::define_own_property(cx, object, key, new),
        })
    }

    fn delete(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        Ok(string_property(cx, string_of(object), key).is_none() && ordinary::delete(cx, object, key))
    }

    fn own_keys(&self, cx: &mut Context, object: JsObject) -> JsResult<List<PropertyKey>> {
        let mut keys = (0..string_of(object).len() as u64).map(PropertyKey::index).collect();
        ordinary::push_index_keys(cx, object, &mut keys);
        keys.push(key!("length"));
        ordinary::push_named_keys(cx, object, &mut keys);
        Ok(keys)
    }
}
