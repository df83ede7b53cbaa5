//! Reading the optimizer's decisions off the optimised bodies, by the origins of their instructions.

use std::collections::{BTreeMap, BTreeSet};

use ingot_abi::operations::{Effects, RuntimeOp};
use ingot_ir::Unit;
use ingot_ir::ops::{FunctionId, Op, Program, SourceId};
use ingot_ir::ssa::{Allocation, Body, Entry, Opcode, Origin, Point};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Optimised,
    Baseline,
    InlinedCall,
    Inline,
    Outlined,
    Removed,
    Generic,
}

impl Kind {
    pub const ALL: [Self; 7] = [
        Self::Optimised,
        Self::Baseline,
        Self::InlinedCall,
        Self::Inline,
        Self::Outlined,
        Self::Removed,
        Self::Generic,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Optimised => "optimised",
            Self::Baseline => "baseline",
            Self::InlinedCall => "inlined call",
            Self::Inline => "inline allocation",
            Self::Outlined => "outlined allocation",
            Self::Removed => "removed allocation",
            Self::Generic => "generic",
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Note {
    pub source: SourceId,
    pub offset: u32,
    pub kind: Kind,
    pub text: String,
}

struct Notes<'a> {
    program: &'a Program,
    all: BTreeSet<Note>,
    /// The ops that some optimised body has an instruction for.
    covered: BTreeSet<(FunctionId, Point)>,
}

/// In the order of the sources.
pub fn collect(unit: &Unit) -> Vec<Note> {
    let mut notes = Notes { program: &unit.program, all: BTreeSet::new(), covered: BTreeSet::new() };
    unit.bodies.iter().for_each(|body| notes.body(body));
    let mut entries = BTreeMap::<_, Vec<_>>::new();
    unit.bodies.iter().for_each(|body| entries.entry(body.function).or_default().push(body.entry));
    for id in unit.program.functions.keys() {
        notes.function(id, entries.get(&id).map_or(&[], Vec::as_slice));
    }
    notes.all.into_iter().collect()
}

impl<'a> Notes<'a> {
    fn op(&self, function: FunctionId, point: Point) -> Option<&'a Op> {
        self.program.functions[function].blocks[point.block].ops.get(point.index as usize).map(|op| &op.item)
    }

    fn add(&mut self, function: FunctionId, point: Point, kind: Kind, text: impl Into<String>) {
        let (function, index) = (&self.program.functions[function], point.index as usize);
        let block = &function.blocks[point.block];
        let offset = block.ops.get(index).map_or(block.terminator.offset, |op| op.offset);
        self.all.insert(Note { source: function.source, offset, kind, text: text.into() });
    }

    fn function(&mut self, id: FunctionId, entries: &[Entry]) {
        let (function, title) = (&self.program.functions[id], self.program.title(id));
        let is_whole = entries.iter().any(|entry| !matches!(entry, Entry::Loop(_)));
        for entry in entries.iter().filter(|_| !is_whole) {
            if let Entry::Loop(header) = *entry {
                self.add(id, Point::start(header), Kind::Optimised, "this loop");
            }
        }
        if !function.span.is_empty() {
            let (kind, text) = match (is_whole, entries) {
                (true, _) => (Kind::Optimised, title),
                (false, []) => {
                    (Kind::Baseline, format!("{title}, which is not expected to be hot enough for the budget"))
                }
                (false, _) => (Kind::Baseline, format!("{title}, but for its loops")),
            };
            self.all.insert(Note { source: function.source, offset: function.span.start, kind, text });
        }
        for (block, data) in function.blocks.iter().filter(|_| !is_whole) {
            for (op, index) in data.ops.iter().zip(0..) {
                let point = Point { block, index };
                if let Some(what) = literal(&op.item).filter(|_| !self.covered.contains(&(id, point))) {
                    self.add(id, point, Kind::Outlined, format!("{what}, in baseline code"));
                }
            }
        }
    }

    fn body(&mut self, body: &Body) {
        let origins = || body.origins.iter().filter_map(|(value, origin)| Some((value, (*origin)?)));
        self.covered.extend(origins().map(|(_, origin)| (origin.function, origin.point)));
        let callees: BTreeMap<_, _> =
            origins().filter_map(|(_, origin)| Some((origin.caller?, origin.function))).collect();
        for (call, callee) in callees {
            let Origin { function, point, .. } = body.inlined_calls[call];
            self.add(function, point, Kind::InlinedCall, self.program.title(callee));
        }

        let mut allocating = BTreeSet::new();
        for block in body.order().into_iter().map(|block| &body.blocks[block]) {
            for (&value, origin) in block.insts.iter().filter_map(|value| Some((value, body.origins[*value]?))) {
                let Origin { function, point, caller } = origin;
                let opcode = body.opcode(value);
                let allocation = match *opcode {
                    Opcode::Allocate(allocation) => allocated(allocation).map(|what| (Kind::Inline, what.to_owned())),
                    Opcode::Runtime(op) => made_by(op).map(|what| (Kind::Outlined, what.to_owned())),
                    _ => None,
                };
                allocating.extend(allocation.is_some().then_some((function, point, caller)));
                // A rare path that is generic costs nothing.
                let generic = || {
                    why_generic(opcode, self.op(function, point))
                        .filter(|_| !block.cold)
                        .map(|why| (Kind::Generic, why))
                };
                if let Some((kind, text)) =
                    allocation.filter(|(kind, _)| *kind == Kind::Inline || !block.cold).or_else(generic)
                {
                    self.add(function, point, kind, text);
                }
            }
        }
        for (value, Origin { function, point, caller }) in origins() {
            if let Some(what) = body
                .as_allocation(value)
                .and_then(allocated)
                .filter(|_| !allocating.contains(&(function, point, caller)))
            {
                self.add(function, point, Kind::Removed, format!("{what} that does not escape"));
            }
        }
    }
}

fn literal(op: &Op) -> Option<&'static str> {
    match op {
        Op::NewObject { .. } | Op::OpenObject { .. } | Op::Construct { .. } => Some("an object"),
        Op::NewArray { .. } => Some("an array"),
        _ => None,
    }
}

/// `None` for a part of something else.
fn allocated(allocation: Allocation) -> Option<&'static str> {
    match allocation {
        Allocation::Object(_) => Some("an object"),
        Allocation::Array(_) => Some("an array"),
        Allocation::Closure(_) => Some("a closure"),
        Allocation::Binding => Some("a captured variable"),
        Allocation::Unfinished(_) | Allocation::Store(_) => None,
    }
}

fn made_by(op: RuntimeOp) -> Option<&'static str> {
    match op {
        RuntimeOp::ConstructLiteral => Some("an object, at a site that is not expected to be hot"),
        RuntimeOp::NewObject => Some("an object whose keys are not all known"),
        RuntimeOp::Construct | RuntimeOp::ConstructList => {
            Some("an object whose constructor is a builtin, unknown, or cannot be inlined")
        }
        RuntimeOp::NewArray | RuntimeOp::NewSizedArray => {
            Some("an array that is long, or of a length that is not known")
        }
        RuntimeOp::NewClosure => Some("a closure"),
        _ => None,
    }
}

fn why_generic(opcode: &Opcode, source: Option<&Op>) -> Option<String> {
    use RuntimeOp::*;
    let op = match *opcode {
        Opcode::CallGeneric(_) => Call,
        Opcode::Runtime(op) if op.row().effects.contains(Effects::CALLS_JS) => op,
        _ => return None,
    };
    let why = match op {
        Call if matches!(source, Some(Op::Call { .. })) => {
            "the callee is a builtin without an inline form, or is not one known function"
        }
        Call => "an accessor or a method that is not one known function",
        CallList => "the arguments are spread",
        GetProperty | SetProperty | DefineProperty => {
            "the receiver's shapes are unknown or too many, so a cache is asked"
        }
        GetElement | SetElement | DefineElement => "this is not known to be an index of one kind of array",
        GetGlobal | SetGlobal => "the global is not a builtin that the program leaves alone",
        Iterate | IterateEntry | IterateNext | IterateClose | AppendSpread => {
            "the iterable is not known to be an array, a typed array or a string"
        }
        CopyProperties => "the shape of what is spread is not known",
        InstanceOf => "the class, or the shapes of the value, are not known",
        Add | Subtract | Multiply | Divide | Remainder | Power | BitAnd | BitOr | BitXor | ShiftLeft | ShiftRight
        | ShiftRightUnsigned | Negate | BitNot | Increment | Decrement | Less | LessEqual | Greater | GreaterEqual
        | LooseEqual | ToNumber | ToNumeric => "the operands are not known to be numbers",
        ToText | ToKey => "the operand is not known to be a string or a number",
        _ => "it has no specialised form",
    };
    Some(format!("{}: {why}", op.row().name.replace('_', " ")))
}
