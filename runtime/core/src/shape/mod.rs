//! Shapes: what an object's header says about its class, prototype, keys and slots.
//!
//! Shapes with only tagged slots form a tree: a root has no keys, and a child adds one. A *typed* shape
//! is one of those, its *tagged sibling*, plus a representation for each slot. A dictionary's shape is a root.
//!
//! Making a shape allocates nothing in the heap. A shape that no cell has dies in the next major
//! collection, so callers allocate first and look up the shape last, or use `Context::allocating`.

mod keys;
mod memo;
mod recent;
mod registry;
#[cfg(test)]
mod tests;
mod typed;

use std::cell::Cell;
use std::rc::Rc;

use ingot_abi::cells::{Elements, Object};
use ingot_abi::{Gc, Representation, ShapeId};
use ingot_heap::Format;

use self::keys::Keys;
pub(crate) use self::memo::{Memo, construct_literal, finish_object};
pub(crate) use self::recent::{Known, Recent};
pub(crate) use self::registry::Shapes;
pub(crate) use self::typed::{Description, object_from_properties};
use crate::class::ORDINARY;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::object::{DEFAULT_CAPACITY, Place, indexed};
use crate::table::hash_word;
use crate::{Attributes, Class, Context, JsObject, PropertyKey};

/// The most inline slots that the objects of a prototype get because earlier ones needed them.
const MAX_LEARNED_CAPACITY: u32 = 24;
/// With this many children, a shape is that of objects whose keys are data.
const MAX_CHILDREN: u16 = 512;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct ShapeFlags: u8 {
        const NOT_EXTENSIBLE = 1;
        /// The first slot points at a table of the properties. Every prototype is a dictionary.
        const DICTIONARY = 2;
        /// A function whose own properties have not been made yet.
        const LAZY = 4;
        /// A dictionary that is the only object of its shape, so that caches can hold its own values.
        const UNIQUE = 8;
        /// The rest are about arrays and their dense elements.
        const READ_ONLY_LENGTH = 16;
        const READ_ONLY_ELEMENTS = 32;
        const PERMANENT_ELEMENTS = 64;
        const SEALED = 1 | 64;
        const FROZEN = 1 | 16 | 32 | 64;
    }
}

pub(crate) struct Shape {
    pub class: &'static Class,
    prototype: Cell<Option<Gc<Object>>>,
    keys: Rc<Keys>,
    /// The tagged shape without the last key, or `NONE` for a root.
    pub parent: ShapeId,
    /// The tagged sibling of a typed shape, and `NONE` for any other.
    pub tagged: ShapeId,
    /// The inline slots. With more properties than that, the last one points at the rest.
    pub capacity: u32,
    count: u32,
    /// This shape traces the keys from here on; its ancestors trace those before.
    first_own_key: u32,
    /// Where the registry files it.
    hash: u32,
    pub flags: ShapeFlags,
    /// Whether some property has a symbol as its key, is an accessor, or has other than the default attributes.
    irregular: bool,
    /// In a root: the most properties that an object which started here has had, if they overflowed.
    outgrown: Cell<u8>,
    /// How many children it has had.
    children: Cell<u16>,
    /// The position of the hidden property that has the indexed ones.
    pub indexed: Option<u32>,
    /// The keys of a plain shape, once somebody has listed them.
    listed: Cell<Option<Gc<Elements>>>,
    /// For the first so many slots of a typed shape. The rest are tagged.
    pub representations: Box<[Representation]>,
    /// The slots of a static shape that must not be written.
    constant_mask: &'static [u64],
}

impl Shape {
    #[inline(always)]
    pub fn prototype(&self) -> Option<JsObject> {
        self.prototype.get().map(JsObject)
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count as usize
    }

    #[inline(always)]
    pub fn is_dictionary(&self) -> bool {
        self.flags.contains(ShapeFlags::DICTIONARY)
    }

    #[inline(always)]
    pub fn is_extensible(&self) -> bool {
        !self.flags.contains(ShapeFlags::NOT_EXTENSIBLE)
    }

    /// Whether the keys of the shape are all the own keys of its objects.
    #[inline]
    pub fn lists_all_keys(&self) -> bool {
        !self.flags.intersects(ShapeFlags::DICTIONARY | ShapeFlags::LAZY)
            && self.indexed.is_none()
            && self.class.exotic.is_none()
    }

    /// Whether it also has only the properties that assignments to names make.
    #[inline]
    pub fn is_plain(&self) -> bool {
        self.lists_all_keys() && !self.irregular
    }

    #[inline]
    pub fn property(&self, index: usize) -> (PropertyKey, Attributes) {
        self.keys.at(index)
    }

    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<usize> {
        self.keys.find(key, self.count())
    }

    #[inline]
    pub fn representation(&self, index: usize) -> Representation {
        self.representations.get(index).copied().unwrap_or(Representation::Tagged)
    }

    #[inline]
    pub fn is_constant(&self, index: usize) -> bool {
        self.constant_mask.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// Where property `index` is.
    #[inline]
    pub fn place(&self, index: usize) -> Place {
        let (slot, last) = (index as u32, self.capacity - 1);
        if self.count > self.capacity && slot >= last {
            Place::Overflow { slot: last, index: (slot - last) as u16 }
        } else {
            Place::Inline { slot, representation: self.representation(index) }
        }
    }

    fn format(&self) -> Format {
        let used = if self.is_dictionary() { 1 } else { self.count.min(self.capacity) as usize };
        let base = match self.class.layout {
            Some(layout) => Format::from_layout(layout),
            None => Format::object(self.capacity as usize, used, &[]),
        };
        let typed = self.representations.len().min(used);
        let tagged = (0..typed).filter(|&slot| self.representation(slot) == Representation::Tagged);
        tagged.fold(base, Format::with_traced_slot).with_traced_slots(typed..used)
    }

    fn root(class: &'static Class, prototype: Option<JsObject>, capacity: u32, flags: ShapeFlags) -> Self {
        Self {
            class,
            prototype: Cell::new(prototype.map(|prototype| prototype.0)),
            keys: Rc::default(),
            parent: ShapeId::NONE,
            tagged: ShapeId::NONE,
            capacity,
            count: 0,
            first_own_key: 0,
            hash: root_hash(class, prototype, capacity, flags),
            flags,
            irregular: false,
            outgrown: Cell::new(0),
            children: Cell::new(0),
            indexed: None,
            listed: Cell::new(None),
            representations: Box::default(),
            constant_mask: &[],
        }
    }

    /// A tagged shape like this one, that shares its keys and owns none of them.
    fn derive(&self, hash: u32) -> Self {
        Self {
            prototype: self.prototype.clone(),
            keys: self.keys.clone(),
            listed: Cell::new(None),
            outgrown: Cell::new(0),
            children: Cell::new(0),
            tagged: ShapeId::NONE,
            first_own_key: self.count,
            hash,
            representations: Box::default(),
            constant_mask: &[],
            ..*self
        }
    }
}

#[inline(always)]
fn root_hash(class: &'static Class, prototype: Option<JsObject>, capacity: u32, flags: ShapeFlags) -> u32 {
    let rest = std::ptr::from_ref(class).addr() as u64 ^ u64::from(capacity) << 8 ^ u64::from(flags.bits());
    hash_word(u64::from(prototype.map_or(0, JsObject::hash)) << 32 ^ rest)
}

impl JsObject {
    /// The keys of an object whose shape is plain, in a store that the shape keeps and nobody may change.
    #[inline]
    pub(crate) fn plain_keys(self, cx: &mut Context) -> Option<Gc<Elements>> {
        self.remembered_keys(cx).or_else(|| self.shape(cx).is_plain().then(|| self.list_keys(cx)))
    }

    /// As [`JsObject::plain_keys`], if that has been asked of the shape before.
    #[inline(always)]
    pub(crate) fn remembered_keys(self, cx: &Context) -> Option<Gc<Elements>> {
        cx.shapes.get(self.shape_id())?.listed.get()
    }

    #[cold]
    fn list_keys(self, cx: &mut Context) -> Gc<Elements> {
        let keys = crate::array::store::new_elements(cx, self.shape(cx).count());
        let shape = self.shape(cx);
        (0..shape.count()).for_each(|index| keys.set_items_at(index, shape.property(index).0.as_stored()));
        shape.listed.set(Some(keys));
        cx.heap.remember_shape(self.shape_id());
        keys
    }
}

impl Context {
    pub(crate) fn root_shape_with(
        &mut self,
        class: &'static Class,
        prototype: Option<JsObject>,
        capacity: u32,
        flags: ShapeFlags,
    ) -> ShapeId {
        let found = self.shapes.find(root_hash(class, prototype, capacity, flags), |shape| {
            (shape.count, shape.tagged, shape.capacity, shape.flags) == (0, ShapeId::NONE, capacity, flags)
                && (shape.prototype(), shape.class) == (prototype, class)
        });
        let id = found.unwrap_or_else(|| {
            if let Some(prototype) = prototype {
                let _hold = self.heap.no_collection();
                prototype.become_dictionary(self, 0);
            }
            self.shapes.add(self.heap, Shape::root(class, prototype, capacity, flags))
        });
        self.allocating.set(id);
        id
    }

    /// A new shape for a dictionary.
    pub(crate) fn unique_shape(&self, dictionary: JsObject) -> ShapeId {
        let shape = dictionary.shape(self);
        self.shapes.add(self.heap, Shape { flags: shape.flags | ShapeFlags::UNIQUE, ..shape.derive(dictionary.hash()) })
    }

    /// Has the next objects of the prototype start with more room, if a new shape overflows.
    fn note_outgrown(&self, shape: &Shape) {
        if shape.count > shape.capacity
            && shape.count <= MAX_LEARNED_CAPACITY
            && !shape.prototype().is_none_or(|prototype| OBJECT_PROTOTYPE.is(self, prototype))
        {
            let root =
                std::iter::successors(Some(shape), |shape| self.shapes.get(shape.parent)).last().unwrap_or(shape);
            root.outgrown.update(|most| most.max(shape.count as u8));
        }
    }

    /// The shape and the capacity of a new ordinary object of which only the prototype is known.
    #[inline]
    pub(crate) fn learned_root_shape(&mut self, prototype: Option<JsObject>) -> (ShapeId, u32) {
        let root = self.root_shape(&ORDINARY, prototype, DEFAULT_CAPACITY);
        match self.shape(root).outgrown.get().into() {
            0 => (root, DEFAULT_CAPACITY),
            capacity => (self.root_shape(&ORDINARY, prototype, capacity), capacity),
        }
    }

    /// Whether assigning to `key` would make one more child of a shape that has had very many.
    pub(crate) fn would_crowd(&self, from: ShapeId, key: PropertyKey) -> bool {
        self.shape(from).children.get() >= MAX_CHILDREN && self.existing_child(from, key, Attributes::DEFAULT).is_err()
    }

    /// The child, or the hash to file it under.
    fn existing_child(&self, from: ShapeId, key: PropertyKey, attributes: Attributes) -> Result<ShapeId, u32> {
        let hash = hash_word(u64::from(key.hash()) << 32 | u64::from(from.0) << 4 | u64::from(attributes.bits()));
        let found = self.shapes.find(hash, |shape| {
            (shape.parent, shape.tagged) == (from, ShapeId::NONE)
                && shape.property(shape.count() - 1) == (key, attributes)
        });
        found.ok_or(hash)
    }

    fn find_child(&self, from: ShapeId, key: PropertyKey, attributes: Attributes) -> ShapeId {
        self.existing_child(from, key, attributes).unwrap_or_else(|hash| {
            self.shape(from).children.update(|count| count.saturating_add(1));
            let mut child = self.shape(from).derive(hash);
            if child.keys.len() != child.count() {
                child.keys = Rc::new(child.keys.prefix(child.count()));
                child.first_own_key = 0;
            }
            child.keys.push(key, attributes);
            child.parent = from;
            child.count += 1;
            child.irregular |= attributes != Attributes::DEFAULT || key.is_symbol();
            self.note_outgrown(&child);
            child.indexed = child.indexed.or((key == indexed::KEY.key()).then_some(child.count - 1));
            self.shapes.add(self.heap, child)
        })
    }

    /// Gives the root shape of `class` and `prototype` an id that the ABI fixes.
    pub(crate) fn reserve_shape(&mut self, id: ShapeId, class: &'static Class, prototype: JsObject) {
        let root = |class, flags| Shape::root(class, Some(prototype), 1, flags);
        if id == ShapeId::CLOSURE {
            self.shapes.define(self.heap, id, root(class, ShapeFlags::LAZY));
            self.shapes.define(
                self.heap,
                crate::function::NATIVE_SHAPE,
                root(&crate::function::NATIVE, ShapeFlags::LAZY),
            );
            return;
        }
        if id == ShapeId::array(Representation::Tagged) {
            for raw in [Representation::Integer, Representation::Float] {
                self.shapes.define(self.heap, ShapeId::array(raw), root(class, ShapeFlags::empty()));
            }
        }
        self.shapes.define(self.heap, id, root(class, ShapeFlags::empty()));
        self.shapes.file(id);
        // If `PLAIN_ARRAYS` holds already, it must come to rely on the prototype of a new kind of typed array.
        if crate::typed_array::kind_of(id).is_some() {
            self.typed_arrays_share_iteration();
        }
    }
}
