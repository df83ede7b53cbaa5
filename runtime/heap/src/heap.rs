//! The heap as its embedder sees it: allocation, and the few ways to change a cell's extent.

use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::rc::Rc;

use ingot_abi::layout::{Field, HeapLayout, Tail};
use ingot_abi::member::Member;
use ingot_abi::mutator::Mutator;
use ingot_abi::{Gc, Header, ShapeId, Value};

use crate::cell::{self, WORD};
use crate::collect::{Collector, Finalizer};
use crate::embedder::{Collection, Embedder};
use crate::format::Format;
use crate::inspect::{self, VerifyError};
use crate::options::Options;
use crate::space::MAX_SMALL_CELL;
use crate::stats::Stats;
use crate::{barrier, stack};

/// The garbage-collected heap of one thread.
///
/// Every new cell is young, whatever its size, so stores into it need no barrier until the next allocation.
pub struct Heap {
    mutator: &'static Mutator,
    collector: Rc<RefCell<Collector>>,
    /// How many [`NoCollection`] guards exist.
    holds: Cell<usize>,
    external: Cell<usize>,
    /// The value of `external` at which a collection is due.
    external_trigger: Cell<usize>,
    stack_base: Cell<Option<usize>>,
}

impl Heap {
    /// Reserves address space for this thread's heap. The formats of strings, symbols, bindings and
    /// stores are registered; all others are the embedder's to register.
    pub fn new(mutator: &'static Mutator, options: Options) -> Self {
        mutator.top.set(0);
        mutator.limit.set(0);
        let collector = Collector::new(options);
        let external_trigger = Cell::new(collector.policy.external_allowance());
        let collector = Rc::new(RefCell::new(collector));
        barrier::install(Rc::as_ptr(&collector));
        Self {
            mutator,
            collector,
            holds: Cell::new(0),
            external: Cell::new(0),
            external_trigger,
            stack_base: Cell::new(None),
        }
    }

    #[inline(always)]
    pub fn mutator(&self) -> &'static Mutator {
        self.mutator
    }

    /// Says where the scan of the machine stack ends. By default, it asks the system for the thread's stack.
    ///
    /// # Safety
    /// Whenever the heap collects, it runs on a stack that is readable up to `address`, and no frame above holds a cell.
    pub unsafe fn set_stack_base(&self, address: usize) {
        self.stack_base.set(Some(address));
    }

    /// Gives the cells of `shape` a format, which they need before the next collection.
    pub fn register(&self, shape: ShapeId, format: Format) {
        self.collector.borrow_mut().formats.register(shape, format);
    }

    /// Forgets the format of a shape that the last major collection found dead, and that no cell has got since.
    pub fn retire(&self, shape: ShapeId) {
        self.collector.borrow_mut().formats.retire(shape);
    }

    /// The write barrier of shapes: call it when what [`Embedder::trace_shape`] visits may have become young.
    /// Minor collections then trace the shape until all that it holds is old.
    pub fn remember_shape(&self, shape: ShapeId) {
        self.collector.borrow_mut().young_shapes.push(shape);
    }

    /// Uninitialised young memory for `size` bytes, a multiple of 8. Before the next allocation, the
    /// caller fills it with cells whose traced words are all initialised: one cell, if it is more than 16 KiB.
    #[inline(always)]
    pub fn allocate_raw(&self, embedder: &dyn Embedder, size: usize) -> usize {
        Self::bump(self.mutator, size).unwrap_or_else(|| self.allocate_slowly(embedder, size))
    }

    /// As [`Heap::allocate_raw`], if the chunk of the heap's `mutator` has the room.
    #[inline(always)]
    pub fn bump(mutator: &Mutator, size: usize) -> Option<usize> {
        debug_assert!(size.is_multiple_of(WORD) && size > 0);
        let top = mutator.top.get();
        (size <= MAX_SMALL_CELL && top + size <= mutator.limit.get()).then(|| mutator.top.replace(top + size))
    }

    /// Moves `cell`, whose header names a shape with the format of `T`, into the heap. Any tail must be empty.
    #[inline(always)]
    pub fn allocate<T: HeapLayout>(&self, embedder: &dyn Embedder, cell: T) -> Gc<T> {
        assert!(T::LAYOUT.tail.is_none() || tail_length(&cell) == 0, "the tail would be uninitialised");
        // SAFETY: the size is that of the cell, which has no items.
        unsafe { self.place(embedder, cell, size_of::<T>()) }
    }

    /// Allocates a cell whose tail is as long as the length field of `head` says, and is all `item`.
    #[inline(always)]
    pub fn allocate_filled<T: HeapLayout, M: Member>(&self, embedder: &dyn Embedder, head: T, item: M) -> Gc<T> {
        // SAFETY: every item is written.
        unsafe { self.allocate_with_tail(embedder, head, |items| items.fill(MaybeUninit::new(item))) }
    }

    /// Allocates a cell whose tail is as long as the length field of `head` says, and is then written by `fill`.
    ///
    /// # Safety
    /// `fill` does not allocate, and initialises every item if the items are traced.
    #[inline(always)]
    pub unsafe fn allocate_with_tail<T: HeapLayout, M: Member>(
        &self,
        embedder: &dyn Embedder,
        head: T,
        fill: impl FnOnce(&mut [MaybeUninit<M>]),
    ) -> Gc<T> {
        let items = tail_of::<T>().items;
        assert!(items.size == size_of::<M>() && items.traced == M::TRACED, "the tail has items of another type");
        let length = tail_length(&head);
        // A length beyond any limit must reach the slow path instead of wrapping around.
        let size = T::LAYOUT.size_with_tail(length.min(1 << 48));
        // SAFETY: the size is that of the cell, and the items are filled before the next allocation.
        unsafe {
            let cell = self.place(embedder, head, size);
            fill(std::slice::from_raw_parts_mut((cell.address() + items.offset) as *mut MaybeUninit<M>, length));
            cell
        }
    }

    /// # Safety
    /// `size` is the size of the cell that starts with `head`, and the caller initialises any traced tail.
    #[inline(always)]
    unsafe fn place<T: HeapLayout>(&self, embedder: &dyn Embedder, head: T, size: usize) -> Gc<T> {
        let address = self.allocate_raw(embedder, size);
        // SAFETY: the memory is fresh, aligned and large enough.
        unsafe {
            (address as *mut T).write(head);
            Gc::from_address(address)
        }
    }

    #[cold]
    #[inline(never)]
    fn allocate_slowly(&self, embedder: &dyn Embedder, size: usize) -> usize {
        if self.holds.get() == 0 {
            let external_due = self.external.get() >= self.external_trigger.get();
            let due = self.collector.borrow_mut().collection_due(size, external_due);
            if let Some(collection) = due {
                self.collect(embedder, collection);
            }
        }
        let attempt = || self.collector.borrow_mut().allocate(self.mutator, size);
        attempt().unwrap_or_else(|| {
            self.collect(embedder, Collection::Major);
            attempt().unwrap_or_else(|| self.collector.borrow().exhausted(embedder))
        })
    }

    /// Collects, unless a [`NoCollection`] guard exists. A major collection follows if the heap calls for one.
    #[inline(never)]
    pub fn collect(&self, embedder: &dyn Embedder, collection: Collection) {
        if self.holds.get() > 0 {
            return;
        }
        let base = self.stack_base.get().unwrap_or_else(ingot_system::process::stack_base);
        self.stack_base.set(Some(base));
        stack::with_words(base, &mut |stack| {
            let mut next = Some(collection);
            while let Some(collection) = next {
                next = self.collect_once(embedder, collection, stack);
            }
        });
    }

    fn collect_once(
        &self,
        embedder: &dyn Embedder,
        collection: Collection,
        stack: &stack::Words,
    ) -> Option<Collection> {
        let _hold = self.no_collection();
        let next = self.collector.borrow_mut().collect(self.mutator, embedder, collection, stack, &self.external);
        self.external_trigger.set(self.external.get() + self.collector.borrow().policy.external_allowance());
        embedder.after_collection(collection);
        next
    }

    /// Until the guard is dropped, allocation grows the heap and never collects.
    pub fn no_collection(&self) -> NoCollection<'_> {
        self.holds.set(self.holds.get() + 1);
        NoCollection(self)
    }

    /// Has `finalize` called when `cell` has died, or when the heap is dropped. It may read the cell's
    /// untraced fields. Of the heap's methods, it may call only [`Heap::remove_external`].
    pub fn add_finalizer<T: HeapLayout>(&self, cell: Gc<T>, finalize: fn(Gc<T>)) {
        self.collector.borrow_mut().finalizers.add(Finalizer::new(cell, finalize));
    }

    /// Counts memory that cells own outside the heap towards the next collection. Never collects by itself.
    pub fn add_external(&self, bytes: usize) {
        self.external.set(self.external.get() + bytes);
        if self.external.get() >= self.external_trigger.get() {
            self.mutator.limit.set(self.mutator.top.get());
        }
    }

    pub fn remove_external(&self, bytes: usize) {
        self.external.set(self.external.get().saturating_sub(bytes));
    }

    /// Gives a cell another shape of the same size. Pointers that are stored in it from here on need the barrier.
    ///
    /// # Safety
    /// Before the next allocation, the cell has the contents that `shape` describes.
    #[inline]
    pub unsafe fn reshape(&self, cell: &Header, shape: ShapeId) {
        let address = std::ptr::from_ref(cell) as usize;
        // SAFETY: both formats fit the cell.
        unsafe {
            debug_assert!({
                let formats = &self.collector.borrow().formats;
                formats.size_of(address) == formats.get(shape).size_of(address)
            });
            cell.set_shape(shape);
        }
    }

    /// Drops the first `count` items of a tail of words, without moving the rest. The cell then starts
    /// at the address that is returned.
    ///
    /// # Safety
    /// The cell is not static and has no finalizer. The caller replaces the only pointer to it, with the write barrier.
    pub unsafe fn trim_front<T: HeapLayout>(&self, cell: Gc<T>, count: usize) -> Gc<T> {
        let Tail { items, length } = tail_of::<T>();
        assert!(items.size == WORD, "only a tail of words can be trimmed");
        let remaining = tail_length(&*cell).checked_sub(count).expect("the tail has the items");
        let (from, to) = (cell.address(), cell.address() + count * WORD);
        // SAFETY: the head moves within the cell, and what it leaves behind becomes fillers.
        unsafe {
            std::ptr::copy(from as *const T, to as *mut T, 1);
            write_length(to, length, remaining);
            cell::fill(from..to);
            self.collector.borrow_mut().spaces.move_start(from, to);
            Gc::from_address(to)
        }
    }

    /// Checks every cell and root, and that no write barrier was missed.
    pub fn verify(&self, embedder: &dyn Embedder) -> Result<(), VerifyError> {
        let mut collector = self.collector.borrow_mut();
        collector.spaces.young.eden.note_top(self.mutator.top.get());
        inspect::verify(&collector.spaces, &collector.formats, embedder)
    }

    /// Describes a value for debugging: for a cell, its layout, its place in the heap and each of its fields.
    pub fn describe(&self, value: Value) -> String {
        inspect::describe(&self.collector.borrow().formats, value)
    }

    /// The memory outside the heap that cells own.
    pub fn external_bytes(&self) -> usize {
        self.external.get()
    }

    /// The bytes in the nursery, as of the last call of [`Heap::stats`].
    pub fn nursery_used(&self) -> usize {
        self.collector.borrow().spaces.young.eden.used()
    }

    pub fn stats(&self) -> Stats {
        let mut collector = self.collector.borrow_mut();
        collector.spaces.young.eden.note_top(self.mutator.top.get());
        collector.stats()
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        self.collector.borrow_mut().finalizers.run_all();
        barrier::uninstall();
        self.mutator.top.set(0);
        self.mutator.limit.set(0);
    }
}

/// A scope in which allocation never collects.
#[must_use = "collections are held off only until the guard is dropped"]
pub struct NoCollection<'a>(&'a Heap);

impl Drop for NoCollection<'_> {
    fn drop(&mut self) {
        self.0.holds.set(self.0.holds.get() - 1);
    }
}

#[inline(always)]
fn tail_of<T: HeapLayout>() -> Tail {
    T::LAYOUT.tail.expect("the layout has a tail")
}

#[inline(always)]
fn tail_length<T: HeapLayout>(head: &T) -> usize {
    // SAFETY: the length is a field of `T`.
    unsafe { tail_of::<T>().length.read_length(std::ptr::from_ref(head) as usize) }
}

/// # Safety
/// The cell at `address` has the field, and room for `length` items.
unsafe fn write_length(address: usize, field: Field, length: usize) {
    let place = address + field.offset;
    // SAFETY: the field lies in the cell and is aligned for its size.
    unsafe { if field.size == WORD { *(place as *mut usize) = length } else { *(place as *mut u32) = length as u32 } }
}
