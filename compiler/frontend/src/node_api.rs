//! Node's built-in modules: what they export, which of that ingot lacks, and where a file calls such an export.

use std::ops::Range;

use foldhash::HashMap;
use ingot_lowering::syntax;
use swc_core::atoms::Atom;
use swc_core::common::Spanned;
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

use crate::commonjs;

/// A line for each module: its name, and then its exports, with `!` before those that are missing.
/// `scripts/node-api` writes it.
const TABLE: &str = include_str!("node_api.txt");

/// One of Node's modules.
#[derive(Clone, Copy)]
pub struct NodeModule {
    name: &'static str,
    exports: &'static str,
}

impl NodeModule {
    /// The specifier need not start with `node:`.
    pub fn find(specifier: &str) -> Option<Self> {
        let name = specifier.strip_prefix("node:").unwrap_or(specifier);
        TABLE.lines().find_map(|line| {
            let (listed, exports) = line.split_once(' ').unwrap_or((line, ""));
            (listed == name).then_some(Self { name: listed, exports })
        })
    }

    pub fn exports(self) -> impl Iterator<Item = &'static str> {
        self.exports.split_whitespace().map(|name| name.trim_start_matches('!'))
    }

    pub fn missing(self) -> impl Iterator<Item = &'static str> {
        self.exports.split_whitespace().filter_map(|name| name.strip_prefix('!'))
    }
}

/// Each call of a missing export that the syntax shows, with the name of that export.
pub fn missing_calls(tree: &Program) -> Vec<(String, Range<usize>)> {
    let mut finder = Finder::default();
    tree.visit_with(&mut finder);
    finder.calls
}

/// A module, or one of its exports.
type Origin = (NodeModule, Option<Atom>);

#[derive(Default)]
struct Finder {
    variables: HashMap<Atom, Origin>,
    calls: Vec<(String, Range<usize>)>,
}

impl Finder {
    fn origin(&self, expr: &Expr) -> Option<Origin> {
        match expr.unwrap_seqs_and_parens() {
            Expr::Ident(name) => self.variables.get(&name.sym).cloned(),
            Expr::Member(member) => match self.origin(&member.obj)? {
                (module, None) => Some(export(module, &member.prop.as_ident()?.sym)),
                _ => None,
            },
            expr => Some((NodeModule::find(commonjs::required(expr)?)?, None)),
        }
    }

    fn call(&mut self, callee: &Expr) {
        if let Some((module, export)) = self.origin(callee)
            && module.missing().any(|missing| missing == export.as_deref().unwrap_or("default"))
        {
            let member = export.map(|name| format!(".{name}")).unwrap_or_default();
            self.calls.push((format!("node:{}{member}", module.name), syntax::bytes(callee.span())));
        }
    }
}

fn export(module: NodeModule, name: &Atom) -> Origin {
    (module, (name != "default").then(|| name.clone()))
}

impl Visit for Finder {
    fn visit_import_decl(&mut self, import: &ImportDecl) {
        let Some(module) = import.src.value.as_str().and_then(NodeModule::find) else { return };
        for specifier in &import.specifiers {
            let origin = specifier.as_named().map_or((module, None), |named| {
                export(
                    module,
                    &named.imported.as_ref().map_or(named.local.sym.clone(), |name| name.atom().into_owned()),
                )
            });
            self.variables.insert(specifier.local().sym.clone(), origin);
        }
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        declarator.visit_children_with(self);
        match (&declarator.name, declarator.init.as_deref().and_then(|value| self.origin(value))) {
            (Pat::Ident(name), Some(origin)) => _ = self.variables.insert(name.sym.clone(), origin),
            (Pat::Object(pattern), Some((module, None))) => {
                let bindings = pattern.props.iter().filter_map(|property| match property {
                    ObjectPatProp::KeyValue(pair) => Some((&pair.value.as_ident()?.sym, &pair.key.as_ident()?.sym)),
                    other => other.as_assign().map(|short| (&short.key.sym, &short.key.sym)),
                });
                self.variables.extend(bindings.map(|(local, key)| (local.clone(), export(module, key))));
            }
            _ => {}
        }
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        call.callee.as_expr().into_iter().for_each(|callee| self.call(callee));
        call.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, new: &NewExpr) {
        self.call(&new.callee);
        new.visit_children_with(self);
    }
}
