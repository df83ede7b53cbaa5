//! The shapes of object literals.
//!
//! Literals with the same keys get the same representations if their objects can meet, and then share
//! a shape with all others that have come to the same slots. A key that the program compares with string
//! constants keeps them apart again, one shape for each constant, so that the shape tells the constant.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use foldhash::HashMap;
use indexmap::IndexMap;
use ingot_abi::Representation;
use ingot_ir::ops::{Constant, FunctionId, Key, Op, Operand, Program, Reg, StaticShapeId};
use ingot_ir::ssa::Point;
use ingot_ir::{ShapeSlot, StaticShape};

use super::classes::InitialKeys;
use super::{Blueprint, Layouts};
use crate::cfg::Cfg;
use crate::evidence::Evidence;
use crate::evidence::objects::{ObjectId, Origin, Step};
use crate::evidence::types::{Kinds, Type};

const MAX_VARIANTS: usize = 32;

pub fn lay_out(
    layouts: &mut Layouts,
    program: &mut Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
    mut keys: InitialKeys,
) {
    let mut literals: Vec<_> = evidence
        .objects
        .iter()
        .filter_map(|(object, data)| match data.origin {
            Origin::Literal(site) => Some((site, object)),
            _ => None,
        })
        .collect();
    literals.sort();
    let op_at = |(function, point): (FunctionId, Point)| {
        &program.functions[function].blocks[point.block].ops[point.index as usize].item
    };
    let mut open = Vec::new();
    for &(site, object) in &literals {
        match op_at(site) {
            Op::NewObject { properties, .. } => {
                keys[object] = Some(properties.iter().map(|&(name, _)| Key::Name(name)).collect())
            }
            _ => open.push(object),
        }
    }
    resolve_open_literals(&open, evidence, &mut keys);

    let mut groups: IndexMap<_, Vec<ObjectId>> = IndexMap::new();
    for objects in meeting_groups(&literals, &keys, evidence) {
        let blueprint = Blueprint::new(keys[objects[0]].as_deref().unwrap_or_default(), &objects, evidence, None);
        let summary =
            |slots: &[ShapeSlot]| slots.iter().map(|slot| (slot.key, slot.representation)).collect::<Vec<_>>();
        groups
            .entry((summary(&blueprint.initial), summary(&blueprint.added), blueprint.slack))
            .or_default()
            .extend(objects);
    }
    let sites: HashMap<_, _> = literals.iter().map(|&(site, object)| (object, site)).collect();
    // The constant that a slot of the literal is given, if nothing is expected to replace it.
    let constant = |object: ObjectId, index: usize| match op_at(sites[&object]) {
        Op::NewObject { properties, .. } => match properties[index] {
            (name, Operand::Constant(constant)) if !evidence.objects[object].escaped => {
                Some(constant).filter(|_| !evidence.objects[object].fields[&Key::Name(name)].assigned)
            }
            _ => None,
        },
        _ => None,
    };
    let mut chosen = HashMap::default();
    for objects in groups.into_values() {
        let mut blueprint = Blueprint::new(keys[objects[0]].as_deref().unwrap_or_default(), &objects, evidence, None);
        let is_discriminant = |index: usize| {
            evidence.discriminants.contains(&blueprint.initial[index].key)
                && objects.iter().all(|&object| matches!(constant(object, index), Some(Constant::String(_))))
        };
        let (function, point) = sites[&objects[0]];
        let is_table = objects.len() == 1
            && program.functions[function].runs_once
            && cfgs[function].graph.loop_of(point.block).is_none();
        let all = 0..blueprint.initial.len();
        let mut fixed: Vec<_> =
            if is_table { all.collect() } else { all.filter(|&index| is_discriminant(index)).take(1).collect() };
        let variants_by = |fixed: &[usize]| {
            let mut variants: IndexMap<Vec<_>, Vec<_>> = IndexMap::new();
            for &object in &objects {
                variants.entry(fixed.iter().map(|&index| constant(object, index)).collect()).or_default().push(object);
            }
            variants
        };
        if variants_by(&fixed).len() > MAX_VARIANTS {
            fixed.clear();
        }
        for (constants, objects) in variants_by(&fixed) {
            fixed.iter().zip(constants).for_each(|(&index, constant)| blueprint.initial[index].constant = constant);
            let shape = layouts.add_family(&blueprint, &objects, evidence);
            chosen.extend(objects.iter().map(|object| (sites[object], shape)));
        }
    }
    annotate(layouts, program, cfgs, &chosen);
}

/// Finds the keys of the literals with spreads, which may copy from each other.
fn resolve_open_literals(open: &[ObjectId], evidence: &Evidence, keys: &mut InitialKeys) {
    // First as if the sources whose keys are still unknown agreed with the rest; then without that hope.
    for hopeful in [true, false] {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &object in open.iter().filter(|&&object| hopeful == keys[object].is_none()).collect::<Vec<_>>() {
                let found = open_keys(object, evidence, keys, hopeful);
                if found != keys[object] {
                    keys[object] = found.filter(|_| hopeful);
                    changed = true;
                }
            }
        }
    }
}

fn open_keys(object: ObjectId, evidence: &Evidence, known: &InitialKeys, hopeful: bool) -> Option<Vec<Key>> {
    let mut keys = indexmap::IndexSet::new();
    for step in evidence.objects[object].steps.values() {
        match *step {
            Step::Key(key) => _ = keys.insert(key),
            Step::Spread(source) => {
                let lists = spread_keys(source, evidence, known, hopeful)?;
                let is_uniform =
                    !source.may_be(Kinds::NULLISH | Kinds::BOOLEAN) && lists.iter().all(|list| *list == lists[0]);
                if is_uniform {
                    keys.extend(lists[0].iter().filter(|key| matches!(key, Key::Name(_))));
                } else if !lists.iter().all(|list| list.iter().all(|key| keys.contains(key))) {
                    return None;
                }
            }
            Step::Other => return None,
        }
    }
    Some(keys.into_iter().collect())
}

/// The keys of each object that a spread can copy; at least one list.
fn spread_keys<'a>(source: Type, evidence: &Evidence, known: &'a InitialKeys, hopeful: bool) -> Option<Vec<&'a [Key]>> {
    let mut lists = Vec::new();
    for &object in evidence.sets.members(source).iter() {
        let data = &evidence.objects[object];
        match &known[object] {
            Some(keys)
                if data.fields.iter().all(|(key, field)| keys.contains(key) || !(field.initial || field.assigned)) =>
            {
                lists.push(keys.as_slice());
            }
            None if hopeful => {}
            _ => return None,
        }
    }
    (!lists.is_empty() && !source.may_be(Kinds::UNKNOWN | Kinds::STRING)).then_some(lists)
}

/// Groups the literals that have the same keys and are in one type together, directly or through others.
fn meeting_groups<S>(literals: &[(S, ObjectId)], keys: &InitialKeys, evidence: &Evidence) -> Vec<Vec<ObjectId>> {
    let mut leaders = SecondaryMap::<ObjectId, Option<ObjectId>>::new();
    fn leader(leaders: &mut SecondaryMap<ObjectId, Option<ObjectId>>, mut object: ObjectId) -> ObjectId {
        while let Some(next) = leaders[object] {
            leaders[object] = leaders[next].or(Some(next));
            object = next;
        }
        object
    }
    for set in evidence.sets.all().into_iter().filter(|set| set.len() > 1) {
        let mut first_with: HashMap<&[Key], ObjectId> = HashMap::default();
        for &object in set.iter().filter(|&&object| matches!(evidence.objects[object].origin, Origin::Literal(_))) {
            if let Some(keys) = &keys[object] {
                let (a, b) =
                    (leader(&mut leaders, *first_with.entry(keys).or_insert(object)), leader(&mut leaders, object));
                if a != b {
                    leaders[b] = Some(a);
                }
            }
        }
    }
    let mut groups: IndexMap<ObjectId, Vec<ObjectId>> = IndexMap::new();
    for &(_, object) in literals.iter().filter(|(_, object)| keys[*object].is_some()) {
        groups.entry(leader(&mut leaders, object)).or_default().push(object);
    }
    groups.into_values().collect()
}

/// Writes the shapes into the ops. A literal that flow has not reached gets tagged slots.
fn annotate(
    layouts: &mut Layouts,
    program: &mut Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    chosen: &HashMap<(FunctionId, Point), StaticShapeId>,
) {
    let mut tagged: HashMap<Vec<Key>, StaticShapeId> = HashMap::default();
    for (id, function) in program.functions.iter_mut() {
        let mut open: HashMap<Reg, Option<StaticShapeId>> = HashMap::default();
        for &block in &cfgs[id].graph.order {
            for (op, index) in function.blocks[block].ops.iter_mut().zip(0..) {
                let found = chosen.get(&(id, Point { block, index })).copied();
                match &mut op.item {
                    Op::NewObject { properties, shape, .. } => {
                        *shape = found.or_else(|| {
                            let keys = properties.iter().map(|&(name, _)| Key::Name(name)).collect();
                            Some(*tagged.entry(keys).or_insert_with_key(|keys| layouts.shapes.push(tagged_shape(keys))))
                        });
                    }
                    Op::OpenObject { dst, shape } => *shape = *open.entry(*dst).insert_entry(found).get(),
                    Op::FinishObject { object, shape } => *shape = open.get(object).copied().flatten(),
                    _ => {}
                }
            }
        }
    }
}

fn tagged_shape(keys: &[Key]) -> StaticShape {
    let slots =
        keys.iter().map(|&key| ShapeSlot { key, representation: Representation::Tagged, constant: None }).collect();
    StaticShape { slots, capacity: keys.len().max(1) as u32, parent: None, constructor: None }
}
