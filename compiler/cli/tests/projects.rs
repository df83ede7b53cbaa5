//! Programs of several files: what the executable holds of them, and that it needs nothing of them when it runs.

mod support;

use std::fs;
use std::os::unix::fs::symlink;

use support::{Outcome, Sandbox};

fn project(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    files.iter().for_each(|(name, contents)| sandbox.write(&format!("project/{name}"), contents));
    sandbox
}

fn compile(sandbox: &Sandbox, arguments: &[&str]) -> Outcome {
    sandbox.compile(&[arguments, &["-O0", "-o", "program"]].concat())
}

fn holds(sandbox: &Sandbox, text: &str) -> bool {
    support::holds(&sandbox.read("program"), text)
}

/// What the program prints once its sources are gone.
fn run_alone(sandbox: &Sandbox) -> String {
    assert!(!holds(sandbox, sandbox.path("").to_str().unwrap()), "the executable has the builder's path");
    fs::remove_dir_all(sandbox.path("project")).unwrap();
    sandbox.run("program", &[]).success().text()
}

#[test]
fn include_adds_modules_packages_and_files() {
    let main = r#"const fs = require("fs");
const [plugin, driver, other, data] = "./plugins/a|driver/|./other.js|/data/n.bin".split("|");
console.log(require(plugin), require(driver.slice(0, -1)), fs.readFileSync(__dirname + data, "utf8"));
try { require(other); } catch (error) { console.log(error.code); }"#;
    let sandbox = project(&[
        ("main.cjs", main),
        ("other.js", ""),
        ("plugins/a.js", "module.exports = 'plug-in';"),
        ("data/n.bin", "bytes"),
        ("node_modules/driver/package.json", r#"{ "exports": "./d.js" }"#),
        ("node_modules/driver/d.js", "module.exports = 'driver';"),
    ]);
    let failed = compile(&sandbox, &["project/main.cjs", "--include", "project/*.txt"]);
    assert!(
        failed.code() == Some(1) && failed.stderr.contains("'project/*.txt' matches no file"),
        "{}",
        failed.summary()
    );
    let included = ["--include", "project/{plugins,data}/**", "--include", "driver"];
    compile(&sandbox, &[&["project/main.cjs"][..], &included].concat()).success();
    assert_eq!(run_alone(&sandbox), "plug-in driver bytes\nMODULE_NOT_FOUND\n");
}

#[test]
fn files_may_be_as_windows_saves_them() {
    let files = [
        ("package.json", "{\n\"bin\": \"main.ts\",\n\"dependencies\": { \"driver\": \"1\" }\n}"),
        ("tsconfig.json", "// Fields are assigned.\n{ \"compilerOptions\": { \"target\": \"es2020\", }, }"),
        ("main.ts", "class A { x: number }\nconsole.log(new A(), require('loader')('driver'), [`a\nb`]);"),
        ("node_modules/loader/index.js", "module.exports = (name) => require(name);"),
        ("node_modules/driver/index.js", "module.exports = require('./data.json');"),
        ("node_modules/driver/data.json", "[1,\n2]"),
    ];
    let files = files.map(|(name, text)| (name, format!("\u{FEFF}{}", text.replace('\n', "\r\n"))));
    let sandbox = project(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    compile(&sandbox, &["project"]).success();
    assert_eq!(run_alone(&sandbox), "A {} [ 1, 2 ] [ 'a\\nb' ]\n");
}

#[test]
fn private_files_are_not_embedded_unasked() {
    let main = r#"const { join } = require("path");
console.log(join(__dirname, ".env"), join(__dirname, "public"), join(__dirname, process.env.NAME ?? "secrets.txt"));
console.log(join(__dirname, "..", ".."));"#;
    let files =
        [(".env", "the first secret"), ("public/.key", "the second secret"), ("secrets.txt", "the third secret")];
    let sandbox = project(&[&[("main.cjs", main), ("public/page.html", "a public page")][..], &files].concat());
    let warnings = compile(&sandbox, &["project/main.cjs"]).success().stderr;
    // An earlier output in an embedded folder is no input of the next build.
    fs::copy(sandbox.path("program"), sandbox.path("project/public/app")).unwrap();
    sandbox.compile(&["project/main.cjs", "-O0", "-o", "project/public/app"]).success();
    assert!(warnings.contains(".env' is not embedded"), "{warnings}");
    assert!(holds(&sandbox, "a public page") && files.iter().all(|(_, secret)| !holds(&sandbox, secret)));
    assert!(run_alone(&sandbox).ends_with("\n/__ingot__\n"), "a path above the project leaves the executable's tree");
}

#[test]
fn linked_packages_are_found_from_where_they_really_are() {
    let sandbox = project(&[
        ("apps/web/main.mjs", "import a from 'a'; import shared from 'shared'; console.log(a, shared === a);"),
        ("packages/shared/index.js", "module.exports = require('a');"),
        ("node_modules/.pnpm/a@1/node_modules/a/index.js", "module.exports = [require('b')];"),
        ("node_modules/.pnpm/b@2/node_modules/b/index.js", "module.exports = __filename;"),
    ]);
    for (link, target) in [
        ("apps/web/node_modules/a", "node_modules/.pnpm/a@1/node_modules/a"),
        ("apps/web/node_modules/shared", "packages/shared"),
        ("packages/shared/node_modules/a", "node_modules/.pnpm/a@1/node_modules/a"),
        ("node_modules/.pnpm/a@1/node_modules/b", "node_modules/.pnpm/b@2/node_modules/b"),
    ] {
        let [link, target] = [link, target].map(|path| sandbox.path("project").join(path));
        fs::create_dir_all(link.parent().unwrap()).unwrap();
        symlink(target, link).unwrap();
    }
    compile(&sandbox, &["project/apps/web/main.mjs"]).success();
    assert_eq!(run_alone(&sandbox), "[ '/__ingot__/node_modules/.pnpm/b@2/node_modules/b/index.js' ] true\n");
}

#[test]
fn a_native_addon_is_refused_by_name() {
    let sandbox = project(&[
        ("always.cjs", "require('./wrapper.cjs');"),
        ("wrapper.cjs", "module.exports = require('./build/fast');"),
        ("optional.cjs", "try { require('./wrapper.cjs'); } catch (error) { console.log(error.code, error.message); }"),
        ("build/fast.node", ""),
    ]);
    let refused = compile(&sandbox, &["project/always.cjs"]);
    assert!(
        refused.code() == Some(1) && refused.stderr.contains("error: Cannot load the native addon 'fast.node'"),
        "{}",
        refused.summary()
    );
    assert!(
        compile(&sandbox, &["project/optional.cjs"]).success().stderr.contains("warning: Cannot load the native addon")
    );
    let printed = run_alone(&sandbox);
    assert!(
        printed.starts_with("ERR_DLOPEN_FAILED Cannot load the native addon '/__ingot__/build/fast.node'"),
        "{printed}"
    );
}

#[test]
fn a_name_that_node_does_not_find_in_commonjs_fails_the_build() {
    let sandbox =
        project(&[("main.mjs", "import { a } from './a.cjs';"), ("a.cjs", "Object.assign(exports, { a: 1 });")]);
    let failed = compile(&sandbox, &["project/main.mjs"]);
    assert!(failed.code() == Some(1) && failed.stderr.contains("Named export 'a' not found"), "{}", failed.summary());
}

#[test]
fn the_library_ignores_the_configuration_of_the_program_and_keeps_its_text_out() {
    let options = r#"{ "compilerOptions": { "target": "es5", "paths": { "*": ["./absent/*"] } } }"#;
    let main = "import { toASCII } from 'node:punycode'; console.log(toASCII('mañana.com'));";
    let sandbox = project(&[("main.mts", main), ("tsconfig.json", options)]);
    compile(&sandbox, &["project/main.mts"]).success();
    assert!(!holds(&sandbox, "function toASCII"));
    assert_eq!(run_alone(&sandbox), "xn--maana-pta.com\n");
}

#[test]
fn a_package_that_tests_for_a_missing_export_does_without_it() {
    let package = "const { start } = require('repl'); module.exports = start ? start() : 'the fallback';";
    let main = "console.log(require('a'), typeof require('repl').REPLServer);";
    let sandbox = project(&[("main.cjs", main), ("node_modules/a/index.js", package)]);
    assert_eq!(compile(&sandbox, &["project/main.cjs"]).success().stderr, "");
    assert_eq!(run_alone(&sandbox), "the fallback function\n");
}
