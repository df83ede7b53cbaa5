//! The instructions of the backtracking machine, which the interpreter runs and the compiler turns into native code.
//!
//! Each instruction that can fail names where to go if it does, and leaves the position as it was. A choice keeps
//! what it needs to be resumed in registers of its own. The stack is only for loops that can be backtracked into:
//! each iteration pushes the registers of the one before.
//!
//! Registers `2n` and `2n + 1` hold the bounds of group `n`, and scratch registers follow. None has a value at the
//! start. Instead, whatever matches writes all the groups inside it, so failure never has to undo a capture.

use std::ops::Range;

use crate::Width;
use crate::analysis::Lookahead;
pub use crate::class::Class;
use crate::tree::Assertion;

/// The index of an instruction.
pub type Label = u32;
pub type Register = u32;

/// The end of a group that has not matched. Its start means nothing.
pub const UNSET: u32 = u32::MAX;

#[derive(Debug)]
pub struct Program {
    pub width: Width,
    /// What a match may start with.
    pub first: Lookahead,
    pub code: Vec<Inst>,
    pub literals: Vec<MaskedUnit>,
    pub classes: Vec<Class>,
    pub guards: Vec<Lookahead>,
    pub switches: Vec<SwitchTable>,
    pub targets: Vec<Label>,
    pub loops: Vec<Loop>,
    /// For each backreference, the groups that it may mean.
    pub references: Vec<Vec<u32>>,
    pub first_scratch: Register,
    pub register_count: u32,
}

impl Program {
    /// A measure of the machine code that it makes, in which a simple instruction counts one.
    pub fn size(&self) -> usize {
        let size = |inst: &Inst| match *inst {
            Inst::Literal { length, .. } => 1 + length as usize / 8,
            Inst::Run { .. } | Inst::GiveBack { .. } | Inst::BackReference { .. } => 4,
            Inst::Switch { table, .. } => self.switches[table as usize].count as usize,
            Inst::Clear { start, end } => (end - start) as usize / 4,
            Inst::Iterate { repeat, .. } | Inst::Retreat { repeat } => 2 + self.loops[repeat as usize].frame_size(),
            Inst::Jump(_) | Inst::Save(_) | Inst::Restore(_) | Inst::Reset(_) => 0,
            _ => 1,
        };
        let tables = self.classes.iter().map(|class| class.set.ranges().len() / 16);
        self.code.iter().map(size).chain(tables).sum()
    }
}

/// Operands named `class`, `guard`, `table`, `targets`, `repeat` and `reference` index the tables of the [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Inst {
    Unit {
        unit: u16,
        fail: Label,
    },
    /// Consumes a range of [`Program::literals`].
    Literal {
        start: u32,
        length: u32,
        fail: Label,
    },
    Class {
        class: u32,
        fail: Label,
    },
    ClassBackward {
        class: u32,
        fail: Label,
    },
    /// Consumes as many members as it can, from `min` to `max`. It stores its start plus `min` in `state`, and its
    /// end in the next register.
    Run {
        class: u32,
        min: u32,
        max: u32,
        state: Register,
        fail: Label,
    },
    /// Moves the end of a `Run` back to where `guard` admits the text and goes to `then`, if there is such a place.
    GiveBack {
        state: Register,
        guard: u32,
        reads_pairs: bool,
        then: Label,
    },
    /// Fails unless `guard` admits the text.
    Guard {
        guard: u32,
        fail: Label,
    },
    /// Goes to the target that `table` has for the next unit, counting from `targets`.
    Switch {
        table: u32,
        targets: u32,
    },
    Assert {
        assertion: Assertion,
        fail: Label,
    },
    BackReference {
        reference: u32,
        how: Comparison,
        fail: Label,
    },
    Jump(Label),
    /// Stores the position.
    Save(Register),
    /// Goes back to a stored position.
    Restore(Register),
    /// Unsets the groups `start..end`.
    Clear {
        start: u32,
        end: u32,
    },
    /// Notes which alternative has matched, and goes to `then`.
    Choose {
        register: Register,
        choice: u32,
        then: Label,
    },
    /// Backtracks into the alternative that `Choose` noted, by going to that one of `count` targets.
    Resume {
        register: Register,
        targets: u32,
        count: u32,
    },
    /// Sets a loop's count to zero.
    Reset(Register),
    /// Goes to `then` if a loop's count is less than `bound`.
    Below {
        count: Register,
        bound: u32,
        then: Label,
    },
    /// Unless the loop is at its maximum or its guard does not admit the text: pushes its frame, counts an iteration,
    /// marks the position and goes to `then`.
    Iterate {
        repeat: u32,
        then: Label,
    },
    /// Undoes `Iterate`, and returns to its position.
    Retreat {
        repeat: u32,
    },
    /// Fails if an iteration past the minimum has consumed nothing.
    RequireProgress {
        repeat: u32,
        fail: Label,
    },
    /// Stores the height of the stack.
    SaveHeight(Register),
    /// Drops the frames that were pushed since `SaveHeight`.
    RestoreHeight(Register),
    Match,
    Fail,
}

impl Inst {
    /// Where it may go other than to the next instruction, unless that is among [`Program::targets`].
    pub(crate) fn label_mut(&mut self) -> Option<&mut Label> {
        match self {
            Self::Unit { fail, .. }
            | Self::Literal { fail, .. }
            | Self::Class { fail, .. }
            | Self::ClassBackward { fail, .. }
            | Self::Run { fail, .. }
            | Self::Guard { fail, .. }
            | Self::Assert { fail, .. }
            | Self::BackReference { fail, .. }
            | Self::RequireProgress { fail, .. } => Some(fail),
            Self::GiveBack { then, .. }
            | Self::Choose { then, .. }
            | Self::Below { then, .. }
            | Self::Iterate { then, .. }
            | Self::Jump(then) => Some(then),
            _ => None,
        }
    }

    /// Whether it may go on to the next instruction.
    pub(crate) fn falls_through(self) -> bool {
        use Inst::{Choose, Fail, Jump, Match, Resume, Switch};
        !matches!(self, Switch { .. } | Jump(_) | Choose { .. } | Resume { .. } | Match | Fail)
    }
}

/// One code unit, or two that differ in one bit, as the cases of a letter do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MaskedUnit {
    /// It has the bit of `mask`.
    pub unit: u16,
    pub mask: u16,
}

impl MaskedUnit {
    #[inline(always)]
    pub(crate) fn admits(self, unit: u32) -> bool {
        unit | u32::from(self.mask) == self.unit.into()
    }
}

/// The first alternative that may match, by what comes next in the text.
#[derive(Debug)]
pub struct SwitchTable {
    pub latin1: [u16; 256],
    pub wide: u16,
    pub end: u16,
    /// The number of targets.
    pub count: u32,
}

impl SwitchTable {
    #[inline(always)]
    pub(crate) fn choice<U: Copy + Into<u32>>(&self, text: &[U], at: usize) -> u32 {
        text.get(at).map_or(self.end, |&unit| *self.latin1.get(unit.into() as usize).unwrap_or(&self.wide)).into()
    }
}

/// A repetition of more than single characters.
#[derive(Clone, Debug)]
pub struct Loop {
    /// The number of iterations that have started. The next register is the mark.
    pub count: Register,
    pub min: u32,
    pub max: u32,
    pub guard: u32,
    /// The registers that make up a frame. Both ranges are empty if the loop needs no stack.
    pub scratch: Range<Register>,
    pub bounds: Range<Register>,
}

impl Loop {
    /// Where the latest iteration started.
    #[inline(always)]
    pub fn mark(&self) -> Register {
        self.count + 1
    }

    #[inline(always)]
    pub fn frame(&self) -> impl DoubleEndedIterator<Item = Register> + use<> {
        self.scratch.clone().chain(self.bounds.clone())
    }

    #[inline(always)]
    pub fn frame_size(&self) -> usize {
        self.scratch.len() + self.bounds.len()
    }
}

bitflags::bitflags! {
    /// How a backreference compares.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Comparison: u32 {
        const IGNORE_CASE = 1 << 0;
        const BACKWARD = 1 << 1;
        const UNICODE = 1 << 2;
    }
}
