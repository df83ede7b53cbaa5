//! Socket addresses, and looking names up.

use std::ffi::{CStr, CString};
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV6};

use ingot_core::prelude::*;

use crate::convert::{argument, array, record, text};
use crate::pool;

/// An address in the notation of `net.isIP`. Its zone is resolved only if `port` is given.
pub fn parse(address: &str, port: Option<u16>) -> Option<SocketAddr> {
    let Some((address, zone)) = address.split_once('%') else {
        return Some(SocketAddr::new(address.parse().ok()?, port.unwrap_or(0)));
    };
    let is_name = !zone.is_empty() && zone.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-.:".contains(&byte));
    let name = CString::new(zone).ok().filter(|_| is_name)?;
    // SAFETY: the name is a C string.
    let index = |_| zone.parse().unwrap_or_else(|_| unsafe { libc::if_nametoindex(name.as_ptr()) });
    Some(SocketAddrV6::new(address.parse().ok()?, port.unwrap_or(0), 0, port.map_or(0, index)).into())
}

/// `parseAddress(text)`: the 4 or 16 bytes of an address and its usual spelling, or `undefined`.
pub fn parse_address(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(address) = parse(&argument::<String>(cx, args, 0)?, None) else { return Ok(Value::UNDEFINED) };
    let bytes = match address.ip() {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    };
    Ok(record!(cx, {
        "bytes": array(cx, bytes, |_, byte| Value::smi(byte.into())),
        "text": text(cx, address.ip().to_string()),
    }))
}

pub fn family(address: SocketAddr) -> Value {
    if address.is_ipv4() { string!("IPv4") } else { string!("IPv6") }.into()
}

/// What `socket.address()` returns.
pub fn to_value(cx: &mut Context, address: SocketAddr) -> Value {
    record!(cx, {
        "address": text(cx, address.ip().to_string()),
        "family": family(address),
        "port": Value::smi(address.port().into()),
    })
}

/// # Safety
/// `address` is null, or points at a whole address of the family that it names.
pub unsafe fn from_raw(address: *const libc::sockaddr) -> Option<SocketAddr> {
    // SAFETY: the caller vouches for the pointer.
    unsafe {
        match i32::from(address.as_ref()?.sa_family) {
            libc::AF_INET => {
                let address = address.cast::<libc::sockaddr_in>().read_unaligned();
                Some((Ipv4Addr::from(address.sin_addr.s_addr.to_ne_bytes()), u16::from_be(address.sin_port)).into())
            }
            libc::AF_INET6 => {
                let address = address.cast::<libc::sockaddr_in6>().read_unaligned();
                let (ip, port) = (Ipv6Addr::from(address.sin6_addr.s6_addr), u16::from_be(address.sin6_port));
                Some(SocketAddrV6::new(ip, port, 0, address.sin6_scope_id).into())
            }
            _ => None,
        }
    }
}

/// Node's code and number for a failure of `getaddrinfo` or `getnameinfo`.
fn throw_failure(cx: &mut Context, status: i32) -> JsResult {
    let (code, errno) = match status {
        libc::EAI_NONAME => ("ENOTFOUND", -3008),
        libc::EAI_NODATA => ("ENOTFOUND", -3007),
        libc::EAI_AGAIN => ("EAI_AGAIN", -3001),
        libc::EAI_BADFLAGS => ("EAI_BADFLAGS", -3002),
        libc::EAI_FAMILY => ("EAI_FAMILY", -3005),
        libc::EAI_MEMORY => ("EAI_MEMORY", -3006),
        _ => ("EAI_FAIL", -3004),
    };
    let failure = record!(cx, { "errno": Value::smi(errno), "code": text(cx, code) });
    cx.throw(failure)
}

/// `lookup(done, hostname, family, hints)`: the addresses as text, in the order of the system's resolver.
pub fn lookup(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (name, hints) = (argument::<String>(cx, args, 1)?, argument(cx, args, 3)?);
    let family = match argument(cx, args, 2)? {
        4 => libc::AF_INET,
        6 => libc::AF_INET6,
        _ => libc::AF_UNSPEC,
    };
    let work = move || resolve(&CString::new(name).map_err(|_| libc::EAI_NONAME)?, family, hints);
    pool::submit(cx, args.get(0), work, |cx, result| match result {
        Ok(addresses) => Ok(array(cx, addresses, |cx, address: IpAddr| text(cx, address.to_string()))),
        Err(status) => throw_failure(cx, status),
    })
}

fn resolve(name: &CStr, family: i32, flags: i32) -> Result<Vec<IpAddr>, i32> {
    // SAFETY: zeroes are valid hints. The list is read as the system made it, and freed after its last use.
    unsafe {
        let hints =
            libc::addrinfo { ai_family: family, ai_socktype: libc::SOCK_STREAM, ai_flags: flags, ..std::mem::zeroed() };
        let mut first = std::ptr::null_mut();
        match libc::getaddrinfo(name.as_ptr(), std::ptr::null(), &hints, &mut first) {
            0 => {}
            status => return Err(status),
        }
        let entries = std::iter::successors(first.as_ref(), |entry| entry.ai_next.as_ref());
        let addresses = entries.filter_map(|entry| Some(from_raw(entry.ai_addr)?.ip())).collect();
        libc::freeaddrinfo(first);
        Ok(addresses)
    }
}

/// `lookupService(done, address, port)`: the names of the host and of the service.
pub fn lookup_service(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let address = from_arguments(cx, args, 1)?;
    let work = move || {
        let address = rustix::net::SocketAddrAny::from(address.map_err(|_| libc::EAI_NONAME)?);
        let mut names = [[0; 1025]; 2];
        let [host, service] = names.each_mut().map(|name| name.as_mut_ptr());
        // SAFETY: the address and both buffers are as long as is said, and success leaves a C string in each.
        unsafe {
            let length = address.addr_len();
            match libc::getnameinfo(address.as_ptr().cast(), length, host, 1025, service, 1025, libc::NI_NAMEREQD) {
                0 => Ok([host, service].map(|name| CStr::from_ptr(name).to_string_lossy().into_owned())),
                status => Err(status),
            }
        }
    };
    pool::submit(cx, args.get(0), work, |cx, result| match result {
        Ok(names) => Ok(array(cx, names, text)),
        Err(status) => throw_failure(cx, status),
    })
}

/// The address whose text is the argument at `index`, and whose port is the next.
pub fn from_arguments(cx: &mut Context, args: Args, index: usize) -> JsResult<io::Result<SocketAddr>> {
    let (address, port) = (argument::<String>(cx, args, index)?, argument::<u32>(cx, args, index + 1)?);
    Ok(parse(&address, Some(port as u16)).ok_or(io::ErrorKind::InvalidInput.into()))
}
