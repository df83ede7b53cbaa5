//! Arrays and their dense elements.
//!
//! A *plain* array has one of the three reserved shapes, which gives the representation of its
//! elements. Any other array has tagged elements, or is sparse and keeps them as an ordinary object does.

mod bulk;
mod exotic;
pub(crate) mod store;
#[cfg(test)]
mod tests;

use std::cell::Cell;

use ingot_abi::Representation::{self, Float, Integer, Tagged};
use ingot_abi::ShapeId;
use ingot_abi::cells::{Array, Elements, Store};
use ingot_abi::mutator::write_barrier;

pub use self::exotic::PLAIN_ARRAYS;
use crate::prelude::*;

pub(crate) static CLASS: Class = Class::new("Array").exotic(&exotic::ArrayExotic).with_layout::<Array>();

/// The most elements in a store.
pub const MAX_DENSE_LENGTH: usize = 1 << 28;
/// Up to this length, an array that is told its length gets a store for all of it.
const MAX_PREALLOCATED: usize = 1 << 25;

/// The representation of the elements, if `shape` is that of plain arrays.
#[inline(always)]
pub(crate) fn plain_kind(shape: ShapeId) -> Option<Representation> {
    Representation::ALL.get(shape.0.wrapping_sub(ShapeId::FIRST_OBJECT.0) as usize).copied()
}

/// The narrowest representation that holds `value`.
#[inline(always)]
pub fn kind_of(value: Value) -> Representation {
    match value.as_integer() {
        Some(_) => Integer,
        None if value.is_number() => Float,
        None => Tagged,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct JsArray(pub(crate) Gc<Array>);

impl JsArray {
    /// `[]`.
    #[inline]
    pub fn new(cx: &mut Context) -> Self {
        Self::with_capacity(cx, Integer, 0)
    }

    #[inline]
    pub fn with_capacity(cx: &mut Context, kind: Representation, capacity: usize) -> Self {
        let store = store::new(cx, kind, capacity, &[]);
        Self::on_store(cx, ShapeId::array(kind), store, 0)
    }

    /// `ArrayCreate`: nothing but holes.
    pub fn with_length(cx: &mut Context, length: u64) -> JsResult<Self> {
        let Ok(length) = u32::try_from(length) else { return cx.range_error("Invalid array length") };
        let array =
            Self::with_capacity(cx, Integer, Some(length as usize).filter(|&n| n <= MAX_PREALLOCATED).unwrap_or(0));
        array.0.set_length(length);
        Ok(array)
    }

    /// An empty array with any prototype.
    pub fn with_prototype(cx: &mut Context, prototype: Option<JsObject>) -> Self {
        let shape = cx.root_shape(&CLASS, prototype, 1);
        Self::on_store(cx, shape, store::empty().upcast(), 0)
    }

    /// `CreateArrayFromList`, in the narrowest representation. A value may be the hole.
    pub fn from_values(cx: &mut Context, values: &[Value]) -> Self {
        Self::from_values_as(cx, Integer, values)
    }

    /// An array whose elements have the representation `kind`, or a wider one if they must.
    #[inline(always)]
    pub fn from_values_as(cx: &mut Context, mut kind: Representation, values: &[Value]) -> Self {
        for &value in values {
            if kind == Tagged {
                break;
            }
            kind = kind.max(kind_of(value));
        }
        let store = store::new(cx, kind, values.len(), if kind == Tagged { store::as_words(values) } else { &[] });
        if kind != Tagged {
            store::words(store).iter().zip(values).for_each(|(word, &value)| word.set(kind.encode(value).unwrap_or(0)));
        }
        Self::on_store(cx, ShapeId::array(kind), store, values.len())
    }

    /// An array with tagged elements, which takes over the store of `values`. That list has never shrunk.
    #[inline]
    pub fn from_list(cx: &mut Context, values: List) -> Self {
        Self::from_list_as(cx, ShapeId::array(Tagged), values)
    }

    #[inline(always)]
    pub(crate) fn from_list_as(cx: &mut Context, shape: ShapeId, values: List) -> Self {
        let length = values.len();
        Self::on_store(cx, shape, values.into_store().upcast(), length)
    }

    /// `[first, second]`, with tagged elements.
    #[inline]
    pub fn pair(cx: &mut Context, first: Value, second: Value) -> Self {
        Self::from_values_as(cx, Tagged, &[first, second])
    }

    pub(crate) fn copy_of(cx: &mut Context, values: Gc<Elements>) -> Self {
        let store = store::new(cx, Tagged, values.capacity(), store::words(values.upcast()));
        Self::on_store(cx, ShapeId::array(Tagged), store, values.capacity())
    }

    #[inline(always)]
    fn on_store(cx: &mut Context, shape: ShapeId, store: Gc<Store>, length: usize) -> Self {
        // SAFETY: callers pass the shape of an array without properties, and the store is set at once.
        let array = unsafe { cx.allocate::<Array>(shape, 0, 0) };
        array.store.set(store);
        array.set_length(length as u32);
        array.set_filled(length as u32);
        Self(array)
    }

    #[inline(always)]
    pub fn from_object(object: JsObject) -> Option<Self> {
        // SAFETY: the objects of the class have its layout.
        (plain_kind(object.shape_id()).is_some() || object.class() == &CLASS).then(|| Self(unsafe { object.0.cast() }))
    }

    /// The array, if it is plain: extensible, with the intrinsic prototype and nothing but dense elements.
    #[inline(always)]
    pub fn plain(value: Value) -> Option<Self> {
        // SAFETY: the shapes of plain arrays.
        unsafe { crate::convert::cell_if(value, |shape| plain_kind(shape).is_some()) }.map(Self)
    }

    /// The array, if it is plain and [`PLAIN_ARRAYS`] holds, so that a hole reads as `undefined`.
    #[inline(always)]
    pub fn pristine(cx: &mut Context, value: Value) -> Option<Self> {
        Self::plain(value).filter(|_| PLAIN_ARRAYS.holds(cx))
    }

    #[inline(always)]
    pub fn object(self) -> JsObject {
        JsObject(self.0.upcast())
    }

    #[inline(always)]
    pub fn is_plain(self) -> bool {
        plain_kind(self.0.shape()).is_some()
    }

    #[inline(always)]
    pub fn kind(self) -> Representation {
        plain_kind(self.0.shape()).unwrap_or(Tagged)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.length() as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// No dense element is at or past this index.
    #[inline(always)]
    pub fn filled(self) -> usize {
        self.0.filled() as usize
    }

    #[inline(always)]
    fn capacity(self) -> usize {
        self.0.store().capacity()
    }

    /// All the items of the store.
    #[inline(always)]
    fn words<'a>(self) -> &'a [Cell<u64>] {
        store::words(self.0.store())
    }

    /// The dense element at `index`.
    #[inline(always)]
    pub fn get(self, index: usize) -> Option<Value> {
        // SAFETY: the first `filled` items exist, and have the array's representation.
        let value =
            (index < self.filled()).then(|| unsafe { self.kind().decode(self.words().get_unchecked(index).get()) });
        value.filter(|value| !value.is_hole())
    }

    /// The first `filled` elements, holes included. The array must not change meanwhile.
    #[inline]
    pub fn values(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        let kind = self.kind();
        // SAFETY: the first `filled` items have the array's representation.
        self.words()[..self.filled()].iter().map(move |word| unsafe { kind.decode(word.get()) })
    }

    /// Stores an item within the capacity, if it fits the representation.
    #[inline(always)]
    fn try_store(self, index: usize, value: Value) -> bool {
        let (kind, item) = (self.kind(), &self.words()[index]);
        let Some(word) = kind.encode(value) else { return false };
        item.set(word);
        if kind == Tagged {
            write_barrier(&self.0.store(), item.as_ptr(), value);
        }
        true
    }

    /// Overwrites a dense element of a plain array. False if there is none at `index`.
    #[inline(always)]
    pub fn replace(self, index: usize, value: Value) -> bool {
        let exists =
            index < self.filled() && (self.kind() != Tagged || self.words()[index].get() != Value::HOLE.bits());
        if exists && !self.try_store(index, value) {
            self.widen(kind_of(value));
            self.try_store(index, value);
        }
        exists
    }

    /// `CreateDataProperty` at the end of an array whose `length` is writable, or a hole there.
    #[inline(always)]
    pub fn push(self, cx: &mut Context, value: Value) -> JsResult<()> {
        if self.is_plain() && self.try_append(self.len(), value) { Ok(()) } else { self.push_slowly(cx, value) }
    }

    /// As `push`, for a new array that is to get about `count` elements like `value`.
    #[inline(always)]
    pub fn push_expecting(self, cx: &mut Context, value: Value, count: usize) -> JsResult<()> {
        if self.capacity() == 0 && self.is_plain() {
            self.prepare_for(cx, value, count);
        }
        self.push(cx, value)
    }

    #[inline(never)]
    fn prepare_for(self, cx: &mut Context, value: Value, count: usize) {
        let kind = self.kind().max(kind_of(value));
        let store = store::new(cx, kind, count.min(MAX_DENSE_LENGTH), &[]);
        self.0.set_store(store);
        // SAFETY: the array has no elements, and the store is of this kind.
        unsafe { self.0.set_shape(ShapeId::array(kind)) };
    }

    /// Adds an element to a plain array, if it comes right after the dense ones and the store can take it as it is.
    #[inline(always)]
    pub fn try_append(self, index: usize, value: Value) -> bool {
        let stored = index == self.filled() && index < self.capacity() && self.try_store(index, value);
        if stored {
            self.0.set_filled(index as u32 + 1);
            self.0.set_length(self.0.length().max(index as u32 + 1));
        }
        stored
    }

    #[inline(never)]
    fn push_slowly(self, cx: &mut Context, value: Value) -> JsResult<()> {
        match u32::try_from(self.len() + 1) {
            Err(_) => cx.range_error("Invalid array length"),
            Ok(length) if value.is_hole() => {
                self.0.set_length(length);
                Ok(())
            }
            Ok(_) if self.is_plain() && self.store_dense(cx, self.len(), value) => Ok(()),
            Ok(_) => self.object().create_data_property_or_throw(cx, PropertyKey::index(self.len() as u64), value),
        }
    }

    /// Creates or replaces a dense element without any check, and extends the length over it. False if that
    /// would leave too many holes.
    pub fn store_dense(self, cx: &mut Context, index: usize, value: Value) -> bool {
        let announced = index < self.len() && self.len() <= MAX_PREALLOCATED;
        if index >= self.capacity() && (index >= MAX_DENSE_LENGTH || !(announced || index <= self.filled() + 1024)) {
            return false;
        }
        self.widen(if index > self.filled() { Tagged } else { kind_of(value) });
        self.reserve(cx, if announced && index >= self.capacity() { self.len() } else { index + 1 });
        self.try_store(index, value);
        self.0.set_filled(self.0.filled().max(index as u32 + 1));
        self.0.set_length(self.0.length().max(index as u32 + 1));
        true
    }

    /// Makes room for `needed` elements, at most [`MAX_DENSE_LENGTH`].
    #[inline]
    pub fn reserve(self, cx: &mut Context, needed: usize) {
        if needed > self.capacity() {
            let usual = if self.filled() < 1 << 16 { self.filled() * 2 } else { self.filled() * 3 / 2 };
            self.reallocate(cx, needed.max(usual.clamp(4, MAX_DENSE_LENGTH)));
        }
    }

    #[inline(never)]
    fn reallocate(self, cx: &mut Context, capacity: usize) {
        self.0.set_store(store::new(cx, self.kind(), capacity, &self.words()[..self.filled()]));
    }

    /// Gives a plain array elements at least as wide as `kind`.
    #[inline(always)]
    pub fn widen(self, kind: Representation) {
        if kind > self.kind() {
            self.convert(kind);
        }
    }

    /// Changes the representation of a plain array's elements in place, if they all fit.
    #[inline(never)]
    pub fn convert(self, kind: Representation) {
        let narrows = kind < self.kind();
        if !self.is_plain()
            || kind == self.kind()
            || (narrows && self.values().any(|value| kind.encode(value).is_none()))
        {
            return;
        }
        if self.filled() > 0 {
            self.words().iter().zip(self.values()).for_each(|(word, value)| word.set(kind.encode(value).unwrap_or(0)));
        }
        let heap = Context::current().heap;
        // SAFETY: the items were converted without allocating. Those that become tagged are numbers and holes.
        unsafe {
            if self.capacity() > 0 && kind == Tagged {
                store::fill_holes(&self.words()[self.filled()..]);
                heap.reshape(&self.0.store(), ShapeId::ELEMENTS);
            } else if self.capacity() > 0 && self.kind() == Tagged {
                // The collector may have remembered items of the tagged store, and would trace them.
                let _hold = heap.no_collection();
                let raw = store::new(Context::current(), kind, self.capacity(), &self.words()[..self.filled()]);
                store::fill_holes(self.words());
                self.0.set_store(raw);
            }
            self.0.set_shape(ShapeId::array(kind));
        }
    }

    /// Sets the length of an array whose elements past it are dense and configurable.
    #[inline]
    pub fn set_dense_length(self, cx: &mut Context, length: u32) {
        self.0.set_length(length);
        if length < self.0.filled() {
            if self.kind() == Tagged {
                store::fill_holes(&self.words()[length as usize..self.filled()]);
            }
            self.0.set_filled(length);
            if self.capacity() > 4 * length as usize + (1 << 16) {
                self.reallocate(cx, 2 * length as usize);
            }
        }
    }
}

impl From<JsArray> for JsObject {
    #[inline(always)]
    fn from(array: JsArray) -> Self {
        array.object()
    }
}

impl From<JsArray> for Value {
    #[inline(always)]
    fn from(array: JsArray) -> Self {
        array.0.into()
    }
}
