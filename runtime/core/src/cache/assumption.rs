//! Facts about prototypes and builtins, for optimised code and for the runtime's own fast paths.

use std::cell::Cell;

use ingot_abi::ShapeId;
use ingot_abi::program::{Assumption, AssumptionKind};
use ingot_abi::shape::ScalarKind;

use super::{Found, watch_chain};
use crate::array::PLAIN_ARRAYS;
use crate::intrinsics::{GLOBAL, HAS_INSTANCE, NUMBER_PROTOTYPE, OBJECT_PROTOTYPE, STRING_PROTOTYPE};
use crate::object::{Dictionary, indexed};
use crate::prelude::*;
use crate::roots::LazyRoot;
use crate::{coroutine, function};

/// A fact that is checked once, and again only after something that it relies on has changed. The check
/// uses [`Intrinsic::is_original`] and [`Intrinsic::lacks`]. Declare one as a `static`.
pub struct Invariant {
    /// Twice the generation of the answer, plus the answer.
    answer: LazyRoot,
    check: fn(&mut Context) -> bool,
}

impl Invariant {
    pub const fn new(check: fn(&mut Context) -> bool) -> Self {
        Self { answer: LazyRoot::new(), check }
    }

    /// It never collects, and runs no code of the program.
    #[inline(always)]
    pub fn holds(&self, cx: &mut Context) -> bool {
        self.answer.get(cx) == Some(Self::stamp(cx, true)) || self.check_again(cx)
    }

    #[inline(always)]
    fn stamp(cx: &Context, answer: bool) -> Value {
        Value::integer(cx.caches.generation.get() * 2 + i64::from(answer))
    }

    #[cold]
    fn check_again(&self, cx: &mut Context) -> bool {
        if self.answer.get(cx) == Some(Self::stamp(cx, false)) {
            return false;
        }
        let _hold = cx.heap.no_collection();
        let answer = (self.check)(cx);
        self.answer.set(cx, Self::stamp(cx, answer));
        answer
    }
}

impl Found {
    fn property(self) -> Property {
        Property::from_stored(self.dictionary.value(self.entry), self.dictionary.attributes(self.entry))
    }

    /// The property, whose value is watched from here on.
    fn assume(self) -> Option<Property> {
        self.dictionary.assume_value(self.entry).then(|| self.property())
    }
}

/// What the own property `key` of a builtin holds, if it has never been changed.
pub(crate) fn rely_on_original(cx: &mut Context, holder: JsObject, key: PropertyKey) -> Option<Value> {
    let found = watch_chain(cx, Some(holder), key)??;
    (found.holder == holder && found.dictionary.is_original(found.entry) && found.assume().is_some())
        .then(|| found.dictionary.value(found.entry))
}

pub(crate) fn rely_on_absence(cx: &mut Context, start: Option<JsObject>, key: PropertyKey) -> bool {
    matches!(watch_chain(cx, start, key), Some(None))
}

/// Whether no key that looks like an integer is in `prototype` or in `Object.prototype`, which it inherits from.
pub(crate) fn lacks_integer_keys(cx: &mut Context, prototype: &'static Intrinsic) -> bool {
    let (prototype, root) = (prototype.get(cx), OBJECT_PROTOTYPE.get(cx));
    prototype.prototype(cx) == Some(root)
        && rely_on_absence(cx, Some(prototype), indexed::KEY.key())
        && [prototype, root]
            .into_iter()
            .filter_map(|holder| Dictionary::try_of(cx, holder))
            .all(|dictionary| !dictionary.properties().any(|(_, key, _)| indexed::looks_like_integer(key)))
}

/// Has `holder` watched for `key`, and tells whether it lacks such a property of its own.
fn lacks_own(cx: &Context, holder: JsObject, key: PropertyKey) -> bool {
    Dictionary::try_of(cx, holder).is_some_and(|dictionary| dictionary.watch(key) && dictionary.entry_of(key).is_none())
}

impl Context {
    /// Whether the prototype of each kind of typed array that exists leaves iteration to their common one.
    pub(crate) fn typed_arrays_share_iteration(&mut self) -> bool {
        let common = crate::intrinsics::TYPED_ARRAY_PROTOTYPE.get(self);
        let prototype_of = |id| self.shapes.get(id)?.prototype();
        let passes_to = |id, parent| {
            prototype_of(id)
                .is_none_or(|own| own.shape(self).prototype() == parent && lacks_own(self, own, key!(Symbol.iterator)))
        };
        ScalarKind::ALL.iter().all(|&kind| passes_to(ShapeId::typed_array(kind), Some(common)))
            && passes_to(ShapeId::BUFFER, prototype_of(ShapeId::typed_array(ScalarKind::Uint8)))
    }
}

#[derive(Clone, Copy, Default)]
struct Refusal {
    assumption: usize,
    failures: u32,
    /// How many more attempts are refused without a look.
    skips: u32,
}

/// The assumptions that have failed lately. The more often one fails, the more rarely it is tried.
#[derive(Default)]
pub(super) struct Refusals([Cell<Refusal>; 32]);

impl Refusals {
    fn of(&self, assumption: &Assumption) -> (&Cell<Refusal>, Refusal) {
        let address = std::ptr::from_ref(assumption).addr();
        let slot = &self.0[address / size_of::<Assumption>() % self.0.len()];
        (
            slot,
            Some(slot.get())
                .filter(|known| known.assumption == address)
                .unwrap_or(Refusal { assumption: address, ..Refusal::default() }),
        )
    }
}

/// The `arm` operation.
pub(crate) fn arm(cx: &mut Context, assumption: &'static Assumption, operand: Value) -> Option<Value> {
    if let Some(value) = assumption.value.get() {
        return Some(value);
    }
    let (slot, refusal) = cx.caches.refusals.of(assumption);
    if refusal.skips > 0 {
        slot.set(Refusal { skips: refusal.skips - 1, ..refusal });
        return None;
    }
    let _hold = cx.heap.no_collection();
    let value = establish(cx, assumption, operand);
    let failures = if value.is_some() { 0 } else { (refusal.failures + 1).min(12) };
    cx.caches.refusals.of(assumption).0.set(Refusal { failures, skips: (1 << failures) / 4, ..refusal });
    if value.is_some() {
        assumption.value.set(value);
        cx.caches.armed.borrow_mut().push(assumption);
    }
    value
}

fn establish(cx: &mut Context, assumption: &Assumption, operand: Value) -> Option<Value> {
    let key = assumption.key.map(PropertyKey::from_stored);
    let is_expected = |function: Value| function::code_of(function) == Some(assumption.function.cast());
    let closure = |cx: &mut Context| {
        let closure = operand.as_object().filter(|_| is_expected(operand))?;
        closure.become_dictionary(cx, 0);
        Some(closure)
    };
    match assumption.kind {
        AssumptionKind::Method | AssumptionKind::Getter | AssumptionKind::Setter => {
            let found = inherited(cx, assumption.shape, key?)??;
            let function = match (assumption.kind, found.property().content) {
                (AssumptionKind::Method, Content::Data(function))
                | (AssumptionKind::Getter, Content::Accessor { get: function, .. })
                | (AssumptionKind::Setter, Content::Accessor { set: function, .. }) => function,
                _ => return None,
            };
            let expected = if assumption.function.is_null() {
                found.dictionary.is_original(found.entry) && is_usual_holder(cx, assumption.shape, found.holder)
            } else {
                is_expected(function)
            };
            (expected && found.assume().is_some()).then_some(function)
        }
        AssumptionKind::Absent => inherited(cx, assumption.shape, key?)?.is_none().then_some(Value::TRUE),
        AssumptionKind::Global if key.is_some_and(|key| crate::globals::is_lexical(cx, key)) => None,
        AssumptionKind::Global => {
            let path = [key, assumption.member.map(PropertyKey::from_stored)];
            let global = GLOBAL.value(cx);
            path.into_iter().flatten().try_fold(global, |holder, key| {
                let holder = holder.as_object()?;
                rely_on_original(cx, holder, key).and_then(|_| holder.peek(cx, key))
            })
        }
        AssumptionKind::Constructor => {
            let closure = closure(cx)?;
            let prototype = assume_prototype(cx, closure)?;
            let is_open = |found: Option<Found>| found.is_none_or(|found| found.property().is_writable());
            let usable = cx.claim_static_shape(assumption.shape, Some(prototype))
                && (cx.description(assumption.shape).keys())
                    .all(|key| key.is_private() || watch_chain(cx, Some(prototype), key).is_some_and(is_open));
            usable.then_some(operand)
        }
        AssumptionKind::InstanceOf | AssumptionKind::NotInstanceOf => {
            let closure = closure(cx)?;
            let prototype = assume_prototype(cx, closure).filter(|_| has_ordinary_instances(cx, closure))?;
            let is_instance = assumption.shape.is_object() && inherits(cx, assumption.shape, prototype)?;
            (is_instance == (assumption.kind == AssumptionKind::InstanceOf)).then_some(operand)
        }
        AssumptionKind::Parent => {
            let child = operand.as_object()?;
            child.become_dictionary(cx, 0);
            // Any watched key has a change of prototype end the assumptions.
            Dictionary::try_of(cx, child)?.watch(key!("prototype")).then_some(())?;
            let parent = child.prototype(cx)?;
            let Some(key) = key else { return Some(parent.into()) };
            watch_chain(cx, Some(parent), key)??.assume()?.value().filter(|&method| is_expected(method))
        }
        AssumptionKind::PlainArrays => PLAIN_ARRAYS.holds(cx).then_some(Value::TRUE),
    }
}

fn prototype_of_receivers(cx: &mut Context, shape: ShapeId) -> Option<Option<JsObject>> {
    match shape {
        ShapeId::NONE => Some(Some(NUMBER_PROTOTYPE.get(cx))),
        ShapeId::LATIN1 => Some(Some(STRING_PROTOTYPE.get(cx))),
        _ => Some(cx.try_shape(shape)?.prototype()),
    }
}

/// Whether receivers inherited from `holder` at the start. Otherwise its builtin is not the one that is expected.
fn is_usual_holder(cx: &mut Context, shape: ShapeId, holder: JsObject) -> bool {
    prototype_of_receivers(cx, shape) == Some(Some(holder))
        || OBJECT_PROTOTYPE.is(cx, holder)
        || crate::intrinsics::TYPED_ARRAY_PROTOTYPE.is(cx, holder)
}

/// Whether coroutines, which share [`ShapeId::CLOSURE`] with other functions, inherit under `key` what those do.
pub(super) fn closures_inherit_alike(cx: &mut Context, key: PropertyKey) -> bool {
    coroutine::FUNCTION_PROTOTYPES.into_iter().all(|kind| {
        let (prototype, parent) = (kind.get(cx), crate::intrinsics::FUNCTION_PROTOTYPE.get(cx));
        lacks_own(cx, prototype, key) && prototype.prototype(cx) == Some(parent)
    })
}

/// As `watch_chain`, from the prototype of the receivers of `shape`.
fn inherited(cx: &mut Context, shape: ShapeId, key: PropertyKey) -> Option<Option<Found>> {
    (shape != ShapeId::CLOSURE || closures_inherit_alike(cx, key)).then_some(())?;
    let start = prototype_of_receivers(cx, shape)?;
    watch_chain(cx, start, key)
}

/// Whether a dictionary can be relied on to inherit the original `Symbol.hasInstance`.
pub(super) fn has_ordinary_instances(cx: &mut Context, constructor: JsObject) -> bool {
    let found = watch_chain(cx, Some(constructor), key!(Symbol.hasInstance)).flatten();
    found.and_then(|found| found.assume()?.value()).is_some_and(|method| HAS_INSTANCE.is(method))
}

/// The `prototype` of a dictionary, if it is an object.
pub(super) fn assume_prototype(cx: &mut Context, constructor: JsObject) -> Option<JsObject> {
    watch_chain(cx, Some(constructor), key!("prototype"))??.assume()?.value()?.as_object()
}

/// Whether the receivers of `shape` inherit from `ancestor`, if that can be relied on.
pub(super) fn inherits(cx: &mut Context, shape: ShapeId, ancestor: JsObject) -> Option<bool> {
    let mut next = prototype_of_receivers(cx, shape).filter(|_| shape != ShapeId::CLOSURE)?;
    while let Some(object) = next.filter(|&object| object != ancestor) {
        (object.proxy_target().is_none() && Dictionary::try_of(cx, object)?.watch(key!(Symbol.hasInstance)))
            .then_some(())?;
        next = object.prototype(cx);
    }
    Some(next.is_some())
}
