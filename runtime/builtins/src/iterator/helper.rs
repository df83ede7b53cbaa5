//! Iterator helper objects: the state that each lazy method keeps between its steps.

use ingot_core::intrinsics::ITERATOR_PROTOTYPE;
use ingot_core::iteration::result_object;
use ingot_core::prelude::*;

use super::close_all;

cell_type! {
    /// An [`Iteration`] in the heap.
    pub struct Cursor { source: Value, state: Value }
}

impl Cursor {
    pub fn new(cx: &mut Context, iteration: Iteration) -> Gc<Self> {
        let [source, state] = iteration.into_words();
        Self::create(cx, source, state)
    }

    #[inline(always)]
    pub fn get(&self) -> Iteration {
        Iteration::from_words([self.source(), self.state()])
    }

    /// The iteration, which this cursor then regards as finished.
    pub fn take(&self) -> Iteration {
        let iteration = self.get();
        self.set_state(Value::HOLE);
        iteration
    }

    #[inline(always)]
    pub fn next(&self, cx: &mut Context) -> JsResult<Option<Value>> {
        let mut iteration = self.get();
        let value = iteration.next(cx);
        self.set_state(iteration.into_words()[1]);
        value
    }

    /// `IteratorStep`, which does not read the value. Returns whether there was one.
    pub fn skip(&self, cx: &mut Context) -> JsResult<bool> {
        let [iterator, next] = self.take().into_words();
        let result = next.call(cx, iterator, &[])?;
        let has_value = !ingot_core::iteration::require_result(cx, result)?.get(cx, key!("done"))?.to_boolean();
        if has_value {
            self.set_state(next);
        }
        Ok(has_value)
    }
}

/// Produces the next value of a helper.
pub struct Step(pub fn(&mut Context, Gc<Helper>) -> JsResult<Option<Value>>);

const UNSTARTED: u64 = 0;
const SUSPENDED: u64 = 1;
const RUNNING: u64 = 2;
const FINISHED: u64 = 3;

object_class! {
    pub struct Helper {
        step: *const Step,
        phase: u64,
        /// An array of the [`Cursor`]s that closing the helper closes, last first.
        cursors: Value,
        /// These three are the step's own.
        operand: Value,
        extra: Value,
        count: f64,
    } as Class::new("Iterator Helper");
}

static PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::next(next), Builtin::method("return", 0, finish), Builtin::tag("Iterator Helper")])
        .inherits(&ITERATOR_PROTOTYPE);

impl Helper {
    pub fn start(
        cx: &mut Context,
        step: &'static Step,
        cursors: JsArray,
        [operand, extra]: [Value; 2],
        count: f64,
    ) -> Value {
        let prototype = PROTOTYPE.get(cx);
        Self::create(cx, prototype, step, UNSTARTED, cursors.into(), operand, extra, count).into()
    }

    #[inline(always)]
    pub fn open_cursors(&self) -> JsArray {
        self.cursors().as_array().expect("the cursors are an array")
    }

    #[inline(always)]
    pub fn cursor(&self, index: usize) -> Option<Gc<Cursor>> {
        Cursor::from_value(self.open_cursors().get(index)?)
    }

    /// The iterator that the helper was made from.
    #[inline(always)]
    pub fn source(&self) -> Gc<Cursor> {
        self.cursor(0).expect("the helper has a source")
    }
}

#[inline(always)]
fn resumable(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<Helper>> {
    let helper = this.receiver::<Helper>(cx, method)?;
    if helper.phase() == RUNNING { cx.type_error("Generator is already running") } else { Ok(helper) }
}

fn next(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    let helper = resumable(cx, this, "Iterator Helper.prototype.next")?;
    if helper.phase() == FINISHED {
        return Ok(None);
    }
    cx.check_stack()?;
    helper.set_phase(RUNNING);
    // SAFETY: `Helper::start` takes the step from a static.
    let result = unsafe { &*helper.step() }.0(cx, helper);
    helper.set_phase(if matches!(result, Ok(Some(_))) { SUSPENDED } else { FINISHED });
    result
}

/// ECMA-262 `sec-%iteratorhelperprototype%.return`
fn finish(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let helper = resumable(cx, this, "Iterator Helper.prototype.return")?;
    if helper.phase() != FINISHED {
        helper.set_phase(if helper.phase() == UNSTARTED { FINISHED } else { RUNNING });
        let closed = close_all(cx, helper.open_cursors(), Ok(()));
        helper.set_phase(FINISHED);
        closed?;
    }
    Ok(result_object(cx, Value::UNDEFINED, true))
}
