//! Where a file calls one of Node's globals that ingot lacks.

use std::ops::Range;

use foldhash::HashSet;
use ingot_lowering::syntax;
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

const MISSING: [&str; 6] =
    ["BroadcastChannel", "URLPattern", "WebAssembly", "WebSocket", "localStorage", "sessionStorage"];

pub type Calls = Vec<(&'static str, Range<usize>)>;

/// The calls of such a global or of its members. A file that has the name anywhere else may declare it, define it or
/// test for it, and so is trusted with it.
pub fn find(tree: &Program) -> Calls {
    let mut finder = Finder::default();
    tree.visit_with(&mut finder);
    finder.calls.retain(|(name, _)| !finder.trusted.contains(name));
    finder.calls
}

fn missing(name: &str) -> Option<&'static str> {
    MISSING.into_iter().find(|&missing| missing == name)
}

#[derive(Default)]
struct Finder {
    calls: Calls,
    trusted: HashSet<&'static str>,
}

impl Finder {
    fn callee(&mut self, callee: &Expr) {
        let root = callee.as_member().map_or(callee, |member| &member.obj).as_ident();
        match root.and_then(|root| Some((missing(&root.sym)?, syntax::bytes(root.span)))) {
            Some(call) => self.calls.push(call),
            None => callee.visit_with(self),
        }
    }
}

impl Visit for Finder {
    fn visit_callee(&mut self, callee: &Callee) {
        callee.as_expr().into_iter().for_each(|callee| self.callee(callee));
    }

    fn visit_new_expr(&mut self, new: &NewExpr) {
        self.callee(&new.callee);
        new.args.visit_with(self);
    }

    fn visit_ident(&mut self, name: &Ident) {
        self.trusted.extend(missing(&name.sym));
    }

    fn visit_ident_name(&mut self, name: &IdentName) {
        self.trusted.extend(missing(&name.sym));
    }
}
