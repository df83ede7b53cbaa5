//! `arguments` objects.

use ingot_abi::Representation::Tagged;
use ingot_abi::ShapeId;
use ingot_abi::cells::{Binding, Elements};

use crate::array::store;
use crate::intrinsics::THROW_TYPE_ERROR;
use crate::iteration::ARRAY_VALUES;
use crate::object::indexed::{self, Indexed};
use crate::object::{Accessor, ordinary};
use crate::prelude::*;
use crate::roots::LazyRoot;
use crate::shape::Known;
use crate::stats::SlowPath;

static UNMAPPED: Class = Class::new("Arguments");
static MAPPED: Class = Class::new("Arguments").exotic(&MappedMethods);

/// A store with the `Binding` of each parameter that is still mapped.
static PARAMETERS: StaticSymbol = StaticSymbol::hidden();

pub fn is_arguments(object: JsObject) -> bool {
    [&UNMAPPED, &MAPPED].contains(&object.class())
}

/// `callee` is as its slot holds it, and `parameters` is the value of [`PARAMETERS`].
fn create(cx: &mut Context, kind: Known, list: JsArray, callee: Value, parameters: Value) -> JsObject {
    SlowPath::Arguments.count(cx);
    let class = if matches!(kind, Known::MappedArguments) { &MAPPED } else { &UNMAPPED };
    let properties = || {
        let is_strict = matches!(kind, Known::StrictArguments);
        [
            (indexed::KEY.key(), Attributes::DEFAULT),
            (key!("length"), Attributes::HIDDEN),
            (key!("callee"), if is_strict { Attributes::ACCESSOR } else { Attributes::HIDDEN }),
            (key!(Symbol.iterator), Attributes::HIDDEN),
            (PARAMETERS.key(), Attributes::DEFAULT),
        ]
    };
    let elements = match list.kind() {
        Tagged => store::new(cx, Tagged, list.filled(), list.items()),
        _ => list.values().collect::<List>().into_store().upcast(),
    };
    let values = [elements.into(), list.len().into(), callee, ARRAY_VALUES.value(cx), parameters];
    // SAFETY: only this function makes these kinds, and the class and the properties follow from the kind.
    unsafe { cx.allocate_known(kind, class, properties, values) }
}

pub(crate) fn unmapped(cx: &mut Context, list: JsArray) -> JsObject {
    // An accessor is never changed in place, so all these objects share one.
    static CALLEE: LazyRoot = LazyRoot::new();
    let callee = CALLEE.get(cx).unwrap_or_else(|| {
        let thrower = THROW_TYPE_ERROR.value(cx);
        let callee = Accessor::create(cx, thrower, thrower).into();
        CALLEE.set(cx, callee);
        callee
    });
    create(cx, Known::StrictArguments, list, callee, Value::UNDEFINED)
}

pub(crate) fn mapped(cx: &mut Context, callee: Value, list: JsArray, parameters: &[Value]) -> JsObject {
    let parameters: List = parameters.iter().copied().take(list.len()).collect();
    let kind = if parameters.is_empty() { Known::SloppyArguments } else { Known::MappedArguments };
    create(cx, kind, list, callee, parameters.into_store().into())
}

/// The object of `callee`, a function that assigns to none of its parameters.
pub(crate) fn unaliased(cx: &mut Context, callee: Value, list: JsArray) -> JsObject {
    let is_strict = crate::function::info_of(callee).is_none_or(|info| info.signature.strict);
    if is_strict { unmapped(cx, list) } else { mapped(cx, callee, list, &[]) }
}

/// The store of a mapped object, brought up to date with the parameters that its elements stand for.
pub(crate) fn current_store(cx: &mut Context, object: JsObject) -> Option<Gc<Elements>> {
    if object.class() != &MAPPED {
        return None;
    }
    let Indexed::Dense(store) = indexed::of(cx, object)? else { return None };
    for (index, parameter) in parameters(cx, object)?.items().iter().enumerate() {
        as_binding(parameter).inspect(|binding| store.set_items_at(index, binding.value()));
    }
    Some(store)
}

fn parameters(cx: &mut Context, object: JsObject) -> Option<Gc<Elements>> {
    object.get_hidden(cx, &PARAMETERS).and_then(store::as_elements)
}

fn as_binding(value: Value) -> Option<Gc<Binding>> {
    // SAFETY: the shape of bindings.
    unsafe { crate::convert::cell_if(value, |shape| shape == ShapeId::BINDING) }
}

fn binding(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Gc<Binding>> {
    as_binding(parameters(cx, object)?.items().get(key.as_index()? as usize)?)
}

fn unmap(cx: &mut Context, object: JsObject, key: PropertyKey) {
    if let (Some(map), Some(index)) = (parameters(cx, object), key.as_index()) {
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
