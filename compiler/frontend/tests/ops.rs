//! What the front end promises the optimizer about its ops, and the user about errors.

use ingot_frontend::{Batch, Diagnostic, Entry, InputType, Options, compile_many};
use ingot_ir::ops::{Program, verify};
use ingot_lowering::EVAL_MARKER;

fn batch(name: &str, text: &str, input_type: Option<InputType>, options: &Options) -> Batch {
    let entry = Entry { path: name.into(), text: Some(text.into()), input_type };
    compile_many(&[vec![entry]], options)
}

fn lower(text: &str, input_type: InputType) -> Program {
    let Batch { output, failures } = batch("test.ts", text, Some(input_type), &Options::default());
    assert!(failures[0].is_empty(), "{}", failures[0][0]);
    verify(&output.program).unwrap();
    output.program
}

/// How often `needle` occurs in the printed ops of a module.
fn count(text: &str, needle: &str) -> usize {
    lower(text, InputType::Module).to_string().matches(needle).count()
}

fn error(text: &str) -> Diagnostic {
    batch("test.mjs", text, Some(InputType::Module), &Options::default()).failures.remove(0).remove(0)
}

#[test]
fn a_closure_copies_what_never_changes() {
    assert_eq!(
        count("export function f(a) { const b = a; return g(); function g() { return a + b; } }", "new_binding"),
        0
    );
    assert_eq!(count("export function f(use) { for (let i = 0; i < 9; i++) use(() => i); }", "new_binding"), 0);
    assert_eq!(count("export function f() { function g(n) { return g(n); } return g; }", "new_binding"), 0);
}

#[test]
fn a_closure_shares_what_may_change() {
    assert_eq!(count("export function f(a) { return () => a++; }", "new_binding"), 1);
    assert_eq!(count("export function f() { const g = () => b; const b = 1; return g; }", "new_binding"), 1);
}

#[test]
fn only_a_use_that_may_come_early_is_checked() {
    assert_eq!(count("const limit = 1; function f() { return limit; } f();", "check_initialized"), 0);
    assert_eq!(count("export function f() { return limit; } const limit = 1;", "check_initialized"), 0);
    assert_eq!(count("f(); const limit = 1; function f() { return limit; }", "check_initialized"), 1);
}

#[test]
fn a_slot_is_constant_unless_it_is_assigned() {
    for input_type in [InputType::Module, InputType::CommonJs] {
        let program = lower("const fixed = 1; let moving = 1; use(() => (moving += fixed));", input_type);
        let slots: Vec<_> =
            program.slots.values().map(|slot| (program.strings.lossy(slot.name), slot.constant)).collect();
        assert_eq!(slots, [("fixed".into(), true), ("moving".into(), false)]);
    }
    assert!(lower("while (more()) { const each = 1; use(() => each); }", InputType::Module).slots.is_empty());
}

#[test]
fn a_private_name_is_static_if_its_class_is_evaluated_once() {
    assert_eq!(count("class A { #a; }", "new_private_name"), 0);
    assert_eq!(count("export const make = () => class { #a; };", "new_private_name"), 1);
}

#[test]
fn only_a_method_that_uses_super_has_a_home_object() {
    let homes = |expose_home_object| {
        let options = Options { expose_home_object, ..Options::default() };
        let program =
            batch("test.mjs", "use({ a() {}, b() { super.b; } });", Some(InputType::Module), &options).output.program;
        program.functions.values().filter(|function| function.home_capture.is_some()).count()
    };
    assert_eq!((homes(false), homes(true)), (1, 2));
}

#[test]
fn annotations_follow_aliases_and_casts() {
    let text = "type Row = number[]; export function f(row: Row, other: unknown) { return other as string; }";
    assert_eq!((count(text, "annotate[Array]"), count(text, "annotate[String]")), (1, 1));
}

#[test]
fn only_a_program_that_loads_at_run_time_has_a_registry() {
    assert_eq!(count("export const a = 1;", "define_module"), 0);
    assert_eq!(count("await 1;", "define_module"), 1);
}

#[test]
fn only_a_program_that_can_reach_eval_links_it() {
    let links = |text| lower(text, InputType::Module).strings.find(EVAL_MARKER).is_some();
    assert!(links("eval(text)") && links("new Function(text)") && links("(async () => {}).constructor"));
    assert!(!links("f instanceof Function; Function.prototype.call; new this.constructor(1); globalThis[name]"));
}

#[test]
fn a_prelude_names_runtime_operations() {
    let prelude = Some("function first(list: any[], f: any) { return $call(f, list, $to_object(list[0])); }");
    let output = batch("test.mjs", "", None, &Options { prelude, ..Options::default() }).output;
    assert_eq!(output.prelude.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>(), ["first"]);
    let ops = output.program.to_string();
    assert!(ops.contains("to_object") && !ops.contains("get_global[$"));
}

#[test]
fn an_error_points_at_its_cause() {
    for (text, cause, message) in [
        ("let a; { var a; }", 13..14, "Identifier 'a' has already been declared"),
        ("class A { m() { this.#b; } }", 21..23, "Private field '#b' must be declared in an enclosing class"),
        ("import './absent.js';", 7..20, "Cannot find module './absent.js'"),
    ] {
        let error = error(text);
        assert_eq!((error.span, error.message.as_str()), (cause, message));
    }
}

#[test]
fn deep_input_does_not_overflow_the_stack() {
    lower(&format!("use({}1)", "a + ".repeat(30_000)), InputType::Module);
    assert_eq!(error(&format!("{}a", "!".repeat(120_000))).message, "The code is nested too deeply");
}
