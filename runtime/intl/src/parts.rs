//! Formatted text in the pieces that `formatToParts` returns.

use std::fmt;

use ingot_core::prelude::*;
use writeable::{Part as Annotation, PartsWrite, Writeable};

pub struct Parts {
    /// The type and the text of each.
    pub pieces: Vec<(&'static str, String)>,
    current: &'static str,
}

impl Parts {
    pub fn new() -> Self {
        Self { pieces: Vec::new(), current: "literal" }
    }

    pub fn of(formatted: &impl Writeable) -> Self {
        let mut parts = Self::new();
        formatted.write_to_parts(&mut parts).expect("writing to memory succeeds");
        parts
    }

    pub fn push(&mut self, kind: &'static str, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some((last, piece)) if *last == kind => piece.push_str(text),
            _ => self.pieces.push((kind, text.into())),
        }
    }

    pub fn join(&self, cx: &mut Context) -> JsResult {
        let mut joined = StringBuilder::new();
        self.pieces.iter().for_each(|(_, text)| joined.push_str(text));
        Ok(joined.finish(cx)?.into())
    }

    pub fn to_array(&self, cx: &mut Context) -> JsResult {
        let array = JsArray::new(cx);
        for (kind, text) in &self.pieces {
            let values = [JsString::new(cx, kind).into(), JsString::new(cx, text).into()];
            let piece = JsObject::from_properties(cx, &[key!("type"), key!("value")], &values);
            array.push(cx, piece.into())?;
        }
        Ok(array.into())
    }
}

impl fmt::Write for Parts {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(self.current, text);
        Ok(())
    }
}

impl PartsWrite for Parts {
    type SubPartsWrite = Self;

    fn with_part(&mut self, part: Annotation, mut write: impl FnMut(&mut Self) -> fmt::Result) -> fmt::Result {
        let outer = self.current;
        // The digits in a field of a date belong to that field.
        if outer == "literal" || part.value == "group" {
            self.current = part.value;
        }
        write(self).map(|()| self.current = outer)
    }
}
