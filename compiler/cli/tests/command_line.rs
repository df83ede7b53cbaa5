//! `ingot compile` as a user sees it: errors, the output file, intermediate forms and targets.

mod support;

use std::fs;

use support::{Outcome, Sandbox, capture};

const HELLO: &str = "const greeting: string = \"hello\";\nconsole.log(greeting);\n";

fn with_file(name: &str, contents: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, contents);
    sandbox
}

#[track_caller]
fn assert_fails(outcome: &Outcome, code: i32, fragments: &[&str]) {
    assert_eq!((outcome.code(), outcome.text().as_str()), (Some(code), ""), "{}", outcome.summary());
    for fragment in fragments {
        assert!(outcome.stderr.contains(fragment), "no {fragment:?} in:\n{}", outcome.stderr);
    }
}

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
fn the_same_input_gives_the_same_executable() {
    let sandbox = with_file("app.ts", HELLO);
    let [first, second] = ["first", "second"].map(|name| {
        sandbox.compile(&["app.ts", "-o", name]).success();
        sandbox.read(name)
    });
    assert!(first == second);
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
    assert_fails(&sandbox.compile(&["app.ts", "-o", "absent/app"]), 1, &["cannot write absent/app"]);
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
