//! The compression behind `node:zlib`. `ingot:zlib` drives any codec, and the two modules for Brotli only make one each.

use ingot_builtins::handle;
use ingot_compression::{Codec, Failure, Progress, brotli, crc32, deflate, drive};
use ingot_core::error::ERROR_PROTOTYPE;
use ingot_core::intrinsics::MODULES;
use ingot_core::prelude::*;
use ingot_node_buffer::{Bytes, Encoding, new_buffer, with_data};

#[unsafe(export_name = "ingot_part_zlib")]
static ZLIB_PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:zlib", &ZLIB)])] };

#[unsafe(export_name = "ingot_part_brotli")]
static BROTLI_PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:brotli", &BROTLI)])] };

#[unsafe(export_name = "ingot_part_brotli_decoder")]
static DECODER_PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:brotli-decoder", &DECODER)])] };

static ZLIB: Intrinsic = Intrinsic::object(&[
    Builtin::method("newDeflater", 5, new_deflater).enumerable(),
    Builtin::method("newInflater", 3, new_inflater).enumerable(),
    Builtin::method("run", 4, run).enumerable(),
    Builtin::method("setLevel", 2, |cx, _, args| {
        let level = args.get(1).to_int32(cx)?;
        handle::with(cx, args.get(0), |_, codec: &mut Box<dyn Codec>| Ok(codec.set_level(level).into()))
    })
    .enumerable(),
    Builtin::method("release", 1, |cx, _, args| {
        handle::with(cx, args.get(0), |_, codec: &mut Box<dyn Codec>| {
            *codec = Box::new(Released);
            Ok(Value::UNDEFINED)
        })
    })
    .enumerable(),
    Builtin::method("crc32", 2, |cx, _, args| {
        let start = args.get(1).to_uint32(cx)?;
        with_data(cx, args.get(0), Encoding::Utf8, "data", |_, bytes| crc32(start, bytes).into())
    })
    .enumerable(),
]);

static BROTLI: Intrinsic = Intrinsic::object(&[Builtin::method("newEncoder", 1, new_encoder).enumerable()]);

/// `fetch` needs it without the encoder, which is several times as large.
static DECODER: Intrinsic =
    Intrinsic::object(&[
        Builtin::method("newDecoder", 0, |cx, _, _| Ok(handle::new(cx, brotli::decoder()))).enumerable()
    ]);

/// Takes the place of a codec that has done its work. One holds hundreds of kilobytes, which the next can use while they
/// are in the processor's cache.
struct Released;

impl Codec for Released {
    fn step(&mut self, _: &[u8], _: &mut [u8], _: i32) -> Result<Progress, Failure> {
        Ok(Progress { is_ended: true, ..Progress::default() })
    }
}

fn throw<T>(cx: &mut Context, failure: &Failure) -> JsResult<T> {
    let (error, code) = (cx.new_error(&ERROR_PROTOTYPE, &failure.message), JsString::new(cx, &failure.code));
    error.put(cx, key!("errno"), Value::smi(failure.errno), Attributes::DEFAULT);
    error.put(cx, key!("code"), code.into(), Attributes::DEFAULT);
    cx.throw(error.into())
}

fn dictionary(value: Value) -> Option<Vec<u8>> {
    Bytes::of(value).map(|bytes| bytes.read(<[u8]>::to_vec)).filter(|bytes| !bytes.is_empty())
}

/// `newDeflater(windowBits, level, memLevel, strategy, dictionary)`, whose ranges the library has checked.
fn new_deflater(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let [window_bits, level, mem_level, strategy] =
        [0, 1, 2, 3].map(|index| args.get(index).as_integer().unwrap_or(0) as i32);
    Ok(handle::new(cx, deflate::deflater(window_bits, level, mem_level, strategy, dictionary(args.get(4)))))
}

/// `newInflater(windowBits, dictionary)`
fn new_inflater(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let codec = deflate::inflater(args.get(0).to_int32(cx)?, dictionary(args.get(1)));
    Ok(handle::new(cx, codec))
}

/// `newEncoder(parameters)`, with the values under their numbers.
fn new_encoder(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let mut values = [None; brotli::PARAMETER_COUNT];
    for (number, value) in (0..).zip(&mut values) {
        *value =
            args.get(0).get(cx, PropertyKey::index(number))?.defined().map(|value| value.to_uint32(cx)).transpose()?;
    }
    let codec = brotli::encoder(values).or_else(|failure| throw(cx, &failure))?;
    Ok(handle::new(cx, codec))
}

/// `run(codec, input, flush, limit)`: works until it can do no more, or has made `limit` bytes.
fn run(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (flush, limit) = (args.get(2).to_int32(cx)?, args.get(3).to_length(cx)? as usize);
    let mut output = Vec::new();
    let outcome = handle::with(cx, args.get(0), |cx, codec: &mut Box<dyn Codec>| {
        with_data(cx, args.get(1), Encoding::Utf8, "input", |_, input| {
            drive(&mut **codec, input, &mut output, flush, limit)
        })
    })?;
    let total = outcome.or_else(|failure| throw(cx, &failure))?;
    let values = [new_buffer(cx, &output[..total.produced])?, total.consumed.into(), total.is_ended.into()];
    Ok(JsObject::from_properties(cx, &[key!("output"), key!("consumed"), key!("isEnded")], &values).into())
}
