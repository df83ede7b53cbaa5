//! `Reflect`.

use ingot_core::prelude::*;

use crate::{object, require_object};
use ingot_core::function::argument_list;

pub static REFLECT: Intrinsic = Intrinsic::object(&[
    Builtin::method("defineProperty", 3, |cx, _, args| {
        let (target, key) = target_and_key(cx, args, "Reflect.defineProperty")?;
        let descriptor = Descriptor::from_value(cx, args.get(2))?;
        target.define_own_property(cx, key, descriptor).map(Value::from)
    }),
    Builtin::method("deleteProperty", 2, |cx, _, args| {
        let (target, key) = target_and_key(cx, args, "Reflect.deleteProperty")?;
        target.delete(cx, key).map(Value::from)
    }),
    Builtin::method("apply", 3, |cx, _, args| {
        let (target, arguments) = (args.get(0).require_callable(cx)?, argument_list(cx, args.get(2))?);
        target.call(cx, args.get(1), &arguments)
    }),
    Builtin::method("construct", 2, construct),
    Builtin::method("get", 2, |cx, _, args| {
        let known = args.get(0).as_object().and_then(|target| target.known_own_value(cx, args.get(1)));
        known.map_or_else(|| get(cx, args), Ok)
    }),
    Builtin::method("getOwnPropertyDescriptor", 2, |cx, _, args| {
        let target = require_object(cx, args.get(0), "Reflect.getOwnPropertyDescriptor")?;
        object::own_descriptor(cx, target, args.get(1))
    }),
    Builtin::method("getPrototypeOf", 1, |cx, _, args| {
        require_object(cx, args.get(0), "Reflect.getPrototypeOf")?;
        object::prototype_of(cx, args.get(0))
    }),
    Builtin::method("has", 2, |cx, _, args| {
        let (target, key) = target_and_key(cx, args, "Reflect.has")?;
        target.has_property(cx, key).map(Value::from)
    }),
    Builtin::method("isExtensible", 1, |cx, _, args| {
        require_object(cx, args.get(0), "Reflect.isExtensible")?.is_extensible(cx).map(Value::from)
    }),
    Builtin::method("ownKeys", 1, |cx, _, args| {
        require_object(cx, args.get(0), "Reflect.ownKeys")?;
        object::own_keys(cx, args.get(0), true, true)
    }),
    Builtin::method("preventExtensions", 1, |cx, _, args| {
        require_object(cx, args.get(0), "Reflect.preventExtensions")?.prevent_extensions(cx).map(Value::from)
    }),
    Builtin::method("set", 3, |cx, _, args| {
        let (target, key) = target_and_key(cx, args, "Reflect.set")?;
        target.set_for(cx, key, args.get(2), args.from(3).first().copied().unwrap_or(target.into())).map(Value::from)
    }),
    Builtin::method("setPrototypeOf", 2, |cx, _, args| {
        let target = require_object(cx, args.get(0), "Reflect.setPrototypeOf")?;
        let prototype = object::require_prototype(cx, args.get(1))?;
        target.set_prototype_of(cx, prototype).map(Value::from)
    }),
    Builtin::tag("Reflect"),
]);

/// ECMA-262 `sec-reflect.get`
#[inline(never)]
fn get(cx: &mut Context, args: Args) -> JsResult {
    ingot_core::SlowPath::ComputedMiss.count(cx);
    let (target, key) = target_and_key(cx, args, "Reflect.get")?;
    match args.from(2).first() {
        Some(&receiver) => target.get_for(cx, key, receiver),
        None => target.get(cx, key),
    }
}

fn target_and_key(cx: &mut Context, args: Args, function: &str) -> JsResult<(JsObject, PropertyKey)> {
    Ok((require_object(cx, args.get(0), function)?, args.get(1).to_property_key(cx)?))
}

/// ECMA-262 `sec-reflect.construct`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (target, new_target) = (args.get(0), args.from(2).first().copied());
    if let Some(refused) = [Some(target), new_target].into_iter().flatten().find(|value| !value.is_constructor()) {
        return cx.not_a_constructor(refused);
    }
    let arguments = argument_list(cx, args.get(1))?;
    target.construct(cx, &arguments, new_target).map(Value::from)
}
