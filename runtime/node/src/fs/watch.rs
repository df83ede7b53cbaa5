//! The natives of `fs.watch`. All watchers share one queue of changes.

use std::cell::Cell;
use std::os::fd::IntoRawFd;
use std::path::PathBuf;
use std::rc::Rc;

use ingot_core::prelude::*;
use ingot_system::watch;

use crate::Callback;
use crate::convert::{Descriptor, argument, text};
use crate::error::{Explain, status};
use crate::event_loop::{self, Readiness, Source};

thread_local! {
    static QUEUE: Cell<Descriptor> = const { Cell::new(Descriptor(-1)) };
}

struct Changes(Callback);

/// `startWatching(callback)`: the callback receives the id of a watch, whether a name came or went, and the name.
pub fn start(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let changes = Rc::new(Changes(Callback::new(cx, args.get(0))));
    let queue = watch::open().during("watch");
    QUEUE.set(Descriptor(queue.or_else(|error| error.throw(cx))?.into_raw_fd()));
    event_loop::add(cx, QUEUE.get().0, changes).during("watch").or_else(|error| error.throw(cx))?;
    Ok(Value::UNDEFINED)
}

/// `addWatch(path)`: an id, which is the same for the same file.
pub fn add(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let path = argument::<PathBuf>(cx, args, 0)?;
    let id = watch::add(QUEUE.get().borrow(), &path);
    id.at("watch", &path).or_else(|error| error.throw(cx)).map(Value::smi)
}

pub fn remove(cx: &mut Context, _: Value, args: Args) -> JsResult {
    Ok(status(watch::remove(QUEUE.get().borrow(), argument(cx, args, 0)?).map(|()| 0)))
}

pub fn set_referenced(_: &mut Context, _: Value, args: Args) -> JsResult {
    event_loop::set_keeps_alive(QUEUE.get().0, args.get(0).to_boolean());
    Ok(Value::UNDEFINED)
}

impl Source for Changes {
    fn ready(&self, cx: &mut Context, _: Readiness) {
        watch::drain(QUEUE.get().borrow(), |change| {
            let name = change.name.map_or(Value::UNDEFINED, |name| text(cx, name));
            self.0.run(cx, &[change.id.into(), change.is_rename.into(), name]);
        });
    }
}
