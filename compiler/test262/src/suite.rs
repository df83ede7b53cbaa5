//! A checkout of test262: its files, their metadata, and the programs that they stand for.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use yaml_rust2::{Yaml, YamlLoader};

use crate::compiler::{Part, Program};

/// Defines `print` and `$262`.
const HOST: &str = include_str!("host.js");
const HOST_INTERNALS: &str = include_str!("host-internals.mjs");
/// Shows that a script ran to its end.
const EPILOGUE: &str = "$262Finish();";

pub struct Suite {
    root: PathBuf,
    proposals: HashSet<String>,
}

pub struct Test {
    /// Relative to `test/`.
    pub path: String,
    pub features: Vec<String>,
    pub negative: Option<Negative>,
    /// Why the file is left out of the count.
    pub exclusion: Option<&'static str>,
    flags: Vec<String>,
    includes: Vec<String>,
}

pub struct Negative {
    pub phase: String,
    pub error: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    Sloppy,
    Strict,
    Module,
}

impl Test {
    fn parse(path: String, text: &str, proposals: &HashSet<String>) -> Result<Self> {
        let metadata =
            text.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/")).context("no metadata")?.0;
        let metadata = YamlLoader::load_from_str(&metadata.replace('\r', "\n"))?.pop().unwrap_or(Yaml::Null);
        let text_of = |value: &Yaml| value.as_str().map(str::to_owned);
        let list = |key: &str| metadata[key].as_vec().into_iter().flatten().filter_map(text_of).collect::<Vec<_>>();
        let negative = text_of(&metadata["negative"]["phase"]).zip(text_of(&metadata["negative"]["type"]));
        let mut test = Self {
            path,
            features: list("features"),
            negative: negative.map(|(phase, error)| Negative { phase, error }),
            exclusion: None,
            flags: list("flags"),
            includes: list("includes"),
        };
        test.exclusion = if test.features.iter().any(|feature| proposals.contains(feature)) {
            Some("proposals")
        } else if test.features.iter().any(|feature| feature == "tail-call-optimization") {
            Some("tail calls")
        } else if text.contains("$262.createRealm") || text.contains("$262.agent") || test.has("CanBlockIsFalse") {
            Some("a second realm or agent")
        } else {
            None
        };
        Ok(test)
    }

    #[cfg(test)]
    pub fn example(path: &str, metadata: &str) -> Self {
        Self::parse(path.to_owned(), &format!("/*---\n{metadata}\n---*/"), &HashSet::new()).unwrap()
    }

    pub fn has(&self, flag: &str) -> bool {
        self.flags.iter().any(|present| present == flag)
    }

    pub fn variants(&self) -> &'static [Variant] {
        if self.has("module") {
            &[Variant::Module]
        } else if self.has("onlyStrict") {
            &[Variant::Strict]
        } else if self.has("noStrict") || self.has("raw") {
            &[Variant::Sloppy]
        } else {
            &[Variant::Sloppy, Variant::Strict]
        }
    }

    /// Whether the compiler must refuse the test.
    pub fn is_syntax_error(&self) -> bool {
        self.negative.as_ref().is_some_and(|negative| negative.phase == "parse")
    }
}

impl Suite {
    pub fn open(root: &Path) -> Result<Self> {
        let features = fs::read_to_string(root.join("features.txt"))
            .with_context(|| format!("{} is no checkout of test262", root.display()))?;
        let proposals = features.lines().take_while(|line| !line.starts_with("## Standard language features"));
        let names = proposals.filter_map(|line| line.split('#').next()?.split_whitespace().next());
        Ok(Self { root: root.canonicalize()?, proposals: names.map(str::to_owned).collect() })
    }

    /// The tests at or under `paths`, in order.
    pub fn find(&self, paths: &[String]) -> Result<Vec<String>> {
        let mut pending: Vec<String> = paths.iter().map(|path| path.trim_end_matches('/').to_owned()).collect();
        let mut tests = Vec::new();
        while let Some(path) = pending.pop() {
            let location = self.location(&path);
            ensure!(location.exists(), "{} does not exist", location.display());
            if location.is_dir() {
                for entry in location.read_dir()? {
                    pending.push(format!("{path}/{}", entry?.file_name().display()));
                }
            } else if path.ends_with(".js") && !path.contains("_FIXTURE") {
                tests.push(path);
            }
        }
        tests.sort();
        tests.dedup();
        Ok(tests)
    }

    fn location(&self, path: &str) -> PathBuf {
        self.root.join("test").join(path)
    }

    pub fn read(&self, path: String) -> Result<Test> {
        let location = self.location(&path);
        let parse = || Test::parse(path, &fs::read_to_string(&location)?, &self.proposals);
        parse().with_context(|| format!("cannot read {}", location.display()))
    }

    pub fn size_of(&self, test: &Test) -> Result<usize> {
        Ok(self.location(&test.path).metadata()?.len() as usize)
    }

    pub fn program(&self, test: &Test, variant: Variant) -> Result<Program> {
        let path = self.location(&test.path);
        let text = fs::read_to_string(&path)?;
        let mut parts = Vec::new();
        if !test.is_syntax_error() {
            parts.push(Part::script("host.js", HOST));
            if text.contains("$262.evalScript") || text.contains("$262.gc") {
                parts.push(Part::module("host-internals.mjs", HOST_INTERNALS));
            }
            let standard = ["assert.js", "sta.js"].into_iter().filter(|_| !test.has("raw"));
            let asynchronous = test.has("async").then_some("doneprintHandle.js");
            for name in standard.chain(asynchronous).chain(test.includes.iter().map(String::as_str)) {
                let path = self.root.join("harness").join(name);
                if parts.iter().all(|part| part.path != path) {
                    parts.push(Part { path, text: None, is_module: false });
                }
            }
        }
        let text = (variant == Variant::Strict).then(|| format!("\"use strict\";{text}"));
        parts.push(Part { path, text, is_module: variant == Variant::Module });
        parts.extend((variant != Variant::Module).then(|| Part::script("epilogue.js", EPILOGUE)));
        Ok(parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(metadata: &str, body: &str) -> Test {
        let proposals = HashSet::from(["future".to_owned()]);
        Test::parse("a.js".to_owned(), &format!("// A test.\n/*---\n{metadata}\n---*/\n{body}"), &proposals).unwrap()
    }

    #[test]
    fn flags_decide_the_variants() {
        assert_eq!(parse("description: x", "").variants(), [Variant::Sloppy, Variant::Strict]);
        assert_eq!(parse("flags: [async, onlyStrict]", "").variants(), [Variant::Strict]);
        assert_eq!(parse("flags:\n  - module\n  - raw", "").variants(), [Variant::Module]);
    }

    #[test]
    fn only_proposals_tail_calls_realms_and_agents_are_left_out() {
        assert_eq!(parse("features: [Symbol, future]", "").exclusion, Some("proposals"));
        assert_eq!(parse("features: [tail-call-optimization]", "").exclusion, Some("tail calls"));
        assert_eq!(parse("esid: x", "$262.createRealm()").exclusion, Some("a second realm or agent"));
        assert_eq!(parse("features: [Symbol]", "$262.evalScript('')").exclusion, None);
    }
}
