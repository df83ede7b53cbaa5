//! Roots that a `static` names, with a value of their own in each thread.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering};

use ingot_abi::Value;
use ingot_heap::Tracer;

use crate::Context;

/// The values of a thread's [`LazyRoot`]s. Item zero stays empty.
#[derive(Default)]
pub(crate) struct Roots(Vec<Cell<Option<Value>>>);

impl Roots {
    pub fn trace(&self, tracer: &mut Tracer) {
        tracer.visit_all(&self.0);
    }
}

/// A root that takes its index when it is first set, so there is no central list of them.
pub(crate) struct LazyRoot(AtomicU32);

impl LazyRoot {
    pub const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    #[inline(always)]
    pub fn get(&self, cx: &Context) -> Option<Value> {
        cx.roots.0.get(self.0.load(Ordering::Relaxed) as usize)?.get()
    }

    pub fn set(&self, cx: &mut Context, value: Value) {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let index = crate::class::assign_once(&self.0, &NEXT) as usize;
        if index >= cx.roots.0.len() {
            cx.roots.0.resize(index + 1, Cell::new(None));
        }
        cx.roots.0[index].set(Some(value));
    }
}
