//! The abstract heap: one object for each place that makes objects, and cells for what they hold.

use cranelift_entity::entity_impl;
use indexmap::IndexMap;
use ingot_abi::Representation;
use ingot_abi::shape::ScalarKind;
use ingot_ir::ops::{Constant, FunctionId, Key};
use ingot_ir::ssa::Point;
use smallvec::SmallVec;

use super::natives::NativeId;
pub use super::types::ObjectId;
use super::types::Type;
use crate::prelude::Site;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(u32);
entity_impl!(CellId, "cell");

/// What an abstract object stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Literal(Site),
    /// What `new` makes when this function is `new.target`.
    Instance(FunctionId),
    Prototype(FunctionId),
    Closure(FunctionId),
    /// A getter or a setter, as the value of its property.
    Getter(FunctionId),
    Setter(FunctionId),
    /// The result of `Object.create`.
    Derived(Site),
    Array(Site),
    /// The rest parameter, or the list of arguments.
    Arguments(FunctionId),
    /// The `[key, value]` arrays that iterating at the site yields.
    Pair(Site),
    /// The arrays with these elements that a profile has seen.
    ObservedArray(Representation),
    TypedArray(ScalarKind),
    Map(Site),
    Set(Site),
    /// An iterator that a builtin returns.
    Iterator(Site),
    Generator(FunctionId),
    Promise(FunctionId),
    Binding(Site),
    Native(NativeId),
}

impl Origin {
    pub fn is_array(self) -> bool {
        matches!(self, Self::Array(_) | Self::Arguments(_) | Self::Pair(_) | Self::ObservedArray(_))
    }
}

pub struct Object {
    pub origin: Origin,
    pub fields: IndexMap<Key, Field, foldhash::fast::FixedState>,
    /// Elements, a map's values, what is yielded or bound, and properties with computed keys.
    pub contents: CellId,
    /// A map's keys; for an array, the elements whose position is unknown.
    pub keys: CellId,
    /// The elements of a short array literal, by position.
    pub positions: SmallVec<[CellId; 2]>,
    /// The prototype, as far as the program sets it.
    pub parent: CellId,
    /// Read by whoever depends on the list of fields.
    pub field_count: CellId,
    /// How an open literal is built, in order.
    pub steps: IndexMap<Point, Step>,
    /// Whether code that flow does not follow can reach it.
    pub escaped: bool,
    /// Whether its shape may change in ways that its fields do not tell.
    pub unstable: bool,
    pub growth: Growth,
}

bitflags::bitflags! {
    /// How an array comes by its elements.
    #[derive(Clone, Copy, Default)]
    pub struct Growth: u8 {
        /// A builtin gives it all that its length calls for.
        const FILLED = 1;
        const PUSHED = 2;
        /// It is stored to by index.
        const INDEXED = 4;
        /// It is given a length.
        const SIZED = 8;
    }
}

impl Growth {
    /// Whether a store by index is expected to add an element.
    pub fn appends(self) -> bool {
        self.contains(Self::PUSHED) || !self.contains(Self::FILLED)
    }

    /// Whether it is expected never to end in holes.
    pub fn is_dense(self) -> bool {
        !self.contains(Self::SIZED) || self.contains(Self::FILLED)
    }

    /// Whether stores by index may leave gaps, which turns the elements tagged.
    pub fn may_leave_gaps(self) -> bool {
        self.contains(Self::INDEXED) && !self.intersects(Self::FILLED | Self::PUSHED)
    }
}

#[derive(Clone, Copy)]
pub struct Field {
    pub cell: CellId,
    /// Whether every object has it from the start.
    pub initial: bool,
    /// Whether it is assigned later.
    pub assigned: bool,
    /// The constant that a literal gives it.
    pub tag: Option<Constant>,
    /// Whether it has been found neither here nor on a prototype.
    pub missing: bool,
}

#[derive(Clone, Copy)]
pub enum Step {
    Key(Key),
    Spread(Type),
    Other,
}

#[derive(Default)]
pub struct Cell {
    pub ty: Type,
    /// The functions to analyse again when the type grows.
    pub readers: SmallVec<[FunctionId; 2]>,
    /// The cells that get whatever this one does.
    pub forwards: SmallVec<[CellId; 1]>,
    /// Whether its objects escape.
    pub escapes: bool,
}
