//! The translation of an analysed tree into ops.
//!
//! An expression is lowered towards a destination register, and gives back where its value is: that
//! register, the register of a variable, or a constant. A destination that is a variable is written
//! only once the value is complete.

mod bindings;
mod calls;
mod classes;
mod control;
mod coroutines;
mod describe;
mod expressions;
mod functions;
mod labels;
mod literals;
mod loops;
mod operators;
mod originals;
mod patterns;
mod places;
mod statements;
mod switches;
mod top_level;
mod using;

use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::HashMap;
use ingot_abi::frame::{FunctionKind, Signature};
use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{
    Constant, Op, Operand, PrivateId, Program, Reg, RuntimeOp, SlotId, SourceId, StringId, Terminator,
};
use swc_atoms::Atom;
use swc_common::Span;
use swc_ecma_ast::Class;

use self::control::Control;
pub use self::originals::Patches;
use crate::builder::{Builder, number};
use crate::scopes::{BindingId, FrameId, ScopeId, Scopes};
use crate::{Goal, Linkage, Lowered, Unit};

struct Lowerer<'a> {
    program: &'a mut Program,
    source: SourceId,
    goal: Goal,
    scopes: &'a Scopes,
    linkage: &'a Linkage,
    locations: SecondaryMap<BindingId, Option<Location>>,
    /// The slots that some op already stores to.
    stored: EntitySet<SlotId>,
    names: HashMap<Atom, StringId>,
    scope: ScopeId,
    code: Builder,
    function: Activation<'a>,
    out: Lowered,
}

/// Where a binding of a scope that has been entered is.
#[derive(Clone, Copy)]
enum Location {
    /// It holds the value or the cell.
    Register(Reg),
    Slot(SlotId),
    Private(PrivateId),
}

/// The state of the function being lowered.
struct Activation<'a> {
    frame: FrameId,
    captures: HashMap<BindingId, u32>,
    controls: Vec<Control<'a>>,
    /// Collects the value of `eval` code.
    completion: Option<Reg>,
    derived_this: Option<BindingId>,
    /// The class whose fields this constructor initialises itself.
    inline_fields: Option<&'a Class>,
}

impl Activation<'_> {
    fn new(scopes: &Scopes, frame: FrameId) -> Self {
        let captures = scopes.frames[frame].captures.iter().copied().zip(0..).collect();
        Self { frame, captures, controls: vec![], completion: None, derived_this: None, inline_fields: None }
    }
}

/// The signature of a function that takes nothing and is no constructor.
const PLAIN: Signature =
    Signature { parameters: 0, kind: FunctionKind::Plain, strict: true, rest: false, arguments: false };

pub fn lower(unit: &Unit, program: &mut Program, source: SourceId, linkage: &Linkage) -> Lowered {
    let mut lowerer = Lowerer {
        program,
        source,
        goal: unit.goal,
        scopes: &unit.scopes,
        linkage,
        locations: SecondaryMap::new(),
        stored: EntitySet::new(),
        names: HashMap::default(),
        scope: unit.top.body,
        code: Builder::new(PLAIN, 0),
        function: Activation::new(&unit.scopes, unit.top.frame),
        out: Lowered {
            body: Program::MAIN,
            hoisted: vec![],
            uses_arguments: false,
            functions: vec![],
            captures: vec![],
            outer_slots: HashMap::default(),
        },
    };
    lowerer.top_level(unit);
    lowerer.out
}

impl Lowerer<'_> {
    fn is_strict(&self) -> bool {
        self.scopes.scopes[self.scope].context.strict
    }

    /// Attributes the next ops to the start of `span`.
    fn at(&mut self, span: Span) {
        if !span.is_dummy() {
            self.code.offset = span.lo.0 - 1;
        }
    }

    fn intern(&mut self, text: &str) -> StringId {
        self.program.strings.intern(text)
    }

    fn name(&mut self, name: &Atom) -> StringId {
        *self.names.entry(name.clone()).or_insert_with(|| self.program.strings.intern(name))
    }

    fn string(&mut self, text: &str) -> Operand {
        Constant::String(self.intern(text)).into()
    }

    /// Runs `lower` and frees the registers that it took.
    fn with_temporaries<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.code.mark();
        let result = lower(self);
        self.code.release(mark);
        result
    }

    fn throw_parts(&mut self, kind: ErrorKind, parts: &[Operand]) {
        self.with_temporaries(|this| {
            let error = this.code.computed(RuntimeOp::NewError, [&[number(kind as u8)], parts].concat());
            this.code.terminate(Terminator::Throw(error));
        });
    }

    fn throw(&mut self, kind: ErrorKind, message: &str) {
        let message = self.string(message);
        self.throw_parts(kind, &[message]);
    }

    /// Runs `lower` only if the test holds.
    fn when(&mut self, test: ingot_ir::ops::Test, value: impl Into<Operand>, lower: impl FnOnce(&mut Self)) {
        let end = self.code.block();
        self.code.jump_unless(test, value, end);
        self.with_temporaries(lower);
        self.code.enter(end);
    }

    /// Runs `lower` only if the test fails.
    fn unless(&mut self, test: ingot_ir::ops::Test, value: impl Into<Operand>, lower: impl FnOnce(&mut Self)) {
        let end = self.code.block();
        self.code.jump_if(test, value, end);
        self.with_temporaries(lower);
        self.code.enter(end);
    }

    /// Records what the types claim of the value of the node at `span`.
    fn annotate(&mut self, span: Span, value: Operand) {
        if let (Some(&annotation), Operand::Reg(value)) = (self.linkage.annotations.get(&span), value) {
            self.code.emit(Op::Annotate { value, annotation });
        }
    }
}
