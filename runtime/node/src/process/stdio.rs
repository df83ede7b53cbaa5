//! `process.stdout` and `process.stderr`. Both write at once, through the buffer that `console.log` uses.

use ingot_builtins::{console, invalid_argument};
use ingot_core::error::TYPE_ERROR_PROTOTYPE;
use ingot_core::prelude::*;
use ingot_core::{jobs, output};
use rustix::termios;

use super::upgrade::{Upgrade, placeholder};
use crate::bytes::{self, Bytes};
use crate::convert::Descriptor;

macro_rules! streams {
    ($($name:ident = $descriptor:literal, $write:ident;)*) => {$(
        static $write: NativeCode = NativeCode::new("write", 3, |cx, _, args| write_method(cx, $descriptor, args));

        pub static $name: Intrinsic = Intrinsic::custom(create, &[
            Builtin::computed("write", |cx| $write.instantiate(cx, &[]).into()),
            Builtin::constant("fd", $descriptor as f64).with(Attributes::DEFAULT),
            Builtin::computed("isTTY", |_| if output::is_terminal($descriptor) { Value::TRUE } else { Value::UNDEFINED }),
            Builtin::computed("columns", |_| window_size(Descriptor($descriptor))[0]),
            Builtin::computed("rows", |_| window_size(Descriptor($descriptor))[1]),
        ])
        .inherits(placeholder!(Upgrade { target: &$name, file: "internal/process/stdout.ts", then: |_, _| {} }));
    )*};
}
streams! {
    STDOUT = 1, WRITE_STDOUT;
    STDERR = 2, WRITE_STDERR;
}

fn create(cx: &mut Context, prototype: Option<JsObject>) -> JsObject {
    console::set_redirect(redirect);
    JsObject::with_capacity(cx, prototype, 1)
}

/// Hands what the console prints to a `write` that the program has put in place of the original.
fn redirect(cx: &mut Context, descriptor: i32, text: &str) -> JsResult<bool> {
    let (stream, original) = if descriptor == 1 { (&STDOUT, &WRITE_STDOUT) } else { (&STDERR, &WRITE_STDERR) };
    let stream = stream.get(cx);
    let write = stream.get(cx, key!("write"))?;
    if original.is(write) {
        return Ok(false);
    }
    let text = JsString::new(cx, text);
    write.call(cx, stream.into(), &[text.into()]).map(|_| true)
}

pub fn write(cx: &mut Context, descriptor: i32, chunk: Value, encoding: Value) -> JsResult<()> {
    bytes::with(cx, chunk, encoding, if descriptor == 1 { output::write_stdout } else { output::write_stderr })
}

fn write_method(cx: &mut Context, descriptor: i32, args: Args) -> JsResult {
    let chunk = args.get(0);
    if chunk.is_null() {
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
    }
    if !chunk.is_string() && Bytes::of(chunk).is_none() {
        return invalid_argument(cx, "chunk", "string or an instance of Buffer, TypedArray, or DataView", chunk);
    }
    let encoding = Some(args.get(1)).filter(|name| name.is_string() && name.to_boolean()).unwrap_or(Value::UNDEFINED);
    write(cx, descriptor, chunk, encoding)?;
    if let Some(&callback) = args.from(1).iter().find(|argument| argument.is_callable()) {
        let arguments = JsArray::from_values(cx, &[Value::NULL]);
        cx.enqueue_tick(jobs::call_back, callback, arguments.into());
    }
    Ok(Value::TRUE)
}

/// The columns and the rows, which are `undefined` for what is no terminal.
pub fn window_size(terminal: Descriptor) -> [Value; 2] {
    let size = termios::tcgetwinsize(terminal.borrow());
    size.map_or([Value::UNDEFINED; 2], |size| [size.ws_col, size.ws_row].map(|count| Value::smi(count.into())))
}
