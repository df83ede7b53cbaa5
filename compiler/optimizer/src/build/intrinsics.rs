//! The builtins that optimised bodies do not call.

use ingot_abi::ShapeId;
use ingot_ir::ops::{Constant, RuntimeOp};
use ingot_ir::ssa::{Arithmetic, Comparison, FloatOp, IntegerOp, Opcode, Rep, UnaryOp, Value};

use super::ops::boolean;
use super::paths::Otherwise;
use super::strings::STRING_LENGTH;
use super::{Builder, Item};
use crate::evidence::natives::{Model, NativeId, Owner};
use crate::evidence::types::{Kinds, Type};

const FIRST_SURROGATE: i64 = 0xD800;

/// Whether it pays to test a callee for being this builtin.
pub(super) fn has_fast_path(native: NativeId) -> bool {
    match native.owner() {
        Owner::Namespace("Math") => true,
        Owner::Array => matches!(native.name(), "push" | "pop" | "at"),
        Owner::Global => native.name() == "Boolean",
        Owner::String => {
            matches!(native.name(), "charCodeAt" | "codePointAt" | "charAt" | "at" | "startsWith" | "endsWith")
        }
        Owner::Function => native.model() == Model::Call,
        _ => collection_operation(native).is_some(),
    }
}

fn collection_operation(native: NativeId) -> Option<(ShapeId, RuntimeOp)> {
    Some(match (native.owner(), native.name()) {
        (Owner::Map, "get") => (ShapeId::MAP, RuntimeOp::MapGet),
        (Owner::Map, "set") => (ShapeId::MAP, RuntimeOp::MapSet),
        (Owner::Map, "has") => (ShapeId::MAP, RuntimeOp::MapHas),
        (Owner::Map, "delete") => (ShapeId::MAP, RuntimeOp::MapDelete),
        (Owner::Set, "add") => (ShapeId::SET, RuntimeOp::SetAdd),
        (Owner::Set, "has") => (ShapeId::SET, RuntimeOp::SetHas),
        (Owner::Set, "delete") => (ShapeId::SET, RuntimeOp::SetDelete),
        _ => return None,
    })
}

/// The functions of `Math` that are those of the C library.
const LIBM: &[&str] = &[
    "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "exp", "expm1", "log", "log2", "log10",
    "log1p",
];

impl Builder<'_> {
    /// `generic` makes the call, for the paths on which that is needed.
    pub(super) fn intrinsic(
        &mut self,
        native: NativeId,
        this: Item,
        args: &[Item],
        generic: impl FnOnce(&mut Self) -> Item,
    ) -> Option<Item> {
        if let Some((shape, op)) =
            collection_operation(native).filter(|(_, op)| op.row().parameters.len() == args.len() + 1)
        {
            let (collection, args, evidence) = (self.tagged(this.value), [&[this], args].concat(), self.known.evidence);
            let is_sure = !this.ty.is_unknown()
                && evidence.sets.members(this.ty).iter().all(|&object| !evidence.objects[object].unstable);
            let (cases, general) = (vec![(vec![shape.0], ())], (!is_sure).then_some(Otherwise::Rarely));
            return Some(self.dispatch(
                collection,
                &cases,
                general,
                |builder, _, (), _| builder.general(op, &args),
                generic,
            ));
        }
        if native.model() == Model::Binary {
            return self.binary_access(native, this, args);
        }
        let empty = Constant::String(self.known.program.strings.find("")?);
        let value = match (native.owner(), native.name(), args) {
            (Owner::Namespace("Math"), name, _) => return self.math(name, args),
            (Owner::Array, "push", &[value]) => return Some(self.push(this, value, generic)),
            (Owner::Array, "pop", []) => return Some(self.pop(this, generic)),
            (Owner::Array, "at", &[index]) if let Some(index) = self.evident_integer(index.value) => {
                return Some(self.element_at(this, index, generic));
            }
            (Owner::Namespace("Array"), "isArray", &[value]) => return Some(self.is_array(value, generic)),
            (Owner::Global, "Boolean", &[value, ..]) => return Some(boolean(self.truthy(value.value))),
            (Owner::String, name @ ("charCodeAt" | "charAt"), &[index]) if self.is_numeric(index) => {
                let (string, index) = (self.guard_string(this.value), self.integer(index));
                return Some(self.character(name, string, index, empty));
            }
            (Owner::String, "charCodeAt" | "charAt", &[index]) => {
                let tagged = self.tagged(index.value);
                let is_smi = self.emit(Opcode::IsSmi, &[tagged], Rep::Boolean);
                let at_smi = |builder: &mut Self| {
                    let index = builder.emit(Opcode::SmiValue, &[tagged], Rep::Integer);
                    let string = builder.guard_string(this.value);
                    builder.character(native.name(), string, index, empty)
                };
                return Some(self.choose(is_smi, Otherwise::Rarely, at_smi, generic));
            }
            (Owner::String, "at", &[index]) if let Some(index) = self.evident_integer(index.value) => {
                let string = self.guard_string(this.value);
                let length = self.load(STRING_LENGTH, string, Rep::Integer);
                let index = self.relative_index(index, length);
                let (_, unit) = self.code_unit(string, index, |_| ());
                self.emit(Opcode::UnitString(Constant::Undefined), &[unit], Rep::Tagged)
            }
            (Owner::String, "codePointAt", &[index]) if let Some(index) = self.evident_integer(index.value) => {
                let string = self.guard_string(this.value);
                let (_, unit) = self.code_unit(string, index, |_| ());
                let is_whole = self.compare_with(Comparison::Below, unit, FIRST_SURROGATE);
                return Some(self.choose(is_whole, Otherwise::Rarely, |builder| builder.expected(unit), generic));
            }
            (Owner::String, name @ ("startsWith" | "endsWith"), &[affix]) => {
                return self.has_affix(this.value, affix.value, name == "endsWith").map(boolean);
            }
            (Owner::Namespace("String"), "fromCharCode", &[unit]) if self.is_numeric(unit) => {
                let (bits, mask) = (self.low_bits(unit), self.int(0xffff));
                let unit = self.and(bits, mask);
                self.emit(Opcode::UnitString(empty), &[unit], Rep::Tagged)
            }
            (Owner::Global, "Number", &[number]) if self.is_unboxed_number(number) => return Some(number),
            (Owner::Global, "String", &[number]) if self.is_unboxed_number(number) => {
                return Some(self.general(RuntimeOp::Concat, args));
            }
            (Owner::Global | Owner::Namespace("Number"), name @ ("isNaN" | "isFinite" | "isInteger"), &[number])
                if self.is_unboxed_number(number) =>
            {
                return Some(boolean(self.classify(name, number.value)));
            }
            (Owner::Namespace("Number"), name @ ("isNaN" | "isFinite" | "isInteger"), &[value]) => {
                let tagged = self.tagged(value.value);
                let classify = |builder: &mut Self| {
                    let number = builder.emit(Opcode::NumberValue, &[tagged], Rep::Float);
                    builder.classify(name, number)
                };
                let test = (self.is_number(tagged), Otherwise::Often, Rep::Boolean);
                return Some(boolean(self.choose_value(test, classify, |builder| builder.body.boolean(false))));
            }
            _ => return None,
        };
        Some(self.expected(value))
    }

    /// The result of `charAt` or `charCodeAt`.
    fn character(&mut self, method: &str, string: Value, index: Value, empty: Constant) -> Item {
        let (is_within, unit) = self.code_unit(string, index, |_| ());
        let value = match method {
            "charAt" => self.emit(Opcode::UnitString(empty), &[unit], Rep::Tagged),
            _ if self.facts().result.rep() == Rep::Tagged => {
                let (unit, nan) = (self.tagged(unit), self.body.tagged(Constant::number(f64::NAN)));
                self.select(is_within, unit, nan)
            }
            _ => self.make_partial(is_within, unit, None),
        };
        self.expected(value)
    }

    fn classify(&mut self, question: &str, number: Value) -> Value {
        if self.evident_integer(number).is_some() {
            return self.body.boolean(question != "isNaN");
        }
        if question == "isNaN" {
            return self.compare(Comparison::NotEqual, number, number);
        }
        // Subtracting gives NaN for an infinity.
        let subtrahend = if question == "isInteger" { self.unary(UnaryOp::Trunc, number, Rep::Float) } else { number };
        let (rest, zero) =
            (self.float_op(FloatOp::Arithmetic(Arithmetic::Subtract), number, subtrahend), self.body.float(0.0));
        self.compare(Comparison::Equal, rest, zero)
    }

    fn math(&mut self, name: &'static str, args: &[Item]) -> Option<Item> {
        // What is given to `Math` is a number often enough to guard for one.
        let args: Vec<_> = args
            .iter()
            .map(
                |&arg| if arg.ty.is_unknown() && !self.is_numeric(arg) { Item { ty: Type::FLOAT, ..arg } } else { arg },
            )
            .collect();
        if !args.iter().all(|&arg| self.is_numeric(arg)) {
            return None;
        }
        let value = match (name, &args[..]) {
            ("floor" | "ceil" | "trunc" | "round", &[number]) if self.evident_integer(number.value).is_some() => {
                return Some(number);
            }
            ("random", []) => self.runtime(RuntimeOp::MathRandom, &[]),
            ("min" | "max", [_, ..]) => return self.extreme(name == "min", &args),
            ("abs", &[number]) if let Some(integer) = self.evident_integer(number.value) => {
                let zero = self.int(0);
                let negated = self.emit(Opcode::Checked(Arithmetic::Subtract), &[zero, integer], Rep::Integer);
                let ty = number.ty.only(Kinds::INTEGER).without(Kinds::NEGATIVE).with(Kinds::INTEGER);
                return Some(Item { value: self.integer_op(IntegerOp::Max, integer, negated), ty });
            }
            ("imul", &[lhs, rhs]) => {
                let (lhs, rhs) = (self.low_bits(lhs), self.low_bits(rhs));
                self.integer_op(IntegerOp::Multiply32, lhs, rhs)
            }
            ("clz32", &[number]) => {
                let bits = self.low_bits(number);
                self.unary(UnaryOp::CountLeadingZeros32, bits, Rep::Integer)
            }
            ("pow", &[base, exponent]) => {
                let (base, exponent) = (self.number(base), self.number(exponent));
                self.power(base, exponent)
            }
            ("round", &[number]) => {
                let (number, half, one) = (self.number(number), self.body.float(0.5), self.body.float(1.0));
                let (subtract, ceiling) =
                    (FloatOp::Arithmetic(Arithmetic::Subtract), self.unary(UnaryOp::Ceil, number, Rep::Float));
                let (middle, floor) = (self.float_op(subtract, ceiling, half), self.float_op(subtract, ceiling, one));
                let is_lower = self.compare(Comparison::Less, number, middle);
                self.select(is_lower, floor, ceiling)
            }
            (_, &[number]) => {
                let op = match name {
                    "floor" => UnaryOp::Floor,
                    "ceil" => UnaryOp::Ceil,
                    "trunc" => UnaryOp::Trunc,
                    "abs" => UnaryOp::Abs,
                    "sqrt" => UnaryOp::Sqrt,
                    "fround" => UnaryOp::Fround,
                    _ if LIBM.contains(&name) => UnaryOp::Libm(name),
                    _ => return None,
                };
                let number = self.number(number);
                self.unary(op, number, Rep::Float)
            }
            _ => return None,
        };
        Some(self.expected(value))
    }

    fn extreme(&mut self, is_min: bool, args: &[Item]) -> Option<Item> {
        if args.iter().all(|arg| self.body.rep(arg.value) == Rep::Integer || arg.ty.is(Kinds::INTEGER)) {
            let integers: Vec<_> = args.iter().map(|arg| self.convert(arg.value, Rep::Integer)).collect();
            let value = integers
                .into_iter()
                .reduce(|lhs, rhs| self.integer_op(if is_min { IntegerOp::Min } else { IntegerOp::Max }, lhs, rhs))?;
            return Some(Item { value, ty: self.facts().result.only(Kinds::INTEGER).with(Kinds::INTEGER) });
        }
        let numbers: Vec<_> = args.iter().map(|&arg| self.number(arg)).collect();
        let value = numbers
            .into_iter()
            .reduce(|lhs, rhs| self.float_op(if is_min { FloatOp::Min } else { FloatOp::Max }, lhs, rhs))?;
        Some(self.expected(value))
    }
}
