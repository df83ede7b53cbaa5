//! `Boolean` and `Symbol`.

use ingot_core::intrinsics::{BOOLEAN_PROTOTYPE, SYMBOL_PROTOTYPE};
use ingot_core::prelude::*;
use ingot_core::wrapper;

pub static BOOLEAN: Intrinsic = Intrinsic::constructor("Boolean", 1, construct_boolean, &BOOLEAN_PROTOTYPE, &[]);

pub static BOOLEAN_METHODS: &[Builtin] = &[
    Builtin::object("constructor", &BOOLEAN),
    Builtin::method("toString", 0, |cx, this, _| this_boolean(cx, this, "toString")?.to_string(cx).map(Value::from)),
    Builtin::method("valueOf", 0, |cx, this, _| this_boolean(cx, this, "valueOf")),
];

/// ECMA-262 `sec-boolean-constructor-boolean-value`
fn construct_boolean(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let value = args.get(0).to_boolean().into();
    let Some(new_target) = args.new_target().defined() else { return Ok(value) };
    let prototype = BOOLEAN_PROTOTYPE.for_new_target(cx, new_target)?;
    Ok(wrapper::wrap_with_prototype(cx, value, prototype).into())
}

fn this_boolean(cx: &mut Context, this: Value, method: &str) -> JsResult {
    match wrapper::unwrap(this).as_boolean() {
        Some(value) => Ok(value.into()),
        None => cx.type_error(format_args!("Boolean.prototype.{method} requires that 'this' be a Boolean")),
    }
}

macro_rules! symbol_constructor {
    ($($name:ident)*) => {
        pub static SYMBOL: Intrinsic = Intrinsic::constructor("Symbol", 0, call_symbol, &SYMBOL_PROTOTYPE, &[
            Builtin::method("for", 1, symbol_for),
            Builtin::method("keyFor", 1, key_for),
            Builtin::computed("match", |_| key!(Symbol.match).as_stored()).with(Attributes::empty()),
            $(Builtin::computed(stringify!($name), |_| key!(Symbol.$name).as_stored()).with(Attributes::empty()),)*
        ]);
    };
}
symbol_constructor! {
    asyncIterator hasInstance isConcatSpreadable iterator matchAll replace search species split toPrimitive
    toStringTag unscopables dispose asyncDispose
}

pub static SYMBOL_METHODS: &[Builtin] = &[
    Builtin::object("constructor", &SYMBOL),
    Builtin::method("toString", 0, |cx, this, _| {
        let description = this_symbol(cx, this, "toString")?.description().unwrap_or_else(JsString::empty);
        string!("Symbol(").concat(cx, description)?.concat(cx, string!(")")).map(Value::from)
    }),
    Builtin::method("valueOf", 0, |cx, this, _| this_symbol(cx, this, "valueOf").map(Value::from)),
    Builtin::getter("description", |cx, this, _| {
        Ok(this_symbol(cx, this, "description")?.description().map_or(Value::UNDEFINED, Value::from))
    }),
    Builtin::tag("Symbol"),
    Builtin::method("@@toPrimitive", 1, |cx, this, _| this_symbol(cx, this, "[Symbol.toPrimitive]").map(Value::from))
        .with(Attributes::CONFIGURABLE),
];

pub static HOME_OBJECT_SYMBOL: &[Builtin] =
    &[Builtin::computed("homeObject", |_| key!(Symbol.homeObject).as_stored()).with(Attributes::empty())];

/// The symbols of `Symbol.for`, under their keys.
static REGISTRY: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

/// ECMA-262 `sec-symbol-description`
fn call_symbol(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if !args.new_target().is_undefined() {
        return cx.type_error("Symbol is not a constructor");
    }
    let description = args.get(0).defined().map(|description| description.to_string(cx)).transpose()?;
    Ok(JsSymbol::new(cx, description).into())
}

/// The symbol that `Symbol.for(text)` gives.
pub fn registered_symbol(cx: &mut Context, text: JsString) -> JsSymbol {
    let (registry, key) = (REGISTRY.get(cx), PropertyKey::from_string(cx, text));
    registry.peek(cx, key).and_then(Value::as_symbol).unwrap_or_else(|| {
        let symbol = JsSymbol::new_registered(cx, text);
        registry.put(cx, key, symbol.into(), Attributes::DEFAULT);
        symbol
    })
}

fn symbol_for(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let text = args.get(0).to_string(cx)?;
    Ok(registered_symbol(cx, text).into())
}

/// ECMA-262 `sec-symbol.keyfor`
fn key_for(cx: &mut Context, _: Value, args: Args) -> JsResult {
    match args.get(0).as_symbol() {
        Some(symbol) => {
            Ok(symbol.description().filter(|_| symbol.is_registered()).map_or(Value::UNDEFINED, Value::from))
        }
        None => cx.type_error(format_args!("{} is not a symbol", describe(args.get(0)))),
    }
}

fn this_symbol(cx: &mut Context, this: Value, method: &str) -> JsResult<JsSymbol> {
    let symbol = wrapper::unwrap(this).as_symbol();
    symbol.map_or_else(|| cx.type_error(format_args!("Symbol.prototype.{method} requires that 'this' be a Symbol")), Ok)
}
