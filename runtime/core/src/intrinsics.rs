//! The intrinsics that the language itself refers to. Most of their properties come from [`Part`](crate::Part)s.

use ingot_abi::frame::FunctionKind;
use ingot_abi::{JsResult, Representation, ShapeId, Value};

use crate::array::{self, JsArray};
use crate::collection::{MapObject, SetObject};
use crate::intrinsic::nothing;
use crate::wrapper::{StringObject, Wrapper};
use crate::{Args, Attributes, Builtin, Context, Intrinsic, JsObject, JsString, NativeCode, function, key, operators};

/// The global object.
pub static GLOBAL: Intrinsic = Intrinsic::object(&[
    Builtin::object("globalThis", &GLOBAL),
    Builtin::computed("undefined", |_| Value::UNDEFINED).with(Attributes::empty()),
    Builtin::constant("NaN", f64::NAN),
    Builtin::constant("Infinity", f64::INFINITY),
    Builtin::computed("eval", |cx| crate::eval::EVAL.instantiate(cx, &[]).into()),
    Builtin::tag("global"),
]);

/// Has a property for each built-in module, under its specifier. The own properties of that object are its exports.
pub static MODULES: Intrinsic = Intrinsic::object(&[Builtin::object("ingot:internals", &INTERNALS)]).inherits_nothing();

/// `ingot:internals`.
pub static INTERNALS: Intrinsic = Intrinsic::object(&[]);

pub static OBJECT_PROTOTYPE: Intrinsic = Intrinsic::object(&[]).inherits_nothing();

pub static FUNCTION_PROTOTYPE: Intrinsic = Intrinsic::function(
    NativeCode::new("", 0, nothing),
    &[Builtin::computed("@@hasInstance", |cx| HAS_INSTANCE.instantiate(cx, &[]).into()).with(Attributes::empty())],
)
.inherits(&OBJECT_PROTOTYPE)
.with_instances(ShapeId::CLOSURE, &function::CLOSURE);

pub(crate) static HAS_INSTANCE: NativeCode = NativeCode::new("@@hasInstance", 1, |cx, this, args| {
    operators::ordinary_has_instance(cx, this, args.get(0)).map(Value::from)
});

pub static ARRAY_PROTOTYPE: Intrinsic = Intrinsic::custom(|cx, parent| JsArray::with_prototype(cx, parent).into(), &[])
    .with_instances(ShapeId::array(Representation::Tagged), &array::CLASS);

pub static STRING_PROTOTYPE: Intrinsic =
    Intrinsic::custom(|cx, parent| StringObject::create(cx, parent, JsString::empty().cell()).into(), &[]);
pub static NUMBER_PROTOTYPE: Intrinsic =
    Intrinsic::custom(|cx, parent| Wrapper::create(cx, parent, Value::smi(0)).into(), &[]);
pub static BOOLEAN_PROTOTYPE: Intrinsic =
    Intrinsic::custom(|cx, parent| Wrapper::create(cx, parent, Value::FALSE).into(), &[]);
pub static SYMBOL_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
pub static BIGINT_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);

pub static MAP_PROTOTYPE: Intrinsic = Intrinsic::object(&[]).with_instances(ShapeId::MAP, MapObject::CLASS);
pub static SET_PROTOTYPE: Intrinsic = Intrinsic::object(&[]).with_instances(ShapeId::SET, SetObject::CLASS);
pub static TYPED_ARRAY_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);

pub static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::method("@@iterator", 0, |_, this, _| Ok(this))]);
pub static ASYNC_ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Builtin::method("@@asyncIterator", 0, |_, this, _| Ok(this))]);

/// `%ThrowTypeError%`.
pub static THROW_TYPE_ERROR: Intrinsic = Intrinsic::custom(
    |cx, _| {
        static CODE: NativeCode = NativeCode::new("", 0, throw_type_error);
        let thrower = CODE.instantiate(cx, &[]);
        thrower.put(cx, key!("length"), Value::smi(0), Attributes::empty());
        thrower.put(cx, key!("name"), JsString::empty().into(), Attributes::empty());
        crate::object::ordinary::prevent_extensions(cx, thrower);
        thrower
    },
    &[],
);

fn throw_type_error(cx: &mut Context, this: Value, _: Args) -> JsResult {
    // In every engine, the `caller` and the `arguments` of a sloppy function can be read.
    let signature = function::info_of(this).map(|info| info.signature);
    if signature.is_some_and(|signature| !signature.strict && signature.kind == FunctionKind::Ordinary) {
        return Ok(Value::NULL);
    }
    cx.type_error(
        "'caller', 'callee', and 'arguments' properties may not be accessed on strict mode functions or the arguments \
         objects for calls to them",
    )
}

/// The prototype that the properties of a primitive come from, or `None` for `undefined` and `null`.
pub fn prototype_of_primitive(cx: &mut Context, value: Value) -> Option<JsObject> {
    use crate::{ValueExt, Variant};
    let intrinsic = match value.variant() {
        Variant::String(_) => &STRING_PROTOTYPE,
        Variant::Number(_) => &NUMBER_PROTOTYPE,
        Variant::Boolean(_) => &BOOLEAN_PROTOTYPE,
        Variant::Symbol(_) => &SYMBOL_PROTOTYPE,
        Variant::BigInt(_) => &BIGINT_PROTOTYPE,
        Variant::Undefined | Variant::Null | Variant::Object(_) => return None,
    };
    Some(intrinsic.get(cx))
}
