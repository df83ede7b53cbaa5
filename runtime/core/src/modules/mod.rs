//! The files of a program at run time: ES modules, CommonJS, and how one finds another.
//!
//! The compiler has bound every import to a slot. What is left is the order of evaluation where that
//! depends on `await`, `import()` or `require()`. `main` describes the files to the registry only then.

pub mod builtin;
pub mod commonjs;
pub mod dynamic;
pub mod evaluate;
pub mod files;
pub mod library;
pub mod namespace;
pub mod scripts;
mod specifier;

use hashbrown::{HashMap, HashSet};

use self::evaluate::Evaluation;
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
    /// For each built-in module that has not been loaded yet, the exports that it may lack.
    missing_exports: HashMap<String, String>,
}

#[derive(Default)]
struct Record {
    /// Absolute, or the specifier of a built-in module.
    path: String,
    /// What evaluating it as an ES module calls.
    body: Option<Persistent>,
    is_async: bool,
    /// The function that wraps a CommonJS file.
    commonjs: Option<Persistent>,
    runs_once: bool,
    /// If it runs once and has started: its `module`, or what it threw.
    only_run: Option<Result<Persistent, Persistent>>,
    namespace_slot: Option<usize>,
    imports: Vec<usize>,
    /// What the compiler resolved, for `import()` and for `require()`.
    specifiers: [HashMap<String, usize>; 2],
    failure: Option<Failure>,
    meta: Option<Persistent>,
    evaluation: Evaluation,
}

/// Why a file could not be compiled.
#[derive(Clone)]
struct Failure {
    message: String,
    code: Option<String>,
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

pub fn define_single_run(cx: &mut Context, module: Value) -> Value {
    record(cx, index(module)).runs_once = true;
    Value::UNDEFINED
}

pub fn define_module_error(cx: &mut Context, module: Value, message: Value, code: Value) -> Value {
    record(cx, index(module)).failure = Some(Failure { message: text(message), code: code.defined().map(text) });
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

/// The path that the entry has for itself, if the program can ask for that.
pub fn entry_path(cx: &Context) -> Option<&str> {
    Some(&cx.modules.records[cx.modules.entry?].path)
}

fn string_argument(cx: &mut Context, value: Value, name: &str) -> JsResult<String> {
    if let Some(text) = value.as_string() {
        return Ok(text.to_string());
    }
    let shown = describe(value);
    let received = if value.is_nullish() { shown.to_string() } else { format!("type {} ({shown})", value.type_of()) };
    let message = format_args!("The \"{name}\" argument must be of type string. Received {received}");
    cx.coded_error(&crate::error::TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_TYPE", message)
}

/// `promise.then(...)`, without looking anything up.
fn then(cx: &mut Context, promise: Gc<Promise>, on_fulfilled: Value, on_rejected: Value) -> Gc<Promise> {
    let derived = Promise::new(cx);
    promise::perform_then(cx, promise, on_fulfilled, on_rejected, Some(derived.into()));
    derived
}

/// `module` and all that it imports, directly or not.
fn static_closure(cx: &mut Context, module: usize) -> Vec<usize> {
    let (mut found, mut seen) = (vec![module], HashSet::<_>::from([module]));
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
        if let Some(Failure { message, code }) = record(cx, module).failure.clone() {
            return match code {
                Some(code) => cx.coded_error(&crate::error::ERROR_PROTOTYPE, &code, message),
                None => cx.syntax_error(message),
            };
        }
    }
    Ok(())
}

/// The namespace of a module that has been evaluated, if the compiler foresaw a use for it.
fn namespace_of(cx: &mut Context, module: usize) -> Option<Value> {
    record(cx, module).namespace_slot.map(|slot| cx.slots()[slot].get())
}
