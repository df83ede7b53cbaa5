//! Rust data that lives as long as a cell.

use std::any::Any;
use std::rc::Rc;

use crate::prelude::*;

cell_type! {
    /// The collector does not see inside the data, so that must hold no values.
    pub struct Foreign { data: *mut Rc<dyn Any> }
}

impl Foreign {
    pub fn new<T: Any>(cx: &mut Context, data: T) -> Gc<Self> {
        let data: Rc<dyn Any> = Rc::new(data);
        let cell = Self::create(cx, Box::into_raw(Box::new(data)));
        // SAFETY: the pointer is from a box, and the finalizer runs once, when nothing can reach the cell.
        cx.heap().add_finalizer(cell, |cell| drop(unsafe { Box::from_raw(cell.data()) }));
        cell
    }

    /// The data, which must be a `T`.
    pub fn share<T: Any>(&self) -> Rc<T> {
        // SAFETY: the box is freed only after the cell has died.
        let data = unsafe { &*self.data() }.clone();
        data.downcast().unwrap_or_else(|_| panic!("the cell holds another type"))
    }
}
