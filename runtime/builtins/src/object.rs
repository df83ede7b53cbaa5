//! `Object` and `Object.prototype`.

use ingot_core::abi::Representation;
use ingot_core::intrinsics::OBJECT_PROTOTYPE;
use ingot_core::iteration::Yields;
use ingot_core::object::IntegrityLevel::{self, Frozen, Sealed};
use ingot_core::prelude::*;
use ingot_core::{arguments, error, wrapper};

use crate::require_object;

pub static OBJECT: Intrinsic = Intrinsic::constructor(
    "Object",
    1,
    construct,
    &OBJECT_PROTOTYPE,
    &[
        Builtin::method("assign", 2, assign),
        Builtin::method("getOwnPropertyDescriptor", 2, |cx, _, args| {
            let object = args.get(0).to_object(cx)?;
            own_descriptor(cx, object, args.get(1))
        }),
        Builtin::method("getOwnPropertyDescriptors", 1, own_descriptors),
        Builtin::method("getOwnPropertyNames", 1, |cx, _, args| own_keys(cx, args.get(0), true, false)),
        Builtin::method("getOwnPropertySymbols", 1, |cx, _, args| own_keys(cx, args.get(0), false, true)),
        Builtin::method("hasOwn", 2, has_own),
        Builtin::method("is", 2, |_, _, args| Ok(args.get(0).same_value(args.get(1)).into())),
        Builtin::method("preventExtensions", 1, prevent_extensions),
        Builtin::method("seal", 1, |cx, _, args| set_level(cx, args.get(0), Sealed)),
        Builtin::method("create", 2, create),
        Builtin::method("defineProperties", 2, |cx, _, args| {
            let object = require_object(cx, args.get(0), "Object.defineProperties")?;
            define_properties(cx, object, args.get(1))
        }),
        Builtin::method("defineProperty", 3, define_property),
        Builtin::method("freeze", 1, |cx, _, args| set_level(cx, args.get(0), Frozen)),
        Builtin::method("getPrototypeOf", 1, |cx, _, args| prototype_of(cx, args.get(0))),
        Builtin::method("setPrototypeOf", 2, set_prototype_of),
        Builtin::method("isExtensible", 1, |cx, _, args| {
            Ok(args.get(0).as_object().map_or(Ok(false), |object| object.is_extensible(cx))?.into())
        }),
        Builtin::method("isFrozen", 1, |cx, _, args| test_level(cx, args.get(0), Frozen)),
        Builtin::method("isSealed", 1, |cx, _, args| test_level(cx, args.get(0), Sealed)),
        Builtin::method("keys", 1, |cx, _, args| {
            let object = args.get(0).to_object(cx)?;
            if let Some(keys) = object.plain_key_array(cx) {
                return Ok(keys.into());
            }
            let keys = object.enumerable_keys(cx)?;
            key_array(cx, keys.iter().copied(), keys.len())
        }),
        Builtin::method("entries", 1, |cx, _, args| enumerable(cx, args.get(0), Yields::Entries)),
        Builtin::method("fromEntries", 1, from_entries),
        Builtin::method("values", 1, |cx, _, args| enumerable(cx, args.get(0), Yields::Values)),
        Builtin::method("groupBy", 2, group_by),
    ],
);

pub static METHODS: &[Builtin] = &[
    Builtin::object("constructor", &OBJECT),
    Builtin::method("__defineGetter__", 2, |cx, this, args| define_half(cx, this, args, true)),
    Builtin::method("__defineSetter__", 2, |cx, this, args| define_half(cx, this, args, false)),
    Builtin::method("hasOwnProperty", 1, |cx, this, args| {
        if is_known_own(cx, this, args.get(0)) {
            return Ok(Value::TRUE);
        }
        let key = args.get(0).to_property_key(cx)?;
        this.to_object(cx)?.has_own_property(cx, key).map(Value::from)
    }),
    Builtin::method("__lookupGetter__", 1, |cx, this, args| Ok(look_up_accessor(cx, this, args.get(0))?[0])),
    Builtin::method("__lookupSetter__", 1, |cx, this, args| Ok(look_up_accessor(cx, this, args.get(0))?[1])),
    Builtin::method("isPrototypeOf", 1, |cx, this, args| {
        let Some(object) = args.get(0).as_object() else { return Ok(Value::FALSE) };
        let ancestor = this.to_object(cx)?;
        object.inherits_from(cx, ancestor).map(Value::from)
    }),
    Builtin::method("propertyIsEnumerable", 1, |cx, this, args| {
        let key = args.get(0).to_property_key(cx)?;
        this.to_object(cx)?.is_enumerable(cx, key).map(Value::from)
    }),
    Builtin::method("toString", 0, |cx, this, _| to_string(cx, this)),
    Builtin::method("valueOf", 0, |cx, this, _| this.to_object(cx).map(Value::from)),
    Builtin::accessor("__proto__", |cx, this, _| prototype_of(cx, this), set_proto),
    Builtin::method("toLocaleString", 0, |cx, this, _| {
        this.require_coercible(cx, "Object.prototype.toLocaleString")?.invoke(cx, key!("toString"), &[])
    }),
];

/// ECMA-262 `sec-object-value`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if args.new_target().defined().is_some_and(|target| target != args.callee()) {
        let prototype = OBJECT_PROTOTYPE.for_new_target(cx, args.new_target())?;
        return Ok(JsObject::with_prototype(cx, Some(prototype)).into());
    }
    Ok(if args.get(0).is_nullish() { JsObject::new(cx) } else { args.get(0).to_object(cx)? }.into())
}

/// ECMA-262 `sec-object.assign`
fn assign(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let target = args.get(0).to_object(cx)?;
    for source in args.from(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(cx)?;
        if !target.assign_all_from(cx, source) {
            source.for_each_enumerable(cx, |_| true, |cx, key, value| target.set(cx, key, value))?;
        }
    }
    Ok(target.into())
}

pub fn own_descriptor(cx: &mut Context, object: JsObject, key: Value) -> JsResult {
    let key = key.to_property_key(cx)?;
    Ok(object.get_own_property(cx, key)?.map_or(Value::UNDEFINED, |found| Descriptor::from(found).to_object(cx).into()))
}

/// ECMA-262 `sec-object.getownpropertydescriptors`
fn own_descriptors(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (object, result) = (args.get(0).to_object(cx)?, JsObject::new(cx));
    for &key in object.own_keys(cx)?.iter() {
        if let Some(descriptor) = own_descriptor(cx, object, key.as_stored())?.defined() {
            result.create_data_property_or_throw(cx, key, descriptor)?;
        }
    }
    Ok(result.into())
}

fn key_array(cx: &mut Context, keys: impl Iterator<Item = PropertyKey>, capacity: usize) -> JsResult {
    let array = JsArray::with_capacity(cx, Representation::Tagged, capacity);
    for key in keys {
        let key = key.to_value(cx);
        array.push(cx, key)?;
    }
    Ok(array.into())
}

pub fn own_keys(cx: &mut Context, value: Value, names: bool, symbols: bool) -> JsResult {
    let object = value.to_object(cx)?;
    if object.plain_properties(cx).is_some() {
        return Ok(names.then(|| object.plain_key_array(cx)).flatten().unwrap_or_else(|| JsArray::new(cx)).into());
    }
    let keys = object.own_keys(cx)?;
    let wanted = keys.iter().copied().filter(|key| if key.is_symbol() { symbols } else { names });
    key_array(cx, wanted, if names { keys.len() } else { 0 })
}

#[inline(always)]
fn is_known_own(cx: &mut Context, object: Value, key: Value) -> bool {
    let is_known = object.as_object().is_some_and(|object| object.known_own_value(cx, key).is_some());
    if !is_known {
        ingot_core::SlowPath::ComputedMiss.count(cx);
    }
    is_known
}

#[inline]
fn has_own(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if is_known_own(cx, args.get(0), args.get(1)) {
        return Ok(Value::TRUE);
    }
    let (object, key) = (args.get(0).to_object(cx)?, args.get(1).to_property_key(cx)?);
    object.has_own_property(cx, key).map(Value::from)
}

fn prevent_extensions(cx: &mut Context, _: Value, args: Args) -> JsResult {
    match args.get(0).as_object().map(|object| object.prevent_extensions(cx)).transpose()? {
        Some(false) => cx.type_error("Cannot prevent extensions"),
        _ => Ok(args.get(0)),
    }
}

fn set_level(cx: &mut Context, value: Value, level: IntegrityLevel) -> JsResult {
    match value.as_object().map(|object| object.set_integrity_level(cx, level)).transpose()? {
        Some(false) => cx.type_error(if level == Frozen { "Cannot freeze" } else { "Cannot seal" }),
        _ => Ok(value),
    }
}

fn test_level(cx: &mut Context, value: Value, level: IntegrityLevel) -> JsResult {
    value.as_object().map_or(Ok(true), |object| object.test_integrity_level(cx, level)).map(Value::from)
}

pub fn require_prototype(cx: &mut Context, value: Value) -> JsResult<Option<JsObject>> {
    if value.is_object() || value.is_null() {
        return Ok(value.as_object());
    }
    cx.type_error(format_args!("Object prototype may only be an Object or null: {}", describe(value)))
}

/// ECMA-262 `sec-object.create`
fn create(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = require_prototype(cx, args.get(0))?;
    let object = JsObject::with_prototype(cx, prototype);
    args.get(1).defined().map_or(Ok(object.into()), |properties| define_properties(cx, object, properties))
}

/// ECMA-262 `sec-objectdefineproperties`
fn define_properties(cx: &mut Context, object: JsObject, properties: Value) -> JsResult {
    // Each key is followed by the six fields of its descriptor, with the hole for one that is absent.
    let mut rows = List::new();
    properties.to_object(cx)?.for_each_enumerable(
        cx,
        |_| true,
        |cx, key, value| {
            let Descriptor { value, get, set, writable, enumerable, configurable } = Descriptor::from_value(cx, value)?;
            let flags = [writable, enumerable, configurable].map(|flag| flag.map(Value::from));
            rows.extend(
                [Some(key.as_stored()), value, get, set]
                    .into_iter()
                    .chain(flags)
                    .map(|field| field.unwrap_or(Value::HOLE)),
            );
            Ok(())
        },
    )?;
    for &[key, ref fields @ ..] in rows.as_chunks::<7>().0 {
        let [value, get, set, flags @ ..] = fields.map(|field| (!field.is_hole()).then_some(field));
        let [writable, enumerable, configurable] = flags.map(|flag| flag?.as_boolean());
        let descriptor = Descriptor { value, get, set, writable, enumerable, configurable };
        object.define_property_or_throw(cx, PropertyKey::from_stored(key), descriptor)?;
    }
    Ok(object.into())
}

/// ECMA-262 `sec-object.defineproperty`
fn define_property(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let object = require_object(cx, args.get(0), "Object.defineProperty")?;
    let (key, descriptor) = (args.get(1).to_property_key(cx)?, Descriptor::from_value(cx, args.get(2))?);
    object.define_property_or_throw(cx, key, descriptor)?;
    Ok(object.into())
}

pub fn prototype_of(cx: &mut Context, value: Value) -> JsResult {
    Ok(value.to_object(cx)?.get_prototype_of(cx)?.map_or(Value::NULL, Value::from))
}

fn replace_prototype(cx: &mut Context, value: Value, prototype: Option<JsObject>) -> JsResult<()> {
    let Some(object) = value.as_object() else { return Ok(()) };
    if object.set_prototype_of(cx, prototype)? {
        Ok(())
    } else if object.proxy_target().is_some() {
        cx.type_error("'setPrototypeOf' on proxy: trap returned falsish for property 'undefined'")
    } else if OBJECT_PROTOTYPE.is(cx, object) {
        cx.type_error("Immutable prototype object 'Object.prototype' cannot have their prototype set")
    } else if object.is_extensible(cx)? {
        cx.type_error("Cyclic __proto__ value")
    } else {
        cx.type_error(format_args!("{} is not extensible", describe(value)))
    }
}

/// ECMA-262 `sec-object.setprototypeof`
fn set_prototype_of(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let value = args.get(0).require_coercible(cx, "Object.setPrototypeOf")?;
    let prototype = require_prototype(cx, args.get(1))?;
    replace_prototype(cx, value, prototype).map(|()| value)
}

/// ECMA-262 `sec-set-object.prototype.__proto__`
fn set_proto(cx: &mut Context, this: Value, args: Args) -> JsResult {
    this.require_coercible(cx, "set Object.prototype.__proto__")?;
    if args.get(0).is_object() || args.get(0).is_null() {
        replace_prototype(cx, this, args.get(0).as_object())?;
    }
    Ok(Value::UNDEFINED)
}

/// ECMA-262 `sec-enumerableownproperties`
fn enumerable(cx: &mut Context, value: Value, yields: Yields) -> JsResult {
    let object = value.to_object(cx)?;
    if let Some(array) = object.enumerable_data(cx, yields) {
        return Ok(array.into());
    }
    let array = JsArray::new(cx);
    object.for_each_enumerable(
        cx,
        |key| !key.is_symbol(),
        |cx, key, value| {
            let key = key.to_value(cx);
            let item = yields.select(cx, key, value);
            array.push(cx, item)
        },
    )?;
    Ok(array.into())
}

/// ECMA-262 `sec-add-entries-from-iterable`
pub fn for_each_entry(
    cx: &mut Context,
    iterable: Value,
    mut add: impl FnMut(&mut Context, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    Iteration::for_each(cx, iterable, |cx, entry| {
        if !entry.is_object() {
            return cx.type_error(format_args!("Iterator value {} is not an entry object", describe(entry)));
        }
        let (key, value) = match JsArray::plain(entry).and_then(|pair| pair.get(0).zip(pair.get(1))) {
            Some(pair) => pair,
            None => (entry.get(cx, PropertyKey::index(0))?, entry.get(cx, PropertyKey::index(1))?),
        };
        add(cx, key, value)
    })
}

/// ECMA-262 `sec-object.fromentries`
fn from_entries(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if args.get(0).is_nullish() {
        return cx.type_error("undefined is not iterable");
    }
    let object = JsObject::new(cx);
    for_each_entry(cx, args.get(0), |cx, key, value| {
        let key = key.to_property_key(cx)?;
        object.create_data_property_or_throw(cx, key, value)
    })?;
    Ok(object.into())
}

/// ECMA-262 `sec-groupby`. `group` finds or makes the array for what the callback returns.
pub fn for_each_group(
    cx: &mut Context,
    name: &str,
    args: Args,
    mut group: impl FnMut(&mut Context, Value) -> JsResult<JsArray>,
) -> JsResult<()> {
    let (items, callback) = (args.get(0).require_coercible(cx, name)?, args.get(1).require_callable(cx)?);
    let mut indices = 0usize..;
    Iteration::for_each(cx, items, |cx, item| {
        let key = callback.call(cx, Value::UNDEFINED, &[item, indices.next().unwrap_or_default().into()])?;
        group(cx, key)?.push(cx, item)
    })
}

/// ECMA-262 `sec-object.groupby`
fn group_by(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let groups = JsObject::with_prototype(cx, None);
    for_each_group(cx, "Object.groupBy", args, |cx, key| {
        let key = key.to_property_key(cx)?;
        groups.get(cx, key)?.as_array().map_or_else(
            || {
                let group = JsArray::new(cx);
                groups.create_data_property_or_throw(cx, key, group.into()).map(|()| group)
            },
            Ok,
        )
    })?;
    Ok(groups.into())
}

/// ECMA-262 `sec-object.prototype.__defineGetter__` and `sec-object.prototype.__defineSetter__`
fn define_half(cx: &mut Context, this: Value, args: Args, is_getter: bool) -> JsResult {
    let (object, function) = (this.to_object(cx)?, args.get(1).require_callable(cx)?);
    let (get, set) = (is_getter.then_some(function), (!is_getter).then_some(function));
    let key = args.get(0).to_property_key(cx)?;
    let descriptor = Descriptor { get, set, enumerable: Some(true), configurable: Some(true), ..Descriptor::default() };
    object.define_property_or_throw(cx, key, descriptor).map(|()| Value::UNDEFINED)
}

/// The getter and the setter of the first property on the chain.
fn look_up_accessor(cx: &mut Context, this: Value, key: Value) -> JsResult<[Value; 2]> {
    let (mut next, key) = (Some(this.to_object(cx)?), key.to_property_key(cx)?);
    while let Some(object) = next {
        match object.get_own_property(cx, key)?.map(|property| property.content) {
            Some(Content::Accessor { get, set }) => return Ok([get, set]),
            Some(Content::Data(_)) => break,
            None => next = object.get_prototype_of(cx)?,
        }
    }
    Ok([Value::UNDEFINED; 2])
}

/// ECMA-262 `sec-object.prototype.tostring`
pub fn to_string(cx: &mut Context, this: Value) -> JsResult {
    if this.is_nullish() {
        return Ok(if this.is_null() { string!("[object Null]") } else { string!("[object Undefined]") }.into());
    }
    let object = this.to_object(cx)?;
    let builtin = match wrapper::unwrap(this).variant() {
        _ if object.class() == &ingot_core::class::ORDINARY => string!("[object Object]"),
        Variant::Boolean(_) => string!("[object Boolean]"),
        Variant::Number(_) => string!("[object Number]"),
        Variant::String(_) => string!("[object String]"),
        _ if object.is_array(cx)? => string!("[object Array]"),
        _ if object.is_callable() => string!("[object Function]"),
        _ if arguments::is_arguments(object) => string!("[object Arguments]"),
        _ if object.class() == &error::CLASS => string!("[object Error]"),
        _ if object.class().name == "Date" => string!("[object Date]"),
        _ if object.class().name == "RegExp" => string!("[object RegExp]"),
        _ => string!("[object Object]"),
    };
    match object.get_inline(cx, key!(Symbol.toStringTag), object.into())?.as_string() {
        Some(tag) => string!("[object ").concat(cx, tag)?.concat(cx, string!("]")).map(Value::from),
        None => Ok(builtin.into()),
    }
}
