//! The library: the files of `runtime/lib` that were compiled into the program. Each runs when it is first needed.

use super::evaluate::{self, Status};
use super::{builtin, commonjs, files, namespace_of, record, string_argument, text};
use crate::error::ERROR_PROTOTYPE;
use crate::intrinsics::GLOBAL;
use crate::prelude::*;

/// What stands before the path of a library file in the registry.
const SCHEME: &str = "ingot:lib/";

/// `ingot:library`: what the library and the compiler's own code need of the module system.
pub static EXPORTS: Intrinsic = Intrinsic::object(&[
    Builtin::method("require", 1, |cx, _, args| {
        let specifier = string_argument(cx, args.get(0), "id")?;
        match specifier.strip_prefix(SCHEME) {
            Some(file) => load(cx, file),
            None => builtin::require(cx, &specifier),
        }
    }),
    Builtin::method("getBuiltinModule", 1, builtin::get_builtin_module),
    Builtin::method("isEmbedded", 1, |cx, _, args| {
        Ok(files::claim(string_argument(cx, args.get(0), "path")?.as_bytes()).is_some().into())
    }),
    Builtin::method("unimplemented", 1, |cx, _, args| {
        let feature = string_argument(cx, args.get(0), "feature")?;
        Ok(builtin::unimplemented(cx, &feature).into())
    }),
]);

/// `ingot:commonjs`.
pub static COMMONJS: Intrinsic = Intrinsic::object(&[
    Builtin::object("Module", &commonjs::MODULE),
    Builtin::method("main", 0, |cx, _, _| Ok(cx.modules.main.as_ref().map_or(Value::UNDEFINED, Persistent::get))),
    Builtin::method("variables", 1, commonjs::variables),
]);

fn find(cx: &Context, file: &str) -> Option<usize> {
    cx.modules.by_path.get(&format!("{SCHEME}{file}")).copied()
}

/// Whether a file was compiled in.
pub fn contains(cx: &Context, file: &str) -> bool {
    find(cx, file).is_some()
}

fn load(cx: &mut Context, file: &str) -> JsResult {
    let Some((module, namespace)) = find(cx, file).and_then(|module| Some((module, namespace_of(cx, module)?))) else {
        let message = format_args!("This executable lacks the built-in file {file}, since its source does not name it");
        return cx.coded_error(&ERROR_PROTOTYPE, "ERR_UNKNOWN_BUILTIN_MODULE", message);
    };
    if record(cx, module).evaluation.status != Status::Evaluating {
        evaluate::evaluate(cx, module)?;
    }
    Ok(namespace)
}

/// An export of a file, which runs now if it has not yet. The compiler's table `PROVIDED` must have a row for it.
pub fn export(cx: &mut Context, file: &str, name: &str) -> JsResult {
    let key = PropertyKey::from_text(cx, name);
    load(cx, file)?.get(cx, key)
}

/// The file of a `node:` module, if it was compiled in.
pub(super) fn file_of_module(cx: &Context, specifier: &str) -> Option<String> {
    let file = format!("{}.ts", specifier.strip_prefix("node:").filter(|name| !name.starts_with("internal/"))?);
    contains(cx, &file).then_some(file)
}

/// Defines an accessor that becomes a data property when it is first read or written.
pub fn define_library_property(
    cx: &mut Context,
    holder: Value,
    name: Value,
    file: Value,
    export_name: Value,
    is_enumerable: Value,
) -> JsResult {
    static GET: NativeCode = NativeCode::new("get", 0, |cx, _, args| {
        let value = export(cx, &text(args.capture(2)), &text(args.capture(3)))?;
        settle(cx, args, value).map(|()| value)
    });
    static SET: NativeCode =
        NativeCode::new("set", 1, |cx, _, args| settle(cx, args, args.get(0)).map(|()| Value::UNDEFINED));

    let (holder, key) = (holder.to_property_key(cx)?, name.to_property_key(cx)?);
    let holder = GLOBAL.get(cx).get(cx, holder)?.to_object(cx)?;
    let [get, set] = [&GET, &SET].map(|code| code.instantiate(cx, &[holder.into(), name, file, export_name]).into());
    let descriptor = Descriptor {
        get: Some(get),
        set: Some(set),
        enumerable: Some(is_enumerable.to_boolean()),
        configurable: Some(true),
        ..Descriptor::default()
    };
    holder.define_own_property(cx, key, descriptor).map(Value::from)
}

fn settle(cx: &mut Context, accessor: Args, value: Value) -> JsResult<()> {
    let (holder, key) = (accessor.capture(0).to_object(cx)?, accessor.capture(1).to_property_key(cx)?);
    holder.define_own_property(cx, key, Descriptor { writable: Some(true), ..Descriptor::value(value) }).map(drop)
}
