//! `ingot:fs`: operations on files.
//!
//! Each takes `done` first. Without it the operation runs at once and returns or throws. With it the same work runs on
//! the thread pool, and `done` receives the outcome.

mod contents;
mod embedded;
mod entry;
mod output;
mod tree;
mod watch;

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{chown, fchown, lchown, symlink};
use std::path::{Path, PathBuf};

use ingot_core::prelude::*;
use rustix::fs::{Access, AtFlags, CWD, Mode, OFlags, Timespec, Timestamps};

use self::output::Output;
use crate::bytes::Encoding;
use crate::convert::{Descriptor, FromValue, argument};
use crate::error::{Explain, SystemResult};
use crate::pool;

/// Each row converts the arguments to plain data, and gives the work as an expression.
macro_rules! operations {
    ($($name:literal($($parameter:ident: $type:ty),*) => $work:expr;)* $(+ $other:expr;)*) => {
        &[$(Builtin::method($name, 0, |cx, _, args| {
            let mut indices = 1..;
            $(let $parameter: $type = argument(cx, args, indices.next().unwrap_or(0))?;)*
            perform(cx, args.get(0), Box::new(move || $work.map(Output::from)))
        }),)* $($other),*]
    };
}

pub static MODULE: Intrinsic = Intrinsic::object(operations! {
    "access"(path: PathBuf, mode: u32) => access(&path, Access::from_bits_retain(mode)).at("access", &path);
    "exists"(path: PathBuf) => SystemResult::Ok(Output::Boolean(access(&path, Access::EXISTS).is_ok()));
    "open"(path: PathBuf, flags: u32, mode: u32) => open(&path, flags, mode).map(File::into_raw_fd);
    "close"(file: Descriptor) => file.close().during("close");
    "stat"(path: PathBuf, big: bool, may_lack: bool) => embedded::stats(&path, "stat", big, may_lack)
        .unwrap_or_else(|| Output::stats(fs::metadata(&path).at("stat", &path), big, may_lack));
    "lstat"(path: PathBuf, big: bool, may_lack: bool) => embedded::stats(&path, "lstat", big, may_lack)
        .unwrap_or_else(|| Output::stats(fs::symlink_metadata(&path).at("lstat", &path), big, may_lack));
    "fstat"(file: Descriptor, big: bool) => Output::stats(file.as_file().metadata().during("fstat"), big, false);
    "statfs"(path: PathBuf, big: bool) => rustix::fs::statfs(&path).at("statfs", &path).map(|it| Output::file_system(&it, big));
    "chmod"(path: PathBuf, mode: u32) => rustix::fs::chmod(&path, Mode::from_bits_retain(mode)).at("chmod", &path);
    "fchmod"(file: Descriptor, mode: u32) => rustix::fs::fchmod(file.borrow(), Mode::from_bits_retain(mode)).during("fchmod");
    "chown"(path: PathBuf, user: u32, group: u32) => chown(&path, Some(user), Some(group)).at("chown", &path);
    "lchown"(path: PathBuf, user: u32, group: u32) => lchown(&path, Some(user), Some(group)).at("lchown", &path);
    "fchown"(file: Descriptor, user: u32, group: u32) => fchown(file.borrow(), Some(user), Some(group)).during("fchown");
    "utimes"(path: PathBuf, times: Timestamps) => rustix::fs::utimensat(CWD, &path, &times, AtFlags::empty()).at("utime", &path);
    "lutimes"(path: PathBuf, times: Timestamps) =>
        rustix::fs::utimensat(CWD, &path, &times, AtFlags::SYMLINK_NOFOLLOW).at("lutime", &path);
    "futimes"(file: Descriptor, times: Timestamps) => rustix::fs::futimens(file.borrow(), &times).during("futime");
    "fsync"(file: Descriptor) => file.as_file().sync_all().during("fsync");
    "fdatasync"(file: Descriptor) => file.as_file().sync_data().during("fdatasync");
    "truncate"(target: contents::Target, length: u64) =>
        target.with(libc::O_RDWR as u32, 0, |file| file.set_len(length).during("ftruncate"));
    "rename"(from: PathBuf, to: PathBuf) => fs::rename(&from, &to).between("rename", &from, &to);
    "link"(from: PathBuf, to: PathBuf) => fs::hard_link(&from, &to).between("link", &from, &to);
    "symlink"(target: PathBuf, path: PathBuf) => symlink(&target, &path).between("symlink", &target, &path);
    "readlink"(path: PathBuf, encoding: Option<Encoding>) => embedded::read_link(&path)
        .unwrap_or_else(|| fs::read_link(&path)).at("readlink", &path).map(|target| Output::name(target, encoding));
    "realpath"(path: PathBuf, encoding: Option<Encoding>) => embedded::real_path(&path)
        .unwrap_or_else(|| fs::canonicalize(&path)).at("realpath", &path).map(|real| Output::name(real, encoding));
    "unlink"(path: PathBuf) => fs::remove_file(&path).at("unlink", &path);
    "rmdir"(path: PathBuf) => fs::remove_dir(&path).at("rmdir", &path);
    "removeTree"(path: PathBuf) => fs::remove_dir_all(&path).at("rm", &path);
    "mkdir"(path: PathBuf, mode: u32, recursive: bool) => tree::make_directory(&path, mode, recursive);
    "mkdtemp"(prefix: OsString, encoding: Option<Encoding>) => make_temporary(prefix, false, encoding);
    "mkstemp"(prefix: OsString, encoding: Option<Encoding>) => make_temporary(prefix, true, encoding);
    "readdir"(path: PathBuf, encoding: Option<Encoding>, with_types: bool, recursive: bool) =>
        tree::list(&path, recursive, "scandir").map(|entries| Output::Entries { entries, encoding, with_types });
    "opendir"(path: PathBuf, encoding: Option<Encoding>, recursive: bool) =>
        tree::list(&path, recursive, "opendir").map(|entries| Output::Entries { entries, encoding, with_types: true });
    "copyFile"(from: PathBuf, to: PathBuf, mode: u32) => contents::copy(&from, &to, mode).between("copyfile", &from, &to);
    "readFile"(target: contents::Target, flags: u32, encoding: Option<Encoding>) =>
        target.with(flags, 0o666, contents::read_to_end).map(|bytes| Output::Bytes(bytes, encoding));
    + Builtin::method("writeFile", 0, contents::write_file);
    + Builtin::method("read", 0, contents::read);
    + Builtin::method("write", 0, contents::write);
    + Builtin::method("startWatching", 1, watch::start);
    + Builtin::method("addWatch", 1, watch::add);
    + Builtin::method("removeWatch", 1, watch::remove);
    + Builtin::method("setWatchingReferenced", 1, watch::set_referenced);
    + Builtin::object("constants", &crate::constants::FS);
});

type Work = Box<dyn FnOnce() -> SystemResult<Output> + Send>;

fn perform(cx: &mut Context, done: Value, work: Work) -> JsResult {
    // The file may be standard output under another name, or the work may wait for whoever reads that.
    ingot_core::output::flush();
    if done.is_undefined() { finish(cx, work()) } else { pool::submit(cx, done, work, finish) }
}

fn finish(cx: &mut Context, result: SystemResult<Output>) -> JsResult {
    result.or_else(|error| error.throw(cx))?.into_value(cx)
}

fn open(path: &Path, flags: u32, mode: u32) -> SystemResult<File> {
    let (flags, mode) = (OFlags::from_bits_retain(flags) | OFlags::CLOEXEC, Mode::from_bits_retain(mode));
    let on_disk = || Ok(rustix::io::retry_on_intr(|| rustix::fs::open(path, flags, mode))?.into());
    embedded::open(path, flags).unwrap_or_else(on_disk).at("open", path)
}

fn access(path: &Path, wanted: Access) -> std::io::Result<()> {
    embedded::access(path, wanted).unwrap_or_else(|| Ok(rustix::fs::access(path, wanted)?))
}

fn make_temporary(prefix: OsString, is_file: bool, encoding: Option<Encoding>) -> SystemResult<Output> {
    let mut name = [prefix.as_bytes(), b"XXXXXX\0"].concat();
    let template = name.as_mut_ptr().cast();
    // SAFETY: the name is a C string, of which these change only the last six letters.
    let status = unsafe {
        if is_file { libc::mkostemp(template, libc::O_CLOEXEC) } else { -i32::from(libc::mkdtemp(template).is_null()) }
    };
    let result = crate::error::check(status);
    name.pop();
    let path = PathBuf::from(OsString::from_vec(name));
    result.at(if is_file { "mkstemp" } else { "mkdtemp" }, &path)?;
    let name = Output::name(path, encoding);
    Ok(if is_file { Output::List(vec![name, status.into()]) } else { name })
}

impl FromValue for Encoding {
    fn from_value(cx: &mut Context, name: Value) -> JsResult<Self> {
        Encoding::from_value(cx, name)
    }
}

/// From the times of access and of modification, in seconds.
impl FromValue for Timestamps {
    fn from_value(cx: &mut Context, pair: Value) -> JsResult<Self> {
        let times = Vec::<f64>::from_value(cx, pair)?;
        let [last_access, last_modification] = [0, 1].map(|index| {
            let microseconds = (times.get(index).unwrap_or(&0.0) * 1e6).round() as i64;
            Timespec { tv_sec: microseconds.div_euclid(1_000_000), tv_nsec: microseconds.rem_euclid(1_000_000) * 1000 }
        });
        Ok(Self { last_access, last_modification })
    }
}
