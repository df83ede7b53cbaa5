//! What the compiler makes of a program: how objects are constructed, and that each optimisation fires.

mod support;

use std::process::Command;

use support::{Sandbox, capture};

fn emit(what: &str, source: &str, flags: &[&str]) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("main.ts", &format!("export {{}};\n{source}"));
    sandbox.compile(&[&["main.ts", "--emit", what, "-o", "-"], flags].concat()).success().text()
}

/// The definition in LLVM IR of the body of `function` that has this role, if there is one.
fn definition<'a>(ir: &'a str, function: &str, role: &str) -> Option<&'a str> {
    let is_wanted = |head: &str| head.contains(&format!("@js.{function}.")) && head.contains(&format!(".{role}"));
    let found = ir.split("\ndefine ").skip(1).find(|text| text.lines().next().is_some_and(is_wanted))?;
    found.split("\n}").next()
}

/// The blocks of the SSA of `function`'s direct entry that are not cold, without states and deferred values.
fn hot_ssa(source: &str, function: &str) -> String {
    let ssa = emit("ssa", source, &[]);
    let head = format!("{function:?} Direct");
    let body = ssa.split("\nbody ").find(|body| body.lines().next().is_some_and(|line| line.ends_with(&head)));
    let blocks = body.unwrap_or_else(|| panic!("{function} is not optimised:\n{ssa}")).split("\nblock");
    let lines =
        blocks.filter(|block| !block.lines().next().is_some_and(|line| line.ends_with("cold"))).flat_map(str::lines);
    lines
        .filter(|line| !line.starts_with("  deferred"))
        .map(|line| line.split(" |").next().unwrap_or(line).to_owned() + "\n")
        .collect()
}

/// Makes `f` hot, with `arguments` that may use `i`.
fn called_in_loop(source: &str, arguments: &str) -> String {
    format!("{source}\nlet kept: unknown;\nfor (let i = 0; i < 100; i++) kept = f({arguments});\nconsole.log(kept);")
}

#[track_caller]
fn assert_count(text: &str, needle: &str, expected: usize) {
    assert_eq!(text.matches(needle).count(), expected, "{needle} in:\n{text}");
}

const OUTLINED: &str = "@ingot_construct_literal(";
const INLINE: &str = "%bump";

#[test]
fn masks_are_private_unnamed_constants() {
    let ir = emit("llvm", "const o = { count: 1, weight: 0.5, name: 'n', next: null }; console.log(o);", &["-O0"]);
    let mask = |name: &str, bits: u64| {
        let is_wanted = |line: &&str| line.contains(name) && line.contains(&format!("i64 {bits} }}"));
        assert!(
            ir.lines().find(is_wanted).is_some_and(|line| line.contains("= private unnamed_addr constant")),
            "{name}:\n{ir}"
        );
    };
    mask(".raw_f64_mask", 0b0010);
    mask(".pointer_mask", 0b1100);
}

#[test]
fn a_literal_in_a_loop_is_a_bump_and_one_elsewhere_is_a_call() {
    let source = "const all: object[] = [];
        function cold(n: number) { all.push({ v: n, w: 0.5 }); }
        function repeats() { for (let i = 0; i < 9; i++) all.push({ v: i, w: 0.5 }); }
        function reached(n: number) { all.push({ v: n, w: 0.5 }); }
        cold(1); repeats(); for (let i = 0; i < 9; i++) reached(i);";
    let ir = emit("llvm", source, &[]);
    assert_count(definition(&ir, "cold", "baseline").unwrap(), OUTLINED, 1);
    assert!(definition(&ir, "cold", "optimized").is_none());
    for body in [definition(&ir, "repeats", "loop").unwrap(), definition(&ir, "reached", "optimized").unwrap()] {
        assert!(body.contains(INLINE) && !body.contains(OUTLINED), "{body}");
    }
    assert!(!emit("llvm", source, &["-O0"]).contains(INLINE));
}

#[test]
fn a_switch_is_no_loop_but_recursion_is() {
    let switch = "function pick(n: number) { switch (n) { case 0: return { a: n }; case 1: return { b: n }; default: return null; } }
        console.log(pick(0), pick(1));";
    let ir = emit("llvm", switch, &[]);
    assert_count(definition(&ir, "pick", "baseline").unwrap(), OUTLINED, 2);
    assert!(!ir.contains(INLINE));

    let recursion =
        "function chain(n: number): object | null { return n ? { next: chain(n - 1) } : null; } console.log(chain(2));";
    let ir = emit("llvm", recursion, &[]);
    assert!(definition(&ir, "chain", "optimized").unwrap().contains(INLINE));
}

#[test]
fn a_class_is_constructed_as_a_literal_is() {
    let class = "class Node { v: number; w: number; constructor(v: number, w: number) { this.v = v; this.w = w; } }";
    let source = called_in_loop(&format!("{class} function f(n: number) {{ return new Node(n, n / 3); }}"), "i");
    assert!(emit("ssa", &source, &[]).contains("Node{v: Integer, w: Float}"));
    let ssa = hot_ssa(&source, "f");
    assert_count(&ssa, "Allocate(Object", 1);
    for absent in ["Store", "Runtime", "Call", "Box"] {
        assert_count(&ssa, absent, 0);
    }
    let cold = emit("llvm", &format!("{class} console.log(new Node(1, 0.5));"), &[]);
    assert!(cold.contains("@ingot_construct(") && !cold.contains(INLINE));
}

#[test]
fn a_field_that_is_read_early_is_tagged() {
    let source = "class Early { a: number; b: number; constructor() { this.a = this.b + 0.5; this.b = 0.5; } } console.log(new Early());";
    assert!(emit("ssa", source, &[]).contains("Early{a: Float, b: Tagged}"));
}

/// The bytes of machine code that each of 800 construction sites adds to a program.
fn bytes_per_site(wrap: impl Fn(&str) -> String, construction: &str) -> u64 {
    const SITES: u64 = 800;
    let text_size = |expression: &str| {
        let sandbox = Sandbox::new();
        let functions: String = (0..SITES)
            .map(|n| format!("function f{n}(n: number) {{ {} }} f{n}({n});\n", wrap(&format!("sink = {expression};"))))
            .collect();
        let class = "class P { v: number; w: number; constructor(v: number, w: number) { this.v = v; this.w = w; } }";
        sandbox.write("main.ts", &format!("export {{}}; {class} let sink: unknown;\n{functions} console.log(sink);"));
        sandbox.compile(&["main.ts", "--emit", "obj", "-o", "main.o"]).success();
        let sections = capture(Command::new("size").arg("-A").arg(sandbox.path("main.o"))).success().text();
        let sizes = sections
            .lines()
            .filter(|line| line.starts_with(".text"))
            .filter_map(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok());
        sizes.sum::<u64>()
    };
    (text_size(construction) - text_size("null")) / SITES
}

/// `cargo test --test generated_code code_per_site -- --nocapture` prints the figures of `docs/performance.md`.
#[test]
fn code_per_site_is_smaller_when_cold() {
    for construction in ["{ v: n, w: 0.5 }", "new P(n, 0.5)"] {
        let cold = bytes_per_site(str::to_owned, construction);
        let looping = bytes_per_site(|site| format!("for (let i = 0; i < n; i++) {{ {site} }}"), construction);
        println!("{construction}: {cold} bytes cold, {looping} bytes in a loop");
        assert!(cold < 128 && cold < looping, "{construction}: {cold} and {looping}");
    }
}

#[test]
fn temporaries_are_not_allocated_unless_they_escape() {
    let vector =
        "class V { x: number; constructor(x: number) { this.x = x; } plus(o: V) { return new V(this.x + o.x); } }";
    let local = "function f(n: number) { let p = new V(0.5); for (let i = 0; i < n; i++) p = p.plus(new V(i)); const [a, b] = [p.x, n]; return a + b; }";
    assert_count(&hot_ssa(&called_in_loop(&format!("{vector} {local}"), "i"), "f"), "Allocate", 0);
    let escaping = "function f(n: number) { return new V(0.5).plus(new V(n)); }";
    assert_count(&hot_ssa(&called_in_loop(&format!("{vector} {escaping}"), "i"), "f"), "Allocate", 1);
}

#[test]
fn a_callback_is_inlined_with_its_closure_and_binding() {
    let source = called_in_loop(
        "function f(a: number[], by: number) { let sum = 0; a.forEach((n) => { sum += n * by; }); return sum; }",
        "[i, 2], i",
    );
    let ssa = hot_ssa(&source, "f");
    for absent in ["Allocate", "Call", "Runtime"] {
        assert_count(&ssa, absent, 0);
    }
}

#[test]
fn an_allocation_moves_to_the_path_that_needs_it() {
    let ssa = hot_ssa(
        &called_in_loop("function f(n: number) { const o = { n }; if (n > 50) return o; return null; }", "i"),
        "f",
    );
    assert!(ssa.find("  if ") < ssa.find("Allocate"), "{ssa}");
}

#[test]
fn nested_allocations_share_a_limit_check() {
    let ir = emit("llvm", &called_in_loop("function f(n: number) { return { inner: { n }, list: [n] }; }", "i"), &[]);
    let body = definition(&ir, "f", "optimized").unwrap();
    assert_eq!(body.lines().filter(|line| line.trim_start().starts_with(INLINE)).count(), 1, "{body}");
}

#[test]
fn a_union_is_told_apart_by_shape() {
    let source = "type S = { kind: 'a'; n: number } | { kind: 'b'; n: number };
        function f(s: S) { switch (s.kind) { case 'a': return s.n; case 'b': return s.n + 1; } }";
    let ssa = hot_ssa(&called_in_loop(source, "i % 2 ? { kind: 'a', n: i } : { kind: 'b', n: i }"), "f");
    for absent in ["StrictEqual", "Load[.kind]", "Box"] {
        assert_count(&ssa, absent, 0);
    }
}

#[test]
fn a_counted_loop_has_no_checks() {
    let source =
        "function f(to: Float64Array, from: Float64Array, n: number) { for (let i = 0; i < n; i++) to[i] += from[i]; }";
    let ssa = hot_ssa(&called_in_loop(source, "new Float64Array(100), new Float64Array(100), i"), "f");
    let in_loop = &ssa[ssa.rfind(": Integer):").expect("a loop header")..];
    assert_count(in_loop, "StoreItem", 1);
    for absent in ["Guard", "Checked", "Load[", "KeepAlive"] {
        assert_count(in_loop, absent, 0);
    }
}

#[test]
fn checks_stay_where_ranges_prove_nothing() {
    assert_count(
        &hot_ssa(&called_in_loop("function f(n: number) { return (n & 255) * (n & 15) + 1; }", "i"), "f"),
        "Checked",
        0,
    );
    assert_count(&hot_ssa(&called_in_loop("function f(n: number) { return n + n; }", "i"), "f"), "Checked", 1);
}

#[test]
fn only_a_store_that_may_need_it_has_a_barrier() {
    let fresh =
        "function f(held: object) { const o: { next: object | null } = { next: null }; o.next = held; return o; }";
    assert_count(&hot_ssa(&called_in_loop(fresh, "{ i }"), "f"), "Barrier", 0);
    let old = "function f(o: { next: object | null }, held: object) { o.next = held; }";
    assert_count(&hot_ssa(&called_in_loop(old, "{ next: null }, { i }"), "f"), "Barrier", 1);
}

#[test]
fn a_counter_that_starts_at_a_negated_value_is_an_integer() {
    let source = "function f(r: number) { let n = 0; for (let d = -r; d <= r; d++) n ^= d; return n; }";
    let ssa = hot_ssa(&called_in_loop(source, "i"), "f");
    assert_count(&ssa, "Float", 0);
}

#[test]
fn a_spread_of_what_an_exhaustive_switch_returns_is_inline() {
    let source = "let state = { up: 0, down: 0 };
        function next(a: { type: 'up' } | { type: 'down' }) {
            switch (a.type) {
                case 'up': return { ...state, up: state.up + 1 };
                case 'down': return { ...state, down: state.down + 1 };
            }
        }
        function f(i: number) { state = next(i & 1 ? { type: 'up' } : { type: 'down' }); }";
    assert_count(&hot_ssa(&called_in_loop(source, "i"), "f"), "CopyProperties", 0);
}

#[test]
fn a_computed_key_selects_among_the_slots_of_a_small_literal() {
    let source = "const totals = { a: 0, b: 0, c: 0 }; function f(key: 'a' | 'b', n: number) { totals[key] += n; }";
    assert_count(&hot_ssa(&called_in_loop(source, "i & 1 ? 'a' : 'b', i"), "f"), "Store[.", 3);
}

#[test]
fn small_builtins_are_not_called() {
    let source = "function f(items: number[]) { return Boolean(items.at(-1)); }";
    assert_count(&hot_ssa(&called_in_loop(source, "[i, i]"), "f"), "CallGeneric", 0);
}

#[test]
fn a_sum_of_likely_floats_is_not_tested_again() {
    let source = "function f(a: number, b: number) { return (a + b) * 2; }";
    assert_count(&hot_ssa(&called_in_loop(source, "JSON.parse('1'), JSON.parse('2')"), "f"), "IsNumber", 2);
}

#[test]
fn operators_try_smis_first_unless_something_suggests_a_fraction() {
    let ssa = |source| hot_ssa(&called_in_loop(source, "JSON.parse('1')"), "f");
    assert_count(&ssa("function f(a: any) { return a + 1; }"), "IsSmi", 1);
    assert_count(&ssa("function f(a: any) { return a + 0.5; }"), "IsSmi", 0);
}

#[test]
fn a_function_that_only_reads_its_arguments_makes_no_object() {
    let ssa = |source| hot_ssa(&called_in_loop(source, "1, 2"), "f");
    assert_count(&ssa("function f() { return arguments.length + arguments[1]; }"), "Arguments)", 0);
    assert_count(&ssa("function f() { return arguments; }"), "Arguments)", 1);
}

#[test]
fn a_loop_that_need_not_call_reads_an_unknown_property_once() {
    let ssa = |statement: &str| {
        let source =
            format!("function f(o: any) {{ let sum = 0; for (let i = 0; i < 99; i++) {{ {statement} }} return sum; }}");
        hot_ssa(&called_in_loop(&source, "JSON.parse('{}')"), "f")
    };
    let text = ssa("sum += o.a.b;");
    assert_eq!([text.matches("Peek[.a]").count(), text.matches("Peek[.b]").count()], [1, 1], "{text}");
    assert_count(&text[text.rfind(": Integer):").expect("a loop header")..], "Peek", 0);
    assert_count(&ssa("sum += o.a.b; console.log(sum);"), "Peek", 0);
}

#[test]
fn a_way_round_that_avoids_an_inner_loop_need_not_call_either() {
    let source = "function f(o: any) { let sum = 0;
        for (let i = 0; i < 99; i++) { if (o.a) sum += i; else for (let j = 0; j < i; j++) console.log(j); }
        return sum; }";
    assert_count(&hot_ssa(&called_in_loop(source, "JSON.parse('{}')"), "f"), "Peek[.a]", 1);
}

#[test]
fn a_sum_of_smis_is_tested_in_32_bits() {
    let ir = |sum: &str| {
        let source = format!("function f(o: any) {{ o.c = {sum}; }}");
        definition(&emit("llvm", &called_in_loop(&source, "JSON.parse('{}')"), &[]), "f", "optimized").map(String::from)
    };
    assert_count(&ir("o.a + o.b").expect("a body"), "@llvm.sadd.with.overflow.i32", 1);
    assert_count(&ir("o.a + 2 ** 40").expect("a body"), "@llvm.sadd.with.overflow.i32", 0);
}

#[test]
fn the_result_of_a_map_starts_filled() {
    let ssa =
        |body: &str| hot_ssa(&called_in_loop(&format!("function f(a: string[]) {{ return {body}; }}"), "['a']"), "f");
    assert_count(&ssa("a.map((s) => [s])"), "IntegerOp(Min)", 1);
    assert_count(&ssa("a.map((s) => s.length)"), "IntegerOp(Min)", 0);
}

#[test]
fn a_loop_takes_entries_apart_without_arrays() {
    let ssa = |head: &str| {
        let source =
            format!("function f(m: Map<number, number>) {{ let s = 0; for (const {head} of m) s += k; return s; }}");
        hot_ssa(&called_in_loop(&source, "new Map([[i, i]])"), "f")
    };
    assert!(ssa("[k, v]").contains("IterateEntry"));
    assert_count(&ssa("[k, ...rest]"), "IterateEntry", 0);
}

#[test]
fn a_rest_parameter_that_is_passed_on_is_no_array() {
    let source =
        "const add = (a: number, b: number) => a + b; const pass = (...args: [number, number]) => add(...args);
        function f(n: number) { return pass(n, 1); }";
    let ssa = hot_ssa(&called_in_loop(source, "i"), "f");
    assert_count(&ssa, "Allocate", 0);
    assert_count(&ssa, "Runtime(", 0);
}

#[test]
fn a_symbol_in_a_constant_has_a_cache() {
    let source = "const key = Symbol(); function f(o: any) { return o[key]; }";
    assert_count(&hot_ssa(&called_in_loop(source, "JSON.parse('{}')"), "f"), "Runtime(GetProperty)", 1);
}

#[test]
fn a_listener_is_inlined_where_its_event_is_emitted() {
    let source = "import { EventEmitter } from 'node:events';
        let seen = 0; const emitter = new EventEmitter().on('item', () => { seen = Math.clz32(seen); });
        function f(n: number) { return emitter.emit('item', n); }";
    assert!(hot_ssa(&called_in_loop(source, "i"), "f").contains("CountLeadingZeros32"));
}

#[test]
fn a_light_callback_on_an_unknown_array_has_a_loop_for_each_kind_of_elements() {
    let source = "function f(items: any) { return items.some((item: unknown) => item === 0.5); }";
    let ssa = hot_ssa(&called_in_loop(source, "JSON.parse('[1]')"), "f");
    assert!(ssa.contains("OneOf([128])") && !ssa.contains("OneOf([128, 129, 130])"), "{ssa}");
}

#[test]
fn a_bounds_check_covers_the_overflow_of_its_index() {
    let checks = |body: &str| {
        let source = format!("function f(a: Int32Array, row: number, column: number) {{ {body} }}");
        hot_ssa(&called_in_loop(&source, "new Int32Array(900), i, i"), "f").matches("Checked").count()
    };
    assert_eq!(checks("return a[(row + column) * 4 + 1];"), 0);
    // A large product can be cancelled by the sum, and a store cannot be taken back.
    assert_eq!(checks("return a[row * 4 + column];"), 1);
    assert_eq!(checks("const at = row + column; a[0] = 1; return a[at];"), 1);
}

#[test]
fn a_walk_over_a_tree_fetches_ahead_but_a_search_does_not() {
    let ssa = |result: &str| {
        let source = format!(
            "const make = (n: number): any => (n === 0 ? null : {{ n, left: make(n >> 1), right: make(n >> 1) }});
            function f(node: any): number {{ return node === null ? 0 : {result}; }}"
        );
        hot_ssa(&called_in_loop(&source, "make(i)"), "f")
    };
    assert_count(&ssa("node.n + f(node.left) + f(node.right)"), "PrefetchAhead", 1);
    assert_count(&ssa("node.n % 2 ? f(node.left) : f(node.right)"), "PrefetchAhead", 0);
}

#[test]
fn only_a_very_wide_switch_is_bisected() {
    let comparisons = |count: usize| {
        let cases: String = (0..count).map(|case| format!("case {case}: console.log({case}); break;")).collect();
        emit("ops", &format!("switch (Math.random()) {{ {cases} }}"), &[]).matches("= less ").count()
    };
    assert_eq!([1024, 500].map(|count| comparisons(count) - comparisons(1)), [31, 0]);
}
