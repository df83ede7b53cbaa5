//! Lowered text, with the strings, slots and function descriptions that running it needs.

use std::cell::{Cell, OnceCell, UnsafeCell};

use cranelift_entity::{EntityRef, PrimaryMap};
use ingot_abi::description::FunctionInfo;
use ingot_abi::frame::{self};
use ingot_core::function::{enter_baseline, new_closure};
use ingot_core::heap::{Rooted, RootedVec, Trace, Tracer};
use ingot_core::prelude::*;
use ingot_ir::ops::{Function, FunctionId, Program, SlotId, StringId};
use ingot_lowering::Lowered;

use crate::instruction::Body;

pub struct Code {
    program: Program,
    lowered: Lowered,
    strings: RootedVec,
    /// Those that stand for slots of the compiled program stay unused.
    slots: RootedVec,
    functions: OnceCell<Rooted<Functions>>,
}

/// A function as the runtime sees it, followed by what the interpreter needs.
#[repr(C)]
pub struct Interpreted {
    /// The collector updates its name.
    info: UnsafeCell<FunctionInfo>,
    pub ops: &'static Function,
    pub code: &'static Code,
    /// Translated when the function is first called.
    pub body: OnceCell<Body>,
}

struct Functions(PrimaryMap<FunctionId, Interpreted>);

impl Trace for Functions {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        for function in self.0.values() {
            // SAFETY: a `Cell` has the layout of its contents, and nothing reads the name during a collection.
            tracer
                .visit(unsafe { &*(&raw const (*function.info.get()).name).cast::<Cell<Gc<ingot_abi::cells::Str>>>() });
            function.body.get().inspect(|body| tracer.visit_all(&body.constants));
        }
    }
}

impl Code {
    /// `interpret` is what runs its functions.
    pub fn load(cx: &mut Context, (program, lowered): (Program, Lowered), interpret: frame::Body) -> &'static Self {
        let (mut strings, mut slots) = (RootedVec::new(), RootedVec::new());
        for (_, units) in program.strings.iter() {
            strings.push(JsString::from_utf16(cx, units).intern(cx).into());
        }
        slots.resize(program.slots.len(), Value::HOLE);
        let code = &*Box::leak(Box::new(Self { program, lowered, strings, slots, functions: OnceCell::new() }));
        code.functions.get_or_init(|| {
            Rooted::new(Functions(code.program.functions.values().map(|ops| code.describe(ops, interpret)).collect()))
        });
        code
    }

    fn describe(&'static self, ops: &'static Function, interpret: frame::Body) -> Interpreted {
        let source = &self.program.sources[ops.source].text[ops.span.start as usize..ops.span.end as usize];
        let info = FunctionInfo {
            code: frame::Code { entry: enter_baseline },
            baseline: interpret,
            body: interpret,
            name: self.string(ops.name).as_string().expect("a name is a string").cell(),
            source: source.as_ptr(),
            instance: std::ptr::null(),
            signature: ops.signature,
            source_length: source.len() as u32,
            frame_size: ops.registers,
            length: ops.length,
            home_capture: ops.home_capture.unwrap_or(u32::MAX),
        };
        Interpreted { info: UnsafeCell::new(info), ops, code: self, body: OnceCell::new() }
    }

    /// Whether it keeps nothing from one run to the next, as it would the object of a tagged template.
    pub fn is_reusable(&self) -> bool {
        self.program.slots.len() == self.lowered.outer_slots.len()
    }

    #[inline]
    pub fn string(&self, id: StringId) -> Value {
        self.strings.at(id.index())
    }

    pub fn slot(&'static self, cx: &Context, id: SlotId) -> &'static Cell<Value> {
        self.lowered
            .outer_slots
            .get(&id)
            .map_or_else(|| &self.slots.as_cells()[id.index()], |&outer| &cx.slots()[outer as usize])
    }

    pub fn closure(&'static self, cx: &mut Context, id: FunctionId, captures: &[Value]) -> Value {
        let function = &self.functions.get().expect("the code is loaded").0[id];
        // SAFETY: only a collection writes to the description.
        new_closure(cx, unsafe { &*function.info.get() }, captures).into()
    }

    /// A closure of the top level, over those of the caller's `cells` that it uses.
    pub fn body(&'static self, cx: &mut Context, cells: &[Value]) -> Value {
        let captures: List = self.lowered.captures.iter().map(|&index| cells[index]).collect();
        self.closure(cx, self.lowered.body, &captures)
    }
}
