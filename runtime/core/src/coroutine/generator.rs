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
const RUNNING: u64 = 2;
const FINISHED: u64 = 3;

object_class! {
    struct Generator { frame: Gc<Elements>, state: u64 } as Class::new("Generator");
}

pub static GENERATOR_FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("prototype", &GENERATOR_PROTOTYPE).with(Attributes::CONFIGURABLE),
    Builtin::tag("GeneratorFunction"),
])
.inherits(&FUNCTION_PROTOTYPE);

pub static GENERATOR_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &GENERATOR_FUNCTION_PROTOTYPE).with(Attributes::CONFIGURABLE),
    Builtin::native(
        NativeCode::new("next", 1, |cx, this, args| method(cx, this, ResumeMode::Next, args)).with_step(step),
    ),
    Builtin::method("return", 1, |cx, this, args| method(cx, this, ResumeMode::Return, args)),
    Builtin::method("throw", 1, |cx, this, args| method(cx, this, ResumeMode::Throw, args)),
    Builtin::tag("Generator"),
])
.inherits(&ITERATOR_PROTOTYPE);

pub(super) fn new(cx: &mut Context, prototype: Option<JsObject>, frame: Gc<Elements>) -> Value {
    let prototype = prototype.unwrap_or_else(|| GENERATOR_PROTOTYPE.get(cx));
    Generator::create(cx, prototype, frame, UNSTARTED).into()
}

/// `GeneratorResume` and `GeneratorResumeAbrupt`.
#[inline(always)]
fn advance(cx: &mut Context, this: Value, mode: ResumeMode, sent: Value) -> JsResult<Step> {
    let generator = this.receiver::<Generator>(cx, ["next", "throw", "return"][mode as usize])?;
    let step = match (generator.state(), mode) {
        (RUNNING, _) => return cx.type_error("Generator is already running"),
        (SUSPENDED, _) | (UNSTARTED, ResumeMode::Next) => {
            generator.set_state(RUNNING);
            super::resume(cx, generator.frame(), mode, sent)
        }
        (_, ResumeMode::Next) => Ok((None, Value::UNDEFINED)),
        (_, ResumeMode::Return) => Ok((None, sent)),
        (_, ResumeMode::Throw) => cx.throw(sent),
    };
    if let Ok((Some(_), _)) = step {
        generator.set_state(SUSPENDED);
    } else {
        generator.set_state(FINISHED);
        generator.set_frame(store::empty());
    }
    step
}

#[inline(always)]
fn method(cx: &mut Context, this: Value, mode: ResumeMode, args: Args) -> JsResult {
    Ok(match advance(cx, this, mode, args.get(0))? {
        (Some(Suspension::Delegate), result) => result,
        (suspension, value) => result_object(cx, value, suspension.is_none()),
    })
}

fn step(cx: &mut Context, this: Value) -> JsResult<Option<Value>> {
    match advance(cx, this, ResumeMode::Next, Value::UNDEFINED)? {
        (Some(Suspension::Delegate), result) => unpack_result(cx, result),
        (suspension, value) => Ok(suspension.map(|_| value)),
    }
}
