//! Facts about this process, and the tie between it and a child.

use std::fs::File;
use std::mem::MaybeUninit;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

/// Names the file that this process was started from, even after it has been replaced or deleted.
pub const EXECUTABLE: &str = "/proc/self/exe";

/// Names an open file, even one that has been deleted.
pub fn path_of(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// A random word that costs no system call.
pub fn random_seed() -> Option<u64> {
    // SAFETY: the entry is zero or the address of 16 bytes.
    let [low, high] = unsafe { (libc::getauxval(libc::AT_RANDOM) as *const [[u8; 8]; 2]).as_ref() }?;
    // The C library makes a secret of each half, which the mixture of both does not give away.
    Some(u64::from_ne_bytes(*low) ^ u64::from_ne_bytes(*high))
}

/// The highest address of this thread's stack.
pub fn stack_base() -> usize {
    let mut attributes = MaybeUninit::uninit();
    let (mut lowest, mut size) = (std::ptr::null_mut(), 0);
    // SAFETY: the attributes are initialised by the first call, before the others use them.
    unsafe {
        let status = libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr());
        assert_eq!(status, 0, "the system does not say where the stack is");
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    lowest as usize + size
}

/// Has the child of `command` sent `SIGTERM` when the thread that starts it ends.
pub fn end_with_parent(command: &mut Command) -> &mut Command {
    // SAFETY: the closure makes one system call, and touches no memory.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            Ok(())
        })
    }
}
