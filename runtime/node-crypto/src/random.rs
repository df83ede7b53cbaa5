//! `ingot:random`: bytes from the operating system's generator.

use std::cell::RefCell;

use ingot_core::prelude::*;
use ingot_node_buffer::Bytes;

use crate::method;

/// Small requests take bytes from a reserve of this size, which saves system calls.
const RESERVE: usize = 2048;

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("fill", |_, _, args| {
        Bytes::of(args.get(0)).inspect(|bytes| bytes.with(fill));
        Ok(args.get(0))
    }),
    method("uuid", |cx, _, _| {
        let mut bytes = [0; 16];
        fill(&mut bytes);
        (bytes[6], bytes[8]) = (bytes[6] & 0x0F | 0x40, bytes[8] & 0x3F | 0x80);
        let mut digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        let text = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx".map(|mark| if mark == b'x' { digits.next().unwrap_or(mark) } else { mark });
        Ok(JsString::from_latin1(cx, &text).into())
    }),
]);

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
