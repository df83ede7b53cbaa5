//! The line that a terminal shows while a build takes its time.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// A quicker build shows nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const REDRAW: Duration = Duration::from_millis(100);
const BAR_WIDTH: usize = 25;
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Progress {
    is_shown: bool,
    started: Mutex<Instant>,
    /// Zero for a stage that does not tell how far it is.
    percent: AtomicUsize,
}

impl Progress {
    pub fn new(is_shown: bool) -> Self {
        Self { is_shown, started: Mutex::new(Instant::now()), percent: AtomicUsize::new(0) }
    }

    pub fn restart(&self) {
        *self.started.lock().expect("nothing panics with the lock") = Instant::now();
    }

    pub fn advance(&self, done: usize, total: usize) {
        self.percent.fetch_max(done * 100 / total.max(1), Ordering::Relaxed);
    }

    /// Runs `work`, and leaves the line empty.
    pub fn during<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        if !self.is_shown {
            return work();
        }
        self.percent.store(0, Ordering::Relaxed);
        let started = *self.started.lock().expect("nothing panics with the lock");
        let (working, finished) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let mut has_drawn = false;
                while finished.recv_timeout(REDRAW) == Err(RecvTimeoutError::Timeout) {
                    if started.elapsed() >= PATIENCE {
                        eprint!("{CLEAR_LINE}{stage}{} {} s", self.bar(), started.elapsed().as_secs());
                        has_drawn = true;
                    }
                }
                if has_drawn {
                    eprint!("{CLEAR_LINE}");
                }
            });
            let _working = working;
            work()
        })
    }

    fn bar(&self) -> String {
        match self.percent.load(Ordering::Relaxed) {
            0 => String::new(),
            percent => format!(" [{:BAR_WIDTH$}] {percent}%", "=".repeat(percent * BAR_WIDTH / 100)),
        }
    }
}
