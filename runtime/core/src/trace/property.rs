//! The `stack` property: as in V8, an accessor of the object's own over a hidden slot, which is formatted at the first read.

use std::fmt::Write;

use ingot_abi::Representation;

use super::frames::{self, Frame};
use super::walk::{self, Mark};
use super::{call_site, setting};
use crate::object::ordinary;
use crate::prelude::*;
use crate::{error, function};

cell_type! {
    struct Trace {
        /// An array of marks, or `undefined` if `stackTraceLimit` was no number.
        marks: Value,
        /// The function whose innermost frame is left out with all inside it, or `undefined`.
        skipped: Value,
        /// The value of `stack`, or the hole before it is read or written.
        stack: Value,
        /// The code that follows the name in the first line, or `undefined`.
        code: Value,
        limit: u64,
    }
}

static TRACE: StaticSymbol = StaticSymbol::hidden();
static GET: Intrinsic = Intrinsic::function(NativeCode::new("", 0, get), &[]);
static SET: Intrinsic = Intrinsic::function(NativeCode::new("", 1, set), &[]);

/// Besides its own, a frame can have the marks of its generic entry, of a loop that it has entered, and of an exit.
const MARKS_PER_FRAME: usize = 4;
/// How deep the function that is to be left out is looked for.
const SKIPPED_FRAMES: usize = 16;

/// Gives a new object the stack as it is, less the innermost call of `skipped` and all that this has called.
pub fn install(cx: &mut Context, object: JsObject, skipped: Value) {
    let property = accessor(cx);
    ordinary::put(cx, object, key!("stack"), property);
    let trace = record(cx, skipped);
    object.set_hidden(cx, &TRACE, trace);
}

/// The two properties that [`install`] adds, as they are stored.
pub(crate) fn properties(cx: &mut Context, skipped: Value) -> [((PropertyKey, Attributes), Value); 2] {
    let stack = accessor(cx);
    [
        ((key!("stack"), stack.attributes), stack.to_stored(cx)),
        ((TRACE.key(), Attributes::DEFAULT), record(cx, skipped)),
    ]
}

/// As [`install`], for any object.
pub fn capture(cx: &mut Context, object: JsObject, skipped: Value) -> JsResult<()> {
    let descriptor = accessor(cx).into();
    object.define_property_or_throw(cx, key!("stack"), descriptor)?;
    let trace = record(cx, skipped);
    object.set_hidden(cx, &TRACE, trace);
    Ok(())
}

/// Makes the first line of an error's stack show `code`, as Node's own errors do.
pub(crate) fn show_code(cx: &mut Context, error: JsObject, code: JsString) {
    trace_of(cx, error.into()).inspect(|(_, trace)| trace.set_code(code.into()));
}

/// The name that an error shows: with the code that [`show_code`] has given it, if any.
pub(crate) fn name_with_code(cx: &mut Context, error: JsObject, name: JsString) -> JsString {
    let code = trace_of(cx, error.into())
        .filter(|&(holder, _)| holder == error)
        .and_then(|(_, trace)| trace.code().as_string());
    code.map_or(name, |code| JsString::new(cx, &format!("{name} [{code}]")))
}

fn accessor(cx: &mut Context) -> Property {
    Property::accessor(GET.value(cx), SET.value(cx), Attributes::CONFIGURABLE)
}

fn record(cx: &mut Context, skipped: Value) -> Value {
    let limit = setting(cx, key!("stackTraceLimit")).and_then(Value::as_number).map(|limit| limit as u32);
    let is_compiled =
        function::info_of(skipped).is_some_and(|info| walk::number_of(&cx.program.traces, info).is_some());
    let marks = limit.map_or(Value::UNDEFINED, |limit| {
        // The frame after the last tells whether that one is a constructor's.
        let frames = if limit == 0 { 0 } else { limit as usize + 1 + if is_compiled { SKIPPED_FRAMES } else { 0 } };
        let mut marks = walk::Marks::new();
        walk::marks(cx, frames * MARKS_PER_FRAME, &mut marks);
        JsArray::from_values_as(cx, Representation::Integer, &marks).into()
    });
    let skipped = if is_compiled { skipped } else { Value::UNDEFINED };
    Trace::create(cx, marks, skipped, Value::HOLE, Value::UNDEFINED, limit.unwrap_or(0).into()).into()
}

/// The nearest object on the prototype chain that has a trace.
fn trace_of(cx: &mut Context, receiver: Value) -> Option<(JsObject, Gc<Trace>)> {
    let mut holder = receiver.as_object()?;
    loop {
        if let Some(trace) = holder.get_hidden(cx, &TRACE) {
            return Some((holder, Trace::from_value(trace)?));
        }
        holder = holder.prototype(cx)?;
    }
}

fn frames_of(trace: Gc<Trace>) -> Option<Vec<Frame>> {
    // SAFETY: the array is the one that `record` has made, and no program sees it.
    let mut frames = frames::resolve(trace.marks().as_array()?.values().map(|mark| unsafe { Mark::from_value(mark) }));
    if let Some(skipped) = function::info_of(trace.skipped()) {
        let found = frames.iter().position(|frame| std::ptr::eq(frame.info(), skipped));
        frames.drain(..found.map_or(frames.len(), |index| index + 1));
    }
    frames.truncate(trace.limit() as usize);
    Some(frames)
}

pub(super) fn first_frame(cx: &mut Context, error: Value) -> Option<Frame> {
    frames_of(trace_of(cx, error)?.1)?.first().copied()
}

/// The line of source at the first frame of an error, and the code units before that frame's place in it.
pub fn first_line(cx: &mut Context, error: Value) -> Option<(&'static str, u32)> {
    let frame = first_frame(cx, error)?;
    Some((frame.line()?.0, frame.position.column - 1))
}

fn get(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let Some((holder, trace)) = trace_of(cx, this) else { return Ok(Value::UNDEFINED) };
    if trace.stack().is_hole() {
        let stack = frames_of(trace).map_or(Ok(Value::UNDEFINED), |frames| format(cx, holder, &frames))?;
        trace.set_stack(stack);
    }
    Ok(trace.stack())
}

fn set(cx: &mut Context, this: Value, args: Args) -> JsResult {
    trace_of(cx, this).inspect(|(_, trace)| trace.set_stack(args.get(0)));
    Ok(Value::UNDEFINED)
}

fn format(cx: &mut Context, holder: JsObject, frames: &[Frame]) -> JsResult {
    let prepare = setting(cx, key!("prepareStackTrace"));
    let prepare = prepare.filter(|&prepare| prepare.is_callable() && !call_site::PREPARE_STACK_TRACE.is(cx, prepare));
    if let Some(prepare) = prepare.filter(|_| !cx.traces.is_preparing) {
        let sites: List = frames.iter().map(|&frame| call_site::new(cx, frame)).collect();
        let sites = JsArray::from_values(cx, &sites);
        let this = cx.traces.settings.map_or(Value::UNDEFINED, |error| error.value(cx));
        cx.traces.is_preparing = true;
        let stack = prepare.call(cx, this, &[holder.into(), sites.into()]);
        cx.traces.is_preparing = false;
        return stack;
    }
    let (name, message) = error::name_and_message(cx, holder)?;
    let name = name_with_code(cx, holder, name);
    let lines = frames.iter().fold(String::new(), |mut lines, frame| {
        _ = write!(lines, "{}{frame}", call_site::SEPARATOR);
        lines
    });
    let lines = JsString::new(cx, &lines);
    // The first line of a message near the length limit is the name alone.
    let fits = name.len() + message.len() + lines.len() + 2 <= JsString::MAX_LENGTH;
    let first = if fits { error::join_name_and_message(cx, name, message)? } else { name };
    first.concat(cx, lines).map(Value::from)
}
