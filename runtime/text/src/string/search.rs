//! Finding one string in another, in any mix of widths.

use ingot_core::prelude::*;
use memchr::memmem;

/// ECMA-262 `sec-stringindexof`
#[inline]
pub fn find(text: Units, needle: Units, from: usize) -> Option<usize> {
    let last = text.len().checked_sub(needle.len()).filter(|&last| from <= last)?;
    let Some(first) = needle.get(0) else { return Some(from) };
    if needle.len() == 1 {
        return find_unit(text.slice(from..text.len()), first).map(|index| from + index);
    }
    let (mut at, mut false_starts) = (from, 0);
    while at <= last {
        at += find_unit(text.slice(at..last + 1), first)?;
        if occurs_at(text, needle, at) {
            return Some(at);
        }
        (at, false_starts) = (at + 1, false_starts + 1);
        if false_starts > FALSE_STARTS && last + 1 - at > SHORT_TEXT {
            return find_far(text.slice(at..text.len()), needle).map(|index| at + index);
        }
    }
    None
}

/// Preparing a needle pays only once its first unit has proved common, and much text is left.
const FALSE_STARTS: usize = 3;
const SHORT_TEXT: usize = 64;

#[inline]
fn find_unit(text: Units, unit: u16) -> Option<usize> {
    match text {
        Units::Latin1(bytes) => memchr::memchr(unit.try_into().ok()?, bytes),
        Units::Utf16(units) => units.iter().position(|&other| other == unit),
    }
}

/// Takes linear time on Latin-1 text.
#[inline(never)]
fn find_far(text: Units, needle: Units) -> Option<usize> {
    match (text, needle) {
        (Units::Latin1(text), Units::Latin1(needle)) => memmem::find(text, needle),
        (Units::Latin1(text), _) => {
            memmem::find(text, &needle.iter().map(|unit| unit.try_into().ok()).collect::<Option<Vec<u8>>>()?)
        }
        (Units::Utf16(text), _) => {
            let needle = super::wide(needle);
            let ends = |units: &[u16]| (units[0], units[needle.len() - 1]);
            text.windows(needle.len()).position(|window| ends(window) == ends(&needle) && *window == *needle)
        }
    }
}

/// ECMA-262 `sec-stringlastindexof`
pub fn find_last(text: Units, needle: Units, from: usize) -> Option<usize> {
    let last = text.len().checked_sub(needle.len())?.min(from);
    match (text, needle) {
        (Units::Latin1(text), Units::Latin1(needle)) => memmem::rfind(&text[..last + needle.len()], needle),
        _ => (0..=last).rfind(|&at| occurs_at(text, needle, at)),
    }
}

/// The starts of the occurrences that do not overlap. An empty needle occurs everywhere.
pub fn find_all(text: Units, needle: Units) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || find(text, needle, from).inspect(|at| from = at + needle.len().max(1)))
}

#[inline]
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
            let [text, needle] = [200, 8].map(|limit| (0..rng.usize(..limit)).map(|_| rng.u8(..2)).collect::<Vec<_>>());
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
