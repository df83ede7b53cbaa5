//! The debug printer.

use ingot_abi::{Header, Value};

use super::{kind_name, member_name, members};
use crate::format::Formats;

/// How many items of a tail are shown.
const MAX_ITEMS: usize = 16;

pub(crate) fn describe(formats: &Formats, value: Value) -> String {
    let Some(cell) = value.as_cell() else { return format!("{value:?}") };
    let (address, shape) = (cell.address(), cell.shape());
    if formats.find(shape).is_none() {
        return format!("<cell {address:#x} of unknown shape {}>", shape.0);
    }
    let generation = match (cell.has(Header::STATIC), cell.has(Header::OLD)) {
        (true, _) => "static",
        (false, true) => "old",
        (false, false) => "young",
    };
    // SAFETY: the value is a live cell.
    let size = unsafe { formats.size_of(address) };
    let mut lines =
        vec![format!("{} {address:#x} (shape {}, {size} bytes, {generation})", kind_name(formats, shape), shape.0)];
    for field in members(formats, shape) {
        // SAFETY: the field is an initialised part of the cell.
        let text = unsafe { member(formats, address + field.offset, field.size, field.traced) };
        lines.push(format!("  {}: {text}", member_name(&field)));
    }
    if let Some(tail) = formats.details(shape).layout.and_then(|layout| layout.tail) {
        let items = tail.items;
        // SAFETY: the cell has the field, and as many items as it says.
        let length = unsafe { tail.length.read_length(address) };
        // SAFETY: as above.
        let item =
            |index| unsafe { member(formats, address + items.offset + index * items.size, items.size, items.traced) };
        let mut shown: Vec<String> = (0..length.min(MAX_ITEMS)).map(item).collect();
        shown.extend((length > MAX_ITEMS).then(|| format!("... {} more", length - MAX_ITEMS)));
        lines.push(format!("  {}: [{}]", items.name, shown.join(", ")));
    }
    lines.join("\n")
}

/// # Safety
/// A member of `size` bytes is at `address`.
unsafe fn member(formats: &Formats, address: usize, size: usize, traced: bool) -> String {
    // SAFETY: the caller vouches for the bytes.
    let bytes = unsafe { std::slice::from_raw_parts(address as *const u8, size) };
    if size > size_of::<u64>() {
        return format!("{bytes:?}");
    }
    let word = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    if !traced {
        return if word >> 32 == 0 { word.to_string() } else { format!("{word:#x}") };
    }
    if word == 0 {
        return "none".to_owned();
    }
    // SAFETY: a traced word that is not zero is a value.
    let value = unsafe { Value::from_bits(word) };
    match value.as_cell().filter(|cell| formats.find(cell.shape()).is_some()) {
        Some(cell) => format!("<{} {word:#x}>", kind_name(formats, cell.shape())),
        None => format!("{value:?}"),
    }
}
