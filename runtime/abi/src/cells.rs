//! The layouts of the cells that compiled code reads, writes or emits as static data.

use crate::frame::Code;
use crate::gc::Gc;
use crate::header::Header;
use crate::heap_layout;
use crate::value::Value;

/// The symbol of a static [`Elements`] without capacity, which empty arrays of any kind share.
pub const EMPTY_STORE_SYMBOL: &str = "ingot_empty_store";
/// The symbol of the static, interned empty string.
pub const EMPTY_STRING_SYMBOL: &str = "ingot_empty_string";
/// The symbol of the 256 static, interned one-character Latin-1 strings, [`CHARACTER_STRIDE`] bytes apart.
pub const CHARACTERS_SYMBOL: &str = "ingot_characters";
pub const CHARACTER_STRIDE: usize = size_of::<Latin1Str>() + 8;

heap_layout! {
    /// What all strings start with.
    pub struct Str: Header {
        /// In UTF-16 code units.
        length: u32,
        /// Of the contents, or zero while unknown.
        hash: u32,
    }

    pub struct Latin1Str: Str {} + bytes: [u8; Str::LENGTH]

    pub struct Utf16Str: Str {} + units: [u16; Str::LENGTH]

    /// A part of a flat string. A rope turns into one when it is flattened.
    pub struct SliceStr: Str {
        /// A [`Latin1Str`] or a [`Utf16Str`].
        parent: Gc<Str>,
        start: usize,
    }

    /// A concatenation that nobody has read yet.
    pub struct RopeStr: Str { left: Gc<Str>, right: Gc<Str> }

    /// A symbol or a private name.
    pub struct Symbol: Header {
        /// A string or `undefined`.
        description: Value,
        /// Zero for an ordinary symbol; [`PRIVATE_NAME`] or a kind of the runtime's own otherwise.
        kind: u32,
        /// The runtime's own; zero in static data.
        state: u32,
    }

    /// A variable that closures share.
    pub struct Binding: Header { value: Value }

    /// What all objects start with. An ordinary object has as many slots as its shape says, from
    /// here on. Any other has this one, and then its own fields.
    pub struct Object: Header {
        /// A property in the representation that the shape gives, the pointer to the properties
        /// that are not inline, or nothing: only the shape tells whether it is traced.
        first_slot: u64,
    }

    /// What the backing stores of arrays start with.
    pub struct Store: Header { capacity: usize }

    /// A store of values. Unused items are holes.
    pub struct Elements: Store {} + items: [Value; Store::CAPACITY]

    /// A store of raw integers or doubles. Unused items are uninitialised.
    pub struct RawElements: Store {} + items: [u64; Store::CAPACITY]

    /// An array. Under [`ShapeId::array`](crate::ShapeId::array), its elements are the first `filled` items
    /// of the store, and the rest up to `length` are holes. Only tagged stores have holes before
    /// `filled`. No two arrays share a store that has capacity.
    pub struct Array: Object { store: Gc<Store>, length: u32, filled: u32 }

    /// What everything callable starts with. It has [`Header::CALLABLE`].
    pub struct Function: Object { code: *const Code }

    /// A function of the program. Its code is a [`FunctionInfo`](crate::description::FunctionInfo).
    pub struct Closure: Function { capture_count: usize } + captures: [Value; Closure::CAPTURE_COUNT]

    /// What array buffers start with.
    pub struct Buffer: Object {
        /// All ones until the buffer is detached, then zero.
        attached_mask: usize,
    }

    /// A typed array. Under [`ShapeId::typed_array`](crate::ShapeId::typed_array) its buffer cannot be
    /// resized, and it has `length & buffer.attached_mask` elements at `data`.
    pub struct TypedArray: Object {
        buffer: Gc<Buffer>,
        /// The first element, outside the heap.
        data: *mut u8,
        length: usize,
        byte_offset: usize,
        /// The runtime's own.
        state: usize,
    }
}

/// The [`Symbol::kind`] of a `#name`.
pub const PRIVATE_NAME: u32 = 1;

/// The offset of an ordinary object's inline slot.
#[inline(always)]
pub const fn slot_offset(slot: usize) -> usize {
    Object::FIRST_SLOT.offset + slot * Object::FIRST_SLOT.size
}
