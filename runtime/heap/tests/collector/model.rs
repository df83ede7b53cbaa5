//! Seeded random mutation of a graph of cells, checked against a copy in Rust's own heap.

use std::collections::{HashMap, HashSet};
use std::hint::black_box;

use fastrand::Rng;
use ingot_abi::cells::Elements;
use ingot_abi::{Header, ShapeId, Value};
use ingot_heap::{RootedVec, write_barrier_range};

use crate::runtime::{NODE, NOTHING, Node, Runtime, cast};

const ROOTS: usize = 64;
const PINS: usize = 8;
/// Inline, with cards, medium, and large.
const STORE_SIZES: [usize; 8] = [1, 3, 8, 40, 100, 700, 2000, 5000];

/// A cell's id is its identity hash, which must survive every move. Zero is no cell.
type Id = u32;

struct World {
    runtime: Runtime,
    rng: Rng,
    roots: RootedVec,
    root_ids: Vec<Id>,
    edges: HashMap<Id, Vec<Id>>,
    last_id: Id,
}

fn id(value: Value) -> Id {
    value.as_cell().map_or(0, |cell| cell.identity_hash())
}

fn children(value: Value) -> Vec<Value> {
    match cast::<Header>(value).shape() {
        NODE => vec![cast::<Node>(value).left(), cast::<Node>(value).right()],
        _ => cast::<Elements>(value).items().iter().collect(),
    }
}

fn as_store(value: Value) -> Option<ingot_abi::Gc<Elements>> {
    value.as_cell().filter(|cell| cell.shape() == ShapeId::ELEMENTS).map(|_| cast(value))
}

impl World {
    /// A cell a few steps from a root or a pin.
    fn pick(&mut self, pins: &[Value]) -> Value {
        let mut value =
            if self.rng.u8(..4) == 0 { pins[self.rng.usize(..PINS)] } else { self.roots.at(self.rng.usize(..ROOTS)) };
        while self.rng.bool() && value.is_pointer() {
            let next = match as_store(value) {
                Some(store) => store.items().at(self.rng.usize(..store.capacity())),
                None => children(value)[self.rng.usize(..2)],
            };
            value = if next.is_pointer() { next } else { break };
        }
        value
    }

    fn adopt(&mut self, cell: Value) -> Value {
        self.last_id += 1;
        cast::<Header>(cell).set_identity_hash(self.last_id);
        self.edges.insert(self.last_id, children(cell).into_iter().map(id).collect());
        cell
    }

    fn create(&mut self, pins: &[Value]) -> Value {
        let cell = if self.rng.u8(..40) == 0 {
            self.runtime.store(STORE_SIZES[self.rng.usize(..STORE_SIZES.len())]).into()
        } else {
            let left = if self.rng.bool() { self.pick(pins) } else { NOTHING };
            self.runtime.node(self.rng.u64(1 << 50..), left, Value::number(self.rng.f64())).into()
        };
        self.adopt(cell)
    }

    fn link(&mut self, holder: Value, child: Value) {
        let Some(edges) = self.edges.get_mut(&id(holder)) else { return };
        let index = self.rng.usize(..edges.len());
        edges[index] = id(child);
        match (as_store(holder), index) {
            (Some(store), _) => store.set_items_at(index, child),
            (None, 0) => cast::<Node>(holder).set_left(child),
            (None, _) => cast::<Node>(holder).set_right(child),
        }
    }

    fn copy_items(&mut self, from: Value, to: Value) {
        let (Some(source), Some(target)) = (as_store(from), as_store(to)) else { return };
        let count = self.rng.usize(..=source.capacity().min(target.capacity()));
        let start = self.rng.usize(..=target.capacity() - count);
        let slots = &target.items().without_barrier()[start..start + count];
        for (index, slot) in slots.iter().enumerate() {
            slot.set(source.items().at(index));
            self.edges.get_mut(&id(to)).unwrap()[start + index] = id(slot.get());
        }
        write_barrier_range(&target, slots);
    }

    /// Stores into and shortens a store that only `queue` points at.
    fn cycle_queue(&mut self, queue: &mut RootedVec, item: Value) {
        if queue.is_empty() || cast::<Elements>(queue.at(0)).capacity() < 8 {
            let store = self.runtime.store(STORE_SIZES[self.rng.usize(3..STORE_SIZES.len())]).into();
            *queue = [self.adopt(store)].into_iter().collect();
        }
        self.link(queue.at(0), item);
        let (store, count) = (cast::<Elements>(queue.at(0)), self.rng.usize(..4));
        self.edges.get_mut(&id(store.into())).unwrap().drain(..count);
        // SAFETY: the queue has the only pointer to the store.
        queue.set(0, unsafe { self.runtime.heap.trim_front(store, count) }.into());
    }

    fn check(&mut self, extra_roots: impl Iterator<Item = Value>) {
        assert_eq!(self.roots.iter().map(id).collect::<Vec<_>>(), self.root_ids);
        let mut pending: Vec<Value> = self.roots.iter().chain(extra_roots).collect();
        let mut addresses = HashMap::new();
        while let Some(value) = pending.pop() {
            match value.as_cell().map(|cell| addresses.insert(id(value), cell.address())) {
                None => {}
                Some(Some(address)) => assert_eq!(address as u64, value.bits(), "a cell exists twice"),
                Some(None) => {
                    let children = children(value);
                    assert_eq!(children.iter().copied().map(id).collect::<Vec<_>>(), self.edges[&id(value)]);
                    pending.extend(children);
                }
            }
        }
        let live: HashSet<Id> = addresses.into_keys().collect();
        self.edges.retain(|id, _| live.contains(id));
        self.runtime.heap.verify(&self.runtime).unwrap();
    }
}

fn run(options: &str, seed: u64, steps: usize) {
    let mut world = World {
        runtime: Runtime::conservative(options),
        rng: Rng::with_seed(seed),
        roots: (0..ROOTS).map(|_| NOTHING).collect(),
        root_ids: vec![0; ROOTS],
        edges: HashMap::new(),
        last_id: 0,
    };
    let mut pins = [NOTHING; PINS];
    let mut queue = RootedVec::new();
    for step in 1..=steps {
        let value = if world.rng.u8(..3) == 0 { world.pick(&pins) } else { world.create(&pins) };
        let holder = world.pick(&pins);
        match world.rng.u16(..1000) {
            0 => world.runtime.major(),
            1..4 => world.runtime.minor(),
            4..20 => pins[world.rng.usize(..PINS)] = value,
            20..100 => {
                let index = world.rng.usize(..ROOTS);
                world.roots.set(index, value);
                world.root_ids[index] = id(value);
            }
            100..200 => world.copy_items(value, holder),
            200..300 => world.cycle_queue(&mut queue, value),
            300..800 => world.link(holder, value),
            _ => {}
        }
        black_box(&mut pins);
        if step % 1000 == 0 {
            world.check(pins.into_iter().chain(queue.iter()));
        }
    }
    let stats = world.runtime.heap.stats();
    assert!(stats.minor_collections > 0 && stats.major_collections > 0, "{stats:?}");
    assert!(stats.bytes_pinned > 0 && stats.bytes_promoted > 0 && stats.bytes_copied > 0, "{stats:?}");
}

#[test]
fn with_default_settings() {
    (0..2).for_each(|seed| run("", seed, 40_000));
}

#[test]
fn with_a_tiny_nursery() {
    (10..14).for_each(|seed| run("nursery=4K", seed, 15_000));
}

#[test]
fn with_poison_and_constant_evacuation() {
    (20..22).for_each(|seed| run("nursery=32K,protect,verify", seed, 8_000));
}

#[test]
fn with_a_collection_every_few_allocations() {
    run("zeal=3,protect", 30, 4_000);
}
