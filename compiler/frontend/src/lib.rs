//! Source files to ops: the module graph, TypeScript, and the `main` that runs it all.

mod advice;
mod annotations;
mod assigned_fields;
mod commonjs;
mod decorated_classes;
mod dynamic;
mod files;
mod graph;
mod library;
mod link;
mod load;
mod missing_globals;
mod node_api;
mod parts;
pub mod patches;
mod provided;
mod resolve;
mod spelling;
mod startup;
mod typescript;

use std::fmt;
use std::path::{Path, PathBuf};

use ingot_ir::ops::{FunctionId, Program, Source};
pub use ingot_lowering::{Define, Diagnostic};
use ingot_lowering::{Goal, Linkage};

use self::graph::Graph;

/// The environment variable whose value, an index, chooses among the programs of [`compile_many`].
pub const PROGRAM_VARIABLE: &str = "INGOT_PROGRAM";

/// How the text of an entry is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum InputType {
    Module,
    CommonJs,
    /// A classic script, with global scope.
    Script,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// `None` follows Node's rules.
    pub input_type: Option<InputType>,
    /// Whether a file that neither its extension nor its package gives a type is always a module.
    pub default_to_module: bool,
    pub expose_home_object: bool,
    /// They apply to every file but those of ingot's own library.
    pub defines: Vec<Define>,
    /// Globs of more files to embed, and names of more packages to compile in.
    pub include: Vec<String>,
    /// Strict TypeScript that holds only function declarations, which end up in [`Output::prelude`].
    pub prelude: Option<&'static str>,
}

/// A file that a program runs without another file asking for it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    /// Stands in for the contents of the file.
    pub text: Option<String>,
    /// `None` follows Node's rules.
    pub input_type: Option<InputType>,
}

#[derive(Debug)]
pub struct Output {
    pub program: Program,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
    /// The functions of the prelude. They have no captures, and nothing instantiates them.
    pub prelude: Vec<(String, FunctionId)>,
}

/// Several programs as one.
#[derive(Debug)]
pub struct Batch {
    pub output: Output,
    /// For each program, why it was left out. Empty if it was not.
    pub failures: Vec<Vec<Diagnostic>>,
}

/// Why a program cannot be compiled.
#[derive(Debug)]
pub struct Failure {
    /// At least one.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

impl std::error::Error for Failure {}

/// Lowers the program that starts at `entry`.
pub fn compile(entry: &Path, options: &Options) -> Result<Output, Failure> {
    let entry = Entry { path: entry.to_owned(), text: None, input_type: options.input_type };
    let Batch { output, mut failures } = lower_programs(&[vec![entry]], options, false);
    match failures.remove(0) {
        diagnostics if diagnostics.is_empty() => Ok(output),
        diagnostics => Err(Failure { diagnostics, inputs: output.inputs }),
    }
}

/// Lowers independent programs into one, which runs the one that [`PROGRAM_VARIABLE`] chooses. Each runs its
/// entries in order, in one global scope. A file that several programs use is lowered once.
pub fn compile_many(programs: &[Vec<Entry>], options: &Options) -> Batch {
    lower_programs(programs, options, true)
}

fn lower_programs(programs: &[Vec<Entry>], options: &Options, chosen_at_start: bool) -> Batch {
    ingot_lowering::with_stack_for(usize::MAX, || {
        let mut program = Program { expose_home_object: options.expose_home_object, ..Program::default() };
        startup::reserve_main(&mut program);
        let mut graph = Graph::new(options.clone());
        let entries: Vec<Vec<_>> =
            programs.iter().map(|entries| entries.iter().map(|entry| graph.add_entry(entry)).collect()).collect();
        let roots = entries.concat();
        let assets = roots.first().map(|&entry| graph.read_assets(entry)).unwrap_or_default();
        let linked = link::link(&mut graph, &mut program);
        let failures: Vec<_> = entries.iter().map(|entries| graph.errors_before_running(entries)).collect();
        let runnable: Vec<_> =
            entries.iter().zip(&failures).map(|(entries, errors)| errors.is_empty().then_some(&entries[..])).collect();
        startup::write_main(&mut graph, linked, &mut program, &runnable, assets, chosen_at_start);
        program.parts = parts::reached_by(&program);
        let prelude = options.prelude.map(|text| lower_prelude(text, &mut program)).unwrap_or_default();
        Batch { output: Output { program, warnings: graph.warnings(&roots), inputs: graph.inputs, prelude }, failures }
    })
}

fn lower_prelude(text: &str, program: &mut Program) -> Vec<(String, FunctionId)> {
    let source = Source::new("<builtin>".into(), text.into());
    let loaded = load::typescript(&source, Some(Goal::Prelude), false, &typescript::Settings::default(), false);
    let loaded =
        loaded.unwrap_or_else(|errors| panic!("the prelude is invalid: {}", errors[0].clone().in_source(&source)));
    let source = program.sources.push(source);
    loaded.unit.lower(program, source, &Linkage { annotations: loaded.annotations, ..Linkage::default() }).functions
}
