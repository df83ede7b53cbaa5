//! Telling the user of errors and warnings, on standard error.

use std::io::IsTerminal;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ingot_frontend::{Diagnostic, Failure};
use ingot_ir::ops::Source;
use serde_json::json;

/// In characters. A message may quote a token, which can be of any length.
const MAX_MESSAGE: usize = 500;
/// Later errors are mostly echoes of the first.
const MAX_DIAGNOSTICS: usize = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Text with excerpts of the source
    #[default]
    Human,
    /// One JSON object to a line
    Json,
}

#[derive(Clone, Copy, Default)]
pub struct Reporter {
    pub format: Format,
}

impl Reporter {
    /// Whether a person watches a terminal that can redraw a line.
    pub(crate) fn is_interactive(self) -> bool {
        self.format == Format::Human
            && std::io::stderr().is_terminal()
            && std::env::var_os("TERM").is_some_and(|name| name != "dumb")
    }

    /// Lines of a message after its first are advice or detail.
    pub fn error(self, error: &anyhow::Error) {
        if let Some(Failure { diagnostics, .. }) = error.downcast_ref() {
            return self.diagnostics(Level::ERROR, "error", diagnostics);
        }
        let message = format!("{error:#}");
        let (title, note) = message.split_once('\n').map_or((&*message, None), |(title, note)| (title, Some(note)));
        match self.format {
            Format::Json => eprintln!("{}", json!({ "severity": "error", "message": title, "help": note })),
            Format::Human => {
                let group = Group::with_title(Level::ERROR.primary_title(title));
                anstream::eprintln!("{}", render(group.elements(note.map(|note| Level::NOTE.message(note)))));
            }
        }
    }

    pub fn warn(self, warnings: &[Diagnostic]) {
        self.diagnostics(Level::WARNING, "warning", warnings);
    }

    pub fn note(self, message: &str) {
        match self.format {
            Format::Json => eprintln!("{}", json!({ "severity": "note", "message": message })),
            Format::Human => eprintln!("{message}"),
        }
    }

    fn diagnostics(self, level: Level, severity: &str, diagnostics: &[Diagnostic]) {
        let mut sorted: Vec<&Diagnostic> = diagnostics.iter().collect();
        sorted.sort_by_key(|diagnostic| (&diagnostic.file, diagnostic.span.start));
        if self.format == Format::Json {
            return sorted.into_iter().for_each(|diagnostic| eprintln!("{}", to_json(severity, diagnostic)));
        }
        for diagnostic in sorted.iter().take(MAX_DIAGNOSTICS) {
            anstream::eprintln!("{}\n", render(group(level.clone(), diagnostic)));
        }
        if sorted.len() > MAX_DIAGNOSTICS {
            eprintln!("and {} more {severity}s", sorted.len() - MAX_DIAGNOSTICS);
        }
    }
}

fn to_json(severity: &str, Diagnostic { message, file, source, span, help }: &Diagnostic) -> serde_json::Value {
    let text = Source::new(String::new(), source.clone());
    let [start, end] = [span.start, span.end].map(|offset| text.position(source.floor_char_boundary(offset) as u32));
    json!({
        "severity": severity, "message": message, "help": help, "file": file,
        "line": start.line, "column": start.column, "endLine": end.line, "endColumn": end.column,
    })
}

fn render(group: Group<'_>) -> String {
    Renderer::styled().render(&[group])
}

fn group<'a>(level: Level<'a>, diagnostic: &'a Diagnostic) -> Group<'a> {
    let Diagnostic { message, file, source, span, help } = diagnostic;
    let title = match message.char_indices().nth(MAX_MESSAGE) {
        Some((end, _)) => format!("{}...", &message[..end]),
        None => message.clone(),
    };
    let group = Group::with_title(level.primary_title(title));
    let group = if source.is_empty() {
        group.element(annotate_snippets::Origin::path(file))
    } else {
        let annotation = AnnotationKind::Primary.span(first_line_of(span, source));
        group.element(Snippet::source(&**source).path(file).annotation(annotation))
    };
    group.elements(help.iter().map(|help| Level::HELP.message(help)))
}

/// The part of `span` on its first line, widened to whole characters within `source`.
fn first_line_of(span: &Range<usize>, source: &str) -> Range<usize> {
    let start = source.floor_char_boundary(span.start);
    let end = source.ceil_char_boundary(span.end.max(start));
    start..source[start..end].find(['\r', '\n']).map_or(end, |length| start + length)
}
