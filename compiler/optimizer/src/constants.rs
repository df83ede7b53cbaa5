//! Folds constants in ops, and finds the slots that always hold one constant or one function.
//!
//! Unlike evidence, this is sound. It runs first, so that evidence sees `400 / 10` as an integer.

use cranelift_entity::SecondaryMap;
use foldhash::HashMap;
use ingot_ir::ops::{
    Block, Constant, Function, FunctionId, Op, Operand, Program, Reg, RuntimeOp, SlotId, Terminator, Test,
};

use crate::cfg::Cfg;

/// What a slot holds once it is initialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Constant(Constant),
    Closure(FunctionId),
}

/// The one store to a slot that has no other.
#[derive(Clone, Copy, Debug)]
pub struct Initializer {
    pub function: FunctionId,
    pub contents: Option<Contents>,
}

pub type Initializers = SecondaryMap<SlotId, Option<Initializer>>;

pub fn fold(program: &mut Program) -> Initializers {
    let mut initializers = Initializers::new();
    // Top levels come first, and twice, as a module's constants can come from one that follows it.
    let top_levels = || program.functions.iter().filter(|(_, function)| function.runs_once).map(|(id, _)| id);
    let order: Vec<_> = top_levels().chain(top_levels()).chain(program.functions.keys()).collect();
    for id in order {
        let is_constant = |slot| program.slots[slot].constant;
        fold_function(id, &mut program.functions[id], &is_constant, &mut initializers);
    }
    initializers
}

fn fold_function(
    id: FunctionId,
    function: &mut Function,
    is_constant: &impl Fn(SlotId) -> bool,
    initializers: &mut Initializers,
) {
    let cfg = Cfg::new(function);
    let mut definitions = vec![0u32; function.registers as usize];
    for block in function.blocks.values() {
        let iterated = match block.terminator.item {
            Terminator::IterateNext { dst, state, .. } => Some([dst, state]),
            _ => None,
        };
        for register in block.ops.iter().flat_map(|op| op.item.written()).chain(iterated.into_iter().flatten()) {
            definitions[register.index()] += 1;
        }
    }
    let first_local = function.signature.first_local();
    let is_defined_once = |register: Reg| {
        register.0 >= first_local
            && definitions[register.index()] == 1
            && !cfg.live_in(Function::ENTRY).contains(register)
    };
    let mut everywhere = HashMap::default();
    for &block in &cfg.graph.order {
        let mut here: HashMap<Reg, Contents> = HashMap::default();
        // What a register holds if it is not the hole.
        let mut unchecked: Option<(Reg, Contents)> = None;
        let may_be_hole: Vec<_> = (0..function.blocks[block].ops.len())
            .filter(|&index| may_load_hole(&function.blocks[block], index))
            .collect();
        for (index, op) in function.blocks[block].ops.iter_mut().map(|op| &mut op.item).enumerate() {
            let known = |operand: Operand| match operand {
                Operand::Constant(constant) => Some(Contents::Constant(constant)),
                Operand::Reg(register) => here.get(&register).or(everywhere.get(&register)).copied(),
            };
            for operand in op.operands_mut() {
                if let Some(Contents::Constant(constant)) = known(*operand) {
                    *operand = constant.into();
                }
            }
            if let Op::Runtime { dst: Some(dst), op: operator, ref args } = *op
                && let Some(number) = evaluate(operator, args)
            {
                *op = Op::Move { dst, src: Constant::number(number).into() };
            }
            let loaded = unchecked.take();
            let learned = match *op {
                Op::Move { dst, src } => known(src).map(|contents| (dst, contents)),
                Op::NewClosure { dst, function, .. } => Some((dst, Contents::Closure(function))),
                Op::CheckInitialized { value, .. } => loaded.filter(|&(register, _)| value == register.into()),
                Op::LoadSlot { dst, slot } => {
                    unchecked =
                        initializers[slot].and_then(|initializer| initializer.contents).map(|contents| (dst, contents));
                    unchecked.filter(|_| may_be_hole.binary_search(&index).is_err())
                }
                Op::StoreSlot { slot, value } if is_constant(slot) => {
                    let contents = known(value).filter(|&contents| contents != Contents::Constant(Constant::Hole));
                    initializers[slot] = Some(Initializer { function: id, contents });
                    None
                }
                _ => None,
            };
            op.written().for_each(|register| _ = here.remove(&register));
            if let Some((register, contents)) = learned {
                here.insert(register, contents);
                // A check holds only from there on, and a handler can come between it and the load.
                if is_defined_once(register) && !matches!(op, Op::CheckInitialized { .. }) {
                    everywhere.insert(register, contents);
                }
            }
        }
    }
}

/// Whether the op is a load whose result is checked for the hole. The front end has proved any other initialised.
fn may_load_hole(block: &Block, index: usize) -> bool {
    let Op::LoadSlot { dst, .. } = block.ops[index].item else { return false };
    let is_checked = matches!(block.ops.get(index + 1).map(|op| &op.item), Some(&Op::CheckInitialized { value, .. }) if value == dst.into());
    is_checked
        || matches!(block.terminator.item, Terminator::Branch { test: Test::Hole, value, .. } if value == dst.into())
}

/// The result of an arithmetic operator whose operands are numbers.
fn evaluate(operator: RuntimeOp, args: &[Operand]) -> Option<f64> {
    let number = |index: usize| match args.get(index)? {
        Operand::Constant(Constant::Number(bits)) => Some(f64::from_bits(*bits)),
        _ => None,
    };
    let whole = |index| number(index).filter(|n| n.fract() == 0.0 && n.abs() < 2f64.powi(53)).map(|n| n as i64);
    let int32 = |index| whole(index).map(|n| n as i32);
    Some(match operator {
        RuntimeOp::Add => number(0)? + number(1)?,
        RuntimeOp::Subtract => number(0)? - number(1)?,
        RuntimeOp::Multiply => number(0)? * number(1)?,
        RuntimeOp::Divide => number(0)? / number(1)?,
        RuntimeOp::Remainder => number(0)? % number(1)?,
        RuntimeOp::Negate => -number(0)?,
        // Only exact powers: any other must be what the C library gives at run time.
        RuntimeOp::Power => {
            let (base, exponent) = (whole(0).filter(|&base| base != 0)?, u32::try_from(whole(1)?).ok()?);
            base.checked_pow(exponent).filter(|&power| power as f64 as i128 == i128::from(power))? as f64
        }
        RuntimeOp::BitAnd => (int32(0)? & int32(1)?).into(),
        RuntimeOp::BitOr => (int32(0)? | int32(1)?).into(),
        RuntimeOp::BitXor => (int32(0)? ^ int32(1)?).into(),
        RuntimeOp::BitNot => (!int32(0)?).into(),
        RuntimeOp::ShiftLeft => int32(0)?.wrapping_shl(int32(1)? as u32).into(),
        RuntimeOp::ShiftRight => int32(0)?.wrapping_shr(int32(1)? as u32).into(),
        RuntimeOp::ShiftRightUnsigned => (int32(0)? as u32).wrapping_shr(int32(1)? as u32).into(),
        _ => return None,
    })
}
