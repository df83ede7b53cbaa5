//! Where an object's named properties are, and how its shape changes with them.

use std::cell::Cell;

use ingot_abi::cells::{Elements, slot_offset};
use ingot_abi::mutator::write_barrier;
use ingot_abi::{Representation, ShapeId};

use super::{Dictionary, indexed};
use crate::array::store;
use crate::function;
use crate::prelude::*;
use crate::shape::{Shape, ShapeFlags};

/// An object with more properties outside itself becomes a dictionary.
const MAX_OVERFLOW: usize = 48;
const FIRST_OVERFLOW: usize = 6;
/// Deleting from a literal or an instance with up to this many properties moves the later ones down.
const MAX_SHIFTED: usize = 12;

/// The place of an own property, for as long as the object keeps its shape and its dictionary's keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    Inline {
        slot: u32,
        representation: Representation,
    },
    /// In the store that `slot` points at.
    Overflow {
        slot: u32,
        index: u16,
    },
    /// In the dictionary.
    Entry(u32),
}

impl JsObject {
    /// # Safety
    /// The object has this inline slot, and the caller keeps it in the representation that the shape gives.
    #[inline(always)]
    pub(crate) unsafe fn slot<'a>(self, slot: u32) -> &'a Cell<u64> {
        // SAFETY: the slot lies in the object, which a pointer into it pins.
        unsafe { &*((self.0.address() + slot_offset(slot as usize)) as *const Cell<u64>) }
    }

    /// # Safety
    /// The object has this inline slot, and it is tagged when the collector next looks.
    #[inline(always)]
    pub(crate) unsafe fn store_slot(self, slot: u32, value: Value) {
        // SAFETY: the caller vouches for the slot.
        let slot = unsafe { self.slot(slot) };
        slot.set(value.bits());
        write_barrier(&self.0, slot.as_ptr(), value);
    }

    /// # Safety
    /// `slot` is the last inline slot, and the object has more properties than slots.
    #[inline(always)]
    pub(crate) unsafe fn overflow(self, slot: u32) -> Gc<Elements> {
        // SAFETY: such a slot points at the store of the other properties.
        unsafe { Gc::from_address(self.slot(slot).get() as usize) }
    }

    /// An own property that is no index. It makes the property if that has been put off.
    #[inline]
    pub(crate) fn find(self, cx: &mut Context, key: PropertyKey) -> Option<(Place, Attributes)> {
        let flags = self.shape(cx).flags;
        if flags.contains(ShapeFlags::DICTIONARY) {
            return Dictionary::find(cx, self, key);
        }
        if flags.contains(ShapeFlags::LAZY) && function::is_lazy_key(key) {
            self.generalize(cx);
        }
        let shape = self.shape(cx);
        shape.find(key).map(|index| (shape.place(index), shape.property(index).1))
    }

    #[inline(always)]
    pub(crate) fn read(self, place: Place) -> Value {
        // SAFETY: a place describes the object as it is.
        unsafe {
            match place {
                Place::Inline { slot, representation } => representation.decode(self.slot(slot).get()),
                Place::Overflow { slot, index } => self.overflow(slot).items().at(index as usize),
                Place::Entry(entry) => Dictionary::of(self).value(entry),
            }
        }
    }

    /// Stores `value` if it fits the place, which is no constant slot.
    #[inline(always)]
    pub(crate) fn try_write(self, cx: &mut Context, place: Place, value: Value) -> bool {
        // SAFETY: a place describes the object as it is.
        unsafe {
            match place {
                Place::Inline { slot, representation: Representation::Tagged } => self.store_slot(slot, value),
                Place::Inline { slot, representation } => match representation.encode(value) {
                    Some(word) => self.slot(slot).set(word),
                    None => return false,
                },
                Place::Overflow { slot, index } => self.overflow(slot).set_items_at(index as usize, value),
                Place::Entry(entry) => Dictionary::of(self).set_value(cx, entry, value),
            }
        }
        true
    }

    pub(crate) fn write(self, cx: &mut Context, place: Place, value: Value) {
        let constant = matches!(place, Place::Inline { slot, .. } if self.shape(cx).is_constant(slot as usize));
        if (constant || !self.try_write(cx, place, value))
            && let Place::Inline { slot, .. } = place
        {
            self.leave_typed_shape(cx);
            // SAFETY: the tagged sibling has the same slots.
            unsafe { self.store_slot(slot, value) }
        }
    }

    /// Moves the object to its tagged sibling.
    #[inline]
    fn leave_typed_shape(self, cx: &Context) {
        let shape = self.shape(cx);
        if shape.tagged == ShapeId::NONE {
            return;
        }
        // SAFETY: every raw slot is boxed, which allocates nothing, before the shape says so.
        unsafe {
            for (&representation, slot) in shape.representations.iter().take(shape.count()).zip(0..) {
                self.slot(slot).update(|word| representation.decode(word).bits());
            }
            cx.heap.reshape(&self.0, shape.tagged);
        }
    }

    /// Leaves the reserved shapes that have no place in the transition tree. It never collects.
    #[inline]
    pub(crate) fn generalize(self, cx: &mut Context) {
        if self.shape_id() >= ShapeId::FIRST_STATIC {
            return;
        }
        if self.shape(cx).flags.contains(ShapeFlags::LAZY) {
            function::materialize(cx, self);
        } else if let Some(array) = JsArray::from_object(self) {
            array.widen(Representation::Tagged);
        }
    }

    /// Adds a property that the object does not have. Returns whether the same would happen to any object of
    /// its former shape, for any value that fits the new slot.
    pub(crate) fn add(self, cx: &mut Context, key: PropertyKey, stored: Value, attributes: Attributes) -> bool {
        let before = self.shape_id();
        self.generalize(cx);
        let shape = self.shape(cx);
        let (count, capacity) = (shape.count(), shape.capacity as usize);
        if shape.is_dictionary() || count >= capacity + MAX_OVERFLOW {
            self.become_dictionary(cx, 1);
            Dictionary::add(cx, self, key, stored, attributes);
            return false;
        }
        // SAFETY: nothing allocates between the first store that contradicts the old shape and the change of shape.
        unsafe {
            if count >= capacity {
                self.make_room_in_overflow(cx);
            }
            let from = self.shape_id();
            let (to, repeatable) = cx.transition(from, key, attributes, stored);
            cx.heap.reshape(&self.0, to);
            let written = self.try_write(cx, cx.shape(to).place(count), stored);
            debug_assert!(written, "the transition was chosen for the value");
            repeatable && from == before
        }
    }

    /// # Safety
    /// All inline slots are in use. The caller gives the object a shape with one more property before it allocates.
    unsafe fn make_room_in_overflow(self, cx: &mut Context) {
        let (count, last) = (self.shape(cx).count(), self.shape(cx).capacity - 1);
        let outside = count - last as usize;
        // SAFETY: the last slot holds a property or the store, as the count says.
        unsafe {
            if outside == 1 {
                let overflow = store::new_elements(cx, FIRST_OVERFLOW);
                overflow.set_items_at(0, self.read(self.shape(cx).place(count - 1)));
                self.store_slot(last, overflow.into());
            } else if self.overflow(last).capacity() == outside {
                let overflow = store::grow_elements(cx, self.overflow(last), 2 * outside);
                self.store_slot(last, overflow.into());
            }
        }
    }

    /// Gives an object its first two properties.
    ///
    /// # Safety
    /// `shape` is tagged and has two keys and one slot. The object has that slot, no property and the same class.
    /// No collection can start.
    #[inline(always)]
    pub(crate) unsafe fn start_overflow(self, cx: &mut Context, shape: ShapeId, values: [Value; 2]) {
        let overflow = store::new(cx, Representation::Tagged, FIRST_OVERFLOW, store::as_words(&values));
        // SAFETY: the only slot of such a shape holds the store.
        unsafe {
            cx.heap.reshape(&self.0, shape);
            self.store_slot(0, overflow.into());
        }
    }

    /// # Safety
    /// Adding a property to the object leads to the shape `to`, and needs a new or a larger store.
    #[inline(never)]
    pub(crate) unsafe fn add_with_new_overflow(self, cx: &mut Context, value: Value, to: ShapeId) {
        // A collection could end the shape, which may have no object yet.
        let _hold = cx.heap.no_collection();
        // SAFETY: the shape is changed at once, and the store then has room.
        unsafe {
            self.make_room_in_overflow(cx);
            cx.heap.reshape(&self.0, to);
        }
        self.try_write(cx, cx.shape(to).place(cx.shape(to).count() - 1), value);
    }

    /// Gives a dictionary a shape that no other object has, until its prototype or its flags change.
    pub(crate) fn become_unique(self, cx: &mut Context) {
        if !self.shape(cx).flags.contains(ShapeFlags::UNIQUE) && self.shape_id() >= ShapeId::FIRST_STATIC {
            // SAFETY: the shapes differ in that flag alone.
            unsafe { cx.heap.reshape(&self.0, cx.unique_shape(self)) }
        }
    }

    /// Replaces an own property with one that has other attributes.
    pub(crate) fn reconfigure(self, cx: &mut Context, key: PropertyKey, stored: Value, attributes: Attributes) {
        if !self.shape(cx).is_dictionary() {
            let (prototype, flags) = (self.prototype(cx), self.shape(cx).flags);
            self.rebuild(cx, prototype, flags, |other, old| if other == key { attributes } else { old });
        }
        let (place, _) = self.find(cx, key).expect("the property exists");
        if let Place::Entry(entry) = place {
            // SAFETY: only a dictionary has entries.
            unsafe { Dictionary::of(self) }.set_attributes(cx, entry, attributes);
        }
        self.write(cx, place, stored);
    }

    /// Removes an own property.
    pub(crate) fn remove(self, cx: &mut Context, key: PropertyKey) {
        match self.shape(cx).find(key) {
            Some(index) => self.remove_at(cx, key, index),
            None => self.remove_from_table(cx, key),
        }
    }

    /// Deletes `key`, if that is the last property of a plain object and all it takes is to go back to the shape before.
    #[inline(always)]
    pub(crate) fn remove_newest(self, cx: &Context, key: Value) -> bool {
        let is_simple = |shape: &&Shape| {
            shape.is_plain() && shape.tagged == ShapeId::NONE && (1..=shape.capacity as usize).contains(&shape.count())
        };
        let shape = cx.shapes.get(self.shape_id()).filter(is_simple);
        let newest = shape.filter(|shape| shape.property(shape.count() - 1).0.as_stored() == key);
        // SAFETY: all the slots are inline and tagged, and the new shape has one fewer.
        newest.inspect(|shape| unsafe { cx.heap.reshape(&self.0, shape.parent) }).is_some()
    }

    /// Removes the property at `index` in the shape.
    #[inline(always)]
    pub(super) fn remove_at(self, cx: &mut Context, key: PropertyKey, index: usize) {
        let shape = self.shape(cx);
        let (count, is_last) = (shape.count(), index + 1 == shape.count());
        // A program has only so many static shapes, and so of the ones that closing a gap in them leads to.
        let may_shift = cx.shapes.is_static(self.shape_id()) && count <= MAX_SHIFTED;
        if count > shape.capacity as usize || !(is_last || may_shift) {
            return self.remove_from_table(cx, key);
        }
        self.leave_typed_shape(cx);
        let to = if is_last { shape.parent } else { cx.shape_without(self.shape_id(), key) };
        // SAFETY: all the slots are inline and tagged, and the new shape has one fewer.
        unsafe {
            for slot in index as u32..count as u32 - 1 {
                self.store_slot(slot, Value::from_bits(self.slot(slot + 1).get()));
            }
            cx.heap.reshape(&self.0, to);
        }
    }

    #[inline(never)]
    fn remove_from_table(self, cx: &mut Context, key: PropertyKey) {
        self.become_dictionary(cx, 0);
        Dictionary::remove(cx, self, key);
    }

    /// Moves the object to the tagged shape with its keys, another prototype or other flags, and the attributes
    /// that `change` gives. It leaves the entries of a dictionary as they are.
    fn rebuild(
        self,
        cx: &mut Context,
        prototype: Option<JsObject>,
        flags: ShapeFlags,
        change: impl Fn(PropertyKey, Attributes) -> Attributes,
    ) {
        self.generalize(cx);
        self.leave_typed_shape(cx);
        let (class, capacity) = (self.shape(cx).class, self.shape(cx).capacity);
        let root = cx.recent_root(class, prototype, capacity, flags - ShapeFlags::LAZY - ShapeFlags::UNIQUE);
        let shape = self.shape(cx);
        let to = (0..shape.count()).map(|index| shape.property(index));
        let to = to.fold(root, |to, (key, attributes)| cx.tagged_transition(to, key, change(key, attributes)));
        // SAFETY: both shapes are tagged, and have the same class, capacity and count.
        unsafe { cx.heap.reshape(&self.0, to) }
    }

    pub(crate) fn add_flags(self, cx: &mut Context, flags: ShapeFlags) {
        let (prototype, old) = (self.prototype(cx), self.shape(cx).flags);
        if !old.contains(flags) {
            self.rebuild(cx, prototype, old | flags, |_, attributes| attributes);
        }
    }

    /// Sets the prototype without any check.
    pub(crate) fn replace_prototype(self, cx: &mut Context, prototype: Option<JsObject>) {
        if let Some(dictionary) = Dictionary::try_of(cx, self) {
            dictionary.changes_wholly(cx);
        }
        self.rebuild(cx, prototype, self.shape(cx).flags, |_, attributes| attributes);
    }

    /// Adds `flags`, and takes `removed` from all the ordinary properties that programs can see.
    pub(crate) fn restrict(self, cx: &mut Context, flags: ShapeFlags, removed: Attributes) {
        indexed::restrict(cx, self, removed);
        let change = |key: PropertyKey, attributes| if key.is_private() { attributes } else { attributes - removed };
        let (prototype, old) = (self.prototype(cx), self.shape(cx).flags);
        self.rebuild(cx, prototype, old | flags, change);
        if let Some(dictionary) = Dictionary::try_of(cx, self) {
            for (entry, key, attributes) in dictionary.properties() {
                dictionary.set_attributes(cx, entry, change(key, attributes));
            }
        }
    }

    /// Moves the properties to a table, with room for `extra` more.
    pub(crate) fn become_dictionary(self, cx: &mut Context, extra: usize) {
        if self.shape(cx).is_dictionary() {
            return;
        }
        self.generalize(cx);
        let count = self.shape(cx).count();
        let mut dictionary = Dictionary::new(cx, count + extra);
        for index in 0..count {
            let ((key, attributes), place) = (self.shape(cx).property(index), self.shape(cx).place(index));
            dictionary = dictionary.with(cx, key, self.read(place), attributes);
        }
        let shape = self.shape(cx);
        let to = cx.recent_root(shape.class, shape.prototype(), shape.capacity, shape.flags | ShapeFlags::DICTIONARY);
        // SAFETY: a dictionary's shape traces the first slot alone.
        unsafe {
            cx.heap.reshape(&self.0, to);
            self.store_slot(0, dictionary.0.into());
        }
    }
}
