//! Finds, among the files that were compiled in, the one that a specifier means.

use std::fmt::Write;

use super::record;
use crate::Context;

const EXTENSIONS: [&str; 6] = ["", ".js", ".json", ".ts", ".cjs", ".mjs"];
const FILE_SCHEME: &str = "file://";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Via {
    Import,
    Require,
}

/// The module that `specifier` means in the file at `from`.
pub(super) fn resolve(cx: &mut Context, from: &str, specifier: &str, via: Via) -> Option<usize> {
    let referrer = cx.modules.by_path.get(from).copied();
    referrer.and_then(|referrer| record(cx, referrer).specifiers[via as usize].get(specifier).copied()).or_else(|| {
        let path = absolute(from, specifier)?;
        let candidates = ["", "/index"]
            .into_iter()
            .flat_map(|index| EXTENSIONS.map(|extension| format!("{path}{index}{extension}")));
        candidates.into_iter().find_map(|candidate| cx.modules.by_path.get(&candidate).copied())
    })
}

/// The path that a specifier spells, unless it names a package.
pub(super) fn absolute(from: &str, specifier: &str) -> Option<String> {
    let joined = match specifier.split('/').next()? {
        "." | ".." => format!("{}/{specifier}", folder(from)),
        "" => specifier.to_owned(),
        _ => path_of_url(specifier)?,
    };
    let mut segments = vec![];
    for segment in joined.split('/') {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    Some(format!("/{}", segments.join("/")))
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
