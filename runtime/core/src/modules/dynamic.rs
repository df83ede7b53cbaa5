//! `import()` and `import.meta`.

use super::specifier::{self, Via};
use super::{builtin, check_linked, commonjs, evaluate, index, namespace, namespace_of, record, text};
use crate::error::{ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use crate::prelude::*;
use crate::promise::{self, Promise};

/// ECMA-262 `sec-evaluate-import-call`
pub fn import_module(cx: &mut Context, referrer: Value, specifier: Value, options: Value) -> Value {
    static LOAD: NativeCode =
        NativeCode::new("", 0, |cx, _, args| load(cx, index(args.capture(0)), &text(args.capture(1))));
    let request = specifier.to_string(cx).and_then(|specifier| check_options(cx, options).map(|()| specifier));
    let started = Promise::new(cx);
    match cx.settle(request) {
        Ok(specifier) => {
            promise::settle(cx, started, Ok(Value::UNDEFINED));
            let load = LOAD.instantiate(cx, &[referrer, specifier.into()]).into();
            super::then(cx, started, load, Value::UNDEFINED).into()
        }
        Err(error) => {
            promise::settle(cx, started, Err(error));
            started.into()
        }
    }
}

fn check_options(cx: &mut Context, options: Value) -> JsResult<()> {
    let Some(options) = options.defined() else { return Ok(()) };
    if !options.is_object() {
        return cx.type_error("The second argument of import() must be an object");
    }
    let Some(attributes) = options.get(cx, key!("with"))?.defined() else { return Ok(()) };
    let Some(attributes) = attributes.as_object() else { return cx.type_error("The 'with' option must be an object") };
    let mut unsupported = None;
    for &key in attributes.enumerable_keys(cx)?.iter() {
        let Some(value) = attributes.get(cx, key)?.as_string() else {
            return cx.type_error("Import attribute value must be a string");
        };
        if key != key!("type") || !value.is("json") {
            unsupported
                .get_or_insert_with(|| format!("Import attribute \"{key}\" with value \"{value}\" is not supported"));
        }
    }
    unsupported
        .map_or(Ok(()), |message| cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_IMPORT_ATTRIBUTE_UNSUPPORTED", message))
}

/// The namespace, or a promise of it.
fn load(cx: &mut Context, referrer: usize, request: &str) -> JsResult {
    static FINISH: NativeCode = NativeCode::new("", 0, |cx, _, args| finish(cx, index(args.capture(0))));
    let referrer = cx.modules.records.get(referrer).or_else(|| cx.modules.records.get(cx.modules.entry?));
    let from = referrer.map(|referrer| referrer.path.clone()).unwrap_or_default();
    if request.starts_with("node:") || builtin::exists(cx, request) {
        return builtin_namespace(cx, request);
    }
    let url = if request.starts_with("file:") || request.starts_with('.') { without_query(request) } else { request };
    let Some(path) = [request, url].iter().find_map(|request| specifier::resolve(cx, &from, request, Via::Import))
    else {
        return not_found(cx, &from, request);
    };
    let Some(&module) = cx.modules.by_path.get(&path) else {
        let exports = commonjs::load_resolved(cx, &path, Value::UNDEFINED)?;
        return namespace::snapshot_namespace(cx, exports, Value::FALSE);
    };
    check_linked(cx, module)?;
    match evaluate::evaluate(cx, module)? {
        None => finish(cx, module),
        Some(evaluated) => {
            let finish = FINISH.instantiate(cx, &[Value::integer(module as i64)]).into();
            Ok(super::then(cx, evaluated, finish, Value::UNDEFINED).into())
        }
    }
}

fn finish(cx: &mut Context, module: usize) -> JsResult {
    if let Some(namespace) = namespace_of(cx, module) {
        return Ok(namespace);
    }
    let exports = commonjs::exports_of(cx, module)?;
    let is_json = record(cx, module).path.ends_with(".json");
    namespace::snapshot_namespace(cx, exports, (!is_json).into())
}

fn without_query(url: &str) -> &str {
    url.find(['?', '#']).map_or(url, |end| &url[..end])
}

fn builtin_namespace(cx: &mut Context, specifier: &str) -> JsResult {
    let path = builtin::with_scheme(specifier);
    let exports = builtin::require(cx, &path)?;
    if let Some(&module) = cx.modules.by_path.get(&path) {
        evaluate::evaluate(cx, module)?;
        return finish(cx, module);
    }
    namespace::snapshot_namespace(cx, exports, Value::TRUE)
}

fn not_found<T>(cx: &mut Context, from: &str, request: &str) -> JsResult<T> {
    let segments = request.split('/').take(if request.starts_with('@') { 2 } else { 1 });
    let package = segments.collect::<Vec<_>>().join("/");
    let subject = specifier::absolute(from, request)
        .map_or_else(|| format!("package '{package}'"), |path| format!("module '{path}'"));
    cx.coded_error(&ERROR_PROTOTYPE, "ERR_MODULE_NOT_FOUND", format_args!("Cannot find {subject} imported from {from}"))
}

pub fn import_meta(cx: &mut Context, module: Value) -> Value {
    static RESOLVE: NativeCode = NativeCode::new("resolve", 1, resolve);
    let module = index(module);
    if let Some(meta) = &record(cx, module).meta {
        return meta.get();
    }
    let (meta, path) = (JsObject::with_prototype(cx, None), record(cx, module).path.clone());
    let [dirname, filename, url] =
        [specifier::folder(&path), &path, &specifier::url_of_path(&path)].map(|text| JsString::new(cx, text).into());
    let (main, resolve) = ((cx.modules.entry == Some(module)).into(), RESOLVE.instantiate(cx, &[filename]).into());
    let keys = [key!("dirname"), key!("filename"), key!("main"), key!("resolve"), key!("url")];
    for (key, value) in keys.into_iter().zip([dirname, filename, main, resolve, url]) {
        meta.put(cx, key, value, Attributes::DEFAULT);
    }
    record(cx, module).meta = Some(Persistent::new(meta.into()));
    meta.into()
}

fn resolve(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (from, request) = (text(args.capture(0)), args.get(0).to_string(cx)?.to_string());
    let path = specifier::resolve(cx, &from, &request, Via::Import);
    if let Some(&module) =
        path.as_ref().filter(|path| !path.starts_with('/')).and_then(|path| cx.modules.by_path.get(path))
    {
        check_linked(cx, module)?;
    }
    let url = match path.or_else(|| specifier::absolute(&from, &request)) {
        Some(path) if path.starts_with('/') => specifier::url_of_path(&path),
        Some(builtin) => builtin,
        None if request.contains(':') => request,
        None if builtin::exists(cx, &request) => format!("node:{request}"),
        None => return not_found(cx, &from, &request),
    };
    Ok(JsString::new(cx, &url).into())
}
