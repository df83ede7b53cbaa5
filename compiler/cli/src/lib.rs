//! The driver: takes a program through the front end, the optimizer and codegen, and links it with the runtime.

mod archive;
mod link;
mod output;
mod report;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ingot_codegen::Target;
use ingot_frontend::InputType;
use ingot_ir::Unit;
use ingot_optimizer::Level;
use target_lexicon::Triple;

pub use link::{Symbols, link};
use output::Output;
pub use report::render_error;

/// The stack to compile on, since the passes recurse over the nesting of a program.
pub const STACK_SIZE: usize = 256 << 20;

/// An intermediate form of a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Emit {
    /// The ops of every function
    Ops,
    /// The SSA of the optimised bodies
    Ssa,
    /// LLVM IR, before LLVM's passes
    Llvm,
    /// One object file, without the runtime
    Obj,
}

impl Emit {
    fn extension(self) -> &'static str {
        match self {
            Self::Ops => "ops",
            Self::Ssa => "ssa",
            Self::Llvm => "ll",
            Self::Obj => "o",
        }
    }

    fn produce(self, unit: &Unit, target: &Target, options: ingot_codegen::Options) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Ops => unit.program.to_string().into(),
            Self::Ssa => unit.ssa_text().into(),
            Self::Llvm => ingot_codegen::emit_llvm(unit, target, options)?.into(),
            Self::Obj => ingot_codegen::emit_object(unit, target, options, &())?,
        })
    }
}

/// The machine that this build of ingot has a runtime for.
pub fn host() -> Triple {
    env!("INGOT_HOST").parse().expect("Cargo names a valid target")
}

/// One run of `ingot compile`.
#[derive(Clone, Debug)]
pub struct Job {
    pub entry: PathBuf,
    pub output: Option<PathBuf>,
    pub level: Level,
    /// `None` for an executable.
    pub emit: Option<Emit>,
    pub target: Triple,
    pub symbols: Symbols,
    pub input_type: Option<InputType>,
    pub expose_home_object: bool,
}

impl Job {
    /// Writes the output, or else leaves whatever is there untouched.
    pub fn run(&self) -> Result<()> {
        let target = Target::new(&self.target, None)?;
        ensure!(
            self.emit.is_some() || is_host(&self.target),
            "cannot link for {}: this ingot has a runtime for {} only\n`--emit obj` writes an object file for that target",
            self.target,
            host(),
        );
        let options = ingot_frontend::Options {
            input_type: self.input_type,
            expose_home_object: self.expose_home_object,
            prelude: Some(ingot_optimizer::PRELUDE),
            ..Default::default()
        };
        let lowered = ingot_frontend::compile(&self.entry, &options)?;
        let inputs = lowered.inputs.iter().chain([&self.entry]).map(PathBuf::as_path);
        let output = Output::prepare(self.output.clone().map_or_else(|| self.default_output(), Ok)?, inputs)?;

        let unit = ingot_optimizer::optimize(lowered.program, &lowered.prelude, self.level);
        let options = ingot_codegen::Options { debug_info: self.symbols == Symbols::Keep, strip_source: false };
        match self.emit {
            Some(form) => std::fs::write(output.draft(), form.produce(&unit, &target, options)?)
                .with_context(|| format!("cannot write {}", output.draft().display()))?,
            None => link(&ingot_codegen::emit_object(&unit, &target, options, &())?, &output.draft(), self.symbols)?,
        }
        output.publish()
    }

    fn default_output(&self) -> Result<PathBuf> {
        let stem = Path::new(self.entry.file_stem().context("the entry has no name\nname the output with -o")?);
        Ok(self.emit.map_or_else(|| stem.to_owned(), |form| stem.with_added_extension(form.extension())))
    }
}

/// The vendor makes no difference.
fn is_host(target: &Triple) -> bool {
    let host = host();
    Triple { vendor: host.vendor.clone(), ..target.clone() } == host
}
