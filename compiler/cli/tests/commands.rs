//! The commands other than `compile`.

mod support;

use std::fs::File;
use std::process::Child;
use std::time::{Duration, Instant};

use serde_json::Value;
use support::{HELLO, Sandbox, TIME_LIMIT, assert_contains, assert_fails, capture, with_file};

fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn run_passes_on_the_arguments_and_the_exit_status() {
    let sandbox = with_file("app.ts", "console.log(process.argv.slice(2).join(' '));\nprocess.exitCode = 3;\n");
    sandbox.write("package.json", r#"{ "main": "app.ts" }"#);
    let mut uncached = sandbox.ingot(&["run", "app.ts", "-O0", "--help", "--", "x"]);
    uncached.env("INGOT_CACHE_DIR", sandbox.path("app.ts/cache"));
    for mut command in [sandbox.ingot(&["run", "-O0", ".", "-O0", "--help", "--", "x"]), uncached] {
        let outcome = capture(&mut command);
        assert_eq!(
            (outcome.code(), outcome.text().as_str(), outcome.stderr.as_str()),
            (Some(3), "-O0 --help -- x\n", "")
        );
    }
    assert_eq!(capture(&mut sandbox.ingot(&["run"])).text(), "\n");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn run_leaves_the_program_its_huge_pages() {
    let sandbox = with_file("app.cjs", "console.log(require('fs').readFileSync('/proc/self/status', 'utf8'));\n");
    let setting = |status: &str| status.lines().find(|line| line.starts_with("THP_enabled")).unwrap().to_owned();
    let inherited = setting(&std::fs::read_to_string("/proc/self/status").unwrap());
    assert_eq!(setting(&capture(&mut sandbox.ingot(&["run", "-O0", "app.cjs"])).success().text()), inherited);
}

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[track_caller]
fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < TIME_LIMIT, "waited in vain");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn watch_restarts_after_an_edit_and_outlives_errors() {
    let sandbox = with_file(
        "app.ts",
        "import { word } from './word.ts';\nconsole.log(word, process.pid);\nsetTimeout(() => {}, 120_000);\n",
    );
    let log = File::create(sandbox.path("log")).unwrap();
    let mut command = sandbox.ingot(&["run", "--watch", "-O0", "app.ts"]);
    let watcher = Watcher(command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap());
    let after = |start: &str| {
        let find = || {
            String::from_utf8_lossy(&sandbox.read("log"))
                .lines()
                .find_map(|line| Some(line.strip_prefix(start)?.to_owned()))
        };
        wait_until(|| find().is_some());
        find().unwrap()
    };
    let is_running = |pid: &str| {
        std::fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(|status| !status.contains("zombie"))
    };

    after("The build failed");
    sandbox.write("word.ts", "export const word = 'first';");
    let first = after("first ");
    sandbox.write("word.ts", "export const word = 'second';");
    let second = after("second ");
    assert_eq!((is_running(&first), is_running(&second)), (false, true));
    drop(watcher);
    wait_until(|| !is_running(&second));
}

#[test]
fn check_reports_errors_and_writes_nothing() {
    let sandbox = with_file("app.ts", HELLO);
    let checked = capture(sandbox.ingot(&["check", "app.ts"]).env("CC", "no-such-compiler")).success();
    assert_eq!((checked.text().as_str(), checked.stderr.as_str(), sandbox.path("app").exists()), ("", "", false));
    sandbox.write("app.ts", "import './absent.ts';\n");
    assert_fails(&capture(&mut sandbox.ingot(&["check", "app.ts"])), 1, &["app.ts:1:", "./absent.ts"]);
}

#[test]
fn a_slip_gets_a_suggestion() {
    let sandbox = with_file("app.ts", "import './utl.js';\nimport '@scope/absent/part';\nimport './zzzz.ts';\n");
    sandbox.write("util.ts", "");
    let checked = capture(&mut sandbox.ingot(&["check", "app.ts"]));
    assert_fails(&checked, 1, &["did you mean './util.ts'?", "no package '@scope/absent' is installed"]);
    assert_eq!(checked.stderr.matches("help:").count(), 2);
    assert_fails(&capture(&mut sandbox.ingot(&["app.ts"])), 2, &["'ingot run app.ts'"]);
}

#[test]
fn a_call_of_a_missing_global_gets_a_warning_unless_the_file_provides_for_it() {
    let names = ["BroadcastChannel", "URLPattern", "WebAssembly", "WebSocket", "localStorage", "sessionStorage"];
    let calls = names.map(|name| format!("try {{ {name}.f(); }} catch (error) {{ console.log(error.name); }}\n"));
    let sandbox = with_file("app.js", &calls.concat());
    let run = capture(&mut sandbox.ingot(&["run", "-O0", "app.js"])).success();
    assert_eq!(run.text(), "ReferenceError\n".repeat(names.len()));
    assert!(names.iter().all(|name| run.stderr.contains(&format!("{name} is not implemented"))), "{}", run.stderr);

    let provided =
        "if (typeof WebSocket === 'function') new WebSocket('ws://a');\n(URLPattern => new URLPattern())(Map);";
    sandbox.write("app.js", provided);
    assert_eq!(capture(&mut sandbox.ingot(&["check", "app.js"])).success().stderr, "");
}

#[test]
fn doctor_builds_a_program_and_names_what_is_missing() {
    let sandbox = Sandbox::new();
    assert_contains(
        &capture(&mut sandbox.ingot(&["doctor"])).success().text(),
        &["with LLVM 22", "ok       build and run"],
    );
    let ailing = capture(sandbox.ingot(&["doctor"]).env("CC", "no-such-compiler"));
    assert_eq!(ailing.code(), Some(1));
    assert_contains(&ailing.text(), &["error    C compiler", "install gcc or clang"]);
}

#[test]
fn explain_tells_what_became_of_each_line() {
    let source = "const kept: object[] = [{ cold: true }];
        function half(pair: { n: number }) { return pair.n / 2; }
        function hot(n: number, unknown: any) {
            const temporary = { n };
            kept.push({ value: half(temporary) });
            return unknown[n]();
        }
        for (let i = 0; i < 100; i++) hot(i, JSON.parse('[]'));";
    let sandbox = with_file("app.ts", source);
    let notes =
        json_lines(&capture(&mut sandbox.ingot(&["explain", "app.ts", "--message-format=json"])).success().text());
    let expected = [
        (1, "outlined allocation"),
        (3, "optimised"),
        (4, "removed allocation"),
        (5, "inline allocation"),
        (5, "inlined call"),
        (6, "generic"),
    ];
    for (line, kind) in expected {
        assert!(
            notes.iter().any(|note| note["line"] == line && note["kind"] == kind),
            "no {kind} on line {line}: {notes:#?}"
        );
    }
    let shown = capture(&mut sandbox.ingot(&["explain", "app.ts"])).success().text();
    assert_contains(
        &shown,
        &["const temporary = { n };", "removed allocation: an object", "generic: call: the callee"],
    );
}

#[test]
fn explain_accounts_for_the_size_of_the_executable() {
    let sandbox = with_file("app.ts", "import { twice } from '@scope/twice';\nconsole.log(twice(2));\n");
    sandbox.write("node_modules/@scope/twice/index.js", "exports.twice = (n) => n * 2;");
    let rows = json_lines(
        &capture(&mut sandbox.ingot(&["explain", "--size", "app.ts", "--message-format=json"])).success().text(),
    );
    for (kind, name) in
        [("file", "app.ts"), ("package", "@scope/twice"), ("builtin", "builtins::console"), ("runtime", "heap")]
    {
        assert!(rows.iter().any(|row| row["kind"] == kind && row["name"] == name), "no {name}: {rows:#?}");
    }
    sandbox.compile(&["app.ts"]).success();
    let total: u64 = rows.iter().map(|row| row["bytes"].as_u64().unwrap()).sum();
    assert!(total.abs_diff(sandbox.read("app").len() as u64) < 16 << 10, "{total}");
}

#[test]
fn a_program_links_only_the_formats_that_it_names() {
    for (source, wanted, unwanted) in [
        ("console.log((1.5).toLocaleString('de'));", "intl::number", "intl::date_time"),
        ("console.log(new Intl.DateTimeFormat('de').format(0));", "intl::date_time", "intl::number"),
    ] {
        let sandbox = with_file("app.ts", source);
        let report = capture(&mut sandbox.ingot(&["explain", "--size", "app.ts"])).success().text();
        assert!(report.contains(wanted) && !report.contains(unwanted), "{report}");
    }
}

#[test]
fn bash_completes_commands_and_options() {
    let sandbox = Sandbox::new();
    sandbox.write("script", &capture(&mut sandbox.ingot(&["completions", "bash"])).success().text());
    let complete =
        ". ./script; COMP_WORDS=(ingot compile --stat); COMP_CWORD=2; _ingot ingot --stat compile; echo $COMPREPLY";
    assert_eq!(capture(sandbox.command("bash").args(["-c", complete])).success().text(), "--static\n");
}
