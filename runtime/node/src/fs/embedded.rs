//! The files that the executable holds, as a read-only file system. Each function is `None` for a path outside it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ingot_core::modules::files::{self, Entry};
use rustix::fs::{Access, MemfdFlags, Mode, OFlags, SealFlags};
use rustix::io::Errno;

use super::{Output, entry};
use crate::error::{Explain, SystemResult};

fn claim(path: &Path) -> Option<String> {
    files::claim(path.as_os_str().as_bytes())
}

/// The plain form of the path, and what is there.
fn find(path: &Path) -> Option<io::Result<(String, Entry)>> {
    let plain = claim(path)?;
    let is_under_file = || plain.match_indices('/').any(|(end, _)| files::read(&plain[..end]).is_some());
    Some(match files::find(&plain) {
        Some(entry) => Ok((plain, entry)),
        None => Err(if is_under_file() { Errno::NOTDIR } else { Errno::NOENT }.into()),
    })
}

/// Fails for a path inside, where nothing can be made.
pub fn refuse_writing(path: &Path) -> io::Result<()> {
    claim(path).map_or(Ok(()), |_| Err(Errno::ROFS.into()))
}

pub fn access(path: &Path, wanted: Access) -> Option<io::Result<()>> {
    Some(find(path)?.and_then(|(_, entry)| match entry {
        _ if wanted.contains(Access::WRITE_OK) => Err(Errno::ROFS.into()),
        Entry::File(_) if wanted.contains(Access::EXEC_OK) => Err(Errno::ACCESS.into()),
        _ => Ok(()),
    }))
}

pub fn real_path(path: &Path) -> Option<io::Result<PathBuf>> {
    Some(find(path)?.map(|(plain, _)| plain.into()))
}

pub fn read_link(path: &Path) -> Option<io::Result<PathBuf>> {
    Some(find(path)?.and(Err(Errno::INVAL.into())))
}

/// A sealed copy in memory, on which every operation on descriptors works.
pub fn open(path: &Path, flags: OFlags) -> Option<io::Result<File>> {
    let found = find(path)?;
    if flags.intersects(OFlags::WRONLY | OFlags::RDWR | OFlags::CREATE | OFlags::TRUNC) {
        return Some(Err(Errno::ROFS.into()));
    }
    Some(found.and_then(|(_, entry)| {
        let Entry::File(contents) = entry else { return Err(Errno::ISDIR.into()) };
        let mut file =
            File::from(rustix::fs::memfd_create("embedded", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        file.write_all(contents).and_then(|()| file.rewind())?;
        rustix::fs::fchmod(&file, Mode::from_bits_retain(0o644))?;
        rustix::fs::fcntl_add_seals(&file, SealFlags::WRITE | SealFlags::GROW | SealFlags::SHRINK)?;
        Ok(file)
    }))
}

/// The times and the owner are those of the executable, so that they change when the contents may have.
pub fn stats(path: &Path, syscall: &'static str, is_big: bool, may_lack: bool) -> Option<SystemResult<Output>> {
    let (plain, entry) = match find(path)? {
        Ok(found) => found,
        Err(error) => return Some(Output::stats(Err(error).at(syscall, path), is_big, may_lack)),
    };
    let mut stats =
        Output::stats(std::fs::metadata(ingot_system::process::EXECUTABLE).at(syscall, path), is_big, false);
    if let Ok(Output::Integers(fields, _)) = &mut stats
        && let [device, mode, links, _, _, _, _, inode, size, blocks, ..] = &mut fields[..]
    {
        (*mode, *size) = match entry {
            Entry::File(contents) => ((libc::S_IFREG | 0o644).into(), contents.len() as i128),
            Entry::Folder => ((libc::S_IFDIR | 0o755).into(), 0),
        };
        (*device, *links, *inode, *blocks) = (0, 1, files::serial_number(&plain).into(), (*size + 511) / 512);
    }
    Some(stats)
}

pub fn list(path: &Path, prefix: &Path) -> Option<io::Result<Vec<entry::Entry>>> {
    Some(find(path)?.and_then(|(plain, entry)| {
        let describe = |(name, is_folder)| entry::Entry {
            path: prefix.join(name),
            kind: if is_folder { entry::DIRECTORY } else { entry::FILE },
        };
        (entry == Entry::Folder)
            .then(|| files::list(&plain).into_iter().map(describe).collect())
            .ok_or(Errno::NOTDIR.into())
    }))
}
