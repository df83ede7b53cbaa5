//! `arguments` objects.

use ingot_abi::ShapeId;
use ingot_abi::cells::Binding;

use crate::array::store;
use crate::intrinsics::{OBJECT_PROTOTYPE, THROW_TYPE_ERROR};
use crate::iteration::ARRAY_VALUES;
use crate::object::{indexed, ordinary};
use crate::prelude::*;

static UNMAPPED: Class = Class::new("Arguments");
static MAPPED: Class = Class::new("Arguments").exotic(&MappedMethods);

/// A store with the `Binding` of each parameter that is still mapped.
static PARAMETERS: StaticSymbol = StaticSymbol::hidden();

pub fn is_arguments(object: JsObject) -> bool {
    [&UNMAPPED, &MAPPED].contains(&object.class())
}

fn create(cx: &mut Context, class: &'static Class, list: JsArray, callee: Property) -> JsObject {
    let prototype = OBJECT_PROTOTYPE.get(cx);
    let object = JsObject::of_class(cx, class, Some(prototype), 5);
    let elements = list.values().collect::<List>().into_store();
    object.add(cx, indexed::KEY.key(), elements.into(), Attributes::DEFAULT);
    object.add(cx, key!("length"), list.len().into(), Attributes::HIDDEN);
    let (stored, values) = (callee.to_stored(cx), ARRAY_VALUES.value(cx));
    object.add(cx, key!("callee"), stored, callee.attributes);
    object.add(cx, key!(Symbol.iterator), values, Attributes::HIDDEN);
    object
}

pub(crate) fn unmapped(cx: &mut Context, list: JsArray) -> JsObject {
    let thrower = THROW_TYPE_ERROR.value(cx);
    create(cx, &UNMAPPED, list, Property::accessor(thrower, thrower, Attributes::empty()))
}

pub(crate) fn mapped(cx: &mut Context, callee: Value, list: JsArray, parameters: &[Value]) -> JsObject {
    let parameters = &parameters[..parameters.len().min(list.len())];
    let class = if parameters.is_empty() { &UNMAPPED } else { &MAPPED };
    let object = create(cx, class, list, Property::data(callee, Attributes::HIDDEN));
    if !parameters.is_empty() {
        object.set_hidden(cx, &PARAMETERS, parameters.iter().copied().collect::<List>().into_store().into());
    }
    object
}

fn binding(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Gc<Binding>> {
    let binding = store::as_elements(object.get_hidden(cx, &PARAMETERS)?)?.items().get(key.as_index()? as usize)?;
    // SAFETY: the shape of bindings.
    unsafe { crate::convert::cell_if(binding, |shape| shape == ShapeId::BINDING) }
}

fn unmap(cx: &mut Context, object: JsObject, key: PropertyKey) {
    if let (Some(map), Some(index)) = (object.get_hidden(cx, &PARAMETERS).and_then(store::as_elements), key.as_index())
    {
        map.set_items_at(index as usize, Value::UNDEFINED);
    }
}

struct MappedMethods;

impl Exotic for MappedMethods {
    fn intercepts(&self, key: PropertyKey) -> bool {
        key.is_index()
    }

    fn get_own_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(ordinary::get_own_property(cx, object, key).map(|stored| {
            binding(cx, object, key).map_or(stored, |binding| Property::data(binding.value(), stored.attributes))
        }))
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        let Some(binding) = binding(cx, object, key) else {
            return Ok(ordinary::define_own_property(cx, object, key, new));
        };
        let Some(result) = new.apply(self.get_own_property(cx, object, key)?, true) else { return Ok(false) };
        ordinary::put(cx, object, key, result);
        result.value().inspect(|&value| binding.set_value(value));
        if !result.is_writable() {
            unmap(cx, object, key);
        }
        Ok(true)
    }

    fn delete(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        let deleted = ordinary::delete(cx, object, key);
        if deleted && binding(cx, object, key).is_some() {
            unmap(cx, object, key);
        }
        Ok(deleted)
    }
}
