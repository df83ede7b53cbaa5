//! Guards that fail on purpose, which tests that every exit is right wherever it is taken.
//!
//! A fixed interval would pick the same guard of a loop each time, so a generator with a fixed seed chooses them.

use ingot_ir::ssa::Rep;
use inkwell::IntPredicate;
use inkwell::values::{BasicValueEnum, IntValue};

use super::calls::EXPECTED;
use crate::emitter::{Built, Emitter};
use crate::record::Record;

const STATE: &str = "guard_dice";
/// Knuth's linear congruential generator, whose high bits are well mixed.
const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
const INCREMENT: u64 = 1_442_695_040_888_963_407;

impl<'a> Emitter<'a> {
    /// Whether the next guard is left to its condition. `None` in a build where all are.
    pub(super) fn is_spared(&self) -> Option<IntValue<'a>> {
        let period = u64::from(self.plan.options.failing_guards?.get());
        let state = self.module.get_global(STATE).map(|state| state.as_pointer_value());
        let state = state.unwrap_or_else(|| self.private_variable(STATE, Record::of::<u64>()));
        let next = self.add(self.builder.build_int_mul(self.load(state), self.int(MULTIPLIER), "").built(), INCREMENT);
        self.store(state, next);
        Some(self.compare(IntPredicate::UGT, next, self.int(u64::MAX / period)))
    }

    /// The status of a direct call, which now and then reports a result that was as expected as one that was not.
    pub(super) fn forced_status(&self, status: IntValue<'a>, result: BasicValueEnum<'a>, rep: Rep) -> IntValue<'a> {
        let Some(spared) = self.is_spared() else { return status };
        let mut merge = self.merge();
        merge.give_if(spared, status, Some(true));
        merge.give_if(self.differs(status, EXPECTED), status, None);
        merge.finish(self.boxed(result, rep)).into_int_value()
    }
}
