//! The life of a program: its start, its event loop, uncaught errors and its end.

use std::ffi::{CStr, c_char, c_int};
use std::time::Instant;

use ingot_abi::program::Program;
use ingot_heap::Options;

use crate::prelude::*;
use crate::{context, error, function, output, stats, trace};

/// The machine stack of programs, on which every recursion goes deeper than in Node. Assertions make frames larger.
const STACK_SIZE: usize = if cfg!(debug_assertions) { 32 << 20 } else { 24 << 20 };
/// Kept free below the limit, for code that does not check it and for throwing the `RangeError`.
const STACK_RESERVE: usize = 512 << 10;

/// What the runtime's library adds to this crate.
pub struct Host {
    /// The parts that every program has.
    pub parts: &'static [&'static Part],
    /// The part that `Program::expose_home_object` asks for.
    pub home_object: &'static Part,
    /// `Error`, which has the settings of stack traces.
    pub error: &'static Intrinsic,
    /// The text that reports an uncaught exception.
    pub describe_uncaught: fn(&mut Context, Value) -> String,
}

/// Runs the callbacks of one turn of the event loop, after waiting for one if need be. False if nothing is left to wait for.
pub type EventSource = fn(&mut Context) -> bool;

/// `process.emit`. Tells whether the event had a listener.
pub type Emit = fn(&mut Context, &str, &[Value]) -> JsResult<bool>;

pub struct Process {
    /// As the system passed them, with the executable first.
    pub arguments: Vec<&'static CStr>,
    pub started: Instant,
    /// `process.exitCode`.
    pub exit_code: Option<i32>,
    /// The exit code if the event loop runs dry and the program has set none.
    pub drained_exit_code: i32,
    /// Whether the main code counts as a microtask, as a module's does. Its microtasks then come before its ticks.
    pub main_is_job: bool,
    pub event_source: Option<EventSource>,
    pub emit: Option<Emit>,
    /// Takes the operands of the `observe` operation.
    pub observer: Option<fn(u32, Value)>,
    /// Runs after the listeners for `exit`.
    pub before_exit: Option<fn()>,
    describe_uncaught: fn(&mut Context, Value) -> String,
    exiting: bool,
    reports_stats: bool,
}

impl Default for Process {
    fn default() -> Self {
        Self {
            arguments: Vec::new(),
            started: Instant::now(),
            exit_code: None,
            drained_exit_code: 0,
            main_is_job: true,
            event_source: None,
            emit: None,
            observer: None,
            before_exit: None,
            describe_uncaught: |_, value| describe(value).to_string(),
            exiting: false,
            reports_stats: false,
        }
    }
}

/// Zeroed address space that takes memory only where it is touched.
pub(crate) fn reserve_memory(size: usize) -> *mut u8 {
    let Some(start) = ingot_system::pages::reserve_usable(size) else {
        output::write_stderr(b"ingot: out of memory\n");
        std::process::abort();
    };
    start as *mut u8
}

/// A table of zeroes that lasts as long as the process. `calloc` would touch all its pages at start-up.
///
/// # Safety
/// A `T` of zeroes is valid.
pub(crate) unsafe fn zeroed_table<T>() -> &'static T {
    // SAFETY: the mapping is aligned to a page, is large enough, and is never freed.
    unsafe { &*reserve_memory(size_of::<T>()).cast() }
}

/// Runs a program, and ends the process.
///
/// # Safety
/// The operands are those of `ingot_start`, and this is called once.
pub unsafe fn start(argc: c_int, argv: *const *const c_char, program: &'static Program, host: &'static Host) -> ! {
    crate::table::seed_hashes();
    ingot_system::pages::keep_freed_blocks();
    let options = Options::from_env().unwrap_or_else(|error| {
        output::write_stderr(format!("{error}\n").as_bytes());
        // SAFETY: nothing has been printed. `std::process::exit` would add kilobytes to every executable.
        unsafe { libc::_exit(9) }
    });
    // SAFETY: the program is as the compiler emitted it, and the arguments as the system passed them. The new stack is
    // mapped, has a guard page at its far end, and is never left.
    unsafe {
        let optional = program.parts.get().iter().map(|part| &*part.cast::<Part>());
        let parts = host
            .parts
            .iter()
            .copied()
            .chain(optional)
            .chain(program.expose_home_object.then_some(host.home_object))
            .collect::<Vec<_>>()
            .leak();
        crate::modules::files::install(program.files.get());
        let cx = Context::create(options, program, parts);
        cx.process.arguments = (0..argc as usize).map(|index| CStr::from_ptr(*argv.add(index))).collect();
        cx.process.describe_uncaught = host.describe_uncaught;
        if let Some(stats) = std::env::var_os("INGOT_STATS").filter(|stats| !stats.is_empty() && stats != "0") {
            cx.process.reports_stats = true;
            cx.counters.exits = (stats == "exits").then(Vec::new);
        }

        let stack = reserve_memory(STACK_SIZE);
        libc::mprotect(stack.cast(), 64 << 10, libc::PROT_NONE);
        context::mutator().stack_limit.set(stack.addr() + STACK_RESERVE);
        cx.heap.set_stack_base(stack.addr() + STACK_SIZE);
        (cx.traces.stack_base, cx.traces.settings) = (stack.addr() + STACK_SIZE, Some(host.error));
        psm::replace_stack(stack, STACK_SIZE, || run(cx))
    }
}

fn run(cx: &mut Context) -> ! {
    let main = Value::from(function::new_closure(cx, cx.program.main, &[]));
    if let Err(thrown) = main.call(cx, Value::UNDEFINED, &[]) {
        cx.report_uncaught(thrown);
    }
    if cx.process.main_is_job {
        cx.run_microtasks();
    }
    cx.run_jobs();
    let turn = |cx: &mut Context| cx.process.event_source.is_some_and(|source| source(cx));
    loop {
        while turn(cx) {}
        if let Err(thrown) = cx.emit("beforeExit", &[cx.process.exit_code.unwrap_or(0).into()]) {
            cx.report_uncaught(thrown);
        }
        cx.run_jobs();
        if !turn(cx) {
            break;
        }
    }
    if cx.process.drained_exit_code != 0 {
        cx.process.exit_code.get_or_insert(cx.process.drained_exit_code);
    }
    cx.exit()
}

impl Context {
    pub(crate) fn emit(&mut self, event: &str, arguments: &[Value]) -> JsResult<bool> {
        self.process.emit.map_or(Ok(false), |emit| emit(self, event, arguments))
    }

    /// Emits `exit`, and ends the process with `process.exitCode`.
    pub fn exit(&mut self) -> ! {
        if !std::mem::replace(&mut self.process.exiting, true)
            && let Err(thrown) = self.emit("exit", &[self.process.exit_code.unwrap_or(0).into()])
        {
            let exception = self.catch(thrown);
            self.print_uncaught(exception);
            self.process.exit_code = Some(self.process.exit_code.filter(|&code| code != 0).unwrap_or(1));
        }
        self.process.before_exit.inspect(|hook| hook());
        output::finish();
        if self.process.reports_stats {
            output::write_stderr(stats::report(self).as_bytes());
        }
        // SAFETY: all output has been written.
        unsafe { libc::_exit(self.process.exit_code.unwrap_or(0)) }
    }

    /// Hands the pending exception to the listeners for `uncaughtException`, or else ends the process.
    #[cold]
    pub fn report_uncaught(&mut self, thrown: Thrown) {
        let exception = self.catch(thrown);
        self.handle_uncaught(exception, string!("uncaughtException"));
    }

    fn handle_uncaught(&mut self, exception: Value, origin: JsString) {
        let handled = self.emit("uncaughtException", &[exception, origin.into()]);
        let (exception, code) = match self.settle(handled) {
            Ok(true) => return,
            Ok(false) => (exception, 1),
            Err(another) => {
                self.process.exiting = true;
                (another, 7)
            }
        };
        self.print_uncaught(exception);
        self.process.exit_code = Some(code);
        self.exit()
    }

    fn print_uncaught(&mut self, exception: Value) {
        let excerpt = trace::excerpt(self, exception).unwrap_or_default();
        let text = (self.process.describe_uncaught)(self, exception);
        output::write_stderr(format!("{excerpt}\n{text}\n").as_bytes());
    }

    #[cold]
    pub(crate) fn report_unhandled_rejection(&mut self, promise: Value, reason: Value) -> JsResult<()> {
        if self.emit("unhandledRejection", &[reason, promise])? {
            return Ok(());
        }
        let is_error = reason.as_object().is_some_and(|reason| reason.find(self, key!("stack")).is_some());
        // The report points at where the reason was made.
        self.traces.thrown = (0, 0);
        let exception = if is_error {
            reason
        } else {
            let message = format_args!(
                "A promise was rejected with the reason \"{}\", and nothing handled it.",
                describe(reason)
            );
            let thrown = self.coded_error::<()>(&error::ERROR_PROTOTYPE, "ERR_UNHANDLED_REJECTION", message);
            self.settle(thrown).err().unwrap_or(reason)
        };
        self.handle_uncaught(exception, string!("unhandledRejection"));
        Ok(())
    }
}
