//! `ingot run`: building a program into the cache and starting it, once or whenever its files change.

use std::collections::BTreeSet;
use std::convert::Infallible;
use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use ingot_frontend::{Failure, Output as Lowered};
use ingot_system::process::{end_with_parent, path_of};
use xxhash_rust::xxh3::Xxh3;

use crate::cache::RUNTIME_KEY;
use crate::output::Output;
use crate::{Job, Session};

/// Polling works on every file system, and with editors that replace a file to save it.
const POLL: Duration = Duration::from_millis(150);
/// How long a program has to end by itself before a restart.
const GRACE: Duration = Duration::from_secs(2);

/// Replaces this process with the program, which so gets its signals and gives its exit status.
pub fn once(job: &Job, session: &Session, arguments: &[OsString]) -> Result<Infallible> {
    let program = Program::build(job, session, job.lower(session)?)?;
    Err(Command::new(&program.path).args(arguments).exec()).context("cannot start the program")
}

pub fn watch(job: &Job, session: &Session, arguments: &[OsString]) -> Result<Infallible> {
    loop {
        let started = SystemTime::now();
        let lowered = job.lower(session);
        let mut files = BTreeSet::from([job.entry.clone()]);
        match &lowered {
            Ok(lowered) => files.extend(lowered.inputs.iter().cloned()),
            // The cure may be a file that does not exist yet, which changes its directory.
            Err(error) => files.extend(
                error
                    .downcast_ref()
                    .into_iter()
                    .flat_map(|Failure { inputs, .. }| inputs)
                    .flat_map(|input| input.ancestors().take(2).map(Path::to_owned)),
            ),
        }
        let stamps = || files.iter().map(|file| Stamp::of(file)).collect::<Vec<_>>();
        let built = stamps();
        let now = SystemTime::now();
        let was_edited = built.iter().flatten().any(|stamp| (started..now).contains(&stamp.modified));
        let running = lowered.and_then(|lowered| Running::start(Program::build(job, session, lowered)?, arguments));
        let mut running = running.inspect_err(|error| session.reporter.error(error)).ok();
        if running.is_none() {
            session.reporter.note("The build failed. Waiting for a change.");
        }
        while !was_edited && stamps() == built {
            sleep(POLL);
            if let Some(status) = running.as_mut().and_then(|running| running.child.try_wait().ok()?) {
                session.reporter.note(&format!("The program ended ({status}). Waiting for a change."));
                running = None;
            }
        }
        session.reporter.note(&format!("Restarting {}", job.entry.display()));
    }
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    size: u64,
    inode: u64,
}

impl Stamp {
    fn of(file: &Path) -> Option<Self> {
        let metadata = fs::metadata(file).ok()?;
        Some(Self { modified: metadata.modified().ok()?, size: metadata.len(), inode: metadata.ino() })
    }
}

/// An executable, which stays for as long as this value does.
struct Program {
    path: PathBuf,
    _lock: File,
}

impl Program {
    fn build(job: &Job, session: &Session, lowered: Lowered) -> Result<Self> {
        let object = job.generate(session, &job.optimize(session, lowered))?;
        let mut hasher = Xxh3::new();
        (&object, &job.linker, RUNTIME_KEY).hash(&mut hasher);
        let link = |path: &Path| job.link(session, &object, path);
        if let Some(path) = session.cache.program_path(hasher.digest128()) {
            // Without a checksum, only a file that has reached the disk before its name can be trusted.
            let write =
                |output: Output| output.write(|draft| link(draft).and_then(|()| Ok(File::open(draft)?.sync_data()?)));
            let is_there = path.exists() || Output::prepare(path.clone(), []).and_then(write).is_ok();
            if let Some(file) = File::open(&path).ok().filter(|file| is_there && file.lock_shared().is_ok()) {
                return Ok(Self { path, _lock: file });
            }
        }
        // Without a cache, the file is deleted at once and started through its descriptor.
        let scratch = tempfile::tempdir().context("cannot create a temporary directory")?;
        let path = scratch.path().join("program");
        link(&path)?;
        let file = File::open(path)?;
        Ok(Self { path: path_of(&file), _lock: file })
    }
}

/// A program that is ended when this is dropped.
struct Running {
    child: Child,
    _program: Program,
}

impl Running {
    fn start(program: Program, arguments: &[OsString]) -> Result<Self> {
        let child = end_with_parent(Command::new(&program.path).args(arguments)).spawn();
        Ok(Self { child: child.context("cannot start the program")?, _program: program })
    }

    fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.is_alive() {
            // SAFETY: the id is still the child's, which has not been reaped.
            unsafe { libc::kill(self.child.id() as libc::pid_t, libc::SIGTERM) };
        }
        let asked = Instant::now();
        while self.is_alive() && asked.elapsed() < GRACE {
            sleep(POLL / 10);
        }
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
