//! `ingot:types`: what the runtime knows of an object, whatever its prototype claims.

use ingot_core::abi::frame::FunctionKind;
use ingot_core::prelude::*;
use ingot_core::promise::{self, Promise};
use ingot_core::{function, trace, wrapper};

use crate::collections::CollectionIterator;

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::method("kindOf", 1, |cx, _, args| {
        Ok(kind_of(args.get(0)).map_or(Value::UNDEFINED, |kind| JsString::new(cx, kind).into()))
    })
    .enumerable(),
    Builtin::method("firstLineOf", 1, |cx, _, args| {
        let Some((line, column)) = trace::first_line(cx, args.get(0)) else { return Ok(Value::UNDEFINED) };
        let place = [JsString::new(cx, line).into(), column.into()];
        Ok(JsArray::from_values(cx, &place).into())
    })
    .enumerable(),
    Builtin::method("markAsHandled", 1, |cx, _, args| {
        args.get(0).downcast::<Promise>().inspect(|&handled| promise::mark_as_handled(cx, handled));
        Ok(Value::UNDEFINED)
    })
    .enumerable(),
]);

fn kind_of(value: Value) -> Option<&'static str> {
    let object = value.as_object()?;
    if let Some(iterator) = value.downcast::<CollectionIterator>() {
        return Some(if iterator.of_map() != 0 { "Map Iterator" } else { "Set Iterator" });
    }
    Some(match (function::info_of(value).map(|info| info.signature.kind), wrapper::unwrap(value).variant()) {
        (Some(FunctionKind::Async), _) => "AsyncFunction",
        (Some(FunctionKind::Generator), _) => "GeneratorFunction",
        (Some(FunctionKind::AsyncGenerator), _) => "AsyncGeneratorFunction",
        (_, Variant::Number(_)) => "Number",
        (_, Variant::String(_)) => "String",
        (_, Variant::Boolean(_)) => "Boolean",
        (_, Variant::BigInt(_)) => "BigInt",
        (_, Variant::Symbol(_)) => "Symbol",
        _ => object.class().name,
    })
}
