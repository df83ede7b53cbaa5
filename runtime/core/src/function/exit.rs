//! Leaving an optimised body: rebuilding cells and frames, and finishing the call in baseline bodies.

use ingot_abi::ShapeId;
use ingot_abi::description::FunctionInfo;
use ingot_abi::exit::{self, Exit, Reader, Source};
use ingot_abi::frame::{self};

use super::{Frame, complete_construction, frame_pointer, new_closure};
use crate::array::plain_kind;
use crate::prelude::*;
use crate::trace::Waiting;

/// An exit that is being taken.
struct State {
    reader: Reader,
    words: *const u64,
    objects: List,
    throwing: bool,
    /// The frames that have not been read yet.
    frames: u32,
}

/// The description of one frame.
#[derive(Clone, Copy)]
pub(crate) struct ExitFrame {
    start: *const Exit,
    pub function: &'static FunctionInfo,
    pub details: exit::Frame,
}

impl ExitFrame {
    /// # Safety
    /// A frame is next.
    #[inline(always)]
    pub unsafe fn read(reader: &mut Reader) -> Self {
        let (start, details) = (reader.address(), reader.frame());
        // SAFETY: the reader has given this constant.
        Self { start, function: unsafe { function_at(reader, details.function) }, details }
    }
}

/// # Safety
/// The reader has given `constant` as a function.
unsafe fn function_at(reader: &Reader, constant: u32) -> &'static FunctionInfo {
    // SAFETY: the constant is the address of static data.
    unsafe { &*std::ptr::with_exposed_provenance(reader.constant(constant) as usize) }
}

/// The `exit` operation.
///
/// # Safety
/// The operands are as compiled code passes them.
pub(crate) unsafe fn exit(
    cx: &mut Context,
    descriptor: *const Exit,
    words: *mut u64,
    outermost: *mut Value,
) -> JsResult {
    // SAFETY: the descriptor is static data that describes the words and the frame, and is read in order.
    unsafe {
        let mut reader = Reader::new(descriptor);
        let exit::Head { throwing, objects, frames } = reader.head();
        let mut state = State { reader, words, objects: List::new(), throwing, frames };
        for _ in 0..objects {
            let rebuilt = state.rebuild(cx);
            state.objects.push(rebuilt);
        }
        if outermost.is_null() {
            return state.finish(cx);
        }
        let first = ExitFrame::read(&mut state.reader);
        let frame = std::slice::from_raw_parts(outermost.cast(), first.function.frame_size as usize);
        *words = state.prepare(cx, first, frame)?.into();
        Ok(Value::HOLE)
    }
}

impl State {
    #[inline(always)]
    unsafe fn value(&self, source: Source) -> Value {
        // SAFETY: the descriptor says where each value is, and in which representation.
        unsafe {
            match source {
                Source::Word(representation, index) => representation.decode(*self.words.add(index as usize)),
                Source::Constant(index) => Value::from_bits(self.reader.constant(index)),
                Source::Object(index) => self.objects[index as usize],
            }
        }
    }

    /// Makes the next object.
    unsafe fn rebuild(&mut self, cx: &mut Context) -> Value {
        let object = self.reader.object();
        // SAFETY: the values are those that the shape calls for.
        unsafe {
            let mut values = List::new();
            for _ in 0..object.values {
                let source = self.reader.value();
                values.push(self.value(source));
            }
            if let Some(function) = object.function {
                return new_closure(cx, function_at(&self.reader, function), &values).into();
            }
            match (object.shape, plain_kind(object.shape)) {
                (ShapeId::BINDING, _) => crate::ops::new_binding(cx, values[0]),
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

    /// Finishes the call of the next frame.
    unsafe fn finish(&mut self, cx: &mut Context) -> JsResult {
        // SAFETY: the caller vouches that there is one.
        let next = unsafe { ExitFrame::read(&mut self.reader) };
        cx.with_frame(next.function.frame_size as usize, |cx, frame| {
            // SAFETY: the frame is filled for the resume point.
            let result = unsafe { (next.function.baseline)(frame_pointer(frame), self.prepare(cx, next, frame)?) }?;
            if !next.details.constructing {
                return Ok(result);
            }
            let [callee, this, new_target] =
                [frame::CALLEE, frame::THIS, frame::NEW_TARGET].map(|at| frame[at as usize].get());
            Ok(complete_construction(cx, callee, this, new_target, result).into())
        })
    }

    /// Fills `frame` for `this`, which has just been read, finishes the calls of the frames after it, and tells where it goes on.
    unsafe fn prepare(&mut self, cx: &mut Context, this: ExitFrame, frame: Frame) -> JsResult<u32> {
        let exit::Frame { resume, handler, result, registers, position, .. } = this.details;
        self.frames -= 1;
        // SAFETY: the descriptor is as the compiler emitted it.
        let outcome = unsafe {
            for _ in 0..registers {
                let (register, source) = self.reader.register();
                frame[register as usize].set(self.value(source));
            }
            match self.frames {
                0 if self.throwing => Err(Thrown),
                0 => {
                    cx.counters.count_exit(this.function, position);
                    return Ok(resume);
                }
                _ => Waiting::during(cx, this.start, |cx| self.finish(cx)),
            }
        };
        match outcome {
            Ok(value) => result.into_iter().for_each(|register| frame[register as usize].set(value)),
            Err(thrown) => return handler.ok_or(thrown),
        }
        Ok(resume)
    }
}
