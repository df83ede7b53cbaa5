//! Which characters are the same when case is ignored.

use crate::{CharSet, Flags};

/// Maps every `step`th character of `first..=first + span` to itself plus `offset`.
struct Run {
    first: u32,
    span: u16,
    step: u16,
    offset: i32,
}

impl Run {
    fn contains(&self, c: u32) -> bool {
        let distance = c.wrapping_sub(self.first);
        distance <= self.span.into() && distance.is_multiple_of(self.step.into())
    }

    /// Each character of the run, with its canonical form.
    fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        let members = (self.first..=self.first + u32::from(self.span)).step_by(self.step.into());
        members.map(|c| (c, c.wrapping_add_signed(self.offset)))
    }
}

static UPPERCASE: &[Run] = include!(concat!(env!("OUT_DIR"), "/uppercase_runs.rs"));
static FOLDING: &[Run] = include!(concat!(env!("OUT_DIR"), "/folding_runs.rs"));

/// The two meanings of the `i` flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseRule {
    /// Equal in upper case, where nothing else may turn into ASCII.
    Uppercase,
    /// Equal under Unicode simple case folding.
    Folding,
}

impl CaseRule {
    /// The rule that `flags` select, if they ignore case.
    pub fn of(flags: Flags) -> Option<Self> {
        flags.contains(Flags::IGNORE_CASE).then_some(if flags.is_unicode() { Self::Folding } else { Self::Uppercase })
    }

    fn runs(self) -> &'static [Run] {
        match self {
            Self::Uppercase => UPPERCASE,
            Self::Folding => FOLDING,
        }
    }

    /// The one character that stands for all those equal to `c`.
    pub fn canonical(self, c: u32) -> u32 {
        let runs = self.runs();
        match runs[..runs.partition_point(|run| run.first <= c)].last() {
            Some(run) if run.contains(c) => c.wrapping_add_signed(run.offset),
            _ => c,
        }
    }

    /// All the characters that are equal to a member of `set`.
    pub fn close(self, set: &CharSet) -> CharSet {
        let mut closed = set.clone();
        // Without folding, the common case of an ASCII character has no relative outside ASCII.
        if self == Self::Uppercase && !set.reaches(0x80) {
            let letters = (b'a'..=b'z').map(u32::from).filter(|&c| set.contains(c) || set.contains(c ^ 0x20));
            letters.flat_map(|c| [c, c ^ 0x20]).for_each(|c| closed.insert(c, c));
            return closed;
        }
        for run in self.runs().iter().filter(|run| set.overlaps(run.first, run.first + u32::from(run.span))) {
            run.pairs()
                .filter(|&(c, _)| set.contains(c))
                .for_each(|(_, canonical)| closed.insert(canonical, canonical));
        }
        for run in self.runs() {
            let first_canonical = run.first.wrapping_add_signed(run.offset);
            if closed.overlaps(first_canonical, first_canonical + u32::from(run.span)) {
                for (c, canonical) in run.pairs() {
                    if closed.contains(canonical) {
                        closed.insert(c, c);
                    }
                }
            }
        }
        closed
    }
}
