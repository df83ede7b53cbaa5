//! The methods of `DataView` and `Buffer` that read and write numbers. Their names are taken to tell their receivers.

use ingot_abi::ShapeId;
use ingot_abi::shape::ScalarKind;
use ingot_ir::ops::{Function, Key, Op, Operand};
use ingot_ir::ssa::Point;

use super::natives::{NativeId, Owner, scalar_type};
use super::objects::Origin;
use super::types::{Kinds, Type};
use super::{Analysis, Evidence};

/// What such a method does.
#[derive(Clone, Copy)]
pub struct BinaryAccess {
    pub shape: ShapeId,
    pub kind: ScalarKind,
    pub writes: bool,
    /// That of a `DataView` is its last argument.
    pub is_big_endian: Option<bool>,
}

impl BinaryAccess {
    pub fn of(native: NativeId) -> Self {
        const KINDS: [(&str, ScalarKind); 9] = [
            ("uint8", ScalarKind::Uint8),
            ("uint16", ScalarKind::Uint16),
            ("uint32", ScalarKind::Uint32),
            ("int8", ScalarKind::Int8),
            ("int16", ScalarKind::Int16),
            ("int32", ScalarKind::Int32),
            ("float64", ScalarKind::Float64),
            ("double", ScalarKind::Float64),
            ("float", ScalarKind::Float32),
        ];
        let (name, is_buffer) = (native.name().to_ascii_lowercase(), native.owner() == Owner::Buffer);
        Self {
            shape: if is_buffer { ShapeId::BUFFER } else { ShapeId::DATA_VIEW },
            kind: KINDS.iter().find(|(word, _)| name.contains(word)).expect("the name has a type").1,
            writes: name.starts_with("set") || name.starts_with("write"),
            is_big_endian: is_buffer.then(|| name.ends_with("be")),
        }
    }

    pub fn offset_position(self) -> usize {
        usize::from(self.writes && self.shape == ShapeId::BUFFER)
    }

    pub fn result(self) -> Type {
        match (self.writes, self.shape) {
            (false, _) => scalar_type(self.kind),
            (true, ShapeId::BUFFER) => Type::COUNT,
            (true, _) => Type::UNDEFINED,
        }
    }
}

impl Evidence {
    /// The method, if a property of this type is nothing else.
    pub fn binary_method(&self, ty: Type) -> Option<NativeId> {
        let mut origins = self.origins(ty).map(|(_, origin)| origin);
        match (origins.next()?, origins.next()) {
            (Origin::Native(native), None) if ty.kinds.is_empty() => {
                matches!(native.owner(), Owner::Buffer | Owner::DataView).then_some(native)
            }
            _ => None,
        }
    }
}

/// Whether the property that is read at `point` is called, and not just tested for.
fn is_called(function: &Function, point: Point) -> bool {
    let block = &function.blocks[point.block];
    let Some(method) = block.ops[point.index as usize].item.result().map(Operand::from) else { return false };
    match block.ops[point.index as usize + 1..].iter().find(|op| op.item.operands().contains(&method)) {
        Some(user) => matches!(user.item, Op::Call { callee, .. } if callee == method),
        None => false,
    }
}

impl Analysis<'_> {
    /// Narrows what the current op has `found` to one of these methods, if the program has nothing else of that name.
    pub(super) fn guess_binary_method(&mut self, found: Type, key: Key) -> Option<Type> {
        let Key::Name(name) = key else { return None };
        let native =
            [Owner::Buffer, Owner::DataView].into_iter().find_map(|owner| self.evidence.native(owner, name))?;
        (found.may_be(Kinds::UNKNOWN)
            && !found.has_objects()
            && is_called(&self.input.program.functions[self.site.0], self.site.1))
        .then(|| self.type_of(Origin::Native(native)))
    }
}
