//! `RegExp.prototype[Symbol.split]`.

use ingot_core::prelude::*;

use super::exec::{self, advance, exec, group_text, last_index, set_last_index};
use super::pattern::Pattern;
use super::{FlagsText, REGEXP, RegExpObject, is_pristine, this_object};
use crate::string::pattern::split_limit;

/// ECMA-262 `sec-regexp.prototype-%symbol.split%`
pub fn split(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = this_object(cx, this, "RegExp.prototype.@@split")?;
    let subject = args.get(0).to_string(cx)?;
    if let Some(result) = is_pristine(cx, this).and_then(|regexp| split_pristine(cx, regexp, subject, args.get(1))) {
        return result;
    }
    let parts = split_by_exec(cx, object, subject, args.get(1))?;
    Ok(JsArray::from_values(cx, &parts).into())
}

/// Declines if converting `limit` could change the builtins.
pub fn split_pristine(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString, limit: Value) -> Option<JsResult> {
    (!limit.is_object() && !subject.is_empty()).then(|| split_directly(cx, regexp.pattern(), subject, limit))
}

/// One search stands for the specification's sticky attempts at each position.
fn split_directly(cx: &mut Context, pattern: Gc<Pattern>, subject: JsString, limit: Value) -> JsResult {
    let (limit, mut parts, mut start, mut from) = (split_limit(cx, limit)?, List::new(), 0, 0);
    while parts.len() < limit && from < subject.len() {
        let step = exec::find(cx, pattern, subject, (from, false), |cx, found| {
            let separator = found.range();
            if separator.end == start || separator.start == subject.len() {
                return advance(subject, separator.start, pattern.flags().is_unicode());
            }
            parts.push(subject.slice(cx, start..separator.start).into());
            let groups = (1..found.group_count()).take(limit - parts.len());
            parts.extend(groups.map(|group| group_text(cx, subject, found.group(group))));
            start = separator.end;
            start
        })?;
        from = step.unwrap_or(usize::MAX);
    }
    if parts.len() < limit {
        parts.push(subject.slice(cx, start..subject.len()).into());
    }
    Ok(JsArray::from_list(cx, parts).into())
}

fn split_by_exec(cx: &mut Context, object: JsObject, subject: JsString, limit: Value) -> JsResult<List> {
    let constructor = object.species_constructor(cx, &REGEXP)?;
    let flags = FlagsText::of(cx, object)?;
    let sticky_flags = if flags.has(b'y') { flags.0 } else { flags.0.concat(cx, JsString::character(b'y'))? };
    let splitter = constructor.construct(cx, &[object.into(), sticky_flags.into()], None)?;
    let (limit, mut parts) = (split_limit(cx, limit)?, List::new());
    if limit == 0 || (subject.is_empty() && exec(cx, splitter, subject)?.is_some()) {
        return Ok(parts);
    }
    let (mut start, mut at) = (0, 0);
    while at < subject.len() {
        set_last_index(cx, splitter, at)?;
        let result = exec(cx, splitter, subject)?;
        let end = if result.is_some() { last_index(cx, splitter)?.min(subject.len()) } else { start };
        let Some(result) = result.filter(|_| end != start) else {
            at = advance(subject, at, flags.is_unicode());
            continue;
        };
        parts.push(subject.slice(cx, start..at).into());
        let group_count = if parts.len() < limit { result.length_of_array_like(cx)? } else { 0 };
        for group in (1..group_count).take(limit - parts.len()) {
            parts.push(result.get(cx, PropertyKey::index(group))?);
        }
        if parts.len() == limit {
            return Ok(parts);
        }
        (start, at) = (end, end);
    }
    parts.push(subject.slice(cx, start..subject.len()).into());
    Ok(parts)
}
