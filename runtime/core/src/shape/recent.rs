//! The shapes that new objects have had since the last collection, found by address instead of by hash.

use std::cell::Cell;

use ingot_abi::ShapeId;

use super::ShapeFlags;
use crate::class::ORDINARY;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::prelude::*;

#[derive(Clone, Copy, Default)]
struct Root {
    /// The addresses of the class and of the prototype, and the capacity.
    key: (usize, usize, u32),
    shape: u32,
}

#[derive(Default)]
pub(crate) struct Recent {
    roots: [Cell<Root>; 32],
    result: Cell<Option<ShapeId>>,
}

impl Recent {
    pub fn clear(&self) {
        self.roots.iter().for_each(|root| root.set(Root::default()));
        self.result.set(None);
    }
}

impl Context {
    /// The shape of a new object. It stays alive for the next allocation.
    #[inline(always)]
    pub(crate) fn root_shape(&mut self, class: &'static Class, prototype: Option<JsObject>, capacity: u32) -> ShapeId {
        let key = (std::ptr::from_ref(class).addr(), prototype.map_or(0, |prototype| prototype.0.address()), capacity);
        let index = ((key.1 + capacity as usize).wrapping_mul(0x9E37_79B9_7F4A_7C15)) >> 59;
        let mut root = self.recent.roots[index].get();
        if root.key != key {
            root = Root { key, shape: self.root_shape_with(class, prototype, capacity, ShapeFlags::empty()).0 };
            self.recent.roots[index].set(root);
        }
        self.allocating.set(ShapeId(root.shape));
        ShapeId(root.shape)
    }

    /// The tagged shape of `{value, done}`, in two slots.
    #[inline(always)]
    pub(crate) fn result_shape(&mut self) -> ShapeId {
        self.recent.result.get().unwrap_or_else(|| self.find_result_shape())
    }

    #[cold]
    fn find_result_shape(&mut self) -> ShapeId {
        let (prototype, keys) = (OBJECT_PROTOTYPE.get(self), [key!("value"), key!("done")]);
        let root = self.root_shape(&ORDINARY, Some(prototype), 2);
        let shape = keys.into_iter().fold(root, |shape, key| self.tagged_transition(shape, key, Attributes::DEFAULT));
        self.recent.result.set(Some(shape));
        shape
    }
}
