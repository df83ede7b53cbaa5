//! Digests chosen by name at run time, and what is built on any digest: HMAC, PBKDF2 and HKDF.

use std::ops::Deref;

use sha2::Digest;
use sha2::digest::common::BlockSizeUser;

const MAX_OUTPUT: usize = 64;
const MAX_BLOCK: usize = 144;

#[derive(Clone, Copy)]
pub struct Output {
    bytes: [u8; MAX_OUTPUT],
    length: usize,
}

impl Output {
    fn new(digest: &[u8]) -> Self {
        let mut bytes = [0; MAX_OUTPUT];
        bytes[..digest.len()].copy_from_slice(digest);
        Self { bytes, length: digest.len() }
    }
}

impl Deref for Output {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

macro_rules! digests {
    ($($variant:ident($type:ty) = $name:literal,)*) => {
        #[derive(Clone)]
        pub enum Hasher { $($variant($type),)* }

        impl Hasher {
            pub const NAMES: &[&str] = &[$($name),*];

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant(<$type>::new())),)* _ => None }
            }

            pub fn update(&mut self, bytes: &[u8]) {
                match self { $(Self::$variant(state) => state.update(bytes),)* }
            }

            pub fn finish(&self) -> Output {
                match self { $(Self::$variant(state) => Output::new(&state.clone().finalize()),)* }
            }

            fn block_size(&self) -> usize {
                match self { $(Self::$variant(_) => <$type>::block_size(),)* }
            }
        }
    };
}

digests! {
    Blake2b(blake2::Blake2b512) = "blake2b512",
    Blake2s(blake2::Blake2s256) = "blake2s256",
    Md5(md5::Md5) = "md5",
    Ripemd160(ripemd::Ripemd160) = "ripemd160",
    Sha1(sha1::Sha1) = "sha1",
    Sha224(sha2::Sha224) = "sha224",
    Sha256(sha2::Sha256) = "sha256",
    Sha3_224(sha3::Sha3_224) = "sha3-224",
    Sha3_256(sha3::Sha3_256) = "sha3-256",
    Sha3_384(sha3::Sha3_384) = "sha3-384",
    Sha3_512(sha3::Sha3_512) = "sha3-512",
    Sha384(sha2::Sha384) = "sha384",
    Sha512(sha2::Sha512) = "sha512",
    Sha512_224(sha2::Sha512_224) = "sha512-224",
    Sha512_256(sha2::Sha512_256) = "sha512-256",
}

impl Hasher {
    /// The digest of what this has been given, followed by `parts`.
    pub fn finish_with(&self, parts: &[&[u8]]) -> Output {
        let mut state = self.clone();
        parts.iter().for_each(|part| state.update(part));
        state.finish()
    }
}

/// RFC 2104. The `hmac` crate needs the digest as a type, which would put one copy of this file per digest in a program.
#[derive(Clone)]
pub struct Hmac {
    pub inner: Hasher,
    outer: Hasher,
}

impl Hmac {
    pub fn new(fresh: &Hasher, key: &[u8]) -> Self {
        let (size, mut block) = (fresh.block_size(), [0; MAX_BLOCK]);
        let hashed = (key.len() > size).then(|| fresh.finish_with(&[key]));
        let key = hashed.as_deref().unwrap_or(key);
        block[..key.len()].copy_from_slice(key);
        let [inner, outer] = [0x36, 0x5C].map(|pad| {
            let mut state = fresh.clone();
            state.update(&block.map(|byte| byte ^ pad)[..size]);
            state
        });
        Self { inner, outer }
    }

    pub fn finish_with(&self, parts: &[&[u8]]) -> Output {
        self.outer.finish_with(&[&self.inner.finish_with(parts)])
    }
}

/// RFC 8018
pub fn pbkdf2(fresh: &Hasher, password: &[u8], salt: &[u8], iterations: usize, key: &mut [u8]) {
    let mac = Hmac::new(fresh, password);
    for (index, block) in (1u32..).zip(key.chunks_mut(fresh.finish().len())) {
        let first = mac.finish_with(&[salt, &index.to_be_bytes()]);
        for round in std::iter::successors(Some(first), |last| Some(mac.finish_with(&[last]))).take(iterations) {
            block.iter_mut().zip(&*round).for_each(|(byte, other)| *byte ^= other);
        }
    }
}

/// RFC 5869. `None` if the key is longer than 255 digests.
pub fn hkdf(fresh: &Hasher, material: &[u8], salt: &[u8], info: &[u8], length: usize) -> Option<Vec<u8>> {
    let mac = Hmac::new(fresh, &Hmac::new(fresh, salt).finish_with(&[material]));
    let (mut key, mut block, mut counters) = (Vec::new(), Output::new(&[]), 1..=u8::MAX);
    while key.len() < length {
        block = mac.finish_with(&[&block, info, &[counters.next()?]]);
        key.extend_from_slice(&block);
    }
    key.truncate(length);
    Some(key)
}

/// RFC 7914. `None` if the parameters are out of range.
pub fn scrypt(
    password: &[u8],
    salt: &[u8],
    log_cost: u8,
    block_size: u32,
    lanes: u32,
    length: usize,
) -> Option<Vec<u8>> {
    let (parameters, mut key) = (scrypt::Params::new(log_cost, block_size, lanes).ok()?, vec![0; length]);
    (length == 0 || scrypt::scrypt(password, salt, &parameters, &mut key).is_ok()).then_some(key)
}
