//! Text of either width, and the reading of code points from it.

/// A pattern or a subject. It must be shorter than `u32::MAX` units.
#[derive(Clone, Copy, Debug)]
pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    Latin1,
    Utf16,
}

impl Width {
    pub const ALL: [Self; 2] = [Self::Latin1, Self::Utf16];

    /// The greatest code unit.
    pub fn last_unit(self) -> u32 {
        if self == Self::Latin1 { 0xFF } else { 0xFFFF }
    }
}

impl Text<'_> {
    #[inline]
    pub fn width(self) -> Width {
        if matches!(self, Self::Latin1(_)) { Width::Latin1 } else { Width::Utf16 }
    }
}

pub(crate) trait Unit: Copy + Eq + Into<u32> {
    const WIDTH: Width;
    const IS_WIDE: bool = matches!(Self::WIDTH, Width::Utf16);

    /// The same text as bytes, if that is what it consists of.
    fn as_bytes(text: &[Self]) -> Option<&[u8]>;
}

impl Unit for u8 {
    const WIDTH: Width = Width::Latin1;

    fn as_bytes(text: &[u8]) -> Option<&[u8]> {
        Some(text)
    }
}

impl Unit for u16 {
    const WIDTH: Width = Width::Utf16;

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
