//! What can be asked of any value: its type, its conversions, and comparisons.

use ingot_abi::{Gc, JsResult, ShapeId, Value};

use crate::class::ObjectClass;
use crate::number::{self, MAX_SAFE_INTEGER};
use crate::{Context, JsArray, JsBigInt, JsObject, JsString, JsSymbol, PropertyKey, describe, key, string, wrapper};

/// A value, by its type in the language.
#[derive(Clone, Copy)]
pub enum Variant {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(JsString),
    Symbol(JsSymbol),
    BigInt(JsBigInt),
    Object(JsObject),
}

/// The preferred type of `ToPrimitive`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hint {
    Default,
    Number,
    String,
}

/// The cell behind `value`, if its shape passes `test`.
///
/// # Safety
/// Every cell whose shape passes is a `T`.
#[inline(always)]
pub(crate) unsafe fn cell_if<T>(value: Value, test: impl FnOnce(ShapeId) -> bool) -> Option<Gc<T>> {
    // SAFETY: the caller vouches for the test.
    value.as_cell().filter(|cell| test(cell.shape())).map(|cell| unsafe { cell.cast() })
}

/// The abstract operations on a [`Value`], under the names that the specification gives them.
pub trait ValueExt: Copy + Into<Value> {
    #[inline(always)]
    fn as_string(self) -> Option<JsString> {
        // SAFETY: the shapes of strings.
        unsafe { cell_if(self.into(), ShapeId::is_string) }.map(JsString)
    }

    #[inline(always)]
    fn as_symbol(self) -> Option<JsSymbol> {
        // SAFETY: the shape of symbols.
        unsafe { cell_if(self.into(), |shape| shape == ShapeId::SYMBOL) }.map(JsSymbol)
    }

    #[inline(always)]
    fn as_bigint(self) -> Option<JsBigInt> {
        // SAFETY: the shape of BigInts.
        unsafe { cell_if(self.into(), |shape| shape == ShapeId::BIGINT) }.map(JsBigInt)
    }

    #[inline(always)]
    fn as_object(self) -> Option<JsObject> {
        // SAFETY: the shapes of objects.
        unsafe { cell_if(self.into(), ShapeId::is_object) }.map(JsObject)
    }

    /// The array, of any shape. A proxy is none: see [`ValueExt::is_array`].
    #[inline(always)]
    fn as_array(self) -> Option<JsArray> {
        self.as_object().and_then(JsArray::from_object)
    }

    /// The object, if it is of the class `T`.
    #[inline(always)]
    fn downcast<T: ObjectClass>(self) -> Option<Gc<T>> {
        self.as_object().and_then(JsObject::downcast)
    }

    /// `RequireInternalSlot`, for the receiver of `method`, such as `"Map.prototype.get"`.
    #[inline(always)]
    fn receiver<T: ObjectClass>(self, cx: &mut Context, method: &str) -> JsResult<Gc<T>> {
        self.downcast().map_or_else(|| cx.incompatible_receiver(method, self.into()), Ok)
    }

    #[inline]
    fn variant(self) -> Variant {
        let value: Value = self.into();
        if let Some(number) = value.as_number() {
            return Variant::Number(number);
        }
        (self.as_object().map(Variant::Object))
            .or_else(|| self.as_string().map(Variant::String))
            .or_else(|| value.as_boolean().map(Variant::Boolean))
            .or_else(|| self.as_symbol().map(Variant::Symbol))
            .or_else(|| self.as_bigint().map(Variant::BigInt))
            .unwrap_or(if value.is_null() { Variant::Null } else { Variant::Undefined })
    }

    /// `None` for `undefined`.
    #[inline(always)]
    fn defined(self) -> Option<Value> {
        Some(self.into()).filter(|value| !value.is_undefined())
    }

    /// `undefined` for the hole.
    #[inline(always)]
    fn or_undefined(self) -> Value {
        if self.into().is_hole() { Value::UNDEFINED } else { self.into() }
    }

    /// The result of `typeof`.
    fn type_of(self) -> JsString {
        match self.variant() {
            Variant::Undefined => string!("undefined"),
            Variant::Boolean(_) => string!("boolean"),
            Variant::Number(_) => string!("number"),
            Variant::String(_) => string!("string"),
            Variant::Symbol(_) => string!("symbol"),
            Variant::BigInt(_) => string!("bigint"),
            _ if self.into().is_callable() => string!("function"),
            _ => string!("object"),
        }
    }

    #[inline]
    fn is_constructor(self) -> bool {
        self.as_object().is_some_and(JsObject::is_constructor)
    }

    /// `IsArray`, which looks through proxies.
    #[inline]
    fn is_array(self, cx: &mut Context) -> JsResult<bool> {
        self.as_object().map_or(Ok(false), |object| object.is_array(cx))
    }

    /// The value, or the `TypeError` that it is not a function.
    #[inline]
    fn require_callable(self, cx: &mut Context) -> JsResult {
        let value = self.into();
        if value.is_callable() { Ok(value) } else { cx.not_a_function(value) }
    }

    /// `RequireObjectCoercible`, for the receiver of `method`.
    #[inline]
    fn require_coercible(self, cx: &mut Context, method: &str) -> JsResult {
        let value = self.into();
        if value.is_nullish() { cx.type_error(format_args!("{method} called on null or undefined")) } else { Ok(value) }
    }

    #[inline(always)]
    fn to_boolean(self) -> bool {
        let value = self.into();
        if let Some(boolean) = value.as_boolean() {
            return boolean;
        }
        match value.as_cell() {
            Some(cell) if cell.shape().is_object() => true,
            Some(_) => {
                !self.as_string().is_some_and(JsString::is_empty) && !self.as_bigint().is_some_and(|n| n.is_zero())
            }
            None => value.as_number().is_some_and(|number| number.abs() > 0.0),
        }
    }

    #[inline]
    fn to_primitive(self, cx: &mut Context, hint: Hint) -> JsResult {
        self.as_object().map_or(Ok(self.into()), |object| object_to_primitive(cx, object, hint))
    }

    #[inline(always)]
    fn to_number(self, cx: &mut Context) -> JsResult<f64> {
        self.into().as_number().map_or_else(|| other_to_number(cx, self.into()), Ok)
    }

    /// A number or a BigInt.
    #[inline]
    fn to_numeric(self, cx: &mut Context) -> JsResult {
        let primitive = self.to_primitive(cx, Hint::Number)?;
        if primitive.is_number() || primitive.as_bigint().is_some() {
            return Ok(primitive);
        }
        other_to_number(cx, primitive).map(Value::number)
    }

    #[inline]
    fn to_integer_or_infinity(self, cx: &mut Context) -> JsResult<f64> {
        self.to_number(cx).map(number::to_integer_or_infinity)
    }

    #[inline]
    fn to_int32(self, cx: &mut Context) -> JsResult<i32> {
        self.into().as_smi().map_or_else(|| self.to_number(cx).map(number::to_int32), Ok)
    }

    #[inline]
    fn to_uint32(self, cx: &mut Context) -> JsResult<u32> {
        self.to_int32(cx).map(i32::cast_unsigned)
    }

    #[inline]
    fn to_length(self, cx: &mut Context) -> JsResult<u64> {
        Ok((self.to_number(cx)? as u64).min(MAX_SAFE_INTEGER))
    }

    /// `ToIndex`, with the message of its `RangeError`.
    fn to_index(self, cx: &mut Context, message: &str) -> JsResult<u64> {
        let index = self.to_integer_or_infinity(cx)?;
        if (0.0..=MAX_SAFE_INTEGER as f64).contains(&index) { Ok(index as u64) } else { cx.range_error(message) }
    }

    /// A position in `0..=length` that counts from the end if it is negative, or `default` for `undefined`.
    #[inline]
    fn to_relative_index(self, cx: &mut Context, length: u64, default: u64) -> JsResult<u64> {
        let Some(value) = self.defined() else { return Ok(default) };
        let relative = value.as_smi().map_or_else(|| Ok(value.to_number(cx)? as i64), |smi| Ok(smi.into()))?;
        Ok(if relative < 0 { length.saturating_add_signed(relative) } else { length.min(relative as u64) })
    }

    fn to_bigint(self, cx: &mut Context) -> JsResult<JsBigInt> {
        let primitive = self.to_primitive(cx, Hint::Number)?;
        match primitive.variant() {
            Variant::BigInt(value) => Ok(value),
            Variant::Boolean(value) => Ok(JsBigInt::from_i128(cx, value.into())),
            Variant::String(text) => JsBigInt::parse(cx, text.units())
                .map_or_else(|| cx.syntax_error(format_args!("Cannot convert {text} to a BigInt")), Ok),
            _ => cx.type_error(format_args!("Cannot convert {} to a BigInt", describe(primitive))),
        }
    }

    #[inline(always)]
    fn to_string(self, cx: &mut Context) -> JsResult<JsString> {
        self.as_string().map_or_else(|| other_to_string(cx, self.into()), Ok)
    }

    #[inline(always)]
    fn to_object(self, cx: &mut Context) -> JsResult<JsObject> {
        self.as_object().map_or_else(|| wrapper::wrap(cx, self.into()), Ok)
    }

    #[inline]
    fn to_property_key(self, cx: &mut Context) -> JsResult<PropertyKey> {
        match self.into().as_smi() {
            Some(index @ 0..) => Ok(PropertyKey::index(index as u64)),
            _ if let Some(name) = self.as_string() => Ok(PropertyKey::from_string(cx, name)),
            _ => other_to_property_key(cx, self.into()),
        }
    }

    /// `GetV`: reads a property of any value, and throws for `undefined` and `null`.
    #[inline]
    fn get(self, cx: &mut Context, key: PropertyKey) -> JsResult {
        crate::cache::get(cx, self.into(), key)
    }

    /// `GetMethod`.
    fn get_method(self, cx: &mut Context, key: PropertyKey) -> JsResult<Option<Value>> {
        let method = self.get(cx, key)?;
        if method.is_nullish() { Ok(None) } else { method.require_callable(cx).map(Some) }
    }

    /// `Call`.
    #[inline(always)]
    fn call(self, cx: &mut Context, this: Value, arguments: &[Value]) -> JsResult {
        crate::function::call(cx, self.into(), this, arguments)
    }

    /// `Construct`, where a `new_target` of `None` is the constructor itself.
    #[inline]
    fn construct(self, cx: &mut Context, arguments: &[Value], new_target: Option<Value>) -> JsResult<JsObject> {
        crate::function::construct(cx, self.into(), arguments, new_target.unwrap_or(self.into()))
    }

    /// `Invoke`.
    fn invoke(self, cx: &mut Context, key: PropertyKey, arguments: &[Value]) -> JsResult {
        self.get(cx, key)?.call(cx, self.into(), arguments)
    }

    /// `IsStrictlyEqual`.
    #[inline(always)]
    fn strict_equals(self, other: Value) -> bool {
        let value = self.into();
        match value.as_number() {
            Some(number) => Some(number) == other.as_number(),
            None => value == other || (value.is_pointer() && other.is_pointer() && same_contents(value, other)),
        }
    }

    #[inline]
    fn same_value(self, other: Value) -> bool {
        match (self.into().as_number(), other.as_number()) {
            (Some(a), Some(b)) => a.to_bits() == b.to_bits(),
            _ => self.strict_equals(other),
        }
    }

    #[inline(always)]
    fn same_value_zero(self, other: Value) -> bool {
        self.into() == other || self.strict_equals(other)
    }
}

impl ValueExt for Value {}

#[inline(always)]
fn same_contents(a: Value, b: Value) -> bool {
    match a.as_string() {
        Some(a) => Some(a) == b.as_string(),
        None => a.as_bigint().is_some_and(|a| Some(a) == b.as_bigint()),
    }
}

fn object_to_primitive(cx: &mut Context, object: JsObject, hint: Hint) -> JsResult {
    let Some(method) = Value::from(object).get_method(cx, key!(Symbol.toPrimitive))? else {
        return ordinary_to_primitive(cx, object, hint);
    };
    let hint = match hint {
        Hint::Default => string!("default"),
        Hint::Number => string!("number"),
        Hint::String => string!("string"),
    };
    let result = method.call(cx, object.into(), &[hint.into()])?;
    if result.is_object() { cx.type_error("Cannot convert object to primitive value") } else { Ok(result) }
}

/// `OrdinaryToPrimitive`.
pub fn ordinary_to_primitive(cx: &mut Context, object: JsObject, hint: Hint) -> JsResult {
    let (to_string, value_of) = (key!("toString"), key!("valueOf"));
    for name in if hint == Hint::String { [to_string, value_of] } else { [value_of, to_string] } {
        let method = object.get(cx, name)?;
        if method.is_callable() {
            let result = method.call(cx, object.into(), &[])?;
            if !result.is_object() {
                return Ok(result);
            }
        }
    }
    cx.type_error("Cannot convert object to primitive value")
}

fn other_to_number(cx: &mut Context, value: Value) -> JsResult<f64> {
    match value.variant() {
        Variant::Undefined => Ok(f64::NAN),
        Variant::Null => Ok(0.0),
        Variant::Boolean(value) => Ok(u8::from(value).into()),
        Variant::Number(number) => Ok(number),
        Variant::String(text) => Ok(number::parse(text.units())),
        Variant::Symbol(_) => cx.type_error("Cannot convert a Symbol value to a number"),
        Variant::BigInt(_) => cx.type_error("Cannot convert a BigInt value to a number"),
        Variant::Object(object) => object_to_primitive(cx, object, Hint::Number)?.to_number(cx),
    }
}

fn other_to_string(cx: &mut Context, value: Value) -> JsResult<JsString> {
    match value.variant() {
        Variant::Undefined => Ok(string!("undefined")),
        Variant::Null => Ok(string!("null")),
        Variant::Boolean(true) => Ok(string!("true")),
        Variant::Boolean(false) => Ok(string!("false")),
        Variant::Number(number) => Ok(number::to_string(cx, number)),
        Variant::String(text) => Ok(text),
        Variant::Symbol(_) => cx.type_error("Cannot convert a Symbol value to a string"),
        Variant::BigInt(value) => Ok(value.to_text(cx)),
        Variant::Object(object) => object_to_primitive(cx, object, Hint::String)?.to_string(cx),
    }
}

fn other_to_property_key(cx: &mut Context, value: Value) -> JsResult<PropertyKey> {
    let primitive = value.to_primitive(cx, Hint::String)?;
    if let Some(symbol) = primitive.as_symbol() {
        return Ok(symbol.into());
    }
    if let Some(index @ 0..) = primitive.as_integer() {
        return Ok(PropertyKey::index(index as u64));
    }
    let string = primitive.to_string(cx)?;
    Ok(PropertyKey::from_string(cx, string))
}
