//! The cache of objects: what a rebuild uses again, and that its state never shows in an executable.

mod support;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use support::{INGOT, Sandbox, assert_contains, assert_fails, capture, holds};

const ENTRY: &str = "import { all } from './library.js';\nlet sum = 0;\nfor (const f of all) sum += f({ n: 1 }).m;\nconsole.log(sum);\n";

/// A program of several pieces.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let steps: String = (0..40).map(|step| format!("if (o.k{step}) o.n = o.k{step}('text {step}', o.n); ")).collect();
    let functions: String =
        (0..100).map(|n| format!("function f{n}(o) {{ {steps} return {{ m: o.n, key{n}: 0 }}; }},\n")).collect();
    sandbox.write("library.js", &format!("export const all = [{functions}];"));
    sandbox.write("app.js", ENTRY);
    sandbox
}

fn with_own_cache<'a>(command: &'a mut Command, sandbox: &Sandbox) -> &'a mut Command {
    command.env("INGOT_CACHE_DIR", sandbox.path("cache"))
}

fn build_command(sandbox: &Sandbox, output: &str) -> Command {
    let mut command = sandbox.ingot(&["compile", "app.js", "-O0", "--emit", "obj", "--verbose", "-o", output]);
    with_own_cache(&mut command, sandbox);
    command
}

/// How many pieces were compiled, how many came from the cache, and how many of those were not even translated.
fn counts(command: &mut Command) -> Vec<usize> {
    let report = capture(command).success().stderr;
    let line = report.lines().find(|line| line.starts_with("Pieces:")).unwrap();
    line.split(' ').filter_map(|word| word.parse().ok()).collect()
}

fn pieces(command: &mut Command) -> (usize, usize) {
    let counts = counts(command);
    (counts[0], counts[1])
}

fn objects(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = |directory| fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries(sandbox.path("cache/objects")).flat_map(entries).collect()
}

#[test]
fn an_edit_of_the_entry_leaves_the_pieces_of_other_files_alone() {
    let sandbox = project();
    let (cold, _) = pieces(&mut build_command(&sandbox, "app.o"));
    assert!(cold >= 3, "{cold} pieces");
    assert_eq!(counts(&mut build_command(&sandbox, "app.o")), [0, cold, cold]);

    // This moves the strings, slots, caches, functions and shapes of the library.
    let additions = "class Extra { a = 1 }\nexport let slot = () => [new Extra(), { fresh: 'new text' }];\nconsole.log(slot()[1].fresh);\n";
    sandbox.write("app.js", &format!("{additions}{ENTRY}"));
    let counts = counts(with_own_cache(&mut sandbox.ingot(&["compile", "app.js", "-O0", "-v"]), &sandbox));
    assert!(counts[0] <= 2 && counts[2] >= 2, "{counts:?} of {cold} pieces");
    assert_eq!(sandbox.run("app", &[]).success().text(), "new text\n100\n");
}

#[test]
fn the_bytes_depend_on_no_directory_thread_count_or_cache() {
    let build = |sandbox: &Sandbox, command: &mut Command| {
        capture(command.args(["compile", "app.js", "-o", "app"])).success();
        sandbox.read("app")
    };
    let [here, there] = [(); 2].map(|()| Sandbox::new());
    for sandbox in [&here, &there] {
        sandbox.write("library.js", "export const all = [(o) => ({ m: o.n }), (o) => ({ m: 2, o })];");
        sandbox.write("app.js", &format!("{ENTRY}console.log(import.meta.url, new Error().stack);"));
    }
    let cold = build(&here, with_own_cache(&mut here.command(INGOT), &here));
    assert!(cold == build(&here, with_own_cache(&mut here.command(INGOT), &here)));
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let cores = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let core = cores.trim().split([',', '-']).next().unwrap();
    assert!(cold == build(&there, there.command("taskset").args(["-c", core, INGOT]).env("INGOT_CACHE_SIZE", "0")));
    assert!(!holds(&cold, here.path("").to_str().unwrap()));
}

#[test]
fn concurrent_killed_and_starved_builds_and_damaged_files_do_no_harm() {
    let sandbox = project();
    pieces(build_command(&sandbox, "expected").env("INGOT_CACHE_SIZE", "0"));
    assert_eq!(objects(&sandbox), [] as [PathBuf; 0]);
    let assert_builds = |output: &str| {
        let counts = pieces(&mut build_command(&sandbox, output));
        assert!(sandbox.read(output) == sandbox.read("expected"));
        counts
    };

    // No file can grow past 16 blocks, as on a disk that is nearly full.
    let starved = "trap '' XFSZ; ulimit -f 16; exec \"$0\" compile app.js -O0 --emit obj -o starved";
    assert_fails(
        &capture(with_own_cache(sandbox.command("sh").args(["-c", starved, INGOT]), &sandbox)),
        1,
        &["cannot write"],
    );
    assert!(!sandbox.path("starved").exists());

    let kept = objects(&sandbox).len();
    let mut killed = build_command(&sandbox, "killed").stderr(std::process::Stdio::null()).spawn().unwrap();
    while objects(&sandbox).len() == kept && killed.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    killed.kill().and_then(|()| killed.wait()).unwrap();
    std::thread::scope(|scope| {
        ["a", "b", "c"].into_iter().for_each(|output| _ = scope.spawn(move || assert_builds(output)))
    });

    for (index, object) in objects(&sandbox).iter().enumerate() {
        let mut bytes = fs::read(object).unwrap();
        if index % 2 == 0 {
            bytes.truncate(bytes.len() / 2)
        } else {
            bytes.iter_mut().skip(100).take(8).for_each(|byte| *byte ^= 1)
        }
        fs::write(object, bytes).unwrap();
    }
    assert_eq!(assert_builds("damaged").1, 0);
    assert_eq!(assert_builds("mended").0, 0);
}

#[test]
fn the_cache_keeps_to_its_size_and_can_be_shown_and_cleaned() {
    let sandbox = project();
    let size = || objects(&sandbox).iter().map(|object| object.metadata().unwrap().len()).sum::<u64>();
    pieces(build_command(&sandbox, "app.o").env("INGOT_CACHE_SIZE", "300K"));
    assert!(size() <= 300 << 10);
    pieces(&mut build_command(&sandbox, "app.o"));
    assert!(size() > 300 << 10);
    assert_fails(&capture(build_command(&sandbox, "app.o").env("INGOT_CACHE_SIZE", "much")), 1, &["INGOT_CACHE_SIZE"]);

    let cache = |arguments| capture(with_own_cache(&mut sandbox.ingot(arguments), &sandbox)).success().text();
    assert_eq!(cache(&["cache", "dir"]).trim_end(), sandbox.path("cache").to_str().unwrap());
    assert_contains(&cache(&["cache"]), &[&format!("objects    {},", objects(&sandbox).len()), "of 1.0 GiB"]);
    sandbox.write("cache/notes.txt", "somebody else's");
    assert_contains(&cache(&["cache", "clean"]), &["Deleted"]);
    assert_eq!((size(), sandbox.path("cache/notes.txt").exists()), (0, true));
}
