//! Shape ids, and the representations of slots and elements.

/// Names the shape of a cell, and so its kind, size and pointers.
///
/// Ids below [`ShapeId::FIRST_STATIC`] are the same in every program, those from there on are the
/// program's [`StaticShape`](crate::program::StaticShape)s, and the rest are assigned at run time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    /// No cell has this shape, so a zeroed cache never hits.
    pub const NONE: Self = Self(0);
    pub const LATIN1: Self = Self(1);
    pub const UTF16: Self = Self(2);
    pub const SLICE: Self = Self(3);
    pub const ROPE: Self = Self(4);
    pub const SYMBOL: Self = Self(5);
    pub const BIGINT: Self = Self(6);
    pub const BINDING: Self = Self(7);
    pub const ELEMENTS: Self = Self(8);
    pub const RAW_ELEMENTS: Self = Self(9);
    /// From here to [`ShapeId::FIRST_OBJECT`], ids are for the runtime's internal cells.
    pub const FIRST_INTERNAL: Self = Self(10);
    pub const FIRST_OBJECT: Self = Self(128);
    /// A new closure of any kind. Its prototype and its own properties (`name`, `length`,
    /// `prototype`) follow from its `FunctionInfo`, and its first slot is unused.
    pub const CLOSURE: Self = Self(131);
    /// A `Map` with the intrinsic prototype and no property of its own.
    pub const MAP: Self = Self(132);
    /// A `Set` with the intrinsic prototype and no property of its own.
    pub const SET: Self = Self(133);
    const FIRST_TYPED_ARRAY: Self = Self(134);
    /// A `Buffer`, which is as [`ShapeId::typed_array`] of `Uint8` but for its prototype.
    pub const BUFFER: Self = Self(Self::FIRST_TYPED_ARRAY.0 + ScalarKind::ALL.len() as u32);
    /// A `DataView` with the intrinsic prototype and no property of its own. It has the layout of a typed array of
    /// bytes, whose `length` is zero if the buffer can be resized.
    pub const DATA_VIEW: Self = Self(Self::BUFFER.0 + 1);
    pub const FIRST_STATIC: Self = Self(160);

    /// An extensible array with the intrinsic prototype, a writable `length`, dense and ordinary
    /// elements, and no other property. Its first slot is unused.
    #[inline(always)]
    pub const fn array(elements: Representation) -> Self {
        Self(Self::FIRST_OBJECT.0 + elements as u32)
    }

    /// A typed array with its intrinsic prototype and no named property, on a buffer of fixed length.
    #[inline(always)]
    pub const fn typed_array(kind: ScalarKind) -> Self {
        Self(Self::FIRST_TYPED_ARRAY.0 + kind as u32)
    }

    #[inline(always)]
    pub const fn is_string(self) -> bool {
        self.0 <= Self::ROPE.0
    }

    #[inline(always)]
    pub const fn is_object(self) -> bool {
        self.0 >= Self::FIRST_OBJECT.0
    }
}

/// How a slot or an element holds its value, from the narrowest to the widest. Each is one word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Representation {
    /// An `i64` within [`INTEGER_LIMIT`](crate::value::INTEGER_LIMIT). The slot is in neither mask.
    Integer,
    /// An `f64`, possibly a NaN that is not canonical. The slot is in the raw-f64 mask.
    Float,
    /// A [`Value`](crate::Value). The slot is in the pointer mask.
    Tagged,
}

impl Representation {
    pub const ALL: [Self; 3] = [Self::Integer, Self::Float, Self::Tagged];
}

macro_rules! scalar_kinds {
    ($($kind:ident: $size:literal),* $(,)?) => {
        /// The element type of a typed array.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum ScalarKind { $($kind),* }

        impl ScalarKind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The bytes in one element.
            #[inline]
            pub const fn size(self) -> usize {
                match self { $(Self::$kind => $size),* }
            }

            pub const fn constructor_name(self) -> &'static str {
                match self { $(Self::$kind => concat!(stringify!($kind), "Array")),* }
            }
        }
    };
}
scalar_kinds! {
    Int8: 1, Uint8: 1, Uint8Clamped: 1, Int16: 2, Uint16: 2, Int32: 4, Uint32: 4,
    Float16: 2, Float32: 4, Float64: 8, BigInt64: 8, BigUint64: 8,
}
