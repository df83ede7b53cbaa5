//! Lets a later guard do the work of a check for the hole.
//!
//! A value that is read from an array or a binding is checked for the hole, and then mostly for being a
//! pointer or a number, which the hole is not. Making the second check in place of the first exits no more
//! often, only earlier; the second is then redundant.

use foldhash::HashMap;
use ingot_ir::ops::Constant;
use ingot_ir::ssa::{Body, Comparison, Opcode, Rep, UnaryOp, Value};

pub fn run(body: &mut Body) -> bool {
    let mut changed = false;
    for block in body.order() {
        // The stronger check that comes next for each value: `None` for a pointer, or what it is unboxed to.
        let mut later: HashMap<Value, Option<Rep>> = HashMap::default();
        let mut reversed = Vec::new();
        for value in std::mem::take(&mut body.blocks[block].insts).into_iter().rev() {
            let inst = body.insts[value].clone();
            reversed.push(value);
            match (&inst.opcode, inst.args.first().copied()) {
                (Opcode::Unbox, Some(boxed)) => _ = later.insert(boxed, Some(inst.rep)),
                (Opcode::Guard, Some(condition)) if *body.opcode(condition) == Opcode::IsPointer => {
                    later.insert(body.insts[condition].args[0], None);
                }
                (Opcode::Guard, Some(condition)) => {
                    let Some((checked, &stronger)) =
                        hole_check(body, condition).and_then(|checked| Some(checked).zip(later.get(&checked)))
                    else {
                        continue;
                    };
                    if let Some(rep) = stronger {
                        let inst = &mut body.insts[value];
                        (inst.opcode, inst.args[0], inst.rep) = (Opcode::Unbox, checked, rep);
                    } else {
                        let is_pointer = body.new_inst(Opcode::IsPointer, &[checked], Rep::Boolean);
                        body.insts[value].args[0] = is_pointer;
                        reversed.push(is_pointer);
                    }
                    changed = true;
                }
                _ => {}
            }
        }
        body.blocks[block].insts = reversed.into_iter().rev().collect();
    }
    changed
}

/// The value that `condition` says is not the hole.
fn hole_check(body: &Body, condition: Value) -> Option<Value> {
    let negation = &body.insts[condition];
    let comparison = &body.insts[*negation.args.first().filter(|_| negation.opcode == Opcode::Unary(UnaryOp::Not))?];
    (comparison.opcode == Opcode::Compare(Comparison::Equal)
        && body.as_tagged(comparison.args[1]) == Some(Constant::Hole))
    .then(|| comparison.args[0])
}
