//! Failed system calls, as the errors that Node makes of them.

use std::io;
use std::path::{Path, PathBuf};

use ingot_core::error::ERROR_PROTOTYPE;
use ingot_core::prelude::*;

use crate::constants::ERRORS;
use crate::convert::{argument, text};

/// `ingot:errno`.
pub static MODULE: Intrinsic = Intrinsic::object(&[Builtin::method("describeErrno", 1, |cx, _, args| {
    let (name, description) = describe_errno(argument::<i32>(cx, args, 0)?.wrapping_neg());
    let pair = [text(cx, name), text(cx, description)];
    Ok(JsArray::from_values(cx, &pair).into())
})]);

/// Plain data, so that any thread can make one.
#[derive(Debug)]
pub struct SystemError {
    pub errno: i32,
    syscall: &'static str,
    path: Option<PathBuf>,
    destination: Option<PathBuf>,
}

pub type SystemResult<T> = Result<T, SystemError>;

fn describe_errno(errno: i32) -> (&'static str, &'static str) {
    ERRORS.iter().find(|row| row.0 == errno).map_or(("UNKNOWN", "unknown error"), |row| (row.1, row.2))
}

fn errno_of(error: impl Into<io::Error>) -> i32 {
    let error = error.into();
    error.raw_os_error().unwrap_or(if error.kind() == io::ErrorKind::OutOfMemory { libc::ENOMEM } else { libc::EINVAL })
}

/// The number, or else the negated error number, for natives whose callers word the error themselves.
pub fn status(result: io::Result<i32>) -> Value {
    Value::smi(result.unwrap_or_else(|error| -errno_of(error)))
}

impl SystemError {
    pub fn new(error: impl Into<io::Error>, syscall: &'static str) -> Self {
        Self { errno: errno_of(error), syscall, path: None, destination: None }
    }

    /// Throws an error such as `ENOENT: no such file or directory, open 'a'`.
    pub fn throw<T>(&self, cx: &mut Context) -> JsResult<T> {
        let (code, description) = describe_errno(self.errno);
        Err(self.throw_with(cx, format!("{code}: {description}, {}", self.syscall)))
    }

    /// Throws an error such as `kill ESRCH`.
    pub fn throw_tersely<T>(&self, cx: &mut Context) -> JsResult<T> {
        Err(self.throw_with(cx, format!("{} {}", self.syscall, describe_errno(self.errno).0)))
    }

    #[cold]
    fn throw_with(&self, cx: &mut Context, mut message: String) -> Thrown {
        let paths = [(key!("path"), " ", &self.path), (key!("dest"), " -> ", &self.destination)];
        let paths = paths.map(|(key, lead, path)| Some((key, lead, path.as_ref()?.to_string_lossy())));
        message.extend(paths.iter().flatten().map(|(_, lead, path)| format!("{lead}'{path}'")));
        let error = cx.new_error(&ERROR_PROTOTYPE, &message);
        error.put(cx, key!("errno"), Value::smi(-self.errno), Attributes::DEFAULT);
        let texts = [(key!("code"), describe_errno(self.errno).0), (key!("syscall"), self.syscall)];
        for (key, value) in texts.into_iter().chain(paths.iter().flatten().map(|(key, _, path)| (*key, &**path))) {
            let value = text(cx, value);
            error.put(cx, key, value, Attributes::DEFAULT);
        }
        cx.throw::<()>(error.into()).unwrap_err()
    }
}

/// Adds to a failure what was being done.
pub trait Explain<T>: Sized {
    fn during(self, syscall: &'static str) -> SystemResult<T>;

    fn at(self, syscall: &'static str, path: &Path) -> SystemResult<T> {
        self.during(syscall).map_err(|error| SystemError { path: Some(path.into()), ..error })
    }

    fn between(self, syscall: &'static str, path: &Path, destination: &Path) -> SystemResult<T> {
        self.at(syscall, path).map_err(|error| SystemError { destination: Some(destination.into()), ..error })
    }
}

impl<T, E: Into<io::Error>> Explain<T> for Result<T, E> {
    fn during(self, syscall: &'static str) -> SystemResult<T> {
        self.map_err(|error| SystemError::new(error, syscall))
    }
}

/// The status of a C function that sets `errno` and returns -1.
pub fn check(status: i32) -> io::Result<()> {
    if status == -1 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
