//! Sources that are deep, huge or mangled are compiled or refused, and never crash the compiler.

mod support;

use fastrand::Rng;
use support::{INGOT, Sandbox, assert_fails, capture, test_files};

/// What comes before, what opens a level, what is innermost, and what closes a level.
const NESTINGS: [[&str; 4]; 18] = [
    ["x = ", "(", "1", ")"],
    ["x = ", "[", "1", "]"],
    ["x = ", "{ a: ", "1", "}"],
    ["x = ", "`${", "1", "}`"],
    ["x = ", "a => ", "1", ""],
    ["x = ", "x ? 1 : ", "1", ""],
    ["x = ", "new ", "x", ""],
    ["x = ", "class { m() { return ", "1", "} }"],
    ["x = ", "<a>", "", "</a>"],
    ["x", "", "", "?.a"],
    ["x", "", "", "()"],
    ["", "{", "", "}"],
    ["", "if (x) ", "x++", ""],
    ["", "for (const i of x) ", "x++", ""],
    ["", "try {", "", "} finally {}"],
    ["[x] = ", "[y] = ", "z", ""],
    ["type T = ", "A<", "1", ">"],
    ["type T = A", "", "", "[]"],
];

#[test]
fn any_nesting_is_refused_with_its_place() {
    let sandbox = Sandbox::new();
    for [before, open, innermost, close] in NESTINGS {
        sandbox.write("app.tsx", &[before, &open.repeat(120_000), innermost, &close.repeat(120_000)].concat());
        let outcome = capture(&mut sandbox.ingot(&["check", "app.tsx"]));
        assert_fails(&outcome, 1, &["nested too deeply", "app.tsx:1:"]);
        assert!(outcome.stderr.len() < 2000, "{open}{close}");
    }
}

#[test]
fn a_message_quotes_only_the_start_of_a_long_token() {
    let sandbox = Sandbox::new();
    sandbox.write("app.js", &format!("/{}/", "(".repeat(100_000)));
    let outcome = capture(&mut sandbox.ingot(&["check", "app.js"]));
    assert_fails(&outcome, 1, &["Invalid regular expression", "app.js:1:1"]);
    assert!(outcome.stderr.len() < 2000);
}

/// Swaps, repeats and drops words, which leaves many programs valid but senseless.
fn mangle(text: &str, rng: &mut Rng) -> String {
    let mut words: Vec<_> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
    for _ in 0..rng.usize(1..4) {
        let [here, there] = [(); 2].map(|()| rng.usize(..words.len()));
        let alike = words.iter().cycle().skip(there).find(|word| word.chars().last() == words[here].chars().last());
        match rng.u8(..8) {
            0 => words[here] = "",
            1 => words.insert(here, words[there]),
            _ => words[here] = alike.copied().unwrap_or_default(),
        }
    }
    words.concat()
}

/// `MANGLED_SOURCES` asks for a longer run.
#[test]
fn a_mangled_source_is_compiled_or_refused() {
    let folders = ["language", "optimizer", "parity/core", "typescript"].map(|name| test_files().join(name));
    let files = folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    let mut sources: Vec<_> =
        files.filter(|path| path.extension().is_some_and(|end| end == "ts" || end == "js")).collect();
    sources.sort();
    let count = std::env::var("MANGLED_SOURCES").map_or(60, |count| count.parse().unwrap());
    let (sandbox, mut compiled) = (Sandbox::new(), 0);
    for seed in 0..count {
        let mut rng = Rng::with_seed(seed);
        let source = &sources[rng.usize(..sources.len())];
        let (name, text) = (source.file_name().unwrap().to_str().unwrap(), std::fs::read_to_string(source).unwrap());
        let text = mangle(&text, &mut rng);
        sandbox.write(name, &text);
        let outcome = sandbox.compile(&[name, "--optimize-all", "--emit", "ssa", "-o", "out"]);
        let is_refused = outcome.code() == Some(1) && outcome.stderr.contains(name);
        assert!(outcome.code() == Some(0) || is_refused, "seed {seed}: {}\n{text}", outcome.summary());
        compiled += u64::from(!is_refused);
    }
    assert!(compiled > count / 5, "only {compiled} got past the front end");
}

#[test]
fn a_build_fits_a_limit_on_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("app.js", "let sum = 0; for (let i = 0; i < 100; i++) sum += i; console.log(sum);");
    // A development build has larger frames, and reserves more for them.
    let kib = if cfg!(debug_assertions) { 2304 << 10 } else { 1536 << 10 };
    for limit in ["-v", "-d"] {
        let mut command = sandbox.command("sh");
        command.args(["-c", &format!("ulimit {limit} {kib} && exec \"$0\" compile app.js"), INGOT]);
        capture(command.env("RAYON_NUM_THREADS", "2")).success();
    }
}
