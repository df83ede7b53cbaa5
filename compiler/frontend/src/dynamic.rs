//! Finds the files that `import()` and `require()` may ask for, so that they can be compiled in.

use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

/// How a file is asked for, which decides how its specifier is resolved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Via {
    Import,
    Require,
}

#[derive(Default)]
pub struct Requests {
    /// Each is the known parts of a specifier, between which anything may stand.
    pub patterns: Vec<(Via, Vec<String>)>,
    /// Whether the file asks the runtime about modules at all.
    pub needs_registry: bool,
}

#[derive(Default)]
struct Finder {
    requests: Requests,
    /// The ways in which the file asks for a specifier of which nothing is known.
    unknown: Vec<Via>,
    relative_strings: Vec<String>,
}

pub fn find(tree: &Program) -> Requests {
    let mut finder = Finder::default();
    tree.visit_with(&mut finder);
    // A specifier that arrives through a variable is most likely spelled out elsewhere in the file.
    for via in finder.unknown {
        finder.requests.patterns.extend(finder.relative_strings.iter().map(|text| (via, vec![text.clone()])));
    }
    finder.requests.patterns.sort();
    finder.requests.patterns.dedup();
    finder.requests
}

pub fn is_relative(specifier: &str) -> bool {
    specifier.starts_with("./") || specifier.starts_with("../")
}

/// Appends the known parts of a string to `parts`.
fn spell(expr: &Expr, parts: &mut Vec<String>) {
    let append =
        |parts: &mut Vec<String>, text: &str| parts.last_mut().into_iter().for_each(|last| last.push_str(text));
    match expr.unwrap_parens() {
        Expr::Lit(Lit::Str(text)) => append(parts, &text.value.to_string_lossy()),
        Expr::Bin(BinExpr { op: BinaryOp::Add, left, right, .. }) => {
            [left, right].iter().for_each(|side| spell(side, parts))
        }
        Expr::Tpl(template) => {
            for (index, element) in template.quasis.iter().enumerate() {
                element.cooked.iter().for_each(|text| append(parts, &text.to_string_lossy()));
                template.exprs.get(index).into_iter().for_each(|expr| spell(expr, parts));
            }
        }
        _ => parts.push(String::new()),
    }
}

impl Finder {
    fn request(&mut self, via: Via, specifier: &Expr) {
        if let Expr::Cond(CondExpr { cons, alt, .. }) = specifier.unwrap_parens() {
            return [cons, alt].iter().for_each(|arm| self.request(via, arm));
        }
        let mut parts = vec![String::new()];
        spell(specifier, &mut parts);
        if parts.len() == 1 || is_relative(&parts[0]) {
            self.requests.patterns.push((via, parts));
        } else if !self.unknown.contains(&via) {
            self.unknown.push(via);
        }
    }
}

/// Whether a callee is a `require`, under its own name or one that a transform gave it.
fn is_require(callee: &Expr) -> bool {
    match callee {
        Expr::Ident(name) => name.sym.split('%').next().is_some_and(|name| name.trim_start_matches('_') == "require"),
        Expr::Member(MemberExpr { obj, prop, .. }) => {
            prop.is_ident_with("resolve") && is_require(obj)
                || prop.is_ident_with("require") && obj.is_ident_ref_to("module")
        }
        _ => false,
    }
}

impl Visit for Finder {
    fn visit_call_expr(&mut self, call: &CallExpr) {
        let via = match &call.callee {
            Callee::Import(_) => Some(Via::Import),
            Callee::Expr(callee) => is_require(callee).then_some(Via::Require),
            Callee::Super(_) => None,
        };
        if let Some((via, specifier)) = via.zip(call.args.first()) {
            self.requests.needs_registry = true;
            self.request(via, &specifier.expr);
        }
        call.visit_children_with(self);
    }

    fn visit_meta_prop_expr(&mut self, meta: &MetaPropExpr) {
        self.requests.needs_registry |= meta.kind == MetaPropKind::ImportMeta;
    }

    fn visit_ident(&mut self, name: &Ident) {
        self.requests.needs_registry |= name.sym == "eval";
    }

    fn visit_tpl_element(&mut self, element: &TplElement) {
        self.relative_strings.extend(is_relative(&element.raw).then(|| element.raw.to_string()));
    }

    fn visit_str(&mut self, text: &Str) {
        self.relative_strings.extend(text.value.as_str().filter(|text| is_relative(text)).map(String::from));
    }
}
