//! Allocation, and what the collector needs to know about a context.

use ingot_abi::cells::slot_offset;
use ingot_abi::layout::HeapLayout;
use ingot_abi::{Gc, Header, ShapeId};
use ingot_heap::{Collection, Embedder, Survivors, Tracer};

use crate::{Context, JsObject, ObjectClass, output};

impl Context {
    /// A cell with `tail` items. Its fields and any traced items are zero, apart from the length of the tail.
    ///
    /// # Safety
    /// `shape` has the format of `T`. The caller sets each field or item for which zero is invalid before it is read.
    #[inline(always)]
    pub unsafe fn allocate<T: HeapLayout>(&mut self, shape: ShapeId, flags: u8, tail: usize) -> Gc<T> {
        let address = self.heap.allocate_raw(self, T::LAYOUT.size_with_tail(tail));
        // SAFETY: all writes lie in the new cell.
        unsafe {
            (address as *mut T).write_bytes(0, 1);
            (address as *mut u64).write(Header::word(shape, flags));
            if let Some(layout) = T::LAYOUT.tail {
                let length = address + layout.length.offset;
                if layout.length.size == 4 {
                    (length as *mut u32).write(tail as u32);
                } else {
                    (length as *mut usize).write(tail);
                }
                if layout.items.traced {
                    ((address + layout.items.offset) as *mut u64).write_bytes(0, tail);
                }
            }
            Gc::from_address(address)
        }
    }

    /// An object of the class `T` with no properties.
    ///
    /// # Safety
    /// As for [`Context::allocate`].
    #[inline(always)]
    pub unsafe fn allocate_instance<T: ObjectClass>(&mut self, prototype: Option<JsObject>) -> Gc<T> {
        // SAFETY: the class has this layout, and the caller vouches for the rest.
        unsafe { self.allocate_of_class(T::class(), prototype) }
    }

    /// An object of one of several classes that share the layout `T`.
    ///
    /// # Safety
    /// `T` is the layout of `class`, and the rest is as for [`Context::allocate`].
    #[inline(always)]
    pub unsafe fn allocate_of_class<T: HeapLayout>(
        &mut self,
        class: &'static crate::Class,
        prototype: Option<JsObject>,
    ) -> Gc<T> {
        let shape = self.root_shape(class, prototype, 1);
        // SAFETY: the shape has the layout of the class.
        unsafe { self.allocate(shape, 0, 0) }
    }

    /// An ordinary object whose slots are uninitialised.
    ///
    /// # Safety
    /// `shape` has this capacity, and the caller fills the slots of its properties before the next allocation.
    #[inline(always)]
    pub(crate) unsafe fn allocate_slots(&mut self, shape: ShapeId, capacity: u32) -> JsObject {
        self.allocating.set(shape);
        let address = self.heap.allocate_raw(self, slot_offset(capacity as usize));
        // SAFETY: the cell starts with a header.
        unsafe {
            (address as *mut u64).write(Header::word(shape, 0));
            JsObject(Gc::from_address(address))
        }
    }

    pub fn collect(&mut self, collection: Collection) {
        self.heap.collect(self, collection);
    }
}

impl Embedder for Context {
    fn trace_roots(&self, tracer: &mut Tracer<'_>) {
        tracer.visit(&self.exception);
        tracer.visit_all(self.slots());
        self.stack.trace(tracer);
        self.roots.trace(tracer);
        self.jobs.trace(tracer);
        self.caches.trace(tracer);
        if tracer.collection() == Collection::Major {
            if self.allocating.get() != ShapeId::NONE {
                tracer.mark_shape(self.allocating.get());
            }
            self.shapes.mark_permanent(tracer);
        }
    }

    fn trace_shape(&self, shape: ShapeId, tracer: &mut Tracer<'_>) {
        self.shapes.trace(shape, tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors<'_>) {
        self.interned.sweep(survivors);
        self.recent.clear();
        self.memo.sweep(survivors);
        self.caches.expire(survivors.collection());
        if survivors.collection() == Collection::Major && self.shapes.sweep(survivors) {
            self.forget_cached_shapes();
        }
    }

    fn after_collection(&self, collection: Collection) {
        self.shapes.retire_dead(self.heap);
        self.report_running_frames();
        self.jobs.after_collection(collection);
    }

    fn before_abort(&self) {
        output::flush();
    }
}
