//! Facts about a tree that let a matcher skip work. All of them describe forward matching.

use std::ops::Range;

use crate::CharSet;
use crate::tree::{Assertion, Node, Pattern, UNBOUNDED};

/// A set of Latin-1 characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitmap(pub [u64; 4]);

impl Bitmap {
    /// The Latin-1 members of `set`.
    pub fn of(set: &CharSet) -> Self {
        set.ranges().iter().take_while(|range| range.0 < 0x100).fold(Self::default(), |all, &(first, last)| {
            all.zip(Self::below(last + 1).zip(Self::below(first), |a, b| a & !b), |a, b| a | b)
        })
    }

    fn below(limit: u32) -> Self {
        Self([0, 64, 128, 192].map(|base| 1u64.checked_shl(limit.saturating_sub(base)).map_or(u64::MAX, |bit| bit - 1)))
    }

    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|index| combine(self.0[index], other.0[index])))
    }

    #[inline(always)]
    pub fn contains(&self, c: u8) -> bool {
        self.0[usize::from(c / 64)] >> (c % 64) & 1 != 0
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn members(self) -> impl Iterator<Item = u8> {
        self.0.into_iter().zip([0, 64, 128, 192]).flat_map(|(word, base)| {
            let rests = std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
            rests.take_while(|&rest| rest != 0).map(move |rest| base + rest.trailing_zeros() as u8)
        })
    }
}

/// What may come next in the text if a match is to succeed. It may admit too much, never too little.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Lookahead {
    pub latin1: Bitmap,
    /// Any code unit above Latin-1.
    pub wide: bool,
    /// The end of the text.
    pub end: bool,
}

impl Lookahead {
    pub const NOTHING: Self = Self { latin1: Bitmap([0; 4]), wide: false, end: false };
    pub const ANYTHING: Self = Self { latin1: Bitmap([u64::MAX; 4]), wide: true, end: true };

    pub fn of_set(set: &CharSet) -> Self {
        Self { latin1: Bitmap::of(set), wide: set.reaches(0x100), end: false }
    }

    pub fn of_char(c: u32) -> Self {
        Self { latin1: Bitmap::below(c + 1).zip(Bitmap::below(c), |a, b| a & !b), wide: c > 0xFF, end: false }
    }

    /// What may come next before `node`, given what may come next after it.
    pub fn before(node: &Node, after: Self) -> Self {
        let (consumed, passed) = first(node);
        consumed.union(passed.intersection(after))
    }

    pub fn union(self, other: Self) -> Self {
        let latin1 = self.latin1.zip(other.latin1, |a, b| a | b);
        Self { latin1, wide: self.wide || other.wide, end: self.end || other.end }
    }

    pub fn intersection(self, other: Self) -> Self {
        self.complement().union(other.complement()).complement()
    }

    pub fn complement(self) -> Self {
        Self { latin1: Bitmap(self.latin1.0.map(|word| !word)), wide: !self.wide, end: !self.end }
    }

    pub fn is_disjoint(self, other: Self) -> bool {
        self.intersection(other) == Self::NOTHING
    }

    /// The characters that it admits.
    pub fn characters(self) -> CharSet {
        let mut set: CharSet = self.latin1.members().map(|c| c.into()..=c.into()).collect();
        if self.wide {
            set.add(&CharSet::new(&[(0, 0xFF)]).complement());
        }
        set
    }

    #[inline(always)]
    pub fn admits<U: Copy + Into<u32>>(&self, text: &[U], at: usize) -> bool {
        text.get(at).map_or(self.end, |&unit| self.admits_unit(unit.into()))
    }

    #[inline(always)]
    pub fn admits_unit(&self, unit: u32) -> bool {
        u8::try_from(unit).map_or(self.wide, |c| self.latin1.contains(c))
    }
}

/// What `node` may consume first, and what may come next when it matches without consuming anything.
fn first(node: &Node) -> (Lookahead, Lookahead) {
    const NOTHING: Lookahead = Lookahead::NOTHING;
    const ANYTHING: Lookahead = Lookahead::ANYTHING;
    match node {
        &Node::Char(c) => (Lookahead::of_char(c), NOTHING),
        Node::Set(set) => (Lookahead::of_set(set), NOTHING),
        Node::Sequence(nodes) => {
            let (mut consumed, mut passed) = (NOTHING, ANYTHING);
            for node in nodes {
                let next = first(node);
                (consumed, passed) = (consumed.union(next.0.intersection(passed)), passed.intersection(next.1));
                if passed == NOTHING {
                    break;
                }
            }
            (consumed, passed)
        }
        Node::Alternation(nodes) => {
            nodes.iter().map(first).fold((NOTHING, NOTHING), |a, b| (a.0.union(b.0), a.1.union(b.1)))
        }
        Node::Capture { body, .. } => first(body),
        Node::Repeat(repeat) => {
            let (consumed, passed) = first(&repeat.body);
            (consumed, if repeat.min == 0 { ANYTHING } else { passed })
        }
        Node::Assertion(Assertion::TextEnd) => (NOTHING, Lookahead { end: true, ..NOTHING }),
        Node::Assertion(Assertion::LineEnd) => {
            (NOTHING, Lookahead { end: true, ..Lookahead::of_set(&CharSet::line_terminators()) })
        }
        Node::Look { behind: false, negated: false, body } => (NOTHING, Lookahead::before(body, ANYTHING)),
        Node::Look { behind: false, negated: true, body } if matches!(**body, Node::Char(_) | Node::Set(_)) => {
            (NOTHING, Lookahead { wide: true, ..first(body).0.complement() })
        }
        Node::Assertion(_) | Node::Look { .. } => (NOTHING, ANYTHING),
        Node::BackReference { .. } => (ANYTHING, ANYTHING),
    }
}

/// Whether `node` matches wherever it is tried.
pub fn always_matches(node: &Node) -> bool {
    match node {
        Node::Sequence(nodes) => nodes.iter().all(always_matches),
        Node::Alternation(nodes) => nodes.iter().any(always_matches),
        Node::Capture { body, .. } => always_matches(body),
        Node::Repeat(repeat) => repeat.min == 0,
        _ => false,
    }
}

/// The numbers of the groups inside `node`.
pub fn groups(node: &Node) -> Range<u32> {
    let join = |a: Range<u32>, b: Range<u32>| match (a.is_empty(), b.is_empty()) {
        (true, _) => b,
        (_, true) => a,
        _ => a.start..b.end,
    };
    match node {
        Node::Sequence(nodes) | Node::Alternation(nodes) => nodes.iter().map(groups).fold(0..0, join),
        Node::Capture { group, body } => join(*group..group + 1, groups(body)),
        Node::Repeat(repeat) => repeat.groups.clone(),
        Node::Look { body, .. } => groups(body),
        _ => 0..0,
    }
}

/// Whether `node` may match without consuming anything.
pub fn may_be_empty(node: &Node) -> bool {
    match node {
        Node::Char(_) | Node::Set(_) => false,
        Node::Sequence(nodes) => nodes.iter().all(may_be_empty),
        Node::Alternation(nodes) => nodes.iter().any(may_be_empty),
        Node::Capture { body, .. } => may_be_empty(body),
        Node::Repeat(repeat) => repeat.min == 0 || may_be_empty(&repeat.body),
        Node::Assertion(_) | Node::Look { .. } | Node::BackReference { .. } => true,
    }
}

/// Whether `node` matches only at the start of the text.
pub fn is_anchored(node: &Node) -> bool {
    match node {
        Node::Assertion(Assertion::TextStart) => true,
        Node::Sequence(nodes) => nodes.first().is_some_and(is_anchored),
        Node::Alternation(nodes) => nodes.iter().all(is_anchored),
        Node::Capture { body, .. } => is_anchored(body),
        _ => false,
    }
}

/// The nodes that `node` matches one after another, looking through groups.
fn terms(node: &Node) -> Vec<&Node> {
    match node {
        Node::Sequence(nodes) => nodes.iter().flat_map(terms).collect(),
        Node::Capture { body, .. } => terms(body),
        _ => vec![node],
    }
}

/// The code unit that `node` matches, if it always matches one.
fn single_unit(node: &Node) -> Option<Lookahead> {
    match node {
        &Node::Char(c) if c < 0x100 => Some(Lookahead::of_char(c)),
        Node::Set(set) if !set.reaches(0x100) => Some(Lookahead::of_set(set)),
        _ => None,
    }
}

/// The code units that come just before every match, unless it is at the start of the text.
pub fn units_behind(node: &Node) -> Vec<Lookahead> {
    match terms(node).first() {
        Some(Node::Look { behind: true, negated: false, body }) => {
            let mut units: Vec<_> = terms(body).into_iter().rev().map_while(single_unit).take(WINDOW).collect();
            units.reverse();
            units
        }
        Some(Node::Assertion(Assertion::LineStart)) => vec![Lookahead::of_set(&CharSet::line_terminators())],
        _ => Vec::new(),
    }
}

/// Code units that every match contains after a loop, as the `@` of `\w+@`, and those that the match may
/// have before them. The first unit is none of those.
pub fn inner_units(node: &Node) -> Option<(Vec<Lookahead>, Lookahead)> {
    let (all, mut before, mut has_looped) = (terms(node), Lookahead::NOTHING, false);
    for (index, term) in all.iter().enumerate() {
        if has_looped && single_unit(term).is_some_and(|unit| unit.is_disjoint(before)) {
            return Some((all[index..].iter().map_while(|term| single_unit(term)).take(WINDOW).collect(), before));
        }
        let single = match term {
            Node::Assertion(_) | Node::Look { .. } => continue,
            Node::Repeat(repeat) => {
                has_looped |= repeat.max == UNBOUNDED;
                &repeat.body
            }
            _ => term,
        };
        before = before.union(Lookahead::of_set(&single.as_set()?));
    }
    None
}

/// The most characters that `nodes` can match one after another.
fn max_length(nodes: &[&Node]) -> Option<usize> {
    let length = |node: &Node| match node {
        Node::Char(_) | Node::Set(_) => Some(1),
        Node::Sequence(_) | Node::Capture { .. } => max_length(&terms(node)),
        Node::Alternation(nodes) => nodes.iter().try_fold(0, |most, node| Some(max_length(&[node])?.max(most))),
        Node::Repeat(repeat) if repeat.max != UNBOUNDED => {
            max_length(&[&repeat.body])?.checked_mul(repeat.max as usize)
        }
        Node::Assertion(_) | Node::Look { .. } => Some(0),
        Node::Repeat(_) | Node::BackReference { .. } => None,
    };
    nodes.iter().try_fold(0usize, |sum, node| sum.checked_add(length(node)?))
}

/// How many characters before the end of the text a match can start, if it must end there.
pub fn distance_from_end(node: &Node) -> Option<usize> {
    let all = terms(node);
    matches!(all.last(), Some(Node::Assertion(Assertion::TextEnd))).then(|| max_length(&all))?
}

/// The most code units that are described one by one.
const WINDOW: usize = u8::BITS as usize;

/// What the first few code units of a match may be. Every match has at least as many.
pub fn first_units(pattern: &Pattern) -> Vec<Lookahead> {
    let mut window = Window([Lookahead::NOTHING; WINDOW]);
    let ends = window.add(&pattern.root, 1, pattern.flags.is_unicode());
    window.0[..ends.trailing_zeros() as usize].to_vec()
}

/// The units that may stand at each offset. Bit `i` of a mask stands for offset `i`.
struct Window([Lookahead; WINDOW]);

impl Window {
    /// Records that `node` may start at the offsets `at`, and returns those where it may end.
    fn add(&mut self, node: &Node, at: u8, unicode: bool) -> u8 {
        let onwards = at | at.wrapping_neg();
        match node {
            _ if at == 0 => 0,
            &Node::Char(c) => self.add_set(&CharSet::new(&[(c, c)]), at, unicode),
            Node::Set(set) => self.add_set(set, at, unicode),
            Node::Sequence(nodes) => nodes.iter().fold(at, |at, node| self.add(node, at, unicode)),
            Node::Alternation(nodes) => nodes.iter().fold(0, |ends, node| ends | self.add(node, at, unicode)),
            Node::Capture { body, .. } => self.add(body, at, unicode),
            Node::Repeat(repeat) => {
                let skipped = if repeat.min == 0 { at } else { 0 };
                let Some(set) = repeat.body.as_set() else {
                    return skipped | self.add(&repeat.body, if repeat.max > 1 { onwards } else { at }, unicode);
                };
                let (mut at, mut ends) = (at, skipped);
                for count in 1..=repeat.max.min(u8::BITS) {
                    at = self.add_set(&set, at, unicode);
                    ends |= if count >= repeat.min { at } else { 0 };
                }
                ends
            }
            Node::Assertion(_) | Node::Look { .. } => at,
            Node::BackReference { .. } => onwards | self.add_set(&CharSet::all(), onwards, unicode),
        }
    }

    fn add_set(&mut self, set: &CharSet, at: u8, unicode: bool) -> u8 {
        let trail = if unicode && set.reaches(0x10000) { at << 1 } else { 0 };
        let admitted = Lookahead::of_set(set);
        for (offset, unit) in self.0.iter_mut().enumerate() {
            *unit = if at >> offset & 1 != 0 { unit.union(admitted) } else { *unit };
            unit.wide |= trail >> offset & 1 != 0;
        }
        (at | trail) << 1
    }
}

/// The set of the unbounded loop that the pattern starts with, as in `\w+@`.
///
/// If an attempt fails, so does every attempt that starts inside the same run of these characters: it
/// could only continue from positions that were tried already.
pub fn leading_run(pattern: &Pattern) -> Option<CharSet> {
    // With a backreference, the rest of the match depends on where the loop started.
    if !pattern.references.is_empty() {
        return None;
    }
    match terms(&pattern.root).first()? {
        Node::Repeat(repeat) if repeat.max == UNBOUNDED => repeat.body.as_set(),
        _ => None,
    }
}
