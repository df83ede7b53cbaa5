//! The one structure that holds a thread's mutable state.

use std::cell::Cell;
use std::marker::PhantomPinned;
use std::mem::MaybeUninit;

use ingot_abi::mutator::Mutator;
use ingot_abi::program::Program;
use ingot_abi::{JsResult, ShapeId, Value};
use ingot_heap::{Heap, Options};

use crate::cache::Caches;
use crate::coroutine::Running;
use crate::function::ValueStack;
use crate::jobs::Jobs;
use crate::modules::Registry;
use crate::process::Process;
use crate::roots::Roots;
use crate::shape::{Memo, Recent, Shapes};
use crate::stats::Counters;
use crate::string::InternTable;
use crate::{Part, bigint};

/// Where the context is. A process runs one program, on one thread, and a constant address saves each operation a load.
#[cfg(not(test))]
#[inline(always)]
fn place() -> *mut Context {
    static mut CONTEXT: MaybeUninit<Context> = MaybeUninit::uninit();
    (&raw mut CONTEXT).cast()
}

#[cfg(test)]
fn place() -> *mut Context {
    thread_local!(static CONTEXT: *mut MaybeUninit<Context> = Box::into_raw(Box::new_uninit()));
    CONTEXT.with(|place| place.cast())
}

/// The state that compiled code shares, which it finds by this name.
#[cfg(not(test))]
#[inline(always)]
pub(crate) fn mutator() -> &'static Mutator {
    #[unsafe(export_name = "ingot_mutator")]
    // SAFETY: a mutator is nothing but numbers.
    static mut MUTATOR: Mutator = unsafe { std::mem::zeroed() };
    // SAFETY: only the thread that runs the program uses it.
    unsafe { &*(&raw const MUTATOR).cast() }
}

#[cfg(test)]
pub(crate) fn mutator() -> &'static Mutator {
    thread_local!(static MUTATOR: &'static Mutator = Box::leak(Box::default()));
    MUTATOR.with(|mutator| *mutator)
}

/// The state of the thread that runs a program. It lives until the process ends.
pub struct Context {
    pub(crate) heap: &'static Heap,
    pub(crate) program: &'static Program,
    pub(crate) parts: &'static [&'static Part],
    /// Those that have been made.
    pub(crate) intrinsics: Vec<&'static crate::Intrinsic>,
    pub(crate) exception: Cell<Option<Value>>,
    pub(crate) stack: ValueStack,
    /// The innermost coroutine that has been resumed, or null.
    pub(crate) running: *const Running,
    pub(crate) roots: Roots,
    pub(crate) shapes: Shapes,
    /// The shape of the object that is being allocated, which no cell may have yet.
    pub(crate) allocating: Cell<ShapeId>,
    pub(crate) recent: Recent,
    pub(crate) memo: Memo,
    pub(crate) caches: Caches,
    pub(crate) interned: InternTable,
    pub(crate) jobs: Jobs,
    pub process: Process,
    pub(crate) modules: Registry,
    /// Whether a script has declared a global `let`, `const` or class.
    pub(crate) has_global_lexicals: bool,
    pub(crate) counters: Counters,
    pub(crate) traces: crate::trace::State,
    pub(crate) registered_cells: [bool; ShapeId::FIRST_OBJECT.0 as usize],
    pub(crate) bigint_operations: Option<&'static bigint::Operations>,
    identity_hash: u32,
    /// Compiled code and the collector re-enter the context while callers hold `&mut Context`. A type that
    /// is not `Unpin` makes no promise that such a reference is unique.
    _reentrant: PhantomPinned,
}

impl Context {
    /// Makes this thread's context.
    ///
    /// # Safety
    /// `program` is as the compiler emitted it, and the thread has no context yet.
    #[expect(clippy::mut_from_ref, reason = "the result is the new context")]
    pub(crate) unsafe fn create(
        options: Options,
        program: &'static Program,
        parts: &'static [&'static Part],
    ) -> &'static mut Self {
        let context = Self {
            heap: Box::leak(Box::new(Heap::new(mutator(), options))),
            program,
            parts,
            intrinsics: Vec::new(),
            exception: Cell::new(None),
            stack: ValueStack::new(),
            running: std::ptr::null(),
            roots: Roots::default(),
            shapes: Shapes::new(program.shapes.length),
            allocating: Cell::new(ShapeId::NONE),
            recent: Recent::default(),
            memo: Memo::default(),
            caches: Caches::new(),
            interned: InternTable::default(),
            jobs: Jobs::default(),
            process: Process::default(),
            modules: Registry::default(),
            has_global_lexicals: false,
            counters: Counters::default(),
            traces: crate::trace::State::new(),
            registered_cells: [false; _],
            bigint_operations: None,
            identity_hash: 0,
            _reentrant: PhantomPinned,
        };
        // SAFETY: nothing refers to the place yet.
        unsafe { place().write(context) };
        let context = Self::current();
        context.register_formats();
        // SAFETY: the caller vouches for the program.
        context.interned.seed(unsafe { program.strings.get() });
        context
    }

    /// The context, for code on the program's thread that was not handed it.
    #[doc(hidden)]
    #[inline(always)]
    pub fn current<'a>() -> &'a mut Self {
        // SAFETY: cells and compiled code exist only on the thread that has made the context, which is never freed.
        unsafe { &mut *place() }
    }

    #[inline(always)]
    pub fn heap(&self) -> &'static Heap {
        self.heap
    }

    pub fn program(&self) -> &'static Program {
        self.program
    }

    /// The bindings of the program that exist once.
    pub fn slots(&self) -> &'static [Cell<Value>] {
        // SAFETY: the program is as the compiler emitted it.
        unsafe { self.program.slots.get() }
    }

    /// Throws a `RangeError` if the machine stack is nearly full. Whatever recurses on a program's data calls it.
    #[inline(always)]
    pub fn check_stack(&mut self) -> JsResult<()> {
        let here = MaybeUninit::<u8>::uninit();
        if here.as_ptr().addr() < mutator().stack_limit.get() { self.stack_overflow() } else { Ok(()) }
    }

    /// A well-mixed number that is not zero.
    pub(crate) fn next_identity_hash(&mut self) -> u32 {
        self.identity_hash = self.identity_hash.wrapping_add(1);
        crate::table::hash_word(self.identity_hash.into()).max(1)
    }
}
