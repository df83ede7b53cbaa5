//! Guesses from the syntax whether code can get at `eval` or a `Function` constructor, or can name a
//! global without spelling it out. The first decides whether the interpreter is linked, and the second
//! whether every global is.

use swc_ecma_ast::{Expr, Ident, MemberExpr, MemberProp};

fn is_evaluator(name: &str) -> bool {
    matches!(name, "eval" | "Function")
}

/// For a name whose value goes somewhere other than into a comparison or a read of a named property.
pub fn name_reaches_eval(name: &Ident) -> bool {
    is_evaluator(&name.sym)
}

pub fn is_global_object(name: &Ident) -> bool {
    name.sym == "globalThis" || name.sym == "global"
}

fn key(member: &MemberExpr) -> Option<&str> {
    match &member.prop {
        MemberProp::Ident(key) => Some(&key.sym),
        MemberProp::Computed(key) => key.expr.as_lit()?.as_str()?.value.as_str(),
        MemberProp::PrivateName(_) => None,
    }
}

/// Whether an expression is a function that is written in place, or is derived from one.
fn starts_from_function(expr: &Expr) -> bool {
    match expr.unwrap_parens() {
        Expr::Fn(_) | Expr::Arrow(_) => true,
        Expr::Member(member) => key(member) == Some("__proto__") && starts_from_function(&member.obj),
        Expr::Call(call) => {
            let is_lookup = call.callee.as_expr().and_then(|callee| key(callee.as_member()?)) == Some("getPrototypeOf");
            is_lookup && call.args.first().is_some_and(|argument| !argument.expr.is_this())
        }
        _ => false,
    }
}

pub fn member_reaches_eval(member: &MemberExpr) -> bool {
    let applies_eval = member.obj.is_ident_ref_to("eval");
    applies_eval
        || key(member).is_some_and(|key| is_evaluator(key) || key == "constructor" && starts_from_function(&member.obj))
}

/// For the likes of `Function.apply(...)` and `f.constructor("...")`.
pub fn callee_reaches_eval(callee: &Expr, first_argument: Option<&Expr>) -> bool {
    callee.unwrap_parens().as_member().is_some_and(|member| {
        let is_given_text =
            first_argument.is_some_and(|text| text.is_tpl() || text.as_lit().is_some_and(|text| text.is_str()));
        member.obj.is_ident_ref_to("Function")
            || key(member) == Some("constructor") && is_given_text && !member.obj.is_this()
    })
}
