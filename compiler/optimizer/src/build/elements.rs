//! Reading and writing by index.

use ingot_abi::cells::{Buffer, TypedArray};
use ingot_abi::shape::ScalarKind;
use ingot_abi::{Representation, ShapeId};
use ingot_ir::ops::{Constant, RuntimeOp};
use ingot_ir::shape_id;
use ingot_ir::ssa::{Allocation, Comparison, Effort, IntegerOp, Location, Member, Opcode, Rep, UnaryOp, Value, Width};

use super::ops::boolean;
use super::paths::{Arrivals, Cases, Otherwise, Path, add_case};
use super::properties::STRING_SHAPES;
use super::{Builder, Item};
use crate::evidence::objects::Origin;
use crate::evidence::types::{Kinds, Type};

/// Sums of these are expected to stay within the limit, and products are not.
const ANY_INTEGER: Type = Type::natural(52).with(Kinds::NEGATIVE);

/// Something that has elements.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Indexed {
    Array(Representation),
    Typed(ScalarKind),
    String,
}

/// An element that an op is about.
#[derive(Clone, Copy)]
pub(super) struct Element {
    pub indexed: Indexed,
    pub holder: Value,
    pub index: Value,
}

impl Builder<'_> {
    /// The elements that the arrays in `ty` can have.
    pub(super) fn array_kinds(&self, ty: Type) -> Vec<Representation> {
        let mut kinds = match self.body.effort {
            _ if !ty.may_be(Kinds::UNKNOWN) => Vec::new(),
            _ if let Some(kind) = self.frame().elements => return vec![kind],
            Effort::Full | Effort::Forced => Representation::ALL.to_vec(),
            Effort::Frugal => vec![Representation::Tagged],
        };
        for (array, _) in self.known.evidence.origins(ty).filter(|(_, origin)| origin.is_array()) {
            let data = &self.known.evidence.objects[array];
            kinds.push(self.known.layouts.elements_of(array));
            // The runtime gives a pair the narrowest elements that fit.
            let are_numbers =
                data.positions.iter().all(|&cell| self.known.evidence.ty(cell).may_be(Kinds::NUMBER | Kinds::UNKNOWN));
            kinds.extend(
                Representation::ALL.into_iter().filter(|_| matches!(data.origin, Origin::Pair(_)) && are_numbers),
            );
            kinds.extend(data.growth.may_leave_gaps().then_some(Representation::Tagged));
        }
        // Arrays of which nothing is known mostly hold objects.
        kinds.sort_unstable_by_key(|&kind| (ty.may_be(Kinds::UNKNOWN) && kind != Representation::Tagged, kind));
        kinds.dedup();
        kinds
    }

    /// The cases of a value that is indexed, and how often it is expected to be anything else.
    pub(super) fn indexed(&self, ty: Type) -> (Cases<Indexed>, Option<Otherwise>) {
        self.indexed_by(ty, Type::UNKNOWN)
    }

    fn indexed_by(&self, ty: Type, key: Type) -> (Cases<Indexed>, Option<Otherwise>) {
        // The prelude is entered only with a plain array.
        let may_be_other = ty.is_unknown() && !self.frame().is_substitute;
        let (mut cases, mut general) = (Cases::new(), may_be_other.then_some(Otherwise::Often));
        for kind in self.array_kinds(ty) {
            add_case(&mut cases, ShapeId::array(kind).0, Indexed::Array(kind));
        }
        for (object, origin) in self.known.evidence.origins(ty) {
            let data = &self.known.evidence.objects[object];
            match origin {
                Origin::TypedArray(kind) => {
                    self.typed_shapes(kind).for_each(|shape| add_case(&mut cases, shape.0, Indexed::Typed(kind)));
                }
                // Beside arrays, a literal without computed keys is what generic code is given elsewhere.
                Origin::Literal(_) if !cases.is_empty() && key.is(Kinds::NUMBER) && !data.escaped && !data.unstable => {
                }
                _ if !origin.is_array() => general = Some(Otherwise::Often),
                _ if data.escaped || data.unstable || data.growth.may_leave_gaps() => {
                    general = general.or(Some(Otherwise::Rarely))
                }
                _ => {}
            }
        }
        if ty.may_be(Kinds::STRING) {
            cases.push((STRING_SHAPES.to_vec(), Indexed::String));
        }
        (cases, general)
    }

    /// The index that a key is expected to be. With `general` to fall back on, any other key becomes one that is out of range.
    pub(super) fn index(&mut self, key: Item, general: Option<Otherwise>) -> Option<Value> {
        if let Some(index) = self.evident_integer(key.value) {
            return Some(index);
        }
        if !key.ty.may_be(Kinds::NUMBER) && !key.ty.is_unknown() {
            return None;
        }
        if general.is_none() {
            return Some(self.integer(key));
        }
        let tagged = self.tagged(key.value);
        if self.body.rep(key.value) == Rep::Tagged && !key.ty.may_be(Kinds::INEXACT) {
            let is_smi = self.emit(Opcode::IsSmi, &[tagged], Rep::Boolean);
            let (index, none) = (self.emit(Opcode::SmiValue, &[tagged], Rep::Integer), self.int(-1));
            return Some(self.select(is_smi, index, none));
        }
        let (is_number, unbox) = (self.is_number(tagged), |builder: &mut Self| builder.convert(key.value, Rep::Float));
        let number =
            self.choose_value((is_number, Otherwise::Often, Rep::Float), unbox, |builder| builder.body.float(f64::NAN));
        let index = self.unary(UnaryOp::FloatToInteger, number, Rep::Integer);
        let back = self.unary(UnaryOp::IntegerToFloat, index, Rep::Float);
        let (is_whole, none) = (self.compare(Comparison::Equal, back, number), self.int(-1));
        Some(self.select(is_whole, index, none))
    }

    /// Evidence does not tell a `Buffer` from a `Uint8Array`, so a program that names `Buffer` gets both shapes.
    pub(super) fn typed_shapes(&self, kind: ScalarKind) -> impl Iterator<Item = ShapeId> + use<> {
        let has_buffers = kind == ScalarKind::Uint8 && self.known.program.strings.find("Buffer").is_some();
        std::iter::once(ShapeId::typed_array(kind)).chain(has_buffers.then_some(ShapeId::BUFFER))
    }

    pub(super) fn attached_mask(&mut self, array: Value) -> Value {
        let buffer = self.load(Member::field(Location::Immutable, TypedArray::BUFFER), array, Rep::Tagged);
        self.load(Member::field(Location::Runtime, Buffer::ATTACHED_MASK), buffer, Rep::Integer)
    }

    pub(super) fn typed_length(&mut self, array: Value) -> Value {
        let (mask, length) = (self.attached_mask(array), self.load(Member::TYPED_LENGTH, array, Rep::Integer));
        self.and(length, mask)
    }

    /// Whether the element can be read without further ado.
    pub(super) fn is_within(&mut self, element: Element) -> Value {
        let extent = match element.indexed {
            Indexed::Array(_) => self.load(Member::ARRAY_FILLED, element.holder, Rep::Integer),
            Indexed::Typed(_) => self.typed_length(element.holder),
            Indexed::String => self.load(super::strings::STRING_LENGTH, element.holder, Rep::Integer),
        };
        self.compare(Comparison::Below, element.index, extent)
    }

    /// The member and the base of the elements, and their representation.
    fn items(&mut self, element: Element) -> (Member, Value, Rep) {
        match element.indexed {
            Indexed::Array(kind) => {
                (Member::elements(kind), self.load(Member::ARRAY_STORE, element.holder, Rep::Tagged), kind.into())
            }
            Indexed::Typed(kind) => {
                let data = self.load(Member::TYPED_DATA, element.holder, Rep::Integer);
                let rep =
                    if matches!(kind, ScalarKind::Float32 | ScalarKind::Float64) { Rep::Float } else { Rep::Integer };
                (Member { location: Location::Scalars, offset: 0, width: Width::Scalar(kind) }, data, rep)
            }
            Indexed::String => unreachable!("a string has code units"),
        }
    }

    /// An element that is within reach. It may be the hole.
    pub(super) fn load_element(&mut self, element: Element) -> Value {
        let (member, base, rep) = self.items(element);
        self.emit(Opcode::LoadItem(member), &[base, element.index], rep)
    }

    /// The element, or `undefined`: as a partial value if the elements are numbers.
    pub(super) fn load_or_undefined(&mut self, element: Element) -> Value {
        if let Indexed::Array(_) = element.indexed {
            self.assume_plain_arrays();
        }
        let (is_within, rep) = (self.is_within(element), self.items(element).2);
        let loaded = self.choose_value(
            (is_within, Otherwise::Often, rep),
            |builder| builder.load_element(element),
            |builder| builder.placeholder(rep),
        );
        if rep == Rep::Tagged {
            self.undefined_for_hole(loaded)
        } else {
            self.make_partial(is_within, loaded, Some(Constant::Undefined))
        }
    }

    pub(super) fn undefined_for_hole(&mut self, element: Value) -> Value {
        if self.body.rep(element) != Rep::Tagged {
            return element;
        }
        let (is_hole, undefined) = (self.is_immediate(element, Constant::Hole), self.undefined().value);
        self.select(is_hole, undefined, element)
    }

    /// The element. If it is absent, this adds to `others` or, without `general`, exits.
    pub(super) fn load_present(
        &mut self,
        element: Element,
        general: Option<Otherwise>,
        others: &mut Vec<Option<Path>>,
    ) -> Value {
        let is_within = self.is_within(element);
        self.expect(is_within, general, others);
        let loaded = self.load_element(element);
        let is_present = self.is_not_hole(loaded);
        self.expect(is_present, general, others);
        loaded
    }

    /// An index into a literal that has never had elements.
    fn get_missing(&mut self, receiver: Item, key: Item) -> Option<Item> {
        let (index, Some(Allocation::Object(shape))) =
            (self.evident_integer(key.value)?, self.body.as_allocation(receiver.value))
        else {
            return None;
        };
        let layouts = self.known.layouts;
        let is_bare = self.known.evidence.sets.members(receiver.ty).iter().all(|&object| layouts.shapes_of(object).1);
        (is_bare && layouts.shapes[shape].constructor.is_none()).then(|| {
            let (actual, expected) =
                (self.load(Member::SHAPE, receiver.value, Rep::Integer), self.int(shape_id(shape).0.into()));
            let is_index = self.compare_with(Comparison::Below, index, u32::MAX.into());
            self.guard_equal(actual, expected);
            self.guard(is_index);
            self.assume_plain_arrays();
            self.undefined()
        })
    }

    pub(super) fn get_element(&mut self, receiver: Item, key: Item) -> Item {
        if let Some(undefined) = self.get_missing(receiver, key) {
            return undefined;
        }
        let (cases, general) = self.indexed_by(receiver.ty, key.ty);
        let slow = |builder: &mut Self| {
            let result = builder.general(RuntimeOp::GetElement, &[receiver, key]);
            builder.unbox_result(result)
        };
        let Some(index) = (!cases.is_empty()).then(|| self.index(key, general)).flatten() else { return slow(self) };
        // With a general path, an index out of range may stand for any key.
        let is_true_index = general.is_none() || self.evident_integer(key.value).is_some();
        let (holder, tolerant) = (self.tagged(receiver.value), self.facts().tolerant && is_true_index);
        let tolerant = tolerant && self.frame().elements.is_none();
        let each = |builder: &mut Self, _: &[u32], &indexed: &Indexed, others: &mut Vec<Option<Path>>| {
            let element = Element { indexed, holder, index };
            let value = match indexed {
                Indexed::String => {
                    let outside = |builder: &mut Self| {
                        if is_true_index { builder.assume_plain_arrays() } else { others.push(builder.suspend_path()) }
                    };
                    let (_, unit) = builder.code_unit(holder, index, outside);
                    builder.emit(Opcode::UnitString(Constant::Undefined), &[unit], Rep::Tagged)
                }
                _ if tolerant => builder.load_or_undefined(element),
                _ => builder.load_present(element, general, others),
            };
            match builder.frame().elements {
                Some(Representation::Integer) if receiver.ty.is_unknown() => Item { value, ty: ANY_INTEGER },
                Some(Representation::Float) if receiver.ty.is_unknown() => Item { value, ty: Type::FLOAT },
                _ => builder.unbox_result(builder.expected(value)),
            }
        };
        self.dispatch(holder, &cases, general, each, slow)
    }

    pub(super) fn has_element(&mut self, key: Item, receiver: Item) -> Option<Item> {
        let (index, (mut cases, general)) = (self.evident_integer(key.value)?, self.indexed(receiver.ty));
        cases.retain(|&(_, indexed)| indexed != Indexed::String);
        // Only the prelude asks in order to read the element, and expects it to be there.
        let general = if self.frame().is_substitute { general } else { general.or(Some(Otherwise::Often)) };
        let holder = self.tagged(receiver.value);
        Some(self.dispatch(
            holder,
            &cases,
            general,
            |builder, _, &indexed, others| {
                builder.load_present(Element { indexed, holder, index }, general, others);
                boolean(builder.body.boolean(true))
            },
            |builder| builder.general_test(RuntimeOp::HasElement, &[key, receiver]),
        ))
    }

    /// Whether it pays to store `value` in an array of `kind` without the runtime.
    pub(super) fn suits(&self, value: Item, kind: Representation, array: Type) -> bool {
        match kind {
            Representation::Tagged => true,
            // Where evidence has lost track, only a value that is known to fit is stored raw.
            _ if array.is_unknown() => {
                self.body.rep(value.value) == kind.into() || self.body.rep(value.value) == Rep::Integer
            }
            _ => value.ty.is(Kinds::NUMBER),
        }
    }

    /// `args` are those of `op`, which sets or defines.
    pub(super) fn set_element(&mut self, op: RuntimeOp, args: &[Item]) -> Item {
        let [receiver, key, value] = [args[0], args[1], args[2]];
        let (mut cases, mut general) = self.indexed(receiver.ty);
        let count = cases.len();
        cases.retain(|&(_, indexed)| match indexed {
            Indexed::Array(kind) => self.suits(value, kind, receiver.ty),
            Indexed::Typed(_) => op == RuntimeOp::SetElement && (self.is_numeric(value) || value.ty.is_unknown()),
            Indexed::String => false,
        });
        if cases.len() < count {
            general = Some(Otherwise::Often);
        }
        let slow = |builder: &mut Self| {
            builder.general(op, args);
            builder.undefined()
        };
        let Some(index) = (!cases.is_empty()).then(|| self.index(key, general)).flatten() else { return slow(self) };
        let evidence = self.known.evidence;
        let may_grow = evidence
            .origins(receiver.ty)
            .any(|(array, origin)| origin.is_array() && evidence.objects[array].growth.appends());
        let appends = op == RuntimeOp::DefineElement || receiver.ty.is_unknown() || may_grow;
        let holder = self.tagged(receiver.value);
        let each = |builder: &mut Self, _: &[u32], &indexed: &Indexed, others: &mut Vec<Option<Path>>| {
            let element = Element { indexed, holder, index };
            match indexed {
                Indexed::Array(kind) => builder.store_in_array(element, kind, value, appends, general, others),
                Indexed::Typed(kind) => builder.store_in_typed(element, kind, value, general, others),
                Indexed::String => unreachable!("a string has been left to the runtime"),
            }
            builder.undefined()
        };
        self.dispatch(holder, &cases, general, each, slow)
    }

    fn store_in_array(
        &mut self,
        element: Element,
        kind: Representation,
        value: Item,
        appends: bool,
        general: Option<Otherwise>,
        others: &mut Vec<Option<Path>>,
    ) {
        let (Element { holder: array, index, .. }, stored) = (element, self.convert(value.value, kind.into()));
        if kind == Representation::Tagged || appends {
            self.assume_plain_arrays();
        }
        let (is_within, mut beyond) = (self.is_within(element), Vec::new());
        if appends {
            beyond.push(self.fork(is_within, Otherwise::Often));
        } else {
            self.expect(is_within, general, others);
        }
        let store = self.load(Member::ARRAY_STORE, array, Rep::Tagged);
        self.store_in_cell(Member::elements(kind), &[store, index], stored);
        let (mut arrivals, nothing) = (Arrivals::default(), self.undefined());
        self.arrive(&mut arrivals, nothing);
        self.finish_with(arrivals, beyond, |builder| {
            let filled = builder.load(Member::ARRAY_FILLED, array, Rep::Integer);
            let is_next = builder.compare(Comparison::Equal, index, filled);
            builder.expect(is_next, general, others);
            let (grown, length) =
                (builder.append(array, kind, filled, stored), builder.load(Member::ARRAY_LENGTH, array, Rep::Integer));
            let length = builder.integer_op(IntegerOp::Max, length, grown);
            builder.store(Member::ARRAY_LENGTH, array, length);
            nothing
        });
    }

    fn store_in_typed(
        &mut self,
        element: Element,
        kind: ScalarKind,
        value: Item,
        general: Option<Otherwise>,
        others: &mut Vec<Option<Path>>,
    ) {
        let value = if self.is_numeric(value) { value } else { Item { ty: Type::FLOAT, ..value } };
        let stored = match (kind, self.evident_integer(value.value)) {
            (ScalarKind::Float32 | ScalarKind::Float64, _) => self.number(value),
            (ScalarKind::Uint8Clamped, Some(integer)) => {
                let (low, high) = (self.int(0), self.int(255));
                let raised = self.integer_op(IntegerOp::Max, integer, low);
                self.integer_op(IntegerOp::Min, raised, high)
            }
            (ScalarKind::Uint8Clamped, None) => self.clamp_float(value),
            _ => self.low_bits(value),
        };
        let is_within = self.is_within(element);
        self.expect(is_within, general, others);
        let (member, data, _) = self.items(element);
        self.emit(Opcode::StoreItem(member), &[data, element.index, stored], Rep::Nothing);
    }

    fn clamp_float(&mut self, value: Item) -> Value {
        let (number, low, high) = (self.number(value), self.body.float(0.0), self.body.float(255.0));
        // Written so that NaN becomes zero.
        let is_positive = self.compare(Comparison::Less, low, number);
        let raised = self.select(is_positive, number, low);
        let is_below = self.compare(Comparison::Less, raised, high);
        let clamped = self.select(is_below, raised, high);
        let rounded = self.unary(UnaryOp::RoundHalfEven, clamped, Rep::Float);
        self.unary(UnaryOp::FloatToInteger, rounded, Rep::Integer)
    }
}
