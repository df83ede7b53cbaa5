//! SSA: the form of optimised bodies.
//!
//! Values are unboxed where they can be, and memory is read and written in the open. What a body
//! cannot do, it leaves to the baseline body through a [`State`]: when a guard fails, and when an
//! exception has a handler.
//!
//! Two kinds of value belong to no block. Constants are usable anywhere. A *deferred* value is one that
//! only states need, directly or through other deferred values: each exit computes it for itself, and
//! if it is an allocation, the runtime rebuilds the cell.

mod opcode;
mod verify;

use std::hash::{Hash, Hasher};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use foldhash::HashMap;
use ingot_abi::Representation;
use smallvec::{SmallVec, smallvec};

pub use self::opcode::{
    Allocation, Arithmetic, Comparison, Effects, FloatOp, IntegerOp, Location, Member, Opcode, Static, UnaryOp, Width,
};
pub use self::verify::verify;
use crate::graph::Graph;
use crate::ops::{BlockId, Constant, FunctionId, Reg, handles};

handles! {
    /// An instruction, and the value that it defines.
    Value = "v";
    Block = "block";
    StateId = "state";
    /// A call that has been inlined.
    InlinedCall = "inlined";
}

/// How a value is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rep {
    /// A JavaScript value, or a pointer to a cell.
    Tagged,
    /// An `i64`. One that stands for a number is within `INTEGER_LIMIT`; others are addresses or bits.
    Integer,
    Float,
    Boolean,
    /// No value.
    Nothing,
}

impl From<Representation> for Rep {
    fn from(representation: Representation) -> Self {
        match representation {
            Representation::Integer => Self::Integer,
            Representation::Float => Self::Float,
            Representation::Tagged => Self::Tagged,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub opcode: Opcode,
    pub args: SmallVec<[Value; 2]>,
    pub rep: Rep,
    /// For a guard, where to go on when it fails. For a call, where to go on after it: needed only if
    /// a frame has a handler, or the result is unboxed.
    pub state: Option<StateId>,
}

/// The place before an op, or before the terminator, of a block of ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Point {
    pub block: BlockId,
    pub index: u32,
}

impl Point {
    pub fn start(block: BlockId) -> Self {
        Self { block, index: 0 }
    }

    pub fn next(self) -> Self {
        Self { index: self.index + 1, ..self }
    }
}

/// The op that an instruction was made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub function: FunctionId,
    pub point: Point,
    /// `None` in the body's own function.
    pub caller: Option<InlinedCall>,
}

/// The baseline frames that stand for a place in an optimised body, outermost first.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct State {
    pub frames: Vec<Frame>,
}

/// See [`ingot_abi::exit::Frame`].
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Frame {
    pub function: FunctionId,
    pub point: Point,
    pub registers: Vec<(Reg, Value)>,
    pub result: Option<Reg>,
    pub handler: Option<BlockId>,
    pub constructing: bool,
}

impl State {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.frames.iter().flat_map(|frame| frame.registers.iter().map(|&(_, value)| value))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.frames.iter_mut().flat_map(|frame| frame.registers.iter_mut().map(|(_, value)| value))
    }

    pub fn has_handler(&self) -> bool {
        self.frames.iter().any(|frame| frame.handler.is_some())
    }
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Terminator {
    /// The only edge that carries arguments, and the only one into a block with several predecessors.
    Jump(Block, Vec<Value>),
    Branch {
        condition: Value,
        then: Block,
        otherwise: Block,
    },
    Switch {
        value: Value,
        cases: Vec<(i64, Block)>,
        default: Block,
    },
    Return(Value),
    /// A guard that always fails.
    Exit(StateId),
    /// Hands the frame back to the baseline body, as planned: the end of a loop body.
    Leave(StateId),
    /// An exception is pending. There is a state if a frame has a handler.
    Unwind(Option<StateId>),
    /// Resumes a coroutine in its baseline body, at the resume point that this body was given.
    Decline,
    Unreachable,
}

impl Terminator {
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match self {
            Self::Jump(target, _) => smallvec![*target],
            Self::Branch { then, otherwise, .. } => smallvec![*then, *otherwise],
            Self::Switch { cases, default, .. } => {
                let mut targets: SmallVec<_> = cases.iter().map(|&(_, target)| target).chain([*default]).collect();
                targets.sort_unstable();
                targets.dedup();
                targets
            }
            _ => smallvec![],
        }
    }

    pub fn args(&self) -> &[Value] {
        match self {
            Self::Jump(_, args) => args,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } | Self::Return(value) => {
                std::slice::from_ref(value)
            }
            _ => &[],
        }
    }

    pub fn args_mut(&mut self) -> &mut [Value] {
        match self {
            Self::Jump(_, args) => args,
            Self::Branch { condition: value, .. } | Self::Switch { value, .. } | Self::Return(value) => {
                std::slice::from_mut(value)
            }
            _ => &mut [],
        }
    }

    pub fn state(&self) -> Option<StateId> {
        match *self {
            Self::Exit(state) | Self::Leave(state) => Some(state),
            Self::Unwind(state) => state,
            _ => None,
        }
    }

    pub fn state_mut(&mut self) -> Option<&mut StateId> {
        match self {
            Self::Exit(state) | Self::Leave(state) => Some(state),
            Self::Unwind(state) => state.as_mut(),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Hash)]
pub struct BlockData {
    pub parameters: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    /// Whether the block is expected to run rarely.
    pub cold: bool,
}

/// How a body is entered, which decides the parameters of its first block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Entry {
    /// Called with the parameters of the function's [`Convention`](crate::Convention).
    Direct,
    /// Given the address of a frame and a resume point.
    Coroutine,
    /// Given the address of the frame of a baseline body that has reached this loop header.
    Loop(BlockId),
}

/// How much build time a body is worth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effort {
    /// It exists only since all functions are to be optimised, or is one of thousands of tiny ones. It is built in
    /// full, but LLVM is quick about it.
    Forced,
    /// It stays about as large as its own ops, and LLVM only selects instructions and allocates registers.
    Frugal,
    Full,
}

#[derive(Clone, Debug)]
pub struct Body {
    pub function: FunctionId,
    pub effort: Effort,
    pub entry: Entry,
    pub insts: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub states: PrimaryMap<StateId, State>,
    /// Every instruction that can make an error has one, for its stack trace.
    pub origins: SecondaryMap<Value, Option<Origin>>,
    pub inlined_calls: PrimaryMap<InlinedCall, Origin>,
    constants: HashMap<Opcode, Value>,
}

impl Hash for Body {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { function, effort, entry, insts, blocks, states, origins, inlined_calls, constants: _ } = self;
        (function, effort, entry, insts, blocks, states, inlined_calls).hash(state);
        insts.keys().for_each(|value| origins[value].hash(state));
    }
}

impl Body {
    pub const ENTRY: Block = Block(0);

    /// Whether a tagged value can point at a young cell.
    pub fn may_be_young(&self, value: Value) -> bool {
        !self.opcode(value).is_constant() && !matches!(self.opcode(value), Opcode::Box | Opcode::BoxCompact)
    }

    /// The instructions and terminators in the blocks that can be reached.
    pub fn size(&self) -> usize {
        self.order().iter().map(|&block| self.blocks[block].insts.len() + 1).sum()
    }

    pub fn new(function: FunctionId, entry: Entry, effort: Effort) -> Self {
        let (insts, blocks, states) = (PrimaryMap::new(), PrimaryMap::new(), PrimaryMap::new());
        let (origins, inlined_calls, constants) = Default::default();
        let mut body = Self { function, effort, entry, insts, blocks, states, origins, inlined_calls, constants };
        body.new_block(false);
        body
    }

    pub fn new_block(&mut self, cold: bool) -> Block {
        self.blocks.push(BlockData {
            parameters: Vec::new(),
            insts: Vec::new(),
            terminator: Terminator::Unreachable,
            cold,
        })
    }

    pub fn new_parameter(&mut self, block: Block, rep: Rep) -> Value {
        let value = self.new_inst(Opcode::Parameter, &[], rep);
        self.blocks[block].parameters.push(value);
        value
    }

    /// Makes an instruction that is in no block yet.
    pub fn new_inst(&mut self, opcode: Opcode, args: &[Value], rep: Rep) -> Value {
        self.insts.push(Inst { opcode, args: args.into(), rep, state: None })
    }

    fn intern(&mut self, opcode: Opcode, rep: Rep) -> Value {
        if let Some(&value) = self.constants.get(&opcode) {
            return value;
        }
        let value = self.new_inst(opcode.clone(), &[], rep);
        self.constants.insert(opcode, value);
        value
    }

    pub fn tagged(&mut self, constant: Constant) -> Value {
        self.intern(Opcode::Tagged(constant), Rep::Tagged)
    }

    pub fn integer(&mut self, integer: i64) -> Value {
        self.intern(Opcode::Integer(integer), Rep::Integer)
    }

    pub fn float(&mut self, number: f64) -> Value {
        self.intern(Opcode::Float(number.to_bits()), Rep::Float)
    }

    pub fn boolean(&mut self, boolean: bool) -> Value {
        self.intern(Opcode::Boolean(boolean), Rep::Boolean)
    }

    pub fn address(&mut self, target: Static) -> Value {
        let rep = if target == Static::EmptyStore { Rep::Tagged } else { Rep::Integer };
        self.intern(Opcode::Address(target), rep)
    }

    pub fn opcode(&self, value: Value) -> &Opcode {
        &self.insts[value].opcode
    }

    pub fn rep(&self, value: Value) -> Rep {
        self.insts[value].rep
    }

    pub fn as_integer(&self, value: Value) -> Option<i64> {
        if let Opcode::Integer(integer) = *self.opcode(value) { Some(integer) } else { None }
    }

    pub fn as_float(&self, value: Value) -> Option<f64> {
        if let Opcode::Float(bits) = *self.opcode(value) { Some(f64::from_bits(bits)) } else { None }
    }

    pub fn as_boolean(&self, value: Value) -> Option<bool> {
        if let Opcode::Boolean(boolean) = *self.opcode(value) { Some(boolean) } else { None }
    }

    pub fn as_tagged(&self, value: Value) -> Option<Constant> {
        if let Opcode::Tagged(constant) = *self.opcode(value) { Some(constant) } else { None }
    }

    pub fn as_allocation(&self, value: Value) -> Option<Allocation> {
        if let Opcode::Allocate(allocation) = *self.opcode(value) { Some(allocation) } else { None }
    }

    /// The blocks that can be reached, in reverse postorder.
    pub fn order(&self) -> Vec<Block> {
        crate::graph::order(Self::ENTRY, |block| self.blocks[block].terminator.successors())
    }

    pub fn graph(&self) -> Graph<Block> {
        Graph::new(Self::ENTRY, |block| self.blocks[block].terminator.successors())
    }

    /// `origin` and the inlined calls that lead to it, innermost first.
    pub fn call_chain(&self, origin: Origin) -> impl Iterator<Item = Origin> {
        std::iter::successors(Some(origin), |origin| Some(self.inlined_calls[origin.caller?]))
    }

    /// The states that a block refers to, each time that it does.
    pub fn states_of(&self, block: Block) -> impl Iterator<Item = StateId> {
        let data = &self.blocks[block];
        data.insts.iter().filter_map(|&value| self.insts[value].state).chain(data.terminator.state())
    }
}
