//! `process`.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;

use ingot_core::prelude::*;
use ingot_core::{error, jobs, output};

use crate::{invalid_argument, require_callback, save_arguments};

const PLATFORM: &str = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
const ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };

pub static PROCESS: Intrinsic = Intrinsic::object(&[
    Builtin::computed("argv", arguments).enumerable(),
    Builtin::computed("execArgv", |cx| JsArray::new(cx).into()).enumerable(),
    Builtin::computed("execPath", executable).enumerable(),
    Builtin::computed("env", environment).enumerable(),
    Builtin::computed("pid", |_| std::process::id().into()).enumerable(),
    Builtin::text("platform", PLATFORM).enumerable(),
    Builtin::text("arch", ARCHITECTURE).enumerable(),
    Builtin::object("stdout", &STDOUT).enumerable(),
    Builtin::object("stderr", &STDERR).enumerable(),
    Builtin::object("hrtime", &HRTIME).enumerable(),
    Builtin::accessor(
        "exitCode",
        |cx, _, _| Ok(cx.process.exit_code.map_or(Value::UNDEFINED, Value::smi)),
        set_exit_code,
    )
    .enumerable(),
    Builtin::method("exit", 1, exit).enumerable(),
    Builtin::method("cwd", 0, current_directory).enumerable(),
    Builtin::method("uptime", 0, |cx, _, _| Ok(cx.process.started.elapsed().as_secs_f64().into())).enumerable(),
    Builtin::method("nextTick", 1, next_tick).enumerable(),
    Builtin::method("on", 2, |cx, this, args| listen(cx, args, false).map(|()| this)),
    Builtin::method("addListener", 2, |cx, this, args| listen(cx, args, false).map(|()| this)),
    Builtin::method("once", 2, |cx, this, args| listen(cx, args, true).map(|()| this)),
    Builtin::method("off", 2, |cx, this, args| remove_listener(cx, args).map(|()| this)),
    Builtin::method("removeListener", 2, |cx, this, args| remove_listener(cx, args).map(|()| this)),
    Builtin::method("emit", 1, |cx, _, args| {
        let event = args.get(0).to_property_key(cx)?;
        emit(cx, event, args.from(1)).map(Value::from)
    }),
    Builtin::tag("process"),
]);

fn text(cx: &mut Context, bytes: &[u8]) -> Value {
    JsString::new(cx, &String::from_utf8_lossy(bytes)).into()
}

fn executable(cx: &mut Context) -> Value {
    let given = cx.process.arguments.first().copied().map_or(&[][..], CStr::to_bytes);
    let path = std::env::current_exe().unwrap_or_else(|_| OsStr::from_bytes(given).into());
    text(cx, path.as_os_str().as_bytes())
}

/// The executable stands for both Node and the script, so a program finds its arguments where it expects them.
fn arguments(cx: &mut Context) -> Value {
    let mut list: List = [executable(cx); 2].into_iter().collect();
    list.extend(cx.process.arguments.clone().iter().skip(1).map(|argument| text(cx, argument.to_bytes())));
    JsArray::from_values(cx, &list).into()
}

/// Turns what is stored into strings.
struct EnvironmentMethods;

impl Exotic for EnvironmentMethods {
    fn intercepts(&self, _: PropertyKey) -> bool {
        true
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        let value = new.value.unwrap_or(Value::UNDEFINED).to_string(cx)?;
        object.put(cx, key, value.into(), Attributes::DEFAULT);
        Ok(true)
    }
}

fn environment(cx: &mut Context) -> Value {
    static CLASS: Class = Class::new("Object").exotic(&EnvironmentMethods);
    let prototype = ingot_core::intrinsics::OBJECT_PROTOTYPE.get(cx);
    let object = JsObject::of_class(cx, &CLASS, Some(prototype), 1);
    for (name, value) in std::env::vars_os() {
        let (key, value) = (PropertyKey::from_text(cx, &name.to_string_lossy()), text(cx, value.as_bytes()));
        object.put(cx, key, value, Attributes::DEFAULT);
    }
    object.into()
}

fn current_directory(cx: &mut Context, _: Value, _: Args) -> JsResult {
    match std::env::current_dir() {
        Ok(path) => Ok(text(cx, path.as_os_str().as_bytes())),
        Err(problem) => Err(cx.throw_new(&error::ERROR_PROTOTYPE, &problem)),
    }
}

fn set_exit_code(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let code = args.get(0);
    let number = if code.is_number() || code.is_string() { code.to_number(cx)? } else { f64::NAN };
    cx.process.exit_code = match Value::double(number + 0.0).as_integer() {
        Some(code) => Some(code as i32),
        None if code.is_nullish() => None,
        None => return invalid_argument(cx, "code", "number", code),
    };
    Ok(Value::UNDEFINED)
}

fn exit(cx: &mut Context, this: Value, args: Args) -> JsResult {
    if !args.get(0).is_undefined() {
        set_exit_code(cx, this, args)?;
    }
    cx.exit()
}

fn next_tick(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (callback, arguments) = (require_callback(cx, args.get(0))?, save_arguments(cx, args.from(1)));
    cx.enqueue_tick(jobs::call_back, callback, arguments);
    Ok(Value::UNDEFINED)
}

static HRTIME: Intrinsic = Intrinsic::function(
    NativeCode::new("hrtime", 1, high_resolution_time),
    &[Builtin::method("bigint", 0, |cx, _, _| {
        let nanoseconds = cx.process.started.elapsed().as_nanos();
        Ok(JsBigInt::from_i128(cx, nanoseconds as i128).into())
    })
    .enumerable()],
);

fn high_resolution_time(cx: &mut Context, _: Value, args: Args) -> JsResult {
    const SECOND: i64 = 1_000_000_000;
    let mut time = cx.process.started.elapsed().as_nanos() as i64;
    if let Some(earlier) = args.get(0).defined() {
        for (index, unit) in [(0, SECOND), (1, 1)] {
            time = time.saturating_sub(
                (earlier.get(cx, PropertyKey::index(index))?.to_number(cx)? as i64).saturating_mul(unit),
            );
        }
    }
    Ok(JsArray::from_values(cx, &[time.div_euclid(SECOND), time.rem_euclid(SECOND)].map(Value::integer)).into())
}

macro_rules! streams {
    ($($name:ident = $descriptor:literal, $write:path;)*) => {$(
        static $name: Intrinsic = Intrinsic::object(&[
            Builtin::method("write", 3, |cx, _, args| write(cx, args, $write)),
            Builtin::constant("fd", $descriptor as f64).with(Attributes::DEFAULT),
            Builtin::computed("isTTY", |_| if output::is_terminal($descriptor) { Value::TRUE } else { Value::UNDEFINED }),
        ]);
    )*};
}
streams! {
    STDOUT = 1, output::write_stdout;
    STDERR = 2, output::write_stderr;
}

fn write(cx: &mut Context, args: Args, sink: fn(&[u8])) -> JsResult {
    let chunk = args.get(0);
    let length = chunk.as_object().and_then(|object| object.typed_array_length(cx));
    match (chunk.as_string(), length) {
        (Some(text), _) => crate::console::write_units(text.units(), sink),
        (_, Some(length)) => {
            let byte = |index| Ok(chunk.get(cx, PropertyKey::index(index))?.to_int32(cx)? as u8);
            sink(&(0..length?).map(byte).collect::<JsResult<Vec<_>>>()?);
        }
        _ => return invalid_argument(cx, "chunk", "string or an instance of Buffer, TypedArray, or DataView", chunk),
    }
    if let Some(&callback) = args.from(1).iter().find(|argument| argument.is_callable()) {
        cx.enqueue_tick(jobs::call_back, callback, Value::UNDEFINED);
    }
    Ok(Value::TRUE)
}

/// For each event an array, which is replaced and never changed, of each listener and whether it runs only once.
static LISTENERS: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

fn listeners(cx: &mut Context, event: PropertyKey) -> List {
    LISTENERS.get(cx).peek(cx, event).and_then(Value::as_array).into_iter().flat_map(JsArray::values).collect()
}

fn set_listeners(cx: &mut Context, event: PropertyKey, pairs: impl Iterator<Item = Value>) {
    let pairs = JsArray::from_values(cx, &pairs.collect::<List>());
    LISTENERS.get(cx).put(cx, event, pairs.into(), Attributes::DEFAULT);
}

fn listen(cx: &mut Context, args: Args, once: bool) -> JsResult<()> {
    let (event, listener) = (args.get(0).to_property_key(cx)?, args.get(1));
    if !listener.is_callable() {
        return invalid_argument(cx, "listener", "function", listener);
    }
    let earlier = listeners(cx, event);
    set_listeners(cx, event, earlier.iter().copied().chain([listener, once.into()]));
    cx.process.emit = Some(|cx, event, arguments| {
        let event = PropertyKey::from_text(cx, event);
        emit(cx, event, arguments)
    });
    Ok(())
}

fn remove_listener(cx: &mut Context, args: Args) -> JsResult<()> {
    let event = args.get(0).to_property_key(cx)?;
    forget(cx, event, args.get(1));
    Ok(())
}

fn forget(cx: &mut Context, event: PropertyKey, listener: Value) {
    let pairs = listeners(cx, event);
    if let Some(at) = pairs.iter().rposition(|&other| other == listener && listener.is_callable()) {
        set_listeners(cx, event, pairs[..at].iter().chain(&pairs[at + 2..]).copied());
    }
}

fn emit(cx: &mut Context, event: PropertyKey, arguments: &[Value]) -> JsResult<bool> {
    let (pairs, process) = (listeners(cx, event), PROCESS.value(cx));
    for &[listener, once] in pairs.as_chunks().0 {
        if once == Value::TRUE {
            forget(cx, event, listener);
        }
        listener.call(cx, process, arguments)?;
    }
    Ok(!pairs.is_empty())
}
