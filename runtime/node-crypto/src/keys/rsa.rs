//! RSA: making keys, signatures with PKCS #1 v1.5 or PSS, and encryption with OAEP or PKCS #1 v1.5.

use getrandom::SysRng;
use getrandom::rand_core::UnwrapErr;
use ingot_builtins::handle;
use ingot_core::prelude::*;
use ingot_node_buffer::new_unshared_buffer;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use rsa::{BoxedUint, Oaep, Pkcs1v15Encrypt, Pkcs1v15Sign, Pss, RsaPrivateKey, RsaPublicKey};

use crate::{bytes, finish_with, optional_buffer, size, text};

const MAX_BITS: usize = 16384;

struct Key {
    public: RsaPublicKey,
    private: Option<RsaPrivateKey>,
}

/// Evaluates `$body` with `$digest` as the type that `$name` stands for. It gives an `Option`.
macro_rules! with_digest {
    ($name:expr, $digest:ident => $body:expr) => {
        with_digest!($name, $digest => $body;
            "sha1" sha1::Sha1, "sha224" sha2::Sha224, "sha256" sha2::Sha256, "sha384" sha2::Sha384, "sha512" sha2::Sha512)
    };
    ($name:expr, $digest:ident => $body:expr; $($known:literal $type:ty),*) => {
        match $name {
            $($known => {
                type $digest = $type;
                $body
            })*
            _ => None,
        }
    };
}

/// `newRsaKey(n, e)` or `newRsaKey(n, e, d, p, q)`
pub fn new_key(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let numbers = args.iter().map(|&number| Ok(BoxedUint::from_be_slice_vartime(&bytes(cx, number)?)));
    let key = match &numbers.collect::<JsResult<Vec<_>>>()?[..] {
        [n, e, d, primes @ ..] => RsaPrivateKey::from_components(n.clone(), e.clone(), d.clone(), primes.to_vec())
            .map(|private| Key { public: private.to_public_key(), private: Some(private) }),
        [n, e] => RsaPublicKey::new_with_max_size(n.clone(), e.clone(), MAX_BITS).map(|public| Key { public, private: None }),
        _ => return Ok(Value::UNDEFINED),
    };
    Ok(key.map_or(Value::UNDEFINED, |key| handle::new(cx, key)))
}

/// `generateRsa(bits, exponent, callback)` gives `[n, e, d, p, q, qi]`.
pub fn generate(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (bits, exponent) = (size(cx, args.get(0))?, args.get(1).to_uint32(cx)?);
    let work = move || {
        let key = RsaPrivateKey::new_with_exp(&mut UnwrapErr(SysRng), bits, u64::from(exponent).into()).ok()?;
        let numbers = [key.n().as_ref(), key.e(), key.d(), &key.primes()[0], &key.primes()[1], &key.crt_coefficient()?];
        Some(numbers.map(BoxedUint::to_be_bytes_trimmed_vartime))
    };
    finish_with(cx, args.get(2), work, |cx, numbers| {
        let Some(numbers) = numbers else { return Ok(Value::UNDEFINED) };
        let buffers: List = numbers.iter().map(|number| new_unshared_buffer(cx, number)).collect::<JsResult<_>>()?;
        Ok(JsArray::from_values(cx, &buffers).into())
    })
}

/// The length of the salt for PSS, where a negative one means any. `undefined` means PKCS #1 v1.5.
fn salt_length(value: Value) -> Option<Option<usize>> {
    value.as_integer().map(|length| length.try_into().ok())
}

fn pkcs1(digest: &str) -> Option<Pkcs1v15Sign> {
    match digest {
        "md5" => Some(Pkcs1v15Sign::new::<md5::Md5>()),
        other => with_digest!(other, D => Some(Pkcs1v15Sign::new::<D>())),
    }
}

/// `rsaSign(key, digestName, digest, saltLength)`
pub fn sign(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (name, digest) = (text(cx, args.get(1))?, bytes(cx, args.get(2))?);
    handle::with(cx, args.get(0), |cx, key: &mut Key| {
        let random = &mut UnwrapErr(SysRng);
        let signature = key.private.as_ref().and_then(|key| match salt_length(args.get(3)) {
            None => key.sign_with_rng(random, pkcs1(&name)?, &digest).ok(),
            Some(salt) => with_digest!(&*name, D => key.sign_with_rng(random, Pss::<D>::new_blinded_with_salt(salt?), &digest).ok()),
        });
        optional_buffer(cx, signature)
    })
}

/// `rsaVerify(key, digestName, digest, saltLength, signature)`
pub fn verify(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (name, digest, signature) = (text(cx, args.get(1))?, bytes(cx, args.get(2))?, bytes(cx, args.get(4))?);
    handle::with(cx, args.get(0), |_, Key { public, .. }: &mut Key| {
        let outcome = match salt_length(args.get(3)) {
            None => pkcs1(&name).and_then(|scheme| public.verify(scheme, &digest, &signature).ok()),
            Some(salt_len) => with_digest!(&*name, D => public.verify(Pss { salt_len, ..Pss::<D>::new() }, &digest, &signature).ok()),
        };
        Ok(outcome.is_some().into())
    })
}

/// `rsaEncrypt(key, data, digestName, label)`, with PKCS #1 v1.5 if the name is empty.
pub fn encrypt(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (data, name, label) = (bytes(cx, args.get(1))?, text(cx, args.get(2))?, bytes(cx, args.get(3))?);
    handle::with(cx, args.get(0), |cx, Key { public, .. }: &mut Key| {
        let random = &mut UnwrapErr(SysRng);
        let encrypted = match &*name {
            "" => public.encrypt(random, Pkcs1v15Encrypt, &data).ok(),
            name => with_digest!(name, D => public.encrypt(random, Oaep::<D>::new_with_label(label), &data).ok()),
        };
        optional_buffer(cx, encrypted)
    })
}

/// `rsaDecrypt(key, data, digestName, label)`. There is only OAEP, since failures of PKCS #1 v1.5 reveal the message.
pub fn decrypt(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (data, name, label) = (bytes(cx, args.get(1))?, text(cx, args.get(2))?, bytes(cx, args.get(3))?);
    handle::with(cx, args.get(0), |cx, key: &mut Key| {
        let decrypted = key.private.as_ref().and_then(|key| {
            with_digest!(&*name, D => key.decrypt_blinded(&mut UnwrapErr(SysRng), Oaep::<D>::new_with_label(label), &data).ok())
        });
        optional_buffer(cx, decrypted)
    })
}
