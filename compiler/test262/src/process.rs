//! Running a child under limits of time and memory.

use std::fs::File;
use std::io::{Read, Seek};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::Result;
use wait_timeout::ChildExt;

pub struct Finished {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

pub fn run(command: &mut Command, timeout: Duration, memory: u64) -> Result<Finished> {
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).env("TZ", "UTC").env("RUST_BACKTRACE", "0");
    let mut child = command.spawn()?;
    // Setting the limits from outside lets the child start by `posix_spawn`, which does not copy this process.
    for (resource, limit) in [(libc::RLIMIT_DATA, memory), (libc::RLIMIT_CORE, 0)] {
        let limit = libc::rlimit { rlim_cur: limit, rlim_max: limit };
        // SAFETY: the call only reads `limit`, and the id is the child's until it is waited for.
        unsafe { libc::prlimit(child.id() as libc::pid_t, resource, &limit, std::ptr::null_mut()) };
    }
    let status = child.wait_timeout(timeout)?;
    if status.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(Finished { status, stdout: read(stdout)?, stderr: read(stderr)? })
}

fn read(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(16 << 20).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
