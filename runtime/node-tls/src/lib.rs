//! `ingot:tls`: TLS on rustls, from bytes to bytes. It does no input or output of its own.
//!
//! A handshake proves that the peer holds the key of its certificate. Whether that certificate deserves trust is asked
//! afterwards, with `verify`, and the library sends and delivers no data before it has the answer.

mod credentials;
mod failure;
mod session;

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use ingot_core::error::ERROR_PROTOTYPE;
use ingot_core::foreign::Foreign;
use ingot_core::intrinsics::{MODULES, OBJECT_PROTOTYPE};
use ingot_core::prelude::*;
use ingot_node::bytes::{self, new_buffer};
use ingot_node::convert::{argument, property, record, text};

use self::credentials::Credentials;
use self::failure::Failure;
use self::session::Session;

#[unsafe(export_name = "ingot_part_tls")]
static PART: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:tls", &MODULE)])] };

static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::method("createCredentials", 1, create_credentials),
    Builtin::method("bundledRoots", 0, |cx, _, _| buffers(cx, webpki_root_certs::TLS_SERVER_ROOT_CERTS)),
    Builtin::method("cipherNames", 0, |cx, _, _| {
        let suites = rustls::crypto::ring::DEFAULT_CIPHER_SUITES;
        Ok(ingot_node::convert::array(cx, suites, |cx, suite| text(cx, suite.suite().as_str().unwrap_or(""))))
    }),
    Builtin::method("connect", 3, |cx, _, args| {
        let credentials = unwrap::<Credentials>(cx, args.get(0))?;
        let name = argument::<Option<String>>(cx, args, 1)?;
        let session = Session::client(&credentials, name, protocols(cx, args.get(2))?);
        session.or_else(|failure| throw(cx, failure)).map(|session| wrap(cx, RefCell::new(session)))
    }),
    Builtin::method("listen", 0, |cx, _, _| Ok(wrap(cx, RefCell::new(Session::server())))),
    Builtin::method("accept", 4, |cx, _, args| {
        let (credentials, protocols) = (unwrap::<Credentials>(cx, args.get(1))?, protocols(cx, args.get(2))?);
        let result = session(cx, args)?.borrow_mut().accept(&credentials, protocols, args.get(3).to_boolean());
        result.or_else(|failure| throw(cx, failure)).map(|()| Value::UNDEFINED)
    }),
    Builtin::method("decrypt", 2, |cx, _, args| {
        let session = session(cx, args)?;
        let result = bytes::with(cx, args.get(1), Value::UNDEFINED, |input| session.borrow_mut().decrypt(input))?;
        result.or_else(|failure| throw(cx, failure)).and_then(|plain| new_buffer(cx, &plain))
    }),
    Builtin::method("encrypt", 3, |cx, _, args| {
        let (pieces, mut plain) = (args.get(1).to_object(cx)?.list_from_array_like(cx)?, Vec::new());
        for &[chunk, encoding] in pieces.as_chunks().0 {
            bytes::with(cx, chunk, encoding, |chunk| plain.extend_from_slice(chunk))?;
        }
        let output = session(cx, args)?.borrow_mut().encrypt(&plain, args.get(2).to_boolean());
        new_buffer(cx, &output)
    }),
    Builtin::method("stageOf", 1, |cx, _, args| Ok(Value::smi(session(cx, args)?.borrow().stage() as i32))),
    Builtin::method("describeSession", 1, describe_session),
    Builtin::method("verify", 2, |cx, _, args| {
        let (session, credentials) = (session(cx, args)?, unwrap::<Credentials>(cx, args.get(1))?);
        let session = session.borrow();
        Ok(text(cx, credentials.judge(session.peer_certificates(), session.is_client())))
    }),
    Builtin::method("exportKeyingMaterial", 4, |cx, _, args| {
        let (length, label) = (argument(cx, args, 1)?, argument::<String>(cx, args, 2)?);
        let context = args.get(3).defined().map(|context| bytes::to_vec(cx, context, Value::UNDEFINED)).transpose()?;
        let result = session(cx, args)?.borrow().export(length, label.as_bytes(), context.as_deref());
        result.or_else(|failure| throw(cx, failure)).and_then(|material| new_buffer(cx, &material))
    }),
    Builtin::method("fingerprints", 1, |cx, _, args| {
        let algorithms = [&ring::digest::SHA1_FOR_LEGACY_USE_ONLY, &ring::digest::SHA256, &ring::digest::SHA512];
        let digest = |der: &[u8]| algorithms.map(|algorithm| ring::digest::digest(algorithm, der));
        let digests = bytes::with(cx, args.get(0), Value::UNDEFINED, digest)?;
        buffers(cx, &digests)
    }),
]);

object_class! {
    struct Handle { data: Gc<Foreign> } as Class::new("TLSHandle");
}

fn wrap(cx: &mut Context, data: impl Any) -> Value {
    let (data, prototype) = (Foreign::new(cx, data), OBJECT_PROTOTYPE.get(cx));
    Handle::create(cx, prototype, data).into()
}

fn unwrap<T: Any>(cx: &mut Context, handle: Value) -> JsResult<Rc<T>> {
    Ok(handle.receiver::<Handle>(cx, "tls")?.data().share())
}

fn session(cx: &mut Context, args: Args) -> JsResult<Rc<RefCell<Session>>> {
    unwrap(cx, args.get(0))
}

fn throw<T>(cx: &mut Context, failure: Failure) -> JsResult<T> {
    cx.coded_error(&ERROR_PROTOTYPE, failure.code, failure.message)
}

fn buffers(cx: &mut Context, items: &[impl AsRef<[u8]>]) -> JsResult {
    let values = items.iter().map(|item| new_buffer(cx, item.as_ref())).collect::<JsResult<List>>()?;
    Ok(JsArray::from_values(cx, &values).into())
}

fn protocols(cx: &mut Context, names: Value) -> JsResult<Vec<Vec<u8>>> {
    names
        .to_object(cx)?
        .list_from_array_like(cx)?
        .iter()
        .map(|&name| bytes::to_vec(cx, name, Value::UNDEFINED))
        .collect()
}

fn create_credentials(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let given = args.get(0);
    let [authorities, chain, key] =
        [key!("ca"), key!("cert"), key!("key")].map(|name| property::<String>(cx, given, name));
    let versions = [property(cx, given, key!("allowsTls12"))?, property(cx, given, key!("allowsTls13"))?];
    let credentials =
        Credentials::new(&authorities?, property(cx, given, key!("usesBundledRoots"))?, &chain?, &key?, versions);
    credentials.or_else(|failure| throw(cx, failure)).map(|credentials| wrap(cx, credentials))
}

fn describe_session(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let session = session(cx, args)?;
    let session = session.borrow();
    let [servername, protocol, cipher, alpn] =
        session.facts().map(|fact| fact.map_or(Value::UNDEFINED, |fact| text(cx, &*fact)));
    Ok(record!(cx, {
        "servername": servername, "protocol": protocol, "cipher": cipher, "alpn": alpn,
        "certificates": buffers(cx, session.peer_certificates())?,
    }))
}
