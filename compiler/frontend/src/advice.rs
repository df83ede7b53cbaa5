//! What to suggest about an import that leads to no file.

use std::path::Path;

use crate::dynamic::is_relative;
use crate::resolve::{is_code, package_name};

/// The most edits between a name and one that it is taken to be a slip for.
const MAX_EDITS: usize = 2;

pub fn for_missing_module(from: &Path, specifier: &str) -> Option<String> {
    if is_relative(specifier) {
        return similar_file(from, specifier).map(|similar| format!("did you mean '{similar}'?"));
    }
    let package = package_name(specifier);
    let is_name = package.starts_with(|first: char| first == '@' || first.is_ascii_alphanumeric());
    let is_installed = from.ancestors().any(|folder| folder.join("node_modules").join(package).exists());
    (is_name && !is_installed && !specifier.contains(':')).then(|| format!("no package '{package}' is installed"))
}

fn similar_file(from: &Path, specifier: &str) -> Option<String> {
    let (folder, wanted) = specifier.rsplit_once('/')?;
    let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
    let files = from.parent()?.join(folder).read_dir().ok()?.flatten().map(|entry| entry.path());
    let names = files.filter(|file| is_code(file) && file != from).filter_map(|file| {
        let name = file.file_name()?.to_str()?.to_owned();
        Some((strsim::osa_distance(&stem(&name), &stem(wanted)), name))
    });
    let (edits, name) = names.min()?;
    (edits <= MAX_EDITS.min(stem(wanted).len() / 3)).then(|| format!("{folder}/{name}"))
}
