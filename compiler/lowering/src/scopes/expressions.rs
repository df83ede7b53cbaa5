//! The walk over expressions and patterns.

use swc_common::Spanned;
use swc_ecma_ast::*;

use super::collect::Collector;
use super::{Access, Kind, ScopeKind, reach};
use crate::hidden;
use crate::syntax::{self, Callable, Form, Node, Target};

/// What a pattern does to the names in it.
#[derive(Clone, Copy)]
pub(super) enum Binder {
    Assign,
    Variable,
    Lexical(Kind),
}

impl Collector {
    /// The access of an assignment whose value is not used.
    pub fn whole_write(&self) -> Access {
        if self.activation.in_expression { Access::NestedWrite } else { Access::Write }
    }

    pub fn awaits(&mut self) {
        self.out.has_top_level_await |= self.frame() == self.top_frame;
    }

    /// An expression whose value is not used.
    pub fn effect(&mut self, expr: &Expr) {
        let (target, value) = match expr {
            Expr::Seq(sequence) => return sequence.exprs.iter().for_each(|expr| self.effect(expr)),
            Expr::Assign(assign) => (Target::of_assignment(&assign.left), Some(&assign.right)),
            Expr::Update(update) => (Target::of_expression(&update.arg), None),
            _ => (Target::Invalid, None),
        };
        let Target::Name(name) = target else { return self.expression(expr) };
        value.iter().for_each(|value| self.expression(value));
        self.identifier(name, self.whole_write());
    }

    pub fn expression(&mut self, expr: &Expr) {
        let outer = std::mem::replace(&mut self.activation.in_expression, true);
        self.expression_by_kind(expr);
        self.activation.in_expression = outer;
    }

    fn expression_by_kind(&mut self, expr: &Expr) {
        match expr {
            Expr::Lit(_) => {}
            Expr::Ident(name) => {
                self.out.reflects_on_globals |= reach::is_global_object(name);
                self.out.reaches_eval |= reach::name_reaches_eval(name);
                self.identifier(name, Access::Read);
            }
            Expr::This(this) => {
                let at_top = self.frame() == self.top_frame;
                self.out.reflects_on_globals |= at_top && self.out.scopes[self.scope].kind == ScopeKind::Script;
                self.refer(hidden::THIS, Access::Read, Some(Node::of(this)));
            }
            Expr::MetaProp(MetaPropExpr { kind: MetaPropKind::ImportMeta, .. }) => {}
            Expr::MetaProp(MetaPropExpr { kind: MetaPropKind::NewTarget, span }) => {
                if !self.context().new_target {
                    self.error(*span, "new.target expression is not allowed here");
                }
                self.refer_hidden(hidden::NEW_TARGET);
            }
            Expr::Array(array) => array.elems.iter().flatten().for_each(|element| self.expression(&element.expr)),
            Expr::Object(object) => self.object(object),
            Expr::Fn(FnExpr { ident, function }) => {
                self.function(&Callable::function(function, Form::Function), ident.as_ref());
            }
            Expr::Arrow(arrow) => {
                self.function(&Callable::arrow(arrow), None);
            }
            Expr::Class(ClassExpr { ident, class }) => self.class(class, ident.as_ref()),
            Expr::Unary(UnaryExpr { op: UnaryOp::TypeOf, arg, .. }) => self.inspected(arg),
            Expr::Bin(BinExpr {
                op: BinaryOp::InstanceOf | BinaryOp::EqEqEq | BinaryOp::NotEqEq, left, right, ..
            }) => {
                [left, right].iter().for_each(|operand| self.inspected(operand));
            }
            Expr::Unary(UnaryExpr { arg, .. }) | Expr::Paren(ParenExpr { expr: arg, .. }) => self.expression(arg),
            Expr::Await(AwaitExpr { arg, .. }) => {
                self.awaits();
                self.expression(arg);
            }
            Expr::Yield(YieldExpr { arg, .. }) => arg.iter().for_each(|arg| self.expression(arg)),
            Expr::Update(update) => self.target(Target::of_expression(&update.arg), Binder::Assign),
            Expr::Assign(assign) => {
                self.expression(&assign.right);
                self.target(Target::of_assignment(&assign.left), Binder::Assign);
            }
            Expr::Bin(BinExpr { left, right, op, .. }) => {
                match &**left {
                    Expr::PrivateName(name) if *op == BinaryOp::In => self.private(name),
                    _ => self.expression(left),
                }
                self.expression(right);
            }
            Expr::Cond(CondExpr { test, cons, alt, .. }) => [test, cons, alt].iter().for_each(|e| self.expression(e)),
            Expr::Seq(SeqExpr { exprs, .. }) | Expr::Tpl(Tpl { exprs, .. }) => {
                exprs.iter().for_each(|expr| self.expression(expr));
            }
            Expr::TaggedTpl(tagged) => {
                self.expression(&tagged.tag);
                tagged.tpl.exprs.iter().for_each(|expr| self.expression(expr));
            }
            Expr::Member(member) => self.member(member),
            Expr::SuperProp(member) => self.super_member(member),
            Expr::Call(call) => self.call(call),
            Expr::New(new) => {
                let arguments = new.args.as_deref().unwrap_or_default();
                self.callee(&new.callee, arguments);
                self.arguments(arguments);
            }
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(member) => self.member(member),
                OptChainBase::Call(call) => {
                    self.expression(&call.callee);
                    self.arguments(&call.args);
                }
            },
            _ => self.error(expr.span(), "Unexpected token"),
        }
    }

    fn identifier(&mut self, name: &Ident, access: Access) {
        if name.sym == hidden::ARGUMENTS && self.context().in_initializer {
            self.error(
                name.span,
                "'arguments' is not allowed in class field initializer or static initialization block",
            );
        }
        self.refer(name.sym.clone(), access, Some(Node::of(name)));
    }

    fn private(&mut self, name: &PrivateName) {
        let atom = syntax::private_name(name);
        self.private_uses.push((atom.clone(), self.scope, name.span));
        self.refer_hidden(atom);
    }

    fn member(&mut self, member: &MemberExpr) {
        self.out.reaches_eval |= reach::member_reaches_eval(member);
        if member.prop.is_ident() {
            self.inspected(&member.obj)
        } else {
            self.expression(&member.obj)
        }
        match &member.prop {
            MemberProp::Ident(_) => {}
            MemberProp::PrivateName(name) => self.private(name),
            MemberProp::Computed(key) => self.expression(&key.expr),
        }
    }

    fn super_member(&mut self, member: &SuperPropExpr) {
        if !self.context().super_property {
            self.error(member.obj.span, "'super' keyword unexpected here");
        }
        self.refer(hidden::THIS, Access::Read, Some(Node::of(member)));
        self.refer_hidden(hidden::HOME);
        if let SuperProp::Computed(key) = &member.prop {
            self.expression(&key.expr);
        }
    }

    fn arguments(&mut self, arguments: &[ExprOrSpread]) {
        arguments.iter().for_each(|argument| self.expression(&argument.expr));
    }

    fn callee(&mut self, callee: &Expr, arguments: &[ExprOrSpread]) {
        self.out.reaches_eval |= reach::callee_reaches_eval(callee, arguments.first().map(|first| &*first.expr));
        self.expression(callee);
    }

    /// An expression whose value is looked at but goes nowhere.
    fn inspected(&mut self, expr: &Expr) {
        match expr.unwrap_parens() {
            Expr::Ident(name) => self.identifier(name, Access::Read),
            _ => self.expression(expr),
        }
    }

    fn call(&mut self, call: &CallExpr) {
        match &call.callee {
            Callee::Import(_) => {}
            Callee::Super(keyword) => {
                if !self.context().super_call {
                    self.error(keyword.span, "'super' keyword unexpected here");
                }
                self.super_call();
            }
            Callee::Expr(callee) => {
                self.callee(callee, &call.args);
                self.note_immediate_call(callee);
                if syntax::direct_eval(callee).is_some() {
                    self.direct_eval();
                }
            }
        }
        self.arguments(&call.args);
    }

    pub fn super_call(&mut self) {
        self.super_calls.push(self.scope);
        for name in [hidden::CONSTRUCTOR, hidden::NEW_TARGET, hidden::THIS, hidden::FIELDS] {
            self.refer_hidden(name);
        }
    }

    fn note_immediate_call(&mut self, callee: &Expr) {
        let node = match callee.unwrap_parens() {
            Expr::Arrow(arrow) => Node::of(arrow),
            Expr::Fn(FnExpr { ident: None, function }) => Node::of(&**function),
            _ => return,
        };
        // Sloppy code could get at the closure through `arguments.callee`.
        if let Some(function) = self.out.functions.get(&node)
            && (self.out.scopes[function.body].context.strict || callee.unwrap_parens().is_arrow())
            && !self.activation.in_loop
        {
            self.out.frames[function.frame].invoked_in = Some(self.scope);
        }
    }

    fn direct_eval(&mut self) {
        self.out.eval_sites.push(self.scope);
        let context = self.context();
        if context.super_call {
            // Twice, because `eval` code cannot share the constructor's inline fields.
            self.super_calls.extend([self.scope; 2]);
        }
        if !context.strict
            && let Some(scope) = self.out.eval_variable_scope(self.scope)
            && self.out.scopes[scope].object.is_none()
        {
            self.out.scopes[scope].object = Some(self.out.add_initialized(scope, hidden::OBJECT, Kind::Hidden));
        }
    }

    pub fn key(&mut self, key: &PropName) {
        if let PropName::Computed(key) = key {
            self.expression(&key.expr);
        }
    }

    fn object(&mut self, object: &ObjectLit) {
        let mut home = None;
        for property in &object.props {
            let property = match property {
                PropOrSpread::Spread(spread) => {
                    self.expression(&spread.expr);
                    continue;
                }
                PropOrSpread::Prop(property) => &**property,
            };
            match property {
                Prop::Shorthand(name) => self.identifier(name, Access::Read),
                Prop::KeyValue(pair) => {
                    self.key(&pair.key);
                    self.expression(&pair.value);
                }
                Prop::Assign(assign) => self.error(assign.span, "Invalid shorthand property initializer"),
                _ => {}
            }
            if let Some((key, function, _)) = syntax::literal_method(property) {
                self.key(key);
                let home = *home.get_or_insert_with(|| {
                    let scope = self.child(ScopeKind::Block);
                    self.out.add_initialized(scope, hidden::HOME, Kind::Hidden);
                    self.out.opened.insert(Node::of(object), scope);
                    scope
                });
                self.within(home, |this| this.function(&Callable::function(function, Form::Method), None));
            }
        }
    }

    /// A pattern with its default, if it has one.
    pub fn element(&mut self, pattern: &Pat, binder: Binder) {
        let (target, default) = Target::of_element(pattern);
        default.iter().for_each(|default| self.expression(default));
        self.target(target, binder);
    }

    pub fn target(&mut self, target: Target, binder: Binder) {
        match target {
            Target::Name(name) | Target::WrappedName(name) => self.bind(name, binder),
            Target::Member(member) => self.member(member),
            Target::Super(member) => self.super_member(member),
            Target::Call(call) => self.expression(call),
            Target::Invalid => {}
            Target::Array(array) => array.elems.iter().flatten().for_each(|element| self.element(element, binder)),
            Target::Object(object) => object.props.iter().for_each(|property| match property {
                ObjectPatProp::KeyValue(pair) => {
                    self.key(&pair.key);
                    self.element(&pair.value, binder);
                }
                ObjectPatProp::Assign(shorthand) => {
                    shorthand.value.iter().for_each(|default| self.expression(default));
                    self.bind(&shorthand.key, binder);
                }
                ObjectPatProp::Rest(rest) => self.element(&rest.arg, binder),
            }),
        }
    }

    fn bind(&mut self, name: &Ident, binder: Binder) {
        match binder {
            Binder::Assign => self.identifier(name, Access::NestedWrite),
            Binder::Variable => {
                self.declare_variable(name, Kind::Var);
                self.identifier(name, Access::NestedWrite);
            }
            Binder::Lexical(kind) => {
                let binding = self.declare_lexical(name, kind);
                self.initialize(binding);
            }
        }
    }
}
