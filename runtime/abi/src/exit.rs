//! How to finish an optimised call in baseline bodies: the data behind each exit.
//!
//! A body has an exit for nearly every guard, so these descriptions are packed as [`varint`]s. The table of one body is
//! its constants, of eight bytes each, and then its exits. An exit is:
//!
//! 1. a [`Head`];
//! 2. for each cell whose allocation was removed, an [`Object`] and its values. Each refers only to those before it;
//! 3. for each frame, outermost first, a [`Frame`] and its live registers, each a number and a value. The others are
//!    `undefined`. Each frame but the last is in a call of the next.
//!
//! The body passes the live values as raw words, in an array on the machine stack.

use crate::shape::{Representation, ShapeId};
use crate::trace::Position;
use crate::varint;

/// The first byte of an exit or of a frame.
#[repr(transparent)]
pub struct Exit(u8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Head {
    /// Whether an exception is pending, which the last frame takes as if its call had thrown. No guard failed then.
    pub throwing: bool,
    pub objects: u32,
    pub frames: u32,
}

/// A cell to rebuild.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Object {
    /// - A static shape: the values are its slots. If `unfinished`, they are only its first properties,
    ///   and the object gets the tagged shape that adding them one by one leads to.
    /// - An array shape: they are the elements.
    /// - [`ShapeId::CLOSURE`]: they are the captures of `function`.
    /// - [`ShapeId::BINDING`]: there is the one value.
    pub shape: ShapeId,
    pub unfinished: bool,
    /// The constant that is the address of a `FunctionInfo`.
    pub function: Option<u32>,
    pub values: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The constant that is the address of its `FunctionInfo`.
    pub function: u32,
    /// Where the body goes on: at the op whose guard failed, or after the call that the frame is in.
    pub resume: u32,
    /// Where the body goes on if that call throws, with the exception pending. Without one it throws too.
    pub handler: Option<u32>,
    /// The register that gets the result of that call.
    pub result: Option<u32>,
    /// Whether `new` made this frame, whose result is therefore completed as `construct` does.
    pub constructing: bool,
    /// Of that op or call.
    pub position: Position,
    pub registers: u32,
}

/// Where a live value is found: each has an index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Word(Representation, u32),
    Constant(u32),
    Object(u32),
}

const CONSTANT: u32 = 3;
const OBJECT: u32 = 4;
const SOURCE_BITS: u32 = 3;

/// Writes the part of a table that follows its constants.
pub struct Writer {
    pub bytes: Vec<u8>,
    constants: usize,
}

impl Writer {
    pub fn new(constants: usize) -> Self {
        Self { bytes: Vec::new(), constants }
    }

    /// How far from the start of the table the next item is.
    pub fn offset(&self) -> u32 {
        (self.constants * size_of::<u64>() + self.bytes.len()) as u32
    }

    fn numbers<const N: usize>(&mut self, numbers: [u32; N]) {
        numbers.into_iter().for_each(|number| varint::write(&mut self.bytes, number));
    }

    pub fn head(&mut self, Head { throwing, objects, frames }: Head) {
        self.numbers([self.offset(), objects << 1 | u32::from(throwing), frames]);
    }

    pub fn object(&mut self, Object { shape, unfinished, function, values }: Object) {
        self.numbers([shape.0, optional(function), values << 1 | u32::from(unfinished)]);
    }

    pub fn frame(&mut self, frame: Frame) {
        let Frame { function, resume, handler, result, constructing, position, registers } = frame;
        self.numbers([self.offset(), function, resume, optional(handler), optional(result)]);
        self.numbers([position.line, position.column, registers << 1 | u32::from(constructing)]);
    }

    pub fn value(&mut self, source: Source) {
        let (tag, index) = match source {
            Source::Word(representation, index) => (representation as u32, index),
            Source::Constant(index) => (CONSTANT, index),
            Source::Object(index) => (OBJECT, index),
        };
        self.numbers([index << SOURCE_BITS | tag]);
    }

    pub fn register(&mut self, register: u32, source: Source) {
        self.numbers([register]);
        self.value(source);
    }
}

fn optional(number: Option<u32>) -> u32 {
    number.map_or(0, |number| number + 1)
}

/// Reads a table from a head or a frame on.
#[derive(Clone, Copy)]
pub struct Reader {
    next: *const u8,
    constants: *const u64,
}

impl Reader {
    /// # Safety
    /// A head or a frame is at `start`, and the reader is asked for the items in the order in which they were written.
    #[inline(always)]
    pub unsafe fn new(start: *const Exit) -> Self {
        Self { next: start.cast(), constants: std::ptr::null() }
    }

    pub fn address(&self) -> *const Exit {
        self.next.cast()
    }

    #[inline(always)]
    fn number(&mut self) -> u32 {
        let next_byte = || {
            let byte = self.next;
            self.next = byte.wrapping_add(1);
            // SAFETY: the caller of `new` vouches that a number was written here.
            Some(unsafe { *byte })
        };
        varint::read(next_byte).unwrap_or_default()
    }

    #[inline(always)]
    fn flagged(&mut self) -> (u32, bool) {
        let number = self.number();
        (number >> 1, number & 1 != 0)
    }

    #[inline(always)]
    fn find_constants(&mut self) {
        let start = self.next;
        self.constants = start.wrapping_sub(self.number() as usize).cast();
    }

    /// # Safety
    /// This reader has given `index` as that of a constant.
    #[inline(always)]
    pub unsafe fn constant(&self, index: u32) -> u64 {
        // SAFETY: the constant is at the start of the table.
        unsafe { *self.constants.add(index as usize) }
    }

    #[inline]
    pub fn head(&mut self) -> Head {
        self.find_constants();
        let (objects, throwing) = self.flagged();
        Head { throwing, objects, frames: self.number() }
    }

    #[inline]
    pub fn object(&mut self) -> Object {
        let (shape, function) = (ShapeId(self.number()), self.number().checked_sub(1));
        let (values, unfinished) = self.flagged();
        Object { shape, unfinished, function, values }
    }

    #[inline]
    pub fn frame(&mut self) -> Frame {
        self.find_constants();
        let (function, resume) = (self.number(), self.number());
        let (handler, result) = (self.number().checked_sub(1), self.number().checked_sub(1));
        let position = Position { line: self.number(), column: self.number() };
        let (registers, constructing) = self.flagged();
        Frame { function, resume, handler, result, constructing, position, registers }
    }

    #[inline(always)]
    pub fn value(&mut self) -> Source {
        let number = self.number();
        match (number % (1 << SOURCE_BITS), number >> SOURCE_BITS) {
            (CONSTANT, index) => Source::Constant(index),
            (OBJECT, index) => Source::Object(index),
            (tag, index) => Source::Word(Representation::ALL[tag as usize], index),
        }
    }

    #[inline(always)]
    pub fn register(&mut self) -> (u32, Source) {
        (self.number(), self.value())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_reads_as_it_was_written() {
        let head = Head { throwing: true, objects: 1, frames: 1 };
        let object = Object { shape: ShapeId(70_000), unfinished: true, function: Some(0), values: 5 };
        let sources = Representation::ALL.map(|representation| Source::Word(representation, 300));
        let sources = [&sources[..], &[Source::Constant(1), Source::Object(0)]].concat();
        let position = Position { line: 1 << 20, column: 3 };
        let frame = Frame {
            function: 1,
            resume: 0,
            handler: Some(0),
            result: None,
            constructing: true,
            position,
            registers: 1,
        };
        let mut writer = Writer::new(2);
        let start = writer.offset();
        writer.head(head);
        writer.object(object);
        sources.iter().for_each(|&source| writer.value(source));
        writer.frame(frame);
        writer.register(129, sources[0]);

        writer.bytes.resize(writer.bytes.len().next_multiple_of(8), 0);
        let words = writer.bytes.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word));
        let table: Vec<u64> = [7, 9].into_iter().chain(words).collect();
        // SAFETY: the items are read as they were written, and the table has two constants.
        unsafe {
            let mut reader = Reader::new(table.as_ptr().byte_add(start as usize).cast());
            assert_eq!((reader.head(), reader.object(), reader.constant(0)), (head, object, 7));
            sources.iter().for_each(|&source| assert_eq!(reader.value(), source));
            let mut reader = Reader::new(reader.address());
            assert_eq!((reader.frame(), reader.register(), reader.constant(1)), (frame, (129, sources[0]), 9));
        }
    }
}
