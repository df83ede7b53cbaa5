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
#[inline]
pub unsafe fn call_raw(op: RuntimeOp, words: &[u64]) -> JsResult {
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

/// Calls an operation whose parameters are all values. A final `Values` takes the rest of `values`.
#[inline]
pub fn call(op: RuntimeOp, values: &[Value]) -> JsResult {
    let row = op.row();
    let fixed = row.parameters.strip_suffix(&[Type::Values]).unwrap_or(row.parameters);
    let (first, rest) = values.split_at(fixed.len());
    assert!(row.result == Type::Value && fixed.iter().all(|&ty| ty == Type::Value), "{} takes raw words", row.name);
    let mut words = [0; MAX_WORDS];
    words.iter_mut().zip(first).for_each(|(word, value)| *word = value.bits());
    let mut count = first.len();
    if fixed.len() < row.parameters.len() {
        words[count..count + 2].copy_from_slice(&[rest.len() as u64, rest.as_ptr() as u64]);
        count += 2;
    }
    // SAFETY: there is a word for each value, and a count and a pointer for the rest.
    unsafe { call_raw(op, &words[..count]) }
}
