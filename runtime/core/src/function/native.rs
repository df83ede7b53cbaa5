//! Functions written in Rust.

use ingot_abi::cells::Closure;
use ingot_abi::frame::{Code, Entry};
use ingot_abi::{Header, ShapeId};

use crate::prelude::*;

/// A builtin: `fn(cx, this, args)`.
pub type NativeFn = fn(&mut Context, Value, Args) -> JsResult;

/// A [`NativeFn`] by its own type: the name of a function, or a closure that captures nothing.
pub trait NativeBody: Fn(&mut Context, Value, Args) -> JsResult + Copy {}

impl<F: Fn(&mut Context, Value, Args) -> JsResult + Copy> NativeBody for F {}

/// Advances the iterator that is its operand: the next value, or `None` at the end.
pub type StepFn = fn(&mut Context, Value) -> JsResult<Option<Value>>;

/// As [`ShapeId::CLOSURE`], for native functions.
pub(crate) const NATIVE_SHAPE: ShapeId = ShapeId(ShapeId::FIRST_STATIC.0 - 1);

/// Native functions have the layout of closures.
pub(crate) static NATIVE: Class = Class::new("Function").with_layout::<Closure>();

/// The static description of a native function.
#[repr(C)]
pub struct NativeCode {
    code: Code,
    function: NativeFn,
    pub(crate) step: Option<StepFn>,
    pub(crate) name: &'static str,
    pub(crate) length: u16,
    pub(super) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Method,
    Constructor,
    Getter,
    Setter,
}

impl NativeCode {
    pub const fn new(name: &'static str, length: u16, function: NativeFn) -> Self {
        Self { code: Code { entry: enter }, function, step: None, name, length, role: Role::Method }
    }

    /// As [`NativeCode::new`], with `function` in an entry of its own. That saves each call an indirect jump.
    pub const fn inlined<F: NativeBody>(name: &'static str, length: u16, _function: F) -> Self {
        Self::with_entry(name, length, enter_inlined::<F>)
    }

    /// A function that does without [`Args`].
    pub(crate) const fn with_entry(name: &'static str, length: u16, entry: Entry) -> Self {
        Self { code: Code { entry }, ..Self::new(name, length, crate::intrinsic::nothing) }
    }

    pub const fn constructor(self) -> Self {
        Self { role: Role::Constructor, ..self }
    }

    pub(crate) const fn getter(self) -> Self {
        Self { role: Role::Getter, ..self }
    }

    pub(crate) const fn setter(self) -> Self {
        Self { role: Role::Setter, ..self }
    }

    /// For a `next` method: what it does without arguments, short of making the result object.
    pub const fn with_step(self, step: StepFn) -> Self {
        Self { step: Some(step), ..self }
    }

    /// A new function, which finds `captures` through [`Args::capture`].
    #[inline]
    pub fn instantiate(&'static self, cx: &mut Context, captures: &[Value]) -> JsObject {
        super::new_function(cx, NATIVE_SHAPE, &self.code, captures)
    }

    /// The code of `value`, if that is a native function.
    #[inline]
    pub fn of(value: Value) -> Option<&'static Self> {
        let object =
            value.as_object().filter(|object| object.shape_id() == NATIVE_SHAPE || object.class() == &NATIVE)?;
        // SAFETY: the objects of this class are closures whose code is a `NativeCode`.
        Some(unsafe { &*object.0.cast::<Closure>().code().cast() })
    }

    /// Whether `value` is a native function that the program has not made with `bind`.
    pub fn is_builtin(value: Value) -> bool {
        Self::of(value).is_some() && super::bound_target(value).is_none()
    }

    /// Whether `value` is an instance of this code.
    #[inline]
    pub fn is(&'static self, value: Value) -> bool {
        super::code_of(value) == Some(&raw const self.code)
    }

    pub(super) fn full_name(&self) -> String {
        let prefix = match self.role {
            Role::Getter => "get ",
            Role::Setter => "set ",
            Role::Method | Role::Constructor => "",
        };
        match self.name.strip_prefix("@@") {
            Some(symbol) => format!("{prefix}[Symbol.{symbol}]"),
            None => format!("{prefix}{}", self.name),
        }
    }
}

/// A native function with no properties.
pub(crate) fn new_bare_native(cx: &mut Context, code: &'static NativeCode, prototype: Option<JsObject>) -> JsObject {
    let shape = cx.root_shape(&NATIVE, prototype, 1);
    super::new_function(cx, shape, &code.code, &[])
}

/// The arguments of a call. It dereferences to the slice of those that were passed.
#[derive(Clone, Copy)]
pub struct Args<'a> {
    values: &'a [Value],
    callee: Gc<Closure>,
    new_target: Value,
}

impl<'a> Args<'a> {
    /// `undefined` if it was not passed.
    #[inline(always)]
    pub fn get(self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    /// The arguments from `start` on.
    #[inline(always)]
    pub fn from(self, start: usize) -> &'a [Value] {
        self.values.get(start..).unwrap_or_default()
    }

    /// `undefined` in a call.
    #[inline(always)]
    pub fn new_target(self) -> Value {
        self.new_target
    }

    /// `new.target`, or the `TypeError` that the constructor `name` was called.
    #[inline]
    pub fn require_new(self, cx: &mut Context, name: &str) -> JsResult {
        self.new_target.defined().map_or_else(|| cx.type_error(format_args!("Constructor {name} requires 'new'")), Ok)
    }

    #[inline(always)]
    pub fn callee(self) -> Value {
        self.callee.into()
    }

    #[inline(always)]
    pub fn capture(self, index: usize) -> Value {
        self.callee.captures().at(index)
    }
}

impl std::ops::Deref for Args<'_> {
    type Target = [Value];

    #[inline(always)]
    fn deref(&self) -> &[Value] {
        self.values
    }
}

unsafe extern "C" fn enter_inlined<F: NativeBody>(
    callee: Value,
    this: Value,
    new_target: Value,
    argc: usize,
    argv: *const Value,
) -> JsResult {
    const { assert!(size_of::<F>() == 0, "a pointer to a function needs `NativeCode::new`") };
    // SAFETY: the type has no data, and there has been a value of it. The rest is as in `enter`.
    let (function, callee, values) =
        unsafe { (std::mem::zeroed::<F>(), Gc::from_address(callee.bits() as usize), super::values(argc, argv)) };
    function(Context::current(), this, Args { values, callee, new_target })
}

unsafe extern "C" fn enter(callee: Value, this: Value, new_target: Value, argc: usize, argv: *const Value) -> JsResult {
    // Whoever calls through an entry has checked the stack.
    let cx = Context::current();
    // SAFETY: this is the entry of native functions only, and the caller passes `argc` values.
    let (callee, values) = unsafe { (Gc::<Closure>::from_address(callee.bits() as usize), super::values(argc, argv)) };
    debug_assert!(callee.has(Header::CALLABLE));
    // SAFETY: the code of a native function is a `NativeCode`.
    let code = unsafe { &*callee.code().cast::<NativeCode>() };
    (code.function)(cx, this, Args { values, callee, new_target })
}
