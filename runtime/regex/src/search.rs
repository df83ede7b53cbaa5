//! Finds the positions at which a match is worth attempting.

use memchr::memmem::Finder;

use crate::analysis::{Lookahead, is_anchored, leading_run, literal_prefix};
use crate::bytecode::Class;
use crate::text::{Unit, char_after, pair_around};
use crate::tree::Pattern;

#[derive(Debug)]
pub(crate) struct Search {
    /// Only the start of the text can match.
    pub anchored: bool,
    unicode: bool,
    first: Lookahead,
    accelerator: Accelerator,
    leading_run: Option<Class>,
}

/// A faster way than `first` through Latin-1 text.
#[derive(Debug)]
enum Accelerator {
    None,
    Bytes([u8; 3]),
    Prefix(Box<Finder<'static>>),
}

impl Search {
    pub fn new(pattern: &Pattern) -> Self {
        let unicode = pattern.flags.is_unicode();
        let first = Lookahead::before(&pattern.root, Lookahead::ANYTHING);
        let prefix: Vec<u8> =
            literal_prefix(&pattern.root).into_iter().map_while(|unit| unit.try_into().ok()).collect();
        let accelerator = if prefix.len() > 1 {
            Accelerator::Prefix(Box::new(Finder::new(&prefix).into_owned()))
        } else {
            first.latin1.as_few().map_or(Accelerator::None, Accelerator::Bytes)
        };
        let leading_run = leading_run(pattern).map(|set| Class::new(set, unicode));
        Self { anchored: is_anchored(&pattern.root), unicode, first, accelerator, leading_run }
    }

    /// The first position from `start` on where a match may begin.
    #[inline]
    pub fn candidate<U: Unit>(&self, text: &[U], start: usize) -> Option<usize> {
        let rest = &text[start..];
        let distance = match (U::as_bytes(rest), &self.accelerator) {
            (Some(bytes), Accelerator::Prefix(finder)) => finder.find(bytes),
            (Some(bytes), &Accelerator::Bytes([a, b, c])) => memchr::memchr3(a, b, c, bytes),
            _ => rest.iter().enumerate().position(|(distance, &unit)| {
                self.first.admits_unit(unit.into()) && !(self.unicode && pair_around(text, start + distance).is_some())
            }),
        };
        distance.map(|distance| start + distance).or(self.first.end.then_some(text.len()))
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
    fn candidates_start_with_the_prefix_or_a_first_character() {
        assert_eq!(search(r"\b(ab)c+").candidate(b"a a ab", 0), Some(4));
        assert_eq!(search("x?[yz]").candidate(b"abz", 0), Some(2));
        assert_eq!(search(r"\d|$").candidate(b"abc", 0), Some(3));
    }

    #[test]
    fn a_failed_leading_run_is_skipped_unless_it_is_referred_to() {
        assert_eq!(search(r"(\w+)@").resume(b"abc def", 0), Some(3));
        assert_eq!(search(r"(\w+)@\1").resume(b"abc def", 0), Some(1));
    }
}
