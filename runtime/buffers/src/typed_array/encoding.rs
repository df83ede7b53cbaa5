//! `Uint8Array` to and from base64 and hexadecimal.
//!
//! Decoding must stop at a given size, report how much it read, and keep what came before an error,
//! which the usual crates do not offer.

use ingot_core::abi::shape::ScalarKind;
use ingot_core::prelude::*;

use super::JsTypedArray;

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const BASE64_URL: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
const PADDING: u16 = b'=' as u16;

const BAD_CHARACTER: &str = "Found a character that cannot be part of a valid base64 string.";
const BAD_END: &str = "The base64 input terminates with a single character, excluding padding (=).";
const EXTRA_BITS: &str = "The base64 input terminates with non-zero padding bits.";
const BAD_HEX: &str = "Input string must contain hex characters in even length";

#[derive(Clone, Copy, PartialEq, Eq)]
enum LastChunk {
    Loose,
    Strict,
    StopBeforePartial,
}

#[derive(Default)]
struct Decoded {
    bytes: Vec<u8>,
    /// The code units that `bytes` came from.
    read: usize,
}

/// Appends at most the given number of bytes. An error leaves those before it.
type Decode<'a> = &'a dyn Fn(Units, usize, &mut Decoded) -> Result<(), &'static str>;

fn receiver(cx: &mut Context, this: Value, method: &str) -> JsResult<JsTypedArray> {
    let array = JsTypedArray::of(this).filter(|array| array.kind() == ScalarKind::Uint8);
    array.map_or_else(|| cx.incompatible_receiver(&format!("Uint8Array.prototype.{method}"), this), Ok)
}

fn require_string(cx: &mut Context, value: Value) -> JsResult<JsString> {
    value.as_string().map_or_else(|| cx.type_error("input argument must be a string"), Ok)
}

fn read_option(cx: &mut Context, options: Value, key: PropertyKey) -> JsResult {
    match options.as_object() {
        Some(options) => options.get(cx, key),
        None if options.is_undefined() => Ok(options),
        None => cx.type_error("invalid_argument"),
    }
}

/// The first choice is the default.
fn read_choice<T: Copy>(cx: &mut Context, options: Value, key: PropertyKey, choices: &[(&str, T)]) -> JsResult<T> {
    let value = read_option(cx, options, key)?;
    let is_chosen = |name| value.is_undefined() || value.as_string().is_some_and(|text| text.is(name));
    let choice = choices.iter().find(|(name, _)| is_chosen(name));
    choice.map_or_else(|| cx.type_error(format_args!("invalid option {}", describe(value))), |&(_, choice)| Ok(choice))
}

fn read_alphabet(cx: &mut Context, options: Value) -> JsResult<&'static [u8; 64]> {
    read_choice(cx, options, key!("alphabet"), &[("base64", BASE64), ("base64url", BASE64_URL)])
}

fn base64_decoder(
    cx: &mut Context,
    options: Value,
) -> JsResult<impl Fn(Units, usize, &mut Decoded) -> Result<(), &'static str> + use<>> {
    let alphabet = read_alphabet(cx, options)?;
    let choices = [
        ("loose", LastChunk::Loose),
        ("strict", LastChunk::Strict),
        ("stop-before-partial", LastChunk::StopBeforePartial),
    ];
    let last_chunk = read_choice(cx, options, key!("lastChunkHandling"), &choices)?;
    Ok(move |text: Units, limit, decoded: &mut Decoded| decode_base64(text, alphabet, last_chunk, limit, decoded))
}

pub fn from_base64(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let text = require_string(cx, args.get(0))?;
    let decode = base64_decoder(cx, args.get(1))?;
    create(cx, text, &decode)
}

pub fn from_hex(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let text = require_string(cx, args.get(0))?;
    create(cx, text, &decode_hex)
}

pub fn set_from_base64(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let array = receiver(cx, this, "setFromBase64")?;
    let text = require_string(cx, args.get(0))?;
    let decode = base64_decoder(cx, args.get(1))?;
    overwrite(cx, array, text, "setFromBase64", &decode)
}

pub fn set_from_hex(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let array = receiver(cx, this, "setFromHex")?;
    let text = require_string(cx, args.get(0))?;
    overwrite(cx, array, text, "setFromHex", &decode_hex)
}

fn create(cx: &mut Context, text: JsString, decode: Decode) -> JsResult {
    let mut decoded = Decoded::default();
    decode(text.units(), usize::MAX, &mut decoded).or_else(|message| cx.syntax_error(message))?;
    let array = JsTypedArray::new(cx, ScalarKind::Uint8, decoded.bytes.len())?;
    array.window().with_bytes(0..decoded.bytes.len(), |bytes| bytes.copy_from_slice(&decoded.bytes));
    Ok(array.into())
}

fn overwrite(cx: &mut Context, array: JsTypedArray, text: JsString, method: &str, decode: Decode) -> JsResult {
    let (limit, mut decoded) = (array.require_len(cx, method)?, Decoded::default());
    let outcome = decode(text.units(), limit, &mut decoded);
    array.window().with_bytes(0..decoded.bytes.len(), |bytes| bytes.copy_from_slice(&decoded.bytes));
    outcome.or_else(|message| cx.syntax_error(message))?;
    let counts = [decoded.read.into(), decoded.bytes.len().into()];
    Ok(JsObject::from_properties(cx, &[key!("read"), key!("written")], &counts).into())
}

/// ECMA-262 `sec-frombase64`
fn decode_base64(
    text: Units,
    alphabet: &[u8; 64],
    last_chunk: LastChunk,
    limit: usize,
    out: &mut Decoded,
) -> Result<(), &'static str> {
    let mut digits = [None; 256];
    (0..).zip(alphabet).for_each(|(digit, &character)| digits[usize::from(character)] = Some(digit));
    let is_space = |unit| u8::try_from(unit).is_ok_and(|byte| byte.is_ascii_whitespace());
    let mut units = text.iter().enumerate().filter(|&(_, unit)| !is_space(unit));
    // The digits of the current chunk, from the top of 24 bits.
    let (mut chunk, mut count) = (0u32, 0);
    let padded = loop {
        if out.bytes.len() == limit {
            return Ok(());
        }
        let Some((index, unit)) = units.next() else { break false };
        if unit == PADDING {
            break true;
        }
        let digit: u32 = digits.get(usize::from(unit)).copied().flatten().ok_or(BAD_CHARACTER)?;
        if count > limit - out.bytes.len() {
            return Ok(());
        }
        chunk |= digit << (18 - 6 * count);
        count += 1;
        if count == 4 {
            out.bytes.extend(&chunk.to_be_bytes()[1..]);
            (out.read, chunk, count) = (index + 1, 0, 0);
        }
    };

    let mut rest = units.map(|(_, unit)| unit);
    let complete = match (padded, count) {
        (false, count) => count == 0,
        (true, 0 | 1) => return Err(BAD_END),
        (true, 2) => {
            rest.next().map_or(Ok(false), |unit| if unit == PADDING { Ok(true) } else { Err(BAD_CHARACTER) })?
        }
        (true, _) => true,
    };
    match last_chunk {
        _ if rest.next().is_some() => return Err(BAD_CHARACTER),
        LastChunk::StopBeforePartial if !complete => return Ok(()),
        LastChunk::Strict if !complete => return Err(BAD_END),
        LastChunk::Loose if !complete && (padded || count == 1) => return Err(BAD_END),
        LastChunk::Strict if chunk.to_be_bytes()[count] != 0 => return Err(EXTRA_BITS),
        _ => out.bytes.extend(&chunk.to_be_bytes()[1..count.max(1)]),
    }
    out.read = text.len();
    Ok(())
}

/// ECMA-262 `sec-fromhex`
fn decode_hex(text: Units, limit: usize, out: &mut Decoded) -> Result<(), &'static str> {
    if !text.len().is_multiple_of(2) {
        return Err(BAD_HEX);
    }
    let digit = |index| char::from_u32(text.at(index).into()).and_then(|digit| digit.to_digit(16)).ok_or(BAD_HEX);
    while out.read < text.len() && out.bytes.len() < limit {
        out.bytes.push((digit(out.read)? << 4 | digit(out.read + 1)?) as u8);
        out.read += 2;
    }
    Ok(())
}

/// ECMA-262 `sec-uint8array.prototype.tobase64`
pub fn to_base64(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let array = receiver(cx, this, "toBase64")?;
    let alphabet = read_alphabet(cx, args.get(0))?;
    let omit_padding = read_option(cx, args.get(0), key!("omitPadding"))?.to_boolean();
    let count = array.require_len(cx, "toBase64")?;
    let length = if omit_padding { (4 * count).div_ceil(3) } else { 4 * count.div_ceil(3) };
    encode(cx, array, length, |bytes, text| {
        for (bytes, text) in bytes.chunks(3).zip(text.chunks_mut(4)) {
            let chunk =
                bytes.iter().zip([16, 8, 0]).fold(0, |chunk, (&byte, shift)| chunk | usize::from(byte) << shift);
            for (index, character) in text.iter_mut().enumerate() {
                *character =
                    if index <= bytes.len() { alphabet[chunk >> (18 - 6 * index) & 63] } else { PADDING as u8 };
            }
        }
    })
}

/// ECMA-262 `sec-uint8array.prototype.tohex`
pub fn to_hex(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let array = receiver(cx, this, "toHex")?;
    let length = 2 * array.require_len(cx, "toHex")?;
    encode(cx, array, length, |bytes, text| {
        for (byte, pair) in bytes.iter().zip(text.as_chunks_mut().0) {
            *pair = [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        }
    })
}

fn encode(cx: &mut Context, array: JsTypedArray, length: usize, write: impl FnOnce(&[u8], &mut [u8])) -> JsResult {
    JsString::check_length(cx, length)?;
    Ok(JsString::fill_latin1(cx, length, |text| array.window().with_bytes(0..array.len(), |bytes| write(bytes, text)))
        .into())
}
