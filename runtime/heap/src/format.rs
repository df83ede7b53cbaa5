//! The size and the pointers of a cell, by shape id.

use std::ops::Range;

use ingot_abi::cells::{Binding, Elements, Latin1Str, Object, RawElements, RopeStr, SliceStr, Symbol, Utf16Str};
use ingot_abi::layout::{HeapLayout, Layout};
use ingot_abi::{Header, ShapeId, Value, heap_layout};

use crate::cell::{self, WORD};

heap_layout! {
    /// A pair that keeps `value` alive only while something else keeps `key` alive. When a major
    /// collection finds the key dead, both become the hole.
    ///
    /// It serves as an entry of a `WeakMap` or a `WeakSet`, and as the target of a `WeakRef` or of a
    /// registration. Register [`Format::ephemeron`] for it under any internal shape id.
    pub struct Ephemeron: Header { key: Value, value: Value }
}

/// What the collector must know about the cells of one shape.
#[derive(Clone, Debug)]
pub struct Format {
    packed: Packed,
    details: Details,
}

impl Format {
    /// The format of a declared layout. [`Object::first_slot`] is not traced.
    pub fn of<T: HeapLayout>() -> Self {
        Self::from_layout(T::LAYOUT)
    }

    pub fn from_layout(layout: &'static Layout) -> Self {
        let mut packed = Packed { mask: layout.traced_words(), size: layout.size as u32, ..Packed::VACANT };
        if let Some(tail) = layout.tail {
            packed.item_size = tail.items.size.try_into().expect("an item has at most 255 bytes");
            packed.length_offset = tail.length.offset.try_into().expect("a length is within 255 bytes of the header");
            packed.kind |= if tail.items.traced { Packed::TRACED_TAIL } else { 0 };
            packed.kind |= if tail.length.size == WORD { Packed::WORD_LENGTH } else { 0 };
        }
        Self { packed, details: Details { layout: Some(layout), ..Details::default() } }
    }

    /// The format of an ordinary object with `capacity` inline slots, of which the first `used` hold
    /// properties. Bit `i` of `pointer_mask` says that slot `i` is traced; missing words count as zero.
    pub fn object(capacity: usize, used: usize, pointer_mask: &[u64]) -> Self {
        let size = ingot_abi::cells::slot_offset(capacity).try_into().expect("an object is smaller than 4 GiB");
        let format = Self {
            packed: Packed { size, ..Packed::VACANT },
            details: Details { used_slots: used as u32, ..Details::default() },
        };
        let slots = 0..capacity.min(64 * pointer_mask.len());
        slots.filter(|slot| pointer_mask[slot / 64] >> (slot % 64) & 1 == 1).fold(format, Self::with_traced_slot)
    }

    /// The format of an [`Ephemeron`].
    pub fn ephemeron() -> Self {
        let mut format = Self::of::<Ephemeron>();
        format.packed.kind |= Packed::EPHEMERON;
        format
    }

    /// Also traces an inline slot of an object. Slot 0 is [`Object::first_slot`].
    pub fn with_traced_slot(self, slot: usize) -> Self {
        self.with_traced_slots(slot..slot + 1)
    }

    /// This takes constant time, since an object with many keys has a shape for each prefix of them.
    pub fn with_traced_slots(mut self, slots: Range<usize>) -> Self {
        let first = Object::FIRST_SLOT.offset / WORD;
        let words = (first + slots.start) as u32..(first + slots.end) as u32;
        assert!(words.end as usize * WORD <= self.packed.size(), "the object has no slots {slots:?}");
        (words.start..words.end.min(u64::BITS)).for_each(|word| self.packed.mask |= 1 << word);
        let far = words.start.max(u64::BITS)..words.end;
        if !far.is_empty() {
            self.packed.kind |= Packed::WIDE;
            self.details.far_words.push(far);
        }
        self
    }
}

/// The part of a format that tracing reads, in one load.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(16))]
pub(crate) struct Packed {
    /// Bit `i` is set if word `i` is traced.
    pub mask: u64,
    size: u32,
    kind: u8,
    /// Zero if there is no tail.
    item_size: u8,
    length_offset: u8,
}

impl Packed {
    const VACANT: Self = Self { mask: 0, size: 0, kind: 0, item_size: 0, length_offset: 0 };

    const TRACED_TAIL: u8 = 1 << 0;
    /// [`Details::far_words`] is not empty.
    const WIDE: u8 = 1 << 1;
    const EPHEMERON: u8 = 1 << 2;
    /// The length of the tail has 64 bits rather than 32.
    const WORD_LENGTH: u8 = 1 << 3;

    /// The bytes before the tail.
    #[inline(always)]
    pub fn size(self) -> usize {
        self.size as usize
    }

    /// Whether tracing takes more than `mask`.
    #[inline(always)]
    pub fn is_irregular(self) -> bool {
        self.kind & (Self::TRACED_TAIL | Self::WIDE | Self::EPHEMERON) != 0
    }

    #[inline(always)]
    pub fn has_pointers(self) -> bool {
        self.mask != 0 || self.is_irregular()
    }

    #[inline(always)]
    pub fn has_traced_tail(self) -> bool {
        self.kind & Self::TRACED_TAIL != 0
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.kind & Self::WIDE != 0
    }

    #[inline(always)]
    pub fn is_ephemeron(self) -> bool {
        self.kind & Self::EPHEMERON != 0
    }

    /// # Safety
    /// A cell of this format is at `address`.
    #[inline(always)]
    pub unsafe fn size_of(self, address: usize) -> usize {
        if self.item_size == 0 {
            return self.size();
        }
        let field = address + self.length_offset as usize;
        // SAFETY: the cell has the field that counts its tail.
        let length = unsafe {
            if self.kind & Self::WORD_LENGTH != 0 { *(field as *const usize) } else { *(field as *const u32) as usize }
        };
        (self.size() + length * self.item_size as usize + (WORD - 1)) & !(WORD - 1)
    }
}

/// The part of a format that is rarely needed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Details {
    pub layout: Option<&'static Layout>,
    /// In an ordinary object, the slots that hold properties.
    pub used_slots: u32,
    /// The traced words that the mask has no bit for.
    pub far_words: Vec<Range<u32>>,
}

/// The flat table from shape id to format.
pub(crate) struct Formats {
    packed: Vec<Packed>,
    details: Vec<Details>,
}

impl Formats {
    /// A table of the cells whose ids and layouts the ABI fixes, apart from objects.
    pub fn new() -> Self {
        let capacity = 2 * ShapeId::FIRST_STATIC.0 as usize;
        let mut formats = Self { packed: Vec::with_capacity(capacity), details: Vec::with_capacity(capacity) };
        for (shape, layout) in [
            (cell::FILLER, Header::LAYOUT),
            (ShapeId::LATIN1, Latin1Str::LAYOUT),
            (ShapeId::UTF16, Utf16Str::LAYOUT),
            (ShapeId::SLICE, SliceStr::LAYOUT),
            (ShapeId::ROPE, RopeStr::LAYOUT),
            (ShapeId::SYMBOL, Symbol::LAYOUT),
            (ShapeId::BINDING, Binding::LAYOUT),
            (ShapeId::ELEMENTS, Elements::LAYOUT),
            (ShapeId::RAW_ELEMENTS, RawElements::LAYOUT),
        ] {
            formats.register(shape, Format::from_layout(layout));
        }
        formats
    }

    pub fn register(&mut self, shape: ShapeId, format: Format) {
        let index = shape.0 as usize;
        if index >= self.packed.len() {
            self.packed.resize(index + 1, Packed::VACANT);
            self.details.resize_with(index + 1, Details::default);
        }
        self.packed[index] = format.packed;
        self.details[index] = format.details;
    }

    pub fn retire(&mut self, shape: ShapeId) {
        self.register(shape, Format { packed: Packed::VACANT, details: Details::default() });
    }

    pub fn table(&self) -> &[Packed] {
        &self.packed
    }

    pub fn find(&self, shape: ShapeId) -> Option<Packed> {
        self.packed.get(shape.0 as usize).copied().filter(|format| format.size != 0)
    }

    #[inline]
    pub fn get(&self, shape: ShapeId) -> Packed {
        self.find(shape).unwrap_or_else(|| panic!("a cell has the shape {}, which has no format", shape.0))
    }

    pub fn details(&self, shape: ShapeId) -> &Details {
        &self.details[shape.0 as usize]
    }

    /// # Safety
    /// A cell that has not been moved is at `address`.
    #[inline]
    pub unsafe fn size_of(&self, address: usize) -> usize {
        // SAFETY: the cell has a header, and the format of its shape.
        unsafe { self.get(cell::header(address).shape()).size_of(address) }
    }
}
