//! The shapes of the objects that constructors make.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use ingot_abi::Representation;
use ingot_abi::frame::FunctionKind;
use ingot_ir::ops::{FunctionId, Key, Program};

use super::order::Order;
use super::{Blueprint, Layouts};
use crate::cfg::Cfg;
use crate::constructors::{Construction, Surroundings};
use crate::evidence::Evidence;
use crate::evidence::objects::{ObjectId, Origin};
use crate::profile::Observations;

/// The keys that the objects of each origin are built with.
pub type InitialKeys = SecondaryMap<ObjectId, Option<Vec<Key>>>;

const MAX_DEPTH: usize = 16;

pub fn lay_out(
    layouts: &mut Layouts,
    program: &mut Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
    profile: &Observations,
) -> InitialKeys {
    let instances = evidence.objects.iter().filter_map(|(object, data)| match data.origin {
        Origin::Instance(function) => Some((ancestry(function, program, evidence)?, object)),
        _ => None,
    });
    // A class comes just before its subclasses, which makes a hierarchy one range of ids.
    let mut instances: Vec<_> = instances.collect();
    instances.sort();
    let mut initial_keys = InitialKeys::new();
    let mut finishes = indexmap::IndexSet::new();
    'classes: for (chain, object) in instances {
        let (mut keys, mut left_undefined, mut is_finished) = (Vec::new(), Vec::new(), false);
        let is_plain = |key| {
            let inherited = evidence.inherited(object, key);
            !evidence.origins(inherited).any(|(_, origin)| matches!(origin, Origin::Getter(_) | Origin::Setter(_)))
                && !matches!(key, Key::Name(name) if program.strings.lossy(name) == "__proto__")
        };
        for (depth, &id) in chain.iter().enumerate() {
            let (function, cfg) = (&program.functions[id], &cfgs[id]);
            let found = Construction::new(
                function,
                cfg,
                &Surroundings { inherited: &keys, is_plain: &is_plain, optimistic: false },
            );
            if depth > 0 && found.super_call.is_none() {
                continue 'classes;
            }
            if is_finished {
                // These are added to a finished object, where every `undefined` can be seen.
                let guessed = Construction::guess(function, cfg);
                left_undefined.extend(
                    guessed.keys.iter().filter(|(_, at)| guessed.overwritten.contains(at)).map(|&(key, _)| key),
                );
                continue;
            }
            keys.extend(found.keys.iter().map(|&(key, _)| key));
            left_undefined.extend(found.left_undefined);
            if let Some((point, register)) = found.finish {
                finishes.insert(((id, point), register));
                is_finished = true;
                let guessed = Construction::guess(function, cfg);
                left_undefined.extend(guessed.keys.iter().map(|&(key, _)| key).filter(|key| !keys.contains(key)));
            }
        }
        let constructor = chain[chain.len() - 1];
        let mut blueprint = Blueprint::new(&keys, &[object], evidence, Some(constructor));
        let Order { certain: order, is_broken, .. } = Order::new(constructor, object, program, cfgs, evidence, profile);
        blueprint.added.sort_by_key(|slot| order.iter().position(|&key| key == slot.key).unwrap_or(usize::MAX));
        blueprint.certain = blueprint.added.iter().filter(|slot| order.contains(&slot.key)).count();
        for slot in
            blueprint.initial.iter_mut().chain(&mut blueprint.added).filter(|slot| left_undefined.contains(&slot.key))
        {
            slot.representation = Representation::Tagged;
        }
        let shape = layouts.add_family(&blueprint, &[object], evidence);
        layouts.families[object].ordered &= !is_broken;
        if is_made_once(constructor, program, cfgs, evidence) {
            layouts.made_once.extend(&chain);
            layouts.inline_constructors.insert(constructor, chain);
        } else {
            layouts.families[object].complete = false;
        }
        program.functions[constructor].instance = Some(shape);
        initial_keys[object] = Some(keys);
    }
    for (site, register) in finishes {
        layouts.finish_instance_at(site, register);
    }
    initial_keys
}

/// The constructors that run for `new`, from the base on, if they are all known and in the program.
fn ancestry(constructor: FunctionId, program: &Program, evidence: &Evidence) -> Option<Vec<FunctionId>> {
    let mut chain = vec![constructor];
    while program.functions[chain[0]].signature.kind == FunctionKind::DerivedConstructor && chain.len() < MAX_DEPTH {
        let closure = evidence.find(Origin::Closure(chain[0]))?;
        chain.insert(0, evidence.only_function(evidence.ty(evidence.objects[closure].parent))?);
    }
    matches!(program.functions[chain[0]].signature.kind, FunctionKind::Ordinary | FunctionKind::BaseConstructor)
        .then_some(chain)
}

/// Only the first evaluation of a class gets the static shape.
fn is_made_once(
    constructor: FunctionId,
    program: &Program,
    cfgs: &PrimaryMap<FunctionId, Cfg>,
    evidence: &Evidence,
) -> bool {
    let Some((maker, point)) = evidence.made_at[constructor] else { return false };
    cfgs[maker].graph.loop_of(point.block).is_none() && evidence.is_called_once(maker, program, cfgs)
}
