//! Searches a text: attempts a match at each candidate, in native code or in the interpreter.

use crate::bytecode::UNSET;
use crate::captures::Captures;
use crate::text::{Unit, pair_around};
use crate::workspace::{FAILED, OVERFLOWED, Workspace};
use crate::{Flags, Regex, Text, interpreter};

/// A match needed more memory for backtracking than is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BacktrackOverflow;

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
                Ok(Some(Captures::from_bounds(bounds)))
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
