//! Properties by position, for builtins that make or read many objects of one shape.
//!
//! A *model* is an object that is kept for its shape. Making another like it looks nothing up.

use ingot_abi::{Representation, ShapeId};

use crate::array::store;
use crate::class::ORDINARY;
use crate::prelude::*;

impl JsObject {
    /// The key of the property that was added as number `index`, unless the object is a dictionary.
    #[inline]
    pub fn key_at(self, cx: &Context, index: usize) -> Option<PropertyKey> {
        self.shape(cx).key_at(index)
    }

    /// The value of the property at `index`, which is known to be a data property.
    #[inline]
    pub fn value_at(self, cx: &Context, index: usize) -> Value {
        let shape = self.shape(cx);
        assert!(index < shape.count());
        self.read(shape.place(index))
    }

    /// Replaces the value of the property at `index`, which is known to be a writable data property.
    #[inline]
    pub fn set_value_at(self, cx: &mut Context, index: usize, value: Value) {
        let shape = self.shape(cx);
        assert!(index < shape.count());
        self.write(cx, shape.place(index), value);
    }

    /// `Get`, for a key that is probably at `index`.
    #[inline]
    pub fn get_at(self, cx: &mut Context, key: PropertyKey, index: usize) -> JsResult {
        let is_there = self.shape(cx).is_plain() && self.key_at(cx, index) == Some(key);
        if is_there { Ok(self.value_at(cx, index)) } else { self.get(cx, key) }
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

    /// Gives an array or an object of a class with fields, which has no properties yet, those of `model` with
    /// these `values`. The two have the same class and prototype, and `model` has only data properties.
    #[inline]
    pub fn add_like(self, cx: &mut Context, model: Self, values: &[Value]) {
        self.generalize(cx);
        let first_slot = match *values {
            [value] => value,
            _ => store::new(cx, Representation::Tagged, values.len(), store::as_words(values)).into(),
        };
        let (from, to) = (self.shape(cx), model.shape(cx));
        assert!(from.count() == 0 && from.capacity == 1 && !from.is_dictionary() && from.flags == to.flags);
        assert!(from.class == to.class && to.capacity == 1 && to.count() == values.len() && to.tagged == ShapeId::NONE);
        // SAFETY: the shapes differ only in the properties, which the one tagged slot holds or points at.
        unsafe {
            cx.heap.reshape(&self.0, model.shape_id());
            self.store_slot(0, first_slot);
        }
    }
}
