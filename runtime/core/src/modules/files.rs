//! The files that the executable holds. They form a read-only tree under [`ROOT`], which is on no disk.

use ingot_abi::program::EmbeddedFile;
pub use ingot_abi::program::FILES_ROOT as ROOT;

use super::specifier;
use crate::Context;

/// What a path under [`ROOT`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File(&'static [u8]),
    Folder,
}

fn all(cx: &Context) -> &'static [EmbeddedFile] {
    // SAFETY: the compiler emitted the slice.
    unsafe { cx.program.files.get() }
}

/// The plain form of `path`, if it is the tree's to answer for. It need not exist.
pub fn claim(cx: &Context, path: &[u8]) -> Option<String> {
    if all(cx).is_empty() || !path.starts_with(ROOT.as_bytes()) {
        return None;
    }
    let path = specifier::normalize(str::from_utf8(path).ok()?);
    path.strip_prefix(ROOT).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')).then_some(path)
}

/// The files from `path` on, in the order of their paths.
fn starting_at(cx: &Context, path: &str) -> &'static [EmbeddedFile] {
    let files = all(cx);
    &files[files.partition_point(|file| file.path() < path)..]
}

/// The paths of the files under a folder, relative to it.
fn descendants(cx: &Context, folder: &str) -> impl Iterator<Item = &'static str> + use<> {
    let prefix = format!("{folder}/");
    starting_at(cx, &prefix).iter().map_while(move |file| file.path().strip_prefix(&prefix))
}

/// `path` is in its plain form.
pub fn find(cx: &Context, path: &str) -> Option<Entry> {
    match starting_at(cx, path).first() {
        Some(file) if file.path() == path => Some(Entry::File(file.contents())),
        _ => descendants(cx, path).next().map(|_| Entry::Folder),
    }
}

pub fn read(cx: &Context, path: &str) -> Option<&'static [u8]> {
    match find(cx, path)? {
        Entry::File(contents) => Some(contents),
        Entry::Folder => None,
    }
}

/// The names in a folder, sorted, each with whether it is a folder.
pub fn list(cx: &Context, folder: &str) -> Vec<(&'static str, bool)> {
    let first_segment = |path: &'static str| path.split_once('/').map_or((path, false), |(name, _)| (name, true));
    let mut names: Vec<_> = descendants(cx, folder).map(first_segment).collect();
    names.dedup();
    names.sort_unstable();
    names
}
