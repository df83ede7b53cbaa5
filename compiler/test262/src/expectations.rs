//! The committed list of expected failures: groups of patterns, each under the reason for them.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::execute::Verdict;
use crate::suite::Test;

const UNEXPLAINED: &str = "# Not yet explained.";

struct Group {
    /// Comment lines.
    reason: String,
    patterns: Vec<String>,
}

pub struct Expectations {
    groups: Vec<Group>,
    patterns: HashSet<String>,
}

impl Expectations {
    pub fn parse(text: &str) -> Self {
        let group = |paragraph: &str| {
            let (reason, patterns): (Vec<_>, Vec<_>) = paragraph.trim().lines().partition(|line| line.starts_with('#'));
            Group { reason: reason.join("\n"), patterns: patterns.into_iter().map(str::to_owned).collect() }
        };
        let groups: Vec<Group> = text.split("\n\n").map(group).collect();
        Self { patterns: groups.iter().flat_map(|group| group.patterns.clone()).collect(), groups }
    }

    /// Whether the test is listed by name, so that its passing is a surprise.
    pub fn must_fail(&self, test: &Test) -> bool {
        self.patterns.contains(&test.path)
    }

    /// Whether the test is listed by name, by a directory or by a feature.
    pub fn may_fail(&self, test: &Test) -> bool {
        self.must_fail(test)
            || test.path.match_indices('/').any(|(index, _)| self.patterns.contains(&test.path[..=index]))
            || test.features.iter().any(|feature| self.patterns.contains(&format!("feature:{feature}")))
    }

    /// Drops the tests that passed, and adds those that failed unexpectedly.
    pub fn update(&mut self, results: &[(&Test, &Verdict)]) {
        let fails: HashMap<&str, bool> =
            results.iter().map(|(test, verdict)| (&*test.path, verdict.failure().is_some())).collect();
        let new = results.iter().filter(|(test, _)| fails[&*test.path] && !self.may_fail(test));
        let mut unexplained: Vec<String> = new.map(|(test, _)| test.path.clone()).collect();
        self.groups.retain_mut(|group| {
            let is_preface = group.patterns.is_empty();
            group.patterns.retain(|pattern| fails.get(pattern.as_str()) != Some(&false));
            if group.reason == UNEXPLAINED {
                unexplained.append(&mut group.patterns);
            }
            is_preface || !group.patterns.is_empty()
        });
        unexplained.sort();
        self.groups
            .extend((!unexplained.is_empty()).then(|| Group { reason: UNEXPLAINED.to_owned(), patterns: unexplained }));
        *self = Self::parse(&self.to_string());
    }
}

impl fmt::Display for Expectations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, group) in self.groups.iter().enumerate() {
            writeln!(f, "{}{}", if index == 0 { "" } else { "\n" }, group.reason)?;
            group.patterns.iter().try_for_each(|pattern| writeln!(f, "{pattern}"))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_update_keeps_reasons_and_the_tests_that_did_not_run() {
        let mut expectations =
            Expectations::parse("# Preface.\n\n# One.\na.js\nunrun.js\n\n# Two.\nb.js\n\n# Three.\nd/\nfeature:F\n");
        let tests = [
            ("a.js", "esid: x"),
            ("b.js", "esid: x"),
            ("c.js", "esid: x"),
            ("d/e.js", "esid: x"),
            ("f.js", "features: [F]"),
        ]
        .map(|(path, metadata)| Test::example(path, metadata));
        let fail = Verdict::Fail(String::new());
        expectations.update(&tests.iter().zip([&fail, &Verdict::Pass, &fail, &fail, &fail]).collect::<Vec<_>>());
        let expected =
            "# Preface.\n\n# One.\na.js\nunrun.js\n\n# Three.\nd/\nfeature:F\n\n# Not yet explained.\nc.js\n";
        assert_eq!(expectations.to_string(), expected);
    }
}
