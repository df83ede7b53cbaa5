//! The hashes of words.

use std::sync::atomic::{AtomicU64, Ordering};

use ingot_abi::Value;

/// Differs from run to run, so that input cannot be prepared to collide.
static SEED: AtomicU64 = AtomicU64::new(0x243F_6A88_85A3_08D3);

/// Takes the seed from the random bytes that the kernel gives each process. No word may have been hashed yet.
pub(crate) fn seed_hashes() {
    if let Some(seed) = ingot_system::process::random_seed() {
        SEED.store(seed, Ordering::Relaxed);
    }
}

/// Mixes all the bits of a word into 32.
#[inline(always)]
pub(crate) fn hash_word(word: u64) -> u32 {
    let product = u128::from(word ^ SEED.load(Ordering::Relaxed)) * 0x9E37_79B9_7F4A_7C15;
    let folded = product as u64 ^ (product >> 64) as u64;
    (folded ^ folded >> 32) as u32
}

/// The hash of a key that is no cell.
#[inline(always)]
pub(crate) fn hash_immediate(key: Value) -> u32 {
    hash_counted(key.bits())
}

/// The hash of a word whose low bits may be a counter. Four words in a row fall into one cache line of buckets, far enough
/// apart not to lengthen each other's probes, so a large table of consecutive keys misses the cache a quarter as often.
#[inline(always)]
pub(crate) fn hash_counted(word: u64) -> u32 {
    const STEP: u32 = 1 << 30 | 4;
    hash_word(word & !3) ^ ((word as u32 & 3) * STEP)
}

/// A 32-bit hash as `hashbrown` wants it, with entropy at both ends.
#[inline(always)]
pub(crate) fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}
