//! The accesses that a site's [`PropertyCache`] lets optimised code do without the runtime.
//!
//! They have no alias class, since the operation may change anything.

use std::mem::offset_of;

use ingot_abi::Value;
use ingot_abi::operations::RuntimeOp;
use ingot_abi::program::PropertyCache;
use ingot_ir::ssa::{Arithmetic, Inst, IntegerOp, Member};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{BasicValueEnum, IntValue, PointerValue};

use super::{Merge, Translator};
use crate::emitter::Built;

impl<'a> Translator<'_, 'a> {
    /// Does what `op` would if a cache hits, and calls it otherwise. `None` if `op` has no cache.
    pub(super) fn cached_operation(&mut self, op: RuntimeOp, inst: &Inst) -> Option<BasicValueEnum<'a>> {
        use RuntimeOp::*;
        matches!(op, GetGlobal | GetProperty | SetProperty | DefineProperty).then_some(())?;
        let caches: Vec<_> =
            inst.args[op.row().parameters.len() - 1..].iter().map(|&cache| self.pointer_of(cache)).collect();
        let (mut merge, missed) = (self.emitter.merge(), self.new_block());
        if op == GetGlobal {
            let constant = self.field(caches[0], offset_of!(PropertyCache, constant));
            self.expect(self.differs(constant, 0), missed);
            merge.give(constant);
        } else {
            self.try_caches(op, inst, &caches, &mut merge, missed);
        }
        self.enter(missed);
        // Two caches take the misses in turn.
        let misses = |cache| self.field(cache, offset_of!(PropertyCache, misses));
        let cache = caches.into_iter().reduce(|first, second| {
            let is_due = self.compare(IntPredicate::ULE, misses(first), misses(second));
            self.select(is_due, first, second).into_pointer_value()
        });
        Some(merge.finish(self.call_runtime(op, inst, cache)))
    }

    pub(super) fn peek(&self, inst: &Inst) -> BasicValueEnum<'a> {
        let caches: Vec<_> = inst.args[1..].iter().map(|&cache| self.pointer_of(cache)).collect();
        let (mut merge, missed) = (self.emitter.merge(), self.new_block());
        self.try_caches(RuntimeOp::GetProperty, inst, &caches, &mut merge, missed);
        self.enter(missed);
        merge.finish(self.immediate(Value::HOLE))
    }

    fn try_caches(
        &self,
        op: RuntimeOp,
        inst: &Inst,
        caches: &[PointerValue<'a>],
        merge: &mut Merge<'_, 'a>,
        missed: BasicBlock<'a>,
    ) {
        let object = self.int_of(inst.args[0]);
        self.expect(self.is_pointer(object), missed);
        let shape = self.half(self.to_pointer(object), Member::SHAPE.offset as usize);
        for (index, &cache) in caches.iter().enumerate() {
            let next = if index + 1 == caches.len() { missed } else { self.new_block() };
            merge.give(self.access(op, inst, cache, shape, next));
            self.enter(next);
        }
    }

    /// Goes to `missed` unless the cache has `shape`.
    fn access(
        &self,
        op: RuntimeOp,
        inst: &Inst,
        cache: PointerValue<'a>,
        shape: IntValue<'a>,
        missed: BasicBlock<'a>,
    ) -> IntValue<'a> {
        self.expect(self.compare(IntPredicate::EQ, shape, self.half(cache, offset_of!(PropertyCache, shape))), missed);
        let (object, mode) = (self.int_of(inst.args[0]), self.half(cache, offset_of!(PropertyCache, mode)));
        let offset = self.field(cache, offset_of!(PropertyCache, offset));
        let place = |base| self.to_pointer(self.integer_op(IntegerOp::Exact(Arithmetic::Add), base, offset));
        if op == RuntimeOp::GetProperty {
            return self.load(place(self.integer_op(IntegerOp::And, object, self.widen(mode, true))));
        }
        let (slot, value) = (place(object), self.int_of(inst.args[2]));
        self.store(slot, value);
        self.store(self.offset(self.to_pointer(object), Member::SHAPE.offset as usize), mode);
        if self.body.may_be_young(inst.args[2]) {
            self.barrier(object, value, false, || slot);
        }
        self.immediate(Value::UNDEFINED)
    }

    fn field(&self, base: PointerValue<'a>, offset: usize) -> IntValue<'a> {
        self.load(self.offset(base, offset))
    }

    fn half(&self, base: PointerValue<'a>, offset: usize) -> IntValue<'a> {
        self.builder.build_load(self.context.i32_type(), self.offset(base, offset), "").built().into_int_value()
    }
}
