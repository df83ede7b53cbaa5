//! Follows instructions one by one, over the frame that a baseline body would have.
//!
//! The common cases of the runtime operations are inlined here, as they are into their exported wrappers.

use std::cell::Cell;

use ingot_abi::cells::{Binding, Closure};
use ingot_core::intrinsics::OBJECT_PROTOTYPE;
use ingot_core::ops;
use ingot_core::prelude::*;
use ingot_ir::ops::{BlockId, Reg};

use crate::code::Interpreted;
use crate::instruction::{Body, Fork, Instruction, Site, Source, Sources, Target};
use crate::translate::translate;

/// How many operands are gathered on the machine stack. More go in a list.
const INLINE_OPERANDS: usize = 8;

/// A call in progress. Its registers and sources are those of `body`.
#[derive(Clone, Copy)]
struct Activation {
    body: &'static Body,
    frame: *const Cell<Value>,
    constants_end: *const Cell<Value>,
}

/// The body of every interpreted function.
///
/// # Safety
/// `frame` is the filled frame of such a function, and `resume` is zero or what it suspended with.
pub unsafe extern "C" fn interpret(frame: *mut Value, resume: u32) -> JsResult {
    // SAFETY: the callee is a closure whose code starts an `Interpreted`.
    let function = unsafe { &*closure(*frame.add(Reg::CALLEE.0 as usize)).code().cast::<Interpreted>() };
    let cx = Context::current();
    let body = function.body.get_or_init(|| translate(cx, function.code, function.ops));
    let activation = Activation { body, frame: frame.cast(), constants_end: body.constants.as_ptr_range().end };
    let mut next = body.starts[resume as usize];
    loop {
        match activation.run(cx, function, &mut next) {
            Ok(value) => return Ok(value),
            Err(thrown) => next = handler(function, body, next - 1).ok_or(thrown)?,
        }
    }
}

#[cold]
fn handler(function: &Interpreted, body: &Body, thrower: Target) -> Option<Target> {
    // A block without instructions starts where the next one does, so the last of equal starts is meant.
    let block = body.starts.partition_point(|&start| start <= thrower) - 1;
    let handler = function.ops.blocks[BlockId::from_u32(block as u32)].handler?;
    Some(body.starts[handler.as_u32() as usize])
}

/// # Safety
/// `callee` is a closure.
unsafe fn closure(callee: Value) -> Gc<Closure> {
    // SAFETY: the caller vouches for the value.
    unsafe { Gc::from_address(callee.bits() as usize) }
}

impl Fork {
    #[inline(always)]
    fn choose(self, condition: bool) -> Target {
        // A conditional move would leave the choice to the jump that all instructions share, which predicts it worse.
        if condition { std::hint::black_box(self.then) } else { self.otherwise }
    }
}

impl Activation {
    #[inline(always)]
    fn register(&self, register: Reg) -> &Cell<Value> {
        // SAFETY: the translation has checked that the register is in the frame.
        unsafe { &*self.frame.add(register.0 as usize) }
    }

    #[inline(always)]
    fn get(self, Source(index): Source) -> Value {
        let base = if index < 0 { self.constants_end } else { self.frame };
        // SAFETY: the translation has checked the register, or made the constant.
        unsafe { &*base.offset(index as isize) }.get()
    }

    #[inline(always)]
    fn set(self, register: Reg, value: Value) {
        self.register(register).set(value);
    }

    #[inline(always)]
    fn binding(self, register: Reg) -> Gc<Binding> {
        // SAFETY: the front end names a register as a binding only where it holds one.
        unsafe { Gc::from_address(self.register(register).get().bits() as usize) }
    }

    /// Passes the values of `sources`, in memory that the collector scans.
    #[inline(always)]
    fn with_values<T>(self, sources: Sources, work: impl FnOnce(&[Value]) -> T) -> T {
        let sources = &self.body.lists[sources.start as usize..sources.end as usize];
        let (mut few, many);
        work(if sources.len() <= INLINE_OPERANDS {
            few = [Value::UNDEFINED; INLINE_OPERANDS];
            few.iter_mut().zip(sources).for_each(|(value, &source)| *value = self.get(source));
            &few[..sources.len()]
        } else {
            many = self.collect(sources);
            &many
        })
    }

    #[inline(never)]
    fn collect(self, sources: &[Source]) -> List {
        sources.iter().map(|&source| self.get(source)).collect()
    }

    #[inline(never)]
    fn new_object(self, cx: &mut Context, keys: Sources, values: Sources) -> Value {
        self.with_values(keys, |keys| {
            // SAFETY: a key is a transparent wrapper, and these are interned names.
            let keys = unsafe { &*(std::ptr::from_ref(keys) as *const [PropertyKey]) };
            self.with_values(values, |values| JsObject::from_properties(cx, keys, values).into())
        })
    }

    #[inline(never)]
    fn build_object(self, cx: &mut Context, fields: &[Site]) -> JsResult {
        let prototype = OBJECT_PROTOTYPE.get(cx);
        let object = JsObject::with_capacity(cx, Some(prototype), fields.len() as u32).into();
        for field in fields {
            ops::define_property(cx, object, self.get(field.key), self.get(field.object), field.cache)?;
        }
        Ok(object)
    }

    #[inline(always)]
    fn iterate_next(self, cx: &mut Context, source: Reg, state: Reg) -> JsResult {
        ops::iterate_next(cx, self.register(source).get(), self.register(state))
    }

    /// Runs from `next` until the function returns or suspends. If an instruction throws, `next` is just past it.
    #[inline(always)]
    fn run(self, cx: &mut Context, function: &Interpreted, next: &mut Target) -> JsResult {
        macro_rules! binary {
            ($operation:ident, $operands:expr) => {
                self.set($operands.dst, ops::$operation(cx, self.get($operands.lhs), self.get($operands.rhs))?)
            };
        }
        macro_rules! compare {
            ($operation:expr, $operands:expr, $fork:expr) => {{
                let result = $operation(cx, self.get($operands.lhs), self.get($operands.rhs))?;
                self.set($operands.dst, result);
                if let Some(fork) = $fork {
                    *next = fork.choose(result == Value::TRUE);
                }
            }};
        }
        let instructions = &*self.body.instructions;
        loop {
            // SAFETY: every block ends in a jump, a return or the next block.
            let instruction = unsafe { instructions.get_unchecked(*next as usize) };
            *next += 1;
            match *instruction {
                Instruction::Move(it) => self.set(it.dst, self.get(it.value)),
                Instruction::Not(it) => self.set(it.dst, ops::not(cx, self.get(it.value))),
                Instruction::TypeOf(it) => self.set(it.dst, ops::type_of(cx, self.get(it.value))),
                Instruction::ToNumeric(it) => self.set(it.dst, ops::to_numeric(cx, self.get(it.value))?),
                Instruction::Increment(it) => self.set(it.dst, ops::increment(cx, self.get(it.value))?),
                Instruction::Decrement(it) => self.set(it.dst, ops::decrement(cx, self.get(it.value))?),
                Instruction::Add(it) => binary!(add, it),
                Instruction::Subtract(it) => binary!(subtract, it),
                Instruction::Multiply(it) => binary!(multiply, it),
                Instruction::Remainder(it) => binary!(remainder, it),
                Instruction::BitAnd(it) => binary!(bit_and, it),
                Instruction::BitOr(it) => binary!(bit_or, it),
                Instruction::GetElement(it) => binary!(get_element, it),
                Instruction::Less(it, fork) => compare!(ops::less, it, fork),
                Instruction::LessEqual(it, fork) => compare!(ops::less_equal, it, fork),
                Instruction::Greater(it, fork) => compare!(ops::greater, it, fork),
                Instruction::GreaterEqual(it, fork) => compare!(ops::greater_equal, it, fork),
                Instruction::LooseEqual(it, fork) => compare!(ops::loose_equal, it, fork),
                Instruction::StrictEqual(it, fork) => compare!(strict_equal, it, fork),
                Instruction::Same(it, fork) => compare!(same, it, fork),
                Instruction::IfType { test, name, dst, fork } => {
                    let found = ops::type_of(cx, self.get(test.value));
                    self.set(test.dst, found);
                    let is_same = found == self.get(name);
                    self.set(dst, is_same.into());
                    *next = fork.choose(is_same);
                }
                Instruction::Runtime { dst, operation, args } => {
                    let result = self.with_values(args, |values| operation.call(values))?;
                    dst.inspect(|&dst| self.set(dst, result));
                }

                Instruction::Catch { dst } => self.set(dst, cx.catch(Thrown)),
                Instruction::CheckInitialized { value, name } => {
                    if self.get(value).is_hole() {
                        return ops::throw_uninitialized(cx, self.get(name));
                    }
                }
                Instruction::LoadSlot { dst, slot } => self.set(dst, slot.get()),
                Instruction::StoreSlot { value, slot } => slot.set(self.get(value)),
                Instruction::LoadCapture { dst, index } => {
                    // SAFETY: the callee of a frame is a closure.
                    let callee = unsafe { closure(self.register(Reg::CALLEE).get()) };
                    self.set(dst, callee.captures().at(index as usize));
                }
                Instruction::LoadBinding { dst, binding } => self.set(dst, self.binding(binding).value()),
                Instruction::StoreBinding { binding, value } => self.binding(binding).set_value(self.get(value)),
                Instruction::GetGlobal { optional, dst, name, cache } => {
                    self.set(dst, ops::get_global(cx, self.get(name), optional.into(), cache)?);
                }
                Instruction::GetProperty { dst, site } => {
                    self.set(dst, ops::get_property(cx, self.get(site.object), self.get(site.key), site.cache)?);
                }
                Instruction::SetProperty { strict, value, site } => {
                    let (object, key) = (self.get(site.object), self.get(site.key));
                    ops::set_property(cx, object, key, self.get(value), strict.into(), site.cache)?;
                }
                Instruction::DefineProperty { value, site } => {
                    ops::define_property(cx, self.get(site.object), self.get(site.key), self.get(value), site.cache)?;
                }

                Instruction::NewClosure { dst, function: id, captures } => {
                    self.set(dst, self.with_values(captures, |values| function.code.closure(cx, id, values)));
                }
                Instruction::NewArray { dst, elements } => {
                    self.set(dst, self.with_values(elements, |values| JsArray::from_values(cx, values).into()));
                }
                Instruction::NewObject { dst, keys, values } => self.set(dst, self.new_object(cx, keys, values)),
                Instruction::BuildObject { dst, start, end } => {
                    self.set(dst, self.build_object(cx, &self.body.fields[start as usize..end as usize])?);
                }
                Instruction::OpenObject { dst } => self.set(dst, JsObject::new(cx).into()),
                Instruction::Call { dst, callee, this, text, args } => {
                    let call = |args: &[Value]| ops::call(cx, self.get(callee), self.get(this), self.get(text), args);
                    self.set(dst, self.with_values(args, call)?);
                }
                Instruction::Iterate { source, state, iterable, text } => {
                    self.set(source, ops::iterate(cx, self.get(iterable), self.get(text), self.register(state))?);
                }
                Instruction::IterateElement { dst, source, state } => {
                    self.set(dst, self.iterate_next(cx, source, state)?.or_undefined());
                }

                Instruction::Jump(target) => *next = target,
                Instruction::IfTruthy(value, fork) => *next = fork.choose(self.get(value).to_boolean()),
                Instruction::IfNullish(value, fork) => *next = fork.choose(self.get(value).is_nullish()),
                Instruction::IfUndefined(value, fork) => *next = fork.choose(self.get(value).is_undefined()),
                Instruction::IfHole(value, fork) => *next = fork.choose(self.get(value).is_hole()),
                Instruction::IterateNext { dst, source, state, fork } => {
                    let value = self.iterate_next(cx, source, state)?;
                    if !value.is_hole() {
                        self.set(dst, value);
                    }
                    *next = fork.choose(!value.is_hole());
                }
                Instruction::Return(value) => return Ok(self.get(value)),
                Instruction::Throw(value) => return cx.throw(self.get(value)),
            }
        }
    }
}

/// The operation, with the signature of the comparisons that can throw.
#[inline(always)]
fn strict_equal(cx: &mut Context, lhs: Value, rhs: Value) -> JsResult {
    Ok(ops::strict_equal(cx, lhs, rhs))
}

#[inline(always)]
fn same(_: &mut Context, lhs: Value, rhs: Value) -> JsResult {
    Ok((lhs == rhs).into())
}
