//! `for (const [key, value] of entries)`, which needs no array for each entry of a map or an array.

use ingot_ir::ops::{BlockId, Op, Reg, RuntimeOp, Terminator};
use ingot_ir::ssa::{Point, Rep, Static, Value};

use super::iteration::SCRATCH;
use super::paths::Otherwise;
use super::{Builder, Item, known_or_unknown};
use crate::evidence::types::{Kinds, Type};

/// A block that only takes the first one or two values of a loop's item.
struct Pattern {
    /// Where each value goes, and what it is expected to be.
    targets: Vec<(Reg, Type)>,
    next: BlockId,
}

impl Builder<'_> {
    fn pattern_in(&self, body: BlockId, item: Reg) -> Option<Pattern> {
        let block = &self.function().blocks[body];
        let ([first, elements @ .., last], Terminator::Jump(next)) = (&block.ops[..], &block.terminator.item) else {
            return None;
        };
        let Op::Iterate { source, state, iterable, .. } = first.item else { return None };
        let mut targets = Vec::new();
        for (op, index) in elements.iter().zip(1..) {
            let Op::IterateElement { dst, position: 0 | 1, .. } = op.item else { return None };
            let facts = self.known.evidence.at((self.frame().function, Point { block: body, index }));
            targets.push((dst, known_or_unknown(facts.result.without(Kinds::ABSENT))));
        }
        let is_dead = |register| !self.cfg().live_in(*next).contains(register);
        let is_closed = matches!(last.item, Op::Runtime { op: RuntimeOp::IterateClose, .. });
        (iterable == item.into() && is_closed && [item, source, state].into_iter().all(is_dead))
            .then_some(Pattern { targets, next: *next })
    }

    /// Adds a path past the pattern that `body` may be. The current path goes on if the next value is no such entry.
    pub(super) fn take_entry_apart(&mut self, source: Value, state: Value, item: Reg, body: BlockId) {
        let Some(Pattern { targets, next }) = self.pattern_in(body, item) else { return };
        self.assume_plain_arrays();
        let scratch = self.body.address(Static::Scratch);
        self.store(SCRATCH, scratch, state);
        let key = self.runtime(RuntimeOp::IterateEntry, &[source, scratch]);
        let is_entry = self.is_not_hole(key);
        let other = self.fork(is_entry, Otherwise::Often);
        let value = self.load(SCRATCH, scratch, Rep::Tagged);
        for (&(register, _), value) in targets.iter().zip([key, value]) {
            self.set(register, Item { value, ty: Type::UNKNOWN });
        }
        self.go_to_narrowed(next, targets);
        self.resume_path(other);
    }
}
