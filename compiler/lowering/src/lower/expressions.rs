//! The dispatch over expressions, and assignments.

use ingot_ir::ops::{Op, Operand, Reg, RuntimeOp, Test};
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::Lowerer;
use super::functions::Name;
use super::operators::binary_operation;
use super::patterns::Binder;
use crate::builder::number;
use crate::hidden;
use crate::scopes::Kind;
use crate::syntax::{self, Callable, Form, Node, Target};

impl<'a> Lowerer<'a> {
    /// Runs `lower` towards `dst`, and frees the registers that it took.
    pub fn towards(&mut self, dst: Reg, lower: impl FnOnce(&mut Self, Reg) -> Operand) -> Operand {
        let mark = self.code.mark();
        let value = lower(self, dst);
        self.code.release(mark);
        if mark.frees(value) { self.code.copy(dst, value) } else { value }
    }

    /// Runs `lower` towards a new temporary, which is kept only if the value is in it.
    pub fn fresh(&mut self, lower: impl FnOnce(&mut Self, Reg) -> Operand) -> Operand {
        let mark = self.code.mark();
        let dst = self.code.temporary();
        let value = self.towards(dst, lower);
        if value != dst.into() {
            self.code.release(mark);
        }
        value
    }

    pub fn value(&mut self, expr: &'a Expr) -> Operand {
        self.fresh(|this, dst| this.expression(expr, dst))
    }

    /// Evaluates the first operand of something that ends in `dst`, in that same register if it can.
    pub fn first_operand(&mut self, expr: &'a Expr, dst: Reg) -> Operand {
        let scratch = self.code.scratch(dst);
        self.expression(expr, scratch)
    }

    pub fn expression_into(&mut self, expr: &'a Expr, dst: Reg) -> Operand {
        let value = self.expression(expr, dst);
        self.code.copy(dst, value)
    }

    pub fn expression(&mut self, expr: &'a Expr, dst: Reg) -> Operand {
        self.named(expr, Name::None, dst)
    }

    /// Evaluates an expression that takes `name` if it is an anonymous function.
    pub fn named(&mut self, expr: &'a Expr, name: Name, dst: Reg) -> Operand {
        let value = self.towards(dst, |this, dst| this.expression_by_kind(expr, name, dst));
        if !self.linkage.annotations.is_empty() {
            self.annotate(expr.span(), value);
        }
        value
    }

    /// The constant that the command line has put in the place of `expr`.
    pub fn defined(&mut self, expr: &Expr) -> Option<Operand> {
        let is_global = |name: &swc_ecma_ast::Ident| self.find(name.sym.clone()).is_none();
        let define = self.linkage.defines.iter().rfind(|define| define.root_in(expr).is_some_and(is_global))?;
        Some(define.constant(&mut self.program.strings).into())
    }

    fn expression_by_kind(&mut self, expr: &'a Expr, name: Name, dst: Reg) -> Operand {
        if let Some(constant) = self.defined(expr) {
            return constant;
        }
        match expr {
            Expr::Paren(inner) => self.named(&inner.expr, name, dst),
            Expr::Lit(literal) => self.literal(literal, dst),
            Expr::Ident(name) => {
                let place = self.name_place(name);
                self.read_name(place, false, dst)
            }
            Expr::This(this) => {
                self.at(this.span);
                self.this(Node::of(this), dst)
            }
            Expr::MetaProp(MetaPropExpr { kind: MetaPropKind::NewTarget, .. }) => self.hidden(hidden::NEW_TARGET),
            Expr::MetaProp(_) => self.code.compute(dst, RuntimeOp::ImportMeta, [number(self.linkage.module)]),
            Expr::Array(array) => self.array(array, dst),
            Expr::Object(object) => self.object(object, dst),
            Expr::Tpl(template) => self.template(template, dst),
            Expr::Fn(FnExpr { ident, function }) => {
                let name = ident.as_ref().map_or(name, |ident| self.binding_name(&ident.sym));
                self.closure(&Callable::function(function, Form::Function), name, dst)
            }
            Expr::Arrow(arrow) => self.closure(&Callable::arrow(arrow), name, dst),
            Expr::Class(ClassExpr { ident, class }) => self.class(class, ident.as_ref(), name, dst),
            Expr::Unary(unary) => self.unary(unary, dst),
            Expr::Bin(binary) => self.binary(binary, dst),
            Expr::Cond(conditional) => self.conditional(conditional, dst),
            Expr::Update(update) => self.update(update, Some(dst)),
            Expr::Assign(assign) => self.assignment(assign, Some(dst)),
            Expr::Seq(sequence) => {
                let Some((last, rest)) = sequence.exprs.split_last() else { return Operand::UNDEFINED };
                rest.iter().for_each(|expr| self.effect(expr));
                self.expression(last, dst)
            }
            Expr::Member(member) => self.namespace_member(member, dst).unwrap_or_else(|| {
                let object = self.first_operand(&member.obj, dst);
                let place = self.member_place(object, member);
                self.read_place(place, dst)
            }),
            Expr::SuperProp(member) => {
                let place = self.super_place(member);
                self.read_place(place, dst)
            }
            Expr::Call(call) => self.call(call, dst),
            Expr::New(new) => self.construction(new, dst),
            Expr::TaggedTpl(tagged) => self.tagged_template(tagged, dst),
            Expr::OptChain(chain) => self.optional_chain(chain, dst),
            Expr::Await(AwaitExpr { arg, span }) => {
                let value = self.first_operand(arg, dst);
                self.at(*span);
                self.await_value(value, dst)
            }
            Expr::Yield(expr) => self.yield_expression(expr, dst),
            _ => unreachable!("analysis refuses this expression"),
        }
    }

    /// Reads `namespace.name` straight from the slot of the export.
    pub fn namespace_member(&mut self, member: &'a MemberExpr, dst: Reg) -> Option<Operand> {
        let (namespace, name) = (member.obj.as_ident()?, member.prop.as_ident()?);
        let export = self.linkage.namespaces.get(&namespace.sym)?.get(&name.sym)?;
        self.find(namespace.sym.clone()).filter(|&id| self.scopes.bindings[id].kind == Kind::Import)?;
        let dst = if export.may_be_uninitialized { self.code.scratch(dst) } else { dst };
        self.at(name.span);
        self.code.emit(Op::LoadSlot { dst, slot: export.slot });
        if export.may_be_uninitialized {
            self.check_initialized(dst.into(), &name.sym);
        }
        Some(dst.into())
    }

    /// Evaluates an expression whose value is not used.
    pub fn effect(&mut self, expr: &'a Expr) {
        self.with_temporaries(|this| match expr {
            Expr::Paren(inner) => this.effect(&inner.expr),
            Expr::Seq(sequence) => sequence.exprs.iter().for_each(|expr| this.effect(expr)),
            Expr::Update(update) => _ = this.update(update, None),
            Expr::Assign(assign) => _ = this.assignment(assign, None),
            Expr::Bin(BinExpr { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right, .. }) => {
                let (more, end) = (this.code.block(), this.code.block());
                let (then, otherwise) = if *op == BinaryOp::LogicalAnd { (more, end) } else { (end, more) };
                this.condition(left, then, otherwise);
                this.code.enter(more);
                this.effect(right);
                this.code.enter(end);
            }
            _ => _ = this.value(expr),
        });
    }

    /// The name that a function gets by being assigned to `target`.
    pub fn target_name(&mut self, target: Target<'a>, value: &Expr) -> Name {
        match target {
            Target::Name(name) if syntax::is_anonymous_function(value) => self.binding_name(&name.sym),
            _ => Name::None,
        }
    }

    /// `target = value`, or the same for a declaration. The result, if `dst` asks for one, is the value.
    pub fn assign_expression(
        &mut self,
        target: Target<'a>,
        binder: Binder,
        value: &'a Expr,
        dst: Option<Reg>,
    ) -> Operand {
        let sink = self.sink(target, binder);
        let name = self.target_name(target, value);
        let register = match dst {
            Some(dst) => self.code.scratch(dst),
            None => self.sink_register(sink).unwrap_or_else(|| self.code.temporary()),
        };
        let offset = self.code.offset;
        let mut result = self.named(value, name, register);
        if let Target::Member(member) = target {
            self.label_assigned(member, value);
        }
        if dst.is_some() && matches!(target, Target::Array(_) | Target::Object(_)) {
            result = self.code.copy(register, result);
        }
        self.code.offset = offset;
        self.pour(sink, result, Some(value));
        result
    }

    fn assignment(&mut self, assign: &'a AssignExpr, dst: Option<Reg>) -> Operand {
        let target = Target::of_assignment(&assign.left);
        self.at(assign.span);
        let Some(operator) = assign.op.to_update() else {
            return self.assign_expression(target, Binder::Assign, &assign.right, dst);
        };
        let place = self.place(target, true);
        let offset = self.code.offset;
        let register = match dst {
            Some(dst) => self.code.scratch(dst),
            None => self.code.temporary(),
        };
        let old = self.towards(register, |this, dst| this.read_place(place, dst));
        if let Some(operation) = binary_operation(operator) {
            let rhs = self.value(&assign.right);
            self.code.offset = offset;
            let result = self.place_register(place).filter(|_| dst.is_none()).unwrap_or(register);
            let value = self.code.compute(result, operation, [old, rhs]);
            self.write_place(place, value);
            return value;
        }
        let end = self.code.block();
        self.code.copy(register, old);
        self.short_circuit(operator, register, end);
        let name = self.target_name(target, &assign.right);
        let value = self.named(&assign.right, name, register);
        let value = self.code.copy(register, value);
        self.code.offset = offset;
        self.write_place(place, value);
        self.code.enter(end);
        value
    }

    /// Leaves for `end` if `left` is the result of a logical operator.
    pub fn short_circuit(&mut self, operator: BinaryOp, left: Reg, end: ingot_ir::ops::BlockId) {
        match operator {
            BinaryOp::LogicalAnd => self.code.jump_unless(Test::Truthy, left, end),
            BinaryOp::LogicalOr => self.code.jump_if(Test::Truthy, left, end),
            _ => self.code.jump_unless(Test::Nullish, left, end),
        }
    }

    fn update(&mut self, update: &'a UpdateExpr, dst: Option<Reg>) -> Operand {
        let operation = if update.op == UpdateOp::PlusPlus { RuntimeOp::Increment } else { RuntimeOp::Decrement };
        self.at(update.span);
        let place = self.place(Target::of_expression(&update.arg), true);
        let result = dst.map(|dst| self.code.scratch(dst));
        let direct = self.place_register(place);
        let old = direct.map_or_else(|| self.fresh(|this, dst| this.read_place(place, dst)), Operand::from);
        let new = direct.unwrap_or_else(|| self.code.temporary());
        match result {
            Some(result) if !update.prefix => {
                let old = self.code.compute(result, RuntimeOp::ToNumeric, [old]);
                self.code.compute(new, operation, [old]);
            }
            _ => {
                self.code.compute(new, operation, [old]);
                result.map(|result| self.code.copy(result, new));
            }
        }
        self.write_place(place, new.into());
        result.map_or(Operand::UNDEFINED, Operand::from)
    }
}
