//! The elements of typed arrays, as far as the fast paths of the operations need them.

use ingot_abi::cells::TypedArray;
use ingot_abi::shape::ScalarKind;
use ingot_abi::{Gc, ShapeId, Value};

use crate::number;

/// The element type, if `shape` is one of the reserved ones.
#[inline(always)]
pub fn kind_of(shape: ShapeId) -> Option<ScalarKind> {
    let plain = ScalarKind::ALL.get(shape.0.wrapping_sub(ShapeId::typed_array(ScalarKind::Int8).0) as usize);
    plain.copied().or((shape == ShapeId::BUFFER).then_some(ScalarKind::Uint8))
}

/// A typed array that has a reserved shape.
#[derive(Clone, Copy)]
pub struct Fixed(Gc<TypedArray>, ScalarKind);

impl Fixed {
    #[inline(always)]
    pub fn of(value: Value) -> Option<Self> {
        let cell = value.as_cell()?;
        // SAFETY: the shapes of typed arrays.
        kind_of(cell.shape()).map(|kind| Self(unsafe { cell.cast() }, kind))
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.0.length() & self.0.buffer().attached_mask()
    }

    #[inline(always)]
    fn element(self, index: usize) -> Option<*mut u8> {
        (index < self.len()).then(|| self.0.data().wrapping_add(index * self.1.size()))
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        // SAFETY: the element is in bounds, and nothing can free the buffer before it is read.
        unsafe { load(self.1, self.element(index)?) }
    }

    #[inline(always)]
    pub fn set(self, index: usize, value: f64) -> bool {
        // SAFETY: the element is in bounds, and nothing can free the buffer before it is written.
        self.element(index).is_some_and(|element| unsafe { store(self.1, element, value) })
    }
}

/// Reads an element, unless it is a BigInt or a half-precision number.
///
/// # Safety
/// An element of this kind can be read at `place`, which need not be aligned.
#[inline(always)]
pub unsafe fn load(kind: ScalarKind, place: *const u8) -> Option<Value> {
    // SAFETY: the caller vouches for the place.
    Some(unsafe {
        match kind {
            ScalarKind::Int8 => Value::smi(place.cast::<i8>().read().into()),
            ScalarKind::Uint8 | ScalarKind::Uint8Clamped => Value::smi(place.read().into()),
            ScalarKind::Int16 => Value::smi(place.cast::<i16>().read_unaligned().into()),
            ScalarKind::Uint16 => Value::smi(place.cast::<u16>().read_unaligned().into()),
            ScalarKind::Int32 => Value::smi(place.cast::<i32>().read_unaligned()),
            ScalarKind::Uint32 => place.cast::<u32>().read_unaligned().into(),
            ScalarKind::Float32 => Value::number(place.cast::<f32>().read_unaligned().into()),
            ScalarKind::Float64 => Value::number(place.cast::<f64>().read_unaligned()),
            ScalarKind::Float16 | ScalarKind::BigInt64 | ScalarKind::BigUint64 => return None,
        }
    })
}

/// Writes an element, unless it is a BigInt or a half-precision number.
///
/// # Safety
/// An element of this kind can be written at `place`, which need not be aligned.
#[inline(always)]
pub unsafe fn store(kind: ScalarKind, place: *mut u8, value: f64) -> bool {
    // SAFETY: the caller vouches for the place.
    unsafe {
        match kind {
            ScalarKind::Int8 | ScalarKind::Uint8 => place.write(number::to_int32(value) as u8),
            ScalarKind::Uint8Clamped => place.write(value.round_ties_even() as u8),
            ScalarKind::Int16 | ScalarKind::Uint16 => {
                place.cast::<u16>().write_unaligned(number::to_int32(value) as u16)
            }
            ScalarKind::Int32 | ScalarKind::Uint32 => place.cast::<i32>().write_unaligned(number::to_int32(value)),
            ScalarKind::Float32 => place.cast::<f32>().write_unaligned(value as f32),
            ScalarKind::Float64 => place.cast::<f64>().write_unaligned(value),
            ScalarKind::Float16 | ScalarKind::BigInt64 | ScalarKind::BigUint64 => return false,
        }
    }
    true
}
