//! Properties by position, for builtins that make or read many objects of one shape.
//!
//! A *model* is an object that is kept for its shape. Making another like it looks nothing up.

use ingot_abi::{Representation, ShapeId};

use crate::array::store;
use crate::class::ORDINARY;
use crate::prelude::*;

impl JsObject {
    /// Whether it has no class but that of literals and instances.
    #[inline]
    pub fn is_ordinary(self) -> bool {
        self.class() == &ORDINARY
    }

    /// The value of the property at `index`, which is known to be a data property.
    #[inline(always)]
    pub fn value_at(self, cx: &Context, index: usize) -> Value {
        let shape = self.shape(cx);
        assert!(index < shape.count());
        self.read(shape.place(index))
    }

    /// A new object with the shape of `model`, if that is a plain object whose inline slots can take `values`.
    #[inline]
    pub fn like(cx: &mut Context, model: Self, values: &[Value]) -> Option<Self> {
        let shape = model.shape(cx);
        let capacity = shape.capacity;
        let fits = |(index, &value)| shape.representation(index).encode(value).is_some() && !shape.is_constant(index);
        let is_suitable = shape.is_plain() && shape.class == &ORDINARY && shape.is_extensible();
        if !(is_suitable && values.len() == shape.count() && values.len() <= capacity as usize) {
            return None;
        }
        values.iter().enumerate().all(fits).then(|| {
            // SAFETY: the shape has this capacity, and each of its slots is filled with a value that fits.
            unsafe {
                let object = cx.allocate_slots(model.shape_id(), capacity);
                let shape = object.shape(cx);
                for (index, &value) in values.iter().enumerate() {
                    object.slot(index as u32).set(shape.representation(index).encode(value).unwrap_unchecked());
                }
                object
            }
        })
    }

    /// An object of the same shape that keeps nothing alive, if [`JsObject::like`] can then stand in for
    /// [`JsObject::from_properties`], which has made this one of `keys`.
    pub fn to_model(self, cx: &mut Context, keys: &[PropertyKey]) -> Option<Self> {
        let shape = self.shape(cx);
        let has_constants = (0..shape.count()).any(|index| shape.is_constant(index));
        if !shape.is_plain() || has_constants || (shape.tagged == ShapeId::NONE && cx.has_static_shape(keys)) {
            return None;
        }
        let zeroes: List = std::iter::repeat_n(Value::smi(0), shape.count()).collect();
        Self::like(cx, self, &zeroes)
    }

    /// The keys, if they are all the own keys and those of ordinary data properties. While it returns the same slice,
    /// [`JsObject::value_at`] has their values.
    #[inline]
    pub fn listed_keys<'a>(self, cx: &mut Context) -> Option<&'a [PropertyKey]> {
        let words = store::words(self.plain_keys(cx)?.upcast());
        // SAFETY: the store has keys and never changes, and a pointer into it pins it.
        Some(unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) })
    }
}

impl JsArray {
    /// An array of `elements` with the shape of `model`, an array whose several named data properties take `values`.
    #[inline(always)]
    pub fn like<const N: usize>(cx: &mut Context, model: Self, elements: List, values: [Value; N]) -> Self {
        let shape = model.object().shape(cx);
        assert!(N > 1 && shape.count() == N && shape.capacity == 1 && shape.tagged == ShapeId::NONE);
        let named = store::new(cx, Representation::Tagged, N, store::as_words(&values));
        let array = Self::from_list_as(cx, model.object().shape_id(), elements);
        // SAFETY: the one slot of such a shape points at the properties, and nothing has collected since it was made.
        unsafe { array.object().slot(0).set(Value::from(named).bits()) };
        array
    }
}
