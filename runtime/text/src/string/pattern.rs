//! The methods of strings that take a pattern: a string, or an object that does the work itself.

use std::cell::Cell;

use ingot_core::prelude::*;
use ingot_core::string::block::{self, Block, CodeUnit};

use super::require_this;
use super::search::{find, find_all};
use super::substitution::{Replacer, Rewriter, parse_template};

/// The class of `RegExp` objects is told by name, so that a program without any does not link the engine.
pub const REGEXP_CLASS_NAME: &str = "RegExp";

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    Replace,
    ReplaceAll,
    Split,
}

/// Does the work of a method for a pattern, a subject and the other argument, if nothing can tell that the
/// pattern's own method was not called.
pub type Shortcut = fn(&mut Context, Method, Value, JsString, Value) -> Option<JsResult>;

thread_local! {
    /// Set when the first regular expression is made.
    pub static SHORTCUT: Cell<Option<Shortcut>> = const { Cell::new(None) };
}

#[inline]
fn shortcut(cx: &mut Context, method: Method, this: Value, args: Args) -> Option<JsResult> {
    SHORTCUT.get().filter(|_| args.get(0).is_object())?(cx, method, args.get(0), this.as_string()?, args.get(1))
}

/// ECMA-262 `sec-isregexp`
pub fn is_regexp(cx: &mut Context, value: Value) -> JsResult<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    let matcher = object.get(cx, key!(Symbol.match))?;
    Ok(matcher.defined().map_or_else(|| object.class().name == REGEXP_CLASS_NAME, Value::to_boolean))
}

/// Throws if `pattern` is a regular expression without the `g` flag.
pub fn require_global(cx: &mut Context, pattern: Value, method: &str) -> JsResult<()> {
    if is_regexp(cx, pattern)? {
        let flags = pattern.get(cx, key!("flags"))?;
        if !require_this(cx, flags, method)?.to_string(cx)?.units().iter().any(|flag| flag == u16::from(b'g')) {
            return cx.type_error(format_args!("String.prototype.{method} called with a non-global RegExp argument"));
        }
    }
    Ok(())
}

/// Calls the method `key` of `pattern`, if that is an object and has one.
#[inline]
pub fn delegate(cx: &mut Context, pattern: Value, key: PropertyKey, arguments: &[Value]) -> JsResult<Option<Value>> {
    if !pattern.is_object() {
        return Ok(None);
    }
    pattern.get_method(cx, key)?.map(|method| method.call(cx, pattern, arguments)).transpose()
}

/// ECMA-262 `sec-string.prototype.replace`
pub fn replace(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if let Some(result) = shortcut(cx, Method::Replace, this, args) {
        return result;
    }
    require_this(cx, this, "replace")?;
    replace_up_to(cx, this, args, 1)
}

/// ECMA-262 `sec-string.prototype.replaceall`
pub fn replace_all(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if let Some(result) = shortcut(cx, Method::ReplaceAll, this, args) {
        return result;
    }
    require_this(cx, this, "replaceAll")?;
    require_global(cx, args.get(0), "replaceAll")?;
    replace_up_to(cx, this, args, usize::MAX)
}

fn replace_up_to(cx: &mut Context, this: Value, args: Args, limit: usize) -> JsResult {
    if let Some(result) = delegate(cx, args.get(0), key!(Symbol.replace), &[this, args.get(1)])? {
        return Ok(result);
    }
    let (subject, needle) = (this.to_string(cx)?, args.get(0).to_string(cx)?);
    let replacer = Replacer::new(cx, args.get(1))?;
    let mut matches = find_all(subject.units(), needle.units()).take(limit).map(|at| at..at + needle.len()).peekable();
    if matches.peek().is_none() {
        return Ok(subject.into());
    }
    let mut rewriter = Rewriter::new(subject.units());
    match replacer {
        Replacer::Function(function) => matches.try_for_each(|matched| {
            rewriter.call(cx, matched.clone(), function, &[needle.into(), matched.start.into(), subject.into()])
        })?,
        Replacer::Template(template) => {
            let pieces = parse_template(template.units(), 1, false);
            let whole_match = |_: &_| JsResult::Ok(Some(needle.units()));
            matches.try_for_each(|matched| rewriter.substitute(matched, template.units(), &pieces, whole_match))?;
        }
    }
    rewriter.finish(cx)
}

/// The second argument of `split`.
pub fn split_limit(cx: &mut Context, limit: Value) -> JsResult<usize> {
    Ok(limit.defined().map_or(Ok(u32::MAX), |limit| limit.to_uint32(cx))? as usize)
}

/// ECMA-262 `sec-string.prototype.split`
pub fn split(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if let Some(result) = shortcut(cx, Method::Split, this, args) {
        return result;
    }
    require_this(cx, this, "split")?;
    if let Some(result) = delegate(cx, args.get(0), key!(Symbol.split), &[this, args.get(1)])? {
        return Ok(result);
    }
    let (subject, limit) = (this.to_string(cx)?, split_limit(cx, args.get(1))?);
    let separator = args.get(0).to_string(cx)?.units();
    let (text, mut parts) = (subject.units(), List::new());
    if args.get(0).is_undefined() {
        parts.extend(std::iter::once(Value::from(subject)).take(limit));
    } else if separator.is_empty() {
        parts = text.iter().take(limit).map(|unit| Value::from(JsString::from_code_unit(cx, unit))).collect();
    } else if let Units::Latin1(&[separator @ ..=0xFE]) = separator
        && limit > text.len()
    {
        parts = match text {
            Units::Latin1(text) => split_at_unit(cx, subject, text, separator),
            Units::Utf16(text) => split_at_unit(cx, subject, text, separator),
        };
    } else {
        let mut start = 0;
        while parts.len() < limit && start <= text.len() {
            let end = find(text, separator, start).unwrap_or(text.len());
            parts.push(subject.slice(cx, start..end).into());
            start = end + separator.len();
        }
    }
    Ok(JsArray::from_list(cx, parts).into())
}

/// Counting the parts first costs less than growing their list.
fn split_at_unit<U: CodeUnit>(cx: &mut Context, subject: JsString, text: &[U], separator: u8) -> List {
    let occurrences = |chunk: &[U]| U::saturated(chunk).find(separator) & Block::first(chunk.len());
    let separators: u32 = text.chunks(Block::LENGTH).map(|chunk| occurrences(chunk).count_ones()).sum();
    let (mut parts, mut start) = (List::with_capacity(separators as usize + 1), 0);
    for (chunk, offset) in text.chunks(Block::LENGTH).zip((0..).step_by(Block::LENGTH)) {
        for end in block::indexes(occurrences(chunk)).map(|index| offset + index) {
            parts.push(subject.slice(cx, start..end).into());
            start = end + 1;
        }
    }
    parts.push(subject.slice(cx, start..text.len()).into());
    parts
}
