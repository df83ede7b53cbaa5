//! Allocation, and what the collector needs to know about a context.

use ingot_abi::cells::slot_offset;
use ingot_abi::layout::HeapLayout;
use ingot_abi::{Gc, Header, ShapeId};
use ingot_heap::{Collection, Embedder, Heap, Survivors, Tracer};

use crate::context::mutator;
use crate::{Context, JsObject, ObjectClass, output};

impl Context {
    /// As [`Heap::allocate_raw`], without the loads that lead to the mutator.
    #[inline(always)]
    pub(crate) fn allocate_raw(&self, size: usize) -> usize {
        Heap::bump(mutator(), size).unwrap_or_else(|| self.allocate_slowly(size))
    }

    #[cold]
    #[inline(never)]
    fn allocate_slowly(&self, size: usize) -> usize {
        self.heap.allocate_raw(self, size)
    }

    /// A cell with `tail` items. Its fields and any traced items are zero, apart from the length of the tail.
    ///
    /// # Safety
    /// `shape` has the format of `T`. The caller sets each field or item for which zero is invalid before it is read.
    #[inline(always)]
    pub unsafe fn allocate<T: HeapLayout>(&mut self, shape: ShapeId, flags: u8, tail: usize) -> Gc<T> {
        // SAFETY: the items are cleared at once, and the caller vouches for the rest.
        unsafe {
            let cell = self.allocate_unfilled::<T>(shape, flags, tail);
            if let Some(layout) = T::LAYOUT.tail.filter(|layout| layout.items.traced) {
                ((cell.address() + layout.items.offset) as *mut u64).write_bytes(0, tail);
            }
            cell
        }
    }

    /// As [`Context::allocate`], with uninitialised items.
    ///
    /// # Safety
    /// The caller also sets any traced items before the next allocation.
    #[inline(always)]
    pub(crate) unsafe fn allocate_unfilled<T: HeapLayout>(&mut self, shape: ShapeId, flags: u8, tail: usize) -> Gc<T> {
        // SAFETY: the memory has that size, and the caller vouches for the rest.
        unsafe { initialize(self.allocate_raw(T::LAYOUT.size_with_tail(tail)), shape, flags, tail) }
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
        let size = slot_offset(capacity as usize);
        let address = Heap::bump(mutator(), size).unwrap_or_else(|| {
            self.allocating.set(shape);
            self.allocate_slowly(size)
        });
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

/// As [`Context::allocate_unfilled`], if the nursery's chunk has the room.
///
/// # Safety
/// As there.
#[inline(always)]
pub(crate) unsafe fn try_allocate<T: HeapLayout>(shape: ShapeId, tail: usize) -> Option<Gc<T>> {
    let address = Heap::bump(mutator(), T::LAYOUT.size_with_tail(tail))?;
    // SAFETY: the memory has that size, and the caller vouches for the rest.
    Some(unsafe { initialize(address, shape, 0, tail) })
}

/// Writes the header and the length of the tail, and clears the other fields.
///
/// # Safety
/// `address` is that of new memory for a `T` with `tail` items.
#[inline(always)]
unsafe fn initialize<T: HeapLayout>(address: usize, shape: ShapeId, flags: u8, tail: usize) -> Gc<T> {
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
        }
        Gc::from_address(address)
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
