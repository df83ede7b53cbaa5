//! Text of either width, and the reading of code points from it.

/// A pattern or a subject. It must be shorter than `u32::MAX` units.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

pub(crate) trait Unit: Copy + Eq + Into<u32> {
    const IS_WIDE: bool;

    /// The same text as bytes, if that is what it consists of.
    fn as_bytes(text: &[Self]) -> Option<&[u8]>;
}

impl Unit for u8 {
    const IS_WIDE: bool = false;

    fn as_bytes(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }
}

impl Unit for u16 {
    const IS_WIDE: bool = true;

    fn as_bytes(_: &[u16]) -> Option<&[u8]> {
        None
    }
}

pub(crate) fn is_surrogate(c: u32) -> bool {
    (0xD800..0xE000).contains(&c)
}

/// The code point that two units encode, if they are a surrogate pair.
#[inline]
pub(crate) fn combine(lead: u32, trail: u32) -> Option<u32> {
    let (high, low) = (lead.wrapping_sub(0xD800), trail.wrapping_sub(0xDC00));
    (high < 0x400 && low < 0x400).then(|| 0x10000 + (high << 10) + low)
}

pub(crate) fn push_code_point(units: &mut Vec<u16>, c: u32) {
    match char::from_u32(c) {
        Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        None => units.push(c as u16),
    }
}

/// The code point of the surrogate pair that `at` is in the middle of.
#[inline]
pub(crate) fn pair_around<U: Unit>(text: &[U], at: usize) -> Option<u32> {
    if !U::IS_WIDE {
        return None;
    }
    combine((*text.get(at.wrapping_sub(1))?).into(), (*text.get(at)?).into())
}

/// The character that starts at `at`, and the position after it.
#[inline]
pub(crate) fn char_after<U: Unit>(text: &[U], at: usize, unicode: bool) -> Option<(u32, usize)> {
    let unit = (*text.get(at)?).into();
    if unicode && let Some(c) = pair_around(text, at + 1) {
        return Some((c, at + 2));
    }
    Some((unit, at + 1))
}

/// The character that ends at `at`, and the position before it.
#[inline]
pub(crate) fn char_before<U: Unit>(text: &[U], at: usize, unicode: bool) -> Option<(u32, usize)> {
    let unit = (*text.get(at.wrapping_sub(1))?).into();
    if unicode && let Some(c) = pair_around(text, at - 1) {
        return Some((c, at - 2));
    }
    Some((unit, at - 1))
}
