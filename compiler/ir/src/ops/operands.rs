//! What each op reads and writes, and where each terminator leads.

use ingot_abi::operations::Effects;
use smallvec::{SmallVec, smallvec};

use super::{Block, BlockId, Op, Operand, Reg, Terminator};

impl Operand {
    pub fn register(self) -> Option<Reg> {
        match self {
            Self::Reg(register) => Some(register),
            Self::Constant(_) => None,
        }
    }
}

impl Op {
    /// What the op reads, in order.
    pub fn operands(&self) -> SmallVec<[Operand; 4]> {
        match self {
            Self::Catch { .. } | Self::LoadSlot { .. } | Self::GetGlobal { .. } | Self::OpenObject { .. } => {
                smallvec![]
            }
            Self::LoadCapture { .. } => smallvec![Reg::CALLEE.into()],
            Self::Move { src: value, .. }
            | Self::CheckInitialized { value, .. }
            | Self::StoreSlot { value, .. }
            | Self::NewBinding { value, .. }
            | Self::GetProperty { object: value, .. }
            | Self::Iterate { iterable: value, .. } => smallvec![*value],
            Self::Annotate { value: register, .. }
            | Self::LoadBinding { binding: register, .. }
            | Self::FinishObject { object: register, .. } => smallvec![(*register).into()],
            Self::StoreBinding { binding, value } => smallvec![(*binding).into(), *value],
            Self::SetProperty { object, value, .. } | Self::DefineProperty { object, value, .. } => {
                smallvec![*object, *value]
            }
            Self::Runtime { args: list, .. }
            | Self::NewClosure { captures: list, .. }
            | Self::NewArray { elements: list, .. } => list.iter().copied().collect(),
            Self::NewObject { properties, .. } => properties.iter().map(|&(_, value)| value).collect(),
            Self::Call { callee, this: second, args, .. }
            | Self::Construct { callee, new_target: second, args, .. } => {
                [*callee, *second].into_iter().chain(args.iter().copied()).collect()
            }
            Self::IterateElement { source, state, .. } => smallvec![(*source).into(), (*state).into()],
        }
    }

    /// The operands that may be constants.
    pub fn operands_mut(&mut self) -> SmallVec<[&mut Operand; 4]> {
        match self {
            Self::Move { src: value, .. }
            | Self::CheckInitialized { value, .. }
            | Self::StoreSlot { value, .. }
            | Self::NewBinding { value, .. }
            | Self::StoreBinding { value, .. }
            | Self::GetProperty { object: value, .. }
            | Self::Iterate { iterable: value, .. } => smallvec![value],
            Self::SetProperty { object, value, .. } | Self::DefineProperty { object, value, .. } => {
                smallvec![object, value]
            }
            Self::Runtime { args: list, .. }
            | Self::NewClosure { captures: list, .. }
            | Self::NewArray { elements: list, .. } => list.iter_mut().collect(),
            Self::NewObject { properties, .. } => properties.iter_mut().map(|(_, value)| value).collect(),
            Self::Call { callee, this: second, args, .. }
            | Self::Construct { callee, new_target: second, args, .. } => {
                [callee, second].into_iter().chain(args).collect()
            }
            _ => smallvec![],
        }
    }

    /// The register that gets the op's result.
    pub fn result(&self) -> Option<Reg> {
        match *self {
            Self::Runtime { dst, .. } => dst,
            Self::Move { dst, .. }
            | Self::Catch { dst }
            | Self::LoadSlot { dst, .. }
            | Self::LoadCapture { dst, .. }
            | Self::NewBinding { dst, .. }
            | Self::LoadBinding { dst, .. }
            | Self::GetGlobal { dst, .. }
            | Self::GetProperty { dst, .. }
            | Self::NewClosure { dst, .. }
            | Self::NewArray { dst, .. }
            | Self::NewObject { dst, .. }
            | Self::OpenObject { dst, .. }
            | Self::Call { dst, .. }
            | Self::Construct { dst, .. }
            | Self::Iterate { source: dst, .. }
            | Self::IterateElement { dst, .. } => Some(dst),
            Self::CheckInitialized { .. }
            | Self::Annotate { .. }
            | Self::StoreSlot { .. }
            | Self::StoreBinding { .. }
            | Self::SetProperty { .. }
            | Self::DefineProperty { .. }
            | Self::FinishObject { .. } => None,
        }
    }

    /// Every register that the op writes.
    pub fn written(&self) -> impl Iterator<Item = Reg> + use<> {
        let state = match *self {
            Self::Iterate { state, .. } | Self::IterateElement { state, .. } => Some(state),
            _ => None,
        };
        self.result().into_iter().chain(state)
    }

    pub fn may_throw(&self) -> bool {
        match self {
            Self::Runtime { op, .. } => op.row().effects.contains(Effects::THROWS),
            Self::CheckInitialized { .. }
            | Self::GetGlobal { .. }
            | Self::GetProperty { .. }
            | Self::SetProperty { .. }
            | Self::DefineProperty { .. }
            | Self::Call { .. }
            | Self::Construct { .. }
            | Self::Iterate { .. }
            | Self::IterateElement { .. } => true,
            _ => false,
        }
    }
}

impl Terminator {
    pub fn operands(&self) -> SmallVec<[Operand; 2]> {
        match *self {
            Self::Jump(_) => smallvec![],
            Self::Branch { value, .. } | Self::Return(value) | Self::Throw(value) | Self::Suspend { value, .. } => {
                smallvec![value]
            }
            Self::IterateNext { source, state, .. } => smallvec![source.into(), state.into()],
        }
    }

    /// The blocks that can follow, apart from the handler.
    pub fn successors(&self) -> SmallVec<[BlockId; 2]> {
        match *self {
            Self::Jump(target) | Self::Suspend { resume: target, .. } => smallvec![target],
            Self::Branch { then: first, otherwise: second, .. }
            | Self::IterateNext { body: first, done: second, .. } => {
                smallvec![first, second]
            }
            Self::Return(_) | Self::Throw(_) => smallvec![],
        }
    }

    pub fn may_throw(&self) -> bool {
        matches!(self, Self::Throw(_) | Self::IterateNext { .. })
    }
}

impl Block {
    /// The blocks that can follow, the handler included.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> + use<> {
        self.terminator.item.successors().into_iter().chain(self.handler)
    }
}
