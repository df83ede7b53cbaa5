//! Functions that the event loop calls later.

use ingot_core::prelude::*;

/// A function of the program that outlives the call that received it. Every I/O callback goes through this type.
#[derive(Clone)]
pub struct Callback {
    function: Persistent,
}

impl Callback {
    pub fn new(cx: &mut Context, function: Value) -> Self {
        Self { function: Persistent::new(cx.bind_async_context(function)) }
    }

    /// Calls the function as one task of the event loop: an exception is uncaught, and ticks and microtasks follow.
    pub fn run(&self, cx: &mut Context, arguments: &[Value]) {
        if let Err(thrown) = self.function.get().call(cx, Value::UNDEFINED, arguments) {
            cx.report_uncaught(thrown);
        }
        cx.run_jobs();
    }

    /// Runs the function with `(error)` or with `(null, value)`.
    pub fn complete(&self, cx: &mut Context, result: JsResult) {
        match cx.settle(result) {
            Ok(value) if value.is_undefined() => self.run(cx, &[Value::NULL]),
            Ok(value) => self.run(cx, &[Value::NULL, value]),
            Err(error) => self.run(cx, &[error]),
        }
    }
}
