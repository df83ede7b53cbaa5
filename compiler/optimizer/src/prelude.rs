//! Gives each call of a builtin that takes a callback its own copy of the prelude's version.
//!
//! A copy for each site keeps the evidence of different sites apart, and lets each choose the
//! elements of the array that it makes.

use foldhash::HashMap;
use ingot_ir::ops::{FunctionId, Key, Op, Operand, Program, Reg, StringId};
use ingot_ir::ssa::Point;

/// The fast paths that optimised bodies use in place of builtins that take a callback.
pub const PRELUDE: &str = include_str!("prelude.ts");

/// An op of the program.
pub type Site = (FunctionId, Point);

/// Returns the copy for each site that has one.
pub fn copy_for_sites(program: &mut Program, prelude: &[(String, FunctionId)]) -> HashMap<Site, FunctionId> {
    let named = |name: &str| prelude.iter().find(|(other, _)| other == name).map(|&(_, function)| function);
    let by_key: HashMap<StringId, (&str, FunctionId)> = prelude
        .iter()
        .map(|(name, function)| (name.as_str(), *function))
        .chain(named("sort").map(|sort| ("toSorted", sort)))
        .filter_map(|(name, function)| Some((program.strings.find(name)?, (name, function))))
        .collect();
    let mut wanted = Vec::new();
    for (id, function) in &program.functions {
        // The arguments of a call can take several blocks, which come in the order of the source.
        let mut methods: HashMap<Reg, StringId> = HashMap::default();
        for (block, data) in &function.blocks {
            for (op, index) in data.ops.iter().zip(0..) {
                if let Op::Call { callee: Operand::Reg(callee), ref args, .. } = op.item
                    && let Some(&(name, original)) = methods.get(&callee).and_then(|key| by_key.get(key))
                {
                    let original = match (name, args.len()) {
                        (_, 0) | ("from", 1) => None,
                        ("reduce", 1) => named("reduceFromFirst"),
                        _ => Some(original),
                    };
                    wanted.extend(original.map(|original| ((id, Point { block, index }), original)));
                }
                op.item.written().for_each(|register| _ = methods.remove(&register));
                if let Op::GetProperty { dst, key: Key::Name(name), .. } = op.item {
                    methods.insert(dst, name);
                }
            }
        }
    }
    wanted
        .into_iter()
        .map(|(site, original)| (site, program.functions.push(program.functions[original].clone())))
        .collect()
}
