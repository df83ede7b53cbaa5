//! `Iterator`, and the methods of its prototype that consume an iterator.

mod helper;
mod lazy;
mod zip;

use ingot_core::intrinsics::ITERATOR_PROTOTYPE;
use ingot_core::iteration::result_object;
use ingot_core::operators::ordinary_has_instance;
use ingot_core::prelude::*;

use self::helper::Cursor;
use crate::require_object;

const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub static ITERATOR: Intrinsic = Intrinsic::constructor(
    "Iterator",
    0,
    construct,
    &ITERATOR_PROTOTYPE,
    &[
        Builtin::method("from", 1, from),
        Builtin::method("concat", 0, lazy::concat),
        Builtin::method("zip", 1, zip::zip),
        Builtin::method("zipKeyed", 1, zip::zip_keyed),
    ],
);

pub static METHODS: &[Builtin] = &[
    Builtin::accessor(
        "constructor",
        |cx, _, _| Ok(ITERATOR.value(cx)),
        |cx, this, args| set_own(cx, this, key!("constructor"), args.get(0)),
    ),
    Builtin::method("reduce", 1, reduce),
    Builtin::method("toArray", 0, to_array),
    Builtin::method("forEach", 1, |cx, this, args| search(cx, this, args, "forEach", None).map(|_| Value::UNDEFINED)),
    Builtin::method("some", 1, |cx, this, args| Ok(search(cx, this, args, "some", Some(true))?.is_some().into())),
    Builtin::method("every", 1, |cx, this, args| Ok(search(cx, this, args, "every", Some(false))?.is_none().into())),
    Builtin::method("find", 1, |cx, this, args| {
        Ok(search(cx, this, args, "find", Some(true))?.unwrap_or(Value::UNDEFINED))
    }),
    Builtin::method("includes", 1, includes),
    Builtin::method("map", 1, lazy::map),
    Builtin::method("filter", 1, lazy::filter),
    Builtin::method("take", 1, lazy::take),
    Builtin::method("drop", 1, lazy::drop),
    Builtin::method("flatMap", 1, lazy::flat_map),
    Builtin::method("chunks", 1, lazy::chunks),
    Builtin::method("windows", 1, lazy::windows),
    Builtin::accessor(
        "@@toStringTag",
        |_, _, _| Ok(string!("Iterator").into()),
        |cx, this, args| set_own(cx, this, key!(Symbol.toStringTag), args.get(0)),
    ),
];

/// ECMA-262 `sec-iterator`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if args.require_new(cx, "Iterator")? == args.callee() {
        return cx.type_error("Abstract class Iterator not directly constructable");
    }
    let prototype = ITERATOR_PROTOTYPE.for_new_target(cx, args.new_target())?;
    Ok(JsObject::with_prototype(cx, Some(prototype)).into())
}

/// ECMA-262 `sec-SetterThatIgnoresPrototypeProperties`
fn set_own(cx: &mut Context, this: Value, key: PropertyKey, value: Value) -> JsResult {
    let object = require_object(cx, this, "A setter of Iterator.prototype")?;
    if ITERATOR_PROTOTYPE.is(cx, object) {
        return cx.type_error(format_args!("Cannot assign to read only property '{key}' of Iterator.prototype"));
    }
    if object.has_own_property(cx, key)? {
        object.set(cx, key, value)?
    } else {
        object.create_data_property_or_throw(cx, key, value)?
    }
    Ok(Value::UNDEFINED)
}

/// ECMA-262 `sec-getiteratorflattenable`, for an object or an allowed primitive.
fn flatten(cx: &mut Context, value: Value) -> JsResult<Iteration> {
    match value.get_method(cx, key!(Symbol.iterator))? {
        Some(method) => Iteration::from_method(cx, value, method),
        None => require_object(cx, value, "Iterator.from").and_then(|iterator| Iteration::direct(cx, iterator)),
    }
}

object_class! {
    struct Wrapper { iterator: Value, next: Value } as Class::new("Object");
}

static WRAPPER_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::method("return", 0, |cx, this, _| {
        let iterator = this.receiver::<Wrapper>(cx, "%WrapForValidIteratorPrototype%.return")?.iterator();
        match iterator.get_method(cx, key!("return"))? {
            Some(method) => method.call(cx, iterator, &[]),
            None => Ok(result_object(cx, Value::UNDEFINED, true)),
        }
    }),
    Builtin::method("next", 0, |cx, this, _| {
        let wrapper = this.receiver::<Wrapper>(cx, "%WrapForValidIteratorPrototype%.next")?;
        wrapper.next().call(cx, wrapper.iterator(), &[])
    }),
])
.inherits(&ITERATOR_PROTOTYPE);

/// ECMA-262 `sec-iterator.from`
fn from(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if !args.get(0).is_string() {
        require_object(cx, args.get(0), "Iterator.from")?;
    }
    let ([iterator, next], constructor) = (flatten(cx, args.get(0))?.into_words(), ITERATOR.value(cx));
    if ordinary_has_instance(cx, constructor, iterator)? {
        return Ok(iterator);
    }
    let prototype = WRAPPER_PROTOTYPE.get(cx);
    Ok(Wrapper::create(cx, prototype, iterator, next).into())
}

/// What every method starts with. If `check` refuses the arguments, the iterator is closed before its `next` is read.
fn open<T>(
    cx: &mut Context,
    this: Value,
    method: &str,
    check: impl FnOnce(&mut Context) -> JsResult<T>,
) -> JsResult<(Iteration, T)> {
    let Some(iterator) = this.as_object() else {
        return cx.type_error(format_args!("Iterator.prototype.{method} called on non-object"));
    };
    let checked = check(cx);
    let checked = Iteration::from_parts(iterator, Value::UNDEFINED).close_on_error(cx, checked)?;
    Ok((Iteration::direct(cx, iterator)?, checked))
}

fn open_with_callback(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<(Iteration, Value)> {
    open(cx, this, method, |cx| args.get(0).require_callable(cx))
}

/// A number that is an integer or infinite, without any conversion.
fn require_integral(cx: &mut Context, value: Value) -> JsResult<f64> {
    let number = value.as_number().filter(|number| number.trunc() == *number);
    number.map_or_else(|| cx.type_error(format_args!("{} is not an integer", describe(value))), Ok)
}

/// A count that may be infinite.
fn require_count(cx: &mut Context, count: f64) -> JsResult<f64> {
    if count.is_nan() || count.trunc() < 0.0 || count.is_finite() && count > MAX_SAFE_INTEGER {
        return cx.range_error(format_args!("{} must be positive", describe(Value::number(count))));
    }
    Ok(count.trunc())
}

/// Calls the callback with each value. Returns the first for which its truth is `stop`, and closes the iterator.
fn search(cx: &mut Context, this: Value, args: Args, method: &str, stop: Option<bool>) -> JsResult<Option<Value>> {
    let (mut iteration, callback) = open_with_callback(cx, this, args, method)?;
    let mut index = 0;
    while let Some(value) = iteration.next(cx)? {
        let result = callback.call(cx, Value::UNDEFINED, &[value, Value::integer(index)]);
        if Some(iteration.close_on_error(cx, result)?.to_boolean()) == stop {
            return iteration.close(cx).map(|()| Some(value));
        }
        index += 1;
    }
    Ok(None)
}

/// ECMA-262 `sec-iterator.prototype.reduce`
fn reduce(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (mut iteration, reducer) = open_with_callback(cx, this, args, "reduce")?;
    let (first, mut index) = if args.len() > 1 { (Some(args.get(1)), 0) } else { (iteration.next(cx)?, 1) };
    let Some(mut total) = first else { return cx.type_error("Reduce of a done iterator with no initial value") };
    iteration.drain(cx, |cx, value| {
        total = reducer.call(cx, Value::UNDEFINED, &[total, value, Value::integer(index)])?;
        index += 1;
        Ok(())
    })?;
    Ok(total)
}

/// ECMA-262 `sec-iterator.prototype.toarray`
fn to_array(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let ((mut iteration, ()), array) = (open(cx, this, "toArray", |_| Ok(()))?, JsArray::new(cx));
    while let Some(value) = iteration.next(cx)? {
        array.push(cx, value)?;
    }
    Ok(array.into())
}

/// ECMA-262 `sec-iterator.prototype.includes`
fn includes(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (mut iteration, mut to_skip) = open(cx, this, "includes", |cx| {
        args.get(1)
            .defined()
            .map_or(Ok(0.0), |count| require_integral(cx, count).and_then(|count| require_count(cx, count)))
    })?;
    while let Some(value) = iteration.next(cx)? {
        if to_skip > 0.0 {
            to_skip -= 1.0;
        } else if value.same_value_zero(args.get(0)) {
            return iteration.close(cx).map(|()| Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

/// ECMA-262 `sec-iteratorcloseall`, over an array of [`Cursor`]s.
fn close_all<T>(cx: &mut Context, cursors: JsArray, completion: JsResult<T>) -> JsResult<T> {
    cursors.values().rev().filter_map(Cursor::from_value).fold(completion, |completion, cursor| {
        let iteration = cursor.take();
        let value = iteration.close_on_error(cx, completion)?;
        iteration.close(cx).map(|()| value)
    })
}
