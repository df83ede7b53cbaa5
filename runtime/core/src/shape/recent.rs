//! The root shapes and the transitions that were used since the last collection, found by address instead of by hash.

use std::cell::Cell;

use ingot_abi::ShapeId;

use super::ShapeFlags;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::prelude::*;

/// The objects that the runtime makes often, always with the same properties.
#[derive(Clone, Copy)]
pub(crate) enum Known {
    IteratorResult,
    StrictArguments,
    SloppyArguments,
    MappedArguments,
    Resolvers,
    Fulfilled,
    Rejected,
    /// An arrow function or a method, with its `length` and `name`.
    Method,
}

#[derive(Clone, Copy, Default)]
struct Root {
    /// The addresses of the class and of the prototype, and the flags above the capacity.
    key: (usize, usize, u64),
    shape: u32,
}

#[derive(Clone, Copy, Default)]
struct Transition {
    /// The address of the key with the attributes above it, and the parent.
    key: (u64, u32),
    shape: u32,
}

#[derive(Default)]
pub(crate) struct Recent {
    roots: [Cell<Root>; 32],
    transitions: [[Cell<Transition>; 32]; 2],
    known: [Cell<Option<ShapeId>>; 8],
}

impl Recent {
    pub fn clear(&self) {
        self.roots.iter().for_each(|root| root.set(Root::default()));
        self.transitions.as_flattened().iter().for_each(|transition| transition.set(Transition::default()));
        self.known.iter().for_each(|shape| shape.set(None));
    }
}

impl Context {
    /// The shape of a new object. It stays alive for the next allocation.
    #[inline(always)]
    pub(crate) fn root_shape(&mut self, class: &'static Class, prototype: Option<JsObject>, capacity: u32) -> ShapeId {
        self.recent_root(class, prototype, capacity, ShapeFlags::empty())
    }

    /// As [`Context::root_shape`], with flags.
    #[inline(always)]
    pub(crate) fn recent_root(
        &mut self,
        class: &'static Class,
        prototype: Option<JsObject>,
        capacity: u32,
        flags: ShapeFlags,
    ) -> ShapeId {
        let form = u64::from(flags.bits()) << 32 | u64::from(capacity);
        let key = (std::ptr::from_ref(class).addr(), prototype.map_or(0, |prototype| prototype.0.address()), form);
        let index = ((key.1 + form as usize).wrapping_mul(0x9E37_79B9_7F4A_7C15)) >> 59;
        let mut root = self.recent.roots[index].get();
        if root.key != key {
            root = Root { key, shape: self.root_shape_with(class, prototype, capacity, flags).0 };
            self.recent.roots[index].set(root);
        }
        self.allocating.set(ShapeId(root.shape));
        ShapeId(root.shape)
    }

    /// The child of a tagged shape.
    #[inline]
    pub(crate) fn tagged_transition(&self, from: ShapeId, key: PropertyKey, attributes: Attributes) -> ShapeId {
        self.recent_transition(from, key, attributes.bits(), || self.find_child(from, key, attributes))
    }

    /// The shape that is like the tagged shape `from`, but lacks `key`.
    #[inline]
    pub(crate) fn shape_without(&self, from: ShapeId, key: PropertyKey) -> ShapeId {
        /// No property has these attributes.
        const REMOVAL: u8 = u8::MAX;
        self.recent_transition(from, key, REMOVAL, || {
            let shape = self.shape(from);
            let root = std::iter::successors(Some(from), |&id| self.shapes.get(id).map(|shape| shape.parent));
            let root = root.take(shape.count() + 1).last().unwrap_or(from);
            let kept = (0..shape.count()).map(|index| shape.property(index)).filter(|&(other, _)| other != key);
            kept.fold(root, |to, (key, attributes)| self.find_child(to, key, attributes))
        })
    }

    #[inline(always)]
    fn recent_transition(
        &self,
        from: ShapeId,
        key: PropertyKey,
        change: u8,
        find: impl FnOnce() -> ShapeId,
    ) -> ShapeId {
        let wanted = (key.as_stored().bits() | u64::from(change) << 56, from.0);
        let index = (wanted.0 + u64::from(from.0)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58;
        let slot = &self.recent.transitions.as_flattened()[index as usize];
        if slot.get().key != wanted {
            slot.set(Transition { key: wanted, shape: find().0 });
        }
        ShapeId(slot.get().shape)
    }

    /// A new object with the prototype `Object.prototype`, and one inline slot for each of `values`.
    ///
    /// # Safety
    /// All callers with this `kind` pass the same class, number of values and properties.
    #[inline(always)]
    pub(crate) unsafe fn allocate_known<const N: usize>(
        &mut self,
        kind: Known,
        class: &'static Class,
        properties: impl FnOnce() -> [(PropertyKey, Attributes); N],
        values: [Value; N],
    ) -> JsObject {
        let shape = self.known_shape(kind, |cx| cx.find_known(class, &properties()));
        // SAFETY: the shape is tagged, and has a key and a slot for each value.
        unsafe { self.allocate_tagged(shape, N as u32, &values) }
    }

    /// The shape that `find` has given for `kind`, which is the same for all callers. It lasts until the next collection.
    #[inline(always)]
    pub(crate) fn known_shape(&mut self, kind: Known, find: impl FnOnce(&mut Self) -> ShapeId) -> ShapeId {
        self.recent.known[kind as usize].get().unwrap_or_else(|| {
            let shape = find(self);
            self.recent.known[kind as usize].set(Some(shape));
            shape
        })
    }

    #[cold]
    fn find_known(&mut self, class: &'static Class, properties: &[(PropertyKey, Attributes)]) -> ShapeId {
        let prototype = OBJECT_PROTOTYPE.get(self);
        let root = self.root_shape(class, Some(prototype), properties.len() as u32);
        properties.iter().fold(root, |shape, &(key, attributes)| self.tagged_transition(shape, key, attributes))
    }
}
