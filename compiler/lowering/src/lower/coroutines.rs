//! `await`, `yield` and `yield*`, and the iteration protocol spelled out in ops.

use ingot_abi::frame::{FunctionKind, ResumeMode, Suspension};
use ingot_abi::operations::ErrorKind;
use ingot_ir::ops::{Operand, Reg, RuntimeOp, Terminator, Test};
use swc_ecma_ast::{Expr, YieldExpr};

use super::Lowerer;
use super::control::Exit;
use crate::builder::number;

fn mode(mode: ResumeMode) -> Operand {
    number(mode as u8)
}

impl<'a> Lowerer<'a> {
    pub fn is_async_generator(&self) -> bool {
        self.code.signature.kind == FunctionKind::AsyncGenerator
    }

    /// Returns the registers of the sent value and of the mode, which is falsy for `next`.
    pub fn suspend(&mut self, why: Suspension, value: Operand) -> (Reg, Reg) {
        let resume = self.code.block();
        self.code.terminate(Terminator::Suspend { why, value, resume });
        self.code.enter(resume);
        (Reg(self.code.signature.sent_register()), Reg(self.code.signature.mode_register()))
    }

    pub fn await_value(&mut self, value: Operand, dst: Reg) -> Operand {
        let (sent, how) = self.suspend(Suspension::Await, value);
        self.when(Test::Truthy, how, |this| this.code.terminate(Terminator::Throw(sent.into())));
        self.code.copy(dst, sent)
    }

    /// Awaits into a new temporary.
    pub fn awaited(&mut self, value: Operand) -> Operand {
        self.fresh(|this, dst| this.await_value(value, dst))
    }

    fn awaited_if(&mut self, is_async: bool, value: Operand) -> Operand {
        if is_async { self.awaited(value) } else { value }
    }

    pub fn yield_expression(&mut self, expr: &'a YieldExpr, dst: Reg) -> Operand {
        if let Some(iterable) = expr.arg.as_deref().filter(|_| expr.delegate) {
            return self.delegate(iterable, dst);
        }
        let is_async = self.is_async_generator();
        let value = expr.arg.as_deref().map_or(Operand::UNDEFINED, |arg| self.first_operand(arg, dst));
        self.at(expr.span);
        let value = self.awaited_if(is_async, value);
        let (sent, how) = self.suspend(Suspension::Yield, value);
        self.when(Test::Truthy, how, |this| {
            let returns = this.code.block();
            this.code.jump_unless_equal(how, mode(ResumeMode::Throw), returns);
            this.code.terminate(Terminator::Throw(sent.into()));
            this.code.enter(returns);
            let value = this.code.hold(sent).into();
            let value = this.awaited_if(is_async, value);
            this.exit(Exit::Return(value));
        });
        self.code.copy(dst, sent)
    }

    /// Calls a method of an iterator, and checks its result.
    pub fn step(&mut self, method: Operand, iterator: Reg, args: &[Operand], is_async: bool, dst: Reg) -> Operand {
        self.with_temporaries(|this| {
            let result = this.invoke(method, iterator, args, "");
            let result = this.awaited_if(is_async, result);
            let is_object = this.code.computed(RuntimeOp::IsObject, [result]);
            this.unless(Test::Truthy, is_object, |this| {
                let parts = [this.string("Iterator result "), result, this.string(" is not an object")];
                this.throw_parts(ErrorKind::Type, &parts);
            });
            this.code.copy(dst, result)
        })
    }

    /// `IteratorClose` or `AsyncIteratorClose`, for a normal completion.
    pub fn close_iterator(&mut self, iterator: Reg, is_async: bool) {
        self.with_temporaries(|this| {
            let method = this.get_named(iterator, "return");
            this.unless(Test::Nullish, method, |this| {
                _ = this.fresh(|this, dst| this.step(method, iterator, &[], is_async, dst))
            });
        });
    }

    /// An iterator and its `next` method.
    pub fn open_iterator(&mut self, iterable: &'a Expr, is_async: bool) -> (Reg, Operand) {
        let iterator = self.code.temporary();
        let (value, text) = (self.expression(iterable, iterator), self.text_operand(iterable));
        let value = self.original_iterable(value);
        let operation = if is_async { RuntimeOp::GetAsyncIterator } else { RuntimeOp::GetIterator };
        self.code.compute(iterator, operation, [value, text]);
        (iterator, self.get_named(iterator, "next"))
    }

    fn delegate(&mut self, iterable: &'a Expr, dst: Reg) -> Operand {
        let is_async = self.is_async_generator();
        let (iterator, next) = self.open_iterator(iterable, is_async);
        let (received, how) = (self.code.hold(Operand::UNDEFINED), self.code.hold(mode(ResumeMode::Next)));
        let (method, result) = (self.code.temporary(), self.code.temporary());
        let (header, done, finished) = (self.code.block(), self.code.block(), self.code.block());
        if !is_async {
            let can_follow = self.code.computed(RuntimeOp::CanFollow, [iterator.into(), next]);
            self.code.jump_unless(Test::Truthy, can_follow, header);
            let (sent, resumed) = self.suspend(Suspension::Follow, iterator.into());
            self.code.copy(received, sent);
            self.code.copy(how, resumed);
            self.code.jump_unless(Test::Truthy, how, finished);
            self.code.jump_unless_equal(how, mode(ResumeMode::Fail), header);
            self.code.terminate(Terminator::Throw(received.into()));
        }
        self.code.enter(header);
        self.code.copy(method, next);
        self.when(Test::Truthy, how, |this| this.abrupt_method(iterator, how, received, method));
        self.step(method.into(), iterator, &[received.into()], is_async, result);
        self.with_temporaries(|this| {
            let is_done = this.get_named(result, "done");
            this.code.jump_if(Test::Truthy, is_done, done);
            let (why, value) = match is_async {
                true => (Suspension::Yield, this.get_named(result, "value")),
                false => (Suspension::Delegate, result.into()),
            };
            let (sent, resumed) = this.suspend(why, value);
            this.code.copy(received, sent);
            this.code.copy(how, resumed);
        });
        if is_async {
            self.code.jump_unless_equal(how, mode(ResumeMode::Return), header);
            let (sent, rejected) = self.suspend(Suspension::Await, received.into());
            self.code.copy(received, sent);
            self.when(Test::Truthy, rejected, |this| _ = this.code.copy(how, mode(ResumeMode::Throw)));
        }
        self.code.jump(header);

        self.code.enter(done);
        let value = self.get_named(result, "value");
        self.code.copy(received, value);
        self.code.jump_unless_equal(how, mode(ResumeMode::Return), finished);
        self.exit(Exit::Return(received.into()));
        self.code.enter(finished);
        self.code.copy(dst, received)
    }

    /// Finds the `throw` or `return` method that `yield*` forwards to, or does without it.
    fn abrupt_method(&mut self, iterator: Reg, how: Reg, received: Reg, method: Reg) {
        let is_async = self.is_async_generator();
        let (returns, found) = (self.code.block(), self.code.block());
        let find = |this: &mut Self, name| {
            let key = this.string(name);
            this.get(method, iterator.into(), key);
            this.code.jump_unless(Test::Nullish, method, found);
        };
        self.code.jump_unless_equal(how, mode(ResumeMode::Throw), returns);
        find(self, "throw");
        self.close_iterator(iterator, is_async);
        self.throw(ErrorKind::Type, "The iterator does not provide a 'throw' method");
        self.code.enter(returns);
        find(self, "return");
        let value = self.awaited_if(is_async, received.into());
        self.exit(Exit::Return(value));
        self.code.enter(found);
    }
}
