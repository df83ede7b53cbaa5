//! Listening sockets.

use std::cell::RefCell;
use std::fs::File;
use std::os::fd::IntoRawFd;
use std::rc::Rc;

use ingot_core::prelude::*;
use rustix::io::Errno;
use rustix::net::{SocketFlags, accept_with};

use crate::Callback;
use crate::convert::{Descriptor, argument};
use crate::error::status;
use crate::event_loop::{self, Readiness, Source};

/// After so many connections, other sources have their turn.
const ACCEPTS_PER_TURN: usize = 64;

struct Listener {
    socket: Descriptor,
    callback: Callback,
    /// Given up when the process runs out of descriptors, so that waiting peers can be turned away and do not hang.
    spare: RefCell<Option<File>>,
}

/// `accept(descriptor, callback)`: the callback receives the descriptor of each connection, or an error.
pub fn start(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (socket, callback) = (argument::<Descriptor>(cx, args, 0)?, Callback::new(cx, args.get(1)));
    let listener = Listener { socket, callback, spare: RefCell::new(File::open("/dev/null").ok()) };
    let result = event_loop::add(cx, socket.0, Rc::new(listener));
    event_loop::set_keeps_alive(socket.0, true);
    Ok(status(result.map(|_| 0)))
}

impl Listener {
    fn is_open(&self) -> bool {
        event_loop::find::<Self>(self.socket.0).is_some_and(|current| std::ptr::eq(&*current, self))
    }

    fn turn_peers_away(&self) {
        self.spare.take();
        while accept_with(self.socket.borrow(), SocketFlags::CLOEXEC).is_ok() {}
        self.spare.replace(File::open("/dev/null").ok());
    }
}

impl Source for Listener {
    fn ready(&self, cx: &mut Context, readiness: Readiness) {
        for _ in 0..ACCEPTS_PER_TURN {
            match accept_with(self.socket.borrow(), SocketFlags::NONBLOCK | SocketFlags::CLOEXEC) {
                Ok(connection) => self.callback.run(cx, &[connection.into_raw_fd().into()]),
                Err(Errno::AGAIN) => return,
                Err(Errno::INTR | Errno::CONNABORTED) => {}
                Err(Errno::MFILE | Errno::NFILE) => return self.turn_peers_away(),
                Err(error) => return self.callback.run(cx, &[status(Err(error.into()))]),
            }
            if !self.is_open() {
                return;
            }
        }
        event_loop::revisit(self.socket.0, readiness);
    }
}
