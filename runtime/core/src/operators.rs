//! The operators, on operands of any type. [`crate::ops`] puts the common cases in front of these.

use std::cmp::Ordering;

use ingot_abi::{JsResult, Value};

use crate::intrinsics::HAS_INSTANCE;
use crate::stats::SlowPath;
use crate::{Context, Hint, JsBigInt, ValueExt, Variant, cache, describe, function, key, number};

/// The binary operators on numbers and BigInts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl Arithmetic {
    #[inline(always)]
    pub(crate) fn on_numbers(self, a: f64, b: f64) -> Value {
        let integers = || (number::to_int32(a), number::to_int32(b));
        match self {
            Self::Add => Value::number(a + b),
            Self::Subtract => Value::number(a - b),
            Self::Multiply => Value::number(a * b),
            Self::Divide => Value::number(a / b),
            Self::Remainder => Value::number(number::remainder(a, b)),
            Self::Power => Value::number(number::power(a, b)),
            _ => self.on_smis(integers().0, integers().1).expect("bitwise operators are total"),
        }
    }

    /// The result, unless it takes floating point to find it.
    #[inline(always)]
    pub(crate) fn on_smis(self, a: i32, b: i32) -> Option<Value> {
        match self {
            Self::Add => a.checked_add(b).map(Value::smi),
            Self::Subtract => a.checked_sub(b).map(Value::smi),
            Self::Multiply => a.checked_mul(b).filter(|&product| product != 0).map(Value::smi),
            Self::Remainder => (a >= 0 && b > 0).then(|| Value::smi(a % b)),
            Self::Divide | Self::Power => None,
            Self::BitAnd => Some(Value::smi(a & b)),
            Self::BitOr => Some(Value::smi(a | b)),
            Self::BitXor => Some(Value::smi(a ^ b)),
            Self::ShiftLeft => Some(Value::smi(a.wrapping_shl(b as u32))),
            Self::ShiftRight => Some(Value::smi(a.wrapping_shr(b as u32))),
            Self::ShiftRightUnsigned => Some((a as u32).wrapping_shr(b as u32).into()),
        }
    }
}

/// `ApplyStringOrNumericBinaryOperator`.
#[inline(never)]
pub fn arithmetic(cx: &mut Context, operator: Arithmetic, lhs: Value, rhs: Value) -> JsResult {
    match (lhs.as_bigint(), rhs.as_bigint()) {
        (Some(a), Some(b)) => (a.operations().arithmetic)(cx, operator, a, b).map(Value::from),
        _ => convert_and_apply(cx, operator, lhs, rhs),
    }
}

#[inline(never)]
fn convert_and_apply(cx: &mut Context, operator: Arithmetic, mut lhs: Value, mut rhs: Value) -> JsResult {
    if operator == Arithmetic::Add {
        lhs = lhs.to_primitive(cx, Hint::Default)?;
        rhs = rhs.to_primitive(cx, Hint::Default)?;
        if lhs.is_string() || rhs.is_string() {
            let (lhs, rhs) = (lhs.to_string(cx)?, rhs.to_string(cx)?);
            return lhs.concat(cx, rhs).map(Value::from);
        }
    }
    match (lhs.to_numeric(cx)?.variant(), rhs.to_numeric(cx)?.variant()) {
        (Variant::Number(a), Variant::Number(b)) => Ok(operator.on_numbers(a, b)),
        (Variant::BigInt(a), Variant::BigInt(b)) => (a.operations().arithmetic)(cx, operator, a, b).map(Value::from),
        _ => cx.type_error("Cannot mix BigInt and other types, use explicit conversions"),
    }
}

/// A unary operator, as `ToNumeric(value) operator constant` with the constant in the same type.
#[inline(never)]
pub(crate) fn with_constant(cx: &mut Context, operator: Arithmetic, value: Value, constant: i32) -> JsResult {
    let value = value.to_numeric(cx)?;
    let constant = match value.as_bigint() {
        Some(value) => (value.operations().from_i64)(cx, constant.into()).into(),
        None => Value::smi(constant),
    };
    arithmetic(cx, operator, value, constant)
}

/// The order of the relational operators, or `None` if all of them are false.
#[inline(never)]
pub fn compare(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult<Option<Ordering>> {
    let (lhs, rhs) = (lhs.to_primitive(cx, Hint::Number)?, rhs.to_primitive(cx, Hint::Number)?);
    Ok(match (lhs.variant(), rhs.variant()) {
        (Variant::String(a), Variant::String(b)) => Some(a.compare(b)),
        (Variant::BigInt(a), _) => compare_bigint(cx, a, rhs)?,
        (_, Variant::BigInt(b)) => compare_bigint(cx, b, lhs)?.map(Ordering::reverse),
        _ => lhs.to_number(cx)?.partial_cmp(&rhs.to_number(cx)?),
    })
}

fn compare_bigint(cx: &mut Context, lhs: JsBigInt, primitive: Value) -> JsResult<Option<Ordering>> {
    Ok(match primitive.variant() {
        Variant::BigInt(rhs) => Some(lhs.compare(rhs)),
        Variant::String(text) => (lhs.operations().parse)(cx, text.units()).map(|rhs| lhs.compare(rhs)),
        _ => (lhs.operations().compare_number)(lhs, primitive.to_number(cx)?),
    })
}

/// `IsLooselyEqual`.
#[inline(never)]
pub fn loose_equals(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult<bool> {
    if lhs.is_nullish() || rhs.is_nullish() {
        return Ok(lhs.is_nullish() && rhs.is_nullish());
    }
    match (lhs.variant(), rhs.variant()) {
        (Variant::Object(_), Variant::Object(_)) | (Variant::String(_), Variant::String(_)) => {
            Ok(lhs.strict_equals(rhs))
        }
        (Variant::Object(_), _) | (_, Variant::Object(_)) => {
            let (lhs, rhs) = (lhs.to_primitive(cx, Hint::Default)?, rhs.to_primitive(cx, Hint::Default)?);
            loose_equals(cx, lhs, rhs)
        }
        (Variant::Symbol(_), _) | (_, Variant::Symbol(_)) => Ok(lhs == rhs),
        _ => Ok(compare(cx, lhs, rhs)? == Some(Ordering::Equal)),
    }
}

/// `InstanceofOperator`.
#[inline(always)]
pub fn instance_of(cx: &mut Context, value: Value, constructor: Value) -> JsResult<bool> {
    match cache::known_instance_of(cx, value, constructor) {
        Some(answer) => Ok(answer == Value::TRUE),
        None => find_instance_of(cx, value, constructor),
    }
}

#[inline(never)]
fn find_instance_of(cx: &mut Context, value: Value, constructor: Value) -> JsResult<bool> {
    SlowPath::InstanceWalk.count(cx);
    let Some(function) = constructor.as_object() else {
        return cx.type_error("Right-hand side of 'instanceof' is not an object");
    };
    if let Some(known) = cx.constructor(function).filter(|known| known.has_ordinary_instances) {
        return match cache::remember_instance_of(cx, value, &known) {
            Some(answer) => Ok(answer),
            None => value.as_object().map_or(Ok(false), |object| object.inherits_from(cx, known.prototype)),
        };
    }
    match constructor.get_method(cx, key!(Symbol.hasInstance))? {
        Some(method) if HAS_INSTANCE.is(method) => ordinary_has_instance(cx, constructor, value),
        Some(method) => Ok(method.call(cx, constructor, &[value])?.to_boolean()),
        None if constructor.is_callable() => ordinary_has_instance(cx, constructor, value),
        None => cx.type_error("Right-hand side of 'instanceof' is not callable"),
    }
}

/// `OrdinaryHasInstance`.
pub fn ordinary_has_instance(cx: &mut Context, constructor: Value, value: Value) -> JsResult<bool> {
    if !constructor.is_callable() {
        return Ok(false);
    }
    if let Some(target) = function::bound_target(constructor) {
        cx.check_stack()?;
        return instance_of(cx, value, target);
    }
    let Some(object) = value.as_object() else { return Ok(false) };
    let prototype = constructor.get(cx, key!("prototype"))?;
    match prototype.as_object() {
        Some(prototype) => object.inherits_from(cx, prototype),
        None => cx.type_error(format_args!(
            "Function has non-object prototype '{}' in instanceof check",
            describe(prototype)
        )),
    }
}
