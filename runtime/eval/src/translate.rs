//! Turns the ops of a function into instructions, when it is first called. It allocates nothing in the heap,
//! so the constants need no root until it is done.

use std::cell::Cell;

use cranelift_entity::EntityRef;
use foldhash::HashMap;
use ingot_core::prelude::*;
use ingot_ir::ops::{BlockId, Constant, Function, Key, Op, Operand, Reg, RuntimeOp, StringId, Terminator, Test};

use crate::code::Code;
use crate::instruction::{Binary, Body, Fork, Instruction, Site, Source, Sources, Target, Unary};
use crate::operations::Operation;

/// A larger literal does not get room for all of its properties in the object itself.
const MOST_FIELDS: usize = 128;

struct Translator<'a> {
    cx: &'a Context,
    code: &'static Code,
    function: &'a Function,
    instructions: Vec<Instruction>,
    lists: Vec<Source>,
    fields: Vec<Site>,
    constants: Vec<Value>,
    known: HashMap<Constant, Source>,
}

pub fn translate(cx: &Context, code: &'static Code, function: &Function) -> Body {
    let mut translator = Translator {
        cx,
        code,
        function,
        instructions: Vec::new(),
        lists: Vec::new(),
        fields: Vec::new(),
        constants: Vec::new(),
        known: HashMap::default(),
    };
    let mut starts = Vec::with_capacity(function.blocks.len());
    for (id, block) in function.blocks.iter() {
        let start = translator.instructions.len();
        starts.push(start as Target);
        for op in &block.ops {
            let instruction = translator.op(&op.item).map(|it| translator.simplify(it, start));
            translator.instructions.extend(instruction);
        }
        let last = translator.terminator(&block.terminator.item, start, BlockId::new(id.index() + 1));
        translator.instructions.extend(last);
    }
    let Translator { mut instructions, lists, fields, constants, .. } = translator;
    // Until here, a target is the number of a block.
    instructions.iter_mut().for_each(|instruction| instruction.retarget(|block| starts[block as usize]));
    Body {
        instructions: instructions.into(),
        lists: lists.into(),
        fields: fields.into(),
        constants: constants.into_iter().rev().map(Cell::new).collect(),
        starts: starts.into(),
    }
}

fn fork(then: BlockId, otherwise: BlockId) -> Fork {
    Fork { then: then.as_u32(), otherwise: otherwise.as_u32() }
}

impl Translator<'_> {
    fn register(&self, register: Reg) -> Reg {
        assert!(register.0 < self.function.registers, "the register is in the frame");
        register
    }

    fn source(&mut self, operand: impl Into<Operand>) -> Source {
        let constant = match operand.into() {
            Operand::Reg(register) => return Source(self.register(register).0.cast_signed()),
            Operand::Constant(constant) => constant,
        };
        *self.known.entry(constant).or_insert_with(|| {
            self.constants.push(match constant {
                Constant::Undefined => Value::UNDEFINED,
                Constant::Null => Value::NULL,
                Constant::Hole => Value::HOLE,
                Constant::Boolean(value) => Value::boolean(value),
                Constant::Number(bits) => Value::number(f64::from_bits(bits)),
                Constant::String(string) => self.code.string(string),
                Constant::Private(_) => unreachable!("no class of interpreted code is evaluated only once"),
            });
            Source(-(self.constants.len() as i32))
        })
    }

    fn string(&mut self, string: StringId) -> Source {
        self.source(Constant::String(string))
    }

    fn sources(&mut self, operands: impl IntoIterator<Item = Operand>) -> Sources {
        let start = self.lists.len() as u32;
        for operand in operands {
            let source = self.source(operand);
            self.lists.push(source);
        }
        Sources { start, end: self.lists.len() as u32 }
    }

    fn site(&mut self, object: Operand, key: Key) -> Site {
        Site { object: self.source(object), key: self.source(Constant::from(key)), cache: self.cx.new_property_cache() }
    }

    fn op(&mut self, op: &Op) -> Option<Instruction> {
        op.result().inspect(|&dst| _ = self.register(dst));
        Some(match *op {
            Op::Annotate { .. } | Op::FinishObject { .. } => return None,
            Op::Move { dst, src } => Instruction::Move(Unary { dst, value: self.source(src) }),
            Op::Runtime { dst, op, ref args } => {
                dst.and_then(|dst| self.operator(dst, op, args)).unwrap_or_else(|| self.runtime(dst, op, args))
            }
            Op::Catch { dst } => Instruction::Catch { dst },
            Op::CheckInitialized { value, name } => {
                Instruction::CheckInitialized { value: self.source(value), name: self.string(name) }
            }
            Op::LoadSlot { dst, slot } => Instruction::LoadSlot { dst, slot: self.code.slot(self.cx, slot) },
            Op::StoreSlot { slot, value } => {
                Instruction::StoreSlot { value: self.source(value), slot: self.code.slot(self.cx, slot) }
            }
            Op::LoadCapture { dst, index } => Instruction::LoadCapture { dst, index },
            Op::NewBinding { dst, value } => self.runtime(Some(dst), RuntimeOp::NewBinding, &[value]),
            Op::LoadBinding { dst, binding } => Instruction::LoadBinding { dst, binding: self.register(binding) },
            Op::StoreBinding { binding, value } => {
                Instruction::StoreBinding { binding: self.register(binding), value: self.source(value) }
            }
            Op::GetGlobal { dst, name, optional } => {
                Instruction::GetGlobal { optional, dst, name: self.string(name), cache: self.cx.new_property_cache() }
            }
            Op::GetProperty { dst, object, key } => Instruction::GetProperty { dst, site: self.site(object, key) },
            Op::SetProperty { object, key, value, strict } => {
                Instruction::SetProperty { strict, value: self.source(value), site: self.site(object, key) }
            }
            Op::DefineProperty { object, key, value } => {
                Instruction::DefineProperty { value: self.source(value), site: self.site(object, key) }
            }
            Op::NewClosure { dst, function, ref captures } => {
                Instruction::NewClosure { dst, function, captures: self.sources(captures.iter().copied()) }
            }
            Op::NewArray { dst, ref elements, .. } => {
                Instruction::NewArray { dst, elements: self.sources(elements.iter().copied()) }
            }
            Op::NewObject { dst, ref properties, .. } if self.is_built(properties) => {
                let start = self.fields.len() as u32;
                for &(name, value) in properties {
                    let field = self.site(value, Key::Name(name));
                    self.fields.push(field);
                }
                Instruction::BuildObject { dst, start, end: self.fields.len() as u32 }
            }
            Op::NewObject { dst, ref properties, .. } if !properties.is_empty() => Instruction::NewObject {
                dst,
                keys: self.sources(properties.iter().map(|&(name, _)| Constant::String(name).into())),
                values: self.sources(properties.iter().map(|&(_, value)| value)),
            },
            Op::NewObject { dst, .. } | Op::OpenObject { dst, .. } => Instruction::OpenObject { dst },
            Op::Call { dst, callee, this, ref args, text } => Instruction::Call {
                dst,
                callee: self.source(callee),
                this: self.source(this),
                text: self.string(text),
                args: self.sources(args.iter().copied()),
            },
            Op::Construct { dst, callee, new_target, ref args, text } => {
                let args = [&[callee, new_target, Constant::String(text).into()], &args[..]].concat();
                self.runtime(Some(dst), RuntimeOp::Construct, &args)
            }
            Op::Iterate { source, state, iterable, text } => Instruction::Iterate {
                source: self.register(source),
                state: self.register(state),
                iterable: self.source(iterable),
                text: self.string(text),
            },
            Op::IterateElement { dst, source, state, .. } => {
                Instruction::IterateElement { dst, source: self.register(source), state: self.register(state) }
            }
        })
    }

    fn is_built(&self, properties: &[(StringId, Operand)]) -> bool {
        let keys: Vec<_> =
            properties.iter().map(|&(name, _)| PropertyKey::from_stored(self.code.string(name))).collect();
        (1..=MOST_FIELDS).contains(&keys.len()) && !self.cx.has_static_shape(&keys)
    }

    fn constant(&self, Source(index): Source) -> Option<Value> {
        (index < 0).then(|| self.constants[!index as usize])
    }

    /// Turns an equality into a comparison of bits where that is the same. Its block begins at `start`.
    fn simplify(&self, instruction: Instruction, start: usize) -> Instruction {
        let (Instruction::StrictEqual(operands, _) | Instruction::LooseEqual(operands, _)) = instruction else {
            return instruction;
        };
        let Some(rhs) = self.constant(operands.rhs) else { return instruction };
        // The names of types are interned, as constants are.
        let is_same = match self.instructions[start..].last() {
            Some(Instruction::TypeOf(test)) if rhs.is_string() => test.dst.0.cast_signed() == operands.lhs.0,
            _ => matches!(instruction, Instruction::StrictEqual(..)) && !rhs.is_number() && !rhs.is_string(),
        };
        if is_same { Instruction::Same(operands, None) } else { instruction }
    }

    fn runtime(&mut self, dst: Option<Reg>, op: RuntimeOp, args: &[Operand]) -> Instruction {
        Instruction::Runtime {
            dst,
            operation: Operation::new(op, args.len()),
            args: self.sources(args.iter().copied()),
        }
    }

    /// The instruction of an operation that is common enough to have its own.
    fn operator(&mut self, dst: Reg, op: RuntimeOp, args: &[Operand]) -> Option<Instruction> {
        Some(match *args {
            [value] => {
                let operand = Unary { dst, value: self.source(value) };
                match op {
                    RuntimeOp::Not => Instruction::Not(operand),
                    RuntimeOp::TypeOf => Instruction::TypeOf(operand),
                    RuntimeOp::ToNumeric => Instruction::ToNumeric(operand),
                    RuntimeOp::Increment => Instruction::Increment(operand),
                    RuntimeOp::Decrement => Instruction::Decrement(operand),
                    _ => return None,
                }
            }
            [lhs, rhs] => {
                let operands = Binary { dst, lhs: self.source(lhs), rhs: self.source(rhs) };
                match op {
                    RuntimeOp::Add => Instruction::Add(operands),
                    RuntimeOp::Subtract => Instruction::Subtract(operands),
                    RuntimeOp::Multiply => Instruction::Multiply(operands),
                    RuntimeOp::Remainder => Instruction::Remainder(operands),
                    RuntimeOp::BitAnd => Instruction::BitAnd(operands),
                    RuntimeOp::BitOr => Instruction::BitOr(operands),
                    RuntimeOp::GetElement => Instruction::GetElement(operands),
                    RuntimeOp::Less => Instruction::Less(operands, None),
                    RuntimeOp::LessEqual => Instruction::LessEqual(operands, None),
                    RuntimeOp::Greater => Instruction::Greater(operands, None),
                    RuntimeOp::GreaterEqual => Instruction::GreaterEqual(operands, None),
                    RuntimeOp::LooseEqual => Instruction::LooseEqual(operands, None),
                    RuntimeOp::StrictEqual => Instruction::StrictEqual(operands, None),
                    _ => return None,
                }
            }
            _ => return None,
        })
    }

    /// The last instruction of the block that begins at `start` and comes before `next`, if it needs one.
    fn terminator(&mut self, terminator: &Terminator, start: usize, next: BlockId) -> Option<Instruction> {
        Some(match *terminator {
            Terminator::Jump(target) if target == next => return None,
            Terminator::Jump(target) => Instruction::Jump(target.as_u32()),
            Terminator::Branch { test, value, then, otherwise } => {
                let fork = fork(then, otherwise);
                if let (Test::Truthy, Operand::Reg(register)) = (test, value)
                    && let [.., Instruction::TypeOf(test), Instruction::Same(same, _)] = self.instructions[start..]
                    && same.dst == register
                    && same.lhs.0 == test.dst.0.cast_signed()
                {
                    self.instructions.truncate(self.instructions.len() - 2);
                    return Some(Instruction::IfType { test, name: same.rhs, dst: register, fork });
                }
                if let (Test::Truthy, Operand::Reg(register)) = (test, value)
                    && let Some(last) = self.instructions[start..].last_mut()
                    && let Some(place) = last.comparison_into(register)
                {
                    *place = Some(fork);
                    return None;
                }
                let value = self.source(value);
                match test {
                    Test::Truthy => Instruction::IfTruthy(value, fork),
                    Test::Nullish => Instruction::IfNullish(value, fork),
                    Test::Undefined => Instruction::IfUndefined(value, fork),
                    Test::Hole => Instruction::IfHole(value, fork),
                }
            }
            Terminator::IterateNext { dst, source, state, body, done } => {
                let [dst, source, state] = [dst, source, state].map(|register| self.register(register));
                Instruction::IterateNext { dst, source, state, fork: fork(body, done) }
            }
            Terminator::Return(value) => Instruction::Return(self.source(value)),
            Terminator::Throw(value) => Instruction::Throw(self.source(value)),
            Terminator::Suspend { why, value, resume } => {
                let dst = self.register(Reg(self.function.signature.suspension_register()));
                let point = self.source(Constant::number(why.encode(resume.as_u32()).into()));
                self.instructions.push(Instruction::Move(Unary { dst, value: point }));
                Instruction::Return(self.source(value))
            }
        })
    }
}
