//! `String` and its prototype.

pub mod html;
pub mod pattern;
pub mod search;
pub mod substitution;
pub mod unicode;

use std::borrow::Cow;

use ingot_core::intrinsics::STRING_PROTOTYPE;
use ingot_core::iteration;
use ingot_core::prelude::*;
use ingot_core::string::block::{self, Block};

use self::unicode::{Case, to_case, to_locale_case};
use crate::{this_primitive, wrap_if_constructing};

pub static STRING: Intrinsic = Intrinsic::constructor(
    "String",
    1,
    construct,
    &STRING_PROTOTYPE,
    &[
        Builtin::method("fromCharCode", 1, from_char_code),
        Builtin::method("fromCodePoint", 1, from_code_point),
        Builtin::method("raw", 1, raw),
    ],
);

static TRIM_START: Intrinsic =
    Intrinsic::function(NativeCode::new("trimStart", 0, |cx, this, _| trim(cx, this, "trimLeft", true, false)), &[]);
static TRIM_END: Intrinsic =
    Intrinsic::function(NativeCode::new("trimEnd", 0, |cx, this, _| trim(cx, this, "trimRight", false, true)), &[]);

pub static METHODS: &[Builtin] = &[
    Builtin::object("constructor", &STRING),
    Builtin::method("at", 1, at),
    Builtin::method("charAt", 1, char_at),
    Builtin::method("charCodeAt", 1, char_code_at),
    Builtin::method("codePointAt", 1, code_point_at),
    Builtin::method("concat", 1, concat),
    Builtin::method("endsWith", 1, ends_with),
    Builtin::method("includes", 1, includes),
    Builtin::method("indexOf", 1, index_of),
    Builtin::method("isWellFormed", 0, unicode::is_well_formed),
    Builtin::method("lastIndexOf", 1, last_index_of),
    Builtin::method("padEnd", 1, |cx, this, args| pad(cx, this, args, false)),
    Builtin::method("padStart", 1, |cx, this, args| pad(cx, this, args, true)),
    Builtin::method("repeat", 1, repeat),
    Builtin::method("replace", 2, pattern::replace),
    Builtin::method("replaceAll", 2, pattern::replace_all),
    Builtin::method("slice", 2, slice),
    Builtin::method("split", 2, pattern::split),
    Builtin::method("substr", 2, substr),
    Builtin::method("substring", 2, substring),
    Builtin::method("startsWith", 1, starts_with),
    Builtin::method("toString", 0, |cx, this, _| value_of(cx, this, "toString")),
    Builtin::method("toWellFormed", 0, unicode::to_well_formed),
    Builtin::method("trim", 0, |cx, this, _| trim(cx, this, "trim", true, true)),
    Builtin::object("trimStart", &TRIM_START),
    Builtin::object("trimLeft", &TRIM_START),
    Builtin::object("trimEnd", &TRIM_END),
    Builtin::object("trimRight", &TRIM_END),
    Builtin::method("toLocaleLowerCase", 0, |cx, this, args| {
        to_locale_case(cx, this, args, "toLocaleLowerCase", Case::Lower)
    }),
    Builtin::method("toLocaleUpperCase", 0, |cx, this, args| {
        to_locale_case(cx, this, args, "toLocaleUpperCase", Case::Upper)
    }),
    Builtin::method("toLowerCase", 0, |cx, this, _| to_case(cx, this, "toLowerCase", Case::Lower)),
    Builtin::method("toUpperCase", 0, |cx, this, _| to_case(cx, this, "toUpperCase", Case::Upper)),
    Builtin::method("valueOf", 0, |cx, this, _| value_of(cx, this, "valueOf")),
    Builtin::method("@@iterator", 0, |cx, this, _| {
        let string = this_string(cx, this, "[Symbol.iterator]")?;
        Ok(iteration::string_iterator(cx, string))
    }),
];

/// `RequireObjectCoercible` for a method of `String.prototype`.
#[inline]
pub fn require_this(cx: &mut Context, this: Value, method: &str) -> JsResult {
    if this.is_nullish() { this.require_coercible(cx, &["String.prototype.", method].concat()) } else { Ok(this) }
}

#[inline]
pub fn this_string(cx: &mut Context, this: Value, method: &str) -> JsResult<JsString> {
    #[cold]
    fn convert(cx: &mut Context, this: Value, method: &str) -> JsResult<JsString> {
        require_this(cx, this, method)?.to_string(cx)
    }
    this.as_string().map_or_else(|| convert(cx, this, method), Ok)
}

pub fn wide(units: Units<'_>) -> Cow<'_, [u16]> {
    match units {
        Units::Utf16(units) => units.into(),
        Units::Latin1(_) => units.iter().collect(),
    }
}

/// ECMA-262 `sec-string-constructor-string-value`
fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let string = match args.first() {
        None => JsString::empty(),
        Some(value) if let (Some(symbol), true) = (value.as_symbol(), args.new_target().is_undefined()) => {
            let description = symbol.description().unwrap_or_else(JsString::empty);
            string!("Symbol(").concat(cx, description)?.concat(cx, JsString::character(b')'))?
        }
        Some(value) => value.to_string(cx)?,
    };
    wrap_if_constructing(cx, string.into(), args, &STRING_PROTOTYPE)
}

fn from_char_code(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let mut units = smallvec::SmallVec::<[u16; 16]>::from_elem(0, args.len());
    for (unit, code) in units.iter_mut().zip(args.iter()) {
        *unit = code.as_smi().map_or_else(|| code.to_uint32(cx), |smi| Ok(smi as u32))? as u16;
    }
    Ok(JsString::from_utf16(cx, &units).into())
}

/// ECMA-262 `sec-string.fromcodepoint`
fn from_code_point(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let mut result = StringBuilder::new();
    for &argument in args.iter() {
        let code = argument.to_number(cx)?;
        if f64::from(code as u32) != code || code as u32 > char::MAX.into() {
            return cx.range_error(format_args!("Invalid code point {}", describe(argument)));
        }
        result.push_code_point(code as u32);
    }
    result.finish(cx).map(Value::from)
}

/// ECMA-262 `sec-string.raw`
fn raw(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let literals = args.get(0).to_object(cx)?.get(cx, key!("raw"))?.to_object(cx)?;
    let mut result = StringBuilder::new();
    for index in 0..literals.length_of_array_like(cx)? {
        if index > 0 && index < args.len() as u64 {
            result.push(args.get(index as usize).to_string(cx)?);
        }
        result.push(literals.get(cx, PropertyKey::index(index))?.to_string(cx)?);
        if result.is_too_long() {
            break;
        }
    }
    result.finish(cx).map(Value::from)
}

fn value_of(cx: &mut Context, this: Value, method: &str) -> JsResult {
    this_primitive(cx, this, "String", method, Value::as_string).map(Value::from)
}

/// `ToIntegerOrInfinity`, saturated.
#[inline]
fn integer(cx: &mut Context, value: Value) -> JsResult<i64> {
    value.as_smi().map_or_else(|| Ok(value.to_number(cx)? as i64), |smi| Ok(smi.into()))
}

/// A position clamped to `0..=length`, or `default` for `undefined`.
#[inline]
fn position(cx: &mut Context, value: Value, length: usize, default: usize) -> JsResult<usize> {
    if value.is_undefined() { Ok(default) } else { Ok(integer(cx, value)?.clamp(0, length as i64) as usize) }
}

/// The receiver, and the first argument if it is an index in that.
#[inline]
fn string_and_index(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<(JsString, Option<usize>)> {
    let string = this_string(cx, this, method)?;
    Ok((string, usize::try_from(integer(cx, args.get(0))?).ok().filter(|&index| index < string.len())))
}

fn at(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let string = this_string(cx, this, "at")?;
    let relative = integer(cx, args.get(0))?;
    let index = usize::try_from(if relative < 0 { relative + string.len() as i64 } else { relative }).ok();
    Ok(index.and_then(|index| string.char_at(cx, index)).map_or(Value::UNDEFINED, Value::from))
}

fn char_at(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (string, index) = string_and_index(cx, this, args, "charAt")?;
    Ok(index.and_then(|index| string.char_at(cx, index)).unwrap_or_else(JsString::empty).into())
}

fn char_code_at(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (string, index) = string_and_index(cx, this, args, "charCodeAt")?;
    Ok(index.map_or(Value::NAN, |index| Value::smi(string.inline_units().at(index).into())))
}

fn code_point_at(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (string, index) = string_and_index(cx, this, args, "codePointAt")?;
    Ok(index.map_or(Value::UNDEFINED, |index| Value::smi(string.units().code_point_at(index).0 as i32)))
}

fn concat(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let mut result = this_string(cx, this, "concat")?;
    for argument in args.iter() {
        let next = argument.to_string(cx)?;
        result = result.concat(cx, next)?;
    }
    Ok(result.into())
}

/// The receiver, and a first argument that must not be a regular expression.
#[inline(always)]
fn text_and_needle(cx: &mut Context, this: Value, args: Args, method: &str) -> JsResult<(JsString, JsString)> {
    #[cold]
    fn convert(cx: &mut Context, needle: Value, method: &str) -> JsResult<JsString> {
        if pattern::is_regexp(cx, needle)? {
            let problem = "must not be a regular expression";
            return cx.type_error(format_args!("First argument to String.prototype.{method} {problem}"));
        }
        needle.to_string(cx)
    }
    let text = this_string(cx, this, method)?;
    Ok((text, args.get(0).as_string().map_or_else(|| convert(cx, args.get(0), method), Ok)?))
}

fn starts_with(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (text, needle) = text_and_needle(cx, this, args, "startsWith")?;
    Ok(has_at(text, needle, position(cx, args.get(1), text.len(), 0)?).into())
}

fn ends_with(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (text, needle) = text_and_needle(cx, this, args, "endsWith")?;
    let start = position(cx, args.get(1), text.len(), text.len())?.checked_sub(needle.len());
    Ok(start.is_some_and(|start| has_at(text, needle, start)).into())
}

#[inline(never)]
fn has_at(text: JsString, needle: JsString, at: usize) -> bool {
    search::occurs_at(text.inline_units(), needle.inline_units(), at)
}

#[inline(never)]
fn find(text: JsString, needle: JsString, from: usize) -> Option<usize> {
    search::find(text.inline_units(), needle.inline_units(), from)
}

fn includes(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (text, needle) = text_and_needle(cx, this, args, "includes")?;
    Ok(find(text, needle, position(cx, args.get(1), text.len(), 0)?).is_some().into())
}

fn index_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (text, needle) = (this_string(cx, this, "indexOf")?, args.get(0).to_string(cx)?);
    let from = position(cx, args.get(1), text.len(), 0)?;
    Ok(find(text, needle, from).map_or(Value::smi(-1), |at| Value::smi(at as i32)))
}

fn last_index_of(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (text, needle) = (this_string(cx, this, "lastIndexOf")?, args.get(0).to_string(cx)?);
    let from = args.get(1).to_number(cx)?;
    let from = if from.is_nan() { usize::MAX } else { from as usize };
    Ok(search::find_last(text.units(), needle.units(), from).map_or(Value::smi(-1), Value::from))
}

/// A string of `length` units: `text` at `offset`, and `filler` repeated in the rest, which is on one side.
fn fill(cx: &mut Context, length: usize, text: Units, offset: usize, filler: Units) -> JsResult {
    fn write<U: Copy>(target: &mut [U], text: Units, offset: usize, filler: Units, copy: fn(Units, &mut [U])) {
        copy(text, &mut target[offset..][..text.len()]);
        let rest = if offset == 0 { &mut target[text.len()..] } else { &mut target[..offset] };
        let mut done = filler.len().min(rest.len());
        copy(filler.slice(0..done), &mut rest[..done]);
        if done == 1 {
            return rest.fill(rest[0]);
        }
        while done < rest.len() {
            let count = done.min(rest.len() - done);
            rest.copy_within(..count, done);
            done += count;
        }
    }
    JsString::check_length(cx, length)?;
    if let (Units::Latin1(text), Units::Latin1(&[byte])) = (text, filler) {
        let write = |target: &mut [u8]| {
            let pad = |rest: &mut [u8], count: usize| match rest.first_chunk_mut() {
                Some(block) if count <= Block::LENGTH => *block = [byte; Block::LENGTH],
                _ => rest[..count].fill(byte),
            };
            pad(target, offset);
            block::copy(text, &mut target[offset..]);
            pad(&mut target[offset + text.len()..], length - offset - text.len());
        };
        return Ok(JsString::fill_latin1_loosely(cx, length, write).into());
    }
    let string = if text.fits_latin1() && filler.fits_latin1() {
        JsString::fill_latin1(cx, length, |target| {
            write(target, text, offset, filler, |from, to| from.copy_to_latin1(to))
        })
    } else {
        JsString::fill_utf16(cx, length, |target| {
            write(target, text, offset, filler, |from, to| from.copy_to_utf16(to))
        })
    };
    Ok(string.into())
}

/// ECMA-262 `sec-stringpaddingbuiltinsimpl`
fn pad(cx: &mut Context, this: Value, args: Args, at_start: bool) -> JsResult {
    let string = this_string(cx, this, if at_start { "padStart" } else { "padEnd" })?;
    let length = args.get(0).to_length(cx)? as usize;
    if length <= string.len() {
        return Ok(string.into());
    }
    let filler = args.get(1).defined().map_or(Ok(JsString::character(b' ')), |filler| filler.to_string(cx))?;
    if filler.is_empty() {
        return Ok(string.into());
    }
    fill(cx, length, string.units(), if at_start { length - string.len() } else { 0 }, filler.units())
}

fn repeat(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let string = this_string(cx, this, "repeat")?;
    let count = args.get(0).to_integer_or_infinity(cx)?;
    if count < 0.0 || count == f64::INFINITY {
        return cx.range_error(format_args!("Invalid count value: {}", describe(args.get(0))));
    }
    match string.len().saturating_mul(count as usize) {
        0 => Ok(JsString::empty().into()),
        length if length == string.len() => Ok(string.into()),
        length => fill(cx, length, Units::Latin1(b""), 0, string.units()),
    }
}

fn slice(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let string = this_string(cx, this, "slice")?;
    let length = string.len() as u64;
    let start = args.get(0).to_relative_index(cx, length, 0)? as usize;
    let end = args.get(1).to_relative_index(cx, length, length)? as usize;
    Ok(string.slice(cx, start..end.max(start)).into())
}

fn substr(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let string = this_string(cx, this, "substr")?;
    let start = args.get(0).to_relative_index(cx, string.len() as u64, 0)? as usize;
    let count = position(cx, args.get(1), string.len() - start, string.len() - start)?;
    Ok(string.slice(cx, start..start + count).into())
}

fn substring(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let string = this_string(cx, this, "substring")?;
    let start = position(cx, args.get(0), string.len(), 0)?;
    let end = position(cx, args.get(1), string.len(), string.len())?;
    Ok(string.slice(cx, start.min(end)..start.max(end)).into())
}

fn trim(cx: &mut Context, this: Value, method: &str, at_start: bool, at_end: bool) -> JsResult {
    let string = this_string(cx, this, method)?;
    let whole = string.inline_units();
    let head = if at_end { whole.trim_end() } else { whole };
    let kept = if at_start { head.trim_start() } else { head };
    Ok(string.slice(cx, head.len() - kept.len()..head.len()).into())
}
