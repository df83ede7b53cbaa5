//! Writes the blocks of one function, and hands out its registers as a stack.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use ingot_abi::frame::Signature;
use ingot_ir::ops::{
    Block, BlockId, Constant, Function, Located, Op, Operand, Reg, RuntimeOp, SourceId, StringId, Terminator, Test,
};

pub struct Builder {
    pub signature: Signature,
    /// The place in the source that new ops stand for.
    pub offset: u32,
    blocks: PrimaryMap<BlockId, Option<Block>>,
    /// The finished blocks, in the order of the source.
    order: Vec<BlockId>,
    /// `None` after a terminator, where ops are dropped.
    current: Option<BlockId>,
    ops: Vec<Located<Op>>,
    handler: Option<BlockId>,
    /// For each register in use, whether it holds a variable.
    stack: Vec<bool>,
    registers: u32,
}

/// A height of the register stack.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Mark {
    /// Whether releasing to this mark frees the operand.
    pub fn frees(self, operand: Operand) -> bool {
        operand.register().is_some_and(|register| register.index() >= self.0)
    }
}

pub fn number(value: impl Into<f64>) -> Operand {
    Constant::number(value.into()).into()
}

pub fn boolean(value: bool) -> Operand {
    Constant::Boolean(value).into()
}

impl Builder {
    pub fn new(signature: Signature, offset: u32) -> Self {
        let mut blocks = PrimaryMap::new();
        let current = Some(blocks.push(None));
        let registers = signature.first_local();
        let stack = vec![true; registers as usize];
        Self { signature, offset, blocks, order: vec![], current, ops: vec![], handler: None, stack, registers }
    }

    pub fn temporary(&mut self) -> Reg {
        self.push_register(false)
    }

    pub fn variable(&mut self) -> Reg {
        self.push_register(true)
    }

    fn push_register(&mut self, is_variable: bool) -> Reg {
        let register = Reg(self.stack.len() as u32);
        self.stack.push(is_variable);
        self.registers = self.registers.max(register.0 + 1);
        register
    }

    /// A register for steps on the way to `dst`: itself, unless it is a variable, which must keep its
    /// old value until the new one is complete.
    pub fn scratch(&mut self, dst: Reg) -> Reg {
        if self.stack[dst.index()] { self.temporary() } else { dst }
    }

    pub fn mark(&self) -> Mark {
        Mark(self.stack.len())
    }

    pub fn release(&mut self, mark: Mark) {
        self.stack.truncate(mark.0);
    }

    pub fn emit(&mut self, item: Op) {
        if self.current.is_some() {
            self.ops.push(Located { item, offset: self.offset });
        }
    }

    pub fn copy(&mut self, dst: Reg, src: impl Into<Operand>) -> Operand {
        let src = src.into();
        if src != dst.into() {
            self.emit(Op::Move { dst, src });
        }
        dst.into()
    }

    /// A new temporary that holds `src`.
    pub fn hold(&mut self, src: impl Into<Operand>) -> Reg {
        let dst = self.temporary();
        self.copy(dst, src);
        dst
    }

    pub fn compute(&mut self, dst: Reg, op: RuntimeOp, args: impl Into<Vec<Operand>>) -> Operand {
        self.emit(Op::Runtime { dst: Some(dst), op, args: args.into() });
        dst.into()
    }

    /// Runs an operation into a new temporary.
    pub fn computed(&mut self, op: RuntimeOp, args: impl Into<Vec<Operand>>) -> Operand {
        let dst = self.temporary();
        self.compute(dst, op, args)
    }

    /// Runs an operation for its effect.
    pub fn perform(&mut self, op: RuntimeOp, args: impl Into<Vec<Operand>>) {
        self.emit(Op::Runtime { dst: None, op, args: args.into() });
    }

    pub fn block(&mut self) -> BlockId {
        self.blocks.push(None)
    }

    /// Goes on in `block`, which the current block falls into if it is still open.
    pub fn enter(&mut self, block: BlockId) {
        self.jump(block);
        self.current = Some(block);
    }

    pub fn terminate(&mut self, item: Terminator) {
        if let Some(id) = self.current.take() {
            let terminator = Located { item, offset: self.offset };
            self.blocks[id] = Some(Block { ops: std::mem::take(&mut self.ops), terminator, handler: self.handler });
            self.order.push(id);
        }
    }

    pub fn is_open(&self) -> bool {
        self.current.is_some()
    }

    pub fn jump(&mut self, target: BlockId) {
        self.terminate(Terminator::Jump(target));
    }

    pub fn branch(&mut self, test: Test, value: impl Into<Operand>, then: BlockId, otherwise: BlockId) {
        let value = value.into();
        let known = match (test, value) {
            (_, Operand::Reg(_)) | (Test::Truthy, Operand::Constant(Constant::String(_))) => None,
            (Test::Truthy, Operand::Constant(Constant::Number(bits))) => Some(f64::from_bits(bits).abs() > 0.0),
            (Test::Truthy, _) => Some(value == boolean(true)),
            (Test::Nullish, _) => Some(value == Operand::UNDEFINED || value == Constant::Null.into()),
            (Test::Undefined, _) => Some(value == Operand::UNDEFINED),
            (Test::Hole, _) => Some(value == Operand::HOLE),
        };
        match known {
            Some(holds) => self.jump(if holds { then } else { otherwise }),
            None if then == otherwise => self.jump(then),
            None => self.terminate(Terminator::Branch { test, value, then, otherwise }),
        }
    }

    /// Leaves for `target` if the test holds, and otherwise goes on.
    pub fn jump_if(&mut self, test: Test, value: impl Into<Operand>, target: BlockId) {
        let next = self.block();
        self.branch(test, value, target, next);
        self.enter(next);
    }

    /// Goes on if the test holds, and otherwise leaves for `target`.
    pub fn jump_unless(&mut self, test: Test, value: impl Into<Operand>, target: BlockId) {
        let next = self.block();
        self.branch(test, value, next, target);
        self.enter(next);
    }

    /// Goes on if the operands are strictly equal, and otherwise leaves for `target`.
    pub fn jump_unless_equal(&mut self, lhs: impl Into<Operand>, rhs: Operand, target: BlockId) {
        let mark = self.mark();
        let equal = self.computed(RuntimeOp::StrictEqual, [lhs.into(), rhs]);
        self.jump_unless(Test::Truthy, equal, target);
        self.release(mark);
    }

    pub fn handler(&self) -> Option<BlockId> {
        self.handler
    }

    /// Sends the exceptions of the ops that follow to `handler`.
    pub fn set_handler(&mut self, handler: Option<BlockId>) {
        if handler != self.handler && !self.ops.is_empty() {
            let next = self.block();
            self.enter(next);
        }
        self.handler = handler;
    }

    /// Starts a handler. The current block must be closed.
    pub fn catch(&mut self, handler: BlockId, dst: Reg) {
        debug_assert!(!self.is_open(), "only exceptions enter a handler");
        self.enter(handler);
        self.emit(Op::Catch { dst });
    }

    /// The function, without its unreachable blocks. It has no captures, text or `length` yet.
    pub fn finish(mut self, name: StringId, source: SourceId) -> Function {
        self.terminate(Terminator::Return(Operand::UNDEFINED));
        let mut reached = EntitySet::new();
        let mut pending = vec![Function::ENTRY];
        while let Some(id) = pending.pop() {
            if !reached.contains(id) {
                reached.insert(id);
                let block = self.blocks[id].as_mut().expect("a block that is jumped to is written");
                if !block.terminator.item.may_throw() && !block.ops.iter().any(|op| op.item.may_throw()) {
                    block.handler = None;
                }
                pending.extend(block.successors());
            }
        }
        self.order.retain(|&id| reached.contains(id));
        let mut numbers = SecondaryMap::with_default(Function::ENTRY);
        for (index, &id) in self.order.iter().enumerate() {
            numbers[id] = BlockId::from_u32(index as u32);
        }
        let blocks = self.order.iter().filter_map(|&id| self.blocks[id].take());
        Function {
            name,
            label: None,
            signature: self.signature,
            length: 0,
            registers: self.registers,
            captures: 0,
            home_capture: None,
            blocks: blocks.map(|block| renumber(block, &numbers)).collect(),
            source,
            span: 0..0,
            runs_once: false,
            instance: None,
        }
    }
}

fn renumber(mut block: Block, numbers: &SecondaryMap<BlockId, BlockId>) -> Block {
    block.handler = block.handler.map(|handler| numbers[handler]);
    match &mut block.terminator.item {
        Terminator::Jump(target) | Terminator::Suspend { resume: target, .. } => *target = numbers[*target],
        Terminator::Branch { then: first, otherwise: second, .. }
        | Terminator::IterateNext { body: first, done: second, .. } => {
            (*first, *second) = (numbers[*first], numbers[*second]);
        }
        Terminator::Return(_) | Terminator::Throw(_) => {}
    }
    block
}
