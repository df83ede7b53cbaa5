//! The static data that the compiler emits for a program.

use std::cell::Cell;

use crate::cells::Str;
use crate::description::{FunctionInfo, Slice, TypedShape};
use crate::gc::Gc;
use crate::shape::ShapeId;
use crate::trace::Traces;
use crate::value::Value;

/// The symbol of `extern "C" fn(argc: c_int, argv: *const *const c_char, program: &Program) -> c_int`,
/// which the executable's `main` calls.
pub const START_SYMBOL: &str = "ingot_start";

#[repr(C)]
pub struct Program {
    /// Called once, without captures or arguments. The event loop runs after it.
    pub main: &'static FunctionInfo,
    /// Every string constant longer than one Latin-1 character. They are writable, static, flat,
    /// distinct and flagged as interned, are UTF-16 only if they must be, and have no hash yet.
    pub strings: Slice<Gc<Str>>,
    /// The bindings that exist once, such as a module's. They are roots, need no barrier, and start as the hole.
    pub slots: Slice<Cell<Value>>,
    /// The shape with id `ShapeId::FIRST_STATIC + i` is item `i`.
    pub shapes: Slice<StaticShape>,
    pub caches: Slice<PropertyCache>,
    pub assumptions: Slice<Assumption>,
    /// The addresses of the optional parts of the runtime that the program can reach.
    pub parts: Slice<*const ()>,
    pub traces: Traces,
    /// Sorted by their paths.
    pub files: Slice<EmbeddedFile>,
    /// Sorted by the lengths of their sources.
    pub patterns: Slice<NativePattern>,
    /// Whether `Symbol.homeObject` exists.
    pub expose_home_object: bool,
}

/// A regular expression that has been compiled to machine code.
#[repr(C)]
pub struct NativePattern {
    pub source: Gc<Str>,
    /// The engine's functions for Latin-1 and for UTF-16 text. Either may be null.
    pub code: [*const (); 2],
    /// The engine's bits for the flags that decide what matches at a position.
    pub flags: u8,
}

/// The folder that the files of a program seem to be in when it runs, wherever they were when it was built.
pub const FILES_ROOT: &str = "/__ingot__";

/// A file that the program can read under [`FILES_ROOT`].
#[repr(C)]
pub struct EmbeddedFile {
    /// Absolute, and UTF-8.
    pub path: Slice<u8>,
    pub contents: Slice<u8>,
}

impl EmbeddedFile {
    pub fn path(&self) -> &str {
        // SAFETY: only the compiler makes these, from the bytes of a string.
        unsafe { str::from_utf8_unchecked(self.path.get()) }
    }

    pub fn contents(&self) -> &[u8] {
        // SAFETY: only the compiler makes these.
        unsafe { self.contents.get() }
    }
}

/// A shape with a link-time id. Compiled code allocates objects in it without telling the runtime,
/// and reads and writes their slots after comparing the id alone. So an object leaves it when a
/// property is deleted or reconfigured, when a value does not fit, and when it becomes a prototype.
#[repr(C)]
pub struct StaticShape {
    pub typed: TypedShape,
    /// The slots that hold the same constant in every object of this shape. An object leaves the
    /// shape when one of them is written.
    pub constant_mask: *const u64,
    /// The shape that leads here when the last key is added with a value that fits, or [`ShapeId::NONE`].
    pub parent: ShapeId,
    /// Whether the objects come from a constructor. Otherwise their prototype is `Object.prototype`.
    pub is_instance: bool,
}

/// What one site remembers about a named property. It starts as zeroes.
///
/// Compiled code does the access itself for a cell of `shape`:
/// - A site that reads loads the value at `(cell & mask) + offset`, where the mask is `mode` with its sign extended.
///   That is a tagged slot of the cell, or else `constant`.
/// - A site that stores does so at `cell + offset`, with the write barrier, and gives the cell the shape `mode`.
///
/// A site that reads a global takes `constant`, unless that is zero.
#[derive(Default)]
#[repr(C)]
pub struct PropertyCache {
    pub shape: Cell<ShapeId>,
    pub mode: Cell<u32>,
    pub offset: Cell<usize>,
    pub constant: Cell<Option<Value>>,
    /// The runtime's own, as is the rest.
    pub misses: Cell<u64>,
    pub state: [Cell<u64>; 4],
}

/// A fact about prototypes or builtins that optimised code relies on.
///
/// `value` is zero until the `arm` operation finds the fact true, and the runtime zeroes it again before
/// the fact turns false. It may do so at other times too, but not while it only allocates or collects.
#[repr(C)]
pub struct Assumption {
    /// A root.
    pub value: Cell<Option<Value>>,
    pub kind: AssumptionKind,
    /// The receivers in question. [`ShapeId::LATIN1`] stands for all strings, and [`ShapeId::NONE`] for numbers.
    pub shape: ShapeId,
    pub key: Option<Value>,
    pub member: Option<Value>,
    /// The function of the program that is expected. If null, the builtin that the holder had under
    /// that key at the start is expected.
    pub function: *const FunctionInfo,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum AssumptionKind {
    /// Receivers inherit `key` as a data property that holds the expected function, which is the value.
    Method,
    /// Receivers inherit `key` as an accessor whose getter is the expected function, which is the value.
    Getter,
    /// Receivers inherit `key` as an accessor whose setter is the expected function, which is the value.
    Setter,
    /// Receivers inherit no property `key`. The value is `true`.
    Absent,
    /// The global `key`, or its property `member` if there is one, is a data property that holds what
    /// it held at the start. That is the value.
    Global,
    /// `new` on the value, a closure of `function`, makes an object with the prototype of the static
    /// `shape`, and no key of that shape is inherited as an accessor or as read-only. Before the shape has a
    /// prototype, this takes the one of `arm`'s operand, if that is such a closure.
    Constructor,
    /// `instanceof` with the value as its right side is true of receivers, and runs no code. The value
    /// is the closure of `function` that `arm` was given.
    InstanceOf,
    /// As `InstanceOf`, but it is false.
    NotInstanceOf,
    /// The value is the prototype of `arm`'s operand, which is always the same object. With a `key`, it
    /// is instead the expected function, which that prototype has or inherits as a data property.
    Parent,
    /// Arrays with the intrinsic prototype behave as they do at the start: they inherit no elements,
    /// their `constructor` and its `Symbol.species` are the original ones, and iterating over them (closing
    /// included) runs no code of the program. Iterating over strings and typed arrays runs none either.
    /// Literals inherit no `Symbol.iterator`.
    /// Neither arrays nor strings inherit a property whose key is an integer, negative or not.
    /// The value is `true`.
    PlainArrays,
}
