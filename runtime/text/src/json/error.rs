//! The messages for invalid JSON, as V8 words them.

use ingot_core::prelude::*;

/// How many units an excerpt shows on each side.
const CONTEXT: usize = 10;

#[derive(Clone, Copy)]
pub enum Problem {
    /// Nothing more specific can be said than what stands at the position.
    Unexpected,
    Described(&'static str),
    TrailingText,
}

#[cold]
pub fn throw<T>(cx: &mut Context, text: Units, problem: Problem, at: usize) -> JsResult<T> {
    let (what, place) = match (problem, text.get(at).map(u8::try_from)) {
        (Problem::Described(what), _) => (what, "in"),
        (Problem::TrailingText, _) => ("Unexpected non-whitespace character", "after"),
        (Problem::Unexpected, None) => return cx.syntax_error("Unexpected end of JSON input"),
        (Problem::Unexpected, Some(Ok(b'"'))) => ("Unexpected string", "in"),
        (Problem::Unexpected, Some(Ok(b'-' | b'0'..=b'9'))) => ("Unexpected number", "in"),
        (Problem::Unexpected, Some(_)) => return unexpected_token(cx, text, at),
    };
    let ends_line =
        |&index: &usize| text.at(index) == 0x0A || (text.at(index) == 0x0D && text.get(index + 1) != Some(0x0A));
    let (line, line_start) = (0..at).filter(ends_line).fold((1, 0), |(line, _), index| (line + 1, index + 1));
    cx.syntax_error(format_args!("{what} {place} JSON at position {at} (line {line} column {})", at - line_start + 1))
}

fn unexpected_token<T>(cx: &mut Context, text: Units, at: usize) -> JsResult<T> {
    if matches!(text.as_ascii(), Some("undefined" | "NaN" | "Infinity" | "[object Object]")) {
        return cx.syntax_error(format_args!("\"{text}\" is not valid JSON"));
    }
    let is_long = text.len() > 2 * CONTEXT;
    let (start, before) = if is_long && at >= CONTEXT { (at - CONTEXT, "...") } else { (0, "") };
    let (end, after) = if is_long && at + CONTEXT < text.len() { (at + CONTEXT, "...") } else { (text.len(), "") };
    let (token, excerpt) = (text.slice(at..at + 1), text.slice(start..end));
    cx.syntax_error(format_args!("Unexpected token '{token}', {before}\"{excerpt}\"{after} is not valid JSON"))
}
