//! Reading and writing numbers through a `DataView` or a `Buffer`. Whatever would throw exits.

use ingot_abi::ShapeId;
use ingot_abi::program::AssumptionKind;
use ingot_abi::shape::ScalarKind;
use ingot_ir::ops::{Key, Op, Operand};
use ingot_ir::ssa::{Comparison, Location, Member, Opcode, Point, Rep, UnaryOp, Value, Width};

use super::paths::Otherwise;
use super::{Builder, Item};
use crate::evidence::binary::BinaryAccess;
use crate::evidence::natives::NativeId;
use crate::evidence::types::Type;

impl Builder<'_> {
    fn guard_bytes(&mut self, receiver: Item, shape: ShapeId) -> Value {
        let holder = self.tagged(receiver.value);
        self.dispatch(holder, &vec![(vec![shape.0], ())], None, |_, _, (), _| receiver, |_| receiver);
        holder
    }

    /// One of these methods, or the length of something that this function calls one on.
    pub(super) fn binary_property(&mut self, object: Operand, receiver: Item, key: Key) -> Option<Item> {
        if let Some(native) = self.known.evidence.binary_method(self.facts().result) {
            self.guard_bytes(receiver, BinaryAccess::of(native).shape);
            let method = self.native_value(native);
            return Some(self.expected(method));
        }
        let Key::Name(name) = key else { return None };
        let text = self.known.program.strings.lossy(name);
        if !receiver.ty.is_unknown() || text != "length" && text != "byteLength" {
            return None;
        }
        let shape = self.binary_shape_of(object).filter(|&shape| shape == ShapeId::BUFFER || text == "byteLength")?;
        let holder = self.guard_bytes(receiver, shape);
        self.assume_inherited(AssumptionKind::Getter, shape, name, None);
        let length = self.typed_length(holder);
        if shape == ShapeId::DATA_VIEW {
            // Zero may stand for a buffer that can be resized or is detached.
            let is_plain = self.compare_with(Comparison::NotEqual, length, 0);
            self.guard(is_plain);
        }
        Some(Item { value: length, ty: Type::COUNT })
    }

    /// The shape that a parameter has, going by a method that is called on it in the same loop as the current op.
    fn binary_shape_of(&self, object: Operand) -> Option<ShapeId> {
        let (frame, function) = (self.frame(), self.function());
        object.register().filter(|register| register.0 < function.signature.first_local())?;
        let blocks = &self.cfg().graph.loops.iter().find(|found| found.blocks.contains(&frame.point.block))?.blocks;
        let mut ops = blocks.iter().flat_map(|&block| {
            function.blocks[block].ops.iter().zip(0..).map(move |(op, index)| (op, Point { block, index }))
        });
        let native = ops.find_map(|(op, point)| match op.item {
            Op::GetProperty { object: other, .. } if other == object => {
                self.known.evidence.binary_method(self.known.evidence.at((frame.function, point)).result)
            }
            _ => None,
        })?;
        Some(BinaryAccess::of(native).shape)
    }

    pub(super) fn binary_access(&mut self, native: NativeId, this: Item, args: &[Item]) -> Option<Item> {
        let access = BinaryAccess::of(native);
        let (offset, value) = (args.get(access.offset_position()), args.get(1 - access.offset_position()));
        let (offset, value) = (offset.copied(), value.copied().filter(|_| access.writes));
        let is_usable = |item: &Item| item.ty.is_unknown() || self.is_numeric(*item);
        if value.is_some() != access.writes || !offset.iter().chain(&value).all(is_usable) {
            return None;
        }
        let holder = self.guard_bytes(this, access.shape);
        let offset = match offset {
            Some(offset) => self.convert(offset.value, Rep::Integer),
            None => self.int(0),
        };
        let stored = value.map(|value| self.stored_number(access, value));
        let (length, last) = (self.typed_length(holder), self.offset(offset, access.kind.size() as i64 - 1));
        for position in [offset, last] {
            let is_within = self.compare(Comparison::Below, position, length);
            self.guard(is_within);
        }
        let data = self.load(Member::TYPED_DATA, holder, Rep::Integer);
        let rep = if is_float(access.kind) { Rep::Float } else { Rep::Integer };
        let perform = |builder: &mut Self, is_big_endian| {
            let width = Width::Bytes { kind: access.kind, is_big_endian };
            let member = Member { location: Location::Scalars, offset: 0, width };
            match stored {
                Some(stored) => {
                    builder.emit(Opcode::StoreItem(member), &[data, offset, stored], Rep::Nothing);
                    builder.placeholder(rep)
                }
                None => builder.emit(Opcode::LoadItem(member), &[data, offset], rep),
            }
        };
        let loaded = match (access.is_big_endian, args.get(1 + usize::from(access.writes))) {
            (None, Some(is_little)) => {
                let choice = (self.truthy(is_little.value), Otherwise::Often, rep);
                self.choose_value(choice, |builder| perform(builder, false), |builder| perform(builder, true))
            }
            (is_big_endian, _) => perform(self, is_big_endian.unwrap_or(true)),
        };
        Some(match (access.writes, access.shape) {
            (false, _) => self.expected(loaded),
            (true, ShapeId::BUFFER) => Item { value: self.offset(last, 1), ty: Type::COUNT },
            (true, _) => self.undefined(),
        })
    }

    /// A `DataView` wraps an integer that is too large, and a `Buffer` refuses it.
    fn stored_number(&mut self, access: BinaryAccess, value: Item) -> Value {
        let value = if self.is_numeric(value) { value } else { Item { ty: Type::FLOAT, ..value } };
        if is_float(access.kind) {
            return self.number(value);
        }
        if access.shape == ShapeId::DATA_VIEW {
            return self.low_bits(value);
        }
        let count = 1i64 << (8 * access.kind.size());
        let is_signed = matches!(access.kind, ScalarKind::Int8 | ScalarKind::Int16 | ScalarKind::Int32);
        let (lowest, highest) = if is_signed { (-count / 2, count / 2 - 1) } else { (0, count - 1) };
        let (number, bounds) = match self.evident_integer(value.value) {
            Some(integer) => (integer, [lowest, highest].map(|bound| self.int(bound))),
            None => (self.number(value), [lowest, highest].map(|bound| self.body.float(bound as f64))),
        };
        for (low, high) in [(bounds[0], number), (number, bounds[1])] {
            let fits = self.compare(Comparison::LessEqual, low, high);
            self.guard(fits);
        }
        if self.body.rep(number) == Rep::Float {
            self.unary(UnaryOp::FloatToInteger, number, Rep::Integer)
        } else {
            number
        }
    }
}

fn is_float(kind: ScalarKind) -> bool {
    matches!(kind, ScalarKind::Float32 | ScalarKind::Float64)
}
