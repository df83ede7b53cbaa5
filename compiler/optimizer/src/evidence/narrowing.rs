//! What a branch tells about a register, on each of its edges.

use ingot_ir::ops::{Block, Constant, Op, Operand, Reg, RuntimeOp, Strings, Terminator, Test};

use super::types::{Kinds, SetId, Type};

/// The register is, or is not, of some kinds.
#[derive(Clone, Copy)]
pub struct Narrowing {
    pub register: Reg,
    question: Question,
}

#[derive(Clone, Copy)]
enum Question {
    Truthy,
    Is(Kinds),
    IsObject,
    Equals(Constant),
}

impl Narrowing {
    pub fn of(block: &Block, strings: &Strings) -> Option<Self> {
        let Terminator::Branch { test, value: Operand::Reg(tested), .. } = block.terminator.item else { return None };
        let (register, question) = match test {
            Test::Truthy => comparison(block, tested, strings).unwrap_or((tested, Question::Truthy)),
            Test::Nullish => (tested, Question::Is(Kinds::NULLISH | Kinds::ABSENT)),
            Test::Undefined => (tested, Question::Is(Kinds::UNDEFINED | Kinds::ABSENT)),
            Test::Hole => return None,
        };
        Some(Self { register, question })
    }

    pub fn compares_text(self) -> bool {
        matches!(self.question, Question::Equals(Constant::String(_)))
    }

    /// What the test gives for a constant.
    pub fn answer_for(self, value: Constant) -> Option<bool> {
        match (self.question, value) {
            (Question::Truthy, Constant::Boolean(truth)) => Some(truth),
            (Question::Equals(constant), Constant::String(_) | Constant::Boolean(_)) => Some(constant == value),
            _ => None,
        }
    }

    /// The register's type where the test has given `answer`.
    pub fn apply(self, ty: Type, answer: bool) -> Type {
        match (self.question, answer) {
            (Question::Truthy, true) => ty.without(Kinds::NULLISH | Kinds::ABSENT | Kinds::NEGATIVE_ZERO),
            (Question::Truthy, false) => Type { objects: SetId::EMPTY, ..ty },
            (Question::Is(kinds), true) if ty.may_be(Kinds::UNKNOWN) && kinds == Kinds::NUMBER => {
                ty.only(kinds).with(Type::FLOAT.kinds)
            }
            (Question::Is(kinds), true) if ty.may_be(Kinds::UNKNOWN) => Type::of(kinds).settled(),
            (Question::Is(kinds), true) if kinds == Kinds::NUMBER => ty.only(kinds).settled(),
            (Question::Is(kinds), true) => Type::of(ty.kinds & kinds),
            (Question::Is(kinds), false) => ty.without(kinds),
            (Question::IsObject, true) => {
                Type { objects: ty.objects, ..Type::of(ty.kinds & (Kinds::NULL | Kinds::UNKNOWN)) }
            }
            (Question::IsObject, false) | (Question::Equals(_), _) => ty,
        }
    }
}

/// Recognises `x === null`, `x === "tag"` and `typeof x === "number"` at the end of a block.
fn comparison(block: &Block, tested: Reg, strings: &Strings) -> Option<(Reg, Question)> {
    let mut ops = block.ops.iter().rev().map(|op| &op.item);
    let Op::Runtime { dst, op: RuntimeOp::StrictEqual | RuntimeOp::LooseEqual, args } = ops.next()? else {
        return None;
    };
    let ([Operand::Reg(compared), Operand::Constant(constant)] | [Operand::Constant(constant), Operand::Reg(compared)]) =
        args[..]
    else {
        return None;
    };
    if *dst != Some(tested) {
        return None;
    }
    match (constant, ops.next()) {
        (Constant::Null, _) if compared != tested => Some((compared, Question::Is(Kinds::NULL))),
        (Constant::String(name), Some(Op::Runtime { dst, op: RuntimeOp::TypeOf, args })) if *dst == Some(compared) => {
            let question = match strings.lossy(name).as_str() {
                "number" => Question::Is(Kinds::NUMBER),
                "string" => Question::Is(Kinds::STRING),
                "boolean" => Question::Is(Kinds::BOOLEAN),
                "bigint" => Question::Is(Kinds::BIGINT),
                "undefined" => Question::Is(Kinds::UNDEFINED | Kinds::ABSENT),
                "object" | "function" => Question::IsObject,
                _ => return None,
            };
            Some((args[0].register().filter(|&register| register != tested && register != compared)?, question))
        }
        (Constant::String(_) | Constant::Boolean(_), _) => Some((compared, Question::Equals(constant))),
        _ => None,
    }
}
