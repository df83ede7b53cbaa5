//! An embedder with a few kinds of cell, and with control over what the machine stack pins.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::hint::black_box;

use ingot_abi::cells::{Elements, Store};
use ingot_abi::layout::HeapLayout;
use ingot_abi::{Gc, Header, ShapeId, Value, heap_layout};
use ingot_heap::{Collection, Embedder, Ephemeron, Format, Heap, Survivors, Tracer};

heap_layout! {
    pub struct Node: Header { id: u64, left: Value, right: Value }
}

pub const NODE: ShapeId = ShapeId::FIRST_INTERNAL;
const EPHEMERON: ShapeId = ShapeId(NODE.0 + 1);
pub const NOTHING: Value = Value::UNDEFINED;

pub struct Runtime {
    pub heap: Heap,
    /// What each dynamic shape holds.
    pub shapes: RefCell<BTreeMap<ShapeId, Cell<Value>>>,
    pub weak: RefCell<Vec<Option<Value>>>,
    dead_shapes: RefCell<Vec<ShapeId>>,
}

impl Embedder for Runtime {
    fn trace_roots(&self, _tracer: &mut Tracer<'_>) {}

    fn trace_shape(&self, shape: ShapeId, tracer: &mut Tracer<'_>) {
        self.shapes.borrow().get(&shape).into_iter().for_each(|held| tracer.visit(held));
    }

    fn sweep_weak(&self, survivors: &Survivors<'_>) {
        for entry in self.weak.borrow_mut().iter_mut() {
            *entry = entry.and_then(|value| survivors.value(value));
        }
        let mut shapes = self.shapes.borrow_mut();
        let dead = shapes.extract_if(.., |&shape, _| !survivors.is_shape_live(shape));
        self.dead_shapes.borrow_mut().extend(dead.map(|(shape, _)| shape));
    }

    fn after_collection(&self, _collection: Collection) {
        self.dead_shapes.take().into_iter().for_each(|shape| self.heap.retire(shape));
    }
}

impl Runtime {
    /// A runtime that scans the whole machine stack, as a real one does.
    pub fn conservative(options: &str) -> Self {
        let heap = Heap::new(Box::leak(Box::default()), options.parse().unwrap());
        heap.register(NODE, Format::of::<Node>());
        heap.register(EPHEMERON, Format::ephemeron());
        Self { heap, shapes: RefCell::default(), weak: RefCell::default(), dead_shapes: RefCell::default() }
    }

    /// A runtime that ignores the machine stack, so that no stray word pins a cell that a test expects to move or die.
    pub fn precise(options: &str) -> Self {
        let runtime = Self::conservative(options);
        // SAFETY: an empty scan reads nothing, and these tests root what they keep across a collection.
        unsafe { runtime.heap.set_stack_base(0) };
        runtime
    }

    pub fn minor(&self) {
        self.heap.collect(self, Collection::Minor);
    }

    pub fn major(&self) {
        self.heap.collect(self, Collection::Major);
    }

    /// Collects with `word` on the scanned part of the stack.
    #[inline(never)]
    pub fn collect_with_word(&self, collection: Collection, word: usize) {
        let words = [word];
        // SAFETY: the stack is readable up to the end of a local variable.
        unsafe { self.heap.set_stack_base(black_box(&words).as_ptr_range().end as usize) };
        self.heap.collect(self, collection);
        black_box(&words);
        // SAFETY: as in `precise`.
        unsafe { self.heap.set_stack_base(0) };
    }

    pub fn node(&self, id: u64, left: Value, right: Value) -> Gc<Node> {
        self.heap
            .allocate(self, Node { base: Header::new(NODE, 0), id: id.into(), left: left.into(), right: right.into() })
    }

    pub fn leaf(&self, id: u64) -> Gc<Node> {
        self.node(id, NOTHING, NOTHING)
    }

    pub fn store(&self, capacity: usize) -> Gc<Elements> {
        let head = Elements { base: Store { base: Header::new(ShapeId::ELEMENTS, 0), capacity: capacity.into() } };
        self.heap.allocate_filled(self, head, Value::HOLE)
    }

    pub fn ephemeron(&self, key: Value, value: Value) -> Gc<Ephemeron> {
        self.heap.allocate(self, Ephemeron { base: Header::new(EPHEMERON, 0), key: key.into(), value: value.into() })
    }

    /// An ordinary object with these words in its slots.
    pub fn object(&self, shape: ShapeId, slots: &[u64]) -> Gc<Header> {
        let address = self.heap.allocate_raw(self, 8 + size_of_val(slots));
        // SAFETY: the memory has room for the header and the slots.
        unsafe {
            (address as *mut Header).write(Header::new(shape, 0));
            (address as *mut u64).add(1).copy_from(slots.as_ptr(), slots.len());
            Gc::from_address(address)
        }
    }

    /// Watches a cell without keeping it alive.
    pub fn watch(&self, cell: impl Into<Value>) -> usize {
        let mut weak = self.weak.borrow_mut();
        weak.push(Some(cell.into()));
        weak.len() - 1
    }

    pub fn watched(&self, index: usize) -> Option<Value> {
        self.weak.borrow()[index]
    }
}

pub fn cast<T: HeapLayout>(value: Value) -> Gc<T> {
    // SAFETY: each test knows what it stored.
    unsafe { value.as_cell().expect("a cell").cast() }
}

pub fn id_of(value: Value) -> u64 {
    assert_eq!(cast::<Header>(value).shape(), NODE);
    cast::<Node>(value).id()
}

pub fn slot(object: Gc<Header>, index: usize) -> &'static Cell<Value> {
    // SAFETY: each test knows the slots of its objects, and uses the result at once.
    unsafe { &*((object.address() + ingot_abi::cells::slot_offset(index)) as *const Cell<Value>) }
}
