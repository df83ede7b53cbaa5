//! The result of a match.

use std::ops::Range;

use crate::bytecode::UNSET;

/// The bounds of the groups of a match, in code units.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'a>(&'a [u32]);

impl<'a> Captures<'a> {
    /// The inverse of [`Self::bounds`].
    #[inline]
    pub fn from_bounds(bounds: &'a [u32]) -> Self {
        Self(bounds)
    }

    /// Two numbers per group, for keeping a match beyond the next use of its [`Matcher`](crate::Matcher).
    #[inline]
    pub fn bounds(self) -> &'a [u32] {
        self.0
    }

    /// The number of groups, counting the whole match as group 0.
    #[inline]
    pub fn group_count(self) -> usize {
        self.0.len() / 2
    }

    /// The whole match.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }

    /// `None` for a group that took no part in the match or does not exist.
    #[inline]
    pub fn group(self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (*self.0.get(2 * group)?, *self.0.get(2 * group + 1)?);
        (end != UNSET).then_some(start as usize..end as usize)
    }

    /// The one of several groups of the same name that took part in the match.
    pub fn any_group(self, groups: &[u32]) -> Option<Range<usize>> {
        groups.iter().find_map(|&group| self.group(group as usize))
    }
}
