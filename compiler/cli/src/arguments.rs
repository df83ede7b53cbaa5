//! The command line.

use std::ffi::OsString;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::error::{ContextKind, ContextValue};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use ingot::{Emit, Format, Job, Linker, Symbols};
use ingot_frontend::{Define, InputType};
use ingot_optimizer::{Level, Profiling};
use ingot_profile::Profile;
use target_lexicon::Triple;

#[derive(Parser)]
#[command(
    name = "ingot",
    version,
    about,
    after_help = "\
Examples:
  ingot run app.ts --port 80    Build app.ts and run it with these arguments
  ingot compile app.ts          Write the executable ./app
  ingot compile --static        Build this package's `bin` or `main`, to run on any Linux
  ingot check app.ts            See what would fail, without building
  ingot explain --size app.ts   See what takes the bytes"
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// How errors, warnings and explanations are written
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: Format,

    /// Report the time of each stage, and the use of the cache
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Compile a program, with all that it imports, to one native executable
    #[command(after_help = "\
Examples:
  ingot compile app.ts -o dist/app
  ingot compile app.ts --static --strip-source
  ingot compile app.ts --define process.env.NODE_ENV=production --define DEBUG=false
  ingot compile app.ts -g && gdb ./app")]
    #[command(alias = "build")]
    Compile {
        #[command(flatten)]
        entry: Entry,

        /// Where to write the result, or - for standard output [default: the program's name, in the current directory]
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,

        /// Write an intermediate form instead of an executable
        #[arg(long, value_name = "FORM")]
        emit: Option<Emit>,

        #[command(flatten)]
        build: Build,

        #[command(flatten)]
        platform: Platform,
    },

    /// Build a program and run it
    #[command(after_help = "\
Examples:
  ingot run app.ts input.txt --verbose   All that follows the file is for the program
  ingot run --watch -O0 server.ts        Build quickly, and restart after each edit
  ingot run . --help                     Run this package's `bin` or `main`")]
    Run {
        /// Build and start the program again whenever one of its files changes
        #[arg(short, long)]
        watch: bool,

        #[command(flatten)]
        build: Build,

        /// The entry or the directory of a package, and then the program's arguments
        #[arg(value_name = "FILE [ARGS]", trailing_var_arg = true, value_hint = ValueHint::FilePath)]
        program: Vec<OsString>,
    },

    /// Report what would fail to build, and which missing Node APIs are reached. Types are not checked
    Check {
        #[command(flatten)]
        entry: Entry,

        #[command(flatten)]
        source: Source,
    },

    /// Show against the source what was optimised, how objects are allocated, and what stayed generic
    #[command(after_help = "\
Examples:
  ingot explain app.ts | less
  ingot explain --size app.ts")]
    Explain {
        #[command(flatten)]
        entry: Entry,

        /// Show instead which files, packages and builtins take the bytes of the executable
        #[arg(long)]
        size: bool,

        /// Explain the files under node_modules too
        #[arg(long, conflicts_with = "size")]
        packages: bool,

        #[command(flatten)]
        build: Build,
    },

    /// Check that this machine has all that ingot needs
    Doctor,

    /// Show or clear the build cache
    Cache {
        #[arg(default_value = "show")]
        action: CacheAction,
    },

    /// Print a script that completes ingot's arguments in a shell
    #[command(after_help = "\
Examples:
  ingot completions bash > ~/.local/share/bash-completion/completions/ingot
  ingot completions fish > ~/.config/fish/completions/ingot.fish")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum CacheAction {
    /// Show where it is and what it holds
    Show,
    /// Print its directory
    Dir,
    /// Delete what it holds
    #[value(alias = "clear")]
    Clean,
}

#[derive(Args)]
pub struct Entry {
    /// A TypeScript or JavaScript file, or the directory of a package [default: `bin` or `main` of ./package.json]
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
}

/// How the program is read.
#[derive(Args)]
pub struct Source {
    /// Replace a global, or a property of one, with a constant: a number, true, false, null, undefined, or else text
    #[arg(long, value_name = "NAME=VALUE")]
    define: Vec<Define>,

    /// How to read the entry [default: as Node would]
    #[arg(long, value_name = "TYPE")]
    input_type: Option<InputTypeName>,

    /// Embed these files, or compile in this package, though the source does not show that it needs them
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,

    /// Give every method a home object, which `method[Symbol.homeObject]` returns
    #[arg(long)]
    expose_home_object: bool,
}

/// What is made of it.
#[derive(Args)]
pub struct Build {
    #[command(flatten)]
    source: Source,

    /// -O0 compiles fastest, and optimises no function
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0"], conflicts_with = "optimize_all")]
    level: Option<String>,

    /// Optimise every function, hot or not (for testing the compiler)
    #[arg(long)]
    optimize_all: bool,

    /// Make one guard in N fail although it holds, which changes no result (for testing the compiler)
    #[arg(long, value_name = "N", conflicts_with_all = ["level", "profile_generate"])]
    fail_guards: Option<NonZeroU32>,

    /// Build a slow executable that adds what it does to ./NAME.profile, or to the file that INGOT_PROFILE names
    #[arg(long, conflicts_with_all = ["optimize_all", "profile_use"])]
    profile_generate: bool,

    /// Optimise for what such an executable has recorded. Several profiles are merged
    #[arg(long, value_name = "FILE", conflicts_with = "level", value_hint = ValueHint::FilePath)]
    profile_use: Vec<PathBuf>,

    /// Use the instructions of `native`, `x86-64-v3`, `x86-64-v4` or a named processor [default: x86-64-v2]
    #[arg(long, value_name = "NAME")]
    cpu: Option<String>,

    /// Keep the symbols and the DWARF that debuggers and profilers need
    #[arg(short = 'g', long)]
    symbols: bool,

    /// Leave the text of the sources out, so that `toString` of a function shows none
    #[arg(long)]
    strip_source: bool,
}

/// Where it is to run.
#[derive(Args, Default)]
pub struct Platform {
    /// Link the C library in, so that the executable needs no other file
    #[arg(long = "static")]
    is_static: bool,

    /// The machine to compile for [default: this one]
    #[arg(long, value_name = "TRIPLE", value_parser = parse_triple)]
    target: Option<Triple>,

    /// The runtime of this version of ingot, built for the target
    #[arg(long, value_name = "ARCHIVE")]
    runtime: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum InputTypeName {
    /// An ES module
    Module,
    /// A CommonJS module
    Commonjs,
    /// A classic script, with global scope
    Script,
}

fn parse_triple(text: &str) -> Result<Triple, String> {
    text.parse().map_err(|error| format!("{error}; an example is aarch64-unknown-linux-gnu"))
}

fn read_profiles(paths: &[PathBuf]) -> Result<Profile> {
    let mut merged = Profile::default();
    for path in paths {
        let read = || anyhow::Ok(Profile::parse(&std::fs::read(path)?)?);
        merged.merge(read().with_context(|| format!("cannot use the profile {}", path.display()))?);
    }
    Ok(merged)
}

impl Source {
    /// The job of a default build, and the name of the program.
    pub fn into_job(self, file: Option<&Path>) -> Result<(Job, PathBuf)> {
        let (entry, name) = ingot::find_entry(file)?;
        let input_type = self.input_type.map(|name| match name {
            InputTypeName::Module => InputType::Module,
            InputTypeName::Commonjs => InputType::CommonJs,
            InputTypeName::Script => InputType::Script,
        });
        let mut job = Job::new(entry);
        job.frontend.input_type = input_type;
        job.frontend.expose_home_object = self.expose_home_object;
        job.frontend.include = self.include;
        job.frontend.defines = self.define;
        Ok((job, name))
    }
}

impl Build {
    /// The job, and the name of the program.
    pub fn into_job(self, file: Option<&Path>, platform: Platform) -> Result<(Job, PathBuf)> {
        let (job, name) = self.source.into_job(file)?;
        let level = match (self.level, self.optimize_all) {
            (Some(_), _) => Level::Baseline,
            (None, true) => Level::All,
            (None, false) => Level::Default,
        };
        let profiling = match self.profile_use[..] {
            [] if self.profile_generate => Profiling::Generate,
            [] => Profiling::None,
            _ => Profiling::Use(read_profiles(&self.profile_use)?),
        };
        let Platform { is_static, target, runtime } = platform;
        let symbols = if self.symbols { Symbols::Debug } else { Symbols::Strip };
        let linker = Linker { target: target.unwrap_or_else(ingot::host), symbols, is_static, runtime };
        Ok((
            Job {
                level,
                profiling,
                cpu: self.cpu,
                strip_source: self.strip_source,
                failing_guards: self.fail_guards,
                linker,
                ..job
            },
            name,
        ))
    }
}

/// Adds a tip for one who has named a file and no command, as for Node.
pub fn with_advice(mut error: clap::Error) -> clap::Error {
    if let Some(ContextValue::String(file)) = error.get(ContextKind::InvalidSubcommand)
        && Path::new(file).is_file()
    {
        let tip = format!("try 'ingot run {file}', or 'ingot compile {file}' for an executable");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
