//! What `replace` puts in the place of a match: the result of a function, or a template with `$` patterns.

use std::ops::Range;

use ingot_core::prelude::*;
use smallvec::SmallVec;

use super::search::find;

/// The second argument of `replace`.
#[derive(Clone, Copy)]
pub enum Replacer {
    Function(Value),
    Template(JsString),
}

impl Replacer {
    pub fn new(cx: &mut Context, value: Value) -> JsResult<Self> {
        if value.is_callable() { Ok(Self::Function(value)) } else { value.to_string(cx).map(Self::Template) }
    }
}

/// A piece of a template. The ranges are in the template.
pub enum Piece {
    Text(Range<usize>),
    Before,
    After,
    Group(Group),
}

pub enum Group {
    /// Group 0 is the whole match.
    Numbered(usize),
    Named(Range<usize>),
}

/// The syntax of ECMA-262 `sec-getsubstitution`. `group_count` includes the whole match.
pub fn parse_template(template: Units, group_count: usize, has_names: bool) -> SmallVec<[Piece; 8]> {
    let byte = |at| template.get(at).and_then(|unit| u8::try_from(unit).ok());
    let digit = |at| byte(at).filter(u8::is_ascii_digit).map(|digit| usize::from(digit - b'0'));
    let (mut pieces, mut text_start, mut from) = (SmallVec::new(), 0, 0);
    while let Some(dollar) = find(template, Units::Latin1(b"$"), from) {
        from = dollar + 1;
        let pattern = match byte(from) {
            Some(b'$') => Some((Piece::Text(dollar..from), from + 1)),
            Some(b'&') => Some((Piece::Group(Group::Numbered(0)), from + 1)),
            Some(b'`') => Some((Piece::Before, from + 1)),
            Some(b'\'') => Some((Piece::After, from + 1)),
            Some(b'<') if has_names => find(template, Units::Latin1(b">"), from)
                .map(|close| (Piece::Group(Group::Named(from + 1..close)), close + 1)),
            _ => digit(from).and_then(|first| {
                let both = digit(from + 1).map(|second| 10 * first + second).filter(|&group| group < group_count);
                let (group, end) = both.map_or((first, from + 1), |group| (group, from + 2));
                (1..group_count).contains(&group).then_some((Piece::Group(Group::Numbered(group)), end))
            }),
        };
        if let Some((piece, end)) = pattern {
            if text_start < dollar {
                pieces.push(Piece::Text(text_start..dollar));
            }
            pieces.push(piece);
            (text_start, from) = (end, end);
        }
    }
    if text_start < template.len() {
        pieces.push(Piece::Text(text_start..template.len()));
    }
    pieces
}

/// Copies a subject from left to right, with some parts replaced.
pub struct Rewriter<'a> {
    subject: Units<'a>,
    /// Where the last replaced part ended.
    pub position: usize,
    output: StringBuilder,
}

impl<'a> Rewriter<'a> {
    pub fn new(subject: Units<'a>) -> Self {
        Self { subject, position: 0, output: StringBuilder::with_capacity(subject.len() + subject.len() / 8 + 16) }
    }

    /// Copies up to `matched` and skips it. Its replacement goes to `output` next.
    #[inline]
    fn skip(&mut self, matched: Range<usize>) {
        self.output.push_units(self.subject.slice(self.position..matched.start));
        self.position = matched.end;
    }

    /// Replaces `matched` by a template.
    #[inline]
    pub fn substitute<E>(
        &mut self,
        matched: Range<usize>,
        template: Units<'a>,
        pieces: &[Piece],
        mut resolve: impl FnMut(&Group) -> Result<Option<Units<'a>>, E>,
    ) -> Result<(), E> {
        self.skip(matched.clone());
        for piece in pieces {
            let units = match piece {
                Piece::Text(range) => Some(template.slice(range.clone())),
                Piece::Before => Some(self.subject.slice(0..matched.start)),
                Piece::After => Some(self.rest(matched.end)),
                Piece::Group(group) => resolve(group)?,
            };
            units.into_iter().for_each(|units| self.output.push_units(units));
        }
        Ok(())
    }

    /// Replaces `matched` by the result of a call.
    #[inline]
    pub fn call(
        &mut self,
        cx: &mut Context,
        matched: Range<usize>,
        function: Value,
        arguments: &[Value],
    ) -> JsResult<()> {
        self.skip(matched);
        self.output.push(function.call(cx, Value::UNDEFINED, arguments)?.to_string(cx)?);
        Ok(())
    }

    pub fn finish(&mut self, cx: &mut Context) -> JsResult {
        self.output.push_units(self.rest(self.position));
        self.output.finish(cx).map(Value::from)
    }

    /// A custom `exec` may report a match that ends past the subject.
    fn rest(&self, start: usize) -> Units<'a> {
        self.subject.slice(start.min(self.subject.len())..self.subject.len())
    }
}
