//! The first word of every cell: a shape id, flags and an identity hash.

use std::cell::Cell;
use std::mem::offset_of;

use crate::shape::ShapeId;

/// The header of a cell. A new cell's flags and hash are zero, apart from [`Header::CALLABLE`].
#[repr(C, align(8))]
pub struct Header {
    shape: Cell<ShapeId>,
    flags: Cell<u8>,
    hash: Cell<[u8; 3]>,
}

const _: () = assert!(size_of::<Header>() == 8);

impl Header {
    pub const SHAPE_OFFSET: usize = offset_of!(Self, shape);
    pub const FLAGS_OFFSET: usize = offset_of!(Self, flags);

    /// Storing a pointer to a young cell in this cell must be reported to the collector.
    pub const BARRIER: u8 = 1 << 0;
    /// A minor collection neither moves nor frees this cell. Static cells have it too.
    pub const OLD: u8 = 1 << 1;
    /// The cell is data of the executable, and points at no cell that is not.
    pub const STATIC: u8 = 1 << 2;
    /// The cell is a [`Function`](crate::cells::Function).
    pub const CALLABLE: u8 = 1 << 3;
    /// The cell is a string, and no other string with this flag has the same contents.
    pub const INTERNED: u8 = 1 << 4;
    /// The flags that are the collector's to assign.
    pub const COLLECTOR_FLAGS: u8 = 0b1110_0000;

    pub const fn new(shape: ShapeId, flags: u8) -> Self {
        Self { shape: Cell::new(shape), flags: Cell::new(flags), hash: Cell::new([0; 3]) }
    }

    /// The header of a new cell, as one word.
    #[inline(always)]
    pub const fn word(shape: ShapeId, flags: u8) -> u64 {
        (shape.0 as u64) << (8 * Self::SHAPE_OFFSET) | (flags as u64) << (8 * Self::FLAGS_OFFSET)
    }

    #[inline(always)]
    pub fn shape(&self) -> ShapeId {
        self.shape.get()
    }

    /// # Safety
    /// The cell has the size and the contents that `shape` describes.
    #[inline(always)]
    pub unsafe fn set_shape(&self, shape: ShapeId) {
        self.shape.set(shape);
    }

    #[inline(always)]
    pub fn flags(&self) -> u8 {
        self.flags.get()
    }

    /// Whether any of `flags` is set.
    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags.get() & flags != 0
    }

    /// # Safety
    /// Each flag is true of the cell.
    #[inline(always)]
    pub unsafe fn set_flags(&self, flags: u8) {
        self.flags.set(flags);
    }

    /// The 24-bit identity hash, or zero while the cell has none.
    #[inline(always)]
    pub fn identity_hash(&self) -> u32 {
        let [low, middle, high] = self.hash.get();
        u32::from_le_bytes([low, middle, high, 0])
    }

    #[inline(always)]
    pub fn set_identity_hash(&self, hash: u32) {
        let [low, middle, high, _] = hash.to_le_bytes();
        self.hash.set([low, middle, high]);
    }
}
