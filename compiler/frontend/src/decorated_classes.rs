//! Brings swc's output for a legacy class decorator in line with tsc's.
//!
//! Such a decorator may replace the class, and the class's own body must then see the replacement. So
//! `class C {}` becomes `let C; C = class { static { C = this; } }`, which has no inner binding.

use foldhash::HashSet;
use swc_core::common::{DUMMY_SP, Span};
use swc_core::ecma::visit::{VisitMut, VisitMutWith};
use swc_ecma_ast::*;

/// The spans of the classes that had decorators.
pub struct DecoratedClasses(pub HashSet<Span>);

fn assign(name: &Ident, right: Box<Expr>) -> Stmt {
    let expr = AssignExpr { span: DUMMY_SP, op: AssignOp::Assign, left: name.clone().into(), right }.into();
    ExprStmt { span: DUMMY_SP, expr }.into()
}

/// The declaration and the assignment that stand for a class.
fn rebind(name: Ident, mut class: Box<Class>) -> (Decl, Stmt) {
    let stmts = vec![assign(&name, ThisExpr { span: DUMMY_SP }.into())];
    class.body.insert(0, StaticBlock { span: DUMMY_SP, body: BlockStmt { stmts, ..BlockStmt::default() } }.into());
    let assignment = assign(&name, ClassExpr { ident: None, class }.into());
    let decls = vec![VarDeclarator { span: DUMMY_SP, name: name.into(), init: None, definite: false }];
    (VarDecl { kind: VarDeclKind::Let, decls, ..VarDecl::default() }.into(), assignment)
}

impl DecoratedClasses {
    fn statement(&self, statement: Stmt) -> Vec<Stmt> {
        match statement {
            Stmt::Decl(Decl::Class(ClassDecl { ident, class, .. })) if self.0.contains(&class.span) => {
                let (declaration, assignment) = rebind(ident, class);
                vec![declaration.into(), assignment]
            }
            _ => vec![statement],
        }
    }

    fn declaration(&self, declaration: ModuleDecl) -> Vec<ModuleItem> {
        match declaration {
            ModuleDecl::ExportDecl(ExportDecl { span, decl: Decl::Class(ClassDecl { ident, class, .. }) })
                if self.0.contains(&class.span) =>
            {
                let (decl, assignment) = rebind(ident, class);
                vec![ExportDecl { span, decl }.into(), assignment.into()]
            }
            ModuleDecl::ExportDefaultDecl(ExportDefaultDecl {
                span,
                decl: DefaultDecl::Class(ClassExpr { ident: Some(ident), class }),
            }) if self.0.contains(&class.span) => {
                let exported = Some(Ident::from("default").into());
                let specifiers = vec![
                    ExportNamedSpecifier { span, orig: ident.clone().into(), exported, is_type_only: false }.into(),
                ];
                let export = NamedExport { span, specifiers, src: None, type_only: false, with: None };
                let (declaration, assignment) = rebind(ident, class);
                vec![Stmt::from(declaration).into(), assignment.into(), export.into()]
            }
            _ => vec![declaration.into()],
        }
    }
}

impl VisitMut for DecoratedClasses {
    fn visit_mut_stmts(&mut self, statements: &mut Vec<Stmt>) {
        statements.visit_mut_children_with(self);
        *statements = statements.drain(..).flat_map(|statement| self.statement(statement)).collect();
    }

    fn visit_mut_module_items(&mut self, items: &mut Vec<ModuleItem>) {
        items.visit_mut_children_with(self);
        let items_for = |item| match item {
            ModuleItem::Stmt(statement) => self.statement(statement).into_iter().map(ModuleItem::Stmt).collect(),
            ModuleItem::ModuleDecl(declaration) => self.declaration(declaration),
        };
        *items = items.drain(..).flat_map(items_for).collect();
    }

    /// Drops the `design:type` of a class, which tsc does not emit.
    fn visit_mut_call_expr(&mut self, call: &mut CallExpr) {
        call.visit_mut_children_with(self);
        let decorates = call.callee.as_expr().is_some_and(|callee| callee.is_ident_ref_to("_ts_decorate"));
        if let (true, [decorators, _class]) = (decorates, &mut call.args[..])
            && let Expr::Array(decorators) = &mut *decorators.expr
        {
            decorators.elems.retain(|decorator| {
                let key = decorator
                    .as_ref()
                    .and_then(|decorator| decorator.expr.as_call()?.args.first()?.expr.as_lit()?.as_str());
                key.is_none_or(|key| key.value.as_str() != Some("design:type"))
            });
        }
    }
}
