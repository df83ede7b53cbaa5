//! Follows ops one by one, as a baseline body does.

use std::cell::Cell;

use ingot_abi::Representation;
use ingot_abi::cells::{Binding, Closure};
use ingot_abi::operations::RuntimeOp;
use ingot_core::prelude::*;
use ingot_ir::ops::{Block, BlockId, Constant, Key, Op, Operand, Reg, StringId, Terminator, Test};

use crate::code::Interpreted;
use crate::operations::{call, call_raw};

/// How many operands are gathered on the machine stack. More go in a list.
const INLINE_OPERANDS: usize = 8;

struct Activation<'a> {
    function: &'static Interpreted,
    frame: &'a [Cell<Value>],
}

enum Next {
    Block(BlockId),
    Return(Value),
}

/// The body of every interpreted function.
///
/// # Safety
/// `frame` is the filled frame of such a function, and `resume` is zero or what it suspended with.
pub unsafe extern "C" fn interpret(frame: *mut Value, resume: u32) -> JsResult {
    // SAFETY: the callee is a closure whose code starts an `Interpreted`, and the frame has the size that it asks for.
    let activation = unsafe {
        let function = &*closure(*frame.add(Reg::CALLEE.index())).code().cast::<Interpreted>();
        Activation { function, frame: std::slice::from_raw_parts(frame.cast(), function.ops.registers as usize) }
    };
    let (cx, mut current) = (Context::current(), BlockId::from_u32(resume));
    loop {
        let block = &activation.function.ops.blocks[current];
        current = match activation.run(cx, block) {
            Ok(Next::Block(next)) => next,
            Ok(Next::Return(value)) => return Ok(value),
            Err(thrown) => block.handler.ok_or(thrown)?,
        };
    }
}

/// # Safety
/// `callee` is a closure.
unsafe fn closure(callee: Value) -> Gc<Closure> {
    // SAFETY: the caller vouches for the value.
    unsafe { Gc::from_address(callee.bits() as usize) }
}

impl Activation<'_> {
    #[inline]
    fn get(&self, operand: impl Into<Operand>) -> Value {
        match operand.into() {
            Operand::Reg(register) => self.frame[register.index()].get(),
            Operand::Constant(Constant::Undefined) => Value::UNDEFINED,
            Operand::Constant(Constant::Null) => Value::NULL,
            Operand::Constant(Constant::Hole) => Value::HOLE,
            Operand::Constant(Constant::Boolean(value)) => Value::boolean(value),
            Operand::Constant(Constant::Number(bits)) => Value::number(f64::from_bits(bits)),
            Operand::Constant(Constant::String(string)) => self.string(string),
            Operand::Constant(Constant::Private(_)) => {
                unreachable!("no class of interpreted code is evaluated only once")
            }
        }
    }

    fn set(&self, register: Reg, value: Value) {
        self.frame[register.index()].set(value);
    }

    fn string(&self, id: StringId) -> Value {
        self.function.code.string(id)
    }

    fn key(&self, key: Key) -> Value {
        self.get(Constant::from(key))
    }

    fn property_key(&self, name: StringId) -> PropertyKey {
        PropertyKey::from_stored(self.string(name))
    }

    /// The address of a register, for an operation that updates it.
    fn address(&self, register: Reg) -> u64 {
        self.frame[register.index()].as_ptr() as u64
    }

    fn binding(&self, register: Reg) -> Gc<Binding> {
        // SAFETY: the front end names a register as a binding only where it holds one.
        unsafe { Gc::from_address(self.get(register).bits() as usize) }
    }

    /// Passes `first` and then the values of `rest`, in memory that the collector scans.
    #[inline]
    fn with_values<T>(&self, first: &[Operand], rest: &[Operand], work: impl FnOnce(&[Value]) -> T) -> T {
        let (operands, count) = (first.iter().chain(rest), first.len() + rest.len());
        if count > INLINE_OPERANDS {
            return work(&operands.map(|&operand| self.get(operand)).collect::<List>());
        }
        let mut values = [Value::UNDEFINED; INLINE_OPERANDS];
        values.iter_mut().zip(operands).for_each(|(value, &operand)| *value = self.get(operand));
        work(&values[..count])
    }

    fn run(&self, cx: &mut Context, block: &Block) -> JsResult<Next> {
        for op in &block.ops {
            let value = self.step(cx, &op.item)?;
            op.item.result().into_iter().for_each(|dst| self.set(dst, value));
        }
        Ok(match block.terminator.item {
            Terminator::Jump(target) => Next::Block(target),
            Terminator::Branch { test, value, then, otherwise } => {
                Next::Block(if holds(test, self.get(value)) { then } else { otherwise })
            }
            Terminator::IterateNext { dst, source, state, body, done } => match self.iterate_next(source, state)? {
                Value::HOLE => Next::Block(done),
                value => {
                    self.set(dst, value);
                    Next::Block(body)
                }
            },
            Terminator::Return(value) => Next::Return(self.get(value)),
            Terminator::Throw(value) => return cx.throw(self.get(value)),
            Terminator::Suspend { why, value, resume } => {
                self.set(
                    Reg(self.function.ops.signature.suspension_register()),
                    Value::smi(why.encode(resume.as_u32())),
                );
                Next::Return(self.get(value))
            }
        })
    }

    fn iterate_next(&self, source: Reg, state: Reg) -> JsResult {
        // SAFETY: these are a value and a register.
        unsafe { call_raw(RuntimeOp::IterateNext, &[self.get(source).bits(), self.address(state)]) }
    }

    /// Runs an op, and returns what its result register gets, if it has one.
    fn step(&self, cx: &mut Context, op: &Op) -> JsResult {
        let code = self.function.code;
        match *op {
            Op::Move { src, .. } => Ok(self.get(src)),
            Op::Runtime { op, ref args, .. } => self.with_values(&[], args, |values| call(op, values)),
            Op::Catch { .. } => Ok(cx.catch(Thrown)),
            Op::CheckInitialized { value, name } if self.get(value).is_hole() => {
                call(RuntimeOp::ThrowUninitialized, &[self.string(name)])
            }
            Op::CheckInitialized { .. } | Op::Annotate { .. } | Op::FinishObject { .. } => Ok(Value::UNDEFINED),
            Op::LoadSlot { slot, .. } => Ok(code.slot(cx, slot).get()),
            Op::StoreSlot { slot, value } => Ok(code.slot(cx, slot).replace(self.get(value))),
            Op::LoadCapture { index, .. } => {
                // SAFETY: the callee of a frame is a closure.
                Ok(unsafe { closure(self.get(Reg::CALLEE)) }.captures().at(index as usize))
            }
            Op::NewBinding { value, .. } => call(RuntimeOp::NewBinding, &[self.get(value)]),
            Op::LoadBinding { binding, .. } => Ok(self.binding(binding).value()),
            Op::StoreBinding { binding, value } => call(RuntimeOp::StoreBinding, &[self.get(binding), self.get(value)]),
            Op::GetGlobal { name, optional, .. } => ingot_core::globals::get(cx, self.property_key(name), optional),
            Op::GetProperty { object, key, .. } => call(RuntimeOp::GetElement, &[self.get(object), self.key(key)]),
            Op::SetProperty { object, key, value, strict } => {
                call(RuntimeOp::SetElement, &[self.get(object), self.key(key), self.get(value), strict.into()])
            }
            Op::DefineProperty { object, key, value } => {
                call(RuntimeOp::DefineElement, &[self.get(object), self.key(key), self.get(value)])
            }
            Op::NewClosure { function, ref captures, .. } => {
                Ok(self.with_values(&[], captures, |values| code.closure(cx, function, values)))
            }
            Op::NewArray { ref elements, .. } => self.with_values(&[], elements, |values| {
                let words = [Representation::Integer as u64, values.len() as u64, values.as_ptr() as u64];
                // SAFETY: these are a representation, and a count and a pointer.
                unsafe { call_raw(RuntimeOp::NewArray, &words) }
            }),
            Op::NewObject { ref properties, .. } => {
                let object = JsObject::new(cx);
                for &(name, value) in properties {
                    object.put(cx, self.property_key(name), self.get(value), Attributes::DEFAULT);
                }
                Ok(object.into())
            }
            Op::OpenObject { .. } => Ok(JsObject::new(cx).into()),
            Op::Call { callee, this, ref args, text, .. } => {
                self.with_values(&[callee, this, Constant::String(text).into()], args, |values| {
                    call(RuntimeOp::Call, values)
                })
            }
            Op::Construct { callee, new_target, ref args, text, .. } => {
                self.with_values(&[callee, new_target, Constant::String(text).into()], args, |values| {
                    call(RuntimeOp::Construct, values)
                })
            }
            // SAFETY: these are two values and a register.
            Op::Iterate { state, iterable, text, .. } => unsafe {
                call_raw(
                    RuntimeOp::Iterate,
                    &[self.get(iterable).bits(), self.string(text).bits(), self.address(state)],
                )
            },
            Op::IterateElement { source, state, .. } => self.iterate_next(source, state).map(Value::or_undefined),
        }
    }
}

fn holds(test: Test, value: Value) -> bool {
    match test {
        Test::Truthy => value.to_boolean(),
        Test::Nullish => value.is_nullish(),
        Test::Undefined => value.is_undefined(),
        Test::Hole => value.is_hole(),
    }
}
