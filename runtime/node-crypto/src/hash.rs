//! `ingot:hash`: hashes, HMAC and key derivation.

use ingot_builtins::handle;
use ingot_core::prelude::*;
use ingot_cryptography::are_equal;
use ingot_cryptography::digest::{self, Hasher, Hmac};
use ingot_node_buffer::{Encoding, new_unshared_buffer, with_data};

use crate::{bytes, finish_with, method, optional_buffer, size};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::computed("digestNames", |cx| {
        let names: List = Hasher::NAMES.iter().map(|name| JsString::new(cx, name).into()).collect();
        JsArray::from_values(cx, &names).into()
    })
    .enumerable(),
    method("newHash", |cx, _, args| hasher(cx, args.get(0)).map(|fresh| handle::new(cx, State::Hash(fresh)))),
    method("newHmac", |cx, _, args| {
        let fresh = hasher(cx, args.get(0))?;
        let mac = with_data(cx, args.get(1), Encoding::Utf8, "key", |_, key| Hmac::new(&fresh, key))?;
        Ok(handle::new(cx, State::Hmac(Box::new(mac))))
    }),
    method("copy", |cx, _, args| {
        handle::with(cx, args.get(0), |cx, state: &mut State| Ok(handle::new(cx, state.clone())))
    }),
    method("update", update),
    method("finish", |cx, _, args| {
        handle::with(cx, args.get(0), |cx, state: &mut State| match state {
            State::Hash(hasher) => encoded(cx, &hasher.finish(), args.get(1)),
            State::Hmac(mac) => encoded(cx, &mac.finish_with(&[]), args.get(1)),
        })
    }),
    method("hashOnce", |cx, _, args| {
        let fresh = hasher(cx, args.get(0))?;
        let digest = with_data(cx, args.get(1), Encoding::Utf8, "data", |_, data| fresh.finish_with(&[data]))?;
        encoded(cx, &digest, args.get(2))
    }),
    method("areEqual", |cx, _, args| Ok(are_equal(&bytes(cx, args.get(0))?, &bytes(cx, args.get(1))?).into())),
    method("hkdf", hkdf),
    method("pbkdf2", pbkdf2),
    method("scrypt", scrypt),
]);

#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a plain hash is the usual one, and a box would cost it an allocation")]
enum State {
    Hash(Hasher),
    Hmac(Box<Hmac>),
}

fn hasher(cx: &mut Context, name: Value) -> JsResult<Hasher> {
    let known = name.as_string().and_then(|name| Hasher::named(name.units().as_ascii()?));
    known.map_or_else(|| cx.type_error("Digest method not supported"), Ok)
}

/// A string if `encoding` names one, and otherwise a `Buffer`.
fn encoded(cx: &mut Context, digest: &[u8], encoding: Value) -> JsResult {
    match Encoding::named(encoding) {
        Some(encoding) => encoding.decode(cx, digest).map(Value::from),
        None => new_unshared_buffer(cx, digest),
    }
}

fn update(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let encoding = Encoding::named(args.get(2)).unwrap_or(Encoding::Utf8);
    handle::with(cx, args.get(0), |cx, state: &mut State| {
        with_data(cx, args.get(1), encoding, "data", |_, data| match state {
            State::Hash(hasher) => hasher.update(data),
            State::Hmac(mac) => mac.inner.update(data),
        })
    })?;
    Ok(Value::UNDEFINED)
}

/// `hkdf(digest, material, salt, info, length)`
fn hkdf(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (fresh, material, salt) = (hasher(cx, args.get(0))?, bytes(cx, args.get(1))?, bytes(cx, args.get(2))?);
    let key = digest::hkdf(&fresh, &material, &salt, &bytes(cx, args.get(3))?, size(cx, args.get(4))?);
    optional_buffer(cx, key)
}

/// `pbkdf2(digest, password, salt, iterations, length, callback)`
fn pbkdf2(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (fresh, password, salt) = (hasher(cx, args.get(0))?, bytes(cx, args.get(1))?, bytes(cx, args.get(2))?);
    let (iterations, mut key) = (size(cx, args.get(3))?, vec![0; size(cx, args.get(4))?]);
    let work = move || {
        digest::pbkdf2(&fresh, &password, &salt, iterations, &mut key);
        Some(key)
    };
    finish_with(cx, args.get(5), work, optional_buffer)
}

/// `scrypt(password, salt, log2(cost), blockSize, parallelization, length, callback)`
fn scrypt(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (password, salt, length) = (bytes(cx, args.get(0))?, bytes(cx, args.get(1))?, size(cx, args.get(5))?);
    let (log_cost, block_size, lanes) =
        (args.get(2).to_uint32(cx)?, args.get(3).to_uint32(cx)?, args.get(4).to_uint32(cx)?);
    let work = move || digest::scrypt(&password, &salt, log_cost as u8, block_size, lanes, length);
    finish_with(cx, args.get(6), work, optional_buffer)
}
