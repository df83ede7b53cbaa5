//! Finds files by patterns, and gives each file the path that it has at run time.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use ingot_abi::program::FILES_ROOT;
use walkdir::WalkDir;

/// A path without `.` and `..`, whatever links it passes through.
pub fn normalize(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}

pub fn is_in_package(path: &Path) -> bool {
    path.components().any(|component| component.as_os_str() == "node_modules")
}

pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Whether a file is machine code, such as an addon or the output of an earlier build. None can run once it is embedded.
pub fn is_native(path: &Path) -> bool {
    let mut magic = [0; 4];
    File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == *b"\x7fELF"
}

/// The files under a folder, with their paths relative to it, sorted. Hidden files and installed packages are left out.
fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = (PathBuf, String)> {
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    let entries = entries
        .filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path()) && entry.file_name() != "node_modules");
    entries.flatten().filter(|entry| entry.file_type().is_file()).filter_map(move |entry| {
        let relative = entry.path().strip_prefix(folder).ok()?.to_str()?.to_owned();
        Some((entry.into_path(), relative))
    })
}

/// The file at `path`, or those in the folder there.
pub fn under(path: &Path) -> Vec<PathBuf> {
    walk(path, usize::MAX).map(|(file, _)| file).collect()
}

/// The files under `folder` whose relative paths are `parts` with anything between them. Unless `is_deep`, that
/// is nothing with a slash.
pub fn fitting(folder: &Path, parts: &[String], is_deep: bool) -> Vec<(PathBuf, String)> {
    let depth =
        if is_deep { usize::MAX } else { parts.iter().map(|part| part.matches('/').count()).sum::<usize>() + 1 };
    let fits = |path: &str| {
        let (first, rest) = parts.split_first()?;
        let (last, middle) = rest.split_last()?;
        let rest = path.strip_prefix(first.as_str())?;
        let rest = middle.iter().try_fold(rest, |rest, part| Some(rest.split_once(part.as_str())?.1))?;
        let stem = rest.rsplit_once('.').map_or(rest, |(stem, _)| stem);
        Some([rest, stem, stem.trim_end_matches("/index")].iter().any(|rest| rest.ends_with(last.as_str())))
    };
    walk(folder, depth).filter(|(_, relative)| fits(relative) == Some(true)).collect()
}

/// The files that a glob names, from the current folder. A folder stands for all that is in it.
pub fn matching(glob: &str) -> Vec<PathBuf> {
    let wildcard = glob.find(['*', '?', '[', '{']).filter(|_| !Path::new(glob).exists());
    let (start, pattern) =
        wildcard.map_or((glob, ""), |at| glob.split_at(glob[..at].rfind('/').map_or(0, |slash| slash + 1)));
    let Ok(start) = std::env::current_dir().map(|current| normalize(&current.join(start))) else { return vec![] };
    let matches = |relative: &str| {
        let folders = relative.match_indices('/').map(|(end, _)| &relative[..end]);
        pattern.is_empty() || folders.chain([relative]).any(|path| fast_glob::glob_match(pattern, path))
    };
    walk(&start, usize::MAX).filter(|(_, relative)| matches(relative)).map(|(file, _)| file).collect()
}

/// How the builder's paths become those under [`FILES_ROOT`].
pub struct Relocation {
    /// The deepest folder that has all of the files.
    base: PathBuf,
    /// How many folders above that the program looks at. They must be under the root too, or else a path that
    /// climbs to them would lead to the top of a real disk.
    headroom: usize,
    project: PathBuf,
}

impl Relocation {
    pub fn new<'a>(
        project: &Path,
        files: impl Iterator<Item = &'a Path>,
        visited: impl Iterator<Item = &'a Path>,
    ) -> Self {
        let enclose = |base: &mut PathBuf, path: &Path| while !path.starts_with(&*base) && base.pop() {};
        let mut base = project.to_owned();
        files.for_each(|file| enclose(&mut base, file));
        let mut top = base.clone();
        visited.for_each(|path| enclose(&mut top, path));
        Self { headroom: base.components().count() - top.components().count(), base, project: project.to_owned() }
    }

    pub fn apply(&self, path: &Path) -> String {
        let mut moved = FILES_ROOT.to_owned() + &"/_".repeat(self.headroom);
        let mut original = self.base.clone();
        for name in path.strip_prefix(&self.base).unwrap_or(path) {
            original.push(name);
            // From the top of the disk, the way to the project would be its absolute path.
            let is_private = self.base.parent().is_none() && self.project.starts_with(&original);
            moved = format!("{moved}/{}", if is_private { "_".into() } else { name.to_string_lossy() });
        }
        moved
    }
}
