//! The internal methods that a class can replace.

use super::ordinary;
use crate::prelude::*;

/// The internal methods of an exotic class. Each defaults to the ordinary one. None sees a private key.
pub trait Exotic: Sync {
    /// Whether the methods that take a key apply to this one. Other keys are ordinary, and are cached.
    fn intercepts(&self, key: PropertyKey) -> bool;

    fn get_own_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(ordinary::get_own_property(cx, object, key))
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        Ok(ordinary::define_own_property(cx, object, key, new))
    }

    fn has_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        cx.check_stack()?;
        if self.get_own_property(cx, object, key)?.is_some() {
            return Ok(true);
        }
        object.prototype(cx).map_or(Ok(false), |parent| parent.has_property(cx, key))
    }

    fn get(&self, cx: &mut Context, object: JsObject, key: PropertyKey, receiver: Value) -> JsResult {
        cx.check_stack()?;
        match self.get_own_property(cx, object, key)? {
            Some(property) => property.read(cx, receiver),
            None => object.prototype(cx).map_or(Ok(Value::UNDEFINED), |parent| parent.get_for(cx, key, receiver)),
        }
    }

    fn set(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        cx.check_stack()?;
        match (self.get_own_property(cx, object, key)?, object.prototype(cx)) {
            (None, Some(parent)) => parent.set_for(cx, key, value, receiver),
            (found, _) => ordinary::set_with_property(cx, found, key, value, receiver),
        }
    }

    fn delete(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        Ok(ordinary::delete(cx, object, key))
    }

    fn own_keys(&self, cx: &mut Context, object: JsObject) -> JsResult<List<PropertyKey>> {
        Ok(ordinary::own_keys(cx, object))
    }

    fn get_prototype_of(&self, cx: &mut Context, object: JsObject) -> JsResult<Option<JsObject>> {
        Ok(object.prototype(cx))
    }

    fn set_prototype_of(&self, cx: &mut Context, object: JsObject, prototype: Option<JsObject>) -> JsResult<bool> {
        Ok(ordinary::set_prototype_of(cx, object, prototype))
    }

    fn is_extensible(&self, cx: &mut Context, object: JsObject) -> JsResult<bool> {
        Ok(ordinary::is_extensible(cx, object))
    }

    fn prevent_extensions(&self, cx: &mut Context, object: JsObject) -> JsResult<bool> {
        ordinary::prevent_extensions(cx, object);
        Ok(true)
    }

    /// For a proxy: its target, or `null` once it is revoked.
    fn proxy_target(&self, _object: JsObject) -> Option<Value> {
        None
    }

    /// For a proxy: its handler, or `null` once it is revoked.
    fn proxy_handler(&self, _object: JsObject) -> Value {
        Value::NULL
    }

    /// For a callable object: whether it has `[[Construct]]`.
    fn is_constructor(&self, _object: JsObject) -> bool {
        false
    }

    /// For a typed array: how many elements it has, or the `TypeError` if it is out of bounds.
    fn typed_array_length(&self, _cx: &mut Context, _object: JsObject) -> Option<JsResult<u64>> {
        None
    }
}
