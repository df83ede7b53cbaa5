//! Strings: flat in Latin-1 or UTF-16, slices of flat strings, and ropes.
//!
//! A UTF-16 string may hold only units below 256, so the width says nothing about equality.

pub mod block;
mod builder;
mod intern;
mod rope;
mod statics;
mod units;

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

use ingot_abi::cells::{Latin1Str, SliceStr, Str, Utf16Str};
use ingot_abi::layout::HeapLayout;
use ingot_abi::{Gc, Header, JsResult, ShapeId, Value};

use self::block::{Block, CodeUnit};
pub use self::builder::{StringBuilder, recycle_buffer, take_buffer};
pub(crate) use self::intern::InternTable;
pub(crate) use self::statics::STATIC_FLAGS;
pub use self::statics::StaticStr;
pub use self::units::{Units, is_space};
use crate::Context;

/// A shorter substring is copied: the copy is no larger than a slice.
const MIN_SLICE_LENGTH: usize = 24;
/// A slice keeps at most this many times its own length alive.
const MAX_SLICE_OVERHEAD: usize = 32;

/// A string. `==` compares contents.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct JsString(pub(crate) Gc<Str>);

impl JsString {
    /// V8's limit, in code units.
    pub const MAX_LENGTH: usize = (1 << 29) - 24;

    #[inline(always)]
    pub fn empty() -> Self {
        statics::EMPTY.get()
    }

    /// The string of one Latin-1 character.
    #[inline(always)]
    pub fn character(byte: u8) -> Self {
        statics::CHARACTERS[usize::from(byte)].get()
    }

    /// From text that is known not to exceed [`JsString::MAX_LENGTH`].
    pub fn new(cx: &mut Context, text: &str) -> Self {
        if text.is_ascii() {
            return Self::from_latin1(cx, text.as_bytes());
        }
        Self::from_utf16(cx, &text.encode_utf16().collect::<Vec<_>>())
    }

    #[inline(never)]
    pub fn from_latin1(cx: &mut Context, bytes: &[u8]) -> Self {
        match *bytes {
            [] => Self::empty(),
            [byte] => Self::character(byte),
            _ => Self::fill_latin1_loosely(cx, bytes.len(), |target| block::copy(bytes, target)),
        }
    }

    /// The result is Latin-1 if it can be.
    pub fn from_utf16(cx: &mut Context, units: &[u16]) -> Self {
        match *units {
            [] => Self::empty(),
            [unit] => Self::from_code_unit(cx, unit),
            _ if units.len() <= Block::LENGTH && u16::saturated(units).find(0xFF) & Block::first(units.len()) == 0 => {
                Self::from_latin1(cx, &u16::saturated(units).bytes()[..units.len()])
            }
            _ if Units::Utf16(units).fits_latin1() => {
                Self::fill_latin1(cx, units.len(), |target| Units::Utf16(units).copy_to_latin1(target))
            }
            _ => Self::fill_utf16(cx, units.len(), |target| target.copy_from_slice(units)),
        }
    }

    #[inline]
    pub fn from_units(cx: &mut Context, units: Units) -> Self {
        match units {
            Units::Latin1(bytes) => Self::from_latin1(cx, bytes),
            Units::Utf16(units) => Self::from_utf16(cx, units),
        }
    }

    #[inline]
    pub fn from_code_unit(cx: &mut Context, unit: u16) -> Self {
        match u8::try_from(unit) {
            Ok(byte) => Self::character(byte),
            Err(_) => Self::fill_utf16(cx, 1, |target| target[0] = unit),
        }
    }

    /// A string of `length` bytes, all of which `fill` must write.
    #[inline]
    pub fn fill_latin1(cx: &mut Context, length: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        // SAFETY: a string is valid with zeroed fields and any units.
        let cell = unsafe { cx.allocate::<Latin1Str>(ShapeId::LATIN1, 0, length) };
        let string = Self(cell.upcast());
        // SAFETY: nobody else has the new string.
        fill(unsafe { string.payload_mut(0..length) });
        string
    }

    /// As [`JsString::fill_latin1`], but the target usually has a block of spare bytes after the `length` that count.
    #[inline(always)]
    pub fn fill_latin1_loosely(cx: &mut Context, length: usize, fill: impl FnOnce(&mut [u8])) -> Self {
        let string = Self::fill_latin1(cx, length, |_| {});
        let end = string.0.address() + <Latin1Str as HeapLayout>::LAYOUT.size_with_tail(length);
        // SAFETY: nobody else has the new string, or the room after it.
        fill(unsafe { string.payload_mut(0..length + crate::context::mutator().room_after(end).min(Block::LENGTH)) });
        string
    }

    /// A string of `length` code units, all of which `fill` must write.
    #[inline]
    pub fn fill_utf16(cx: &mut Context, length: usize, fill: impl FnOnce(&mut [u16])) -> Self {
        // SAFETY: a string is valid with zeroed fields and any units.
        let cell = unsafe { cx.allocate::<Utf16Str>(ShapeId::UTF16, 0, length) };
        let string = Self(cell.upcast());
        // SAFETY: nobody else has the new string.
        fill(unsafe { string.payload_mut(0..length) });
        string
    }

    /// Throws the `RangeError` for a string that would be too long.
    #[inline]
    pub fn check_length(cx: &mut Context, length: usize) -> JsResult<()> {
        if length > Self::MAX_LENGTH { cx.range_error("Invalid string length") } else { Ok(()) }
    }

    /// # Safety
    /// The string is flat with units of type `U`, and nothing else refers to those in `range`.
    #[inline(always)]
    unsafe fn payload_mut<'a, U>(self, range: Range<usize>) -> &'a mut [U] {
        let start = (self.0.address() + Latin1Str::BYTES.offset) as *mut U;
        // SAFETY: the units follow the fields in either width.
        unsafe { std::slice::from_raw_parts_mut(start.add(range.start), range.len()) }
    }

    #[inline(always)]
    pub fn from_cell(cell: Gc<Str>) -> Self {
        Self(cell)
    }

    #[inline(always)]
    pub fn cell(self) -> Gc<Str> {
        self.0
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn is_interned(self) -> bool {
        self.0.has(Header::INTERNED)
    }

    /// The code units. Flattens a rope, and so may collect.
    #[inline(always)]
    pub fn units<'a>(self) -> Units<'a> {
        if self.0.shape() == ShapeId::LATIN1 { self.flat_units(0, self.len()) } else { self.other_units() }
    }

    /// The bytes, if the string is flat and Latin-1.
    #[inline(always)]
    pub fn flat_latin1<'a>(self) -> Option<&'a [u8]> {
        match (self.0.shape() == ShapeId::LATIN1).then(|| self.flat_units(0, self.len())) {
            Some(Units::Latin1(bytes)) => Some(bytes),
            _ => None,
        }
    }

    #[inline(never)]
    fn other_units<'a>(self) -> Units<'a> {
        self.inline_units()
    }

    /// As [`JsString::units`], in more code but without a call for a slice or for UTF-16.
    #[inline(always)]
    pub fn inline_units<'a>(self) -> Units<'a> {
        let (flat, start) = self.flat_origin();
        flat.flat_units(start, self.len())
    }

    #[inline(always)]
    fn flat_origin(self) -> (Self, usize) {
        if self.0.shape() == ShapeId::ROPE {
            rope::flatten(Context::current(), self);
        }
        self.origin()
    }

    /// An equal string with the same hash, which is better to keep: the flat one, if this was a rope.
    #[inline(always)]
    pub(crate) fn without_detour(self) -> Self {
        let (flat, _) = self.origin();
        if flat.0 == self.0 || flat.len() != self.len() || flat.is_buffer() || flat.0.has(Header::STATIC) {
            return self;
        }
        flat.0.set_hash(self.hash());
        flat
    }

    /// The flat string that holds the units of this string, which is no rope, and where they start.
    #[inline(always)]
    fn origin(self) -> (Self, usize) {
        if self.0.shape() != ShapeId::SLICE {
            return (self, 0);
        }
        // SAFETY: the shape says so.
        let slice = unsafe { self.0.cast::<SliceStr>() };
        (Self(slice.parent()), slice.start())
    }

    #[inline(always)]
    fn flat_units<'a>(self, start: usize, length: usize) -> Units<'a> {
        let payload = self.0.address() + Latin1Str::BYTES.offset;
        // SAFETY: callers pass a flat string and a range in it, and a pointer into a string pins it.
        unsafe {
            if self.0.shape() == ShapeId::LATIN1 {
                Units::Latin1(std::slice::from_raw_parts((payload as *const u8).add(start), length))
            } else {
                Units::Utf16(std::slice::from_raw_parts((payload as *const u16).add(start), length))
            }
        }
    }

    /// The one-unit string at `index`.
    #[inline]
    pub fn char_at(self, cx: &mut Context, index: usize) -> Option<Self> {
        self.units().get(index).map(|unit| Self::from_code_unit(cx, unit))
    }

    /// The units in `range`, shared with this string where that keeps little else alive.
    #[inline(never)]
    pub fn slice(self, cx: &mut Context, range: Range<usize>) -> Self {
        if range.len() == self.len() {
            return self;
        }
        let (parent, start) = self.flat_origin();
        let units = parent.flat_units(start, self.len()).slice(range.clone());
        if units.len() < MIN_SLICE_LENGTH || units.len() * MAX_SLICE_OVERHEAD < parent.len() {
            return Self::from_units(cx, units);
        }
        // SAFETY: the fields are set before anything can read them.
        let slice = unsafe { cx.allocate::<SliceStr>(ShapeId::SLICE, 0, 0) };
        slice.set_length(units.len() as u32);
        slice.set_parent(parent.0);
        slice.set_start(start + range.start);
        Self(slice.upcast())
    }

    /// A hash of the contents, which is never zero.
    #[inline(always)]
    pub fn hash(self) -> u32 {
        match self.0.hash() {
            0 => self.compute_hash(),
            hash => hash,
        }
    }

    #[inline(never)]
    fn compute_hash(self) -> u32 {
        let hash = intern::hash_units(self.units());
        self.0.set_hash(hash);
        hash
    }

    /// Whether the string is exactly this ASCII text.
    pub fn is(self, ascii: &str) -> bool {
        self.len() == ascii.len() && self.units() == Units::Latin1(ascii.as_bytes())
    }

    /// The order of `<`, by code units.
    #[inline(never)]
    pub fn compare(self, other: Self) -> Ordering {
        match (self.flat_latin1(), other.flat_latin1()) {
            (Some(first), Some(second)) => block::compare(first, second),
            _ => self.compare_units(other),
        }
    }

    #[inline(never)]
    fn compare_units(self, other: Self) -> Ordering {
        self.inline_units().cmp(&other.inline_units())
    }

    /// For strings of the same length, which is not zero.
    #[inline(always)]
    fn same_contents(self, other: Self) -> bool {
        if self.len() > 8 || self.0.shape() != ShapeId::LATIN1 || other.0.shape() != ShapeId::LATIN1 {
            return self.same_units(other);
        }
        // SAFETY: a cell is a whole number of words. The shift drops the bytes past the end of the string.
        let word =
            |string: Self| unsafe { ((string.0.address() + Latin1Str::BYTES.offset) as *const u64).read_volatile() };
        (word(self) ^ word(other)) << (64 - 8 * self.len()) == 0
    }

    #[inline(never)]
    fn same_units(self, other: Self) -> bool {
        let hashes = (self.0.hash(), other.0.hash());
        (hashes.0 == hashes.1 || hashes.0 == 0 || hashes.1 == 0) && self.units() == other.units()
    }
}

impl PartialEq for JsString {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
            || (self.len() == other.len()
                && !(self.is_interned() && other.is_interned())
                && (self.is_empty() || self.same_contents(*other)))
    }
}

impl Eq for JsString {}

/// Lone surrogates become U+FFFD.
impl fmt::Display for JsString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.units().fmt(f)
    }
}

impl fmt::Debug for JsString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}

impl From<JsString> for Value {
    #[inline(always)]
    fn from(string: JsString) -> Self {
        string.0.into()
    }
}
