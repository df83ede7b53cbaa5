//! Finding the calls that are in progress.
//!
//! Compiled code and the runtime's own crates keep frame pointers. Code that does not keep them never calls the program.

use ingot_abi::frame::{ExitFrame, FunctionInfo};
use ingot_abi::trace::Traces;

use crate::coroutine::AsyncCall;
use crate::prelude::*;

/// One call in progress, in the form that is cheapest to get.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// A return address, as an offset into the program's code.
    Return(u32),
    Waiting(&'static ExitFrame),
    /// An index of [`Traces::awaits`].
    Await(u32),
}

impl Mark {
    fn to_value(self) -> Value {
        Value::integer(match self {
            Self::Return(offset) => i64::from(offset) << 2,
            Self::Await(index) => i64::from(index) << 2 | 1,
            Self::Waiting(frame) => std::ptr::from_ref(frame).expose_provenance() as i64 | 2,
        })
    }

    /// # Safety
    /// `value` is one of those that [`marks`] has returned.
    pub unsafe fn from_value(value: Value) -> Self {
        let bits = value.as_integer().expect("a mark is an integer");
        match bits & 3 {
            0 => Self::Return((bits >> 2) as u32),
            1 => Self::Await((bits >> 2) as u32),
            // SAFETY: this is the address of a frame's description, which is static.
            _ => Self::Waiting(unsafe { &*std::ptr::with_exposed_provenance(bits as usize & !3) }),
        }
    }

    /// The mark of a return address, if that is in the program's code.
    pub fn of_return(traces: &Traces, address: usize) -> Option<Self> {
        // SAFETY: the map is static data.
        let code = unsafe { &(*traces.code).code };
        let offset = address.wrapping_sub(code.start.addr());
        (offset < code.length).then_some(Self::Return(offset as u32))
    }
}

/// An inlined caller that waits in an exit for its callee, and has no machine frame meanwhile. This is on the machine stack.
pub(crate) struct Waiting {
    frame: &'static ExitFrame,
    outer: *const Waiting,
}

impl Waiting {
    /// Runs `callee` with `frame` in any stack trace.
    #[inline(always)]
    pub fn during<T>(cx: &mut Context, frame: &'static ExitFrame, callee: impl FnOnce(&mut Context) -> T) -> T {
        let link = Self { frame, outer: cx.traces.waiting.get() };
        cx.traces.waiting.set(&raw const link);
        let result = callee(cx);
        cx.traces.waiting.set(link.outer);
        result
    }
}

/// What a frame pointer points at, on every supported processor.
#[repr(C)]
struct MachineFrame {
    caller: *const MachineFrame,
    return_address: usize,
}

/// The frame of the function that this is inlined into.
#[inline(always)]
fn own_frame(cx: &Context) -> Option<&'static MachineFrame> {
    let (frame, top): (*const MachineFrame, usize);
    // SAFETY: these only read two registers. They do not promise to leave the stack alone, so the frame is set up first.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, rbp", "mov {}, rsp", out(reg) frame, out(reg) top, options(preserves_flags));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mov {}, x29", "mov {}, sp", out(reg) frame, out(reg) top, options(preserves_flags));
    }
    checked(cx, frame, top)
}

/// The frame, if it lies in the stack from `lowest` up. That makes a walk safe even where a frame pointer is missing.
#[inline(always)]
fn checked(cx: &Context, frame: *const MachineFrame, lowest: usize) -> Option<&'static MachineFrame> {
    let range = lowest..cx.traces.stack_base.saturating_sub(size_of::<MachineFrame>());
    // SAFETY: all of that range is the part of the stack that is in use.
    (frame.is_aligned() && range.contains(&frame.addr())).then(|| unsafe { &*frame })
}

/// Remembers where `exception` is thrown, unless it is only thrown on. This must be inlined into the operation.
#[inline(always)]
pub(crate) fn note_throw(cx: &mut Context, exception: Value) {
    if cx.traces.thrown.0 != exception.bits() {
        cx.traces.thrown = (exception.bits(), own_frame(cx).map_or(0, |frame| frame.return_address));
    }
}

/// At most `limit` marks, innermost first, as numbers.
#[inline(never)]
pub(super) fn marks(cx: &Context, limit: usize) -> Vec<Value> {
    let traces = &cx.program.traces;
    let mut marks = Vec::with_capacity(limit.min(128));
    let (mut next, mut waiting) = (own_frame(cx), cx.traces.waiting.get());
    while let Some(frame) = next.filter(|_| marks.len() < limit) {
        let address = std::ptr::from_ref(frame).addr();
        // SAFETY: each link is a local variable of a call of `Waiting::during` that has not returned.
        while let Some(link) = unsafe { waiting.as_ref() }.filter(|_| waiting.addr() < address) {
            marks.push(Mark::Waiting(link.frame).to_value());
            waiting = link.outer;
        }
        marks.extend(Mark::of_return(traces, frame.return_address).map(Mark::to_value));
        next = checked(cx, frame.caller, address + size_of::<MachineFrame>());
    }
    let callers = std::iter::successors(cx.traces.resumed.and_then(AsyncCall::caller), |&call| AsyncCall::caller(call));
    let callers = callers.take(limit.saturating_sub(marks.len()).min(MAX_AWAITS));
    marks.extend(callers.filter_map(|call| await_mark(traces, call.suspension()?)).map(Mark::to_value));
    marks
}

/// Async functions can wait for one another in a circle.
const MAX_AWAITS: usize = 1000;

fn await_mark(traces: &Traces, (function, resume): (&FunctionInfo, u32)) -> Option<Mark> {
    let key = (number_of(traces, function)?, resume);
    // SAFETY: the table is static data.
    let index = unsafe { traces.awaits.get() }.binary_search_by_key(&key, |site| (site.function, site.resume));
    Some(Mark::Await(index.ok()? as u32))
}

/// `None` for a function of `eval` code.
pub(super) fn number_of(traces: &Traces, function: &FunctionInfo) -> Option<u32> {
    let offset = std::ptr::from_ref(function).addr().wrapping_sub(traces.functions.start.addr());
    let number = offset / size_of::<FunctionInfo>();
    (number < traces.functions.length).then_some(number as u32)
}
