//! Conservative roots, and the traps that come with them.

use ingot_abi::{Header, Value};
use ingot_heap::{Collection, KeepAlive, Persistent, RootedVec};

use crate::runtime::{NOTHING, Node, Runtime, cast, id_of};

const KINDS: [Collection; 2] = [Collection::Minor, Collection::Major];

#[test]
fn any_pointer_into_a_cell_pins_it_in_every_space() {
    let runtime = Runtime::precise("protect,verify");
    for (capacity, old) in [(4, false), (4, true), (5000, false), (5000, true)] {
        let size = 16 + 8 * capacity;
        for offset in [0, 1, 8, size - 1, size, 16 | 1 << 63] {
            let root = Persistent::new(Value::from(runtime.store(capacity)));
            if old {
                runtime.major();
            }
            let store = root.get();
            let watch = runtime.watch(store);
            drop(root);
            for collection in KINDS {
                runtime.collect_with_word(collection, store.bits() as usize + offset);
                assert_eq!(runtime.watched(watch), Some(store), "{capacity} items, old: {old}, offset {offset}");
            }
            runtime.major();
            assert_eq!(runtime.watched(watch), None);
        }
    }
}

#[test]
fn a_pointer_on_a_boundary_pins_both_sides_even_across_chunks() {
    // Under zeal, each cell has a chunk of its own.
    for options in ["", "zeal=1000"] {
        let runtime = Runtime::precise(options);
        let cells: RootedVec = (0..4).map(|id| runtime.leaf(id).into()).collect();
        let before: Vec<u64> = cells.iter().map(|cell| !cell.bits()).collect();
        runtime.collect_with_word(Collection::Minor, !before[2] as usize);
        assert_eq!([!cells.at(1).bits(), !cells.at(2).bits()], before[1..3]);
    }
}

#[test]
fn a_promoted_cell_remembers_the_pinned_cell_that_it_points_at() {
    for collection in KINDS {
        let runtime = Runtime::precise("protect,verify");
        let parent = Persistent::new(runtime.leaf(1));
        runtime.store(1);
        let child = runtime.leaf(2);
        parent.get().set_left(child.into());
        for _ in 0..3 {
            runtime.collect_with_word(collection, child.address() + 8);
        }
        assert!(parent.get().has(Header::OLD) && !child.has(Header::OLD));
        runtime.minor();
        assert_ne!(parent.get().left(), child.into());
        assert_eq!(id_of(parent.get().left()), 2);
    }
}

#[test]
fn a_stale_word_does_not_revive_a_dead_cell() {
    for (capacity, old) in [(4, false), (4, true), (5000, false), (5000, true)] {
        let runtime = Runtime::precise("");
        // The neighbours keep the dead cell's line and block in use.
        let cells: RootedVec = [1, capacity, 1].into_iter().map(|capacity| runtime.store(capacity).into()).collect();
        let collection = if old { Collection::Major } else { Collection::Minor };
        if old {
            runtime.major();
        }
        let stale = cells.at(1).bits() as usize + 16;
        cells.set(1, NOTHING);
        runtime.heap.collect(&runtime, collection);
        runtime.collect_with_word(Collection::Major, stale);
        assert!(runtime.heap.stats().bytes_old <= 2 * 24 && runtime.heap.stats().bytes_pinned <= 24);
        runtime.heap.verify(&runtime).unwrap();
    }
}

#[test]
fn allocation_steps_around_pinned_cells() {
    let runtime = Runtime::precise("nursery=64K");
    let pinned = (0..100).map(|id| runtime.leaf(id)).last().unwrap();
    runtime.collect_with_word(Collection::Minor, pinned.address() + 8);
    let _hold = runtime.heap.no_collection();
    assert!((0..1000).any(|capacity| runtime.store(capacity % 7).address() > pinned.address()));
    assert_eq!(id_of(pinned.into()), 99);
}

#[test]
fn a_pinned_cell_that_many_old_cells_point_at_is_promoted_in_place() {
    let runtime = Runtime::precise("protect,verify");
    let owner = runtime.leaf(7);
    let members: RootedVec = (0..1000).map(|id| runtime.node(id, owner.into(), NOTHING).into()).collect();
    for _ in 0..4 {
        runtime.collect_with_word(Collection::Minor, owner.address() + 8);
    }
    assert!(owner.has(Header::OLD));
    owner.set_left(runtime.leaf(8).into());
    runtime.minor();
    runtime.collect_with_word(Collection::Major, owner.address() + 8);
    assert!(owner.has(Header::OLD) && id_of(owner.left()) == 8);
    runtime.major();
    let moved = cast::<Node>(cast::<Node>(members.at(500)).left());
    assert!(moved != owner && moved.id() == 7 && id_of(moved.left()) == 8);
}

#[test]
fn a_guard_keeps_a_cell_that_is_otherwise_unused() {
    let runtime = Runtime::conservative("protect");
    let (_guard, watch) = guard_and_watch(&runtime);
    runtime.major();
    assert_eq!(runtime.watched(watch).map(id_of), Some(2));
}

#[inline(never)]
fn guard_and_watch(runtime: &Runtime) -> (KeepAlive, usize) {
    let cell = runtime.leaf(2);
    (KeepAlive::new(cell), runtime.watch(cell))
}

#[test]
fn locals_survive_in_deep_recursion() {
    fn descend(runtime: &Runtime, depth: u64) {
        let local = runtime.node(depth, runtime.leaf(depth + 1).into(), NOTHING);
        if depth > 0 {
            descend(runtime, depth - 1);
        }
        runtime.store(20);
        assert_eq!((local.id(), id_of(local.left())), (depth, depth + 1));
    }
    let runtime = Runtime::conservative("nursery=16K,protect");
    descend(&runtime, 2000);
    assert!(runtime.heap.stats().minor_collections > 10);
}
