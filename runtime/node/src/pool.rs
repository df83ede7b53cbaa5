//! Threads for work that blocks. They never touch the heap: a job takes plain data and returns plain data.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use ingot_core::prelude::*;

use crate::event_loop::{self, Hold};
use crate::{Callback, SystemError};

/// As in libuv, whose `UV_THREADPOOL_SIZE` overrides it.
const DEFAULT_THREADS: usize = 4;

type Outcome = Box<dyn Any + Send>;
type Work = Box<dyn FnOnce() -> Outcome + Send>;
type Finish = Box<dyn FnOnce(&mut Context, Outcome) -> JsResult>;

struct Shared {
    waiting: VecDeque<(usize, Work)>,
    finished: Vec<(usize, Outcome)>,
    threads: usize,
    idle: usize,
}

static SHARED: Mutex<Shared> =
    Mutex::new(Shared { waiting: VecDeque::new(), finished: Vec::new(), threads: 0, idle: 0 });
static HAS_WORK: Condvar = Condvar::new();

/// The half of each job that stays on the program's thread.
#[derive(Default)]
struct Jobs {
    slots: Vec<Option<(Callback, Finish, Hold)>>,
    vacant: Vec<usize>,
    /// Zero until the first job.
    max_threads: usize,
}

thread_local! {
    static JOBS: RefCell<Jobs> = RefCell::default();
}

/// Runs `work` on another thread, and then `finish` on this one. `callback` receives `(null, value)`, or the exception.
pub fn submit<T: Send + 'static>(
    cx: &mut Context,
    callback: Value,
    work: impl FnOnce() -> T + Send + 'static,
    finish: impl FnOnce(&mut Context, T) -> JsResult + 'static,
) -> JsResult {
    let finish = |cx: &mut Context, outcome: Outcome| finish(cx, *outcome.downcast().expect("the job's own outcome"));
    let callback = Callback::new(cx, callback);
    match enqueue(cx, callback, Box::new(|| Box::new(work())), Box::new(finish)) {
        Ok(()) => Ok(Value::UNDEFINED),
        Err(error) => SystemError::new(error, "uv_queue_work").throw(cx),
    }
}

pub(crate) fn has_threads() -> bool {
    JOBS.with_borrow(|jobs| jobs.max_threads > 0)
}

fn lock() -> MutexGuard<'static, Shared> {
    SHARED.lock().unwrap_or_else(PoisonError::into_inner)
}

fn enqueue(cx: &mut Context, callback: Callback, work: Work, finish: Finish) -> std::io::Result<()> {
    if JOBS.with_borrow(|jobs| jobs.max_threads == 0) {
        event_loop::on_wake(cx, deliver)?;
        let asked = std::env::var("UV_THREADPOOL_SIZE").ok().and_then(|size| size.parse().ok());
        JOBS.with_borrow_mut(|jobs| jobs.max_threads = asked.unwrap_or(DEFAULT_THREADS).clamp(1, 1024));
    }
    JOBS.with_borrow_mut(|jobs| {
        let mut shared = lock();
        if shared.idle <= shared.waiting.len() && shared.threads < jobs.max_threads {
            match std::thread::Builder::new().spawn(serve) {
                Ok(_) => shared.threads += 1,
                Err(error) if shared.threads == 0 => return Err(error),
                Err(_) => {}
            }
        }
        let id = jobs.vacant.pop().unwrap_or_else(|| {
            jobs.slots.push(None);
            jobs.slots.len() - 1
        });
        jobs.slots[id] = Some((callback, finish, Hold::take()));
        shared.waiting.push_back((id, work));
        drop(shared);
        HAS_WORK.notify_one();
        Ok(())
    })
}

fn serve() {
    crate::signals::block_all();
    let mut shared = lock();
    loop {
        let Some((id, work)) = shared.waiting.pop_front() else {
            shared.idle += 1;
            shared = HAS_WORK.wait(shared).unwrap_or_else(PoisonError::into_inner);
            shared.idle -= 1;
            continue;
        };
        drop(shared);
        let outcome = work();
        shared = lock();
        shared.finished.push((id, outcome));
        if shared.finished.len() == 1 {
            drop(shared);
            event_loop::wake();
            shared = lock();
        }
    }
}

fn deliver(cx: &mut Context) {
    let finished = std::mem::take(&mut lock().finished);
    for (id, outcome) in finished {
        let (callback, finish, _hold) = JOBS.with_borrow_mut(|jobs| {
            jobs.vacant.push(id);
            jobs.slots[id].take().expect("the job is pending")
        });
        let result = finish(cx, outcome);
        callback.complete(cx, result);
    }
}
