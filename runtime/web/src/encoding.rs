//! `TextEncoder` and `TextDecoder`.

use std::cell::RefCell;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, mem};
use ingot_buffers::{Bytes, JsTypedArray};
use ingot_builtins::inspect::inspect;
use ingot_builtins::invalid_argument;
use ingot_core::abi::shape::ScalarKind;
use ingot_core::error::{RANGE_ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use ingot_core::foreign::Foreign;
use ingot_core::prelude::*;
use ingot_node_buffer::Encoding::{Latin1, Utf8};

use crate::interface::{
    attribute, constructor_name, new_instance, option, prototype, receiver, show, show_options, snapshot, text, to_text,
};

object_class! {
    struct TextEncoder {} as Class::new("TextEncoder");
    struct TextDecoder { state: Gc<Foreign> } as Class::new("TextDecoder");
}

pub static ENCODER: Intrinsic = Intrinsic::constructor("TextEncoder", 0, construct_encoder, &ENCODER_PROTOTYPE, &[]);

static ENCODER_PROTOTYPE: Intrinsic = prototype!(
    show_encoder,
    &[
        Builtin::object("constructor", &ENCODER),
        attribute!("encoding", |_, _this: TextEncoder| string!("utf-8")),
        Builtin::method("encode", 0, encode).enumerable(),
        Builtin::method("encodeInto", 2, encode_into).enumerable(),
        Builtin::tag("TextEncoder"),
    ]
);

fn construct_encoder(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = new_instance(cx, args, "TextEncoder", &ENCODER_PROTOTYPE)?;
    Ok(TextEncoder::create(cx, prototype).into())
}

/// Node leaves out the name of this class.
fn show_encoder(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (options, contents) = (show_options(cx, args)?, snapshot(cx, this, &["encoding"])?);
    let shown = if options.depth < 0 {
        format!("{} {{}}", constructor_name(cx, this)?)
    } else {
        inspect(cx, contents, options)?
    };
    Ok(text(cx, &shown))
}

fn encode(cx: &mut Context, this: Value, args: Args) -> JsResult {
    receiver::<TextEncoder>(cx, this)?;
    let source = args.get(0).defined().map_or(Ok(JsString::empty()), |source| source.to_string(cx))?;
    let length = Utf8.byte_length(source.units());
    let array = JsTypedArray::new(cx, ScalarKind::Uint8, length)?;
    Bytes { window: array.window(), length }.with(|bytes| Utf8.write(source.units(), bytes));
    Ok(array.into())
}

fn encode_into(cx: &mut Context, this: Value, args: Args) -> JsResult {
    receiver::<TextEncoder>(cx, this)?;
    let Some(source) = args.get(0).as_string() else { return invalid_argument(cx, "src", "string", args.get(0)) };
    let Some(target) = JsTypedArray::of(args.get(1)).filter(|array| array.kind() == ScalarKind::Uint8) else {
        return invalid_argument(cx, "dest", "Uint8Array", args.get(1));
    };
    let (read, written) =
        Bytes { window: target.window(), length: target.byte_length() }.with(|bytes| match source.units() {
            Units::Latin1(text) => mem::convert_latin1_to_utf8_partial(text, bytes),
            Units::Utf16(text) => mem::convert_utf16_to_utf8_partial(text, bytes),
        });
    let counts = [read, written].map(|count| Value::integer(count as i64));
    Ok(JsObject::from_properties(cx, &[key!("read"), key!("written")], &counts).into())
}

struct Decoding {
    encoding: &'static Encoding,
    fatal: bool,
    ignore_bom: bool,
    /// The decoder of a stream that has not ended.
    stream: RefCell<Option<Decoder>>,
}

impl Decoding {
    fn name(&self) -> String {
        self.encoding.name().to_ascii_lowercase()
    }

    /// `None` if the bytes are malformed and that is fatal.
    fn decode(&self, bytes: &[u8], is_last: bool) -> Option<Vec<u16>> {
        let mut decoder = self.stream.take().unwrap_or_else(|| match self.ignore_bom {
            true => self.encoding.new_decoder_without_bom_handling(),
            false => self.encoding.new_decoder_with_bom_removal(),
        });
        let mut units = vec![0; decoder.max_utf16_buffer_length(bytes.len())?];
        let written = if self.fatal {
            let (result, _, written) = decoder.decode_to_utf16_without_replacement(bytes, &mut units, is_last);
            (result == DecoderResult::InputEmpty).then_some(written)?
        } else {
            decoder.decode_to_utf16(bytes, &mut units, is_last).2
        };
        units.truncate(written);
        self.stream.replace((!is_last).then_some(decoder));
        Some(units)
    }
}

pub static DECODER: Intrinsic = Intrinsic::constructor("TextDecoder", 0, construct_decoder, &DECODER_PROTOTYPE, &[]);

static DECODER_PROTOTYPE: Intrinsic = prototype!(
    |cx, this, args| show(cx, this, args, &["encoding", "fatal", "ignoreBOM"]),
    &[
        Builtin::object("constructor", &DECODER),
        Builtin::method("decode", 0, decode).enumerable(),
        attribute!("encoding", |cx, this: TextDecoder| text(cx, &this.state().share::<Decoding>().name())),
        attribute!("fatal", |_, this: TextDecoder| this.state().share::<Decoding>().fatal),
        attribute!("ignoreBOM", |_, this: TextDecoder| this.state().share::<Decoding>().ignore_bom),
        Builtin::tag("TextDecoder"),
    ]
);

fn construct_decoder(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = new_instance(cx, args, "TextDecoder", &DECODER_PROTOTYPE)?;
    let label = args.get(0).defined().map_or(Ok("utf-8".into()), |label| to_text(cx, label))?;
    let fatal = option(cx, args.get(1), key!("fatal"))?.to_boolean();
    let ignore_bom = option(cx, args.get(1), key!("ignoreBOM"))?.to_boolean();
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        let message = format_args!("The \"{label}\" encoding is not supported");
        return cx.coded_error(&RANGE_ERROR_PROTOTYPE, "ERR_ENCODING_NOT_SUPPORTED", message);
    };
    let state = Foreign::new(cx, Decoding { encoding, fatal, ignore_bom, stream: RefCell::new(None) });
    Ok(TextDecoder::create(cx, prototype, state).into())
}

fn decode(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let decoding = receiver::<TextDecoder>(cx, this)?.state().share::<Decoding>();
    let is_last = !option(cx, args.get(1), key!("stream"))?.to_boolean();
    let is_whole_utf8 = is_last && decoding.encoding == UTF_8 && decoding.stream.borrow().is_none();
    if let Some(bytes) = Bytes::of(args.get(0)).filter(|bytes| is_whole_utf8 && bytes.read(<[u8]>::is_ascii)) {
        return bytes.read(|text| Latin1.decode(cx, text)).map(Value::from);
    }
    let units = match args.get(0).defined().map(Bytes::of) {
        None => decoding.decode(&[], is_last),
        Some(Some(bytes)) => bytes.with(|bytes| decoding.decode(bytes, is_last)),
        Some(None) => {
            let message =
                "The \"list\" argument must be an instance of SharedArrayBuffer, ArrayBuffer or ArrayBufferView.";
            return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_TYPE", message);
        }
    };
    let Some(units) = units else {
        let message = format_args!("The encoded data was not valid for encoding {}", decoding.name());
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_ENCODING_INVALID_ENCODED_DATA", message);
    };
    JsString::check_length(cx, units.len())?;
    Ok(JsString::from_utf16(cx, &units).into())
}
