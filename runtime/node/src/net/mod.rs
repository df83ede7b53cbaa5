//! `ingot:net`: sockets and pipes, named by their descriptors.
//!
//! A function that can fail returns a negated error number, because Node words these errors by what was asked.

pub mod address;
mod listener;
mod stream;

use std::io;
use std::net::SocketAddr;
use std::os::fd::{IntoRawFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use ingot_core::prelude::*;
use rustix::io::Errno;
use rustix::net::{self, AddressFamily, SocketAddrAny, SocketAddrUnix, SocketFlags, SocketType, sockopt};

use crate::convert::{Descriptor, argument};
use crate::error::status;
use crate::{Callback, event_loop};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::method("connect", 4, connect),
    Builtin::method("listen", 5, listen),
    Builtin::method("accept", 2, listener::start),
    Builtin::method("setReadBuffer", 1, stream::set_read_buffer),
    Builtin::method("watch", 3, stream::start),
    Builtin::method("setReading", 2, stream::set_reading),
    Builtin::method("write", 5, |cx, _, args| stream::write(cx, args.get(0), args.from(1))),
    Builtin::method("writeAll", 2, |cx, _, args| {
        let pieces = args.get(1).to_object(cx)?.list_from_array_like(cx)?;
        stream::write(cx, args.get(0), &pieces)
    }),
    Builtin::method("bytesWritten", 1, stream::bytes_written),
    Builtin::method("setReferenced", 2, |cx, _, args| {
        let (descriptor, is_referenced) = (argument(cx, args, 0)?, argument(cx, args, 1)?);
        match event_loop::find::<stream::Stream>(descriptor) {
            Some(stream) => stream.set_referenced(is_referenced),
            None => event_loop::set_keeps_alive(descriptor, is_referenced),
        }
        Ok(Value::UNDEFINED)
    }),
    Builtin::method("shutdown", 1, |cx, _, args| {
        on_socket(cx, args, |socket| net::shutdown(socket, net::Shutdown::Write))
    }),
    Builtin::method("setNoDelay", 2, |cx, _, args| {
        on_socket(cx, args, |socket| sockopt::set_tcp_nodelay(socket, args.get(1).to_boolean()))
    }),
    Builtin::method("setKeepAlive", 3, |cx, _, args| {
        let seconds = argument::<u64>(cx, args, 2)?;
        on_socket(cx, args, |socket| {
            sockopt::set_socket_keepalive(socket, args.get(1).to_boolean())?;
            if seconds == 0 { Ok(()) } else { sockopt::set_tcp_keepidle(socket, Duration::from_secs(seconds)) }
        })
    }),
    Builtin::method("resetOnClose", 1, |cx, _, args| {
        on_socket(cx, args, |socket| sockopt::set_socket_linger(socket, Some(Duration::ZERO)))
    }),
    Builtin::method("close", 2, close),
    Builtin::method("addressOf", 2, address_of),
    Builtin::method("parseAddress", 1, address::parse_address),
    Builtin::method("lookup", 4, address::lookup),
    Builtin::method("lookupService", 3, address::lookup_service),
    Builtin::method("removeSocketFile", 1, |cx, _, args| {
        Ok(status(std::fs::remove_file(argument::<PathBuf>(cx, args, 0)?).map(|()| 0)))
    }),
    Builtin::method("now", 0, |cx, _, _| Ok((cx.process.started.elapsed().as_secs_f64() * 1000.0).into())),
]);

fn on_socket(cx: &mut Context, args: Args, act: impl FnOnce(std::os::fd::BorrowedFd) -> Result<(), Errno>) -> JsResult {
    Ok(status(act(argument::<Descriptor>(cx, args, 0)?.borrow()).map(|()| 0).map_err(io::Error::from)))
}

/// The first two arguments: an address and a port, or the path of a Unix socket and `undefined`.
fn endpoint(cx: &mut Context, args: Args) -> JsResult<io::Result<SocketAddrAny>> {
    if !args.get(1).is_undefined() {
        return Ok(address::from_arguments(cx, args, 0)?.map(SocketAddrAny::from));
    }
    let path = argument::<String>(cx, args, 0)?;
    let address = match path.strip_prefix('\0') {
        Some(name) => SocketAddrUnix::new_abstract_name(name.as_bytes()),
        None => SocketAddrUnix::new(path),
    };
    Ok(address.map(SocketAddrAny::from).map_err(|_| io::ErrorKind::InvalidInput.into()))
}

fn new_socket(address: &SocketAddrAny) -> io::Result<OwnedFd> {
    Ok(net::socket_with(
        address.address_family(),
        SocketType::STREAM,
        SocketFlags::NONBLOCK | SocketFlags::CLOEXEC,
        None,
    )?)
}

/// `connect(address, port, localAddress, localPort)`: a socket that may still be connecting.
fn connect(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let remote = endpoint(cx, args)?;
    let local = args.get(2).defined().map(|_| address::from_arguments(cx, args, 2)).transpose()?;
    Ok(status(remote.and_then(|remote| {
        let socket = new_socket(&remote)?;
        if let Some(local) = local {
            sockopt::set_socket_reuseaddr(&socket, true)?;
            net::bind(&socket, &local?)?;
        }
        match net::connect(&socket, &remote) {
            Ok(()) | Err(Errno::INPROGRESS) => Ok(socket.into_raw_fd()),
            Err(error) => Err(error.into()),
        }
    })))
}

/// `listen(address, port, backlog, ipv6Only, reusePort)`.
fn listen(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (address, backlog) = (endpoint(cx, args)?, argument(cx, args, 2)?);
    Ok(status(address.and_then(|address| {
        let socket = new_socket(&address)?;
        sockopt::set_socket_reuseaddr(&socket, true)?;
        if address.address_family() == AddressFamily::INET6 {
            sockopt::set_ipv6_v6only(&socket, args.get(3).to_boolean())?;
        }
        if args.get(4).to_boolean() {
            sockopt::set_socket_reuseport(&socket, true)?;
        }
        // libuv reports a missing folder in this way, for the sake of Windows.
        net::bind(&socket, &address).map_err(|error| if error == Errno::NOENT { Errno::ACCESS } else { error })?;
        net::listen(&socket, backlog)?;
        Ok(socket.into_raw_fd())
    })))
}

/// `close(descriptor, callback)`. The standard descriptors stay open, so that no file takes their numbers.
fn close(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let descriptor = argument::<Descriptor>(cx, args, 0)?;
    event_loop::find::<stream::Stream>(descriptor.0).inspect(|stream| stream.stop());
    event_loop::remove(descriptor.0);
    if args.get(1).is_callable() {
        event_loop::after_close(Callback::new(cx, args.get(1)));
    }
    Ok(status(if descriptor.0 > libc::STDERR_FILENO { descriptor.close().map(|()| 0) } else { Ok(0) }))
}

/// `addressOf(descriptor, ofPeer)`, or `undefined` if that is no IP address.
fn address_of(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let socket = argument::<Descriptor>(cx, args, 0)?.borrow();
    let found =
        if args.get(1).to_boolean() { net::getpeername(socket).ok().flatten() } else { net::getsockname(socket).ok() };
    let found = found.and_then(|address| SocketAddr::try_from(address).ok());
    Ok(found.map_or(Value::UNDEFINED, |found| address::to_value(cx, found)))
}
