//! Finding the calls that are in progress.
//!
//! Compiled code and the runtime's own crates keep frame pointers. Code that does not keep them never calls the program.

use ingot_abi::description::FunctionInfo;
use ingot_abi::exit::{Exit, Reader};
use ingot_abi::trace::Traces;

use crate::coroutine::AsyncCall;
use crate::function::ExitFrame;
use crate::prelude::*;

/// One call in progress, in the form that is cheapest to get.
#[derive(Clone, Copy)]
pub(super) enum Mark {
    /// A return address, as an offset into the program's code.
    Return(u32),
    Waiting(ExitFrame),
    /// An index of [`Traces::awaits`].
    Await(u32),
}

/// As a number, a mark is one of these, with its offset, address or index above.
const RETURN: i64 = 0;
const WAITING: i64 = 1;
const AWAIT: i64 = 2;
const KIND_BITS: u32 = 2;

fn encode(kind: i64, payload: usize) -> Value {
    Value::integer((payload as i64) << KIND_BITS | kind)
}

impl Mark {
    /// # Safety
    /// `value` is one of those that [`marks`] has returned.
    pub unsafe fn from_value(value: Value) -> Self {
        let bits = value.as_integer().expect("a mark is an integer");
        match (bits % (1 << KIND_BITS), (bits >> KIND_BITS) as usize) {
            (RETURN, offset) => Self::Return(offset as u32),
            (AWAIT, index) => Self::Await(index as u32),
            (_, address) => {
                // SAFETY: this is the address of a frame's description, which is static.
                Self::Waiting(unsafe { ExitFrame::read(&mut Reader::new(std::ptr::with_exposed_provenance(address))) })
            }
        }
    }
}

/// Where `address` is in the program's code, if it is there.
pub(super) fn offset_in_code(traces: &Traces, address: usize) -> Option<usize> {
    // SAFETY: the map is static data.
    let code = unsafe { &(*traces.code).code };
    Some(address.wrapping_sub(code.start.addr())).filter(|&offset| offset < code.length)
}

/// An inlined caller that waits in an exit for its callee, and has no machine frame meanwhile. This is on the machine stack.
pub(crate) struct Waiting {
    frame: *const Exit,
    outer: *const Waiting,
}

impl Waiting {
    /// Runs `callee` with `frame` in any stack trace.
    #[inline(always)]
    pub fn during<T>(cx: &mut Context, frame: *const Exit, callee: impl FnOnce(&mut Context) -> T) -> T {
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
    // The address of a local variable makes even a function without calls set up its frame first.
    let local = std::mem::MaybeUninit::<u8>::uninit();
    let local = local.as_ptr();
    // SAFETY: these only read two registers.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("mov {}, rbp", "mov {}, rsp /* {} */", out(reg) frame, out(reg) top, in(reg) local);
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("mov {}, x29", "mov {}, sp /* {} */", out(reg) frame, out(reg) top, in(reg) local);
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

pub(super) type Marks = smallvec::SmallVec<[Value; 128]>;

/// Adds at most `limit` marks, innermost first, as numbers.
#[inline(never)]
pub(super) fn marks(cx: &Context, limit: usize, marks: &mut Marks) {
    let traces = &cx.program.traces;
    let (mut next, mut waiting) = (own_frame(cx), cx.traces.waiting.get());
    while let Some(frame) = next.filter(|_| marks.len() < limit) {
        let address = std::ptr::from_ref(frame).addr();
        // SAFETY: each link is a local variable of a call of `Waiting::during` that has not returned.
        while let Some(link) = unsafe { waiting.as_ref() }.filter(|_| waiting.addr() < address) {
            marks.push(encode(WAITING, link.frame.expose_provenance()));
            waiting = link.outer;
        }
        if let Some(offset) = offset_in_code(traces, frame.return_address) {
            marks.push(encode(RETURN, offset));
        }
        next = checked(cx, frame.caller, address + size_of::<MachineFrame>());
    }
    let callers = std::iter::successors(cx.traces.resumed.and_then(AsyncCall::caller), |&call| AsyncCall::caller(call));
    let callers = callers.take(limit.saturating_sub(marks.len()).min(MAX_AWAITS));
    marks.extend(callers.filter_map(|call| await_index(traces, call.suspension()?)).map(|index| encode(AWAIT, index)));
}

/// Async functions can wait for one another in a circle.
const MAX_AWAITS: usize = 1000;

fn await_index(traces: &Traces, (function, resume): (&FunctionInfo, u32)) -> Option<usize> {
    let key = (number_of(traces, function)?, resume);
    // SAFETY: the table is static data.
    unsafe { traces.awaits.get() }.binary_search_by_key(&key, |site| (site.function, site.resume)).ok()
}

/// `None` for a function of `eval` code.
pub(super) fn number_of(traces: &Traces, function: &FunctionInfo) -> Option<u32> {
    let offset = std::ptr::from_ref(function).addr().wrapping_sub(traces.functions.start.addr());
    let number = offset / size_of::<FunctionInfo>();
    (number < traces.functions.length).then_some(number as u32)
}
