//! Building a string piece by piece.

use std::cell::Cell;
use std::fmt;
use std::mem::ManuallyDrop;

use ingot_abi::JsResult;

use super::{JsString, Units, block};
use crate::{Context, number};

/// A larger buffer is not kept for the next builder.
const MAX_SPARE_BYTES: usize = 1 << 20;

thread_local! {
    static SPARE: ManuallyDrop<Cell<Vec<u8>>> = const { ManuallyDrop::new(Cell::new(Vec::new())) };
}

/// An empty vector, which may have room from an earlier use.
#[inline]
pub fn take_buffer() -> Vec<u8> {
    SPARE.with(|spare| spare.take())
}

/// Keeps the memory of `buffer` for [`take_buffer`].
#[inline(never)]
pub fn recycle_buffer(buffer: &mut Vec<u8>) {
    if (1..=MAX_SPARE_BYTES).contains(&buffer.capacity()) {
        buffer.clear();
        SPARE.with(|spare| spare.set(std::mem::take(buffer)));
    }
}

/// Collects code units outside the heap, in one byte each for as long as they fit.
///
/// Pushing never fails: once the string is too long the builder drops its input, and `finish` throws.
#[derive(Default)]
pub struct StringBuilder {
    narrow: Vec<u8>,
    /// Holds all the units instead of `narrow` if it is not empty.
    wide: Vec<u16>,
    too_long: bool,
}

impl StringBuilder {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with_capacity(capacity: usize) -> Self {
        let mut narrow = take_buffer();
        narrow.reserve(capacity.min(JsString::MAX_LENGTH));
        Self { narrow, wide: Vec::new(), too_long: false }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.narrow.len() + self.wide.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `finish` will throw, so that a long loop can stop early.
    #[inline]
    pub fn is_too_long(&self) -> bool {
        self.too_long
    }

    #[inline]
    pub fn units(&self) -> Units<'_> {
        if self.wide.is_empty() { Units::Latin1(&self.narrow) } else { Units::Utf16(&self.wide) }
    }

    pub fn truncate(&mut self, length: usize) {
        self.narrow.truncate(length);
        self.wide.truncate(length);
    }

    #[inline(always)]
    pub fn push_unit(&mut self, unit: u16) {
        match u8::try_from(unit) {
            _ if (1..JsString::MAX_LENGTH).contains(&self.wide.len()) => self.wide.push(unit),
            Ok(byte) if self.len() < JsString::MAX_LENGTH => self.narrow.push(byte),
            Ok(_) => self.too_long = true,
            Err(_) => self.push_wide(Units::Utf16(&[unit])),
        }
    }

    /// `code_point` may be a surrogate.
    #[inline]
    pub fn push_code_point(&mut self, code_point: u32) {
        match code_point.checked_sub(0x10000) {
            None => self.push_unit(code_point as u16),
            Some(high) => self.push_wide(Units::Utf16(&[0xD800 | (high >> 10) as u16, 0xDC00 | (high & 0x3FF) as u16])),
        }
    }

    #[inline(never)]
    pub fn push_latin1(&mut self, bytes: &[u8]) {
        if self.wide.is_empty() && self.narrow.len() + bytes.len() <= JsString::MAX_LENGTH {
            block::append(bytes, &mut self.narrow);
        } else {
            self.push_wide(Units::Latin1(bytes));
        }
    }

    #[inline]
    pub fn push_units(&mut self, units: Units) {
        match units {
            Units::Latin1(bytes) => self.push_latin1(bytes),
            Units::Utf16(_) => self.push_wide(units),
        }
    }

    /// Latin-1 comes here only if the builder is wide or full.
    #[inline(never)]
    fn push_wide(&mut self, units: Units) {
        if self.len() + units.len() > JsString::MAX_LENGTH {
            self.too_long = true;
            return;
        }
        match units {
            Units::Latin1(bytes) => self.wide.extend(bytes.iter().map(|&byte| u16::from(byte))),
            Units::Utf16(wide) if !self.wide.is_empty() => self.wide.extend_from_slice(wide),
            Units::Utf16(wide) if units.fits_latin1() => self.narrow.extend(wide.iter().map(|&unit| unit as u8)),
            Units::Utf16(wide) => {
                self.wide.reserve(self.narrow.capacity());
                self.wide.extend(std::mem::take(&mut self.narrow).into_iter().map(u16::from));
                self.wide.extend_from_slice(wide);
            }
        }
    }

    #[inline]
    pub fn push(&mut self, string: JsString) {
        self.push_units(string.units());
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.push_latin1(text.as_bytes());
        } else {
            text.chars().for_each(|character| self.push_code_point(character.into()));
        }
    }

    /// Appends `Number::toString(value)`.
    #[inline]
    pub fn push_number(&mut self, value: f64) {
        self.push_latin1(number::Digits::new().format(value).as_bytes());
    }

    pub fn finish(&self, cx: &mut Context) -> JsResult<JsString> {
        JsString::check_length(cx, if self.too_long { usize::MAX } else { self.len() })?;
        Ok(JsString::from_units(cx, self.units()))
    }
}

impl Drop for StringBuilder {
    fn drop(&mut self) {
        recycle_buffer(&mut self.narrow);
    }
}

impl fmt::Write for StringBuilder {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push_str(text);
        Ok(())
    }
}
