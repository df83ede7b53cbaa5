//! `require` and the class `Module`.
//!
//! Packages replace `Module._load`, `Module._resolveFilename`, `require.extensions` and the methods of the
//! prototype to watch or redirect loading, so each step looks the next one up as a property.

use super::evaluate::{self, Status};
use super::specifier::{self, Via};
use super::{builtin, check_linked, files, index, namespace, namespace_of, record, static_closure, string_argument};
use crate::error::{ERROR_PROTOTYPE, TYPE_ERROR_PROTOTYPE};
use crate::intrinsics::GLOBAL;
use crate::prelude::*;

const WRAPPER: [&str; 2] = ["(function (exports, require, module, __filename, __dirname) { ", "\n});"];

pub static MODULE: Intrinsic = Intrinsic::constructor(
    "Module",
    0,
    construct,
    &PROTOTYPE,
    &[
        Builtin::object("_cache", &CACHE).enumerable(),
        Builtin::object("_extensions", &EXTENSIONS).enumerable(),
        Builtin::method("_nodeModulePaths", 1, |cx, _, args| {
            let folder = string_argument(cx, args.get(0), "from")?;
            Ok(search_paths(cx, &specifier::normalize(&folder)))
        })
        .enumerable(),
        Builtin::method("_load", 3, load).enumerable(),
        Builtin::method("_resolveFilename", 4, resolve_filename).enumerable(),
        Builtin::method("createRequire", 1, create_require).enumerable(),
        Builtin::object("Module", &MODULE).enumerable(),
        Builtin::method("wrap", 1, |cx, _, args| {
            let [start, end] = WRAPPER.map(|text| JsString::new(cx, text));
            let body = args.get(0).to_string(cx)?;
            Ok(start.concat(cx, body)?.concat(cx, end)?.into())
        }),
        Builtin::computed("wrapper", |cx| strings(cx, WRAPPER)),
    ],
);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &MODULE),
    Builtin::getter("isPreloading", |_, _, _| Ok(Value::FALSE)),
    Builtin::method("load", 1, load_file).enumerable(),
    Builtin::method("require", 1, require).enumerable(),
    Builtin::method("_compile", 2, compile).enumerable(),
]);

/// `require.cache`: the `module` of each file that has started to run, under its path.
static CACHE: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

static EXTENSIONS: Intrinsic = Intrinsic::object(&[
    Builtin::method(".js", 2, run_code).enumerable(),
    Builtin::method(".json", 2, parse_json).enumerable(),
    Builtin::method(".node", 2, |cx, _, args| {
        let path = string_argument(cx, args.get(1), "filename")?;
        refuse_addon(cx, &path)
    })
    .enumerable(),
])
.inherits_nothing();

fn strings(cx: &mut Context, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let values: List = texts.into_iter().map(|text| JsString::new(cx, text.as_ref()).into()).collect();
    JsArray::from_values(cx, &values).into()
}

fn search_paths(cx: &mut Context, folder: &str) -> Value {
    strings(cx, specifier::package_folders(folder))
}

fn construct(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let object = match this.as_object().filter(|_| args.new_target().is_undefined()) {
        Some(object) => object,
        None => {
            let prototype = PROTOTYPE.for_new_target(cx, args.new_target())?;
            JsObject::with_prototype(cx, Some(prototype))
        }
    };
    let id = args.get(0).defined().map_or(Ok(String::new()), |id| string_argument(cx, id, "path"))?;
    initialize(cx, object, &id, args.get(1)).map(|()| object.into())
}

fn new_module(cx: &mut Context, path: &str, parent: Value) -> JsResult<JsObject> {
    let prototype = PROTOTYPE.get(cx);
    let object = JsObject::with_prototype(cx, Some(prototype));
    initialize(cx, object, path, parent).map(|()| object)
}

fn initialize(cx: &mut Context, module: JsObject, id: &str, parent: Value) -> JsResult<()> {
    let [id, folder] = [id, specifier::folder(id)].map(|text| JsString::new(cx, text).into());
    let values = [id, folder, JsObject::new(cx).into(), Value::NULL, Value::FALSE, JsArray::new(cx).into()];
    let keys = [key!("id"), key!("path"), key!("exports"), key!("filename"), key!("loaded"), key!("children")];
    keys.into_iter().zip(values).try_for_each(|(key, value)| module.set(cx, key, value))?;
    module.define_own_property(cx, key!("parent"), Descriptor::data(parent, Attributes::HIDDEN))?;
    adopt(cx, parent, module.into())
}

fn children_of(cx: &mut Context, module: Value) -> Option<JsArray> {
    module.as_object()?.peek(cx, key!("children"))?.as_array()
}

fn adopt(cx: &mut Context, parent: Value, child: Value) -> JsResult<()> {
    let children = children_of(cx, parent).filter(|children| !children.values().any(|other| other == child));
    children.map_or(Ok(()), |children| children.push(cx, child).map(drop))
}

fn disown(cx: &mut Context, parent: Value, child: Value) -> JsResult<()> {
    let Some(children) = children_of(cx, parent) else { return Ok(()) };
    let Some(position) = children.values().position(|other| other == child) else { return Ok(()) };
    Value::from(children).invoke(cx, key!("splice"), &[position.into(), Value::smi(1)]).map(drop)
}

fn filename_of(cx: &mut Context, module: Value) -> Option<String> {
    Some(module.as_object()?.peek(cx, key!("filename"))?.as_string()?.to_string())
}

pub fn require_module(cx: &mut Context, module: Value, is_entry: Value) -> JsResult {
    if is_entry.to_boolean() {
        cx.modules.entry = Some(index(module));
    }
    exports_of(cx, index(module))
}

/// The exports of a module that something other than `require` asks for.
pub(super) fn exports_of(cx: &mut Context, module: usize) -> JsResult {
    let path = record(cx, module).path.clone();
    let parent = if cx.modules.entry == Some(module) { Value::NULL } else { Value::UNDEFINED };
    load_resolved(cx, &path, parent)
}

/// `Module.prototype.require`
fn require(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if string_argument(cx, args.get(0), "id")?.is_empty() {
        let message = "The argument 'id' must be a non-empty string. Received ''";
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_VALUE", message);
    }
    MODULE.value(cx).invoke(cx, key!("_load"), &[args.get(0), this, Value::FALSE])
}

/// `Module._load`
fn load(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let request = string_argument(cx, args.get(0), "request")?;
    if request.starts_with("node:") {
        return builtin::require(cx, &request);
    }
    let path = MODULE.value(cx).invoke(cx, key!("_resolveFilename"), &[args.get(0), args.get(1), args.get(2)])?;
    let path = path.to_string(cx)?.to_string();
    load_resolved(cx, &path, args.get(1))
}

/// The exports of any file, which runs now if it is not in the cache.
pub(super) fn load_resolved(cx: &mut Context, path: &str, parent: Value) -> JsResult {
    let cache = MODULE.get(cx).get(cx, key!("_cache"))?.to_object(cx)?;
    let key = PropertyKey::from_text(cx, path);
    if let Some(cached) = cache.get(cx, key)?.defined() {
        adopt(cx, parent, cached)?;
        return cached.get(cx, key!("exports"));
    }
    if builtin::exists(cx, path) {
        return builtin::require(cx, path);
    }
    let module = new_module(cx, path, parent)?;
    if cx.modules.main.is_none() && cx.modules.entry.is_some_and(|entry| cx.modules.records[entry].path == path) {
        module.set(cx, key!("id"), string!(".").into())?;
        cx.modules.main = Some(Persistent::new(module.into()));
    }
    cache.set(cx, key, module.into())?;
    let filename = key.to_value(cx);
    let outcome = Value::from(module).invoke(cx, key!("load"), &[filename]);
    if let Err(error) = cx.settle(outcome) {
        cache.delete(cx, key)?;
        disown(cx, parent, module.into())?;
        return cx.throw(error);
    }
    module.get(cx, key!("exports"))
}

/// `Module.prototype.load`
fn load_file(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (module, path) = (this.to_object(cx)?, string_argument(cx, args.get(0), "filename")?);
    locate(cx, module, &path)?;
    let handlers = MODULE.get(cx).get(cx, key!("_extensions"))?;
    let extension = PropertyKey::from_text(cx, path.rfind('.').map_or("", |dot| &path[dot..]));
    let extension = if handlers.get(cx, extension)?.is_undefined() { key!(".js") } else { extension };
    handlers.invoke(cx, extension, &[this, args.get(0)])?;
    module.set_for(cx, key!("loaded"), Value::TRUE, this)?;
    Ok(Value::UNDEFINED)
}

fn locate(cx: &mut Context, module: JsObject, path: &str) -> JsResult<()> {
    let (filename, paths) = (JsString::new(cx, path), search_paths(cx, specifier::folder(path)));
    module.set(cx, key!("filename"), filename.into())?;
    module.set(cx, key!("paths"), paths)
}

/// `require.extensions[".js"]`
fn run_code(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (module, path) = (args.get(0).to_object(cx)?, string_argument(cx, args.get(1), "filename")?);
    let Some(&file) = cx.modules.by_path.get(&path) else { return not_found(cx, &path, Value::UNDEFINED) };
    check_linked(cx, file)?;
    let Some(wrapper) = record(cx, file).commonjs.as_ref().map(Persistent::get) else {
        let exports = require_es_module(cx, file)?;
        return module.set(cx, key!("exports"), exports).map(|()| Value::UNDEFINED);
    };
    // The variables of such a file are static, so its first outcome must stand for every later one.
    if let Some(first) = &record(cx, file).only_run {
        return match first.as_ref().map(Persistent::get).map_err(Persistent::get) {
            Ok(first) => {
                let exports = first.get(cx, key!("exports"))?;
                module.set(cx, key!("exports"), exports).map(|()| Value::UNDEFINED)
            }
            Err(error) => cx.throw(error),
        };
    }
    let runs_once = record(cx, file).runs_once;
    record(cx, file).only_run = runs_once.then(|| Ok(Persistent::new(module.into())));
    let outcome = call_wrapper(cx, wrapper, module, &path);
    cx.settle(outcome).or_else(|error| {
        record(cx, file).only_run = runs_once.then(|| Err(Persistent::new(error)));
        cx.throw(error)
    })
}

fn call_wrapper(cx: &mut Context, wrapper: Value, module: JsObject, path: &str) -> JsResult {
    let arguments = wrapper_arguments(cx, module, path)?;
    wrapper.call(cx, arguments[0], &arguments)
}

fn wrapper_arguments(cx: &mut Context, module: JsObject, path: &str) -> JsResult<[Value; 5]> {
    let [filename, dirname] = [path, specifier::folder(path)].map(|text| JsString::new(cx, text).into());
    Ok([module.get(cx, key!("exports"))?, new_require(cx, module.into())?, module.into(), filename, dirname])
}

/// `Module.prototype._compile`
fn compile(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let text = MODULE.value(cx).invoke(cx, key!("wrap"), &[args.get(0)])?;
    let wrapper = Value::from(crate::eval::EVAL.instantiate(cx, &[])).call(cx, Value::UNDEFINED, &[text])?;
    let (module, path) = (this.to_object(cx)?, string_argument(cx, args.get(1), "filename")?);
    call_wrapper(cx, wrapper, module, &path)
}

/// `require.extensions[".json"]`
fn parse_json(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (module, path) = (args.get(0).to_object(cx)?, string_argument(cx, args.get(1), "filename")?);
    let Some(bytes) = files::read(&path) else { return not_found(cx, &path, Value::UNDEFINED) };
    let text = JsString::new(cx, String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}'));
    let parsed = GLOBAL.get(cx).get(cx, key!("JSON"))?.invoke(cx, key!("parse"), &[text.into()]);
    match cx.settle(parsed) {
        Ok(value) => module.set(cx, key!("exports"), value).map(|()| Value::UNDEFINED),
        Err(error) => {
            let message = error.get(cx, key!("message"))?.to_string(cx)?;
            cx.syntax_error(format_args!("{path}: {message}"))
        }
    }
}

fn refuse_addon<T>(cx: &mut Context, path: &str) -> JsResult<T> {
    let message = format_args!("Cannot load the native addon '{path}': ingot does not support native addons");
    cx.coded_error(&ERROR_PROTOTYPE, "ERR_DLOPEN_FAILED", message)
}

fn require_es_module(cx: &mut Context, module: usize) -> JsResult {
    let path = record(cx, module).path.clone();
    if static_closure(cx, module).into_iter().any(|module| record(cx, module).is_async) {
        let message = "require() cannot be used on an ESM graph with top-level await. Use import() instead.";
        return cx.coded_error(&ERROR_PROTOTYPE, "ERR_REQUIRE_ASYNC_MODULE", message);
    }
    if record(cx, module).evaluation.status == Status::Evaluating {
        let message = format_args!("Cannot require() ES Module {path} in a cycle.");
        return cx.coded_error(&ERROR_PROTOTYPE, "ERR_REQUIRE_CYCLE_MODULE", message);
    }
    evaluate::evaluate(cx, module)?;
    let Some(exports) = namespace_of(cx, module).and_then(Value::as_object) else {
        return not_found(cx, &path, Value::UNDEFINED);
    };
    if exports.has_property(cx, key!("module.exports"))? {
        exports.get(cx, key!("module.exports"))
    } else if exports.has_property(cx, key!("default"))? && !exports.has_property(cx, key!("__esModule"))? {
        Ok(namespace::extended(cx, exports, key!("__esModule"), Value::TRUE))
    } else {
        Ok(exports.into())
    }
}

pub(super) fn not_found<T>(cx: &mut Context, request: &str, mut parent: Value) -> JsResult<T> {
    let mut stack = vec![];
    while let Some(filename) = filename_of(cx, parent).filter(|filename| !stack.contains(filename)) {
        stack.push(filename);
        parent = parent.get(cx, key!("parent"))?;
    }
    let listed = if stack.is_empty() { String::new() } else { format!("\nRequire stack:\n- {}", stack.join("\n- ")) };
    let message = format_args!("Cannot find module '{request}'{listed}");
    let thrown = cx.coded_error::<()>(&ERROR_PROTOTYPE, "MODULE_NOT_FOUND", message).expect_err("it throws");
    let (error, stack) = (cx.catch(thrown), strings(cx, stack));
    error.to_object(cx)?.set(cx, key!("requireStack"), stack)?;
    cx.throw(error)
}

/// `Module._resolveFilename`
fn resolve_filename(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (request, parent) = (string_argument(cx, args.get(0), "request")?, args.get(1));
    if builtin::exists(cx, &request) {
        return Ok(args.get(0));
    }
    let mut origins = vec![];
    match args.get(3).as_object().map(|options| options.get(cx, key!("paths"))).transpose()?.and_then(Value::as_array) {
        Some(folders) => {
            origins.extend(folders.values().filter_map(Value::as_string).map(|folder| format!("{folder}/")))
        }
        None => origins.push(filename_of(cx, parent).unwrap_or_default()),
    }
    match origins.iter().find_map(|from| specifier::resolve(cx, from, &request, Via::Require)) {
        Some(path) if path.starts_with('/') => Ok(JsString::new(cx, &path).into()),
        // What the compiler could not resolve has only an error.
        Some(path) => {
            cx.modules.by_path.get(&path).copied().map_or(Ok(()), |module| check_linked(cx, module))?;
            Ok(JsString::new(cx, &path).into())
        }
        None if request.ends_with(".node") => refuse_addon(cx, &request),
        None => not_found(cx, &request, parent),
    }
}

fn new_require(cx: &mut Context, module: Value) -> JsResult {
    static REQUIRE: NativeCode =
        NativeCode::new("require", 1, |cx, _, args| args.capture(0).invoke(cx, key!("require"), &[args.get(0)]));
    static RESOLVE: NativeCode = NativeCode::new("resolve", 2, |cx, _, args| {
        let arguments = [args.get(0), args.capture(0), Value::FALSE, args.get(1)];
        MODULE.value(cx).invoke(cx, key!("_resolveFilename"), &arguments)
    });
    static PATHS: NativeCode = NativeCode::new("paths", 1, |cx, _, args| {
        let request = string_argument(cx, args.get(0), "request")?;
        match filename_of(cx, args.capture(0)) {
            _ if builtin::exists(cx, &request) => Ok(Value::NULL),
            Some(filename) if request.starts_with('.') => Ok(strings(cx, [specifier::folder(&filename)])),
            _ => args.capture(0).get(cx, key!("paths")),
        }
    });
    let [function, resolve, paths] = [&REQUIRE, &RESOLVE, &PATHS].map(|code| code.instantiate(cx, &[module]));
    resolve.put(cx, key!("paths"), paths.into(), Attributes::DEFAULT);
    let (class, main) = (MODULE.get(cx), cx.modules.main.as_ref().map_or(Value::UNDEFINED, Persistent::get));
    let values = [resolve.into(), main, class.get(cx, key!("_extensions"))?, class.get(cx, key!("_cache"))?];
    for (key, value) in [key!("resolve"), key!("main"), key!("extensions"), key!("cache")].into_iter().zip(values) {
        function.put(cx, key, value, Attributes::DEFAULT);
    }
    Ok(function.into())
}

/// A `module` for a file that is not loaded as CommonJS.
fn detached_module(cx: &mut Context, path: &str) -> JsResult<JsObject> {
    let module = new_module(cx, path, Value::UNDEFINED)?;
    locate(cx, module, path).map(|()| module)
}

fn create_require(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let given = args.get(0).to_string(cx)?.to_string();
    let Some(path) = specifier::path_of_url(&given).or_else(|| given.starts_with('/').then(|| given.clone())) else {
        let message = format_args!(
            "The argument 'filename' must be a file URL object, file URL string, or absolute path string. \
             Received '{given}'"
        );
        return cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_ARG_VALUE", message);
    };
    let module = detached_module(cx, &path)?;
    new_require(cx, module.into())
}

/// The variables of CommonJS, in the order of the wrapper, for an ES module that tsc would turn into CommonJS.
/// The argument is its `import.meta`.
pub(super) fn variables(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let path = args.get(0).get(cx, key!("filename"))?.to_string(cx)?.to_string();
    let module = detached_module(cx, &path)?;
    if args.get(0).get(cx, key!("main"))?.to_boolean() {
        cx.modules.main = Some(Persistent::new(module.into()));
    }
    let values = wrapper_arguments(cx, module, &path)?;
    Ok(JsArray::from_values(cx, &values).into())
}
