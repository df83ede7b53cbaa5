//! The properties of functions, which are made when they are first needed, and classes.

use std::borrow::Cow;

use ingot_abi::ShapeId;
use ingot_abi::cells::Binding;
use ingot_abi::frame::FunctionKind;

use super::{as_closure, info_of};
use crate::coroutine;
use crate::intrinsics::{FUNCTION_PROTOTYPE, OBJECT_PROTOTYPE};
use crate::object::Dictionary;
use crate::prelude::*;
use crate::shape::Known;

pub(crate) fn is_lazy_key(key: PropertyKey) -> bool {
    key == key!("prototype") || key == key!("name") || key == key!("length")
}

/// Whether `object` has [`ShapeId::CLOSURE`], but not the prototype of that shape.
#[inline(always)]
pub(crate) fn is_lazy_coroutine(object: JsObject) -> bool {
    object.shape_id() == ShapeId::CLOSURE
        && info_of(object.into()).is_some_and(|info| info.signature.kind.is_coroutine())
}

/// The length, the name and the kind that a function starts with.
fn static_description(cx: &mut Context, function: Value) -> (u32, JsString, FunctionKind) {
    match (info_of(function), NativeCode::of(function)) {
        (Some(info), _) => (info.length, JsString::from_cell(info.name), info.signature.kind),
        (_, Some(code)) => (code.length.into(), JsString::new(cx, &code.full_name()), FunctionKind::Plain),
        _ => unreachable!("only closures and native functions are lazy"),
    }
}

/// Gives a new function its real prototype and its own properties. It never collects.
#[inline(never)]
pub(crate) fn materialize(cx: &mut Context, function: JsObject) {
    let _hold = cx.heap.no_collection();
    let Some(info) = info_of(function.into()).filter(|info| info.signature.kind == FunctionKind::Plain) else {
        return materialize_any(cx, function);
    };
    let shape = cx.known_shape(Known::Method, |cx| {
        let parent = FUNCTION_PROTOTYPE.get(cx);
        described_shape(cx, function, Some(parent))
    });
    // SAFETY: a lazy function has one free slot, and the shape has its class.
    unsafe { function.start_overflow(cx, shape, [info.length.into(), JsString::from_cell(info.name).into()]) }
}

#[inline(never)]
fn materialize_any(cx: &mut Context, function: JsObject) {
    let (length, name, kind) = match super::bound::binding(function.into()) {
        Some((target, count)) => {
            let (length, name, _) = static_description(cx, target);
            let name = JsString::new(cx, &format!("bound {name}"));
            (length.saturating_sub(count as u32), name, FunctionKind::Plain)
        }
        None => static_description(cx, function.into()),
    };
    let (parent, instances) = match kind {
        FunctionKind::Ordinary => (&FUNCTION_PROTOTYPE, Some(&OBJECT_PROTOTYPE)),
        FunctionKind::Generator => (&coroutine::GENERATOR_FUNCTION_PROTOTYPE, Some(&coroutine::GENERATOR_PROTOTYPE)),
        FunctionKind::Async => (&coroutine::ASYNC_FUNCTION_PROTOTYPE, None),
        FunctionKind::AsyncGenerator => {
            (&coroutine::ASYNC_GENERATOR_FUNCTION_PROTOTYPE, Some(&coroutine::ASYNC_GENERATOR_PROTOTYPE))
        }
        _ => (&FUNCTION_PROTOTYPE, None),
    };
    let parent = parent.get(cx);
    describe_new(cx, function, Some(parent), length.into(), name);
    if let Some(instances) = instances {
        let parent = instances.get(cx);
        let prototype = JsObject::with_capacity(cx, Some(parent), 1);
        if kind == FunctionKind::Ordinary {
            prototype.put(cx, key!("constructor"), function.into(), Attributes::HIDDEN);
        }
        function.put(cx, key!("prototype"), prototype.into(), Attributes::WRITABLE);
    }
}

/// Gives a lazy function a prototype, and its first two properties.
pub(super) fn describe_new(
    cx: &mut Context,
    function: JsObject,
    parent: Option<JsObject>,
    length: Value,
    name: JsString,
) {
    let _hold = cx.heap.no_collection();
    let shape = described_shape(cx, function, parent);
    // SAFETY: a lazy function has one free slot, and the shape has its class.
    unsafe { function.start_overflow(cx, shape, [length, name.into()]) }
}

#[inline(never)]
fn described_shape(cx: &mut Context, function: JsObject, parent: Option<JsObject>) -> ShapeId {
    let root = cx.root_shape(function.class(), parent, 1);
    let add = |shape, key| cx.tagged_transition(shape, key, Attributes::CONFIGURABLE);
    add(add(root, key!("length")), key!("name"))
}

/// `SetFunctionLength` and `SetFunctionName`.
pub fn define_length_and_name(cx: &mut Context, function: JsObject, length: Value, name: JsString) {
    function.put(cx, key!("length"), length, Attributes::CONFIGURABLE);
    function.put(cx, key!("name"), name.into(), Attributes::CONFIGURABLE);
}

/// The name of a function that is defined under `key`.
pub fn name_for_key(cx: &mut Context, key: PropertyKey) -> JsResult<JsString> {
    let Some(symbol) = key.as_symbol() else { return key.to_value(cx).to_string(cx) };
    match symbol.description() {
        None => Ok(JsString::empty()),
        Some(name) if symbol.is_private() => Ok(name),
        Some(name) => string!("[").concat(cx, name)?.concat(cx, string!("]")),
    }
}

/// What `Function.prototype.toString` gives.
pub fn source_text(function: JsObject) -> Cow<'static, str> {
    match info_of(function.into()).filter(|info| info.source_length > 0) {
        Some(info) => {
            // SAFETY: the text is static data.
            let text = unsafe { std::slice::from_raw_parts(info.source, info.source_length as usize) };
            String::from_utf8_lossy(text)
        }
        None => {
            let name = NativeCode::of(function.into()).map(NativeCode::full_name);
            // The text must parse, which it would not with a name such as `$&`.
            let name = name.filter(|name| !name.contains(['&', '+', '`', '\''])).unwrap_or_default();
            format!("function {name}() {{ [native code] }}").into()
        }
    }
}

/// `[[HomeObject]]`, if the function keeps one.
pub fn home_object(function: Value) -> Option<Value> {
    let (closure, info) = as_closure(function)?;
    let capture = closure.captures().get(info.home_capture as usize)?;
    // SAFETY: the shape of bindings.
    let binding = unsafe { crate::convert::cell_if::<Binding>(capture, |shape| shape == ShapeId::BINDING) };
    Some(binding.map_or(capture, |binding| binding.value())).filter(|home| home.is_object())
}

/// Makes a new closure the constructor of a class that extends `parent`, and returns its `prototype`.
pub(crate) fn create_class(cx: &mut Context, constructor: JsObject, parent: Value) -> JsResult<JsObject> {
    let inherited = match parent {
        Value::HOLE => OBJECT_PROTOTYPE.value(cx),
        Value::NULL => parent,
        _ if parent.is_constructor() => parent.get(cx, key!("prototype"))?,
        _ => {
            return cx
                .type_error(format_args!("Class extends value {} is not a constructor or null", describe(parent)));
        }
    };
    if !inherited.is_object() && !inherited.is_null() {
        let shown = describe(inherited);
        return cx.type_error(format_args!("Class extends value does not have valid prototype property {shown}"));
    }
    let prototype = JsObject::with_capacity(cx, inherited.as_object(), 1);
    prototype.become_dictionary(cx, 4);
    Dictionary::add(cx, prototype, key!("constructor"), constructor.into(), Attributes::HIDDEN);
    if parent.is_object() {
        constructor.replace_prototype(cx, parent.as_object());
    }
    constructor.put(cx, key!("prototype"), prototype.into(), Attributes::empty());
    Ok(prototype)
}
