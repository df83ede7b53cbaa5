//! `process`, as far as every program that names it needs it.

pub mod stdio;
pub mod system;
mod upgrade;

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;

use ingot_builtins::{invalid_argument, require_callback, save_arguments};
use ingot_core::prelude::*;
use ingot_core::{jobs, modules};

use self::stdio::{STDERR, STDOUT};
use self::upgrade::{Upgrade, placeholder};
use crate::convert::text;
use crate::error::Explain;
use crate::pool;

pub const PLATFORM: &str = std::env::consts::OS;
pub const ARCHITECTURE: &str = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };

pub static PROCESS: Intrinsic = Intrinsic::object(&[
    Builtin::computed("argv", arguments).enumerable(),
    Builtin::computed("execArgv", |cx| JsArray::new(cx).into()).enumerable(),
    Builtin::computed("execPath", executable).enumerable(),
    Builtin::object("env", &ENVIRONMENT).enumerable(),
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
    Builtin::tag("process"),
])
.inherits(placeholder!(Upgrade { target: &PROCESS, file: "internal/process/emitter.ts", then: emit_through }));

/// Sends the runtime's events to `dispatch`, once `process` is an `EventEmitter`.
fn emit_through(cx: &mut Context, dispatch: Value) {
    static DISPATCH: StaticSymbol = StaticSymbol::hidden();
    PROCESS.get(cx).set_hidden(cx, &DISPATCH, dispatch);
    cx.process.emit = Some(|cx, event, arguments| {
        let dispatch = PROCESS.get(cx).get_hidden(cx, &DISPATCH).unwrap_or(Value::UNDEFINED);
        let arguments: List = [text(cx, event)].iter().chain(arguments).copied().collect();
        dispatch.call(cx, Value::UNDEFINED, &arguments).map(Value::to_boolean)
    });
}

fn executable(cx: &mut Context) -> Value {
    let given = cx.process.arguments.first().copied().map_or(&[][..], CStr::to_bytes);
    let path = std::env::current_exe().unwrap_or_else(|_| OsStr::from_bytes(given).into());
    text(cx, path)
}

/// The executable stands for Node, and for the script unless that has a path, so a program finds its arguments where it expects them.
fn arguments(cx: &mut Context) -> Value {
    let script = modules::entry_path(cx).map(|path| path.to_string());
    let mut list: List = [executable(cx)].into_iter().collect();
    list.push(script.map_or(list[0], |path| text(cx, path)));
    list.extend(
        cx.process.arguments.clone().iter().skip(1).map(|argument| text(cx, OsStr::from_bytes(argument.to_bytes()))),
    );
    JsArray::from_values(cx, &list).into()
}

/// Turns what is stored into strings. `Date` reads `TZ` from the system, so that one goes there too.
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
        if key == key!("TZ") && !pool::has_threads() && !value.units().iter().any(|unit| unit == 0) {
            // SAFETY: no other thread exists to read the environment.
            unsafe { std::env::set_var("TZ", value.to_string()) };
        }
        Ok(true)
    }
}

pub static ENVIRONMENT: Intrinsic = Intrinsic::custom(environment, &[]);

fn environment(cx: &mut Context, prototype: Option<JsObject>) -> JsObject {
    static CLASS: Class = Class::new("Object").exotic(&EnvironmentMethods);
    let object = JsObject::of_class(cx, &CLASS, prototype, 1);
    for (name, value) in std::env::vars_os() {
        let (key, value) = (PropertyKey::from_text(cx, &name.to_string_lossy()), text(cx, value));
        object.put(cx, key, value, Attributes::DEFAULT);
    }
    object
}

fn current_directory(cx: &mut Context, _: Value, _: Args) -> JsResult {
    std::env::current_dir().during("uv_cwd").or_else(|error| error.throw(cx)).map(|path| text(cx, path))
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
