//! Compiles the programs in `test-files/packages`, each of which uses one unmodified npm package, and the command
//! line of TypeScript. npm installs the packages into the target directory.

mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::sync::LazyLock;

use libtest_mimic::{Arguments, Trial};
use support::{Sandbox, capture};

/// Optimising these with a development build of the compiler takes minutes.
const LARGE: [&str; 6] = ["ajv", "express", "hono", "lodash", "typescript", "zod"];

/// A copy of `test-files/packages` with its dependencies.
static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages");
    fs::create_dir_all(&project).unwrap();
    for file in files_in(&sources()).filter(|file| file.is_file()) {
        fs::write(project.join(file.file_name().unwrap()), fs::read(&file).unwrap()).unwrap();
    }
    let (lock, installed) = (fs::read(project.join("package-lock.json")).unwrap(), project.join("installed.json"));
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        let arguments = ["ci", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
        capture(Command::new("npm").args(arguments).current_dir(&project)).success();
        fs::write(installed, lock).unwrap();
    }
    project
});

fn main() -> ExitCode {
    let drivers = files_in(&sources()).filter(|file| file.extension().is_some_and(|extension| extension == "ts"));
    let names = drivers.map(|file| file.file_stem().unwrap().to_str().unwrap().to_owned());
    let trials = names.map(|name| {
        Trial::test(format!("packages/{name}"), move || {
            check_driver(&name);
            Ok(())
        })
    });
    let tsc = Trial::test("packages/tsc", || {
        check_tsc();
        Ok(())
    });
    libtest_mimic::run(&Arguments::from_args(), [tsc].into_iter().chain(trials).collect()).exit_code()
}

fn sources() -> PathBuf {
    support::test_files().join("packages")
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files.into_iter()
}

/// The executable cannot lean on the packages where they are installed, since it does not have their path.
fn compile(entry: &str, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    capture(sandbox.compile_command().arg(PROJECT.join(entry)).args(["-o", "program"]).args(flags)).success();
    let path = PROJECT.as_os_str().as_encoded_bytes();
    assert!(memchr::memmem::find(&sandbox.read("program"), path).is_none(), "the executable has the builder's path");
    sandbox
}

fn check_driver(name: &str) {
    let sandbox = compile(
        &format!("{name}.ts"),
        if LARGE.contains(&name) && std::env::var_os("OPTIMIZE_LARGE_PACKAGES").is_none() { &["-O0"] } else { &[] },
    );
    let outcome = sandbox.run("program", &[("NO_COLOR", "1")]).success();
    let expected = fs::read_to_string(sources().join(format!("{name}.out"))).unwrap();
    assert_eq!((outcome.text(), outcome.stderr), (expected, String::new()));
}

/// `tsc/expected` has what TypeScript prints and emits for that project under Node.
fn check_tsc() {
    let (sandbox, project) = (compile("node_modules/typescript/bin/tsc", &["-O0"]), sources().join("tsc"));
    let mut tsc = Command::new(sandbox.path("program"));
    let outcome = capture(tsc.current_dir(&project).arg("--outDir").arg(sandbox.path("emitted")));
    assert_eq!((outcome.code(), outcome.stderr.as_str()), (Some(2), ""));
    fs::write(sandbox.path("emitted/diagnostics.txt"), outcome.stdout).unwrap();
    let contents = |folder: &Path| {
        let files =
            files_in(folder).map(|file| (file.file_name().unwrap().to_owned(), fs::read_to_string(&file).unwrap()));
        files.collect::<Vec<_>>()
    };
    assert_eq!(contents(&sandbox.path("emitted")), contents(&project.join("expected")));
}
