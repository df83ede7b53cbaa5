//! `ingot:keys`: the operations of asymmetric keys, on their bare numbers. The library reads and writes the formats.

use ingot_builtins::handle;
use ingot_core::prelude::*;
use ingot_cryptography::curves::Curve;
use ingot_cryptography::rsa::{self, Key, Padding};
use ingot_node_buffer::new_unshared_buffer;

use crate::{bytes, finish_with, method, optional_buffer, size, text};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("newRsaKey", |cx, _, args| {
        let numbers: Vec<_> = args.iter().map(|&number| bytes(cx, number)).collect::<JsResult<_>>()?;
        Ok(Key::new(&numbers).map_or(Value::UNDEFINED, |key| handle::new(cx, key)))
    }),
    method("generateRsa", generate_rsa),
    method("rsaSign", |cx, _, args| {
        let (name, digest) = (text(cx, args.get(1))?, bytes(cx, args.get(2))?);
        handle::with(cx, args.get(0), |cx, key: &mut Key| {
            optional_buffer(cx, key.sign(&name, &digest, padding(args.get(3))))
        })
    }),
    method("rsaVerify", |cx, _, args| {
        let (name, digest, signature) = (text(cx, args.get(1))?, bytes(cx, args.get(2))?, bytes(cx, args.get(4))?);
        handle::with(cx, args.get(0), |_, key: &mut Key| {
            Ok(key.verify(&name, &digest, padding(args.get(3)), &signature).is_some().into())
        })
    }),
    method("rsaEncrypt", |cx, _, args| crypt(cx, args, Key::encrypt)),
    method("rsaDecrypt", |cx, _, args| crypt(cx, args, Key::decrypt)),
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

/// `generateRsa(bits, exponent, callback)`
fn generate_rsa(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (bits, exponent) = (size(cx, args.get(0))?, args.get(1).to_uint32(cx)?);
    let work = move || rsa::generate(bits, exponent);
    finish_with(cx, args.get(2), work, |cx, numbers| {
        let Some(numbers) = numbers else { return Ok(Value::UNDEFINED) };
        let buffers: List = numbers.iter().map(|number| new_unshared_buffer(cx, number)).collect::<JsResult<_>>()?;
        Ok(JsArray::from_values(cx, &buffers).into())
    })
}

/// A length of salt selects PSS, where a negative one means any.
fn padding(salt_length: Value) -> Padding {
    salt_length.as_integer().map_or(Padding::Pkcs1, |length| Padding::Pss(length.try_into().ok()))
}

/// The arguments are the key, the data, the name of a digest and the label.
fn crypt(
    cx: &mut Context,
    args: Args,
    operation: impl FnOnce(&Key, &[u8], &str, &[u8]) -> Option<Vec<u8>>,
) -> JsResult {
    let (data, name, label) = (bytes(cx, args.get(1))?, text(cx, args.get(2))?, bytes(cx, args.get(3))?);
    handle::with(cx, args.get(0), |cx, key: &mut Key| optional_buffer(cx, operation(key, &data, &name, &label)))
}
