//! `ingot:spawn`: child processes. The arguments go to `execvp` as they are, and no shell sees them.

mod blocking;

use std::cell::RefCell;
use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use ingot_core::output;
use ingot_core::prelude::*;
use rustix::io::fcntl_dupfd_cloexec;

use crate::convert::{Descriptor, FromValue, argument, array, property, record};
use crate::error::{check, status};
use crate::event_loop::Hold;
use crate::{Callback, signals};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::method("spawn", 2, spawn),
    Builtin::method("spawnSync", 1, blocking::spawn),
    Builtin::method("kill", 2, |cx, _, args| {
        Ok(status(crate::process::system::send_signal(argument(cx, args, 0)?, argument(cx, args, 1)?).map(|()| 0)))
    }),
    Builtin::method("setReferenced", 2, |cx, _, args| {
        let pid = argument::<u32>(cx, args, 0)?;
        RUNNING.with_borrow_mut(|running| {
            if let Some(entry) = running.iter_mut().find(|entry| entry.child.id() == pid) {
                entry.hold = args.get(1).to_boolean().then(Hold::take);
            }
        });
        Ok(Value::UNDEFINED)
    }),
    Builtin::object("signals", &crate::constants::SIGNALS),
]);

/// In a plan's `stdio`, beside the numbers of descriptors to share.
const PIPE: i32 = -1;
const IGNORE: i32 = -2;

struct Plan {
    command: Command,
    stdio: Vec<i32>,
}

impl FromValue for Plan {
    fn from_value(cx: &mut Context, plan: Value) -> JsResult<Self> {
        let mut command = Command::new(property::<OsString>(cx, plan, key!("file"))?);
        if let Some((name, arguments)) = property::<Vec<OsString>>(cx, plan, key!("args"))?.split_first() {
            command.arg0(name).args(arguments);
        }
        let variables = property::<Vec<OsString>>(cx, plan, key!("env"))?;
        command.env_clear().envs(variables.as_chunks().0.iter().map(|[name, value]| (name, value)));
        property::<Option<PathBuf>>(cx, plan, key!("cwd"))?.map(|directory| command.current_dir(directory));
        property::<Option<u32>>(cx, plan, key!("uid"))?.map(|user| command.uid(user));
        property::<Option<u32>>(cx, plan, key!("gid"))?.map(|group| command.gid(group));
        if property(cx, plan, key!("detached"))? {
            // SAFETY: `setsid` is safe between `fork` and `exec`.
            unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        }
        Ok(Self { command, stdio: property(cx, plan, key!("stdio"))? })
    }
}

impl Plan {
    /// Returns the child, and this process's end of each pipe. Those are sockets, as in Node, and do not block.
    fn start(self) -> io::Result<(Child, Vec<Option<UnixStream>>)> {
        let Self { mut command, stdio } = self;
        let (mut pipes, mut extra) = (Vec::new(), Vec::new());
        for (target, &source) in (0..).zip(&stdio) {
            let (ours, theirs): (_, OwnedFd) = match source {
                PIPE => {
                    let (ours, theirs) = UnixStream::pair()?;
                    ours.set_nonblocking(true)?;
                    (Some(ours), theirs.into())
                }
                IGNORE if target > 2 => {
                    pipes.push(None);
                    continue;
                }
                IGNORE => (None, File::options().read(true).write(true).open("/dev/null")?.into()),
                shared => (None, Descriptor(shared).borrow().try_clone_to_owned()?),
            };
            pipes.push(ours);
            match target {
                0 => drop(command.stdin(theirs)),
                1 => drop(command.stdout(theirs)),
                2 => drop(command.stderr(theirs)),
                // Above all targets, so that no move overwrites the source of another.
                _ => extra.push((fcntl_dupfd_cloexec(theirs, stdio.len() as i32)?, target)),
            }
        }
        if !extra.is_empty() {
            // SAFETY: `dup2` is safe between `fork` and `exec`.
            unsafe {
                command
                    .pre_exec(move || extra.iter().try_for_each(|(from, to)| check(libc::dup2(from.as_raw_fd(), *to))))
            };
        }
        output::flush();
        Ok((command.spawn()?, pipes))
    }
}

/// The exit code and the number of the signal. One of them is `null`.
fn outcome(status: ExitStatus) -> [Value; 2] {
    [status.code(), status.signal()].map(|number| number.map_or(Value::NULL, Value::smi))
}

struct Running {
    child: Child,
    on_exit: Callback,
    hold: Option<Hold>,
}

thread_local! {
    static RUNNING: RefCell<Vec<Running>> = const { RefCell::new(Vec::new()) };
}

/// `spawn(plan, onExit)`: the process id and the descriptor of each pipe, or a negated error number.
fn spawn(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let plan = argument::<Plan>(cx, args, 0)?;
    let (child, pipes) = match signals::on_child_exit(cx, reap).and_then(|()| plan.start()) {
        Ok(started) => started,
        Err(error) => return Ok(status(Err(error))),
    };
    let pipes = array(cx, pipes, |_, pipe| pipe.map_or(Value::UNDEFINED, |pipe| pipe.into_raw_fd().into()));
    let result = record!(cx, { "pid": child.id().into(), "pipes": pipes });
    let entry = Running { child, on_exit: Callback::new(cx, args.get(1)), hold: Some(Hold::take()) };
    RUNNING.with_borrow_mut(|running| running.push(entry));
    Ok(result)
}

/// Takes one child at a time, so that the id of another is not freed while the program may still signal it.
fn reap(cx: &mut Context) {
    let take_ended = |running: &mut Vec<Running>| {
        let ended = |(index, entry): (usize, &mut Running)| Some((index, entry.child.try_wait().ok()??));
        let (index, status) = running.iter_mut().enumerate().find_map(ended)?;
        Some((running.remove(index).on_exit, status))
    };
    while let Some((on_exit, status)) = RUNNING.with_borrow_mut(take_ended) {
        on_exit.run(cx, &outcome(status));
    }
}
