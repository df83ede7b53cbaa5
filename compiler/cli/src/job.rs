//! The stages of one build.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use ingot_codegen::{Provenance, Surroundings, Target};
use ingot_frontend::Output as Lowered;
use ingot_ir::Unit;
use ingot_optimizer::{Level, Profiling};

use crate::output::Output;
use crate::progress::Progress;
use crate::{Cache, Linker, Reporter, Symbols};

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
}

/// What the builds of one command share.
pub struct Session {
    pub cache: Cache,
    pub reporter: Reporter,
    /// Whether each stage reports its time.
    verbose: bool,
    progress: Progress,
    /// How many pieces have had each [`Provenance`].
    pieces: [AtomicUsize; 3],
}

impl Session {
    pub fn new(reporter: Reporter, verbose: bool) -> Result<Self> {
        let (cache, progress) = (Cache::from_environment()?, Progress::new(reporter.is_interactive() && !verbose));
        Ok(Self { cache, reporter, verbose, progress, pieces: Default::default() })
    }

    fn stage<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = self.progress.during(name, work);
        if self.verbose {
            self.reporter.note(&format!("{name}: {:.2} s", start.elapsed().as_secs_f64()));
        }
        result
    }
}

impl Surroundings for Session {
    fn recall(&self, key: u128) -> Option<Vec<u8>> {
        self.cache.recall(key)
    }

    fn keep(&self, key: u128, object: &[u8]) {
        self.cache.keep(key, object);
    }

    fn found(&self, provenance: Provenance) {
        self.pieces[provenance as usize].fetch_add(1, Ordering::Relaxed);
    }

    fn progress(&self, done: usize, total: usize) {
        self.progress.advance(done, total);
    }
}

/// A program, and how it is to be built.
#[derive(Clone, Debug)]
pub struct Job {
    pub entry: PathBuf,
    pub frontend: ingot_frontend::Options,
    pub level: Level,
    pub profiling: Profiling,
    pub cpu: Option<String>,
    pub strip_source: bool,
    pub failing_guards: Option<NonZeroU32>,
    pub linker: Linker,
}

impl Job {
    pub fn new(entry: PathBuf) -> Self {
        let (frontend, profiling, failing_guards, linker) = Default::default();
        Self {
            entry,
            frontend,
            level: Level::Default,
            profiling,
            cpu: None,
            strip_source: false,
            failing_guards,
            linker,
        }
    }

    /// Writes an executable or an intermediate form, or else leaves whatever is at `output` untouched.
    pub fn compile(&self, session: &Session, emit: Option<Emit>, output: PathBuf) -> Result<()> {
        let target = self.target()?;
        if emit.is_none() {
            self.linker.check_target()?;
        }
        let lowered = self.lower(session)?;
        let output = Output::prepare(output, lowered.inputs.iter().chain([&self.entry]).map(PathBuf::as_path))?;
        let unit = self.optimize(session, lowered);
        let contents = match emit {
            Some(Emit::Ops) => unit.program.to_string().into(),
            Some(Emit::Ssa) => unit.ssa_text().into(),
            Some(Emit::Llvm) => ingot_codegen::emit_llvm(&unit, &target, self.codegen_options())?.into(),
            Some(Emit::Obj) | None => self.generate(session, &unit)?,
        };
        // The process is about to end, and freeing a large program takes a tenth of a rebuild.
        std::mem::forget(unit);
        output.write(|draft| match emit {
            Some(_) => std::fs::write(draft, contents).context("cannot write the output"),
            None => self.link(session, &contents, draft),
        })
    }

    /// The name of the output for a program that is called `name`.
    pub fn default_output(name: &Path, emit: Option<Emit>) -> PathBuf {
        emit.map_or_else(|| name.to_owned(), |form| name.with_added_extension(form.extension()))
    }

    pub fn lower(&self, session: &Session) -> Result<Lowered> {
        let options = ingot_frontend::Options { prelude: Some(ingot_optimizer::PRELUDE), ..self.frontend.clone() };
        session.progress.restart();
        let lowered = session.stage("Reading", || ingot_frontend::compile(&self.entry, &options))?;
        session.reporter.warn(&lowered.warnings);
        Ok(lowered)
    }

    pub fn optimize(&self, session: &Session, lowered: Lowered) -> Unit {
        session.stage("Optimising", || {
            ingot_optimizer::optimize(lowered.program, &lowered.prelude, self.level, &self.profiling)
        })
    }

    pub fn generate(&self, session: &Session, unit: &Unit) -> Result<Vec<u8>> {
        let (target, options) = (self.target()?, self.codegen_options());
        let object = session.stage("Compiling", || ingot_codegen::emit_object(unit, &target, options, session));
        session.cache.trim();
        let [compiled, translated, untranslated] =
            session.pieces.each_ref().map(|count| count.swap(0, Ordering::Relaxed));
        if session.verbose {
            let reused = translated + untranslated;
            session.reporter.note(&format!(
                "Pieces: {compiled} compiled, {reused} from the cache, {untranslated} of them untranslated"
            ));
        }
        Ok(object?)
    }

    pub fn link(&self, session: &Session, object: &[u8], executable: &Path) -> Result<()> {
        session.stage("Linking", || self.linker.link(object, executable, &session.cache))
    }

    fn target(&self) -> Result<Target> {
        Ok(Target::new(&self.linker.target, self.cpu.as_deref())?)
    }

    fn codegen_options(&self) -> ingot_codegen::Options {
        ingot_codegen::Options {
            debug_info: self.linker.symbols == Symbols::Debug,
            strip_source: self.strip_source,
            failing_guards: self.failing_guards,
        }
    }
}
