//! Decides which regular expressions get machine code.
//!
//! The runtime finds that code by source and flags, however a pattern is made, and interprets any other. So a wrong
//! guess at a source costs only size.

use std::rc::Rc;

use cranelift_entity::EntitySet;
use foldhash::{HashMap, HashSet};
use ingot_ir::NativePattern;
use ingot_ir::ops::{Constant, FunctionId, Key, Located, Op, Operand, Program, RuntimeOp, SlotId, StringId};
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
pub fn choose(program: &mut Program, evidence: &Evidence, bodies: &[Body], level: Level) -> Vec<NativePattern> {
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

    let mut reader = Reader { program, slots: HashMap::default(), registers: Vec::new() };
    functions.iter().filter(|&&id| program.functions[id].runs_once).for_each(|&id| _ = reader.read(id));
    let all: Vec<_> = functions.into_iter().map(|id| (id, reader.read(id))).collect();
    let (mut seen, mut found) = (HashSet::default(), Vec::new());
    for (function, patterns) in all {
        for (text, flags) in patterns.into_iter().filter(|pattern| seen.insert(pattern.clone())) {
            if let Ok(tree) = ingot_regex::parse(Text::Utf16(&text), flags, Some(unicode_properties))
                && tree.depth <= MAX_DEPTH
            {
                let source = program.strings.intern_units(&text);
                found.push((tree, NativePattern { source, flags, function, programs: Vec::new() }));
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

/// What a register or a slot is guessed to hold.
#[derive(Clone)]
enum Guess {
    Text(Source),
    /// A regular expression with this source.
    Pattern(Source),
    Constructor,
}

type Source = Rc<[u16]>;

/// Follows constant strings through concatenations, slots and the `source` of patterns, whatever the flow of control.
struct Reader<'a> {
    program: &'a Program,
    slots: HashMap<SlotId, Guess>,
    registers: Vec<Option<Guess>>,
}

impl Reader<'_> {
    /// The literals in a function, and its calls of `RegExp` whose arguments can be guessed.
    fn read(&mut self, id: FunctionId) -> Vec<(Source, Flags)> {
        let (function, mut found) = (&self.program.functions[id], Vec::new());
        self.registers = vec![None; function.registers as usize];
        for Located { item: op, .. } in function.blocks.values().flat_map(|block| &block.ops) {
            let result = self.evaluate(op, &mut found);
            op.written().for_each(|register| self.registers[register.index()].clone_from(&result));
        }
        found
    }

    fn evaluate(&mut self, op: &Op, found: &mut Vec<(Source, Flags)>) -> Option<Guess> {
        let is = |name: StringId, text: &str| self.program.strings[name].iter().copied().eq(text.encode_utf16());
        let args = match op {
            Op::Move { src, .. } => return self.guess(src),
            Op::LoadSlot { slot, .. } => return self.slots.get(slot).cloned(),
            Op::StoreSlot { slot, value } => {
                return self.guess(value).and_then(|guess| self.slots.insert(*slot, guess));
            }
            &Op::GetGlobal { name, .. } if is(name, "RegExp") => return Some(Guess::Constructor),
            &Op::GetProperty { ref object, key: Key::Name(name), .. } if is(name, "source") => {
                let Guess::Pattern(source) = self.guess(object)? else { return None };
                return Some(Guess::Text(source));
            }
            Op::Runtime { op: RuntimeOp::ToText | RuntimeOp::Concat | RuntimeOp::Add, args, .. } => {
                let whole = args.iter().map(|part| self.text(part)).collect::<Option<Vec<_>>>()?.concat();
                return (whole.len() <= MAX_SOURCE_LENGTH).then(|| Guess::Text(whole.into()));
            }
            Op::Runtime { op: RuntimeOp::NewRegexp, args, .. } => args,
            Op::Call { callee: callee @ Operand::Reg(_), args, .. } | Op::Construct { callee, args, .. } => {
                matches!(self.guess(callee)?, Guess::Constructor).then_some(args)?
            }
            _ => return None,
        };
        let (Guess::Text(source) | Guess::Pattern(source)) = self.guess(args.first()?)? else { return None };
        let letters = args.get(1).map_or(Some(Source::default()), |flags| self.text(flags))?;
        found.push((source.clone(), Flags::parse(letters.iter().map(|&unit| unit.into()))?.of_pattern()));
        Some(Guess::Pattern(source))
    }

    fn guess(&self, operand: &Operand) -> Option<Guess> {
        match *operand {
            Operand::Reg(register) => self.registers[register.index()].clone(),
            Operand::Constant(Constant::String(id)) if self.program.strings[id].len() <= MAX_SOURCE_LENGTH => {
                Some(Guess::Text(self.program.strings[id].into()))
            }
            Operand::Constant(_) => None,
        }
    }

    fn text(&self, operand: &Operand) -> Option<Source> {
        if let Guess::Text(text) = self.guess(operand)? { Some(text) } else { None }
    }
}
