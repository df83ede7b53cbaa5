//! Long literals as data: the elements of an array literal that differ only in their constants.
//!
//! A baseline body builds such rows in a loop over a table of those constants. Code for each row would cost LLVM a
//! hundred times the time and memory.

use ingot_ir::ops::{Constant, Located, Op, Operand, RuntimeOp};

const MIN_ROWS: usize = 16;
const MAX_OPS_IN_ROW: usize = 32;

/// Ops that repeat.
pub struct Rows<'o> {
    ops: &'o [Located<Op>],
    width: usize,
}

impl<'o> Rows<'o> {
    /// The rows at the start of `ops`, if there are enough.
    pub fn find(ops: &'o [Located<Op>]) -> Option<Self> {
        let is_literal = |op: &Op| matches!(op, Op::NewObject { .. } | Op::NewArray { .. });
        let width = ops.iter().take(MAX_OPS_IN_ROW).position(|op| !is_literal(&op.item))? + 1;
        if !matches!(ops[width - 1].item, Op::Runtime { op: RuntimeOp::Append, .. }) {
            return None;
        }
        let first: Vec<_> = ops[..width].iter().map(|op| form(&op.item)).collect();
        let is_alike = |row: &&[Located<Op>]| row.iter().zip(&first).all(|(op, first)| form(&op.item) == *first);
        let count = ops.chunks_exact(width).take_while(is_alike).count();
        let rows = Self { ops: &ops[..count * width], width };
        // The loop ends where the table does.
        (count >= MIN_ROWS && rows.constants().next().is_some()).then_some(rows)
    }

    /// How many ops all the rows have.
    pub fn length(&self) -> usize {
        self.ops.len()
    }

    pub fn first(&self) -> impl Iterator<Item = &'o Op> {
        self.ops[..self.width].iter().map(|op| &op.item)
    }

    /// In the order in which the ops read them.
    pub fn constants(&self) -> impl Iterator<Item = Constant> {
        self.ops.iter().flat_map(|op| op.item.operands()).filter_map(|operand| match operand {
            Operand::Constant(constant) => Some(constant),
            Operand::Reg(_) => None,
        })
    }
}

/// The op without its constants.
fn form(op: &Op) -> Op {
    let mut op = op.clone();
    op.operands_mut().into_iter().filter(|operand| operand.register().is_none()).for_each(|constant| {
        *constant = Operand::UNDEFINED;
    });
    op
}
