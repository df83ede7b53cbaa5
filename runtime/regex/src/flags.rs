//! The flags that follow a pattern.

use std::fmt::{self, Write};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u8 {
        const HAS_INDICES = 1 << 0;
        const GLOBAL = 1 << 1;
        const IGNORE_CASE = 1 << 2;
        const MULTILINE = 1 << 3;
        const DOT_ALL = 1 << 4;
        const UNICODE = 1 << 5;
        const UNICODE_SETS = 1 << 6;
        const STICKY = 1 << 7;
    }
}

/// The letter of each flag, in the order of the bits.
const LETTERS: [u8; 8] = *b"dgimsuvy";

impl Flags {
    /// Returns `None` for an unknown or repeated letter, and for `u` together with `v`.
    pub fn parse(letters: impl IntoIterator<Item = u32>) -> Option<Self> {
        let mut flags = Self::empty();
        for letter in letters {
            flags |= Self::from_letter(letter).filter(|&flag| !flags.contains(flag))?;
        }
        (!flags.contains(Self::UNICODE | Self::UNICODE_SETS)).then_some(flags)
    }

    pub(crate) fn from_letter(letter: u32) -> Option<Self> {
        LETTERS.iter().position(|&known| u32::from(known) == letter).map(|bit| Self::from_bits_retain(1 << bit))
    }

    /// Those that decide what matches at a given position.
    pub fn of_pattern(self) -> Self {
        self - Self::HAS_INDICES - Self::GLOBAL - Self::STICKY
    }

    /// Whether pattern and text are read as code points rather than code units.
    #[inline]
    pub fn is_unicode(self) -> bool {
        self.intersects(Self::UNICODE | Self::UNICODE_SETS)
    }
}

impl fmt::Display for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.iter().try_for_each(|flag| f.write_char(LETTERS[flag.bits().trailing_zeros() as usize].into()))
    }
}
