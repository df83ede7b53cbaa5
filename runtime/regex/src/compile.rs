//! Translates a tree to bytecode.
//!
//! Each node is compiled knowing what may follow it, so that a choice which the next character already
//! decides leaves nothing on the backtracking stack.

use crate::CharSet;
use crate::analysis::{Lookahead, may_be_empty};
use crate::bytecode::{Class, Inst, Program};
use crate::text::{is_surrogate, push_code_point};
use crate::tree::{Node, Pattern, Repeat, UNBOUNDED};

pub(crate) fn compile(pattern: &Pattern) -> Program {
    let program = Program {
        references: pattern.references.clone(),
        register_count: 2 * pattern.group_count,
        ..Program::default()
    };
    let mut compiler = Compiler { program, unicode: pattern.flags.is_unicode(), backward: false };
    compiler.node(&pattern.root, Lookahead::ANYTHING);
    compiler.emit(Inst::Match);
    compiler.program
}

/// How many of the latest table entries are searched for a duplicate. The bound keeps compilation linear.
const REUSE_WINDOW: usize = 32;

/// The index of a recent entry of `table` that satisfies `is_same`.
fn find_recent<T>(table: &[T], is_same: impl Fn(&T) -> bool) -> Option<u32> {
    let start = table.len().saturating_sub(REUSE_WINDOW);
    table[start..].iter().position(is_same).map(|index| (start + index) as u32)
}

struct Compiler {
    program: Program,
    unicode: bool,
    /// Inside a lookbehind.
    backward: bool,
}

impl Compiler {
    fn here(&self) -> u32 {
        self.program.code.len() as u32
    }

    fn emit(&mut self, inst: Inst) {
        self.program.code.push(inst);
    }

    /// Leaves room for an instruction whose targets are not known yet.
    fn reserve(&mut self) -> usize {
        self.emit(Inst::Match);
        self.program.code.len() - 1
    }

    fn registers(&mut self, count: u32) -> u32 {
        self.program.register_count += count;
        self.program.register_count - count
    }

    fn class(&mut self, set: CharSet) -> u32 {
        let classes = &mut self.program.classes;
        find_recent(classes, |class| class.set == set).unwrap_or_else(|| {
            classes.push(Class::new(set, self.unicode));
            classes.len() as u32 - 1
        })
    }

    fn lookahead(&mut self, lookahead: Lookahead) -> u32 {
        // The analysis describes the text to the right, which says nothing about a match that moves left.
        let lookahead = if self.backward { Lookahead::ANYTHING } else { lookahead };
        let lookaheads = &mut self.program.lookaheads;
        find_recent(lookaheads, |&known| known == lookahead).unwrap_or_else(|| {
            lookaheads.push(lookahead);
            lookaheads.len() as u32 - 1
        })
    }

    /// Fills a reserved slot with a choice between two targets.
    fn split(&mut self, slot: usize, first: (u32, Lookahead), second: (u32, Lookahead)) {
        let (first_if, second_if) = (self.lookahead(first.1), self.lookahead(second.1));
        self.program.code[slot] = Inst::Split { first: first.0, first_if, second: second.0, second_if };
    }

    fn node(&mut self, node: &Node, after: Lookahead) {
        match node {
            &Node::Char(c) if self.backward || is_surrogate(c) => self.set(CharSet::new(&[(c, c)])),
            &Node::Char(c) => {
                let mut units = Vec::new();
                push_code_point(&mut units, c);
                self.program.code.extend(units.into_iter().map(Inst::Unit));
            }
            Node::Set(set) => self.set(set.clone()),
            Node::Sequence(nodes) => self.sequence(nodes, after),
            Node::Alternation(nodes) => self.alternation(nodes, after),
            Node::Capture { group, body } => {
                self.emit(Inst::Save(2 * group + u32::from(self.backward)));
                self.node(body, after);
                self.emit(Inst::Save(2 * group + u32::from(!self.backward)));
            }
            Node::Repeat(repeat) => match repeat.body.as_set() {
                Some(set) if !self.backward && (repeat.greedy || repeat.max == UNBOUNDED) => {
                    self.run(repeat, set, after)
                }
                _ => self.repeat(repeat, after),
            },
            &Node::Assertion(assertion) => self.emit(Inst::Assert(assertion)),
            Node::Look { behind, negated, body } => self.look(*behind, *negated, body),
            &Node::BackReference { reference, case } => {
                self.emit(Inst::BackReference { reference, case, backward: self.backward });
            }
        }
    }

    fn set(&mut self, set: CharSet) {
        let class = self.class(set);
        self.emit(if self.backward { Inst::ClassBackward(class) } else { Inst::Class(class) });
    }

    fn sequence(&mut self, nodes: &[Node], mut after: Lookahead) {
        if self.backward {
            return nodes.iter().rev().for_each(|node| self.node(node, Lookahead::ANYTHING));
        }
        let mut afters = Vec::with_capacity(nodes.len());
        for node in nodes.iter().rev() {
            afters.push(after);
            after = Lookahead::before(node, after);
        }
        nodes.iter().zip(afters.into_iter().rev()).for_each(|(node, after)| self.node(node, after));
    }

    fn alternation(&mut self, nodes: &[Node], after: Lookahead) {
        let Some((last, others)) = nodes.split_last() else { return };
        let (mut splits, mut jumps) = (Vec::new(), Vec::new());
        for node in others {
            splits.push(self.reserve());
            self.node(node, after);
            jumps.push(self.reserve());
        }
        self.node(last, after);
        let mut later = Lookahead::before(last, after);
        for ((node, split), jump) in others.iter().zip(splits).zip(jumps).rev() {
            let this = Lookahead::before(node, after);
            self.split(split, (split as u32 + 1, this), (jump as u32 + 1, later));
            self.program.code[jump] = Inst::Jump(self.here());
            later = later.union(this);
        }
    }

    /// A loop over single characters.
    fn run(&mut self, &Repeat { min, max, greedy, .. }: &Repeat, set: CharSet, after: Lookahead) {
        let possessive = min == max || Lookahead::of_set(&set).is_disjoint(&after);
        let (class, resume_if) = (self.class(set), self.lookahead(after));
        if greedy || possessive {
            return self.emit(Inst::GreedyRun { class, min, max, resume_if, possessive });
        }
        if min > 0 {
            self.emit(Inst::GreedyRun { class, min, max: min, resume_if, possessive: true });
        }
        self.emit(Inst::LazyRun { class, resume_if });
    }

    fn repeat(&mut self, repeat: &Repeat, after: Lookahead) {
        let &Repeat { ref body, min, max, greedy, ref groups } = repeat;
        let may_be_empty = may_be_empty(body);
        let needs_counter = !matches!((min, max, may_be_empty), (0, 1 | UNBOUNDED, _) | (1, UNBOUNDED, false));
        let before_body = Lookahead::before(body, Lookahead::ANYTHING);
        let after_body = if max > 1 { Lookahead::before(body, after).union(after) } else { after };
        let counter = self.registers(2);
        let mark = counter + 1;

        if needs_counter {
            self.emit(Inst::ResetCounter(counter));
        } else if min == 1 {
            self.emit(Inst::Jump(self.here() + 2));
        }
        let head = self.here();
        let check = needs_counter.then(|| self.reserve());
        let split = self.reserve();
        if may_be_empty {
            self.emit(Inst::Save(mark));
        }
        if max > 1 && !groups.is_empty() {
            self.emit(Inst::Clear { start: 2 * groups.start, end: 2 * groups.end });
        }
        self.node(body, after_body);
        if may_be_empty {
            self.emit(Inst::RequireProgress { mark, counter, min });
        }
        if needs_counter {
            self.emit(Inst::IncrementCounter(counter));
        }
        if needs_counter || max > 1 {
            self.emit(Inst::Jump(head));
        }

        let exit = self.here();
        if let Some(check) = check {
            self.program.code[check] = Inst::CheckCounter { counter, min, max, exit };
        }
        let (again, leave) = ((split as u32 + 1, before_body), (exit, after));
        if greedy { self.split(split, again, leave) } else { self.split(split, leave, again) }
    }

    fn look(&mut self, behind: bool, negated: bool, body: &Node) {
        let state = self.registers(2);
        self.emit(Inst::EnterLook(state));
        let split = negated.then(|| self.reserve());
        let outer = std::mem::replace(&mut self.backward, behind);
        self.node(body, Lookahead::ANYTHING);
        self.emit(if negated { Inst::RejectLook(state) } else { Inst::AcceptLook(state) });
        if let Some(split) = split {
            let before_body = Lookahead::before(body, Lookahead::ANYTHING);
            self.split(split, (split as u32 + 1, before_body), (self.here(), Lookahead::ANYTHING));
        }
        self.backward = outer;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Flags, Text, parse};

    fn code(source: &str) -> Vec<Inst> {
        compile(&parse(Text::Latin1(source.as_bytes()), Flags::empty(), None).unwrap()).code
    }

    #[test]
    fn a_run_is_possessive_only_if_its_successor_cannot_match_a_member() {
        assert!(matches!(code(r"\d+px")[0], Inst::GreedyRun { possessive: true, .. }));
        assert!(matches!(code(r"\w+px")[0], Inst::GreedyRun { possessive: false, .. }));
    }

    #[test]
    fn alternatives_of_one_character_make_a_run() {
        assert!(matches!(code("(?:a|b|[cd])*")[..], [Inst::GreedyRun { .. }, Inst::Match]));
        assert!(matches!(code(".*?;")[0], Inst::LazyRun { .. }));
    }
}
