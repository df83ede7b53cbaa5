//! A view of the code units of a flat string.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::ops::Range;

use super::block::{self, Block};

/// Code units in either width. On the machine stack, a view keeps its string alive and in place.
#[derive(Clone, Copy, Debug)]
pub enum Units<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl<'a> Units<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        match self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<u16> {
        match self {
            Self::Latin1(bytes) => bytes.get(index).map(|&byte| byte.into()),
            Self::Utf16(units) => units.get(index).copied(),
        }
    }

    #[inline(always)]
    pub fn at(self, index: usize) -> u16 {
        match self {
            Self::Latin1(bytes) => bytes[index].into(),
            Self::Utf16(units) => units[index],
        }
    }

    /// The code point that starts at `index`, and its length in units. A lone surrogate is its own code point.
    #[inline]
    pub fn code_point_at(self, index: usize) -> (u32, usize) {
        let first = self.at(index);
        match (first, self.get(index + 1)) {
            (0xD800..=0xDBFF, Some(second @ 0xDC00..=0xDFFF)) => {
                (0x10000 + ((u32::from(first) - 0xD800) << 10) + (u32::from(second) - 0xDC00), 2)
            }
            _ => (first.into(), 1),
        }
    }

    #[inline(always)]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::Latin1(bytes) => Self::Latin1(&bytes[range]),
            Self::Utf16(units) => Self::Utf16(&units[range]),
        }
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = u16> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.at(index))
    }

    /// The characters, with U+FFFD for each lone surrogate.
    pub fn chars(self) -> impl Iterator<Item = char> + 'a {
        char::decode_utf16(self.iter()).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    /// Whether every unit is below 256, whatever the width.
    #[inline]
    pub fn fits_latin1(self) -> bool {
        match self {
            Self::Latin1(_) => true,
            Self::Utf16(units) => units.chunks(64).all(|chunk| chunk.iter().fold(0, |all, unit| all | unit) < 256),
        }
    }

    /// The text, if it is ASCII in one byte per unit.
    #[inline]
    pub fn as_ascii(self) -> Option<&'a str> {
        match self {
            // SAFETY: ASCII is UTF-8.
            Self::Latin1(bytes) if bytes.is_ascii() => Some(unsafe { str::from_utf8_unchecked(bytes) }),
            _ => None,
        }
    }

    /// Without the white space and line terminators at its start.
    #[inline]
    pub fn trim_start(self) -> Self {
        self.slice(self.iter().take_while(|&unit| is_space(unit)).count()..self.len())
    }

    /// Without the white space and line terminators at its end.
    #[inline]
    pub fn trim_end(self) -> Self {
        self.slice(0..self.len() - self.iter().rev().take_while(|&unit| is_space(unit)).count())
    }

    /// Fills `target`, which is as long. The units must fit.
    #[inline]
    pub fn copy_to_latin1(self, target: &mut [u8]) {
        match self {
            Self::Latin1(bytes) => target.copy_from_slice(bytes),
            Self::Utf16(units) => target.iter_mut().zip(units).for_each(|(to, &from)| *to = from as u8),
        }
    }

    /// Fills `target`, which is as long.
    #[inline]
    pub fn copy_to_utf16(self, target: &mut [u16]) {
        match self {
            Self::Latin1(bytes) => target.iter_mut().zip(bytes).for_each(|(to, &from)| *to = from.into()),
            Self::Utf16(units) => target.copy_from_slice(units),
        }
    }
}

/// Whether `unit` is `WhiteSpace` or a `LineTerminator`.
#[inline]
pub fn is_space(unit: u16) -> bool {
    matches!(unit, 9..=13 | 32 | 0xA0 | 0x1680 | 0x2000..=0x200A | 0x2028 | 0x2029 | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

impl PartialEq for Units<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            _ if self.len() != other.len() => false,
            (Self::Latin1(a), Self::Latin1(b)) if a.len() <= Block::LENGTH => block::mismatch(a, b, a.len()) == a.len(),
            (a, b) => same_units(a, b),
        }
    }
}

#[inline(never)]
fn same_units(a: Units, b: Units) -> bool {
    match (a, b) {
        (Units::Latin1(a), Units::Latin1(b)) => a == b,
        (Units::Utf16(a), Units::Utf16(b)) => a == b,
        (Units::Latin1(a), Units::Utf16(b)) | (Units::Utf16(b), Units::Latin1(a)) => {
            a.iter().zip(b).all(|(&a, &b)| u16::from(a) == b)
        }
    }
}

impl Eq for Units<'_> {}

impl Ord for Units<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (*self, *other) {
            (Self::Latin1(a), Self::Latin1(b)) => block::compare(a, b),
            (Self::Utf16(a), Self::Utf16(b)) => a.cmp(b),
            (a, b) => a.iter().cmp(b.iter()),
        }
    }
}

impl PartialOrd for Units<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Units<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_ascii() {
            Some(text) => f.write_str(text),
            None => self.chars().try_for_each(|character| f.write_char(character)),
        }
    }
}
