//! The evaluation of a graph of modules, with cycles and top-level `await`.

use super::{index, record};
use crate::prelude::*;
use crate::promise::{self, Promise};

/// What Node exits with when nothing is left to settle a top-level `await`.
const UNSETTLED_EXIT_CODE: i32 = 13;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Status {
    #[default]
    Linked,
    Evaluating,
    EvaluatingAsync,
    Evaluated,
}

#[derive(Default)]
pub(super) struct Evaluation {
    pub status: Status,
    error: Option<Persistent>,
    ancestor: usize,
    cycle_root: Option<usize>,
    /// Its place among the modules that wait, while it does.
    async_order: Option<u32>,
    pending_dependencies: usize,
    async_parents: Vec<usize>,
    /// Settles when it has run, if something has asked for that.
    promise: Option<Persistent<Gc<Promise>>>,
}

fn state(cx: &mut Context, module: usize) -> &mut Evaluation {
    &mut record(cx, module).evaluation
}

fn error_of(cx: &mut Context, module: usize) -> Option<Value> {
    state(cx, module).error.as_ref().map(Persistent::get)
}

/// Runs an entry. One that is still waiting when the program ends, or that fails later, fails the program.
pub fn evaluate_module(cx: &mut Context, module: Value) -> JsResult {
    static FINISHED: NativeCode = NativeCode::new("", 1, |cx, _, _| {
        cx.process.drained_exit_code = 0;
        Ok(Value::UNDEFINED)
    });
    static FAILED: NativeCode = NativeCode::new("", 1, |cx, _, args| {
        cx.process.drained_exit_code = 0;
        cx.throw(args.get(0))
    });
    cx.modules.entry = Some(index(module));
    if let Some(promise) = evaluate(cx, index(module))? {
        cx.process.drained_exit_code = UNSETTLED_EXIT_CODE;
        let [finished, failed] = [&FINISHED, &FAILED].map(|code| code.instantiate(cx, &[]).into());
        promise::perform_then(cx, promise, finished, failed, None);
    }
    Ok(Value::UNDEFINED)
}

/// ECMA-262 `sec-moduleevaluation`. The result is a promise only if the module has to wait.
pub(super) fn evaluate(cx: &mut Context, module: usize) -> JsResult<Option<Gc<Promise>>> {
    let module = state(cx, module).cycle_root.unwrap_or(module);
    let mut stack = vec![];
    let outcome = evaluate_inner(cx, module, &mut stack, 0);
    if let Err(error) = cx.settle(outcome) {
        for module in stack {
            let state = state(cx, module);
            (state.status, state.error) = (Status::Evaluated, Some(Persistent::new(error)));
        }
        return cx.throw(error);
    }
    if state(cx, module).async_order.is_none() {
        return Ok(None);
    }
    if state(cx, module).promise.is_none() {
        state(cx, module).promise = Some(Persistent::new(Promise::new(cx)));
    }
    Ok(state(cx, module).promise.as_ref().map(Persistent::get))
}

/// ECMA-262 `sec-innermoduleevaluation`
fn evaluate_inner(cx: &mut Context, module: usize, stack: &mut Vec<usize>, position: usize) -> JsResult<usize> {
    if state(cx, module).status != Status::Linked {
        return error_of(cx, module).map_or(Ok(position), |error| cx.throw(error));
    }
    cx.check_stack()?;
    (state(cx, module).status, state(cx, module).ancestor) = (Status::Evaluating, position);
    stack.push(module);
    let mut next = position + 1;
    for mut required in record(cx, module).imports.clone() {
        next = evaluate_inner(cx, required, stack, next)?;
        if state(cx, required).status != Status::Evaluating {
            required = state(cx, required).cycle_root.unwrap_or(required);
            error_of(cx, required).map_or(Ok(()), |error| cx.throw(error))?;
        } else if stack.contains(&required) {
            state(cx, module).ancestor = state(cx, module).ancestor.min(state(cx, required).ancestor);
        } else {
            let message =
                format!("Cannot import {} in a cycle that passes through require()", record(cx, required).path);
            return cx.coded_error(&crate::error::ERROR_PROTOTYPE, "ERR_REQUIRE_CYCLE_MODULE", message);
        }
        if state(cx, required).async_order.is_some() {
            state(cx, module).pending_dependencies += 1;
            state(cx, required).async_parents.push(module);
        }
    }
    let is_ready = state(cx, module).pending_dependencies == 0;
    if is_ready && !record(cx, module).is_async {
        execute(cx, module)?;
    } else {
        cx.modules.waiting += 1;
        state(cx, module).async_order = Some(cx.modules.waiting);
        if is_ready {
            execute_async(cx, module)?;
        }
    }
    if state(cx, module).ancestor == position {
        let start = stack.iter().rposition(|&other| other == module).expect("the module is on the stack");
        for member in stack.drain(start..) {
            let state = state(cx, member);
            state.status = if state.async_order.is_some() { Status::EvaluatingAsync } else { Status::Evaluated };
            state.cycle_root = Some(module);
        }
    }
    Ok(next)
}

fn execute(cx: &mut Context, module: usize) -> JsResult {
    let body = record(cx, module).body.take().map(|body| body.get());
    body.map_or(Ok(Value::UNDEFINED), |body| body.call(cx, Value::UNDEFINED, &[]))
}

/// ECMA-262 `sec-execute-async-module`
fn execute_async(cx: &mut Context, module: usize) -> JsResult<()> {
    static FULFILLED: NativeCode = NativeCode::new("", 0, |cx, _, args| {
        fulfilled(cx, index(args.capture(0)));
        Ok(Value::UNDEFINED)
    });
    static REJECTED: NativeCode = NativeCode::new("", 1, |cx, _, args| {
        rejected(cx, index(args.capture(0)), args.get(0));
        Ok(Value::UNDEFINED)
    });
    let promise = execute(cx, module)?.downcast().expect("an async function returns a promise");
    let [on_fulfilled, on_rejected] =
        [&FULFILLED, &REJECTED].map(|code| code.instantiate(cx, &[Value::integer(module as i64)]).into());
    promise::perform_then(cx, promise, on_fulfilled, on_rejected, None);
    Ok(())
}

fn finish(cx: &mut Context, module: usize, outcome: Result<Value, Value>) {
    let state = state(cx, module);
    (state.status, state.async_order, state.error) = (Status::Evaluated, None, outcome.err().map(Persistent::new));
    if let Some(promise) = state.promise.as_ref().map(Persistent::get) {
        promise::settle(cx, promise, outcome);
    }
}

/// ECMA-262 `sec-async-module-execution-fulfilled`
fn fulfilled(cx: &mut Context, module: usize) {
    if state(cx, module).status == Status::Evaluated {
        return;
    }
    finish(cx, module, Ok(Value::UNDEFINED));
    let mut ready = available_ancestors(cx, module);
    ready.sort_by_cached_key(|&module| state(cx, module).async_order);
    for module in ready {
        if state(cx, module).status == Status::Evaluated {
            continue;
        }
        let outcome = match record(cx, module).is_async {
            true => execute_async(cx, module),
            false => execute(cx, module).map(|_| finish(cx, module, Ok(Value::UNDEFINED))),
        };
        if let Err(error) = cx.settle(outcome) {
            rejected(cx, module, error);
        }
    }
}

/// ECMA-262 `sec-gather-available-ancestors`
fn available_ancestors(cx: &mut Context, module: usize) -> Vec<usize> {
    let (mut ready, mut finished) = (vec![], vec![module]);
    while let Some(module) = finished.pop() {
        for parent in state(cx, module).async_parents.clone() {
            let root = state(cx, parent).cycle_root.unwrap_or(parent);
            if error_of(cx, root).is_some() {
                continue;
            }
            state(cx, parent).pending_dependencies -= 1;
            if state(cx, parent).pending_dependencies == 0 {
                ready.push(parent);
                finished.extend((!record(cx, parent).is_async).then_some(parent));
            }
        }
    }
    ready
}

/// ECMA-262 `sec-async-module-execution-rejected`
fn rejected(cx: &mut Context, module: usize, error: Value) {
    let mut pending = vec![module];
    while let Some(module) = pending.pop() {
        if state(cx, module).status != Status::Evaluated {
            finish(cx, module, Err(error));
            pending.extend(state(cx, module).async_parents.iter().rev());
        }
    }
}
