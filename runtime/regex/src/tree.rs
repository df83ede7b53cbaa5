//! The meaning of a pattern, as a tree.
//!
//! The flags `i`, `m` and `s`, modifier groups and class syntax are gone: a letter that ignores case is a
//! set, and a class with strings is an alternation. A character is a code point if the pattern's flags are
//! [Unicode](Flags::is_unicode), and a code unit otherwise. Groups nest at most [`MAX_DEPTH`] deep, so a
//! walk over the tree may recurse, given a stack for the pattern's depth.

use std::ops::Range;

use crate::case::CaseRule;
use crate::{CharSet, Flags};

pub const MAX_DEPTH: usize = 10_000;

/// Runs a walk that recurses `depth` groups deep, on a stack of its own if that is far.
pub(crate) fn with_stack_for<T>(depth: usize, walk: impl FnOnce() -> T) -> T {
    const SHALLOW: usize = 100;
    const BYTES_PER_LEVEL: usize = 8 << 10;
    if depth <= SHALLOW { walk() } else { stacker::grow(depth * BYTES_PER_LEVEL, walk) }
}

/// The `max` of a repetition without an upper bound.
pub const UNBOUNDED: u32 = u32::MAX;

#[derive(Debug)]
pub struct Pattern {
    pub root: Node,
    /// Groups nest no deeper than this.
    pub depth: usize,
    pub flags: Flags,
    /// The number of capture groups, counting the whole match as group 0.
    pub group_count: u32,
    pub names: Vec<GroupName>,
    /// For each backreference, the groups that it may mean. At most one of them has matched at any time.
    pub references: Vec<Vec<u32>>,
}

impl Drop for Pattern {
    fn drop(&mut self) {
        with_stack_for(self.depth, || self.root = Node::Char(0));
    }
}

/// A name, and the groups in different alternatives that bear it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Char(u32),
    Set(CharSet),
    /// In source order, also inside a lookbehind. An empty one matches the empty string.
    Sequence(Vec<Node>),
    /// At least two, in order of preference.
    Alternation(Vec<Node>),
    Capture {
        group: u32,
        body: Box<Node>,
    },
    Repeat(Box<Repeat>),
    Assertion(Assertion),
    Look {
        behind: bool,
        negated: bool,
        body: Box<Node>,
    },
    /// `reference` indexes [`Pattern::references`].
    BackReference {
        reference: u32,
        case: Option<CaseRule>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups inside `body`, which each iteration resets.
    pub groups: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    TextStart,
    TextEnd,
    LineStart,
    LineEnd,
    /// With `folded`, the two other characters that fold to ASCII letters are word characters too.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

impl Node {
    pub(crate) fn from_set(set: CharSet) -> Self {
        set.only().map_or(Self::Set(set), Self::Char)
    }

    /// One character that is looked ahead at and then matched becomes one set, so that `(?:(?!x).)*` is a run.
    pub(crate) fn sequence(nodes: Vec<Self>) -> Self {
        let mut merged: Vec<Self> = Vec::with_capacity(nodes.len());
        for mut node in nodes {
            while let Some(Self::Look { behind: false, negated, body }) = merged.last()
                && let Some(seen) = body.as_set()
                && let Some(set) = node.as_set()
            {
                node = Self::from_set(set.without(&if *negated { seen } else { seen.complement() }));
                merged.pop();
            }
            merged.push(node);
        }
        <[Self; 1]>::try_from(merged).map_or_else(Self::Sequence, |[node]| node)
    }

    /// Neighbours that each match one character become one set, which leaves nothing to backtrack into.
    pub(crate) fn alternation(nodes: Vec<Self>) -> Self {
        let mut merged: Vec<Self> = Vec::with_capacity(nodes.len());
        for node in nodes {
            if let Some(last) = merged.last_mut()
                && let Some(mut set) = last.as_set()
                && let Some(next) = node.as_set()
            {
                set.add(&next);
                *last = Self::from_set(set);
            } else {
                merged.push(node);
            }
        }
        <[Self; 1]>::try_from(merged).map_or_else(Self::Alternation, |[node]| node)
    }

    /// The characters that this node matches, if it always matches exactly one and captures nothing.
    pub fn as_set(&self) -> Option<CharSet> {
        match self {
            &Self::Char(c) => Some(CharSet::new(&[(c, c)])),
            Self::Set(set) => Some(set.clone()),
            _ => None,
        }
    }
}
