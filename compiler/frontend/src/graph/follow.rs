//! Follows the requests of one file to the files that they mean.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ingot_lowering::modules::Request;
use ingot_lowering::{Diagnostic, syntax};

use super::{Edge, Format, Graph, ModuleId};
use crate::dynamic::{Call, Requests, Via, is_relative};
use crate::node_api::NodeModule;
use crate::resolve::{self, Target, Unresolved};
use crate::spelling::Spelling;
use crate::{advice, files};

/// A path in the source embeds no more than this. It may be a folder that the program writes to.
const MAX_EVIDENT_BYTES: u64 = 32 << 20;

impl Graph {
    pub(super) fn follow_requests(&mut self, id: ModuleId) {
        let Some(code) = self.modules[id].code.take() else { return };
        for request in &code.unit.interface.requests {
            match self.follow_static(id, request) {
                Ok(target) => self.modules[id].imports.push(target),
                Err(failure) => {
                    let module = &mut self.modules[id];
                    let help =
                        failure.is_missing().then(|| advice::for_missing_module(&module.path, &request.specifier));
                    module.fail(syntax::bytes(request.span), failure.message, failure.code).help = help.flatten();
                }
            }
        }
        let is_library = self.modules[id].source.is_library;
        for call in code.requests.calls.iter().filter(|call| call.needed_by.is_empty() || !is_library) {
            self.follow_call(id, call);
        }
        if !is_library {
            let embedded = self.embed_evident(id, &code.requests);
            code.requests.unknown.iter().for_each(|&via| self.guess(id, via, &code.requests, &embedded));
            if code.requests.forks {
                self.add_scripts(id, &code.requests);
            }
        }
        self.modules[id].code = Some(code).filter(|_| self.modules[id].errors.is_empty());
    }

    pub(super) fn warn(&mut self, id: ModuleId, span: Range<usize>, message: String, help: &str) {
        let module = &mut self.modules[id];
        module.warnings.push(Diagnostic::new(&module.source, span, message).help(help));
    }

    fn follow_static(&mut self, from: ModuleId, request: &Request) -> Result<ModuleId, Unresolved> {
        let (specifier, importer) = (&request.specifier, &self.modules[from]);
        let via = if importer.is_commonjs_to_tsc { Via::Require } else { Via::Import };
        let target = self.resolvers.resolve(&importer.path, specifier, via)?;
        if let Some(refusal) = target.refusal(specifier) {
            return Err(refusal);
        }
        let id = self.add(target);
        let is_json = self.modules[id].format == Format::Json;
        match request.attributes.iter().find(|(key, value)| key != "type" || value != "json" || !is_json) {
            Some((key, value)) => Err(Unresolved {
                message: format!("Module '{specifier}' cannot be imported with {key}: \"{value}\""),
                code: None,
            }),
            None => Ok(id),
        }
    }

    pub(super) fn follow_call(&mut self, id: ModuleId, call: &Call) {
        let Some(specifier) = call.specifier.as_literal() else { return self.follow_pattern(id, call) };
        let target = match self.resolvers.resolve(&self.modules[id].path, specifier, call.via) {
            Ok(target) => target,
            Err(failure) if failure.is_missing() => {
                if call.is_certain {
                    self.warn(id, call.span.clone(), failure.message, "this call will throw");
                }
                return;
            }
            Err(failure) => Target::Unresolved(failure),
        };
        let target = match (target.refusal(specifier), target) {
            (Some(refusal), Target::File(path)) if resolve::is_addon(&path) => {
                self.warn(id, call.span.clone(), refusal.message.clone(), "this call will throw");
                Target::Opaque(path, refusal)
            }
            // `require` takes any other file for JavaScript.
            (Some(refusal), Target::File(path)) if call.only_resolves || call.via == Via::Import => {
                self.assets.insert(path.clone());
                Target::Opaque(path, refusal)
            }
            (_, target) => target,
        };
        let (target, certain_at) = (self.add(target), call.is_certain.then(|| call.span.clone()));
        self.modules[id].dynamic.push(Edge {
            via: call.via,
            specifier: Some(specifier.to_owned()),
            target,
            certain_at,
        });
    }

    /// Compiles in every file that a partly known specifier may mean.
    fn follow_pattern(&mut self, id: ModuleId, call: &Call) {
        let (from, spelling) = (self.modules[id].path.clone(), &call.specifier);
        if spelling.is_located && spelling.parts.len() == 1 {
            let specifier = format!(".{}", spelling.parts[0]);
            return self.follow_call(
                id,
                &Call { specifier: Spelling::literal(&specifier), needed_by: vec![], span: call.span.clone(), ..*call },
            );
        }
        let is_package = !spelling.is_located && !is_relative(&spelling.parts[0]);
        let (start, _) = spelling.parts[0].rsplit_once('/').unwrap_or_default();
        let origin = match is_package {
            true => from
                .ancestors()
                .map(|folder| folder.join("node_modules"))
                .find(|packages| packages.join(start).is_dir()),
            false => from.parent().map(Path::to_owned),
        };
        let Some(origin) = origin.filter(|_| spelling.is_located || !spelling.parts[0].starts_with('/')) else {
            return;
        };
        for (_, rest) in matches(&origin, &from, spelling, true).into_iter().filter(|(file, _)| resolve::is_code(file))
        {
            let specifier = format!("{}{start}/{rest}", if spelling.is_located { "." } else { "" });
            let stem = specifier.rsplit_once('.').map_or(&*specifier, |(stem, _)| stem);
            // The runtime completes a path by itself, but not what the `exports` of a package map.
            let spellings = [&*specifier, stem, stem.trim_end_matches("/index")];
            spellings
                .iter()
                .take(if is_package { 3 } else { 1 })
                .for_each(|specifier| self.try_add(id, call.via, specifier));
        }
    }

    /// Compiles in what a specifier means, if it means any code.
    pub(super) fn try_add(&mut self, id: ModuleId, via: Via, specifier: &str) {
        let module = &self.modules[id];
        if module.dynamic.iter().any(|edge| edge.via == via && edge.specifier.as_deref() == Some(specifier)) {
            return;
        }
        let target = self.resolvers.resolve(&module.path, specifier, via).ok();
        if let Some(target) = target.filter(|target| target.refusal(specifier).is_none()) {
            let target = self.add(target);
            self.modules[id].dynamic.push(Edge {
                via,
                specifier: Some(specifier.to_owned()),
                target,
                certain_at: None,
            });
        }
    }

    /// Compiles in a file that the runtime finds by its path.
    pub(super) fn add_by_path(&mut self, id: ModuleId, path: &Path) -> ModuleId {
        let target = self.add(Target::File(path.canonicalize().unwrap_or_else(|_| path.to_owned())));
        self.hold(id, target);
        target
    }

    pub(super) fn hold(&mut self, id: ModuleId, target: ModuleId) {
        let edges = &mut self.modules[id].dynamic;
        if !edges.iter().any(|edge| edge.target == target && edge.via == Via::Import) {
            edges.push(Edge { via: Via::Import, specifier: None, target, certain_at: None });
        }
    }

    /// A specifier that arrives through a variable is most likely spelled out elsewhere in the file.
    fn guess(&mut self, id: ModuleId, via: Via, requests: &Requests, embedded: &[PathBuf]) {
        let path = self.modules[id].path.clone();
        let is_own = !files::is_in_package(&path);
        for text in &requests.strings {
            let is_candidate = match NodeModule::find(text) {
                Some(_) => is_own,
                None => {
                    is_relative(text) && text.contains(char::is_alphanumeric)
                        || self.resolvers.may_depend_on(&path, text, is_own)
                }
            };
            if is_candidate {
                self.try_add(id, via, text);
            }
        }
        embedded.iter().filter(|file| resolve::is_code(file)).for_each(|file| _ = self.add_by_path(id, file));
    }

    /// A file that starts processes may run itself, or any code whose path it spells out or resolves.
    fn add_scripts(&mut self, id: ModuleId, requests: &Requests) {
        let spelled = requests.paths.iter().filter(|(path, _)| path.parts.len() == 1 && path.parts[0].starts_with('/'));
        let resolved =
            requests.calls.iter().filter(|call| call.only_resolves).filter_map(|call| call.specifier.as_literal());
        let specifiers = spelled.map(|(path, _)| format!(".{}", path.parts[0])).chain(resolved.map(str::to_owned));
        let mut scripts = vec![id];
        for specifier in specifiers.filter(|specifier| !specifier.ends_with("/..")) {
            if let Ok(Target::File(path)) = self.resolvers.resolve(&self.modules[id].path, &specifier, Via::Require)
                && resolve::is_code(&path)
                && !specifier.ends_with(".json")
            {
                scripts.push(self.add_by_path(id, &path));
            }
        }
        self.modules[id].scripts = scripts;
    }

    /// Embeds the files whose paths the source shows, and returns them.
    fn embed_evident(&mut self, id: ModuleId, requests: &Requests) -> Vec<PathBuf> {
        let from = self.modules[id].path.clone();
        let Some(folder) = from.parent().filter(|_| !requests.paths.is_empty()) else { return vec![] };
        let mut embedded = vec![];
        for (spelling, span) in &requests.paths {
            let start = files::normalize(&folder.join(format!(".{}", spelling.parts[0])));
            let mut found = match spelling.parts.len() {
                1 if from.starts_with(&start)
                    || start.ends_with("node_modules")
                    || !spelling.parts[0].starts_with('/') =>
                {
                    vec![]
                }
                1 => files::under(&start),
                _ => matches(folder, &from, spelling, false).into_iter().map(|(file, _)| file).collect(),
            };
            found.retain(|file| !files::is_native(file));
            let size: u64 = found.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
            let reason = if files::is_hidden(&start) { "hidden" } else { "large" };
            if size > MAX_EVIDENT_BYTES || files::is_hidden(&start) && !found.is_empty() {
                let message = format!("'{}' is not embedded, because it is {reason}", self.display_name(&start));
                self.warn(id, span.clone(), message, "name it with --include if the program reads it");
            } else {
                embedded.extend(found);
            }
            self.visited.push(start);
        }
        // A package that looks up its own folder may join any name to it. In the program's own files, such a name is
        // more likely meant from the current folder, and the file may be private.
        if files::is_in_package(&from) {
            let named = requests.strings.iter().filter(|text| text.contains('.') && !text.starts_with('/'));
            let named = named.map(|text| files::normalize(&folder.join(text)));
            self.assets
                .extend(named.filter(|file| !resolve::is_code(file) && !files::is_hidden(file) && file.is_file()));
        }
        self.assets.extend(embedded.iter().cloned());
        embedded
    }
}

/// The files that a spelling with unknown parts may mean from `origin`, with their paths from its last known folder.
/// In a folder that has the asking file, a pattern stays out of other folders, and one that shows nothing of the name
/// means nothing unless `is_for_code`: that would be the whole project.
fn matches(origin: &Path, asker: &Path, spelling: &Spelling, is_for_code: bool) -> Vec<(PathBuf, String)> {
    let Some((start, prefix)) = spelling.parts[0].rsplit_once('/') else { return vec![] };
    let folder = files::normalize(&origin.join(start.trim_start_matches('/')));
    let parts: Vec<_> = [prefix.to_owned()].into_iter().chain(spelling.parts[1..].iter().cloned()).collect();
    let is_around = asker.starts_with(&folder);
    if folder.ends_with("node_modules")
        || is_around && !is_for_code && parts.iter().all(|part| part.trim_matches('/').is_empty())
    {
        return vec![];
    }
    files::fitting(&folder, &parts, !is_around)
}
