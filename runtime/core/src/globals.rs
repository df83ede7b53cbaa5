//! The global scope: the global object, and the `let`, `const` and classes of scripts in front of it.

use ingot_abi::operations::GlobalDeclaration;

use crate::intrinsics::GLOBAL;
use crate::prelude::*;

cell_type! {
    /// A lexical declaration of a script. Its value is the hole until it is initialised.
    struct Lexical { value: Value, is_constant: Value }
}

/// Has a [`Lexical`] under each such name.
static LEXICALS: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

#[inline]
fn lexical(cx: &mut Context, key: PropertyKey) -> Option<Gc<Lexical>> {
    if cx.has_global_lexicals { Lexical::from_value(LEXICALS.get(cx).peek(cx, key)?) } else { None }
}

/// Whether a lexical declaration hides the global object's property of that name.
#[inline]
pub(crate) fn is_lexical(cx: &mut Context, key: PropertyKey) -> bool {
    lexical(cx, key).is_some()
}

fn initialized(cx: &mut Context, binding: Gc<Lexical>, key: PropertyKey) -> JsResult {
    match binding.value() {
        Value::HOLE => cx.reference_error(format_args!("Cannot access '{key}' before initialization")),
        value => Ok(value),
    }
}

/// A missing global is `undefined` if `optional`, and a `ReferenceError` otherwise.
pub fn get(cx: &mut Context, key: PropertyKey, optional: bool) -> JsResult {
    if let Some(binding) = lexical(cx, key) {
        return initialized(cx, binding, key);
    }
    let global = GLOBAL.get(cx);
    if !optional && !global.has_property(cx, key)? {
        return not_defined(cx, key);
    }
    global.get(cx, key)
}

fn not_defined<T>(cx: &mut Context, key: PropertyKey) -> JsResult<T> {
    cx.reference_error(format_args!("{key} is not defined"))
}

pub fn set_global(cx: &mut Context, name: Value, value: Value, strict: Value) -> JsResult<()> {
    let (global, key, strict) = (GLOBAL.get(cx), PropertyKey::from_stored(name), strict == Value::TRUE);
    if let Some(binding) = lexical(cx, key) {
        initialized(cx, binding, key)?;
        if binding.is_constant().to_boolean() {
            return cx.type_error("Assignment to constant variable.");
        }
        binding.set_value(value);
        return Ok(());
    }
    if strict && !global.has_property(cx, key)? {
        return not_defined(cx, key);
    }
    crate::cache::set(cx, global.into(), key, value, strict)
}

pub fn delete_global(cx: &mut Context, name: Value) -> JsResult {
    let key = PropertyKey::from_stored(name);
    Ok((!is_lexical(cx, key) && GLOBAL.get(cx).delete(cx, key)?).into())
}

fn declaration(kind: Value) -> GlobalDeclaration {
    GlobalDeclaration::ALL[kind.as_integer().expect("the compiler passes a number") as usize]
}

/// The checks of ECMA-262 `sec-globaldeclarationinstantiation`.
pub fn check_global_declaration(cx: &mut Context, name: Value, kind: Value) -> JsResult {
    let (global, key, kind) = (GLOBAL.get(cx), name.to_property_key(cx)?, declaration(kind));
    if kind == GlobalDeclaration::BlockFunction {
        return Ok(Value::UNDEFINED);
    }
    let existing = global.get_own_property(cx, key)?;
    let is_fixed = existing.is_some_and(|property| !property.is_configurable());
    let is_lexical_kind = matches!(kind, GlobalDeclaration::Let | GlobalDeclaration::Const);
    if is_lexical(cx, key) || is_lexical_kind && is_fixed {
        return cx.syntax_error(format_args!("Identifier '{key}' has already been declared"));
    }
    match existing {
        None if !is_lexical_kind && !global.is_extensible(cx)? => {
            cx.type_error(format_args!("Cannot add property {key}, object is not extensible"))
        }
        Some(property)
            if kind == GlobalDeclaration::Function
                && is_fixed
                && !(property.value().is_some() && property.is_writable() && property.is_enumerable()) =>
        {
            cx.type_error(format_args!("Cannot redefine property: {key}"))
        }
        _ => Ok(Value::UNDEFINED),
    }
}

pub fn declare_global(cx: &mut Context, name: Value, kind: Value, value: Value, deletable: Value) -> JsResult {
    let (global, key) = (GLOBAL.get(cx), name.to_property_key(cx)?);
    let attributes =
        if deletable.to_boolean() { Attributes::DEFAULT } else { Attributes::WRITABLE | Attributes::ENUMERABLE };
    match declaration(kind) {
        kind @ (GlobalDeclaration::Let | GlobalDeclaration::Const) => {
            let binding = Lexical::create(cx, Value::HOLE, (kind == GlobalDeclaration::Const).into());
            LEXICALS.get(cx).put(cx, key, binding.into(), Attributes::DEFAULT);
            cx.has_global_lexicals = true;
            cx.caches.invalidate();
        }
        _ if is_lexical(cx, key) => {}
        GlobalDeclaration::Function => {
            let is_replaceable = global.get_own_property(cx, key)?.is_none_or(Property::is_configurable);
            let descriptor =
                if is_replaceable { Descriptor::data(value, attributes) } else { Descriptor::value(value) };
            global.define_property_or_throw(cx, key, descriptor)?;
        }
        GlobalDeclaration::Variable | GlobalDeclaration::BlockFunction => {
            if !global.has_own_property(cx, key)? {
                global.define_own_property(cx, key, Descriptor::data(value, attributes))?;
            }
        }
        GlobalDeclaration::BlockFunctionValue => _ = global.set_for(cx, key, value, global.into())?,
    }
    Ok(Value::UNDEFINED)
}

pub fn initialize_global(cx: &mut Context, name: Value, value: Value) -> Value {
    lexical(cx, PropertyKey::from_stored(name)).expect("the script has declared the name").set_value(value);
    Value::UNDEFINED
}
