//! Compiling and running programs, for the tests of this package.

#![allow(dead_code, reason = "each test program uses a part of this module")]

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tempfile::TempDir;
use wait_timeout::ChildExt;

pub const INGOT: &str = env!("CARGO_BIN_EXE_ingot");
pub const TIME_LIMIT: Duration = Duration::from_secs(120);
/// Programs that leak fail under this cap, rather than take the machine down.
const MEMORY_LIMIT_KIB: u32 = 1500 << 10;

pub fn test_files() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the workspace").join("test-files")
}

pub const HELLO: &str = "const greeting: string = \"hello\";\nconsole.log(greeting);\n";

pub fn with_file(name: &str, contents: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(name, contents);
    sandbox
}

#[track_caller]
pub fn assert_fails(outcome: &Outcome, code: i32, fragments: &[&str]) {
    assert_eq!((outcome.code(), outcome.text().as_str()), (Some(code), ""), "{}", outcome.summary());
    assert_contains(&outcome.stderr, fragments);
}

#[track_caller]
pub fn assert_contains(text: &str, fragments: &[&str]) {
    for fragment in fragments {
        assert!(text.contains(fragment), "no {fragment:?} in:\n{text}");
    }
}

pub fn holds(bytes: &[u8], text: &str) -> bool {
    memchr::memmem::find(bytes, text.as_bytes()).is_some()
}

/// How a process ended.
pub struct Outcome {
    /// `None` if it ran out of time.
    pub status: Option<ExitStatus>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    pub fn code(&self) -> Option<i32> {
        self.status?.code()
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    /// The status, and the start of what went to stderr.
    pub fn summary(&self) -> String {
        let status = self.status.map_or("timed out".to_owned(), |status| status.to_string());
        self.stderr.lines().take(25).fold(status, |summary, line| format!("{summary}\n  {line:.300}"))
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code(), Some(0), "{}", self.summary());
        self
    }

    /// A counter from the line that `INGOT_STATS=1` prints.
    pub fn counter(&self, name: &str) -> Result<u64, String> {
        let stats: Option<serde_json::Value> =
            self.stderr.lines().rev().find_map(|line| serde_json::from_str(line).ok());
        stats
            .and_then(|stats| stats[name].as_u64())
            .ok_or_else(|| format!("INGOT_STATS has no {name}: {}", self.summary()))
    }
}

/// A temporary directory, in which commands run.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().expect("a temporary directory"))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: &str) {
        let path = self.path(name);
        let directory = fs::create_dir_all(path.parent().expect("a file is in the sandbox"));
        directory.and_then(|()| fs::write(&path, contents)).expect("the sandbox is writable");
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Runs `program` in the sandbox, and keeps any ingot that it starts away from the user's cache.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env("INGOT_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"))
            .env_remove("INGOT_CACHE_SIZE");
        command
    }

    pub fn ingot(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(INGOT);
        command.args(arguments);
        command
    }

    pub fn compile_command(&self) -> Command {
        self.ingot(&["compile"])
    }

    /// Runs `ingot compile` with `arguments`.
    pub fn compile(&self, arguments: &[&str]) -> Outcome {
        capture(self.compile_command().args(arguments))
    }

    /// Runs the executable `name` in an empty directory.
    pub fn run(&self, name: &str, environment: &[(&str, &str)]) -> Outcome {
        self.run_under(&format!("-d {MEMORY_LIMIT_KIB}"), name, environment)
    }

    /// As [`Sandbox::run`], under the given arguments of `ulimit`.
    pub fn run_under(&self, limit: &str, name: &str, environment: &[(&str, &str)]) -> Outcome {
        let directory = TempDir::new().expect("a temporary directory");
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("ulimit -c 0 && ulimit {limit} && exec \"$0\"")).arg(self.path(name));
        command.current_dir(directory.path()).env("TZ", "UTC");
        for inherited in ["INGOT_GC", "INGOT_STATS", "FORCE_COLOR", "NO_COLOR"] {
            command.env_remove(inherited);
        }
        capture(command.envs(environment.iter().copied()))
    }
}

/// Output goes to files, so that a child never waits for a reader.
pub fn capture(command: &mut Command) -> Outcome {
    let streams = Sandbox::new();
    let create = |name| File::create(streams.path(name)).expect("the sandbox is writable");
    command.stdin(Stdio::null()).stdout(create("stdout")).stderr(create("stderr"));
    let mut child = command.spawn().expect("the command starts");
    let status = child.wait_timeout(TIME_LIMIT).expect("the child can be waited for");
    if status.is_none() {
        child.kill().and_then(|()| child.wait()).expect("the child can be ended");
    }
    Outcome {
        status,
        stdout: streams.read("stdout"),
        stderr: String::from_utf8_lossy(&streams.read("stderr")).into_owned(),
    }
}

/// A child that the test talks to. It ends with the test.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().expect("the command starts"))
    }

    /// Unlike `Child::wait`, this leaves the child's input as it is.
    pub fn wait(&mut self) -> ExitStatus {
        let input = self.0.stdin.take();
        let status = self.0.wait_timeout(TIME_LIMIT).expect("the child can be waited for");
        self.0.stdin = input;
        status.expect("the child ends in time")
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // This fails only for a child that has ended.
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
