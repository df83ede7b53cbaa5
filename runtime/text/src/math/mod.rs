//! `Math`. The transcendental functions are those of the system's C library.

mod sum;

use std::f64::consts;

use ingot_core::prelude::*;
use ingot_core::{half, number};

// Rust's own versions of these are formulas that lose precision.
// SAFETY: the C library defines them for every argument.
unsafe extern "C" {
    safe fn acosh(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
}

/// A function of numbers.
macro_rules! function {
    ($name:literal, |$($parameter:ident),+| $result:expr) => {
        Builtin::method($name, [$(stringify!($parameter)),+].len() as u16, |cx, _, args| {
            let mut arguments = (0..).map(|index| args.get(index));
            $(let $parameter = arguments.next().unwrap_or(Value::UNDEFINED).to_number(cx)?;)+
            Ok(Value::number($result))
        })
    };
}

pub static MATH: Intrinsic = Intrinsic::object(&[
    function!("abs", |x| x.abs()),
    function!("acos", |x| x.acos()),
    function!("acosh", |x| acosh(x)),
    function!("asin", |x| x.asin()),
    function!("asinh", |x| asinh(x)),
    function!("atan", |x| x.atan()),
    function!("atanh", |x| atanh(x)),
    function!("atan2", |y, x| y.atan2(x)),
    function!("ceil", |x| x.ceil()),
    function!("cbrt", |x| x.cbrt()),
    function!("expm1", |x| x.exp_m1()),
    function!("clz32", |x| number::to_int32(x).leading_zeros().into()),
    function!("cos", |x| x.cos()),
    function!("cosh", |x| x.cosh()),
    function!("exp", |x| x.exp()),
    function!("floor", |x| x.floor()),
    function!("f16round", |x| half::from_half(half::to_half(x))),
    function!("fround", |x| (x as f32).into()),
    Builtin::method("hypot", 2, hypot),
    function!("imul", |x, y| number::to_int32(x).wrapping_mul(number::to_int32(y)).into()),
    function!("log", |x| x.ln()),
    function!("log1p", |x| x.ln_1p()),
    function!("log2", |x| x.log2()),
    function!("log10", |x| x.log10()),
    Builtin::method("max", 2, |cx, _, args| extreme(cx, args, f64::NEG_INFINITY, |a, b| a.total_cmp(&b).is_gt())),
    Builtin::method("min", 2, |cx, _, args| extreme(cx, args, f64::INFINITY, |a, b| a.total_cmp(&b).is_lt())),
    function!("pow", |x, y| number::power(x, y)),
    Builtin::method("random", 0, |cx, _, _| Ok(Value::double(math_random(cx)))),
    function!("round", |x| round(x)),
    function!("sign", |x| if x == 0.0 { x } else { x.signum() }),
    function!("sin", |x| x.sin()),
    function!("sinh", |x| x.sinh()),
    function!("sqrt", |x| x.sqrt()),
    Builtin::method("sumPrecise", 1, sum_precise),
    function!("tan", |x| x.tan()),
    function!("tanh", |x| x.tanh()),
    function!("trunc", |x| x.trunc()),
    Builtin::constant("E", consts::E),
    Builtin::constant("LN10", consts::LN_10),
    Builtin::constant("LN2", consts::LN_2),
    Builtin::constant("LOG10E", consts::LOG10_E),
    Builtin::constant("LOG2E", consts::LOG2_E),
    Builtin::constant("PI", consts::PI),
    Builtin::constant("SQRT1_2", consts::FRAC_1_SQRT_2),
    Builtin::constant("SQRT2", consts::SQRT_2),
    Builtin::tag("Math"),
]);

/// A tie rounds up, and the sign of a zero is that of `x`.
fn round(x: f64) -> f64 {
    let ceiling = x.ceil();
    if ceiling - 0.5 > x { ceiling - 1.0 } else { ceiling }
}

#[inline(always)]
pub fn math_random(_: &mut Context) -> f64 {
    fastrand::f64()
}

/// `Math.max` and `Math.min`, which convert every argument even after a NaN.
#[inline]
fn extreme(cx: &mut Context, args: Args, mut best: f64, beats: impl Fn(f64, f64) -> bool) -> JsResult {
    for argument in args.iter() {
        let x = argument.to_number(cx)?;
        if x.is_nan() || (!best.is_nan() && beats(x, best)) {
            best = x;
        }
    }
    Ok(Value::number(best))
}

/// Scaled by the largest argument and summed with compensation, which gives the same last bit as V8.
fn hypot(cx: &mut Context, _: Value, args: Args) -> JsResult {
    #[inline(always)]
    fn length(sides: &[f64]) -> f64 {
        let largest = sides.iter().fold(0.0, |largest, side| if side.abs() > largest { side.abs() } else { largest });
        if largest == f64::INFINITY || sides.iter().all(|&side| side == 0.0) {
            return largest;
        }
        let (sum, _) = sides.iter().fold((0.0, 0.0), |(sum, error): (f64, f64), side| {
            let term = (side / largest).powi(2) - error;
            (sum + term, (sum + term - sum) - term)
        });
        sum.sqrt() * largest
    }
    Ok(Value::number(match *args {
        [x, y] => length(&[x.to_number(cx)?, y.to_number(cx)?]),
        [x, y, z] => length(&[x.to_number(cx)?, y.to_number(cx)?, z.to_number(cx)?]),
        _ => length(&args.iter().map(|side| side.to_number(cx)).collect::<JsResult<Vec<_>>>()?),
    }))
}

/// ECMA-262 `sec-math.sumprecise`
fn sum_precise(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let mut sum = sum::ExactSum::new();
    Iteration::for_each(cx, args.get(0), |cx, item| {
        let Some(x) = item.as_number() else {
            return cx.type_error(format_args!("{:#} is not a number", describe(item)));
        };
        sum.add(x);
        Ok(())
    })?;
    Ok(Value::number(sum.round()))
}
