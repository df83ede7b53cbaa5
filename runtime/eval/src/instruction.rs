//! The form in which a function is interpreted: one flat list, with all that its ops name looked up.

use std::cell::Cell;

use ingot_abi::program::PropertyCache;
use ingot_core::prelude::*;
use ingot_ir::ops::{FunctionId, Reg};

use crate::operations::Operation;

/// A register, or if negative a constant, counted back from the end of [`Body::constants`].
#[derive(Clone, Copy)]
pub struct Source(pub i32);

/// A range of [`Body::lists`].
#[derive(Clone, Copy)]
pub struct Sources {
    pub start: u32,
    pub end: u32,
}

/// The index of an instruction.
pub type Target = u32;

#[derive(Clone, Copy)]
pub struct Fork {
    pub then: Target,
    pub otherwise: Target,
}

#[derive(Clone, Copy)]
pub struct Unary {
    pub dst: Reg,
    pub value: Source,
}

#[derive(Clone, Copy)]
pub struct Binary {
    pub dst: Reg,
    pub lhs: Source,
    pub rhs: Source,
}

/// A named property, and what its site remembers.
#[derive(Clone, Copy)]
pub struct Site {
    pub object: Source,
    pub key: Source,
    pub cache: &'static PropertyCache,
}

/// Each means what the op or the runtime operation of that name means.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Instruction {
    Move(Unary),
    Not(Unary),
    TypeOf(Unary),
    ToNumeric(Unary),
    Increment(Unary),
    Decrement(Unary),
    Add(Binary),
    Subtract(Binary),
    Multiply(Binary),
    Remainder(Binary),
    BitAnd(Binary),
    BitOr(Binary),
    GetElement(Binary),
    // A comparison has a fork if a branch on its result follows it.
    Less(Binary, Option<Fork>),
    LessEqual(Binary, Option<Fork>),
    Greater(Binary, Option<Fork>),
    GreaterEqual(Binary, Option<Fork>),
    LooseEqual(Binary, Option<Fork>),
    StrictEqual(Binary, Option<Fork>),
    /// An equality whose operands are equal only if their bits are.
    Same(Binary, Option<Fork>),
    /// A `TypeOf`, then a `Same` of its result and `name`, then a branch.
    IfType {
        test: Unary,
        name: Source,
        dst: Reg,
        fork: Fork,
    },
    Runtime {
        dst: Option<Reg>,
        operation: Operation,
        args: Sources,
    },

    Catch {
        dst: Reg,
    },
    CheckInitialized {
        value: Source,
        name: Source,
    },
    LoadSlot {
        dst: Reg,
        slot: &'static Cell<Value>,
    },
    StoreSlot {
        value: Source,
        slot: &'static Cell<Value>,
    },
    LoadCapture {
        dst: Reg,
        index: u32,
    },
    LoadBinding {
        dst: Reg,
        binding: Reg,
    },
    StoreBinding {
        binding: Reg,
        value: Source,
    },
    GetGlobal {
        optional: bool,
        dst: Reg,
        name: Source,
        cache: &'static PropertyCache,
    },
    GetProperty {
        dst: Reg,
        site: Site,
    },
    SetProperty {
        strict: bool,
        value: Source,
        site: Site,
    },
    DefineProperty {
        value: Source,
        site: Site,
    },

    NewClosure {
        dst: Reg,
        function: FunctionId,
        captures: Sources,
    },
    NewArray {
        dst: Reg,
        elements: Sources,
    },
    NewObject {
        dst: Reg,
        keys: Sources,
        values: Sources,
    },
    /// An object without a static shape, with a range of [`Body::fields`].
    BuildObject {
        dst: Reg,
        start: u32,
        end: u32,
    },
    OpenObject {
        dst: Reg,
    },
    Call {
        dst: Reg,
        callee: Source,
        this: Source,
        text: Source,
        args: Sources,
    },
    Iterate {
        source: Reg,
        state: Reg,
        iterable: Source,
        text: Source,
    },
    IterateElement {
        dst: Reg,
        source: Reg,
        state: Reg,
    },

    Jump(Target),
    IfTruthy(Source, Fork),
    IfNullish(Source, Fork),
    IfUndefined(Source, Fork),
    IfHole(Source, Fork),
    IterateNext {
        dst: Reg,
        source: Reg,
        state: Reg,
        fork: Fork,
    },
    Return(Source),
    Throw(Source),
}

impl Instruction {
    /// The place for a fork, if this compares into `register`.
    pub fn comparison_into(&mut self, register: Reg) -> Option<&mut Option<Fork>> {
        self.as_comparison().filter(|(dst, _)| *dst == register).map(|(_, fork)| fork)
    }

    fn as_comparison(&mut self) -> Option<(Reg, &mut Option<Fork>)> {
        match self {
            Self::Less(operands, fork)
            | Self::LessEqual(operands, fork)
            | Self::Greater(operands, fork)
            | Self::GreaterEqual(operands, fork)
            | Self::LooseEqual(operands, fork)
            | Self::StrictEqual(operands, fork)
            | Self::Same(operands, fork) => Some((operands.dst, fork)),
            _ => None,
        }
    }

    pub fn retarget(&mut self, map: impl Fn(Target) -> Target) {
        let fork = match self {
            Self::Jump(target) => return *target = map(*target),
            Self::IfTruthy(_, fork)
            | Self::IfNullish(_, fork)
            | Self::IfUndefined(_, fork)
            | Self::IfHole(_, fork)
            | Self::IfType { fork, .. }
            | Self::IterateNext { fork, .. } => Some(fork),
            _ => self.as_comparison().and_then(|(_, fork)| fork.as_mut()),
        };
        if let Some(fork) = fork {
            *fork = Fork { then: map(fork.then), otherwise: map(fork.otherwise) };
        }
    }
}

/// A translated function. Each register that it names is in the function's frame, and each constant in `constants`.
/// Each target is an instruction, and the last instruction has no next.
pub struct Body {
    pub instructions: Box<[Instruction]>,
    pub lists: Box<[Source]>,
    /// The properties of literals. The `object` of each is its value.
    pub fields: Box<[Site]>,
    /// Roots.
    pub constants: Box<[Cell<Value>]>,
    /// Where each block starts, in ascending order.
    pub starts: Box<[Target]>,
}
