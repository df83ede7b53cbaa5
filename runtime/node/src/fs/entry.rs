//! What a directory lists.

use std::fs::FileType;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

pub struct Entry {
    /// Relative to the directory that was listed.
    pub path: PathBuf,
    /// One of the `UV_DIRENT` constants.
    pub kind: i32,
}

pub const FILE: i32 = 1;
pub const DIRECTORY: i32 = 2;

pub fn kind_of(it: FileType) -> i32 {
    let tests = [
        it.is_file(),
        it.is_dir(),
        it.is_symlink(),
        it.is_fifo(),
        it.is_socket(),
        it.is_char_device(),
        it.is_block_device(),
    ];
    (1..).zip(tests).find_map(|(kind, applies)| applies.then_some(kind)).unwrap_or(0)
}
