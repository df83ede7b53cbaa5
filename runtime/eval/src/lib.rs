//! `eval` and the `Function` constructors: their text is lowered by the compiler's own front end, and the
//! ops are interpreted over an ordinary frame with the runtime operations that compiled code calls.
//!
//! Closures point at their code without keeping count, so code is never freed. A text that is evaluated
//! again in the same surroundings reuses its code instead.

mod code;
mod instruction;
mod interpreter;
mod operations;
mod translate;

use std::cell::RefCell;
use std::fmt::Write;

use foldhash::HashMap;
use ingot_core::eval::EVALUATOR;
use ingot_core::intrinsics::INTERNALS;
use ingot_core::prelude::*;
use ingot_lowering::dynamic::Text;

use self::code::Code;

#[unsafe(export_name = "ingot_part_eval")]
pub static PART: Part = Part {
    extensions: &[
        (
            &EVALUATOR,
            &[
                Builtin::method("indirect", 1, |cx, _, args| run(cx, Text::Indirect(text(args.get(0))), &[])),
                Builtin::method("direct", 3, direct),
                Builtin::method("createFunction", 3, create_function),
            ],
        ),
        (&INTERNALS, &[Builtin::method("evalScript", 1, eval_script).enumerable()]),
    ],
};

thread_local! {
    static COMPILED: RefCell<HashMap<Text, &'static Code>> = RefCell::default();
}

fn direct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let module = args.get(2).to_uint32(cx)?;
    run(cx, Text::Direct { text: text(args.get(0)), environment: text(args.get(1)), module }, args.from(3))
}

fn create_function(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let [keyword, parameters, body] = [0, 1, 2].map(|index| text(args.get(index)));
    run(cx, Text::Function { keyword, parameters, body }, &[])
}

/// Runs a classic script in the global scope.
fn eval_script(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let script = args.get(0).to_string(cx)?;
    run(cx, Text::Script(text(script.into())), &[])
}

/// A string as source text. A lone surrogate becomes an escape, which means the same in a literal.
fn text(value: Value) -> String {
    let units = value.as_string().expect("the core passes strings").units();
    char::decode_utf16(units.iter()).fold(String::with_capacity(units.len()), |mut text, unit| {
        match unit {
            Ok(character) => text.push(character),
            Err(lone) => {
                // After a backslash, the surrogate was escaped already.
                if text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
                    text.pop();
                }
                _ = write!(text, "\\u{:04X}", lone.unpaired_surrogate());
            }
        }
        text
    })
}

/// `cells` are those of all the variables that a direct `eval` can see.
fn run(cx: &mut Context, text: Text, cells: &[Value]) -> JsResult {
    let code = match COMPILED.with_borrow(|compiled| compiled.get(&text).copied()) {
        Some(code) => code,
        None => {
            let compiled = text.compile(cx.program().expose_home_object).or_else(|message| {
                if message == ingot_lowering::TOO_DEEP { cx.stack_overflow() } else { cx.syntax_error(message) }
            })?;
            let code = Code::load(cx, compiled, interpreter::interpret);
            if code.is_reusable() {
                COMPILED.with_borrow_mut(|compiled| compiled.insert(text, code));
            }
            code
        }
    };
    code.body(cx, cells).call(cx, Value::UNDEFINED, &[])
}
