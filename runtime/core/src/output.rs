//! Standard output and standard error.
//!
//! Standard output is buffered unless it is a terminal. The buffer is emptied before anything goes to
//! standard error, before the process waits or ends, and when a signal ends it.

use std::cell::UnsafeCell;
use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, OnceLock};

const CAPACITY: usize = 64 << 10;
const FATAL_SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGSEGV, libc::SIGABRT];

/// A fixed buffer, which a signal handler can read.
struct Buffer {
    bytes: UnsafeCell<[u8; CAPACITY]>,
    length: AtomicUsize,
    writer: Mutex<()>,
}

// SAFETY: the bytes past `length` are written only under the lock, and nobody reads them until `length` has grown.
unsafe impl Sync for Buffer {}

static STDOUT: Buffer =
    Buffer { bytes: UnsafeCell::new([0; CAPACITY]), length: AtomicUsize::new(0), writer: Mutex::new(()) };

static IS_BUFFERED: LazyLock<bool> = LazyLock::new(|| {
    let buffered = !is_terminal(libc::STDOUT_FILENO);
    if buffered {
        FATAL_SIGNALS.into_iter().for_each(finish_on_fatal_signal);
    }
    buffered
});

pub fn is_terminal(descriptor: c_int) -> bool {
    // SAFETY: any number can be asked about.
    unsafe { libc::isatty(descriptor) == 1 }
}

pub fn write_stdout(bytes: &[u8]) {
    let _writer = STDOUT.writer.lock();
    if STDOUT.length.load(Ordering::Relaxed) + bytes.len() > CAPACITY {
        flush();
    }
    if bytes.len() > CAPACITY || !*IS_BUFFERED {
        return write_all(libc::STDOUT_FILENO, bytes);
    }
    let length = STDOUT.length.load(Ordering::Relaxed);
    // SAFETY: the bytes fit behind those that are there, and the lock is held.
    unsafe { STDOUT.bytes.get().cast::<u8>().add(length).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    STDOUT.length.store(length + bytes.len(), Ordering::Release);
}

pub fn write_stderr(bytes: &[u8]) {
    flush();
    write_all(libc::STDERR_FILENO, bytes);
}

static RESTORE_TERMINAL: OnceLock<fn()> = OnceLock::new();

/// Has `restore`, which must be safe in a signal handler, run when the process ends.
pub fn restore_at_end(restore: fn()) {
    if RESTORE_TERMINAL.set(restore).is_ok() {
        FATAL_SIGNALS.into_iter().for_each(finish_on_fatal_signal);
    }
}

/// Leaves the output and the terminal as they should be when the process ends.
pub fn finish() {
    flush();
    RESTORE_TERMINAL.get().inspect(|restore| restore());
}

pub fn flush() {
    if STDOUT.length.load(Ordering::Relaxed) == 0 {
        return;
    }
    let length = STDOUT.length.swap(0, Ordering::Acquire);
    // SAFETY: that many bytes have been written.
    write_all(libc::STDOUT_FILENO, unsafe { std::slice::from_raw_parts(STDOUT.bytes.get().cast(), length) });
}

/// Waits for a slow reader, and drops the bytes only if the descriptor is broken.
fn write_all(descriptor: c_int, mut bytes: &[u8]) {
    while !bytes.is_empty() {
        // SAFETY: the bytes can be read.
        let written = unsafe { libc::write(descriptor, bytes.as_ptr().cast(), bytes.len()) };
        match (usize::try_from(written), std::io::Error::last_os_error().raw_os_error()) {
            (Ok(written), _) => bytes = &bytes[written..],
            (_, Some(libc::EINTR)) => {}
            (_, Some(libc::EAGAIN)) => {
                let mut request = libc::pollfd { fd: descriptor, events: libc::POLLOUT, revents: 0 };
                // SAFETY: there is one request.
                unsafe { libc::poll(&mut request, 1, -1) };
            }
            _ => return,
        }
    }
}

/// Has [`finish`] run before `signal` ends the process, unless it is ignored or handled.
pub fn finish_on_fatal_signal(signal: c_int) {
    if !FATAL_SIGNALS.contains(&signal) {
        return;
    }
    extern "C" fn handle(signal: c_int) {
        finish();
        // SAFETY: the default action is back in place, and ends the process when this handler returns.
        unsafe { libc::raise(signal) };
    }
    // SAFETY: zeroes are a valid action, and the handler makes only calls that are safe in one.
    unsafe {
        let (mut action, mut previous) = std::mem::zeroed::<(libc::sigaction, libc::sigaction)>();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_RESETHAND;
        if libc::sigaction(signal, &action, &mut previous) == 0 && previous.sa_sigaction != libc::SIG_DFL {
            libc::sigaction(signal, &previous, std::ptr::null_mut());
        }
    }
}
