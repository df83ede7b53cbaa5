//! `switch` statements.

use ingot_ir::ops::{BlockId, Operand, RuntimeOp, Test};
use swc_ecma_ast::{Expr, Lit, SwitchCase, SwitchStmt, UnaryOp};

use super::Lowerer;
use crate::builder::number;
use crate::syntax::Node;

/// With more numbers than this, the case is found by bisection. With fewer, the function is likely to be optimised, and
/// there a chain of comparisons becomes a jump table.
const WIDE: usize = 512;
/// Bisection ends in a chain of at most so many comparisons.
const CHAIN: usize = 32;

type Case<'a> = (&'a SwitchCase, BlockId);

impl<'a> Lowerer<'a> {
    pub fn switch(&mut self, switch: &'a SwitchStmt) {
        let subject = self.value(&switch.discriminant);
        self.in_scope_of(Node::of(switch), |this| {
            let statements: Vec<_> = switch.cases.iter().flat_map(|case| &case.cons).collect();
            for function in &this.scopes.scopes[this.scope].hoisted {
                this.create_function(function, statements[function.statement]);
            }
            let cases: Vec<Case> = switch.cases.iter().map(|case| (case, this.code.block())).collect();
            let end = this.code.block();
            let default = cases.iter().find(|(case, _)| case.test.is_none()).map_or(end, |&(_, body)| body);
            match sorted_numbers(&cases).filter(|numbers| numbers.len() > WIDE) {
                Some(numbers) => this.with_temporaries(|this| {
                    let (kind, wanted) = (this.code.computed(RuntimeOp::TypeOf, [subject]), this.string("number"));
                    this.code.jump_unless_equal(kind, wanted, default);
                    this.bisect(subject, &numbers, default);
                }),
                None => this.compare_in_order(subject, &cases, default),
            }
            for (case, body) in cases {
                this.code.enter(body);
                case.cons.iter().for_each(|statement| this.statement(statement));
            }
            this.code.enter(end);
        });
    }

    fn compare_in_order<'c>(
        &mut self,
        subject: Operand,
        cases: impl IntoIterator<Item = &'c Case<'a>>,
        default: BlockId,
    ) where
        'a: 'c,
    {
        for &(case, body) in cases {
            let Some(test) = &case.test else { continue };
            self.with_temporaries(|this| {
                let value = this.value(test);
                this.at(case.span);
                let equal = this.code.computed(RuntimeOp::StrictEqual, [subject, value]);
                this.code.jump_if(Test::Truthy, equal, body);
            });
        }
        self.code.jump(default);
    }

    fn bisect(&mut self, subject: Operand, numbers: &[(f64, Case<'a>)], default: BlockId) {
        if numbers.len() <= CHAIN {
            return self.compare_in_order(subject, numbers.iter().map(|(_, case)| case), default);
        }
        let (lower, upper) = numbers.split_at(numbers.len() / 2);
        let not_less = self.code.block();
        self.with_temporaries(|this| {
            let is_less = this.code.computed(RuntimeOp::Less, [subject, number(upper[0].0)]);
            this.code.jump_unless(Test::Truthy, is_less, not_less);
        });
        self.bisect(subject, lower, default);
        self.code.enter(not_less);
        self.bisect(subject, upper, default);
    }
}

/// The first case for each number in rising order, if every test is a literal number.
fn sorted_numbers<'a>(cases: &[Case<'a>]) -> Option<Vec<(f64, Case<'a>)>> {
    let tested = cases.iter().filter_map(|&case| Some((case.0.test.as_deref()?, case)));
    // Adding zero turns -0 into 0, which it equals.
    let mut numbers: Vec<_> = tested.map(|(test, case)| Some((literal(test)? + 0.0, case))).collect::<Option<_>>()?;
    numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
    numbers.dedup_by_key(|&mut (number, _)| number);
    Some(numbers)
}

fn literal(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Lit(Lit::Num(literal)) => Some(literal.value),
        Expr::Unary(unary) if unary.op == UnaryOp::Minus => Some(-unary.arg.as_lit()?.as_num()?.value),
        _ => None,
    }
}
