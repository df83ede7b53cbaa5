//! Computed keys on literals with a few numbers in them: `totals[kind]`.
//!
//! The key is compared with each of the shape's by address, without branches. Any other key, and an
//! equal string at another address, takes the general path.

use ingot_abi::Representation;
use ingot_ir::ops::{Key, RuntimeOp, StaticShapeId};
use ingot_ir::shape_id;
use ingot_ir::ssa::{Comparison, Member, Rep, Value};

use super::paths::{Cases, Otherwise, Path};
use super::{Builder, Item};
use crate::evidence::objects::Origin;
use crate::evidence::types::Kinds;

/// The most keys, of all shapes together, that one access compares with.
const MAX_KEYS: usize = 8;

/// A slot, what it holds, and whether it is the one that the key names.
struct Candidate {
    member: Member,
    value: Value,
    is_named: Value,
}

impl Builder<'_> {
    /// The shapes of a receiver that is expected to be a small literal, whose slots all have one representation.
    fn record_cases(&self, receiver: Item, key: Item) -> Option<(Cases<StaticShapeId>, Representation)> {
        let (evidence, layouts) = (self.known.evidence, self.known.layouts);
        let mut shapes: Vec<StaticShapeId> = Vec::new();
        for (object, origin) in evidence.origins(receiver.ty) {
            matches!(origin, Origin::Literal(_)).then_some(())?;
            shapes.extend(layouts.shapes_of(object).0.first());
        }
        shapes.sort_unstable();
        shapes.dedup();
        let slots = || shapes.iter().flat_map(|&shape| &layouts.shapes[shape].slots);
        let held = slots().next()?.representation;
        let is_uniform = slots().all(|slot| slot.representation == held && matches!(slot.key, Key::Name(_)));
        let is_worthwhile = key.ty.is(Kinds::STRING) && is_uniform && slots().count() <= MAX_KEYS && !self.is_cold();
        is_worthwhile.then(|| (shapes.iter().map(|&shape| (vec![shape_id(shape).0], shape)).collect(), held))
    }

    /// The slots of `object`. The path on which the key names none of them is added to `others`.
    fn candidates(
        &mut self,
        object: Value,
        shape: StaticShapeId,
        key: Value,
        others: &mut Vec<Option<Path>>,
    ) -> Vec<Candidate> {
        let (mut candidates, mut is_found) = (Vec::new(), self.body.boolean(false));
        for (index, slot) in self.known.layouts.shapes[shape].slots.iter().enumerate() {
            let (member, name) = (Member::property(slot.key, index), self.body.tagged(slot.key.into()));
            let is_named = self.compare(Comparison::Equal, key, name);
            is_found = self.or(is_found, is_named);
            candidates.push(Candidate {
                member,
                value: self.load(member, object, slot.representation.into()),
                is_named,
            });
        }
        self.expect(is_found, Some(Otherwise::Often), others);
        candidates
    }

    pub(super) fn get_from_record(&mut self, receiver: Item, key: Item) -> Option<Item> {
        let (cases, held) = self.record_cases(receiver, key)?;
        let (object, name) = (self.tagged(receiver.value), self.tagged(key.value));
        let each = |builder: &mut Self, _: &[u32], &shape: &StaticShapeId, others: &mut Vec<Option<Path>>| {
            let mut value = builder.placeholder(held.into());
            for candidate in builder.candidates(object, shape, name, others) {
                value = builder.select(candidate.is_named, candidate.value, value);
            }
            builder.unbox_result(builder.expected(value))
        };
        Some(self.dispatch(object, &cases, Some(Otherwise::Often), each, |builder| {
            let result = builder.general(RuntimeOp::GetElement, &[receiver, key]);
            builder.unbox_result(result)
        }))
    }

    /// `args` are those of `SetElement`. Every slot is stored to, so they must need no barrier and hold no constant.
    pub(super) fn set_in_record(&mut self, args: &[Item]) -> Option<Item> {
        let [receiver, key, value] = [args[0], args[1], args[2]];
        let (cases, held) = self.record_cases(receiver, key)?;
        let mut slots = cases.iter().flat_map(|&(_, shape)| &self.known.layouts.shapes[shape].slots);
        if held == Representation::Tagged || !self.is_unboxed_number(value) || slots.any(|slot| slot.constant.is_some())
        {
            return None;
        }
        let (object, name, nothing) = (self.tagged(receiver.value), self.tagged(key.value), self.undefined());
        let each = |builder: &mut Self, _: &[u32], &shape: &StaticShapeId, others: &mut Vec<Option<Path>>| {
            let candidates = builder.candidates(object, shape, name, others);
            let new = builder.convert(value.value, Rep::from(held));
            for candidate in candidates {
                let stored = builder.select(candidate.is_named, new, candidate.value);
                builder.store(candidate.member, object, stored);
            }
            nothing
        };
        Some(self.dispatch(object, &cases, Some(Otherwise::Often), each, |builder| {
            builder.general(RuntimeOp::SetElement, args);
            nothing
        }))
    }
}
