//! The module `ingot:internals`, with which tests look at the engine.

use ingot_core::heap::Collection;
use ingot_core::modules::builtin;
use ingot_core::prelude::*;
use ingot_core::{error, output};

pub static FUNCTIONS: &[Builtin] = &[
    Builtin::method("collect", 0, collect).enumerable(),
    Builtin::method("debugPrint", 1, debug_print).enumerable(),
    Builtin::method("haveSameShape", 2, have_same_shape).enumerable(),
    Builtin::method("isSmi", 1, |_, _, args| Ok(args.get(0).is_smi().into())).enumerable(),
    Builtin::method("isUnimplemented", 1, |_, _, args| Ok(builtin::is_unimplemented(args.get(0)).into())).enumerable(),
    Builtin::method("verifyHeap", 0, verify_heap).enumerable(),
];

/// A major collection, or a minor one for `collect("minor")`.
fn collect(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let minor = args.get(0).as_string().is_some_and(|kind| kind.is("minor"));
    cx.collect(if minor { Collection::Minor } else { Collection::Major });
    Ok(Value::UNDEFINED)
}

/// Writes to standard error, since the text has addresses in it. Returns its argument.
fn debug_print(cx: &mut Context, _: Value, args: Args) -> JsResult {
    output::write_stderr(format!("{}\n", cx.heap().describe(args.get(0)).trim_end()).as_bytes());
    Ok(args.get(0))
}

fn have_same_shape(cx: &mut Context, _: Value, args: Args) -> JsResult {
    match (args.get(0).as_object(), args.get(1).as_object()) {
        (Some(a), Some(b)) => Ok((a.shape_id() == b.shape_id()).into()),
        _ => cx.type_error("haveSameShape takes two objects"),
    }
}

/// Returns `true`, or throws what is wrong.
fn verify_heap(cx: &mut Context, _: Value, _: Args) -> JsResult {
    cx.heap().verify(cx).map(|()| Value::TRUE).map_err(|problem| cx.throw_new(&error::ERROR_PROTOTYPE, &problem))
}
