//! A growable list for local variables.

use std::marker::PhantomData;

use ingot_abi::cells::Elements;
use ingot_abi::{Gc, Value};

use crate::array::store;
use crate::{Context, JsObject, JsString, JsSymbol, PropertyKey};

/// A type that is a [`Value`] underneath.
///
/// # Safety
/// The type is one word that is a valid value.
pub unsafe trait Word: Copy {}

// SAFETY: it is a value.
unsafe impl Word for Value {}
// SAFETY: it wraps a value.
unsafe impl Word for PropertyKey {}
// SAFETY: a pointer to a cell is a value.
unsafe impl Word for JsObject {}
// SAFETY: a pointer to a cell is a value.
unsafe impl Word for JsString {}
// SAFETY: a pointer to a cell is a value.
unsafe impl Word for JsSymbol {}
// SAFETY: a pointer to a cell is a value.
unsafe impl<T> Word for Gc<T> {}

/// A list whose items are in a cell of the heap. As with a plain value, the collector finds it on the
/// machine stack, and not inside a `Box` or a `Vec`. It dereferences to a slice. Growing it may collect.
pub struct List<T = Value> {
    store: Gc<Elements>,
    length: usize,
    items: PhantomData<T>,
}

impl<T: Word> List<T> {
    #[inline]
    pub fn new() -> Self {
        Self { store: store::empty(), length: 0, items: PhantomData }
    }

    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Self { store: store::new_elements(Context::current(), capacity), ..Self::new() }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        if self.length == self.store.capacity() {
            self.store = store::grow_elements(Context::current(), self.store, 2 * self.length + 6);
        }
        self.length += 1;
        self.set(self.length - 1, item);
    }

    #[inline]
    pub fn set(&mut self, index: usize, item: T) {
        assert!(index < self.length);
        // SAFETY: the item is a value.
        self.store.set_items_at(index, unsafe { std::mem::transmute_copy(&item) });
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.length -= 1;
        Some(last)
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    /// The cell that holds the items, followed by holes unless the list has shrunk.
    pub(crate) fn into_store(self) -> Gc<Elements> {
        self.store
    }
}

impl<T: Word> Default for List<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Word> std::ops::Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the first `length` items were stored as `T`s. A collection only replaces pointers that
        // no register or stack slot holds, so nobody can see one change.
        unsafe { std::slice::from_raw_parts(self.store.items().without_barrier().as_ptr().cast(), self.length) }
    }
}

impl<T: Word> Extend<T> for List<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Word> FromIterator<T> for List<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = items.into_iter();
        let mut list = Self::with_capacity(items.size_hint().0);
        list.extend(items);
        list
    }
}
