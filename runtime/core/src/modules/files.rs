//! The files that the executable holds. They form a read-only tree under [`ROOT`], which is on no disk.

use std::sync::OnceLock;

use ingot_abi::program::EmbeddedFile;
pub use ingot_abi::program::FILES_ROOT as ROOT;

use super::specifier;

/// What a path under [`ROOT`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File(&'static [u8]),
    Folder,
}

struct Shared(&'static [EmbeddedFile]);

// SAFETY: the files are constant data.
unsafe impl Send for Shared {}
// SAFETY: likewise.
unsafe impl Sync for Shared {}

/// Outside the context, because the threads that work for `node:fs` have none.
static FILES: OnceLock<Shared> = OnceLock::new();

pub(crate) fn install(files: &'static [EmbeddedFile]) {
    if !files.is_empty() {
        FILES.get_or_init(|| Shared(files));
    }
}

fn all() -> &'static [EmbeddedFile] {
    FILES.get().map_or(&[], |files| files.0)
}

/// The plain form of `path`, if it is the tree's to answer for. It need not exist.
pub fn claim(path: &[u8]) -> Option<String> {
    if all().is_empty() || !path.starts_with(ROOT.as_bytes()) {
        return None;
    }
    let path = specifier::normalize(str::from_utf8(path).ok()?);
    path.strip_prefix(ROOT).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')).then_some(path)
}

/// The files from `path` on, in the order of their paths.
fn starting_at(path: &str) -> &'static [EmbeddedFile] {
    let files = all();
    &files[files.partition_point(|file| file.path() < path)..]
}

/// The paths of the files under a folder, relative to it.
fn descendants(folder: &str) -> impl Iterator<Item = &'static str> + use<> {
    let prefix = format!("{folder}/");
    starting_at(&prefix).iter().map_while(move |file| file.path().strip_prefix(&prefix))
}

/// `path` is in its plain form.
pub fn find(path: &str) -> Option<Entry> {
    match starting_at(path).first() {
        Some(file) if file.path() == path => Some(Entry::File(file.contents())),
        _ => descendants(path).next().map(|_| Entry::Folder),
    }
}

pub fn read(path: &str) -> Option<&'static [u8]> {
    match find(path)? {
        Entry::File(contents) => Some(contents),
        Entry::Folder => None,
    }
}

/// A number that no other file or folder of the tree has.
pub fn serial_number(path: &str) -> u64 {
    let first = if read(path).is_some() { path.to_owned() } else { format!("{path}/") };
    let position = all().len() - starting_at(&first).len();
    (position as u64) << 12 | path.matches('/').count() as u64
}

/// The names in a folder, sorted, each with whether it is a folder.
pub fn list(folder: &str) -> Vec<(&'static str, bool)> {
    let first_segment = |path: &'static str| path.split_once('/').map_or((path, false), |(name, _)| (name, true));
    let mut names: Vec<_> = descendants(folder).map(first_segment).collect();
    names.dedup();
    names.sort_unstable();
    names
}
