//! Facts about a tree that let a matcher skip work. All of them describe forward matching.

use crate::CharSet;
use crate::text::{is_surrogate, push_code_point};
use crate::tree::{Assertion, Node, Pattern, UNBOUNDED};

/// A set of Latin-1 characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bitmap(pub [u64; 4]);

impl Bitmap {
    /// The Latin-1 members of `set`.
    pub fn of(set: &CharSet) -> Self {
        let mut words = [0; 4];
        for c in set.ranges().iter().flat_map(|&(first, last)| first..(last + 1).min(0x100)) {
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

/// The code units that every match of `node` starts with.
pub fn literal_prefix(node: &Node) -> Vec<u16> {
    /// Returns whether all of `node` was literal.
    fn extend(prefix: &mut Vec<u16>, node: &Node) -> bool {
        match node {
            &Node::Char(c) if !is_surrogate(c) => {
                push_code_point(prefix, c);
                true
            }
            Node::Sequence(nodes) => nodes.iter().all(|node| extend(prefix, node)),
            Node::Capture { body, .. } => extend(prefix, body),
            Node::Assertion(_) | Node::Look { .. } => true,
            _ => false,
        }
    }
    let mut prefix = Vec::new();
    extend(&mut prefix, node);
    prefix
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
    let mut node = &pattern.root;
    loop {
        node = match node {
            Node::Sequence(nodes) => nodes.first()?,
            Node::Capture { body, .. } => body,
            Node::Repeat(repeat) if repeat.max == UNBOUNDED => return repeat.body.as_set(),
            _ => return None,
        };
    }
}
