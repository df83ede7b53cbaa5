//! Finds, among the files that were compiled in, the one that a specifier means.

use std::fmt::Write;

use super::files;
use crate::Context;

/// What may have been left off the end of a specifier.
const ENDINGS: [&str; 9] = ["", ".js", ".json", ".ts", ".cjs", ".mjs", "/index.js", "/index.json", "/index.ts"];
const FILE_SCHEME: &str = "file://";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Via {
    Import,
    Require,
}

/// The path, in the registry, of what `specifier` means in the file at `from`.
pub(super) fn resolve(cx: &Context, from: &str, specifier: &str, via: Via) -> Option<String> {
    let registry = &cx.modules;
    let recorded = |referrer: &super::Record, specifier: &str| {
        let table = [via as usize, 1 - via as usize].map(|via| &referrer.specifiers[via]);
        Some(registry.records[*table.iter().find_map(|table| table.get(specifier))?].path.clone())
    };
    let referrer = registry.by_path.get(from).map(|&referrer| &registry.records[referrer]);
    referrer.and_then(|referrer| recorded(referrer, specifier)).or_else(|| match absolute(from, specifier) {
        Some(path) => complete(cx, &path, specifier.ends_with('/')),
        None => {
            // Only the compiler reads `package.json`, so a package is found as the nearest file that names it found it.
            let mut folders =
                std::iter::successors(Some(folder(from)), |&inner| (inner.len() > 1).then(|| folder(inner)));
            let known = folders.find_map(|folder| {
                let mut inside = registry.records.iter().filter(|record| is_in_package(&record.path, folder));
                inside.find_map(|record| recorded(record, specifier))
            });
            let mut paths = package_folders(folder(from)).map(|packages| normalize(&format!("{packages}/{specifier}")));
            known.or_else(|| paths.find_map(|path| complete(cx, &path, false)))
        }
    })
}

/// Whether `path` is under `folder`, and not in a package that is installed there.
fn is_in_package(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/') && !rest.contains("/node_modules/"))
}

/// The file that `path` means with one of the usual endings.
fn complete(cx: &Context, path: &str, is_folder: bool) -> Option<String> {
    let endings = ENDINGS.iter().filter(|ending| !is_folder || ending.starts_with('/'));
    let typescript = path.strip_suffix(".js").map(|stem| format!("{stem}.ts"));
    let mut candidates = endings.map(|ending| format!("{path}{ending}")).chain(typescript);
    candidates.find(|candidate| cx.modules.by_path.contains_key(candidate) || files::read(candidate).is_some())
}

/// Where packages are looked for from a folder, the nearest first.
pub(super) fn package_folders(start: &str) -> impl Iterator<Item = String> {
    let ends = start.match_indices('/').map(|(end, _)| end).chain((start != "/").then_some(start.len()));
    let folders = ends.map(|end| &start[..end]).filter(|folder| !folder.ends_with("/node_modules"));
    folders.map(|folder| format!("{folder}/node_modules")).collect::<Vec<_>>().into_iter().rev()
}

/// The path that a specifier spells, unless it names a package.
pub(super) fn absolute(from: &str, specifier: &str) -> Option<String> {
    let joined = match specifier.split('/').next()? {
        "." | ".." => format!("{}/{specifier}", folder(from)),
        "" => specifier.to_owned(),
        _ => path_of_url(specifier)?,
    };
    Some(normalize(&joined))
}

/// An absolute path without `.`, `..` and empty segments.
pub(super) fn normalize(path: &str) -> String {
    let mut segments = vec![];
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    format!("/{}", segments.join("/"))
}

pub(super) fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder })
}

pub(super) fn url_of_path(path: &str) -> String {
    path.bytes().fold(FILE_SCHEME.to_owned(), |mut url, byte| {
        if byte.is_ascii_graphic() && !b"\"#%<>?[\\]^`{|}~".contains(&byte) {
            url.push(byte.into());
        } else {
            _ = write!(url, "%{byte:02X}");
        }
        url
    })
}

pub(super) fn path_of_url(url: &str) -> Option<String> {
    let mut pieces = url.strip_prefix(FILE_SCHEME)?.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok()
}
