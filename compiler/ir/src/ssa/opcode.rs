//! The instructions of SSA, and their effects.

use std::sync::Arc;

use ingot_abi::cells::{self, Array, Binding, Closure, Elements, Function, Store, TypedArray};
use ingot_abi::layout::Field;
use ingot_abi::operations::{self, RuntimeOp};
use ingot_abi::shape::ScalarKind;
use ingot_abi::{Header, Representation, ShapeId};

use crate::ops::{Constant, FunctionId, Key, SlotId, StaticShapeId, StringId};
use crate::{AssumptionId, CacheId, shape_id};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Opcode {
    /// A parameter of a block.
    Parameter,
    Tagged(Constant),
    Integer(i64),
    /// The bits of an `f64`.
    Float(u64),
    Boolean(bool),
    Address(Static),

    /// A guard: the exact result, which must be within `INTEGER_LIMIT`.
    Checked(Arithmetic),
    /// On integers; `And`, `Or` and `Xor` on booleans too.
    IntegerOp(IntegerOp),
    FloatOp(FloatOp),
    Unary(UnaryOp),
    /// Of two floats, or of two words. Tagged values compare by their bits.
    Compare(Comparison),
    /// Whether an integer is one of these, which are sorted.
    OneOf(Arc<[u32]>),
    /// What a table, sorted by its first column, has for an integer that is in it.
    LookUp(Arc<[(u32, u8)]>),
    /// `(condition, then, otherwise)`
    Select,
    /// `(integer, sign)`: the float that `integer` is, except that zero is `-0` if `sign` is negative.
    /// For any other `integer`, `sign` has its sign.
    WithSign,

    /// The tagged form of an integer, a float or a boolean. A float stays a double.
    Box,
    /// The tagged form of a float, which is a Smi if it can be.
    BoxCompact,
    /// A guard: a tagged value, or for an integer a float, in the representation of the result.
    Unbox,
    /// An integer as a slot of [`Unit::integer_slots`](crate::Unit::integer_slots) holds it.
    Pack,
    /// A guard: the integer in the word of such a slot.
    Unpack,
    IsPointer,
    IsNumber,
    IsSmi,
    /// The integer in a Smi. Of any other value, it is some int32.
    SmiValue,
    /// The float that a tagged value is, or NaN if it is no number.
    NumberValue,
    Truthy,
    /// `===` of two tagged values.
    StrictEqual,

    /// The runtime operation `string_data`.
    StringData,
    /// `(data, index)`: a code unit of a string.
    CodeUnit,
    /// The string of a code unit, or this constant if the unit is negative.
    UnitString(Constant),

    /// `(base)`
    Load(Member),
    /// `(base, value)`
    Store(Member),
    /// `(base, index)`: item `index` of an array that starts at the member.
    LoadItem(Member),
    /// `(base, index, value)`
    StoreItem(Member),
    /// `(holder, value)` or `(holder, index, value)`: the write barrier for the store with these arguments.
    Barrier(Member),
    /// `(object, caches...)`: the property that a cache of `get_property` has for the object, or else the hole. Stores
    /// to this location are those that can change it.
    Peek(Location),
    /// A new cell. The arguments are its [`Allocation::member`]s.
    Allocate(Allocation),
    /// Keeps a cell alive and in its place up to here, for the sake of pointers derived from it.
    KeepAlive,
    /// Asks for the memory a little way after a cell.
    PrefetchAhead,

    /// Exits unless the argument is true.
    Guard,
    /// Has the state for guards that are moved out of the loop that follows. It is gone before codegen.
    LoopEntry,
    /// A guard: the value of the assumption, which is armed with the argument if need be.
    Assume(AssumptionId),
    /// Throws if the stack is exhausted.
    CheckStack,
    /// The arguments follow the row; those for a final `Values` are listed one by one. `get_property` can have a
    /// second cache, for another shape.
    Runtime(RuntimeOp),
    /// Calls a direct entry.
    CallDirect(FunctionId),
    /// `(callee, this, arguments...)`: calls any value. The string is its source, for the error.
    CallGeneric(StringId),
}

/// Data at an address that the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Static {
    Slot(SlotId),
    Cache(CacheId),
    Function(FunctionId),
    Keys(StaticShapeId),
    RawMask(StaticShapeId),
    PointerMask(StaticShapeId),
    EmptyStore,
    /// A word of the body's machine frame, for a `Register` parameter.
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerOp {
    /// Known not to overflow 64 bits.
    Exact(Arithmetic),
    /// Truncating. The divisor is positive.
    Divide,
    /// With the sign of the dividend. The divisor is not zero.
    Remainder,
    /// Neither operand is negative, and the divisor is not zero.
    UnsignedDivide,
    UnsignedRemainder,
    And,
    Or,
    Xor,
    Min,
    Max,
    // These use the low 32 bits of the left operand and the low 5 of a count, and give an int32 or, the last, a uint32.
    Multiply32,
    ShiftLeft32,
    ShiftRight32,
    ShiftRightUnsigned32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Arithmetic(Arithmetic),
    Divide,
    /// The `%` operator.
    Remainder,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    /// Of a boolean.
    Not,
    /// The low 32 bits of an integer, with their sign.
    Wrap32,
    CountLeadingZeros32,
    IntegerToFloat,
    /// Truncates a float. The result is arbitrary if it does not fit.
    FloatToInteger,
    /// `ToInt32` of a float.
    FloatToInt32,
    FloatBits,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundHalfEven,
    /// To the nearest `f32`.
    Fround,
    /// A function of the C library, by its name.
    Libm(&'static str),
}

/// Each but `NotEqual` is false of a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    /// Less, as unsigned words.
    Below,
}

/// A class of memory. Accesses of different classes never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// What never changes once its cell is built.
    Immutable,
    Shape,
    Property(Key),
    ArrayStore,
    ArrayLength,
    ArrayFilled,
    Elements(Representation),
    /// The contents of array buffers.
    Scalars,
    /// What only the runtime changes: caches, and whether a buffer is attached.
    Runtime,
    Slot(SlotId),
    Binding,
    /// A baseline frame, or the scratch word.
    Frame,
}

/// The size of an access, and how the bits become a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// Eight bytes, in the value's own representation.
    Word,
    Scalar(ScalarKind),
    /// A scalar at any address. An index counts bytes.
    Bytes {
        kind: ScalarKind,
        is_big_endian: bool,
    },
}

impl Width {
    pub fn bytes(self) -> usize {
        match self {
            Self::Word => 8,
            Self::Scalar(kind) | Self::Bytes { kind, .. } => kind.size(),
        }
    }
}

/// What a load or a store accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub location: Location,
    pub offset: u32,
    pub width: Width,
}

impl Member {
    pub const SHAPE: Self = Self::sized(Location::Shape, Header::SHAPE_OFFSET, size_of::<ShapeId>());
    /// The shape, read only to tell objects, strings and other primitives apart, which never changes.
    pub const KIND: Self = Self { location: Location::Immutable, ..Self::SHAPE };
    /// The flags, read only for [`Header::CALLABLE`].
    pub const FLAGS: Self = Self::sized(Location::Immutable, Header::FLAGS_OFFSET, 1);
    pub const ARRAY_STORE: Self = Self::field(Location::ArrayStore, Array::STORE);
    pub const ARRAY_LENGTH: Self = Self::field(Location::ArrayLength, Array::LENGTH);
    pub const ARRAY_FILLED: Self = Self::field(Location::ArrayFilled, Array::FILLED);
    /// Changes only with the array's store, when its front is trimmed.
    pub const CAPACITY: Self = Self::field(Location::ArrayStore, Store::CAPACITY);
    pub const TYPED_LENGTH: Self = Self::field(Location::Immutable, TypedArray::LENGTH);
    pub const TYPED_DATA: Self = Self::field(Location::Immutable, TypedArray::DATA);
    pub const CODE: Self = Self::field(Location::Immutable, Function::CODE);
    pub const BINDING: Self = Self::field(Location::Binding, Binding::VALUE);

    pub const fn sized(location: Location, offset: usize, size: usize) -> Self {
        let width = match size {
            1 => Width::Scalar(ScalarKind::Uint8),
            4 => Width::Scalar(ScalarKind::Uint32),
            8 => Width::Word,
            _ => panic!("no field that compiled code reads has this size"),
        };
        Self { location, offset: offset as u32, width }
    }

    pub const fn field(location: Location, field: Field) -> Self {
        Self::sized(location, field.offset, field.size)
    }

    pub const fn word(location: Location, offset: usize) -> Self {
        Self::sized(location, offset, 8)
    }

    pub const fn property(key: Key, slot: usize) -> Self {
        Self::word(Location::Property(key), cells::slot_offset(slot))
    }

    pub const fn elements(representation: Representation) -> Self {
        Self::field(Location::Elements(representation), Elements::ITEMS)
    }

    pub const fn capture(index: usize) -> Self {
        Self::field(Location::Immutable, Closure::CAPTURES).item(index)
    }

    /// Item `index` of the array that starts here.
    pub const fn item(self, index: usize) -> Self {
        let size = match self.width {
            Width::Word => 8,
            Width::Scalar(kind) | Width::Bytes { kind, .. } => kind.size(),
        };
        Self { offset: self.offset + (index * size) as u32, ..self }
    }
}

/// A kind of new cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Allocation {
    /// `(slots...)`
    Object(StaticShapeId),
    /// `(first slots...)`: an object under construction, in any representations. It is always deferred.
    Unfinished(StaticShapeId),
    /// `(store, length, filled)`
    Array(Representation),
    /// `(capacity, first items...)`, with a constant capacity.
    Store(Representation),
    /// `(code, capture count, captures...)`
    Closure(FunctionId),
    /// `(value)`
    Binding,
}

impl Allocation {
    pub fn shape(self) -> ShapeId {
        match self {
            Self::Object(shape) | Self::Unfinished(shape) => shape_id(shape),
            Self::Array(elements) => ShapeId::array(elements),
            Self::Store(Representation::Tagged) => ShapeId::ELEMENTS,
            Self::Store(_) => ShapeId::RAW_ELEMENTS,
            Self::Closure(_) => ShapeId::CLOSURE,
            Self::Binding => ShapeId::BINDING,
        }
    }

    pub fn flags(self) -> u8 {
        if matches!(self, Self::Closure(_)) { Header::CALLABLE } else { 0 }
    }

    /// What argument `index` initialises.
    pub fn member(
        self,
        index: usize,
        shapes: &cranelift_entity::PrimaryMap<StaticShapeId, crate::StaticShape>,
    ) -> Member {
        match (self, index) {
            (Self::Object(shape) | Self::Unfinished(shape), _) => {
                Member::property(shapes[shape].slots[index].key, index)
            }
            (Self::Array(_), _) => [Member::ARRAY_STORE, Member::ARRAY_LENGTH, Member::ARRAY_FILLED][index],
            (Self::Store(_), 0) => Member::CAPACITY,
            (Self::Store(elements), _) => Member::elements(elements).item(index - 1),
            (Self::Closure(_), 0) => Member::CODE,
            (Self::Closure(_), 1) => Member::field(Location::Immutable, Closure::CAPTURE_COUNT),
            (Self::Closure(_), _) => Member::capture(index - 2),
            (Self::Binding, _) => Member::BINDING,
        }
    }
}

/// What an instruction does besides defining its value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effects {
    /// It must run even if its value is unused.
    pub essential: bool,
    /// A second one with the same arguments gives the same value and does nothing new, while what it reads is unchanged.
    pub repeatable: bool,
    pub reads: Option<Location>,
    pub writes: Option<Location>,
    /// It may change any memory that is not immutable.
    pub clobbers: bool,
    pub collects: bool,
    pub throws: bool,
}

impl Opcode {
    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Tagged(_) | Self::Integer(_) | Self::Float(_) | Self::Boolean(_) | Self::Address(_))
    }

    pub fn is_guard(&self) -> bool {
        matches!(self, Self::Guard | Self::LoopEntry | Self::Assume(_) | Self::Checked(_) | Self::Unbox | Self::Unpack)
    }

    /// Whether an exit can compute the value from the arguments, however much later.
    pub fn can_defer(&self) -> bool {
        match self {
            Self::IntegerOp(_) | Self::FloatOp(_) | Self::Unary(_) | Self::Compare(_) | Self::Select => true,
            Self::WithSign | Self::Box | Self::BoxCompact | Self::UnitString(_) | Self::Allocate(_) => true,
            Self::Load(member) => member.location == Location::Immutable,
            _ => false,
        }
    }

    pub fn effects(&self) -> Effects {
        let pure = Effects { repeatable: true, ..Effects::default() };
        let essential = Effects { essential: true, ..Effects::default() };
        let call = Effects { clobbers: true, collects: true, throws: true, ..essential };
        match self {
            Self::Parameter => Effects::default(),
            // The builder takes what these guard for granted, whether or not their value is used.
            Self::Guard | Self::Unbox | Self::Unpack | Self::Checked(_) => Effects { essential: true, ..pure },
            Self::Assume(_) => Effects { essential: true, reads: Some(Location::Runtime), ..pure },
            Self::CheckStack => Effects { essential: true, throws: true, ..pure },
            Self::StringData | Self::UnitString(_) | Self::StrictEqual => Effects { collects: true, ..pure },
            Self::Load(member) | Self::LoadItem(member) => Effects { reads: Some(member.location), ..pure },
            Self::Peek(location) => Effects { reads: Some(*location), ..pure },
            Self::Store(member) | Self::StoreItem(member) => Effects { writes: Some(member.location), ..essential },
            Self::Barrier(_) | Self::KeepAlive | Self::PrefetchAhead | Self::LoopEntry => essential,
            Self::Allocate(_) => Effects { collects: true, ..Effects::default() },
            Self::CallDirect(_) | Self::CallGeneric(_) => call,
            Self::Runtime(op) => {
                let row = op.row().effects;
                let from_row = Effects {
                    clobbers: row.contains(operations::Effects::RESHAPES),
                    collects: row.contains(operations::Effects::ALLOCATES),
                    throws: row.contains(operations::Effects::THROWS),
                    ..essential
                };
                match op {
                    RuntimeOp::GrowArray => Effects { writes: Some(Location::ArrayStore), ..from_row },
                    RuntimeOp::TypeOf | RuntimeOp::CompareStrings | RuntimeOp::FloatPower => {
                        Effects { collects: from_row.collects, ..pure }
                    }
                    _ => from_row,
                }
            }
            _ => pure,
        }
    }
}
