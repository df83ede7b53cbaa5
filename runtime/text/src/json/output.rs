//! The text that `JSON.stringify` writes.
//!
//! It is nearly all ASCII even if some string is not, so it is kept in bytes, with the few wide units apart.

use ingot_core::number::{Digits, short_integer};
use ingot_core::prelude::*;
use ingot_core::string::block::{self, Block, CodeUnit};
use ingot_core::string::{recycle_buffer, take_buffer};

use super::specials;

pub struct Output {
    bytes: Vec<u8>,
    /// The units above Latin-1, by their positions. Each has a byte that holds its place.
    wide: Vec<(u32, u16)>,
}

impl Output {
    pub fn new() -> Self {
        Self { bytes: take_buffer(), wide: Vec::new() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.bytes.push(byte);
    }

    #[inline(always)]
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        block::append(bytes, &mut self.bytes);
    }

    #[inline(never)]
    pub fn push_units(&mut self, units: Units) {
        units.iter().for_each(|unit| self.push_unit(unit));
    }

    fn push_unit(&mut self, unit: u16) {
        if unit > 0xFF {
            self.wide.push((self.len() as u32, unit));
        }
        self.push(unit as u8);
    }

    #[inline(never)]
    pub fn push_number(&mut self, number: Value) {
        if let Some((digits, count)) = number.as_smi().and_then(short_integer) {
            return block::append_block(Block::from_bytes(u128::from(digits).to_le_bytes()), count, &mut self.bytes);
        }
        self.push_bytes(Digits::new().format_value(number).unwrap_or_default().as_bytes());
    }

    /// ECMA-262 `sec-quotejsonstring`
    #[inline(always)]
    pub fn quote(&mut self, text: JsString) {
        match text.units() {
            Units::Latin1(bytes) => self.quote_units(bytes),
            Units::Utf16(units) => self.quote_units(units),
        }
    }

    #[inline(never)]
    fn quote_units<U: CodeUnit>(&mut self, mut text: &[U]) {
        self.push(b'"');
        while !text.is_empty() {
            let block = U::saturated(text);
            let stops = specials(block) | if U::IS_WIDE { block.find(0xFF) } else { 0 };
            let plain = (stops | !Block::first(text.len())).trailing_zeros() as usize;
            block::append_block(block, plain, &mut self.bytes);
            text = &text[plain..];
            if !text.is_empty() && plain < Block::LENGTH {
                text = &text[self.special(U::units(text))..];
            }
        }
        self.push(b'"');
    }

    /// Writes the first character of `text`, and returns how many units that has dealt with.
    #[inline(never)]
    fn special(&mut self, text: Units) -> usize {
        if self.len() > JsString::MAX_LENGTH {
            return text.len();
        }
        let (code_point, length) = text.code_point_at(0);
        match code_point {
            0x08 => self.push_bytes(b"\\b"),
            0x09 => self.push_bytes(b"\\t"),
            0x0A => self.push_bytes(b"\\n"),
            0x0C => self.push_bytes(b"\\f"),
            0x0D => self.push_bytes(b"\\r"),
            0x22 | 0x5C => self.push_bytes(&[b'\\', code_point as u8]),
            ..0x20 | 0xD800..0xE000 => self.push_bytes(format!("\\u{code_point:04x}").as_bytes()),
            _ => self.push_units(text.slice(0..length)),
        }
        length
    }

    pub fn finish(&self, cx: &mut Context) -> JsResult<JsString> {
        JsString::check_length(cx, self.len())?;
        if self.wide.is_empty() {
            return Ok(JsString::from_latin1(cx, &self.bytes));
        }
        Ok(JsString::fill_utf16(cx, self.len(), |target| {
            Units::Latin1(&self.bytes).copy_to_utf16(target);
            self.wide.iter().for_each(|&(at, unit)| target[at as usize] = unit);
        }))
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        recycle_buffer(&mut self.bytes);
    }
}
