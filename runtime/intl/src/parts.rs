//! Formatted text in the pieces that `formatToParts` returns.

use ingot_core::prelude::*;

use crate::options::Report;

pub const SHARED: &str = "shared";
pub const START: &str = "startRange";
pub const END: &str = "endRange";

#[derive(Clone, PartialEq)]
pub struct Piece {
    pub kind: &'static str,
    pub text: String,
    /// The end of a range that it comes from, or the unit of a relative time.
    pub note: Option<&'static str>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Parts(pub Vec<Piece>);

impl Parts {
    pub fn push(&mut self, kind: &'static str, text: &str) {
        self.push_noted(kind, text, None);
    }

    pub fn push_noted(&mut self, kind: &'static str, text: &str, note: Option<&'static str>) {
        match self.0.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.kind == kind && last.note == note => last.text.push_str(text),
            _ => self.0.push(Piece { kind, text: text.into(), note }),
        }
    }

    /// Adds a word, with the spaces and direction marks around it as literals.
    pub fn push_word(&mut self, kind: &'static str, text: &str) {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{61c}');
        let rest = text.trim_start_matches(is_blank);
        let word = rest.trim_end_matches(is_blank);
        self.push("literal", &text[..text.len() - rest.len()]);
        self.push(kind, word);
        self.push("literal", &rest[word.len()..]);
    }

    pub fn append(&mut self, other: &Self, note: Option<&'static str>) {
        other.0.iter().for_each(|piece| self.push_noted(piece.kind, &piece.text, note));
    }

    pub fn join(&self, cx: &mut Context) -> JsResult {
        let mut joined = StringBuilder::new();
        self.0.iter().for_each(|piece| joined.push_str(&piece.text));
        Ok(joined.finish(cx)?.into())
    }

    pub fn to_array(&self, cx: &mut Context) -> JsResult {
        let array = JsArray::new(cx);
        for piece in &self.0 {
            let mut report = Report::new(cx);
            report.text("type", piece.kind);
            report.text("value", &piece.text);
            if let Some(note) = piece.note {
                report.text(if [SHARED, START, END].contains(&note) { "source" } else { "unit" }, note);
            }
            let object = report.object;
            array.push(cx, object.into())?;
        }
        Ok(array.into())
    }
}
