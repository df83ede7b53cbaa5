//! A compiled program's standard streams and signals, over real pipes.

mod support;

use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use support::{Running, Sandbox, test_files};

const SIGPIPE: i32 = 13;
const SIGTERM: i32 = 15;

fn start(sandbox: &Sandbox, mode: &str) -> Running {
    let mut command = Command::new(sandbox.path("output"));
    Running::start(command.arg(mode).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))
}

fn read_all(mut stream: impl Read) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

/// The program is compiled once for all of these.
#[test]
fn standard_streams() {
    let sandbox = Sandbox::new();
    sandbox.compile(&["-O0", test_files().join("node-io/programs/output.mjs").to_str().unwrap()]).success();
    nothing_is_lost_or_reordered(&sandbox);
    a_closed_pipe_ends_quietly(&sandbox);
    input_flows_through_a_child(&sandbox);
    a_signal_reaches_its_listener(&sandbox);
    paused_input_lets_the_program_end(&sandbox);
}

/// Both streams go to one descriptor, which does not block and has a slow reader.
fn nothing_is_lost_or_reordered(sandbox: &Sandbox) {
    let expected: String = (0..30000).map(|line| format!("{line}\n")).collect();
    for (mode, ending) in [("exit", (Some(3), None)), ("crash", (Some(1), None)), ("signal", (None, Some(SIGTERM)))] {
        let (reader, writer) = UnixStream::pair().unwrap();
        writer.set_nonblocking(true).unwrap();
        let [stdout, stderr] = [writer.try_clone().unwrap(), writer].map(OwnedFd::from);
        let mut program = Running::start(Command::new(sandbox.path("output")).arg(mode).stdout(stdout).stderr(stderr));
        std::thread::sleep(Duration::from_millis(200));
        let (text, status) = (read_all(reader), program.wait());
        assert!(text.starts_with(&expected), "{mode}: {} bytes of {}", text.len(), expected.len());
        assert_eq!(text[expected.len()..].contains("Error: crashed"), mode == "crash");
        assert_eq!((status.code(), status.signal()), ending, "{mode}");
    }
}

fn a_closed_pipe_ends_quietly(sandbox: &Sandbox) {
    for (mode, ending) in [("endless", (None, Some(SIGPIPE))), ("listening", (Some(5), None))] {
        let mut program = start(sandbox, mode);
        program.0.stdout.take().unwrap().read_exact(&mut [0; 4]).unwrap();
        let status = program.wait();
        assert_eq!((status.code(), status.signal()), ending, "{mode}");
        assert_eq!(read_all(program.0.stderr.take().unwrap()), "");
    }
}

fn input_flows_through_a_child(sandbox: &Sandbox) {
    let (mut program, input) = (start(sandbox, "copy"), "a line of input\n".repeat(200_000));
    let (mut stdin, stdout) = (program.0.stdin.take().unwrap(), program.0.stdout.take().unwrap());
    let output = std::thread::spawn(|| read_all(stdout));
    stdin.write_all(input.as_bytes()).unwrap();
    drop(stdin);
    assert!(program.wait().success() && output.join().unwrap() == input);
}

fn a_signal_reaches_its_listener(sandbox: &Sandbox) {
    let mut program = start(sandbox, "interrupted");
    let mut lines = BufReader::new(program.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "ready");
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", program.0.id())).status().unwrap().success());
    assert!(program.wait().success());
    assert_eq!(lines.collect::<Vec<_>>(), ["SIGINT"]);
}

fn paused_input_lets_the_program_end(sandbox: &Sandbox) {
    let mut program = start(sandbox, "paused");
    let mut stdin = program.0.stdin.take().unwrap();
    stdin.write_all(b"once").unwrap();
    assert!(program.wait().success());
    assert_eq!(read_all(program.0.stdout.take().unwrap()), "once\n");
}

#[test]
fn a_simple_program_has_no_library_and_no_poller() {
    let sandbox = Sandbox::new();
    let has = |source, text: &str| {
        sandbox.write("app.js", source);
        sandbox.compile(&["-O0", "app.js"]).success();
        sandbox.read("app").windows(text.len()).any(|window| window == text.as_bytes())
    };
    let simple = "setTimeout(() => process.stdout.write(process.argv[2] + process.stdout.isTTY), 1)";
    for mark in ["epoll_wait", "prependOnceListener"] {
        assert!(!has(simple, mark) && has("process.on('SIGINT', () => {})", mark), "{mark}");
    }
}
