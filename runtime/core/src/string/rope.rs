//! Concatenation, and flattening its result.
//!
//! A program that appends to a string and reads it in turn would copy the whole string at each read.
//! So a rope that starts with an earlier flattened one is flattened into a *buffer*: a flat string with
//! spare room, which only slices refer to. The next flattening appends to the buffer in place.
//!
//! Strings hash by contents, so the identity hash in their header is free to hold the marks below.

use ingot_abi::cells::{RopeStr, SliceStr};
use ingot_abi::{Gc, JsResult, ShapeId};
use smallvec::SmallVec;

use super::block::{self, Block};
use super::{JsString, Units};
use crate::{Context, JsArray, ValueExt};

/// A shorter concatenation is copied.
const MIN_ROPE_LENGTH: usize = 25;
/// Shorter strings are cheap to copy again, and get no spare room.
const MIN_BUFFER_LENGTH: usize = 256;

/// Marks a rope that has a UTF-16 leaf.
const WIDE: u32 = 1;
/// Marks a buffer. Its `hash` field counts the units in use.
const BUFFER: u32 = 2;

impl JsString {
    #[inline(never)]
    pub fn concat(self, cx: &mut Context, right: Self) -> JsResult<Self> {
        if self.is_empty() {
            return Ok(right);
        }
        if right.is_empty() {
            return Ok(self);
        }
        let length = self.len() + right.len();
        if length < MIN_ROPE_LENGTH {
            let (Some(first), Some(second)) = (self.flat_latin1(), right.flat_latin1()) else {
                return Ok(self.concat_units(cx, right));
            };
            return Ok(Self::fill_latin1_loosely(cx, length, |target| {
                block::copy(first, target);
                block::copy(second, &mut target[first.len()..]);
            }));
        }
        Self::check_length(cx, length)?;
        // SAFETY: the fields are set before anything can read them.
        let rope = unsafe { cx.allocate::<RopeStr>(ShapeId::ROPE, 0, 0) };
        rope.set_length(length as u32);
        rope.set_left(self.0);
        rope.set_right(right.0);
        if self.is_wide() || right.is_wide() {
            rope.set_identity_hash(WIDE);
        }
        Ok(Self(rope.upcast()))
    }

    #[inline(never)]
    fn concat_units(self, cx: &mut Context, right: Self) -> Self {
        let (mut units, length) = ([0; MIN_ROPE_LENGTH], self.len() + right.len());
        u16::copy(self.units(), &mut units[..self.len()]);
        u16::copy(right.units(), &mut units[..length]);
        Self::from_utf16(cx, &units[..length])
    }

    /// The elements of `array` with `separator` between them, if they are all strings and the result is not too long.
    pub fn join(cx: &mut Context, array: JsArray, separator: Self) -> Option<Self> {
        let (mut length, mut wide) = (array.len().checked_sub(1)? * separator.len(), separator.is_wide());
        for value in array.values() {
            let part = value.as_string()?;
            (length, wide) = (length + part.len(), wide || part.is_wide());
        }
        if array.filled() < array.len() || !(2..=Self::MAX_LENGTH).contains(&length) {
            return None;
        }
        fn fill<U: Target>(target: &mut [U], array: JsArray, separator: JsString) {
            let mut end = target.len();
            for part in array.values().rev().filter_map(|value| value.as_string()) {
                end = copy_before(part, &mut target[..end]);
                end = if end > 0 { copy_before(separator, &mut target[..end]) } else { 0 };
            }
        }
        Some(match wide {
            true => Self::fill_utf16(cx, length, |target| fill(target, array, separator)),
            false => Self::fill_latin1(cx, length, |target| fill(target, array, separator)),
        })
    }

    /// Whether the units are stored in two bytes each, or will be once the string is flat.
    #[inline]
    pub fn is_wide(self) -> bool {
        match self.0.shape() {
            ShapeId::LATIN1 => false,
            ShapeId::ROPE => self.0.identity_hash() == WIDE,
            _ => self.origin().0.0.shape() == ShapeId::UTF16,
        }
    }

    #[inline(always)]
    fn as_rope(self) -> Option<Gc<RopeStr>> {
        // SAFETY: the shape says so.
        (self.0.shape() == ShapeId::ROPE).then(|| unsafe { self.0.cast() })
    }

    pub(super) fn is_buffer(self) -> bool {
        self.0.identity_hash() == BUFFER
    }
}

/// Turns `rope` into a slice.
#[inline(never)]
pub(super) fn flatten(cx: &mut Context, rope: JsString) {
    let (length, wide) = (rope.len(), rope.is_wide());
    let mut first = rope;
    while let Some(node) = first.as_rope() {
        first = JsString(node.left());
    }
    let (source, start) = first.origin();
    let appends = source.0 != first.0 && start == 0 && first.len() >= MIN_BUFFER_LENGTH;
    let in_place = appends
        && source.is_buffer()
        && source.0.hash() as usize == first.len()
        && source.len() >= length
        && source.is_wide() == wide;

    let (target, done) = if in_place {
        (source, first.len())
    } else {
        let grows = appends && first.len() * 2 > length;
        let capacity = if grows { length + length / 2 } else { length };
        let target =
            if wide { JsString::fill_utf16(cx, capacity, |_| {}) } else { JsString::fill_latin1(cx, capacity, |_| {}) };
        if grows {
            target.0.set_identity_hash(BUFFER);
        }
        (target, 0)
    };
    // SAFETY: the target has this width, and no string covers its units past `done`.
    unsafe {
        if wide {
            copy_leaves::<u16>(rope, target.payload_mut(done..length));
        } else {
            copy_leaves::<u8>(rope, target.payload_mut(done..length));
        }
    }
    if target.is_buffer() {
        target.0.set_hash(length as u32);
    }

    // SAFETY: a slice is as large as a rope, and nothing collects before its fields are set.
    let slice = unsafe {
        rope.0.set_shape(ShapeId::SLICE);
        rope.0.cast::<SliceStr>()
    };
    slice.set_start(0);
    slice.set_parent(target.0);
}

/// A unit of a string that is filled from right to left.
trait Target: Sized {
    /// Copies `units`, which are in a cell and no wider, to the end of `target`. It may overwrite the rest.
    fn copy(units: Units, target: &mut [Self]);
}

impl Target for u8 {
    #[inline(always)]
    fn copy(units: Units, target: &mut [u8]) {
        let start = target.len() - units.len();
        match (units, target.last_chunk_mut::<{ Block::LENGTH }>()) {
            (Units::Latin1(bytes), Some(block)) if bytes.len() <= Block::LENGTH => {
                // SAFETY: the fields before the units of a string are as long as a block.
                *block = unsafe { bytes.as_ptr_range().end.cast::<[u8; Block::LENGTH]>().sub(1).read() };
            }
            (Units::Latin1(bytes), _) => target[start..].copy_from_slice(bytes),
            _ => unreachable!("a narrow string has no wide part"),
        }
    }
}

impl Target for u16 {
    #[inline(never)]
    fn copy(units: Units, target: &mut [u16]) {
        let start = target.len() - units.len();
        units.copy_to_utf16(&mut target[start..]);
    }
}

/// Copies `string` to the end of `target`, and returns where it starts there. It may overwrite the rest.
#[inline(always)]
fn copy_before<U: Target>(string: JsString, target: &mut [U]) -> usize {
    if string.as_rope().is_some() {
        copy_leaves(string, target);
    } else {
        let (flat, start) = string.origin();
        U::copy(flat.flat_units(start, string.len()), target);
    }
    target.len() - string.len()
}

/// Fills the end of `target` with as many of the last leaves of `rope` as it has room for. It goes from right to
/// left, so that the usual rope, made by appending, needs no stack.
#[inline(never)]
fn copy_leaves<U: Target>(rope: JsString, target: &mut [U]) {
    // Nothing collects in here, so the list may be in Rust's heap.
    let mut pending = SmallVec::<[JsString; 32]>::new();
    let mut end = target.len();
    let mut node = rope;
    while end > 0 {
        let (leaf, left) =
            node.as_rope().map_or((node, None), |rope| (JsString(rope.right()), Some(JsString(rope.left()))));
        if leaf.as_rope().is_some() {
            left.into_iter().for_each(|left| pending.push(left));
            node = leaf;
            continue;
        }
        let (flat, start) = leaf.origin();
        U::copy(flat.flat_units(start, leaf.len()), &mut target[..end]);
        end -= leaf.len();
        let Some(next) = left.or_else(|| pending.pop()) else { break };
        node = next;
    }
}

const _: () = assert!(ingot_abi::cells::Latin1Str::BYTES.offset >= Block::LENGTH);
const _: () = assert!(size_of::<SliceStr>() == size_of::<RopeStr>());

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use crate::testing::ProgramBuilder;

    #[test]
    fn appending_and_reading_in_turn_rarely_copies_and_leaves_earlier_strings_alone() {
        let cx = ProgramBuilder::default().start();
        let (mut text, mut copies) = (JsString::new(cx, &"a".repeat(300)), 0);
        for _ in 0..1000 {
            let [longer, sibling] = [b'b', b'c'].map(|last| text.concat(cx, JsString::character(last)).unwrap());
            assert_eq!([longer, sibling].map(|string| string.units().at(text.len()) as u8), *b"bc");
            assert_eq!(longer.units().at(text.len()), b'b'.into());
            copies += usize::from(longer.origin().0.0 != text.origin().0.0);
            text = longer;
        }
        assert!(copies <= 6, "{copies} copies");
    }
}
