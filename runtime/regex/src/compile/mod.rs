//! Translates a tree to bytecode.
//!
//! A node is given the label to go to if it fails, and returns the label at which it tries another way to match. If
//! it has none, the two are the same. It also knows what may follow it, so that a choice which the next character
//! already decides, or which nothing can come back to, is no choice at all.

mod alternation;
mod assembler;
mod repetition;

use std::ops::Range;

use self::assembler::Assembler;
use crate::analysis::{self, Lookahead};
use crate::bytecode::{Class, Comparison, Inst, Label, MaskedUnit, Program, Register};
use crate::text::is_surrogate;
use crate::tree::{Node, Pattern, with_stack_for};
use crate::{CharSet, Width};

/// The program that matches `pattern` in texts of `width`.
pub fn compile(pattern: &Pattern, width: Width) -> Program {
    with_stack_for(pattern.depth, || translate(pattern, width))
}

fn translate(pattern: &Pattern, width: Width) -> Program {
    let first_scratch = 2 * pattern.group_count;
    let program = Program {
        width,
        first: Lookahead::before(&pattern.root, Lookahead::ANYTHING),
        code: Vec::new(),
        literals: Vec::new(),
        classes: Vec::new(),
        guards: Vec::new(),
        switches: Vec::new(),
        targets: Vec::new(),
        loops: Vec::new(),
        references: Vec::new(),
        first_scratch,
        register_count: first_scratch,
    };
    let mut compiler = Compiler {
        pattern,
        program,
        code: Assembler::default(),
        anything: Lookahead { wide: width == Width::Utf16, ..Lookahead::ANYTHING },
        backward: false,
        next_register: first_scratch,
        is_closed: vec![false; pattern.group_count as usize],
    };
    let fail = compiler.code.aside([Inst::Fail]);
    compiler.node(&pattern.root, compiler.success(), fail);
    compiler.code.emit(Inst::Match);
    compiler.code.finish(&mut compiler.program);
    compiler.program
}

/// How many of the latest table entries are searched for a duplicate. The bound keeps compilation linear.
const REUSE_WINDOW: usize = 32;

/// The index of a recent entry of `table` that satisfies `is_same`.
fn find_recent<T>(table: &[T], is_same: impl Fn(&T) -> bool) -> Option<u32> {
    let start = table.len().saturating_sub(REUSE_WINDOW);
    table[start..].iter().position(is_same).map(|index| (start + index) as u32)
}

fn push<T>(table: &mut Vec<T>, entry: T) -> u32 {
    table.push(entry);
    table.len() as u32 - 1
}

fn clear(groups: Range<u32>) -> Option<Inst> {
    (!groups.is_empty()).then_some(Inst::Clear { start: groups.start, end: groups.end })
}

/// What is known of the rest of the match.
#[derive(Clone, Copy)]
struct Follow {
    next: Lookahead,
    /// It cannot fail, so nothing backtracks from it.
    is_certain: bool,
}

struct Compiler<'a> {
    pattern: &'a Pattern,
    program: Program,
    code: Assembler,
    /// All that a text of this width can have next.
    anything: Lookahead,
    /// Inside a lookbehind.
    backward: bool,
    /// Those below hold what backtracking may need.
    next_register: Register,
    /// The groups that have been compiled. No other can be set when the code that is being made runs.
    is_closed: Vec<bool>,
}

impl Compiler<'_> {
    fn success(&self) -> Follow {
        Follow { next: self.anything, is_certain: true }
    }

    /// What may come next before `node`.
    fn before(&self, node: &Node, after: Lookahead) -> Lookahead {
        // The analysis describes the text to the right, which says nothing about a match that moves left.
        if self.backward { self.anything } else { Lookahead::before(node, after).intersection(self.anything) }
    }

    fn registers(&mut self, count: u32) -> Register {
        self.next_register += count;
        self.program.register_count = self.program.register_count.max(self.next_register);
        self.next_register - count
    }

    fn reads_pairs(&self) -> bool {
        self.pattern.flags.is_unicode() && self.program.width == Width::Utf16
    }

    /// The members of `set` that the text can have.
    fn narrow(&self, set: &CharSet) -> CharSet {
        set.within(0, if self.reads_pairs() { u32::MAX } else { self.program.width.last_unit() })
    }

    fn class(&mut self, set: &CharSet) -> u32 {
        let (set, reads_pairs, classes) = (self.narrow(set), self.reads_pairs(), &mut self.program.classes);
        find_recent(classes, |class| class.set == set).unwrap_or_else(|| push(classes, Class::new(set, reads_pairs)))
    }

    fn guard(&mut self, lookahead: Lookahead) -> u32 {
        let guards = &mut self.program.guards;
        find_recent(guards, |&known| known == lookahead).unwrap_or_else(|| push(guards, lookahead))
    }

    fn clear(&mut self, groups: Range<u32>) {
        self.code.main.push(clear(groups));
    }

    fn node(&mut self, node: &Node, after: Follow, fail: Label) -> Label {
        let first_register = self.next_register;
        let retry = match node {
            Node::Sequence(nodes) => self.sequence(nodes, after, fail),
            Node::Alternation(nodes) => self.alternation(&nodes.iter().collect::<Vec<_>>(), after, fail),
            Node::Repeat(repeat) => self.repeat(repeat, after, fail),
            Node::Capture { group, body } => {
                self.code.emit(Inst::Save(2 * group + u32::from(self.backward)));
                let retry = self.node(body, after, fail);
                self.code.emit(Inst::Save(2 * group + u32::from(!self.backward)));
                self.is_closed[*group as usize] = true;
                retry
            }
            _ => {
                self.leaf(node, fail);
                fail
            }
        };
        if retry != fail && !after.is_certain {
            return retry;
        }
        self.next_register = first_register;
        fail
    }

    /// A node that matches in one way at most.
    fn leaf(&mut self, node: &Node, fail: Label) {
        match *node {
            Node::Assertion(assertion) => _ = self.code.emit(Inst::Assert { assertion, fail }),
            Node::Look { behind, negated, ref body } => self.look(behind, negated, body, fail),
            Node::BackReference { reference, case } => self.back_reference(reference, case.is_some(), fail),
            _ => match self.masked_unit(node) {
                Some(unit) => self.literal(&[unit], fail),
                None => self.set(&node.as_set().expect("any other leaf is one character"), fail),
            },
        }
    }

    fn masked_unit(&self, node: &Node) -> Option<MaskedUnit> {
        let (low, high) = match node {
            &Node::Char(c) => (c, c),
            Node::Set(set) if set.ranges().len() <= 4 => match *self.narrow(set).ranges() {
                [(low, high)] if high - low <= 1 => (low, high),
                [(low, low_end), (high, high_end)] if low == low_end && high == high_end => (low, high),
                _ => return None,
            },
            _ => return None,
        };
        let is_unit = high <= self.program.width.last_unit() && !is_surrogate(low) && !is_surrogate(high);
        (is_unit && !self.backward && (low ^ high).count_ones() <= 1)
            .then_some(MaskedUnit { unit: high as u16, mask: (low ^ high) as u16 })
    }

    fn literal(&mut self, units: &[MaskedUnit], fail: Label) {
        if let [MaskedUnit { unit, mask: 0 }] = *units {
            self.code.emit(Inst::Unit { unit, fail });
            return;
        }
        self.code.emit(Inst::Literal { start: self.program.literals.len() as u32, length: units.len() as u32, fail });
        self.program.literals.extend(units);
    }

    fn set(&mut self, set: &CharSet, fail: Label) {
        let class = self.class(set);
        self.code.emit(match self.backward {
            _ if self.program.classes[class as usize].set.ranges().is_empty() => Inst::Jump(fail),
            true => Inst::ClassBackward { class, fail },
            false => Inst::Class { class, fail },
        });
    }

    fn sequence(&mut self, nodes: &[Node], mut after: Follow, mut fail: Label) -> Label {
        let mut nodes: Vec<_> = nodes.iter().collect();
        if !self.backward {
            nodes.reverse();
        }
        // The node that matches first is on top.
        let mut pending = Vec::with_capacity(nodes.len());
        for node in nodes {
            pending.push((node, after));
            let is_certain = after.is_certain && analysis::always_matches(node);
            after = Follow { next: self.before(node, after.next), is_certain };
        }
        let mut units = Vec::new();
        loop {
            while let Some(unit) = pending.last().and_then(|(node, _)| self.masked_unit(node)) {
                units.push(unit);
                pending.pop();
            }
            if !units.is_empty() {
                self.literal(&std::mem::take(&mut units), fail);
            }
            let Some((node, after)) = pending.pop() else { return fail };
            fail = self.node(node, after, fail);
        }
    }

    fn back_reference(&mut self, reference: u32, ignores_case: bool, fail: Label) {
        let mut groups = self.pattern.references[reference as usize].clone();
        groups.retain(|&group| self.is_closed[group as usize]);
        if groups.is_empty() {
            return;
        }
        let mut how = Comparison::empty();
        how.set(Comparison::IGNORE_CASE, ignores_case);
        how.set(Comparison::BACKWARD, self.backward);
        how.set(Comparison::UNICODE, self.pattern.flags.is_unicode());
        self.code.emit(Inst::BackReference { reference: push(&mut self.program.references, groups), how, fail });
    }

    fn look(&mut self, behind: bool, negated: bool, body: &Node, fail: Label) {
        let single = body.as_set().map(|set| Lookahead::of_set(&set).intersection(self.anything));
        if let Some(next) = single.filter(|next| !behind && !next.wide) {
            let guard = self.guard(if negated { next.complement() } else { next });
            self.code.emit(Inst::Guard { guard, fail });
            return;
        }
        let (state, first_loop) = (self.registers(2), self.program.loops.len());
        let rejected = if negated { self.code.label() } else { fail };
        self.code.emit(Inst::Save(state));
        let save_height = self.code.emit(Inst::SaveHeight(state + 1));
        let outer = std::mem::replace(&mut self.backward, behind);
        self.node(body, self.success(), rejected);
        self.backward = outer;
        if self.program.loops[first_loop..].iter().any(|inner| inner.frame_size() > 0) {
            self.code.emit(Inst::RestoreHeight(state + 1));
        } else {
            self.code.main[save_height] = None;
        }
        if negated {
            self.code.emit(Inst::Jump(fail));
            self.code.place(rejected);
            self.clear(analysis::groups(body));
        }
        self.code.emit(Inst::Restore(state));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flags, Text, parse};

    fn program(source: &str) -> Program {
        compile(&parse(Text::Latin1(source.as_bytes()), Flags::empty(), None).unwrap(), Width::Latin1)
    }

    fn has(source: &str, is_sought: fn(&Inst) -> bool) -> bool {
        program(source).code.iter().any(is_sought)
    }

    #[test]
    fn a_run_gives_back_only_if_its_successor_can_match_a_member_and_can_fail() {
        let gives_back = |source| has(source, |inst| matches!(inst, Inst::GiveBack { .. }));
        assert_eq!(
            [r"\d+px", r"\s+\S", r"\w+x?", r"\w+(?=:)", r"\w+px"].map(gives_back),
            [false, false, false, false, true]
        );
    }

    #[test]
    fn a_loop_uses_the_stack_only_if_it_can_be_backtracked_into() {
        let frame = |source| program(source).loops[0].frame_size();
        assert_eq!([r"(?:\.\d+)*;", r#"(?:[^"\\]|\\.)*""#, "(?:ab|ac)*", "(?:ab)*ac"].map(frame), [0, 0, 0, 1]);
    }

    #[test]
    fn alternatives_are_resumed_only_if_they_overlap() {
        let resumes = |source| has(source, |inst| matches!(inst, Inst::Resume { .. }));
        assert_eq!(["(?:js|css)$", "(?:js|json)$"].map(resumes), [false, true]);
        assert!(has("if|else|for|while", |inst| matches!(inst, Inst::Switch { .. })));
    }

    #[test]
    fn alternatives_of_one_character_make_a_run_and_letters_of_either_case_a_literal() {
        assert!(matches!(program("(?:a|b|[cd])+").code[..], [Inst::Run { .. }, Inst::Match, Inst::Fail]));
        assert!(matches!(program(r"(?:(?!a|b)(?=\w).)+").code[..], [Inst::Run { .. }, Inst::Match, Inst::Fail]));
        assert!(matches!(program("(?i:get) ").code[..], [Inst::Literal { length: 4, .. }, ..]));
    }
}
