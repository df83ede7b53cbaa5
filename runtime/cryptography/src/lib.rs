//! Digests, ciphers, curves and RSA, chosen by name at run time.
//!
//! It knows nothing of the heap, so a change to the runtime does not compile the generic code of these crates again.

pub mod cipher;
pub mod curves;
pub mod digest;
pub mod random;
pub mod rsa;

use subtle::ConstantTimeEq;

/// Takes the same time wherever the two differ.
pub fn are_equal(first: &[u8], second: &[u8]) -> bool {
    first.ct_eq(second).into()
}
