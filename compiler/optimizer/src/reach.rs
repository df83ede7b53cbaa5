//! Which functions a program is likely to use, of all that escape to code that flow does not follow.
//!
//! A package exports far more than any one program calls. A function that is only ever stored in properties is
//! taken to be used once a used function names one of their keys. This is a guess: a computed key can reach others.

use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use ingot_ir::ops::{Constant, FunctionId, Key, Op, Operand, Program, RuntimeOp};

use crate::evidence::Evidence;

/// The methods that the runtime calls by name.
const IMPLICIT: &[&str] = &["next", "then", "toString", "valueOf", "toJSON", "get", "set", "has"];

pub fn likely_used(program: &Program, evidence: &Evidence) -> EntitySet<FunctionId> {
    let mut waiting = HashMap::<Key, Vec<FunctionId>>::default();
    // Whether a function has been made, and whether it has been asked for.
    let mut conditions = SecondaryMap::<FunctionId, [bool; 2]>::with_default([false, true]);
    for (key, function) in evidence.methods().filter(|&(_, function)| !evidence.passed.contains(function)) {
        waiting.entry(key).or_default().push(function);
        conditions[function][1] = false;
    }
    let implicit = IMPLICIT.iter().filter_map(|name| waiting.remove(&Key::Name(program.strings.find(name)?)));
    let mut met: Vec<_> = implicit.flatten().map(|function| (function, 1)).collect();
    met.push((Program::MAIN, 0));
    let mut used = EntitySet::new();
    while let Some((id, condition)) = met.pop() {
        conditions[id][condition] = true;
        if conditions[id] != [true; 2] || !used.insert(id) {
            continue;
        }
        let callees = evidence.functions[id].iter().flat_map(|facts| &facts.calls);
        met.extend(callees.flat_map(|&(callee, _)| [(callee, 0), (callee, 1)]));
        for op in program.functions[id].blocks.values().flat_map(|block| &block.ops) {
            match op.item {
                Op::NewClosure { function, .. } if evidence.called_by_unknown.contains(function) => {
                    met.push((function, 0))
                }
                _ => met.extend(asked_for(&op.item).filter_map(|key| waiting.remove(&key)).flatten().map(|id| (id, 1))),
            }
        }
    }
    used
}

/// The keys that an op reads, or may have read: a string can be any key.
fn asked_for(op: &Op) -> impl Iterator<Item = Key> {
    let defines = matches!(
        op,
        Op::Runtime { op: RuntimeOp::DefineMethod | RuntimeOp::DefineGetter | RuntimeOp::DefineSetter, .. }
    );
    let named = if let Op::GetProperty { key, .. } = *op { Some(key) } else { None };
    op.operands()
        .into_iter()
        .filter(move |_| !defines)
        .filter_map(|operand| match operand {
            Operand::Constant(Constant::String(name)) => Some(Key::Name(name)),
            _ => None,
        })
        .chain(named)
}
