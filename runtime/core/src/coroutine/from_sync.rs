//! Getting an async iterator, and wrapping a synchronous one as such.

use ingot_abi::frame::ResumeMode;

use crate::iteration::{self, call_for_iterator, require_result, result_object};
use crate::prelude::*;
use crate::promise::{self, Promise};

object_class! {
    struct AsyncFromSync { iterator: Value, next: Value } as Class::new("Async-from-Sync Iterator");
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::method("next", 1, |cx, this, args| method(cx, this, ResumeMode::Next, args)),
    Builtin::method("return", 1, |cx, this, args| method(cx, this, ResumeMode::Return, args)),
    Builtin::method("throw", 1, |cx, this, args| method(cx, this, ResumeMode::Throw, args)),
])
.inherits_nothing();

/// The iterator of `GetIterator(iterable, async)`. `text` is the source of `iterable`, or empty.
pub fn get_async_iterator(cx: &mut Context, iterable: Value, text: JsString) -> JsResult<JsObject> {
    if let Some(method) = iterable.get_method(cx, key!(Symbol.asyncIterator))? {
        return call_for_iterator(cx, iterable, method, key!(Symbol.asyncIterator));
    }
    match iterable.get_method(cx, key!(Symbol.iterator))? {
        Some(method) => async_from_sync(cx, iterable, method),
        None => {
            let shown = if text.is_empty() { iterable } else { text.into() };
            cx.type_error(format_args!("{} is not async iterable", describe(shown)))
        }
    }
}

/// `CreateAsyncFromSyncIterator` over the iterator that `method` makes.
pub fn async_from_sync(cx: &mut Context, iterable: Value, method: Value) -> JsResult<JsObject> {
    let iterator = call_for_iterator(cx, iterable, method, key!(Symbol.iterator))?;
    let (next, prototype) = (iterator.get(cx, key!("next"))?, PROTOTYPE.get(cx));
    Ok(AsyncFromSync::create(cx, prototype, iterator.into(), next).into())
}

fn method(cx: &mut Context, this: Value, mode: ResumeMode, args: Args) -> JsResult {
    let wrapper = this.receiver::<AsyncFromSync>(cx, "next")?;
    let promise = Promise::new(cx);
    if let Err(thrown) = forward(cx, wrapper, promise, mode, args) {
        let reason = cx.catch(thrown);
        promise::settle(cx, promise, Err(reason));
    }
    Ok(promise.into())
}

/// Calls the synchronous method, and then does `AsyncFromSyncIteratorContinuation`.
fn forward(
    cx: &mut Context,
    wrapper: Gc<AsyncFromSync>,
    promise: Gc<Promise>,
    mode: ResumeMode,
    args: Args,
) -> JsResult<()> {
    static UNWRAP: NativeCode =
        NativeCode::new("", 1, |cx, _, args| Ok(result_object(cx, args.get(0), args.capture(0) == Value::TRUE)));
    static CLOSE: NativeCode = NativeCode::new("", 1, |cx, _, args| close_and_throw(cx, args.capture(0), args.get(0)));

    let iterator = wrapper.iterator();
    let method = match mode {
        ResumeMode::Next => Some(wrapper.next()),
        ResumeMode::Return => iterator.get_method(cx, key!("return"))?,
        ResumeMode::Throw | ResumeMode::Fail => iterator.get_method(cx, key!("throw"))?,
    };
    let Some(method) = method else {
        if mode == ResumeMode::Throw {
            iteration::close(cx, iterator)?;
            return cx.type_error("The iterator does not provide a 'throw' method");
        }
        let result = result_object(cx, args.get(0), true);
        promise::complete(cx, promise, Ok(result));
        return Ok(());
    };
    let result = method.call(cx, iterator, &args[..args.len().min(1)])?;
    let result = require_result(cx, result)?;
    let done = result.get(cx, key!("done"))?.to_boolean();
    let value = result.get(cx, key!("value"))?;
    let closes = !done && mode != ResumeMode::Return;
    let awaited = match promise::to_promise(cx, value) {
        Err(thrown) if closes => {
            let reason = cx.catch(thrown);
            close_and_throw(cx, iterator, reason)
        }
        awaited => awaited,
    }?;
    let on_fulfilled = UNWRAP.instantiate(cx, &[done.into()]).into();
    let on_rejected = if closes { CLOSE.instantiate(cx, &[iterator]).into() } else { Value::UNDEFINED };
    promise::perform_then(cx, awaited, on_fulfilled, on_rejected, Some(promise.into()));
    Ok(())
}

fn close_and_throw<T>(cx: &mut Context, iterator: Value, reason: Value) -> JsResult<T> {
    Iteration::from_words([iterator, Value::UNDEFINED]).close_quietly(cx);
    cx.throw(reason)
}
