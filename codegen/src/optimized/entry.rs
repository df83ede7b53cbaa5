//! The generic entry of a function that has a direct one.

use ingot_abi::frame::{BASELINE_ENTRY_SYMBOL, FIRST_PARAMETER};
use ingot_abi::operations::RuntimeOp;
use ingot_abi::{Representation, Value};
use ingot_ir::ops::FunctionId;
use ingot_ir::ssa::{Arithmetic, IntegerOp, Rep};
use inkwell::IntPredicate;
use inkwell::attributes::AttributeLoc;

use super::calls::EXPECTED;
use crate::emitter::Emitter;

/// Unboxes the arguments and calls the direct entry, or runs the baseline body if one does not fit.
pub(super) fn define_generic(e: &Emitter, id: FunctionId) {
    let (signature, convention) = (e.plan.unit.program.functions[id].signature, e.convention(id));
    let entry = e.function(&e.plan.entry_symbol(id), e.entry_type());
    e.begin(entry);
    let given = entry.get_params();
    let (count, list) = (given[3].into_int_value(), given[4].into_pointer_value());
    let baseline = e.aside(|| {
        let args: Vec<_> = given.iter().map(|&arg| arg.into()).collect();
        e.finish(e.call(e.function(BASELINE_ENTRY_SYMBOL, e.entry_type()), &args));
    });
    let array_from = |first: u32| {
        let first = e.integer_op(IntegerOp::Min, count, e.int(first.into()));
        let length = e.integer_op(IntegerOp::Exact(Arithmetic::Subtract), count, first);
        let kind = e.int(Representation::Tagged as u64);
        e.runtime(RuntimeOp::NewArray, &[kind.into(), length.into(), e.index(e.word, list, first).into()]).into()
    };
    let mut args = Vec::new();
    for &(register, rep) in &convention.parameters {
        let value = match register.0.checked_sub(FIRST_PARAMETER) {
            None => given[register.index()],
            Some(index) if index < signature.parameters => {
                let mut merge = e.merge();
                merge.give_if(
                    e.compare(IntPredicate::ULE, count, e.int(index.into())),
                    e.immediate(Value::UNDEFINED),
                    None,
                );
                merge.finish(e.load(e.offset(list, index as usize * 8)))
            }
            Some(_) if signature.rest && register.0 == signature.rest_register() => array_from(signature.parameters),
            Some(_) => array_from(0),
        };
        args.push(e.unbox(value, rep, baseline).into());
    }
    let site = e.call_site(e.direct_entry(id), &args);
    let returned = site.try_as_basic_value().unwrap_basic();
    if convention.result == Rep::Tagged {
        // The direct entry has a frame of its own for the stack to run out of.
        entry.remove_string_attribute(AttributeLoc::Function, "disable-tail-calls");
        site.set_tail_call(true);
        return e.finish(returned);
    }
    let (result, status) = e.split_pair(returned);
    e.expect(e.equal(status, EXPECTED), e.aside(|| e.finish(status)));
    match convention.result {
        Rep::Float => e.finish(e.box_compact(result.into_float_value())),
        rep => e.finish(e.boxed(result, rep)),
    }
}
