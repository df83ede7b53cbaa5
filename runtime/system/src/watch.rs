//! Changes to files, by inotify. One queue should serve all watchers, since a user may have only 128.

use std::ffi::OsStr;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};

pub struct Change<'a> {
    /// What [`add`] has returned.
    pub id: i32,
    /// Whether a name came or went, as opposed to a change of contents or attributes.
    pub is_rename: bool,
    /// The entry, if a directory is watched.
    pub name: Option<&'a OsStr>,
}

/// A queue of changes, which can be polled and never blocks.
pub fn open() -> io::Result<OwnedFd> {
    Ok(inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK)?)
}

/// Returns an id, which is the same for the same file.
pub fn add(queue: BorrowedFd, path: &Path) -> io::Result<i32> {
    let names =
        WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::DELETE_SELF | WatchFlags::MOVE | WatchFlags::MOVE_SELF;
    Ok(inotify::add_watch(queue, path, names | WatchFlags::ATTRIB | WatchFlags::MODIFY)?)
}

pub fn remove(queue: BorrowedFd, id: i32) -> io::Result<()> {
    Ok(inotify::remove_watch(queue, id)?)
}

/// Passes on each change that is waiting.
pub fn drain(queue: BorrowedFd, mut receive: impl FnMut(Change)) {
    let mut buffer = [MaybeUninit::uninit(); 4096];
    let mut reader = Reader::new(queue, &mut buffer);
    while let Ok(event) = reader.next() {
        if !event.events().contains(ReadFlags::IGNORED) {
            let is_rename = !event.events().intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY);
            let name = event.file_name().map(|name| OsStr::from_bytes(name.to_bytes()));
            receive(Change { id: event.wd(), is_rename, name });
        }
    }
}
