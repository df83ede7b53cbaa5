//! Lets a function that only reads its `arguments` keep their list, an array, in place of the object.
//!
//! It may read the `length` and elements, and pass the object on as to `slice.call` or to `apply`.
//! Before each use but the first kind, `arguments_for` makes the object after all if the list would behave
//! otherwise. Parameters that the object would alias must not be assigned or captured, and leave their bindings.
//! Like the folding of constants, this is sound, and changes the ops of both bodies.

use ingot_ir::ops::{
    BlockId, Constant, Function, Key, Located, Op, Operand, Program, Reg, RuntimeOp, StringId, Terminator,
};

pub fn keep_lists(program: &mut Program) {
    let length = program.strings.find("length");
    for function in program.functions.values_mut().filter(|function| function.signature.arguments) {
        keep_list(function, length);
    }
}

fn ops(function: &Function) -> impl Iterator<Item = &Op> + Clone {
    function.blocks.values().flat_map(|block| &block.ops).map(|op| &op.item)
}

/// The ops that read a register, unless a terminator does too, or more than one op writes it.
fn readers(function: &Function, register: Reg) -> Option<Vec<&Op>> {
    let touches = |terminator: &Terminator| {
        terminator.operands().contains(&register.into())
            || matches!(*terminator, Terminator::IterateNext { dst, .. } if dst == register)
    };
    let is_plain = ops(function).flat_map(Op::written).filter(|&written| written == register).count() == 1
        && !function.blocks.values().any(|block| touches(&block.terminator.item));
    is_plain.then(|| ops(function).filter(|op| op.operands().contains(&register.into())).collect())
}

/// The operands of `arguments_for` that stand for what `op` does with `object`.
fn usage(op: &Op, object: Operand) -> Option<[Operand; 3]> {
    let usage = match op {
        Op::Runtime { op: RuntimeOp::GetElement, args, .. } if args[0] == object => {
            [Operand::UNDEFINED, args[1], Operand::UNDEFINED]
        }
        Op::Call { callee, this, args, .. } => {
            let position = args.iter().position(|&arg| arg == object)?;
            (position == 0 || (position, args.len()) == (1, 2)).then_some(())?;
            [Constant::number(position as f64).into(), *callee, *this]
        }
        _ => return None,
    };
    (op.operands().iter().filter(|&&operand| operand == object).count() == 1).then_some(usage)
}

/// Where the object is made, and the operands of that.
fn creation(function: &Function) -> Option<(BlockId, usize, &[Operand])> {
    function.blocks.iter().find_map(|(id, block)| {
        block.ops.iter().enumerate().find_map(|(index, op)| match &op.item {
            Op::Runtime { op: RuntimeOp::NewArguments | RuntimeOp::NewMappedArguments, args, .. } => {
                Some((id, index, &args[..]))
            }
            _ => None,
        })
    })
}

fn keep_list(function: &mut Function, length: Option<StringId>) -> Option<()> {
    let (list, (block, index, operands)) = (Reg(function.signature.arguments_register()), creation(function)?);
    let bindings: Vec<_> = operands.iter().skip(2).filter_map(|operand| operand.register()).collect();
    let Op::Move { dst: object, src } = function.blocks[block].ops.get(index + 1)?.item else { return None };
    // The object is made in the register of the list, and moved from there at once.
    (src == list.into() && readers(function, list)?.len() == 2).then_some(())?;

    let is_harmless = |op: &&Op| match **op {
        Op::GetProperty { key: Key::Name(name), .. } => Some(name) == length,
        // A function that is no `apply` could assign to the parameters through the object.
        Op::Call { .. } if !bindings.is_empty() => false,
        _ => usage(op, object.into()).is_some(),
    };
    let only_loads =
        |op: &&Op| matches!(op, Op::LoadBinding { .. } | Op::Runtime { op: RuntimeOp::NewMappedArguments, .. });
    let is_only_loaded = |&binding: &Reg| readers(function, binding).is_some_and(|ops| ops.iter().all(only_loads));
    (readers(function, object)?.iter().all(is_harmless) && bindings.iter().all(is_only_loaded)).then_some(())?;

    function.blocks[block].ops.remove(index);
    for block in function.blocks.values_mut() {
        for Located { item, offset } in std::mem::take(&mut block.ops) {
            if let Some(usage) = usage(&item, object.into()) {
                let args = [&[object.into(), Reg::CALLEE.into()], &usage[..]].concat();
                let item = Op::Runtime { dst: Some(object), op: RuntimeOp::ArgumentsFor, args };
                block.ops.push(Located { item, offset });
            }
            let item = match item {
                Op::NewBinding { dst, value } if bindings.contains(&dst) => Op::Move { dst, src: value },
                Op::LoadBinding { dst, binding } if bindings.contains(&binding) => {
                    Op::Move { dst, src: binding.into() }
                }
                other => other,
            };
            block.ops.push(Located { item, offset });
        }
    }
    Some(())
}
