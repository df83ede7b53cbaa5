//! The control flow of a function's ops, and which registers are live where.

use cranelift_entity::{EntitySet, SecondaryMap};
use ingot_ir::graph::Graph;
use ingot_ir::ops::{Block, BlockId, Function, Reg, Terminator};
use ingot_ir::ssa::Point;
use smallvec::SmallVec;

/// A set of registers.
#[derive(Clone, Debug, Default)]
pub struct Registers(SmallVec<[u64; 2]>);

impl Registers {
    pub fn contains(&self, register: Reg) -> bool {
        self.0.get(register.index() / 64).is_some_and(|word| word >> (register.0 % 64) & 1 == 1)
    }

    pub fn insert(&mut self, register: Reg) {
        self.0.resize(self.0.len().max(register.index() / 64 + 1), 0);
        self.0[register.index() / 64] |= 1 << (register.0 % 64);
    }

    pub fn remove(&mut self, register: Reg) {
        if let Some(word) = self.0.get_mut(register.index() / 64) {
            *word &= !(1 << (register.0 % 64));
        }
    }

    /// Returns whether anything was new.
    pub fn add_all(&mut self, other: &Self) -> bool {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0
            .iter_mut()
            .zip(&other.0)
            .fold(false, |grew, (own, other)| std::mem::replace(own, *own | other) != *own || grew)
    }

    pub fn iter(&self) -> impl Iterator<Item = Reg> {
        self.0.iter().zip((0..).step_by(64)).flat_map(|(&word, base)| {
            let remaining = std::iter::successors(Some(word), |&rest| Some(rest & rest.wrapping_sub(1)));
            remaining.take_while(|&rest| rest != 0).map(move |rest| Reg(base + rest.trailing_zeros()))
        })
    }
}

impl Extend<Reg> for Registers {
    fn extend<I: IntoIterator<Item = Reg>>(&mut self, registers: I) {
        registers.into_iter().for_each(|register| self.insert(register));
    }
}

pub struct Cfg {
    /// With the edges to handlers.
    pub graph: Graph<BlockId>,
    /// How many ops and terminators can run.
    pub size: usize,
    live_in: SecondaryMap<BlockId, Registers>,
    /// The blocks from which a path without an exception returns or suspends, or never ends.
    completing: EntitySet<BlockId>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let graph = Graph::new(Function::ENTRY, |block| function.blocks[block].successors());
        let size = graph.order.iter().map(|&block| function.blocks[block].ops.len() + 1).sum();
        let mut cfg = Self { graph, size, live_in: SecondaryMap::new(), completing: EntitySet::new() };
        for &id in cfg.graph.order.iter().rev() {
            let terminator = &function.blocks[id].terminator.item;
            let completes = |next| cfg.completing.contains(next) || cfg.graph.rank(next) <= cfg.graph.rank(id);
            if matches!(terminator, Terminator::Return(_)) || terminator.successors().into_iter().any(completes) {
                cfg.completing.insert(id);
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in (0..cfg.graph.order.len()).rev() {
                let block = cfg.graph.order[index];
                let live = cfg.live_before(function, Point::start(block));
                changed |= cfg.live_in[block].add_all(&live);
            }
        }
        cfg
    }

    pub fn live_in(&self, block: BlockId) -> &Registers {
        &self.live_in[block]
    }

    /// Whether every path from the block ends in a `throw`.
    pub fn always_throws(&self, block: BlockId) -> bool {
        !self.completing.contains(block)
    }

    /// The registers that can be read from `point` on before they are written.
    pub fn live_before(&self, function: &Function, point: Point) -> Registers {
        let mut found = Registers::default();
        self.walk_backwards(function, point.block, point.index as usize, |_, live| found.clone_from(live));
        found
    }

    /// [`Cfg::live_before`] each op of the block, and its terminator.
    pub fn live_throughout(&self, function: &Function, block: BlockId) -> Vec<Registers> {
        let mut sets = vec![Registers::default(); function.blocks[block].ops.len() + 1];
        self.walk_backwards(function, block, 0, |index, live| sets[index].clone_from(live));
        sets
    }

    fn walk_backwards(&self, function: &Function, id: BlockId, first: usize, mut visit: impl FnMut(usize, &Registers)) {
        let block = &function.blocks[id];
        let mut live = self.live_before_terminator(function, block);
        visit(block.ops.len(), &live);
        for (index, op) in block.ops.iter().enumerate().skip(first).rev() {
            op.item.written().for_each(|register| live.remove(register));
            live.extend(op.item.operands().iter().filter_map(|operand| operand.register()));
            if let Some(handler) = block.handler.filter(|_| op.item.may_throw()) {
                live.add_all(&self.live_in[handler]);
            }
            visit(index, &live);
        }
    }

    fn live_before_terminator(&self, function: &Function, block: &Block) -> Registers {
        let terminator = &block.terminator.item;
        let mut live = Registers::default();
        match *terminator {
            Terminator::IterateNext { dst, body, done, .. } => {
                live.add_all(&self.live_in[body]);
                live.remove(dst);
                live.add_all(&self.live_in[done]);
            }
            Terminator::Suspend { resume, .. } => {
                live.add_all(&self.live_in[resume]);
                live.remove(Reg(function.signature.sent_register()));
                live.remove(Reg(function.signature.mode_register()));
            }
            _ => terminator.successors().into_iter().for_each(|next| _ = live.add_all(&self.live_in[next])),
        }
        if let Some(handler) = block.handler.filter(|_| terminator.may_throw()) {
            live.add_all(&self.live_in[handler]);
        }
        live.extend(terminator.operands().iter().filter_map(|operand| operand.register()));
        live
    }
}
