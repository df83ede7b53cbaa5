//! Quantifiers: runs of single characters, optional parts, and loops.

use super::{Compiler, Follow, push};
use crate::CharSet;
use crate::analysis::{Lookahead, may_be_empty};
use crate::bytecode::{Inst, Label, Loop, Register};
use crate::tree::{Node, Repeat, UNBOUNDED};

impl Compiler<'_> {
    pub(super) fn repeat(&mut self, repeat: &Repeat, after: Follow, fail: Label) -> Label {
        let &Repeat { ref body, min, greedy, .. } = repeat;
        let max = if !greedy && after.is_certain { min } else { repeat.max };
        if (min, max) == (1, 1) {
            return self.node(body, after, fail);
        }
        if max == 0 {
            self.clear(repeat.groups.clone());
            return fail;
        }
        if let Some(set) = body.as_set().filter(|_| !self.backward) {
            if min == max || Lookahead::of_set(&set).is_disjoint(after.next) || after.is_certain {
                self.run(&set, min, max, fail);
                return fail;
            } else if greedy {
                return self.greedy_run(&set, min, max, after.next, fail);
            } else if max == UNBOUNDED {
                return self.lazy_run(&set, min, after.next, fail);
            }
        }
        if max == 1 && !may_be_empty(body) {
            let nothing = &Node::Sequence(Vec::new());
            return self.alternation(&if greedy { [body, nothing] } else { [nothing, body] }, after, fail);
        }
        self.general_loop(repeat, max, after, fail)
    }

    /// Returns the register of the run's state.
    fn run(&mut self, set: &CharSet, min: u32, max: u32, fail: Label) -> Register {
        let (class, state) = (self.class(set), self.registers(2));
        self.code.main.push((max > 0).then_some(Inst::Run { class, min, max, state, fail }));
        state
    }

    fn greedy_run(&mut self, set: &CharSet, min: u32, max: u32, next: Lookahead, fail: Label) -> Label {
        let class = self.class(set);
        let reads_pairs = self.program.classes[class as usize].reads_pairs;
        let state = if reads_pairs {
            // The characters that it must keep have no known length.
            self.next_register = self.run(set, min, min, fail);
            self.run(set, 0, if max == UNBOUNDED { max } else { max - min }, fail)
        } else {
            self.run(set, min, max, fail)
        };
        let (guard, then) = (self.guard(next), self.code.here());
        self.code.aside([Inst::GiveBack { state, guard, reads_pairs, then }, Inst::Jump(fail)])
    }

    /// The members that cannot start what follows are skipped as one run.
    fn lazy_run(&mut self, set: &CharSet, min: u32, next: Lookahead, fail: Label) -> Label {
        self.next_register = self.run(set, min, min, fail);
        let (again, skipped) = (self.code.here(), self.narrow(set).without(&next.characters()));
        let end = if skipped.ranges().is_empty() {
            let end = self.registers(1);
            self.code.emit(Inst::Save(end));
            end
        } else {
            self.run(&skipped, 0, UNBOUNDED, fail) + 1
        };
        let class = self.class(set);
        self.code.aside([Inst::Restore(end), Inst::Class { class, fail }, Inst::Jump(again)])
    }

    fn general_loop(&mut self, repeat: &Repeat, max: u32, after: Follow, fail: Label) -> Label {
        let &Repeat { ref body, min, ref groups, .. } = repeat;
        let (may_be_empty, first) = (may_be_empty(body), self.before(body, self.anything));
        // Leaving the loop is never an alternative to another iteration.
        let is_decided = min == max || (!may_be_empty && first.is_disjoint(after.next));
        let after_body = Follow {
            next: if max > 1 { self.before(body, after.next).union(after.next) } else { after.next },
            is_certain: after.is_certain && min <= 1 && !may_be_empty,
        };
        let (count, guard) = (self.registers(2), self.guard(first));
        let index = push(&mut self.program.loops, Loop { count, min, max, guard, scratch: 0..0, bounds: 0..0 });
        let (head, undo) = (self.code.label(), self.code.label());

        if min == 0 {
            self.clear(groups.clone());
        }
        self.code.emit(Inst::Reset(count));
        self.code.emit(Inst::Jump(head));
        let iterate = Inst::Iterate { repeat: index, then: self.code.here() };
        let retry = self.node(body, after_body, undo);
        if may_be_empty {
            self.code.emit(Inst::RequireProgress { repeat: index, fail: retry });
        }
        self.code.place(head);

        let needs_frames = retry != undo || !(is_decided || (after.is_certain && groups.is_empty()));
        // Backtracks into the latest iteration.
        let back = if needs_frames {
            let frame = &mut self.program.loops[index as usize];
            (frame.scratch, frame.bounds) = (frame.mark()..self.next_register, 2 * groups.start..2 * groups.end);
            self.code.aside([Inst::Below { count, bound: 1, then: fail }, Inst::Jump(retry)])
        } else {
            fail
        };
        let (retreat, below_min) = (Inst::Retreat { repeat: index }, |then| Inst::Below { count, bound: min, then });
        if !repeat.greedy && !is_decided {
            self.code.place_aside(undo, [retreat, Inst::Jump(back)]);
            let (more, end) = (self.code.aside([iterate, Inst::Jump(back)]), self.registers(1));
            self.code.main.push((min > 0).then(|| below_min(more)));
            self.code.emit(Inst::Save(end));
            return self.code.aside([Inst::Restore(end), Inst::Jump(more)]);
        }
        self.code.emit(iterate);
        let leave = self.code.here();
        self.code.main.push((min > 0).then(|| below_min(back)));
        match is_decided {
            true if !needs_frames => self.code.place_aside(undo, [Inst::Jump(fail)]),
            true => self.code.place_aside(undo, [retreat, Inst::Jump(back)]),
            false => self.code.place_aside(undo, [retreat, Inst::Jump(leave)]),
        }
        back
    }
}
