//! `ingot:types`: what the runtime knows of an object, whatever its prototype claims.

use ingot_core::abi::frame::FunctionKind;
use ingot_core::collection::CollectionIterator;
use ingot_core::prelude::*;
use ingot_core::promise::{self, Promise};
use ingot_core::{function, trace, wrapper};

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
    Builtin::method("areSameData", 2, |cx, _, args| Ok(are_same_data(cx, args.get(0), args.get(1), 64).into()))
        .enumerable(),
    Builtin::method("markAsHandled", 1, |cx, _, args| {
        args.get(0).downcast::<Promise>().inspect(|&handled| promise::mark_as_handled(cx, handled));
        Ok(Value::UNDEFINED)
    })
    .enumerable(),
]);

/// Whether two values are equal trees of plain arrays and plain objects, with their keys in the same order, and at
/// most `depth` deep. It runs no code of the program.
fn are_same_data(cx: &Context, first: Value, second: Value, depth: u32) -> bool {
    let (Some(a), Some(b)) = (first.as_object(), second.as_object()) else { return first.same_value(second) };
    let are_same =
        |x: Value, y: Value| x == y || depth > 0 && !x.is_hole() && !y.is_hole() && are_same_data(cx, x, y, depth - 1);
    if let (Some(a), Some(b)) = (JsArray::plain(first), JsArray::plain(second)) {
        return a.len() == b.len()
            && a.filled() == b.filled()
            && a.values().zip(b.values()).all(|(x, y)| are_same(x, y));
    }
    let properties = |object: JsObject| object.plain_properties(cx).filter(|_| object.is_plain_object(cx));
    properties(a).zip(properties(b)).is_some_and(|(a, b)| {
        a.len() == b.len() && a.zip(b).all(|((own, x), (other, y))| own == other && are_same(x, y))
    })
}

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
