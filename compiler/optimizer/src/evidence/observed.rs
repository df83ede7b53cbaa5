//! Takes what a profile saw in place of what flow has lost track of.

use ingot_abi::Representation;
use ingot_abi::shape::ScalarKind;
use ingot_profile::Kind;

use super::Analysis;
use super::objects::{Growth, Origin};
use super::types::{COUNT_BITS, Kinds, Type};
use crate::profile::Place;

impl Analysis<'_> {
    /// The type to go on with at a place of the current function, for which flow has found `ty`.
    pub(super) fn observed(&mut self, place: Place, ty: Type) -> Type {
        let profile = self.input.profile;
        let Some(kinds) = profile.kinds(self.site.0, place).filter(|_| ty.may_be(Kinds::UNKNOWN)) else { return ty };
        // What is done to these objects from here on is no longer followed.
        self.escape(ty);
        let result = Type { read: ty.read, ..self.type_of_kinds(kinds).with(ty.kinds & Kinds::ABSENT) };
        self.escape(result);
        if result.may_be(Kinds::UNDEFINED) {
            self.note_tested(ty);
        }
        // The recorder does not tell builtins apart.
        let natives = self.members(ty).into_iter().filter(|(_, origin)| matches!(origin, Origin::Native(_)));
        let natives: Vec<_> = natives.map(|(object, _)| object).filter(|_| result.may_be(Kinds::UNKNOWN)).collect();
        self.join(result, self.evidence.sets.of(&natives))
    }

    /// Notes the receivers that the current access has had, and returns the type to go on with.
    pub(super) fn observed_receiver(&mut self, ty: Type) -> Type {
        let place = Place::Receiver(self.site.1);
        let seen = self.input.profile.kinds(self.site.0, place).map(|kinds| self.type_of_kinds(kinds));
        self.facts.receiver = seen.filter(|seen| !seen.is_unknown());
        self.observed(place, ty)
    }

    fn type_of_kinds(&mut self, kinds: &[Kind]) -> Type {
        kinds.iter().fold(Type::NONE, |all, &kind| {
            let seen = self.type_of_kind(kind).unwrap_or(Type::UNKNOWN);
            self.join(all, seen)
        })
    }

    fn type_of_kind(&mut self, kind: Kind) -> Option<Type> {
        let profile = self.input.profile;
        let origin = match kind {
            Kind::Undefined => return Some(Type::UNDEFINED),
            Kind::Null => return Some(Type::of(Kinds::NULL)),
            Kind::Boolean => return Some(Type::BOOLEAN),
            Kind::String => return Some(Type::STRING),
            Kind::Small => return Some(Type::natural(COUNT_BITS)),
            Kind::NegativeSmall => return Some(Type::natural(COUNT_BITS).with(Kinds::NEGATIVE)),
            Kind::Large => return Some(Type::natural(32)),
            Kind::NegativeLarge => return Some(Type::INT32),
            Kind::Float => return Some(Type::FLOAT),
            Kind::Other => return None,
            Kind::IntegerArray => Origin::ObservedArray(Representation::Integer),
            Kind::FloatArray => Origin::ObservedArray(Representation::Float),
            Kind::TaggedArray => Origin::ObservedArray(Representation::Tagged),
            Kind::Map => Origin::Map(self.site),
            Kind::Set => Origin::Set(self.site),
            Kind::TypedArray(kind) => Origin::TypedArray(*ScalarKind::ALL.get(usize::from(kind))?),
            Kind::Closure(function) => Origin::Closure(profile.function(function)?),
            Kind::Instance(function) => Origin::Instance(profile.function(function)?),
            Kind::Literal(function, site) => Origin::Literal(profile.literal(function, site)?),
        };
        let object = self.object(origin);
        let constructs = |function| self.input.program.functions[function].signature.kind.is_constructor();
        match origin {
            Origin::Instance(function) if !constructs(function) => return None,
            // It may have been made, and may be changed, in any way.
            Origin::ObservedArray(_) => self.evidence.objects[object].growth = Growth::PUSHED | Growth::SIZED,
            _ => {}
        }
        Some(self.evidence.sets.of(&[object]))
    }
}
