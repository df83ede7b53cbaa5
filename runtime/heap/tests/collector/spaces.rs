//! Ageing, the size of the nursery, and the reuse and release of memory.

use std::collections::HashSet;

use ingot_abi::{Header, Value};
use ingot_heap::{Persistent, RootedVec};

use crate::runtime::{NOTHING, Node, Runtime, cast, id_of};

/// Prepends `length` nodes to a list.
fn extend_list(runtime: &Runtime, list: &Persistent, length: u64) {
    for id in 0..length {
        let node = runtime.leaf(id);
        node.set_left(list.get());
        list.set(node.into());
    }
}

fn is_resident(address: usize) -> bool {
    let mut flags = 0u8;
    // SAFETY: `sysconf` has no precondition, and `mincore` writes one byte for one page.
    let status = unsafe {
        libc::mincore((address & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1)) as *mut _, 1, &mut flags)
    };
    status == 0 && flags & 1 == 1
}

#[test]
fn a_survivor_is_copied_twice_and_then_left_alone() {
    let runtime = Runtime::precise("");
    let node = Persistent::new(runtime.leaf(1));
    let history = [(); 4].map(|()| {
        runtime.minor();
        (node.get().has(Header::OLD), runtime.heap.stats().bytes_copied)
    });
    assert_eq!(history, [(false, 32), (true, 64), (true, 64), (true, 64)]);
}

#[test]
fn the_nursery_grows_with_survival_and_shrinks_again() {
    let runtime = Runtime::precise("");
    let initial = runtime.heap.stats().nursery_size;
    let list = Persistent::new(NOTHING);
    extend_list(&runtime, &list, 1_000_000);
    let built = runtime.heap.stats();
    assert!(built.nursery_size > initial, "{built:?}");
    assert!(built.bytes_copied < built.bytes_allocated * 5 / 4, "long-lived data skips ageing: {built:?}");
    for _ in 0..2_000_000 {
        if runtime.heap.stats().nursery_size == initial {
            return;
        }
        runtime.store(100);
    }
    panic!("the nursery stays large: {:?}", runtime.heap.stats());
}

#[test]
fn no_collection_happens_in_a_scope_that_forbids_it() {
    let runtime = Runtime::precise("zeal=1,nursery=4K");
    let hold = runtime.heap.no_collection();
    let nodes: Vec<_> = (0..10_000).map(|id| runtime.leaf(id)).collect();
    runtime.major();
    assert!(nodes.iter().map(|node| node.id()).eq(0..10_000) && runtime.heap.stats().minor_collections == 0);
    drop(hold);
    runtime.leaf(0);
    assert_eq!(runtime.heap.stats().minor_collections, 1);
}

#[test]
fn zeal_leaves_no_room_for_an_inline_allocation() {
    let runtime = Runtime::precise("zeal=10");
    for id in 0..101 {
        runtime.leaf(id);
        assert_eq!(runtime.heap.mutator().top, runtime.heap.mutator().limit);
    }
    assert_eq!(runtime.heap.stats().minor_collections, 10);
}

#[test]
fn medium_and_large_stores_die_young_and_their_memory_is_reused() {
    for capacity in [1000, 100_000] {
        let runtime = Runtime::precise("");
        let addresses: HashSet<_> = (0..400).map(|_| runtime.store(capacity).address()).collect();
        let stats = runtime.heap.stats();
        assert!(addresses.len() < 100 && stats.bytes_promoted == 0 && stats.major_collections == 0, "{stats:?}");
    }
}

#[test]
fn a_major_collection_evacuates_sparse_blocks_and_returns_their_memory() {
    let runtime = Runtime::precise("");
    let nodes: RootedVec = (0..1_000_000).map(|id| runtime.leaf(id).into()).collect();
    runtime.major();
    let addresses: Vec<usize> = nodes.iter().step_by(1000).map(|node| node.bits() as usize).collect();
    let kept: RootedVec = nodes.iter().step_by(100).collect();
    drop(nodes);
    runtime.major();
    assert!(kept.iter().map(id_of).eq((0..1_000_000).step_by(100)));
    let resident = addresses.iter().filter(|&&address| is_resident(address)).count();
    assert!(resident < addresses.len() / 2, "{resident} of {} sampled pages are resident", addresses.len());
}

#[test]
fn a_dead_large_store_returns_its_memory_once_demand_has_passed() {
    let runtime = Runtime::precise("");
    let middle = runtime.store(2_000_000).address() + 8_000_000;
    runtime.minor();
    assert!(is_resident(middle));
    (0..30).for_each(|_| runtime.minor());
    assert!(!is_resident(middle));
}

#[test]
fn promotion_fills_the_holes_between_old_cells() {
    let runtime = Runtime::precise("");
    let nodes: RootedVec = (0..10_000).map(|id| runtime.leaf(id).into()).collect();
    runtime.major();
    let end = nodes.iter().map(Value::bits).max().unwrap();
    (0..10_000).filter(|index| index % 100 < 25).for_each(|index| nodes.set(index, NOTHING));
    runtime.major();
    let list = Persistent::new(NOTHING);
    extend_list(&runtime, &list, 100);
    (0..2).for_each(|_| runtime.minor());
    assert!(cast::<Node>(list.get()).has(Header::OLD) && list.get().bits() < end);
    runtime.heap.verify(&runtime).unwrap();
}
