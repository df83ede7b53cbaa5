//! `ingot compile` as a user sees it: errors, the output file, intermediate forms and targets.

mod support;

use std::io::{BufRead, BufReader, Write};
use std::os::fd::FromRawFd;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::{fs, ptr};

use support::{HELLO, Sandbox, assert_fails, capture, with_file};

fn file_names(sandbox: &Sandbox) -> Vec<String> {
    let entries = fs::read_dir(sandbox.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn the_output_is_named_after_the_entry_and_nothing_else_is_left() {
    let sandbox = with_file("app.ts", HELLO);
    let compiled = sandbox.compile(&["app.ts"]).success();
    assert_eq!((compiled.text().as_str(), compiled.stderr.as_str()), ("", ""));
    assert_eq!(file_names(&sandbox), ["app", "app.ts"]);
    assert_eq!(sandbox.run("app", &[]).success().text(), "hello\n");
}

#[test]
fn symbols_are_kept_only_on_request() {
    let sandbox = with_file("app.ts", HELLO);
    for (arguments, expected) in [(&["app.ts"][..], false), (&["app.ts", "-g"], true)] {
        sandbox.compile(arguments).success();
        assert_eq!(sandbox.read("app").windows(b"ingot_start".len()).any(|bytes| bytes == b"ingot_start"), expected);
        assert_eq!(sandbox.run("app", &[]).success().text(), "hello\n");
    }
}

#[test]
fn an_error_shows_its_place_and_leaves_the_output_untouched() {
    let sandbox = with_file("app.ts", "import './broken.ts';\n");
    sandbox.write("broken.ts", "// Line one.\nconst é = 1 +* 2;\n");
    sandbox.write("app", "an earlier build");
    assert_fails(&sandbox.compile(&["app.ts"]), 1, &["error: ", "broken.ts:2:14", "2 | const é = 1 +* 2;", "^"]);
    assert_eq!(sandbox.read("app"), b"an earlier build");
    assert_eq!(file_names(&sandbox), ["app", "app.ts", "broken.ts"]);
}

#[test]
fn an_error_at_the_end_of_a_file_is_rendered() {
    assert_fails(&with_file("app.ts", "function f() {\n").compile(&["app.ts"]), 1, &["app.ts:"]);
}

#[test]
fn a_missing_file_is_named() {
    let sandbox = with_file("app.ts", "import './absent.ts';\n");
    assert_fails(&sandbox.compile(&["nothing.ts"]), 1, &["nothing.ts"]);
    assert_fails(&sandbox.compile(&["app.ts"]), 1, &["app.ts:1:", "./absent.ts"]);
}

#[test]
fn a_failed_link_leaves_the_output_untouched() {
    let sandbox = with_file("app.ts", HELLO);
    sandbox.write("app", "an earlier build");
    let outcome = capture(sandbox.compile_command().arg("app.ts").env("CC", "no-such-compiler"));
    assert_fails(&outcome, 1, &["no-such-compiler", "install gcc or clang"]);
    assert_eq!(sandbox.read("app"), b"an earlier build");
    assert_eq!(file_names(&sandbox), ["app", "app.ts"]);
}

#[test]
fn the_output_is_never_an_input_under_any_name() {
    let sandbox = with_file("app.ts", "import './library.ts';\n");
    sandbox.write("library.ts", HELLO);
    sandbox.write("script", "console.log(1);\n");
    std::os::unix::fs::symlink("library.ts", sandbox.path("symbolic")).unwrap();
    fs::hard_link(sandbox.path("library.ts"), sandbox.path("hard")).unwrap();
    for output in ["app.ts", "./library.ts", "symbolic", "hard"] {
        assert_fails(&sandbox.compile(&["app.ts", "-o", output]), 1, &["is one of the inputs"]);
    }
    assert_fails(&sandbox.compile(&["script"]), 1, &["is one of the inputs"]);
    assert_eq!(sandbox.read("library.ts"), HELLO.as_bytes());
}

#[test]
fn an_output_that_cannot_be_written_is_explained() {
    let sandbox = with_file("app.ts", HELLO);
    assert_fails(
        &sandbox.compile(&["app.ts", "-o", "absent/app"]),
        1,
        &["cannot write absent/app: there is no directory absent"],
    );
    assert_fails(&sandbox.compile(&["app.ts", "-o", "."]), 1, &["is a directory"]);
}

#[test]
fn a_cache_that_cannot_be_used_does_not_stop_a_build() {
    let sandbox = with_file("app.ts", HELLO);
    capture(sandbox.compile_command().arg("app.ts").env("INGOT_CACHE_DIR", sandbox.path("app.ts/cache"))).success();
    assert_eq!(sandbox.run("app", &[]).success().text(), "hello\n");
}

#[test]
fn each_intermediate_form_goes_to_its_own_file_or_to_stdout() {
    let sandbox = with_file("app.ts", "function twice(n: number) { return 2 * n; }\nconsole.log([1].map(twice));\n");
    for (form, file, fragment) in
        [("ops", "app.ops", "twice"), ("ssa", "app.ssa", "twice"), ("llvm", "app.ll", "@main(")]
    {
        sandbox.compile(&["app.ts", "--optimize-all", "--emit", form]).success();
        let printed = sandbox.compile(&["app.ts", "--optimize-all", "--emit", form, "-o", "-"]).success();
        assert!(printed.text().contains(fragment), "--emit {form} gives:\n{}", printed.text());
        assert!(sandbox.read(file) == printed.stdout);
    }
}

#[test]
fn an_object_file_is_for_the_machine_that_is_asked_for() {
    const ELF_MACHINE_OFFSET: usize = 18;
    let sandbox = with_file("app.ts", HELLO);
    for (target, machine) in [("x86_64-unknown-linux-gnu", 62), ("aarch64-unknown-linux-gnu", 183)] {
        sandbox.compile(&["app.ts", "--emit", "obj", "--target", target]).success();
        let object = sandbox.read("app.o");
        assert_eq!((&object[..4], object[ELF_MACHINE_OFFSET]), (&b"\x7fELF"[..], machine));
    }
}

#[test]
fn a_target_that_cannot_be_served_is_refused() {
    let sandbox = with_file("app.ts", HELLO);
    let foreign = if cfg!(target_arch = "x86_64") { "aarch64-unknown-linux-gnu" } else { "x86_64-unknown-linux-gnu" };
    assert_fails(&sandbox.compile(&["app.ts", "--target", foreign]), 1, &["cannot link for", "--emit obj"]);
    assert_fails(&sandbox.compile(&["app.ts", "--target", "wasm32-wasip1"]), 1, &["not supported"]);
    assert_fails(
        &sandbox.compile(&["app.ts", "--target", "x86_64-unknown-linux-musl"]),
        1,
        &["linux-musl is not supported"],
    );
    assert_fails(&sandbox.compile(&["app.ts", "--target", "toaster"]), 2, &["toaster"]);
    assert_eq!(file_names(&sandbox), ["app.ts"]);
}

#[test]
fn contradictory_or_unknown_levels_are_usage_errors() {
    let sandbox = with_file("app.ts", HELLO);
    assert_fails(&sandbox.compile(&["app.ts", "-O0", "--optimize-all"]), 2, &["cannot be used with"]);
    assert_fails(&sandbox.compile(&["app.ts", "-O7"]), 2, &["invalid value"]);
}

#[test]
fn the_input_type_decides_what_this_is() {
    let sandbox = with_file("app.js", "console.log(typeof this, this === globalThis);\n");
    for (input_type, expected) in
        [("module", "undefined false\n"), ("commonjs", "object false\n"), ("script", "object true\n")]
    {
        sandbox.compile(&["app.js", "--input-type", input_type]).success();
        assert_eq!(sandbox.run("app", &[]).success().text(), expected);
    }
}

#[test]
fn home_objects_are_exposed_only_on_request() {
    let sandbox = with_file("app.js", "console.log(typeof Symbol.homeObject);\n");
    for (arguments, expected) in [(&["app.js"][..], "undefined\n"), (&["app.js", "--expose-home-object"], "symbol\n")] {
        sandbox.compile(arguments).success();
        assert_eq!(sandbox.run("app", &[]).success().text(), expected);
    }
}

#[test]
fn a_package_names_its_entry_and_its_executable() {
    let sandbox = with_file("src/cli.js", "console.log('cli');\n");
    sandbox.write("lib/index.js", "console.log('main');\n");
    for (manifest, name, printed) in [
        (r#"{ "name": "@scope/tool", "bin": "src/cli.js", "main": "lib" }"#, "tool", "cli\n"),
        (r#"{ "name": "kit", "bin": { "../only": "src/cli.js" } }"#, "only", "cli\n"),
        (r#"{ "name": "two", "bin": { "one": "lib/index.js", "two": "src/cli.js" } }"#, "two", "cli\n"),
        (r#"{ "main": "lib" }"#, "index", "main\n"),
    ] {
        sandbox.write("package.json", manifest);
        sandbox.compile(&[]).success();
        assert_eq!(sandbox.run(name, &[]).success().text(), printed);
    }
    assert_fails(&sandbox.compile(&["src"]), 1, &["src/package.json cannot be read"]);
    for (manifest, complaint) in [
        ("{}", "neither `bin` nor `main`"),
        ("{", "is invalid"),
        (r#"{ "bin": { "a": "a.js", "b": "b.js" } }"#, "a.js, b.js"),
    ] {
        sandbox.write("package.json", manifest);
        assert_fails(&sandbox.compile(&[]), 1, &[complaint]);
    }
}

#[test]
fn a_define_replaces_a_global_but_no_local() {
    let source =
        "console.log(process.env.MODE, process.env['MODE'], process?.env?.MODE, typeof LIMIT, { LIMIT }, QUOTED, OFF);
        ((process, LIMIT) => console.log(process.env.MODE, LIMIT))({ env: { MODE: 'own' } }, 0);";
    let sandbox = with_file("app.js", source);
    let defines = ["process.env.MODE=fast", "LIMIT=1", "LIMIT=-2.5", r#"QUOTED="1\t""#, "OFF=false"];
    capture(sandbox.compile_command().arg("app.js").args(defines.map(|define| format!("--define={define}")))).success();
    assert_eq!(sandbox.run("app", &[]).success().text(), "fast fast fast number { LIMIT: -2.5 } 1\t false\nown 0\n");
    for (define, complaint) in
        [("X", "no `=`"), ("a..b=1", "neither a name"), ("X={}", "an object"), ("X='a'+1", "no valid string")]
    {
        assert_fails(&sandbox.compile(&["app.js", "--define", define]), 2, &[complaint]);
    }
}

#[test]
fn messages_can_be_json() {
    let sandbox = with_file("app.ts", "// Line one.\nconst é = 1 +* 2;\n");
    let message = |arguments: &[&str]| -> serde_json::Value {
        let outcome = sandbox.compile(&[arguments, &["--message-format", "json"]].concat());
        assert_fails(&outcome, 1, &[]);
        serde_json::from_str(&outcome.stderr).unwrap()
    };
    let error = message(&["app.ts"]);
    assert_eq!((&error["severity"], &error["file"]), (&"error".into(), &"app.ts".into()));
    assert_eq!((&error["line"], &error["column"], &error["endColumn"]), (&2.into(), &14.into(), &15.into()));
    assert!(message(&["app.ts", "--target", "wasm32-wasip1"])["help"].as_str().unwrap().contains("x86_64"));
}

#[test]
fn a_terminal_gets_colours_unless_it_declines() {
    let sandbox = with_file("app.ts", "1 +* 2;\n");
    assert!(!sandbox.compile(&["app.ts"]).stderr.contains('\x1b'));
    assert!(on_terminal(sandbox.compile_command().arg("app.ts").env_remove("NO_COLOR")).contains('\x1b'));
    let plain = on_terminal(sandbox.compile_command().arg("app.ts").env("NO_COLOR", "1"));
    assert!(plain.contains("error") && !plain.contains('\x1b'), "{plain}");
}

#[test]
fn only_a_terminal_is_shown_the_progress_of_a_slow_build() {
    let sandbox = with_file("app.ts", HELLO);
    sandbox.write("slow-cc", "#!/bin/sh\ncase \"$*\" in *program.o*) sleep 1.3 ;; esac\nexec cc \"$@\"\n");
    fs::set_permissions(sandbox.path("slow-cc"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = sandbox.compile_command();
    command.arg("app.ts").env("CC", sandbox.path("slow-cc"));
    assert_eq!(capture(&mut command).success().stderr, "");
    let shown = on_terminal(&mut command);
    assert!(shown.contains("Linking") && shown.ends_with("\r\x1b[K"), "{shown:?}");
}

/// What a command writes to standard error when that is a terminal.
fn on_terminal(command: &mut Command) -> String {
    let (mut master, mut slave) = (0, 0);
    // SAFETY: the call fills in two new descriptors, which nothing else owns.
    let (mut master, slave) = unsafe {
        assert_eq!(libc::openpty(&mut master, &mut slave, ptr::null_mut(), ptr::null(), ptr::null()), 0);
        (fs::File::from_raw_fd(master), fs::File::from_raw_fd(slave))
    };
    command.env("TERM", "xterm").stderr(slave.try_clone().unwrap()).status().unwrap();
    // Children of other tests may inherit the terminal, so its end cannot be waited for.
    (&slave).write_all(b"\0").unwrap();
    let mut shown = Vec::new();
    BufReader::new(&mut master).read_until(0, &mut shown).unwrap();
    String::from_utf8_lossy(&shown).trim_end_matches('\0').to_owned()
}
