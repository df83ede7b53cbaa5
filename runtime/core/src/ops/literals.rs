//! Making objects, arrays, closures and classes.

use ingot_abi::cells::Binding;
use ingot_abi::description::{FunctionInfo, KeyList, TypedShape};
use ingot_abi::{Representation, ShapeId};

use super::{array_operand, object_operand, string_operand};
use crate::collection::Collection;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::object::{IntegrityLevel, ordinary};
use crate::prelude::*;
use crate::shape::{self, Description};
use crate::{arguments, function};

pub fn copy_properties(cx: &mut Context, target: Value, source: Value, excluded: &[Value]) -> JsResult<()> {
    let target = object_operand(target);
    if source.is_nullish()
        || source.as_object().is_some_and(|source| excluded.is_empty() && target.copy_all_from(cx, source))
    {
        return Ok(());
    }
    let mut skipped = List::new();
    for &key in excluded {
        skipped.push(key.to_property_key(cx)?);
    }
    source.to_object(cx)?.for_each_enumerable(
        cx,
        |key| !skipped.contains(&key),
        |cx, key, value| target.create_data_property_or_throw(cx, key, value),
    )
}

pub fn set_literal_parent(cx: &mut Context, object: Value, parent: Value) {
    if parent.is_object() || parent.is_null() {
        ordinary::set_prototype_of(cx, object_operand(object), parent.as_object());
    }
}

#[inline(always)]
pub fn append(cx: &mut Context, array: Value, value: Value) -> JsResult<()> {
    array_operand(array).push(cx, value)
}

pub fn new_sized_array(cx: &mut Context, length: Value) -> JsResult {
    JsArray::with_length(cx, length.as_integer().map_or(u64::MAX, i64::cast_unsigned)).map(Value::from)
}

pub fn append_spread(cx: &mut Context, array: Value, iterable: Value, text: Value) -> JsResult<()> {
    let array = array_operand(array);
    if let Some(source) = JsArray::pristine(cx, iterable)
        && array.can_extend(source)
        && !source.has_holes()
    {
        array.extend(cx, source);
        return Ok(());
    }
    match Collection::pristine_set(cx, iterable) {
        Some(set) => set.append_keys_to(cx, array),
        None => Iteration::start_named(cx, iterable, string_operand(text))?.append_to(cx, array),
    }
}

pub fn create_class(cx: &mut Context, constructor: Value, parent: Value) -> JsResult {
    function::create_class(cx, object_operand(constructor), parent).map(Value::from)
}

pub fn define_method(cx: &mut Context, target: Value, key: Value, method: Value) -> JsResult<()> {
    let key = key.to_property_key(cx)?;
    let attributes = if key.is_private() { Attributes::empty() } else { Attributes::HIDDEN };
    define_member(cx, object_operand(target), key, Descriptor::data(method, attributes))
}

pub fn define_getter(cx: &mut Context, target: Value, key: Value, getter: Value, enumerable: Value) -> JsResult<()> {
    define_accessor(cx, target, key, enumerable, Descriptor { get: Some(getter), ..Descriptor::default() })
}

pub fn define_setter(cx: &mut Context, target: Value, key: Value, setter: Value, enumerable: Value) -> JsResult<()> {
    define_accessor(cx, target, key, enumerable, Descriptor { set: Some(setter), ..Descriptor::default() })
}

fn define_accessor(cx: &mut Context, target: Value, key: Value, enumerable: Value, half: Descriptor) -> JsResult<()> {
    let key = key.to_property_key(cx)?;
    let new = Descriptor { enumerable: Some(enumerable == Value::TRUE), configurable: Some(true), ..half };
    define_member(cx, object_operand(target), key, new)
}

fn define_member(cx: &mut Context, target: JsObject, key: PropertyKey, new: Descriptor) -> JsResult<()> {
    if key == key!("prototype") && target.is_callable() {
        return cx.type_error("Classes may not have a static property named 'prototype'");
    }
    if !key.is_private() {
        return target.define_property_or_throw(cx, key, new);
    }
    let current = ordinary::get_own_property(cx, target, key);
    let is_vacant = |property: Property| match property.content {
        Content::Accessor { get, set } => if new.get.is_some() { get } else { set }.is_undefined(),
        Content::Data(_) => false,
    };
    match new.apply(current, true).filter(|_| current.is_none_or(is_vacant)) {
        Some(property) => ordinary::put(cx, target, key, property),
        None => return cx.type_error(format_args!("Cannot initialize {key} twice on the same object")),
    }
    Ok(())
}

pub fn set_function_name(cx: &mut Context, function: Value, key: Value, prefix: Value) -> JsResult<()> {
    let key = key.to_property_key(cx)?;
    let name = function::name_for_key(cx, key)?;
    let name = string_operand(prefix).concat(cx, name)?;
    object_operand(function).put(cx, key!("name"), name.into(), Attributes::CONFIGURABLE);
    Ok(())
}

pub fn new_private_name(cx: &mut Context, description: Value) -> Value {
    JsSymbol::new_private_name(cx, string_operand(description)).into()
}

pub fn template_object(cx: &mut Context, strings: &[Value]) -> JsResult {
    let (cooked, raw) = strings.split_at(strings.len() / 2);
    let [template, raw] = [cooked, raw].map(|strings| JsArray::from_values(cx, strings).object());
    template.put(cx, key!("raw"), raw.into(), Attributes::empty());
    raw.set_integrity_level(cx, IntegrityLevel::Frozen)?;
    template.set_integrity_level(cx, IntegrityLevel::Frozen)?;
    Ok(template.into())
}

pub fn new_bigint(cx: &mut Context, digits: Value) -> JsResult {
    /// The values of the literals that have been evaluated, under their digits.
    static LITERALS: Intrinsic = Intrinsic::object(&[]).inherits_nothing();
    let (literals, key) = (LITERALS.get(cx), PropertyKey::from_stored(string_operand(digits).intern(cx).into()));
    if let Some((place, _)) = literals.find(cx, key) {
        return Ok(literals.read(place));
    }
    let value = digits.to_bigint(cx)?.into();
    literals.put(cx, key, value, Attributes::DEFAULT);
    Ok(value)
}

pub fn new_arguments(cx: &mut Context, list: Value) -> Value {
    arguments::unmapped(cx, array_operand(list)).into()
}

pub fn new_mapped_arguments(cx: &mut Context, callee: Value, list: Value, parameters: &[Value]) -> Value {
    arguments::mapped(cx, callee, array_operand(list), parameters).into()
}

#[inline(always)]
pub fn new_closure(cx: &mut Context, function: &'static FunctionInfo, captures: &[Value]) -> Value {
    function::new_closure(cx, function, captures).into()
}

#[inline(always)]
pub fn new_binding(cx: &mut Context, value: Value) -> Value {
    // SAFETY: the value is set at once.
    let binding = unsafe { cx.allocate::<Binding>(ShapeId::BINDING, 0, 0) };
    binding.value.set(value);
    binding.into()
}

#[inline(always)]
pub fn store_binding(_: &mut Context, binding: Value, value: Value) {
    // SAFETY: the shape of bindings.
    let binding = unsafe { crate::convert::cell_if::<Binding>(binding, |shape| shape == ShapeId::BINDING) };
    binding.expect("the operand is a binding").set_value(value);
}

#[inline(always)]
pub fn new_array(cx: &mut Context, kind: usize, elements: &[Value]) -> Value {
    JsArray::from_values_as(cx, Representation::ALL[kind], elements).into()
}

/// # Safety
/// The keys and the masks are static data, as the ABI describes them.
#[inline(always)]
pub unsafe fn construct_literal(
    cx: &mut Context,
    keys: *const KeyList,
    raw_f64_mask: *const u64,
    pointer_mask: *const u64,
    values: &[Value],
) -> Value {
    // SAFETY: the caller vouches for the data.
    shape::construct_literal(cx, unsafe { Description::new(TypedShape { keys, raw_f64_mask, pointer_mask }) }, values)
        .into()
}

#[inline(always)]
pub fn new_object(cx: &mut Context, capacity: usize) -> Value {
    let prototype = OBJECT_PROTOTYPE.get(cx);
    JsObject::with_capacity(cx, Some(prototype), capacity as u32).into()
}

/// # Safety
/// The keys and the masks are static data, as the ABI describes them.
#[inline(always)]
pub unsafe fn finish_object(
    cx: &mut Context,
    object: Value,
    keys: *const KeyList,
    raw_f64_mask: *const u64,
    pointer_mask: *const u64,
) -> Value {
    if let Some(object) = object.as_object() {
        // SAFETY: the caller vouches for the data.
        shape::finish_object(cx, object, unsafe { Description::new(TypedShape { keys, raw_f64_mask, pointer_mask }) });
    }
    object
}

#[inline(always)]
pub fn finish_instance(cx: &mut Context, object: Value, new_target: Value) -> Value {
    if let Some(object) = object.as_object() {
        function::finish_instance(cx, object, new_target);
    }
    object
}

#[inline(always)]
pub fn convert_array(_: &mut Context, array: Value, kind: Value) -> Value {
    if let (Some(array), Some(kind)) = (JsArray::plain(array), kind.as_smi()) {
        array.convert(Representation::ALL[kind as usize]);
    }
    array
}
