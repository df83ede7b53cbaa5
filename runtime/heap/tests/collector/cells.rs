//! Formats, and the ways in which a cell may change.

use ingot_abi::cells::{Elements, Latin1Str, RawElements, Store, Str};
use ingot_abi::{Gc, Header, ShapeId, Value};
use ingot_heap::{Format, Persistent};

use crate::runtime::{NOTHING, Runtime, cast, id_of, slot};

const SHAPE: ShapeId = ShapeId::FIRST_STATIC;

#[test]
fn a_mask_of_any_width_says_which_slots_are_traced() {
    let runtime = Runtime::precise("protect");
    let is_traced = |slot: usize| [0, 62, 63, 64, 199].contains(&slot);
    runtime.heap.register(SHAPE, Format::object(200, 200, &[1 | 3 << 62, 1, 0, 1 << 7]));
    let before: Vec<u64> = (0..200).map(|id| runtime.leaf(id).address() as u64).collect();
    let object = Persistent::new(runtime.object(SHAPE, &before));
    runtime.major();
    for (index, &word) in before.iter().enumerate() {
        let value = slot(object.get(), index).get();
        assert_eq!(value.bits() != word, is_traced(index));
        assert!(!is_traced(index) || id_of(value) == index as u64);
    }
    ingot_abi::member::store(&object.get(), slot(object.get(), 199), runtime.leaf(1000).into());
    for _ in 0..3 {
        runtime.minor();
        assert_eq!(id_of(slot(object.get(), 199).get()), 1000);
    }
}

#[test]
fn a_static_cell_is_neither_moved_nor_written() {
    #[repr(align(8))]
    struct ReadOnly([u64; 2]);
    static EMPTY: ReadOnly = ReadOnly([Header::word(ShapeId::ELEMENTS, Header::STATIC | Header::OLD), 0]);
    // SAFETY: the words are a store without items.
    let empty = Value::from(unsafe { Gc::<Elements>::from_address(EMPTY.0.as_ptr() as usize) });
    let runtime = Runtime::precise("protect,verify");
    let (holder, watch) = (Persistent::new(runtime.node(1, empty, NOTHING)), runtime.watch(empty));
    runtime.minor();
    runtime.major();
    assert_eq!((holder.get().left(), runtime.watched(watch)), (empty, Some(empty)));
}

#[test]
fn a_tail_of_bytes_moves_whole_at_every_length() {
    let runtime = Runtime::precise("protect,verify");
    for length in 0..80u8 {
        let base = Str { base: Header::new(ShapeId::LATIN1, 0), length: u32::from(length).into(), hash: 0.into() };
        let string = Persistent::new(runtime.heap.allocate_filled(&runtime, Latin1Str { base }, length));
        runtime.minor();
        runtime.minor();
        assert!(string.get().bytes().iter().eq(std::iter::repeat_n(length, length.into())));
    }
}

#[test]
fn an_old_raw_store_can_become_a_tagged_one() {
    for capacity in [4, 500, 5000] {
        let runtime = Runtime::precise("protect,verify");
        let head =
            RawElements { base: Store { base: Header::new(ShapeId::RAW_ELEMENTS, 0), capacity: capacity.into() } };
        let root = Persistent::<Value>::new(runtime.heap.allocate_filled(&runtime, head, Value::HOLE.bits()).into());
        runtime.major();
        // SAFETY: every item is a value.
        unsafe { runtime.heap.reshape(&cast::<Header>(root.get()), ShapeId::ELEMENTS) };
        cast::<Elements>(root.get()).set_items_at(3, runtime.leaf(9).into());
        runtime.minor();
        assert_eq!(id_of(cast::<Elements>(root.get()).items().at(3)), 9);
    }
}

#[test]
fn trimming_moves_no_item_and_keeps_what_the_barrier_saw() {
    for (capacity, old) in [(10, false), (10, true), (500, true), (5000, false), (5000, true)] {
        let runtime = Runtime::precise("protect,verify");
        let store = Persistent::new(runtime.store(capacity));
        if old {
            runtime.major();
        }
        store.get().set_items_at(capacity - 1, runtime.leaf(5).into());
        let last_item = |store: Gc<Elements>| store.items().without_barrier().last().unwrap().as_ptr();
        let before = last_item(store.get());
        for count in [1, capacity - 3] {
            // SAFETY: the handle has the only pointer.
            store.set(unsafe { runtime.heap.trim_front(store.get(), count) });
        }
        assert_eq!(last_item(store.get()), before);
        for collect in [Runtime::minor, Runtime::minor, Runtime::major] {
            collect(&runtime);
            assert_eq!((store.get().capacity(), id_of(store.get().items().at(1))), (2, 5));
        }
    }
}

#[test]
fn a_long_tail_keeps_the_barrier_until_it_has_had_many_stores() {
    let runtime = Runtime::precise("protect,verify");
    let store = Persistent::new(runtime.store(4096));
    runtime.major();
    for (stores, keeps_barrier) in [(100, true), (4096, false)] {
        (0..stores).for_each(|index| store.get().set_items_at(index, runtime.leaf(index as u64).into()));
        assert_eq!(store.get().has(Header::BARRIER), keeps_barrier);
        (0..3).for_each(|_| runtime.minor());
        assert!(
            store.get().has(Header::BARRIER) && store.get().items().iter().take(stores).map(id_of).eq(0..stores as u64)
        );
    }
}

#[test]
fn the_printer_follows_the_layout() {
    let runtime = Runtime::precise("");
    let store = runtime.store(18);
    let node = runtime.node(7, store.into(), Value::number(1.5));
    let (node_address, store_address) = (node.address(), store.address());
    assert_eq!(
        runtime.heap.describe(node.into()),
        format!(
            "Node {node_address:#x} (shape 10, 32 bytes, young)\n  id: 7\n  left: <Elements {store_address:#x}>\n  right: 1.5"
        ),
    );
    assert!(runtime.heap.describe(store.into()).ends_with("<hole>, ... 2 more]"));
    runtime.heap.register(SHAPE, Format::object(3, 2, &[0b10]));
    let object = runtime.object(SHAPE, &[5, Value::TRUE.bits(), 0]);
    assert!(runtime.heap.describe(object.into()).ends_with("young)\n  slot 0: 5\n  slot 1: true"));
}
