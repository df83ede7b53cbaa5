//! From marks to the frames that a program sees.

use std::fmt::{self, Display};

use ingot_abi::description::{FunctionInfo, Slice};
use ingot_abi::frame::FunctionKind;
use ingot_abi::trace::{Origin, Position, SourceFile, Step, Traces, steps_at};

use super::property::first_frame;
use super::walk::{Mark, number_of, offset_in_code};
use crate::prelude::*;

/// One line of a stack trace.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// The number of a function that has a file.
    pub function: u32,
    pub position: Position,
    pub is_constructor: bool,
    pub is_async: bool,
}

fn items<T>(slice: &'static Slice<T>) -> &'static [T] {
    // SAFETY: this file passes only the program's own tables.
    unsafe { slice.get() }
}

fn text(slice: &'static Slice<u8>) -> &'static str {
    str::from_utf8(items(slice)).unwrap_or_default()
}

fn traces() -> &'static Traces {
    &Context::current().program.traces
}

/// The frames that `marks` stand for, innermost first.
pub(super) fn resolve(marks: impl Iterator<Item = Mark>) -> Vec<Frame> {
    let traces = traces();
    // SAFETY: the map is static data.
    let map = unsafe { &*traces.code };
    let mut frames: Vec<Frame> = Vec::new();
    let mut callee_has_frame = false;
    for mark in marks {
        let step = |function, position| vec![Step { function, position, constructs: false }];
        let steps = match mark {
            // The address after a call may be the first of another row.
            Mark::Return(offset) => steps_at(items(&map.runs), items(&map.rows), offset.saturating_sub(1)),
            Mark::Waiting(frame) => step(number_of(traces, frame.function).unwrap_or_default(), frame.details.position),
            Mark::Await(index) => {
                let site = &items(&traces.awaits)[index as usize];
                step(site.function, site.position)
            }
        };
        for &Step { function, position, constructs } in steps.iter().rev() {
            if let Some(callee) = frames.last_mut().filter(|_| constructs && callee_has_frame) {
                callee.is_constructor |= callee.looks_like_constructor();
            }
            let kind = items(&traces.functions)[function as usize].signature.kind;
            let is_constructor = matches!(kind, FunctionKind::BaseConstructor | FunctionKind::DerivedConstructor)
                || matches!(mark, Mark::Waiting(frame) if frame.details.constructing);
            let frame = Frame { function, position, is_constructor, is_async: matches!(mark, Mark::Await(_)) };
            callee_has_frame = frame.source().is_some();
            frames.extend(callee_has_frame.then_some(frame));
        }
    }
    frames
}

impl Frame {
    pub fn info(self) -> &'static FunctionInfo {
        &items(&traces().functions)[self.function as usize]
    }

    pub fn origin(self) -> &'static Origin {
        &items(&traces().origins)[self.function as usize]
    }

    fn source(self) -> Option<&'static SourceFile> {
        items(&traces().files).get(self.origin().file as usize)
    }

    pub fn file(self) -> &'static str {
        self.source().map_or("", |file| text(&file.name))
    }

    pub fn source_text(self) -> &'static str {
        self.source().map_or("", |file| text(&file.text))
    }

    pub fn name(self) -> String {
        JsString::from_cell(self.info().name).to_string()
    }

    /// As in `Owner.method`; empty for a function that is no method.
    pub fn label(self) -> &'static str {
        let label = items(&traces().labels)[self.origin().label as usize..].split(|&byte| byte == b'\n').next();
        label.and_then(|label| str::from_utf8(label).ok()).unwrap_or_default()
    }

    /// A builtin has no frame, so what follows a `new` may be its callback, as with `new Promise(function () {})`.
    fn looks_like_constructor(self) -> bool {
        self.info().signature.kind.is_constructor() && self.name().starts_with(|first: char| !first.is_lowercase())
    }

    /// The line of the source, and the code units before it.
    pub fn line(self) -> Option<(&'static str, usize)> {
        let (mut rest, mut before) = (self.source_text(), 0);
        for _ in 1..self.position.line {
            let (line, after) = rest.split_once(is_line_end)?;
            let is_pair = rest[line.len()..].starts_with("\r\n");
            before += line.encode_utf16().count() + 1 + usize::from(is_pair);
            rest = &after[usize::from(is_pair)..];
        }
        rest.split(is_line_end).next().filter(|line| !line.is_empty()).map(|line| (line, before))
    }
}

fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

impl Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, label) = (self.name(), self.label());
        let title = match (self.is_constructor, &*name, label) {
            (true, "", _) => "new <anonymous>".to_owned(),
            (true, ..) => format!("new {name}"),
            (false, _, "") => name,
            (false, ..) => label.to_owned(),
        };
        let (prefix, Position { line, column }) = (if self.is_async { "async " } else { "" }, self.position);
        let (open, close) = if title.is_empty() { ("", "") } else { (" (", ")") };
        write!(f, "{prefix}{title}{open}{}:{line}:{column}{close}", self.file())
    }
}

/// `file:line:column`, for a place in a compiled function.
pub(crate) fn place(function: &FunctionInfo, position: Position) -> String {
    let function = number_of(traces(), function).unwrap_or_default();
    let file = Frame { function, position, is_constructor: false, is_async: false }.file();
    format!("{}:{}:{}", if file.is_empty() { "<builtin>" } else { file }, position.line, position.column)
}

/// Lines longer than this are minified code, which would bury the error.
const MAX_EXCERPT: usize = 1000;

/// What precedes the report of an uncaught exception: the place where it was thrown, or else made, with its line and a caret.
pub(crate) fn excerpt(cx: &mut Context, exception: Value) -> Option<String> {
    let (bits, address) = cx.traces.thrown;
    let thrown = offset_in_code(traces(), address)
        .map(|offset| Mark::Return(offset as u32))
        .filter(|_| bits == exception.bits());
    let frame = resolve(thrown.into_iter()).first().copied().or_else(|| first_frame(cx, exception))?;
    let place = format!("{}:{}\n", frame.file(), frame.position.line);
    let Some((line, _)) = frame.line().filter(|(line, _)| line.len() <= MAX_EXCERPT) else { return Some(place) };
    let before = line.encode_utf16().take(frame.position.column as usize - 1);
    let indent: String = before.map(|unit| if unit == u16::from(b'\t') { '\t' } else { ' ' }).collect();
    Some(format!("{place}{line}\n{indent}^\n"))
}
