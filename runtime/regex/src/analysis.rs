//! Facts about a tree that let a matcher skip work. All of them describe forward matching.

use crate::CharSet;
use crate::tree::{Assertion, Node, Pattern, UNBOUNDED};

fn latin1_members(set: &CharSet) -> impl Iterator<Item = u32> {
    set.ranges().iter().flat_map(|&(first, last)| first..(last + 1).min(0x100))
}

/// A set of Latin-1 characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitmap(pub [u64; 4]);

impl Bitmap {
    /// The Latin-1 members of `set`.
    pub fn of(set: &CharSet) -> Self {
        let mut words = [0; 4];
        for c in latin1_members(set) {
            words[c as usize / 64] |= 1 << (c % 64);
        }
        Self(words)
    }

    #[inline]
    pub fn contains(&self, c: u8) -> bool {
        self.0[usize::from(c / 64)] >> (c % 64) & 1 != 0
    }

    pub fn complement(self) -> Self {
        Self(self.0.map(|word| !word))
    }

    /// The members, if there are one to three. The last is repeated to fill the array.
    pub fn as_few(&self) -> Option<[u8; 3]> {
        if self.0.iter().map(|word| word.count_ones()).sum::<u32>() > 3 {
            return None;
        }
        let mut members = (0..=u8::MAX).filter(|&c| self.contains(c));
        let first = members.next()?;
        let second = members.next().unwrap_or(first);
        Some([first, second, members.next().unwrap_or(second)])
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
    pub const ANYTHING: Self = Self { latin1: Bitmap([u64::MAX; 4]), wide: true, end: true };

    pub fn of_set(set: &CharSet) -> Self {
        Self { latin1: Bitmap::of(set), wide: set.reaches(0x100), end: false }
    }

    /// What may come next before `node`, given what may come next after it.
    pub fn before(node: &Node, after: Self) -> Self {
        let (first, transparent) = first(node);
        if transparent { first.union(after) } else { first }
    }

    pub fn union(self, other: Self) -> Self {
        let latin1 = Bitmap(std::array::from_fn(|i| self.latin1.0[i] | other.latin1.0[i]));
        Self { latin1, wide: self.wide || other.wide, end: self.end || other.end }
    }

    /// Whether no character is admitted by both.
    pub fn is_disjoint(&self, other: &Self) -> bool {
        !(self.wide && other.wide) && self.latin1.0.iter().zip(other.latin1.0).all(|(a, b)| a & b == 0)
    }

    #[inline]
    pub fn admits<U: Copy + Into<u32>>(&self, text: &[U], at: usize) -> bool {
        text.get(at).map_or(self.end, |&unit| self.admits_unit(unit.into()))
    }

    #[inline]
    pub fn admits_unit(&self, unit: u32) -> bool {
        u8::try_from(unit).map_or(self.wide, |c| self.latin1.contains(c))
    }
}

/// What `node` itself may see first, and whether it may also leave that to its successor.
fn first(node: &Node) -> (Lookahead, bool) {
    let nothing = Lookahead::default();
    match node {
        &Node::Char(c) => (Lookahead::of_set(&CharSet::new(&[(c, c)])), false),
        Node::Set(set) => (Lookahead::of_set(set), false),
        Node::Sequence(nodes) => {
            let mut seen = nothing;
            for (lookahead, transparent) in nodes.iter().map(first) {
                seen = seen.union(lookahead);
                if !transparent {
                    return (seen, false);
                }
            }
            (seen, true)
        }
        Node::Alternation(nodes) => nodes.iter().map(first).fold((nothing, false), |a, b| (a.0.union(b.0), a.1 || b.1)),
        Node::Capture { body, .. } => first(body),
        Node::Repeat(repeat) => {
            let (lookahead, transparent) = first(&repeat.body);
            (lookahead, transparent || repeat.min == 0)
        }
        Node::Assertion(Assertion::TextEnd) => (Lookahead { end: true, ..nothing }, false),
        Node::Assertion(Assertion::LineEnd) => {
            (Lookahead { end: true, ..Lookahead::of_set(&CharSet::line_terminators()) }, false)
        }
        Node::Assertion(_) | Node::Look { .. } => (nothing, true),
        Node::BackReference { .. } => (Lookahead::ANYTHING, true),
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

fn latin1_char(node: &Node) -> Option<u8> {
    if let &Node::Char(c) = node { c.try_into().ok() } else { None }
}

/// The Latin-1 text that `terms` start with.
fn literal(terms: &[&Node]) -> Vec<u8> {
    let consuming = terms.iter().filter(|term| !matches!(term, Node::Assertion(_) | Node::Look { .. }));
    consuming.map_while(|term| latin1_char(term)).collect()
}

/// Latin-1 text that is found at the start of every match, and how much of it comes before the match.
pub fn literal_prefix(node: &Node) -> (Vec<u8>, usize) {
    let all = terms(node);
    let mut prefix = match all.first() {
        Some(Node::Look { behind: true, negated: false, body }) => {
            terms(body).into_iter().rev().map_while(latin1_char).collect()
        }
        _ => Vec::new(),
    };
    prefix.reverse();
    let behind = prefix.len();
    prefix.extend(literal(&all));
    (prefix, behind)
}

/// Latin-1 text that every match contains after a loop, as the `@` of `\w+@`, and the characters that the
/// match may have before it. The text does not start with one of those.
pub fn inner_literal(node: &Node) -> Option<(Vec<u8>, Bitmap)> {
    let (all, mut before) = (terms(node), CharSet::default());
    for (index, term) in all.iter().enumerate() {
        match term {
            &&Node::Char(c) if !before.contains(c) && max_length(&all[..index]).is_none() => {
                return Some((literal(&all[index..]), Bitmap::of(&before))).filter(|(text, _)| !text.is_empty());
            }
            Node::Assertion(_) | Node::Look { .. } => {}
            Node::Repeat(repeat) => before.add(&repeat.body.as_set()?),
            _ => before.add(&term.as_set()?),
        }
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

/// What the first few code units of a match may be. Bit `i` of a mask stands for the unit at offset `i`.
#[derive(Clone, Debug)]
pub struct Window {
    /// The offsets at which each Latin-1 character may stand.
    pub latin1: [u8; 256],
    /// The same for all other code units.
    pub wide: u8,
    /// Every match has at least this many units. It is at most eight.
    pub length: u32,
}

impl Window {
    pub fn of(pattern: &Pattern) -> Self {
        let mut window = Self { latin1: [0; 256], wide: 0, length: 0 };
        window.length = window.add(&pattern.root, 1, pattern.flags.is_unicode()).trailing_zeros();
        window
    }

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
        latin1_members(set).for_each(|c| self.latin1[c as usize] |= at);
        let trail = if unicode && set.reaches(0x10000) { at << 1 } else { 0 };
        if set.reaches(0x100) {
            self.wide |= at | trail;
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
