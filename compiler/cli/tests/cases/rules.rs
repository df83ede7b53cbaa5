//! The lists that say something about groups of tests: on each line, a pattern and then a text.

use std::path::{Path, PathBuf};

pub struct Rules {
    file: PathBuf,
    rules: Vec<(String, String)>,
}

impl Rules {
    pub fn read(file: &Path) -> Self {
        let contents = std::fs::read_to_string(file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        let lines = contents.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        let rules = lines.map(|line| match line.split_once(char::is_whitespace) {
            Some((pattern, text)) => (pattern.to_owned(), text.trim().to_owned()),
            None => panic!("{}: nothing follows the pattern {line}", file.display()),
        });
        Self { file: file.to_owned(), rules: rules.collect() }
    }

    /// The text of the last rule that matches `test`.
    pub fn find(&self, test: &str) -> Option<&str> {
        self.rules.iter().rfind(|(pattern, _)| matches(pattern, test)).map(|(_, text)| text.as_str())
    }

    pub fn check_all_match(&self, tests: &[String]) -> Result<(), String> {
        match self.rules.iter().find(|(pattern, _)| !tests.iter().any(|test| matches(pattern, test))) {
            Some((pattern, _)) => Err(format!("{}: {pattern} names no test", self.file.display())),
            None => Ok(()),
        }
    }
}

/// A pattern is `*`, a directory with its slash, a file, or the whole name of a test.
fn matches(pattern: &str, test: &str) -> bool {
    let fits = |rest: &str| pattern.ends_with('/') || rest.is_empty() || rest.starts_with("::");
    pattern == "*" || test.strip_prefix(pattern).is_some_and(fits)
}
