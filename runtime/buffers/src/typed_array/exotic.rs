//! The internal methods of typed arrays, which claim every key that spells a number.

use ingot_core::number;
use ingot_core::object::ordinary;
use ingot_core::prelude::*;

use super::JsTypedArray;

pub struct IntegerIndexed;

/// Stands for a numeric key that can name no element, such as `"-0"` or `"1.5"`.
const NO_ELEMENT: usize = usize::MAX;

/// ECMA-262 `sec-canonicalnumericindexstring`
fn numeric_index(key: PropertyKey) -> Option<usize> {
    if let Some(index) = key.as_index() {
        return Some(index as usize);
    }
    let name = key.as_name()?;
    if !matches!(u8::try_from(name.units().get(0)?), Ok(b'0'..=b'9' | b'-' | b'I' | b'N')) {
        return None;
    }
    let number = number::parse(name.units());
    let is_canonical = name.is("-0") || name.is(number::Digits::new().format(number));
    is_canonical.then_some(if number > 0.0 && number.fract() == 0.0 { number as usize } else { NO_ELEMENT })
}

fn array_of(object: JsObject) -> JsTypedArray {
    JsTypedArray::of(object.into()).expect("only typed arrays have these methods")
}

/// The array and the index, for a key that was intercepted.
fn locate(object: JsObject, key: PropertyKey) -> (JsTypedArray, usize) {
    (array_of(object), numeric_index(key).expect("the key is numeric"))
}

fn is_element(object: JsObject, key: PropertyKey) -> bool {
    let (array, index) = locate(object, key);
    index < array.len()
}

impl Exotic for IntegerIndexed {
    fn intercepts(&self, key: PropertyKey) -> bool {
        numeric_index(key).is_some()
    }

    fn get_own_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(self.get(cx, object, key, object.into())?.defined().map(|value| Property::data(value, Attributes::DEFAULT)))
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        let (array, index) = locate(object, key);
        let restricts = [new.configurable, new.enumerable, new.writable].contains(&Some(false));
        if index >= array.len() || restricts || new.is_accessor() {
            return Ok(false);
        }
        new.value.map_or(Ok(()), |value| array.set(cx, index, value)).map(|()| true)
    }

    fn has_property(&self, _: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        Ok(is_element(object, key))
    }

    fn get(&self, cx: &mut Context, object: JsObject, key: PropertyKey, _: Value) -> JsResult {
        let (array, index) = locate(object, key);
        Ok(array.get(cx, index))
    }

    fn set(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let (array, index) = locate(object, key);
        if receiver == object.into() {
            return array.set(cx, index, value).map(|()| true);
        }
        match self.get_own_property(cx, object, key)? {
            None => Ok(true),
            element => ordinary::set_with_property(cx, element, key, value, receiver),
        }
    }

    fn delete(&self, _: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        Ok(!is_element(object, key))
    }

    fn own_keys(&self, cx: &mut Context, object: JsObject) -> JsResult<List<PropertyKey>> {
        let mut keys = (0..array_of(object).len() as u64).map(PropertyKey::index).collect();
        ordinary::push_named_keys(cx, object, &mut keys);
        Ok(keys)
    }

    /// ECMA-262 `sec-typedarray-preventextensions`: an array that may yet gain elements must stay extensible.
    fn prevent_extensions(&self, cx: &mut Context, object: JsObject) -> JsResult<bool> {
        let array = array_of(object);
        let is_fixed = !array.is_tracking() && (!array.buffer().resizable() || array.buffer().shared());
        if is_fixed {
            ordinary::prevent_extensions(cx, object);
        }
        Ok(is_fixed)
    }

    fn typed_array_length(&self, cx: &mut Context, object: JsObject) -> Option<JsResult<u64>> {
        let length = array_of(object).checked_len();
        Some(
            length.map_or_else(
                || crate::out_of_bounds(cx, "Array Iterator.prototype", "next"),
                |length| Ok(length as u64),
            ),
        )
    }
}
