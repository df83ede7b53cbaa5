//! Finds the names that an ES module may import from a CommonJS file. Like Node, it knows a few forms of writing
//! exports, wherever they occur, and follows no variables.

use std::collections::BTreeSet;

use foldhash::HashMap;
use swc_core::atoms::Atom;
use swc_core::ecma::visit::{Visit, VisitWith};
use swc_ecma_ast::*;

use crate::spelling::string;

#[derive(Default)]
pub struct Exports {
    pub names: BTreeSet<Atom>,
    /// The specifiers of the files whose names it passes on.
    pub reexports: Vec<String>,
}

#[derive(Default)]
struct Finder {
    exports: Exports,
    /// Names with a getter that may have effects.
    withheld: BTreeSet<Atom>,
    /// The specifier that each `var x = require(...)` asks for.
    required: HashMap<Atom, String>,
}

pub fn find(tree: &Program) -> Exports {
    let mut finder = Finder::default();
    tree.visit_with(&mut finder);
    finder.exports.names.retain(|name| !finder.withheld.contains(name));
    finder.exports
}

fn is_member(member: &MemberExpr, object: &str, key: &str) -> bool {
    member.obj.is_ident_ref_to(object) && member.prop.is_ident_with(key)
}

fn is_exports(expr: &Expr) -> bool {
    expr.is_ident_ref_to("exports") || expr.as_member().is_some_and(|member| is_member(member, "module", "exports"))
}

fn member_key(member: &MemberExpr) -> Option<&str> {
    match &member.prop {
        MemberProp::Ident(key) => Some(&key.sym),
        key => string(&key.as_computed()?.expr),
    }
}

fn property_key(key: &PropName) -> Option<&str> {
    match key {
        PropName::Ident(key) => Some(&key.sym),
        key => key.as_str()?.value.as_str(),
    }
}

/// The specifier of a `require` of a literal.
pub fn required(expr: &Expr) -> Option<&str> {
    let call =
        expr.as_call().filter(|call| call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("require")))?;
    string(&call.args.first()?.expr)
}

/// An expression, and then each operand that its text starts with.
fn leading(expr: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(expr), |expr| match expr {
        Expr::Member(member) => Some(&*member.obj),
        Expr::Call(call) => call.callee.as_expr().map(|callee| &**callee),
        Expr::Bin(binary) => Some(&binary.left),
        Expr::Cond(choice) => Some(&choice.test),
        _ => None,
    })
}

fn is_word(expr: &Expr) -> bool {
    matches!(expr, Expr::Ident(_) | Expr::This(_) | Expr::Lit(Lit::Bool(_) | Lit::Null(_)))
}

fn starts_with_word(expr: &Expr) -> bool {
    leading(expr).last().is_some_and(|first| match first {
        Expr::Arrow(arrow) => {
            arrow.is_async
                || arrow
                    .params
                    .first()
                    .is_some_and(|one| one.as_ident().is_some_and(|name| name.span.lo == arrow.span.lo))
        }
        Expr::Unary(unary) => matches!(unary.op, UnaryOp::TypeOf | UnaryOp::Void | UnaryOp::Delete),
        Expr::Fn(_) | Expr::Class(_) | Expr::New(_) | Expr::Assign(_) | Expr::OptChain(_) | Expr::TaggedTpl(_) => true,
        _ => is_word(first),
    })
}

/// Whether a descriptor has a value, or a getter that only returns a variable or one of its properties.
fn is_harmless(descriptor: &Expr) -> Option<bool> {
    let mut properties =
        descriptor.as_object()?.props.iter().map(|property| property.as_prop().map(|property| &**property)).peekable();
    properties.next_if(|first| {
        first.and_then(Prop::as_key_value).is_some_and(|pair| {
            property_key(&pair.key) == Some("enumerable")
                && matches!(*pair.value, Expr::Lit(Lit::Bool(Bool { value: true, .. })))
        })
    });
    let getter = match properties.next()?? {
        Prop::KeyValue(pair) if property_key(&pair.key) == Some("value") => return Some(true),
        Prop::KeyValue(pair) if property_key(&pair.key) == Some("get") => &pair.value.as_fn_expr()?.function,
        Prop::Method(method) if property_key(&method.key) == Some("get") => &method.function,
        _ => return None,
    };
    let [Stmt::Return(ReturnStmt { arg: Some(value), .. })] = &getter.body.as_ref()?.stmts[..] else { return None };
    let is_plain =
        is_word(value) || value.as_member().is_some_and(|member| is_word(&member.obj) && member_key(member).is_some());
    Some(is_plain && properties.next().is_none())
}

impl Finder {
    /// Takes the keys up to the first property whose value is more than a name.
    fn literal(&mut self, literal: &ObjectLit) {
        for property in &literal.props {
            let (key, goes_on) = match property {
                PropOrSpread::Spread(spread) => {
                    self.exports.reexports.extend(required(&spread.expr).map(str::to_owned));
                    (None, spread.expr.is_ident() || required(&spread.expr).is_some())
                }
                PropOrSpread::Prop(property) => match &**property {
                    Prop::Shorthand(name) => (Some(&*name.sym), true),
                    Prop::KeyValue(pair) if starts_with_word(&pair.value) => {
                        (property_key(&pair.key), is_word(&pair.value))
                    }
                    Prop::Method(method) if !method.function.is_async && !method.function.is_generator => {
                        (method.key.as_ident().map(|key| &*key.sym), false)
                    }
                    _ => (None, false),
                },
            };
            self.exports.names.extend(key.map(Atom::from));
            if !goes_on {
                break;
            }
        }
    }

    /// The file whose names a call copies, as tsc and Babel write `export *`.
    fn copied<'a>(&'a self, callee: &'a Expr, arguments: &'a [ExprOrSpread]) -> Option<&'a str> {
        let name = callee.as_ident().map(|name| &*name.sym).or_else(|| member_key(callee.as_member()?))?;
        if matches!(name, "__export" | "__exportStar") {
            return required(&arguments.first()?.expr);
        }
        let keys = callee.as_member().filter(|_| name == "forEach")?.obj.as_call()?;
        is_member(keys.callee.as_expr()?.as_member()?, "Object", "keys").then_some(())?;
        self.required.get(&keys.args.first()?.expr.as_ident()?.sym).map(String::as_str)
    }
}

impl Visit for Finder {
    fn visit_assign_expr(&mut self, assignment: &AssignExpr) {
        let target = assignment.left.as_simple().and_then(SimpleAssignTarget::as_member);
        match target.filter(|_| assignment.op == AssignOp::Assign) {
            Some(member) if is_exports(&member.obj) => self.exports.names.extend(member_key(member).map(Atom::from)),
            Some(member) if is_member(member, "module", "exports") => {
                self.exports.reexports.clear();
                match leading(&assignment.right).last().and_then(Expr::as_object) {
                    Some(literal) => self.literal(literal),
                    None => {
                        self.exports.reexports.extend(leading(&assignment.right).find_map(required).map(str::to_owned))
                    }
                }
            }
            _ => {}
        }
        assignment.visit_children_with(self);
    }

    fn visit_call_expr(&mut self, call: &CallExpr) {
        if let Callee::Expr(callee) = &call.callee {
            if let [target, name, descriptor] = &call.args[..]
                && callee.as_member().is_some_and(|member| is_member(member, "Object", "defineProperty"))
                && let Some(name) = string(&name.expr).filter(|_| is_exports(&target.expr))
            {
                match is_harmless(&descriptor.expr) {
                    Some(true) => self.exports.names.insert(name.into()),
                    _ => self.withheld.insert(name.into()),
                };
            }
            let copied = self.copied(callee, &call.args).map(str::to_owned);
            self.exports.reexports.extend(copied);
        }
        call.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, declarator: &VarDeclarator) {
        if let Some((name, value)) = declarator.name.as_ident().zip(declarator.init.as_deref()) {
            let wrapped = || required(&value.as_call()?.args.first()?.expr);
            self.required
                .extend(required(value).or_else(wrapped).map(|specifier| (name.sym.clone(), specifier.to_owned())));
        }
        declarator.visit_children_with(self);
    }
}
