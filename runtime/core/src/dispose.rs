//! What `using` declarations and the disposable stacks share.

use crate::error::{self, SUPPRESSED_ERROR_PROTOTYPE};
use crate::prelude::*;
use crate::promise::{self, Promise};

/// ECMA-262 `sec-createdisposableresource`: the method that disposes of `value`, or `undefined` if that is nullish.
pub fn get_dispose_method(cx: &mut Context, value: Value, is_async: Value) -> JsResult {
    static AS_ASYNC: NativeCode = NativeCode::new("", 0, |cx, this, args| {
        let outcome = args.capture(0).call(cx, this, &[]).map(|_| Value::UNDEFINED);
        let (outcome, promise) = (cx.settle(outcome), Promise::new(cx));
        promise::settle(cx, promise, outcome);
        Ok(promise.into())
    });
    let is_async = is_async.to_boolean();
    if value.is_nullish() {
        return Ok(Value::UNDEFINED);
    }
    if !value.is_object() {
        return cx.type_error("An object is expected with `using` declarations");
    }
    if is_async && let Some(method) = value.get_method(cx, key!(Symbol.asyncDispose))? {
        return Ok(method);
    }
    match value.get_method(cx, key!(Symbol.dispose))? {
        Some(method) if is_async => Ok(AS_ASYNC.instantiate(cx, &[method]).into()),
        Some(method) => Ok(method),
        None => cx.type_error("Symbol(Symbol.dispose) is not a function"),
    }
}

pub fn new_suppressed_error(cx: &mut Context, error: Value, suppressed: Value) -> Value {
    let prototype = SUPPRESSED_ERROR_PROTOTYPE.get(cx);
    let object = error::new(cx, prototype, Some(string!("An error was suppressed during disposal")));
    object.put(cx, key!("error"), error, Attributes::HIDDEN);
    object.put(cx, key!("suppressed"), suppressed, Attributes::HIDDEN);
    object.into()
}
