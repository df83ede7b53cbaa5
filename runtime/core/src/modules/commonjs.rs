//! `require`, `module` and `node:module`.

use super::evaluate::{self, Status};
use super::specifier::{self, Via};
use super::{
    check_linked, find_builtin, index, namespace, namespace_of, record, require_builtin, static_closure, text,
};
use crate::error::{ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use crate::intrinsics::GLOBAL;
use crate::prelude::*;

/// `require.cache`: the `module` of each file that has started to run, under its path.
static CACHE: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

static MODULE_PROTOTYPE: Intrinsic = Intrinsic::object(&[Builtin::method("require", 1, |cx, this, args| {
    let from = this.get(cx, key!("filename"))?.to_string(cx)?.to_string();
    require(cx, &from, args.get(0), this.as_object())
})]);

/// `node:module`.
pub static EXPORTS: Intrinsic = Intrinsic::object(&[
    Builtin::method("createRequire", 1, create_require).enumerable(),
    Builtin::method("isBuiltin", 1, |cx, _, args| {
        Ok(args.get(0).as_string().is_some_and(|name| find_builtin(cx, &name.to_string()).is_some()).into())
    })
    .enumerable(),
]);

pub fn require_module(cx: &mut Context, module: Value, is_entry: Value) -> JsResult {
    if is_entry.to_boolean() {
        cx.modules.entry = Some(index(module));
    }
    load(cx, index(module), None)
}

/// The exports of any file, which runs now if it has not yet.
pub(super) fn load(cx: &mut Context, module: usize, parent: Option<JsObject>) -> JsResult {
    let path = record(cx, module).path.clone();
    if !path.starts_with('/') {
        return require_builtin(cx, &path);
    }
    let (cache, key) = (CACHE.get(cx), PropertyKey::from_text(cx, &path));
    if let Some(cached) = cache.get(cx, key)?.defined() {
        return cached.get(cx, key!("exports"));
    }
    check_linked(cx, module)?;
    let is_entry = cx.modules.entry == Some(module);
    // The variables of the entry are static, so it must not run again even if it leaves the cache.
    if let Some(main) = cx.modules.main.as_ref().map(Persistent::get).filter(|_| is_entry) {
        return main.get(cx, key!("exports"));
    }
    let Some(code) = record(cx, module).commonjs.as_ref().map(Persistent::get) else {
        return load_es_module(cx, module);
    };
    let object = new_module(cx, &path, is_entry, parent)?;
    if is_entry {
        cx.modules.main = Some(Persistent::new(object.into()));
    }
    cache.set(cx, key, object.into())?;
    let outcome = run(cx, code, object, &path);
    if let Err(error) = cx.settle(outcome) {
        cache.delete(cx, key)?;
        return cx.throw(error);
    }
    object.set_for(cx, key!("loaded"), Value::TRUE, object.into())?;
    object.get(cx, key!("exports"))
}

fn new_module(cx: &mut Context, path: &str, is_entry: bool, parent: Option<JsObject>) -> JsResult<JsObject> {
    let prototype = MODULE_PROTOTYPE.get(cx);
    let object = JsObject::with_prototype(cx, Some(prototype));
    let [id, folder, filename] =
        [if is_entry { "." } else { path }, specifier::folder(path), path].map(|text| JsString::new(cx, text).into());
    let values = [
        id,
        folder,
        JsObject::new(cx).into(),
        filename,
        Value::FALSE,
        JsArray::new(cx).into(),
        JsArray::new(cx).into(),
    ];
    let keys =
        [key!("id"), key!("path"), key!("exports"), key!("filename"), key!("loaded"), key!("children"), key!("paths")];
    keys.into_iter().zip(values).for_each(|(key, value)| object.put(cx, key, value, Attributes::DEFAULT));
    let absent = if is_entry { Value::NULL } else { Value::UNDEFINED };
    object.put(cx, key!("parent"), parent.map_or(absent, Value::from), Attributes::HIDDEN);
    if let Some(siblings) = parent.and_then(|parent| parent.peek(cx, key!("children"))?.as_array()) {
        siblings.push(cx, object.into())?;
    }
    Ok(object)
}

/// `code` is a wrapper function, or the text of a JSON file.
fn run(cx: &mut Context, code: Value, module: JsObject, path: &str) -> JsResult<()> {
    if code.is_string() {
        let value = GLOBAL.get(cx).get(cx, key!("JSON"))?.invoke(cx, key!("parse"), &[code])?;
        return module.set(cx, key!("exports"), value);
    }
    let [filename, dirname] = [path, specifier::folder(path)].map(|text| JsString::new(cx, text).into());
    let (exports, require) = (module.get(cx, key!("exports"))?, new_require(cx, filename, module.into()));
    code.call(cx, exports, &[exports, require, module.into(), filename, dirname]).map(drop)
}

fn load_es_module(cx: &mut Context, module: usize) -> JsResult {
    let path = record(cx, module).path.clone();
    if static_closure(cx, module).into_iter().any(|module| record(cx, module).is_async) {
        let message = "require() cannot be used on an ESM graph with top-level await. Use import() instead.";
        return cx.coded_error(&ERROR_PROTOTYPE, "ERR_REQUIRE_ASYNC_MODULE", message);
    }
    if record(cx, module).evaluation.status == Status::Evaluating {
        return cx.coded_error(
            &ERROR_PROTOTYPE,
            "ERR_REQUIRE_CYCLE_MODULE",
            format_args!("Cannot require() ES Module {path} in a cycle."),
        );
    }
    evaluate::evaluate(cx, module)?;
    let Some(exports) = namespace_of(cx, module).and_then(Value::as_object) else { return not_found(cx, &path) };
    let value = if exports.has_property(cx, key!("module.exports"))? {
        exports.get(cx, key!("module.exports"))?
    } else if exports.has_property(cx, key!("default"))? && !exports.has_property(cx, key!("__esModule"))? {
        namespace::extended(cx, exports, key!("__esModule"), Value::TRUE)
    } else {
        exports.into()
    };
    let (object, key) = (new_module(cx, &path, false, None)?, PropertyKey::from_text(cx, &path));
    object.set(cx, key!("exports"), value)?;
    object.set(cx, key!("loaded"), Value::TRUE)?;
    CACHE.get(cx).set(cx, key, object.into())?;
    Ok(value)
}

fn not_found<T>(cx: &mut Context, request: &str) -> JsResult<T> {
    cx.coded_error(&ERROR_PROTOTYPE, "MODULE_NOT_FOUND", format_args!("Cannot find module '{request}'"))
}

fn request(cx: &mut Context, id: Value) -> JsResult<String> {
    id.as_string().map(|id| id.to_string()).map_or_else(
        || cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_TYPE", "The \"id\" argument must be of type string"),
        Ok,
    )
}

fn require(cx: &mut Context, from: &str, id: Value, parent: Option<JsObject>) -> JsResult {
    let request = request(cx, id)?;
    match specifier::resolve(cx, from, &request, Via::Require) {
        Some(module) => load(cx, module, parent),
        None if request.starts_with("node:") || find_builtin(cx, &request).is_some() => require_builtin(cx, &request),
        None => not_found(cx, &request),
    }
}

fn resolve(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let request = request(cx, args.get(0))?;
    if find_builtin(cx, &request).is_some() {
        return Ok(args.get(0));
    }
    let Some(module) = specifier::resolve(cx, &text(args.capture(0)), &request, Via::Require) else {
        return not_found(cx, &request);
    };
    let path = record(cx, module).path.clone();
    Ok(JsString::new(cx, &path).into())
}

fn new_require(cx: &mut Context, filename: Value, module: Value) -> Value {
    static REQUIRE: NativeCode = NativeCode::new("require", 1, |cx, _, args| {
        require(cx, &text(args.capture(0)), args.get(0), args.capture(1).as_object())
    });
    static RESOLVE: NativeCode = NativeCode::new("resolve", 2, resolve);
    let function = REQUIRE.instantiate(cx, &[filename, module]);
    let main = cx.modules.main.as_ref().map_or(Value::UNDEFINED, Persistent::get);
    let values = [RESOLVE.instantiate(cx, &[filename]).into(), main, CACHE.value(cx)];
    for (key, value) in [key!("resolve"), key!("main"), key!("cache")].into_iter().zip(values) {
        function.put(cx, key, value, Attributes::DEFAULT);
    }
    function.into()
}

fn create_require(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let given = args.get(0).to_string(cx)?.to_string();
    let Some(path) = specifier::path_of_url(&given).or(given.starts_with('/').then_some(given)) else {
        let message = "The argument 'filename' must be a file URL object, file URL string, or absolute path string";
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_VALUE", message);
    };
    let filename = JsString::new(cx, &path).into();
    Ok(new_require(cx, filename, Value::UNDEFINED))
}
