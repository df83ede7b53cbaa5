//! Leaving an optimised body: rebuilding cells and frames, and finishing the call in baseline bodies.

use ingot_abi::frame::{self, Exit, ExitFrame, ExitObject, ExitSource, ExitValue, NO_HANDLER, NO_REGISTER};
use ingot_abi::{Representation, ShapeId};

use super::{Frame, complete_construction, frame_pointer, new_closure};
use crate::array::plain_kind;
use crate::prelude::*;
use crate::trace::Waiting;

/// The live values of an exit.
struct State {
    words: *const u64,
    objects: List,
    throwing: bool,
}

/// The `exit` operation.
///
/// # Safety
/// The operands are as compiled code passes them.
pub(crate) unsafe fn exit(
    cx: &mut Context,
    descriptor: &'static Exit,
    words: *mut u64,
    outermost: *mut Value,
) -> JsResult {
    // SAFETY: the descriptor is static data that describes the words and the frame.
    unsafe {
        if !descriptor.throwing {
            cx.counters.count_exit(descriptor.location.get());
        }
        let mut state = State { words, objects: List::new(), throwing: descriptor.throwing };
        for object in descriptor.objects.get() {
            let rebuilt = state.rebuild(cx, object);
            state.objects.push(rebuilt);
        }
        let frames = descriptor.frames.get();
        if outermost.is_null() {
            return state.finish(cx, frames);
        }
        let frame = std::slice::from_raw_parts(outermost.cast(), frames[0].function.frame_size as usize);
        *words = state.prepare(cx, frames, frame)?.into();
        Ok(Value::HOLE)
    }
}

impl State {
    unsafe fn value(&self, value: ExitValue) -> Value {
        // SAFETY: the descriptor says where each value is, and in which representation.
        unsafe {
            let word = || *self.words.add(value.payload as usize);
            match value.source {
                ExitSource::Integer => Representation::Integer.decode(word()),
                ExitSource::Float => Representation::Float.decode(word()),
                ExitSource::Tagged => Value::from_bits(word()),
                ExitSource::Constant => Value::from_bits(value.payload),
                ExitSource::Object => self.objects[value.payload as usize],
            }
        }
    }

    unsafe fn rebuild(&self, cx: &mut Context, object: &ExitObject) -> Value {
        // SAFETY: the values are those that the shape calls for.
        unsafe {
            let values: List = object.values.get().iter().map(|&value| self.value(value)).collect();
            match (object.shape, plain_kind(object.shape)) {
                (ShapeId::BINDING, _) => crate::ops::new_binding(cx, values[0]),
                (ShapeId::CLOSURE, _) => new_closure(cx, &*object.function, &values).into(),
                (_, Some(kind)) => JsArray::from_values_as(cx, kind, &values).into(),
                (shape, None) => {
                    let typed = cx.description(shape);
                    if !object.unfinished && typed.admits(&values) {
                        return cx.allocate_typed(shape, typed, &values).into();
                    }
                    let tagged = cx.tagged_prefix(typed, cx.shape(shape).prototype(), values.len());
                    cx.allocate_tagged(tagged, typed.list().capacity, &values).into()
                }
            }
        }
    }

    /// Finishes the call of the first of `frames`.
    unsafe fn finish(&self, cx: &mut Context, frames: &'static [ExitFrame]) -> JsResult {
        let function = frames[0].function;
        cx.with_frame(function.frame_size as usize, |cx, frame| {
            // SAFETY: the frame is filled for the resume point.
            let result = unsafe { (function.baseline)(frame_pointer(frame), self.prepare(cx, frames, frame)?) }?;
            if !frames[0].constructing {
                return Ok(result);
            }
            let [callee, this, new_target] =
                [frame::CALLEE, frame::THIS, frame::NEW_TARGET].map(|at| frame[at as usize].get());
            Ok(complete_construction(cx, callee, this, new_target, result).into())
        })
    }

    /// Fills `frame` for the first of `frames`, finishes the calls of the others, and tells where it goes on.
    unsafe fn prepare(&self, cx: &mut Context, frames: &'static [ExitFrame], frame: Frame) -> JsResult<u32> {
        let (this, inner) = frames.split_first().expect("an exit has a frame");
        // SAFETY: the descriptor is as the compiler emitted it.
        let outcome = unsafe {
            this.registers.get().iter().for_each(|live| frame[live.register as usize].set(self.value(live.value)));
            match inner {
                [] if self.throwing => Err(Thrown),
                [] => return Ok(this.resume),
                _ => Waiting::during(cx, this, |cx| self.finish(cx, inner)),
            }
        };
        match outcome {
            Ok(result) if this.result != NO_REGISTER => frame[this.result as usize].set(result),
            Ok(_) => {}
            Err(thrown) if this.handler == NO_HANDLER => return Err(thrown),
            Err(_) => return Ok(this.handler),
        }
        Ok(this.resume)
    }
}
