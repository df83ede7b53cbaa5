//! Weak references, ephemerons, finalizers and shapes.

use std::cell::{Cell, RefCell};

use ingot_abi::{Gc, ShapeId, Value};
use ingot_heap::{Collection, Ephemeron, Format, Persistent, RootedVec};

use crate::runtime::{NOTHING, Node, Runtime, cast, id_of};

#[test]
fn a_weak_reference_follows_its_cell_until_it_dies() {
    let runtime = Runtime::precise("protect,verify");
    let root = Persistent::new(Value::from(runtime.leaf(1)));
    let (kept, dropped) = (runtime.watch(root.get()), runtime.watch(runtime.leaf(2)));
    for collect in [Runtime::minor, Runtime::minor, Runtime::major] {
        let before = root.get();
        collect(&runtime);
        assert_ne!(root.get(), before);
        assert_eq!((runtime.watched(kept), runtime.watched(dropped)), (Some(root.get()), None));
    }
    drop(root);
    runtime.major();
    assert_eq!(runtime.watched(kept), None);
}

#[test]
fn an_ephemeron_does_not_keep_its_key_even_through_its_value() {
    let runtime = Runtime::precise("protect,verify");
    let key = runtime.leaf(1).into();
    let pair = Persistent::new(runtime.ephemeron(key, runtime.node(2, key, NOTHING).into()));
    runtime.collect_with_word(Collection::Major, key.bits() as usize + 8);
    runtime.minor();
    assert_eq!((id_of(pair.get().key()), id_of(pair.get().value())), (1, 2));
    runtime.major();
    assert_eq!((pair.get().key(), pair.get().value()), (Value::HOLE, Value::HOLE));
}

/// A quadratic collector would take hours.
#[test]
fn a_long_chain_of_ephemerons_lives_and_dies_in_one_collection_in_any_order() {
    const LENGTH: usize = 100_000;
    let runtime = Runtime::precise("nursery=16M");
    let keys: Vec<Value> = (0..=LENGTH).map(|id| runtime.leaf(id as u64).into()).collect();
    let mut pairs: Vec<Gc<Ephemeron>> = keys.windows(2).map(|keys| runtime.ephemeron(keys[0], keys[1])).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut pairs);
    let (pairs, head) = (RootedVec::from_iter(pairs), Persistent::new(keys[0]));
    runtime.major();
    assert!(pairs.iter().all(|pair| id_of(pair.key()) + 1 == id_of(pair.value())));
    drop(head);
    runtime.major();
    assert!(pairs.iter().all(|pair| pair.key().is_hole()));
}

thread_local! {
    static FINALIZED: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

fn finalized_leaf(runtime: &Runtime, id: u64) -> Gc<Node> {
    let node = runtime.leaf(id);
    runtime.heap.add_finalizer(node, |node| FINALIZED.with_borrow_mut(|ids| ids.push(node.id())));
    node
}

#[test]
fn each_finalizer_runs_once_when_its_cell_dies() {
    let runtime = Runtime::precise("protect,verify");
    let [_, second, _third] =
        [1, 2, 3].map(|id| Some(Persistent::new(finalized_leaf(&runtime, id))).filter(|_| id > 1));
    (0..3).for_each(|_| runtime.minor());
    assert_eq!(FINALIZED.take(), [1]);
    drop(second);
    runtime.major();
    assert_eq!(FINALIZED.take(), [2]);
    drop(runtime);
    assert_eq!(FINALIZED.take(), [3]);
}

#[test]
fn memory_outside_the_heap_brings_on_collections() {
    let runtime = Runtime::precise("");
    for id in 0..200 {
        finalized_leaf(&runtime, id);
        runtime.heap.add_external(1 << 20);
    }
    let stats = runtime.heap.stats();
    assert!(FINALIZED.take().len() > 180 && stats.major_collections > 0, "{stats:?}");
}

#[test]
fn a_shape_holds_its_prototype_while_a_cell_has_the_shape() {
    let runtime = Runtime::precise("protect,verify");
    let [inner, outer] = [ShapeId(200), ShapeId(201)];
    let define = |shape, prototype: Value| {
        runtime.heap.register(shape, Format::object(1, 0, &[]));
        runtime.shapes.borrow_mut().insert(shape, Cell::new(prototype));
        runtime.heap.remember_shape(shape);
    };
    define(inner, runtime.leaf(1).into());
    define(outer, runtime.object(inner, &[0]).into());
    let object = Persistent::new(runtime.object(outer, &[0]));
    let prototype = |shape| runtime.shapes.borrow()[&shape].get();

    runtime.collect_with_word(Collection::Major, prototype(inner).bits() as usize + 8);
    for collect in [Runtime::minor, Runtime::minor, Runtime::minor, Runtime::major] {
        collect(&runtime);
        assert_eq!((cast::<Node>(prototype(outer)).shape(), id_of(prototype(inner))), (inner, 1));
    }
    drop(object);
    runtime.major();
    assert!(runtime.shapes.borrow().is_empty() && runtime.heap.stats().bytes_old == 0);
}
