//! Unary, binary and logical operators, as values and as branches.

use ingot_ir::ops::{BlockId, Constant, Operand, Reg, RuntimeOp, Test};
use swc_ecma_ast::*;

use super::Lowerer;
use crate::builder::{boolean, number};
use crate::syntax::Target;

/// The operation behind an operator that does not short-circuit. That of `!=` and `!==` is their opposite.
pub(super) fn binary_operation(operator: BinaryOp) -> Option<RuntimeOp> {
    Some(match operator {
        BinaryOp::EqEq | BinaryOp::NotEq => RuntimeOp::LooseEqual,
        BinaryOp::EqEqEq | BinaryOp::NotEqEq => RuntimeOp::StrictEqual,
        BinaryOp::Lt => RuntimeOp::Less,
        BinaryOp::LtEq => RuntimeOp::LessEqual,
        BinaryOp::Gt => RuntimeOp::Greater,
        BinaryOp::GtEq => RuntimeOp::GreaterEqual,
        BinaryOp::LShift => RuntimeOp::ShiftLeft,
        BinaryOp::RShift => RuntimeOp::ShiftRight,
        BinaryOp::ZeroFillRShift => RuntimeOp::ShiftRightUnsigned,
        BinaryOp::Add => RuntimeOp::Add,
        BinaryOp::Sub => RuntimeOp::Subtract,
        BinaryOp::Mul => RuntimeOp::Multiply,
        BinaryOp::Div => RuntimeOp::Divide,
        BinaryOp::Mod => RuntimeOp::Remainder,
        BinaryOp::Exp => RuntimeOp::Power,
        BinaryOp::BitOr => RuntimeOp::BitOr,
        BinaryOp::BitXor => RuntimeOp::BitXor,
        BinaryOp::BitAnd => RuntimeOp::BitAnd,
        BinaryOp::In => RuntimeOp::HasElement,
        BinaryOp::InstanceOf => RuntimeOp::InstanceOf,
        BinaryOp::LogicalOr | BinaryOp::LogicalAnd | BinaryOp::NullishCoalescing => return None,
    })
}

fn is_negated(operator: BinaryOp) -> bool {
    matches!(operator, BinaryOp::NotEq | BinaryOp::NotEqEq)
}

/// Whether the value of an expression is never an object.
pub(super) fn is_primitive(expr: &Expr) -> bool {
    match expr.unwrap_parens() {
        Expr::Lit(literal) => !matches!(literal, Lit::Regex(_)),
        Expr::Bin(binary) => binary_operation(binary.op).is_some(),
        Expr::Unary(_) | Expr::Update(_) | Expr::Tpl(_) => true,
        _ => false,
    }
}

/// A test of one operand that a comparison with a constant amounts to.
fn simple_test(operation: RuntimeOp, lhs: Operand, rhs: Operand) -> Option<(Test, Operand)> {
    [(lhs, rhs), (rhs, lhs)].into_iter().find_map(|(value, other)| match (operation, other) {
        (RuntimeOp::LooseEqual, Operand::Constant(Constant::Null | Constant::Undefined)) => {
            Some((Test::Nullish, value))
        }
        (RuntimeOp::StrictEqual, Operand::UNDEFINED) => Some((Test::Undefined, value)),
        _ => None,
    })
}

impl<'a> Lowerer<'a> {
    pub fn unary(&mut self, unary: &'a UnaryExpr, dst: Reg) -> Operand {
        let operation = match unary.op {
            UnaryOp::Void => {
                self.effect(&unary.arg);
                return Operand::UNDEFINED;
            }
            UnaryOp::Delete => return self.delete(&unary.arg, dst),
            UnaryOp::Minus => RuntimeOp::Negate,
            UnaryOp::Plus => RuntimeOp::ToNumber,
            UnaryOp::Bang => RuntimeOp::Not,
            UnaryOp::Tilde => RuntimeOp::BitNot,
            UnaryOp::TypeOf => RuntimeOp::TypeOf,
        };
        let value = match (operation, unary.arg.unwrap_parens()) {
            (RuntimeOp::Negate, Expr::Lit(Lit::BigInt(big))) => return self.big_integer(&-&*big.value, dst),
            (RuntimeOp::TypeOf, expr @ Expr::Ident(name)) if self.defined(expr).is_none() => {
                let (scratch, place) = (self.code.scratch(dst), self.name_place(name));
                self.read_name(place, true, scratch)
            }
            _ => self.first_operand(&unary.arg, dst),
        };
        self.at(unary.span);
        match (operation, value) {
            (RuntimeOp::Negate, Operand::Constant(Constant::Number(bits))) => number(-f64::from_bits(bits)),
            (RuntimeOp::Not, Operand::Constant(Constant::Number(bits))) => {
                let value = f64::from_bits(bits);
                boolean(value == 0.0 || value.is_nan())
            }
            _ => self.code.compute(dst, operation, [value]),
        }
    }

    fn delete(&mut self, operand: &'a Expr, dst: Reg) -> Operand {
        match operand.unwrap_parens() {
            Expr::Ident(_) | Expr::Member(_) | Expr::SuperProp(_) => {
                let place = self.place(Target::of_expression(operand), false);
                self.delete_place(place, dst)
            }
            Expr::OptChain(chain) if chain.base.is_member() => self.chain_or(boolean(true), dst, |this, short| {
                let place = this.chain_place(chain, short, dst);
                place.map_or(boolean(true), |place| this.delete_place(place, dst))
            }),
            _ => {
                self.effect(operand);
                boolean(true)
            }
        }
    }

    fn operands(&mut self, binary: &'a BinExpr, dst: Reg) -> (Operand, Operand) {
        let lhs = match &*binary.left {
            Expr::PrivateName(name) => self.private_key(name),
            left => self.first_operand(left, dst),
        };
        let rhs = self.value(&binary.right);
        self.at(binary.span);
        (lhs, rhs)
    }

    pub fn binary(&mut self, binary: &'a BinExpr, dst: Reg) -> Operand {
        let Some(operation) = binary_operation(binary.op) else {
            let (result, end) = (self.code.scratch(dst), self.code.block());
            self.expression_into(&binary.left, result);
            self.short_circuit(binary.op, result, end);
            self.expression_into(&binary.right, result);
            self.code.enter(end);
            return result.into();
        };
        let (lhs, rhs) = self.operands(binary, dst);
        let result = self.code.compute(dst, operation, [lhs, rhs]);
        if is_negated(binary.op) { self.code.compute(dst, RuntimeOp::Not, [result]) } else { result }
    }

    pub fn conditional(&mut self, conditional: &'a CondExpr, dst: Reg) -> Operand {
        let (then, otherwise, end) = (self.code.block(), self.code.block(), self.code.block());
        self.condition(&conditional.test, then, otherwise);
        self.code.enter(then);
        self.expression_into(&conditional.cons, dst);
        self.code.jump(end);
        self.code.enter(otherwise);
        self.expression_into(&conditional.alt, dst);
        self.code.enter(end);
        dst.into()
    }

    /// Ends the current block with a branch on the truth of an expression.
    pub fn condition(&mut self, expr: &'a Expr, then: BlockId, otherwise: BlockId) {
        self.with_temporaries(|this| match expr {
            Expr::Paren(inner) => this.condition(&inner.expr, then, otherwise),
            Expr::Unary(UnaryExpr { op: UnaryOp::Bang, arg, .. }) => this.condition(arg, otherwise, then),
            Expr::Bin(BinExpr { op: op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right, .. }) => {
                let more = this.code.block();
                match op {
                    BinaryOp::LogicalAnd => this.condition(left, more, otherwise),
                    _ => this.condition(left, then, more),
                }
                this.code.enter(more);
                this.condition(right, then, otherwise);
            }
            Expr::Bin(binary) if let Some(operation) = binary_operation(binary.op) => {
                let dst = this.code.temporary();
                let (lhs, rhs) = this.operands(binary, dst);
                let (test, value) = simple_test(operation, lhs, rhs)
                    .unwrap_or_else(|| (Test::Truthy, this.code.compute(dst, operation, [lhs, rhs])));
                let (then, otherwise) = if is_negated(binary.op) { (otherwise, then) } else { (then, otherwise) };
                this.code.branch(test, value, then, otherwise);
            }
            Expr::Cond(conditional) => {
                let (first, second) = (this.code.block(), this.code.block());
                this.condition(&conditional.test, first, second);
                for (block, arm) in [(first, &conditional.cons), (second, &conditional.alt)] {
                    this.code.enter(block);
                    this.condition(arm, then, otherwise);
                }
            }
            _ => {
                let value = this.value(expr);
                this.code.branch(Test::Truthy, value, then, otherwise);
            }
        });
    }
}
