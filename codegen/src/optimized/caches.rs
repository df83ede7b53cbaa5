//! The accesses that a site's [`PropertyCache`] lets optimised code do without the runtime.

use std::mem::offset_of;

use ingot_abi::Value;
use ingot_abi::operations::RuntimeOp;
use ingot_abi::program::PropertyCache;
use ingot_ir::ssa::{Arithmetic, Inst, IntegerOp, Member};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{IntValue, PointerValue};

use super::Translator;
use crate::emitter::Built;

impl<'a> Translator<'_, 'a> {
    /// Does what `op` would if its cache hits, and goes to `missed` otherwise. `None` if `op` has no cache.
    ///
    /// The accesses have no alias class, since the operation may change anything.
    pub(super) fn try_cache(
        &self,
        op: RuntimeOp,
        inst: &Inst,
        missed: impl FnOnce() -> BasicBlock<'a>,
    ) -> Option<IntValue<'a>> {
        let cache = || self.pointer_of(inst.args[inst.args.len() - 1]);
        let field = |offset| self.load(self.offset(cache(), offset));
        let add = |lhs, rhs| self.integer_op(IntegerOp::Exact(Arithmetic::Add), lhs, rhs);
        match op {
            RuntimeOp::GetGlobal => {
                let constant = field(offset_of!(PropertyCache, constant));
                self.expect(self.differs(constant, 0), missed());
                Some(constant)
            }
            RuntimeOp::GetProperty => {
                let object = self.int_of(inst.args[0]);
                let mask = self.widen(self.mode_for(object, cache(), missed()), true);
                let base = self.integer_op(IntegerOp::And, object, mask);
                Some(self.load(self.to_pointer(add(base, field(offset_of!(PropertyCache, offset))))))
            }
            RuntimeOp::SetProperty | RuntimeOp::DefineProperty => {
                let (object, value) = (self.int_of(inst.args[0]), self.int_of(inst.args[2]));
                let shape = self.mode_for(object, cache(), missed());
                let slot = self.to_pointer(add(object, field(offset_of!(PropertyCache, offset))));
                self.store(slot, value);
                self.store(self.offset(self.to_pointer(object), Member::SHAPE.offset as usize), shape);
                if self.body.may_be_young(inst.args[2]) {
                    self.barrier(object, value, false, || slot);
                }
                Some(self.immediate(Value::UNDEFINED))
            }
            _ => None,
        }
    }

    /// The cache's `mode`, if it has the shape of `object`.
    fn mode_for(&self, object: IntValue<'a>, cache: PointerValue<'a>, missed: BasicBlock<'a>) -> IntValue<'a> {
        let half = |base, offset| {
            self.builder.build_load(self.context.i32_type(), self.offset(base, offset), "").built().into_int_value()
        };
        self.expect(self.is_pointer(object), missed);
        let shape = half(self.to_pointer(object), Member::SHAPE.offset as usize);
        self.expect(self.compare(IntPredicate::EQ, shape, half(cache, offset_of!(PropertyCache, shape))), missed);
        half(cache, offset_of!(PropertyCache, mode))
    }
}
