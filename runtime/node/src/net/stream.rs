//! Connected sockets, pipes and terminals.
//!
//! All streams read into one buffer, whose contents last until the callback returns. A write goes to the system at
//! once, and only what the system does not take is kept.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;

use ingot_core::output;
use ingot_core::prelude::*;
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use rustix::net::{self, RecvFlags, SendFlags, SocketType, sockopt};

use crate::Callback;
use crate::bytes::{self, Bytes};
use crate::convert::{Descriptor, argument};
use crate::error::status;
use crate::event_loop::{self, Readiness, Source};

/// After so many reads, other sources have their turn.
const READS_PER_TURN: usize = 32;
/// The buffer that gathers the pieces of a write is not kept if it grows past this.
const KEPT_CAPACITY: usize = 1 << 20;

/// The callback's first argument. Its second is a status, which for a read is the number of bytes, or zero at the end.
#[derive(Clone, Copy)]
enum Event {
    Read,
    Drained,
    Connected,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Socket,
    /// A descriptor that other processes may share. It stays blocking for their sake, and is asked before each use.
    Shared {
        is_socket: bool,
    },
}

pub struct Stream {
    descriptor: Descriptor,
    kind: Kind,
    callback: Callback,
    is_connecting: Cell<bool>,
    is_reading: Cell<bool>,
    is_referenced: Cell<bool>,
    /// Whether there may be input that no later event will announce.
    has_input: Cell<bool>,
    has_ended: Cell<bool>,
    /// What the system has not taken yet, and how much of its front has gone since.
    unsent: RefCell<(Vec<u8>, usize)>,
    bytes_written: Cell<u64>,
}

thread_local! {
    static READ_BUFFER: Persistent = Persistent::new(Value::UNDEFINED);
    static GATHERED: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

pub fn set_read_buffer(_: &mut Context, _: Value, args: Args) -> JsResult {
    READ_BUFFER.with(|buffer| buffer.set(args.get(0)));
    Ok(Value::UNDEFINED)
}

/// `watch(descriptor, callback, origin)`. The origin is 0 for a connected socket of this module's or of a child's,
/// 1 for one that is connecting, and 2 for any other descriptor.
pub fn start(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (descriptor, origin) = (argument::<Descriptor>(cx, args, 0)?, argument::<i32>(cx, args, 2)?);
    let is_socket = || sockopt::socket_type(descriptor.borrow()) == Ok(SocketType::STREAM);
    let stream = Rc::new(Stream {
        descriptor,
        kind: if origin == 2 { Kind::Shared { is_socket: is_socket() } } else { Kind::Socket },
        callback: Callback::new(cx, args.get(1)),
        is_connecting: Cell::new(origin == 1),
        is_reading: Cell::new(false),
        is_referenced: Cell::new(true),
        has_input: Cell::new(false),
        has_ended: Cell::new(false),
        unsent: RefCell::default(),
        bytes_written: Cell::new(0),
    });
    Ok(status(event_loop::add(cx, descriptor.0, stream.clone()).map(|is_polled| {
        stream.has_input.set(!is_polled);
        stream.update_liveness();
        0
    })))
}

fn stream_of(descriptor: Value) -> Option<Rc<Stream>> {
    event_loop::find(descriptor.as_integer()? as i32)
}

pub fn set_reading(_: &mut Context, _: Value, args: Args) -> JsResult {
    if let Some(stream) = stream_of(args.get(0)) {
        let is_reading = args.get(1).to_boolean();
        if !stream.is_reading.replace(is_reading) && is_reading && stream.has_input.get() {
            event_loop::revisit(stream.descriptor.0, Readiness::default());
        }
        stream.update_liveness();
    }
    Ok(Value::UNDEFINED)
}

pub fn bytes_written(_: &mut Context, _: Value, args: Args) -> JsResult {
    Ok(Value::integer(stream_of(args.get(0)).map_or(0, |stream| stream.bytes_written.get() as i64)))
}

/// Writes chunks, each followed by its encoding, with one system call. Returns 0 if the system took it all, and 1 if
/// the callback will tell when it has.
pub fn write(cx: &mut Context, descriptor: Value, pieces: &[Value]) -> JsResult {
    let Some(stream) = stream_of(descriptor) else { return Ok(status(Err(Errno::BADF.into()))) };
    if let Some(chunk) = pieces.first().filter(|_| pieces.len() <= 2).and_then(|&chunk| Bytes::of(chunk)) {
        return Ok(status(chunk.read(|chunk| stream.write(chunk))));
    }
    let mut gathered = GATHERED.take();
    for &[chunk, encoding] in pieces.as_chunks().0 {
        bytes::with(cx, chunk, encoding, |chunk| gathered.extend_from_slice(chunk))?;
    }
    let result = stream.write(&gathered);
    if gathered.capacity() <= KEPT_CAPACITY {
        gathered.clear();
        GATHERED.set(gathered);
    }
    Ok(status(result))
}

impl Stream {
    pub fn set_referenced(&self, is_referenced: bool) {
        self.is_referenced.set(is_referenced);
        self.update_liveness();
    }

    /// Ends all activity, before the descriptor is closed.
    pub fn stop(&self) {
        self.is_reading.set(false);
        self.is_connecting.set(false);
        self.unsent.take();
    }

    fn is_sending(&self) -> bool {
        !self.unsent.borrow().0.is_empty()
    }

    fn update_liveness(&self) {
        let is_listening = self.is_referenced.get() && self.is_reading.get();
        event_loop::set_keeps_alive(self.descriptor.0, is_listening || self.is_connecting.get() || self.is_sending());
    }

    fn report(&self, cx: &mut Context, event: Event, result: io::Result<i32>) {
        self.callback.run(cx, &[Value::smi(event as i32), status(result)]);
    }

    fn would_block(&self, wanted: PollFlags) -> bool {
        let mut request = [PollFd::from_borrowed_fd(self.descriptor.borrow(), wanted)];
        self.kind != Kind::Socket && rustix::event::poll(&mut request, Some(&Timespec::default())) == Ok(0)
    }

    fn write(&self, mut bytes: &[u8]) -> io::Result<i32> {
        self.bytes_written.set(self.bytes_written.get() + bytes.len() as u64);
        if !self.is_sending() && !self.is_connecting.get() {
            bytes = &bytes[self.send(bytes)?..];
        }
        if !bytes.is_empty() {
            self.unsent.borrow_mut().0.extend_from_slice(bytes);
            self.update_liveness();
        }
        Ok(self.is_sending().into())
    }

    /// Returns how much the system took.
    fn send(&self, bytes: &[u8]) -> io::Result<usize> {
        // The reader may be a child that prints to the same place, or the descriptor may be standard output itself.
        output::flush();
        let mut sent = 0;
        while sent < bytes.len() {
            let (descriptor, rest) = (self.descriptor.borrow(), &bytes[sent..]);
            let result = match self.kind {
                Kind::Shared { is_socket: false } if self.would_block(PollFlags::OUT) => break,
                // A pipe that is ready takes this much without blocking.
                Kind::Shared { is_socket: false } => {
                    rustix::io::write(descriptor, &rest[..rest.len().min(libc::PIPE_BUF)])
                }
                _ => net::send(descriptor, rest, SendFlags::NOSIGNAL | SendFlags::DONTWAIT),
            };
            match result {
                Ok(count) => sent += count,
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => break,
                Err(error) => return Err(error.into()),
            }
        }
        Ok(sent)
    }

    fn finish_connecting(&self, cx: &mut Context) {
        let result = sockopt::socket_error(self.descriptor.borrow()).flatten();
        if result.is_ok() && net::getpeername(self.descriptor.borrow()).is_err() {
            return;
        }
        self.is_connecting.set(false);
        self.update_liveness();
        self.report(cx, Event::Connected, result.map(|()| 0).map_err(io::Error::from));
    }

    fn send_rest(&self, cx: &mut Context) {
        let (bytes, start) = self.unsent.take();
        match self.send(&bytes[start..]) {
            Ok(sent) if start + sent < bytes.len() => drop(self.unsent.replace((bytes, start + sent))),
            result => {
                drop(bytes);
                self.update_liveness();
                self.report(cx, Event::Drained, result.map(|_| 0));
            }
        }
    }

    fn receive(&self, cx: &mut Context) {
        for _ in 0..READS_PER_TURN {
            if !self.is_reading.get() || !self.has_input.get() {
                return;
            }
            let Some(buffer) = Bytes::of(READ_BUFFER.with(Persistent::get)) else { return };
            // `recv` skips the checks that `read` makes for files.
            let read = |buffer: &mut [u8]| match self.kind {
                Kind::Socket => net::recv(self.descriptor.borrow(), buffer, RecvFlags::empty()).map(|(count, _)| count),
                Kind::Shared { .. } => rustix::io::read(self.descriptor.borrow(), buffer),
            };
            match if self.would_block(PollFlags::IN) { Err(Errno::AGAIN) } else { buffer.with(read) } {
                Err(Errno::INTR) => {}
                Err(Errno::AGAIN) => return self.has_input.set(false),
                Ok(count @ 1..) => {
                    // A socket that did not fill the buffer has no more, which saves a system call for each request.
                    self.has_input.set(count == buffer.length || self.kind != Kind::Socket || self.has_ended.get());
                    self.report(cx, Event::Read, Ok(count as i32));
                }
                result => {
                    self.is_reading.set(false);
                    self.update_liveness();
                    return self.report(cx, Event::Read, result.map(|_| 0).map_err(io::Error::from));
                }
            }
        }
        if self.is_reading.get() {
            event_loop::revisit(self.descriptor.0, Readiness::default());
        }
    }
}

impl Source for Stream {
    fn ready(&self, cx: &mut Context, readiness: Readiness) {
        self.has_input.set(self.has_input.get() || readiness.readable);
        self.has_ended.set(self.has_ended.get() || readiness.ended);
        if readiness.writable && self.is_connecting.get() {
            self.finish_connecting(cx);
        }
        if self.is_connecting.get() {
            return;
        }
        self.receive(cx);
        if readiness.writable && self.is_sending() {
            self.send_rest(cx);
        }
    }
}
