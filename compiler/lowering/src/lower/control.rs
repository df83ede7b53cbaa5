//! Leaving statements: `break`, `continue` and `return`, and what they must do on the way.

use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{BlockId, Operand, Reg, RuntimeOp, Terminator, Test};
use swc_atoms::Atom;

use super::Lowerer;
use crate::builder::{boolean, number};
use crate::hidden;

/// A statement that the code being lowered is inside of.
pub(super) enum Control<'a> {
    Breakable {
        labels: Vec<&'a Atom>,
        target: BlockId,
        takes_plain_break: bool,
    },
    Continuable {
        labels: Vec<&'a Atom>,
        target: BlockId,
    },
    /// `handler` is the one around the loop or pattern.
    Iteration {
        iteration: Iteration,
        handler: Option<BlockId>,
    },
    Finally(Finally<'a>),
}

#[derive(Clone, Copy)]
pub(super) enum Iteration {
    Sync { source: Reg, state: Reg },
    Async { iterator: Reg },
}

/// A finalizer is lowered once. Each way into it sets a number, by which its end goes on.
pub(super) struct Finally<'a> {
    entry: BlockId,
    pending: Pending,
    exits: Vec<Exit<'a>>,
}

/// The completion that a finalizer has interrupted.
#[derive(Clone, Copy)]
pub(super) struct Pending {
    /// [`Pending::NORMAL`], [`Pending::THROW`], or the number of an exit.
    pub how: Reg,
    /// What is thrown or returned.
    pub value: Reg,
}

impl Pending {
    const NORMAL: u32 = 0;
    pub const THROW: u32 = 1;
    const FIRST_EXIT: u32 = 2;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exit<'a> {
    Break(Option<&'a Atom>),
    Continue(Option<&'a Atom>),
    Return(Operand),
}

impl<'a> Lowerer<'a> {
    pub fn under(&mut self, control: Control<'a>, lower: impl FnOnce(&mut Self)) -> Control<'a> {
        self.function.controls.push(control);
        lower(self);
        self.function.controls.pop().expect("controls are balanced")
    }

    /// Runs `lower` with its exceptions going to the block that this returns.
    pub fn guarded(&mut self, lower: impl FnOnce(&mut Self)) -> BlockId {
        let (outer, handler) = (self.code.handler(), self.code.block());
        self.code.set_handler(Some(handler));
        lower(self);
        self.code.set_handler(outer);
        handler
    }

    /// Runs `body`, and then `recover` with the exception in `error` if it throws.
    pub fn try_catch(&mut self, body: impl FnOnce(&mut Self), recover: impl FnOnce(&mut Self, Reg)) {
        let (handler, end) = (self.guarded(body), self.code.block());
        self.code.jump(end);
        self.with_temporaries(|this| {
            let error = this.code.temporary();
            this.code.catch(handler, error);
            recover(this, error);
        });
        self.code.enter(end);
    }

    /// Runs `body`, and closes the iteration if that throws or jumps out.
    pub fn closing_on_exit(&mut self, iteration: Iteration, body: impl FnOnce(&mut Self)) {
        let control = Control::Iteration { iteration, handler: self.code.handler() };
        self.try_catch(
            |this| _ = this.under(control, body),
            |this, error| {
                this.close(iteration, true);
                this.code.terminate(Terminator::Throw(error.into()));
            },
        );
    }

    fn close(&mut self, iteration: Iteration, quietly: bool) {
        match iteration {
            Iteration::Sync { source, state } => {
                self.code.perform(RuntimeOp::IterateClose, [source.into(), state.into(), boolean(quietly)]);
            }
            Iteration::Async { iterator } if quietly => {
                self.try_catch(|this| this.close_iterator(iterator, true), |_, _| {});
            }
            Iteration::Async { iterator } => self.close_iterator(iterator, true),
        }
    }

    pub fn try_finally(&mut self, body: impl FnOnce(&mut Self), finalizer: impl FnOnce(&mut Self, Pending)) {
        let mark = self.code.mark();
        let (entry, pending) =
            (self.code.block(), Pending { how: self.code.temporary(), value: self.code.hold(Operand::UNDEFINED) });
        let mut exits = vec![];
        let handler = self.guarded(|this| {
            if let Control::Finally(finally) =
                this.under(Control::Finally(Finally { entry, pending, exits: vec![] }), body)
            {
                exits = finally.exits;
            }
        });
        self.code.copy(pending.how, number(Pending::NORMAL));
        self.code.jump(entry);
        self.code.catch(handler, pending.value);
        self.code.copy(pending.how, number(Pending::THROW));
        self.code.enter(entry);
        finalizer(self, pending);
        self.unless_normal(pending, exits);
        self.code.release(mark);
    }

    /// Goes on with the completion that a finalizer interrupted.
    fn unless_normal(&mut self, pending: Pending, exits: Vec<Exit<'a>>) {
        self.when(Test::Truthy, pending.how, |this| {
            for (exit, how) in exits.into_iter().zip(Pending::FIRST_EXIT..) {
                let next = this.code.block();
                this.code.jump_unless_equal(pending.how, number(how), next);
                this.exit(exit);
                this.code.enter(next);
            }
            this.code.terminate(Terminator::Throw(pending.value.into()));
        });
    }

    pub fn exit(&mut self, exit: Exit<'a>) {
        let handler = self.code.handler();
        if !(0..self.function.controls.len()).rev().any(|index| self.pass(index, exit)) {
            let Exit::Return(value) = exit else { unreachable!("a jump has a target") };
            self.finish_return(value);
        }
        self.code.set_handler(handler);
    }

    /// Takes an exit through one control. Returns whether it ends there.
    fn pass(&mut self, index: usize, exit: Exit<'a>) -> bool {
        match (&mut self.function.controls[index], exit) {
            (Control::Breakable { target, takes_plain_break: true, .. }, Exit::Break(None))
            | (Control::Continuable { target, .. }, Exit::Continue(None)) => self.code.jump(*target),
            (Control::Breakable { labels, target, .. }, Exit::Break(Some(label)))
            | (Control::Continuable { labels, target }, Exit::Continue(Some(label)))
                if labels.contains(&label) =>
            {
                self.code.jump(*target);
            }
            (Control::Breakable { .. } | Control::Continuable { .. }, _) => return false,
            (&mut Control::Iteration { iteration, handler }, _) => {
                self.code.set_handler(handler);
                self.close(iteration, false);
                return false;
            }
            (Control::Finally(Finally { entry, pending, exits }), _) => {
                let exit = match exit {
                    Exit::Return(value) => Exit::Return(self.code.copy(pending.value, value)),
                    _ => exit,
                };
                let index = exits.iter().position(|other| *other == exit).unwrap_or_else(|| {
                    exits.push(exit);
                    exits.len() - 1
                });
                self.code.copy(pending.how, number(Pending::FIRST_EXIT + index as u32));
                self.code.jump(*entry);
            }
        }
        true
    }

    fn finish_return(&mut self, value: Operand) {
        let Some(this) = self.function.derived_this else { return self.code.terminate(Terminator::Return(value)) };
        self.code.set_handler(None);
        self.unless(Test::Undefined, value, |this| {
            let is_object = this.code.computed(RuntimeOp::IsObject, [value]);
            this.when(Test::Truthy, is_object, |this| this.code.terminate(Terminator::Return(value)));
            this.throw(ErrorKind::Type, "Derived constructors may only return object or undefined");
        });
        self.with_temporaries(|lowerer| {
            let value = lowerer.loaded(this);
            lowerer.check_initialized(value, hidden::THIS);
            lowerer.code.terminate(Terminator::Return(value));
        });
    }
}
