//! Finds what a file may ask for as it runs, so that the executable can hold it: modules through `import()` and
//! `require()`, and other files by their paths.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;
use ingot_lowering::syntax;
use swc_core::atoms::Atom;
use swc_core::common::Spanned;
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

use crate::spelling::{Speller, Spelling, callee_name, is_import_meta, string};

/// No longer string is taken for the name of a file.
const MAX_NAME_LENGTH: usize = 200;

/// How a file is asked for, which decides how its specifier is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Via {
    Import,
    Require,
}

/// One call that names a module.
pub struct Call {
    pub via: Via,
    pub specifier: Spelling,
    /// Whether it runs no file: it asks for a path, or for a built-in module.
    pub only_resolves: bool,
    /// Whether it happens whenever the file runs, and nothing in the file catches its failure.
    pub is_certain: bool,
    /// In the library: the names of which the program must mention one for the module to be compiled in.
    pub needed_by: Vec<Atom>,
    pub span: Range<usize>,
}

#[derive(Default)]
pub struct Requests {
    pub calls: Vec<Call>,
    /// The paths that start from the file's own folder.
    pub paths: Vec<(Spelling, Range<usize>)>,
    /// The ways in which the file asks for a specifier of which nothing is known.
    pub unknown: BTreeSet<Via>,
    /// The other literals that may name a file or a package.
    pub strings: BTreeSet<String>,
    /// Whether the file asks the runtime about modules at all.
    pub needs_registry: bool,
    /// Whether it may start a file of the program in another process.
    pub forks: bool,
    /// Whether it can take modules out of `require.cache`, after which they run again.
    pub uses_cache: bool,
    /// Whether it has a `throw` outside its functions, after which it may be required again.
    pub throws: bool,
}

#[derive(Default)]
struct Finder {
    requests: Requests,
    speller: Speller,
    /// Variables that hold a `require`, and those that hold `createRequire`.
    requires: HashSet<Atom>,
    factories: HashSet<Atom>,
    /// Within a call of the library's `defineLazy`, the keys that it defines.
    lazy_keys: Vec<Atom>,
    is_uncertain: bool,
    in_function: bool,
}

pub fn find(tree: &Program) -> Requests {
    let mut finder = Finder::default();
    tree.visit_with(&mut finder);
    // A function may use a variable that is declared below it.
    if !finder.requires.is_empty() || !finder.speller.variables.is_empty() {
        finder.requests = Requests::default();
        tree.visit_with(&mut finder);
    }
    finder.requests
}

pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// The strings of the array literal that is the argument at `index`.
fn listed_names(call: &CallExpr, index: usize) -> impl Iterator<Item = Atom> {
    let names = call.args.get(index).and_then(|names| names.expr.as_array()).into_iter().flat_map(|names| &names.elems);
    names.flatten().filter_map(|name| string(&name.expr).map(Atom::from))
}

impl Finder {
    fn is_require(&self, expr: &Expr) -> bool {
        match expr.unwrap_seqs_and_parens() {
            Expr::Ident(name) => callee_name(expr) == Some("require") || self.requires.contains(&name.sym),
            Expr::Member(member) => member.prop.is_ident_with("require"),
            Expr::Call(CallExpr { callee: Callee::Expr(callee), .. }) => {
                callee_name(callee) == Some("createRequire")
                    || callee.as_ident().is_some_and(|name| self.factories.contains(&name.sym))
            }
            Expr::Cond(choice) => self.is_require(&choice.cons) || self.is_require(&choice.alt),
            _ => false,
        }
    }

    /// How a call asks for a module, and whether only for its path.
    fn classify(&self, callee: &Callee) -> Option<(Via, bool)> {
        let Callee::Expr(callee) = callee else { return callee.is_import().then_some((Via::Import, false)) };
        match callee.as_member().filter(|member| member.prop.is_ident_with("resolve")) {
            Some(member) if is_import_meta(&member.obj) => Some((Via::Import, true)),
            Some(member) => self.is_require(&member.obj).then_some((Via::Require, true)),
            None if callee_name(callee) == Some("getBuiltinModule") => Some((Via::Require, true)),
            None => self.is_require(callee).then_some((Via::Require, false)),
        }
    }

    fn request(&mut self, call: &CallExpr, via: Via, only_resolves: bool, argument: &Expr) {
        if let Expr::Cond(CondExpr { test, cons, alt, .. }) = argument.unwrap_parens() {
            test.visit_with(self);
            return self
                .uncertainly(|this| [cons, alt].iter().for_each(|arm| this.request(call, via, only_resolves, arm)));
        }
        let specifier = self.speller.spell(argument);
        if specifier.as_literal().is_none() {
            argument.visit_with(self);
            if !specifier.is_located && !specifier.parts[0].contains('/') {
                self.requests.unknown.insert(via);
                return;
            }
        }
        self.requests.calls.push(Call {
            via,
            specifier,
            only_resolves,
            is_certain: !self.is_uncertain && via == Via::Require && !only_resolves,
            needed_by: listed_names(call, 1).chain(self.lazy_keys.iter().cloned()).collect(),
            span: syntax::bytes(argument.span()),
        });
    }

    fn bind(&mut self, name: &Atom, value: &Expr) {
        if self.is_require(value) {
            self.requires.insert(name.clone());
        } else if self.speller.starts_located(value) {
            let spelling = self.speller.spell(value);
            self.speller.variables.entry(name.clone()).or_insert(spelling);
        }
    }

    fn uncertainly(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_uncertain, true);
        visit(self);
        self.is_uncertain = outer;
    }

    fn function(&mut self, node: &impl VisitWith<Self>) {
        let outer = std::mem::replace(&mut self.in_function, true);
        self.uncertainly(|this| node.visit_children_with(this));
        self.in_function = outer;
    }

    fn note_string(&mut self, text: &str) {
        if (2..=MAX_NAME_LENGTH).contains(&text.len()) && !text.contains(['\n', '\0', '*', '?']) {
            self.requests.strings.insert(text.to_owned());
        }
    }
}

impl Visit for Finder {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.requests.throws |= statement.is_throw() && !self.in_function;
        match statement {
            Stmt::Expr(_) | Stmt::Decl(_) | Stmt::Block(_) => statement.visit_children_with(self),
            _ => self.uncertainly(|this| statement.visit_children_with(this)),
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            // Each operand but the first is in a sum of its own, which must not be spelled again and again.
            Expr::Bin(BinExpr { op: BinaryOp::Add, .. }) if !self.speller.starts_located(expr) => {
                let mut rest = expr;
                while let Expr::Bin(BinExpr { op: BinaryOp::Add, left, right, .. }) = rest {
                    right.visit_with(self);
                    rest = left;
                }
                rest.visit_with(self);
            }
            _ if self.speller.starts_located(expr) => {
                self.requests.paths.push((self.speller.spell(expr), syntax::bytes(expr.span())));
                let known = self.requests.paths.len();
                expr.visit_children_with(self);
                // The folders on the way to a file are not wanted whole.
                self.requests.paths.truncate(known);
            }
            Expr::Cond(_) | Expr::OptChain(_) => self.uncertainly(|this| expr.visit_children_with(this)),
            Expr::Bin(binary) if binary.op.may_short_circuit() => {
                self.uncertainly(|this| expr.visit_children_with(this))
            }
            _ => expr.visit_children_with(self),
        }
    }

    fn visit_function(&mut self, function: &Function) {
        self.function(function);
    }

    fn visit_arrow_expr(&mut self, arrow: &ArrowExpr) {
        self.function(arrow);
    }

    fn visit_class(&mut self, class: &Class) {
        self.function(class);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        let name = call.callee.as_expr().and_then(|callee| callee_name(callee));
        self.requests.forks |= name == Some("fork");
        let Some(((via, only_resolves), (first, rest))) = self.classify(&call.callee).zip(call.args.split_first())
        else {
            let passes_require = call.args.iter().any(|argument| argument.expr.is_ident_ref_to("require"));
            self.requests.unknown.extend(passes_require.then_some(Via::Require));
            let outer = self.lazy_keys.len();
            if name == Some("defineLazy") {
                self.lazy_keys.extend(listed_names(call, 2));
            }
            call.visit_children_with(self);
            return self.lazy_keys.truncate(outer);
        };
        self.requests.needs_registry = true;
        self.request(call, via, only_resolves, &first.expr);
        call.callee.visit_with(self);
        rest.iter().for_each(|argument| argument.visit_with(self));
    }

    fn visit_opt_call(&mut self, call: &OptCall) {
        self.visit_call_expr(&call.clone().into());
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        declarator.visit_children_with(self);
        if let Some((name, value)) = declarator.name.as_ident().zip(declarator.init.as_deref()) {
            self.bind(&name.sym, value);
        }
    }

    fn visit_assign_expr(&mut self, assignment: &AssignExpr) {
        assignment.visit_children_with(self);
        if let Some(name) = assignment.left.as_ident().filter(|_| assignment.op == AssignOp::Assign) {
            self.bind(&name.sym, &assignment.right);
        }
    }

    fn visit_member_expr(&mut self, member: &MemberExpr) {
        let is_module_class = || callee_name(&member.obj) == Some("Module") || member.obj.is_call();
        self.requests.uses_cache |= member.prop.is_ident_with("cache") && self.is_require(&member.obj)
            || member.prop.is_ident_with("_cache") && is_module_class();
        self.requests.forks |= member.prop.is_ident_with("execPath");
        self.requests.needs_registry |= member.prop.is_ident_with("mainModule");
        member.visit_children_with(self);
    }

    fn visit_import_decl(&mut self, import: &ImportDecl) {
        for named in import.specifiers.iter().filter_map(ImportSpecifier::as_named) {
            let is_factory = named.imported.as_ref().is_some_and(|name| *name.atom() == "createRequire");
            self.factories.extend(is_factory.then(|| named.local.sym.clone()));
        }
    }

    fn visit_named_export(&mut self, _: &NamedExport) {}

    fn visit_export_all(&mut self, _: &ExportAll) {}

    fn visit_meta_prop_expr(&mut self, meta: &MetaPropExpr) {
        self.requests.needs_registry |= meta.kind == MetaPropKind::ImportMeta;
    }

    fn visit_ident(&mut self, name: &Ident) {
        self.requests.forks |= name.sym == "execPath";
        self.requests.needs_registry |= name.sym == "eval";
    }

    fn visit_tpl_element(&mut self, element: &TplElement) {
        self.note_string(&element.raw);
    }

    fn visit_str(&mut self, text: &Str) {
        text.value.as_str().into_iter().for_each(|text| self.note_string(text));
    }
}
