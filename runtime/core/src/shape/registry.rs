//! The table of shapes by id, the weak index that finds them by contents, and their death.

use std::cell::{OnceCell, RefCell, UnsafeCell};

use hashbrown::HashTable;
use ingot_abi::cells::{Array, Closure};
use ingot_abi::{Representation, ShapeId};
use ingot_heap::{Format, Heap, Survivors, Tracer};

use super::Shape;
use super::typed::StaticIndex;
use crate::Context;
use crate::bigint::BigInt;
use crate::function::NATIVE_SHAPE;
use crate::intrinsics::{ARRAY_PROTOTYPE, FUNCTION_PROTOTYPE, MAP_PROTOTYPE, SET_PROTOTYPE};
use crate::table::spread;

pub(crate) struct Shapes {
    /// Reserved and static shapes are absent until they are first needed.
    by_id: UnsafeCell<Vec<Option<Box<Shape>>>>,
    index: RefCell<HashTable<ShapeId>>,
    first_dynamic: ShapeId,
    /// The reserved and static shapes that are present. They never die.
    permanent: RefCell<Vec<ShapeId>>,
    dead: RefCell<Vec<ShapeId>>,
    free: RefCell<Vec<ShapeId>>,
    pub(super) statics: OnceCell<StaticIndex>,
}

impl Shapes {
    pub fn new(static_count: usize) -> Self {
        let first_dynamic = ShapeId(ShapeId::FIRST_STATIC.0 + static_count as u32);
        Self {
            by_id: UnsafeCell::new((0..first_dynamic.0).map(|_| None).collect()),
            index: RefCell::default(),
            first_dynamic,
            permanent: RefCell::default(),
            dead: RefCell::default(),
            free: RefCell::default(),
            statics: OnceCell::new(),
        }
    }

    /// The result stays valid while the shape is alive.
    #[inline(always)]
    pub fn get(&self, id: ShapeId) -> Option<&Shape> {
        // SAFETY: the vector is changed only inside `edit`, and a box stays where it is.
        unsafe { &*self.by_id.get() }.get(id.0 as usize)?.as_deref()
    }

    fn edit<R>(&self, change: impl FnOnce(&mut Vec<Option<Box<Shape>>>) -> R) -> R {
        // SAFETY: no change reads a shape, and none drops one that is alive.
        change(unsafe { &mut *self.by_id.get() })
    }

    #[inline]
    pub(super) fn find(&self, hash: u32, matches: impl Fn(&Shape) -> bool) -> Option<ShapeId> {
        let test = |&id: &ShapeId| self.get(id).is_some_and(|shape| shape.hash == hash && matches(shape));
        self.index.borrow().find(spread(hash), test).copied()
    }

    /// Gives `shape` a dynamic id, and files it.
    #[cold]
    pub(super) fn add(&self, heap: &Heap, shape: Shape) -> ShapeId {
        let id = self.free.borrow_mut().pop().unwrap_or_else(|| {
            self.edit(|shapes| {
                shapes.push(None);
                ShapeId(shapes.len() as u32 - 1)
            })
        });
        self.define(heap, id, shape);
        self.file(id);
        id
    }

    pub(super) fn define(&self, heap: &Heap, id: ShapeId, shape: Shape) {
        // The format of a static shape comes from its masks.
        if !self.is_static(id) {
            heap.register(id, shape.format());
        }
        heap.remember_shape(id);
        let shape = Box::new(shape);
        self.edit(|shapes| shapes[id.0 as usize] = Some(shape));
        if id < self.first_dynamic {
            self.permanent.borrow_mut().push(id);
        }
    }

    /// Lets `find` return the shape.
    pub(super) fn file(&self, id: ShapeId) {
        let hash = |&id: &ShapeId| spread(self.get(id).map_or(0, |shape| shape.hash));
        self.index.borrow_mut().insert_unique(hash(&id), id, hash);
    }

    #[inline]
    pub fn is_static(&self, id: ShapeId) -> bool {
        (ShapeId::FIRST_STATIC..self.first_dynamic).contains(&id)
    }

    pub fn mark_permanent(&self, tracer: &mut Tracer) {
        self.permanent.borrow().iter().for_each(|&id| tracer.mark_shape(id));
    }

    pub fn trace(&self, id: ShapeId, tracer: &mut Tracer) {
        let Some(shape) = self.get(id) else { return };
        tracer.visit(&shape.prototype);
        tracer.visit(&shape.listed);
        shape.keys.trace(shape.first_own_key as usize..shape.count(), tracer);
        [shape.parent, shape.tagged].into_iter().filter(|&id| id != ShapeId::NONE).for_each(|id| tracer.mark_shape(id));
    }

    /// Drops the shapes that a major collection has found dead, and tells whether there were any.
    pub fn sweep(&self, survivors: &Survivors) -> bool {
        let mut dead = self.dead.borrow_mut();
        dead.extend(
            self.index.borrow_mut().extract_if(|&mut id| id >= self.first_dynamic && !survivors.is_shape_live(id)),
        );
        for id in dead.iter() {
            let shape = self.edit(|shapes| shapes[id.0 as usize].take()).expect("a filed shape is present");
            if shape.first_own_key < shape.count {
                shape.keys.truncate(shape.first_own_key as usize);
            }
        }
        !dead.is_empty()
    }

    pub fn retire_dead(&self, heap: &Heap) {
        for id in self.dead.take() {
            heap.retire(id);
            self.free.borrow_mut().push(id);
        }
    }
}

impl Context {
    /// The shape of a live object. It never collects.
    #[inline(always)]
    pub(crate) fn shape(&self, id: ShapeId) -> &Shape {
        self.shapes.get(id).unwrap_or_else(|| {
            Self::current().try_shape(id).expect("an object of a reserved or static shape has its prototype")
        })
    }

    /// The shape, which is made if it is reserved or static. `None` if its prototype is not known yet.
    #[cold]
    pub(crate) fn try_shape(&mut self, id: ShapeId) -> Option<&Shape> {
        if self.shapes.get(id).is_none() {
            match id {
                _ if self.shapes.is_static(id) => self.build_static_shape(id),
                ShapeId::CLOSURE | NATIVE_SHAPE => _ = FUNCTION_PROTOTYPE.get(self),
                ShapeId::MAP => _ = MAP_PROTOTYPE.get(self),
                ShapeId::SET => _ = SET_PROTOTYPE.get(self),
                _ if crate::array::plain_kind(id).is_some() => _ = ARRAY_PROTOTYPE.get(self),
                _ => {}
            }
        }
        self.shapes.get(id)
    }

    /// Registers the formats of the cells that can be allocated before their shapes are made.
    pub(crate) fn register_formats(&self) {
        self.heap.register(ShapeId::BIGINT, Format::of::<BigInt>());
        for id in [ShapeId::CLOSURE, NATIVE_SHAPE] {
            self.heap.register(id, Format::of::<Closure>());
        }
        for kind in Representation::ALL {
            self.heap.register(ShapeId::array(kind), Format::of::<Array>());
        }
        self.register_static_formats();
    }
}
