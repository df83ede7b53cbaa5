//! Calling and constructing.

mod bound;
mod exit;
mod native;
mod properties;
mod stack;

use ingot_abi::cells::{Closure, Function};
use ingot_abi::description::FunctionInfo;
use ingot_abi::frame::{self, Code, FunctionKind};
use ingot_abi::{Header, Representation, ShapeId};

pub use self::bound::{bind, bound_target};
pub(crate) use self::exit::{ExitFrame, exit};
pub use self::native::{Args, NativeBody, NativeCode, NativeFn, StepFn};
pub(crate) use self::native::{NATIVE, NATIVE_SHAPE, new_bare_native};
pub(crate) use self::properties::{create_class, is_lazy_coroutine, is_lazy_key, materialize};
pub use self::properties::{define_length_and_name, home_object, name_for_key, source_text};
pub use self::stack::Frame;
pub(crate) use self::stack::{ValueStack, frame_pointer};
use crate::convert::cell_if;
use crate::intrinsics::OBJECT_PROTOTYPE;
use crate::object::DEFAULT_CAPACITY;
use crate::prelude::*;
use crate::shape::{self, Description};

/// The class of the functions of the program.
pub(crate) static CLOSURE: Class = Class::new("Function").with_layout::<Closure>();

/// # Safety
/// `count` values are at `first`, or `count` is zero.
#[inline(always)]
pub unsafe fn values<'a>(count: usize, first: *const Value) -> &'a [Value] {
    // SAFETY: the caller vouches for the values.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } }
}

#[inline(always)]
fn new_function(cx: &mut Context, shape: ShapeId, code: &'static Code, captures: &[Value]) -> JsObject {
    // SAFETY: callers pass the shape of a function without properties, and all fields are set here.
    let closure = unsafe { cx.allocate_unfilled::<Closure>(shape, Header::CALLABLE, captures.len()) };
    closure.set_code(code);
    // There are few captures, and a loop is quicker than the call of `memcpy` that it would become.
    closure
        .captures()
        .without_barrier()
        .iter()
        .zip(captures)
        .for_each(|(to, &from)| to.set(std::hint::black_box(from)));
    JsObject(closure.upcast().upcast())
}

#[inline(always)]
pub fn new_closure(cx: &mut Context, info: &'static FunctionInfo, captures: &[Value]) -> JsObject {
    new_function(cx, ShapeId::CLOSURE, &info.code, captures)
}

#[inline(always)]
pub(crate) fn code_of(value: Value) -> Option<*const Code> {
    // SAFETY: whatever is callable is a `Function`.
    value.is_callable().then(|| unsafe { Gc::<Function>::from_address(value.bits() as usize) }.code())
}

/// The closure and its description, if `value` is a function of the program.
#[inline(always)]
pub fn as_closure(value: Value) -> Option<(Gc<Closure>, &'static FunctionInfo)> {
    let is_closure =
        |shape| shape == ShapeId::CLOSURE || (value.is_callable() && Context::current().shape(shape).class == &CLOSURE);
    // SAFETY: the objects of the class are closures, whose code is a `FunctionInfo`.
    unsafe { cell_if::<Closure>(value, is_closure).map(|closure| (closure, &*closure.code().cast())) }
}

#[inline(always)]
pub fn info_of(value: Value) -> Option<&'static FunctionInfo> {
    as_closure(value).map(|(_, info)| info)
}

pub(crate) fn is_constructor(object: JsObject) -> bool {
    let value = Value::from(object);
    object.is_callable()
        && (info_of(value).map(|info| info.signature.kind.is_constructor()))
            .or_else(|| NativeCode::of(value).map(|code| code.role == native::Role::Constructor))
            .unwrap_or_else(|| object.class().exotic.is_some_and(|exotic| exotic.is_constructor(object)))
}

/// All that `GetFunctionRealm` can do with a single realm: throw for a revoked proxy.
pub(crate) fn check_realm(cx: &mut Context, function: Value) -> JsResult<()> {
    let target = |function: &Value| bound_target(*function).or_else(|| function.as_object()?.proxy_target());
    if std::iter::successors(Some(function), target).any(Value::is_null) {
        return cx.type_error("Cannot perform 'GetFunctionRealm' on a proxy that has been revoked");
    }
    Ok(())
}

/// # Safety
/// `code` is that of `callee`, which is ready for this `this` and `new_target`.
#[inline(always)]
unsafe fn enter(code: *const Code, callee: Value, this: Value, new_target: Value, arguments: &[Value]) -> JsResult {
    // An optimised body checks the stack only before the calls that it makes directly.
    Context::current().check_stack()?;
    // SAFETY: the caller vouches for the code.
    unsafe { ((*code).entry)(callee, this, new_target, arguments.len(), arguments.as_ptr()) }
}

/// `None` if `callee` is no function.
#[inline(always)]
pub(crate) fn try_call(callee: Value, this: Value, arguments: &[Value]) -> Option<JsResult> {
    // SAFETY: any function can be called.
    code_of(callee).map(|code| unsafe { enter(code, callee, this, Value::UNDEFINED, arguments) })
}

#[inline(always)]
pub(crate) fn call(cx: &mut Context, callee: Value, this: Value, arguments: &[Value]) -> JsResult {
    try_call(callee, this, arguments).unwrap_or_else(|| cx.not_a_function(callee))
}

/// ECMA-262 `sec-function.prototype.call`
pub static CALL: NativeCode = NativeCode::inlined("call", 1, |cx, this, args| this.call(cx, args.get(0), args.from(1)));

/// How many arguments a call gathers on the machine stack.
pub(crate) const SHORT_LIST: usize = 8;

/// Copies at most [`SHORT_LIST`] values, which takes less time than a call of `memcpy`.
#[inline(always)]
pub(crate) fn fill_few(target: &mut [Value], values: &[Value]) {
    for (place, &value) in target.iter_mut().zip(values).take(SHORT_LIST) {
        // Otherwise the loop is turned into that call.
        *place = std::hint::black_box(value);
    }
}

/// ECMA-262 `sec-function.prototype.apply`
pub static APPLY: NativeCode = NativeCode::inlined("apply", 2, |cx, this, args| {
    this.require_callable(cx)?;
    let mut buffer = [Value::UNDEFINED; SHORT_LIST];
    if let Some(arguments) = args.get(1).as_object().and_then(|list| list.short_list(cx, &mut buffer)) {
        return this.call(cx, args.get(0), arguments);
    }
    let arguments = if args.get(1).is_nullish() { List::new() } else { argument_list(cx, args.get(1))? };
    this.call(cx, args.get(0), &arguments)
});

/// `CreateListFromArrayLike`.
pub fn argument_list(cx: &mut Context, value: Value) -> JsResult<List> {
    match value.as_object() {
        Some(object) => object.list_from_array_like(cx),
        None => cx.type_error("CreateListFromArrayLike called on non-object"),
    }
}

pub(crate) fn construct(cx: &mut Context, callee: Value, arguments: &[Value], new_target: Value) -> JsResult<JsObject> {
    try_construct(cx, callee, arguments, new_target).unwrap_or_else(|| cx.not_a_constructor(callee))
}

/// `None` if `callee` is no constructor.
#[inline(always)]
pub(crate) fn try_construct(
    cx: &mut Context,
    callee: Value,
    arguments: &[Value],
    new_target: Value,
) -> Option<JsResult<JsObject>> {
    let known =
        callee.as_object().filter(|_| callee == new_target).and_then(|function| cx.recall_constructor(function));
    let Some((shape, capacity)) = known.filter(|known| known.is_base).and_then(|known| known.start) else {
        return construct_slowly(cx, callee, arguments, new_target);
    };
    // SAFETY: the shape has this capacity and no properties, and a base constructor is given its `this`.
    unsafe {
        let this = cx.allocate_slots(shape, capacity).into();
        Some(run_constructor(cx, callee, this, new_target, arguments))
    }
}

#[inline(never)]
fn construct_slowly(
    cx: &mut Context,
    callee: Value,
    arguments: &[Value],
    new_target: Value,
) -> Option<JsResult<JsObject>> {
    let is_native = NativeCode::of(callee).is_some_and(|code| code.role == native::Role::Constructor);
    let Some(info) = (!is_native).then(|| info_of(callee)).flatten() else {
        let code = code_of(callee).filter(|_| is_native || callee.is_constructor())?;
        // SAFETY: a constructor that is no closure makes its own object.
        let result = unsafe { enter(code, callee, Value::UNDEFINED, new_target, arguments) };
        return Some(result.map(|object| object.as_object().expect("a builtin constructs an object")));
    };
    info.signature.kind.is_constructor().then(|| {
        let derived = info.signature.kind == FunctionKind::DerivedConstructor;
        let this = if derived { Value::HOLE } else { create_this(cx, info, new_target)?.into() };
        // SAFETY: the kind was checked, and `this` is what it calls for.
        unsafe { run_constructor(cx, callee, this, new_target, arguments) }
    })
}

/// # Safety
/// `callee` is a constructor of the program, and `this` is what its kind calls for.
#[inline(always)]
unsafe fn run_constructor(
    cx: &mut Context,
    callee: Value,
    this: Value,
    new_target: Value,
    arguments: &[Value],
) -> JsResult<JsObject> {
    // SAFETY: the caller vouches for the callee.
    let result = unsafe {
        enter(Gc::<Function>::from_address(callee.bits() as usize).code(), callee, this, new_target, arguments)
    }?;
    Ok(complete_construction(cx, callee, this, new_target, result))
}

#[inline]
fn complete_construction(cx: &mut Context, callee: Value, this: Value, new_target: Value, result: Value) -> JsObject {
    let object = result.as_object().or_else(|| this.as_object()).expect("a derived constructor returns an object");
    if callee == new_target {
        finish_instance(cx, object, new_target);
    }
    object
}

fn instance_of_function(info: &FunctionInfo) -> Option<Description> {
    // SAFETY: the pointer is null or leads to static data.
    unsafe { info.instance.as_ref().map(|&typed| Description::new(typed)) }
}

#[inline]
fn create_this(cx: &mut Context, callee: &FunctionInfo, new_target: Value) -> JsResult<JsObject> {
    let known = new_target.as_object().and_then(|function| cx.constructor(function));
    if let Some((shape, capacity)) = known.and_then(|known| known.start) {
        // SAFETY: the shape has this capacity, and no properties.
        return Ok(unsafe { cx.allocate_slots(shape, capacity) });
    }
    let prototype = OBJECT_PROTOTYPE.for_new_target(cx, new_target)?;
    let expected = info_of(new_target).and_then(instance_of_function).or_else(|| instance_of_function(callee));
    let capacity = expected.map_or(DEFAULT_CAPACITY, |typed| typed.list().capacity);
    let object = JsObject::with_capacity(cx, Some(prototype), capacity);
    if let Some(mut known) = new_target.as_object().and_then(|function| cx.recall_constructor(function)) {
        known.start = Some((object.shape_id(), capacity));
        cx.update_constructor(known);
    }
    Ok(object)
}

#[inline]
pub(crate) fn finish_instance(cx: &mut Context, object: JsObject, new_target: Value) {
    if cx.shapes.is_static(object.shape_id()) {
        return;
    }
    match new_target.as_object().and_then(|function| cx.recall_constructor(function)) {
        // SAFETY: the shapes differ at most in their ids.
        Some(known) if known.finish.0 == object.shape_id() => unsafe { object.cell().set_shape(known.finish.1) },
        _ => finish_new_instance(cx, object, new_target),
    }
}

#[inline(never)]
fn finish_new_instance(cx: &mut Context, object: JsObject, new_target: Value) {
    let (before, typed) = (object.shape_id(), info_of(new_target).and_then(instance_of_function));
    typed.inspect(|&typed| shape::finish_object(cx, object, typed));
    if typed
        .is_none_or(|typed| typed.is_all_tagged() || !typed.may_finish(object.shape(cx)) && before == object.shape_id())
        && let Some(mut known) = new_target.as_object().and_then(|function| cx.recall_constructor(function))
        // An instance that is finished early comes here twice, and the first time is the one that takes long.
        && (before != object.shape_id() || known.finish.0 == known.finish.1)
    {
        known.finish = (before, object.shape_id());
        cx.update_constructor(known);
    }
}

/// The entry that builds a frame and runs a function's body.
///
/// # Safety
/// As for any `Entry`, and `callee` is a closure.
#[unsafe(export_name = "ingot_enter_baseline")]
pub unsafe extern "C" fn enter_baseline(
    callee: Value,
    this: Value,
    new_target: Value,
    argc: usize,
    argv: *const Value,
) -> JsResult {
    // SAFETY: the caller vouches for the closure and the arguments.
    let (info, arguments) = unsafe {
        (&*Gc::<Closure>::from_address(callee.bits() as usize).code().cast::<FunctionInfo>(), values(argc, argv))
    };
    let signature = info.signature;
    let cx = Context::current();
    cx.check_stack()?;
    cx.with_frame(info.frame_size as usize, |cx, frame| {
        let (fixed, parameters) = frame.split_at(frame::FIRST_PARAMETER as usize);
        fixed[frame::CALLEE as usize].set(callee);
        fixed[frame::THIS as usize].set(this);
        fixed[frame::NEW_TARGET as usize].set(new_target);
        let named = arguments.len().min(signature.parameters as usize);
        parameters.iter().zip(&arguments[..named]).for_each(|(register, &argument)| register.set(argument));
        if signature.rest || signature.arguments || signature.kind.is_coroutine() {
            return run_special(cx, info, frame, arguments);
        }
        // SAFETY: the frame is filled as the function's signature asks.
        unsafe { (info.baseline)(frame_pointer(frame), 0) }
    })
}

#[inline(never)]
fn run_special(cx: &mut Context, info: &'static FunctionInfo, frame: Frame, arguments: &[Value]) -> JsResult {
    let signature = info.signature;
    let mut collect = |register: u32, values| {
        frame[register as usize].set(JsArray::from_values_as(cx, Representation::Tagged, values).into());
    };
    if signature.rest {
        collect(signature.rest_register(), arguments.get(signature.parameters as usize..).unwrap_or_default());
    }
    if signature.arguments {
        collect(signature.arguments_register(), arguments);
    }
    if signature.kind.is_coroutine() {
        return crate::coroutine::start(cx, info, frame);
    }
    // SAFETY: the frame is filled as the function's signature asks.
    unsafe { (info.baseline)(frame_pointer(frame), 0) }
}
