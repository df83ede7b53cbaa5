//! `ingot:keys`: the operations of asymmetric keys, on their bare numbers. The library reads and writes the formats.

mod curves;
mod rsa;

use ingot_core::prelude::*;

use self::curves::Curve;
use crate::{bytes, method, optional_buffer, text};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("newRsaKey", rsa::new_key),
    method("generateRsa", rsa::generate),
    method("rsaSign", rsa::sign),
    method("rsaVerify", rsa::verify),
    method("rsaEncrypt", rsa::encrypt),
    method("rsaDecrypt", rsa::decrypt),
    method("publicPoint", |cx, _, args| on_curve(cx, args, |curve, [secret]| (curve.public)(secret))),
    method("expandPoint", |cx, _, args| on_curve(cx, args, |curve, [point]| (curve.expand)(point))),
    method("agree", |cx, _, args| on_curve(cx, args, |curve, [secret, point]| (curve.agree)(secret, point))),
    method("curveSign", |cx, _, args| on_curve(cx, args, |curve, [secret, data]| (curve.sign)(secret, data))),
    method("curveVerify", |cx, _, args| {
        let verify = |curve: &Curve, [point, data, signature]: &[Vec<u8>; 3]| {
            (curve.verify)(point, data, signature).map(|()| Vec::new())
        };
        Ok((!on_curve(cx, args, verify)?.is_undefined()).into())
    }),
]);

/// The arguments are the name of a curve, and then bytes.
fn on_curve<const N: usize>(
    cx: &mut Context,
    args: Args,
    operation: impl FnOnce(&Curve, &[Vec<u8>; N]) -> Option<Vec<u8>>,
) -> JsResult {
    let mut operands = [const { Vec::new() }; N];
    for (index, operand) in operands.iter_mut().enumerate() {
        *operand = bytes(cx, args.get(1 + index))?;
    }
    let result = Curve::named(&text(cx, args.get(0))?).and_then(|curve| operation(&curve, &operands));
    optional_buffer(cx, result)
}
