//! The value that follows a chain of asynchronous work, on which `AsyncLocalStorage` is built.
//!
//! It is `undefined` unless a program sets it, and at the start of each job. While it is set, whatever is queued
//! is wrapped in a cell that restores it. So other programs pay one comparison for each job, and allocate nothing.

use crate::intrinsics::MODULES;
use crate::jobs::Task;
use crate::prelude::*;

cell_type! {
    /// Something that waits for a promise.
    pub(crate) struct WaiterInContext { waiter: Value, context: Value }

    struct JobInContext { first: Value, context: Value, task: usize }
}

impl Context {
    /// A function that calls `callback` in the present context, or `callback` itself if there is none.
    #[inline]
    pub fn bind_async_context(&mut self, callback: Value) -> Value {
        static BOUND: NativeCode = NativeCode::new("", 0, |cx, this, args| {
            let outer = cx.jobs.context.replace(Some(args.capture(1)));
            let result = args.capture(0).call(cx, this, &args);
            cx.jobs.context.set(outer);
            result
        });
        self.jobs.context.get().map_or(callback, |context| BOUND.instantiate(self, &[callback, context]).into())
    }

    #[inline(always)]
    pub(crate) fn waiter_in_context(&mut self, waiter: Value) -> Value {
        self.jobs.context.get().map_or(waiter, |context| wrap_waiter(self, waiter, context))
    }

    /// The task and its first operand, wrapped if there is a context.
    #[inline(always)]
    pub(crate) fn job_in_context(&mut self, task: Task, first: Value) -> (Task, Value) {
        self.jobs.context.get().map_or((task, first), |context| (run_job, wrap_job(self, task, first, context)))
    }
}

#[cold]
fn wrap_waiter(cx: &mut Context, waiter: Value, context: Value) -> Value {
    WaiterInContext::create(cx, waiter, context).into()
}

#[cold]
fn wrap_job(cx: &mut Context, task: Task, first: Value, context: Value) -> Value {
    JobInContext::create(cx, first, context, task as usize).into()
}

fn run_job(cx: &mut Context, job: Value, second: Value) -> JsResult<()> {
    let job = JobInContext::from_value(job).expect("the job is wrapped");
    cx.jobs.context.set(Some(job.context()));
    // SAFETY: only `wrap_job` sets the field, from a task.
    let task = unsafe { std::mem::transmute::<usize, Task>(job.task()) };
    task(cx, job.first(), second)
}

#[unsafe(export_name = "ingot_part_async_context")]
static PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:context", &MODULE)])] };

static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::method("getContext", 0, |cx, _, _| Ok(cx.jobs.context.get().unwrap_or(Value::UNDEFINED))).enumerable(),
    Builtin::method("setContext", 1, |cx, _, args| {
        cx.jobs.context.set(args.get(0).defined());
        Ok(Value::UNDEFINED)
    })
    .enumerable(),
    Builtin::method("bindContext", 1, |cx, _, args| Ok(cx.bind_async_context(args.get(0)))).enumerable(),
]);
