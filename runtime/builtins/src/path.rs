//! `ingot:path`: the functions of `node:path` for POSIX paths.

use std::borrow::Cow;

use ingot_core::prelude::*;

use crate::invalid_argument;

pub static PATH: Intrinsic = Intrinsic::object(&[
    Builtin::method("resolve", 0, resolve).enumerable(),
    Builtin::method("normalize", 1, |cx, _, args| join(cx, &[args.get(0)])).enumerable(),
    Builtin::method("isAbsolute", 1, |cx, _, args| Ok(text(cx, args.get(0), "path")?.starts_with('/').into()))
        .enumerable(),
    Builtin::method("join", 0, |cx, _, args| join(cx, &args)).enumerable(),
    Builtin::method("relative", 2, relative).enumerable(),
    Builtin::method("toNamespacedPath", 1, |_, _, args| Ok(args.get(0))).enumerable(),
    Builtin::method("dirname", 1, |cx, _, args| map_path(cx, args, dirname)).enumerable(),
    Builtin::method("basename", 2, basename).enumerable(),
    Builtin::method("extname", 1, |cx, _, args| map_path(cx, args, |path| split_extension(split(path).1).1))
        .enumerable(),
    Builtin::method("format", 1, format).enumerable(),
    Builtin::method("parse", 1, parse).enumerable(),
    Builtin::text("sep", "/").enumerable(),
    Builtin::text("delimiter", ":").enumerable(),
    Builtin::object("posix", &PATH).enumerable(),
]);

/// The text of a string, which the pointer to it pins.
fn text<'a>(cx: &mut Context, value: Value, name: &str) -> JsResult<Cow<'a, str>> {
    let Some(text) = value.as_string() else { return invalid_argument(cx, name, "string", value) };
    Ok(text.units().as_ascii().map_or_else(|| text.to_string().into(), Cow::from))
}

fn string(cx: &mut Context, text: &str) -> Value {
    JsString::new(cx, text).into()
}

fn map_path(cx: &mut Context, args: Args, map: fn(&str) -> &str) -> JsResult {
    text(cx, args.get(0), "path").map(|path| string(cx, map(&path)))
}

/// The segments of some paths, once `.` and `..` have been applied.
#[derive(Default)]
struct Segments {
    /// Each comes after a slash.
    text: String,
    /// The length of the `..` segments at the start.
    above: usize,
    /// Unknown before the first path that is not empty.
    is_absolute: Option<bool>,
    ends_in_slash: bool,
}

impl Segments {
    fn of(cx: &mut Context, start: &str, paths: &[Value], name: &str) -> JsResult<Self> {
        let mut segments = Self { text: String::with_capacity(128), ..Self::default() };
        segments.add(start);
        paths.iter().try_for_each(|&path| text(cx, path, name).map(|path| segments.add(&path)))?;
        Ok(segments)
    }

    /// The absolute path that `paths` lead to, of which only the first may be absolute.
    fn resolved(cx: &mut Context, paths: &[Value], name: &str) -> JsResult<String> {
        let folder = (!paths.first().is_some_and(is_absolute)).then(|| std::env::current_dir().unwrap_or_default());
        let start = folder.as_ref().map(|folder| folder.to_string_lossy()).filter(|folder| !folder.is_empty());
        Ok(Self::of(cx, start.as_deref().unwrap_or("/"), paths, name)?.text)
    }

    fn add(&mut self, path: &str) {
        let Some(&last) = path.as_bytes().last() else { return };
        let (is_absolute, mut start) = (*self.is_absolute.get_or_insert(path.as_bytes()[0] == b'/'), 0);
        self.ends_in_slash = last == b'/';
        for segment in path.as_bytes().split(|&byte| byte == b'/') {
            match segment {
                [] | [b'.'] => {}
                [b'.', b'.'] if self.text.len() > self.above => {
                    self.text.truncate(self.text.bytes().rposition(|byte| byte == b'/').unwrap_or(0));
                }
                [b'.', b'.'] if is_absolute => {}
                _ => {
                    self.text.push('/');
                    self.text.push_str(&path[start..start + segment.len()]);
                    if let [b'.', b'.'] = segment {
                        self.above = self.text.len();
                    }
                }
            }
            start += segment.len() + 1;
        }
    }
}

fn join(cx: &mut Context, paths: &[Value]) -> JsResult {
    let Segments { mut text, is_absolute, ends_in_slash, .. } = Segments::of(cx, "", paths, "path")?;
    let is_absolute = is_absolute == Some(true);
    if text.is_empty() && !is_absolute {
        text.push_str("/.");
    }
    if text.is_empty() || ends_in_slash {
        text.push('/');
    }
    Ok(string(cx, &text[usize::from(!is_absolute)..]))
}

fn is_absolute(path: &Value) -> bool {
    path.as_string().is_some_and(|path| path.units().get(0) == Some(b'/'.into()))
}

/// The arguments before the last absolute one are not looked at.
fn resolve(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let first = args.iter().rposition(is_absolute).unwrap_or(0);
    if let Some(index) = (first..args.len()).rfind(|&index| !args[index].is_string()) {
        return invalid_argument(cx, &format!("paths[{index}]"), "string", args[index]);
    }
    let path = Segments::resolved(cx, args.from(first), "path")?;
    Ok(string(cx, if path.is_empty() { "/" } else { &path }))
}

fn relative(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (from, to) =
        (Segments::resolved(cx, &[args.get(0)], "from")? + "/", Segments::resolved(cx, &[args.get(1)], "to")? + "/");
    let alike = from.bytes().zip(to.bytes()).take_while(|(from, to)| from == to).count();
    let shared = from.as_bytes()[..alike].iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    let path = "../".repeat(from[shared..].bytes().filter(|&byte| byte == b'/').count()) + &to[shared..];
    Ok(string(cx, &path[..path.len().saturating_sub(1)]))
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
    Ok(string(cx, name.strip_suffix(&*suffix).filter(|stem| !stem.is_empty() || path == suffix).unwrap_or(name)))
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
