//! Runs bytecode against a text.
//!
//! Choices and the old values of registers share one stack on the heap, so a failed attempt leaves the
//! registers as it found them, and no text can overflow the machine's stack.

use std::ops::Range;

use crate::bytecode::{Inst, Program};
use crate::case::CaseRule;
use crate::text::{Unit, char_after, char_before, pair_around};
use crate::tree::Assertion;
use crate::{Flags, Regex, Text};

const UNSET: u32 = u32::MAX;
const MAX_STACK_ENTRIES: usize = 1 << 25;
/// A stack that grew past this is given back after the match.
const RETAINED_STACK_ENTRIES: usize = 1 << 16;

/// A match needed more memory for backtracking than is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BacktrackOverflow;

/// The bounds of the groups of a match, in code units.
#[derive(Clone, Copy, Debug)]
pub struct Captures<'a>(&'a [u32]);

impl<'a> Captures<'a> {
    /// The inverse of [`Self::bounds`].
    pub fn from_bounds(bounds: &'a [u32]) -> Self {
        Self(bounds)
    }

    /// Two numbers per group, for keeping a match beyond the next use of its [`Matcher`].
    pub fn bounds(self) -> &'a [u32] {
        self.0
    }

    /// The number of groups, counting the whole match as group 0.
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
        (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
    }

    /// The one of several groups of the same name that took part in the match.
    pub fn any_group(self, groups: &[u32]) -> Option<Range<usize>> {
        groups.iter().find_map(|&group| self.group(group as usize))
    }
}

#[derive(Clone, Copy, Debug)]
enum Entry {
    Resume {
        pc: u32,
        at: u32,
    },
    Restore {
        register: u32,
        value: u32,
    },
    /// The `GreedyRun` at `pc` ended at `at`, and may give back characters down to `floor`.
    GiveBack {
        pc: u32,
        floor: u32,
        at: u32,
    },
    /// The `LazyRun` at `pc` ended at `at`.
    TakeMore {
        pc: u32,
        at: u32,
    },
}

/// The working memory of a match. Reusing one avoids allocation.
#[derive(Debug, Default)]
pub struct Matcher {
    registers: Vec<u32>,
    stack: Vec<Entry>,
}

type Outcome<T> = Result<Option<T>, BacktrackOverflow>;

impl Matcher {
    /// The first match at `start` or, unless `regex` is sticky, after it.
    pub fn find(&mut self, regex: &Regex, text: Text<'_>, start: usize) -> Outcome<Captures<'_>> {
        self.find_with(regex, text, start, regex.flags.contains(Flags::STICKY))
    }

    /// Like [`Self::find`], with `sticky` in place of the flag.
    pub fn find_with(&mut self, regex: &Regex, text: Text<'_>, start: usize, sticky: bool) -> Outcome<Captures<'_>> {
        self.registers.clear();
        self.registers.resize(regex.program.register_count as usize, UNSET);
        let found = match text {
            Text::Latin1(text) => self.search(regex, text, start, sticky),
            Text::Utf16(text) => self.search(regex, text, start, sticky),
        };
        self.stack.clear();
        self.stack.shrink_to(RETAINED_STACK_ENTRIES);
        Ok(found?.map(|range| {
            self.registers[..2].copy_from_slice(&[range.start as u32, range.end as u32]);
            Captures(&self.registers[..2 * regex.group_count])
        }))
    }

    fn search<U: Unit>(&mut self, regex: &Regex, text: &[U], start: usize, sticky: bool) -> Outcome<Range<usize>> {
        if start > text.len() {
            return Ok(None);
        }
        let unicode = regex.flags.is_unicode();
        let mut start = start - usize::from(unicode && pair_around(text, start).is_some());
        let only_here = sticky || regex.search.anchored;
        let mut literal_at = None;
        loop {
            if !only_here {
                let Some(candidate) = regex.search.candidate(text, start, &mut literal_at) else { return Ok(None) };
                start = candidate;
            }
            if let Some(end) = self.attempt(&regex.program, text, start, unicode)? {
                return Ok(Some(start..end));
            }
            let next = if only_here { None } else { regex.search.resume(text, start) };
            let Some(next) = next else { return Ok(None) };
            start = next;
        }
    }

    /// The end of the match that starts at `at`.
    #[inline]
    fn attempt<U: Unit>(&mut self, program: &Program, text: &[U], mut at: usize, unicode: bool) -> Outcome<usize> {
        let admits = |lookahead: u32, at| program.lookaheads[lookahead as usize].admits(text, at);
        let mut pc = 0;
        loop {
            // An instruction that succeeds continues the loop. One that fails leaves the `match`.
            macro_rules! proceed {
                () => {{
                    pc += 1;
                    continue;
                }};
            }
            macro_rules! proceed_at {
                ($next:expr) => {
                    if let Some(next) = $next {
                        at = next;
                        proceed!()
                    }
                };
            }
            match program.code[pc as usize] {
                Inst::Unit(unit) => proceed_at!(text.get(at).filter(|&&c| c.into() == unit.into()).map(|_| at + 1)),
                Inst::Class(class) => proceed_at!(program.classes[class as usize].step(text, at)),
                Inst::ClassBackward(class) => {
                    let class = &program.classes[class as usize];
                    let previous = char_before(text, at, class.reads_pairs);
                    proceed_at!(previous.and_then(|(c, before)| class.contains(c).then_some(before)));
                }
                Inst::GreedyRun { class, min, max, resume_if, possessive } => {
                    let class = &program.classes[class as usize];
                    let (end, count) = class.skip(text, at, max as usize);
                    let min = min as usize;
                    if !possessive && count > min {
                        let floor = if end - at == count { at + min } else { class.skip(text, at, min).0 };
                        self.push(Entry::GiveBack { pc, floor: floor as u32, at: end as u32 })?;
                    }
                    proceed_at!((count == min || (count > min && admits(resume_if, end))).then_some(end));
                }
                Inst::LazyRun { class, resume_if } => {
                    let class = &program.classes[class as usize];
                    let mut ends = std::iter::successors(Some(at), |&end| class.step(text, end));
                    if let Some(end) = ends.find(|&end| admits(resume_if, end)) {
                        at = end;
                        self.push(Entry::TakeMore { pc, at: at as u32 })?;
                        proceed!()
                    }
                }
                Inst::Assert(assertion) => proceed_at!(holds(assertion, text, at).then_some(at)),
                Inst::BackReference { reference, case, backward } => {
                    let captured = Captures(&self.registers).any_group(&program.references[reference as usize]);
                    proceed_at!(match_again(text, captured.unwrap_or(0..0), at, case, backward, unicode));
                }
                Inst::Jump(target) => {
                    pc = target;
                    continue;
                }
                Inst::Split { first, first_if, second, second_if } => {
                    let (try_first, try_second) = (admits(first_if, at), admits(second_if, at));
                    if try_first && try_second {
                        self.push(Entry::Resume { pc: second, at: at as u32 })?;
                    }
                    if try_first || try_second {
                        pc = if try_first { first } else { second };
                        continue;
                    }
                }
                Inst::Save(register) => {
                    self.set(register, at as u32)?;
                    proceed!()
                }
                Inst::Clear { start, end } => {
                    (start..end).try_for_each(|register| self.set(register, UNSET))?;
                    proceed!()
                }
                Inst::RequireProgress { mark, counter, min } => {
                    proceed_at!((self.get(mark) != at as u32 || self.get(counter) < min).then_some(at));
                }
                Inst::ResetCounter(counter) => {
                    self.set(counter, 0)?;
                    proceed!()
                }
                Inst::IncrementCounter(counter) => {
                    self.set(counter, self.get(counter) + 1)?;
                    proceed!()
                }
                Inst::CheckCounter { counter, min, max, exit } => {
                    let count = self.get(counter);
                    pc = if count == max { exit } else { pc + 1 + u32::from(count < min) };
                    continue;
                }
                Inst::EnterLook(state) => {
                    // Nothing backtracks into a finished lookaround, so the old values are never needed.
                    self.registers[state as usize] = self.stack.len() as u32;
                    self.registers[state as usize + 1] = at as u32;
                    proceed!()
                }
                Inst::AcceptLook(state) => {
                    self.forget_choices(self.get(state) as usize);
                    at = self.get(state + 1) as usize;
                    proceed!()
                }
                Inst::RejectLook(state) => self.forget_choices(self.get(state) as usize),
                Inst::Match => return Ok(Some(at)),
            }
            let Some(choice) = self.backtrack(program, text) else { return Ok(None) };
            (pc, at) = choice;
        }
    }

    /// Unwinds to the latest choice, and returns its instruction and position.
    #[inline]
    fn backtrack<U: Unit>(&mut self, program: &Program, text: &[U]) -> Option<(u32, usize)> {
        loop {
            match self.stack.pop()? {
                Entry::Resume { pc, at } => return Some((pc, at as usize)),
                Entry::Restore { register, value } => self.registers[register as usize] = value,
                Entry::GiveBack { pc, floor, at } => {
                    let Inst::GreedyRun { class, resume_if, .. } = program.code[pc as usize] else { unreachable!() };
                    let reads_pairs = program.classes[class as usize].reads_pairs;
                    let lookahead = &program.lookaheads[resume_if as usize];
                    let is_viable = |&end: &usize| {
                        lookahead.admits(text, end) && !(reads_pairs && pair_around(text, end).is_some())
                    };
                    if let Some(end) = (floor as usize..at as usize).rfind(is_viable) {
                        self.stack.push(Entry::GiveBack { pc, floor, at: end as u32 });
                        return Some((pc + 1, end));
                    }
                }
                Entry::TakeMore { pc, at } => {
                    let Inst::LazyRun { class, .. } = program.code[pc as usize] else { unreachable!() };
                    if let Some(next) = program.classes[class as usize].step(text, at as usize) {
                        return Some((pc, next));
                    }
                }
            }
        }
    }

    /// Drops the choices above `height`, and keeps the entries that restore registers.
    fn forget_choices(&mut self, height: usize) {
        let mut kept = height;
        for index in height..self.stack.len() {
            if let entry @ Entry::Restore { .. } = self.stack[index] {
                self.stack[kept] = entry;
                kept += 1;
            }
        }
        self.stack.truncate(kept);
    }

    #[inline]
    fn push(&mut self, entry: Entry) -> Result<(), BacktrackOverflow> {
        if self.stack.len() == self.stack.capacity() && self.stack.len() >= MAX_STACK_ENTRIES {
            return Err(BacktrackOverflow);
        }
        self.stack.push(entry);
        Ok(())
    }

    #[inline]
    fn get(&self, register: u32) -> u32 {
        self.registers[register as usize]
    }

    #[inline]
    fn set(&mut self, register: u32, value: u32) -> Result<(), BacktrackOverflow> {
        let value = std::mem::replace(&mut self.registers[register as usize], value);
        self.push(Entry::Restore { register, value })
    }
}

#[inline]
fn holds<U: Unit>(assertion: Assertion, text: &[U], at: usize) -> bool {
    let unit = |index: usize| text.get(index).map(|&unit| unit.into());
    let (before, after) = (unit(at.wrapping_sub(1)), unit(at));
    let ends_line = |unit| matches!(unit, None | Some(0x0A | 0x0D | 0x2028 | 0x2029));
    match assertion {
        Assertion::TextStart => before.is_none(),
        Assertion::TextEnd => after.is_none(),
        Assertion::LineStart => ends_line(before),
        Assertion::LineEnd => ends_line(after),
        Assertion::WordBoundary { negated, folded } => {
            let is_word = |unit| match unit {
                Some(0x30..=0x39 | 0x41..=0x5A | 0x5F | 0x61..=0x7A) => true,
                Some(0x17F | 0x212A) => folded,
                _ => false,
            };
            (is_word(before) != is_word(after)) != negated
        }
    }
}

/// Matches the `captured` part of the text once more from `at`, and returns the new position.
fn match_again<U: Unit>(
    text: &[U],
    captured: Range<usize>,
    at: usize,
    case: Option<CaseRule>,
    backward: bool,
    unicode: bool,
) -> Option<usize> {
    let expected = &text[captured];
    let start = if backward { at.checked_sub(expected.len())? } else { at };
    let end = start + expected.len();
    let actual = text.get(start..end)?;
    let is_equal = match case {
        None => actual == expected,
        // Characters that differ only in case have the same length.
        Some(rule) => (0..expected.len()).all(|index| {
            let canonical = |side| char_after(side, index, unicode).map(|(c, _)| rule.canonical(c));
            (unicode && pair_around(expected, index).is_some()) || canonical(expected) == canonical(actual)
        }),
    };
    let next = if backward { start } else { end };
    (is_equal && !(unicode && pair_around(text, next).is_some())).then_some(next)
}
