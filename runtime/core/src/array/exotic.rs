//! The internal methods of arrays, and the moves between dense and sparse elements.

use ingot_abi::Representation;

use super::{JsArray, store};
use crate::intrinsics::{ARRAY_PROTOTYPE, STRING_PROTOTYPE, TYPED_ARRAY_PROTOTYPE};
use crate::iteration::{ARRAY_ITERATOR_PROTOTYPE, STRING_ITERATOR_PROTOTYPE};
use crate::object::indexed::{self, Indexed};
use crate::object::ordinary;
use crate::prelude::*;
use crate::shape::ShapeFlags;
use crate::{cache, key};

/// What [`AssumptionKind::PlainArrays`](ingot_abi::program::AssumptionKind::PlainArrays) says.
pub static PLAIN_ARRAYS: Invariant = Invariant::new(|cx| {
    let prototype = ARRAY_PROTOTYPE.get(cx);
    let constructor = cache::rely_on_original(cx, prototype, key!("constructor")).and_then(Value::as_object);
    let iterates = |cx: &mut Context, holder: &'static Intrinsic| {
        holder.is_original(cx, key!(Symbol.iterator)) || holder.lacks(cx, key!(Symbol.iterator))
    };
    let steps = |cx: &mut Context, iterator: &'static Intrinsic| {
        iterator.is_original(cx, key!("next")) && iterator.lacks(cx, key!("return"))
    };
    cache::lacks_integer_keys(cx, &ARRAY_PROTOTYPE)
        && cache::lacks_integer_keys(cx, &STRING_PROTOTYPE)
        && crate::intrinsics::OBJECT_PROTOTYPE.lacks(cx, key!(Symbol.iterator))
        && cx.typed_arrays_share_iteration()
        && constructor.is_some_and(|array| cache::rely_on_original(cx, array, key!(Symbol.species)).is_some())
        && ARRAY_PROTOTYPE.lacks(cx, key!(Symbol.isConcatSpreadable))
        && ARRAY_PROTOTYPE.is_original(cx, key!(Symbol.iterator))
        && STRING_PROTOTYPE.is_original(cx, key!(Symbol.iterator))
        && iterates(cx, &TYPED_ARRAY_PROTOTYPE)
        && steps(cx, &ARRAY_ITERATOR_PROTOTYPE)
        && steps(cx, &STRING_ITERATOR_PROTOTYPE)
});

pub(super) struct ArrayExotic;

fn array_of(object: JsObject) -> JsArray {
    JsArray::from_object(object).expect("the object is an array")
}

impl JsArray {
    fn has_flag(self, cx: &Context, flag: ShapeFlags) -> bool {
        self.object().shape(cx).flags.contains(flag)
    }

    fn dense_attributes(self, cx: &Context) -> Attributes {
        let mut attributes = Attributes::DEFAULT;
        attributes.set(Attributes::WRITABLE, !self.has_flag(cx, ShapeFlags::READ_ONLY_ELEMENTS));
        attributes.set(Attributes::CONFIGURABLE, !self.has_flag(cx, ShapeFlags::PERMANENT_ELEMENTS));
        attributes
    }

    fn element(self, cx: &mut Context, index: u32) -> Option<Property> {
        match self.get(index as usize) {
            Some(value) => Some(Property::data(value, self.dense_attributes(cx))),
            None => indexed::of(cx, self.object())?.get(index),
        }
    }

    fn length_property(self, cx: &Context) -> Property {
        let read_only = self.has_flag(cx, ShapeFlags::READ_ONLY_LENGTH);
        Property::data(self.len().into(), if read_only { Attributes::empty() } else { Attributes::WRITABLE })
    }

    fn put_element(self, cx: &mut Context, index: u32, property: Property) {
        let object = self.object();
        // The elements of a prototype go where a cache can watch for them.
        let may_be_dense = !object.shape(cx).is_dictionary();
        if let Some(value) = property.value()
            && may_be_dense
            && object.shape(cx).indexed.is_none()
            && property.attributes == self.dense_attributes(cx)
            && self.store_dense(cx, index as usize, value)
        {
            return;
        }
        self.make_sparse(cx);
        let table = indexed::put_sparse(cx, object, index, property);
        self.0.set_length(self.0.length().max(index + 1));
        if may_be_dense
            && indexed::is_due(table)
            && self.dense_attributes(cx) == Attributes::DEFAULT
            && let Some(store) = indexed::to_store(cx, table, self.len())
        {
            object.remove(cx, indexed::KEY.key());
            self.0.set_store(store.upcast());
            self.0.set_filled(self.0.length());
        }
    }

    fn make_sparse(self, cx: &mut Context) {
        let attributes = self.dense_attributes(cx);
        for index in 0..self.filled() {
            if let Some(value) = self.get(index) {
                indexed::put_sparse(cx, self.object(), index as u32, Property::data(value, attributes));
            }
        }
        self.0.set_filled(0);
        self.0.set_store(store::empty().upcast());
    }

    /// `ArraySetLength`.
    fn define_length(self, cx: &mut Context, mut new: Descriptor) -> JsResult<bool> {
        let mut length = None;
        if let Some(value) = new.value {
            let wanted = value.to_uint32(cx)?;
            if f64::from(wanted) != value.to_number(cx)? {
                return cx.range_error("Invalid array length");
            }
            (length, new.value) = (Some(wanted), Some(wanted.into()));
        }
        let Some(result) = new.apply(Some(self.length_property(cx)), true) else { return Ok(false) };
        let reached = length.is_none_or(|length| self.truncate(cx, length));
        if !result.is_writable() {
            self.object().add_flags(cx, ShapeFlags::READ_ONLY_LENGTH);
        }
        Ok(reached)
    }

    /// Sets the length, or stops short of it at an element that cannot be deleted.
    fn truncate(self, cx: &mut Context, wanted: u32) -> bool {
        let mut length = wanted;
        if wanted < self.0.length() {
            if self.has_flag(cx, ShapeFlags::PERMANENT_ELEMENTS) {
                length =
                    self.values().rposition(|value| !value.is_hole()).map_or(0, |last| last as u32 + 1).max(wanted);
            }
            if let Some(sparse @ Indexed::Sparse(table)) = indexed::of(cx, self.object()) {
                let few = ((self.0.length() - wanted) as usize) < table.0.len();
                let doomed = if few { (wanted..self.0.length()).collect() } else { sparse.indices() };
                let mut doomed = doomed.into_iter().rev().take_while(|&index| index >= wanted);
                let kept = doomed.find(|&index| !ordinary::delete(cx, self.object(), PropertyKey::index(index.into())));
                length = kept.map_or(length, |last| last + 1);
            }
        }
        self.set_dense_length(cx, length);
        length == wanted
    }
}

impl Exotic for ArrayExotic {
    fn intercepts(&self, key: PropertyKey) -> bool {
        key.is_index() || key == key!("length")
    }

    fn get_own_property(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<Option<Property>> {
        Ok(match key.as_index() {
            Some(index) => array_of(object).element(cx, index),
            None => Some(array_of(object).length_property(cx)),
        })
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        object: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        let array = array_of(object);
        let Some(index) = key.as_index() else { return array.define_length(cx, new) };
        let fixed = index as usize >= array.len() && array.has_flag(cx, ShapeFlags::READ_ONLY_LENGTH);
        let result = new.apply(array.element(cx, index), !fixed && ordinary::is_extensible(cx, object));
        Ok(result.map(|property| array.put_element(cx, index, property)).is_some())
    }

    fn delete(&self, cx: &mut Context, object: JsObject, key: PropertyKey) -> JsResult<bool> {
        let array = array_of(object);
        let Some(index) = key.as_index() else { return Ok(false) };
        if array.get(index as usize).is_none() {
            return Ok(ordinary::delete(cx, object, key));
        }
        if array.has_flag(cx, ShapeFlags::PERMANENT_ELEMENTS) {
            return Ok(false);
        }
        if index + 1 == array.0.filled() {
            array.0.set_filled(index);
        } else {
            array.widen(Representation::Tagged);
        }
        array.try_store(index as usize, Value::HOLE);
        Ok(true)
    }

    fn own_keys(&self, cx: &mut Context, object: JsObject) -> JsResult<List<PropertyKey>> {
        let array = array_of(object);
        let mut keys = List::with_capacity(array.filled() + 1);
        keys.extend(
            (0..).zip(array.values()).filter(|(_, value)| !value.is_hole()).map(|(index, _)| PropertyKey::index(index)),
        );
        ordinary::push_index_keys(cx, object, &mut keys);
        keys.push(key!("length"));
        ordinary::push_named_keys(cx, object, &mut keys);
        Ok(keys)
    }
}
