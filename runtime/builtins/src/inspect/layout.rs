//! Placing the entries of an object on one line, one to a line, or in columns.

use super::Options;
use super::text::{display_width, length};

/// The parts of an object's text.
#[derive(Default)]
pub struct Block {
    /// What comes before the brackets, such as `[Function: f]`.
    pub base: String,
    /// Up to and including the opening bracket.
    pub open: String,
    pub entries: Vec<String>,
    /// Set if the entries are the elements of a list, which may go in columns.
    pub list: Option<ListLayout>,
}

#[derive(Clone, Copy)]
pub struct ListLayout {
    /// Numbers are aligned on the right.
    pub numeric: bool,
    /// Whether the last entry says how many more there are.
    pub truncated: bool,
}

impl Block {
    /// `height` counts the levels from here down to the object that was entered last.
    pub fn render(self, options: &Options, indent: usize, height: usize) -> String {
        let Self { base, open, mut entries, list } = self;
        let count = entries.len();
        if let Some(rows) = list
            .filter(|_| count > 6 && options.compact > 0 && !options.dense)
            .and_then(|list| columns(&entries, list, options, indent))
        {
            entries = rows;
        }
        let (space, close) = (if base.is_empty() { "" } else { " " }, if list.is_some() { ']' } else { '}' });
        let needed =
            entries.iter().map(|entry| length(entry) + 2).sum::<usize>() + indent + length(&open) + length(&base) + 10;
        let is_simple = !entries.iter().chain([&base]).any(|text| text.contains('\n'));
        if options.dense {
            if entries.iter().map(|entry| length(entry) + 1).sum::<usize>() <= options.width && !base.contains('\n') {
                return format!("{open}{space}{base} {} {close}", entries.join(", "));
            }
            let line = format!("\n{:indent$}  ", "");
            let start = if base.is_empty() && open.len() == 1 { " ".into() } else { format!("{space}{base}{line}") };
            return format!("{open}{start}{} {close}", entries.join(&format!(",{line}")));
        }
        if height < options.compact && entries.len() == count && needed <= options.width && is_simple {
            return format!("{base}{space}{open} {} {close}", entries.join(", "));
        }
        let line = format!("\n{:indent$}", "");
        format!("{base}{space}{open}{line}  {}{line}{close}", entries.join(&format!(",{line}  ")))
    }
}

/// The entries in rows, if they are short and alike enough for several to share one.
fn columns(entries: &[String], list: ListLayout, options: &Options, indent: usize) -> Option<Vec<String>> {
    let (cells, trailer) = entries.split_at(entries.len() - usize::from(list.truncated));
    let widths: Vec<_> = cells.iter().map(|cell| display_width(cell)).collect();
    let (total, slot) = (widths.iter().map(|width| width + 2).sum::<usize>(), widths.iter().max()? + 2);
    if slot * 3 + indent >= options.width || (total <= slot * 5 && slot > 8) {
        return None;
    }
    // The aim is a square, with characters two and a half times as high as wide, and more columns for uneven entries.
    let unevenness = (slot as f64 - total as f64 / entries.len() as f64).sqrt();
    let weight = (slot as f64 - 3.0 - unevenness).max(1.0);
    let square = ((2.5 * weight * cells.len() as f64).sqrt() / weight + 0.5) as usize;
    let count = square.min((options.width - indent) / slot).min(options.compact.saturating_mul(4)).min(15);
    if count <= 1 {
        return None;
    }
    let column_width = |column: usize| widths.iter().skip(column).step_by(count).copied().max().unwrap_or(0);
    let column_widths: Vec<_> = (0..count).map(column_width).collect();
    let rows = cells.chunks(count).map(|row| {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let padding = " ".repeat(column_widths[column] - display_width(cell));
            let parts = match (list.numeric, column + 1 == row.len()) {
                (true, true) => [&padding, cell, ""],
                (true, false) => [&padding, cell, ", "],
                (false, true) => [cell.as_str(), "", ""],
                (false, false) => [cell, ", ", &padding],
            };
            line.extend(parts);
        }
        line
    });
    Some(rows.chain(trailer.iter().cloned()).collect())
}
