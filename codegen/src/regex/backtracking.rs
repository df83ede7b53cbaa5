//! Resuming alternatives, and the frames of loops.

use std::mem::offset_of;

use ingot_regex::bytecode::{Loop, Register};
use ingot_regex::tree::UNBOUNDED;
use ingot_regex::workspace::{OVERFLOWED, Workspace};
use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::values::IntValue;

use super::Translator;
use crate::emitter::Built;

impl<'a> Translator<'_, 'a> {
    pub(super) fn resume(&self, register: Register, targets: u32, count: u32) {
        let last = self.target(targets + count - 1);
        let cases = (0..count).map(|choice| (self.int(choice), self.target(targets + choice)));
        let cases: Vec<_> = cases.filter(|&(_, target)| target != last).collect();
        self.emitter.builder.build_switch(self.get(register), last, &cases).built();
    }

    pub(super) fn iterate(&self, repeat: &Loop, at: IntValue<'a>, then: BasicBlock<'a>) {
        let (emitter, count, done) = (self.emitter, self.get(repeat.count), self.new_block());
        if repeat.max != UNBOUNDED {
            self.require(emitter.differs(count, repeat.max.into()), done);
        }
        self.guard(self.program.guards[repeat.guard as usize], at, done);
        if repeat.frame_size() > 0 {
            let height = emitter.load(self.height);
            let top = emitter.add(height, repeat.frame_size() as u64);
            self.reserve(top);
            let stack = self.workspace_pointer(offset_of!(Workspace, stack));
            for (index, register) in (0..).zip(repeat.frame()) {
                self.store_word(stack, emitter.add(height, index), self.get(register));
            }
            emitter.store(self.height, top);
        }
        self.set(repeat.count, emitter.add(count, 1));
        self.set(repeat.mark(), at);
        emitter.jump(then);
        emitter.enter(done);
    }

    fn reserve(&self, words: IntValue<'a>) {
        let (emitter, ready) = (self.emitter, self.new_block());
        let overflow = emitter.aside(|| emitter.finish(emitter.int32(OVERFLOWED)));
        let grow = emitter.aside(|| {
            let grew = self.call_helper(offset_of!(Workspace, grow), &[self.workspace.into(), words.into()]);
            emitter.branch(emitter.differs(grew, 0), ready, overflow);
        });
        let capacity = emitter.load(emitter.offset(self.workspace, offset_of!(Workspace, capacity)));
        emitter.biased_branch(self.at_most(words, capacity), ready, grow, true);
        emitter.enter(ready);
    }

    pub(super) fn retreat(&self, repeat: &Loop) {
        let emitter = self.emitter;
        self.set(repeat.count, self.subtract(self.get(repeat.count), 1));
        self.go_to(self.get(repeat.mark()));
        let height = self.subtract(emitter.load(self.height), repeat.frame_size() as u32);
        let stack = self.workspace_pointer(offset_of!(Workspace, stack));
        for (index, register) in (0..).zip(repeat.frame()) {
            self.set(register, self.load_word(stack, emitter.add(height, index)));
        }
        emitter.store(self.height, height);
    }

    pub(super) fn require_progress(&self, repeat: &Loop, at: IntValue<'a>, fail: BasicBlock<'a>) {
        let has_moved = self.emitter.compare(IntPredicate::NE, self.get(repeat.mark()), at);
        let is_required = self.at_most(self.get(repeat.count), self.int(repeat.min));
        self.require(self.emitter.builder.build_or(has_moved, is_required, "").built(), fail);
    }
}
