//! What is wrong with a program, as data.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ingot_ir::ops::Source;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    /// The path as a user would write it.
    pub file: String,
    /// The whole text of the file. It is empty if the file could not be read.
    pub source: Arc<str>,
    /// The bytes of `source` that are at fault.
    pub span: Range<usize>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn new(source: &Source, span: Range<usize>, message: impl Into<String>) -> Self {
        Self { message: message.into(), file: source.name.clone(), source: source.text.clone(), span, help: None }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let position = Source::new(String::new(), self.source.clone()).position(self.span.start as u32);
        write!(f, "{}:{}:{}: {}", self.file, position.line, position.column, self.message)
    }
}

/// An early error, in a text that is known from the context.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub span: Range<usize>,
    pub message: String,
}

impl SyntaxError {
    pub fn new(span: swc_common::Span, message: impl Into<String>) -> Self {
        Self { span: crate::syntax::bytes(span), message: message.into() }
    }

    pub fn in_source(self, source: &Source) -> Diagnostic {
        Diagnostic::new(source, self.span, self.message)
    }
}
