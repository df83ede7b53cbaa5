//! `INGOT_GC` and `INGOT_STATS`, and a compiled program's conduct when memory is scarce.

mod support;

use support::Sandbox;

/// Keeps one of every hundred objects.
const CHURN: &str = "
    const kept = [];
    for (let i = 0; i < 200000; i++) {
        globalThis.last = { i, list: [i] };
        if (i % 100 === 0) kept.push(globalThis.last);
    }
    let sum = 0;
    for (const item of kept) sum += item.list[0];
    console.log(sum);
";
const CHURN_OUTPUT: &str = "199900000\n";

const LEAK: &str = "
    console.log('started');
    for (let list = null; ; ) globalThis.list = list = { list, items: [1, 2, 3] };
";

fn compiled(source: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("app.js", source);
    sandbox.compile(&["app.js"]).success();
    sandbox
}

#[test]
fn stats_are_one_line_of_json_and_only_on_request() {
    let sandbox = compiled(CHURN);
    assert_eq!(sandbox.run("app", &[]).success().stderr, "");
    let outcome = sandbox.run("app", &[("INGOT_STATS", "1")]).success();
    assert_eq!((outcome.text().as_str(), outcome.stderr.lines().count()), (CHURN_OUTPUT, 1));
    let counter = |name| outcome.counter(name).unwrap();
    for name in ["memo_hits", "memo_installs", "major_collections", "guard_exits"] {
        counter(name);
    }
    assert!(counter("minor_collections") > 0);
    assert!((1..counter("bytes_allocated") / 10).contains(&counter("bytes_copied")));
}

#[test]
fn diag_prints_a_line_for_each_collection() {
    let outcome = compiled(CHURN).run("app", &[("INGOT_GC", "diag,zeal=20000"), ("INGOT_STATS", "1")]).success();
    let lines: Vec<_> = outcome.stderr.lines().filter(|line| line.starts_with("gc ")).collect();
    for kind in ["minor", "major"] {
        let count = lines.iter().filter(|line| line.contains(kind)).count() as u64;
        assert_eq!(Ok(count), outcome.counter(&format!("{kind}_collections")));
    }
    for field in ["copied=", "pinned=", "promoted=", "freed=", "pause="] {
        assert!(!lines.is_empty() && lines.iter().all(|line| line.contains(field)), "{}", outcome.stderr);
    }
}

#[test]
fn zeal_counts_the_allocations_of_compiled_code() {
    let outcome =
        compiled(CHURN).run("app", &[("INGOT_GC", "zeal=1000,protect,verify"), ("INGOT_STATS", "1")]).success();
    assert_eq!(outcome.text(), CHURN_OUTPUT);
    assert!(outcome.counter("minor_collections").unwrap() > 180 && outcome.counter("major_collections").unwrap() > 10);
}

#[test]
fn a_smaller_nursery_collects_more_often() {
    let sandbox = compiled(CHURN);
    let [small, large] = ["nursery=64K", "nursery=4M"].map(|gc| {
        sandbox.run("app", &[("INGOT_GC", gc), ("INGOT_STATS", "1")]).success().counter("minor_collections").unwrap()
    });
    assert!(small > 30 * large && large > 0, "{small} and {large} collections");
}

#[test]
fn a_bad_setting_stops_the_program_with_one_line() {
    let outcome = compiled(CHURN).run("app", &[("INGOT_GC", "diag,zeal=often")]);
    assert!(outcome.code().is_some_and(|code| code != 0) && outcome.stdout.is_empty(), "{}", outcome.summary());
    assert!(outcome.stderr.contains("'zeal=often' in INGOT_GC") && outcome.stderr.lines().count() == 1);
}

#[test]
fn running_out_of_memory_ends_with_one_line_after_the_output() {
    let sandbox = compiled(LEAK);
    let outcomes = [sandbox.run("app", &[("INGOT_GC", "limit=16M")]), sandbox.run_under("-v 600000", "app", &[])];
    for outcome in outcomes {
        assert_eq!((outcome.code(), outcome.text().as_str()), (Some(134), "started\n"), "{}", outcome.summary());
        assert!(outcome.stderr.starts_with("fatal error: out of memory") && outcome.stderr.lines().count() == 1);
    }
}

#[test]
fn a_program_runs_in_a_small_address_space() {
    assert_eq!(compiled(CHURN).run_under("-v 400000", "app", &[]).success().text(), CHURN_OUTPUT);
}
