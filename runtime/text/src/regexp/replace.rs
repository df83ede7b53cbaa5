//! `RegExp.prototype[Symbol.replace]`.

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

fn replace_directly(cx: &mut Context, regexp: Gc<RegExpObject>, subject: JsString, replacer: Replacer) -> JsResult {
    let (pattern, regex) = (regexp.pattern(), regexp.pattern().regex());
    let bounds = if regex.flags().contains(Flags::GLOBAL) {
        set_last_index(cx, regexp.into(), 0)?;
        exec::find_all(cx, &regex, subject)?
    } else {
        exec::builtin_find(cx, regexp, subject)?.map_or_else(SmallVec::new, |found| found.captures().bounds().into())
    };
    if bounds.is_empty() {
        return Ok(subject.into());
    }
    let matches = bounds.chunks(2 * regex.group_count()).map(Captures::from_bounds);
    let (text, mut rewriter) = (subject.units(), Rewriter::new(subject.units()));
    match replacer {
        Replacer::Function(function) => {
            let mut arguments = List::with_capacity(regex.group_count() + 3);
            for captures in matches {
                arguments.truncate(0);
                exec::push_groups(cx, &mut arguments, subject, captures);
                let groups = exec::named_groups(cx, pattern, &arguments);
                arguments.extend([captures.range().start.into(), subject.into()].into_iter().chain(groups.defined()));
                rewriter.call(cx, captures.range(), function, &arguments)?;
            }
        }
        Replacer::Template(template) => {
            let template = template.units();
            let pieces = parse_template(template, regex.group_count(), !regex.names().is_empty());
            for captures in matches {
                rewriter.substitute(captures.range(), template, &pieces, |group| {
                    let range = match group {
                        &Group::Numbered(group) => captures.group(group),
                        Group::Named(name) => (regex.names().iter())
                            .find(|known| known.name.encode_utf16().eq(template.slice(name.clone()).iter()))
                            .and_then(|known| captures.any_group(&known.groups)),
                    };
                    Ok(range.map(|range| text.slice(range)))
                })?;
            }
        }
    }
    rewriter.finish(cx)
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
