//! Node's built-in modules: what they export, which of that ingot lacks, and where a file calls such an export.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use ingot_lowering::syntax;
use swc_core::atoms::Atom;
use swc_core::common::Spanned;
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

use crate::commonjs;
use crate::spelling::callee_name;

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

/// What the syntax of a file shows of its use of missing exports. Each has a name such as `node:dns.resolve`.
#[derive(Default)]
pub struct MissingUses {
    pub calls: Vec<(String, Range<usize>)>,
    /// Those that it tests for, as code does that also runs on older versions of Node.
    pub tested: HashSet<String>,
    /// Those that it imports by name, and so cannot do without.
    pub imported: HashSet<String>,
}

impl MissingUses {
    pub fn of(tree: &Program) -> Self {
        let mut finder = Finder::default();
        tree.visit_with(&mut finder);
        finder.uses
    }

    pub fn needs(&self, name: &str) -> bool {
        self.imported.contains(name)
            || !self.tested.contains(name) && self.calls.iter().any(|(called, _)| called == name)
    }
}

/// A module, or one of its exports.
type Origin = (NodeModule, Option<Atom>);

#[derive(Default)]
struct Finder {
    variables: HashMap<Atom, Origin>,
    uses: MissingUses,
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

    fn missing(&self, expr: &Expr) -> Option<String> {
        missing_name(&self.origin(expr)?)
    }

    fn call(&mut self, callee: &Expr) {
        self.uses.calls.extend(self.missing(callee).map(|name| (name, syntax::bytes(callee.span()))));
    }

    fn test(&mut self, expr: &Expr) {
        match expr.unwrap_parens() {
            Expr::Bin(binary) if binary.op.may_short_circuit() => self.test(&binary.right),
            expr => self.uses.tested.extend(self.missing(expr)),
        }
    }
}

fn missing_name((module, export): &Origin) -> Option<String> {
    module.missing().find(|&missing| missing == export.as_deref().unwrap_or("default"))?;
    Some(format!("node:{}{}", module.name, export.as_ref().map(|name| format!(".{name}")).unwrap_or_default()))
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
            self.uses.imported.extend(missing_name(&origin));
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
        if let Callee::Expr(callee) = &call.callee {
            self.call(callee);
            // As in `isFunction(zlib.createZstdDecompress)`.
            if let ([tested], Some(true)) = (&call.args[..], callee_name(callee).map(|name| name.starts_with("is"))) {
                self.test(&tested.expr);
            }
        }
        call.visit_children_with(self);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Unary(UnaryExpr { op: UnaryOp::TypeOf | UnaryOp::Bang, arg: tested, .. })
            | Expr::Cond(CondExpr { test: tested, .. }) => self.test(tested),
            Expr::Bin(binary) if binary.op.may_short_circuit() => self.test(&binary.left),
            Expr::OptChain(chain) if chain.optional => match &*chain.base {
                OptChainBase::Member(member) => self.test(&member.obj),
                OptChainBase::Call(call) => self.test(&call.callee),
            },
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn visit_if_stmt(&mut self, statement: &IfStmt) {
        self.test(&statement.test);
        statement.visit_children_with(self);
    }

    fn visit_new_expr(&mut self, new: &NewExpr) {
        self.call(&new.callee);
        new.visit_children_with(self);
    }
}
