//! `Function.prototype`, and the constructors of the four kinds of functions.

use ingot_core::abi::frame::FunctionKind;
use ingot_core::eval::create_dynamic_function;
use ingot_core::intrinsics::{FUNCTION_PROTOTYPE, THROW_TYPE_ERROR};
use ingot_core::prelude::*;
use ingot_core::{coroutine, function};

macro_rules! constructors {
    ($($name:ident = $text:literal, $kind:ident, $prototype:path, $parent:path;)*) => {$(
        pub static $name: Intrinsic =
            Intrinsic::constructor($text, 1, |cx, _, args| create_dynamic_function(cx, FunctionKind::$kind, args), &$prototype, &[])
                .inherits(&$parent);
    )*};
}
constructors! {
    FUNCTION = "Function", Ordinary, FUNCTION_PROTOTYPE, FUNCTION_PROTOTYPE;
    GENERATOR_FUNCTION = "GeneratorFunction", Generator, coroutine::GENERATOR_FUNCTION_PROTOTYPE, FUNCTION;
    ASYNC_FUNCTION = "AsyncFunction", Async, coroutine::ASYNC_FUNCTION_PROTOTYPE, FUNCTION;
    ASYNC_GENERATOR_FUNCTION = "AsyncGeneratorFunction", AsyncGenerator, coroutine::ASYNC_GENERATOR_FUNCTION_PROTOTYPE, FUNCTION;
}

pub const fn constructor_row(constructor: &'static Intrinsic) -> Builtin {
    Builtin::object("constructor", constructor).with(Attributes::CONFIGURABLE)
}

pub static METHODS: &[Builtin] = &[
    Builtin::poisoned("arguments", &THROW_TYPE_ERROR),
    Builtin::poisoned("caller", &THROW_TYPE_ERROR),
    Builtin::object("constructor", &FUNCTION),
    Builtin::computed("apply", |cx| function::APPLY.instantiate(cx, &[]).into()).with(Attributes::HIDDEN),
    Builtin::method("bind", 1, bind),
    Builtin::computed("call", |cx| function::CALL.instantiate(cx, &[]).into()).with(Attributes::HIDDEN),
    Builtin::method("toString", 0, to_string),
];

fn bind(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let Some(target) = this.as_object().filter(|target| target.is_callable()) else {
        return cx.type_error("Bind must be called on a function");
    };
    function::bind(cx, target, args.get(0), args.from(1)).map(Value::from)
}

/// ECMA-262 `sec-function.prototype.tostring`
fn to_string(cx: &mut Context, this: Value, _: Args) -> JsResult {
    match this.as_object().filter(|function| function.is_callable()) {
        Some(function) => Ok(JsString::new(cx, &function::source_text(function)).into()),
        None => cx.type_error("Function.prototype.toString requires that 'this' be a Function"),
    }
}
