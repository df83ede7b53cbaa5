//! Compiling many tests into one executable, whose environment picks the test to run.
//!
//! The compiler runs in a child process, a copy of this program, so that its crash or hang costs only one batch.

use std::io::{Seek, Write};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Result;
use ingot_codegen::Target;
use ingot_frontend::{Batch, Entry, InputType, Options};
use ingot_optimizer::{Level, Profiling};
use serde::{Deserialize, Serialize};

use crate::process::{self, Finished};

/// Makes this program compile the request on its standard input.
pub const WORKER_ARGUMENT: &str = "--compile-batch";

const TIME_LIMIT: Duration = Duration::from_secs(300);
const MEMORY_LIMIT: u64 = 6 << 30;

#[derive(Clone, Copy, Serialize, Deserialize, clap::ValueEnum)]
pub enum Mode {
    /// -O0
    Baseline,
    /// No flag
    Default,
    /// --optimize-all
    All,
    /// --optimize-all --fail-guards 7
    Guards,
}

/// One script or module of a program.
#[derive(Serialize, Deserialize)]
pub struct Part {
    pub path: PathBuf,
    /// Stands in for the file.
    pub text: Option<String>,
    pub is_module: bool,
}

impl Part {
    pub fn script(name: &str, text: &str) -> Self {
        Self { path: name.into(), text: Some(text.to_owned()), is_module: false }
    }

    pub fn module(name: &str, text: &str) -> Self {
        Self { is_module: true, ..Self::script(name, text) }
    }

    pub fn read(&self) -> std::io::Result<String> {
        self.text.clone().map_or_else(|| std::fs::read_to_string(&self.path), Ok)
    }
}

/// Parts that run in order, in one global scope.
pub type Program = Vec<Part>;

/// For each program, the error for which the compiler refused it.
pub type Refusals = Vec<Option<String>>;

/// Writes `executable`, if there is one to write. The inner error is how the compiler failed as a whole.
pub fn compile(programs: &[Program], mode: Mode, executable: Option<&Path>) -> Result<Result<Refusals, Finished>> {
    let mut request = tempfile::tempfile()?;
    request.write_all(&serde_json::to_vec(&(programs, mode, executable))?)?;
    request.rewind()?;
    // The path may name a newer build by the time that a long run gets here.
    let mut worker = Command::new(ingot_system::process::EXECUTABLE);
    let finished = process::run(worker.arg(WORKER_ARGUMENT).stdin(request), TIME_LIMIT, MEMORY_LIMIT)?;
    Ok(serde_json::from_str(&finished.stdout).map_err(|_| finished))
}

/// The child's side of [`compile`].
pub fn serve() -> Result<()> {
    let request = std::io::read_to_string(std::io::stdin())?;
    let (programs, mode, executable): (Vec<Program>, Mode, Option<PathBuf>) = serde_json::from_str(&request)?;
    let refusals = stacker::grow(ingot::STACK_SIZE, || build(programs, mode, executable.as_deref()))?;
    println!("{}", serde_json::to_string(&refusals)?);
    Ok(())
}

fn build(programs: Vec<Program>, mode: Mode, executable: Option<&Path>) -> Result<Refusals> {
    let entry = |Part { path, text, is_module }| Entry {
        path,
        text,
        input_type: Some(if is_module { InputType::Module } else { InputType::Script }),
    };
    let programs: Vec<Vec<Entry>> = programs.into_iter().map(|parts| parts.into_iter().map(entry).collect()).collect();
    let options = Options { prelude: Some(ingot_optimizer::PRELUDE), default_to_module: true, ..Options::default() };
    let Batch { output: lowered, failures } = ingot_frontend::compile_many(&programs, &options);
    if let Some(executable) = executable {
        let level = match mode {
            Mode::Baseline => Level::Baseline,
            Mode::Default => Level::Default,
            Mode::All | Mode::Guards => Level::All,
        };
        let unit = ingot_optimizer::optimize(lowered.program, &lowered.prelude, level, &Profiling::None);
        let failing_guards = NonZeroU32::new(7).filter(|_| matches!(mode, Mode::Guards));
        let options = ingot_codegen::Options { failing_guards, ..Default::default() };
        let object = ingot_codegen::emit_object(&unit, &Target::new(&ingot::host(), None)?, options, &())?;
        ingot::Linker::default().link(&object, executable, &ingot::Cache::from_environment()?)?;
    }
    Ok(failures.iter().map(|diagnostics| diagnostics.first().map(ToString::to_string)).collect())
}

/// The command that runs the program at `index` in a batch.
pub fn command(executable: &Path, index: usize) -> Command {
    let mut command = Command::new(executable);
    command.env(ingot_frontend::PROGRAM_VARIABLE, index.to_string());
    command
}
