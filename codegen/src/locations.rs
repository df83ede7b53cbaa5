//! Telling LLVM which place in the source each instruction stands for.
//!
//! LLVM says where an instruction has ended up only through DWARF's line table. So each place is a numbered *site*, and
//! its number stands in that table for the line. When the DWARF is for a debugger too, the lines are the real ones, and
//! the number is the row's discriminator. `code_map` reads them back.

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use ingot_abi::trace::Position;
use ingot_ir::ops::{FunctionId, Located, Op, Program, RuntimeOp};
use ingot_ir::ssa::Point;
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DICompileUnit, DIFlags, DIFlagsConstants, DILocation, DISubprogram, DWARFEmissionKind,
    DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version,
};
use inkwell::llvm_sys::core::LLVMSetCurrentDebugLocation2;
use inkwell::llvm_sys::debuginfo::{
    LLVMDIBuilderCreateDebugLocation, LLVMDIBuilderCreateLexicalBlockFile, LLVMDIScopeGetFile,
};
use inkwell::module::{FlagBehavior, Module};
use inkwell::values::FunctionValue;

use crate::plan::Plan;

/// The site of code that has no frame of its own in a stack trace.
pub const HIDDEN: u32 = 0;

/// An op of some function, as a stack trace tells of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Spot {
    pub function: FunctionId,
    pub offset: u32,
    pub constructs: bool,
}

impl Spot {
    pub fn at(program: &Program, function: FunctionId, point: Point) -> Self {
        let block = &program.functions[function].blocks[point.block];
        match block.ops.get(point.index as usize) {
            Some(Located { item, offset }) => {
                let constructs =
                    matches!(item, Op::Construct { .. } | Op::Runtime { op: RuntimeOp::ConstructList, .. });
                Self { function, offset: *offset, constructs }
            }
            None => Self { function, offset: block.terminator.offset, constructs: false },
        }
    }

    pub fn position(self, program: &Program) -> Position {
        program.sources[program.functions[self.function].source].position(self.offset)
    }
}

/// For each site but [`HIDDEN`], its spots, outermost first.
#[derive(Default, PartialEq)]
pub struct Sites {
    spots: Vec<Spot>,
    starts: Vec<usize>,
}

impl Sites {
    pub fn get(&self, site: u32) -> &[Spot] {
        let Some(&start) = site.checked_sub(1).and_then(|index| self.starts.get(index as usize)) else { return &[] };
        &self.spots[start..self.starts.get(site as usize).copied().unwrap_or(self.spots.len())]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Spot]> {
        (1..=self.starts.len() as u32).map(|site| self.get(site))
    }

    pub fn push(&mut self, spots: &[Spot]) {
        self.starts.push(self.spots.len());
        self.spots.extend(spots);
    }

    fn number(&mut self, spots: &[Spot]) -> u32 {
        if self.get(self.starts.len() as u32) != spots {
            self.push(spots);
        }
        self.starts.len() as u32
    }
}

pub struct Locations<'a> {
    context: &'a Context,
    plan: &'a Plan<'a>,
    info: DebugInfoBuilder<'a>,
    unit: DICompileUnit<'a>,
    /// The function that is being defined.
    current: Cell<Option<(FunctionId, DISubprogram<'a>)>>,
    inlined: RefCell<HashMap<FunctionId, DISubprogram<'a>>>,
    sites: RefCell<Sites>,
}

impl<'a> Locations<'a> {
    pub fn new(context: &'a Context, module: &Module<'a>, plan: &'a Plan<'a>) -> Self {
        for (name, version) in [("Debug Info Version", debug_metadata_version()), ("Dwarf Version", 4)] {
            module.add_basic_value_flag(
                name,
                FlagBehavior::Warning,
                context.i32_type().const_int(version.into(), false),
            );
        }
        let kind = if plan.options.debug_info { DWARFEmissionKind::Full } else { DWARFEmissionKind::LineTablesOnly };
        // No debugger knows JavaScript, and in C a name is shown as it is.
        let language = DWARFSourceLanguage::C;
        let (info, unit) = module.create_debug_info_builder(
            true, language, "program", ".", "ingot", false, "", 0, "", kind, 0, false, false, "", "",
        );
        Self {
            context,
            plan,
            info,
            unit,
            current: Cell::new(None),
            inlined: RefCell::default(),
            sites: RefCell::default(),
        }
    }

    /// Makes `body` one of the function `id`, with what follows hidden.
    pub fn begin(&self, builder: &Builder<'a>, body: FunctionValue<'a>, id: FunctionId) {
        let subprogram = self.subprogram(id);
        body.set_subprogram(subprogram);
        self.current.set(Some((id, subprogram)));
        // A debugger takes the first instruction with a line for the end of the prologue.
        if self.plan.options.debug_info { builder.unset_current_debug_location() } else { self.hide(builder) }
    }

    fn subprogram(&self, id: FunctionId) -> DISubprogram<'a> {
        let (name, file, line) = if self.plan.options.debug_info {
            let program = &self.plan.unit.program;
            let source = &program.sources[program.functions[id].source];
            let line = source.position(program.functions[id].span.start).line;
            (program.title(id), self.info.create_file(&source.name, "."), line)
        } else {
            (String::new(), self.unit.get_file(), HIDDEN + 1)
        };
        let ty = self.info.create_subroutine_type(file, None, &[], DIFlags::ZERO);
        self.info.create_function(
            file.as_debug_info_scope(),
            &name,
            Some(""),
            file,
            line,
            ty,
            false,
            true,
            line,
            DIFlags::ZERO,
            false,
        )
    }

    /// What follows only hands the call on to another body, which has the frame.
    pub fn hide(&self, builder: &Builder<'a>) {
        let (function, subprogram) = self.current.get().expect("a body is being defined");
        let program = &self.plan.unit.program;
        let start = Spot { function, offset: program.functions[function].span.start, constructs: false };
        let line = if self.plan.options.debug_info { start.position(program).line } else { HIDDEN + 1 };
        builder.set_current_debug_location(self.location(Position { line, column: 0 }, subprogram, None));
    }

    /// What follows stands for the last of `spots`, in calls that the others have inlined.
    pub fn set(&self, builder: &Builder<'a>, spots: &[Spot]) {
        let site = self.sites.borrow_mut().number(spots);
        let (_, mut scope) = self.current.get().expect("a body is being defined");
        if !self.plan.options.debug_info {
            return builder.set_current_debug_location(self.location(
                Position { line: site + 1, column: 0 },
                scope,
                None,
            ));
        }
        let (program, mut caller) = (&self.plan.unit.program, None);
        for (call, callee) in spots.iter().zip(&spots[1..]) {
            caller = Some(self.location(call.position(program), scope, caller));
            scope =
                *self.inlined.borrow_mut().entry(callee.function).or_insert_with(|| self.subprogram(callee.function));
        }
        let Position { line, column } = spots[spots.len() - 1].position(program);
        let caller = caller.map_or(std::ptr::null_mut(), |caller| caller.as_mut_ptr());
        // SAFETY: all the metadata is of this context. Inkwell has no wrapper for a scope with a discriminator.
        unsafe {
            let file = LLVMDIScopeGetFile(scope.as_mut_ptr());
            let scope = LLVMDIBuilderCreateLexicalBlockFile(self.info.as_mut_ptr(), scope.as_mut_ptr(), file, site);
            let location = LLVMDIBuilderCreateDebugLocation(self.context.raw(), line, column, scope, caller);
            LLVMSetCurrentDebugLocation2(builder.as_mut_ptr(), location);
        }
    }

    fn location(&self, at: Position, scope: DISubprogram<'a>, caller: Option<DILocation<'a>>) -> DILocation<'a> {
        self.info.create_debug_location(self.context, at.line, at.column, scope.as_debug_info_scope(), caller)
    }

    pub fn finish(&self) {
        self.info.finalize();
    }

    pub fn take_sites(&self) -> Sites {
        self.sites.take()
    }
}
