//! `console.table`.

use ingot_core::collection::{MapObject, SetObject};
use ingot_core::prelude::*;

use super::{log, options_for, print_line};
use crate::inspect::{Options, display_width, inspect};

/// A heading and its cells. Missing ones at the end are empty.
type Column = (String, Vec<String>);

pub fn table(cx: &mut Context, this: Value, args: Args) -> JsResult {
    match format_table(cx, args.get(0), args.get(1))? {
        Some(text) => print_line(text, 1),
        None => log(cx, this, args),
    }
}

/// `None` for data that makes no table.
fn format_table(cx: &mut Context, data: Value, wanted: Value) -> JsResult<Option<String>> {
    let Some(data) = data.as_object().filter(|data| !data.is_callable()) else { return Ok(None) };
    let map = data.downcast::<MapObject>().map(Gc::upcast);
    let columns = match map.or_else(|| data.downcast::<SetObject>().map(Gc::upcast)) {
        Some(collection) => {
            let mut columns =
                ["(iteration index)", "Key", "Values"].map(|heading| (heading.to_owned(), Vec::new())).to_vec();
            for (index, (key, value)) in collection.entries().enumerate() {
                let cells = [index.into(), key, value].into_iter().zip(&mut columns);
                cells.into_iter().try_for_each(|(value, column)| cell(cx, value).map(|text| column.1.push(text)))?;
            }
            columns.retain(|column| map.is_some() || column.0 != "Key");
            columns
        }
        None => property_columns(cx, data, wanted)?,
    };
    Ok(Some(render(&columns)))
}

fn cell(cx: &mut Context, value: Value) -> JsResult<String> {
    let large = match value.as_object() {
        Some(object) if !object.is_array(cx)? => object.enumerable_keys(cx)?.len() > 2,
        _ => false,
    };
    let depth = if large { -1 } else { 0 };
    let options = Options { depth, max_items: 3, width: usize::MAX, ..options_for(cx, 1)? };
    inspect(cx, value, options)
}

fn property_columns(cx: &mut Context, data: JsObject, wanted: Value) -> JsResult<Vec<Column>> {
    let wanted = wanted.as_object().map(|wanted| wanted.list_from_array_like(cx)).transpose()?;
    let (rows, positions) = (data.enumerable_keys(cx)?, JsObject::with_prototype(cx, None));
    let (mut cells, mut primitives) = (Vec::<Vec<String>>::new(), Vec::new());
    for (row, &key) in rows.iter().enumerate() {
        let item = data.get(cx, key)?;
        let keys = match (&wanted, item.as_object()) {
            (Some(wanted), _) => wanted.iter().map(|key| key.to_property_key(cx)).collect::<JsResult<_>>()?,
            (None, Some(object)) => object.enumerable_keys(cx)?,
            (None, None) => {
                primitives.resize(row, String::new());
                primitives.push(cell(cx, item)?);
                continue;
            }
        };
        for &key in keys.iter() {
            let position =
                positions.peek(cx, key).and_then(Value::as_smi).map_or(cells.len(), |position| position as usize);
            positions.put(cx, key, position.into(), Attributes::DEFAULT);
            cells.resize(cells.len().max(position + 1), Vec::new());
            if let Some(object) = item.as_object()
                && object.has_own_property(cx, key)?
            {
                let value = object.get(cx, key)?;
                cells[position].resize(row, String::new());
                cells[position].push(cell(cx, value)?);
            }
        }
    }
    let mut columns = vec![("(index)".to_owned(), rows.iter().map(PropertyKey::to_string).collect())];
    for &key in positions.own_keys(cx)?.iter() {
        let position = positions.get(cx, key)?.to_length(cx)? as usize;
        columns.push((key.to_string(), std::mem::take(&mut cells[position])));
    }
    columns.extend((!primitives.is_empty()).then(|| ("Values".to_owned(), primitives)));
    Ok(columns)
}

fn render(columns: &[Column]) -> String {
    let widest =
        |(heading, cells): &Column| cells.iter().chain([heading]).map(|text| display_width(text)).max().unwrap_or(0);
    let widths: Vec<_> = columns.iter().map(widest).collect();
    let rule = |[left, middle, right]: [&str; 3]| {
        format!("{left}{}{right}", widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle))
    };
    let line = |row: Option<usize>| {
        columns.iter().zip(&widths).fold("│".to_owned(), |line, ((heading, cells), width)| {
            let text = row.map_or(heading.as_str(), |row| cells.get(row).map_or("", String::as_str));
            format!("{line} {text}{} │", " ".repeat(width - display_width(text)))
        })
    };
    let mut lines = vec![rule(["┌", "┬", "┐"]), line(None), rule(["├", "┼", "┤"])];
    lines.extend((0..columns[0].1.len()).map(|row| line(Some(row))));
    lines.push(rule(["└", "┴", "┘"]));
    lines.join("\n")
}
