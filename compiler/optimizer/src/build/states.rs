//! The baseline frames that stand for the builder's place.

use ingot_ir::ops::{Constant, Reg};
use ingot_ir::ssa::{Frame, Point, State, StateId, Terminator};

use super::{Activation, Builder, Item};
use crate::cfg::Registers;

impl Builder<'_> {
    /// The state that runs the current op again.
    pub(super) fn state_before(&mut self) -> StateId {
        let current = self.frame();
        let last = self.describe(current, current.point, &current.live[current.point.index as usize], None, false);
        self.state_ending_in(last)
    }

    /// The state that takes the outcome of a call that the current op makes.
    pub(super) fn state_in_call(&mut self) -> StateId {
        let last = self.describe_caller(self.frame());
        self.state_ending_in(last)
    }

    pub(super) fn state_for_handler(&mut self) -> Option<StateId> {
        let functions = &self.known.program.functions;
        let has_handler =
            self.frames.iter().any(|frame| functions[frame.function].blocks[frame.point.block].handler.is_some());
        has_handler.then(|| self.state_in_call())
    }

    pub(super) fn exit(&mut self) {
        let state = self.state_before();
        self.body.blocks[self.block].cold = true;
        self.terminate(Terminator::Exit(state));
    }

    /// Runs `work` as if the current op had finished with `result`, so that its guards do not repeat the op.
    pub(super) fn after_op<T>(&mut self, result: Item, work: impl FnOnce(&mut Self) -> T) -> T {
        let point = self.frame().point;
        let dst = self.function().blocks[point.block].ops[point.index as usize].item.result();
        let saved = dst.map(|dst| (dst, self.register(dst)));
        dst.into_iter().for_each(|dst| self.set(dst, result));
        self.frame_mut().point = point.next();
        let outcome = work(self);
        self.frame_mut().point = point;
        saved.into_iter().for_each(|(dst, item)| self.set(dst, item));
        outcome
    }

    fn state_ending_in(&mut self, last: Frame) -> StateId {
        let callers = self.frames[..self.frames.len() - 1].iter().map(|frame| self.describe_caller(frame));
        let state = State { frames: callers.chain([last]).collect() };
        match self.body.states.last() {
            Some((id, previous)) if *previous == state => id,
            _ => self.body.states.push(state),
        }
    }

    fn describe_caller(&self, frame: &Activation) -> Frame {
        let block = &self.known.program.functions[frame.function].blocks[frame.point.block];
        // A terminator's call is never resumed after: it can only throw.
        let op = block.ops.get(frame.point.index as usize).map(|op| &op.item);
        let (point, result) = op.map_or((frame.point, None), |op| (frame.point.next(), op.result()));
        let mut live = if op.is_some() { frame.live[point.index as usize].clone() } else { Registers::default() };
        result.into_iter().for_each(|register| live.remove(register));
        if let Some(handler) = block.handler {
            live.add_all(self.known.cfgs[frame.function].live_in(handler));
        }
        self.describe(frame, point, &live, result, true)
    }

    fn describe(
        &self,
        frame: &Activation,
        point: Point,
        live: &Registers,
        result: Option<Reg>,
        in_call: bool,
    ) -> Frame {
        let constructing = frame.instance.is_some();
        let mut live = live.clone();
        live.extend([Reg::CALLEE, Reg::THIS, Reg::NEW_TARGET].into_iter().filter(|_| constructing));
        let registers = live.iter().map(|register| (register, self.env[frame.base + register.index()].value));
        // A new frame starts with `undefined`; one that exists may hold anything.
        let is_new = frame.base > 0 || self.frame_address.is_none();
        let registers =
            registers.filter(|&(_, value)| !is_new || self.body.as_tagged(value) != Some(Constant::Undefined));
        let handler = self.known.program.functions[frame.function].blocks[point.block].handler.filter(|_| in_call);
        Frame { function: frame.function, point, registers: registers.collect(), result, handler, constructing }
    }
}
