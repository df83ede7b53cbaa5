//! Source files to ops: the module graph, TypeScript, and the `main` that runs it all.

use std::fmt;
use std::path::{Path, PathBuf};

use ingot_ir::ops::{FunctionId, Program, Source};
pub use ingot_lowering::Diagnostic;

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
    pub expose_home_object: bool,
    /// Strict TypeScript that holds only function declarations, which end up in [`Output::prelude`].
    pub prelude: Option<&'static str>,
}

#[derive(Debug)]
pub struct Output {
    pub program: Program,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
    /// The functions of the prelude. They have no captures, and nothing instantiates them.
    pub prelude: Vec<(String, FunctionId)>,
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
pub fn compile(entry: &Path, _options: &Options) -> Result<Output, Failure> {
    let source = Source::new(entry.display().to_string(), "".into());
    Err(Failure {
        diagnostics: vec![Diagnostic::new(&source, 0..0, "this build cannot lower programs")],
        inputs: vec![],
    })
}
