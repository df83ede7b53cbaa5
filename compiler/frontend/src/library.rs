//! The library: the part of Node's platform that is written in TypeScript, under `runtime/lib`.
//!
//! A file is known by its path in that folder. `NAME.ts` is `node:NAME`, unless it is under `internal`.

use std::path::Path;

use ingot_ir::ops::Source;
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use swc_ecma_ast::*;

use crate::dynamic::is_relative;
use crate::typescript;

/// What stands before the path of a library file in its specifier, which is also its name in the runtime's registry.
pub const SCHEME: &str = "ingot:lib/";

#[derive(rust_embed::Embed)]
#[folder = "../../runtime/lib"]
struct Files;

pub fn source(file: &str) -> Option<Source> {
    let text = String::from_utf8_lossy(&Files::get(file)?.data).into();
    let mut source = Source::new(format!("node:{}", file.strip_suffix(".ts")?), text);
    source.is_library = true;
    Some(source)
}

/// The file that implements a `node:` module.
pub fn file_of_module(specifier: &str) -> Option<String> {
    let file = format!("{}.ts", specifier.strip_prefix("node:").filter(|name| !name.starts_with("internal/"))?);
    Files::get(&file).map(|_| file)
}

/// The file that a relative specifier means in the file `from`.
pub fn join(from: &str, specifier: &str) -> String {
    let mut segments: Vec<_> = from.split('/').collect();
    segments.pop();
    for segment in specifier.split('/') {
        match segment {
            "." => {}
            ".." => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// The file whose module has this path.
pub fn file_at(path: &Path) -> Option<&str> {
    path.to_str()?.strip_prefix(SCHEME)
}

/// Gives a file that calls `require` the one of `ingot:library`, which knows no relative specifiers.
pub fn bind_require(tree: &mut Program, file: &str) {
    let mut binder = RequireBinder { file, is_called: false };
    tree.visit_mut_with(&mut binder);
    if binder.is_called {
        typescript::prepend(tree, "import { require } from 'ingot:library';");
    }
}

struct RequireBinder<'a> {
    file: &'a str,
    is_called: bool,
}

impl VisitMut for RequireBinder<'_> {
    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        call.visit_mut_children_with(self);
        if call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require"))
            && let Some(Expr::Lit(Lit::Str(text))) = call.args.first_mut().map(|argument| &mut *argument.expr)
        {
            self.is_called = true;
            if let Some(specifier) = text.value.as_str().filter(|specifier| is_relative(specifier)) {
                *text = Str { span: text.span, ..format!("{SCHEME}{}", join(self.file, specifier)).into() };
            }
        }
    }
}
