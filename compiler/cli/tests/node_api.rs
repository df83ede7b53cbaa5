//! Keeps the front end's table of Node's exports, and `docs/node-api.md`, true to what a compiled program finds.

mod support;

use std::fmt::Write;
use std::fs;

use support::Sandbox;

const TABLE: &str = "compiler/frontend/src/node_api.txt";
const PAGE: &str = "docs/node-api.md";

const INTRODUCTION: &str = "# Node's modules

Every public export of Node 26's built-in modules can be imported. One that ingot lacks is a function that throws an
error with the code `ERR_NOT_IMPLEMENTED` and its own name, and the build warns of each call that the source shows.
An export that an installed package tests for, as in `if (http.websocketMask)`, is left out instead, so that the package
takes the way that it has for older versions of Node.
The table covers the exports themselves, and not the methods of their classes. `scripts/node-api` writes this page.

| Module | Present | Missing |
| --- | --- | --- |
";

/// Prints a module's line of the table.
const PROBE: &str = r#"
const { isUnimplemented } = require("ingot:internals");
function probe(exported, line) {
  const [name, ...keys] = line.replaceAll("!", "").split(" ");
  const isMissing = (key) => (key === "default" ? typeof exported !== "function" || isUnimplemented(exported)
    : !(key in exported) || isUnimplemented(exported[key]));
  console.log([name, ...keys.map((key) => (isMissing(key) ? `!${key}` : key))].join(" "));
}
"#;

fn probe(table: &str) -> String {
    let mut program = PROBE.to_owned();
    for line in table.lines() {
        let (name, keys) = line.split_once(' ').unwrap_or((line, ""));
        // The library leaves out some exports unless the program mentions them.
        let mentions: Vec<_> = keys.split_whitespace().map(|key| key.trim_start_matches('!')).collect();
        writeln!(program, "probe(require(\"node:{name}\"), {line:?}, {mentions:?});").unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("probe.cjs", &program);
    sandbox.compile(&["probe.cjs", "-O0"]).success();
    sandbox.run("probe", &[]).success().text()
}

fn page(table: &str) -> String {
    let list = |names: &[&str]| {
        names.iter().map(|name| format!("`{}`", name.trim_start_matches('!'))).collect::<Vec<_>>().join(", ")
    };
    table.lines().fold(INTRODUCTION.to_owned(), |page, line| {
        let (name, keys) = line.split_once(' ').unwrap_or((line, ""));
        let (missing, present): (Vec<_>, Vec<_>) = keys.split_whitespace().partition(|key| key.starts_with('!'));
        let (present, missing) = match (present.len(), missing.len()) {
            (0, _) => (String::new(), "All".to_owned()),
            (_, 0) => ("All".to_owned(), String::new()),
            (has, lacks) if has < lacks => (list(&present), "The rest".to_owned()),
            _ => ("The rest".to_owned(), list(&missing)),
        };
        page + &format!("| `{name}` | {present} | {missing} |\n")
    })
}

#[test]
fn the_table_and_the_page_say_which_exports_are_missing() {
    let root = support::test_files().with_file_name("");
    let table = probe(&fs::read_to_string(root.join(TABLE)).unwrap());
    for (file, expected) in [(PAGE, page(&table)), (TABLE, table)] {
        if std::env::var_os("UPDATE_NODE_API").is_some() {
            fs::write(root.join(file), &expected).unwrap();
        }
        assert!(fs::read_to_string(root.join(file)).unwrap() == expected, "{file} is stale: run scripts/node-api");
    }
}

#[test]
fn a_missing_export_is_imported_with_a_warning_and_throws_when_it_is_called() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "app.mjs",
        r#"import { WASI } from "node:wasi";
import * as repl from "repl";
import test from "node:test";
class Own extends WASI {}
for (const call of [() => new Own(), () => repl.start(), () => test()]) {
  try { call(); } catch (error) { console.log(error.code, error.message, {} instanceof WASI); }
}"#,
    );
    let warnings = sandbox.compile(&["app.mjs", "-O0"]).success().stderr;
    assert!(
        warnings.contains("warning: node:repl.start is not implemented") && warnings.contains("app.mjs:5:"),
        "{warnings}"
    );
    let expected = ["wasi.WASI", "repl.start", "test"]
        .map(|name| format!("ERR_NOT_IMPLEMENTED node:{name} is not implemented in ingot false\n"));
    assert_eq!(sandbox.run("app", &[]).success().text(), expected.concat());
}
