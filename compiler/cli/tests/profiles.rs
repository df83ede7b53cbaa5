//! Recording a profile, and building with one.

mod support;

use std::fs;

use ingot_profile::Profile;
use support::{Sandbox, capture};

/// Flow cannot tell what `total` is given.
const PROGRAM: &str = r#"
class Box { constructor(size) { this.size = size; } }
function total(boxes) {
    let sum = 0;
    for (let i = 0; i < boxes.length; i++) sum += boxes[i].size;
    return sum;
}
const hide = (value) => Reflect.get({ value }, "value");
const size = JSON.parse(process.env.SIZE ?? "2");
const boxes = hide(Array.from({ length: 3 }, () => new Box(hide(size))));
let last;
for (let round = 0; round < 300; round++) last = total(boxes);
console.log(last, hide("private text").length);
"#;

fn compile(sandbox: &Sandbox, arguments: &[&str]) -> support::Outcome {
    capture(sandbox.compile_command().arg("app.mjs").args(arguments))
}

fn trained() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("app.mjs"), PROGRAM).unwrap();
    compile(&sandbox, &["--profile-generate", "-o", "app"]).success();
    assert_eq!(
        sandbox.run("app", &[("INGOT_PROFILE", sandbox.path("app.profile").to_str().unwrap())]).success().text(),
        "6 12\n"
    );
    sandbox
}

fn generic_reads_of_size(sandbox: &Sandbox, arguments: &[&str]) -> usize {
    let ssa = compile(sandbox, &[arguments, &["--emit", "ssa", "-o", "-"]].concat()).success().text();
    ssa.lines().filter(|line| line.contains("Runtime(GetProperty)") && line.contains("\"size\"")).count()
}

#[test]
fn a_profile_replaces_caches_and_survives_edits_to_other_functions() {
    let (sandbox, with_profile) = (trained(), ["--profile-use", "app.profile"]);
    assert!(generic_reads_of_size(&sandbox, &[]) > 0);
    assert_eq!(generic_reads_of_size(&sandbox, &with_profile), 0);

    fs::write(sandbox.path("app.mjs"), format!("function added() {{ return 1; }}\nconsole.log(added());{PROGRAM}"))
        .unwrap();
    assert_eq!(generic_reads_of_size(&sandbox, &with_profile), 0);
}

#[test]
fn a_wrong_profile_changes_no_result() {
    let sandbox = trained();
    compile(&sandbox, &["--profile-use", "app.profile", "-o", "fast"]).success();
    let outcome = sandbox.run("fast", &[("SIZE", "0.5"), ("INGOT_STATS", "1")]).success();
    assert_eq!(outcome.text(), "1.5 12\n");
    assert!(!outcome.stderr.contains("\"guard_exits\":0"), "the profile was meant to be wrong");
}

#[test]
fn runs_merge_and_record_no_data() {
    let sandbox = trained();
    let read = || Profile::parse(&sandbox.read("app.profile")).unwrap();
    let blocks = |profile: Profile| profile.functions.values().flat_map(|found| found.blocks.values()).sum::<u64>();
    let once = blocks(read());
    let path = sandbox.path("app.profile");
    sandbox.run("app", &[("INGOT_PROFILE", path.to_str().unwrap()), ("SIZE", "\"secret\"")]).success();
    assert!(blocks(read()) > once * 3 / 2);
    let text = fs::read_to_string(path).unwrap();
    assert!(["secret", "private", "size"].iter().all(|data| !text.contains(data)));
}

#[test]
fn a_damaged_profile_is_refused_and_kept() {
    let sandbox = trained();
    let (path, damaged) = (sandbox.path("app.profile"), sandbox.read("app.profile")[..100].to_vec());
    fs::write(&path, &damaged).unwrap();
    let refused = compile(&sandbox, &["--profile-use", "app.profile", "-o", "fast"]);
    assert_eq!(refused.code(), Some(1));
    assert!(refused.stderr.contains("cannot use the profile app.profile") && refused.stderr.contains("damaged"));

    let run = sandbox.run("app", &[("INGOT_PROFILE", path.to_str().unwrap())]).success();
    assert!(run.stderr.contains("cannot add to the profile"));
    assert_eq!(sandbox.read("app.profile"), damaged);
}
