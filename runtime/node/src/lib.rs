//! Node's event loop, and the system calls behind `process`, `os`, `fs`, `net`, `http` and `child_process`.
//!
//! Most of this is native modules for the TypeScript in `runtime/lib`, whose types are in `runtime/lib/types`.
//! Each is an optional part. `docs/node-io.md` describes the whole.

pub mod bytes;
mod callback;
mod constants;
pub mod convert;
mod error;
mod event_loop;
mod fs;
mod http;
mod net;
mod os;
pub mod pool;
mod process;
mod signals;
mod spawn;
mod tty;

use ingot_core::intrinsics::{GLOBAL, MODULES};
use ingot_core::prelude::*;

use self::callback::Callback;
use self::error::SystemError;

#[unsafe(export_name = "ingot_part_process")]
static PROCESS: Part = Part {
    extensions: &[
        (&GLOBAL, &[Builtin::object("process", &process::PROCESS)]),
        (&MODULES, &[Builtin::object("node:process", &process::PROCESS)]),
    ],
};

#[unsafe(export_name = "ingot_part_process_system")]
static PROCESS_SYSTEM: Part = Part { extensions: &[(&process::PROCESS, process::system::MEMBERS)] };

macro_rules! modules {
    ($($part:ident = $symbol:literal: $specifier:literal from $module:ident;)*) => {$(
        #[unsafe(export_name = $symbol)]
        static $part: Part = Part { extensions: &[(&MODULES, &[Builtin::object($specifier, &$module::MODULE)])] };
    )*};
}
modules! {
    ERRNO = "ingot_part_errno": "ingot:errno" from error;
    FS = "ingot_part_fs": "ingot:fs" from fs;
    HTTP = "ingot_part_http": "ingot:http" from http;
    NET = "ingot_part_net": "ingot:net" from net;
    OS = "ingot_part_os": "node:os" from os;
    SIGNALS = "ingot_part_signals": "ingot:signals" from signals;
    SPAWN = "ingot_part_spawn": "ingot:spawn" from spawn;
    TTY = "ingot_part_tty": "ingot:tty" from tty;
}
