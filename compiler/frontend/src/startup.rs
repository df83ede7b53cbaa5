//! Lowers every module that may run, and writes the `main` that runs them.
//!
//! Where the order of evaluation is known, `main` calls the bodies one by one. Top-level `await`,
//! `import()`, `import.meta`, CommonJS and JSON need the runtime's registry, which `main` then fills first.
//! Library files are always left to the registry, since many of them run only on demand.

use std::path::PathBuf;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use ingot_abi::frame::{FunctionKind, Signature};
use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{
    Constant, Contents, Function, FunctionId, Key, Op, Operand, Program, Reg, RuntimeOp, SlotId, Source, SourceId,
    Terminator, Test,
};
use ingot_lowering::builder::{Builder, boolean, number};
use swc_core::atoms::Atom;

use crate::PROGRAM_VARIABLE;
use crate::dynamic::Via;
use crate::files::Relocation;
use crate::graph::{Format, Graph, ModuleId};
use crate::link::{Linked, TSC_DEFAULT};
use crate::node_api::NodeModule;
use crate::provided::Place;

const SIGNATURE: Signature =
    Signature { parameters: 0, kind: FunctionKind::Plain, strict: true, rest: false, arguments: false };

/// What a module has become.
#[derive(Clone, Default)]
struct Compiled {
    /// What reading its file gives.
    contents: Option<Contents>,
    /// Its own code.
    body: Option<FunctionId>,
    /// For a module that is no ES module, the function that fills the slots of its importers.
    facade: Option<FunctionId>,
    hoisted: Vec<(SlotId, Option<FunctionId>)>,
    needs_registry: bool,
}

/// Writes one function that has no source.
struct Writer<'a> {
    program: &'a mut Program,
    code: Builder,
}

/// Takes the first function and the first source of an empty program.
pub fn reserve_main(program: &mut Program) {
    program.sources.push(Source::new("<startup>".into(), "".into()));
    let main = Writer::new(program).finish();
    program.functions.push(main);
}

/// Each of `programs` is the entries to run, or `None` for one that has errors.
pub fn write_main(
    graph: &mut Graph,
    linked: SecondaryMap<ModuleId, Linked>,
    program: &mut Program,
    programs: &[Option<&[ModuleId]>],
    assets: Vec<(PathBuf, Arc<[u8]>)>,
    chosen_at_start: bool,
) {
    let roots: Vec<_> = programs.iter().flatten().flat_map(|entries| entries.iter().copied()).collect();
    let mut compiled = SecondaryMap::new();
    let reachable = graph.reachable(&roots);
    let relocation = graph.relocation();
    for &id in &reachable {
        let module = &mut graph.modules[id];
        let scheme = if module.format == Format::Module { "file://" } else { "" };
        module.source.location = module.path.is_absolute().then(|| scheme.to_owned() + &relocation.apply(&module.path));
        compiled[id] = compile(graph, id, &linked, program);
    }
    let modules = Modules { relocation, graph, linked, compiled };
    if modules.uses_registry(&reachable) {
        modules.embed(&reachable, assets, program);
    }
    let mut starts = vec![];
    for (index, entries) in programs.iter().enumerate() {
        starts.extend(entries.map(|entries| (index, modules.start(entries, Writer::new(program)))));
    }
    let main = match chosen_at_start {
        true => {
            let starts = starts.into_iter().map(|(index, start)| (index, program.functions.push(start))).collect();
            Some(Writer::new(program).choose(starts))
        }
        false => starts.pop().map(|(_, start)| start),
    };
    if let Some(main) = main {
        program.functions[Program::MAIN] = main;
    }
}

fn compile(graph: &mut Graph, id: ModuleId, all: &SecondaryMap<ModuleId, Linked>, program: &mut Program) -> Compiled {
    let (module, linked) = (&mut graph.modules[id], &all[id]);
    let mut compiled = Compiled { needs_registry: module.format == Format::Json, ..Compiled::default() };
    if module.format == Format::Json {
        compiled.contents = Some(Contents::Bytes(module.source.text.clone().into()));
    }
    if let Some(code) = module.code.take() {
        let source = program.sources.push(module.source.clone());
        compiled.contents = Some(Contents::Source(source));
        compiled.needs_registry |=
            code.requests.needs_registry || code.requests.forks || code.unit.has_top_level_await();
        let lowered = code.unit.lower(program, source, &linked.linkage);
        compiled.needs_registry |= module.format == Format::CommonJs && (lowered.uses_arguments || !module.is_entry);
        (compiled.body, compiled.hoisted) = (Some(lowered.body), lowered.hoisted);
    }
    let is_imported = linked.is_imported || module.format != Format::CommonJs;
    if is_imported && !matches!(module.format, Format::Module | Format::Script | Format::Opaque) {
        let default = module.implementation.and_then(|file| all[file].exports.get(&Atom::from("default")).copied());
        let facade = Writer::new(program).facade(id, module.format, &module.source.name, linked, default);
        compiled.facade = Some(program.functions.push(facade));
    }
    compiled
}

struct Modules<'a> {
    graph: &'a Graph,
    relocation: Relocation,
    linked: SecondaryMap<ModuleId, Linked>,
    compiled: SecondaryMap<ModuleId, Compiled>,
}

impl Modules<'_> {
    fn start(&self, entries: &[ModuleId], mut writer: Writer) -> Function {
        let mut reachable = self.graph.reachable(entries);
        // A script can also be imported, as a module, which must then be the last to take its path.
        reachable.sort_by_key(|&id| self.graph.modules[id].format != Format::Script);
        let uses_registry = self.uses_registry(&reachable);
        for &id in &reachable {
            let mark = writer.code.mark();
            self.instantiate(id, &mut writer);
            if uses_registry || self.graph.modules[id].source.is_library {
                self.register(id, &mut writer);
            }
            writer.code.release(mark);
        }
        entries.iter().for_each(|&id| self.provide(id, &mut writer));
        let mut scripts: Vec<_> = reachable.iter().flat_map(|&id| self.graph.modules[id].scripts.clone()).collect();
        if !scripts.is_empty() {
            scripts.extend(entries);
            let scripts: Vec<_> = scripts.iter().map(|id| number(id.as_u32())).collect();
            let (has_run, usual) = (writer.code.computed(RuntimeOp::RunScriptArgument, scripts), writer.code.block());
            writer.code.jump_unless(Test::Truthy, has_run, usual);
            writer.code.terminate(Terminator::Return(Operand::UNDEFINED));
            writer.code.enter(usual);
        }
        if entries.last().is_some_and(|&id| self.graph.modules[id].format != Format::Module) {
            writer.code.perform(RuntimeOp::StartClassicEntry, []);
        }
        for id in if uses_registry { entries.to_vec() } else { self.graph.evaluation_order(entries) } {
            let (compiled, mark) = (&self.compiled[id], writer.code.mark());
            match self.graph.modules[id].format {
                Format::CommonJs if uses_registry => {
                    writer.code.perform(RuntimeOp::RequireModule, [number(id.as_u32()), boolean(true)])
                }
                Format::CommonJs => {
                    let exports = writer.code.temporary();
                    writer.code.emit(Op::NewObject { dst: exports, properties: vec![], shape: None });
                    compiled.body.into_iter().for_each(|body| writer.call(body, exports.into()));
                }
                Format::Module | Format::Json if uses_registry => {
                    writer.code.perform(RuntimeOp::EvaluateModule, [number(id.as_u32())])
                }
                _ => {
                    compiled.facade.or(compiled.body).into_iter().for_each(|body| writer.call(body, Operand::UNDEFINED))
                }
            }
            writer.code.release(mark);
        }
        writer.finish()
    }

    /// Fills the slots that must be ready before any module runs.
    fn instantiate(&self, id: ModuleId, writer: &mut Writer) {
        for &(slot, function) in &self.compiled[id].hoisted {
            let mark = writer.code.mark();
            let value = writer.closure(function);
            writer.code.emit(Op::StoreSlot { slot, value });
            writer.code.release(mark);
        }
        let (module, linked) = (&self.graph.modules[id], &self.linked[id]);
        if let Some(known) = NodeModule::find(&module.source.name).filter(|_| module.format == Format::Builtin) {
            let is_absent = |name| self.graph.absent_exports.contains(&format!("{}.{name}", module.source.name));
            let missing = known.missing().filter(|&name| !is_absent(name));
            let names = [&module.source.name, &missing.collect::<Vec<_>>().join(" ")].map(|text| writer.string(text));
            writer.code.perform(RuntimeOp::DefineMissingExports, names);
        }
        if let Some(slot) = linked.namespace.filter(|_| self.graph.modules[id].format == Format::Module) {
            let exports = linked.exports.iter().flat_map(|(name, slot)| [writer.string(name), number(slot.as_u32())]);
            let exports: Vec<_> = exports.collect();
            let value = writer.code.computed(RuntimeOp::NewNamespace, exports);
            writer.code.emit(Op::StoreSlot { slot, value });
        }
    }

    /// Defines the globals and their members that are written in TypeScript.
    fn provide(&self, entry: ModuleId, writer: &mut Writer) {
        for (row, _) in &self.graph.modules[entry].provided {
            let holder = match row.place {
                Place::Global => "globalThis",
                Place::MemberOf(global) => global,
                Place::Runtime => continue,
            };
            let names = [holder, row.name, row.file, row.export].map(|text| writer.string(text));
            writer.code.perform(
                RuntimeOp::DefineLibraryProperty,
                names.into_iter().chain([boolean(row.is_enumerable)]).collect::<Vec<_>>(),
            );
        }
    }

    fn register(&self, id: ModuleId, writer: &mut Writer) {
        let (module, compiled, index) = (&self.graph.modules[id], &self.compiled[id], number(id.as_u32()));
        let path = writer.string(&self.path(id));
        let commonjs = writer.closure(compiled.body.filter(|_| module.format == Format::CommonJs));
        let body = writer.closure(if module.format == Format::Module { compiled.body } else { compiled.facade });
        let namespace = self.linked[id].namespace.map_or(Operand::UNDEFINED, |slot| number(slot.as_u32()));
        let mut args = vec![index, path, body, commonjs, namespace];
        args.extend(module.imports.iter().map(|import| number(import.as_u32())));
        writer.code.perform(RuntimeOp::DefineModule, args);
        if module.format == Format::CommonJs && self.linked[id].linkage.runs_once {
            writer.code.perform(RuntimeOp::DefineSingleRun, [index]);
        }
        if let Some(error) = module.errors.first() {
            let message = writer.string(&error.message);
            let code = module.error_code.map_or(Operand::UNDEFINED, |code| writer.string(code));
            writer.code.perform(RuntimeOp::DefineModuleError, [index, message, code]);
        }
        for edge in module.dynamic.iter().filter(|_| !module.source.is_library) {
            if let Some(specifier) = &edge.specifier {
                let (specifier, is_require) = (writer.string(specifier), boolean(edge.via == Via::Require));
                writer
                    .code
                    .perform(RuntimeOp::DefineSpecifier, [index, specifier, is_require, number(edge.target.as_u32())]);
            }
        }
    }

    /// Its name in the registry.
    fn path(&self, id: ModuleId) -> String {
        match &self.graph.modules[id].path {
            path if path.is_absolute() => self.relocation.apply(path),
            specifier => specifier.display().to_string(),
        }
    }

    fn uses_registry(&self, reachable: &[ModuleId]) -> bool {
        reachable.iter().any(|&id| self.compiled[id].needs_registry && !self.graph.modules[id].source.is_library)
    }

    /// Lets the program read its own files. Only one that has a registry can learn where they are.
    fn embed(&self, reachable: &[ModuleId], assets: Vec<(PathBuf, Arc<[u8]>)>, program: &mut Program) {
        program
            .files
            .extend(assets.into_iter().map(|(path, bytes)| (self.relocation.apply(&path), Contents::Bytes(bytes))));
        for &id in reachable.iter().filter(|&&id| self.graph.modules[id].path.is_absolute()) {
            if let Some(contents) = self.compiled[id].contents.clone() {
                program.files.entry(self.path(id)).or_insert(contents);
            }
        }
        if program.files.keys().any(|path| path.ends_with(".json")) {
            // The runtime parses them with this global, which naming links.
            program.strings.intern("JSON");
        }
    }
}

impl<'a> Writer<'a> {
    fn new(program: &'a mut Program) -> Self {
        Self { program, code: Builder::new(SIGNATURE, 0) }
    }

    fn finish(self) -> Function {
        Function { runs_once: true, ..self.code.finish(self.program.strings.intern(""), SourceId::from_u32(0)) }
    }

    fn string(&mut self, text: &str) -> Operand {
        Constant::String(self.program.strings.intern(text)).into()
    }

    /// A new closure without captures, or `undefined`.
    fn closure(&mut self, function: Option<FunctionId>) -> Operand {
        function.map_or(Operand::UNDEFINED, |function| {
            let dst = self.code.temporary();
            self.code.emit(Op::NewClosure { dst, function, captures: vec![] });
            dst.into()
        })
    }

    fn call(&mut self, function: FunctionId, this: Operand) {
        let (callee, dst, text) =
            (self.closure(Some(function)), self.code.temporary(), self.program.strings.intern(""));
        self.code.emit(Op::Call { dst, callee, this, args: vec![], text });
    }

    fn get(&mut self, dst: Reg, object: Operand, name: &str) -> Operand {
        let key = Key::Name(self.program.strings.intern(name));
        self.code.emit(Op::GetProperty { dst, object, key });
        dst.into()
    }

    /// Runs a module that is no ES module, and copies what importers want of it into their slots. `default`
    /// is the slot that has the exports of a module of the library, in which the optimizer can follow them.
    fn facade(
        mut self,
        id: ModuleId,
        format: Format,
        name: &str,
        linked: &Linked,
        default: Option<SlotId>,
    ) -> Function {
        let specifier = (format == Format::Builtin).then(|| self.string(name));
        let exports = match specifier {
            Some(specifier) => self.code.computed(RuntimeOp::BuiltinModule, [specifier]),
            None => self.code.computed(RuntimeOp::RequireModule, [number(id.as_u32()), boolean(false)]),
        };
        let exports = default.map_or(exports, |slot| {
            let dst = self.code.temporary();
            self.code.emit(Op::LoadSlot { dst, slot });
            dst.into()
        });
        let dst = self.code.temporary();
        for (name, &slot) in &linked.exports {
            let key = self.string(name);
            let value = match specifier {
                _ if matches!(&**name, "default" | "module.exports") => exports,
                _ if name == TSC_DEFAULT => self.code.compute(dst, RuntimeOp::CommonjsDefault, [exports]),
                Some(specifier) => {
                    self.code.perform(RuntimeOp::CheckBuiltinExport, [exports, key, specifier]);
                    self.get(dst, exports, name)
                }
                None => self.code.compute(dst, RuntimeOp::CommonjsExport, [exports, key]),
            };
            self.code.emit(Op::StoreSlot { slot, value });
        }
        if let Some(slot) = linked.namespace {
            let value = match linked.names.as_deref().filter(|_| format == Format::CommonJs) {
                Some(names) => {
                    let args: Vec<_> =
                        [exports].into_iter().chain(names.iter().map(|name| self.string(name))).collect();
                    self.code.computed(RuntimeOp::CommonjsNamespace, args)
                }
                None => self.code.computed(RuntimeOp::SnapshotNamespace, [exports, boolean(format != Format::Json)]),
            };
            self.code.emit(Op::StoreSlot { slot, value });
        }
        self.finish()
    }

    /// Calls the one of `starts` whose index is in the environment.
    fn choose(mut self, starts: Vec<(usize, FunctionId)>) -> Function {
        let (choice, name) = (self.code.temporary(), self.program.strings.intern("process"));
        self.code.emit(Op::GetGlobal { dst: choice, name, optional: false });
        self.get(choice, choice.into(), "env");
        self.get(choice, choice.into(), PROGRAM_VARIABLE);
        for (index, start) in starts {
            let (next, index, mark) = (self.code.block(), self.string(&index.to_string()), self.code.mark());
            self.code.jump_unless_equal(choice, index, next);
            self.call(start, Operand::UNDEFINED);
            self.code.terminate(Terminator::Return(Operand::UNDEFINED));
            self.code.release(mark);
            self.code.enter(next);
        }
        let message = self.string(&format!("{PROGRAM_VARIABLE} names no program of this executable"));
        let error = self.code.compute(choice, RuntimeOp::NewError, [number(ErrorKind::Range as u8), message]);
        self.code.terminate(Terminator::Throw(error));
        self.finish()
    }
}
