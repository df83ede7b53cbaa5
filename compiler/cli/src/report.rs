//! Rendering errors for the terminal.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use ingot_frontend::{Diagnostic, Failure};

/// Later errors are mostly echoes of the first.
const MAX_DIAGNOSTICS: usize = 20;

/// The text to show for `error`, with ANSI styles. Lines of a message after its first are advice or detail.
pub fn render_error(error: &anyhow::Error) -> String {
    let Some(Failure { diagnostics, .. }) = error.downcast_ref() else {
        let message = format!("{error:#}");
        let (title, note) = message.split_once('\n').map_or((&*message, None), |(title, note)| (title, Some(note)));
        return render(
            Group::with_title(Level::ERROR.primary_title(title)).elements(note.map(|note| Level::NOTE.message(note))),
        );
    };
    let mut sorted: Vec<&Diagnostic> = diagnostics.iter().collect();
    sorted.sort_by_key(|diagnostic| (&diagnostic.file, diagnostic.span.start));
    let mut reports: Vec<String> =
        sorted.iter().take(MAX_DIAGNOSTICS).map(|diagnostic| render(group(diagnostic))).collect();
    if sorted.len() > MAX_DIAGNOSTICS {
        reports.push(format!("and {} more errors", sorted.len() - MAX_DIAGNOSTICS));
    }
    reports.join("\n\n")
}

fn render(group: Group<'_>) -> String {
    Renderer::styled().render(&[group])
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let Diagnostic { message, file, source, span, help } = diagnostic;
    let group = Group::with_title(Level::ERROR.primary_title(message));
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
