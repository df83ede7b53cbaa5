//! Signals, delivered as callbacks of the event loop. Listening does not keep a program running.

use std::cell::RefCell;
use std::ffi::c_int;
use std::io;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use ingot_core::output;
use ingot_core::prelude::*;

use crate::convert::argument;
use crate::error::Explain;
use crate::{Callback, event_loop};

const LIMIT: usize = 65;

/// `ingot:signals`.
pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::method("listen", 2, |cx, _, args| {
        let (signal, callback) = (argument(cx, args, 0)?, Callback::new(cx, args.get(1)));
        let result = listen(cx, signal, Rc::new(move |cx| callback.run(cx, &[])));
        result.during("uv_signal_start").or_else(|error| error.throw_tersely(cx)).map(|()| Value::UNDEFINED)
    }),
    Builtin::method("forget", 1, |cx, _, args| argument(cx, args, 0).map(forget).map(|()| Value::UNDEFINED)),
    Builtin::object("signals", &crate::constants::SIGNALS),
]);

type Listener = Rc<dyn Fn(&mut Context)>;

static ARRIVALS: [AtomicU32; LIMIT] = [const { AtomicU32::new(0) }; LIMIT];

thread_local! {
    /// The program's listener for each signal. `None` until there has been one.
    static LISTENERS: RefCell<Option<Vec<(c_int, Listener)>>> = const { RefCell::new(None) };
    static CHILD_LISTENER: RefCell<Option<fn(&mut Context)>> = const { RefCell::new(None) };
}

fn listen(cx: &mut Context, signal: c_int, listener: Listener) -> io::Result<()> {
    catch(cx, signal)?;
    LISTENERS.with_borrow_mut(|listeners| listeners.get_or_insert_default().push((signal, listener)));
    Ok(())
}

/// Has `reap` run whenever a child may have ended.
pub fn on_child_exit(cx: &mut Context, reap: fn(&mut Context)) -> io::Result<()> {
    if CHILD_LISTENER.with_borrow(Option::is_none) {
        catch(cx, libc::SIGCHLD)?;
        CHILD_LISTENER.set(Some(reap));
    }
    Ok(())
}

fn catch(cx: &mut Context, signal: c_int) -> io::Result<()> {
    extern "C" fn handle(signal: c_int) {
        ARRIVALS[signal as usize].fetch_add(1, Ordering::Relaxed);
        event_loop::wake();
    }
    if LISTENERS.with_borrow(Option::is_none) {
        event_loop::on_wake(cx, deliver)?;
        LISTENERS.set(Some(Vec::new()));
    }
    set_action(signal, handle as *const () as usize)
}

fn forget(signal: c_int) {
    LISTENERS.with_borrow_mut(|listeners| listeners.iter_mut().for_each(|list| list.retain(|entry| entry.0 != signal)));
    if (signal != libc::SIGCHLD || CHILD_LISTENER.with_borrow(Option::is_none))
        && set_action(signal, libc::SIG_DFL).is_ok()
    {
        output::finish_on_fatal_signal(signal);
    }
}

fn set_action(signal: c_int, handler: libc::sighandler_t) -> io::Result<()> {
    // SAFETY: zeroes are a valid action, and the one handler makes only calls that are safe in a handler.
    let status = unsafe {
        let mut action = std::mem::zeroed::<libc::sigaction>();
        (action.sa_sigaction, action.sa_flags) = (handler, libc::SA_RESTART);
        libc::sigaction(signal, &action, std::ptr::null_mut())
    };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Leaves signals to the program's thread.
pub fn block_all() {
    // SAFETY: the set is filled before it is read.
    unsafe {
        let mut all = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_BLOCK, &all, std::ptr::null_mut());
    }
}

fn deliver(cx: &mut Context) {
    for (signal, arrivals) in (0..).zip(&ARRIVALS).filter(|(_, arrivals)| arrivals.load(Ordering::Relaxed) > 0) {
        for _ in 0..arrivals.swap(0, Ordering::Relaxed) {
            let find = |list: &Option<Vec<(c_int, Listener)>>| {
                list.iter().flatten().find(|entry| entry.0 == signal).map(|entry| entry.1.clone())
            };
            LISTENERS.with_borrow(find).inspect(|listener| listener(cx));
        }
        if let Some(reap) = CHILD_LISTENER.with_borrow(|reap| *reap).filter(|_| signal == libc::SIGCHLD) {
            reap(cx);
        }
    }
}
