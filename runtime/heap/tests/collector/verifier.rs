//! Each kind of corruption that the verifier must report.

use ingot_abi::{Header, ShapeId, Value};
use ingot_heap::{Format, Persistent};

use crate::runtime::{NOTHING, Runtime};

#[track_caller]
fn assert_reports(runtime: &Runtime, fragments: [&str; 2]) {
    let message = runtime.heap.verify(runtime).unwrap_err().to_string();
    assert!(fragments.iter().all(|fragment| message.contains(fragment)), "{message}");
}

#[test]
fn a_shape_falsely_declared_pointer_free() {
    let runtime = Runtime::precise("");
    runtime.heap.register(ShapeId::FIRST_STATIC, Format::object(2, 2, &[0]));
    runtime.object(ShapeId::FIRST_STATIC, &[0, runtime.leaf(1).address() as u64]);
    assert_reports(&runtime, ["slot 1 of the Object", "declared raw"]);
}

#[test]
fn a_missed_barrier_in_a_field() {
    let runtime = Runtime::precise("");
    let holder = Persistent::new(runtime.leaf(1));
    runtime.major();
    holder.get().right.set(runtime.leaf(2).into());
    assert_reports(&runtime, ["right of the Node", "without the write barrier"]);
}

#[test]
fn a_missed_barrier_beside_a_dirty_card() {
    let runtime = Runtime::precise("");
    let store = Persistent::new(runtime.store(5000));
    runtime.major();
    store.get().set_items_at(0, runtime.leaf(1).into());
    runtime.heap.verify(&runtime).unwrap();
    store.get().items().without_barrier()[100].set(runtime.leaf(2).into());
    assert_reports(&runtime, ["item 100 of the Elements", "without the write barrier"]);
}

#[test]
fn a_pointer_that_was_not_rooted() {
    let runtime = Runtime::precise("protect");
    let stale = runtime.leaf(1);
    runtime.minor();
    assert_ne!(stale.id(), 1, "freed memory is poisoned");
    let root = Persistent::new(Value::from(stale));
    assert_reports(&runtime, ["a root", "points at no cell"]);
    root.set(runtime.node(2, stale.into(), NOTHING).into());
    assert_reports(&runtime, ["left of the Node", "points at no cell"]);
}

#[test]
fn a_shape_without_a_format() {
    let runtime = Runtime::precise("");
    runtime.heap.allocate(&runtime, Header::new(ShapeId(999), 0));
    assert_reports(&runtime, ["shape 999", "without a format"]);
}

#[test]
#[should_panic = "the heap is corrupt"]
fn the_verify_setting_checks_at_each_collection() {
    let runtime = Runtime::precise("verify");
    runtime.heap.allocate(&runtime, Header::new(ShapeId(999), 0));
    runtime.minor();
}
