//! Measuring, quoting and colouring text.

use std::fmt::{Display, Write};

use ingot_core::prelude::*;

/// The escape codes that start and end a style.
#[derive(Clone, Copy)]
pub struct Style(u8, u8);

impl Style {
    pub const NUMBER: Self = Self(33, 39);
    pub const STRING: Self = Self(32, 39);
    pub const SPECIAL: Self = Self(36, 39);
    pub const UNDEFINED: Self = Self(90, 39);
    pub const NULL: Self = Self(1, 22);
    pub const DATE: Self = Self(35, 39);
    pub const REGEXP: Self = Self(31, 39);

    /// The style that `options.stylize` knows by this name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "number" | "bigint" | "boolean" => Self::NUMBER,
            "string" | "symbol" => Self::STRING,
            "special" => Self::SPECIAL,
            "undefined" => Self::UNDEFINED,
            "null" => Self::NULL,
            "date" => Self::DATE,
            "regexp" => Self::REGEXP,
            "module" => Self(4, 24),
            _ => return None,
        })
    }

    pub fn paint(self, colors: bool, text: &dyn Display) -> String {
        if colors { format!("\x1b[{}m{text}\x1b[{}m", self.0, self.1) } else { text.to_string() }
    }
}

/// The characters outside colour codes.
fn visible(text: &str) -> impl Iterator<Item = char> {
    let mut in_code = false;
    text.chars().filter(move |&character| {
        let hidden = in_code || character == '\x1b';
        in_code = hidden && character != 'm';
        !hidden
    })
}

/// The length in code units, without colour codes.
pub fn length(text: &str) -> usize {
    visible(text).map(char::len_utf16).sum()
}

/// The columns that `text` takes on a terminal.
pub fn display_width(text: &str) -> usize {
    let width = |character: char| match u32::from(character) {
        0..0x20 | 0x7F..0xA0 | 0x300..0x370 | 0x200B..0x2010 | 0x20D0..0x2100 | 0xFE00..0xFE10 | 0xFE20..0xFE30 => 0,
        0x1100..0x1160 | 0x2705 | 0x2728 | 0x274C | 0x2B50 | 0x2E80..0x303F | 0x3041..0xA4C7 | 0xAC00..0xD7A4 => 2,
        0xF900..0xFB00 | 0xFE30..0xFE6C | 0xFF01..0xFF61 | 0xFFE0..0xFFE7 | 0x1F300..0x1FB00 | 0x20000..0x3FFFE => 2,
        _ => 1,
    };
    visible(text).map(width).sum()
}

/// `text` as a literal, in the first kind of quotes that needs no escaping.
pub fn quote(text: Units) -> String {
    let has = |wanted: u8| text.iter().any(|unit| unit == wanted.into());
    let interpolates = || text.iter().zip(text.iter().skip(1)).any(|pair| pair == (b'$'.into(), b'{'.into()));
    let usable = |&quote: &u8| !has(quote) && (quote != b'`' || !interpolates());
    let quote = char::from(b"'\"`".iter().copied().find(usable).unwrap_or(b'\''));
    format!("{quote}{}{quote}", escape(text, quote))
}

pub fn escape(text: Units, quote: char) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in char::decode_utf16(text.iter()) {
        _ = match character {
            Err(surrogate) => write!(escaped, "\\u{:04x}", surrogate.unpaired_surrogate()),
            Ok(control @ ('\x08'..='\n' | '\x0C' | '\r')) => {
                write!(escaped, "\\{}", char::from(b"btn fr"[control as usize - 8]))
            }
            Ok(control) if control.is_control() => write!(escaped, "\\x{:02X}", u32::from(control)),
            Ok(special) if special == quote || special == '\\' => write!(escaped, "\\{special}"),
            Ok(character) => escaped.write_char(character),
        };
    }
    escaped
}

/// Puts `indent` spaces after each line break.
pub fn indent_lines(text: String, indent: usize) -> String {
    if indent == 0 { text } else { text.replace('\n', &format!("\n{:indent$}", "")) }
}

pub fn plural(count: u64) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// A number with underscores between groups of three digits, unless it has an exponent or is not finite.
pub fn separate_digits(number: &str) -> String {
    if number.contains(char::is_alphabetic) {
        return number.to_owned();
    }
    let (point, mut text) = (number.find('.').unwrap_or(number.len()), String::new());
    for (index, character) in number.char_indices() {
        let from_point = if index <= point { point - index } else { index - point - 1 };
        if from_point > 0 && from_point % 3 == 0 && text.ends_with(|last: char| last.is_ascii_digit()) {
            text.push('_');
        }
        text.push(character);
    }
    text
}
