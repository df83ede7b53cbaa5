//! Decides which regular expressions get machine code.
//!
//! The runtime finds that code by source and flags, however a pattern is made, and interprets any other. So to
//! mistake a call for one of `RegExp` costs only size.

use cranelift_entity::EntitySet;
use foldhash::HashSet;
use ingot_ir::NativePattern;
use ingot_ir::ops::{Block, Constant, FunctionId, Op, Operand, Program, RuntimeOp, StringId};
use ingot_ir::ssa::Body;
use ingot_regex::{Flags, Text, Width, unicode_properties};

use crate::Level;
use crate::evidence::Evidence;

/// What the project's own patterns and those of its dependencies may add up to, in the unit of
/// [`ingot_regex::bytecode::Program::size`]. LLVM takes about a second for 4,000.
const BUDGETS: [usize; 2] = [12_000, 3_000];
/// LLVM's time grows faster than the size of a function.
const MAX_SIZE: usize = 500;
const MAX_SOURCE_LENGTH: usize = 20_000;
const MAX_DEPTH: usize = 100;

/// The patterns of functions with optimised `bodies` come first, and all get code for Latin-1 before any for UTF-16.
pub fn choose(program: &Program, evidence: &Evidence, bodies: &[Body], level: Level) -> Vec<NativePattern> {
    let mut hot = EntitySet::new();
    hot.extend(bodies.iter().map(|body| body.function));
    let is_candidate = |&id: &FunctionId| {
        let is_library = program.sources[program.functions[id].source].is_library;
        // What runs once may keep a pattern for others to use. The library has too many of those.
        let may_share = evidence.functions[id].is_some() && !is_library;
        level != Level::Baseline && (hot.contains(id) || may_share)
    };
    let mut functions: Vec<_> = program.functions.keys().filter(is_candidate).collect();
    functions.sort_by_key(|&id| (program.is_dependency(id), !hot.contains(id), !program.functions[id].runs_once));

    let (mut seen, mut found) = (HashSet::default(), Vec::new());
    for function in functions {
        for (source, flags) in program.functions[function].blocks.values().flat_map(|block| patterns(program, block)) {
            let text = &program.strings[source];
            if text.len() <= MAX_SOURCE_LENGTH && seen.insert((source, flags)) {
                let tree = ingot_regex::parse(Text::Utf16(text), flags, Some(unicode_properties));
                found.extend(
                    tree.ok()
                        .filter(|tree| tree.depth <= MAX_DEPTH)
                        .map(|tree| (tree, NativePattern { source, flags, function, programs: Vec::new() })),
                );
            }
        }
    }
    let mut budgets = BUDGETS;
    if level == Level::All {
        budgets[0] = usize::MAX;
    }
    for width in Width::ALL {
        for (tree, pattern) in &mut found {
            let budget = &mut budgets[usize::from(program.is_dependency(pattern.function))];
            let code = ingot_regex::compile(tree, width);
            if code.size() <= MAX_SIZE.min(*budget) {
                *budget -= code.size();
                pattern.programs.push(code);
            }
        }
    }
    let mut chosen: Vec<_> = found.into_iter().map(|(_, pattern)| pattern).collect();
    chosen.retain(|pattern| !pattern.programs.is_empty());
    chosen.sort_by_key(|pattern| pattern.function);
    chosen
}

/// The literals in `block`, and the calls of `RegExp` with constant arguments.
fn patterns(program: &Program, block: &Block) -> impl Iterator<Item = (StringId, Flags)> {
    let mut constructor = None;
    let string =
        |operand: &Operand| if let &Operand::Constant(Constant::String(id)) = operand { Some(id) } else { None };
    block.ops.iter().filter_map(move |op| {
        let args = match &op.item {
            &Op::GetGlobal { dst, name, .. } if program.strings[name].iter().copied().eq("RegExp".encode_utf16()) => {
                constructor = Some(Operand::Reg(dst));
                return None;
            }
            Op::Runtime { op: RuntimeOp::NewRegexp, args, .. } => args,
            Op::Call { callee, args, .. } | Op::Construct { callee, args, .. } => {
                constructor.take_if(|constructor| constructor == callee).map(|_| args)?
            }
            _ => return None,
        };
        let letters = args.get(1).map_or(Some(&[][..]), |flags| Some(&program.strings[string(flags)?]))?;
        Some((string(args.first()?)?, Flags::parse(letters.iter().map(|&unit| unit.into()))?.of_pattern()))
    })
}
