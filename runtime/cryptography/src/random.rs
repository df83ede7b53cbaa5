//! Bytes from the operating system's generator.

use std::cell::RefCell;

/// Small requests take bytes from a reserve of this size, which saves system calls.
const RESERVE: usize = 2048;

pub fn fill(target: &mut [u8]) {
    thread_local! {
        static UNUSED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    }
    let ask_system = |target: &mut [u8]| getrandom::fill(target).expect("the system has a generator of random bytes");
    if target.len() > RESERVE / 8 {
        return ask_system(target);
    }
    UNUSED.with_borrow_mut(|unused| {
        if unused.len() < target.len() {
            unused.resize(RESERVE, 0);
            ask_system(unused);
        }
        let rest = unused.len() - target.len();
        target.copy_from_slice(&unused[rest..]);
        unused[rest..].fill(0);
        unused.truncate(rest);
    });
}
