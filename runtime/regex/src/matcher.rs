//! Searches a text: attempts a match at each candidate, in native code or in the interpreter.

use std::ops::Range;

use crate::bytecode::UNSET;
use crate::text::{Unit, pair_around};
use crate::workspace::{FAILED, OVERFLOWED, Workspace};
use crate::{Flags, Regex, Text, interpreter};

/// A match needed more memory for backtracking than is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BacktrackOverflow;

/// The bounds of the groups of a match, in code units.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'a>(&'a [u32]);

impl<'a> Captures<'a> {
    /// The inverse of [`Self::bounds`].
    #[inline]
    pub fn from_bounds(bounds: &'a [u32]) -> Self {
        Self(bounds)
    }

    /// Two numbers per group, for keeping a match beyond the next use of its [`Matcher`].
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

/// The working memory of a match. Reusing one avoids allocation.
#[derive(Debug, Default)]
pub struct Matcher {
    registers: Vec<u32>,
    workspace: Workspace,
}

type Outcome<T> = Result<Option<T>, BacktrackOverflow>;

impl Matcher {
    /// The first match at `start` or, unless `regex` is sticky, after it.
    pub fn find(&mut self, regex: &Regex, text: Text<'_>, start: usize) -> Outcome<Captures<'_>> {
        self.find_with(regex, text, start, regex.flags().contains(Flags::STICKY))
    }

    /// Like [`Self::find`], with `sticky` in place of the flag.
    #[inline(always)]
    pub fn find_with(&mut self, regex: &Regex, text: Text<'_>, start: usize, sticky: bool) -> Outcome<Captures<'_>> {
        let end = match text {
            Text::Latin1(text) => self.search(regex, text, start, sticky),
            Text::Utf16(text) => self.search(regex, text, start, sticky),
        };
        self.workspace.trim();
        match end {
            FAILED => Ok(None),
            OVERFLOWED => Err(BacktrackOverflow),
            _ => {
                let bounds = &mut self.registers[..2 * regex.group_count()];
                bounds[1] = end;
                Ok(Some(Captures(bounds)))
            }
        }
    }

    /// Returns what the last attempt did.
    #[inline(always)]
    fn search<U: Unit>(&mut self, regex: &Regex, text: &[U], start: usize, sticky: bool) -> u32 {
        if start > text.len() {
            return FAILED;
        }
        let start = start - usize::from(regex.flags().is_unicode() && pair_around(text, start).is_some());
        if sticky || regex.is_anchored { self.attempt(regex, text, start) } else { self.scan(regex, text, start) }
    }

    #[inline(never)]
    fn scan<U: Unit>(&mut self, regex: &Regex, text: &[U], mut start: usize) -> u32 {
        let (search, mut inner_at) = (regex.search(), None);
        while let Some(candidate) = search.candidate(text, start, &mut inner_at) {
            let end = self.attempt(regex, text, candidate);
            let Some(next) = (end == FAILED).then(|| search.resume(text, candidate)).flatten() else { return end };
            start = next;
        }
        FAILED
    }

    /// The end of the match that starts at `at`, which is in the text, or else [`FAILED`] or [`OVERFLOWED`].
    #[inline(always)]
    fn attempt<U: Unit>(&mut self, regex: &Regex, text: &[U], at: usize) -> u32 {
        if let Some(code) = regex.native[U::WIDTH as usize] {
            self.prepare(2 * regex.group_count(), at);
            // SAFETY: the code is for this pattern and this width, and has a register for each bound.
            return unsafe {
                code(text.as_ptr().cast(), text.len(), at, self.registers.as_mut_ptr(), &mut self.workspace)
            };
        }
        let program = regex.program(U::WIDTH);
        if !program.first.admits(text, at) {
            return FAILED;
        }
        self.prepare(program.register_count as usize, at);
        // SAFETY: the program is as the compiler made it, and has its registers.
        unsafe { interpreter::run(program, text, at, &mut self.registers, &mut self.workspace) }
    }

    #[inline(always)]
    fn prepare(&mut self, register_count: usize, start: usize) {
        if self.registers.len() < register_count {
            self.registers.resize(register_count, UNSET);
        }
        self.registers[0] = start as u32;
    }
}
