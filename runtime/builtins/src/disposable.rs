//! `DisposableStack` and `AsyncDisposableStack`, and the disposal of iterators.

use ingot_core::dispose::{get_dispose_method, new_suppressed_error};
use ingot_core::prelude::*;
use ingot_core::promise::{self, Promise};

object_class! {
    /// `resources` is an array in which each method follows its receiver, or `undefined` once it is disposed.
    struct Stack { resources: Value, is_async: Value } as Class::new("Object");
}

const fn methods<const ASYNC: bool>(constructor: &'static Intrinsic, dispose: &'static Intrinsic) -> [Builtin; 9] {
    [
        Builtin::object("constructor", constructor),
        Builtin::method("use", 1, use_resource::<ASYNC>),
        Builtin::object(if ASYNC { "disposeAsync" } else { "dispose" }, dispose),
        Builtin::method("adopt", 2, adopt::<ASYNC>),
        Builtin::method("defer", 1, defer::<ASYNC>),
        Builtin::method("move", 0, move_resources::<ASYNC>),
        Builtin::getter("disposed", |cx, this, _| {
            Ok(stack::<ASYNC>(cx, this, "disposed")?.resources().is_undefined().into())
        }),
        Builtin::object(if ASYNC { "@@asyncDispose" } else { "@@dispose" }, dispose),
        Builtin::tag(name::<ASYNC>()),
    ]
}

pub static STACK: Intrinsic = Intrinsic::constructor(name::<false>(), 0, construct::<false>, &STACK_PROTOTYPE, &[]);
static STACK_PROTOTYPE: Intrinsic = Intrinsic::object(&methods::<false>(&STACK, &DISPOSE));
static DISPOSE: Intrinsic = Intrinsic::function(NativeCode::new("dispose", 0, dispose), &[]);

pub static ASYNC_STACK: Intrinsic =
    Intrinsic::constructor(name::<true>(), 0, construct::<true>, &ASYNC_STACK_PROTOTYPE, &[]);
static ASYNC_STACK_PROTOTYPE: Intrinsic = Intrinsic::object(&methods::<true>(&ASYNC_STACK, &DISPOSE_ASYNC));
static DISPOSE_ASYNC: Intrinsic = Intrinsic::function(NativeCode::new("disposeAsync", 0, dispose_async), &[]);

const fn name<const ASYNC: bool>() -> &'static str {
    if ASYNC { "AsyncDisposableStack" } else { "DisposableStack" }
}

fn create<const ASYNC: bool>(cx: &mut Context, new_target: Value, resources: JsArray) -> JsResult {
    let prototype = if ASYNC { &ASYNC_STACK_PROTOTYPE } else { &STACK_PROTOTYPE }.for_new_target(cx, new_target)?;
    Ok(Stack::create(cx, prototype, resources.into(), ASYNC.into()).into())
}

fn construct<const ASYNC: bool>(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (new_target, resources) = (args.require_new(cx, name::<ASYNC>())?, JsArray::new(cx));
    create::<ASYNC>(cx, new_target, resources)
}

fn stack<const ASYNC: bool>(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<Stack>> {
    let stack = this.downcast::<Stack>().filter(|stack| stack.is_async() == ASYNC.into());
    stack.map_or_else(|| cx.incompatible_receiver(&format!("{}.prototype.{method}", name::<ASYNC>()), this), Ok)
}

/// The resources of a stack that has not been disposed.
fn pending<const ASYNC: bool>(cx: &mut Context, this: Value, method: &str) -> JsResult<JsArray> {
    stack::<ASYNC>(cx, this, method)?.resources().as_array().map_or_else(
        || {
            cx.reference_error(format_args!(
                "Cannot call {0}.prototype.{method} on an already-disposed {0}",
                name::<ASYNC>()
            ))
        },
        Ok,
    )
}

fn add(cx: &mut Context, resources: JsArray, receiver: Value, method: Value) -> JsResult<()> {
    [receiver, method].into_iter().try_for_each(|value| resources.push(cx, value))
}

fn use_resource<const ASYNC: bool>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (resources, value) = (pending::<ASYNC>(cx, this, "use")?, args.get(0));
    let method = get_dispose_method(cx, value, ASYNC.into())?;
    add(cx, resources, value, method).map(|()| value)
}

fn adopt<const ASYNC: bool>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    static PASS_VALUE: NativeCode =
        NativeCode::new("", 0, |cx, this, args| args.capture(0).call(cx, Value::UNDEFINED, &[this]));
    let (resources, callback) = (pending::<ASYNC>(cx, this, "adopt")?, args.get(1).require_callable(cx)?);
    let method = PASS_VALUE.instantiate(cx, &[callback]);
    add(cx, resources, args.get(0), method.into()).map(|()| args.get(0))
}

fn defer<const ASYNC: bool>(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let (resources, callback) = (pending::<ASYNC>(cx, this, "defer")?, args.get(0).require_callable(cx)?);
    add(cx, resources, Value::UNDEFINED, callback).map(|()| Value::UNDEFINED)
}

fn move_resources<const ASYNC: bool>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let resources = pending::<ASYNC>(cx, this, "move")?;
    stack::<ASYNC>(cx, this, "move")?.set_resources(Value::UNDEFINED);
    create::<ASYNC>(cx, Value::UNDEFINED, resources)
}

cell_type! {
    /// A run of ECMA-262 `sec-disposeresources`.
    struct Disposal {
        resources: Value,
        /// How much of that array is left.
        remaining: u64,
        /// The hole until something throws.
        error: Value,
    }
}

impl Disposal {
    fn start(cx: &mut Context, stack: Gc<Stack>) -> Gc<Self> {
        let resources = stack.resources();
        stack.set_resources(Value::UNDEFINED);
        Self::create(cx, resources, resources.as_array().map_or(0, |array| array.len() as u64), Value::HOLE)
    }

    /// The next receiver and method. The method is `undefined` for a nullish resource.
    fn next(&self) -> Option<(Value, Value)> {
        let (resources, index) = (self.resources().as_array()?, self.remaining().checked_sub(2)?);
        self.set_remaining(index);
        resources.get(index as usize).zip(resources.get(index as usize + 1))
    }

    fn fail(&self, cx: &mut Context, error: Value) {
        self.set_error(if self.error().is_hole() { error } else { new_suppressed_error(cx, error, self.error()) });
    }

    fn outcome(&self) -> Result<Value, Value> {
        if self.error().is_hole() { Ok(Value::UNDEFINED) } else { Err(self.error()) }
    }
}

/// ECMA-262 `sec-disposablestack.prototype.dispose`
fn dispose(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let disposal = stack::<false>(cx, this, "dispose").map(|stack| Disposal::start(cx, stack))?;
    while let Some((receiver, method)) = disposal.next() {
        if let Some(Err(thrown)) = method.defined().map(|method| method.call(cx, receiver, &[])) {
            let error = cx.catch(thrown);
            disposal.fail(cx, error);
        }
    }
    disposal.outcome().or_else(|error| cx.throw(error))
}

/// ECMA-262 `sec-asyncdisposablestack.prototype.disposeAsync`
fn dispose_async(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let (result, stack) = (Promise::new(cx), stack::<true>(cx, this, "disposeAsync"));
    match cx.settle(stack) {
        Ok(stack) => {
            let disposal = Disposal::start(cx, stack);
            go_on(cx, disposal, result, false);
        }
        Err(error) => promise::settle(cx, result, Err(error)),
    }
    Ok(result.into())
}

/// Disposes of resources until one must be awaited.
fn go_on(cx: &mut Context, disposal: Gc<Disposal>, result: Gc<Promise>, has_awaited: bool) {
    let mut needs_await = false;
    while let Some((receiver, method)) = disposal.next() {
        needs_await |= method.is_undefined();
        let Some(method) = method.defined() else { continue };
        let waiting = method.call(cx, receiver, &[]).and_then(|value| wait(cx, value, disposal, result));
        match cx.settle(waiting) {
            Ok(()) => return,
            Err(error) => disposal.fail(cx, error),
        }
    }
    if needs_await && !has_awaited {
        wait(cx, Value::UNDEFINED, disposal, result).expect("awaiting `undefined` runs no code");
    } else {
        promise::settle(cx, result, disposal.outcome());
    }
}

fn wait(cx: &mut Context, value: Value, disposal: Gc<Disposal>, result: Gc<Promise>) -> JsResult<()> {
    static RESUME: NativeCode = NativeCode::new("", 1, |cx, _, args| {
        let (disposal, result) =
            Disposal::from_value(args.capture(0)).zip(args.capture(1).downcast()).expect("these are the captures");
        if args.capture(2).to_boolean() {
            disposal.fail(cx, args.get(0));
        }
        go_on(cx, disposal, result, true);
        Ok(Value::UNDEFINED)
    });
    let awaited = promise::to_promise(cx, value)?;
    let [on_fulfilled, on_rejected] =
        [false, true].map(|failed| RESUME.instantiate(cx, &[disposal.into(), result.into(), failed.into()]).into());
    promise::perform_then(cx, awaited, on_fulfilled, on_rejected, None);
    Ok(())
}

/// ECMA-262 `sec-%iteratorprototype%-@@dispose`
pub fn dispose_iterator(cx: &mut Context, this: Value, _: Args) -> JsResult {
    call_return(cx, this).map(|_| Value::UNDEFINED)
}

fn call_return(cx: &mut Context, iterator: Value) -> JsResult<Option<Value>> {
    iterator.get_method(cx, key!("return"))?.map(|method| method.call(cx, iterator, &[])).transpose()
}

/// ECMA-262 `sec-%asynciteratorprototype%-@@asyncDispose`
pub fn dispose_async_iterator(cx: &mut Context, this: Value, _: Args) -> JsResult {
    static DISCARD: NativeCode = NativeCode::new("", 1, |_, _, _| Ok(Value::UNDEFINED));
    let result = Promise::new(cx);
    let closing = call_return(cx, this).and_then(|value| value.map(|value| promise::to_promise(cx, value)).transpose());
    match cx.settle(closing) {
        Ok(Some(closing)) => {
            let discard = DISCARD.instantiate(cx, &[]).into();
            promise::perform_then(cx, closing, discard, Value::UNDEFINED, Some(result.into()));
        }
        outcome => promise::settle(cx, result, outcome.map(|_| Value::UNDEFINED)),
    }
    Ok(result.into())
}
