//! `BigInt` and its prototype.

use ingot_core::bigint::{self, IBig};
use ingot_core::intrinsics::BIGINT_PROTOTYPE;
use ingot_core::operators::{Arithmetic, arithmetic};
use ingot_core::prelude::*;

use crate::{locale, number, text_result, this_primitive};

pub static BIGINT: Intrinsic = Intrinsic::constructor(
    "BigInt",
    1,
    convert,
    &BIGINT_PROTOTYPE,
    &[
        Builtin::method("asUintN", 2, |cx, _, args| wrap(cx, args, false)),
        Builtin::method("asIntN", 2, |cx, _, args| wrap(cx, args, true)),
    ],
);

pub static METHODS: &[Builtin] = &[
    Builtin::object("constructor", &BIGINT),
    Builtin::method("toLocaleString", 0, to_locale_string),
    Builtin::method("toString", 0, to_string),
    Builtin::method("valueOf", 0, |cx, this, _| this_bigint(cx, this, "valueOf").map(Value::from)),
    Builtin::tag("BigInt"),
];

/// ECMA-262 `sec-bigint-constructor-number-value`
fn convert(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if !args.new_target().is_undefined() {
        return cx.type_error("BigInt is not a constructor");
    }
    let primitive = args.get(0).to_primitive(cx, Hint::Number)?;
    let bigint = match (primitive.as_integer(), primitive.as_number()) {
        (Some(integer), _) => JsBigInt::from_i128(cx, integer.into()),
        (_, Some(x)) if number::is_integer(x) => JsBigInt::new(cx, &bigint::integer_of(x))?,
        (_, Some(_)) => {
            let x = describe(primitive);
            return cx.range_error(format_args!(
                "The number {x} cannot be converted to a BigInt because it is not an integer"
            ));
        }
        (_, None) => primitive.to_bigint(cx)?,
    };
    Ok(bigint.into())
}

/// ECMA-262 `sec-bigint.asintn` and `sec-bigint.asuintn`
fn wrap(cx: &mut Context, args: Args, signed: bool) -> JsResult {
    let bits = args.get(0).to_index(cx, "Invalid value: not (convertible to) a safe integer")?;
    let value = args.get(1).as_bigint().map_or_else(|| args.get(1).to_bigint(cx), Ok)?;
    if bits == 64 {
        let low = value.to_u64_wrapping();
        return Ok(JsBigInt::from_i128(cx, if signed { low.cast_signed().into() } else { low.into() }).into());
    }
    if bits < 64 {
        let unused = 128 - bits as u32;
        let top = u128::from(value.to_u64_wrapping()).unbounded_shl(unused);
        let wrapped = if signed { (top as i128).unbounded_shr(unused) } else { top.unbounded_shr(unused) as i128 };
        return Ok(JsBigInt::from_i128(cx, wrapped).into());
    }
    if bits > 64 * value.digits().len() as u64 && (signed || !value.is_negative()) {
        return Ok(value.into());
    }
    // The operator refuses a modulus that is too big.
    let [one, shift] = [1, bits].map(|n| JsBigInt::from_i128(cx, n.into()).into());
    let modulus = arithmetic(cx, Arithmetic::ShiftLeft, one, shift)?.to_bigint(cx)?.to_ibig();
    let mut wrapped = value.to_ibig() & (&modulus - IBig::ONE);
    if signed && wrapped >= &modulus >> 1 {
        wrapped -= modulus;
    }
    JsBigInt::new(cx, &wrapped).map(Value::from)
}

fn this_bigint(cx: &mut Context, this: Value, method: &str) -> JsResult<JsBigInt> {
    this_primitive(cx, this, "BigInt", method, Value::as_bigint)
}

fn to_string(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let value = this_bigint(cx, this, "toString")?;
    let radix = number::radix(cx, args.get(0))?;
    if radix == 10 && value.digits().len() <= 1 {
        return Ok(value.to_text(cx).into());
    }
    let text = value.to_ibig().in_radix(radix as _).to_string();
    JsString::check_length(cx, text.len())?;
    text_result(cx, &text)
}

fn to_locale_string(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let value = this_bigint(cx, this, "toLocaleString")?;
    if let Some(result) = locale::format_specially(cx, key!("number"), value.into(), args) {
        return result;
    }
    text_result(cx, &locale::group_thousands(&value.to_string()))
}
