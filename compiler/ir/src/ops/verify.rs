//! Checks the rules that ops must obey.

use cranelift_entity::{EntitySet, SecondaryMap};
use ingot_abi::operations::Type;

use super::{Block, BlockId, Function, Op, Program, Reg, Terminator};

/// Returns the first broken rule, with its place.
pub fn verify(program: &Program) -> Result<(), String> {
    for (id, function) in &program.functions {
        let mut handlers = EntitySet::new();
        let mut predecessors = SecondaryMap::<BlockId, u32>::new();
        for block in function.blocks.values() {
            handlers.extend(block.handler);
            for target in block.terminator.item.successors() {
                predecessors[target] += 1;
            }
        }
        for (block_id, block) in &function.blocks {
            let catches = matches!(block.ops.first().map(|op| &op.item), Some(Op::Catch { .. }));
            let checks = || {
                ensure(catches || !handlers.contains(block_id), "a handler does not start with a catch")?;
                ensure(predecessors[block_id] == 0 || !catches, "a jump enters a handler")?;
                ensure(predecessors[block_id] == 0 || block_id != Function::ENTRY, "a jump enters the first block")?;
                if let Terminator::Suspend { resume, .. } = block.terminator.item {
                    ensure(function.signature.kind.is_coroutine(), "only a coroutine can suspend")?;
                    ensure(predecessors[resume] == 1, "a resume block has another predecessor")?;
                }
                verify_block(program, function, block)
            };
            checks().map_err(|rule| format!("{id} ({}), {block_id}: {rule}", program.strings.lossy(function.name)))?;
        }
    }
    Ok(())
}

fn verify_block(program: &Program, function: &Function, block: &Block) -> Result<(), String> {
    let in_frame = |register: Reg| ensure(register.0 < function.registers, "a register is outside the frame");
    ensure(function.registers >= function.signature.first_local(), "the frame is smaller than its signature")?;
    ensure(block.successors().all(|target| function.blocks.is_valid(target)), "a target does not exist")?;
    block.terminator.item.operands().iter().filter_map(|operand| operand.register()).try_for_each(in_frame)?;
    for (index, op) in block.ops.iter().map(|op| &op.item).enumerate() {
        op.operands().iter().filter_map(|operand| operand.register()).chain(op.written()).try_for_each(in_frame)?;
        ensure(op.written().all(|register| register > Reg::NEW_TARGET), "a fixed register is written")?;
        match op {
            Op::Catch { .. } => ensure(index == 0, "a catch is not first in its block")?,
            Op::LoadCapture { index, .. } => ensure(*index < function.captures, "a capture does not exist")?,
            Op::NewClosure { function, captures, .. } => {
                ensure(captures.len() == program.functions[*function].captures as usize, "captures are miscounted")?;
            }
            Op::Runtime { op, args, .. } => {
                let row = op.row();
                let fixed = row.parameters.strip_suffix(&[Type::Values]);
                let counted = fixed.map_or(args.len() == row.parameters.len(), |fixed| args.len() >= fixed.len());
                let plain = fixed.unwrap_or(row.parameters).iter().chain([&row.result]).all(|&ty| ty == Type::Value);
                ensure(counted && plain, &format!("the operands do not suit {}", row.name))?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn ensure(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}
