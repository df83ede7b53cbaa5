//! Bound functions.

use ingot_abi::cells::Function;
use ingot_abi::frame::Code;

use crate::prelude::*;

object_class! {
    struct Bound: Function {
        target: Value,
        this: Value,
        /// An array, or `undefined` if there are none.
        arguments: Value,
        constructs: u64,
    } as Class::new("Function").exotic(&BoundMethods);
}

struct BoundMethods;

impl Exotic for BoundMethods {
    fn intercepts(&self, _: PropertyKey) -> bool {
        false
    }

    fn is_constructor(&self, object: JsObject) -> bool {
        object.expect::<Bound>().constructs() != 0
    }
}

/// `BoundFunctionCreate`.
pub fn bind(cx: &mut Context, target: JsObject, this: Value, arguments: &[Value]) -> JsResult<JsObject> {
    static CODE: Code = Code { entry: enter };
    let prototype = target.get_prototype_of(cx)?;
    let arguments = if arguments.is_empty() { Value::UNDEFINED } else { JsArray::from_values(cx, arguments).into() };
    let bound =
        JsObject::from(Bound::create(cx, prototype, target.into(), this, arguments, target.is_constructor().into()));
    // SAFETY: the layout extends `Function`, and the entry is this class's.
    unsafe { bound.make_callable(&CODE) };
    Ok(bound)
}

pub fn bound_target(function: Value) -> Option<Value> {
    function.downcast::<Bound>().map(|bound| bound.target())
}

unsafe extern "C" fn enter(callee: Value, _: Value, new_target: Value, argc: usize, argv: *const Value) -> JsResult {
    // SAFETY: this is the entry of bound functions only, and the caller passes `argc` values.
    let (bound, passed) = unsafe { (Gc::<Bound>::from_address(callee.bits() as usize), super::values(argc, argv)) };
    let cx = Context::current();
    cx.check_stack()?;
    let joined: Option<List> =
        bound.arguments().as_array().map(|own| own.values().chain(passed.iter().copied()).collect());
    let arguments = joined.as_deref().unwrap_or(passed);
    if new_target.is_undefined() {
        return bound.target().call(cx, bound.this(), arguments);
    }
    bound.target().construct(cx, arguments, Some(new_target).filter(|&target| target != callee)).map(Value::from)
}
