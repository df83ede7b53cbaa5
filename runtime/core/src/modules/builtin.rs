//! The `node:` and `ingot:` modules, and the exports that stand in for those that ingot lacks.

use super::{library, text};
use crate::error::ERROR_PROTOTYPE;
use crate::intrinsics::MODULES;
use crate::prelude::*;

static UNIMPLEMENTED: NativeCode = NativeCode::new("", 0, |cx, _, args| {
    let message = format_args!("{} is not implemented in ingot", text(args.capture(0)));
    cx.coded_error(&ERROR_PROTOTYPE, "ERR_NOT_IMPLEMENTED", message)
})
.constructor();

/// A function that can be extended and tested with `instanceof`, and that throws when it is called.
pub(super) fn unimplemented(cx: &mut Context, feature: &str) -> JsObject {
    let name = feature.rsplit(['.', ':']).next().unwrap_or(feature);
    let [feature, name] = [feature, name].map(|text| JsString::new(cx, text).into());
    let (function, prototype) = (UNIMPLEMENTED.instantiate(cx, &[feature]), JsObject::new(cx));
    function.put(cx, key!("name"), name, Attributes::CONFIGURABLE);
    function.put(cx, key!("prototype"), prototype.into(), Attributes::WRITABLE);
    function
}

pub fn is_unimplemented(value: Value) -> bool {
    UNIMPLEMENTED.is(value)
}

pub fn define_missing_exports(cx: &mut Context, specifier: Value, names: Value) -> Value {
    cx.modules.missing_exports.insert(text(specifier), text(names));
    Value::UNDEFINED
}

pub(super) fn with_scheme(specifier: &str) -> String {
    if specifier.contains(':') { specifier.to_owned() } else { format!("node:{specifier}") }
}

/// Whether the executable holds a built-in module of that name.
pub(super) fn exists(cx: &mut Context, specifier: &str) -> bool {
    // These are packages unless they are asked for with the scheme.
    if specifier.starts_with(['.', '/']) || ["ffi", "sea", "sqlite", "test", "test/reporters"].contains(&specifier) {
        return false;
    }
    let name = with_scheme(specifier);
    let key = PropertyKey::from_text(cx, &name);
    library::file_of_module(cx, &name).is_some()
        || cx.modules.missing_exports.contains_key(&name)
        || MODULES.get(cx).peek(cx, key).is_some()
}

pub(super) fn require(cx: &mut Context, specifier: &str) -> JsResult {
    let name = with_scheme(specifier);
    let key = PropertyKey::from_text(cx, &name);
    let found = match library::file_of_module(cx, &name) {
        Some(file) => Some(library::export(cx, &file, "default")?),
        None => MODULES.get(cx).peek(cx, key),
    };
    let Some(missing) = cx.modules.missing_exports.remove(&name) else {
        let message = format_args!("No such built-in module: {specifier}");
        return found.map_or_else(|| cx.coded_error(&ERROR_PROTOTYPE, "ERR_UNKNOWN_BUILTIN_MODULE", message), Ok);
    };
    let exports = found.and_then(Value::as_object).unwrap_or_else(|| {
        let is_function = missing.split(' ').any(|export| export == "default");
        let exports = if is_function { unimplemented(cx, &name) } else { JsObject::new(cx) };
        MODULES.get(cx).put(cx, key, exports.into(), Attributes::DEFAULT);
        exports
    });
    for export in missing.split_whitespace().filter(|&export| export != "default") {
        let key = PropertyKey::from_text(cx, export);
        if found.is_none() || !exports.has_property(cx, key)? {
            let function = unimplemented(cx, &format!("{name}.{export}"));
            exports.create_data_property(cx, key, function.into())?;
        }
    }
    Ok(exports.into())
}

pub fn builtin_module(cx: &mut Context, specifier: Value) -> JsResult {
    require(cx, &text(specifier))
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

/// `process.getBuiltinModule`
pub(super) fn get_builtin_module(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let specifier = super::string_argument(cx, args.get(0), "id")?;
    if exists(cx, &specifier) { require(cx, &specifier) } else { Ok(Value::UNDEFINED) }
}
