//! Typed pointers to cells.

use std::fmt;
use std::ops::Deref;
use std::ptr::NonNull;

use crate::layout::HeapLayout;

/// A pointer to a cell. On the machine stack it pins the cell; in Rust's own heap it is invisible.
#[repr(transparent)]
pub struct Gc<T>(NonNull<T>);

impl<T> Gc<T> {
    /// # Safety
    /// A live `T` is at `address`.
    #[inline(always)]
    pub unsafe fn from_address(address: usize) -> Self {
        // SAFETY: no cell is at address zero.
        Self(unsafe { NonNull::new_unchecked(address as *mut T) })
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    /// # Safety
    /// The cell is a `U`.
    #[inline(always)]
    pub unsafe fn cast<U>(self) -> Gc<U> {
        Gc(self.0.cast())
    }
}

impl<T: HeapLayout> Gc<T> {
    /// The same cell, as the layout that `T` extends.
    #[inline(always)]
    pub fn upcast(self) -> Gc<T::Base> {
        Gc(self.0.cast())
    }
}

impl<T> Clone for Gc<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Gc<T> {}

impl<T> PartialEq for Gc<T> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Gc<T> {}

impl<T> Deref for Gc<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the cell is alive, and stays where it is while the stack points into it.
        unsafe { self.0.as_ref() }
    }
}

impl<T: HeapLayout> fmt::Debug for Gc<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} {:#x}>", T::LAYOUT.name, self.address())
    }
}
