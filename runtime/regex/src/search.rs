//! Finds the positions at which a match is worth attempting.

use memchr::memmem::Finder;

use crate::analysis::{self, Bitmap, Lookahead, Window};
use crate::bytecode::Class;
use crate::text::{Unit, char_after, pair_around};
use crate::tree::Pattern;

#[derive(Debug)]
pub(crate) struct Search {
    /// Only the start of the text can match.
    pub anchored: bool,
    unicode: bool,
    /// No match starts more units than this before the end.
    reach: usize,
    first: Lookahead,
    window: Window,
    accelerator: Accelerator,
    leading_run: Option<Class>,
}

/// A faster way than the window through Latin-1 text.
#[derive(Debug)]
enum Accelerator {
    None,
    Bytes([u8; 3]),
    Prefix { finder: Box<Finder<'static>>, behind: usize },
    Inner { finder: Box<Finder<'static>>, before: Bitmap },
}

impl Accelerator {
    fn choose(pattern: &Pattern, first: &Lookahead, window: &Window) -> Self {
        let finder = |literal: &[u8]| Box::new(Finder::new(literal).into_owned());
        let (prefix, behind) = analysis::literal_prefix(&pattern.root);
        // Stopping at every space costs more than a window that looks further.
        let is_selective = |bytes: &[u8; 3]| window.length < 2 || !bytes.contains(&b' ');
        if prefix.len() > 1 {
            Self::Prefix { finder: finder(&prefix), behind }
        } else if let Some(bytes) = first.latin1.as_few().filter(is_selective) {
            Self::Bytes(bytes)
        } else if let Some((literal, before)) = analysis::inner_literal(&pattern.root) {
            Self::Inner { finder: finder(&literal), before }
        } else {
            Self::None
        }
    }
}

impl Search {
    pub fn new(pattern: &Pattern) -> Self {
        let unicode = pattern.flags.is_unicode();
        let (first, window) = (Lookahead::before(&pattern.root, Lookahead::ANYTHING), Window::of(pattern));
        let characters = analysis::distance_from_end(&pattern.root).unwrap_or(usize::MAX);
        Self {
            anchored: analysis::is_anchored(&pattern.root),
            unicode,
            reach: characters.saturating_mul(1 + usize::from(unicode)),
            accelerator: Accelerator::choose(pattern, &first, &window),
            leading_run: analysis::leading_run(pattern).map(|set| Class::new(set, unicode)),
            first,
            window,
        }
    }

    /// The first position from `start` on where a match may begin. `literal_at` starts as `None`, and keeps
    /// the calls of one search from finding the same inner literal again.
    #[inline]
    pub fn candidate<U: Unit>(&self, text: &[U], start: usize, literal_at: &mut Option<usize>) -> Option<usize> {
        let start = start.max(text.len().saturating_sub(self.reach));
        match (U::as_bytes(text), &self.accelerator) {
            (Some(bytes), &Accelerator::Bytes([a, b, c])) => {
                let found = memchr::memchr3(a, b, c, &bytes[start..]);
                found.map(|distance| start + distance).or(self.first.end.then_some(text.len()))
            }
            (Some(bytes), Accelerator::Prefix { finder, behind }) => {
                let from = start.saturating_sub(*behind);
                finder.find(&bytes[from..]).map(|distance| from + distance + behind)
            }
            (Some(_), Accelerator::Inner { .. }) if literal_at.is_some_and(|at| start <= at) => Some(start),
            (Some(bytes), Accelerator::Inner { finder, before }) => {
                let at = *literal_at.insert(start + finder.find(&bytes[start..])?);
                Some(at - bytes[start..at].iter().rev().take_while(|&&byte| before.contains(byte)).count())
            }
            _ => {
                let at = self.scan(text, start)?;
                if self.unicode && pair_around(text, at).is_some() { Some(at + 1) } else { Some(at) }
            }
        }
    }

    /// Slides the window over the text. Bit `i` of the state is clear if the last `i + 1` units suit its start.
    #[inline]
    fn scan<U: Unit>(&self, text: &[U], start: usize) -> Option<usize> {
        let Window { latin1, wide, length } = &self.window;
        let Some(last) = length.checked_sub(1) else {
            return (start..=text.len()).find(|&at| self.first.admits(text, at));
        };
        let (mut state, complete) = (u32::MAX, 1 << last);
        let end = text[start..].iter().position(|&unit| {
            state = state << 1 | u32::from(!*latin1.get(unit.into() as usize).unwrap_or(wide));
            state & complete == 0
        })?;
        Some(start + end - last as usize)
    }

    /// Where to go on searching after an attempt at `failed`.
    #[inline]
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
            (r"\b(ab)c+", "a a ab", 4),
            (r"(?<=id=)\w+", "a id=b", 5),
            ("x?[yz]", "abz", 2),
            (r"\d|$", "abc", 3),
            (r"\b\w+@", "some long name@", 10),
            (r"\d{2}[a-f]", "1a 22 33c", 6),
            (r"\.(js|css)$", "a.js.b.js", 6),
        ] {
            assert_eq!(search(source).candidate(text.as_bytes(), 0, &mut None), Some(expected), "{source}");
        }
    }

    #[test]
    fn a_failed_leading_run_is_skipped_unless_it_is_referred_to() {
        assert_eq!(search(r"(\w+)@").resume(b"abc def", 0), Some(3));
        assert_eq!(search(r"(\w+)@\1").resume(b"abc def", 0), Some(1));
    }
}
