//! Module namespace objects.

use crate::object::ordinary;
use crate::prelude::*;

object_class! {
    pub struct Namespace {
        /// An object with a property for each export: the index of its slot, or else a `Fixed`.
        exports: Value,
        /// An array of their names, sorted.
        names: Value,
    } as Class::new("Module").exotic(&Methods);
}

cell_type! {
    /// An export that never changes.
    struct Fixed { value: Value }
}

fn create(cx: &mut Context, exports: JsObject) -> Value {
    let keys = ordinary::own_keys(cx, exports);
    let names: List = keys.iter().map(|key| key.to_value(cx)).collect();
    // Sorting does not allocate, since keys are flat.
    let mut order: Vec<_> = (0..names.len()).collect();
    order.sort_by_key(|&index| names[index].as_string().map(JsString::units));
    let sorted: List = order.into_iter().map(|index| names[index]).collect();
    let names = JsArray::from_values(cx, &sorted);
    let namespace = JsObject::from(Namespace::create(cx, None, exports.into(), names.into()));
    namespace.put(cx, key!(Symbol.toStringTag), string!("Module").into(), Attributes::empty());
    ordinary::prevent_extensions(cx, namespace);
    namespace.into()
}

pub fn new_namespace(cx: &mut Context, exports: &[Value]) -> Value {
    let table = JsObject::with_prototype(cx, None);
    for pair in exports.chunks_exact(2) {
        let key = PropertyKey::from_string(cx, pair[0].as_string().expect("the compiler passes a name"));
        table.put(cx, key, pair[1], Attributes::DEFAULT);
    }
    create(cx, table)
}

fn put_fixed(cx: &mut Context, table: JsObject, key: PropertyKey, value: Value) {
    let fixed = Fixed::create(cx, value).into();
    table.put(cx, key, fixed, Attributes::DEFAULT);
}

pub fn snapshot_namespace(cx: &mut Context, exports: Value, with_names: Value) -> JsResult {
    let table = JsObject::with_prototype(cx, None);
    if let Some(source) = exports.as_object().filter(|_| with_names.to_boolean()) {
        for &key in source.enumerable_keys(cx)?.iter() {
            // As in Node, a getter that throws exports `undefined`.
            let value = source.get(cx, key);
            let value = cx.settle(value).unwrap_or(Value::UNDEFINED);
            put_fixed(cx, table, key, value);
        }
    }
    put_fixed(cx, table, key!("default"), exports);
    Ok(create(cx, table))
}

pub fn commonjs_namespace(cx: &mut Context, exports: Value, names: &[Value]) -> JsResult {
    let table = JsObject::with_prototype(cx, None);
    for &name in names {
        let (key, value) = (name.to_property_key(cx)?, commonjs_export(cx, exports, name)?);
        put_fixed(cx, table, key, value);
    }
    put_fixed(cx, table, key!("default"), exports);
    put_fixed(cx, table, key!("module.exports"), exports);
    Ok(create(cx, table))
}

pub fn commonjs_export(cx: &mut Context, exports: Value, name: Value) -> JsResult {
    let key = name.to_property_key(cx)?;
    let Some(object) = exports.as_object() else { return Ok(Value::UNDEFINED) };
    if !object.has_own_property(cx, key)? {
        return Ok(Value::UNDEFINED);
    }
    let value = object.get(cx, key);
    Ok(cx.settle(value).unwrap_or(Value::UNDEFINED))
}

pub fn commonjs_default(cx: &mut Context, exports: Value) -> JsResult {
    match exports.as_object() {
        Some(object) if object.get(cx, key!("__esModule"))?.to_boolean() => object.get(cx, key!("default")),
        _ => Ok(exports),
    }
}

/// A namespace with the exports of `base`, and one more.
pub(super) fn extended(cx: &mut Context, base: JsObject, key: PropertyKey, value: Value) -> Value {
    let (table, old) = (JsObject::with_prototype(cx, None), table_of(base));
    for &key in ordinary::own_keys(cx, old).iter() {
        let entry = old.peek(cx, key).unwrap_or(Value::UNDEFINED);
        table.put(cx, key, entry, Attributes::DEFAULT);
    }
    put_fixed(cx, table, key, value);
    create(cx, table)
}

fn table_of(namespace: JsObject) -> JsObject {
    namespace.expect::<Namespace>().exports().as_object().expect("the exports are an object")
}

struct Methods;

/// The value of an export, which may be the hole.
fn export(cx: &mut Context, object: JsObject, key: PropertyKey) -> Option<Value> {
    let entry = table_of(object).peek(cx, key)?;
    Some(Fixed::from_value(entry).map_or_else(|| cx.slots()[super::index(entry)].get(), |fixed| fixed.value()))
}

impl Exotic for Methods {
    fn intercepts(&self, _: PropertyKey) -> bool {
        true
    }

    fn get_own_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Property>> {
        match export(cx, object, key) {
            Some(Value::HOLE) => cx.reference_error(format_args!("Cannot access '{key}' before initialization")),
            Some(value) => Ok(Some(Property::data(value, Attributes::WRITABLE | Attributes::ENUMERABLE))),
            None => Ok(ordinary::get_own_property(cx, object, key)),
        }
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        if key.is_symbol() {
            return Ok(ordinary::define_own_property(cx, object, key, new));
        }
        let Some(current) = self.get_own_property(cx, object, key)?.and_then(Property::value) else { return Ok(false) };
        let keeps_attributes =
            new.configurable != Some(true) && new.enumerable != Some(false) && new.writable != Some(false);
        Ok(keeps_attributes && !new.is_accessor() && new.value.is_none_or(|value| value.same_value(current)))
    }

    fn has_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        Ok(export(cx, object, key).is_some() || ordinary::get_own_property(cx, object, key).is_some())
    }

    fn set(&self, _: &mut Context, _: JsObject, _: PropertyKey, _: Value, _: Value) -> JsResult<bool> {
        Ok(false)
    }

    fn delete(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        Ok(export(cx, object, key).is_none() && ordinary::delete(cx, object, key))
    }

    fn own_keys(&self, cx: &mut Context, object: JsObject) -> JsResult<List<PropertyKey>> {
        let mut keys = List::new();
        for name in object.expect::<Namespace>().names().as_array().into_iter().flat_map(JsArray::values) {
            keys.push(name.to_property_key(cx)?);
        }
        ordinary::push_named_keys(cx, object, &mut keys);
        Ok(keys)
    }
}
