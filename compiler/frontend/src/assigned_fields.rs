//! Class fields without `useDefineForClassFields`: each initialiser becomes an assignment, and a field
//! without one disappears.

use swc_core::common::{DUMMY_SP, Span};
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use swc_ecma_ast::*;

pub struct AssignedFields;

impl VisitMut for AssignedFields {
    fn visit_mut_class(&mut self, class: &mut Class) {
        class.visit_mut_children_with(self);
        let mut assignments = vec![];
        class.body.retain_mut(|member| match member {
            ClassMember::ClassProp(field) if field.decorators.is_empty() => {
                let (span, is_static) = (field.span, field.is_static);
                let statement = field.value.take().map(|value| assignment(span, field.key.clone().into(), value));
                match statement {
                    Some(statement) if is_static => {
                        let body = BlockStmt { span, stmts: vec![statement], ..BlockStmt::default() };
                        *member = StaticBlock { span, body }.into();
                        return true;
                    }
                    _ => assignments.extend(statement),
                }
                false
            }
            ClassMember::PrivateProp(field) if field.decorators.is_empty() && !field.is_static => {
                let key = MemberProp::PrivateName(field.key.clone());
                assignments.extend(field.value.take().map(|value| assignment(field.span, key, value)));
                true
            }
            _ => true,
        });
        if !assignments.is_empty() {
            let body = constructor_body(class);
            let start = body.iter().position(is_super_call).map_or(0, |call| call + 1);
            body.splice(start..start, assignments);
        }
    }
}

fn assignment(span: Span, prop: MemberProp, right: Box<Expr>) -> Stmt {
    let left = MemberExpr { span, obj: ThisExpr { span }.into(), prop }.into();
    ExprStmt { span, expr: AssignExpr { span, op: AssignOp::Assign, left, right }.into() }.into()
}

fn is_super_call(statement: &Stmt) -> bool {
    statement.as_expr().and_then(|statement| statement.expr.as_call()).is_some_and(|call| call.callee.is_super_())
}

/// The statements of the constructor, which is added if the class has none.
fn constructor_body(class: &mut Class) -> &mut Vec<Stmt> {
    if !class.body.iter().any(|member| member.as_constructor().is_some_and(|constructor| constructor.body.is_some())) {
        let arguments = ExprOrSpread { spread: Some(DUMMY_SP), expr: Ident::from("arguments").into() };
        let call =
            CallExpr { callee: Callee::Super(Super { span: DUMMY_SP }), args: vec![arguments], ..CallExpr::default() };
        let stmts = class.super_class.is_some().then(|| ExprStmt { span: DUMMY_SP, expr: call.into() }.into());
        let body = Some(FunctionBody { span: DUMMY_SP, stmts: stmts.into_iter().collect() });
        class
            .body
            .push(Constructor { key: PropName::Ident("constructor".into()), body, ..Constructor::default() }.into());
    }
    let mut bodies = class.body.iter_mut().filter_map(|member| member.as_mut_constructor()?.body.as_mut());
    &mut bodies.next().expect("the class has a constructor").stmts
}
