//! Typed shapes: those that the compiler emitted, and those that are derived from them at run time.

use hashbrown::HashTable;
use ingot_abi::description::{KeyList, TypedShape};
use ingot_abi::program::StaticShape;
use ingot_abi::{Representation, ShapeId, Value};
use ingot_heap::Format;

use super::Shape;
use crate::class::ORDINARY;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::table::{hash_word, spread};
use crate::{Attributes, Context, JsObject, PropertyKey};

/// A [`TypedShape`] that is known to be as the compiler emitted it.
#[derive(Clone, Copy)]
pub(crate) struct Description(pub(super) TypedShape);

impl Description {
    /// # Safety
    /// The keys and the masks are static data, as the ABI describes them.
    #[inline(always)]
    pub unsafe fn new(typed: TypedShape) -> Self {
        Self(typed)
    }

    #[inline(always)]
    pub fn list(self) -> &'static KeyList {
        // SAFETY: `new` was promised static data.
        unsafe { &*self.0.keys }
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        self.list().count as usize
    }

    pub fn keys(self) -> impl DoubleEndedIterator<Item = PropertyKey> + ExactSizeIterator {
        // SAFETY: the keys follow an emitted list.
        unsafe { self.list().keys() }.iter().map(|&key| PropertyKey::from_stored(key))
    }

    #[inline(always)]
    fn mask(self, mask: *const u64) -> &'static [u64] {
        // SAFETY: each mask has a bit for each key.
        unsafe { std::slice::from_raw_parts(mask, self.count().div_ceil(64)) }
    }

    #[inline(always)]
    pub fn representation(self, slot: usize) -> Representation {
        let has = |mask| self.mask(mask)[slot / 64] >> (slot % 64) & 1 == 1;
        match (has(self.0.pointer_mask), has(self.0.raw_f64_mask)) {
            (true, _) => Representation::Tagged,
            (false, true) => Representation::Float,
            (false, false) => Representation::Integer,
        }
    }

    /// Whether `shape` is tagged, and has as many keys and slots as this one.
    #[inline(always)]
    pub fn may_finish(self, shape: &Shape) -> bool {
        (shape.tagged, shape.count(), shape.capacity) == (ShapeId::NONE, self.count(), self.list().capacity)
    }

    /// False also for a shape whose masks are longer than a word.
    #[inline(always)]
    pub fn is_all_tagged(self) -> bool {
        // SAFETY: a mask has at least one word.
        unsafe { *self.0.pointer_mask }.trailing_ones() == self.list().count
    }

    fn representations(self) -> impl Iterator<Item = Representation> {
        (0..self.count()).map(move |slot| self.representation(slot))
    }

    #[inline(always)]
    pub fn admits(self, values: &[Value]) -> bool {
        values.iter().enumerate().all(|(slot, &value)| self.representation(slot).encode(value).is_some())
    }
}

/// Finds static shapes by what leads to them.
#[derive(Default)]
pub(super) struct StaticIndex {
    by_parent: HashTable<ShapeId>,
    /// The shapes of literals that have no constant slot.
    by_keys: HashTable<ShapeId>,
}

fn hash_keys(keys: impl Iterator<Item = PropertyKey>) -> u64 {
    spread(keys.fold(0, |hash: u32, key| hash.rotate_left(5).wrapping_add(key.hash())))
}

fn hash_child(parent: ShapeId, key: PropertyKey) -> u64 {
    spread(hash_word(u64::from(parent.0) << 32 | u64::from(key.hash())))
}

impl Context {
    fn static_shapes(&self) -> &'static [StaticShape] {
        // SAFETY: the program is as the compiler emitted it.
        unsafe { self.program.shapes.get() }
    }

    fn static_shape(&self, id: ShapeId) -> &'static StaticShape {
        &self.static_shapes()[(id.0 - ShapeId::FIRST_STATIC.0) as usize]
    }

    pub(crate) fn description(&self, id: ShapeId) -> Description {
        Description(self.static_shape(id).typed)
    }

    fn constant_mask(&self, id: ShapeId) -> &'static [u64] {
        let mask = self.static_shape(id).constant_mask;
        if mask.is_null() { &[] } else { self.description(id).mask(mask) }
    }

    fn static_ids(&self) -> impl Iterator<Item = ShapeId> + use<> {
        (0..self.static_shapes().len() as u32).map(|index| ShapeId(ShapeId::FIRST_STATIC.0 + index))
    }

    pub(super) fn register_static_formats(&self) {
        for id in self.static_ids() {
            let typed = self.description(id);
            let pointers = typed.mask(typed.0.pointer_mask);
            self.heap.register(id, Format::object(typed.list().capacity as usize, typed.count(), pointers));
        }
    }

    fn static_index(&self) -> &StaticIndex {
        self.shapes.statics.get_or_init(|| {
            let mut index = StaticIndex::default();
            let by_keys = |&id: &ShapeId| hash_keys(self.description(id).keys());
            let by_parent = |&id: &ShapeId| {
                self.description(id).keys().next_back().map_or(0, |key| hash_child(self.static_shape(id).parent, key))
            };
            for id in self.static_ids() {
                if self.static_shape(id).parent != ShapeId::NONE {
                    index.by_parent.insert_unique(by_parent(&id), id, by_parent);
                }
                if !self.static_shape(id).is_instance && self.constant_mask(id).iter().all(|&word| word == 0) {
                    index.by_keys.insert_unique(by_keys(&id), id, by_keys);
                }
            }
            index
        })
    }

    /// Makes a static shape whose prototype is evident: a literal's, or that of the shape that it extends.
    pub(super) fn build_static_shape(&mut self, id: ShapeId) {
        let (is_instance, parent) = (self.static_shape(id).is_instance, self.static_shape(id).parent);
        let prototype = match parent {
            _ if !is_instance => Some(Some(OBJECT_PROTOTYPE.get(self))),
            ShapeId::NONE => None,
            _ => self.try_shape(parent).map(Shape::prototype),
        };
        if let Some(prototype) = prototype {
            self.claim_static_shape(id, prototype);
        }
    }

    /// Gives a static shape `prototype` if it is free to take it, and tells whether that is its prototype.
    pub(crate) fn claim_static_shape(&mut self, id: ShapeId, prototype: Option<JsObject>) -> bool {
        if let Some(shape) = self.shapes.get(id) {
            return shape.prototype() == prototype;
        }
        if !self.static_shape(id).is_instance
            && !prototype.is_some_and(|prototype| OBJECT_PROTOTYPE.is(self, prototype))
        {
            return false;
        }
        let typed = self.description(id);
        let tagged = self.tagged_prefix(typed, prototype, typed.count());
        let shape = Shape {
            constant_mask: self.constant_mask(id),
            ..self.typed_sibling(tagged, typed.representations().collect())
        };
        self.shapes.define(self.heap, id, shape);
        true
    }

    /// The tagged shape that adding the first `count` keys one by one leads to.
    pub(crate) fn tagged_prefix(&mut self, typed: Description, prototype: Option<JsObject>, count: usize) -> ShapeId {
        let root = self.root_shape(&ORDINARY, prototype, typed.list().capacity);
        typed.keys().take(count).fold(root, |shape, key| self.tagged_transition(shape, key, Attributes::DEFAULT))
    }

    fn typed_sibling(&self, tagged: ShapeId, representations: Box<[Representation]>) -> Shape {
        let hash = representations.iter().fold(tagged.0, |hash, &next| hash_word(u64::from(hash) << 2 | next as u64));
        Shape { tagged, representations, ..self.shape(tagged).derive(hash) }
    }

    /// The dynamic shape with the keys of `tagged` and these representations.
    fn dynamic_typed_shape(&self, tagged: ShapeId, mut representations: Vec<Representation>) -> ShapeId {
        while representations.pop_if(|last| *last == Representation::Tagged).is_some() {}
        if representations.is_empty() {
            return tagged;
        }
        let new = self.typed_sibling(tagged, representations.into());
        let found = self
            .shapes
            .find(new.hash, |shape| (shape.tagged, &shape.representations) == (tagged, &new.representations));
        found.unwrap_or_else(|| self.shapes.add(self.heap, new))
    }

    /// The typed shape that `typed` describes for objects with `prototype`, whose tagged shape is `tagged`.
    pub(super) fn typed_shape(&mut self, typed: Description, prototype: Option<JsObject>, tagged: ShapeId) -> ShapeId {
        let id = typed.list().shape;
        let is_static = self.shapes.is_static(id) && self.description(id).representations().eq(typed.representations());
        if is_static && self.claim_static_shape(id, prototype) {
            return id;
        }
        self.dynamic_typed_shape(tagged, typed.representations().collect())
    }

    /// The shape after `key` is added with `value`, and whether any value that fits it would lead there too.
    pub(crate) fn transition(
        &mut self,
        from: ShapeId,
        key: PropertyKey,
        attributes: Attributes,
        value: Value,
    ) -> (ShapeId, bool) {
        let shape = self.shape(from);
        if shape.tagged == ShapeId::NONE {
            return (self.tagged_transition(from, key, attributes), true);
        }
        let (count, prototype) = (shape.count(), shape.prototype());
        let child = self.static_child(from, key).filter(|_| attributes == Attributes::DEFAULT);
        let fits = child.is_none_or(|child| self.description(child).representation(count).encode(value).is_some());
        if let Some(child) = child
            && fits
            && self.claim_static_shape(child, prototype)
        {
            return (child, true);
        }
        let shape = self.shape(from);
        let inline = shape.capacity as usize - usize::from(count >= shape.capacity as usize);
        let kept = shape.representations.iter().copied().take(inline).collect();
        (self.dynamic_typed_shape(self.tagged_transition(shape.tagged, key, attributes), kept), fits)
    }

    /// The static shape that has the slots of `parent` just as they are, and then `key`.
    fn static_child(&self, parent: ShapeId, key: PropertyKey) -> Option<ShapeId> {
        if !self.shapes.is_static(parent) {
            return None;
        }
        let before = self.description(parent);
        let follows = |&id: &ShapeId| {
            let after = self.description(id);
            let known = |word: usize| self.constant_mask(parent).get(word).copied().unwrap_or(0);
            self.static_shape(id).parent == parent
                && after.keys().next_back() == Some(key)
                && after.list().capacity == before.list().capacity
                && after.representations().take(after.count() - 1).eq(before.representations())
                && self.constant_mask(id).iter().enumerate().all(|(word, constants)| constants & !known(word) == 0)
        };
        self.static_index().by_parent.find(hash_child(parent, key), follows).copied()
    }

    /// A new object in a shape that `typed` describes. `values` fit.
    ///
    /// # Safety
    /// `shape` has the capacity and the representations of `typed`, and as many keys as there are values.
    #[inline(always)]
    pub(crate) unsafe fn allocate_typed(&mut self, shape: ShapeId, typed: Description, values: &[Value]) -> JsObject {
        // SAFETY: the caller vouches for the shape, and each of its slots is filled.
        unsafe {
            let object = self.allocate_slots(shape, typed.list().capacity);
            for (slot, &value) in values.iter().enumerate() {
                object.slot(slot as u32).set(typed.representation(slot).encode(value).unwrap_unchecked());
            }
            object
        }
    }

    /// # Safety
    /// `shape` is tagged, has this capacity, and has as many keys as there are values, all inline.
    #[inline]
    pub(crate) unsafe fn allocate_tagged(&mut self, shape: ShapeId, capacity: u32, values: &[Value]) -> JsObject {
        // SAFETY: the caller vouches for the shape, and each of its slots is filled.
        unsafe {
            let object = self.allocate_slots(shape, capacity);
            values.iter().zip(0..).for_each(|(value, slot)| object.slot(slot).set(value.bits()));
            object
        }
    }
}

pub(crate) fn object_from_properties(cx: &mut Context, keys: &[PropertyKey], values: &[Value]) -> JsObject {
    assert_eq!(keys.len(), values.len());
    let suits = |&id: &ShapeId| cx.description(id).keys().eq(keys.iter().copied()) && cx.description(id).admits(values);
    if let Some(&id) = cx.static_index().by_keys.find(hash_keys(keys.iter().copied()), suits) {
        // SAFETY: a static shape is as its description says.
        return unsafe { cx.allocate_typed(id, cx.description(id), values) };
    }
    let prototype = OBJECT_PROTOTYPE.get(cx);
    let capacity =
        if keys.is_empty() || keys.len() > 128 { crate::object::DEFAULT_CAPACITY } else { keys.len() as u32 };
    let object = JsObject::with_capacity(cx, Some(prototype), capacity);
    for (&key, &value) in keys.iter().zip(values) {
        crate::cache::define(cx, object, key, value).expect("a new object takes any property");
    }
    object
}

impl Context {
    /// Whether [`JsObject::from_properties`] gives some objects with these keys a static shape.
    pub fn has_static_shape(&self, keys: &[PropertyKey]) -> bool {
        let suits = |&id: &ShapeId| self.description(id).keys().eq(keys.iter().copied());
        self.static_index().by_keys.find(hash_keys(keys.iter().copied()), suits).is_some()
    }
}
