//! Elliptic curves. An operation gives `None` if its operands are not valid, or if the curve does not have it.

type Bytes = Option<Vec<u8>>;
type Verify = fn(&[u8], &[u8], &[u8]) -> Option<()>;

pub struct Curve {
    /// The public point of a secret, uncompressed.
    pub public: fn(&[u8]) -> Bytes,
    /// Checks a point, and gives it uncompressed.
    pub expand: fn(&[u8]) -> Bytes,
    /// The shared secret of a secret and the other side's point.
    pub agree: fn(&[u8], &[u8]) -> Bytes,
    /// Signs a digest, as `r` and `s` side by side. Ed25519 signs the message itself.
    pub sign: fn(&[u8], &[u8]) -> Bytes,
    /// Takes the point, what was signed, and the signature.
    pub verify: Verify,
}

macro_rules! weierstrass {
    ($curve:ident) => {{
        use $curve::ecdsa::signature::hazmat::{PrehashSigner, PrehashVerifier};
        use $curve::ecdsa::{Signature, SigningKey, VerifyingKey};
        use $curve::elliptic_curve::sec1::ToSec1Point;
        use $curve::{PublicKey, SecretKey};
        Curve {
            public: |secret| {
                Some(SecretKey::from_slice(secret).ok()?.public_key().to_sec1_point(false).as_bytes().into())
            },
            expand: |point| Some(PublicKey::from_sec1_bytes(point).ok()?.to_sec1_point(false).as_bytes().into()),
            agree: |secret, point| {
                let (secret, point) = (SecretKey::from_slice(secret).ok()?, PublicKey::from_sec1_bytes(point).ok()?);
                Some(
                    $curve::ecdh::diffie_hellman(secret.to_nonzero_scalar(), point.as_affine())
                        .raw_secret_bytes()
                        .to_vec(),
                )
            },
            sign: |secret, digest| {
                let signature: Signature = SigningKey::from_slice(secret).ok()?.sign_prehash(digest).ok()?;
                Some(signature.to_bytes().to_vec())
            },
            // OpenSSL makes signatures with a high `s` too, which the crate for secp256k1 refuses as they are.
            verify: |point, digest, signature| {
                let signature = Signature::from_slice(signature).ok()?.normalize_s();
                VerifyingKey::from_sec1_bytes(point).ok()?.verify_prehash(digest, &signature).ok()
            },
        }
    }};
}

impl Curve {
    /// By the name that JSON Web Keys use.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "P-256" => weierstrass!(p256),
            "P-384" => weierstrass!(p384),
            "P-521" => weierstrass!(p521),
            "secp256k1" => weierstrass!(k256),
            "Ed25519" => ed25519(),
            "X25519" => x25519(),
            _ => return None,
        })
    }
}

fn word(bytes: &[u8]) -> Option<[u8; 32]> {
    bytes.try_into().ok()
}

fn ed25519() -> Curve {
    use ed25519_dalek::{Signature, Signer, SigningKey, Verifier, VerifyingKey};
    Curve {
        public: |secret| Some(SigningKey::from_bytes(&word(secret)?).verifying_key().as_bytes().into()),
        expand: |point| word(point).map(Vec::from),
        agree: |_, _| None,
        sign: |secret, message| Some(SigningKey::from_bytes(&word(secret)?).sign(message).to_bytes().into()),
        verify: |point, message, signature| {
            VerifyingKey::from_bytes(&word(point)?).ok()?.verify(message, &Signature::from_slice(signature).ok()?).ok()
        },
    }
}

fn x25519() -> Curve {
    use x25519_dalek::{PublicKey, StaticSecret};
    Curve {
        public: |secret| Some(PublicKey::from(&StaticSecret::from(word(secret)?)).as_bytes().into()),
        expand: |point| word(point).map(Vec::from),
        agree: |secret, point| {
            let shared = StaticSecret::from(word(secret)?).diffie_hellman(&word(point)?.into());
            shared.was_contributory().then(|| shared.as_bytes().into())
        },
        sign: |_, _| None,
        verify: |_, _, _| None,
    }
}
