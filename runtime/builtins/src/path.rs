//! `ingot:path`: the functions of `node:path` for POSIX paths.

use ingot_core::prelude::*;

use crate::invalid_argument;

pub static PATH: Intrinsic = Intrinsic::object(&[
    Builtin::method("resolve", 0, resolve_arguments).enumerable(),
    Builtin::method("normalize", 1, |cx, _, args| map_path(cx, args, normalize)).enumerable(),
    Builtin::method("isAbsolute", 1, |cx, _, args| Ok(text(cx, args.get(0), "path")?.starts_with('/').into()))
        .enumerable(),
    Builtin::method("join", 0, join).enumerable(),
    Builtin::method("relative", 2, relative).enumerable(),
    Builtin::method("toNamespacedPath", 1, |_, _, args| Ok(args.get(0))).enumerable(),
    Builtin::method("dirname", 1, |cx, _, args| map_path(cx, args, |path| dirname(path).into())).enumerable(),
    Builtin::method("basename", 2, basename).enumerable(),
    Builtin::method("extname", 1, |cx, _, args| map_path(cx, args, |path| split_extension(split(path).1).1.into()))
        .enumerable(),
    Builtin::method("format", 1, format).enumerable(),
    Builtin::method("parse", 1, parse).enumerable(),
    Builtin::text("sep", "/").enumerable(),
    Builtin::text("delimiter", ":").enumerable(),
    Builtin::object("posix", &PATH).enumerable(),
]);

fn text(cx: &mut Context, value: Value, name: &str) -> JsResult<String> {
    value.as_string().map_or_else(|| invalid_argument(cx, name, "string", value), |text| Ok(text.to_string()))
}

fn string(cx: &mut Context, text: &str) -> Value {
    JsString::new(cx, text).into()
}

/// Those of the arguments that are not empty.
fn paths(cx: &mut Context, values: &[Value]) -> JsResult<Vec<String>> {
    values
        .iter()
        .map(|&value| text(cx, value, "path"))
        .filter(|path| !path.as_ref().is_ok_and(String::is_empty))
        .collect()
}

fn map_path(cx: &mut Context, args: Args, map: fn(&str) -> String) -> JsResult {
    text(cx, args.get(0), "path").map(|path| string(cx, &map(&path)))
}

/// The segments that are left once `.` and `..` have been applied.
fn segments(path: &str) -> Vec<&str> {
    path.split('/').fold(vec![], |mut kept, segment| {
        match segment {
            "" | "." => {}
            ".." if path.starts_with('/') || kept.last().is_some_and(|&last| last != "..") => _ = kept.pop(),
            _ => kept.push(segment),
        }
        kept
    })
}

fn normalize(path: &str) -> String {
    let (body, ending) = (segments(path).join("/"), if path.ends_with('/') { "/" } else { "" });
    match (path.starts_with('/'), body.is_empty()) {
        (true, true) => "/".into(),
        (true, false) => format!("/{body}{ending}"),
        (false, true) => format!(".{ending}"),
        (false, false) => body + ending,
    }
}

fn resolve(paths: &[String]) -> String {
    let joined = match paths.iter().rposition(|path| path.starts_with('/')) {
        Some(root) => paths[root..].join("/"),
        None => format!("{}/{}", std::env::current_dir().unwrap_or_default().display(), paths.join("/")),
    };
    format!("/{}", segments(&joined).join("/"))
}

/// The arguments before the last absolute one are not looked at.
fn resolve_arguments(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let is_absolute = |path: &Value| path.as_string().is_some_and(|path| path.units().get(0) == Some(b'/'.into()));
    let first = args.iter().rposition(is_absolute).unwrap_or(0);
    if let Some(index) = (first..args.len()).rfind(|&index| !args[index].is_string()) {
        return invalid_argument(cx, &format!("paths[{index}]"), "string", args[index]);
    }
    paths(cx, args.from(first)).map(|paths| string(cx, &resolve(&paths)))
}

fn join(cx: &mut Context, _: Value, args: Args) -> JsResult {
    paths(cx, &args).map(|paths| string(cx, &normalize(&paths.join("/"))))
}

fn relative(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (from, to) = (resolve(&[text(cx, args.get(0), "from")?]), resolve(&[text(cx, args.get(1), "to")?]));
    let (from, to) = (segments(&from), segments(&to));
    let shared = from.iter().zip(&to).take_while(|(from, to)| from == to).count();
    Ok(string(cx, &[&vec![".."; from.len() - shared], &to[shared..]].concat().join("/")))
}

/// What comes before the last segment, if there is a slash there, and that segment.
fn split(path: &str) -> (Option<&str>, &str) {
    let trimmed = path.trim_end_matches('/');
    match trimmed.rsplit_once('/') {
        Some((folder, name)) => (Some(if folder.is_empty() { "/" } else { folder }), name),
        None => (path.starts_with('/').then_some("/"), trimmed),
    }
}

fn dirname(path: &str) -> &str {
    match split(path) {
        (Some("/"), name) if path.starts_with("//") && !name.is_empty() => "//",
        (folder, _) => folder.unwrap_or("."),
    }
}

fn split_extension(name: &str) -> (&str, &str) {
    name.split_at(name.rfind('.').filter(|&dot| dot > 0 && name != "..").unwrap_or(name.len()))
}

fn basename(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let suffix = args.get(1).defined().map(|suffix| text(cx, suffix, "suffix")).transpose()?.unwrap_or_default();
    let path = text(cx, args.get(0), "path")?;
    let name = split(&path).1;
    Ok(string(cx, name.strip_suffix(&suffix).filter(|stem| !stem.is_empty() || path == suffix).unwrap_or(name)))
}

fn part_keys() -> [PropertyKey; 5] {
    [key!("root"), key!("dir"), key!("base"), key!("ext"), key!("name")]
}

fn parse(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let path = text(cx, args.get(0), "path")?;
    let (folder, base) = split(&path);
    let (name, extension) = split_extension(base);
    let root = if path.starts_with('/') { "/" } else { "" };
    let values = [root, folder.unwrap_or_default(), base, extension, name].map(|part| string(cx, part));
    Ok(JsObject::from_properties(cx, &part_keys(), &values).into())
}

fn format(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(object) = args.get(0).as_object() else {
        return invalid_argument(cx, "pathObject", "object", args.get(0));
    };
    let mut parts = [const { String::new() }; 5];
    for (part, key) in parts.iter_mut().zip(part_keys()) {
        let value = object.get(cx, key)?;
        if value.to_boolean() {
            *part = value.to_string(cx)?.to_string();
        }
    }
    let [root, folder, base, extension, name] = parts;
    let dot = if extension.is_empty() || extension.starts_with('.') { "" } else { "." };
    let base = if base.is_empty() { format!("{name}{dot}{extension}") } else { base };
    Ok(string(cx, &if folder.is_empty() || folder == root { root + &base } else { format!("{folder}/{base}") }))
}
