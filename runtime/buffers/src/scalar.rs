//! Converting between values and the bits of elements. The bits are in the low bytes of a `u64`.

use ingot_core::abi::shape::ScalarKind;
use ingot_core::half::{from_half, to_half};
use ingot_core::prelude::*;
use ingot_core::typed_array::{load, store};
use smallvec::SmallVec;

pub fn is_bigint(kind: ScalarKind) -> bool {
    matches!(kind, ScalarKind::BigInt64 | ScalarKind::BigUint64)
}

pub fn is_float(kind: ScalarKind) -> bool {
    matches!(kind, ScalarKind::Float16 | ScalarKind::Float32 | ScalarKind::Float64)
}

/// ECMA-262 `sec-numerictorawbytes`, after `ToBigInt` or `ToNumber`.
#[inline]
pub fn encode(cx: &mut Context, kind: ScalarKind, value: Value) -> JsResult<u64> {
    Ok(if is_bigint(kind) { value.to_bigint(cx)?.to_u64_wrapping() } else { encode_number(kind, value.to_number(cx)?) })
}

/// `kind` is not one of BigInts.
#[inline]
pub fn encode_number(kind: ScalarKind, number: f64) -> u64 {
    let mut bits = 0u64;
    // SAFETY: no element is larger than `bits`.
    if unsafe { store(kind, (&raw mut bits).cast(), number) } { bits } else { to_half(number).into() }
}

/// ECMA-262 `sec-rawbytestonumeric`
#[inline]
pub fn decode(cx: &mut Context, kind: ScalarKind, bits: u64) -> Value {
    match kind {
        ScalarKind::BigInt64 => JsBigInt::from_i128(cx, (bits as i64).into()).into(),
        ScalarKind::BigUint64 => JsBigInt::from_i128(cx, bits.into()).into(),
        _ => number_value(kind, bits),
    }
}

/// `kind` is not one of BigInts.
#[inline]
pub fn decode_number(kind: ScalarKind, bits: u64) -> f64 {
    number_value(kind, bits).as_number().expect("the element is a number")
}

#[inline(always)]
fn number_value(kind: ScalarKind, bits: u64) -> Value {
    // SAFETY: no element is larger than `bits`.
    unsafe { load(kind, (&raw const bits).cast()) }.unwrap_or_else(|| from_half(bits as u16).into())
}

/// Whether converting an element from one kind to the other leaves its bits as they are.
pub fn keeps_bits(from: ScalarKind, to: ScalarKind) -> bool {
    let wraps = !is_float(from) && !is_float(to) && from.size() == to.size();
    from == to || wraps && (from, to) != (ScalarKind::Int8, ScalarKind::Uint8Clamped)
}

/// Sorts elements as `%TypedArray%.prototype.sort` does without a comparator: -0 before 0, and NaN last.
pub fn sort(kind: ScalarKind, bytes: &mut [u8]) {
    match kind.size() {
        1 => sort_words::<1>(kind, bytes),
        2 => sort_words::<2>(kind, bytes),
        4 => sort_words::<4>(kind, bytes),
        _ => sort_words::<8>(kind, bytes),
    }
}

/// Turns each element into an unsigned key that has its order, sorts the keys, and turns them back.
fn sort_words<const N: usize>(kind: ScalarKind, bytes: &mut [u8]) {
    let sign = 1 << (8 * N - 1);
    let all = sign | (sign - 1);
    let signed = matches!(kind, ScalarKind::Int8 | ScalarKind::Int16 | ScalarKind::Int32 | ScalarKind::BigInt64);
    let (flip, lowest) =
        (if signed { sign } else { 0 }, is_float(kind).then(|| encode_number(kind, f64::NEG_INFINITY)));
    let elements = bytes.as_chunks_mut::<N>().0;
    let key = |element: &[u8; N]| {
        let mut word = [0; 8];
        word[..N].copy_from_slice(element);
        let bits = u64::from_le_bytes(word);
        match lowest {
            // Beyond negative infinity lie the NaNs with a sign, which they lose here.
            Some(lowest) if bits & sign == 0 || bits > lowest => bits | sign,
            Some(_) => bits ^ all,
            None => bits ^ flip,
        }
    };
    let mut keys: SmallVec<[u64; 32]> = elements.iter().map(key).collect();
    keys.sort_unstable();
    for (element, key) in elements.iter_mut().zip(keys) {
        let change = if lowest.is_none() {
            flip
        } else if key & sign == 0 {
            all
        } else {
            sign
        };
        element.copy_from_slice(&(key ^ change).to_le_bytes()[..N]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_sort_with_negative_zero_first_and_any_nan_last() {
        for kind in [ScalarKind::Float16, ScalarKind::Float32, ScalarKind::Float64] {
            let numbers = [-f64::NAN, 0.0, f64::INFINITY, -1.5, -0.0, f64::NEG_INFINITY, 2.0];
            let encode = |number| encode_number(kind, number).to_le_bytes()[..kind.size()].to_vec();
            let mut bytes = numbers.map(encode).concat();
            sort(kind, &mut bytes);
            let decode =
                |bytes: &[u8]| decode_number(kind, bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
            let sorted = format!("{:?}", bytes.chunks(kind.size()).map(decode).collect::<Vec<_>>());
            assert_eq!(sorted, "[-inf, -1.5, -0.0, 0.0, 2.0, inf, NaN]");
        }
    }
}
