//! Splits a module into what it imports and exports, and plain statements.

use foldhash::{HashMap, HashSet};
use swc_atoms::Atom;
use swc_common::{Span, Spanned};
use swc_ecma_ast::*;

use crate::{SyntaxError, hidden, syntax};

/// What a module imports and exports.
#[derive(Default)]
pub struct Interface {
    /// In the order of their evaluation.
    pub requests: Vec<Request>,
    pub imports: Vec<Import>,
    /// Each exported name, with the binding behind it, which may be an import.
    pub local_exports: Vec<(Atom, Ident)>,
    pub indirect_exports: Vec<(Atom, Imported)>,
    /// The requests of `export * from`.
    pub star_exports: Vec<usize>,
}

pub struct Request {
    pub specifier: String,
    pub attributes: Vec<(String, String)>,
    pub span: Span,
}

pub struct Import {
    pub local: Ident,
    pub imported: Imported,
}

/// Something that another module provides.
#[derive(Clone)]
pub struct Imported {
    /// An index into [`Interface::requests`].
    pub request: usize,
    /// `None` for the namespace.
    pub name: Option<Atom>,
    pub span: Span,
}

#[derive(Default)]
struct Splitter {
    interface: Interface,
    statements: Vec<Stmt>,
    errors: Vec<SyntaxError>,
    exported: HashSet<Atom>,
    requests: HashMap<(String, Vec<(String, String)>), usize>,
}

pub fn split(program: Program) -> (Interface, Vec<Stmt>, Vec<SyntaxError>) {
    let mut splitter = Splitter::default();
    match program {
        Program::Script(script) => splitter.statements = script.body,
        Program::Module(module) => module.body.into_iter().for_each(|item| match item {
            ModuleItem::Stmt(statement) => splitter.statements.push(statement),
            ModuleItem::ModuleDecl(declaration) => splitter.declaration(declaration),
        }),
    }
    (splitter.interface, splitter.statements, splitter.errors)
}

impl Splitter {
    fn declaration(&mut self, declaration: ModuleDecl) {
        let default_name = Ident::new_no_ctxt(hidden::DEFAULT.into(), declaration.span());
        match declaration {
            ModuleDecl::Import(import) => self.import(import),
            ModuleDecl::ExportNamed(export) => self.export_list(export),
            ModuleDecl::ExportAll(export) => {
                let request = self.request(&export.src, export.with.as_deref());
                self.interface.star_exports.push(request);
            }
            ModuleDecl::ExportDecl(ExportDecl { decl, .. }) => {
                let mut export = |name: &Ident| self.export_local(name.sym.clone(), name.clone());
                match &decl {
                    Decl::Class(ClassDecl { ident, .. }) | Decl::Fn(FnDecl { ident, .. }) => export(ident),
                    Decl::Var(variables) => {
                        variables.decls.iter().for_each(|d| syntax::bound_names(&d.name, &mut export))
                    }
                    other => self.errors.push(SyntaxError::new(other.span(), "This declaration cannot be exported")),
                }
                self.statements.push(decl.into());
            }
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { decl: DefaultDecl::Class(class), .. }) => {
                let ident = class.ident.unwrap_or(default_name);
                self.export_default(ident.clone(), ClassDecl { ident, declare: false, class: class.class }.into());
            }
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl { decl: DefaultDecl::Fn(function), .. }) => {
                let ident = function.ident.unwrap_or(default_name);
                self.export_default(
                    ident.clone(),
                    FnDecl { ident, declare: false, function: function.function }.into(),
                );
            }
            ModuleDecl::ExportDefaultExpr(ExportDefaultExpr { expr, span }) => {
                let decls =
                    vec![VarDeclarator { span, name: default_name.clone().into(), init: Some(expr), definite: false }];
                self.export_default(
                    default_name,
                    VarDecl { span, kind: VarDeclKind::Const, decls, ..VarDecl::default() }.into(),
                );
            }
            other => self.errors.push(SyntaxError::new(other.span(), "This declaration is not allowed in a module")),
        }
    }

    fn export_default(&mut self, local: Ident, declaration: Decl) {
        self.export_local("default".into(), local);
        self.statements.push(declaration.into());
    }

    fn export_local(&mut self, name: Atom, local: Ident) {
        self.claim(&name, local.span);
        self.interface.local_exports.push((name, local));
    }

    fn claim(&mut self, name: &Atom, span: Span) {
        if !self.exported.insert(name.clone()) {
            self.errors.push(SyntaxError::new(span, format!("Duplicate export of '{name}'")));
        }
    }

    fn name(&mut self, name: &ModuleExportName) -> Atom {
        match name {
            ModuleExportName::Ident(ident) => ident.sym.clone(),
            ModuleExportName::Str(text) => text.value.as_str().map(Atom::from).unwrap_or_else(|| {
                self.errors
                    .push(SyntaxError::new(text.span, "Invalid module export name: contains unpaired surrogate"));
                Atom::default()
            }),
        }
    }

    fn request(&mut self, specifier: &Str, with: Option<&ObjectLit>) -> usize {
        let mut attributes: Vec<(String, String)> = vec![];
        for property in with.iter().flat_map(|with| &with.props) {
            let pair = property.as_prop().and_then(|property| property.as_key_value());
            let key = pair.and_then(|pair| match &pair.key {
                PropName::Ident(key) => Some(key.sym.to_string()),
                key => Some(key.as_str()?.value.to_string_lossy().into_owned()),
            });
            match key.zip(pair.and_then(|pair| pair.value.as_lit()?.as_str())) {
                Some((key, _)) if attributes.iter().any(|(other, _)| *other == key) => {
                    self.errors
                        .push(SyntaxError::new(property.span(), format!("Import attribute has duplicate key '{key}'")));
                }
                Some((key, value)) => attributes.push((key, value.value.to_string_lossy().into_owned())),
                None => self.errors.push(SyntaxError::new(property.span(), "An import attribute must be a string")),
            }
        }
        let (span, specifier) = (specifier.span, specifier.value.to_string_lossy().into_owned());
        *self.requests.entry((specifier.clone(), attributes.clone())).or_insert_with(|| {
            self.interface.requests.push(Request { specifier, attributes, span });
            self.interface.requests.len() - 1
        })
    }

    fn import(&mut self, import: ImportDecl) {
        if import.phase != ImportPhase::Evaluation {
            self.errors.push(SyntaxError::new(import.span, "Source and deferred imports are not supported"));
        }
        let request = self.request(&import.src, import.with.as_deref());
        for specifier in import.specifiers {
            let span = specifier.span();
            let (local, name) = match specifier {
                ImportSpecifier::Default(default) => (default.local, Some("default".into())),
                ImportSpecifier::Namespace(namespace) => (namespace.local, None),
                ImportSpecifier::Named(named) => {
                    let name = named.imported.map_or_else(|| named.local.sym.clone(), |name| self.name(&name));
                    (named.local, Some(name))
                }
            };
            self.interface.imports.push(Import { local, imported: Imported { request, name, span } });
        }
    }

    fn export_list(&mut self, export: NamedExport) {
        let request = export.src.as_deref().map(|specifier| self.request(specifier, export.with.as_deref()));
        for specifier in &export.specifiers {
            let span = specifier.span();
            let (original, exported) = match specifier {
                ExportSpecifier::Named(named) => (Some(&named.orig), named.exported.as_ref().unwrap_or(&named.orig)),
                ExportSpecifier::Namespace(namespace) => (None, &namespace.name),
                ExportSpecifier::Default(_) => {
                    self.errors.push(SyntaxError::new(span, "Unexpected identifier"));
                    continue;
                }
            };
            let exported = self.name(exported);
            match (request, original) {
                (Some(request), _) => {
                    let name = original.map(|name| self.name(name));
                    self.claim(&exported, span);
                    self.interface.indirect_exports.push((exported, Imported { request, name, span }));
                }
                (None, Some(ModuleExportName::Ident(local))) => self.export_local(exported, local.clone()),
                (None, _) => {
                    self.errors.push(SyntaxError::new(span, "Invalid module export name without 'from' clause"))
                }
            }
        }
    }
}
