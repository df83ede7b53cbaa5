//! Collects instructions with symbolic labels, and lays them out.

use crate::bytecode::{Inst, Label, Program};

/// Where an instruction is in the main path, so that it can be changed once more is known.
pub(super) type Slot = usize;

/// The instructions of the main path, and those that only backtracking reaches. A removed one is `None`.
#[derive(Default)]
pub(super) struct Assembler {
    pub main: Vec<Option<Inst>>,
    aside: Vec<Option<Inst>>,
    /// Whether each label is aside, and its index there.
    labels: Vec<(bool, usize)>,
}

impl Assembler {
    /// A label that is yet to be placed.
    pub fn label(&mut self) -> Label {
        self.labels.push((false, 0));
        self.labels.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label as usize] = (false, self.main.len());
    }

    /// A label for the next instruction.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn emit(&mut self, inst: Inst) -> Slot {
        self.main.push(Some(inst));
        self.main.len() - 1
    }

    /// Places `label` at a path of its own, which ends in a jump.
    pub fn place_aside(&mut self, label: Label, path: impl IntoIterator<Item = Inst>) {
        self.labels[label as usize] = (true, self.aside.len());
        self.aside.extend(path.into_iter().map(Some));
    }

    pub fn aside(&mut self, path: impl IntoIterator<Item = Inst>) -> Label {
        let label = self.label();
        self.place_aside(label, path);
        label
    }

    /// Gives `program` its code, without what cannot be reached, jumps to jumps, and jumps to the next instruction.
    pub fn finish(self, program: &mut Program) {
        let first_aside = self.main.len();
        let mut code = [self.main, self.aside].concat();
        let place = |label: Label| {
            let (is_aside, index) = self.labels[label as usize];
            index + if is_aside { first_aside } else { 0 }
        };
        // For each index, the first instruction from there on that does more than jump.
        let mut arrivals = vec![usize::MAX; code.len()];
        let mut path = Vec::new();
        for mut index in 0..code.len() {
            while arrivals[index] == usize::MAX {
                path.push(index);
                match code[index] {
                    None => index += 1,
                    Some(Inst::Jump(label)) => index = place(label),
                    Some(_) => break,
                }
            }
            let arrival = if arrivals[index] == usize::MAX { index } else { arrivals[index] };
            path.drain(..).for_each(|passed| arrivals[passed] = arrival);
        }
        for label in labels(&mut code, &mut program.targets) {
            *label = arrivals[place(*label)] as Label;
        }

        let is_reached = reached(&code, program);
        let mut next = code.len();
        for (index, inst) in code.iter_mut().enumerate().rev() {
            inst.take_if(|inst| !is_reached[index] || *inst == Inst::Jump(next as Label));
            next = if inst.is_some() { index } else { next };
        }
        let ranks =
            code.iter().scan(0, |rank, inst| Some(std::mem::replace(rank, *rank + Label::from(inst.is_some()))));
        let ranks: Vec<_> = ranks.collect();
        labels(&mut code, &mut program.targets).for_each(|label| *label = ranks[*label as usize]);
        program.code = code.into_iter().flatten().collect();
    }
}

fn labels<'a>(code: &'a mut [Option<Inst>], targets: &'a mut [Label]) -> impl Iterator<Item = &'a mut Label> {
    code.iter_mut().flatten().filter_map(Inst::label_mut).chain(targets)
}

fn reached(code: &[Option<Inst>], program: &Program) -> Vec<bool> {
    let (mut is_reached, mut pending) = (vec![false; code.len()], vec![0]);
    while let Some(label) = pending.pop() {
        if std::mem::replace(&mut is_reached[label as usize], true) {
            continue;
        }
        let mut inst = code[label as usize];
        pending.extend(inst.is_none_or(Inst::falls_through).then_some(label + 1));
        pending.extend(inst.as_mut().and_then(Inst::label_mut).copied());
        let (first, count) = match inst {
            Some(Inst::Switch { table, targets }) => (targets, program.switches[table as usize].count),
            Some(Inst::Resume { targets, count, .. }) => (targets, count),
            _ => continue,
        };
        pending.extend(&program.targets[first as usize..][..count as usize]);
    }
    is_reached
}
