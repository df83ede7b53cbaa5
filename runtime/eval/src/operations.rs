//! Calls any runtime operation through its row of the table.

use ingot_abi::operations::{RuntimeOp, Type};
use ingot_core::prelude::*;

/// The most machine words that an operation takes.
const MAX_WORDS: usize = 7;

macro_rules! addresses {
    ($($(#[$meta:meta])* $name:ident($($parameter:ident: $ty:ident),*) -> $result:ident [$($effect:ident),*];)*) => {
        /// The exported wrapper of each operation, under a type that stands for all of them.
        static WRAPPERS: &[unsafe extern "C" fn()] = &[$({
            unsafe extern "C" {
                #[link_name = concat!("ingot_", stringify!($name))]
                fn wrapper();
            }
            wrapper
        }),*];
    };
}
ingot_abi::with_runtime_operations!(addresses);

/// Calls an operation that returns a value, with each argument as a machine word.
///
/// # Safety
/// The words suit the operation's parameters, none of which is a `Float`.
#[inline(always)]
unsafe fn call_raw(op: RuntimeOp, words: &[u64]) -> JsResult {
    macro_rules! by_count {
        ($([$($word:ident),*])*) => {
            match *words {
                $([$($word),*] => {
                    // SAFETY: this is the wrapper's true type, and the caller vouches for the words.
                    unsafe { std::mem::transmute::<unsafe extern "C" fn(), unsafe extern "C" fn($($word: u64),*) -> JsResult>(WRAPPERS[op as usize])($($word),*) }
                })*
                _ => unreachable!("no operation takes more than {MAX_WORDS} words"),
            }
        };
    }
    by_count!([] [a] [a, b] [a, b, c] [a, b, c, d] [a, b, c, d, e] [a, b, c, d, e, f] [a, b, c, d, e, f, g])
}

/// An operation whose parameters are all values. A final `Values` takes the rest of the arguments.
#[derive(Clone, Copy)]
pub struct Operation {
    op: RuntimeOp,
    fixed: u8,
    takes_rest: bool,
}

impl Operation {
    /// Checks that `count` values suit `op`.
    pub fn new(op: RuntimeOp, count: usize) -> Self {
        let row = op.row();
        let fixed = row.parameters.strip_suffix(&[Type::Values]).unwrap_or(row.parameters);
        let takes_rest = fixed.len() < row.parameters.len();
        assert!(row.result == Type::Value && fixed.iter().all(|&ty| ty == Type::Value), "{} takes raw words", row.name);
        assert!(count == fixed.len() || (takes_rest && count > fixed.len()), "{} takes other arguments", row.name);
        Self { op, fixed: fixed.len() as u8, takes_rest }
    }

    #[inline(never)]
    pub fn call(self, values: &[Value]) -> JsResult {
        let (first, rest) = values.split_at(self.fixed.into());
        let mut gathered = [0; MAX_WORDS];
        let words = if self.takes_rest {
            gathered.iter_mut().zip(first).for_each(|(word, value)| *word = value.bits());
            gathered[first.len()..][..2].copy_from_slice(&[rest.len() as u64, rest.as_ptr() as u64]);
            &gathered[..first.len() + 2]
        } else {
            // SAFETY: a value is one word.
            unsafe { &*(std::ptr::from_ref(first) as *const [u64]) }
        };
        // SAFETY: there is a word for each value, and a count and a pointer for the rest.
        unsafe { call_raw(self.op, words) }
    }
}
