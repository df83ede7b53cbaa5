//! Chooses, once for the whole program, the static shapes of objects and the elements of arrays, and
//! writes the choices into the ops, so that both bodies of a function build the same objects.

mod classes;
mod literals;
mod order;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use ingot_abi::Representation;
use ingot_ir::ops::{Constant, FunctionId, Key, Located, Op, Operand, Program, Reg, RuntimeOp, StaticShapeId};
use ingot_ir::ssa::Point;
use ingot_ir::{ShapeSlot, StaticShape};
use smallvec::SmallVec;

use crate::cfg::Cfg;
use crate::evidence::objects::{ObjectId, Origin};
use crate::evidence::{Evidence, OpFacts};
use crate::prelude::Site;
use crate::profile::Observations;

/// Up to this many keys that are added later get a shape for each order; more get one for the order of the source.
const MAX_PERMUTED: usize = 2;
/// The most inline slots that are reserved for keys that are added later.
const MAX_ADDED: usize = 32;
/// The slots reserved in an object that gets computed keys.
const DICTIONARY_SLACK: usize = 6;
/// What the number of shapes of each kind is rounded up to a multiple of.
const ROOM: usize = 32;
/// With fewer functions, all of a program compiles in about a second.
const LARGE_PROGRAM: usize = 100;

#[derive(Default)]
pub struct Layouts {
    pub shapes: PrimaryMap<StaticShapeId, StaticShape>,
    /// The constructors that always make their static shape, each with all that run for it, from the base on.
    pub inline_constructors: HashMap<FunctionId, Vec<FunctionId>>,
    families: SecondaryMap<ObjectId, Family>,
    elements: SecondaryMap<ObjectId, Option<Representation>>,
    made_once: foldhash::HashSet<FunctionId>,
    first_objects: HashMap<StaticShapeId, ObjectId>,
    /// How many shapes are those of instances. They come first.
    instance_shapes: usize,
    /// The shapes that have each key.
    with_key: HashMap<Key, Vec<(ObjectId, StaticShapeId)>>,
    /// The shape that adding a key leads to.
    children: HashMap<(StaticShapeId, Key), StaticShapeId>,
    /// Ops to insert, each before a point.
    insertions: Vec<(Site, Op)>,
}

/// The shapes that the objects of one origin can have.
#[derive(Clone, Default)]
struct Family {
    /// The first is the one that they are built in.
    shapes: SmallVec<[StaticShapeId; 1]>,
    /// Whether no other is expected.
    complete: bool,
    /// Whether there is one for each order in which the known keys are expected to come.
    ordered: bool,
}

/// The slots of a family of shapes.
struct Blueprint {
    initial: Vec<ShapeSlot>,
    added: Vec<ShapeSlot>,
    /// How many of `added` come first, and in this order.
    certain: usize,
    slack: usize,
    constructor: Option<FunctionId>,
}

impl Layouts {
    pub fn choose(
        program: &mut Program,
        cfgs: &mut PrimaryMap<FunctionId, Cfg>,
        evidence: &mut Evidence,
        profile: &Observations,
    ) -> Self {
        let mut layouts = Self::default();
        let instance_keys = classes::lay_out(&mut layouts, program, cfgs, evidence, profile);
        layouts.leave_room(program);
        layouts.instance_shapes = layouts.shapes.len();
        literals::lay_out(&mut layouts, program, cfgs, evidence, instance_keys);
        layouts.leave_room(program);
        layouts.choose_elements(evidence);
        layouts.annotate_arrays(program, evidence);
        layouts.insert_ops(program, cfgs, evidence);
        layouts
    }

    /// The shapes that `object` can have, and whether no other is expected.
    pub fn shapes_of(&self, object: ObjectId) -> (&[StaticShapeId], bool) {
        (&self.families[object].shapes, self.families[object].complete)
    }

    /// Whether an object that gets only the keys that evidence knows of is expected to stay in its static shapes.
    pub fn is_ordered(&self, object: ObjectId) -> bool {
        self.families[object].ordered || self.families[object].shapes.is_empty()
    }

    /// The static shape that headers have this id for.
    pub fn shape(&self, id: u32) -> &StaticShape {
        &self.shapes[StaticShapeId::from_u32(id - ingot_abi::ShapeId::FIRST_STATIC.0)]
    }

    pub fn elements_of(&self, array: ObjectId) -> Representation {
        self.elements[array].unwrap_or(Representation::Tagged)
    }

    /// The shapes that have `key`, each with one origin of its objects.
    pub fn with_key(&self, key: Key) -> &[(ObjectId, StaticShapeId)] {
        self.with_key.get(&key).map_or(&[], Vec::as_slice)
    }

    /// An origin of the objects that are built in `shape`.
    pub fn first_object_of(&self, shape: StaticShapeId) -> Option<ObjectId> {
        self.first_objects.get(&shape).copied()
    }

    pub fn first_literal_without(&self, key: Key) -> Option<StaticShapeId> {
        self.shapes.keys().skip(self.instance_shapes).find(|&shape| self.shapes[shape].position(key).is_none())
    }

    /// Whether a constructor, of a class or of one that it extends, is expected to have only one closure.
    pub fn is_made_once(&self, constructor: FunctionId) -> bool {
        self.made_once.contains(&constructor)
    }

    pub fn child(&self, shape: StaticShapeId, key: Key) -> Option<StaticShapeId> {
        self.children.get(&(shape, key)).copied()
    }

    /// Rounds the number of shapes up with unused ones, in a large program. Optimised code has the ids of the shapes that
    /// follow, and their total, so otherwise one more shape would make a rebuild compile all of it again.
    fn leave_room(&mut self, program: &Program) {
        let spare = StaticShape { slots: Vec::new(), capacity: 1, parent: None, constructor: Some(Program::MAIN) };
        while program.functions.len() >= LARGE_PROGRAM && !self.shapes.len().is_multiple_of(ROOM) {
            self.shapes.push(spare.clone());
        }
    }

    /// Makes the shapes of `objects`, with consecutive ids, and returns the one that they are built in.
    fn add_family(&mut self, blueprint: &Blueprint, objects: &[ObjectId], evidence: &Evidence) -> StaticShapeId {
        let added = &blueprint.added[..blueprint.added.len().min(MAX_ADDED)];
        let capacity = (blueprint.initial.len() + added.len() + blueprint.slack).max(1) as u32;
        let first = StaticShape {
            slots: blueprint.initial.clone(),
            capacity,
            parent: None,
            constructor: blueprint.constructor,
        };
        let mut shapes: SmallVec<[_; 1]> = smallvec::smallvec![self.shapes.push(first)];
        let mut extended = 0;
        while let Some(&parent) = shapes.get(extended) {
            let lacking = added.iter().filter(|slot| self.shapes[parent].position(slot.key).is_none());
            let is_permuted = extended >= blueprint.certain && blueprint.is_exhaustive();
            let next: Vec<_> = lacking.take(if is_permuted { MAX_PERMUTED } else { 1 }).collect();
            for &slot in next {
                let mut child = StaticShape { parent: Some(parent), ..self.shapes[parent].clone() };
                child.slots.push(slot);
                shapes.push(self.shapes.push(child));
                self.children.insert((parent, slot.key), shapes[shapes.len() - 1]);
            }
            extended += 1;
        }
        for &object in objects {
            let data = &evidence.objects[object];
            let complete =
                !data.escaped && !data.unstable && blueprint.added.len() <= MAX_PERMUTED && blueprint.certain == 0;
            self.families[object] = Family { shapes: shapes.clone(), complete, ordered: blueprint.is_exhaustive() };
        }
        // `JSON.parse` makes its objects in the shapes of the literals that have the same keys.
        let may_be_parsed = evidence.parses_json && blueprint.constructor.is_none();
        if let Some(&object) = objects.iter().find(|&&object| evidence.objects[object].escaped || may_be_parsed) {
            for &shape in &shapes {
                self.shapes[shape]
                    .slots
                    .iter()
                    .for_each(|slot| self.with_key.entry(slot.key).or_default().push((object, shape)));
            }
        }
        self.first_objects.insert(shapes[0], objects[0]);
        shapes[0]
    }

    fn choose_elements(&mut self, evidence: &Evidence) {
        for (array, data) in evidence.objects.iter().filter(|(_, data)| data.origin.is_array()) {
            let elements = evidence.ty(data.contents);
            self.elements[array] = match data.origin {
                Origin::Arguments(_) => Some(Representation::Tagged),
                Origin::ObservedArray(elements) => Some(elements),
                _ if elements.is_none() => None,
                // Whatever unknown code stores widens the array, and readers keep a general path for that.
                _ => Some(elements.without(crate::evidence::types::Kinds::UNKNOWN))
                    .filter(|known| data.escaped && !known.is_none())
                    .or(Some(elements))
                    .map(|ty| ty.representation()),
            };
        }
        // An array that stays empty takes after those that it meets.
        for set in evidence.sets.all() {
            if let Some(elements) = set.iter().find_map(|&array| self.elements[array]) {
                for &array in set.iter().filter(|&&array| evidence.objects[array].origin.is_array()) {
                    self.elements[array].get_or_insert(elements);
                }
            }
        }
    }

    fn annotate_arrays(&mut self, program: &mut Program, evidence: &Evidence) {
        for (function, data) in program.functions.iter_mut() {
            for (block, data) in data.blocks.iter_mut() {
                for (op, index) in data.ops.iter_mut().zip(0..) {
                    let point = Point { block, index };
                    if let Op::NewArray { kind, .. } = &mut op.item {
                        *kind = evidence.find(Origin::Array((function, point))).map(|array| self.elements_of(array));
                    } else if let (Some(array), Some(dst)) =
                        (evidence.at((function, point)).fresh_array, op.item.result())
                    {
                        let kind = Constant::number(f64::from(self.elements_of(array) as u8));
                        let convert =
                            Op::Runtime { dst: None, op: RuntimeOp::ConvertArray, args: vec![dst.into(), kind.into()] };
                        self.insertions.push(((function, point.next()), convert));
                    }
                }
            }
        }
    }

    fn finish_instance_at(&mut self, site: Site, object: Reg) {
        let args = vec![object.into(), Operand::Reg(Reg::NEW_TARGET)];
        self.insertions.push((site, Op::Runtime { dst: None, op: RuntimeOp::FinishInstance, args }));
    }

    /// After this, the sites in [`Origin`]s no longer name ops.
    fn insert_ops(&mut self, program: &mut Program, cfgs: &mut PrimaryMap<FunctionId, Cfg>, evidence: &mut Evidence) {
        let mut insertions = std::mem::take(&mut self.insertions);
        insertions.sort_by_key(|&(site, _)| std::cmp::Reverse(site));
        let is_finish = |op: &Op| matches!(op, Op::Runtime { op: RuntimeOp::FinishInstance, .. });
        let constructors: Vec<_> = insertions.iter().filter(|(_, op)| is_finish(op)).map(|&((id, _), _)| id).collect();
        for ((function, point), item) in insertions {
            let (block, index) = (&mut program.functions[function].blocks[point.block], point.index as usize);
            let offset = block.ops.get(index).map_or(block.terminator.offset, |op| op.offset);
            block.ops.insert(index, Located { item, offset });
            if let Some(facts) = evidence.functions[function]
                .as_mut()
                .map(|facts| &mut facts.ops[point.block])
                .filter(|facts| index <= facts.len())
            {
                facts.insert(index, OpFacts::default());
            }
        }
        // Finishing an instance reads registers that may have been dead.
        for id in constructors {
            let cfg = Cfg::new(&program.functions[id]);
            evidence.functions[id].iter_mut().for_each(|facts| facts.follow_liveness(&cfgs[id], &cfg));
            cfgs[id] = cfg;
        }
    }
}

/// The slot for a key of `objects`.
fn slot_for(key: Key, objects: &[ObjectId], evidence: &Evidence) -> ShapeSlot {
    let types = objects
        .iter()
        .filter_map(|&object| evidence.objects[object].fields.get(&key))
        .map(|field| evidence.ty(field.cell));
    // Compiled code uses a site's cache for tagged slots alone.
    let is_cached =
        evidence.cached_keys.contains(&key) && objects.iter().any(|&object| evidence.objects[object].escaped);
    let representation = types.filter(|ty| !ty.is_none() && !is_cached).map(|ty| ty.representation()).max();
    ShapeSlot { key, representation: representation.unwrap_or(Representation::Tagged), constant: None }
}

impl Blueprint {
    /// Whether there is a shape for each order in which the keys can come.
    fn is_exhaustive(&self) -> bool {
        self.added.len() <= MAX_ADDED && self.added.len() - self.certain <= MAX_PERMUTED
    }

    fn new(keys: &[Key], objects: &[ObjectId], evidence: &Evidence, constructor: Option<FunctionId>) -> Self {
        let mut added = indexmap::IndexSet::new();
        for &object in objects {
            let fields = evidence.objects[object].fields.iter();
            added.extend(
                fields
                    .filter(|(key, field)| (field.initial || field.assigned) && !keys.contains(key))
                    .map(|(&key, _)| key),
            );
        }
        let is_open = |&object: &ObjectId| {
            let data = &evidence.objects[object];
            !evidence.ty(data.contents).is_none() || (data.unstable && added.is_empty())
        };
        let has_computed = objects.iter().any(is_open);
        Self {
            initial: keys.iter().map(|&key| slot_for(key, objects, evidence)).collect(),
            added: added.into_iter().map(|key| slot_for(key, objects, evidence)).collect(),
            certain: 0,
            slack: if has_computed && keys.is_empty() { DICTIONARY_SLACK } else { 0 },
            constructor,
        }
    }
}
