//! The keys of shapes, in a list that a shape shares with the descendants that only append to it.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use hashbrown::HashTable;
use ingot_abi::Value;
use ingot_heap::Tracer;

use crate::table::spread;
use crate::{Attributes, PropertyKey};

/// Up to this many keys are searched one by one.
const LINEAR_LIMIT: usize = 12;

#[derive(Default)]
pub(super) struct Keys {
    entries: RefCell<Vec<(Cell<Value>, Attributes)>>,
    /// The positions of the first so many entries, filled on demand.
    positions: RefCell<HashTable<u32>>,
}

impl Keys {
    pub fn len(&self) -> usize {
        self.entries.borrow().len()
    }

    #[inline]
    pub fn at(&self, index: usize) -> (PropertyKey, Attributes) {
        let (key, attributes) = &self.entries.borrow()[index];
        (PropertyKey::from_stored(key.get()), *attributes)
    }

    /// Searches the first `count`.
    #[inline]
    pub fn find(&self, key: PropertyKey, count: usize) -> Option<usize> {
        if count > LINEAR_LIMIT {
            return self.look_up(key, count);
        }
        self.entries.borrow()[..count].iter().position(|entry| entry.0.get() == key.as_stored())
    }

    #[inline(never)]
    fn look_up(&self, key: PropertyKey, count: usize) -> Option<usize> {
        let (entries, mut positions) = (self.entries.borrow(), self.positions.borrow_mut());
        let hash = |&index: &u32| spread(self.at(index as usize).0.hash());
        for index in positions.len() as u32..count as u32 {
            positions.insert_unique(hash(&index), index, hash);
        }
        let found = positions.find(spread(key.hash()), |&index| entries[index as usize].0.get() == key.as_stored())?;
        Some(*found as usize).filter(|&index| index < count)
    }

    pub fn prefix(&self, count: usize) -> Self {
        Self { entries: RefCell::new(self.entries.borrow()[..count].to_vec()), ..Self::default() }
    }

    pub fn push(&self, key: PropertyKey, attributes: Attributes) {
        self.entries.borrow_mut().push((Cell::new(key.as_stored()), attributes));
    }

    pub fn truncate(&self, count: usize) {
        self.entries.borrow_mut().truncate(count);
        if self.positions.borrow().len() > count {
            self.positions.borrow_mut().clear();
        }
    }

    pub fn trace(&self, range: Range<usize>, tracer: &mut Tracer) {
        self.entries.borrow()[range].iter().for_each(|(key, _)| tracer.visit(key));
    }
}
