//! A set of characters, laid out for matching.

use crate::CharSet;
use crate::analysis::{Bitmap, Lookahead};
use crate::scan::Probe;
use crate::text::{Unit, char_after};

/// The Latin-1 members of a class whose runs are likely to be long enough for vector instructions, such as `\w`.
const BROAD: u32 = 60;
/// Vectors do not pay for fewer units than this.
const LONG: usize = 6;

#[derive(Debug)]
pub struct Class {
    latin1: Bitmap,
    /// What ends a run, or may. Only a broad class has it.
    stoppers: Option<Probe>,
    /// Whether a surrogate pair must be read as one character.
    pub reads_pairs: bool,
    pub set: CharSet,
}

impl Class {
    pub(crate) fn new(set: CharSet, unicode: bool) -> Self {
        let members = Lookahead::of_set(&set);
        let reads_pairs = unicode && (set.reaches(0x10000) || set.overlaps(0xD800, 0xDFFF));
        let stoppers = (members.latin1.count() >= BROAD).then(|| {
            let has_every_wide = set.ranges().iter().any(|&(first, last)| first <= 0x100 && last >= 0xFFFF);
            Probe::new(Lookahead { wide: !has_every_wide, ..members.complement() }, 0)
        });
        Self { latin1: members.latin1, stoppers, reads_pairs, set }
    }

    pub fn is_broad(&self) -> bool {
        self.stoppers.is_some()
    }

    #[inline(always)]
    pub(crate) fn contains(&self, c: u32) -> bool {
        u8::try_from(c).map_or_else(|_| self.set.contains(c), |c| self.latin1.contains(c))
    }

    /// The position after the member at `at`.
    #[inline(always)]
    pub(crate) fn step<U: Unit>(&self, text: &[U], at: usize) -> Option<usize> {
        char_after(text, at, self.reads_pairs).and_then(|(c, next)| self.contains(c).then_some(next))
    }

    /// Skips at most `limit` members. Returns the new position and the number skipped.
    #[inline(always)]
    pub(crate) fn skip<U: Unit>(&self, text: &[U], start: usize, limit: usize) -> (usize, usize) {
        if U::IS_WIDE && self.reads_pairs {
            return self.skip_characters(text, start, limit);
        }
        let (mut at, end) = (start, text.len().min(start.saturating_add(limit)));
        if end - at >= LONG
            && let Some(stoppers) = &self.stoppers
        {
            at = stoppers.find(&text[..end], at);
        }
        while at < end && self.contains(text[at].into()) {
            at += 1;
        }
        (at, at - start)
    }

    #[inline(never)]
    fn skip_characters<U: Unit>(&self, text: &[U], mut at: usize, limit: usize) -> (usize, usize) {
        let mut count = 0;
        while count < limit
            && let Some(next) = self.step(text, at)
        {
            (at, count) = (next, count + 1);
        }
        (at, count)
    }
}
