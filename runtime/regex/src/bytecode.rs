//! The instructions of the backtracking matcher.
//!
//! Registers `2n` and `2n + 1` hold the bounds of group `n`. Those of loops and lookarounds follow.

use crate::CharSet;
use crate::analysis::{Bitmap, Lookahead};
use crate::case::CaseRule;
use crate::text::{Unit, char_after};
use crate::tree::Assertion;

#[derive(Debug, Default)]
pub(crate) struct Program {
    pub code: Vec<Inst>,
    pub classes: Vec<Class>,
    pub lookaheads: Vec<Lookahead>,
    pub references: Vec<Vec<u32>>,
    pub register_count: u32,
}

/// Operands named `class`, `reference` and `…_if` index the tables of the [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Inst {
    Unit(u16),
    Class(u32),
    ClassBackward(u32),
    /// Consumes `min` to `max` members. Unless it is possessive, it leaves one backtracking entry, which
    /// gives them back one by one and resumes only where `resume_if` admits the text.
    GreedyRun {
        class: u32,
        min: u32,
        max: u32,
        resume_if: u32,
        possessive: bool,
    },
    /// Consumes members until `resume_if` admits the text, and more of them on backtracking.
    LazyRun {
        class: u32,
        resume_if: u32,
    },
    Assert(Assertion),
    BackReference {
        reference: u32,
        case: Option<CaseRule>,
        backward: bool,
    },
    Jump(u32),
    /// Tries `first` and then `second`, each only if its lookahead admits the text.
    Split {
        first: u32,
        first_if: u32,
        second: u32,
        second_if: u32,
    },
    /// Stores the position in a register.
    Save(u32),
    /// Unsets the registers `start..end`.
    Clear {
        start: u32,
        end: u32,
    },
    /// Fails if the position is still the one in `mark`, unless `counter` is below `min`.
    RequireProgress {
        mark: u32,
        counter: u32,
        min: u32,
    },
    ResetCounter(u32),
    IncrementCounter(u32),
    /// Goes to `exit` once `counter` reaches `max`. Below `min`, skips the `Split` that follows.
    CheckCounter {
        counter: u32,
        min: u32,
        max: u32,
        exit: u32,
    },
    /// Stores the height of the backtracking stack in a register, and the position in the next.
    EnterLook(u32),
    /// Returns to the position of `EnterLook`, and forgets the choices made since but not the captures.
    AcceptLook(u32),
    /// Undoes everything since `EnterLook`, and fails.
    RejectLook(u32),
    Match,
}

/// A set of characters, laid out for matching.
#[derive(Debug)]
pub(crate) struct Class {
    latin1: Bitmap,
    /// The Latin-1 characters outside the set, if they are few enough for `memchr`.
    stoppers: Option<[u8; 3]>,
    /// Whether a surrogate pair must be read as one character.
    pub reads_pairs: bool,
    pub set: CharSet,
}

impl Class {
    pub fn new(set: CharSet, unicode: bool) -> Self {
        let latin1 = Bitmap::of(&set);
        let reads_pairs = unicode && (set.reaches(0x10000) || set.overlaps(0xD800, 0xDFFF));
        Self { latin1, stoppers: latin1.complement().as_few(), reads_pairs, set }
    }

    #[inline]
    pub fn contains(&self, c: u32) -> bool {
        u8::try_from(c).map_or_else(|_| self.set.contains(c), |c| self.latin1.contains(c))
    }

    /// The position after the member at `at`.
    #[inline]
    pub fn step<U: Unit>(&self, text: &[U], at: usize) -> Option<usize> {
        char_after(text, at, self.reads_pairs).and_then(|(c, next)| self.contains(c).then_some(next))
    }

    /// Skips at most `limit` members. Returns the new position and the number skipped.
    #[inline]
    pub fn skip<U: Unit>(&self, text: &[U], mut at: usize, limit: usize) -> (usize, usize) {
        if U::IS_WIDE && self.reads_pairs {
            let mut count = 0;
            while count < limit
                && let Some(next) = self.step(text, at)
            {
                (at, count) = (next, count + 1);
            }
            return (at, count);
        }
        let rest = &text[at..];
        let rest = &rest[..rest.len().min(limit)];
        let stop = match (U::as_bytes(rest), self.stoppers) {
            (Some(bytes), Some([a, b, c])) => memchr::memchr3(a, b, c, bytes),
            _ => rest.iter().position(|&unit| !self.contains(unit.into())),
        };
        let count = stop.unwrap_or(rest.len());
        (at + count, count)
    }
}
