//! The descriptions of heap layouts, which [`heap_layout!`](crate::heap_layout) makes.

use crate::header::Header;

/// A type declared by [`heap_layout!`](crate::heap_layout).
///
/// # Safety
/// The type starts with a `Base`, and `LAYOUT` describes it exactly.
pub unsafe trait HeapLayout: 'static {
    type Base: HeapLayout;
    const LAYOUT: &'static Layout;
}

// SAFETY: a header starts with itself and has no traced field.
unsafe impl HeapLayout for Header {
    type Base = Self;
    const LAYOUT: &'static Layout =
        &Layout { name: "Header", size: size_of::<Self>(), base: None, fields: &[], tail: None };
}

/// The description of a layout.
#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    /// The bytes before the tail, header included.
    pub size: usize,
    pub base: Option<&'static Layout>,
    /// The fields that this layout adds to its base.
    pub fields: &'static [Field],
    pub tail: Option<Tail>,
}

impl Layout {
    /// Bit `i` is set if word `i` of the cell, counting the header, is a traced field.
    pub const fn traced_words(&self) -> u64 {
        let mut words = match self.base {
            Some(base) => base.traced_words(),
            None => 0,
        };
        let mut index = 0;
        while index < self.fields.len() {
            if self.fields[index].traced {
                words |= 1 << (self.fields[index].offset / 8);
            }
            index += 1;
        }
        words
    }

    /// The size of a cell whose tail has `length` items.
    #[inline(always)]
    pub const fn size_with_tail(&self, length: usize) -> usize {
        match &self.tail {
            Some(tail) => (self.size + length * tail.items.size).next_multiple_of(8),
            None => self.size,
        }
    }
}

/// One member of a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: &'static str,
    pub offset: usize,
    pub size: usize,
    /// Whether the field is a word that holds a value, a pointer to a cell, or zero.
    pub traced: bool,
}

/// The variable-length end of a layout.
#[derive(Clone, Copy, Debug)]
pub struct Tail {
    /// The first item.
    pub items: Field,
    /// The unsigned field that counts the items.
    pub length: Field,
}

impl Field {
    /// Reads this field, which counts a tail.
    ///
    /// # Safety
    /// The cell at `address` has this field.
    #[inline(always)]
    pub unsafe fn read_length(&self, address: usize) -> usize {
        let field = address + self.offset;
        // SAFETY: the field lies in the cell and is aligned for its size.
        unsafe { if self.size == 4 { *(field as *const u32) as usize } else { *(field as *const usize) } }
    }
}
