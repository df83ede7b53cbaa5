//! Error objects, and throwing them with V8's wording.

use std::fmt::Display;

use crate::prelude::*;
use crate::trace;

/// The class of the objects that have `[[ErrorData]]`.
pub static CLASS: Class = Class::new("Error");

pub static ERROR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::text("name", "Error"), Builtin::text("message", "")]);

macro_rules! native_errors {
    ($($prototype:ident = $name:literal, $throw:ident;)*) => {
        $(pub static $prototype: Intrinsic =
            Intrinsic::object(&[Builtin::text("name", $name), Builtin::text("message", "")]).inherits(&ERROR_PROTOTYPE);)*

        impl Context {$(
            #[doc = concat!("Throws a `", $name, "`.")]
            #[inline(always)]
            pub fn $throw<T>(&mut self, message: impl Display) -> JsResult<T> {
                Err(self.throw_new(&$prototype, &message))
            }
        )*}
    };
}
native_errors! {
    TYPE_ERROR_PROTOTYPE = "TypeError", type_error;
    RANGE_ERROR_PROTOTYPE = "RangeError", range_error;
    REFERENCE_ERROR_PROTOTYPE = "ReferenceError", reference_error;
    SYNTAX_ERROR_PROTOTYPE = "SyntaxError", syntax_error;
    URI_ERROR_PROTOTYPE = "URIError", uri_error;
    EVAL_ERROR_PROTOTYPE = "EvalError", eval_error;
    AGGREGATE_ERROR_PROTOTYPE = "AggregateError", aggregate_error;
    SUPPRESSED_ERROR_PROTOTYPE = "SuppressedError", suppressed_error;
}

/// A new error with its `stack`, and its `message` if there is one.
pub fn new(cx: &mut Context, prototype: JsObject, message: Option<JsString>) -> JsObject {
    construct(cx, prototype, message, Value::UNDEFINED)
}

/// As [`new`], with a stack that starts where `new_target` was called.
pub fn construct(cx: &mut Context, prototype: JsObject, message: Option<JsString>, new_target: Value) -> JsObject {
    let [(stack, accessor), (hidden, trace)] = trace::properties(cx, new_target);
    let (keys, count) = ([stack, hidden, (key!("message"), Attributes::HIDDEN)], 2 + usize::from(message.is_some()));
    let stored = [accessor, trace, message.map_or(Value::UNDEFINED, Value::from)];
    JsObject::with_stored(cx, (&CLASS, Some(prototype), 6), &keys[..count], &stored[..count])
}

/// ECMA-262 `sec-error.prototype.tostring`
pub fn to_string(cx: &mut Context, error: JsObject) -> JsResult<JsString> {
    let (name, message) = name_and_message(cx, error)?;
    let name = trace::name_with_code(cx, error, name);
    join_name_and_message(cx, name, message)
}

pub(crate) fn name_and_message(cx: &mut Context, error: JsObject) -> JsResult<(JsString, JsString)> {
    let mut text = |key, default| error.get(cx, key)?.defined().map_or(Ok(default), |value| value.to_string(cx));
    Ok((text(key!("name"), string!("Error"))?, text(key!("message"), JsString::empty())?))
}

/// The text that `Error.prototype.toString` makes of these.
pub fn join_name_and_message(cx: &mut Context, name: JsString, message: JsString) -> JsResult<JsString> {
    let separated = if name.is_empty() || message.is_empty() { name } else { name.concat(cx, string!(": "))? };
    separated.concat(cx, message)
}

impl Context {
    /// Makes `value` the pending exception.
    #[inline]
    pub fn throw<T>(&mut self, value: Value) -> JsResult<T> {
        self.exception.set(Some(value));
        Err(Thrown)
    }

    /// Takes the pending exception.
    #[inline]
    pub fn catch(&mut self, _: Thrown) -> Value {
        self.exception.take().expect("an exception is pending")
    }

    /// The completion of `result` as a value, with no exception left pending.
    #[inline]
    pub fn settle<T>(&mut self, result: JsResult<T>) -> Result<T, Value> {
        result.map_err(|thrown| self.catch(thrown))
    }

    /// A new error, which is not thrown.
    pub fn new_error(&mut self, prototype: &'static Intrinsic, message: &dyn Display) -> JsObject {
        let message = JsString::new(self, &message.to_string());
        let prototype = prototype.get(self);
        new(self, prototype, Some(message))
    }

    #[cold]
    #[inline(never)]
    pub fn throw_new(&mut self, prototype: &'static Intrinsic, message: &dyn Display) -> Thrown {
        let error = self.new_error(prototype, message);
        self.exception.set(Some(error.into()));
        self.traces.thrown = (Value::from(error).bits(), 0);
        Thrown
    }

    /// Throws one of Node's errors, which have a `code`.
    #[cold]
    pub fn coded_error<T>(&mut self, prototype: &'static Intrinsic, code: &str, message: impl Display) -> JsResult<T> {
        let error = self.new_error(prototype, &message);
        let code = JsString::new(self, code);
        trace::show_code(self, error, code);
        error.put(self, key!("code"), code.into(), Attributes::DEFAULT);
        self.throw(error.into())
    }

    #[cold]
    pub fn not_a_function<T>(&mut self, value: Value) -> JsResult<T> {
        self.type_error(format_args!("{:#} is not a function", describe(value)))
    }

    #[cold]
    pub fn not_a_constructor<T>(&mut self, value: Value) -> JsResult<T> {
        self.type_error(format_args!("{} is not a constructor", describe(value)))
    }

    #[cold]
    pub fn incompatible_receiver<T>(&mut self, method: &str, receiver: Value) -> JsResult<T> {
        self.type_error(format_args!("Method {method} called on incompatible receiver {}", describe(receiver)))
    }

    #[cold]
    pub fn stack_overflow<T>(&mut self) -> JsResult<T> {
        self.range_error("Maximum call stack size exceeded")
    }
}
