//! Choices between alternatives.

use super::{Compiler, Follow, clear, push};
use crate::analysis::{self, Lookahead};
use crate::bytecode::{Inst, Label, SwitchTable};
use crate::tree::Node;

/// Fewer alternatives are faster to try one by one.
const MIN_SWITCH: usize = 4;
/// How many alternatives a failed one looks past for the next that may match. The bound keeps compilation linear.
const SKIP_WINDOW: usize = 256;

impl Compiler<'_> {
    /// Each alternative has a guard on the next unit. Once that passes, it has the last word unless a later guard
    /// admits the same unit.
    pub(super) fn alternation(&mut self, nodes: &[&Node], after: Follow, fail: Label) -> Label {
        let guards: Vec<_> = nodes.iter().map(|node| self.before(node, after.next)).collect();
        let groups: Vec<_> = nodes.iter().map(|node| analysis::groups(node)).collect();
        let rivals = rivals(&guards);
        let mut entries: Vec<_> = nodes.iter().map(|_| self.code.label()).collect();
        entries.push(fail);
        let mut bodies: Vec<_> = nodes.iter().map(|_| self.code.label()).collect();
        bodies.push(fail);
        let (start, join) = (self.registers(2), self.code.label());
        let (choice, first_register) = (start + 1, self.next_register);

        let mut captures = groups.iter().filter(|groups| !groups.is_empty());
        if let Some(first) = captures.next() {
            self.clear(first.start..captures.next_back().unwrap_or(first).end);
        }
        if rivals.iter().any(Option::is_some) {
            self.code.emit(Inst::Save(start));
        }
        if (MIN_SWITCH..u16::MAX.into()).contains(&nodes.len()) && guards[0] != self.anything {
            let table = push(&mut self.program.switches, switch_table(&guards));
            self.code.emit(Inst::Switch { table, targets: self.program.targets.len() as u32 });
            self.program.targets.extend(&bodies);
        }

        let (mut retries, mut exits, mut last_register) = (Vec::new(), Vec::new(), first_register);
        for (index, node) in nodes.iter().enumerate() {
            let failed = rivals[index].map_or(fail, |rival| {
                let is_admitted = guards[index].is_disjoint(guards[rival].complement());
                let next = Inst::Jump(if is_admitted { bodies[rival] } else { entries[rival] });
                self.code.aside([Inst::Restore(start)].into_iter().chain(clear(groups[index].clone())).chain([next]))
            });
            self.code.place(entries[index]);
            let needs_guard = index + 1 < nodes.len() && guards[index] != self.anything;
            let guard = needs_guard.then(|| {
                let guard = self.guard(guards[index]);
                self.code.emit(Inst::Guard { guard, fail: entries[index + 1] })
            });
            self.code.place(bodies[index]);
            self.next_register = first_register;
            retries.push(self.node(node, after, failed));
            last_register = last_register.max(self.next_register);
            exits.push(self.code.emit(Inst::Jump(join)));
            if let Some(guard) = guard {
                self.fuse_guard(guard, failed, entries[index + 1]);
            }
        }
        self.code.place(join);
        self.next_register = last_register;
        if after.is_certain || retries.iter().all(|&retry| retry == fail) {
            return fail;
        }
        for (index, exit) in (0..).zip(exits) {
            self.code.main[exit] = Some(Inst::Choose { register: choice, choice: index, then: join });
        }
        let targets = self.program.targets.len() as u32;
        self.program.targets.extend(retries);
        self.code.aside([Inst::Resume { register: choice, targets, count: nodes.len() as u32 }])
    }

    /// Removes a guard if the instruction after it makes the same test, and can go to `otherwise` in its place.
    fn fuse_guard(&mut self, slot: usize, failed: Label, otherwise: Label) {
        let Some([guard, Some(first)]) = self.code.main.get_mut(slot..slot + 2) else { return };
        if let Inst::Unit { fail, .. } | Inst::Class { fail, .. } | Inst::Run { min: 1, fail, .. } = first
            && *fail == failed
        {
            (*guard, *fail) = (None, otherwise);
        }
    }
}

/// For each alternative, a later one that is not past the first whose guard overlaps its own, if any does.
fn rivals(guards: &[Lookahead]) -> Vec<Option<usize>> {
    let (mut rivals, mut later) = (vec![None; guards.len()], Lookahead::NOTHING);
    for (index, &guard) in guards.iter().enumerate().rev() {
        if !guard.is_disjoint(later) {
            let overlaps = |&other: &usize| other - index == SKIP_WINDOW || !guard.is_disjoint(guards[other]);
            rivals[index] = (index + 1..).find(overlaps);
        }
        later = later.union(guard);
    }
    rivals
}

/// The target after those of the alternatives is for a unit that no guard admits.
fn switch_table(guards: &[Lookahead]) -> SwitchTable {
    let first = |admits: fn(&Lookahead) -> bool| guards.iter().position(admits).unwrap_or(guards.len()) as u16;
    let (mut latin1, mut unclaimed) = ([guards.len() as u16; 256], Lookahead::ANYTHING);
    for (index, guard) in (0..).zip(guards) {
        guard.intersection(unclaimed).latin1.members().for_each(|c| latin1[usize::from(c)] = index);
        unclaimed = unclaimed.intersection(guard.complement());
    }
    SwitchTable {
        latin1,
        wide: first(|guard| guard.wide),
        end: first(|guard| guard.end),
        count: guards.len() as u32 + 1,
    }
}
