//! Any pattern compiles or is refused, and one that compiles matches as a plain walk of its tree does, in both widths.
//!
//! An input is a line of flags, a line with the pattern, and the subject.

#![no_main]

use std::cell::Cell;
use std::ops::Range;

use ingot_regex::tree::{Assertion, Node, Pattern, Repeat};
use ingot_regex::{CharSet, Flags, Matcher, Regex, Text, parse, unicode_properties};

/// A walk is given up after this many steps, which also bounds its depth.
const FUEL: usize = 3_000;

type Groups = Vec<Option<Range<usize>>>;
/// The rest of the match.
type Next<'a> = &'a dyn Fn(usize, &Groups) -> Option<Groups>;

/// The matchers of ECMA-262 `sec-pattern-semantics`, over characters.
#[derive(Clone, Copy)]
struct Walk<'a> {
    pattern: &'a Pattern,
    text: &'a [u32],
    backward: bool,
    steps: &'a Cell<usize>,
}

impl Walk<'_> {
    fn node(self, node: &Node, at: usize, groups: &Groups, next: Next) -> Option<Groups> {
        if self.steps.replace(self.steps.get() + 1) >= FUEL {
            return None;
        }
        match node {
            Node::Char(_) | Node::Set(_) => {
                let (read, end) = self.read(at, 1)?;
                node.as_set()?.contains(read[0]).then(|| next(end, groups))?
            }
            Node::Sequence(nodes) => self.sequence(nodes, at, groups, next),
            Node::Alternation(nodes) => nodes.iter().find_map(|node| self.node(node, at, groups, next)),
            Node::Capture { group, body } => self.node(body, at, groups, &|end, groups| {
                let mut groups = groups.clone();
                groups[*group as usize] = Some(at.min(end)..at.max(end));
                next(end, &groups)
            }),
            Node::Repeat(repeat) => self.repeat(repeat, 0, at, groups, next),
            &Node::Assertion(assertion) => self.holds(assertion, at).then(|| next(at, groups))?,
            Node::Look { behind, negated, body } => {
                match (
                    Self { backward: *behind, ..self }.node(body, at, groups, &|_, groups| Some(groups.clone())),
                    negated,
                ) {
                    (Some(groups), false) => next(at, &groups),
                    (None, true) => next(at, groups),
                    _ => None,
                }
            }
            Node::BackReference { reference, case } => {
                let mut candidates = self.pattern.references[*reference as usize].iter();
                let expected = &self.text[candidates.find_map(|&group| groups[group as usize].clone()).unwrap_or(0..0)];
                let (read, end) = self.read(at, expected.len())?;
                let canonical = |&c: &u32| case.map_or(c, |rule| rule.canonical(c));
                read.iter().map(canonical).eq(expected.iter().map(canonical)).then(|| next(end, groups))?
            }
        }
    }

    /// The next `count` characters, and the position past them.
    fn read(&self, at: usize, count: usize) -> Option<(&[u32], usize)> {
        let start = if self.backward { at.checked_sub(count)? } else { at };
        Some((self.text.get(start..start + count)?, if self.backward { start } else { start + count }))
    }

    fn sequence(self, nodes: &[Node], at: usize, groups: &Groups, next: Next) -> Option<Groups> {
        match if self.backward { nodes.split_last() } else { nodes.split_first() } {
            Some((first, rest)) => self.node(first, at, groups, &|at, groups| self.sequence(rest, at, groups, next)),
            None => next(at, groups),
        }
    }

    fn repeat(self, repeat: &Repeat, count: u32, at: usize, groups: &Groups, next: Next) -> Option<Groups> {
        let more = || {
            let mut cleared = groups.clone();
            repeat.groups.clone().for_each(|group| cleared[group as usize] = None);
            self.node(&repeat.body, at, &cleared, &|end, groups| {
                (count < repeat.min || end != at).then(|| self.repeat(repeat, count + 1, end, groups, next))?
            })
        };
        match count {
            _ if count == repeat.max => next(at, groups),
            _ if count < repeat.min => more(),
            _ if repeat.greedy => more().or_else(|| next(at, groups)),
            _ => next(at, groups).or_else(more),
        }
    }

    fn holds(self, assertion: Assertion, at: usize) -> bool {
        let (before, after) = (self.text.get(at.wrapping_sub(1)), self.text.get(at));
        let ends_line = |c: Option<&u32>| c.is_none_or(|&c| CharSet::line_terminators().contains(c));
        match assertion {
            Assertion::TextStart => before.is_none(),
            Assertion::TextEnd => after.is_none(),
            Assertion::LineStart => ends_line(before),
            Assertion::LineEnd => ends_line(after),
            Assertion::WordBoundary { negated, folded } => {
                let is_word =
                    |&c: &u32| CharSet::word_characters().contains(c) || (folded && matches!(c, 0x17F | 0x212A));
                (before.is_some_and(is_word) != after.is_some_and(is_word)) != negated
            }
        }
    }
}

/// The groups of the first match in code units, if there is one, unless the walk was given up.
fn expected(pattern: &Pattern, units: &[u16]) -> Option<Option<Groups>> {
    let text: Vec<u32> = match pattern.flags.is_unicode() {
        true => char::decode_utf16(units.iter().copied())
            .map(|c| c.map_or_else(|lone| lone.unpaired_surrogate().into(), u32::from))
            .collect(),
        false => units.iter().map(|&unit| unit.into()).collect(),
    };
    let walk = Walk { pattern, text: &text, backward: false, steps: &Cell::new(0) };
    let last = if pattern.flags.contains(Flags::STICKY) { 0 } else { text.len() };
    let found = (0..=last).find_map(|start| {
        let finish = |end, groups: &Groups| Some([&[Some(start..end)], &groups[1..]].concat());
        walk.node(&pattern.root, start, &vec![None; pattern.group_count as usize], &finish)
    });
    let offset = |at: usize| at + text[..at].iter().filter(|&&c| c > 0xFFFF).count();
    let in_units = |group: Option<Range<usize>>| group.map(|range| offset(range.start)..offset(range.end));
    (walk.steps.get() < FUEL).then(|| found.map(|groups| groups.into_iter().map(in_units).collect()))
}

/// Bytes are Latin-1, but that the last few stand for characters with awkward cases and for surrogates.
fn units(bytes: &[u8]) -> Vec<u16> {
    const WIDE: [u16; 10] = [0x17F, 0x212A, 0x3A3, 0x3C2, 0x2028, 0x100, 0xD801, 0xDC00, 0xDC28, 0xFFFF];
    bytes.iter().map(|&byte| *WIDE.get(usize::from(byte.wrapping_sub(0xF5))).unwrap_or(&byte.into())).collect()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let lines: Vec<_> = input.splitn(3, |&byte| byte == b'\n').map(units).collect();
    let [flags, source, subject] = &lines[..] else { return };
    let Some(flags) = Flags::parse(flags.iter().map(|&unit| unit.into())) else { return };
    let Ok(pattern) = parse(Text::Utf16(source), flags, Some(unicode_properties)) else { return };
    let Some(expected) = expected(&pattern, subject) else { return };
    let (regex, mut matcher) = (Regex::from_pattern(pattern), Matcher::default());
    let narrow: Option<Vec<u8>> = subject.iter().map(|&unit| unit.try_into().ok()).collect();
    for text in [Text::Utf16(subject)].into_iter().chain(narrow.as_deref().map(Text::Latin1)) {
        let found = matcher.find(&regex, text, 0).unwrap();
        assert_eq!(found.map(|found| (0..found.group_count()).map(|group| found.group(group)).collect()), expected);
    }
});
