//! Runs each program under `test-files` that has a recorded output, once per mode, as the test `PATH::MODE`.
//!
//! `docs/contributing.md` describes the files.

mod case;
mod rules;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use case::{BENCHMARK_MODES, Case, GUARDS, MODES};
use libtest_mimic::{Arguments, Failed, Trial};
use rules::Rules;

const SOURCE_EXTENSIONS: [&str; 8] = ["ts", "mts", "cts", "tsx", "js", "mjs", "cjs", "jsx"];
/// The other programs are run in that mode with `--include-ignored`.
const ALWAYS_WITH_FAILING_GUARDS: &str = "optimizer/";

fn main() -> ExitCode {
    let root = support::test_files();
    let mut sources = Vec::new();
    find_sources(&root, &mut sources);
    // These need npm, and have a runner of their own.
    sources.retain(|source| !source.starts_with(root.join("packages")));
    sources.sort();

    let known_failures = Rules::read(&root.join("known-failures.txt"));
    let gc_settings = Rules::read(&root.join("gc-settings.txt"));
    let (mut trials, mut names) = (Vec::new(), Vec::new());
    for source in sources {
        for &mode in if source.starts_with(root.join("bench")) { BENCHMARK_MODES } else { MODES } {
            let name = format!("{}::{}", source.strip_prefix(&root).expect("a test file").display(), mode.name);
            let gc = gc_settings.find(&name).filter(|&settings| settings != "none").map(str::to_owned);
            let case = Case { source: source.clone(), mode, gc };
            if !case.is_wanted() {
                continue;
            }
            let known_failure = known_failures.find(&name).map(str::to_owned);
            let kind = if known_failure.is_some() { "known failure" } else { "" };
            let is_optional = mode.name == GUARDS.name && !name.starts_with(ALWAYS_WITH_FAILING_GUARDS);
            let trial = Trial::test(&name, move || judge(case.check(), known_failure));
            trials.push(trial.with_kind(kind).with_ignored_flag(is_optional));
            names.push(name);
        }
    }
    trials.push(Trial::test("every-rule-names-a-test", move || {
        known_failures.check_all_match(&names)?;
        Ok(gc_settings.check_all_match(&names)?)
    }));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn judge(result: Result<(), String>, known_failure: Option<String>) -> Result<(), Failed> {
    match (result, known_failure) {
        (Ok(()), Some(reason)) => {
            Err(format!("passes, so take it off test-files/known-failures.txt ({reason})").into())
        }
        (Err(_), Some(_)) => Ok(()),
        (result, None) => Ok(result?),
    }
}

fn find_sources(directory: &Path, sources: &mut Vec<PathBuf>) {
    for entry in directory.read_dir().expect("the directory is readable") {
        let path = entry.expect("the directory is readable").path();
        let is_source =
            path.extension().is_some_and(|extension| SOURCE_EXTENSIONS.iter().any(|known| extension == *known));
        if path.is_dir() {
            find_sources(&path, sources);
        } else if is_source && path.with_extension("out").exists() {
            sources.push(path);
        }
    }
}
