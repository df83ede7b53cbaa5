//! Ops: a register IR with the whole of JavaScript's semantics.
//!
//! The general meaning of an op is one runtime operation. A baseline body and the `eval` interpreter
//! both follow ops one by one, over a frame as [`ingot_abi::frame`] describes it.
//!
//! An op reads all its operands before it writes a register, and writes none if it throws (but for the
//! state of an iteration). [`CALLEE`](Reg::CALLEE), [`THIS`](Reg::THIS) and
//! [`NEW_TARGET`](Reg::NEW_TARGET) are never written.

mod operands;
mod print;
mod program;
mod verify;

use cranelift_entity::{PrimaryMap, entity_impl};
use ingot_abi::Representation;
use ingot_abi::frame::{self, Signature, Suspension};
pub use ingot_abi::operations::RuntimeOp;

pub use self::program::{Contents, Position, Program, Slot, Source, SourceId, Strings};
pub use self::verify::verify;
pub use crate::entity::{FunctionId, PrivateId, SlotId, StaticShapeId, StringId};

macro_rules! handles {
    ($($(#[$meta:meta])* $name:ident = $prefix:literal;)*) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}
pub(crate) use handles;

handles! {
    BlockId = "b";
}

/// A word of the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u32);

impl Reg {
    pub const CALLEE: Self = Self(frame::CALLEE);
    pub const THIS: Self = Self(frame::THIS);
    pub const NEW_TARGET: Self = Self(frame::NEW_TARGET);

    pub const fn parameter(index: u32) -> Self {
        Self(frame::FIRST_PARAMETER + index)
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Undefined,
    Null,
    Hole,
    Boolean(bool),
    /// The bits of an `f64`.
    Number(u64),
    String(StringId),
    Private(PrivateId),
}

impl Constant {
    pub const fn number(value: f64) -> Self {
        Self::Number(if value.is_nan() { f64::NAN } else { value }.to_bits())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Reg(Reg),
    Constant(Constant),
}

impl Operand {
    pub const UNDEFINED: Self = Self::Constant(Constant::Undefined);
    pub const HOLE: Self = Self::Constant(Constant::Hole);
}

impl From<Reg> for Operand {
    fn from(register: Reg) -> Self {
        Self::Reg(register)
    }
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Self {
        Self::Constant(constant)
    }
}

/// A property key that the source spells out. A name is never an array index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Key {
    Name(StringId),
    Private(PrivateId),
}

impl From<Key> for Constant {
    fn from(key: Key) -> Self {
        match key {
            Key::Name(name) => Self::String(name),
            Key::Private(name) => Self::Private(name),
        }
    }
}

/// What a type annotation claims. It is evidence, never trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Annotation {
    Number,
    String,
    Boolean,
    /// An array or a tuple.
    Array,
    TypedArray(ingot_abi::shape::ScalarKind),
}

/// One step of a function. A field named `text` is source text for an error message. Fields named
/// `shape` and `kind` are the optimizer's to choose: the front end leaves them `None`.
#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Op {
    Move {
        dst: Reg,
        src: Operand,
    },
    /// An operation whose parameters are all values. A final `Values` takes the remaining `args`.
    Runtime {
        dst: Option<Reg>,
        op: RuntimeOp,
        args: Vec<Operand>,
    },
    /// Takes the pending exception. It is the first op of each handler, and occurs nowhere else.
    Catch {
        dst: Reg,
    },
    /// Throws if `value` is the hole.
    CheckInitialized {
        value: Operand,
        name: StringId,
    },
    /// Does nothing. It follows the definition of an annotated parameter or variable, or a cast.
    Annotate {
        value: Reg,
        annotation: Annotation,
    },

    /// Unless the slot is sure to be initialised, the next op checks `dst`, or the terminator tests it for the hole.
    LoadSlot {
        dst: Reg,
        slot: SlotId,
    },
    StoreSlot {
        slot: SlotId,
        value: Operand,
    },
    /// Reads a capture of the running closure: a copied value, or a binding.
    LoadCapture {
        dst: Reg,
        index: u32,
    },
    NewBinding {
        dst: Reg,
        value: Operand,
    },
    LoadBinding {
        dst: Reg,
        binding: Reg,
    },
    StoreBinding {
        binding: Reg,
        value: Operand,
    },
    /// `optional` is for `typeof`, where a missing global is `undefined`.
    GetGlobal {
        dst: Reg,
        name: StringId,
        optional: bool,
    },

    GetProperty {
        dst: Reg,
        object: Operand,
        key: Key,
    },
    SetProperty {
        object: Operand,
        key: Key,
        value: Operand,
        strict: bool,
    },
    /// Defines a field of a class, or a property of an open literal.
    DefineProperty {
        object: Operand,
        key: Key,
        value: Operand,
    },

    NewClosure {
        dst: Reg,
        function: FunctionId,
        captures: Vec<Operand>,
    },
    /// An element may be the hole. A literal with a spread appends the rest.
    NewArray {
        dst: Reg,
        elements: Vec<Operand>,
        kind: Option<Representation>,
    },
    /// A literal that is nothing but distinct names with values.
    NewObject {
        dst: Reg,
        properties: Vec<(StringId, Operand)>,
        shape: Option<StaticShapeId>,
    },
    /// Starts any other literal, or the rest of a pattern. Until its `FinishObject`, `dst` is not
    /// written again, and the object is only added to or captured as a home object.
    OpenObject {
        dst: Reg,
        shape: Option<StaticShapeId>,
    },
    FinishObject {
        object: Reg,
        shape: Option<StaticShapeId>,
    },

    Call {
        dst: Reg,
        callee: Operand,
        this: Operand,
        args: Vec<Operand>,
        text: StringId,
    },
    /// `new`, where `new_target` is `callee`, or `super(...)`.
    Construct {
        dst: Reg,
        callee: Operand,
        new_target: Operand,
        args: Vec<Operand>,
        text: StringId,
    },

    /// Starts an iteration, which `source` and `state` then hold. `iterate_close` ends it early.
    Iterate {
        source: Reg,
        state: Reg,
        iterable: Operand,
        text: StringId,
    },
    /// The value at `position` of an array pattern: the next one, or `undefined` if there is none.
    IterateElement {
        dst: Reg,
        source: Reg,
        state: Reg,
        position: u32,
    },
}

/// What a branch asks of its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Truthy,
    Nullish,
    Undefined,
    Hole,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub enum Terminator {
    Jump(BlockId),
    Branch {
        test: Test,
        value: Operand,
        then: BlockId,
        otherwise: BlockId,
    },
    /// Goes to `body` with the next value in `dst`, or to `done`.
    IterateNext {
        dst: Reg,
        source: Reg,
        state: Reg,
        body: BlockId,
        done: BlockId,
    },
    /// A derived constructor returns the finished object, having made the checks itself.
    Return(Operand),
    Throw(Operand),
    /// Suspends a coroutine. It goes on at `resume`, which has no other predecessor, with the sent
    /// value and the mode in their registers. The resume point is that block's number.
    Suspend {
        why: Suspension,
        value: Operand,
        resume: BlockId,
    },
}

/// An op or a terminator, with the place in the source that it stands for.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Located<T> {
    pub item: T,
    /// A byte offset into the function's source file.
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Block {
    pub ops: Vec<Located<Op>>,
    pub terminator: Located<Terminator>,
    /// Where an exception in this block goes. Only exceptions enter a handler.
    pub handler: Option<BlockId>,
}

/// A function. It starts at the first block, which has no predecessor; the others may come in any
/// order and be unreachable. Every loop has one entry.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: StringId,
    /// What a stack trace calls it, if that is more than its name.
    pub label: Option<Box<str>>,
    pub signature: Signature,
    /// The `length` property.
    pub length: u32,
    /// The size of the frame, at least `signature.first_local()`.
    pub registers: u32,
    pub captures: u32,
    /// The capture that holds the home object, directly or in a binding.
    pub home_capture: Option<u32>,
    pub blocks: PrimaryMap<BlockId, Block>,
    pub source: SourceId,
    /// The bytes of the source that `toString` gives.
    pub span: std::ops::Range<u32>,
    /// Whether the function is the top level of a module or script, or otherwise runs at most once.
    pub runs_once: bool,
    /// The shape of its instances, for a constructor.
    pub instance: Option<StaticShapeId>,
}

impl Function {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn new_register(&mut self) -> Reg {
        self.registers += 1;
        Reg(self.registers - 1)
    }
}
