//! Finding one string in another, in any mix of widths.

use ingot_core::prelude::*;
use ingot_core::string::block::{self, Block, CodeUnit};
use memchr::memmem;

/// ECMA-262 `sec-stringindexof`
#[inline]
pub fn find(text: Units, needle: Units, from: usize) -> Option<usize> {
    match (text, needle) {
        (Units::Latin1(text), Units::Latin1(&[byte])) => find_byte(text, byte, from),
        (Units::Latin1(text), _) => find_in(text, needle, from),
        (Units::Utf16(text), _) => find_in(text, needle, from),
    }
}

#[inline]
fn find_byte(text: &[u8], byte: u8, from: usize) -> Option<usize> {
    let rest = text.get(from..)?;
    match block::indexes(u8::truncated(rest).find(byte) & Block::first(rest.len())).next() {
        None => memchr::memchr(byte, rest.get(Block::LENGTH..)?).map(|index| from + Block::LENGTH + index),
        Some(index) => Some(from + index),
    }
}

/// Preparing a needle for `memmem` pays only after this many positions.
const FAR: usize = 256;

/// Compares the needle only where the low bytes of its first and last units are.
#[inline(never)]
fn find_in<U: CodeUnit>(text: &[U], needle: Units, from: usize) -> Option<usize> {
    let end = (text.len() + 1).checked_sub(needle.len()).filter(|&end| from < end)?;
    let Some(last) = needle.len().checked_sub(1) else { return Some(from) };
    let ends = [0, last].map(|index| Block::filled(needle.at(index) as u8));
    let mut at = from;
    while at < end {
        if at - from >= FAR && end - at >= FAR {
            return find_far(U::units(&text[at..]), needle).map(|index| at + index);
        }
        let likely = U::truncated(&text[at..]).equal(ends[0]) & U::truncated(&text[at + last..]).equal(ends[1]);
        for start in block::indexes(likely & Block::first(end - at)).map(|index| at + index) {
            if occurs_at(U::units(text), needle, start) {
                return Some(start);
            }
        }
        at += Block::LENGTH;
    }
    None
}

/// Takes linear time, unless the bytes of a wide needle often occur across the units of the text.
#[inline(never)]
fn find_far(text: Units, needle: Units) -> Option<usize> {
    fn bytes(units: &[u16]) -> &[u8] {
        // SAFETY: any `u16` is two bytes.
        unsafe { units.align_to().1 }
    }
    match (text, needle) {
        (Units::Latin1(text), Units::Latin1(needle)) => memmem::find(text, needle),
        (Units::Latin1(text), _) => {
            memmem::find(text, &needle.iter().map(|unit| unit.try_into().ok()).collect::<Option<Vec<u8>>>()?)
        }
        (Units::Utf16(text), _) => {
            let (needle, mut at) = (super::wide(needle), 0);
            loop {
                at += memmem::find(&bytes(text)[at..], bytes(&needle))?;
                if at % 2 == 0 {
                    return Some(at / 2);
                }
                at += 1;
            }
        }
    }
}

/// ECMA-262 `sec-stringlastindexof`
pub fn find_last(text: Units, needle: Units, from: usize) -> Option<usize> {
    let last = text.len().checked_sub(needle.len())?.min(from);
    match (text, needle) {
        (Units::Latin1(text), Units::Latin1(&[byte])) => memchr::memrchr(byte, &text[..=last]),
        (Units::Latin1(text), Units::Latin1(needle)) => memmem::rfind(&text[..last + needle.len()], needle),
        _ => (0..=last).rfind(|&at| occurs_at(text, needle, at)),
    }
}

/// The starts of the occurrences that do not overlap. An empty needle occurs everywhere.
pub fn find_all(text: Units, needle: Units) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || find(text, needle, from).inspect(|at| from = at + needle.len().max(1)))
}

#[inline(always)]
pub fn occurs_at(text: Units, needle: Units, at: usize) -> bool {
    at + needle.len() <= text.len() && text.slice(at..at + needle.len()) == needle
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mix_of_widths_agrees_with_a_plain_search() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let [text, needle] =
                [900, 12].map(|limit| (0..rng.usize(..limit)).map(|_| rng.u8(..2)).collect::<Vec<_>>());
            let [wide_text, wide_needle] = [&text, &needle].map(|bytes| super::super::wide(Units::Latin1(bytes)));
            let from = rng.usize(..=text.len());
            let occurs = |&at: &usize| text[at..].starts_with(&needle);
            let expected = ((from..=text.len()).find(occurs), (0..=from).rfind(occurs));
            for text in [Units::Latin1(&text), Units::Utf16(&wide_text)] {
                for needle in [Units::Latin1(&needle), Units::Utf16(&wide_needle)] {
                    assert_eq!((find(text, needle, from), find_last(text, needle, from)), expected);
                }
            }
        }
    }
}
