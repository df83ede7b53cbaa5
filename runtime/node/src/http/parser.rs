//! HTTP/1 messages from bytes. It knows nothing of sockets or of the heap.
//!
//! It is strict wherever two parsers could disagree about the end of a message: lines end in CRLF, there is one
//! `Content-Length` of plain digits, and never beside `Transfer-Encoding`. Failures have llhttp's codes.

use httparse::{Header, ParserConfig, Status};

pub const METHODS: [&str; 35] = [
    "ACL",
    "BIND",
    "CHECKOUT",
    "CONNECT",
    "COPY",
    "DELETE",
    "GET",
    "HEAD",
    "LINK",
    "LOCK",
    "M-SEARCH",
    "MERGE",
    "MKACTIVITY",
    "MKCALENDAR",
    "MKCOL",
    "MOVE",
    "NOTIFY",
    "OPTIONS",
    "PATCH",
    "POST",
    "PROPFIND",
    "PROPPATCH",
    "PURGE",
    "PUT",
    "QUERY",
    "REBIND",
    "REPORT",
    "SEARCH",
    "SOURCE",
    "SUBSCRIBE",
    "TRACE",
    "UNBIND",
    "UNLINK",
    "UNLOCK",
    "UNSUBSCRIBE",
];

/// The limit on the line that gives a chunk's size and extensions.
const MAX_CHUNK_LINE: usize = 16 << 10;

/// The code without its `HPE_`, and the reason.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Failure(pub &'static str, pub &'static str);

const HEADER_OVERFLOW: Failure = Failure("HEADER_OVERFLOW", "Header overflow");
const CR_EXPECTED: Failure = Failure("CR_EXPECTED", "Missing expected CR after header value");

#[derive(Clone, Copy, Default, PartialEq)]
enum State {
    #[default]
    Head,
    /// So many bytes of the body are still to come.
    Body(u64),
    BodyUntilClose,
    ChunkSize,
    Chunk(u64),
    ChunkEnd,
    Trailers,
    Failed(Failure),
}

pub enum Line<'a> {
    /// The method is an index into [`METHODS`].
    Request {
        method: usize,
        target: &'a str,
    },
    Response {
        status: u16,
        reason: &'a [u8],
    },
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub keep_alive: bool,
    pub upgrade: bool,
    /// Whether the message ends with its head. No [`Event::End`] follows then.
    pub is_complete: bool,
    pub has_host: bool,
    pub has_expect: bool,
}

pub enum Event<'a> {
    NeedMore,
    Head {
        line: Line<'a>,
        minor_version: u8,
        fields: &'a [Header<'a>],
        facts: Facts,
    },
    /// All the input that this step used is part of the body.
    Body {
        is_last: bool,
    },
    End {
        trailers: &'a [Header<'a>],
    },
    Failed(Failure),
}

/// What the messages are.
#[derive(Clone, Copy, PartialEq)]
pub enum Expected {
    Request,
    Response,
    /// The response to a `HEAD` or `CONNECT` request.
    BodilessResponse,
}

pub struct Parser {
    max_head: usize,
    state: State,
    /// The start of a head, a line or the trailers, if an earlier input ended within it.
    partial: Vec<u8>,
}

impl Parser {
    pub fn new(max_head: usize) -> Self {
        Self { max_head, state: State::Head, partial: Vec::new() }
    }

    /// Whether the end of the connection is the end of the current message.
    pub fn ends_at_close(&self) -> bool {
        self.state == State::BodyUntilClose
    }

    /// Finds the next event, and passes it to `report` with the number of bytes of `input` that it used.
    /// After a [`Event::NeedMore`] some input may be left.
    pub fn step<T>(&mut self, input: &[u8], expected: Expected, report: impl FnOnce(usize, Event) -> T) -> T {
        let body = |remaining: u64| remaining.min(input.len() as u64);
        match self.state {
            State::Failed(failure) => report(0, Event::Failed(failure)),
            State::BodyUntilClose => report(input.len(), Event::Body { is_last: false }),
            State::Body(remaining) => {
                let left = remaining - body(remaining);
                self.state = if left == 0 { State::Head } else { State::Body(left) };
                report(body(remaining) as usize, Event::Body { is_last: left == 0 })
            }
            State::Chunk(remaining) => {
                let left = remaining - body(remaining);
                self.state = if left == 0 { State::ChunkEnd } else { State::Chunk(left) };
                report(body(remaining) as usize, Event::Body { is_last: false })
            }
            _ => self.step_in_text(input, expected, report),
        }
    }

    fn step_in_text<T>(&mut self, input: &[u8], expected: Expected, report: impl FnOnce(usize, Event) -> T) -> T {
        let (limit, overflow) = match self.state {
            State::ChunkSize => (MAX_CHUNK_LINE, Failure("CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow")),
            _ => (self.max_head, HEADER_OVERFLOW),
        };
        let mut partial = std::mem::take(&mut self.partial);
        let earlier = partial.len();
        let taken = &input[..input.len().min(limit - earlier)];
        if earlier > 0 {
            partial.extend_from_slice(taken);
        }
        let text = if earlier > 0 { &partial } else { taken };
        // Only the end of a line can complete anything. Parsing at each byte of a slow peer would take quadratic time.
        let may_be_complete = earlier == 0 || memchr::memchr(b'\n', taken).is_some();
        let mut fields = Vec::new();
        let outcome = match self.state {
            _ if !may_be_complete => Ok(None),
            State::Head => self.parse_head(text, expected, &mut fields),
            State::Trailers => self.parse_trailers(text, &mut fields),
            _ => self.parse_chunk_line(text),
        };
        match outcome {
            Ok(Some((length, event))) => report(length - earlier, event),
            Ok(None) if text.len() < limit => {
                self.partial = if earlier > 0 { partial } else { taken.to_vec() };
                report(taken.len(), Event::NeedMore)
            }
            outcome => {
                let failure = outcome.err().unwrap_or(overflow);
                self.state = State::Failed(failure);
                report(0, Event::Failed(failure))
            }
        }
    }

    fn parse_head<'a>(&mut self, text: &'a [u8], expected: Expected, fields: &'a mut Vec<Header<'a>>) -> Parsed<'a> {
        // The shortest field is `a:` and its line end.
        fields.reserve_exact(text.len() / 3 + 1);
        let slots = fields.spare_capacity_mut();
        let (length, line, minor_version, fields) = if expected == Expected::Request {
            let mut request = httparse::Request::new(&mut []);
            let status = request.parse_with_uninit_headers(text, slots);
            let known = |name| METHODS.iter().position(|&method| method == name);
            let method = match request.method.map(known) {
                Some(Some(method)) => method,
                None if status.is_ok() => return Ok(None),
                _ => return Err(Failure("INVALID_METHOD", "Invalid method encountered")),
            };
            let Status::Complete(length) = status.map_err(explain)? else { return Ok(None) };
            (length, Line::Request { method, target: request.path.unwrap_or("") }, request.version, &*request.headers)
        } else {
            let mut response = httparse::Response::new(&mut []);
            let status = ParserConfig::default().parse_response_with_uninit_headers(&mut response, text, slots);
            let not_http = |error| match response.version {
                None => Failure("INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/"),
                Some(_) => explain(error),
            };
            let Status::Complete(length) = status.map_err(not_http)? else { return Ok(None) };
            // httparse drops a reason that is not ASCII.
            let reason = text.trim_ascii_start().split(|&byte| byte == b'\r').next().and_then(|line| line.get(13..));
            let line = Line::Response { status: response.code.unwrap_or(0), reason: reason.unwrap_or(&[]) };
            (length, line, response.version, &*response.headers)
        };
        require_crlf(&text[..length])?;
        let minor_version = minor_version.unwrap_or(1);
        let facts = self.frame(&line, minor_version, fields, expected)?;
        Ok(Some((length, Event::Head { line, minor_version, fields, facts })))
    }

    /// Decides where the body ends, by RFC 9112, section 6.3.
    fn frame(&mut self, line: &Line, minor: u8, fields: &[Header], expected: Expected) -> Result<Facts, Failure> {
        let mut facts = Facts::default();
        let (mut length, mut is_chunked) = (None, None);
        let (mut says_close, mut says_keep_alive, mut says_upgrade, mut has_upgrade) = (false, false, false, false);
        for &Header { name, value } in fields {
            let is = |other: &str| name.eq_ignore_ascii_case(other);
            let tokens = value.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
            if is("content-length") {
                if length.replace(content_length(value)?).is_some() {
                    return Err(Failure("UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length"));
                }
            } else if is("transfer-encoding") {
                for coding in tokens {
                    let follows_chunked = is_chunked.replace(coding.eq_ignore_ascii_case(b"chunked")) == Some(true);
                    if follows_chunked && expected == Expected::Request {
                        return Err(Failure("INVALID_TRANSFER_ENCODING", "Invalid `Transfer-Encoding` header value"));
                    }
                }
            } else if is("connection") || is("proxy-connection") {
                for option in tokens {
                    says_close |= option.eq_ignore_ascii_case(b"close");
                    says_keep_alive |= option.eq_ignore_ascii_case(b"keep-alive");
                    says_upgrade |= option.eq_ignore_ascii_case(b"upgrade");
                }
            } else {
                has_upgrade |= is("upgrade");
                facts.has_host |= is("host");
                facts.has_expect |= is("expect");
            }
        }
        let (may_have_body, is_request) = match *line {
            Line::Request { method, .. } => {
                facts.upgrade = says_upgrade && has_upgrade || METHODS[method] == "CONNECT";
                (true, true)
            }
            Line::Response { status, .. } => {
                facts.upgrade = says_upgrade && has_upgrade && status == 101;
                (expected == Expected::Response && !matches!(status, 100..200 | 204 | 304), false)
            }
        };
        self.state = match (length, is_chunked) {
            (Some(_), Some(_)) => {
                return Err(Failure(
                    "INVALID_CONTENT_LENGTH",
                    "Content-Length can't be present with Transfer-Encoding",
                ));
            }
            _ if !may_have_body => State::Head,
            (_, Some(true)) => State::ChunkSize,
            (_, Some(false)) if is_request => {
                return Err(Failure("INVALID_TRANSFER_ENCODING", "Request has invalid `Transfer-Encoding`"));
            }
            (Some(length @ 1..), _) => State::Body(length),
            (None, _) if !is_request => State::BodyUntilClose,
            _ => State::Head,
        };
        facts.is_complete = self.state == State::Head;
        facts.keep_alive = !says_close && (minor > 0 || says_keep_alive) && !self.ends_at_close();
        Ok(facts)
    }

    fn parse_chunk_line<'a>(&mut self, text: &[u8]) -> Parsed<'a> {
        if self.state == State::ChunkEnd {
            if !b"\r\n".starts_with(&text[..text.len().min(2)]) {
                return Err(Failure("STRICT", "Expected LF after chunk data"));
            }
            return Ok((text.len() >= 2).then(|| {
                self.state = State::ChunkSize;
                (2, Event::NeedMore)
            }));
        }
        let Some(end) = memchr::memchr(b'\n', text) else { return Ok(None) };
        let line =
            text[..end].strip_suffix(b"\r").ok_or(Failure("CR_EXPECTED", "Missing expected CR after chunk size"))?;
        let (digits, extensions) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_hexdigit()).count());
        if digits.is_empty() || extensions.first().is_some_and(|&byte| byte != b';') {
            return Err(Failure("INVALID_CHUNK_SIZE", "Invalid character in chunk size"));
        }
        if extensions.iter().any(|&byte| byte.is_ascii_control() && byte != b'\t') {
            return Err(Failure("STRICT", "Invalid character in chunk extensions"));
        }
        let size = number(digits, 16).ok_or(Failure("INVALID_CHUNK_SIZE", "Chunk size overflow"))?;
        self.state = if size == 0 { State::Trailers } else { State::Chunk(size) };
        Ok(Some((end + 1, Event::NeedMore)))
    }

    fn parse_trailers<'a>(&mut self, text: &'a [u8], fields: &'a mut Vec<Header<'a>>) -> Parsed<'a> {
        let lines = if text.starts_with(b"\r\n") { 0 } else { memchr::memchr_iter(b'\n', text).count() };
        fields.resize(lines, httparse::EMPTY_HEADER);
        let Status::Complete((length, trailers)) = httparse::parse_headers(text, fields).map_err(explain)? else {
            return Ok(None);
        };
        require_crlf(&text[..length])?;
        self.state = State::Head;
        Ok(Some((length, Event::End { trailers })))
    }
}

/// The length of what was parsed and its event, or `None` if it is not all there.
type Parsed<'a> = Result<Option<(usize, Event<'a>)>, Failure>;

/// httparse also accepts a bare LF.
fn require_crlf(text: &[u8]) -> Result<(), Failure> {
    if memchr::memchr_iter(b'\n', text).all(|at| text[..at].ends_with(b"\r")) { Ok(()) } else { Err(CR_EXPECTED) }
}

fn number(digits: &[u8], radix: u32) -> Option<u64> {
    let append =
        |sum: u64, &digit| sum.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into());
    digits.iter().try_fold(0, append)
}

fn content_length(value: &[u8]) -> Result<u64, Failure> {
    let reason = match value {
        [] => "Empty Content-Length",
        _ if value.iter().all(u8::is_ascii_digit) => "Content-Length overflow",
        _ => "Invalid character in Content-Length",
    };
    number(value, 10).filter(|_| !value.is_empty()).ok_or(Failure("INVALID_CONTENT_LENGTH", reason))
}

fn explain(error: httparse::Error) -> Failure {
    match error {
        httparse::Error::HeaderName => Failure("INVALID_HEADER_TOKEN", "Invalid header token"),
        httparse::Error::HeaderValue => Failure("INVALID_HEADER_TOKEN", "Invalid header value char"),
        httparse::Error::NewLine => Failure("INVALID_VERSION", "Expected CRLF after version"),
        httparse::Error::Status => Failure("INVALID_STATUS", "Invalid status code"),
        httparse::Error::Token => Failure("INVALID_URL", "Invalid characters in url"),
        httparse::Error::TooManyHeaders => HEADER_OVERFLOW,
        httparse::Error::Version => Failure("INVALID_VERSION", "Invalid HTTP version"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The events of `input` as text, when it arrives in pieces of `size` bytes.
    fn trace(input: &str, size: usize) -> String {
        let (mut parser, mut seen) = (Parser::new(128), String::new());
        for mut piece in input.as_bytes().chunks(size) {
            while !piece.is_empty() && !seen.contains('!') {
                let used = parser.step(piece, Expected::Request, |used, event| {
                    match event {
                        Event::NeedMore => {}
                        Event::Head { fields, .. } => seen += &format!("<{}>", fields.len()),
                        Event::Body { .. } => seen += str::from_utf8(&piece[..used]).unwrap(),
                        Event::End { trailers } => seen += &format!("</{}>", trailers.len()),
                        Event::Failed(failure) => seen += &format!("!{}", failure.0),
                    }
                    used
                });
                piece = &piece[used..];
            }
        }
        seen
    }

    #[test]
    fn events_do_not_depend_on_how_input_is_cut() {
        let chunked = |body| format!("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n{body}");
        let with = |fields| format!("POST / HTTP/1.1\r\n{fields}\r\n\r\nabcGET / HTTP/1.1\r\n\r\n");
        let cases = [
            (with("Content-Length: 3"), "<1>abc<0>"),
            (with("Content-Length: +3"), "!INVALID_CONTENT_LENGTH"),
            (with("Content-Length: 3\r\nContent-Length: 3"), "!UNEXPECTED_CONTENT_LENGTH"),
            (with("Content-Length: 3\r\nTransfer-Encoding: chunked"), "!INVALID_CONTENT_LENGTH"),
            (with("Content-Length : 3"), "!INVALID_HEADER_TOKEN"),
            (with("Transfer-Encoding: chunked, gzip"), "!INVALID_TRANSFER_ENCODING"),
            (with("A: b\nContent-Length: 3"), "!CR_EXPECTED"),
            (with("A: b\r\n c"), "!INVALID_HEADER_TOKEN"),
            (format!("GET /{} HTTP/1.1\r\n\r\n", "a".repeat(128)), "!HEADER_OVERFLOW"),
            (chunked("2;x=y\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\nGET / HTTP/1.1\r\n\r\n"), "<1>abc</1><0>"),
            (chunked("2\nab\r\n"), "<1>!CR_EXPECTED"),
            (chunked("2\r\nabc\r\n"), "<1>ab!STRICT"),
            (chunked("10000000000000000\r\n"), "<1>!INVALID_CHUNK_SIZE"),
        ];
        for (input, expected) in cases {
            for size in 1..=input.len() {
                assert_eq!(trace(&input, size), expected, "{input:?} in pieces of {size}");
            }
        }
    }
}
