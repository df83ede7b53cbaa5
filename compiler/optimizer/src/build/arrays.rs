//! Making arrays, and changing their length.

use ingot_abi::{Representation, ShapeId};
use ingot_ir::ops::{Constant, Op, Operand, RuntimeOp};
use ingot_ir::ssa::{Allocation, Arithmetic, Comparison, IntegerOp, Member, Opcode, Rep, Static, Value};

use super::elements::{Element, Indexed};
use super::ops::{MAX_INLINE_VALUES, boolean};
use super::paths::{Arrivals, Cases, Otherwise, Path};
use super::spreads::List;
use super::{Builder, Item};
use crate::evidence::objects::Growth;
use crate::evidence::types::Type;

/// The room in a new empty array that is expected to grow.
const FIRST_CAPACITY: usize = 4;

impl Builder<'_> {
    pub(super) fn array_literal(&mut self, elements: &[Operand], kind: Option<Representation>) -> Item {
        let (elements, point, evidence) = (self.read_all(elements), self.frame().point, self.known.evidence);
        let grows = evidence
            .origins(self.facts().result)
            .any(|(array, _)| evidence.objects[array].growth.intersects(Growth::PUSHED | Growth::INDEXED));
        let mut following = self.function().blocks[point.block].ops[point.index as usize..].iter().take(8);
        // A spread knows how much room it needs.
        let spreads = following.any(|op| matches!(op.item, Op::Runtime { op: RuntimeOp::AppendSpread, .. }));
        let capacity = if elements.is_empty() && grows && !spreads { FIRST_CAPACITY } else { elements.len() };
        let array = self.new_array(&elements, kind.unwrap_or(Representation::Tagged), capacity);
        if spreads {
            self.lists.insert(array, List { items: elements, tail: None });
        }
        self.expected(array)
    }

    pub(super) fn new_array(&mut self, elements: &[Item], kind: Representation, capacity: usize) -> Value {
        if capacity > MAX_INLINE_VALUES {
            let mut args = vec![self.int(kind as i64)];
            args.extend(elements.iter().map(|element| self.tagged(element.value)));
            return self.runtime(RuntimeOp::NewArray, &args);
        }
        let mut items = vec![self.int(capacity as i64)];
        items.extend(elements.iter().map(|element| self.convert(element.value, kind.into())));
        let store = match capacity {
            0 => self.body.address(Static::EmptyStore),
            _ => self.emit(Opcode::Allocate(Allocation::Store(kind)), &items, Rep::Tagged),
        };
        let length = self.int(elements.len() as i64);
        self.emit(Opcode::Allocate(Allocation::Array(kind)), &[store, length, length], Rep::Tagged)
    }

    /// `convert_array`, which mostly finds nothing to do.
    pub(super) fn convert_array(&mut self, args: &[Item]) -> Item {
        let kind = self
            .body
            .as_integer(args[1].value)
            .map_or(Representation::Tagged, |kind| Representation::ALL[kind as usize]);
        let (array, nothing) = (self.tagged(args[0].value), self.undefined());
        let convert = |builder: &mut Self| {
            builder.general(RuntimeOp::ConvertArray, args);
            nothing
        };
        self.dispatch(
            array,
            &vec![(vec![ShapeId::array(kind).0], ())],
            Some(Otherwise::Often),
            |_, _, (), _| nothing,
            convert,
        );
        let is_new = *self.body.opcode(array) == Opcode::Runtime(RuntimeOp::NewSizedArray);
        if is_new && self.frame().is_substitute && kind == Representation::Tagged {
            self.count_holes_as_filled(array);
        }
        nothing
    }

    /// For a tagged array that the prelude has just made. Each store then replaces a hole, and updates no count.
    fn count_holes_as_filled(&mut self, array: Value) {
        let (store, length) =
            (self.load(Member::ARRAY_STORE, array, Rep::Tagged), self.load(Member::ARRAY_LENGTH, array, Rep::Integer));
        let capacity = self.load(Member::CAPACITY, store, Rep::Integer);
        let filled = self.integer_op(IntegerOp::Min, length, capacity);
        self.store(Member::ARRAY_FILLED, array, filled);
    }

    /// Stores an element after the `filled` that there are, and returns how many there are then.
    pub(super) fn append(&mut self, array: Value, kind: Representation, filled: Value, stored: Value) -> Value {
        let (store, grown) = (self.load(Member::ARRAY_STORE, array, Rep::Tagged), self.offset(filled, 1));
        let capacity = self.load(Member::CAPACITY, store, Rep::Integer);
        let has_room = self.compare(Comparison::Below, filled, capacity);
        let grow = |builder: &mut Self| {
            builder.runtime(RuntimeOp::GrowArray, &[array, grown]);
            builder.load(Member::ARRAY_STORE, array, Rep::Tagged)
        };
        let store = self.choose_value((has_room, Otherwise::Rarely, Rep::Tagged), |_| store, grow);
        self.store_in_cell(Member::elements(kind), &[store, filled], stored);
        self.store(Member::ARRAY_FILLED, array, grown);
        grown
    }

    /// The cases of a value that is expected to be an array, as far as `is_wanted`.
    pub(super) fn array_cases(
        &self,
        ty: Type,
        is_wanted: impl Fn(Representation) -> bool,
    ) -> (Cases<Representation>, Option<Otherwise>) {
        let (all, general) = self.indexed(ty);
        let count = all.len();
        let arrays = all.into_iter().filter_map(|(ids, indexed)| match indexed {
            Indexed::Array(kind) if is_wanted(kind) => Some((ids, kind)),
            _ => None,
        });
        let arrays: Cases<_> = arrays.collect();
        let general = if arrays.len() < count { Some(Otherwise::Often) } else { general };
        (arrays, general)
    }

    /// Where it is expected to be the number of elements, the length is taken from that, as bounds checks are.
    pub(super) fn array_length(&mut self, array: Item) -> Value {
        let evidence = self.known.evidence;
        let is_dense = evidence.origins(array.ty).all(|(object, _)| evidence.objects[object].growth.is_dense());
        if is_dense && self.indexed_source(array.ty).is_some() {
            return self.dense_length(array.value, None, &mut Vec::new());
        }
        self.load(Member::ARRAY_LENGTH, array.value, Rep::Integer)
    }

    /// The length of an array that is expected to have no holes at its end.
    fn dense_length(&mut self, array: Value, general: Option<Otherwise>, others: &mut Vec<Option<Path>>) -> Value {
        let (length, filled) = (
            self.load(Member::ARRAY_LENGTH, array, Rep::Integer),
            self.load(Member::ARRAY_FILLED, array, Rep::Integer),
        );
        let is_dense = self.compare(Comparison::Equal, length, filled);
        self.expect(is_dense, general, others);
        filled
    }

    pub(super) fn push(&mut self, receiver: Item, value: Item, slow: impl FnOnce(&mut Self) -> Item) -> Item {
        let (cases, general) = self.array_cases(receiver.ty, |kind| self.suits(value, kind, receiver.ty));
        let array = self.tagged(receiver.value);
        let each = |builder: &mut Self, _: &[u32], &kind: &Representation, others: &mut Vec<Option<Path>>| {
            builder.assume_plain_arrays();
            let (stored, filled) =
                (builder.convert(value.value, kind.into()), builder.dense_length(array, general, others));
            let length = builder.append(array, kind, filled, stored);
            builder.store(Member::ARRAY_LENGTH, array, length);
            Item { value: length, ty: Type::COUNT }
        };
        self.dispatch(array, &cases, general, each, slow)
    }

    /// The index that the argument of `at` stands for.
    pub(super) fn relative_index(&mut self, index: Value, length: Value) -> Value {
        let from_start = self.is_natural(index);
        let from_end = self.emit(Opcode::Checked(Arithmetic::Add), &[length, index], Rep::Integer);
        self.select(from_start, index, from_end)
    }

    /// `array.at(index)`.
    pub(super) fn element_at(&mut self, receiver: Item, index: Value, slow: impl FnOnce(&mut Self) -> Item) -> Item {
        let ((cases, general), array) = (self.array_cases(receiver.ty, |_| true), self.tagged(receiver.value));
        let each = |builder: &mut Self, _: &[u32], &kind: &Representation, others: &mut Vec<Option<Path>>| {
            let length = builder.dense_length(array, general, others);
            let index = builder.relative_index(index, length);
            let element = builder.load_or_undefined(Element { indexed: Indexed::Array(kind), holder: array, index });
            builder.unbox_result(builder.expected(element))
        };
        self.dispatch(array, &cases, general, each, slow)
    }

    /// `Array.isArray`. Only an object whose shape is made at run time can be a proxy or an unusual array.
    pub(super) fn is_array(&mut self, item: Item, slow: impl FnOnce(&mut Self) -> Item) -> Item {
        let (mut arrivals, [no, yes]) =
            (Arrivals::default(), [false, true].map(|answer| boolean(self.body.boolean(answer))));
        let (value, is_object) = (self.tagged(item.value), self.is_object(item.value));
        let primitive = self.fork(is_object, Otherwise::Often);
        let arrays = vec![(Representation::ALL.map(|kind| ShapeId::array(kind).0).to_vec(), ())];
        let other = |builder: &mut Self| {
            let shape = builder.load(Member::SHAPE, value, Rep::Integer);
            let position = builder.offset(shape, -i64::from(ShapeId::FIRST_STATIC.0));
            let is_static =
                builder.compare_with(Comparison::Below, position, builder.known.layouts.shapes.len() as i64);
            builder.choose(is_static, Otherwise::Often, |_| no, slow)
        };
        let answer = self.dispatch(value, &arrays, Some(Otherwise::Often), |_, _, (), _| yes, other);
        self.arrive(&mut arrivals, answer);
        self.finish_with(arrivals, vec![primitive], |_| no)
    }

    pub(super) fn pop(&mut self, receiver: Item, slow: impl FnOnce(&mut Self) -> Item) -> Item {
        let ((cases, general), array) = (self.array_cases(receiver.ty, |_| true), self.tagged(receiver.value));
        let each = |builder: &mut Self, _: &[u32], &kind: &Representation, others: &mut Vec<Option<Path>>| {
            builder.assume_plain_arrays();
            let filled = builder.dense_length(array, general, others);
            let (has_last, last) = (builder.compare_with(Comparison::NotEqual, filled, 0), builder.offset(filled, -1));
            let take = |builder: &mut Self| {
                let element =
                    builder.load_element(Element { indexed: Indexed::Array(kind), holder: array, index: last });
                if kind == Representation::Tagged {
                    let (store, hole) =
                        (builder.load(Member::ARRAY_STORE, array, Rep::Tagged), builder.body.tagged(Constant::Hole));
                    builder.emit(Opcode::StoreItem(Member::elements(kind)), &[store, last, hole], Rep::Nothing);
                }
                builder.store(Member::ARRAY_FILLED, array, last);
                builder.store(Member::ARRAY_LENGTH, array, last);
                builder.undefined_for_hole(element)
            };
            let element = builder.choose_value((has_last, Otherwise::Often, kind.into()), take, |builder| {
                builder.placeholder(kind.into())
            });
            let element = if kind == Representation::Tagged {
                element
            } else {
                builder.make_partial(has_last, element, Some(Constant::Undefined))
            };
            builder.unbox_result(builder.expected(element))
        };
        self.dispatch(array, &cases, general, each, slow)
    }
}
