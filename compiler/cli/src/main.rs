//! The `ingot` command.

mod arguments;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};
use ingot::{Job, Reporter, Session, Size, explain, run};

use self::arguments::{CacheAction, Cli, Command, Platform};

/// It serves LLVM too. With the system's allocator, a sixth of a build is spent in it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let Cli { command, message_format, verbose } =
        Cli::try_parse().unwrap_or_else(|error| arguments::with_advice(error).exit());
    let reporter = Reporter { format: message_format };
    let is_closed_pipe = |error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe;
    match stacker::grow(ingot::STACK_SIZE, || execute(command, &Session::new(reporter, verbose)?)) {
        Err(error) if !error.downcast_ref().is_some_and(is_closed_pipe) => {
            reporter.error(&error);
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

fn execute(command: Command, session: &Session) -> Result<()> {
    let out = &mut anstream::stdout();
    match command {
        Command::Compile { entry, output, emit, build, platform } => {
            let (job, name) = build.into_job(entry.file.as_deref(), platform)?;
            job.compile(session, emit, output.unwrap_or_else(|| Job::default_output(&name, emit)))
        }
        Command::Run { watch, build, program } => {
            let (job, _) = build.into_job(program.first().map(Path::new), Platform::default())?;
            let start = if watch { run::watch } else { run::once };
            match start(&job, session, program.get(1..).unwrap_or_default())? {}
        }
        Command::Check { entry, source } => source.into_job(entry.file.as_deref())?.0.lower(session).map(drop),
        Command::Explain { entry, size, packages, build } => {
            let (job, _) = build.into_job(entry.file.as_deref(), Platform::default())?;
            if size { explain::size(&job, session, out) } else { explain::code(&job, session, packages, out) }
        }
        Command::Doctor => ingot::doctor::examine(session, out),
        Command::Cache { action } => Ok(match action {
            CacheAction::Show => write!(out, "{}", session.cache),
            CacheAction::Clean => writeln!(out, "Deleted {}.", Size(session.cache.clear())),
            CacheAction::Dir => {
                writeln!(
                    out,
                    "{}",
                    session.cache.directory().context("there is no cache\nset INGOT_CACHE_DIR or HOME")?.display()
                )
            }
        }?),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ingot", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}
