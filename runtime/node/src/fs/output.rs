//! The results of operations as plain data, which any thread can make.

use std::fs::Metadata;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

use ingot_core::prelude::*;

use super::entry::Entry;
use crate::bytes::{self, Encoding};
use crate::convert::array;
use crate::error::SystemResult;

pub enum Output {
    Nothing,
    Boolean(bool),
    Integer(i64),
    /// As BigInts if the flag is set.
    Integers(Vec<i128>, bool),
    Bytes(Vec<u8>, Option<Encoding>),
    List(Vec<Output>),
    /// The name of each, followed by its type if that is wanted.
    Entries {
        entries: Vec<Entry>,
        encoding: Option<Encoding>,
        with_types: bool,
    },
}

impl From<()> for Output {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

impl From<i32> for Output {
    fn from(number: i32) -> Self {
        Self::Integer(number.into())
    }
}

impl Output {
    pub fn name(path: PathBuf, encoding: Option<Encoding>) -> Self {
        Self::Bytes(path.into_os_string().into_vec(), encoding)
    }

    /// The fields of `fs.Stats` in order, with each time as seconds and nanoseconds.
    pub fn stats(result: SystemResult<Metadata>, is_big: bool, may_lack: bool) -> SystemResult<Self> {
        let it = match result {
            Err(error) if may_lack && matches!(error.errno, libc::ENOENT | libc::ENOTDIR) => return Ok(Self::Nothing),
            result => result?,
        };
        let birth = it.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        let [mode, user, group] = [it.mode(), it.uid(), it.gid()].map(u64::from);
        let facts =
            [it.dev(), mode, it.nlink(), user, group, it.rdev(), it.blksize(), it.ino(), it.size(), it.blocks()];
        let times = [it.atime(), it.atime_nsec(), it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec()];
        let birth = [birth.as_secs().into(), birth.subsec_nanos().into()];
        Ok(Self::Integers(
            facts.map(i128::from).into_iter().chain(times.map(i128::from)).chain(birth).collect(),
            is_big,
        ))
    }

    pub fn file_system(it: &rustix::fs::StatFs, is_big: bool) -> Self {
        let sizes = [it.f_type, it.f_bsize, it.f_frsize].map(i128::from);
        let counts = [it.f_blocks, it.f_bfree, it.f_bavail, it.f_files, it.f_ffree].map(i128::from);
        Self::Integers([&sizes[..], &counts].concat(), is_big)
    }

    pub fn into_value(self, cx: &mut Context) -> JsResult {
        Ok(match self {
            Self::Nothing => Value::UNDEFINED,
            Self::Boolean(value) => value.into(),
            Self::Integer(value) => Value::integer(value),
            Self::Integers(values, true) => array(cx, values, |cx, value| JsBigInt::from_i128(cx, value).into()),
            Self::Integers(values, false) => array(cx, values, |_, value| Value::number(value as f64)),
            Self::Bytes(bytes, encoding) => bytes::decode(cx, &bytes, encoding)?,
            Self::List(items) => {
                let values = items.into_iter().map(|item| item.into_value(cx)).collect::<JsResult<List>>()?;
                JsArray::from_values(cx, &values).into()
            }
            Self::Entries { entries, encoding, with_types } => {
                let mut values = List::new();
                for Entry { path, kind } in entries {
                    values.push(Self::name(path, encoding).into_value(cx)?);
                    values.extend(with_types.then(|| Value::smi(kind)));
                }
                JsArray::from_values(cx, &values).into()
            }
        })
    }
}
