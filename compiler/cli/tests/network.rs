//! A compiled server and client on loopback, with curl, Node and raw sockets as the other side.

mod support;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use support::{Running, Sandbox, capture, test_files};

const REQUEST: &[u8] = b"GET /end HTTP/1.1\r\nHost: h\r\n\r\n";

struct Server {
    process: Running,
    port: u16,
    /// For HTTP and for HTTPS.
    urls: [String; 2],
}

impl Server {
    fn start(sandbox: &Sandbox, command: &mut Command) -> Self {
        let mut process = Running::start(command.arg("serve").current_dir(sandbox.path("")).stdout(Stdio::piped()));
        let mut lines = BufReader::new(process.0.stdout.take().unwrap()).lines();
        let [port, secure] = [(); 2].map(|()| lines.next().unwrap().unwrap().parse().unwrap());
        Self { process, port, urls: [format!("http://127.0.0.1:{port}"), format!("https://127.0.0.1:{secure}")] }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        stream
    }

    fn descriptors(&self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.process.0.id())).unwrap().count()
    }

    fn resident_kib(&self) -> usize {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).unwrap();
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse().ok()).unwrap()
    }
}

fn script() -> PathBuf {
    test_files().join("node-io/programs/peer.mjs")
}

fn node() -> Command {
    let tools =
        std::env::var_os("INGOT_JS_TOOLS").expect("INGOT_JS_TOOLS names the place of Node, as scripts/test sets it");
    let mut command = Command::new(PathBuf::from(tools).join("node_modules/.bin/node"));
    command.arg(script());
    command
}

/// The program is compiled once for all of these.
#[test]
fn conversations() {
    let sandbox = Sandbox::new();
    sandbox.compile(&["-O0", script().to_str().unwrap()]).success();
    let compiled = || Command::new(sandbox.path("peer"));
    let server = Server::start(&sandbox, &mut compiled());
    curl_is_served(&sandbox, &server);
    a_client_is_served(&sandbox, &server, node);
    a_client_is_served(&sandbox, &Server::start(&sandbox, &mut node()), compiled);
    a_request_may_come_byte_by_byte(&server);
    load_leaves_nothing_behind(&server);
}

fn curl_is_served(sandbox: &Sandbox, server: &Server) {
    let body = "0123456789".repeat(200_000);
    sandbox.write("body", &body);
    for url in &server.urls {
        let curl = |arguments: &[&str]| {
            let mut command = Command::new("curl");
            command.args(["-sS", "--noproxy", "*", "--cacert", "authority.pem"]).args(arguments);
            capture(command.current_dir(sandbox.path(""))).success().text()
        };
        assert_eq!(curl(&["-w", " %{num_connects};", &format!("{url}/[1-2]")]), "GET /1 1;GET /2 0;");
        for framing in ["Expect: 100-continue", "Transfer-Encoding: chunked"] {
            assert!(
                curl(&["-H", framing, "--data-binary", "@body", &format!("{url}/echo")]) == body,
                "{url} {framing}"
            );
        }
    }
}

fn a_client_is_served(sandbox: &Sandbox, server: &Server, client: impl Fn() -> Command) {
    for (extra, secure) in [("".into(), "UNABLE_TO_VERIFY_LEAF_SIGNATURE"), (sandbox.path("authority.pem"), "true")] {
        let outcome = capture(client().arg("call").args(&server.urls).env("NODE_EXTRA_CA_CERTS", extra)).success();
        assert_eq!(outcome.text(), format!("true GET /path\n{secure} GET /path\n"));
    }
}

fn read_responses(stream: &mut TcpStream, count: usize) {
    let mut parts = BufReader::new(stream).split(b'/');
    for _ in 0..count {
        // Each response ends in `GET /end`, and the last of those has nothing after it to wait for.
        assert!(parts.any(|part| part.unwrap().ends_with(b"GET ")));
    }
}

fn a_request_may_come_byte_by_byte(server: &Server) {
    let mut stream = server.connect();
    stream.set_nodelay(true).unwrap();
    for byte in REQUEST {
        stream.write_all(&[*byte]).unwrap();
        std::thread::sleep(Duration::from_millis(1));
    }
    read_responses(&mut stream, 1);
}

/// Requests in pipelines, and connections that end at each awkward moment.
fn load(server: &Server) {
    for round in 0..400 {
        let mut stream = server.connect();
        stream.write_all(&REQUEST.repeat(50)).unwrap();
        read_responses(&mut stream, 50);
        let last: &[u8] = match round % 5 {
            0 => b"GET / HT",
            1 => b"POST /echo HTTP/1.1\r\nHost: h\r\nContent-Length: 100\r\n\r\nshort",
            2 => b"GET /endless HTTP/1.1\r\nHost: h\r\n\r\n",
            3 => b"\0\0\0",
            _ => REQUEST,
        };
        stream.write_all(last).unwrap();
    }
}

fn load_leaves_nothing_behind(server: &Server) {
    let settled = |most| {
        let start = Instant::now();
        while server.descriptors() > most && start.elapsed() < Duration::from_secs(20) {
            std::thread::sleep(Duration::from_millis(20));
        }
        server.descriptors() <= most
    };
    let descriptors = server.descriptors();
    load(server);
    load(server);
    let memory = server.resident_kib();
    // A client that never reads must not make the server buffer without end.
    let mut stalled = server.connect();
    stalled.write_all(b"GET /endless HTTP/1.1\r\nHost: h\r\n\r\n").unwrap();
    stalled.read_exact(&mut [0; 100]).unwrap();
    (0..3).for_each(|_| load(server));
    assert!(server.resident_kib() < memory + (16 << 10), "from {memory} KiB to {}", server.resident_kib());
    drop(stalled);
    assert!(settled(descriptors), "from {descriptors} descriptors to {}", server.descriptors());
}
