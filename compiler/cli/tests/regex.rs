//! The machine code of regular expressions against the interpreter, on random patterns and subjects.
//!
//! The patterns are the first of the engine's own recording. `REGEX_MATCHES=FILE` takes all those of another.

mod support;

use std::fmt::Write;

use support::Sandbox;

const RECORDING: &str = include_str!("../../../runtime/regex/tests/matches.tsv");
const PATTERNS: usize = 150;
const SUBJECTS: usize = 60;

/// A source in a group of its own is not one that the compiler has seen.
const COMPARISON: &str = r#"
    let state = 1;
    const below = (limit) => (state = (state * 48271) % 2147483647) % limit;
    const pick = (choices) => choices[below(choices.length)];
    const NARROW = [..."aaabbcAB1 \néÉ", "ab", "abc"];
    const WIDE = [...NARROW, ..."Σς😀\u{10428}ſ\u2028", "\ud83d", "\ude00"];
    let matches = 0;
    for (const native of PATTERNS) {
        const interpreted = new RegExp(`(?:${native.source})`, native.flags);
        const lengths = /\)[*+{]/.test(interpreted.source) || native.source.length > 30 ? [1] : [1, 1, 2, 17];
        for (let count = 0; count < SUBJECTS; count++) {
            const piece = () => pick(count % 2 ? WIDE : NARROW).repeat(pick(lengths));
            const subject = Array.from({ length: below(7) }, piece).join("");
            native.lastIndex = interpreted.lastIndex = pick([0, 0, 1, 2]);
            const [actual, expected] = [native, interpreted].map((regex) => JSON.stringify(regex.exec(subject)?.indices));
            if (actual !== expected) console.log(native, JSON.stringify(subject), actual, expected);
            if (expected) matches++;
        }
    }
    console.log(matches > PATTERNS.length * SUBJECTS / 4);
"#;

#[test]
fn machine_code_matches_as_the_interpreter_does() {
    let other = std::env::var_os("REGEX_MATCHES").map(|path| std::fs::read_to_string(path).unwrap());
    let lines: Vec<_> = other.as_ref().map_or(RECORDING.lines().take(PATTERNS).collect(), |all| all.lines().collect());
    let mut program = format!("const SUBJECTS = {SUBJECTS};\nconst PATTERNS = [\n");
    for line in &lines {
        let fields: Vec<_> = line.split('\t').collect();
        writeln!(program, "/{}/dg{},", if fields[0].is_empty() { "(?:)" } else { fields[0] }, fields[1]).unwrap();
    }
    let sandbox = Sandbox::new();
    sandbox.write("app.js", &format!("{program}];{COMPARISON}"));
    sandbox.compile(&["--optimize-all", "app.js"]).success();
    let outcome = sandbox.run("app", &[("INGOT_STATS", "1")]).success();
    assert_eq!(outcome.text(), "true\n");
    // A few patterns are too large for machine code.
    let searches = (lines.len() * SUBJECTS) as u64;
    assert!(outcome.counter("regexp_native").unwrap() >= searches * 9 / 10);
    assert!(outcome.counter("regexp_interpreted").unwrap() >= searches * 9 / 10);
}
