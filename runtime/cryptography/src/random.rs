//! Random bytes: the stream of ChaCha20 under a key from the operating system's generator, which is several times slower.

use std::cell::RefCell;

use chacha20::ChaCha20;
use chacha20::cipher::{KeyIvInit, StreamCipher};

/// Small requests take bytes from a reserve of this size, which saves system calls.
const RESERVE: usize = 2048;

pub fn fill(target: &mut [u8]) {
    thread_local! {
        static UNUSED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    if target.len() > RESERVE / 8 {
        return generate(target);
    }
    UNUSED.with_borrow_mut(|unused| {
        if unused.len() < target.len() {
            unused.resize(RESERVE, 0);
            generate(unused);
        }
        let rest = unused.len() - target.len();
        target.copy_from_slice(&unused[rest..]);
        unused[rest..].fill(0);
        unused.truncate(rest);
    });
}

/// Each key is used once, and forgotten.
fn generate(target: &mut [u8]) {
    const BYTES_PER_KEY: usize = 1 << 20;
    for part in target.chunks_mut(BYTES_PER_KEY) {
        let mut key = [0; 32];
        getrandom::fill(&mut key).expect("the system has a generator of random bytes");
        part.fill(0);
        ChaCha20::new(&key.into(), &[0; 12].into()).apply_keystream(part);
    }
}
