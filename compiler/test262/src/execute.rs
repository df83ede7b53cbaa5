//! Running tests in batches, each test in a process of its own, and judging the outcomes.

use std::io::IsTerminal;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, bail};

use crate::compiler::{self, Mode, Part, Program};
use crate::process::{self, Finished};
use crate::suite::{Suite, Test, Variant};

/// Enough to spread the cost of the harness and of linking.
const BATCH_SIZE: usize = 200;
const MEMORY_LIMIT: u64 = 3 << 30;

/// Linux allows one argument 128 KiB, and all of them 2 MiB.
const MAX_ARGUMENT_CHARS: usize = 30_000;
const MAX_INTERPRETED_BYTES: usize = 1 << 20;

/// From the best to the worst. A file gets the worst of its variants.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Excluded(&'static str),
    Pass,
    Fail(String),
    Hang(String),
    Crash(String),
}

impl Verdict {
    pub fn failure(&self) -> Option<String> {
        match self {
            Self::Excluded(_) | Self::Pass => None,
            Self::Fail(message) => Some(message.clone()),
            Self::Hang(message) => Some(format!("HANG {message}")),
            Self::Crash(message) => Some(format!("CRASH {message}")),
        }
    }
}

pub struct Runner<'a> {
    pub suite: &'a Suite,
    pub mode: Mode,
    pub quick: bool,
    pub timeout: u64,
    pub jobs: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    Compile,
    Interpret,
    /// The front end must refuse it, so nothing is built.
    Check,
}

#[derive(Clone, Copy)]
struct Case<'a> {
    index: usize,
    test: &'a Test,
    variant: Variant,
    route: Route,
}

impl Runner<'_> {
    /// The verdict on each test.
    pub fn run(&self, tests: &[Test]) -> Result<Vec<Verdict>> {
        let cases = self.plan(tests)?;
        let scratch = tempfile::tempdir()?;
        let interpreter = scratch.path().join("interpreter");
        if cases.iter().any(|case| case.route == Route::Interpret) {
            self.build_interpreter(&interpreter)?;
        }
        let size = BATCH_SIZE.min(cases.len().div_ceil(self.jobs)).max(1);
        let batches: Vec<_> = cases.chunk_by(|a, b| a.route == b.route).flat_map(|run| run.chunks(size)).collect();
        let verdicts = Mutex::new(
            tests.iter().map(|test| test.exclusion.map_or(Verdict::Pass, Verdict::Excluded)).collect::<Vec<_>>(),
        );
        let next = AtomicUsize::new(0);
        let work = || -> Result<()> {
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                let outcomes = self.run_batch(batch, &interpreter)?;
                let mut verdicts = verdicts.lock().expect("no worker panics");
                for (case, verdict) in batch.iter().zip(outcomes) {
                    if std::mem::discriminant(&verdict) != std::mem::discriminant(&verdicts[case.index]) {
                        verdicts[case.index] = verdict.max(verdicts[case.index].clone());
                    }
                }
                if std::io::stderr().is_terminal() {
                    eprint!("batch {} of {}\r", next.load(Ordering::Relaxed).min(batches.len()), batches.len());
                }
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..self.jobs).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })?;
        Ok(verdicts.into_inner().expect("no worker panics"))
    }

    /// The variants to run, by route.
    fn plan<'t>(&self, tests: &'t [Test]) -> Result<Vec<Case<'t>>> {
        let mut cases = Vec::new();
        for (index, test) in tests.iter().enumerate().filter(|(_, test)| test.exclusion.is_none()) {
            let route = if test.is_syntax_error() {
                Route::Check
            } else if self.quick && self.can_interpret(test)? {
                Route::Interpret
            } else {
                Route::Compile
            };
            let variants = test.variants().iter().take(if self.quick { 1 } else { usize::MAX });
            cases.extend(variants.map(|&variant| Case { index, test, variant, route }));
        }
        cases.sort_by_key(|case| case.route);
        Ok(cases)
    }

    /// Only the compiler can load a module.
    fn can_interpret(&self, test: &Test) -> Result<bool> {
        let needs_compiler = test.has("module") || test.features.iter().any(|feature| feature == "dynamic-import");
        Ok(!needs_compiler && self.suite.size_of(test)? < MAX_INTERPRETED_BYTES)
    }

    fn build_interpreter(&self, executable: &Path) -> Result<()> {
        let program = vec![Part::module("interpreter.mjs", include_str!("interpreter.mjs"))];
        match compiler::compile(&[program], Mode::Baseline, Some(executable))? {
            Ok(refusals) if refusals == [None] => Ok(()),
            Ok(refusals) => bail!("the interpreter does not compile: {refusals:?}"),
            Err(finished) => bail!("the interpreter does not compile: {}", finished.stderr),
        }
    }

    fn run_batch(&self, cases: &[Case], interpreter: &Path) -> Result<Vec<Verdict>> {
        let programs =
            cases.iter().map(|case| self.suite.program(case.test, case.variant)).collect::<Result<Vec<_>>>()?;
        if cases[0].route != Route::Interpret {
            return self.compile_and_run(cases, &programs);
        }
        let interpret = |(case, program): (&Case, &Program)| {
            let scripts = program.iter().filter(|part| !part.is_module).map(Part::read);
            let text: Vec<char> = serde_json::to_string(&scripts.collect::<Result<Vec<_>, _>>()?)?.chars().collect();
            let arguments = text.chunks(MAX_ARGUMENT_CHARS).map(String::from_iter);
            self.execute(case, compiler::command(interpreter, 0).args(arguments))
        };
        cases.iter().zip(&programs).map(interpret).collect()
    }

    fn compile_and_run(&self, cases: &[Case], programs: &[Program]) -> Result<Vec<Verdict>> {
        let scratch = tempfile::tempdir()?;
        let executable = scratch.path().join("batch");
        let refusals =
            match compiler::compile(programs, self.mode, (cases[0].route != Route::Check).then_some(&executable))? {
                Ok(refusals) => refusals,
                Err(finished) if cases.len() == 1 => return Ok(vec![abnormal(&finished, "in the compiler")]),
                Err(_) => {
                    let half = cases.len() / 2;
                    let first = self.compile_and_run(&cases[..half], &programs[..half])?;
                    return Ok([first, self.compile_and_run(&cases[half..], &programs[half..])?].concat());
                }
            };
        let judge = |(index, (case, refusal)): (usize, (&Case, Option<String>))| match (refusal, &case.test.negative) {
            (Some(_), Some(negative)) if negative.phase != "runtime" => Ok(Verdict::Pass),
            (Some(error), _) => {
                Ok(Verdict::Fail(format!("({:?}) does not compile: {}", case.variant, one_line(&error))))
            }
            (None, _) if case.route == Route::Check => {
                Ok(Verdict::Fail(format!("({:?}) has no syntax error", case.variant)))
            }
            (None, _) => self.execute(case, &mut compiler::command(&executable, index)),
        };
        cases.iter().zip(refusals).enumerate().map(judge).collect()
    }

    fn execute(&self, case: &Case, command: &mut Command) -> Result<Verdict> {
        let finished = process::run(command.stdin(Stdio::null()), Duration::from_secs(self.timeout), MEMORY_LIMIT)?;
        Ok(judge(case.test, case.variant, &finished))
    }
}

fn judge(test: &Test, variant: Variant, finished: &Finished) -> Verdict {
    let fail = |message: &str| Verdict::Fail(format!("({variant:?}) {}", one_line(message)));
    let printed = |marker| finished.stdout.lines().find(|line| line.starts_with(marker));
    match (finished.status.and_then(|status| status.code()), &test.negative) {
        (Some(0), Some(negative)) => fail(&format!("throws no {}", negative.error)),
        (Some(1), Some(negative)) if finished.stderr.contains(&negative.error) => Verdict::Pass,
        (Some(0), None) => match printed("Test262:AsyncTestFailure") {
            Some(failure) => fail(failure),
            None if test.has("async") && printed("Test262:AsyncTestComplete").is_none() => fail("never calls $DONE"),
            None if variant != Variant::Module && printed("Test262:Finished").is_none() => fail("stops early"),
            None => Verdict::Pass,
        },
        (Some(1), _) => fail(&finished.stderr),
        (Some(13), _) => fail("never settles its top-level await"),
        _ => abnormal(finished, &format!("({variant:?})")),
    }
}

fn abnormal(finished: &Finished, place: &str) -> Verdict {
    match finished.status {
        Some(status) => Verdict::Crash(format!("{place} {status}: {}", one_line(&finished.stderr))),
        None => Verdict::Hang(place.to_owned()),
    }
}

/// The start of a message, without the frames of a stack trace.
fn one_line(message: &str) -> String {
    let lines = message.lines().filter(|line| !line.trim_start().starts_with("at "));
    format!("{:.300}", lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::ExitStatus;

    use super::*;

    fn passes(metadata: &str, code: i32, stdout: &str, stderr: &str) -> bool {
        let status = Some(ExitStatus::from_raw(code << 8));
        let finished = Finished { status, stdout: stdout.to_owned(), stderr: stderr.to_owned() };
        judge(&Test::example("a.js", metadata), Variant::Sloppy, &finished) == Verdict::Pass
    }

    #[test]
    fn a_test_passes_only_if_it_reaches_its_end() {
        assert!(passes("esid: x", 0, "Test262:Finished\n", ""));
        assert!(!passes("esid: x", 0, "", ""));
        assert!(!passes("esid: x", 1, "Test262:Finished\n", "Error"));
        assert!(passes("flags: [async]", 0, "Test262:Finished\nTest262:AsyncTestComplete\n", ""));
        assert!(!passes("flags: [async]", 0, "Test262:Finished\n", ""));
    }

    #[test]
    fn a_negative_test_must_throw_its_own_error() {
        let metadata = "negative:\n  phase: runtime\n  type: TypeError";
        assert!(passes(metadata, 1, "", "TypeError: no"));
        assert!(!passes(metadata, 1, "", "RangeError: no"));
        assert!(!passes(metadata, 0, "Test262:Finished\n", ""));
    }
}
