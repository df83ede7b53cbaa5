//! `ingot:cipher`: symmetric ciphers.

use ingot_builtins::handle;
use ingot_core::prelude::*;
use ingot_cryptography::cipher::{self, Cipher};
use ingot_node_buffer::{Bytes, new_unshared_buffer};

use crate::{bytes, method, optional_buffer, text};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("newCipher", new_cipher),
    method("authenticate", |cx, _, args| {
        let data = bytes(cx, args.get(1))?;
        handle::with(cx, args.get(0), |_, cipher: &mut Box<dyn Cipher>| Ok(cipher.authenticate(&data).into()))
    }),
    method("apply", |cx, _, args| {
        let data = bytes(cx, args.get(1))?;
        let output = new_unshared_buffer(cx, &data)?;
        handle::with(cx, args.get(0), |_, cipher: &mut Box<dyn Cipher>| {
            Bytes::of(output).inspect(|output| output.with(|output| cipher.apply(output)));
            Ok(output)
        })
    }),
    method("tagOf", |cx, _, args| {
        handle::with(cx, args.get(0), |cx, cipher: &mut Box<dyn Cipher>| optional_buffer(cx, cipher.tag()))
    }),
]);

/// `newCipher(mode, key, iv, encrypts)`
fn new_cipher(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (mode, key, iv) = (text(cx, args.get(0))?, bytes(cx, args.get(1))?, bytes(cx, args.get(2))?);
    let cipher = cipher::new(&mode, &key, &iv, args.get(3).to_boolean());
    Ok(cipher.map_or(Value::UNDEFINED, |cipher| handle::new(cx, cipher)))
}
