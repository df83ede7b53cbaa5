//! The files of a program, and what each asks for.

mod follow;
mod widen;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use foldhash::{HashMap, HashSet};
use ingot_ir::ops::Source;
use ingot_lowering::{Diagnostic, Goal};
use rayon::prelude::*;

use crate::dynamic::Via;
use crate::files::Relocation;
use crate::load::{self, Loaded};
use crate::provided::Provided;
use crate::resolve::{Resolvers, Target, Unresolved};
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
    /// Something that a specifier leads to, and that throws when it is loaded.
    Opaque,
}

impl Format {
    fn of(goal: Goal) -> Self {
        match goal {
            Goal::Script => Self::Script,
            Goal::CommonJs => Self::CommonJs,
            _ => Self::Module,
        }
    }
}

/// What an `import()` or a `require()` can reach.
pub struct Edge {
    pub via: Via,
    /// `None` if the runtime finds the file by its path.
    pub specifier: Option<String>,
    pub target: ModuleId,
    /// Where the call is, if it happens whenever its file runs.
    pub certain_at: Option<Range<usize>>,
}

/// Parses and analyses a text, which needs nothing of the graph.
type Parse = Box<dyn FnOnce(&Source) -> load::Outcome + Send>;

pub struct Module {
    /// For a built-in module, its specifier.
    pub path: PathBuf,
    pub source: Source,
    pub format: Format,
    pub is_typescript: bool,
    /// Whether it is an ES module that tsc would turn into CommonJS, and so imports as tsc's output does.
    pub is_commonjs_to_tsc: bool,
    pub is_entry: bool,
    /// Files are parsed together, when the first of them is explored.
    parse: Option<Parse>,
    /// Until it is lowered. A file with errors has none.
    pub code: Option<Loaded>,
    /// What each static request leads to. It is shorter than the requests if one of them has an error.
    pub imports: Vec<ModuleId>,
    pub dynamic: Vec<Edge>,
    /// The library file that a built-in module is the default export of.
    pub implementation: Option<ModuleId>,
    /// The files that it may start in another process.
    pub scripts: Vec<ModuleId>,
    /// For an entry, what the program needs of the library without importing it.
    pub provided: Vec<(&'static Provided, ModuleId)>,
    pub errors: Vec<Diagnostic>,
    /// The `code` of its first error. Without one, that is a `SyntaxError`.
    pub error_code: Option<&'static str>,
    pub warnings: Vec<Diagnostic>,
}

pub struct Graph {
    pub modules: PrimaryMap<ModuleId, Module>,
    pub inputs: Vec<PathBuf>,
    /// The missing exports of Node that get no stand-in, so that the packages that test for them do without.
    pub absent_exports: HashSet<String>,
    /// The files to embed as they are.
    assets: BTreeSet<PathBuf>,
    /// The paths that the sources spell out from their own folders, whether or not they exist.
    visited: Vec<PathBuf>,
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
            absent_exports: HashSet::default(),
            assets: BTreeSet::new(),
            visited: vec![],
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
        let included = self.include(id);
        while self.explored < self.modules.len() {
            while self.explored < self.modules.len() {
                let next = ModuleId(self.explored as u32);
                if self.modules[next].parse.is_some() {
                    self.parse_waiting();
                }
                self.follow_requests(next);
                self.explored += 1;
            }
            self.widen(id, &included);
        }
        self.refuse_certain_addons(id);
        self.review_missing(id);
        id
    }

    fn parse_waiting(&mut self) {
        let waiting =
            self.modules.values_mut().skip(self.explored).filter_map(|module| Some((module.parse.take()?, module)));
        waiting.collect::<Vec<_>>().into_par_iter().for_each(|(parse, module)| {
            let outcome = ingot_lowering::with_stack_for(module.source.text.len(), || parse(&module.source));
            module.accept(outcome);
        });
    }

    /// How the paths of the files change on their way into the executable.
    pub fn relocation(&self) -> Relocation {
        let folder = self.base.as_ref().map_or(Path::new("/"), |(folder, _)| folder);
        let project = folder.ancestors().find(|folder| folder.join("package.json").exists()).unwrap_or(folder);
        let modules = self.modules.values().map(|module| &module.path).filter(|path| path.is_absolute());
        let files = modules.chain(&self.assets).map(PathBuf::as_path);
        Relocation::new(project, files, self.visited.iter().map(PathBuf::as_path))
    }

    /// The contents of the files that are embedded as they are.
    pub fn read_assets(&mut self, entry: ModuleId) -> Vec<(PathBuf, Arc<[u8]>)> {
        let mut contents = vec![];
        for path in self.assets.clone() {
            match std::fs::read(&path) {
                Ok(bytes) => contents.push((path.clone(), bytes.into())),
                Err(error) => {
                    let source = Source::new(self.display_name(&path), "".into());
                    let message = format!("cannot read '{}': {error}", source.name);
                    self.modules[entry].errors.push(Diagnostic::new(&source, 0..0, message));
                }
            }
            self.inputs.push(path);
        }
        contents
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
            Target::Opaque(path, refusal) => Module::opaque(path.clone(), refusal),
            Target::Unresolved(failure) => Module::opaque(format!("unresolved:{}", self.modules.len()).into(), failure),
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
        let parse: Parse = if module.is_typescript || extension == "jsx" {
            let settings = match self.settings(&module.path, goal) {
                Ok(settings) => settings,
                Err(error) => {
                    return module.errors.push(Diagnostic::new(
                        source,
                        0..0,
                        format!("cannot use tsconfig.json: {error}"),
                    ));
                }
            };
            module.is_commonjs_to_tsc = settings.emits_commonjs && module.is_typescript;
            let tsx = extension == "tsx";
            match module.is_typescript {
                true => Box::new(move |source| load::typescript(source, goal, tsx, &settings, expose)),
                false => Box::new(move |source| load::jsx(source, goal, &settings, expose)),
            }
        } else {
            Box::new(move |source| load::javascript(source, goal, expose))
        };
        (module.format, module.parse) = (goal.map_or(Format::Module, Format::of), Some(parse));
    }

    fn settings(&mut self, path: &Path, goal: Option<Goal>) -> Result<Settings, oxc_resolver::ResolveError> {
        let Some(config) = self.resolvers.tsconfig(path)? else { return Ok(Settings::default()) };
        for input in config.extended_paths().iter().chain([&config.path]) {
            if !self.inputs.contains(input) {
                self.inputs.push(input.clone());
            }
        }
        Ok(Settings::new(&config.compiler_options, goal))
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
                .chain(module.dynamic.iter().map(|edge| edge.target))
                .chain(module.implementation)
                .chain(module.provided.iter().map(|&(_, file)| file))
        })
    }

    pub fn warnings(&self, roots: &[ModuleId]) -> Vec<Diagnostic> {
        self.reachable(roots).into_iter().flat_map(|id| self.modules[id].warnings.clone()).collect()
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
        let parse: Parse =
            Box::new(|source| load::typescript(source, Some(Goal::Module), false, &Settings::default(), false));
        Self { is_typescript: true, parse: Some(parse), ..Self::new(path, source, Format::Module) }
    }

    fn opaque(path: PathBuf, failure: &Unresolved) -> Self {
        let mut module = Self::new(path, Source::new(String::new(), "".into()), Format::Opaque);
        module.fail(0..0, failure.message.clone(), failure.code);
        module
    }

    fn fail(&mut self, span: Range<usize>, message: String, code: Option<&'static str>) -> &mut Diagnostic {
        if self.errors.is_empty() {
            self.error_code = code;
        }
        self.errors.push_mut(Diagnostic::new(&self.source, span, message))
    }

    fn accept(&mut self, outcome: load::Outcome) {
        match outcome {
            Ok(code) => (self.format, self.code) = (Format::of(code.goal), Some(code)),
            Err(errors) => self.errors.extend(errors.into_iter().map(|error| error.in_source(&self.source))),
        }
    }

    fn new(path: PathBuf, source: Source, format: Format) -> Self {
        Self {
            path,
            source,
            format,
            is_typescript: false,
            is_commonjs_to_tsc: false,
            is_entry: false,
            parse: None,
            code: None,
            imports: vec![],
            dynamic: vec![],
            implementation: None,
            scripts: vec![],
            provided: vec![],
            errors: vec![],
            error_code: None,
            warnings: vec![],
        }
    }
}
