//! Reading and writing.
//!
//! A synchronous call uses the program's buffer in place. The pool works on a copy, because the program may detach or
//! shrink the buffer meanwhile.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use ingot_core::output;
use ingot_core::prelude::*;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::fs::OFlags;
use rustix::io::retry_on_intr;

use super::{Output, embedded, finish, open, perform};
use crate::bytes::{self, Bytes};
use crate::convert::{Descriptor, FromValue, argument};
use crate::error::{Explain, SystemResult};
use crate::pool;

const COPY_EXCLUSIVE: u32 = 1;
const COPY_CLONE: u32 = 2;
const COPY_CLONE_ONLY: u32 = 4;

/// A file that is open already, or one to open for a single operation.
pub enum Target {
    Open(Descriptor),
    Path(PathBuf),
}

impl FromValue for Target {
    fn from_value(cx: &mut Context, value: Value) -> JsResult<Self> {
        if value.is_number() {
            Descriptor::from_value(cx, value).map(Self::Open)
        } else {
            PathBuf::from_value(cx, value).map(Self::Path)
        }
    }
}

impl Target {
    pub fn with<T>(&self, flags: u32, mode: u32, work: impl FnOnce(&File) -> SystemResult<T>) -> SystemResult<T> {
        match self {
            Self::Open(descriptor) => work(&descriptor.as_file()),
            Self::Path(path) => work(&open(path, flags, mode)?),
        }
    }
}

/// Waits where another process has made a shared descriptor non-blocking, so that no data is lost.
fn patiently<T>(file: &File, wanted: PollFlags, mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match attempt() {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                retry_on_intr(|| poll(&mut [PollFd::new(file, wanted)], None)).map(drop)?
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

pub fn read_to_end(mut file: &File) -> SystemResult<Vec<u8>> {
    let mut bytes = Vec::new();
    patiently(file, PollFlags::IN, || file.read_to_end(&mut bytes)).during("read").map(|_| bytes)
}

fn write_fully(mut file: &File, bytes: &[u8], position: Option<u64>) -> SystemResult<Output> {
    let mut written = 0;
    while written < bytes.len() {
        let result = patiently(file, PollFlags::OUT, || match position {
            Some(position) => file.write_at(&bytes[written..], position + written as u64),
            None => file.write(&bytes[written..]),
        });
        written += result.during("write")?;
    }
    Ok(Output::Integer(written as i64))
}

/// Runs `work` on the chunk that is the second argument after `done`, in the encoding that is the third.
fn with_chunk(
    cx: &mut Context,
    args: Args,
    work: impl FnOnce(&[u8]) -> SystemResult<Output> + Send + 'static,
) -> JsResult {
    if args.get(0).is_undefined() {
        output::flush();
        let result = bytes::with(cx, args.get(2), args.get(3), work)?;
        return finish(cx, result);
    }
    let bytes = bytes::to_vec(cx, args.get(2), args.get(3))?;
    perform(cx, args.get(0), Box::new(move || work(&bytes)))
}

/// `write(done, descriptor, chunk, encoding, position)`.
pub fn write(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (file, position) = (argument::<Descriptor>(cx, args, 1)?, argument(cx, args, 4)?);
    with_chunk(cx, args, move |bytes| write_fully(&file.as_file(), bytes, position))
}

/// `writeFile(done, target, chunk, encoding, flags, mode, flush)`.
pub fn write_file(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (target, flags, mode) = (argument::<Target>(cx, args, 1)?, argument(cx, args, 4)?, argument(cx, args, 5)?);
    let must_flush = args.get(6).to_boolean();
    with_chunk(cx, args, move |bytes| {
        target.with(flags, mode, |file| {
            write_fully(file, bytes, None)?;
            if must_flush { file.sync_all() } else { Ok(()) }.during("fsync").map(Output::from)
        })
    })
}

/// `read(done, descriptor, view, offset, length, position)`.
pub fn read(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (file, position) = (argument::<Descriptor>(cx, args, 1)?, argument::<Option<u64>>(cx, args, 5)?);
    let (offset, length) = (argument::<usize>(cx, args, 3)?, argument::<usize>(cx, args, 4)?);
    let place = move |view, length: usize| {
        Bytes::of(view).filter(|view| offset + length <= view.length).map(|view| view.slice(offset..offset + length))
    };
    let read_into = move |buffer: &mut [u8]| {
        let result = retry_on_intr(|| match position {
            Some(position) => rustix::io::pread(file.borrow(), &mut *buffer, position),
            None => rustix::io::read(file.borrow(), &mut *buffer),
        });
        result.during("read")
    };
    let Some(target) = place(args.get(2), length) else { return cx.range_error("The buffer is too small") };
    output::flush();
    if args.get(0).is_undefined() {
        return target.with(read_into).or_else(|error| error.throw(cx)).map(Value::from);
    }
    let view = Persistent::new(args.get(2));
    let work = move || {
        let mut buffer = vec![0; length];
        read_into(&mut buffer).map(|count| (buffer, count))
    };
    pool::submit(cx, args.get(0), work, move |cx, result| {
        let (buffer, count) = result.or_else(|error| error.throw(cx))?;
        place(view.get(), count).inspect(|target| target.with(|target| target.copy_from_slice(&buffer[..count])));
        Ok(count.into())
    })
}

pub fn copy(from: &Path, to: &Path, mode: u32) -> io::Result<()> {
    let mut source = embedded::open(from, OFlags::RDONLY).unwrap_or_else(|| File::open(from))?;
    let facts = source.metadata()?;
    if facts.is_dir() {
        return Err(rustix::io::Errno::ISDIR.into());
    }
    let mut options = File::options();
    options.write(true).create(true).truncate(false).create_new(mode & COPY_EXCLUSIVE != 0).mode(facts.mode());
    let mut target = options.open(to)?;
    let earlier = target.metadata()?;
    if (earlier.dev(), earlier.ino()) == (facts.dev(), facts.ino()) {
        return Ok(());
    }
    if earlier.is_file() {
        target.set_len(0)?;
        target.set_permissions(facts.permissions())?;
    }
    match (mode & (COPY_CLONE | COPY_CLONE_ONLY) != 0).then(|| rustix::fs::ioctl_ficlone(&target, &source)) {
        Some(result) if result.is_ok() || mode & COPY_CLONE_ONLY != 0 => Ok(result?),
        _ => io::copy(&mut source, &mut target).map(drop),
    }
}
