//! Calls from optimised bodies, and what a direct entry returns.
//!
//! A direct entry with a tagged result returns it, or `Failure`. One with an unboxed result returns a
//! pair: the result and [`EXPECTED`], or nothing and what a generic entry would return.

use std::mem::offset_of;

use ingot_abi::Header;
use ingot_abi::frame::Code;
use ingot_abi::mutator::Mutator;
use ingot_abi::operations::{Effects, RuntimeOp, Type};
use ingot_abi::program::Assumption;
use ingot_abi::value::FAILURE;
use ingot_ir::ops::{Constant, FunctionId, StringId};
use ingot_ir::ssa::{Entry, Inst, Location, Member, Rep, StateId};
use ingot_ir::{AssumptionId, Convention};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::Linkage;
use inkwell::types::{BasicMetadataTypeEnum, StructType};
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, FunctionValue, IntValue, PointerValue};

use super::Translator;
use crate::emitter::{Built, Emitter};

/// No value has these bits.
pub(super) const EXPECTED: u64 = 1;
/// LLVM's `preserve_mostcc` and `preserve_allcc`: the callee saves nearly every general register, or the vector ones too.
const PRESERVE_MOST: u32 = 14;
const PRESERVE_ALL: u32 = 15;

impl<'a> Emitter<'a> {
    pub(super) fn convention(&self, function: FunctionId) -> &'a Convention {
        self.plan.unit.conventions[function].as_ref().expect("only a function with a convention has a direct entry")
    }

    fn pair_type(&self, rep: Rep) -> StructType<'a> {
        self.context.struct_type(&[self.type_of(rep), self.word.into()], false)
    }

    pub(super) fn direct_entry(&self, function: FunctionId) -> FunctionValue<'a> {
        let convention = self.convention(function);
        let parameters: Vec<BasicMetadataTypeEnum> =
            convention.parameters.iter().map(|&(_, rep)| self.type_of(rep).into()).collect();
        let ty = match convention.result {
            Rep::Tagged => self.word.fn_type(&parameters, false),
            rep => self.pair_type(rep).fn_type(&parameters, false),
        };
        self.function(&self.plan.body_symbol(function, Entry::Direct), ty)
    }

    /// The result and the status in what a direct entry with an unboxed result has returned.
    pub(super) fn split_pair(&self, pair: BasicValueEnum<'a>) -> (BasicValueEnum<'a>, IntValue<'a>) {
        let part = |index| self.builder.build_extract_value(pair.into_struct_value(), index, "").built();
        (part(0), part(1).into_int_value())
    }

    pub(super) fn return_expected(&self, result: BasicValueEnum<'a>, rep: Rep) {
        if rep == Rep::Tagged {
            self.finish(result);
        } else {
            self.builder.build_aggregate_return(&[result, self.int(EXPECTED).into()]).built();
        }
    }

    /// Returns a tagged value or `Failure` from a direct entry whose result is `rep`.
    pub(super) fn return_unexpected(&self, status: IntValue<'a>, rep: Rep) {
        if rep == Rep::Tagged {
            self.finish(status);
        } else {
            let pair = self.builder.build_insert_value(self.pair_type(rep).get_poison(), status, 1, "").built();
            self.finish(pair.into_struct_value());
        }
    }

    /// A wrapper of `op` for a rare path, which costs the common path no registers.
    pub(super) fn preserving(&self, op: RuntimeOp) -> FunctionValue<'a> {
        let name = format!("{}.preserving", op.row().name);
        self.module.get_function(&name).unwrap_or_else(|| {
            let (target, here) = (self.runtime_function(op), self.current_block());
            let location = self.builder.get_current_debug_location();
            let wrapper = self.function(&name, target.get_type());
            wrapper.set_linkage(Linkage::Internal);
            // The barrier's path is too common to pay for the vector registers.
            wrapper.set_call_conventions(if op == RuntimeOp::Remember { PRESERVE_MOST } else { PRESERVE_ALL });
            self.add_attributes(wrapper, &["noinline", "cold"]);
            self.begin(wrapper);
            let args: Vec<_> = wrapper.get_param_iter().map(Into::into).collect();
            self.finish(self.call(target, &args));
            self.enter(here);
            location.into_iter().for_each(|location| self.builder.set_current_debug_location(location));
            wrapper
        })
    }

    pub(super) fn assume(&self, id: AssumptionId, operand: IntValue<'a>, exit: BasicBlock<'a>) -> IntValue<'a> {
        let (assumption, mut merge) = (self.place(self.plan.assumption(id)), self.merge());
        let member = Member::word(Location::Runtime, offset_of!(Assumption, value));
        let armed =
            self.load_member(member, self.offset(assumption, member.offset as usize), Rep::Tagged).into_int_value();
        merge.give_if(self.differs(armed, 0), armed, Some(true));
        let armed = self.call(self.preserving(RuntimeOp::Arm), &[assumption.into(), operand.into()]).into_int_value();
        self.expect(self.differs(armed, 0), exit);
        merge.finish(armed).into_int_value()
    }
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn check_stack(&mut self, state: Option<StateId>) {
        let unwind = self.unwind(state);
        let overflow = self.aside(|| {
            self.runtime(RuntimeOp::ThrowStackOverflow, &[]);
            self.jump(unwind);
        });
        let save = Intrinsic::find("llvm.stacksave")
            .and_then(|found| found.get_declaration(&self.module, &[self.pointer.into()]));
        let top = self.to_address(self.call(save.expect("LLVM has this intrinsic"), &[]).into_pointer_value());
        self.expect(
            self.compare(IntPredicate::UGT, top, self.load_mutator(offset_of!(Mutator, stack_limit))),
            overflow,
        );
    }

    fn check_thrown(&mut self, result: IntValue<'a>, state: Option<StateId>) {
        let unwind = self.unwind(state);
        self.expect(self.differs(result, FAILURE), unwind);
    }

    pub(super) fn runtime_operation(&mut self, op: RuntimeOp, inst: &Inst) -> BasicValueEnum<'a> {
        self.cached_operation(op, inst).unwrap_or_else(|| self.call_runtime(op, inst, None))
    }

    /// `cache` takes the place of the instruction's own.
    pub(super) fn call_runtime(
        &mut self,
        op: RuntimeOp,
        inst: &Inst,
        cache: Option<PointerValue<'a>>,
    ) -> BasicValueEnum<'a> {
        let row = op.row();
        let mut args: Vec<BasicMetadataValueEnum> = Vec::new();
        for (index, &ty) in row.parameters.iter().enumerate() {
            match ty {
                Type::Value | Type::Word | Type::Float => args.push(self.value(inst.args[index]).into()),
                Type::Values => {
                    let values: Vec<_> = inst.args[index..].iter().map(|&arg| self.int_of(arg)).collect();
                    args.extend(self.pass_values(self.buffer, &values));
                }
                _ => args.push(cache.unwrap_or_else(|| self.pointer_of(inst.args[index])).into()),
            }
        }
        let result = self.call(self.runtime_function(op), &args);
        if row.effects.contains(Effects::THROWS) {
            self.check_thrown(result.into_int_value(), inst.state);
        }
        result
    }

    pub(super) fn call_direct(&mut self, function: FunctionId, inst: &Inst) -> BasicValueEnum<'a> {
        let args: Vec<_> = inst.args.iter().map(|&arg| self.value(arg).into()).collect();
        let returned = self.call(self.direct_entry(function), &args);
        if inst.rep == Rep::Tagged {
            self.check_thrown(returned.into_int_value(), inst.state);
            return returned;
        }
        let (result, status) = self.split_pair(returned);
        let status = self.forced_status(status, result, inst.rep);
        let (here, unexpected) = (self.current_block(), self.new_block());
        self.enter(unexpected);
        self.check_thrown(status, inst.state);
        self.exit_with_result(inst.state.expect("a call with an unboxed result has a state"), status);
        self.enter(here);
        self.expect(self.equal(status, EXPECTED), unexpected);
        result
    }

    pub(super) fn call_generic(&mut self, text: StringId, inst: &Inst) -> IntValue<'a> {
        let values: Vec<_> = inst.args.iter().map(|&arg| self.int_of(arg)).collect();
        let (callee, this) = (values[0], values[1]);
        let unwind = self.unwind(inst.state);
        let not_callable = self.aside(|| {
            self.runtime(RuntimeOp::ThrowNotCallable, &[callee.into(), self.constant(Constant::String(text)).into()]);
            self.jump(unwind);
        });
        self.expect(self.is_pointer(callee), not_callable);
        self.expect(self.has_flags(callee, Header::CALLABLE), not_callable);
        let code = self.to_pointer(self.load_integer(callee, Member::CODE));
        let entry = self.to_pointer(self.load(self.offset(code, offset_of!(Code, entry))));
        let [count, list] = self.pass_values(self.buffer, &values[2..]);
        let args = [callee.into(), this.into(), self.constant(Constant::Undefined).into(), count, list];
        let site = self.builder.build_indirect_call(self.entry_type(), entry, &args, "").built();
        let result = site.try_as_basic_value().unwrap_basic().into_int_value();
        self.check_thrown(result, inst.state);
        result
    }
}
