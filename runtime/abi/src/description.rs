//! The static descriptions of functions and of the shapes of their objects, which both a program and its traces refer to.

use crate::cells::Str;
use crate::frame::{Body, Code, Signature};
use crate::gc::Gc;
use crate::shape::ShapeId;
use crate::value::Value;

/// The static description of a function of the program.
#[repr(C)]
pub struct FunctionInfo {
    pub code: Code,
    /// The baseline body. It checks no stack limit: whoever enters it does.
    pub baseline: Body,
    /// What a coroutine is started and resumed through: its optimised body, or else the baseline one.
    pub body: Body,
    pub name: Gc<Str>,
    /// The function's text, in UTF-8.
    pub source: *const u8,
    /// For a constructor, the shape that evidence expects of its instances, or null. Instances are
    /// created with its capacity.
    pub instance: *const TypedShape,
    pub signature: Signature,
    pub source_length: u32,
    /// The registers in a frame.
    pub frame_size: u32,
    /// The `length` property.
    pub length: u32,
    /// The capture that is the home object, or a `Binding` of it; `u32::MAX` for none.
    pub home_capture: u32,
}

/// The keys of a literal or of a class's instances, in the order of their slots. They follow this
/// struct: distinct interned strings that are no array index, and private names.
#[repr(C, align(8))]
pub struct KeyList {
    pub count: u32,
    /// The inline slots of an object: at least `count`, and at least one. Those past `count` are uninitialised.
    pub capacity: u32,
    /// The static shape of the objects. For instances, it goes to the first prototype that asks for
    /// it, and any other prototype gets a typed shape of its own.
    pub shape: ShapeId,
    pub reserved: u32,
}

impl KeyList {
    /// # Safety
    /// `count` keys follow `self`.
    #[inline(always)]
    pub unsafe fn keys(&self) -> &[Value] {
        // SAFETY: the caller vouches for the keys.
        unsafe { std::slice::from_raw_parts(std::ptr::from_ref(self).add(1).cast(), self.count as usize) }
    }
}

/// Keys with the representations of their slots. Each property is a writable, enumerable and
/// configurable data property. A mask has one bit per key, in at least one word.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct TypedShape {
    pub keys: *const KeyList,
    pub raw_f64_mask: *const u64,
    pub pointer_mask: *const u64,
}

/// A slice in static data.
#[repr(C)]
pub struct Slice<T> {
    pub start: *const T,
    pub length: usize,
}

impl<T> Slice<T> {
    pub const EMPTY: Self = Self { start: std::ptr::null(), length: 0 };

    /// # Safety
    /// The slice is as the compiler emitted it.
    #[inline(always)]
    pub unsafe fn get<'a>(&self) -> &'a [T] {
        if self.length == 0 {
            return &[];
        }
        // SAFETY: `length` items are at `start` for the life of the process.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }
}
