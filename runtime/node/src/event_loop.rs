//! The phases of the event loop that wait for the system: poll and close.
//!
//! `ingot_builtins::timers` runs the turns, and calls these phases once a program has used one of the functions here.
//! Readiness is edge-triggered, so a source reads until it would block, or else asks to be [`revisit`]ed.

use std::any::Any;
use std::cell::RefCell;
use std::io;
use std::os::fd::RawFd;
use std::rc::Rc;
use std::sync::OnceLock;
use std::time::Duration;

use ingot_builtins::timers::{self, Poller};
use ingot_core::output;
use ingot_core::prelude::*;
use mio::unix::SourceFd;
use mio::{Events, Interest, Poll, Token, Waker};

use crate::Callback;

const WAKER_TOKEN: Token = Token(usize::MAX);
const EVENTS_PER_POLL: usize = 256;

#[derive(Clone, Copy, Default)]
pub struct Readiness {
    pub readable: bool,
    pub writable: bool,
    /// The peer has closed or failed, so a short read does not mean that nothing is left to learn.
    pub ended: bool,
}

/// The owner of a descriptor that the loop watches. It must cope with being told of readiness that is not there.
pub trait Source: Any {
    fn ready(&self, cx: &mut Context, readiness: Readiness);
}

struct Entry {
    source: Rc<dyn Source>,
    keeps_alive: bool,
}

#[derive(Default)]
struct State {
    registry: Option<mio::Registry>,
    /// By descriptor.
    sources: Vec<Option<Entry>>,
    /// How many sources and other things keep the program running.
    holds: usize,
    revisits: Vec<(RawFd, Readiness)>,
    closed: Vec<Callback>,
    /// What looks for news from other threads and from signal handlers.
    on_wake: Vec<fn(&mut Context)>,
}

thread_local! {
    static STATE: RefCell<State> = RefCell::default();
    static POLL: RefCell<Option<(Poll, Events)>> = const { RefCell::new(None) };
}

static WAKER: OnceLock<Waker> = OnceLock::new();

static POLLER: Poller = Poller {
    is_alive: || STATE.with_borrow(|state| state.holds > 0 || !state.closed.is_empty()),
    poll,
    close: |cx| {
        for callback in STATE.with_borrow_mut(|state| std::mem::take(&mut state.closed)) {
            callback.run(cx, &[]);
        }
    },
};

fn start(cx: &mut Context) -> io::Result<()> {
    if WAKER.get().is_none() {
        let poll = Poll::new()?;
        let (registry, waker) = (poll.registry().try_clone()?, Waker::new(poll.registry(), WAKER_TOKEN)?);
        STATE.with_borrow_mut(|state| state.registry = Some(registry));
        POLL.set(Some((poll, Events::with_capacity(EVENTS_PER_POLL))));
        WAKER.get_or_init(|| waker);
        timers::set_poller(cx, &POLLER);
    }
    Ok(())
}

/// Watches `descriptor`. False if it cannot be polled: a file or `/dev/null` is always ready, and must be revisited.
pub fn add(cx: &mut Context, descriptor: RawFd, source: Rc<dyn Source>) -> io::Result<bool> {
    start(cx)?;
    STATE.with_borrow_mut(|state| {
        let index = usize::try_from(descriptor).map_err(|_| io::Error::from_raw_os_error(libc::EBADF))?;
        let registry = state.registry.as_ref().expect("the loop has started");
        let interest = Interest::READABLE | Interest::WRITABLE;
        let is_polled = match registry.register(&mut SourceFd(&descriptor), Token(index), interest) {
            Err(error) if error.raw_os_error() == Some(libc::EPERM) => false,
            result => result.map(|()| true)?,
        };
        if index >= state.sources.len() {
            state.sources.resize_with(index + 1, || None);
        }
        let earlier = state.sources[index].replace(Entry { source, keeps_alive: false });
        state.holds -= usize::from(earlier.is_some_and(|entry| entry.keeps_alive));
        Ok(is_polled)
    })
}

/// Stops watching `descriptor`, which is still open.
pub fn remove(descriptor: RawFd) {
    set_keeps_alive(descriptor, false);
    STATE.with_borrow_mut(|state| {
        let entry = state.sources.get_mut(descriptor as usize).and_then(Option::take);
        if let (Some(_), Some(registry)) = (entry, &state.registry) {
            // This fails only for a descriptor that was never polled.
            let _ = registry.deregister(&mut SourceFd(&descriptor));
        }
        state.revisits.retain(|&(other, _)| other != descriptor);
    });
}

fn source(descriptor: RawFd) -> Option<Rc<dyn Source>> {
    STATE.with_borrow(|state| Some(state.sources.get(descriptor as usize)?.as_ref()?.source.clone()))
}

/// The source that was added for `descriptor`, if it is a `T`.
pub fn find<T: Source>(descriptor: RawFd) -> Option<Rc<T>> {
    (source(descriptor)? as Rc<dyn Any>).downcast().ok()
}

pub fn set_keeps_alive(descriptor: RawFd, keeps_alive: bool) {
    STATE.with_borrow_mut(|state| {
        if let Some(Some(entry)) = state.sources.get_mut(descriptor as usize) {
            state.holds = state.holds + usize::from(keeps_alive) - usize::from(entry.keeps_alive);
            entry.keeps_alive = keeps_alive;
        }
    });
}

/// Reports `readiness` to the source in the next poll phase, whatever the system says.
pub fn revisit(descriptor: RawFd, readiness: Readiness) {
    STATE.with_borrow_mut(|state| state.revisits.push((descriptor, readiness)));
}

/// Runs `callback` in the next close phase.
pub fn after_close(callback: Callback) {
    STATE.with_borrow_mut(|state| state.closed.push(callback));
}

/// Keeps the program running while it exists.
pub struct Hold(());

impl Hold {
    pub fn take() -> Self {
        STATE.with_borrow_mut(|state| state.holds += 1);
        Self(())
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        STATE.with_borrow_mut(|state| state.holds -= 1);
    }
}

/// Has `check` run after each [`wake`].
pub fn on_wake(cx: &mut Context, check: fn(&mut Context)) -> io::Result<()> {
    start(cx).map(|()| STATE.with_borrow_mut(|state| state.on_wake.push(check)))
}

/// Ends the loop's wait. Any thread and any signal handler may call it.
pub fn wake() {
    if let Some(waker) = WAKER.get() {
        // A write to an event descriptor fails only when it is full, and so ready.
        let _ = waker.wake();
    }
}

fn poll(cx: &mut Context, timeout: Option<Duration>) {
    let revisits = STATE.with_borrow_mut(|state| std::mem::take(&mut state.revisits));
    let is_busy = !revisits.is_empty() || STATE.with_borrow(|state| !state.closed.is_empty());
    output::flush();
    POLL.with_borrow_mut(|slot| {
        let (poll, events) = slot.as_mut().expect("the loop has started");
        // A signal interrupts the wait, after its handler has called `wake`.
        let _ = poll.poll(events, if is_busy { Some(Duration::ZERO) } else { timeout });
        for event in events.iter() {
            if event.token() == WAKER_TOKEN {
                STATE.with_borrow(|state| state.on_wake.clone()).into_iter().for_each(|check| check(cx));
                continue;
            }
            let ended = event.is_read_closed() || event.is_error();
            let writable = event.is_writable() || event.is_write_closed() || event.is_error();
            dispatch(
                cx,
                event.token().0 as RawFd,
                Readiness { readable: event.is_readable() || ended, writable, ended },
            );
        }
    });
    revisits.into_iter().for_each(|(descriptor, readiness)| dispatch(cx, descriptor, readiness));
}

fn dispatch(cx: &mut Context, descriptor: RawFd, readiness: Readiness) {
    if let Some(source) = source(descriptor) {
        source.ready(cx, readiness);
    }
}
