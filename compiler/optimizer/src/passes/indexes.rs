//! Lets a bounds check do the work of the checks for overflow in its index.
//!
//! An index that is in bounds has not overflowed, and neither has what it is a small multiple of, or a small distance
//! from. So in `items[(row + column) * 4]`, one check serves for three. Between the arithmetic and the bounds check the
//! index may be wrong, so nothing else may use it there, and each exit goes back to before the arithmetic. That needs a
//! stretch without effects. Runs after `ranges`, which has removed the checks that need no such help.

use ingot_ir::ssa::{Arithmetic, Body, Comparison, IntegerOp, Opcode, Value};

/// How many instructions before its bounds check an index is looked for.
const REACH: usize = 48;
/// A sum of two integers that is multiplied by this still fits the word.
const MAX_CONSTANT: i64 = 256;

pub fn run(body: &mut Body) -> bool {
    let mut changed = false;
    for block in body.order() {
        let (insts, mut start) = (body.blocks[block].insts.clone(), 0);
        for (end, &value) in insts.iter().enumerate() {
            let opcode = body.opcode(value);
            if *opcode == Opcode::Guard {
                changed |= subsume(body, &insts[start.max(end.saturating_sub(REACH))..=end]).is_some();
            } else if !opcode.is_guard() && (opcode.effects().essential || body.insts[value].state.is_some()) {
                start = end + 1;
            }
        }
    }
    changed
}

/// `stretch` has no effects, and ends with a guard.
fn subsume(body: &mut Body, stretch: &[Value]) -> Option<()> {
    let mut user = body.insts[*stretch.last()?].args[0];
    if *body.opcode(user) != Opcode::Compare(Comparison::Below) {
        return None;
    }
    let (mut budget, mut first) = (MAX_CONSTANT, None);
    loop {
        let value = body.insts[user].args[0];
        let is_private = stretch.iter().all(|&other| other == user || !body.insts[other].args.contains(&value));
        let position = stretch.iter().position(|&other| other == value).filter(|_| is_private);
        let (Some(position), &Opcode::Checked(op)) = (position, body.opcode(value)) else { break };
        let constant = body.as_integer(body.insts[value].args[1]).map(i64::abs);
        let small = constant.filter(|constant| (1..=budget).contains(constant));
        if op == Arithmetic::Multiply {
            let Some(factor) = small else { break };
            budget /= factor;
        }
        body.insts[value].opcode = Opcode::IntegerOp(IntegerOp::Exact(op));
        (user, first) = (value, Some((position, body.insts[value].state.take())));
        if small.is_none() {
            break;
        }
    }
    let (position, state) = first?;
    for &later in &stretch[position..] {
        body.insts[later].state = body.insts[later].state.and(state);
    }
    Some(())
}
