//! Calls and frames.
//!
//! A frame is an array of values on the runtime's value stack, where the collector finds and updates
//! them. It holds the registers of a function's ops: [`CALLEE`], [`THIS`], [`NEW_TARGET`], the
//! parameters, what [`Signature`] adds, and then locals, which start as `undefined`.

use crate::value::{JsResult, Value};

pub const CALLEE: u32 = 0;
/// The receiver as the caller passed it. For `new`, the new object, or the hole in a derived constructor.
pub const THIS: u32 = 1;
/// `undefined` in a call.
pub const NEW_TARGET: u32 = 2;
pub const FIRST_PARAMETER: u32 = 3;

/// The symbol of the [`Entry`] that builds a frame and runs a function's [`Body`], as a coroutine if it is one.
pub const BASELINE_ENTRY_SYMBOL: &str = "ingot_enter_baseline";

/// The generic entry of anything callable. `argv` stays valid for the call, and its values stay alive.
///
/// To construct with a function of the program, the caller checks its kind, creates `this` unless it is
/// derived, and takes that `this` if the result is no object. Any other function constructs by itself.
pub type Entry =
    unsafe extern "C" fn(callee: Value, this: Value, new_target: Value, argc: usize, argv: *const Value) -> JsResult;

/// Runs a function over a filled frame, from its start (0) or from a resume point.
pub type Body = unsafe extern "C" fn(frame: *mut Value, resume: u32) -> JsResult;

/// What the code of every function starts with.
#[repr(C)]
pub struct Code {
    pub entry: Entry,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum FunctionKind {
    /// Declared with `function`: a constructor, with a `prototype`.
    Ordinary,
    /// An arrow, a method, an accessor, or a function that the compiler made.
    Plain,
    BaseConstructor,
    DerivedConstructor,
    Generator,
    Async,
    AsyncGenerator,
}

impl FunctionKind {
    pub const fn is_coroutine(self) -> bool {
        matches!(self, Self::Generator | Self::Async | Self::AsyncGenerator)
    }

    pub const fn is_constructor(self) -> bool {
        matches!(self, Self::Ordinary | Self::BaseConstructor | Self::DerivedConstructor)
    }
}

/// What decides the start of a function's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Signature {
    /// How many arguments get a register each. Missing ones are `undefined`.
    pub parameters: u32,
    pub kind: FunctionKind,
    pub strict: bool,
    /// Whether a register gets a new array, with tagged elements, of the arguments past `parameters`.
    pub rest: bool,
    /// Whether a register gets a new array, with tagged elements, of all arguments.
    pub arguments: bool,
}

impl Signature {
    #[inline]
    pub const fn rest_register(self) -> u32 {
        FIRST_PARAMETER + self.parameters
    }

    #[inline]
    pub const fn arguments_register(self) -> u32 {
        self.rest_register() + self.rest as u32
    }

    /// In a coroutine: `undefined` when the body is entered. A body that suspends stores
    /// [`Suspension::encode`] here, as a Smi, before it returns the operand.
    #[inline]
    pub const fn suspension_register(self) -> u32 {
        self.arguments_register() + self.arguments as u32
    }

    /// In a coroutine: the value that it is resumed with.
    pub const fn sent_register(self) -> u32 {
        self.suspension_register() + 1
    }

    /// In a coroutine: the [`ResumeMode`], as a Smi.
    pub const fn mode_register(self) -> u32 {
        self.suspension_register() + 2
    }

    pub const fn first_local(self) -> u32 {
        if self.kind.is_coroutine() { self.mode_register() + 1 } else { self.suspension_register() }
    }
}

/// Why a coroutine suspends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Suspension {
    /// A generator of either kind has bound its parameters, and its object is due. It is resumed
    /// only by `next`.
    Start,
    /// `yield`. In an async generator the ops have awaited the operand, and they await the value of a `return` resumption.
    Yield,
    /// `yield*` in a synchronous generator: the operand is the result object itself.
    Delegate,
    Await,
    /// `yield*` of a generator, which the runtime steps through itself. It resumes the body when that generator has
    /// finished, or has a `throw` or a `return` to pass on.
    Follow,
}

impl Suspension {
    pub const fn encode(self, resume: u32) -> i32 {
        (resume << 3 | self as u32) as i32
    }

    #[inline(always)]
    pub const fn decode(bits: i32) -> (Self, u32) {
        let index = if bits & 7 < Self::Follow as i32 { bits & 7 } else { Self::Follow as i32 };
        // SAFETY: the variants are numbered from zero up to `Follow`.
        let why = unsafe { core::mem::transmute::<u8, Self>(index as u8) };
        (why, bits as u32 >> 3)
    }
}

/// How a coroutine goes on. The ops after the suspension act on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResumeMode {
    Next,
    Throw,
    Return,
    /// The generator that it follows has thrown.
    Fail,
}
