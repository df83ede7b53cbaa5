//! How an error message refers to an expression, in V8's manner.

use ingot_ir::ops::{Constant, Operand, StringId};
use swc_ecma_ast::*;

use super::Lowerer;

const UNNAMED: &str = "(intermediate value)";
/// Keeps the descriptions of a long chain of calls from growing with the square of its length.
const MAX_DEPTH: usize = 12;

impl Lowerer<'_> {
    pub fn text(&mut self, expr: &Expr) -> StringId {
        self.intern(&describe(expr))
    }

    pub fn text_operand(&mut self, expr: &Expr) -> Operand {
        Constant::String(self.text(expr)).into()
    }
}

pub(super) fn describe(expr: &Expr) -> String {
    describe_to(expr, MAX_DEPTH)
}

fn describe_to(expr: &Expr, depth: usize) -> String {
    let Some(depth) = depth.checked_sub(1) else { return UNNAMED.into() };
    let inner = |expr: &Expr| describe_to(expr, depth);
    let member = |member: &MemberExpr, optional: bool| {
        let (object, dot) = (inner(&member.obj), if optional { "?." } else { "." });
        match &member.prop {
            MemberProp::Ident(name) => format!("{object}{dot}{}", name.sym),
            MemberProp::PrivateName(name) => format!("{object}{dot}#{}", name.name),
            MemberProp::Computed(key) => match &*key.expr {
                Expr::Lit(Lit::Str(name)) => format!("{object}{dot}{}", name.value.to_string_lossy()),
                key => format!("{object}{}[{}]", if optional { "?." } else { "" }, inner(key)),
            },
        }
    };
    match expr {
        Expr::Paren(paren) => inner(&paren.expr),
        Expr::Ident(name) => crate::display_name(&name.sym).into(),
        Expr::This(_) => "this".into(),
        Expr::Lit(Lit::Null(_)) => "null".into(),
        Expr::Lit(Lit::Bool(literal)) => literal.value.to_string(),
        Expr::Lit(Lit::Num(literal)) => ryu_js::Buffer::new().format(literal.value).into(),
        Expr::Lit(Lit::Str(literal)) if literal.value.len() <= 100 => {
            format!("\"{}\"", literal.value.to_string_lossy())
        }
        Expr::Lit(Lit::Regex(literal)) => format!("/{}/{}", literal.exp, literal.flags),
        Expr::Member(expr) => member(expr, false),
        Expr::SuperProp(SuperPropExpr { prop: SuperProp::Ident(name), .. }) => format!("{UNNAMED}.{}", name.sym),
        Expr::Call(CallExpr { callee: Callee::Expr(callee), .. }) => format!("{}(...)", inner(callee)),
        Expr::OptChain(chain) => match &*chain.base {
            OptChainBase::Member(expr) => member(expr, chain.optional),
            OptChainBase::Call(call) => format!("{}(...)", inner(&call.callee)),
        },
        Expr::Array(array) if array.elems.len() <= 8 => {
            let elements = array.elems.iter().map(|element| element.as_ref().map(|element| inner(&element.expr)));
            format!("[{}]", elements.map(Option::unwrap_or_default).collect::<Vec<_>>().join(","))
        }
        Expr::Object(object) if object.props.len() <= 8 => format!("{{{}}}", UNNAMED.repeat(object.props.len())),
        Expr::Bin(binary) => format!("({} {} {})", inner(&binary.left), binary.op, inner(&binary.right)),
        _ => UNNAMED.into(),
    }
}
