//! The `ingot` command.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, ValueEnum};
use ingot::{Emit, Job, Symbols};
use ingot_frontend::InputType;
use ingot_optimizer::Level;
use target_lexicon::Triple;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Compile a program, with all that it imports, to one native executable
    Compile(Compile),
}

#[derive(Args)]
struct Compile {
    /// The program's entry: a TypeScript or JavaScript file
    file: PathBuf,

    /// Where to write the result, or - for standard output [default: the entry's name, in the current directory]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// -O0 compiles fastest, and optimises no function
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0"], conflicts_with = "optimize_all")]
    level: Option<String>,

    /// Optimise every function, hot or not (for testing the compiler)
    #[arg(long)]
    optimize_all: bool,

    /// Write an intermediate form instead of an executable
    #[arg(long, value_name = "FORM")]
    emit: Option<Emit>,

    /// The machine to compile for [default: this one]
    #[arg(long, value_name = "TRIPLE", value_parser = parse_triple)]
    target: Option<Triple>,

    /// Keep the symbols and unwind tables that profilers and debuggers need
    #[arg(short = 'g', long)]
    symbols: bool,

    /// How to read the entry [default: as Node would]
    #[arg(long, value_name = "TYPE")]
    input_type: Option<InputTypeName>,

    /// Give every method a home object, which `method[Symbol.homeObject]` returns
    #[arg(long)]
    expose_home_object: bool,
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

impl From<Compile> for Job {
    fn from(arguments: Compile) -> Self {
        let level = match (arguments.level, arguments.optimize_all) {
            (Some(_), _) => Level::Baseline,
            (None, true) => Level::All,
            (None, false) => Level::Default,
        };
        let input_type = arguments.input_type.map(|name| match name {
            InputTypeName::Module => InputType::Module,
            InputTypeName::Commonjs => InputType::CommonJs,
            InputTypeName::Script => InputType::Script,
        });
        Self {
            entry: arguments.file,
            output: arguments.output,
            level,
            emit: arguments.emit,
            target: arguments.target.unwrap_or_else(ingot::host),
            symbols: if arguments.symbols { Symbols::Keep } else { Symbols::Strip },
            input_type,
            expose_home_object: arguments.expose_home_object,
        }
    }
}

fn main() -> ExitCode {
    let Command::Compile(arguments) = Cli::parse().command;
    let job = Job::from(arguments);
    match stacker::grow(ingot::STACK_SIZE, || job.run()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            anstream::eprintln!("{}", ingot::render_error(&error));
            ExitCode::FAILURE
        }
    }
}
