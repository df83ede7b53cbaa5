//! What the interpreter and native code share: the stack for backtracking, and the operations too rare to inline.
//!
//! The stack is in the heap, so no text can overflow the machine's.

use std::ops::Range;
use std::slice;

use crate::bytecode::Comparison;
use crate::case::CaseRule;
use crate::text::{Unit, char_after, pair_around};

/// The result of an attempt that does not match. One that does returns where it ends.
pub const FAILED: u32 = u32::MAX;
/// The result of an attempt for which [`Workspace::grow`] has failed.
pub const OVERFLOWED: u32 = u32::MAX - 1;

const MAX_STACK_WORDS: usize = 1 << 27;
/// A stack that grew past this is given back after the match.
const RETAINED_STACK_WORDS: usize = 1 << 18;

/// A [`Program`](crate::bytecode::Program) as machine code. It attempts a match at `at` in a text of `length` units, and
/// writes the bounds of the groups after the first.
pub type NativeCode =
    unsafe extern "C" fn(text: *const (), length: usize, at: usize, bounds: *mut u32, workspace: &mut Workspace) -> u32;

/// Finds `captured..captured_end` of a text once more at `at`, and returns the new position or [`FAILED`].
type MatchAgain =
    unsafe extern "C" fn(text: *const (), length: usize, at: usize, captured: u32, captured_end: u32, how: u32) -> u32;

/// Native code reads the public fields at their offsets.
#[derive(Debug)]
#[repr(C)]
pub struct Workspace {
    pub stack: *mut u32,
    /// In words.
    pub capacity: usize,
    /// Makes the capacity at least `words` and returns 1, or else returns 0. It may move the stack.
    pub grow: extern "C" fn(&mut Workspace, words: usize) -> u32,
    /// Returns 1 if `c` is in one of `count` sorted, inclusive ranges, and 0 otherwise.
    pub in_ranges: unsafe extern "C" fn(ranges: *const [u32; 2], count: usize, c: u32) -> u32,
    /// By [`Width`](crate::Width).
    pub match_again: [MatchAgain; 2],
    storage: Vec<u32>,
}

impl Default for Workspace {
    fn default() -> Self {
        let match_again: [MatchAgain; 2] = [match_again_raw::<u8>, match_again_raw::<u16>];
        Self { stack: std::ptr::null_mut(), capacity: 0, grow, in_ranges, match_again, storage: Vec::new() }
    }
}

impl Workspace {
    /// The stack, with room for `words`, unless that is too many.
    #[inline(always)]
    pub(crate) fn reserve(&mut self, words: usize) -> Option<*mut u32> {
        (words <= self.capacity || grow(self, words) != 0).then_some(self.stack)
    }

    #[inline(always)]
    pub(crate) fn trim(&mut self) {
        if self.capacity > RETAINED_STACK_WORDS {
            *self = Self::default();
        }
    }
}

#[cold]
extern "C" fn grow(workspace: &mut Workspace, words: usize) -> u32 {
    let (words, storage) = (words.next_power_of_two().max(1024), &mut workspace.storage);
    if words > MAX_STACK_WORDS || storage.try_reserve_exact(words - storage.len()).is_err() {
        return 0;
    }
    storage.resize(words, 0);
    (workspace.stack, workspace.capacity) = (storage.as_mut_ptr(), words);
    1
}

unsafe extern "C" fn in_ranges(ranges: *const [u32; 2], count: usize, c: u32) -> u32 {
    // SAFETY: native code passes one of its tables.
    let ranges = unsafe { slice::from_raw_parts(ranges, count) };
    ranges.get(ranges.partition_point(|range| range[1] < c)).is_some_and(|range| range[0] <= c).into()
}

unsafe extern "C" fn match_again_raw<U: Unit>(
    text: *const (),
    length: usize,
    at: usize,
    captured: u32,
    captured_end: u32,
    how: u32,
) -> u32 {
    // SAFETY: native code passes the text that it was given.
    let text = unsafe { slice::from_raw_parts(text.cast::<U>(), length) };
    let next = match_again(text, captured as usize..captured_end as usize, at, Comparison::from_bits_retain(how));
    next.map_or(FAILED, |next| next as u32)
}

/// Matches the `captured` part of the text once more from `at`, and returns the new position.
pub(crate) fn match_again<U: Unit>(text: &[U], captured: Range<usize>, at: usize, how: Comparison) -> Option<usize> {
    let (backward, unicode) = (how.contains(Comparison::BACKWARD), how.contains(Comparison::UNICODE));
    let rule = if unicode { CaseRule::Folding } else { CaseRule::Uppercase };
    let case = how.contains(Comparison::IGNORE_CASE).then_some(rule);
    let expected = &text[captured];
    let start = if backward { at.checked_sub(expected.len())? } else { at };
    let end = start + expected.len();
    let actual = text.get(start..end)?;
    let is_equal = match case {
        None => actual == expected,
        // Characters that differ only in case have the same length.
        Some(rule) => (0..expected.len()).all(|index| {
            let canonical = |side| char_after(side, index, unicode).map(|(c, _)| rule.canonical(c));
            (unicode && pair_around(expected, index).is_some()) || canonical(expected) == canonical(actual)
        }),
    };
    let next = if backward { start } else { end };
    (is_equal && !(unicode && pair_around(text, next).is_some())).then_some(next)
}
