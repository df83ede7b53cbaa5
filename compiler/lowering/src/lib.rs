//! JavaScript text to ops: parsing, early errors, scope analysis and lowering.
//!
//! The compiler and `eval` share this crate, so it knows nothing of files or of TypeScript. A text is
//! [`parse`]d, analysed as a [`Unit`], and then lowered into a program under some [`Linkage`].

pub mod builder;
mod define;
mod diagnostic;
pub mod dynamic;
mod early;
mod hidden;
mod lower;
pub mod modules;
mod nesting;
mod parse;
mod scopes;
pub mod syntax;

use foldhash::HashMap;
use ingot_ir::ops::{self, Annotation, FunctionId, SlotId, SourceId};
use swc_atoms::Atom;
use swc_common::Span;
use swc_ecma_ast::{Program, Stmt};

pub use self::define::Define;
pub use self::diagnostic::{Diagnostic, SyntaxError};
pub use self::lower::Patches;
use self::modules::Interface;
pub use self::nesting::TOO_DEEP;
pub use self::parse::{javascript, parse};
pub use self::scopes::collect::COMMONJS_PARAMETERS;
pub use self::scopes::environment::Environment;
use self::scopes::{FunctionScopes, Scopes};

/// The string constant that is added to a program that can get at `eval` or a `Function` constructor.
pub const EVAL_MARKER: &str = "ingot:eval";

/// How a text is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Module,
    /// The body of a function of `exports`, `require`, `module`, `__filename` and `__dirname`.
    CommonJs,
    Script,
    Eval,
    /// Strict function declarations that may name runtime operations, as `$name(...)`.
    Prelude,
}

/// A text that has no early errors.
pub struct Unit {
    pub interface: Interface,
    goal: Goal,
    statements: Vec<Stmt>,
    scopes: Scopes,
    top: FunctionScopes,
    environment: Environment,
}

/// What a unit needs to know of the program around it.
#[derive(Default)]
pub struct Linkage {
    /// The number by which the runtime knows the file.
    pub module: u32,
    /// Whether another module may use its exports before it has run.
    pub cyclic: bool,
    /// Whether a CommonJS file is never run again.
    pub runs_once: bool,
    /// The slot of each exported binding, by its local name.
    pub exports: HashMap<Atom, SlotId>,
    pub imports: HashMap<Atom, ImportedSlot>,
    /// For each imported namespace, by its local name, the exports that can be read without it.
    pub namespaces: HashMap<Atom, HashMap<Atom, ImportedSlot>>,
    /// The last that fits an expression replaces it.
    pub defines: Vec<Define>,
    /// What the types claim of declared names and of the operands of casts.
    pub annotations: HashMap<Span, Annotation>,
    /// For a file of the library.
    pub patches: Option<std::rc::Rc<Patches>>,
}

impl Linkage {
    /// The `module` of code that belongs to no file. Its specifiers are relative to the entry.
    const NO_MODULE: u32 = u32::MAX;
}

#[derive(Clone, Copy)]
pub struct ImportedSlot {
    pub slot: SlotId,
    pub may_be_uninitialized: bool,
}

/// The functions that a unit became.
pub struct Lowered {
    pub body: FunctionId,
    /// What a module's slots must hold before any module runs: a new closure, or else `undefined`.
    pub hoisted: Vec<(SlotId, Option<FunctionId>)>,
    /// Whether a CommonJS file looks at any of the arguments of its wrapper.
    pub uses_arguments: bool,
    /// The declarations of a prelude.
    pub functions: Vec<(String, FunctionId)>,
    /// For each capture of `eval` code, which of the caller's cells it is.
    pub captures: Vec<usize>,
    /// The slots of `eval` code that stand for those of the compiled program, with their indexes there.
    pub outer_slots: HashMap<SlotId, u32>,
}

impl Unit {
    pub fn analyze(
        program: Program,
        text: &str,
        goal: Goal,
        environment: Environment,
        expose_home_object: bool,
    ) -> Result<Self, Vec<SyntaxError>> {
        let mut errors = early::check(&program, text, goal, environment.context.strict);
        let (interface, statements, module_errors) = modules::split(program);
        errors.extend(module_errors);
        if !errors.is_empty() {
            return Err(errors);
        }
        let (scopes, top) = scopes::collect::collect(&statements, goal, &interface, &environment, expose_home_object)?;
        Ok(Self { interface, goal, statements, scopes, top, environment })
    }

    pub fn has_top_level_await(&self) -> bool {
        self.scopes.has_top_level_await
    }

    /// Whether the top level of a module or of a CommonJS file declares `name`.
    pub fn declares(&self, name: &Atom) -> bool {
        self.scopes.scopes[self.top.body].get(name.clone()).is_some()
    }

    /// Adds the unit's functions to `program`, which already has its source.
    pub fn lower(mut self, program: &mut ops::Program, source: SourceId, linkage: &Linkage) -> Lowered {
        self.scopes.frames[self.top.frame].runs_once |= linkage.runs_once;
        self.scopes.resolve(linkage.cyclic);
        // The library spells out every global that it needs, and evaluates no text.
        if !program.sources[source].is_library {
            program.reflects_on_globals |= self.scopes.reflects_on_globals || self.scopes.reaches_eval;
            if self.scopes.reaches_eval {
                program.strings.intern(EVAL_MARKER);
            }
        }
        lower::lower(&self, program, source, linkage)
    }
}

/// Runs `work` on a stack that is deep enough for any tree that `length` bytes of text can spell.
pub fn with_stack_for<T>(length: usize, work: impl FnOnce() -> T) -> T {
    const BASE: usize = 1 << 20;
    const PER_BYTE: usize = 8 << 10;
    // Enough for the deepest tree that `parse` returns. All of it counts towards a limit such as `ulimit -d`.
    const MOST: usize = if cfg!(debug_assertions) { 1 << 30 } else { 256 << 20 };
    stacker::grow(length.saturating_mul(PER_BYTE).saturating_add(BASE).min(MOST), work)
}

/// The name of a binding as the program may see it. A transform keeps the names that it invents apart
/// from the program's by a suffix that starts with `%`.
fn display_name(name: &str) -> &str {
    if name == hidden::DEFAULT { "default" } else { name.split_once('%').map_or(name, |(name, _)| name) }
}
