//! Containers whose values are roots wherever the container is, and the guard that keeps a cell alive.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::ops::Deref;
use std::ptr::NonNull;

use ingot_abi::Value;
use ingot_abi::member::Member;

use crate::embedder::{Trace, Tracer};

#[derive(Default)]
struct Registry {
    entries: Vec<Option<NonNull<dyn Trace>>>,
    vacant: Vec<usize>,
}

thread_local! {
    static REGISTRY: RefCell<Registry> = const { RefCell::new(Registry { entries: Vec::new(), vacant: Vec::new() }) };
}

/// Visits the contents of all of this thread's containers.
pub(crate) fn trace(tracer: &mut Tracer<'_>) {
    REGISTRY.with_borrow(|registry| {
        for entry in registry.entries.iter().flatten() {
            // SAFETY: a container leaves the registry before it is freed.
            unsafe { entry.as_ref() }.trace(tracer);
        }
    });
}

/// A box whose contents every collection on this thread traces.
pub struct Rooted<T: Trace + 'static> {
    contents: NonNull<T>,
    index: usize,
}

impl<T: Trace> Rooted<T> {
    pub fn new(contents: T) -> Self {
        let contents = NonNull::from(Box::leak(Box::new(contents)));
        let index = REGISTRY.with_borrow_mut(|Registry { entries, vacant }| {
            let index = vacant.pop().unwrap_or_else(|| {
                entries.push(None);
                entries.len() - 1
            });
            entries[index] = Some(contents);
            index
        });
        Self { contents, index }
    }
}

impl<T: Trace + Default> Default for Rooted<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: Trace> Deref for Rooted<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the box lives as long as `self`, and is only ever shared.
        unsafe { self.contents.as_ref() }
    }
}

impl<T: Trace> Drop for Rooted<T> {
    fn drop(&mut self) {
        // A thread that is ending may have dropped its registry already.
        let _ = REGISTRY.try_with(|registry| {
            let Registry { entries, vacant } = &mut *registry.borrow_mut();
            entries[self.index] = None;
            vacant.push(self.index);
            if vacant.len() == entries.len() {
                entries.clear();
                vacant.clear();
            }
        });
        // SAFETY: `new` leaked this box, and nothing else refers to it any more.
        drop(unsafe { Box::from_raw(self.contents.as_ptr()) });
    }
}

/// A handle that keeps one `Value` or `Gc` alive from anywhere.
pub struct Persistent<M: Member + 'static = Value>(Rooted<Cell<M>>);

impl<M: Member> Persistent<M> {
    pub fn new(value: M) -> Self {
        Self(Rooted::new(Cell::new(value)))
    }

    #[inline]
    pub fn get(&self) -> M {
        self.0.get()
    }

    #[inline]
    pub fn set(&self, value: M) {
        self.0.set(value);
    }
}

impl<M: Member> Clone for Persistent<M> {
    fn clone(&self) -> Self {
        Self::new(self.get())
    }
}

struct Items<M>(UnsafeCell<Vec<Cell<M>>>);

impl<M: Member> Trace for Items<M> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        // SAFETY: no collection starts while `RootedVec::edit` has the vector.
        tracer.visit_all(unsafe { &*self.0.get() });
    }
}

/// A growable list of `Value`s or `Gc`s that are roots.
pub struct RootedVec<M: Member + 'static = Value>(Rooted<Items<M>>);

impl<M: Member> RootedVec<M> {
    pub fn new() -> Self {
        Self::with_capacity(0)
    }

    pub fn with_capacity(capacity: usize) -> Self {
        Self(Rooted::new(Items(UnsafeCell::new(Vec::with_capacity(capacity)))))
    }

    /// The items, which a collection updates in place.
    #[inline]
    pub fn as_cells(&self) -> &[Cell<M>] {
        // SAFETY: the vector itself changes only through `&mut self`.
        unsafe { &*self.0.0.get() }
    }

    /// For changes that run no other code, and so cannot collect.
    #[inline]
    fn edit(&mut self) -> &mut Vec<Cell<M>> {
        // SAFETY: `&mut self` excludes every reader but the collector.
        unsafe { &mut *self.0.0.get() }
    }

    #[inline]
    pub fn as_ptr(&self) -> *const M {
        self.as_cells().as_ptr().cast()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.as_cells().len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.as_cells().is_empty()
    }

    #[inline]
    pub fn at(&self, index: usize) -> M {
        self.as_cells()[index].get()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<M> {
        self.as_cells().get(index).map(Cell::get)
    }

    #[inline]
    pub fn last(&self) -> Option<M> {
        self.as_cells().last().map(Cell::get)
    }

    #[inline]
    pub fn set(&self, index: usize, value: M) {
        self.as_cells()[index].set(value);
    }

    /// Reads each item when its turn comes, so the loop may allocate.
    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = M> + ExactSizeIterator + Clone {
        self.as_cells().iter().map(Cell::get)
    }

    #[inline]
    pub fn push(&mut self, value: M) {
        self.edit().push(Cell::new(value));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<M> {
        self.edit().pop().map(Cell::into_inner)
    }

    pub fn insert(&mut self, index: usize, value: M) {
        self.edit().insert(index, Cell::new(value));
    }

    pub fn remove(&mut self, index: usize) -> M {
        self.edit().remove(index).into_inner()
    }

    pub fn resize(&mut self, length: usize, value: M) {
        self.edit().resize(length, Cell::new(value));
    }

    pub fn truncate(&mut self, length: usize) {
        self.edit().truncate(length);
    }

    pub fn clear(&mut self) {
        self.edit().clear();
    }

    pub fn reverse(&mut self) {
        self.edit().reverse();
    }
}

impl<M: Member> Default for RootedVec<M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<M: Member> Clone for RootedVec<M> {
    fn clone(&self) -> Self {
        self.iter().collect()
    }
}

/// The iterator may allocate.
impl<M: Member> Extend<M> for RootedVec<M> {
    fn extend<I: IntoIterator<Item = M>>(&mut self, values: I) {
        let values = values.into_iter();
        self.edit().reserve(values.size_hint().0);
        values.for_each(|value| self.push(value));
    }
}

impl<M: Member> FromIterator<M> for RootedVec<M> {
    fn from_iter<I: IntoIterator<Item = M>>(values: I) -> Self {
        let mut list = Self::new();
        list.extend(values);
        list
    }
}

/// Keeps the cell of `value` alive and in place up to this call.
#[inline(always)]
pub fn keep_alive(value: impl Into<Value>) {
    // SAFETY: the assembly is a comment, which only makes the compiler have the value at hand.
    unsafe { std::arch::asm!("/* {0} */", in(reg) value.into().bits(), options(nostack, preserves_flags)) }
}

/// A local variable that keeps a cell alive to the end of its scope, while only memory that the cell owns is in use.
#[must_use = "the cell is kept alive only until the guard is dropped"]
pub struct KeepAlive(Value);

impl KeepAlive {
    #[inline(always)]
    pub fn new(value: impl Into<Value>) -> Self {
        Self(value.into())
    }
}

impl Drop for KeepAlive {
    #[inline(always)]
    fn drop(&mut self) {
        keep_alive(self.0);
    }
}
