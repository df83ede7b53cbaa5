//! Sixteen code units at a time.
//!
//! Most strings are short, and the time to copy, compare or search one goes on mispredicting its length. A block is
//! loaded whole even if the text ends inside it, so such work has no branch on the length.

use std::cmp::Ordering;
use std::hint::select_unpredictable;

use super::Units;

/// Sixteen bytes. In a mask, bit `i` stands for byte `i`.
#[derive(Clone, Copy)]
pub struct Block(lanes::Lanes);

const PAGE: usize = 4096;

/// The first `size_of::<T>()` bytes from the start of `units`. Those past its end are arbitrary.
#[inline(always)]
fn load<U: CodeUnit, T: Copy>(units: &[U]) -> T {
    #[repr(C, packed)]
    struct Unaligned<T>(T);

    #[cold]
    fn padded<U: CodeUnit>(units: &[U]) -> [U; Block::LENGTH] {
        let (mut block, count) = ([U::from(0); Block::LENGTH], units.len().min(Block::LENGTH));
        block[..count].copy_from_slice(&units[..count]);
        block
    }
    const { assert!(size_of::<T>() == Block::LENGTH * size_of::<U>()) };
    // SAFETY: `T` is one of the vector types below, for which any bits are valid. The volatile read stays in the page
    // of the first unit, so it cannot fault.
    unsafe {
        if units.is_empty() || units.as_ptr().addr() % PAGE > PAGE - size_of::<T>() {
            return std::mem::transmute_copy(&padded(units));
        }
        units.as_ptr().cast::<Unaligned<T>>().read_volatile().0
    }
}

impl Block {
    pub const LENGTH: usize = 16;

    #[inline(always)]
    pub fn filled(byte: u8) -> Self {
        Self::from_bytes([byte; Self::LENGTH])
    }

    #[inline(always)]
    pub fn from_bytes(bytes: [u8; Self::LENGTH]) -> Self {
        // SAFETY: any bytes are valid lanes.
        Self(unsafe { std::mem::transmute::<[u8; Self::LENGTH], lanes::Lanes>(bytes) })
    }

    #[inline(always)]
    pub fn bytes(self) -> [u8; Self::LENGTH] {
        // SAFETY: the lanes are bytes.
        unsafe { std::mem::transmute::<lanes::Lanes, [u8; Self::LENGTH]>(self.0) }
    }

    /// The mask of the first `count` bytes, or of all.
    #[inline(always)]
    pub fn first(count: usize) -> u32 {
        (1 << count.min(Self::LENGTH)) - 1
    }

    /// The mask of the bytes that are the same in both.
    #[inline(always)]
    pub fn equal(self, other: Self) -> u32 {
        lanes::equal(self.0, other.0)
    }

    /// The mask of the bytes that are `byte`.
    #[inline(always)]
    pub fn find(self, byte: u8) -> u32 {
        self.equal(Self::filled(byte))
    }

    /// The mask of the bytes that are at most `byte`.
    #[inline(always)]
    pub fn at_most(self, byte: u8) -> u32 {
        lanes::equal(self.0, lanes::least(self.0, Self::filled(byte).0))
    }
}

/// A code unit of either width. The bytes of a block that are past the end of its text are arbitrary.
pub trait CodeUnit: Copy + From<u8> + Into<u16> {
    const IS_WIDE: bool = size_of::<Self>() > 1;

    fn units(text: &[Self]) -> Units<'_>;

    /// The start of `text`, with 0xFF for each unit above that.
    fn saturated(text: &[Self]) -> Block;

    /// The low bytes of the start of `text`.
    fn truncated(text: &[Self]) -> Block;
}

impl CodeUnit for u8 {
    #[inline(always)]
    fn units(text: &[u8]) -> Units<'_> {
        Units::Latin1(text)
    }

    #[inline(always)]
    fn saturated(text: &[u8]) -> Block {
        Block(load(text))
    }

    #[inline(always)]
    fn truncated(text: &[u8]) -> Block {
        Block(load(text))
    }
}

impl CodeUnit for u16 {
    #[inline(always)]
    fn units(text: &[u16]) -> Units<'_> {
        Units::Utf16(text)
    }

    #[inline(always)]
    fn saturated(text: &[u16]) -> Block {
        Block(lanes::saturate(load(text)))
    }

    #[inline(always)]
    fn truncated(text: &[u16]) -> Block {
        Block(lanes::truncate(load(text)))
    }
}

/// Copies `from` to the start of `to`, and may overwrite up to a block of that.
#[inline(always)]
pub fn copy(from: &[u8], to: &mut [u8]) {
    match to.first_chunk_mut() {
        Some(block) if from.len() <= Block::LENGTH => *block = u8::truncated(from).bytes(),
        _ => to[..from.len()].copy_from_slice(from),
    }
}

/// As [`copy`], for the first `count` bytes of a little-endian word.
#[inline(always)]
pub fn copy_word(word: u64, count: usize, to: &mut [u8]) {
    match to.first_chunk_mut() {
        Some(bytes) => *bytes = word.to_le_bytes(),
        None => to[..count].copy_from_slice(&word.to_le_bytes()[..count]),
    }
}

/// Appends the first `count` bytes of `block`.
#[inline(always)]
pub fn append_block(block: Block, count: usize, to: &mut Vec<u8>) {
    let length = to.len() + count;
    to.extend_from_slice(&block.bytes());
    to.truncate(length);
}

#[inline(always)]
pub fn append(from: &[u8], to: &mut Vec<u8>) {
    if from.len() <= Block::LENGTH {
        append_block(u8::truncated(from), from.len(), to)
    } else {
        to.extend_from_slice(from)
    }
}

/// The first index below `length`, which is at most a block, at which the two differ. `length` if there is none.
#[inline(always)]
pub fn mismatch(a: &[u8], b: &[u8], length: usize) -> usize {
    (!u8::truncated(a).equal(u8::truncated(b)) | 1 << length).trailing_zeros() as usize
}

/// The order of two texts. It takes no branch unless their first blocks are the same.
#[inline(always)]
pub fn compare(a: &[u8], b: &[u8]) -> Ordering {
    let (first, second, common) = (u8::truncated(a), u8::truncated(b), a.len().min(b.len()));
    let different = !first.equal(second) & Block::first(common);
    if (different == 0) & (common > Block::LENGTH) {
        return a.cmp(b);
    }
    let is_less = lanes::equal(first.0, lanes::least(first.0, second.0)) & different & different.wrapping_neg() != 0;
    let by_unit = select_unpredictable(is_less, Ordering::Less, Ordering::Greater);
    select_unpredictable(different == 0, a.len().cmp(&b.len()), by_unit)
}

/// The indexes of the bits of `mask`, in order.
#[inline(always)]
pub fn indexes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        index
    })
}

#[cfg(target_arch = "x86_64")]
mod lanes {
    use std::arch::x86_64::*;

    pub type Lanes = __m128i;

    #[inline(always)]
    pub fn equal(a: Lanes, b: Lanes) -> u32 {
        // SAFETY: SSE2 is part of x86-64.
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)) as u32 }
    }

    #[inline(always)]
    pub fn least(a: Lanes, b: Lanes) -> Lanes {
        // SAFETY: SSE2 is part of x86-64.
        unsafe { _mm_min_epu8(a, b) }
    }

    #[inline(always)]
    pub fn saturate([low, high]: [Lanes; 2]) -> Lanes {
        // SAFETY: SSE2 is part of x86-64.
        unsafe {
            let clamped = |units| _mm_sub_epi16(units, _mm_subs_epu16(units, _mm_set1_epi16(0xFF)));
            _mm_packus_epi16(clamped(low), clamped(high))
        }
    }

    #[inline(always)]
    pub fn truncate([low, high]: [Lanes; 2]) -> Lanes {
        // SAFETY: SSE2 is part of x86-64.
        unsafe { _mm_packus_epi16(_mm_and_si128(low, _mm_set1_epi16(0xFF)), _mm_and_si128(high, _mm_set1_epi16(0xFF))) }
    }
}

#[cfg(not(target_arch = "x86_64"))]
mod lanes {
    pub type Lanes = u128;

    #[inline(always)]
    pub fn equal(a: Lanes, b: Lanes) -> u32 {
        (a ^ b).to_be_bytes().into_iter().fold(0, |mask, difference| mask << 1 | u32::from(difference == 0))
    }

    #[inline(always)]
    pub fn least(a: Lanes, b: Lanes) -> Lanes {
        Lanes::from_le_bytes(std::array::from_fn(|index| a.to_le_bytes()[index].min(b.to_le_bytes()[index])))
    }

    #[inline(always)]
    fn narrow(halves: [Lanes; 2], byte: impl Fn(u16) -> u8) -> Lanes {
        Lanes::from_le_bytes(std::array::from_fn(|index| byte((halves[index / 8] >> (index % 8 * 16)) as u16)))
    }

    #[inline(always)]
    pub fn saturate(halves: [Lanes; 2]) -> Lanes {
        narrow(halves, |unit| unit.min(0xFF) as u8)
    }

    #[inline(always)]
    pub fn truncate(halves: [Lanes; 2]) -> Lanes {
        narrow(halves, |unit| unit as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_compare_as_slices_do() {
        let tails: [&[u8]; 6] = [b"", b"\0", b"a", b"\xff", b"a\xff", b"b\0"];
        let texts: Vec<_> =
            (0..=18).flat_map(|common| tails.map(|tail| [&vec![b'x'; common], tail].concat())).collect();
        for (a, b) in texts.iter().flat_map(|a| texts.iter().map(move |b| (a, b))) {
            assert_eq!(compare(a, b), a.cmp(b), "{a:?} and {b:?}");
        }
    }

    #[test]
    fn a_block_has_the_start_of_its_text_wherever_that_is_in_a_page() {
        let units: Vec<u16> = (0..PAGE as u16).map(|index| index.wrapping_mul(40_503) >> (index % 16)).collect();
        for start in 0..units.len() {
            let text = &units[start..units.len().min(start + start % 20)];
            let (saturated, truncated) = (u16::saturated(text).bytes(), u16::truncated(text).bytes());
            for (index, &unit) in text.iter().take(Block::LENGTH).enumerate() {
                assert_eq!((saturated[index], truncated[index]), (unit.min(0xFF) as u8, unit as u8));
            }
        }
    }
}
