//! Operations on directories.

use std::fs::{self, DirBuilder};
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use super::entry::{DIRECTORY, Entry, kind_of};
use super::{Output, embedded};
use crate::bytes::Encoding;
use crate::error::{Explain, SystemResult};

/// The entries of a directory sorted by name, followed if `recursive` by those of each level below.
pub fn list(root: &Path, recursive: bool, syscall: &'static str) -> SystemResult<Vec<Entry>> {
    let read = |directory: &Path, prefix: &Path| {
        let describe = |entry: fs::DirEntry| Entry {
            path: prefix.join(entry.file_name()),
            kind: entry.file_type().map_or(0, kind_of),
        };
        let on_disk = || fs::read_dir(directory)?.map(|entry| entry.map(describe)).collect();
        let entries = embedded::list(directory, prefix).unwrap_or_else(on_disk);
        let mut entries: Vec<_> = entries.at(syscall, directory)?;
        entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        Ok(entries)
    };
    let (mut entries, mut next) = (read(root, Path::new(""))?, 0);
    while let Some(entry) = entries.get(next).filter(|_| recursive) {
        if entry.kind == DIRECTORY {
            let below = read(&root.join(&entry.path), &entry.path)?;
            entries.extend(below);
        }
        next += 1;
    }
    Ok(entries)
}

/// If `recursive`, the result is the first directory that had to be made.
pub fn make_directory(path: &Path, mode: u32, recursive: bool) -> SystemResult<Output> {
    if recursive && embedded::list(path, path).is_some_and(|listed| listed.is_ok()) {
        return Ok(Output::Nothing);
    }
    embedded::refuse_writing(path).at("mkdir", path)?;
    let is_missing = |path: &&Path| {
        !path.as_os_str().is_empty() && fs::metadata(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
    };
    let first = path.ancestors().filter(|_| recursive).take_while(is_missing).last();
    DirBuilder::new().mode(mode).recursive(recursive && !path.as_os_str().is_empty()).create(path).at("mkdir", path)?;
    Ok(first.map_or(Output::Nothing, |first| Output::name(first.into(), Some(Encoding::Utf8))))
}
