//! The entry of a program, when the command line names only its package or nothing at all.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

/// The file to start from, and what to call the executable. No `given` path means the package in the current directory.
pub fn find_entry(given: Option<&Path>) -> Result<(PathBuf, PathBuf)> {
    let stem =
        |file: &Path| file.file_stem().map(PathBuf::from).with_context(|| format!("{} is no file", file.display()));
    if let Some(file) = given.filter(|given| !given.is_dir()) {
        return Ok((file.to_owned(), stem(file)?));
    }
    let directory = given.unwrap_or(Path::new(""));
    let manifest = directory.join("package.json");
    let shown = manifest.display();
    let text = std::fs::read_to_string(&manifest).map_err(|error| {
        anyhow::anyhow!(
            "no file is named, and {shown} cannot be read: {error}\nname the program's entry, such as app.ts"
        )
    })?;
    let package: Value =
        serde_json::from_str(text.trim_start_matches('\u{FEFF}')).with_context(|| format!("{shown} is invalid"))?;
    // A name may have a scope.
    let own_name = package["name"].as_str().and_then(|name| name.rsplit('/').next());
    let (file, name) = match &package["bin"] {
        Value::Object(commands) if !commands.is_empty() => {
            let only = commands.iter().next().filter(|_| commands.len() == 1);
            let Some((name, file)) = own_name.and_then(|name| commands.get_key_value(name)).or(only) else {
                let files: Vec<_> = commands.values().filter_map(Value::as_str).collect();
                bail!("{shown} has several commands\nname the file of one: {}", files.join(", "));
            };
            (file.as_str(), Some(name.as_str()))
        }
        bin => (bin.as_str().or(package["main"].as_str()), own_name),
    };
    let file = file
        .with_context(|| format!("{shown} has neither `bin` nor `main`\nname the program's entry, such as app.ts"))?;
    let file = complete(directory.join(file));
    // Only the last component of a name counts, so that a package cannot have the output written elsewhere.
    let name = name.and_then(|name| Path::new(name).file_name()).map_or_else(|| stem(&file), |name| Ok(name.into()))?;
    Ok((file, name))
}

/// As in Node, `main` may leave out the extension, or name a directory.
fn complete(path: PathBuf) -> PathBuf {
    let candidates = [path.clone(), path.with_added_extension("js"), path.join("index.js")];
    candidates.into_iter().find(|candidate| candidate.is_file()).unwrap_or(path)
}
