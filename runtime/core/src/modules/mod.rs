//! The files of a program at run time: ES modules, CommonJS, and how one finds another.
//!
//! The compiler has bound every import to a slot. What is left is the order of evaluation where that
//! depends on `await`, `import()` or `require()`. `main` describes the files to the registry only then.

pub mod commonjs;
pub mod dynamic;
pub mod evaluate;
pub mod library;
pub mod namespace;
mod specifier;

use std::collections::HashMap;

use self::evaluate::Evaluation;
use crate::intrinsics::MODULES;
use crate::prelude::*;
use crate::promise::{self, Promise};

#[derive(Default)]
pub(crate) struct Registry {
    /// By the compiler's numbers, of which a program may use only some.
    records: Vec<Record>,
    by_path: HashMap<String, usize>,
    /// How many modules have started to wait, which orders them when they go on.
    waiting: u32,
    /// The file that the program started with.
    entry: Option<usize>,
    /// Its `module`, if it is CommonJS.
    main: Option<Persistent>,
}

#[derive(Default)]
struct Record {
    /// Absolute, or the specifier of a built-in module.
    path: String,
    /// What evaluating it as an ES module calls.
    body: Option<Persistent>,
    is_async: bool,
    /// The function that wraps a CommonJS file, or the text of a JSON one.
    commonjs: Option<Persistent>,
    namespace_slot: Option<usize>,
    imports: Vec<usize>,
    /// What the compiler resolved, for `import()` and for `require()`.
    specifiers: [HashMap<String, usize>; 2],
    failure: Option<Failure>,
    meta: Option<Persistent>,
    evaluation: Evaluation,
}

/// Why a file could not be compiled.
struct Failure {
    message: String,
    misses_import: bool,
}

fn index(value: Value) -> usize {
    value.as_integer().expect("the compiler passes a number") as usize
}

fn text(value: Value) -> String {
    value.as_string().expect("the compiler passes a string").to_string()
}

fn record(cx: &mut Context, module: usize) -> &mut Record {
    let records = &mut cx.modules.records;
    if module >= records.len() {
        records.resize_with(module + 1, Record::default);
    }
    &mut records[module]
}

pub fn define_module(
    cx: &mut Context,
    module: Value,
    path: Value,
    body: Value,
    commonjs: Value,
    namespace: Value,
    imports: &[Value],
) -> Value {
    cx.modules.by_path.insert(text(path), index(module));
    let info = crate::function::info_of(body);
    *record(cx, index(module)) = Record {
        path: text(path),
        body: body.defined().map(Persistent::new),
        is_async: info.is_some_and(|info| info.signature.kind.is_coroutine()),
        commonjs: commonjs.defined().map(Persistent::new),
        namespace_slot: namespace.defined().map(index),
        imports: imports.iter().copied().map(index).collect(),
        ..Record::default()
    };
    Value::UNDEFINED
}

pub fn define_module_error(cx: &mut Context, module: Value, message: Value, misses_import: Value) -> Value {
    record(cx, index(module)).failure =
        Some(Failure { message: text(message), misses_import: misses_import.to_boolean() });
    Value::UNDEFINED
}

pub fn define_specifier(cx: &mut Context, module: Value, specifier: Value, is_require: Value, target: Value) -> Value {
    record(cx, index(module)).specifiers[usize::from(is_require.to_boolean())].insert(text(specifier), index(target));
    Value::UNDEFINED
}

pub fn start_classic_entry(cx: &mut Context) -> Value {
    cx.process.main_is_job = false;
    Value::UNDEFINED
}

/// A built-in module that the executable holds.
enum BuiltinModule {
    Native(Value),
    /// The default export of this file.
    Library(String),
}

fn find_builtin(cx: &mut Context, specifier: &str) -> Option<BuiltinModule> {
    let name = if specifier.contains(':') { specifier.to_owned() } else { format!("node:{specifier}") };
    library::file_of_module(cx, &name).map(BuiltinModule::Library).or_else(|| {
        let key = PropertyKey::from_text(cx, &name);
        MODULES.get(cx).peek(cx, key).map(BuiltinModule::Native)
    })
}

fn require_builtin(cx: &mut Context, specifier: &str) -> JsResult {
    match find_builtin(cx, specifier) {
        Some(BuiltinModule::Native(exports)) => Ok(exports),
        Some(BuiltinModule::Library(file)) => library::export(cx, &file, "default"),
        None => cx.coded_error(
            &crate::error::ERROR_PROTOTYPE,
            "ERR_UNKNOWN_BUILTIN_MODULE",
            format_args!("No such built-in module: {specifier}"),
        ),
    }
}

pub fn builtin_module(cx: &mut Context, specifier: Value) -> JsResult {
    require_builtin(cx, &text(specifier))
}

pub fn check_builtin_export(cx: &mut Context, exports: Value, name: Value, specifier: Value) -> JsResult {
    let (object, key) = (exports.to_object(cx)?, name.to_property_key(cx)?);
    if !object.has_property(cx, key)? {
        return cx.syntax_error(format_args!(
            "The requested module '{}' does not provide an export named '{key}'",
            text(specifier)
        ));
    }
    Ok(Value::UNDEFINED)
}

/// `promise.then(...)`, without looking anything up.
fn then(cx: &mut Context, promise: Gc<Promise>, on_fulfilled: Value, on_rejected: Value) -> Gc<Promise> {
    let derived = Promise::new(cx);
    promise::perform_then(cx, promise, on_fulfilled, on_rejected, Some(derived.into()));
    derived
}

/// `module` and all that it imports, directly or not.
fn static_closure(cx: &mut Context, module: usize) -> Vec<usize> {
    let (mut found, mut seen) = (vec![module], std::collections::HashSet::from([module]));
    let mut next = 0;
    while let Some(&module) = found.get(next) {
        found.extend(record(cx, module).imports.iter().filter(|&&import| seen.insert(import)));
        next += 1;
    }
    found
}

/// Throws what linking `module` would have thrown.
fn check_linked(cx: &mut Context, module: usize) -> JsResult<()> {
    for module in static_closure(cx, module) {
        if let Some(Failure { message, misses_import }) = &record(cx, module).failure {
            let message = message.clone();
            return match misses_import {
                true => cx.coded_error(&crate::error::ERROR_PROTOTYPE, "ERR_MODULE_NOT_FOUND", message),
                false => cx.syntax_error(message),
            };
        }
    }
    Ok(())
}

/// The namespace of a module that has been evaluated, if the compiler foresaw a use for it.
fn namespace_of(cx: &mut Context, module: usize) -> Option<Value> {
    record(cx, module).namespace_slot.map(|slot| cx.slots()[slot].get())
}
