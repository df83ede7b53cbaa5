//! The compression behind `node:zlib`. `ingot:zlib` drives any codec, and `ingot:brotli` only makes two more.

mod brotli;
mod deflate;

use ingot_builtins::handle;
use ingot_core::error::ERROR_PROTOTYPE;
use ingot_core::intrinsics::MODULES;
use ingot_core::prelude::*;
use ingot_node_buffer::{Encoding, new_buffer, with_data};

#[unsafe(export_name = "ingot_part_zlib")]
static ZLIB_PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:zlib", &ZLIB)])] };

#[unsafe(export_name = "ingot_part_brotli")]
static BROTLI_PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:brotli", &BROTLI)])] };

static ZLIB: Intrinsic = Intrinsic::object(&[
    Builtin::method("newDeflater", 5, deflate::new_deflater).enumerable(),
    Builtin::method("newInflater", 3, deflate::new_inflater).enumerable(),
    Builtin::method("run", 4, run).enumerable(),
    Builtin::method("setLevel", 2, |cx, _, args| {
        let level = args.get(1).to_int32(cx)?;
        handle::with(cx, args.get(0), |_, codec: &mut Box<dyn Codec>| Ok(codec.set_level(level).into()))
    })
    .enumerable(),
    Builtin::method("crc32", 2, |cx, _, args| {
        let start = args.get(1).to_uint32(cx)?;
        with_data(cx, args.get(0), Encoding::Utf8, "data", |_, bytes| zlib_rs::crc32::crc32(start, bytes).into())
    })
    .enumerable(),
]);

static BROTLI: Intrinsic = Intrinsic::object(&[
    Builtin::method("newEncoder", 1, brotli::new_encoder).enumerable(),
    Builtin::method("newDecoder", 0, brotli::new_decoder).enumerable(),
]);

trait Codec {
    /// Does some of the work. It has done all that it can when it neither takes nor gives a byte.
    fn step(&mut self, input: &[u8], output: &mut [u8], flush: i32) -> Result<Progress, Failure>;

    /// Whether the level has changed.
    fn set_level(&mut self, _level: i32) -> bool {
        false
    }
}

#[derive(Clone, Copy, Default)]
struct Progress {
    consumed: usize,
    produced: usize,
    /// Whether the compressed stream is complete.
    is_ended: bool,
}

struct Failure {
    errno: i32,
    code: String,
    message: &'static str,
}

impl Failure {
    fn new(errno: i32, code: &str, message: &'static str) -> Self {
        Self { errno, code: code.into(), message }
    }

    fn truncated() -> Self {
        Self::new(-5, "Z_BUF_ERROR", "unexpected end of file")
    }

    fn throw<T>(self, cx: &mut Context) -> JsResult<T> {
        let (error, code) = (cx.new_error(&ERROR_PROTOTYPE, &self.message), JsString::new(cx, &self.code));
        error.put(cx, key!("errno"), Value::smi(self.errno), Attributes::DEFAULT);
        error.put(cx, key!("code"), code.into(), Attributes::DEFAULT);
        cx.throw(error.into())
    }
}

fn new_handle(cx: &mut Context, codec: impl Codec + 'static) -> JsResult {
    Ok(handle::new::<Box<dyn Codec>>(cx, Box::new(codec)))
}

/// `run(codec, input, flush, limit)`: works until it can do no more, or has made `limit` bytes.
fn run(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (flush, limit) = (args.get(2).to_int32(cx)?, args.get(3).to_length(cx)? as usize);
    let mut output = Vec::new();
    let outcome = handle::with(cx, args.get(0), |cx, codec: &mut Box<dyn Codec>| {
        with_data(cx, args.get(1), Encoding::Utf8, "input", |_, input| drive(&mut **codec, input, &mut output, flush, limit))
    })?;
    let total = outcome.or_else(|failure| failure.throw(cx))?;
    let values = [new_buffer(cx, &output[..total.produced])?, total.consumed.into(), total.is_ended.into()];
    Ok(JsObject::from_properties(cx, &[key!("output"), key!("consumed"), key!("isEnded")], &values).into())
}

fn drive(codec: &mut dyn Codec, input: &[u8], output: &mut Vec<u8>, flush: i32, limit: usize) -> Result<Progress, Failure> {
    let mut total = Progress::default();
    while total.produced < limit {
        if total.produced == output.len() {
            output.resize((2 * output.len()).max(16 << 10).min(limit), 0);
        }
        let step = codec.step(&input[total.consumed..], &mut output[total.produced..], flush)?;
        (total.consumed, total.produced) = (total.consumed + step.consumed, total.produced + step.produced);
        total.is_ended = step.is_ended;
        if step.consumed + step.produced == 0 {
            break;
        }
    }
    Ok(total)
}
