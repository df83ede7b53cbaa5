//! Finds the builtins that a file may replace. The library reads those as they were at the start, as Node's does.

use foldhash::HashMap;
use ingot_lowering::Patches;
use swc_core::atoms::Atom;
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

use crate::spelling::{callee_name, string};

const BUILTINS: &[&str] = &[
    "Array",
    "ArrayBuffer",
    "DataView",
    "Date",
    "Function",
    "Iterator",
    "JSON",
    "Map",
    "Math",
    "Number",
    "Object",
    "Promise",
    "Reflect",
    "RegExp",
    "Set",
    "String",
    "Symbol",
    "Uint8Array",
    "WeakMap",
    "WeakSet",
];

/// Fake timers replace these in ways that no syntax shows.
const TIMERS: &[&str] =
    &["setTimeout", "setInterval", "setImmediate", "clearTimeout", "clearInterval", "clearImmediate", "queueMicrotask"];

/// What holds for every program.
pub fn usual() -> Patches {
    Patches { globals: TIMERS.iter().copied().map(Atom::from).collect(), ..Patches::default() }
}

pub fn find(tree: &Program) -> Patches {
    let mut finder = Finder::default();
    tree.visit_with(&mut finder);
    finder.found
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Holder {
    Global,
    Builtin,
}

#[derive(Default)]
struct Finder {
    found: Patches,
    /// The variables that are declared with a holder, by name alone.
    aliases: HashMap<Atom, Holder>,
}

impl Finder {
    fn holder(&self, expr: &Expr) -> Option<Holder> {
        match expr.unwrap_parens() {
            Expr::TsAs(TsAsExpr { expr, .. }) => self.holder(expr),
            Expr::Ident(name) if name.sym == "globalThis" || name.sym == "global" => Some(Holder::Global),
            Expr::Ident(name) if BUILTINS.contains(&&*name.sym) => Some(Holder::Builtin),
            Expr::Ident(name) => self.aliases.get(&name.sym).copied(),
            Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(key), .. }) => match &*key.sym {
                "__proto__" => is_made_by_builtin(obj).then_some(Holder::Builtin),
                "prototype" => self.holder(obj).filter(|&holder| holder == Holder::Builtin),
                name if BUILTINS.contains(&name) => self.holder(obj).map(|_| Holder::Builtin),
                _ => None,
            },
            Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => {
                (callee_name(callee) == Some("getPrototypeOf") && is_made_by_builtin(&args.first()?.expr))
                    .then_some(Holder::Builtin)
            }
            _ => None,
        }
    }

    fn name(&mut self, holder: Holder, name: &str) {
        self.found.iteration |= holder == Holder::Builtin && name == "next";
        let names = if holder == Holder::Global { &mut self.found.globals } else { &mut self.found.members };
        names.insert(name.into());
    }

    fn key(&mut self, holder: Holder, key: &Expr) {
        let symbol = key.as_member().filter(|member| member.obj.is_ident_ref_to("Symbol"));
        match (string(key), symbol) {
            (Some(name), _) => self.name(holder, name),
            (_, Some(symbol)) => self.found.iteration |= symbol.prop.is_ident_with("iterator"),
            _ => self.any_key(holder),
        }
    }

    /// Bundles add computed names to the global object all the time, and replace nothing by it.
    fn any_key(&mut self, holder: Holder) {
        self.found.all_members |= holder == Holder::Builtin;
        self.found.iteration |= holder == Holder::Builtin;
    }

    fn keys_of(&mut self, holder: Holder, object: &Expr) {
        let Some(object) = object.as_object() else { return self.any_key(holder) };
        for property in &object.props {
            match property.as_prop().map(|property| &**property) {
                Some(Prop::Shorthand(name)) => self.name(holder, &name.sym),
                Some(
                    Prop::KeyValue(KeyValueProp { key: PropName::Ident(name), .. })
                    | Prop::Method(MethodProp { key: PropName::Ident(name), .. }),
                ) => self.name(holder, &name.sym),
                _ => self.any_key(holder),
            }
        }
    }

    fn member(&mut self, member: &MemberExpr) {
        match (self.holder(&member.obj), &member.prop) {
            (Some(holder), MemberProp::Ident(name)) => self.name(holder, &name.sym),
            (Some(holder), MemberProp::Computed(key)) => self.key(holder, &key.expr),
            _ => {}
        }
    }
}

/// Whether an expression such as `[]` or `new Set().values()` shows that its prototype is a builtin.
fn is_made_by_builtin(expr: &Expr) -> bool {
    match expr.unwrap_parens() {
        Expr::Array(_) | Expr::Lit(_) => true,
        Expr::New(new) => new.callee.as_ident().is_some_and(|name| BUILTINS.contains(&&*name.sym)),
        Expr::Call(CallExpr { callee: Callee::Expr(callee), .. }) => {
            callee.as_member().is_some_and(|method| is_made_by_builtin(&method.obj))
        }
        _ => false,
    }
}

impl Visit for Finder {
    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        if let (Some(name), Some(value)) = (declarator.name.as_ident(), &declarator.init) {
            match self.holder(value) {
                Some(holder) => self.aliases.insert(name.sym.clone(), holder),
                None => self.aliases.remove(&name.sym),
            };
        }
        declarator.visit_children_with(self);
    }

    fn visit_assign_expr(&mut self, assignment: &AssignExpr) {
        match assignment.left.as_simple() {
            // A polyfill replaces nothing.
            _ if matches!(assignment.op, AssignOp::OrAssign | AssignOp::NullishAssign) => {}
            Some(SimpleAssignTarget::Member(member)) => self.member(member),
            Some(SimpleAssignTarget::Ident(name)) if BUILTINS.contains(&&*name.sym) => {
                self.name(Holder::Global, &name.sym);
            }
            _ => {}
        }
        assignment.visit_children_with(self);
    }

    fn visit_unary_expr(&mut self, unary: &UnaryExpr) {
        if let (UnaryOp::Delete, Some(member)) = (unary.op, unary.arg.unwrap_parens().as_member()) {
            self.member(member);
        }
        unary.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        if let ([first, second, ..], Some(callee)) = (&call.args[..], call.callee.as_expr())
            && let Some(holder) = self.holder(&first.expr)
        {
            match callee_name(callee).unwrap_or_default() {
                "defineProperty" | "deleteProperty" => self.key(holder, &second.expr),
                "defineProperties" | "assign" => self.keys_of(holder, &second.expr),
                // Those of `Reflect`, and of libraries for mocking.
                "set" | "method" | "spy" | "spyOn" | "stub" | "replace" => {
                    string(&second.expr).into_iter().for_each(|name| self.name(holder, name));
                }
                _ => {}
            }
        }
        call.visit_children_with(self);
    }
}
