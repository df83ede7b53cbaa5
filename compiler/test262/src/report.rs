//! Printing the outcome of a run.

use std::collections::BTreeMap;

use crate::execute::Verdict;
use crate::expectations::Expectations;
use crate::suite::Test;

/// The rest are in the file of `--report`.
const MAX_SURPRISES: usize = 40;

#[derive(Default)]
struct Totals {
    counted: usize,
    passed: usize,
    crashed: usize,
    hung: usize,
    excluded: usize,
}

impl Totals {
    fn add(&mut self, verdict: &Verdict) {
        match verdict {
            Verdict::Excluded(_) => return self.excluded += 1,
            Verdict::Pass => self.passed += 1,
            Verdict::Fail(_) => {}
            Verdict::Hang(_) => self.hung += 1,
            Verdict::Crash(_) => self.crashed += 1,
        }
        self.counted += 1;
    }

    fn print(&self, name: &str) {
        let Self { counted, passed, crashed, hung, excluded } = *self;
        let share =
            if counted == 0 { "-".to_owned() } else { format!("{:.2}%", 100.0 * passed as f64 / counted as f64) };
        println!("{name:<52} {passed:>6} {:>6} {share:>8} {crashed:>6} {hung:>5} {excluded:>8}", counted - passed);
    }
}

/// Prints the totals, in files, for the directories down to `depth`.
pub fn print_totals(results: &[(&Test, &Verdict)], depth: usize) {
    let (mut directories, mut all) = (BTreeMap::<&str, Totals>::new(), Totals::default());
    let mut exclusions = BTreeMap::<&str, usize>::new();
    for (test, verdict) in results {
        for (end, _) in test.path.match_indices('/').take(depth) {
            directories.entry(&test.path[..=end]).or_default().add(verdict);
        }
        all.add(verdict);
        if let Verdict::Excluded(reason) = verdict {
            *exclusions.entry(reason).or_default() += 1;
        }
    }
    println!(
        "{:<52} {:>6} {:>6} {:>8} {:>6} {:>5} {:>8}",
        "Directory", "pass", "fail", "share", "crash", "hang", "left out"
    );
    directories.iter().for_each(|(name, totals)| totals.print(name));
    all.print("All");
    exclusions.iter().for_each(|(reason, count)| println!("Left out for {reason}: {count}"));
}

/// A line for each failure: its path, and its message.
pub fn failures(results: &[(&Test, &Verdict)]) -> String {
    results.iter().filter_map(|(test, verdict)| Some(format!("{} {}\n", test.path, verdict.failure()?))).collect()
}

/// Prints what went otherwise than expected, and returns whether nothing did.
pub fn print_surprises(results: &[(&Test, &Verdict)], expectations: &Expectations) -> bool {
    let surprise = |(test, verdict): &(&Test, &Verdict)| match verdict.failure() {
        Some(message) => (!expectations.may_fail(test)).then(|| format!("FAILS  {} {message}", test.path)),
        None => expectations.must_fail(test).then(|| format!("PASSES {}", test.path)),
    };
    let surprises: Vec<String> = results.iter().filter_map(surprise).collect();
    surprises.iter().take(MAX_SURPRISES).for_each(|line| println!("{line}"));
    if !surprises.is_empty() {
        println!(
            "{} files differ from the expected failures. --report lists all failures; --update accepts them.",
            surprises.len()
        );
    }
    surprises.is_empty()
}
