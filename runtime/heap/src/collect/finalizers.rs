//! The cells that own something outside the heap, and must be told when they die.

use ingot_abi::layout::HeapLayout;
use ingot_abi::{Gc, Header};

use crate::cell;
use crate::embedder::{Collection, Liveness};

pub struct Finalizer {
    cell: usize,
    finalize: fn(Gc<Header>),
}

impl Finalizer {
    pub fn new<T: HeapLayout>(cell: Gc<T>, finalize: fn(Gc<T>)) -> Self {
        // SAFETY: all `Gc`s are thin pointers, which are passed alike, and the function only ever gets this cell.
        let finalize = unsafe { std::mem::transmute::<fn(Gc<T>), fn(Gc<Header>)>(finalize) };
        Self { cell: cell.address(), finalize }
    }

    fn run(&self) {
        // SAFETY: the cell's memory is untouched until the collection ends.
        (self.finalize)(unsafe { Gc::from_address(self.cell) });
    }
}

/// Kept by generation, so that a minor collection never looks at an old one.
#[derive(Default)]
pub struct Finalizers {
    young: Vec<Finalizer>,
    old: Vec<Finalizer>,
}

impl Finalizers {
    pub fn add(&mut self, finalizer: Finalizer) {
        // SAFETY: the cell is alive.
        let is_old = unsafe { cell::header(finalizer.cell) }.has(Header::OLD);
        if is_old { &mut self.old } else { &mut self.young }.push(finalizer);
    }

    /// Finalizes the cells that died, and follows the others.
    pub fn sweep(&mut self, liveness: &impl Liveness, collection: Collection) {
        let mut affected = std::mem::take(&mut self.young);
        if collection == Collection::Major {
            affected.append(&mut self.old);
        }
        for finalizer in affected {
            match liveness.survivor(finalizer.cell) {
                Some(cell) => self.add(Finalizer { cell, ..finalizer }),
                None => finalizer.run(),
            }
        }
    }

    pub fn run_all(&mut self) {
        self.young.drain(..).chain(self.old.drain(..)).for_each(|finalizer| finalizer.run());
    }
}
