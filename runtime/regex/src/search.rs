//! Finds the positions at which a match is worth attempting.

use crate::analysis::{self, Lookahead};
use crate::class::Class;
use crate::scan::Finder;
use crate::text::{Unit, char_after, pair_around};
use crate::tree::Pattern;

#[derive(Debug)]
pub(crate) struct Search {
    unicode: bool,
    /// No match starts more units than this before the end.
    reach: usize,
    finder: Finder,
    sought: Sought,
    leading_run: Option<Class>,
}

/// What the finder looks for.
#[derive(Debug)]
enum Sought {
    /// The units around the start of a match, of which this many are behind it.
    Start { behind: usize },
    /// What comes next at the start of a match that may be empty. That may also be the end of the text.
    Next { or_end: bool },
    /// Units inside a match, which has nothing but `before` before them.
    Inner { before: Lookahead },
}

impl Search {
    pub fn new(pattern: &Pattern) -> Self {
        let unicode = pattern.flags.is_unicode();
        let characters = analysis::distance_from_end(&pattern.root).unwrap_or(usize::MAX);
        let (finder, sought) = Self::choose(pattern);
        Self {
            unicode,
            reach: characters.saturating_mul(1 + usize::from(unicode)),
            finder,
            sought,
            leading_run: analysis::leading_run(pattern).map(|set| Class::new(set, unicode)),
        }
    }

    fn choose(pattern: &Pattern) -> (Finder, Sought) {
        let mut units = analysis::units_behind(&pattern.root);
        let behind = units.len();
        units.extend(analysis::first_units(pattern));
        let next = Lookahead::before(&pattern.root, Lookahead::ANYTHING);
        if units.is_empty() && next != Lookahead::ANYTHING {
            return (Finder::new(&[next]), Sought::Next { or_end: next.end });
        }
        let start = Finder::new(&units);
        match analysis::inner_units(&pattern.root).map(|(units, before)| (Finder::new(&units), before)) {
            // Each find inside a match also costs the way back to its start.
            Some((inner, before)) if 2.0 * inner.frequency < start.frequency => (inner, Sought::Inner { before }),
            _ => (start, Sought::Start { behind }),
        }
    }

    /// The first position from `start` on where a match may begin. `inner_at` starts as `None`, and keeps
    /// the calls of one search from finding the same inner units again.
    #[inline(always)]
    pub fn candidate<U: Unit>(&self, text: &[U], start: usize, inner_at: &mut Option<usize>) -> Option<usize> {
        let start = start.max(text.len().saturating_sub(self.reach));
        let behind = match self.sought {
            Sought::Start { behind: 1.. } if start == 0 => return Some(0),
            Sought::Start { behind } => behind,
            Sought::Inner { .. } if inner_at.is_some_and(|at| start <= at) => return Some(start),
            _ => 0,
        };
        let found = self.finder.find(text, start.saturating_sub(behind));
        let at = match &self.sought {
            Sought::Start { .. } => found? + behind,
            Sought::Next { or_end } => found.or(or_end.then_some(text.len()))?,
            Sought::Inner { before } => {
                let at = *inner_at.insert(found?);
                at - text[start..at].iter().rev().take_while(|&&unit| before.admits_unit(unit.into())).count()
            }
        };
        Some(at + usize::from(self.unicode && pair_around(text, at).is_some()))
    }

    /// Where to go on searching after an attempt at `failed`.
    #[inline(always)]
    pub fn resume<U: Unit>(&self, text: &[U], failed: usize) -> Option<usize> {
        let (_, next) = char_after(text, failed, self.unicode)?;
        Some(self.leading_run.as_ref().map_or(next, |run| run.skip(text, failed, usize::MAX).0.max(next)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flags, Text, parse};

    fn search(source: &str) -> Search {
        Search::new(&parse(Text::Latin1(source.as_bytes()), Flags::empty(), None).unwrap())
    }

    #[test]
    fn the_first_candidate_is_past_what_cannot_match() {
        for (source, text, expected) in [
            (r"\b(ab)c+", "a ab abc", 5),
            (r"(?<=id=)\w+", "a id=b", 5),
            ("x?[yz]", "abz", 2),
            (r"\d|$", "abc", 3),
            (r"(?m:^)b", "ab\nb", 3),
            ("[xy]z", "x, y, and a long way after those: yz", 34),
            (r"\b\w+@", "some long name@", 10),
            (r"\d{2}[a-f]", "1a 22 33c", 6),
            (r"\.(js|css)$", "a.js.b.js", 6),
        ] {
            assert_eq!(search(source).candidate(text.as_bytes(), 1, &mut None), Some(expected), "{source}");
        }
    }

    #[test]
    fn a_failed_leading_run_is_skipped_unless_it_is_referred_to() {
        assert_eq!(search(r"(\w+)@").resume(b"abc def", 0), Some(3));
        assert_eq!(search(r"(\w+)@\1").resume(b"abc def", 0), Some(1));
    }
}
