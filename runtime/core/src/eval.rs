//! `eval` and the `Function` constructors, up to the point where their text must be compiled. The
//! compiler and its interpreter are a part of their own, which only programs that can reach them link.

use ingot_abi::frame::FunctionKind;

use crate::coroutine::{ASYNC_FUNCTION_PROTOTYPE, ASYNC_GENERATOR_FUNCTION_PROTOTYPE, GENERATOR_FUNCTION_PROTOTYPE};
use crate::intrinsics::FUNCTION_PROTOTYPE;
use crate::prelude::*;

/// The part gives it three methods:
/// - `indirect(text)`
/// - `direct(text, environment, module, ...cells)`
/// - `createFunction(keyword, parameters, body)`
pub static EVALUATOR: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

pub static EVAL: NativeCode = NativeCode::new("eval", 1, |cx, _, args| evaluate(cx, key!("indirect"), &[args.get(0)]));

/// The first of `arguments` is the text. Anything but a string is its own value.
fn evaluate(cx: &mut Context, method: PropertyKey, arguments: &[Value]) -> JsResult {
    if !arguments[0].is_string() {
        return Ok(arguments[0]);
    }
    match EVALUATOR.get(cx).peek(cx, method) {
        Some(method) => method.call(cx, Value::UNDEFINED, arguments),
        None => {
            cx.eval_error("This executable cannot compile code, because its source names neither eval nor Function")
        }
    }
}

pub fn is_eval(_: &mut Context, callee: Value) -> Value {
    EVAL.is(callee).into()
}

pub fn direct_eval(cx: &mut Context, arguments: &[Value]) -> JsResult {
    evaluate(cx, key!("direct"), arguments)
}

/// ECMA-262 `sec-createdynamicfunction`
pub fn create_dynamic_function(cx: &mut Context, kind: FunctionKind, args: Args) -> JsResult {
    let (keyword, fallback) = match kind {
        FunctionKind::Generator => ("function*", &GENERATOR_FUNCTION_PROTOTYPE),
        FunctionKind::Async => ("async function", &ASYNC_FUNCTION_PROTOTYPE),
        FunctionKind::AsyncGenerator => ("async function*", &ASYNC_GENERATOR_FUNCTION_PROTOTYPE),
        _ => ("function", &FUNCTION_PROTOTYPE),
    };
    let (mut parameters, mut body) = (JsString::empty(), JsString::empty());
    for (index, argument) in args.iter().enumerate() {
        let text = argument.to_string(cx)?;
        if index + 1 == args.len() {
            body = text;
        } else {
            parameters = if index == 0 { text } else { parameters.concat(cx, string!(","))?.concat(cx, text)? };
        }
    }
    let keyword = JsString::new(cx, keyword);
    let function =
        evaluate(cx, key!("createFunction"), &[keyword.into(), parameters.into(), body.into()])?.to_object(cx)?;
    let prototype = fallback.for_new_target(cx, args.new_target())?;
    function.set_prototype_of(cx, Some(prototype))?;
    Ok(function.into())
}
