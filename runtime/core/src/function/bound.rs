//! Bound functions: native functions that capture the target, `this` and the arguments.
//!
//! One whose target has no properties yet has none either, since its `name` and `length` follow from static data.

use ingot_abi::ShapeId;
use ingot_abi::cells::Closure;

use super::properties::describe_new;
use super::{NATIVE_SHAPE, SHORT_LIST, fill_few, is_lazy_coroutine};
use crate::prelude::*;

static FUNCTION: NativeCode = NativeCode::with_entry("", 0, enter);
static CONSTRUCTOR: NativeCode = NativeCode::with_entry("", 0, enter).constructor();

/// The captures before the arguments.
const FIXED: usize = 2;

/// ECMA-262 `sec-function.prototype.bind`
pub fn bind(cx: &mut Context, target: JsObject, this: Value, arguments: &[Value]) -> JsResult<JsObject> {
    let is_lazy = match target.shape_id() {
        ShapeId::CLOSURE => !is_lazy_coroutine(target),
        shape => shape == NATIVE_SHAPE && bound_target(target.into()).is_none(),
    };
    let code = if target.is_constructor() { &CONSTRUCTOR } else { &FUNCTION };
    let bound = with_joined(&[target.into(), this], arguments, |captures| code.instantiate(cx, captures));
    if !is_lazy {
        describe_as(cx, bound, target, arguments.len())?;
    }
    Ok(bound)
}

fn describe_as(cx: &mut Context, bound: JsObject, target: JsObject, count: usize) -> JsResult<()> {
    let prototype = target.get_prototype_of(cx)?;
    let length =
        if target.has_own_property(cx, key!("length"))? { target.get(cx, key!("length"))?.as_number() } else { None };
    let length = crate::number::to_integer_or_infinity(length.unwrap_or(0.0)) - count as f64;
    let name = target.get(cx, key!("name"))?.as_string().unwrap_or_else(JsString::empty);
    let name = string!("bound ").concat(cx, name)?;
    describe_new(cx, bound, prototype, length.max(0.0).into(), name);
    Ok(())
}

#[inline(always)]
fn with_joined<T>(first: &[Value], second: &[Value], work: impl FnOnce(&[Value]) -> T) -> T {
    let (mut few, many) = ([Value::UNDEFINED; SHORT_LIST], first.len() + second.len() > SHORT_LIST);
    let list = many.then(|| join(first, second));
    if !many {
        fill_few(&mut few, first);
        fill_few(&mut few[first.len()..], second);
    }
    work(list.as_deref().unwrap_or_else(|| &few[..first.len() + second.len()]))
}

#[cold]
fn join(first: &[Value], second: &[Value]) -> List {
    first.iter().chain(second).copied().collect()
}

/// # Safety
/// `function` is bound.
unsafe fn captures<'a>(function: Value) -> &'a [Value] {
    // SAFETY: a native function is a closure. The captures of this one never change, and a pointer into it pins it.
    unsafe {
        let closure = Gc::<Closure>::from_address(function.bits() as usize);
        &*(std::ptr::from_ref(closure.captures().without_barrier()) as *const [Value])
    }
}

/// The target of a bound function, and how many arguments it has been given.
pub(super) fn binding(function: Value) -> Option<(Value, usize)> {
    // SAFETY: only bound functions have these codes.
    let captures = (FUNCTION.is(function) || CONSTRUCTOR.is(function)).then(|| unsafe { captures(function) })?;
    Some((captures[0], captures.len() - FIXED))
}

pub fn bound_target(function: Value) -> Option<Value> {
    binding(function).map(|(target, _)| target)
}

unsafe extern "C" fn enter(callee: Value, _: Value, new_target: Value, argc: usize, argv: *const Value) -> JsResult {
    // SAFETY: this is the entry of bound functions only, and the caller passes `argc` values.
    let (captures, passed) = unsafe { (captures(callee), super::values(argc, argv)) };
    let (cx, target, this) = (Context::current(), captures[0], captures[1]);
    if new_target.is_undefined() && captures.len() == FIXED {
        return target.call(cx, this, passed);
    }
    with_joined(&captures[FIXED..], passed, |arguments| match new_target {
        Value::UNDEFINED => target.call(cx, this, arguments),
        _ => target.construct(cx, arguments, Some(new_target).filter(|&other| other != callee)).map(Value::from),
    })
}
