//! What depends on the program as a whole: what it needs though no file asks for it by name, and what it cannot have.

use std::path::PathBuf;

use cranelift_entity::EntitySet;
use ingot_lowering::Diagnostic;
use swc_core::atoms::Atom;

use super::{Edge, Format, Graph, ModuleId};
use crate::dynamic::{Via, is_relative};
use crate::files;
use crate::load::Loaded;
use crate::provided::PROVIDED;
use crate::resolve::{self, Target};

impl Graph {
    fn code_of<'a>(&'a self, modules: &'a [ModuleId]) -> impl Iterator<Item = &'a Loaded> {
        modules.iter().filter_map(|&id| self.modules[id].code.as_ref())
    }

    /// Embeds what `--include` names, and returns the files among that which are code.
    pub(super) fn include(&mut self, entry: ModuleId) -> Vec<PathBuf> {
        let mut code = vec![];
        for glob in self.options.include.clone() {
            let (found, known) = (files::matching(&glob), self.modules[entry].dynamic.len());
            if found.is_empty() && !is_relative(&glob) {
                [Via::Require, Via::Import].into_iter().for_each(|via| self.try_add(entry, via, &glob));
            }
            let entry = &mut self.modules[entry];
            let is_named = |edge: &Edge| edge.specifier.as_ref() == Some(&glob);
            if found.is_empty() && entry.dynamic.len() == known && !entry.dynamic.iter().any(is_named) {
                let mut error = Diagnostic::new(&entry.source, 0..0, format!("--include '{glob}' matches no file"));
                error.source = "".into();
                entry
                    .errors
                    .push(error.help("a glob starts from the current folder; a package is found from the entry"));
            }
            code.extend(found.iter().filter(|file| resolve::is_code(file)).cloned());
            self.assets.extend(found);
        }
        code
    }

    /// One step, after which the new files must be followed.
    pub(super) fn widen(&mut self, entry: ModuleId, included: &[PathBuf]) {
        let all = self.reachable(&[entry]);
        let (library, program): (Vec<_>, Vec<_>) = all.iter().partition(|&&id| self.modules[id].source.is_library);
        self.provide(entry, &all, &program);
        library.into_iter().for_each(|id| self.follow_needed(id, &program));

        let is_computed = |code: &Loaded| code.requests.calls.iter().any(|call| call.specifier.as_literal().is_none());
        if self.code_of(&program).any(|code| !code.requests.unknown.is_empty() || is_computed(code)) {
            included.iter().for_each(|file| _ = self.add_by_path(entry, file));
        }
        if self.code_of(&program).any(|code| !code.requests.unknown.is_empty()) {
            self.serve_unknown(entry, &program);
        }
    }

    /// Adds the library files behind the globals and members that the program mentions.
    fn provide(&mut self, entry: ModuleId, all: &[ModuleId], program: &[ModuleId]) {
        // Only a program can hand the global object to code that reads other names from it.
        let has_global_object = self.code_of(program).any(|code| code.mentions.has_global_object);
        let reached: Vec<_> = PROVIDED
            .iter()
            .filter(|row| {
                self.code_of(all).any(|code| row.is_reached_by(&code.mentions, false))
                    || has_global_object && self.code_of(program).any(|code| row.is_reached_by(&code.mentions, true))
            })
            .collect();
        let provided = reached.into_iter().map(|row| (row, self.add(Target::Library(row.file.into()))));
        self.modules[entry].provided = provided.collect();
    }

    /// Follows the calls of a library file that are wanted only by programs that mention certain names.
    fn follow_needed(&mut self, id: ModuleId, program: &[ModuleId]) {
        let Some(mut code) = self.modules[id].code.take() else { return };
        for call in &mut code.requests.calls {
            let is_mentioned = |name: &Atom| self.code_of(program).any(|code| code.mentions.names.contains(name));
            if call.needed_by.iter().any(is_mentioned) {
                call.needed_by.clear();
                self.follow_call(id, call);
            }
        }
        self.modules[id].code = Some(code);
    }

    /// Prepares for specifiers of which nothing is known. A package loads one that the program names, as a plug-in
    /// or a driver. The program's own code may also ask for any of its modules, and for the packages that they import.
    fn serve_unknown(&mut self, entry: ModuleId, program: &[ModuleId]) {
        let own: Vec<_> = program.iter().copied().filter(|&id| !files::is_in_package(&self.modules[id].path)).collect();
        let asks_itself = self.code_of(&own).any(|code| !code.requests.unknown.is_empty());
        let vias: std::collections::BTreeSet<_> =
            self.code_of(program).flat_map(|code| code.requests.unknown.clone()).collect();
        for id in own {
            let Some(code) = self.modules[id].code.take() else { continue };
            let (path, imported) = (self.modules[id].path.clone(), &code.unit.interface.requests);
            for text in
                code.requests.strings.iter().filter(|&text| imported.iter().all(|request| request.specifier != *text))
            {
                if self.resolvers.may_depend_on(&path, text, false) {
                    vias.iter().for_each(|&via| self.try_add(id, via, text));
                }
            }
            if asks_itself {
                let packages = imported
                    .iter()
                    .filter(|request| !is_relative(&request.specifier) && !request.specifier.contains(':'));
                packages.for_each(|request| self.try_add(id, Via::Import, &request.specifier));
                if self.modules[id].format == Format::Module && id != entry {
                    self.hold(entry, id);
                }
            }
            self.modules[id].code = Some(code);
        }
    }

    /// Decides which of the missing exports of Node are absent, and warns of the calls of the others.
    pub(super) fn review_missing(&mut self, entry: ModuleId) {
        let mut program = self.reachable(&[entry]);
        program.retain(|&id| !self.modules[id].source.is_library);
        let packages: Vec<_> =
            program.iter().copied().filter(|&id| files::is_in_package(&self.modules[id].path)).collect();
        let tested = self.code_of(&packages).flat_map(|code| &code.missing.tested);
        let absent: Vec<_> =
            tested.filter(|name| !self.code_of(&program).any(|code| code.missing.needs(name))).cloned().collect();
        self.absent_exports.extend(absent);

        // The user can do nothing about a call in a package, so one warning for each name is enough.
        let mut reported = self.absent_exports.clone();
        for id in program {
            // A package that calls a missing global mostly does so in its code for browsers.
            let own_code = self.modules[id].code.as_ref().filter(|_| !packages.contains(&id));
            for (name, span) in own_code.map(|code| code.missing_globals.clone()).unwrap_or_default() {
                let help = "this call throws, unless the program defines that global";
                self.warn(id, span, format!("{name} is not implemented in ingot"), help);
            }
            for (name, span) in
                self.modules[id].code.as_ref().map(|code| code.missing.calls.clone()).unwrap_or_default()
            {
                if !packages.contains(&id) || reported.insert(name.clone()) {
                    self.warn(id, span, format!("{name} is not implemented in ingot"), "this call throws if it runs");
                }
            }
        }
    }

    /// Makes an error of each native addon that the program loads whenever it starts.
    pub(super) fn refuse_certain_addons(&mut self, entry: ModuleId) {
        let (mut pending, mut seen, mut errors) = (vec![entry], EntitySet::new(), vec![]);
        while let Some(id) = pending.pop() {
            let module = &self.modules[id];
            let mut next = module.imports.clone();
            for (edge, span) in module.dynamic.iter().filter_map(|edge| Some((edge, edge.certain_at.clone()?))) {
                let target = &self.modules[edge.target];
                let refusal = target.errors.first().filter(|_| resolve::is_addon(&target.path));
                errors.extend(refusal.map(|refusal| Diagnostic::new(&module.source, span, &refusal.message)));
                next.push(edge.target);
            }
            pending.extend(next.into_iter().filter(|&id| seen.insert(id)));
        }
        self.modules[entry].errors.extend(errors);
    }
}
