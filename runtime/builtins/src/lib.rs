//! The builtins for objects, functions, collections, control flow and the process.
//!
//! [`BASE`] is in every program. The other parts are listed in the front end's `parts.rs`.

mod array;
mod collections;
pub mod console;
mod disposable;
mod error;
mod function;
pub mod handle;
pub mod inspect;
mod internals;
mod iterator;
mod object;
mod path;
mod primitives;
mod promise;
mod proxy;
mod reflect;
pub mod timers;
mod types;

pub use self::error::ERROR;
use ingot_core::intrinsics::{
    ARRAY_PROTOTYPE, ASYNC_ITERATOR_PROTOTYPE, BOOLEAN_PROTOTYPE, FUNCTION_PROTOTYPE, GLOBAL, INTERNALS,
    ITERATOR_PROTOTYPE, MAP_PROTOTYPE, MODULES, OBJECT_PROTOTYPE, SET_PROTOTYPE, SYMBOL_PROTOTYPE,
};
use ingot_core::prelude::*;
use ingot_core::promise::{PROMISE, PROMISE_PROTOTYPE};
use ingot_core::{coroutine, error as errors, modules};

pub use self::array::{ARRAY_TO_STRING, comparator};
pub use self::inspect::argument_errors::{invalid_argument, invalid_type, out_of_range};
pub use self::primitives::registered_symbol;
pub use self::timers::set_unreferenced_timeout;

pub static BASE: Part = Part {
    extensions: &[
        (&GLOBAL, GLOBALS),
        (&GLOBAL, error::GLOBALS),
        (&OBJECT_PROTOTYPE, object::METHODS),
        (&FUNCTION_PROTOTYPE, function::METHODS),
        (&ARRAY_PROTOTYPE, array::METHODS),
        (&BOOLEAN_PROTOTYPE, primitives::BOOLEAN_METHODS),
        (&SYMBOL_PROTOTYPE, primitives::SYMBOL_METHODS),
        (&ITERATOR_PROTOTYPE, &[Builtin::method("@@dispose", 0, disposable::dispose_iterator)]),
        (&ASYNC_ITERATOR_PROTOTYPE, &[Builtin::method("@@asyncDispose", 0, disposable::dispose_async_iterator)]),
        (&PROMISE_PROTOTYPE, promise::METHODS),
        (&PROMISE, promise::FUNCTIONS),
        (&coroutine::GENERATOR_FUNCTION_PROTOTYPE, &[function::constructor_row(&function::GENERATOR_FUNCTION)]),
        (&coroutine::ASYNC_FUNCTION_PROTOTYPE, &[function::constructor_row(&function::ASYNC_FUNCTION)]),
        (
            &coroutine::ASYNC_GENERATOR_FUNCTION_PROTOTYPE,
            &[function::constructor_row(&function::ASYNC_GENERATOR_FUNCTION)],
        ),
        (&errors::ERROR_PROTOTYPE, error::METHODS),
        (&errors::TYPE_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::TYPE_ERROR)]),
        (&errors::RANGE_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::RANGE_ERROR)]),
        (&errors::REFERENCE_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::REFERENCE_ERROR)]),
        (&errors::SYNTAX_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::SYNTAX_ERROR)]),
        (&errors::URI_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::URI_ERROR)]),
        (&errors::EVAL_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::EVAL_ERROR)]),
        (&errors::AGGREGATE_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::AGGREGATE_ERROR)]),
        (&errors::SUPPRESSED_ERROR_PROTOTYPE, &[Builtin::object("constructor", &error::SUPPRESSED_ERROR)]),
    ],
};

/// What `--expose-home-object` adds.
pub static HOME_OBJECT: Part = Part {
    extensions: &[
        (&primitives::SYMBOL, primitives::HOME_OBJECT_SYMBOL),
        (
            &FUNCTION_PROTOTYPE,
            &[Builtin::getter("@@homeObject", |_, this, _| {
                Ok(ingot_core::function::home_object(this).unwrap_or(Value::UNDEFINED))
            })],
        ),
    ],
};

static GLOBALS: &[Builtin] = &[
    Builtin::object("Object", &object::OBJECT),
    Builtin::object("Function", &function::FUNCTION),
    Builtin::object("Array", &array::ARRAY),
    Builtin::object("Boolean", &primitives::BOOLEAN),
    Builtin::object("Symbol", &primitives::SYMBOL),
    Builtin::object("Promise", &PROMISE),
    Builtin::object("console", &console::CONSOLE),
    Builtin::object("global", &GLOBAL).enumerable(),
];

/// Declares optional parts under the symbols that the front end's `parts.rs` gives them.
macro_rules! parts {
    ($($name:ident = $symbol:literal: $extensions:expr;)*) => {$(
        #[unsafe(export_name = $symbol)]
        static $name: Part = Part { extensions: &$extensions };
    )*};
}
parts! {
    COLLECTIONS = "ingot_part_collections": [
        (&GLOBAL, &[Builtin::object("Map", &collections::MAP), Builtin::object("Set", &collections::SET)]),
        (&MAP_PROTOTYPE, collections::MAP_METHODS),
        (&SET_PROTOTYPE, collections::SET_METHODS),
        (&ingot_core::collection::MAP_ITERATOR_PROTOTYPE, collections::MAP_ITERATOR_METHODS),
        (&ingot_core::collection::SET_ITERATOR_PROTOTYPE, collections::SET_ITERATOR_METHODS),
    ];
    ITERATOR_HELPERS = "ingot_part_iterator": [
        (&GLOBAL, &[Builtin::object("Iterator", &iterator::ITERATOR)]),
        (&ITERATOR_PROTOTYPE, iterator::METHODS),
    ];
    DISPOSABLE_STACKS = "ingot_part_disposable": [(&GLOBAL, &[
        Builtin::object("DisposableStack", &disposable::STACK),
        Builtin::object("AsyncDisposableStack", &disposable::ASYNC_STACK),
    ])];
    WEAK = "ingot_part_weak": [(&GLOBAL, collections::weak::GLOBALS)];
    PATH = "ingot_part_path": [(&MODULES, &[Builtin::object("ingot:path", &path::PATH)])];
    LIBRARY = "ingot_part_library": [(&MODULES, &[Builtin::object("ingot:library", &modules::library::EXPORTS)])];
    INSPECT = "ingot_part_inspect": [(&MODULES, &[Builtin::object("ingot:inspect", &inspect::MODULE)])];
    TYPES = "ingot_part_types": [(&MODULES, &[Builtin::object("ingot:types", &types::MODULE)])];
    CONSOLE = "ingot_part_console": [(&MODULES, &[Builtin::object("ingot:console", &console::instance::MODULE)])];
    COMMONJS = "ingot_part_commonjs": [(&MODULES, &[Builtin::object("ingot:commonjs", &modules::library::COMMONJS)])];
    PROMISE_COMBINATORS = "ingot_part_promise": [(&PROMISE, promise::COMBINATORS)];
    FROM_ASYNC = "ingot_part_from_async": [(&array::ARRAY, &[Builtin::method("fromAsync", 1, array::from_async)])];
    REFLECT = "ingot_part_reflect": [(&GLOBAL, &[Builtin::object("Reflect", &reflect::REFLECT)])];
    PROXY = "ingot_part_proxy": [(&GLOBAL, &[Builtin::object("Proxy", &proxy::PROXY)])];
    TIMERS = "ingot_part_timers": [(&GLOBAL, timers::GLOBALS)];
    INTERNALS_MODULE = "ingot_part_internals": [(&INTERNALS, internals::FUNCTIONS)];
}

/// The text that reports an uncaught exception.
pub fn describe_uncaught(cx: &mut Context, exception: Value) -> String {
    if let Some(text) = exception.as_string() {
        return text.to_string();
    }
    let text = inspect::inspect(cx, exception, inspect::Options { depth: 5, ..inspect::Options::default() });
    cx.settle(text).unwrap_or_else(|_| describe(exception).to_string())
}

/// The object, or the `TypeError` that `function` was called on something else.
fn require_object(cx: &mut Context, value: Value, function: &str) -> JsResult<JsObject> {
    value.as_object().map_or_else(|| cx.type_error(format_args!("{function} called on non-object")), Ok)
}

/// The callback of one of Node's functions.
pub fn require_callback(cx: &mut Context, value: Value) -> JsResult {
    if value.is_callable() { Ok(value) } else { invalid_argument(cx, "callback", "function", value) }
}

/// Arguments to keep for `ingot_core::jobs::call_back`.
pub fn save_arguments(cx: &mut Context, arguments: &[Value]) -> Value {
    if arguments.is_empty() { Value::UNDEFINED } else { JsArray::from_values(cx, arguments).into() }
}
