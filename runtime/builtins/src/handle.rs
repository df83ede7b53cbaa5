//! Objects through which the library holds on to Rust state, such as a hash in progress.

use std::any::Any;
use std::cell::RefCell;

use ingot_core::foreign::Foreign;
use ingot_core::intrinsics::OBJECT_PROTOTYPE;
use ingot_core::prelude::*;

object_class! {
    struct Handle { state: Gc<Foreign> } as Class::new("Handle");
}

/// `state` must hold no values.
pub fn new<T: Any>(cx: &mut Context, state: T) -> Value {
    let (state, prototype) = (Foreign::new(cx, RefCell::new(state)), OBJECT_PROTOTYPE.get(cx));
    Handle::create(cx, prototype, state).into()
}

/// Calls `access` with the state of a handle that was made with a `T`. `access` must run no code of the program.
pub fn with<T: Any, R>(
    cx: &mut Context,
    handle: Value,
    access: impl FnOnce(&mut Context, &mut T) -> JsResult<R>,
) -> JsResult<R> {
    let Some(handle) = handle.downcast::<Handle>() else { return cx.type_error("Illegal invocation") };
    access(cx, &mut handle.state().share::<RefCell<T>>().borrow_mut())
}
