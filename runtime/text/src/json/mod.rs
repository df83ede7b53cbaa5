//! `JSON`.

mod error;
mod memory;
mod output;
mod parse;
mod revive;
mod stringify;

use ingot_core::object::IntegrityLevel;
use ingot_core::prelude::*;
use ingot_core::string::block::Block;

pub static JSON: Intrinsic = Intrinsic::object(&[
    Builtin::method("parse", 2, parse),
    Builtin::method("stringify", 3, stringify::stringify),
    Builtin::method("rawJSON", 1, raw_json),
    Builtin::method("isRawJSON", 1, |_, _, args| Ok(args.get(0).as_object().is_some_and(is_raw).into())),
    Builtin::tag("JSON"),
]);

static RAW_JSON: Class = Class::new("RawJSON");

fn is_raw(object: JsObject) -> bool {
    object.class() == &RAW_JSON
}

/// The mask of the quotes, backslashes and control characters, which do not stand for themselves in a string.
#[inline(always)]
fn specials(block: Block) -> u32 {
    block.find(b'"') | block.find(b'\\') | block.at_most(0x1F)
}

/// The key under which a reviver or a replacer sees the whole value.
fn root_key(cx: &mut Context) -> PropertyKey {
    PropertyKey::from_string(cx, JsString::empty())
}

/// ECMA-262 `sec-json.parse`
fn parse(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (text, reviver) = (args.get(0).to_string(cx)?, args.get(1));
    let (value, record) = parse::parse(cx, text, reviver.is_callable())?;
    if record.is_none() {
        return Ok(value);
    }
    let key = root_key(cx);
    let root = JsObject::from_properties(cx, &[key], &[value]);
    revive::internalize(cx, root, key, reviver, record)
}

/// ECMA-262 `sec-json.rawjson`
fn raw_json(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let text = args.get(0).to_string(cx)?;
    let units = text.units();
    if matches!(units.get(0).map(u8::try_from), Some(Ok(b'[' | b'{' | b'\t' | b'\n' | b'\r' | b' '))) {
        return error::throw(cx, units, error::Problem::Unexpected, 0);
    }
    if units.iter().next_back().is_none_or(|last| matches!(last, 0x09 | 0x0A | 0x0D | 0x20)) {
        return cx.syntax_error("Invalid value for JSON.rawJSON");
    }
    parse::parse(cx, text, false)?;
    let object = JsObject::of_class(cx, &RAW_JSON, None, 1);
    object.put(cx, key!("rawJSON"), text.into(), Attributes::DEFAULT);
    object.set_integrity_level(cx, IntegrityLevel::Frozen)?;
    Ok(object.into())
}
