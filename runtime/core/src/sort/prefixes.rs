//! Sorting strings by a few bytes at a time, as words. No program can tell which comparisons were made.

use crate::prelude::*;

/// Merging is quicker for fewer strings.
const MIN_LENGTH: usize = 48;
/// A word has this many bytes of a string, then how many of them are real, and then the index of the string.
const BYTES: usize = 4;
const INDEX_BITS: u32 = 29;
const INDEX: usize = (1 << INDEX_BITS) - 1;
/// The count of a string that goes on after those bytes.
const LONGER: usize = BYTES + 1;

/// Sorts the first `length` items, if they are many, and all are flat Latin-1 strings.
#[inline(never)]
pub(super) fn sort(items: JsArray, length: usize) -> bool {
    if !(MIN_LENGTH..=INDEX).contains(&length) {
        return false;
    }
    // Nothing here allocates in the heap, so the strings stay where they are.
    let mut strings = Vec::with_capacity(length);
    for item in items.values().take(length) {
        let Some(text) = item.as_string().and_then(JsString::flat_latin1) else { return false };
        strings.push((item, text));
    }
    let (mut words, mut pending): (Vec<usize>, _) = ((0..length).collect(), vec![(0..length, 0)]);
    while let Some((range, depth)) = pending.pop() {
        let (mut start, alike) = (range.start, &mut words[range]);
        alike.iter_mut().for_each(|word| *word = key(&strings[*word & INDEX].1[depth..]) | *word & INDEX);
        alike.sort_unstable();
        for run in alike.chunk_by(|a, b| (a ^ b) <= INDEX) {
            if run.len() > 1 && run[0] >> INDEX_BITS & 7 == LONGER {
                pending.push((start..start + run.len(), depth + BYTES));
            }
            start += run.len();
        }
    }
    words.into_iter().enumerate().for_each(|(place, word)| _ = items.replace(place, strings[word & INDEX].0));
    true
}

fn key(text: &[u8]) -> usize {
    let bytes: [u8; BYTES] = std::array::from_fn(|index| text.get(index).copied().unwrap_or(0));
    ((u32::from_be_bytes(bytes) as usize) << 3 | text.len().min(LONGER)) << INDEX_BITS
}
