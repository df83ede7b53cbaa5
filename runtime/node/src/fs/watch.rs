//! Changes to files, from one inotify instance for all watchers: a user may have only 128 of those.

use std::cell::Cell;
use std::ffi::OsStr;
use std::mem::MaybeUninit;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::rc::Rc;

use ingot_core::prelude::*;
use rustix::fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags};

use crate::Callback;
use crate::convert::{Descriptor, argument, text};
use crate::error::{Explain, status};
use crate::event_loop::{self, Readiness, Source};

thread_local! {
    static INSTANCE: Cell<Descriptor> = const { Cell::new(Descriptor(-1)) };
}

struct Changes(Callback);

/// `startWatching(callback)`: the callback receives the id of a watch, whether a name came or went, and the name.
pub fn start(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let changes = Rc::new(Changes(Callback::new(cx, args.get(0))));
    let instance = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).during("watch");
    INSTANCE.set(Descriptor(instance.or_else(|error| error.throw(cx))?.into_raw_fd()));
    event_loop::add(cx, INSTANCE.get().0, changes).during("watch").or_else(|error| error.throw(cx))?;
    Ok(Value::UNDEFINED)
}

/// `addWatch(path)`: an id, which is the same for the same file.
pub fn add(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let path = argument::<PathBuf>(cx, args, 0)?;
    let names =
        WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::DELETE_SELF | WatchFlags::MOVE | WatchFlags::MOVE_SELF;
    let id = inotify::add_watch(INSTANCE.get().borrow(), &path, names | WatchFlags::ATTRIB | WatchFlags::MODIFY);
    id.at("watch", &path).or_else(|error| error.throw(cx)).map(Value::smi)
}

pub fn remove(cx: &mut Context, _: Value, args: Args) -> JsResult {
    Ok(status(inotify::remove_watch(INSTANCE.get().borrow(), argument(cx, args, 0)?).map(|()| 0).map_err(Into::into)))
}

pub fn set_referenced(_: &mut Context, _: Value, args: Args) -> JsResult {
    event_loop::set_keeps_alive(INSTANCE.get().0, args.get(0).to_boolean());
    Ok(Value::UNDEFINED)
}

impl Source for Changes {
    fn ready(&self, cx: &mut Context, _: Readiness) {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = Reader::new(INSTANCE.get().borrow(), &mut buffer);
        while let Ok(event) = reader.next() {
            if !event.events().contains(ReadFlags::IGNORED) {
                let is_rename = !event.events().intersects(ReadFlags::ATTRIB | ReadFlags::MODIFY);
                let name =
                    event.file_name().map_or(Value::UNDEFINED, |name| text(cx, OsStr::from_bytes(name.to_bytes())));
                self.0.run(cx, &[event.wd().into(), is_rename.into(), name]);
            }
        }
    }
}
