//! From specifiers to files, by Node's rules and those of the nearest `tsconfig.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ingot_lowering::Goal;
use oxc_resolver::{ModuleType, PackageType, ResolveError, ResolveOptions, Resolver, TsConfig, TsconfigDiscovery};

use crate::dynamic::{Via, is_relative};
use crate::library;

/// The extensions of the files that can be compiled in, in the order in which they are tried.
pub const EXTENSIONS: [&str; 9] = [".js", ".json", ".ts", ".tsx", ".jsx", ".mjs", ".cjs", ".mts", ".cts"];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A path without symbolic links.
    File(PathBuf),
    /// A module of the runtime, with its `node:` or `ingot:`.
    Builtin(String),
    /// The same for a file of the library. The registry evaluates those, where `main` may call the others.
    LibraryBuiltin(String),
    /// A file of the library.
    Library(String),
}

pub struct Resolvers {
    import: Resolver,
    require: Resolver,
}

fn options(condition: &str) -> ResolveOptions {
    let strings = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
    let aliases = [&[".js", ".ts", ".tsx", ".jsx"][..], &[".jsx", ".tsx"], &[".mjs", ".mts"], &[".cjs", ".cts"]];
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names: strings(&["node", "module-sync", condition]),
        extensions: strings(&EXTENSIONS),
        extension_alias: aliases.iter().map(|alias| (alias[0].to_owned(), strings(alias))).collect(),
        builtin_modules: true,
        module_type: true,
        node_path: false,
        ..ResolveOptions::default()
    }
}

impl Resolvers {
    pub fn new() -> Self {
        let import = Resolver::new(options("import"));
        Self { require: import.clone_with_options(options("require")), import }
    }

    pub fn resolve(&self, from: &Path, specifier: &str, via: Via) -> Result<Target, ResolveError> {
        if let Some(from) = library::file_at(from) {
            return Ok(match specifier.strip_prefix(library::SCHEME) {
                Some(file) => Target::Library(file.to_owned()),
                None if is_relative(specifier) => Target::Library(library::join(from, specifier)),
                None if specifier.contains(':') => Target::LibraryBuiltin(specifier.to_owned()),
                None => return Err(ResolveError::NotFound(specifier.to_owned())),
            });
        }
        if specifier.starts_with("ingot:") {
            return Ok(Target::Builtin(specifier.to_owned()));
        }
        let resolver = if via == Via::Import { &self.import } else { &self.require };
        match resolver.resolve_file(from, specifier) {
            Ok(resolution) => Ok(Target::File(resolution.into_path_buf())),
            Err(ResolveError::Builtin { resolved, .. }) => Ok(Target::Builtin(resolved)),
            Err(error) => Err(error),
        }
    }

    /// What a file's extension or its package says that it is.
    pub fn goal(&self, path: &Path) -> Option<Goal> {
        let resolution = self.import.resolve(path.parent()?, path.to_str()?).ok()?;
        let package = resolution.package_json().and_then(|package| package.r#type());
        match (resolution.module_type(), package) {
            (Some(ModuleType::Module), _) | (None, Some(PackageType::Module)) => Some(Goal::Module),
            (Some(ModuleType::CommonJs), _) | (None, Some(PackageType::CommonJs)) => Some(Goal::CommonJs),
            _ => None,
        }
    }

    pub fn tsconfig(&self, path: &Path) -> Result<Option<Arc<TsConfig>>, ResolveError> {
        self.import.find_tsconfig(path)
    }
}

/// The files of one folder whose specifiers fit a pattern. Only the last segment may have unknown parts.
pub fn expand(from: &Path, parts: &[String]) -> Vec<String> {
    let Some((folder, prefix)) = parts[0].rsplit_once('/').filter(|_| parts.len() > 1) else { return parts.to_vec() };
    let entries = from.parent().and_then(|parent| parent.join(folder).read_dir().ok()).into_iter().flatten();
    let fits = |name: &str| {
        let (suffix, middle) = parts[1..].split_last()?;
        let rest =
            middle.iter().try_fold(name.strip_prefix(prefix)?, |rest, part| Some(rest.split_once(part.as_str())?.1))?;
        Some(rest.ends_with(suffix.as_str()) && EXTENSIONS.iter().any(|extension| name.ends_with(extension)))
    };
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    let mut specifiers: Vec<_> =
        names.filter(|name| fits(name) == Some(true)).map(|name| format!("{folder}/{name}")).collect();
    specifiers.sort();
    specifiers
}
