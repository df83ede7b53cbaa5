//! The queues of microtasks and of `process.nextTick` callbacks.

use std::cell::Cell;
use std::collections::VecDeque;

use ingot_abi::Header;
use ingot_heap::{Collection, Tracer};

use crate::prelude::*;

/// What a job does with its two values.
pub type Task = fn(&mut Context, Value, Value) -> JsResult<()>;

#[derive(Default)]
struct Queue {
    jobs: VecDeque<(Task, [Cell<Value>; 2])>,
    /// So many jobs at the front hold nothing young, and minor collections skip them.
    old: Cell<usize>,
}

impl Queue {
    #[inline]
    fn pop(&mut self) -> Option<(Task, Value, Value)> {
        self.old.set(self.old.get().saturating_sub(1));
        self.jobs.pop_front().map(|(task, [first, second])| (task, first.get(), second.get()))
    }

    fn trace(&self, tracer: &mut Tracer) {
        let start = if tracer.collection() == Collection::Major { 0 } else { self.old.get() };
        self.jobs.range(start..).for_each(|(_, values)| tracer.visit_all(values));
    }

    fn note_old(&self) {
        let is_old = |value: &Cell<Value>| value.get().as_cell().is_none_or(|cell| cell.has(Header::OLD));
        let more = self.jobs.range(self.old.get()..).take_while(|(_, values)| values.iter().all(is_old)).count();
        self.old.set(self.old.get() + more);
    }
}

#[derive(Default)]
pub(crate) struct Jobs {
    microtasks: Queue,
    ticks: Queue,
    /// Run when the other two are empty.
    checks: Queue,
    /// See [`crate::async_context`].
    pub context: Cell<Option<Value>>,
    after_major: Option<Task>,
    /// Whether a major collection has run since `after_major` was last enqueued.
    major_is_unreported: Cell<bool>,
}

impl Jobs {
    fn queues(&self) -> [&Queue; 3] {
        [&self.microtasks, &self.ticks, &self.checks]
    }

    pub fn trace(&self, tracer: &mut Tracer) {
        self.queues().iter().for_each(|queue| queue.trace(tracer));
        tracer.visit_all(std::slice::from_ref(&self.context));
    }

    pub fn after_collection(&self, collection: Collection) {
        self.major_is_unreported.set(self.major_is_unreported.get() || collection == Collection::Major);
        self.queues().iter().for_each(|queue| queue.note_old());
    }
}

impl Context {
    /// `HostEnqueuePromiseJob`.
    #[inline]
    pub fn enqueue_job(&mut self, task: Task, first: Value, second: Value) {
        let (task, first) = self.job_in_context(task, first);
        self.enqueue_job_without_context(task, first, second);
    }

    #[inline]
    pub(crate) fn enqueue_job_without_context(&mut self, task: Task, first: Value, second: Value) {
        self.jobs.microtasks.jobs.push_back((task, [first, second].map(Cell::new)));
    }

    /// `process.nextTick`.
    pub fn enqueue_tick(&mut self, task: Task, first: Value, second: Value) {
        let (task, first) = self.job_in_context(task, first);
        self.jobs.ticks.jobs.push_back((task, [first, second].map(Cell::new)));
    }

    /// Has `task` run when no microtask and no tick is left.
    pub fn enqueue_check(&mut self, task: Task, first: Value, second: Value) {
        let (task, first) = self.job_in_context(task, first);
        self.jobs.checks.jobs.push_back((task, [first, second].map(Cell::new)));
    }

    /// Has `task` run as a check, when the queues are next emptied after a major collection.
    pub fn after_major_collections(&mut self, task: Task) {
        self.jobs.after_major = Some(task);
    }

    #[inline]
    fn drain(&mut self, queue: impl Fn(&mut Jobs) -> &mut Queue) {
        while let Some((task, first, second)) = queue(&mut self.jobs).pop() {
            if let Err(thrown) = task(self, first, second) {
                self.report_uncaught(thrown);
            }
            self.jobs.context.set(None);
        }
    }

    pub fn run_microtasks(&mut self) {
        self.drain(|jobs| &mut jobs.microtasks);
    }

    /// Empties all the queues, as Node does after each callback of its event loop.
    pub fn run_jobs(&mut self) {
        self.jobs.context.set(None);
        if self.jobs.major_is_unreported.take()
            && let Some(task) = self.jobs.after_major
        {
            self.enqueue_check(task, Value::UNDEFINED, Value::UNDEFINED);
        }
        while self.jobs.queues().iter().any(|queue| !queue.jobs.is_empty()) {
            self.drain(|jobs| &mut jobs.ticks);
            self.run_microtasks();
            if self.jobs.ticks.jobs.is_empty() {
                self.drain(|jobs| &mut jobs.checks);
            }
        }
    }
}

/// A [`Task`] that calls a function with the elements of an array, or with nothing for `undefined`.
pub fn call_back(cx: &mut Context, function: Value, arguments: Value) -> JsResult<()> {
    let arguments: List = arguments.as_array().into_iter().flat_map(JsArray::values).collect();
    function.call(cx, Value::UNDEFINED, &arguments).map(drop)
}
