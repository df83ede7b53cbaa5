//! The constructors of errors, and `Error.prototype`.

pub use ingot_core::error::to_string;
use ingot_core::error::{self, *};
use ingot_core::prelude::*;
use ingot_core::trace;

pub static ERROR: Intrinsic = Intrinsic::constructor(
    "Error",
    1,
    |cx, _, args| construct(cx, &ERROR_PROTOTYPE, args),
    &ERROR_PROTOTYPE,
    &[
        Builtin::method("captureStackTrace", 2, capture_stack_trace),
        Builtin::object("prepareStackTrace", &trace::PREPARE_STACK_TRACE),
        Builtin::method("isError", 1, |_, _, args| Ok(is_error(args.get(0)).into())),
        Builtin::constant("stackTraceLimit", 10.0).with(Attributes::DEFAULT),
    ],
);

pub static METHODS: &[Builtin] = &[
    Builtin::object("constructor", &ERROR),
    Builtin::method("toString", 0, |cx, this, _| match this.as_object() {
        Some(error) => to_string(cx, error).map(Value::from),
        None => cx.incompatible_receiver("Error.prototype.toString", this),
    }),
];

macro_rules! native_errors {
    ($($name:ident = $text:literal / $length:literal, $prototype:ident, $construct:ident;)*) => {
        $(pub static $name: Intrinsic =
            Intrinsic::constructor($text, $length, |cx, _, args| $construct(cx, &$prototype, args), &$prototype, &[])
                .inherits(&ERROR);)*

        pub static GLOBALS: &[Builtin] = &[Builtin::object("Error", &ERROR), $(Builtin::object($text, &$name)),*];
    };
}
native_errors! {
    AGGREGATE_ERROR = "AggregateError" / 2, AGGREGATE_ERROR_PROTOTYPE, construct_aggregate;
    EVAL_ERROR = "EvalError" / 1, EVAL_ERROR_PROTOTYPE, construct;
    RANGE_ERROR = "RangeError" / 1, RANGE_ERROR_PROTOTYPE, construct;
    REFERENCE_ERROR = "ReferenceError" / 1, REFERENCE_ERROR_PROTOTYPE, construct;
    SUPPRESSED_ERROR = "SuppressedError" / 3, SUPPRESSED_ERROR_PROTOTYPE, construct_suppressed;
    SYNTAX_ERROR = "SyntaxError" / 1, SYNTAX_ERROR_PROTOTYPE, construct;
    TYPE_ERROR = "TypeError" / 1, TYPE_ERROR_PROTOTYPE, construct;
    URI_ERROR = "URIError" / 1, URI_ERROR_PROTOTYPE, construct;
}

pub fn is_error(value: Value) -> bool {
    value.as_object().is_some_and(|object| object.class() == &error::CLASS)
}

fn create(
    cx: &mut Context,
    default: &'static Intrinsic,
    args: Args,
    message: Value,
    options: Value,
) -> JsResult<JsObject> {
    let prototype = default.for_new_target(cx, args.new_target())?;
    let message = message.defined().map(|message| message.to_string(cx)).transpose()?;
    let error = error::construct(cx, prototype, message, args.new_target());
    if let Some(options) = options.as_object()
        && options.has_property(cx, key!("cause"))?
    {
        let cause = options.get(cx, key!("cause"))?;
        error.put(cx, key!("cause"), cause, Attributes::HIDDEN);
    }
    Ok(error)
}

/// ECMA-262 `sec-error-message`
fn construct(cx: &mut Context, prototype: &'static Intrinsic, args: Args) -> JsResult {
    create(cx, prototype, args, args.get(0), args.get(1)).map(Value::from)
}

/// ECMA-262 `sec-aggregate-error`
fn construct_aggregate(cx: &mut Context, prototype: &'static Intrinsic, args: Args) -> JsResult {
    let error = create(cx, prototype, args, args.get(1), args.get(2))?;
    let errors = Iteration::start(cx, args.get(0))?.to_list(cx)?;
    let errors = JsArray::from_values(cx, &errors);
    error.put(cx, key!("errors"), errors.into(), Attributes::HIDDEN);
    Ok(error.into())
}

/// ECMA-262 `sec-suppressederror-constructor`
fn construct_suppressed(cx: &mut Context, prototype: &'static Intrinsic, args: Args) -> JsResult {
    let error = create(cx, prototype, args, args.get(2), Value::UNDEFINED)?;
    error.put(cx, key!("error"), args.get(0), Attributes::HIDDEN);
    error.put(cx, key!("suppressed"), args.get(1), Attributes::HIDDEN);
    Ok(error.into())
}

fn capture_stack_trace(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(object) = args.get(0).as_object() else {
        return cx.type_error(format_args!("Invalid argument {}", describe(args.get(0))));
    };
    trace::capture(cx, object, args.get(1))?;
    Ok(Value::UNDEFINED)
}
