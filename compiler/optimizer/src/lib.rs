//! Evidence and optimisation passes.

use ingot_abi::Representation;
use ingot_ir::ops::{FunctionId, Key, Op, Program};
use ingot_ir::{ShapeSlot, StaticShape, Unit};

/// The fast paths that optimised bodies use in place of builtins that take a callback.
pub const PRELUDE: &str = "";

/// Which functions get an optimised body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Baseline,
    Default,
    All,
}

pub fn optimize(program: Program, _prelude: &[(String, FunctionId)], _level: Level) -> Unit {
    let mut unit = Unit { program, ..Unit::default() };
    for op in unit.program.functions.values_mut().flat_map(|f| f.blocks.values_mut()).flat_map(|b| &mut b.ops) {
        if let Op::NewObject { properties, shape, .. } = &mut op.item {
            let slot =
                |&(name, _)| ShapeSlot { key: Key::Name(name), representation: Representation::Tagged, constant: None };
            let (slots, capacity) = (properties.iter().map(slot).collect(), properties.len().max(1) as u32);
            *shape = Some(unit.shapes.push(StaticShape { slots, capacity, parent: None, constructor: None }));
        }
    }
    unit
}
