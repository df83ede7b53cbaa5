//! Binds each import to the slot of the binding that it means.
//!
//! Everything that can be imported is in a slot: an exported binding, the namespace of a module, and
//! each name that is asked of a CommonJS, JSON or built-in module.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use foldhash::{HashMap, HashSet};
use ingot_ir::ops::{Program, Slot, SlotId};
use ingot_lowering::modules::{Imported, Interface};
use ingot_lowering::{Diagnostic, ImportedSlot, Linkage, syntax};
use swc_core::atoms::Atom;

use crate::dynamic::Via;
use crate::graph::{Format, Graph, Module, ModuleId};
use crate::node_api::NodeModule;

/// The name under which a module that tsc would turn into CommonJS asks for the default export of a CommonJS file.
pub const TSC_DEFAULT: &str = "%default";

/// What linking decided for one module.
#[derive(Clone, Default)]
pub struct Linked {
    pub linkage: Rc<Linkage>,
    /// Whether some `import` or `import()` can reach it.
    pub is_imported: bool,
    /// The slot of its namespace, if anything needs that.
    pub namespace: Option<SlotId>,
    /// The exports of that namespace. For a module that is no ES module, the names that are asked of it.
    pub exports: BTreeMap<Atom, SlotId>,
    /// For a module that is no ES module, the names that it is known to export, if anything needs them.
    pub names: Option<Rc<BTreeSet<Atom>>>,
}

#[derive(Clone)]
enum Export {
    Local(SlotId),
    Indirect(Imported),
}

#[derive(Clone, Copy, PartialEq)]
enum Unresolved {
    Missing,
    Ambiguous,
}

struct Linker<'a> {
    graph: &'a Graph,
    program: &'a mut Program,
    linked: SecondaryMap<ModuleId, Linked>,
    exports: SecondaryMap<ModuleId, HashMap<Atom, Export>>,
    /// Modules whose namespaces have a slot but no exports yet.
    pending_namespaces: Vec<ModuleId>,
    /// Whether the program can make any CommonJS file run again.
    may_reload: bool,
}

pub fn link(graph: &mut Graph, program: &mut Program) -> SecondaryMap<ModuleId, Linked> {
    let cyclic = graph.cyclic();
    let mut linker = Linker {
        graph,
        program,
        linked: SecondaryMap::new(),
        exports: SecondaryMap::new(),
        pending_namespaces: vec![],
        may_reload: graph.modules.values().flat_map(|module| &module.code).any(|code| code.requests.uses_cache),
    };
    let mut linkages: Vec<_> = graph.modules.keys().map(|id| linker.declare_exports(id, cyclic.contains(id))).collect();
    let mut errors = vec![];
    for ((id, module), linkage) in graph.modules.iter().zip(&mut linkages) {
        errors.push(linker.bind_imports(id, linkage));
        module.imports.iter().for_each(|&target| linker.linked[target].is_imported = true);
        for edge in &module.dynamic {
            if edge.via == Via::Import || graph.modules[edge.target].format == Format::Module {
                linker.linked[edge.target].is_imported = true;
                linker.namespace(edge.target);
            }
        }
    }
    while let Some(id) = linker.pending_namespaces.pop() {
        linker.fill_namespace(id);
    }
    for module in graph.modules.values() {
        module.implementation.into_iter().for_each(|file| linker.expose(file, "default"));
        module.provided.iter().for_each(|&(row, file)| linker.expose(file, row.export));
    }
    let mut patches = crate::patches::usual();
    let program = graph.modules.values().filter(|module| !module.source.is_library);
    program.flat_map(|module| &module.code).for_each(|code| patches.add(&code.patches));
    let patches = Rc::new(patches);
    for (id, mut linkage) in graph.modules.keys().zip(linkages) {
        linkage.patches = graph.modules[id].source.is_library.then(|| patches.clone());
        linker.bind_namespace_members(id, &mut linkage);
        linker.linked[id].linkage = Rc::new(linkage);
    }
    let linked = linker.linked;
    graph.modules.values_mut().zip(errors).for_each(|(module, errors)| module.errors.extend(errors));
    linked
}

impl<'a> Linker<'a> {
    fn interface(&self, id: ModuleId) -> Option<&'a Interface> {
        self.graph.modules[id].code.as_ref().map(|code| &code.unit.interface)
    }

    fn new_slot(&mut self, name: &str) -> SlotId {
        let name = self.program.strings.intern(name);
        self.program.slots.push(Slot { name, constant: true, exposed: false })
    }

    fn declare_exports(&mut self, id: ModuleId, cyclic: bool) -> Linkage {
        let mut linkage = Linkage { module: id.as_u32(), cyclic, ..Linkage::default() };
        let Some(code) = &self.graph.modules[id].code else { return linkage };
        linkage.runs_once = self.graph.modules[id].is_entry || !self.may_reload && !code.requests.throws;
        linkage.annotations = code.annotations.clone();
        if !self.graph.modules[id].source.is_library {
            linkage.defines = self.graph.options.defines.clone();
        }
        let interface = &code.unit.interface;
        let imports: HashMap<_, _> =
            interface.imports.iter().map(|import| (&import.local.sym, &import.imported)).collect();
        for (name, local) in &interface.local_exports {
            let export = match imports.get(&local.sym) {
                Some(&imported) => Export::Indirect(imported.clone()),
                None => Export::Local(
                    *linkage.exports.entry(local.sym.clone()).or_insert_with(|| self.new_slot(&local.sym)),
                ),
            };
            self.exports[id].insert(name.clone(), export);
        }
        let indirect = interface.indirect_exports.iter();
        self.exports[id].extend(indirect.map(|(name, imported)| (name.clone(), Export::Indirect(imported.clone()))));
        linkage
    }

    fn namespace(&mut self, id: ModuleId) -> SlotId {
        self.linked[id].namespace.unwrap_or_else(|| {
            let slot = self.new_slot("namespace");
            self.program.slots[slot].exposed = true;
            self.linked[id].namespace = Some(slot);
            self.pending_namespaces.push(id);
            slot
        })
    }

    /// Lets the runtime read one export of a library file. The others stay out of its namespace, unless that is
    /// needed whole, so that the optimizer still sees all their uses.
    fn expose(&mut self, id: ModuleId, name: &str) {
        self.namespace(id);
        self.add_to_namespace(id, name.into());
    }

    fn add_to_namespace(&mut self, id: ModuleId, name: Atom) {
        if let Ok(slot) = self.resolve_export(id, &name, &mut HashSet::default()) {
            self.program.slots[slot].exposed = true;
            self.linked[id].exports.insert(name, slot);
        }
    }

    fn resolve_import(
        &mut self,
        id: ModuleId,
        imported: &Imported,
        seen: &mut HashSet<(ModuleId, Atom)>,
    ) -> Result<SlotId, Unresolved> {
        let target = self.graph.modules[id].imports[imported.request];
        let is_required = self.graph.modules[id].is_commonjs_to_tsc
            && matches!(self.graph.modules[target].format, Format::CommonJs | Format::Json);
        match &imported.name {
            Some(name) if is_required && name == "default" => Ok(self.property_slot(target, &TSC_DEFAULT.into())),
            name if is_required => Ok(self.property_slot(target, name.as_ref().unwrap_or(&"default".into()))),
            Some(name) => self.resolve_export(target, name, seen),
            None => Ok(self.namespace(target)),
        }
    }

    /// ECMA-262 `sec-resolveexport`
    fn resolve_export(
        &mut self,
        id: ModuleId,
        name: &Atom,
        seen: &mut HashSet<(ModuleId, Atom)>,
    ) -> Result<SlotId, Unresolved> {
        let module = &self.graph.modules[id];
        if module.format == Format::Json && name != "default" || !seen.insert((id, name.clone())) {
            return Err(Unresolved::Missing);
        }
        let Some(interface) = self.interface(id).filter(|_| module.format == Format::Module) else {
            let is_checked = module.format == Format::CommonJs && module.code.is_some();
            if is_checked && name != "default" && !self.names_of(id).contains(name) {
                return Err(Unresolved::Missing);
            }
            return Ok(self.property_slot(id, name));
        };
        match self.exports[id].get(name).cloned() {
            Some(Export::Local(slot)) => return Ok(slot),
            Some(Export::Indirect(imported)) => return self.resolve_import(id, &imported, seen),
            None if name == "default" => return Err(Unresolved::Missing),
            None => {}
        }
        let (mut found, mut unlisted) = (None, None);
        for star in interface.star_exports.iter().map(|&request| module.imports[request]) {
            let is_open = module.is_commonjs_to_tsc && self.graph.modules[star].format == Format::CommonJs;
            let is_listed = self.graph.modules[star].format == Format::Module || self.names_of(star).contains(name);
            if !is_listed {
                unlisted = unlisted.or(is_open.then_some(star));
                continue;
            }
            match self.resolve_export(star, name, seen) {
                Err(Unresolved::Missing) => {}
                Ok(slot) if found.is_none_or(|found| found == slot) => found = Some(slot),
                _ => return Err(Unresolved::Ambiguous),
            }
        }
        found.or_else(|| unlisted.map(|star| self.property_slot(star, name))).ok_or(Unresolved::Missing)
    }

    /// The slot of a name that is asked of something that is no ES module.
    fn property_slot(&mut self, id: ModuleId, name: &Atom) -> SlotId {
        let slot = self.linked[id].exports.get(name).copied().unwrap_or_else(|| self.new_slot(name));
        self.linked[id].exports.insert(name.clone(), slot);
        slot
    }

    /// The names, besides `default`, that something that is no ES module is known to export.
    fn names_of(&mut self, id: ModuleId) -> Rc<BTreeSet<Atom>> {
        if let Some(names) = &self.linked[id].names {
            return names.clone();
        }
        // A cycle of files that pass on each other's names finds this.
        self.linked[id].names = Some(Rc::default());
        let (module, mut names) = (&self.graph.modules[id], BTreeSet::new());
        if module.format == Format::Builtin {
            names.extend(
                NodeModule::find(&module.source.name).into_iter().flat_map(NodeModule::exports).map(Atom::from),
            );
        }
        if let Some(code) = module.code.as_ref().filter(|_| module.format == Format::CommonJs) {
            names.extend(code.exports.names.iter().cloned().chain(["module.exports".into()]));
            for edge in module.dynamic.iter().filter(|edge| self.graph.modules[edge.target].format == Format::CommonJs)
            {
                if edge.specifier.as_ref().is_some_and(|specifier| code.exports.reexports.contains(specifier)) {
                    names.extend(self.names_of(edge.target).iter().cloned());
                }
            }
        }
        self.linked[id].names.insert(Rc::new(names)).clone()
    }

    fn bind_imports(&mut self, id: ModuleId, linkage: &mut Linkage) -> Vec<Diagnostic> {
        let (module, mut errors) = (&self.graph.modules[id], vec![]);
        let Some(interface) = self.interface(id) else { return errors };
        let imports = interface.imports.iter().map(|import| (Some(&import.local), &import.imported));
        for (local, imported) in imports.chain(interface.indirect_exports.iter().map(|(_, imported)| (None, imported)))
        {
            let resolved = self.resolve_import(id, imported, &mut HashSet::default());
            let slot = resolved.unwrap_or_else(|why| {
                // tsc drops the export of a name that turns out to be a type.
                let is_exported =
                    local.is_none_or(|local| interface.local_exports.iter().any(|(_, other)| other.sym == local.sym));
                if !(module.is_typescript && is_exported && why == Unresolved::Missing) {
                    let problem = match why {
                        Unresolved::Missing => "does not provide an export named",
                        Unresolved::Ambiguous => "contains conflicting star exports for name",
                    };
                    let (specifier, name) =
                        (&interface.requests[imported.request].specifier, imported.name.clone().unwrap_or_default());
                    let message = format!("The requested module '{specifier}' {problem} '{name}'");
                    let mut error = Diagnostic::new(&module.source, syntax::bytes(imported.span), message);
                    if self.graph.modules[module.imports[imported.request]].format == Format::CommonJs {
                        error.message = format!(
                            "Named export '{name}' not found. The requested module '{specifier}' is a CommonJS module, \
                             which may not support all module.exports as named exports."
                        );
                        error.help = Some(format!("import its default export, and read `{name}` from that"));
                    }
                    errors.push(error);
                }
                self.new_slot("type")
            });
            let may_be_uninitialized = linkage.cyclic || resolved.is_err();
            linkage.imports.extend(local.map(|local| (local.sym.clone(), ImportedSlot { slot, may_be_uninitialized })));
        }
        for import in interface.imports.iter().filter(|import| import.imported.name.is_none()) {
            self.bind_mentioned(module.imports[import.imported.request], module);
        }
        errors
    }

    /// Gives slots to the names that `importer` may read from the namespace of something that is no ES module.
    fn bind_mentioned(&mut self, id: ModuleId, importer: &Module) {
        if let Some(code) = importer.code.as_ref().filter(|_| self.graph.modules[id].format != Format::Module) {
            let names = self.names_of(id);
            names
                .iter()
                .filter(|&name| code.mentions.names.contains(name))
                .for_each(|name| _ = self.property_slot(id, name));
        }
    }

    /// ECMA-262 `sec-getmodulenamespace`
    fn fill_namespace(&mut self, id: ModuleId) {
        let (mut names, mut pending, mut seen) = (BTreeSet::new(), vec![id], HashSet::default());
        while let Some(module) = pending.pop() {
            if self.graph.modules[module].format != Format::Module {
                let known = self.names_of(module);
                names.extend(known.iter().filter(|_| module != id).cloned());
            } else if let Some(interface) = self.interface(module).filter(|_| seen.insert(module)) {
                names.extend(self.exports[module].keys().cloned());
                pending
                    .extend(interface.star_exports.iter().map(|&request| self.graph.modules[module].imports[request]));
            }
        }
        names.into_iter().for_each(|name| self.add_to_namespace(id, name));
    }

    fn bind_namespace_members(&self, id: ModuleId, linkage: &mut Linkage) {
        let (module, interface) = (&self.graph.modules[id], self.interface(id));
        let imports = interface.into_iter().flat_map(|interface| &interface.imports);
        for import in imports.filter(|import| import.imported.name.is_none()) {
            let target = module.imports[import.imported.request];
            if module.is_commonjs_to_tsc && self.graph.modules[target].format != Format::Module {
                continue;
            }
            let exports = &self.linked[target].exports;
            let members = exports
                .iter()
                .map(|(name, &slot)| (name.clone(), ImportedSlot { slot, may_be_uninitialized: linkage.cyclic }));
            linkage.namespaces.insert(import.local.sym.clone(), members.collect());
        }
    }
}
