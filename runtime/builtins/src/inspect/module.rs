//! `ingot:inspect`: the inspector and the wording of errors, for the library.

use ingot_core::error::{
    ERROR_PROTOTYPE, RANGE_ERROR_PROTOTYPE, SYNTAX_ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE, URI_ERROR_PROTOTYPE,
};
use ingot_core::function::NativeFn;
use ingot_core::prelude::*;

use super::argument_errors::{invalid_argument, range_message, received, type_message};
use super::options::defaults_object;
use super::text::Style;
use super::{Options, custom_symbol, display_width, format, inspect};

const fn method(name: &'static str, length: u16, function: NativeFn) -> Builtin {
    Builtin::native(NativeCode::new(name, length, function)).enumerable()
}

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::object("inspect", &INSPECT).enumerable(),
    method("format", 0, |cx, _, args| format_with(cx, Value::UNDEFINED, &args)),
    method("formatWithOptions", 1, |cx, _, args| match args.get(0) {
        options if options.is_object() => format_with(cx, options, args.from(1)),
        other => invalid_argument(cx, "inspectOptions", "object", other),
    }),
    method("displayWidth", 1, |cx, _, args| Ok(display_width(&text(cx, args.get(0))?).into())),
    method("newCodedError", 3, new_coded_error),
    method("describeReceived", 1, |cx, _, args| received(cx, args.get(0)).map(|text| string(cx, &text))),
    method("typeMessage", 3, |cx, _, args| {
        let (name, expected) = (text(cx, args.get(0))?, text(cx, args.get(1))?);
        type_message(cx, &name, &expected, args.get(2)).map(|text| string(cx, &text))
    }),
    method("rangeMessage", 3, |cx, _, args| {
        let (name, range) = (text(cx, args.get(0))?, text(cx, args.get(1))?);
        range_message(cx, &name, &range, args.get(2)).map(|text| string(cx, &text))
    }),
]);

pub(super) static INSPECT: Intrinsic = Intrinsic::function(
    NativeCode::new("inspect", 2, inspect_with_arguments),
    &[
        Builtin::computed("custom", |cx| custom_symbol(cx).into()).enumerable(),
        Builtin::accessor("defaultOptions", |cx, _, _| Ok(defaults_object(cx).into()), set_defaults),
    ],
);

pub(super) static STYLIZE_PLAINLY: NativeCode = NativeCode::new("stylizeNoColor", 2, |_, _, args| Ok(args.get(0)));

pub(super) static STYLIZE: NativeCode = NativeCode::new("stylizeWithColor", 2, |cx, _, args| {
    let Some(style) = Style::named(&text(cx, args.get(1))?) else { return Ok(args.get(0)) };
    let painted = style.paint(true, &text(cx, args.get(0))?);
    Ok(string(cx, &painted))
});

fn text(cx: &mut Context, value: Value) -> JsResult<String> {
    Ok(value.to_string(cx)?.to_string())
}

fn string(cx: &mut Context, text: &str) -> Value {
    JsString::new(cx, text).into()
}

/// `newCodedError(className, code, message)`
fn new_coded_error(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = match &*text(cx, args.get(0))? {
        "TypeError" => &TYPE_ERROR_PROTOTYPE,
        "RangeError" => &RANGE_ERROR_PROTOTYPE,
        "SyntaxError" => &SYNTAX_ERROR_PROTOTYPE,
        "URIError" => &URI_ERROR_PROTOTYPE,
        _ => &ERROR_PROTOTYPE,
    };
    let (code, message) = (text(cx, args.get(1))?, text(cx, args.get(2))?);
    let thrown = cx.coded_error(prototype, &code, message);
    Ok(cx.settle(thrown).unwrap_or_else(|error| error))
}

fn format_with(cx: &mut Context, options: Value, values: &[Value]) -> JsResult {
    let options = Options::default().with_program_defaults(cx)?.updated_from(cx, options)?;
    format(cx, values, options).map(|text| string(cx, &text))
}

/// Besides `(value, options)` there is the older form `(value, showHidden, depth, colors)`.
fn inspect_with_arguments(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let mut options = Options::default().with_program_defaults(cx)?;
    options.hidden = args.get(1).as_boolean().unwrap_or(options.hidden);
    options.colors = args.get(3).defined().map_or(options.colors, Value::to_boolean);
    if let Some(depth) = args.get(2).defined() {
        options.depth = if depth.is_null() { i64::MAX } else { depth.to_number(cx)? as i64 };
    }
    let options = options.updated_from(cx, args.get(1))?;
    inspect(cx, args.get(0), options).map(|text| string(cx, &text))
}

fn set_defaults(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if !args.get(0).is_object() {
        return invalid_argument(cx, "options", "object", args.get(0));
    }
    let options = Options::default().with_program_defaults(cx)?.updated_from(cx, args.get(0))?;
    let defaults = defaults_object(cx);
    options.write_to(cx, defaults);
    Ok(Value::UNDEFINED)
}
