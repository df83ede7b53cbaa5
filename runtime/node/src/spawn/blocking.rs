//! `spawnSync`: feeds and drains a child's pipes until it ends, without the event loop.

use std::io::{self, ErrorKind, Read};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::{Child, ExitStatus};
use std::time::{Duration, Instant};

use ingot_core::prelude::*;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{SendFlags, send};

use super::{Plan, outcome};
use crate::bytes;
use crate::convert::{argument, property, record};
use crate::error::status;

/// How often a child that has a deadline and no open pipe is looked at.
const WAIT_INTERVAL: Duration = Duration::from_millis(2);

struct Session {
    child: Child,
    /// Each is dropped at its end.
    pipes: Vec<Option<UnixStream>>,
    outputs: Vec<Option<Vec<u8>>>,
    deadline: Option<Instant>,
    max_output: f64,
}

/// `spawnSync(plan)`: the result, or a negated error number if the child did not start.
pub fn spawn(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (plan, options) = (argument::<Plan>(cx, args, 0)?, args.get(0));
    let input = options.get(cx, key!("input"))?;
    let input = if input.is_nullish() { Vec::new() } else { bytes::to_vec(cx, input, Value::UNDEFINED)? };
    let (timeout, max_output) = (property(cx, options, key!("timeout"))?, property(cx, options, key!("maxBuffer"))?);
    let signal = property(cx, options, key!("killSignal"))?;
    let (child, pipes) = match plan.start() {
        Ok(started) => started,
        Err(error) => return Ok(status(Err(error))),
    };
    let outputs = pipes.iter().enumerate().map(|(index, pipe)| (index > 0 && pipe.is_some()).then(Vec::new)).collect();
    let deadline = (timeout > 0).then(|| Instant::now() + Duration::from_millis(timeout));
    let mut session = Session { child, pipes, outputs, deadline, max_output };
    let (ended, problem) = match session.exchange(&input).and_then(|()| session.wait()) {
        Ok(ended) => (Ok(ended), Ok(0)),
        Err(problem) => {
            // The child is not reaped yet, so the id is still its own.
            let _ = crate::process::system::send_signal(session.child.id() as i32, signal);
            session.pipes.clear();
            (session.child.wait(), Err(problem))
        }
    };
    let [code, signal] = ended.map_or([Value::NULL; 2], outcome);
    let output = JsArray::new(cx);
    for contents in session.outputs {
        let contents = contents.map_or(Ok(Value::NULL), |contents| bytes::new_buffer(cx, &contents))?;
        output.push(cx, contents)?;
    }
    Ok(record!(cx, {
        "errno": status(problem), "status": code, "signal": signal,
        "output": output.into(), "pid": session.child.id().into(),
    }))
}

impl Session {
    fn time_left(&self) -> io::Result<Option<Duration>> {
        let left = |deadline: Instant| deadline.checked_duration_since(Instant::now()).ok_or(Errno::TIMEDOUT.into());
        self.deadline.map(left).transpose()
    }

    fn exchange(&mut self, mut input: &[u8]) -> io::Result<()> {
        let mut buffer = vec![0; 64 << 10];
        loop {
            if let Some(slot @ Some(_)) = self.pipes.first_mut() {
                match slot.as_ref().map(|pipe| send(pipe, input, SendFlags::NOSIGNAL)) {
                    Some(Ok(sent)) => input = &input[sent..],
                    Some(Err(Errno::AGAIN | Errno::INTR)) => {}
                    _ => input = &[],
                }
                slot.take_if(|_| input.is_empty()).map(|pipe| pipe.shutdown(Shutdown::Write));
            }
            for (slot, output) in self.pipes.iter_mut().zip(&mut self.outputs) {
                let (Some(pipe), Some(output)) = (slot.as_mut(), output) else { continue };
                match pipe.read(&mut buffer) {
                    Ok(count @ 1..) => output.extend_from_slice(&buffer[..count]),
                    Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                    _ => *slot = None,
                }
            }
            if self.outputs.iter().flatten().map(Vec::len).sum::<usize>() as f64 > self.max_output {
                return Err(Errno::NOBUFS.into());
            }
            let wanted = |index| if index == 0 { PollFlags::OUT } else { PollFlags::IN };
            let open =
                self.pipes.iter().enumerate().filter_map(|(at, pipe)| Some(PollFd::new(pipe.as_ref()?, wanted(at))));
            let mut requests: Vec<_> = open.collect();
            if requests.is_empty() {
                return Ok(());
            }
            match poll(&mut requests, self.time_left()?.and_then(|left| Timespec::try_from(left).ok()).as_ref()) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    fn wait(&mut self) -> io::Result<ExitStatus> {
        loop {
            if let Some(status) = self.child.try_wait()? {
                return Ok(status);
            }
            match self.time_left()? {
                Some(left) => std::thread::sleep(left.min(WAIT_INTERVAL)),
                None => return self.child.wait(),
            }
        }
    }
}
