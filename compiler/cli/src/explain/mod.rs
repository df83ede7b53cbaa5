//! `ingot explain`: what the compiler has made of a program.

mod notes;
mod size;

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anyhow::Result;
use ingot_ir::ops::Source;
use serde_json::json;

use self::notes::{Kind, Note};
pub use self::size::size;
use crate::{Format, Job, Session};

/// Writes the notes on the program's own files, and on those of its packages if they are asked for.
pub fn code(job: &Job, session: &Session, with_packages: bool, out: &mut dyn Write) -> Result<()> {
    let unit = job.optimize(session, job.lower(session)?);
    let is_wanted = |source: &Source| {
        source.is_file() && !source.is_library && (with_packages || package_of(&source.name).is_none())
    };
    let mut notes = notes::collect(&unit);
    notes.retain(|note| is_wanted(&unit.program.sources[note.source]));
    for notes in notes.chunk_by(|one, other| one.source == other.source) {
        let source = &unit.program.sources[notes[0].source];
        match session.reporter.format {
            Format::Human => writeln!(out, "{}\n", render(source, notes))?,
            Format::Json => {
                for Note { offset, kind, text, .. } in notes {
                    let (file, at) = (&source.name, source.position(*offset));
                    writeln!(
                        out,
                        "{}",
                        json!({ "file": file, "line": at.line, "column": at.column, "kind": kind.name(), "message": text })
                    )?;
                }
            }
        }
    }
    Ok(())
}

fn render(source: &Source, notes: &[Note]) -> String {
    let counts = Kind::ALL.into_iter().map(|kind| (notes.iter().filter(|note| note.kind == kind).count(), kind.name()));
    let summary: Vec<_> =
        counts.filter(|&(count, _)| count > 0).map(|(count, name)| format!("{count} {name}")).collect();
    let annotations = notes.iter().map(|note| {
        let start = source.text.floor_char_boundary(note.offset as usize);
        let style = if matches!(note.kind, Kind::Generic | Kind::Outlined) {
            AnnotationKind::Primary
        } else {
            AnnotationKind::Context
        };
        style.span(start..source.text.ceil_char_boundary(start + 1)).label(format!(
            "{}: {}",
            note.kind.name(),
            note.text
        ))
    });
    let snippet = Snippet::source(&*source.text).path(&source.name).annotations(annotations);
    Renderer::styled().render(&[Group::with_title(Level::NOTE.primary_title(summary.join(", "))).element(snippet)])
}

/// The package that a file has been installed with.
fn package_of(file: &str) -> Option<&str> {
    let (_, inside) = file.rsplit_once("node_modules/")?;
    let end = inside.match_indices('/').nth(usize::from(inside.starts_with('@')));
    Some(end.map_or(inside, |(end, _)| &inside[..end]))
}
