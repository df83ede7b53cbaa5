//! What the collector asks of the runtime around it: roots, the contents of shapes, and weak tables.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use ingot_abi::layout::HeapLayout;
use ingot_abi::member::Member;
use ingot_abi::{Gc, ShapeId, Value};

/// The kind of a collection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// Moves and frees only cells without [`Header::OLD`](ingot_abi::Header::OLD). A cell never loses that flag.
    Minor,
    /// May move or free any cell that is not static, and finds the shapes that are in use.
    Major,
}

/// The owner of a heap. No method may allocate in the heap, and only `after_collection` may call the
/// heap at all or store a pointer in a cell.
///
/// While tracing is under way, a cell may be half moved: do not read cells in `trace_roots` or `trace_shape`.
pub trait Embedder {
    /// Visits every word outside the heap, the machine stack and [`Rooted`](crate::Rooted) containers
    /// that must keep a cell alive. Visiting a word twice is harmless.
    fn trace_roots(&self, tracer: &mut Tracer<'_>);

    /// Visits what a shape holds, such as its prototype and keys, and marks the shapes that it needs.
    ///
    /// A major collection calls this once for each shape that a live cell has or that was
    /// [marked](Tracer::mark_shape), reserved ids included. A minor collection calls it for the shapes
    /// given to [`Heap::remember_shape`](crate::Heap::remember_shape).
    fn trace_shape(&self, _shape: ShapeId, _tracer: &mut Tracer<'_>) {}

    /// Updates or drops weak references, after tracing. Live cells can be read at their new addresses.
    fn sweep_weak(&self, _survivors: &Survivors<'_>) {}

    /// Runs when the heap is usable again: the place to [retire](crate::Heap::retire) the formats of dead shapes.
    fn after_collection(&self, _collection: Collection) {}

    /// Runs before the process ends for lack of memory: the place to flush output.
    fn before_abort(&self) {}
}

/// What a [`Tracer`] feeds.
pub(crate) trait Visitor {
    /// # Safety
    /// `count` traced words start at `first`, and can be written.
    unsafe fn visit_words(&mut self, first: *mut u64, count: usize);

    fn mark_shape(&mut self, shape: ShapeId);
}

/// Keeps cells alive, and updates the words that point at them.
pub struct Tracer<'a> {
    pub(crate) visitor: &'a mut dyn Visitor,
    pub(crate) collection: Collection,
}

impl Tracer<'_> {
    pub fn collection(&self) -> Collection {
        self.collection
    }

    /// Visits a `Value`, a `Gc`, or an `Option` of either.
    #[inline]
    pub fn visit<M: Member>(&mut self, slot: &Cell<M>) {
        self.visit_all(std::slice::from_ref(slot));
    }

    #[inline]
    pub fn visit_all<M: Member>(&mut self, slots: &[Cell<M>]) {
        if M::TRACED {
            // SAFETY: a traced member is one traced word, and a `Cell` can be written.
            unsafe { self.visitor.visit_words(slots.as_ptr().cast_mut().cast(), slots.len()) }
        }
    }

    /// # Safety
    /// `count` words start at `first`, can be written, and are each zero or a value.
    #[inline]
    pub unsafe fn visit_range(&mut self, first: *mut Value, count: usize) {
        // SAFETY: the caller vouches for the words.
        unsafe { self.visitor.visit_words(first.cast(), count) }
    }

    /// Keeps a shape alive though no cell may have it. Does nothing in a minor collection.
    pub fn mark_shape(&mut self, shape: ShapeId) {
        self.visitor.mark_shape(shape);
    }
}

/// What [`Survivors`] consults.
pub(crate) trait Liveness {
    /// Where the cell that was at `address` is, if it lives.
    fn survivor(&self, address: usize) -> Option<usize>;

    fn is_shape_live(&self, shape: ShapeId) -> bool;
}

/// The outcome of tracing.
pub struct Survivors<'a> {
    pub(crate) liveness: &'a dyn Liveness,
    pub(crate) collection: Collection,
}

impl Survivors<'_> {
    pub fn collection(&self) -> Collection {
        self.collection
    }

    /// What a weak reference must hold from here on, or `None` if its cell died.
    pub fn value(&self, value: Value) -> Option<Value> {
        value.as_cell().map_or(Some(value), |cell| self.cell(cell).map(Value::from))
    }

    /// Where a cell is, or `None` if it died.
    pub fn cell<T: HeapLayout>(&self, cell: Gc<T>) -> Option<Gc<T>> {
        // SAFETY: a cell that moved is the same `T`.
        self.liveness.survivor(cell.address()).map(|address| unsafe { Gc::from_address(address) })
    }

    /// Whether a live cell has this shape, or it was marked. Always true in a minor collection.
    pub fn is_shape_live(&self, shape: ShapeId) -> bool {
        self.liveness.is_shape_live(shape)
    }
}

/// Rust data that holds values.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer<'_>);
}

impl<M: Member> Trace for Cell<M> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        tracer.visit(self);
    }
}

impl<T: Trace> Trace for Option<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace> Trace for Vec<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

impl<T: Trace> Trace for VecDeque<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.iter().for_each(|item| item.trace(tracer));
    }
}

/// Allocating while the contents are borrowed mutably panics, if it collects.
impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.borrow().trace(tracer);
    }
}
