//! `RegExp.prototype[Symbol.replace]`.

use std::convert::Infallible;
use std::ops::Range;

use ingot_core::prelude::*;
use ingot_regex::{Captures, Flags};
use smallvec::SmallVec;

use super::exec::{self, exec, set_last_index};
use super::matching::step_past;
use super::{FlagsText, RegExpObject, is_pristine, this_object};
use crate::string::substitution::{Group, Replacer, Rewriter, parse_template};

/// ECMA-262 `sec-regexp.prototype-%symbol.replace%`
pub fn replace(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = this_object(cx, this, "RegExp.prototype.@@replace")?;
    let subject = args.get(0).to_string(cx)?;
    let replacer = Replacer::new(cx, args.get(1))?;
    if let Some(regexp) = is_pristine(cx, this) {
        return replace_directly(cx, regexp, subject, replacer);
    }
    let flags = FlagsText::of(cx, object)?;
    if flags.has(b'g') {
        set_last_index(cx, object, 0)?;
    }
    let mut results = List::<JsObject>::new();
    while let Some(result) = exec(cx, object, subject)? {
        results.push(result);
        if !flags.has(b'g') {
            break;
        }
        step_past(cx, object, result, subject, flags.is_unicode())?;
    }
    let mut rewriter = Rewriter::new(subject.units());
    for &result in results.iter() {
        replace_result(cx, &mut rewriter, result, subject, replacer)?;
    }
    rewriter.finish(cx)
}

/// Visits the matches that `replace` replaces. `visit` must run no code of the program.
#[inline(always)]
fn find_replaced(
    cx: &mut Context,
    regexp: Gc<RegExpObject>,
    subject: JsString,
    visit: impl FnMut(&mut Context, Captures),
) -> JsResult<()> {
    if !regexp.pattern().flags().contains(Flags::GLOBAL) {
        return exec::builtin_find(cx, regexp, subject, visit).map(drop);
    }
    set_last_index(cx, regexp.into(), 0)?;
    exec::find_each(cx, regexp.pattern(), subject, visit)
}

pub fn replace_directly(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString, replacer: Replacer) -> JsResult {
    match replacer {
        Replacer::Function(function) => replace_by_calls(cx, regexp, subject, function),
        Replacer::Template(template) if template.is_empty() && !regexp.pattern().flags().contains(Flags::GLOBAL) => {
            let found = exec::builtin_find(cx, regexp, subject, |_, found| found.range())?;
            let Some(Range { start, end }) = found else { return Ok(subject.into()) };
            let after = subject.slice(cx, end..subject.len());
            subject.slice(cx, 0..start).concat(cx, after).map(Value::from)
        }
        Replacer::Template(template) => replace_by_template(cx, regexp, subject, template),
    }
}

/// All matches are found before the first call, as the specification has it.
fn replace_by_calls(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString, function: Value) -> JsResult {
    let (pattern, mut bounds) = (regexp.pattern(), SmallVec::<[u32; 64]>::new());
    find_replaced(cx, regexp, subject, |_, found| found.bounds().iter().for_each(|&bound| bounds.push(bound)))?;
    if bounds.is_empty() {
        return Ok(subject.into());
    }
    let group_count = pattern.regex().group_count();
    let (mut rewriter, mut arguments) = (Rewriter::new(subject.units()), List::with_capacity(group_count + 3));
    for captures in bounds.chunks(2 * group_count).map(Captures::from_bounds) {
        arguments.truncate(0);
        exec::push_groups(cx, &mut arguments, subject, captures);
        let groups = exec::named_groups(cx, pattern, &arguments);
        arguments.push(Value::smi(captures.range().start as i32));
        arguments.push(subject.into());
        arguments.extend(groups.defined());
        rewriter.call(cx, captures.range(), function, &arguments)?;
    }
    rewriter.finish(cx)
}

fn replace_by_template(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString, template: JsString) -> JsResult {
    // Many subjects have no match, and need no rewriter.
    let (pattern, mut started) = (regexp.pattern(), None);
    find_replaced(cx, regexp, subject, |_, found| {
        let (text, template, names) = (subject.inline_units(), template.units(), pattern.regex().names());
        let (rewriter, pieces) = started.get_or_insert_with(|| {
            (Rewriter::new(text), parse_template(template, found.group_count(), !names.is_empty()))
        });
        let Ok(()) = rewriter.substitute(found.range(), template, pieces, |group| {
            let range = match group {
                &Group::Numbered(group) => found.group(group),
                Group::Named(name) => (names.iter())
                    .find(|known| known.name.encode_utf16().eq(template.slice(name.clone()).iter()))
                    .and_then(|known| found.any_group(&known.groups)),
            };
            Ok::<_, Infallible>(range.map(|range| text.slice(range)))
        });
    })?;
    started.as_mut().map_or(Ok(subject.into()), |(rewriter, _)| rewriter.finish(cx))
}

/// Replaces the match that `result`, an arbitrary object, describes.
fn replace_result(
    cx: &mut Context,
    rewriter: &mut Rewriter,
    result: JsObject,
    subject: JsString,
    replacer: Replacer,
) -> JsResult<()> {
    let group_count = result.length_of_array_like(cx)?;
    let matched = result.get(cx, PropertyKey::index(0))?.to_string(cx)?;
    let start = (result.get(cx, key!("index"))?.to_integer_or_infinity(cx)? as usize).min(subject.len());
    let mut values: List = [Value::from(matched)].into_iter().collect();
    for group in 1..group_count {
        let value = result.get(cx, PropertyKey::index(group))?;
        values.push(if value.is_undefined() { value } else { value.to_string(cx)?.into() });
    }
    let groups = result.get(cx, key!("groups"))?.defined();

    // The replacement of a match that overlaps an earlier one is computed, and then dropped.
    let mut dropped = (start < rewriter.position).then(|| Rewriter::new(subject.units()));
    let rewriter = dropped.as_mut().unwrap_or(rewriter);
    let range = start..start + matched.len();
    match replacer {
        Replacer::Function(function) => {
            values.extend([start.into(), subject.into()].into_iter().chain(groups));
            rewriter.call(cx, range, function, &values)
        }
        Replacer::Template(template) => {
            let (template, groups) = (template.units(), groups.map(|groups| groups.to_object(cx)).transpose()?);
            let pieces = parse_template(template, values.len(), groups.is_some());
            rewriter.substitute(range, template, &pieces, |group| {
                let value = match (group, groups) {
                    (&Group::Numbered(group), _) => values[group],
                    (Group::Named(name), Some(groups)) => {
                        let key = PropertyKey::from_units(cx, template.slice(name.clone()));
                        groups.get(cx, key)?
                    }
                    (Group::Named(_), None) => Value::UNDEFINED,
                };
                value.defined().map(|value| Ok(value.to_string(cx)?.units())).transpose()
            })
        }
    }
}
