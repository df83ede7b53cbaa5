//! Runs a checkout of tc39/test262 through the compiler, and compares with the expected failures.

mod compiler;
mod execute;
mod expectations;
mod process;
mod report;
mod suite;

use std::collections::HashSet;
use std::fs;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use compiler::Mode;
use execute::Runner;
use expectations::Expectations;
use suite::{Suite, Test};

#[derive(Parser)]
#[command(bin_name = "scripts/test262", about)]
struct Arguments {
    /// A checkout of https://github.com/tc39/test262
    checkout: PathBuf,

    /// Directories or files under its test/
    #[arg(default_values = ["language", "built-ins", "annexB"])]
    paths: Vec<String>,

    /// Leave out the files whose path contains this
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,

    /// How to compile the tests
    #[arg(long, default_value = "baseline")]
    mode: Mode,

    /// Run scripts through the interpreter in one executable, and each in one strictness: quick, but no proof
    #[arg(long, conflicts_with = "update")]
    quick: bool,

    /// Run only this many files, chosen by the seed
    #[arg(long, value_name = "N")]
    sample: Option<usize>,

    #[arg(long, default_value_t = 262)]
    seed: u64,

    /// Run only the files that a report from --report lists
    #[arg(long, value_name = "FILE")]
    only: Option<PathBuf>,

    /// Write each failure, expected or not, with its message
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Make the expected failures agree with this run
    #[arg(long)]
    update: bool,

    /// How many directories deep the totals go [default: one below the paths]
    #[arg(long, value_name = "N")]
    depth: Option<usize>,

    /// Seconds before a test counts as hanging
    #[arg(long, default_value_t = 20, value_name = "SECONDS")]
    timeout: u64,

    /// [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
}

fn main() -> ExitCode {
    let result = match std::env::args_os().nth(1) {
        Some(argument) if argument == compiler::WORKER_ARGUMENT => compiler::serve().map(|()| true),
        _ => run(&Arguments::parse()),
    };
    match result {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether the run went as expected.
fn run(arguments: &Arguments) -> Result<bool> {
    let suite = Suite::open(&arguments.checkout)?;
    let tests = select(&suite, arguments)?;
    let jobs = arguments.jobs.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
    let runner =
        Runner { suite: &suite, mode: arguments.mode, quick: arguments.quick, timeout: arguments.timeout, jobs };
    let verdicts = runner.run(&tests)?;
    let results: Vec<_> = tests.iter().zip(&verdicts).collect();

    let depth_of = |path: &String| path.trim_end_matches('/').split('/').count();
    report::print_totals(
        &results,
        arguments.depth.unwrap_or(arguments.paths.iter().map(depth_of).min().unwrap_or(1) + 1),
    );
    if let Some(file) = &arguments.report {
        fs::write(file, report::failures(&results)).with_context(|| format!("cannot write {}", file.display()))?;
    }

    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("expected-failures.txt");
    let mut expectations = Expectations::parse(&fs::read_to_string(&file)?);
    if arguments.update {
        expectations.update(&results);
        fs::write(&file, expectations.to_string())?;
    }
    Ok(report::print_surprises(&results, &expectations))
}

fn select(suite: &Suite, arguments: &Arguments) -> Result<Vec<Test>> {
    let mut paths = suite.find(&arguments.paths)?;
    paths.retain(|path| !arguments.skip.iter().any(|text| path.contains(text)));
    if let Some(file) = &arguments.only {
        let listed = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        let listed: HashSet<_> = listed.lines().filter_map(|line| line.split_whitespace().next()).collect();
        paths.retain(|path| listed.contains(path.as_str()));
    }
    if let Some(count) = arguments.sample {
        fastrand::Rng::with_seed(arguments.seed).shuffle(&mut paths);
        paths.truncate(count);
        paths.sort();
    }
    ensure!(!paths.is_empty(), "no test is selected");
    paths.into_iter().map(|path| suite.read(path)).collect()
}
