//! RSA: making keys, signatures with PKCS #1 v1.5 or PSS, and encryption with OAEP or PKCS #1 v1.5.

use std::ops::RangeInclusive;

use getrandom::SysRng;
use getrandom::rand_core::UnwrapErr;
use rsa::traits::{PrivateKeyParts, PublicKeyParts};
use rsa::{BoxedUint, Oaep, Pkcs1v15Encrypt, Pkcs1v15Sign, PrivateKey, Pss, PublicKey};

/// The sizes of the modulus that are accepted.
const BITS: RangeInclusive<usize> = PublicKey::MIN_SIZE..=16384;

pub struct Key {
    public: PublicKey,
    private: Option<PrivateKey>,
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

#[derive(Clone, Copy)]
pub enum Padding {
    Pkcs1,
    /// With the length of the salt. Without one, any length verifies.
    Pss(Option<usize>),
}

fn pkcs1(digest: &str) -> Option<Pkcs1v15Sign> {
    match digest {
        "md5" => Some(Pkcs1v15Sign::new::<md5::Md5>()),
        other => with_digest!(other, D => Some(Pkcs1v15Sign::new::<D>())),
    }
}

/// The numbers `n`, `e`, `d`, `p`, `q` and `qi` of a new key.
pub fn generate(bits: usize, exponent: u32) -> Option<[Box<[u8]>; 6]> {
    // No pair of primes suits an even exponent, and the search for one would not end.
    if !BITS.contains(&bits) || exponent < 3 || exponent.is_multiple_of(2) {
        return None;
    }
    let key = PrivateKey::new_with_exp(&mut UnwrapErr(SysRng), bits, u64::from(exponent).into()).ok()?;
    let numbers = [key.n().as_ref(), key.e(), key.d(), &key.primes()[0], &key.primes()[1], &key.crt_coefficient()?];
    Some(numbers.map(BoxedUint::to_be_bytes_trimmed_vartime))
}

impl Key {
    /// From `n` and `e`, and for a private key `d`, `p` and `q`.
    pub fn new(numbers: &[Vec<u8>]) -> Option<Self> {
        let mut numbers = numbers.iter().map(|number| BoxedUint::from_be_slice_vartime(number));
        let (n, e) = (numbers.next()?, numbers.next()?);
        let Some(d) = numbers.next() else {
            return Some(Self { public: PublicKey::new_with_size_limits(n, e, BITS).ok()?, private: None });
        };
        let private = PrivateKey::from_components(n, e, d, numbers.collect()).ok()?;
        Some(Self { public: private.to_public_key(), private: Some(private) })
    }

    /// `name` is that of the function that has made `digest`.
    pub fn sign(&self, name: &str, digest: &[u8], padding: Padding) -> Option<Vec<u8>> {
        let (key, random) = (self.private.as_ref()?, &mut UnwrapErr(SysRng));
        match padding {
            Padding::Pkcs1 => key.sign_with_rng(random, pkcs1(name)?, digest).ok(),
            Padding::Pss(salt) => {
                with_digest!(name, D => key.sign_with_rng(random, Pss::<D>::new_blinded_with_salt(salt?), digest).ok())
            }
        }
    }

    pub fn verify(&self, name: &str, digest: &[u8], padding: Padding, signature: &[u8]) -> Option<()> {
        match padding {
            Padding::Pkcs1 => self.public.verify(pkcs1(name)?, digest, signature).ok(),
            Padding::Pss(salt_len) => {
                with_digest!(name, D => self.public.verify(Pss { salt_len, ..Pss::<D>::new() }, digest, signature).ok())
            }
        }
    }

    /// With OAEP, or with PKCS #1 v1.5 if the name of the digest is empty.
    pub fn encrypt(&self, data: &[u8], name: &str, label: &[u8]) -> Option<Vec<u8>> {
        let random = &mut UnwrapErr(SysRng);
        match name {
            "" => self.public.encrypt(random, Pkcs1v15Encrypt, data).ok(),
            _ => with_digest!(name, D => self.public.encrypt(random, Oaep::<D>::new_with_label(label), data).ok()),
        }
    }

    /// There is only OAEP, since the failures of PKCS #1 v1.5 reveal the message.
    pub fn decrypt(&self, data: &[u8], name: &str, label: &[u8]) -> Option<Vec<u8>> {
        let (key, random) = (self.private.as_ref()?, &mut UnwrapErr(SysRng));
        with_digest!(name, D => key.decrypt_blinded(random, Oaep::<D>::new_with_label(label), data).ok())
    }
}
