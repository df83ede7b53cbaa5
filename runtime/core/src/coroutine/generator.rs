//! Generator objects.

use ingot_abi::cells::Elements;
use ingot_abi::frame::{ResumeMode, Suspension};

use super::Step;
use crate::array::store;
use crate::intrinsics::{FUNCTION_PROTOTYPE, ITERATOR_PROTOTYPE};
use crate::iteration::{result_object, unpack_result};
use crate::prelude::*;

const UNSTARTED: u64 = 0;
const SUSPENDED: u64 = 1;
/// Suspended in a `yield*` of `inner`.
const FOLLOWING: u64 = 2;
const RUNNING: u64 = 3;
const FINISHED: u64 = 4;

object_class! {
    struct Generator { frame: Gc<Elements>, inner: Option<Gc<Generator>>, state: u64 } as Class::new("Generator");
}

static NEXT: NativeCode = NativeCode::with_entry("next", 1, enter_next).with_step(step);

pub static GENERATOR_FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("prototype", &GENERATOR_PROTOTYPE).with(Attributes::CONFIGURABLE),
    Builtin::tag("GeneratorFunction"),
])
.inherits(&FUNCTION_PROTOTYPE);

pub static GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &GENERATOR_FUNCTION_PROTOTYPE).with(Attributes::CONFIGURABLE),
    Builtin::computed("next", |cx| NEXT.instantiate(cx, &[]).into()),
    Builtin::method("return", 1, |cx, this, args| interrupt(cx, this, ResumeMode::Return, args.get(0))),
    Builtin::method("throw", 1, |cx, this, args| interrupt(cx, this, ResumeMode::Throw, args.get(0))),
    Builtin::tag("Generator"),
])
.inherits(&ITERATOR_PROTOTYPE);

pub(super) fn new(cx: &mut Context, prototype: Option<JsObject>, frame: Gc<Elements>) -> Value {
    let prototype = prototype.unwrap_or_else(|| GENERATOR_PROTOTYPE.get(cx));
    Generator::create(cx, prototype, frame, None, UNSTARTED).into()
}

#[inline(always)]
pub fn can_follow(_: &mut Context, iterator: Value, next: Value) -> Value {
    (NEXT.is(next) && iterator.downcast::<Generator>().is_some()).into()
}

/// `GeneratorResume`. The step is never a [`Suspension::Follow`].
#[inline(always)]
fn advance(cx: &mut Context, generator: Gc<Generator>, sent: Value) -> JsResult<Step> {
    if generator.state() > SUSPENDED {
        return advance_slowly(cx, generator, ResumeMode::Next, sent);
    }
    generator.set_state(RUNNING);
    let step = super::resume(cx, generator.frame(), ResumeMode::Next, sent);
    if let Ok((Some(Suspension::Yield), value)) = step {
        generator.set_state(SUSPENDED);
        return Ok((Some(Suspension::Yield), value));
    }
    conclude(cx, generator, step)
}

/// As [`advance`], in any state, and also `GeneratorResumeAbrupt`.
#[inline(never)]
fn advance_slowly(cx: &mut Context, generator: Gc<Generator>, mode: ResumeMode, sent: Value) -> JsResult<Step> {
    let step = match (generator.state(), mode) {
        (FOLLOWING, ResumeMode::Next) => return follow(cx, generator, sent),
        (RUNNING, _) => return cx.type_error("Generator is already running"),
        (SUSPENDED | FOLLOWING, _) | (UNSTARTED, ResumeMode::Next) => resume(cx, generator, mode, sent),
        (_, ResumeMode::Next) => Ok((None, Value::UNDEFINED)),
        (_, ResumeMode::Return) => Ok((None, sent)),
        (_, ResumeMode::Throw | ResumeMode::Fail) => cx.throw(sent),
    };
    conclude(cx, generator, step)
}

#[inline(never)]
fn resume(cx: &mut Context, generator: Gc<Generator>, mode: ResumeMode, sent: Value) -> JsResult<Step> {
    generator.set_state(RUNNING);
    generator.set_inner(None);
    super::resume(cx, generator.frame(), mode, sent)
}

/// Gives a generator the state that follows from a step of its body.
#[inline(never)]
fn conclude(cx: &mut Context, generator: Gc<Generator>, mut step: JsResult<Step>) -> JsResult<Step> {
    while let Ok((Some(Suspension::Follow), inner)) = step {
        let inner = inner.downcast::<Generator>().expect("only a generator is followed");
        generator.set_inner(Some(inner));
        let first = advance_slowly(cx, inner, ResumeMode::Next, Value::UNDEFINED);
        if let Ok((Some(_), _)) = first {
            generator.set_state(FOLLOWING);
            return first;
        }
        step = resume_after(cx, generator, first);
    }
    if let Ok((Some(_), _)) = step {
        generator.set_state(SUSPENDED);
    } else {
        generator.set_state(FINISHED);
        generator.set_frame(store::empty());
    }
    step
}

/// Takes a step of the innermost generator that `generator` follows, without running the bodies between them.
fn follow(cx: &mut Context, generator: Gc<Generator>, sent: Value) -> JsResult<Step> {
    cx.check_stack()?;
    let inner = generator.inner().expect("the generator follows another");
    generator.set_state(RUNNING);
    let step = match inner.state() {
        FOLLOWING => follow(cx, inner, sent),
        _ => advance_slowly(cx, inner, ResumeMode::Next, sent),
    };
    if let Ok((Some(_), _)) = step {
        generator.set_state(FOLLOWING);
        return step;
    }
    let step = resume_after(cx, generator, step);
    conclude(cx, generator, step)
}

/// Resumes a generator after the last step of the one that it follows.
fn resume_after(cx: &mut Context, generator: Gc<Generator>, last: JsResult<Step>) -> JsResult<Step> {
    match cx.settle(last) {
        Ok((_, result)) => resume(cx, generator, ResumeMode::Next, result),
        Err(exception) => resume(cx, generator, ResumeMode::Fail, exception),
    }
}

#[inline(always)]
fn to_result(cx: &mut Context, step: Step) -> Value {
    match step {
        (Some(Suspension::Delegate), result) => result,
        (suspension, value) => result_object(cx, value, suspension.is_none()),
    }
}

fn interrupt(cx: &mut Context, this: Value, mode: ResumeMode, sent: Value) -> JsResult {
    let generator = this.receiver(cx, if mode == ResumeMode::Throw { "throw" } else { "return" })?;
    advance_slowly(cx, generator, mode, sent).map(|step| to_result(cx, step))
}

unsafe extern "C" fn enter_next(_: Value, this: Value, _: Value, argc: usize, argv: *const Value) -> JsResult {
    // SAFETY: the caller passes `argc` values.
    let (cx, sent) = (Context::current(), if argc == 0 { Value::UNDEFINED } else { unsafe { *argv } });
    let generator = this.receiver(cx, "next")?;
    advance(cx, generator, sent).map(|step| to_result(cx, step))
}

fn step(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    let generator = this.receiver(cx, "next")?;
    match advance(cx, generator, Value::UNDEFINED)? {
        (Some(Suspension::Delegate), result) => unpack_result(cx, result),
        (suspension, value) => Ok(suspension.map(|_| value)),
    }
}
