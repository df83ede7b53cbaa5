//! From specifiers to files, by Node's rules and those of the nearest `tsconfig.json`.

use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use ingot_lowering::Goal;
use oxc_resolver::{ModuleType, PackageType, ResolveError, ResolveOptions, Resolver, TsConfig, TsconfigDiscovery};

use crate::dynamic::{Via, is_relative};
use crate::library;
use crate::node_api::NodeModule;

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
    /// A file that has a path but cannot be loaded.
    Opaque(PathBuf, Unresolved),
    Unresolved(Unresolved),
}

/// Why a specifier leads to no module.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unresolved {
    pub message: String,
    /// Node's. Without one, it is a `SyntaxError`.
    pub code: Option<&'static str>,
}

const NOT_FOUND: &str = "ERR_MODULE_NOT_FOUND";
const UNKNOWN_BUILTIN: &str = "ERR_UNKNOWN_BUILTIN_MODULE";

pub struct Resolvers {
    import: Resolver,
    require: Resolver,
    /// As `require`, but `.js` stands for no other extension.
    literal: Resolver,
    /// The nearest `package.json` of each file that has been asked about.
    manifests: HashMap<PathBuf, serde_json::Value>,
}

fn options(condition: &str) -> ResolveOptions {
    let strings = |items: &[&str]| items.iter().map(|&item| item.to_owned()).collect::<Vec<_>>();
    let aliases = [&[".js", ".ts", ".tsx", ".jsx"][..], &[".jsx", ".tsx"], &[".mjs", ".mts"], &[".cjs", ".cts"]];
    ResolveOptions {
        tsconfig: Some(TsconfigDiscovery::Auto),
        condition_names: strings(&["node", "module-sync", condition]),
        extensions: strings(&[&EXTENSIONS[..], &[".node"]].concat()),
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
        let literal = import.clone_with_options(ResolveOptions { extension_alias: vec![], ..options("require") });
        Self { require: import.clone_with_options(options("require")), literal, import, manifests: HashMap::default() }
    }

    pub fn resolve(&self, from: &Path, specifier: &str, via: Via) -> Result<Target, Unresolved> {
        if let Some(from) = library::file_at(from) {
            return Ok(match specifier.strip_prefix(library::SCHEME) {
                Some(file) => Target::Library(file.to_owned()),
                None if is_relative(specifier) => Target::Library(library::join(from, specifier)),
                None if specifier.contains(':') => Target::LibraryBuiltin(specifier.to_owned()),
                None => return Err(Unresolved::new(specifier, &ResolveError::NotFound(specifier.to_owned()))),
            });
        }
        if specifier.starts_with("ingot:") {
            return Ok(Target::Builtin(specifier.to_owned()));
        }
        let resolver = if via == Via::Import { &self.import } else { &self.require };
        let outcome = resolver.resolve_file(from, specifier).or_else(|error| match error {
            // To `require`, `./a.js` may also be a folder, or `a.js.js`.
            ResolveError::ExtensionAlias(..) if via == Via::Require => self.literal.resolve_file(from, specifier),
            error => Err(error),
        });
        match outcome {
            Ok(resolution) => Ok(Target::File(resolution.into_path_buf())),
            Err(ResolveError::Builtin { resolved, .. }) => match NodeModule::find(&resolved) {
                None if library::file_of_module(&resolved).is_none() => {
                    Err(Unresolved::coded(UNKNOWN_BUILTIN, format!("No such built-in module: {resolved}")))
                }
                _ => Ok(Target::Builtin(resolved)),
            },
            Err(error) => Err(Unresolved::new(specifier, &error)),
        }
    }

    /// Whether `specifier` is in a package that the package of `from` needs at run time. With `or_unlisted`, so is
    /// any that it does not list as a tool for its development.
    pub fn may_depend_on(&mut self, from: &Path, specifier: &str, or_unlisted: bool) -> bool {
        let package = package_name(specifier);
        let manifest = self.manifests.entry(from.to_owned()).or_insert_with(|| {
            let text = from.ancestors().skip(1).find_map(|folder| read_to_string(folder.join("package.json")).ok());
            text.and_then(|text| serde_json::from_str(text.trim_start_matches('\u{FEFF}')).ok()).unwrap_or_default()
        });
        let lists = |field: &str| manifest[field].get(package).is_some();
        let is_name = package.starts_with(|first: char| first == '@' || first == '#' || first.is_ascii_alphanumeric());
        ["dependencies", "optionalDependencies", "peerDependencies"].into_iter().any(lists)
            || or_unlisted && is_name && !package.contains(':') && !lists("devDependencies")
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

impl Target {
    /// Why it cannot be imported, if it cannot.
    pub fn refusal(&self, specifier: &str) -> Option<Unresolved> {
        match self {
            Self::File(path) if is_addon(path) => Some(Unresolved::coded(
                "ERR_DLOPEN_FAILED",
                format!(
                    "Cannot load the native addon '{}': ingot does not support native addons",
                    path.file_name()?.display()
                ),
            )),
            Self::File(path) if path.extension().is_some() && !is_code(path) => Some(Unresolved::coded(
                "ERR_UNKNOWN_FILE_EXTENSION",
                format!("Cannot import '{specifier}': it is neither JavaScript, TypeScript nor JSON"),
            )),
            _ => None,
        }
    }
}

/// The start of a bare specifier, which may have a scope.
pub fn package_name(specifier: &str) -> &str {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    end.map_or(specifier, |(end, _)| &specifier[..end])
}

pub fn is_addon(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "node")
}

/// Whether a file is something to compile, by its name. One that only declares types is not.
pub fn is_code(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    EXTENSIONS.iter().any(|extension| name.ends_with(extension))
        && ![".d.ts", ".d.mts", ".d.cts"].iter().any(|extension| name.ends_with(extension))
}

impl Unresolved {
    fn coded(code: &'static str, message: String) -> Self {
        Self { message, code: Some(code) }
    }

    /// The message names no path, since it may end up in the executable.
    fn new(specifier: &str, error: &ResolveError) -> Self {
        let (code, problem) = match error {
            ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..) | ResolveError::MatchedAliasNotFound(..) => {
                return Self::coded(NOT_FOUND, format!("Cannot find module '{specifier}'"));
            }
            ResolveError::PackagePathNotExported { subpath, .. } => (
                "ERR_PACKAGE_PATH_NOT_EXPORTED",
                format!("Package subpath '{subpath}' is not defined by \"exports\" in its package.json"),
            ),
            ResolveError::PackageImportNotDefined(..) => {
                ("ERR_PACKAGE_IMPORT_NOT_DEFINED", "it is not defined by \"imports\" in package.json".into())
            }
            ResolveError::InvalidPackageTarget(target, key, _) => {
                ("ERR_INVALID_PACKAGE_TARGET", format!("package.json has the invalid target \"{target}\" for '{key}'"))
            }
            ResolveError::InvalidModuleSpecifier(..)
            | ResolveError::Specifier(_)
            | ResolveError::PathNotSupported(_) => {
                ("ERR_INVALID_MODULE_SPECIFIER", "it is not a valid specifier".into())
            }
            ResolveError::Json(error) => {
                let name = error.path.file_name().unwrap_or_default().display();
                ("ERR_INVALID_PACKAGE_CONFIG", format!("a {name} on the way is invalid: {}", error.message))
            }
            ResolveError::IOError(error) => (NOT_FOUND, error.to_string()),
            _ => ("ERR_INVALID_PACKAGE_CONFIG", "a package.json or a tsconfig.json on the way is invalid".into()),
        };
        Self::coded(code, format!("Cannot resolve module '{specifier}': {problem}"))
    }

    /// Whether the runtime's own error for an unknown specifier says the same.
    pub fn is_missing(&self) -> bool {
        matches!(self.code, Some(NOT_FOUND | UNKNOWN_BUILTIN))
    }
}
