//! `RegExp.$1` and the other properties that show the latest match.

use std::ops::Range;

use ingot_core::prelude::*;
use ingot_regex::Captures;

use super::REGEXP;
use super::exec::{State, search};
use super::pattern::Pattern;

fn check_receiver(cx: &mut Context, this: Value) -> JsResult<()> {
    if REGEXP.is(cx, this) { Ok(()) } else { cx.incompatible_receiver("RegExp legacy accessor", this) }
}

/// The part of the latest subject that `select` picks, given the match and the subject's length.
fn part(cx: &mut Context, this: Value, select: fn(Captures, usize) -> Option<Range<usize>>) -> JsResult {
    check_receiver(cx, this)?;
    let State { matcher, last, .. } = State::get();
    let subject = last.subject.get().to_string(cx)?;
    if let Some((start, pattern)) = last.start.take().zip(Pattern::from_value(last.pattern.get()))
        && let Ok(Some(found)) = search(cx, &mut matcher.borrow_mut(), pattern, subject, start as usize, true)
    {
        found.bounds().clone_into(&mut last.bounds.borrow_mut());
    }
    let range = select(Captures::from_bounds(&last.bounds.borrow()), subject.len());
    Ok(subject.slice(cx, range.unwrap_or(0..0)).into())
}

pub fn last_match(cx: &mut Context, this: Value, _: Args) -> JsResult {
    part(cx, this, |found, _| found.group(0))
}

pub fn last_paren(cx: &mut Context, this: Value, _: Args) -> JsResult {
    part(cx, this, |found, _| found.group((found.group_count() - 1).max(1)))
}

pub fn left_context(cx: &mut Context, this: Value, _: Args) -> JsResult {
    part(cx, this, |found, _| Some(0..found.range().start))
}

pub fn right_context(cx: &mut Context, this: Value, _: Args) -> JsResult {
    part(cx, this, |found, length| Some(found.range().end..length))
}

pub fn group<const N: usize>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    part(cx, this, |found, _| found.group(N))
}

pub fn input(cx: &mut Context, this: Value, _: Args) -> JsResult {
    check_receiver(cx, this)?;
    Ok(State::get().last.input.get())
}

pub fn set_input(cx: &mut Context, this: Value, args: Args) -> JsResult {
    check_receiver(cx, this)?;
    let input = args.get(0).to_string(cx)?;
    State::get().last.input.set(input.into());
    Ok(Value::UNDEFINED)
}
