//! `node:os`.

use std::ffi::{CStr, OsStr, OsString};
use std::net::{IpAddr, Ipv4Addr};
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use ingot_core::function::NativeFn;
use ingot_core::prelude::*;
use ingot_system::machine;
use rustix::process::{Pid, getpriority_process, setpriority_process};
use rustix::system::uname;

use crate::convert::{argument, array, record, text};
use crate::error::Explain;
use crate::net::address;
use crate::process::{ARCHITECTURE, ENVIRONMENT, PLATFORM};

const fn method(name: &'static str, function: NativeFn) -> Builtin {
    Builtin::native(NativeCode::new(name, 0, function)).enumerable()
}

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("arch", |cx, _, _| Ok(text(cx, ARCHITECTURE))),
    method("availableParallelism", |_, _, _| Ok(std::thread::available_parallelism().map_or(1, usize::from).into())),
    method("cpus", processors),
    method("endianness", |cx, _, _| Ok(text(cx, if cfg!(target_endian = "big") { "BE" } else { "LE" }))),
    method("freemem", |_, _, _| Ok((machine::available_memory() as f64).into())),
    method("getPriority", get_priority),
    method("homedir", |cx, _, _| variable(cx, "HOME")?.map_or_else(|| user(cx)?.get(cx, key!("homedir")), Ok)),
    method("hostname", |cx, _, _| Ok(c_text(cx, uname().nodename()))),
    method("loadavg", |cx, _, _| {
        Ok(array(cx, machine::load_averages(), |_, load| ((load * 100.0).round() / 100.0).into()))
    }),
    method("networkInterfaces", interfaces),
    method("platform", |cx, _, _| Ok(text(cx, PLATFORM))),
    method("release", |cx, _, _| Ok(c_text(cx, uname().release()))),
    method("setPriority", set_priority),
    method("tmpdir", temporary_directory),
    method("totalmem", |_, _, _| Ok((machine::total_memory() as f64).into())),
    method("type", |cx, _, _| Ok(c_text(cx, uname().sysname()))),
    method("userInfo", |cx, _, _| user(cx)),
    method("uptime", |_, _, _| Ok(machine::uptime().into())),
    method("version", |cx, _, _| Ok(c_text(cx, uname().version()))),
    method("machine", |cx, _, _| Ok(c_text(cx, uname().machine()))),
    Builtin::object("constants", &crate::constants::OS).enumerable(),
    Builtin::text("EOL", "\n").enumerable(),
    Builtin::text("devNull", "/dev/null").enumerable(),
]);

fn c_text(cx: &mut Context, name: &CStr) -> Value {
    text(cx, OsStr::from_bytes(name.to_bytes()))
}

/// A variable of `process.env` that is not empty.
fn variable(cx: &mut Context, name: &str) -> JsResult<Option<Value>> {
    let (environment, key) = (ENVIRONMENT.get(cx), PropertyKey::from_text(cx, name));
    Ok(Some(environment.get(cx, key)?).filter(|value| value.to_boolean()))
}

fn temporary_directory(cx: &mut Context, _: Value, _: Args) -> JsResult {
    for name in ["TMPDIR", "TMP", "TEMP"] {
        if let Some(value) = variable(cx, name)? {
            let path = value.to_string(cx)?.to_string();
            return Ok(text(cx, path.strip_suffix('/').filter(|rest| !rest.is_empty()).unwrap_or(&path)));
        }
    }
    Ok(text(cx, "/tmp"))
}

fn get_priority(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let priority = getpriority_process(Pid::from_raw(argument::<i32>(cx, args, 0)?.max(0)));
    priority.during("uv_os_getpriority").or_else(|error| error.throw(cx)).map(Value::smi)
}

fn set_priority(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let has_pid = !args.get(1).is_undefined();
    let pid = if has_pid { argument::<i32>(cx, args, 0)?.max(0) } else { 0 };
    let result = setpriority_process(Pid::from_raw(pid), argument(cx, args, has_pid.into())?);
    result.during("uv_os_setpriority").or_else(|error| error.throw(cx)).map(|()| Value::UNDEFINED)
}

fn user(cx: &mut Context) -> JsResult {
    // SAFETY: only this thread asks, and the entry and its strings are copied before the next call.
    let entry = unsafe {
        let copy = |name| OsString::from(OsStr::from_bytes(CStr::from_ptr(name).to_bytes()));
        let entry = libc::getpwuid(libc::geteuid()).as_ref();
        entry
            .map(|entry| (entry.pw_uid, entry.pw_gid, [entry.pw_name, entry.pw_dir, entry.pw_shell].map(|at| copy(at))))
    };
    let entry = entry.ok_or(rustix::io::Errno::NOENT).during("uv_os_get_passwd");
    let (uid, gid, [name, home, shell]) = entry.or_else(|error| error.throw(cx))?;
    let user = record!(cx, {
        "uid": uid.into(), "gid": gid.into(),
        "username": text(cx, name), "homedir": text(cx, home), "shell": text(cx, shell),
    });
    user.to_object(cx)?.set_prototype_of(cx, None).map(|_| user)
}

fn processors(cx: &mut Context, _: Value, _: Args) -> JsResult {
    let milliseconds = |time: Duration| Value::integer(time.as_millis() as i64);
    Ok(array(cx, machine::processors(), |cx, processor| {
        record!(cx, {
            "model": text(cx, processor.model.as_deref().unwrap_or("unknown")),
            "speed": processor.megahertz.into(),
            "times": record!(cx, {
                "user": milliseconds(processor.user), "nice": milliseconds(processor.nice),
                "sys": milliseconds(processor.system), "idle": milliseconds(processor.idle),
                "irq": milliseconds(processor.interrupts),
            }),
        })
    }))
}

struct Interface {
    name: String,
    address: std::net::SocketAddr,
    mask: IpAddr,
    is_loopback: bool,
}

fn list_interfaces() -> std::io::Result<Vec<Interface>> {
    const RUNNING: u32 = (libc::IFF_UP | libc::IFF_RUNNING) as u32;
    let mut first = std::ptr::null_mut();
    // SAFETY: the list is read as the system made it, and freed after its last use.
    unsafe {
        crate::error::check(libc::getifaddrs(&mut first))?;
        let entries = std::iter::successors(first.as_ref(), |entry| entry.ifa_next.as_ref());
        let interfaces = entries.filter(|entry| entry.ifa_flags & RUNNING == RUNNING).filter_map(|entry| {
            Some(Interface {
                name: CStr::from_ptr(entry.ifa_name).to_string_lossy().into(),
                address: address::from_raw(entry.ifa_addr)?,
                mask: address::from_raw(entry.ifa_netmask).map_or(Ipv4Addr::UNSPECIFIED.into(), |mask| mask.ip()),
                is_loopback: entry.ifa_flags & libc::IFF_LOOPBACK as u32 != 0,
            })
        });
        let interfaces = interfaces.collect();
        libc::freeifaddrs(first);
        Ok(interfaces)
    }
}

fn interfaces(cx: &mut Context, _: Value, _: Args) -> JsResult {
    let result = JsObject::new(cx);
    let interfaces = list_interfaces().during("uv_interface_addresses").or_else(|error| error.throw(cx))?;
    for Interface { name, address, mask, is_loopback } in interfaces {
        let mac = machine::hardware_address(&name);
        let prefix = match mask {
            IpAddr::V4(mask) => mask.to_bits().count_ones(),
            IpAddr::V6(mask) => mask.to_bits().count_ones(),
        };
        let entry = record!(cx, {
            "address": text(cx, address.ip().to_string()),
            "netmask": text(cx, mask.to_string()),
            "family": address::family(address),
            "mac": text(cx, mac.as_deref().unwrap_or("00:00:00:00:00:00")),
            "internal": is_loopback.into(),
            "cidr": text(cx, format!("{}/{prefix}", address.ip())),
        });
        if let std::net::SocketAddr::V6(address) = address {
            entry.to_object(cx)?.put(cx, key!("scopeid"), address.scope_id().into(), Attributes::DEFAULT);
        }
        let key = PropertyKey::from_text(cx, &name);
        let list = result.peek(cx, key).and_then(Value::as_array).unwrap_or_else(|| JsArray::new(cx));
        list.push(cx, entry)?;
        result.put(cx, key, list.into(), Attributes::DEFAULT);
    }
    Ok(result.into())
}
