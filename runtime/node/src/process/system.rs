//! The members of `process` that ask the system or describe the runtime. Few programs need them, so they are a part.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use ingot_builtins::invalid_argument;
use ingot_core::error::TYPE_ERROR_PROTOTYPE;
use ingot_core::function::NativeFn;
use ingot_core::prelude::*;
use ingot_core::{error, output};
use ingot_system::{limits, machine};
use rustix::fs::Mode;
use rustix::process as system;

use crate::constants::SIGNALS;
use crate::convert::{argument, array, property, record, text};
use crate::error::{Explain, check};

/// The release of Node whose behaviour the runtime follows.
macro_rules! node_version {
    () => {
        "26.15.1"
    };
}

const fn method(name: &'static str, length: u16, function: NativeFn) -> Builtin {
    Builtin::native(NativeCode::new(name, length, function)).enumerable()
}

const fn flag(name: &'static str, is_set: bool) -> Builtin {
    Builtin::computed(name, if is_set { |_| Value::TRUE } else { |_| Value::FALSE }).enumerable()
}

pub static MEMBERS: &[Builtin] = &[
    Builtin::text("title", "node").enumerable(),
    Builtin::text("version", concat!("v", node_version!())).enumerable(),
    Builtin::object("versions", &VERSIONS).enumerable(),
    Builtin::object("release", &RELEASE).enumerable(),
    Builtin::object("features", &FEATURES).enumerable(),
    Builtin::computed("config", |cx| record!(cx, { "target_defaults": record!(cx, {}), "variables": record!(cx, {}) }))
        .enumerable(),
    Builtin::computed("argv0", |cx| {
        text(cx, OsStr::from_bytes(cx.process.arguments.first().map_or(&[], |name| name.to_bytes())))
    })
    .enumerable(),
    Builtin::getter("ppid", |_, _, _| Ok(system::Pid::as_raw(system::getppid()).into())).enumerable(),
    Builtin::constant("debugPort", 9229.0).with(Attributes::DEFAULT),
    Builtin::object("memoryUsage", &MEMORY_USAGE).enumerable(),
    method("constrainedMemory", 0, |_, _, _| Ok(memory_limit().unwrap_or(0.0).into())),
    method("availableMemory", 0, |_, _, _| {
        let allowed = memory_limit().map_or(f64::INFINITY, |limit| limit - resident());
        Ok(allowed.min(machine::available_memory() as f64).into())
    }),
    method("cpuUsage", 1, |cx, _, args| processor_time(cx, libc::RUSAGE_SELF, args.get(0))),
    method("threadCpuUsage", 1, |cx, _, args| processor_time(cx, libc::RUSAGE_THREAD, args.get(0))),
    method("resourceUsage", 0, resource_usage),
    method("kill", 2, kill),
    method("abort", 0, |_, _, _| {
        output::finish();
        std::process::abort()
    }),
    method("reallyExit", 1, |cx, _, args| {
        cx.process.exit_code = Some(argument(cx, args, 0)?);
        cx.process.emit = None;
        cx.exit()
    }),
    method("umask", 1, file_mask),
    method("chdir", 1, change_directory),
    method("getuid", 0, |_, _, _| Ok(system::getuid().as_raw().into())),
    method("geteuid", 0, |_, _, _| Ok(system::geteuid().as_raw().into())),
    method("getgid", 0, |_, _, _| Ok(system::getgid().as_raw().into())),
    method("getegid", 0, |_, _, _| Ok(system::getegid().as_raw().into())),
    method("getgroups", 0, groups),
    method("setuid", 1, |cx, _, args| set_identity(cx, args.get(0), "setuid", libc::setuid)),
    method("seteuid", 1, |cx, _, args| set_identity(cx, args.get(0), "seteuid", libc::seteuid)),
    method("setgid", 1, |cx, _, args| set_identity(cx, args.get(0), "setgid", libc::setgid)),
    method("setegid", 1, |cx, _, args| set_identity(cx, args.get(0), "setegid", libc::setegid)),
    method("setgroups", 1, set_groups),
    method("ref", 1, |cx, _, args| call_if_present(cx, args.get(0), key!("ref"))),
    method("unref", 1, |cx, _, args| call_if_present(cx, args.get(0), key!("unref"))),
    // Stack traces name the original sources whatever this says.
    flag("sourceMapsEnabled", false),
    method("setSourceMapsEnabled", 1, |cx, this, args| {
        this.to_object(cx)?.set(cx, key!("sourceMapsEnabled"), args.get(0)).map(|()| Value::UNDEFINED)
    }),
];

/// Packages choose their code by these, so they are those of the release that the runtime follows.
static VERSIONS: Intrinsic = Intrinsic::object(&[
    Builtin::text("node", node_version!()).enumerable(),
    Builtin::text("ingot", env!("CARGO_PKG_VERSION")).enumerable(),
    Builtin::text("modules", "147").enumerable(),
    Builtin::text("unicode", "17.0").enumerable(),
    Builtin::text("uv", "1.52.1").enumerable(),
    Builtin::text("v8", "14.6.202.34-node.59").enumerable(),
]);

static RELEASE: Intrinsic =
    Intrinsic::object(&[Builtin::text("name", "node").enumerable(), Builtin::text("lts", "Lithium").enumerable()]);

static FEATURES: Intrinsic = Intrinsic::object(&[
    flag("inspector", false),
    flag("debug", false),
    flag("uv", true),
    flag("ipv6", true),
    flag("tls_alpn", true),
    flag("tls_sni", true),
    flag("tls_ocsp", false),
    flag("tls", true),
    flag("cached_builtins", true),
    flag("require_module", true),
    flag("typescript", false),
]);

static MEMORY_USAGE: Intrinsic = Intrinsic::function(
    NativeCode::new("memoryUsage", 0, |cx, _, _| {
        let (stats, external) = (cx.heap().stats(), cx.heap().external_bytes());
        let (used, total) = (stats.bytes_old + cx.heap().nursery_used() as u64, stats.bytes_old + stats.nursery_size);
        Ok(record!(cx, {
            "rss": resident().into(), "heapTotal": (total.max(used) as f64).into(), "heapUsed": (used as f64).into(),
            "external": external.into(), "arrayBuffers": external.into(),
        }))
    }),
    &[method("rss", 0, |_, _, _| Ok(resident().into()))],
);

fn resident() -> f64 {
    machine::resident_memory() as f64
}

fn memory_limit() -> Option<f64> {
    limits::group_memory().map(|limit| limit as f64)
}

fn usage(who: i32) -> libc::rusage {
    // SAFETY: zeroes are a valid record, and the call only fills it in.
    unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    }
}

fn microseconds(time: libc::timeval) -> i64 {
    time.tv_sec * 1_000_000 + time.tv_usec
}

fn processor_time(cx: &mut Context, who: i32, earlier: Value) -> JsResult {
    let usage = usage(who);
    let mut since = |time, key| {
        let start = if earlier.to_boolean() { property::<f64>(cx, earlier, key)? } else { 0.0 };
        Ok(Value::number(microseconds(time) as f64 - start))
    };
    let (user, system) = (since(usage.ru_utime, key!("user"))?, since(usage.ru_stime, key!("system"))?);
    Ok(record!(cx, { "user": user, "system": system }))
}

fn resource_usage(cx: &mut Context, _: Value, _: Args) -> JsResult {
    let (usage, n) = (usage(libc::RUSAGE_SELF), Value::integer);
    Ok(record!(cx, {
        "userCPUTime": n(microseconds(usage.ru_utime)), "systemCPUTime": n(microseconds(usage.ru_stime)),
        "maxRSS": n(usage.ru_maxrss), "sharedMemorySize": n(usage.ru_ixrss),
        "unsharedDataSize": n(usage.ru_idrss), "unsharedStackSize": n(usage.ru_isrss),
        "minorPageFault": n(usage.ru_minflt), "majorPageFault": n(usage.ru_majflt), "swappedOut": n(usage.ru_nswap),
        "fsRead": n(usage.ru_inblock), "fsWrite": n(usage.ru_oublock),
        "ipcSent": n(usage.ru_msgsnd), "ipcReceived": n(usage.ru_msgrcv), "signalsCount": n(usage.ru_nsignals),
        "voluntaryContextSwitches": n(usage.ru_nvcsw), "involuntaryContextSwitches": n(usage.ru_nivcsw),
    }))
}

/// Sends a signal, which may end this very process.
pub fn send_signal(pid: i32, signal: i32) -> std::io::Result<()> {
    output::flush();
    // SAFETY: any numbers may be passed.
    check(unsafe { libc::kill(pid, signal) })
}

fn kill(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let pid = argument::<i32>(cx, args, 0)?;
    if args.get(0).is_nullish() || args.get(0).to_number(cx)? != f64::from(pid) {
        return invalid_argument(cx, "pid", "number", args.get(0));
    }
    let signal = match args.get(1) {
        given if given.as_integer().is_some() => argument(cx, args, 1)?,
        given if !given.to_boolean() => libc::SIGTERM,
        given => {
            let name = given.to_property_key(cx)?;
            let Some(signal) = SIGNALS.get(cx).get(cx, name)?.as_integer() else {
                return cx.coded_error(
                    &TYPE_ERROR_PROTOTYPE,
                    "ERR_UNKNOWN_SIGNAL",
                    format_args!("Unknown signal: {name}"),
                );
            };
            signal as i32
        }
    };
    send_signal(pid, signal).during("kill").or_else(|error| error.throw_tersely(cx)).map(|()| Value::TRUE)
}

fn file_mask(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let given = args.get(0);
    let mask = match given.as_string() {
        Some(text) => u32::from_str_radix(&text.to_string(), 8).ok(),
        None => given.as_integer().and_then(|mask| mask.try_into().ok()),
    };
    if mask.is_none() && !given.is_undefined() {
        return invalid_argument(cx, "mask", "number", given);
    }
    let earlier = system::umask(Mode::from_bits_truncate(mask.unwrap_or(0o22)));
    if mask.is_none() {
        system::umask(earlier);
    }
    Ok(earlier.bits().into())
}

fn change_directory(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if !args.get(0).is_string() {
        return invalid_argument(cx, "directory", "string", args.get(0));
    }
    let (from, to) = (std::env::current_dir().unwrap_or_default(), argument::<PathBuf>(cx, args, 0)?);
    std::env::set_current_dir(&to).between("chdir", &from, &to).or_else(|error| error.throw(cx))?;
    Ok(Value::UNDEFINED)
}

fn groups(cx: &mut Context, _: Value, _: Args) -> JsResult {
    let mut groups = system::getgroups().during("getgroups").or_else(|error| error.throw(cx))?;
    if !groups.contains(&system::getegid()) {
        groups.push(system::getegid());
    }
    Ok(array(cx, groups, |_, group| group.as_raw().into()))
}

/// The number of a user or a group that is given by number or by name.
fn identity(cx: &mut Context, given: Value, is_user: bool) -> JsResult<u32> {
    let Some(name) = given.as_string() else {
        return if given.is_number() { given.to_uint32(cx) } else { invalid_argument(cx, "id", "number", given) };
    };
    // SAFETY: only this thread asks, and the entry is read before the next call.
    let found = CString::new(name.to_string()).ok().and_then(|name| unsafe {
        if is_user {
            libc::getpwnam(name.as_ptr()).as_ref().map(|entry| entry.pw_uid)
        } else {
            libc::getgrnam(name.as_ptr()).as_ref().map(|entry| entry.gr_gid)
        }
    });
    let message = format_args!("{} identifier does not exist: {name}", if is_user { "User" } else { "Group" });
    found.map_or_else(|| cx.coded_error(&error::ERROR_PROTOTYPE, "ERR_UNKNOWN_CREDENTIAL", message), Ok)
}

fn set_identity(cx: &mut Context, given: Value, name: &'static str, set: unsafe extern "C" fn(u32) -> i32) -> JsResult {
    let id = identity(cx, given, name.ends_with("uid"))?;
    // SAFETY: each of these functions takes any number.
    check(unsafe { set(id) }).during(name).or_else(|error| error.throw(cx)).map(|()| Value::UNDEFINED)
}

fn set_groups(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(given) = args.get(0).as_array() else { return invalid_argument(cx, "groups", "Array", args.get(0)) };
    let groups = given.values().map(|group| identity(cx, group, false)).collect::<JsResult<Vec<_>>>()?;
    // SAFETY: there are that many groups.
    let result = check(unsafe { libc::setgroups(groups.len(), groups.as_ptr()) });
    result.during("setgroups").or_else(|error| error.throw(cx)).map(|()| Value::UNDEFINED)
}

fn call_if_present(cx: &mut Context, target: Value, key: PropertyKey) -> JsResult {
    let method = if target.is_nullish() { target } else { target.get(cx, key)? };
    if method.is_callable() {
        method.call(cx, target, &[])?;
    }
    Ok(Value::UNDEFINED)
}
