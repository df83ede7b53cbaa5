//! The objects that `Error.prepareStackTrace` is given.
//!
//! A frame keeps neither its receiver nor its closure, so every frame answers as V8's do for strict code.

use std::hash::{DefaultHasher, Hash, Hasher};

use ingot_abi::trace::Position;

use super::frames::Frame;
use crate::error;
use crate::prelude::*;

pub(super) const SEPARATOR: &str = "\n    at ";

object_class! {
    struct CallSite { function: u64, line: u32, column: u32, is_constructor: u32, is_async: u32 } as Class::new("Object");
}

/// What `Error.prepareStackTrace` is at the start. A replacement may call it.
pub static PREPARE_STACK_TRACE: Intrinsic =
    Intrinsic::function(NativeCode::new("ErrorPrepareStackTrace", 2, prepare), &[]);

static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("CallSite", 0, |cx, _, _| cx.type_error("Not supported"), &PROTOTYPE, &[]);

macro_rules! methods {
    ($($name:literal => $answer:expr,)*) => {
        static PROTOTYPE: Intrinsic = Intrinsic::object(&[
            Builtin::object("constructor", &CONSTRUCTOR),
            $(Builtin::method($name, 0, |cx, this, _| answer(cx, this, $name, $answer)).with(Attributes::empty()),)*
        ]);
    };
}
methods! {
    "getColumnNumber" => |_, frame| frame.position.column.into(),
    "getEnclosingColumnNumber" => |_, frame| frame.origin().position.column.into(),
    "getEnclosingLineNumber" => |_, frame| frame.origin().position.line.into(),
    "getEvalOrigin" => |_, _| Value::UNDEFINED,
    "getFileName" => |cx, frame| text(cx, frame.file()),
    "getFunction" => |_, _| Value::UNDEFINED,
    "getFunctionName" => function_name,
    "getLineNumber" => |_, frame| frame.position.line.into(),
    "getMethodName" => |cx, frame| text(cx, method(frame).map_or("", |(_, name)| name)),
    "getPosition" => |_, frame| frame.line().map_or(0, |(_, before)| before + frame.position.column as usize - 1).into(),
    "getPromiseIndex" => |_, _| Value::NULL,
    "getScriptNameOrSourceURL" => |cx, frame| text(cx, frame.file()),
    "getScriptHash" => script_hash,
    "getThis" => |_, _| Value::UNDEFINED,
    "getTypeName" => |cx, frame| text(cx, method(frame).map_or("", |(owner, _)| owner)),
    "isAsync" => |_, frame| frame.is_async.into(),
    "isConstructor" => |_, frame| frame.is_constructor.into(),
    "isEval" => |_, _| Value::FALSE,
    "isNative" => |_, _| Value::FALSE,
    "isPromiseAll" => |_, _| Value::FALSE,
    "isToplevel" => |_, frame| (!frame.is_constructor && method(frame).is_none()).into(),
    "toString" => |cx, frame| text(cx, &frame.to_string()),
}

pub(super) fn new(cx: &mut Context, Frame { function, position, is_constructor, is_async }: Frame) -> Value {
    let prototype = PROTOTYPE.get(cx);
    CallSite::create(
        cx,
        prototype,
        function.into(),
        position.line,
        position.column,
        is_constructor.into(),
        is_async.into(),
    )
    .into()
}

#[inline(never)]
fn answer(cx: &mut Context, this: Value, name: &str, answer: fn(&mut Context, Frame) -> Value) -> JsResult {
    let site = this.receiver::<CallSite>(cx, name)?;
    let position = Position { line: site.line(), column: site.column() };
    let (is_constructor, is_async) = (site.is_constructor() != 0, site.is_async() != 0);
    Ok(answer(cx, Frame { function: site.function() as u32, position, is_constructor, is_async }))
}

/// `null` for no text.
fn text(cx: &mut Context, text: &str) -> Value {
    if text.is_empty() { Value::NULL } else { JsString::new(cx, text).into() }
}

/// The owner and the name of a method.
fn method(frame: Frame) -> Option<(&'static str, &'static str)> {
    let (owner, name) = frame.label().rsplit_once('.').filter(|_| !frame.is_constructor)?;
    Some((owner, if name == "<anonymous>" { "" } else { name }))
}

fn function_name(cx: &mut Context, frame: Frame) -> Value {
    let name = frame.name();
    text(cx, if name.is_empty() && !frame.label().ends_with('>') { frame.label() } else { &name })
}

/// It tells scripts apart as V8's does, but is no SHA-256, which every executable would have to carry.
fn script_hash(cx: &mut Context, frame: Frame) -> Value {
    let mut hasher = DefaultHasher::new();
    (frame.file(), frame.source_text()).hash(&mut hasher);
    text(cx, &format!("{:064x}", hasher.finish()))
}

fn prepare(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let object = args.get(0).to_object(cx)?;
    let mut stack = error::to_string(cx, object)?;
    for &site in args.get(1).to_object(cx)?.list_from_array_like(cx)?.iter() {
        let (separator, line) = (JsString::new(cx, SEPARATOR), site.to_string(cx)?);
        stack = stack.concat(cx, separator)?.concat(cx, line)?;
    }
    Ok(stack.into())
}
