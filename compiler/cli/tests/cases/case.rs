//! One program in one mode: compiled once, run as it is, and run again under a stressed collector.

use std::fs;
use std::path::PathBuf;

use crate::support::{Outcome, Sandbox, capture};

#[derive(Clone, Copy)]
pub struct Mode {
    pub name: &'static str,
    flags: &'static [&'static str],
}

const BASELINE: Mode = Mode { name: "baseline", flags: &["-O0"] };
const DEFAULT: Mode = Mode { name: "default", flags: &[] };
const ALL: Mode = Mode { name: "all", flags: &["--optimize-all"] };
pub const GUARDS: Mode = Mode { name: "guards", flags: &["--optimize-all", "--fail-guards", "7"] };

pub const MODES: &[Mode] = &[BASELINE, DEFAULT, ALL, GUARDS];
/// The benchmarks do too much work for baseline bodies, and are there to test the optimised ones.
pub const BENCHMARK_MODES: &[Mode] = &[DEFAULT, ALL, Mode { flags: &["--fail-guards", "1009"], ..GUARDS }];

const EXECUTABLE: &str = "program";

pub struct Case {
    pub source: PathBuf,
    pub mode: Mode,
    /// `INGOT_GC` for the second run.
    pub gc: Option<String>,
}

impl Case {
    /// Whether the program is meant for this mode, as it is unless it lists others.
    pub fn is_wanted(&self) -> bool {
        let text = String::from_utf8_lossy(&self.sibling(None).unwrap_or_default()).into_owned();
        directives(&text, "modes").all(|modes| modes.split_whitespace().any(|name| name == self.mode.name))
    }

    pub fn check(&self) -> Result<(), String> {
        let text = String::from_utf8_lossy(&self.sibling(None)?).into_owned();
        let sandbox = Sandbox::new();
        let flags = directives(&text, "flags").flat_map(str::split_whitespace).chain(self.mode.flags.iter().copied());
        let compiled = capture(sandbox.compile_command().arg(&self.source).args(["-o", EXECUTABLE]).args(flags));
        if compiled.code() != Some(0) {
            return Err(format!("does not compile: {}", compiled.summary()));
        }
        let plain = self.run(&sandbox, "")?;
        let for_this_mode = format!("stats {}", self.mode.name);
        directives(&text, "stats")
            .filter(|_| self.mode.name != GUARDS.name)
            .chain(directives(&text, &for_this_mode))
            .try_for_each(|claim| check_claim(claim, &plain))?;
        self.gc.as_deref().map_or(Ok(()), |gc| self.run_stressed(&sandbox, gc))
    }

    fn run_stressed(&self, sandbox: &Sandbox, gc: &str) -> Result<(), String> {
        // A program that allocates too little to reach the period is stressed at every allocation instead.
        for gc in [gc, &format!("{gc},zeal=1")] {
            let outcome = self.run(sandbox, gc).map_err(|error| format!("with INGOT_GC={gc}: {error}"))?;
            let collections = outcome.counter("minor_collections")? + outcome.counter("major_collections")?;
            if collections > 0
                || outcome.counter("bytes_allocated")? <= ingot_abi::operations::MAX_INLINE_ALLOCATION as u64
            {
                return Ok(());
            }
        }
        Err(format!("INGOT_GC={gc} caused no collection"))
    }

    fn run(&self, sandbox: &Sandbox, gc: &str) -> Result<Outcome, String> {
        let outcome = sandbox.run(EXECUTABLE, &[("INGOT_GC", gc), ("INGOT_STATS", "1")]);
        let expected = self.sibling(Some("out"))?;
        let code = self.sibling(Some("exit")).map_or(Ok(0), |code| String::from_utf8_lossy(&code).trim().parse());
        let code = code.map_err(|error| format!("the .exit file is no number: {error}"))?;
        if outcome.stdout != expected {
            return Err(format!("{}\n{}", first_difference(&expected, &outcome.stdout), outcome.summary()));
        }
        if outcome.code() != Some(code) {
            return Err(format!("expected exit status {code}, got {}", outcome.summary()));
        }
        Ok(outcome)
    }

    fn sibling(&self, extension: Option<&str>) -> Result<Vec<u8>, String> {
        let path = extension.map_or(self.source.clone(), |extension| self.source.with_extension(extension));
        fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))
    }
}

/// The values of the lines `// NAME: VALUE` among the comments that start a file.
fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let comments = text.lines().map_while(|line| line.strip_prefix("//"));
    comments.filter_map(move |comment| Some(comment.trim().strip_prefix(name)?.strip_prefix(':')?.trim()))
}

/// Checks a claim such as `memo_hits >= 63`.
fn check_claim(claim: &str, outcome: &Outcome) -> Result<(), String> {
    let malformed = || format!("`{claim}` is not of the form COUNTER ==|<=|>= NUMBER");
    let [name, operator, bound] = claim.split_whitespace().collect::<Vec<_>>()[..] else { return Err(malformed()) };
    let (actual, bound) = (outcome.counter(name)?, bound.replace('_', "").parse().map_err(|_| malformed())?);
    let holds = match operator {
        "==" => actual == bound,
        "<=" => actual <= bound,
        ">=" => actual >= bound,
        _ => return Err(malformed()),
    };
    if holds { Ok(()) } else { Err(format!("expected {claim}, but it is {actual}")) }
}

fn first_difference(expected: &[u8], actual: &[u8]) -> String {
    let line_of = |text: &[u8], index| text.split_inclusive(|&byte| byte == b'\n').nth(index).map(<[u8]>::to_vec);
    let common = expected.iter().zip(actual).take_while(|(left, right)| left == right);
    let index = common.filter(|(byte, _)| **byte == b'\n').count();
    let show = |text| match line_of(text, index) {
        Some(line) => format!("{:?}", format!("{:.400}", String::from_utf8_lossy(&line))),
        None => "the end of the output".to_owned(),
    };
    format!("line {} differs\n  expected {}\n       got {}", index + 1, show(expected), show(actual))
}
