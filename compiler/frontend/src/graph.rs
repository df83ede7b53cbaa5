//! The files of a program, and what each asks for.

use std::path::{Path, PathBuf};

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use foldhash::HashMap;
use ingot_ir::ops::Source;
use ingot_lowering::modules::Request;
use ingot_lowering::{Diagnostic, Goal, syntax};

use crate::dynamic::Via;
use crate::load::{self, Loaded};
use crate::provided::{Mentions, PROVIDED, Provided};
use crate::resolve::{self, Resolvers, Target};
use crate::typescript::Settings;
use crate::{Entry, InputType, Options, library};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ModuleId(u32);
entity_impl!(ModuleId);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Module,
    Script,
    CommonJs,
    Json,
    Builtin,
}

pub struct Module {
    /// For a built-in module, its specifier.
    pub path: PathBuf,
    pub source: Source,
    pub format: Format,
    pub is_typescript: bool,
    pub is_entry: bool,
    /// Until it is lowered. A file with errors has none.
    pub code: Option<Loaded>,
    /// What each static request leads to. It is shorter than the requests if one of them has an error.
    pub imports: Vec<ModuleId>,
    /// What `import()` and `require()` can reach.
    pub dynamic: Vec<(Via, String, ModuleId)>,
    /// The library file that a built-in module is the default export of.
    pub implementation: Option<ModuleId>,
    /// For an entry, what the program needs of the library without importing it.
    pub provided: Vec<(&'static Provided, ModuleId)>,
    pub errors: Vec<Diagnostic>,
    /// Whether its first error is a file that does not exist.
    pub misses_import: bool,
}

pub struct Graph {
    pub modules: PrimaryMap<ModuleId, Module>,
    pub inputs: Vec<PathBuf>,
    by_target: HashMap<Target, ModuleId>,
    scripts: HashMap<(PathBuf, Option<String>), ModuleId>,
    /// The first module whose requests have not been followed.
    explored: usize,
    resolvers: Resolvers,
    /// The folder of the first entry, which the names of all files are relative to.
    base: Option<(PathBuf, PathBuf)>,
    pub options: Options,
}

impl Graph {
    pub fn new(options: Options) -> Self {
        Self {
            modules: PrimaryMap::new(),
            inputs: vec![],
            by_target: HashMap::default(),
            scripts: HashMap::default(),
            explored: 0,
            resolvers: Resolvers::new(),
            base: None,
            options,
        }
    }

    /// Adds an entry and all that it can reach.
    pub fn add_entry(&mut self, entry: &Entry) -> ModuleId {
        let path = entry
            .path
            .canonicalize()
            .or_else(|_| std::path::absolute(&entry.path))
            .unwrap_or_else(|_| entry.path.clone());
        let folder = |path: &Path| path.parent().unwrap_or(path).to_owned();
        let shown = if entry.path.is_absolute() { PathBuf::new() } else { folder(&entry.path) };
        self.base.get_or_insert_with(|| (folder(&path), shown));
        let goal = entry.input_type.map(|input_type| match input_type {
            InputType::Module => Goal::Module,
            InputType::CommonJs => Goal::CommonJs,
            InputType::Script => Goal::Script,
        });
        let (script, target) = ((path.clone(), entry.text.clone()), Target::File(path.clone()));
        let known = if goal == Some(Goal::Script) { self.scripts.get(&script) } else { self.by_target.get(&target) };
        if let Some(&id) = known {
            return id;
        }
        let module = Module { is_entry: true, ..self.read(path, entry.text.clone(), goal) };
        let id = self.modules.push(module);
        if goal == Some(Goal::Script) {
            self.scripts.insert(script, id)
        } else {
            self.by_target.insert(target, id)
        };
        while self.explored < self.modules.len() {
            while self.explored < self.modules.len() {
                self.follow_requests(ModuleId(self.explored as u32));
                self.explored += 1;
            }
            self.provide_for(id);
        }
        id
    }

    /// Adds the library files whose names an entry, or what it reaches, mentions.
    fn provide_for(&mut self, entry: ModuleId) {
        let mut mentions = Mentions::default();
        for id in self.reachable(&[entry]) {
            self.modules[id].code.iter().for_each(|code| mentions.add(&code.mentions));
        }
        let reached = PROVIDED.iter().filter(|row| row.is_reached_by(&mentions));
        self.modules[entry].provided = reached.map(|row| (row, self.add(Target::Library(row.file.into())))).collect();
    }

    fn add(&mut self, target: Target) -> ModuleId {
        if let Some(&id) = self.by_target.get(&target) {
            return id;
        }
        let module = match &target {
            Target::File(path) => self.read(path.clone(), None, None),
            Target::Builtin(name) | Target::LibraryBuiltin(name) => {
                let mut source = Source::new(name.clone(), "".into());
                source.is_library = matches!(target, Target::LibraryBuiltin(_));
                let implementation = library::file_of_module(name).map(|file| self.add(Target::Library(file)));
                Module { implementation, ..Module::new(name.into(), source, Format::Builtin) }
            }
            Target::Library(file) => Module::from_library(file),
        };
        let id = self.modules.push(module);
        self.by_target.insert(target, id);
        id
    }

    /// The path as a user would write it: from where the entry was named, and without the folders above.
    fn display_name(&self, path: &Path) -> String {
        let Some((base, shown)) = &self.base else { return path.display().to_string() };
        let mut name = shown.clone();
        for folder in base.ancestors() {
            if let Ok(rest) = path.strip_prefix(folder) {
                return name.join(rest).display().to_string();
            }
            if name.file_name().is_some() {
                name.pop();
            } else {
                name.push("..")
            }
        }
        path.display().to_string()
    }

    fn read(&mut self, path: PathBuf, text: Option<String>, goal: Option<Goal>) -> Module {
        let name = self.display_name(&path);
        self.inputs.push(path.clone());
        let read = || std::fs::read(&path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        let (text, error) = match text.map_or_else(read, Ok) {
            Ok(text) if text.len() >= u32::MAX as usize / 2 => {
                (String::new(), Some("the file is too large".to_owned()))
            }
            Ok(text) => (text, None),
            Err(error) => (String::new(), Some(error.to_string())),
        };
        let source = Source::new(name, text.strip_prefix('\u{FEFF}').unwrap_or(&text).into());
        let mut module = Module::new(path, source, Format::Module);
        match error {
            Some(error) => module.errors.push(Diagnostic::new(
                &module.source,
                0..0,
                format!("cannot read '{}': {error}", module.source.name),
            )),
            None => self.load(&mut module, goal),
        }
        module
    }

    fn load(&mut self, module: &mut Module, goal: Option<Goal>) {
        let extension = module.path.extension().and_then(|extension| extension.to_str()).unwrap_or_default();
        if extension == "json" && goal.is_none() {
            module.format = Format::Json;
            if let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(&module.source.text) {
                let lines = module.source.text.split_inclusive('\n').take(error.line().saturating_sub(1));
                let start = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
                let start = module.source.text.floor_char_boundary(start);
                module.errors.push(Diagnostic::new(&module.source, start..start, format!("Invalid JSON: {error}")));
            }
            return;
        }
        let (source, expose) = (&module.source, self.options.expose_home_object);
        let goal = goal.or_else(|| self.resolvers.goal(&module.path));
        let goal = goal.or(self.options.default_to_module.then_some(Goal::Module));
        module.is_typescript = matches!(extension, "ts" | "mts" | "cts" | "tsx");
        let outcome = if module.is_typescript || extension == "jsx" {
            let settings = match self.settings(&module.path) {
                Ok(settings) => settings,
                Err(error) => {
                    return module.errors.push(Diagnostic::new(
                        source,
                        0..0,
                        format!("cannot use tsconfig.json: {error}"),
                    ));
                }
            };
            match module.is_typescript {
                true => load::typescript(source, goal, extension == "tsx", &settings, expose),
                false => load::jsx(source, goal, &settings, expose),
            }
        } else {
            load::javascript(source, goal, expose)
        };
        module.format = match outcome.as_ref().map_or(goal, |code| Some(code.goal)) {
            Some(Goal::Script) => Format::Script,
            Some(Goal::CommonJs) => Format::CommonJs,
            _ => Format::Module,
        };
        module.accept(outcome);
    }

    fn settings(&mut self, path: &Path) -> Result<Settings, oxc_resolver::ResolveError> {
        let Some(config) = self.resolvers.tsconfig(path)? else { return Ok(Settings::default()) };
        for input in config.extended_paths().iter().chain([&config.path]) {
            if !self.inputs.contains(input) {
                self.inputs.push(input.clone());
            }
        }
        Ok(Settings::new(&config.compiler_options))
    }

    fn follow_requests(&mut self, id: ModuleId) {
        let Some(code) = self.modules[id].code.take() else { return };
        let path = self.modules[id].path.clone();
        for request in &code.unit.interface.requests {
            match self.follow_static(&path, request) {
                Ok(target) => self.modules[id].imports.push(target),
                Err((message, is_missing)) => {
                    let module = &mut self.modules[id];
                    module.misses_import |= is_missing && module.errors.is_empty();
                    module.errors.push(Diagnostic::new(&module.source, syntax::bytes(request.span), message));
                }
            }
        }
        for (via, parts) in &code.requests.patterns {
            for specifier in resolve::expand(&path, parts) {
                if let Some(target) = self.resolvers.resolve(&path, &specifier, *via).ok().filter(is_compilable) {
                    let target = self.add(target);
                    self.modules[id].dynamic.push((*via, specifier, target));
                }
            }
        }
        self.modules[id].code = Some(code).filter(|_| self.modules[id].errors.is_empty());
    }

    /// An error is a message, and whether the file is missing.
    fn follow_static(&mut self, from: &Path, request: &Request) -> Result<ModuleId, (String, bool)> {
        use oxc_resolver::ResolveError::{ExtensionAlias, NotFound};
        let specifier = &request.specifier;
        let target = self.resolvers.resolve(from, specifier, Via::Import).map_err(|error| match error {
            NotFound(_) | ExtensionAlias(..) => (format!("Cannot find module '{specifier}'"), true),
            error => (format!("Cannot resolve module '{specifier}': {error}"), false),
        })?;
        if !is_compilable(&target) {
            return Err((format!("Cannot import '{specifier}': it is neither JavaScript, TypeScript nor JSON"), false));
        }
        let id = self.add(target);
        match request
            .attributes
            .iter()
            .find(|(key, value)| key != "type" || value != "json" || self.modules[id].format != Format::Json)
        {
            Some((key, value)) => {
                Err((format!("Module '{specifier}' cannot be imported with {key}: \"{value}\""), false))
            }
            None => Ok(id),
        }
    }

    /// The modules that `roots` reach through `edges`, each after those that it reaches, cycles apart.
    fn postorder<I: Iterator<Item = ModuleId>>(
        &self,
        roots: &[ModuleId],
        edges: impl Fn(ModuleId) -> I,
    ) -> Vec<ModuleId> {
        fn visit<I: Iterator<Item = ModuleId>>(
            id: ModuleId,
            edges: &impl Fn(ModuleId) -> I,
            seen: &mut EntitySet<ModuleId>,
            order: &mut Vec<ModuleId>,
        ) {
            if !seen.contains(id) {
                seen.insert(id);
                edges(id).for_each(|next| visit(next, edges, seen, order));
                order.push(id);
            }
        }
        let (mut seen, mut order) = (EntitySet::new(), vec![]);
        roots.iter().for_each(|&root| visit(root, &edges, &mut seen, &mut order));
        order
    }

    /// The order in which `roots` and their static imports run, if none of them awaits.
    pub fn evaluation_order(&self, roots: &[ModuleId]) -> Vec<ModuleId> {
        self.postorder(roots, |id| self.modules[id].imports.iter().copied())
    }

    /// Every module that may run.
    pub fn reachable(&self, roots: &[ModuleId]) -> Vec<ModuleId> {
        self.postorder(roots, |id| {
            let module = &self.modules[id];
            module
                .imports
                .iter()
                .copied()
                .chain(module.dynamic.iter().map(|&(_, _, target)| target))
                .chain(module.implementation)
                .chain(module.provided.iter().map(|&(_, file)| file))
        })
    }

    pub fn errors_before_running(&self, roots: &[ModuleId]) -> Vec<Diagnostic> {
        let library = self.reachable(roots).into_iter().filter(|&id| self.modules[id].source.is_library);
        self.evaluation_order(roots).into_iter().chain(library).flat_map(|id| self.modules[id].errors.clone()).collect()
    }

    /// Which modules import themselves, directly or not.
    pub fn cyclic(&self) -> EntitySet<ModuleId> {
        let mut importers = SecondaryMap::<ModuleId, Vec<ModuleId>>::new();
        for (id, module) in &self.modules {
            module.imports.iter().for_each(|&target| importers[target].push(id));
        }
        // Kosaraju's algorithm: against the edges and in reverse order, each search stays in one component.
        let (mut seen, mut cyclic) = (EntitySet::new(), EntitySet::new());
        for root in self.evaluation_order(&self.modules.keys().collect::<Vec<_>>()).into_iter().rev() {
            let (mut pending, mut component) = (vec![root], vec![]);
            while let Some(id) = pending.pop() {
                if !seen.contains(id) {
                    seen.insert(id);
                    component.push(id);
                    pending.extend(&importers[id]);
                }
            }
            if component.len() > 1 || importers[root].contains(&root) {
                cyclic.extend(component);
            }
        }
        cyclic
    }
}

impl Module {
    fn from_library(file: &str) -> Self {
        let path = format!("{}{file}", library::SCHEME).into();
        let Some(source) = library::source(file) else {
            let mut module = Self::new(path, Source::new(file.into(), "".into()), Format::Module);
            module.source.is_library = true;
            module.errors.push(Diagnostic::new(&module.source, 0..0, "the library has no such file"));
            return module;
        };
        let outcome = load::typescript(&source, Some(Goal::Module), false, &Settings::default(), false);
        let mut module = Self { is_typescript: true, ..Self::new(path, source, Format::Module) };
        module.accept(outcome);
        // Only a program can hand the global object to code that reads other names from it.
        module.code.iter_mut().for_each(|code| code.mentions.has_global_object = false);
        module
    }

    fn accept(&mut self, outcome: load::Outcome) {
        match outcome {
            Ok(code) => self.code = Some(code),
            Err(errors) => self.errors.extend(errors.into_iter().map(|error| error.in_source(&self.source))),
        }
    }

    fn new(path: PathBuf, source: Source, format: Format) -> Self {
        Self {
            path,
            source,
            format,
            is_typescript: false,
            is_entry: false,
            code: None,
            imports: vec![],
            dynamic: vec![],
            implementation: None,
            provided: vec![],
            errors: vec![],
            misses_import: false,
        }
    }
}

fn is_compilable(target: &Target) -> bool {
    let Target::File(path) = target else { return true };
    path.extension().is_none_or(|found| resolve::EXTENSIONS.iter().any(|extension| found == &extension[1..]))
}
