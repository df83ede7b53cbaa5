//! Strings that are data of the executable.

use std::cell::Cell;

use ingot_abi::cells::{CHARACTER_STRIDE, Str};
use ingot_abi::{Gc, Header, ShapeId};

use super::JsString;

/// The flags of every static cell.
pub(crate) const STATIC_FLAGS: u8 = Header::OLD | Header::STATIC;

/// A Latin-1 string of at most `N` bytes.
#[repr(C)]
pub struct StaticStr<const N: usize> {
    head: Str,
    bytes: [u8; N],
}

// SAFETY: only the hash is ever written, and every thread computes the same one.
unsafe impl<const N: usize> Sync for StaticStr<N> {}

impl<const N: usize> StaticStr<N> {
    pub const fn new(text: &[u8]) -> Self {
        Self::with_flags(text, STATIC_FLAGS)
    }

    const fn with_flags(text: &[u8], flags: u8) -> Self {
        let mut bytes = [0; N];
        bytes.split_at_mut(text.len()).0.copy_from_slice(text);
        let base = Header::new(ShapeId::LATIN1, flags);
        Self { head: Str { base, length: Cell::new(text.len() as u32), hash: Cell::new(0) }, bytes }
    }

    #[inline(always)]
    pub fn get(&'static self) -> JsString {
        // SAFETY: this has the layout of a `Latin1Str`, and lives for ever.
        JsString(unsafe { Gc::from_address(std::ptr::from_ref(self) as usize) })
    }
}

const INTERNED_FLAGS: u8 = STATIC_FLAGS | Header::INTERNED;

const _: () = assert!(size_of::<StaticStr<8>>() == CHARACTER_STRIDE);

#[unsafe(export_name = "ingot_empty_string")]
pub(super) static EMPTY: StaticStr<8> = StaticStr::with_flags(b"", INTERNED_FLAGS);

#[unsafe(export_name = "ingot_characters")]
pub(super) static CHARACTERS: [StaticStr<8>; 256] = {
    let mut characters = [const { StaticStr::with_flags(&[0], INTERNED_FLAGS) }; 256];
    let mut byte = 0;
    while byte < 256 {
        characters[byte].bytes[0] = byte as u8;
        byte += 1;
    }
    characters
};
