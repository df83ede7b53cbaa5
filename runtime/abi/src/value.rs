//! The 64-bit encoding of JavaScript values.
//!
//! | Bits                    | Meaning                                      |
//! | ----------------------- | -------------------------------------------- |
//! | `0`                     | `Failure`: no value, an exception is pending |
//! | `0000_pppp_pppp_pppp`   | a heap pointer, as is                        |
//! | small, with bit 1 set   | `undefined`, `null`, a boolean or the hole   |
//! | `0002…` to `FFFA…`      | a double, plus [`DOUBLE_OFFSET`]             |
//! | `FFFE_0000_iiii_iiii`   | a small integer (Smi)                        |

use std::fmt;
use std::num::NonZeroU64;

use crate::gc::Gc;
use crate::header::Header;
use crate::layout::HeapLayout;
use crate::shape::Representation;

/// All set in a Smi; at least one is set in any number.
pub const NUMBER_TAG: u64 = 0xFFFE_0000_0000_0000;
/// Added to the bits of a double, which keeps it clear of pointers and Smis.
pub const DOUBLE_OFFSET: u64 = 1 << 49;
/// Set in every immediate that is not a number.
pub const IMMEDIATE_TAG: u64 = 0b10;
/// None of these is set in a heap pointer.
pub const NOT_POINTER_MASK: u64 = NUMBER_TAG | IMMEDIATE_TAG;
/// The bit that tells `undefined` from `null`.
pub const UNDEFINED_BIT: u64 = 0b1000;
/// Above the Smis, and never a value: compiled code packs an integer of 48 bits under this in its own slots.
pub const PACKED_TAG: u64 = 0xFFFF_0000_0000_0000;
/// What a function returns when it throws.
pub const FAILURE: u64 = 0;
/// Raw integers lie in `-INTEGER_LIMIT..INTEGER_LIMIT`, where each is also an exact double.
pub const INTEGER_LIMIT: i64 = 1 << 53;

/// A JavaScript value, the hole, or a pointer to an internal cell.
///
/// `==` compares bits, which is identity for objects and symbols but not equality for strings or numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(NonZeroU64);

/// Proof that an exception is pending in the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thrown;

/// The outcome of anything that may throw. `JsResult<Value>` is one word, and its `Err` is [`FAILURE`].
pub type JsResult<T = Value> = Result<T, Thrown>;

const _: () = assert!(size_of::<JsResult>() == 8);

impl Value {
    pub const NULL: Self = Self::immediate(0);
    pub const UNDEFINED: Self = Self::immediate(UNDEFINED_BIT);
    pub const FALSE: Self = Self::immediate(0b100);
    pub const TRUE: Self = Self::immediate(0b101);
    /// A missing element, an uninitialised binding, or the end of an iteration. Programs never see it.
    pub const HOLE: Self = Self::immediate(0b1_0000);
    pub const NAN: Self = Self::double(f64::NAN);

    const fn immediate(bits: u64) -> Self {
        Self(NonZeroU64::new(bits | IMMEDIATE_TAG).unwrap())
    }

    /// # Safety
    /// `bits` is the encoding of a value, and any cell that it points at is alive.
    #[inline(always)]
    pub const unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: no value is encoded as zero.
        Self(unsafe { NonZeroU64::new_unchecked(bits) })
    }

    #[inline(always)]
    pub const fn bits(self) -> u64 {
        self.0.get()
    }

    #[inline(always)]
    pub const fn boolean(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    #[inline(always)]
    pub const fn smi(value: i32) -> Self {
        // SAFETY: this is the encoding of a Smi.
        unsafe { Self::from_bits(NUMBER_TAG | value as u32 as u64) }
    }

    /// Encodes `value` as a double even if it is an integer. Any NaN becomes the canonical one.
    #[inline(always)]
    pub const fn double(value: f64) -> Self {
        let canonical = if value.is_nan() { f64::NAN } else { value };
        // SAFETY: only NaNs with a payload could wrap around or reach the Smi tag.
        unsafe { Self::from_bits(canonical.to_bits() + DOUBLE_OFFSET) }
    }

    /// Encodes `value` as a Smi if it is one.
    #[inline(always)]
    pub const fn number(value: f64) -> Self {
        let small = value as i32;
        if (small as f64).to_bits() == value.to_bits() { Self::smi(small) } else { Self::double(value) }
    }

    /// Encodes the number nearest to `value`.
    #[inline(always)]
    pub const fn integer(value: i64) -> Self {
        if value as i32 as i64 == value { Self::smi(value as i32) } else { Self::double(value as f64) }
    }

    #[inline(always)]
    pub const fn is_smi(self) -> bool {
        self.bits() >= NUMBER_TAG
    }

    #[inline(always)]
    pub const fn is_number(self) -> bool {
        self.bits() & NUMBER_TAG != 0
    }

    #[inline(always)]
    pub const fn is_pointer(self) -> bool {
        self.bits() & NOT_POINTER_MASK == 0
    }

    #[inline(always)]
    pub const fn is_undefined(self) -> bool {
        self.bits() == Self::UNDEFINED.bits()
    }

    #[inline(always)]
    pub const fn is_null(self) -> bool {
        self.bits() == Self::NULL.bits()
    }

    #[inline(always)]
    pub const fn is_nullish(self) -> bool {
        self.bits() & !UNDEFINED_BIT == Self::NULL.bits()
    }

    #[inline(always)]
    pub const fn is_hole(self) -> bool {
        self.bits() == Self::HOLE.bits()
    }

    #[inline(always)]
    pub const fn as_boolean(self) -> Option<bool> {
        if self.bits() & !1 == Self::FALSE.bits() { Some(self.bits() & 1 == 1) } else { None }
    }

    #[inline(always)]
    pub const fn as_smi(self) -> Option<i32> {
        if self.is_smi() { Some(self.bits() as i32) } else { None }
    }

    #[inline(always)]
    pub const fn as_number(self) -> Option<f64> {
        if self.is_smi() {
            Some(self.bits() as i32 as f64)
        } else if self.is_number() {
            Some(f64::from_bits(self.bits() - DOUBLE_OFFSET))
        } else {
            None
        }
    }

    /// The raw integer that this number is, however it is encoded. `-0` is none.
    #[inline(always)]
    pub const fn as_integer(self) -> Option<i64> {
        if self.is_smi() {
            return Some(self.bits() as i32 as i64);
        }
        let Some(number) = self.as_number() else { return None };
        let integer = number as i64;
        let exact = (integer as f64).to_bits() == number.to_bits();
        if exact && -INTEGER_LIMIT <= integer && integer < INTEGER_LIMIT { Some(integer) } else { None }
    }

    #[inline(always)]
    pub fn as_cell(self) -> Option<Gc<Header>> {
        // SAFETY: a value that is a pointer points at a live cell, which starts with a header.
        self.is_pointer().then(|| unsafe { Gc::from_address(self.bits() as usize) })
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        self.as_cell().is_some_and(|cell| cell.shape().is_object())
    }

    #[inline(always)]
    pub fn is_string(self) -> bool {
        self.as_cell().is_some_and(|cell| cell.shape().is_string())
    }

    #[inline(always)]
    pub fn is_callable(self) -> bool {
        self.as_cell().is_some_and(|cell| cell.has(Header::CALLABLE))
    }
}

impl Representation {
    /// The word that holds `value`, if it fits.
    #[inline(always)]
    pub fn encode(self, value: Value) -> Option<u64> {
        match self {
            Self::Integer => value.as_integer().map(|integer| integer as u64),
            Self::Float => value.as_number().map(f64::to_bits),
            Self::Tagged => Some(value.bits()),
        }
    }

    /// # Safety
    /// `word` holds a value in this representation.
    #[inline(always)]
    pub unsafe fn decode(self, word: u64) -> Value {
        match self {
            Self::Integer => Value::integer(word as i64),
            Self::Float => Value::number(f64::from_bits(word)),
            // SAFETY: a tagged word is a value.
            Self::Tagged => unsafe { Value::from_bits(word) },
        }
    }
}

impl<T: HeapLayout> From<Gc<T>> for Value {
    #[inline(always)]
    fn from(cell: Gc<T>) -> Self {
        // SAFETY: a pointer is encoded as is.
        unsafe { Self::from_bits(cell.address() as u64) }
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self::boolean(value)
    }
}

impl From<i32> for Value {
    #[inline(always)]
    fn from(value: i32) -> Self {
        Self::smi(value)
    }
}

impl From<u32> for Value {
    #[inline(always)]
    fn from(value: u32) -> Self {
        Self::integer(value.into())
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(value: usize) -> Self {
        Self::integer(value as i64)
    }
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self::number(value)
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UNDEFINED => f.write_str("undefined"),
            Self::NULL => f.write_str("null"),
            Self::HOLE => f.write_str("<hole>"),
            Self::TRUE => f.write_str("true"),
            Self::FALSE => f.write_str("false"),
            _ if self.is_smi() => write!(f, "{}", self.bits() as i32),
            _ => match self.as_number() {
                Some(number) => write!(f, "{number:?}"),
                None => write!(f, "<cell {:#x}>", self.bits()),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_round_trip_and_are_never_pointers() {
        for number in [0.0, -0.0, 1.0, -1.5, 2147483648.0, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY] {
            for value in [Value::number(number), Value::double(number)] {
                assert_eq!(value.as_number().map(f64::to_bits), Some(number.to_bits()));
                assert!(!value.is_pointer());
            }
        }
    }

    #[test]
    fn a_nan_payload_cannot_forge_a_pointer_or_a_smi() {
        for bits in [0xFFFE_0000_0000_1000, 0xFFFC_0000_0000_0001, u64::MAX] {
            assert_eq!(Value::number(f64::from_bits(bits)), Value::NAN);
        }
    }

    #[test]
    fn integers_are_recognised_in_either_encoding() {
        assert!(Value::number(7.0).is_smi());
        assert_eq!(Value::double(7.0).as_integer(), Some(7));
        assert_eq!(Value::integer(1 << 40).as_integer(), Some(1 << 40));
        for number in [-0.0, 0.5, f64::NAN, INTEGER_LIMIT as f64, 1e300] {
            assert_eq!(Value::number(number).as_integer(), None);
        }
    }

    #[test]
    fn immediates_are_neither_numbers_nor_pointers() {
        for value in [Value::UNDEFINED, Value::NULL, Value::TRUE, Value::FALSE, Value::HOLE] {
            assert!(!value.is_number() && !value.is_pointer());
            assert_eq!(value.is_nullish(), value == Value::UNDEFINED || value == Value::NULL);
            assert_eq!(value.as_boolean().is_some(), value == Value::TRUE || value == Value::FALSE);
        }
    }

    #[test]
    fn a_thrown_result_is_the_failure_word() {
        // SAFETY: both types are one word, and every word is a `u64`.
        assert_eq!(unsafe { std::mem::transmute::<JsResult, u64>(Err(Thrown)) }, FAILURE);
    }
}
