//! `Buffer` as a function, and the functions on it.

use ingot_buffers::{ArrayBuffer, Bytes, JsTypedArray, Window};
use ingot_builtins::{invalid_argument, invalid_type};
use ingot_core::prelude::*;

use crate::allocate::{POOL_SIZE, filled_buffer, from_string, new_buffer, reserve, unshared, view};
use crate::arguments::{self, MAX_LENGTH, as_uint8_array, outside_bounds, uint8_array};
use crate::encoding::copy_prefix;
use crate::{Encoding, PROTOTYPE, method, methods};

pub static FUNCTIONS: &[Builtin] = &[
    Builtin::computed("poolSize", |_| POOL_SIZE.into()).enumerable(),
    method("from", 3, |cx, _, args| from(cx, args.get(0), args.get(1), args.get(2))),
    method("copyBytesFrom", 3, copy_bytes_from),
    method("of", 0, |cx, _, args| from_numbers(cx, &args)),
    method("alloc", 3, |cx, _, args| alloc(cx, args.get(0), args.get(1), args.get(2))),
    method("allocUnsafe", 1, |cx, _, args| {
        let size = arguments::size(cx, args.get(0))?;
        reserve(cx, size).map(|bytes| view(cx, bytes))
    }),
    method("allocUnsafeSlow", 1, |cx, _, args| alloc(cx, args.get(0), Value::UNDEFINED, Value::UNDEFINED)),
    method("isBuffer", 1, |cx, _, args| {
        let Some(object) = args.get(0).as_object() else { return Ok(false.into()) };
        let prototype = PROTOTYPE.get(cx);
        Ok(object.inherits_from(cx, prototype)?.into())
    }),
    method("compare", 2, |cx, _, args| {
        let (first, second) = (uint8_array(cx, args.get(0), "buf1")?, uint8_array(cx, args.get(1), "buf2")?);
        Ok(methods::order(first, second))
    }),
    method("isEncoding", 1, |_, _, args| Ok(Encoding::named(args.get(0)).is_some().into())),
    method("concat", 2, concat),
    method("byteLength", 2, byte_length),
];

pub fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    match args.get(0).is_number() {
        true if args.get(1).is_string() => invalid_argument(cx, "string", "string", args.get(0)),
        true => alloc(cx, args.get(0), Value::UNDEFINED, Value::UNDEFINED),
        false => from(cx, args.get(0), args.get(1), args.get(2)),
    }
}

fn alloc(cx: &mut Context, size: Value, fill: Value, encoding: Value) -> JsResult {
    let size = arguments::size(cx, size)?;
    let bytes = unshared(cx, size)?;
    if !fill.is_undefined() && fill != Value::smi(0) && size > 0 {
        let pattern = methods::fill_pattern(cx, fill, encoding)?;
        methods::repeat_into(bytes, &pattern);
    }
    Ok(view(cx, bytes))
}

/// The second argument is an encoding for a string, and an offset for an `ArrayBuffer`.
fn from(cx: &mut Context, source: Value, second: Value, length: Value) -> JsResult {
    if let Some(text) = source.as_string() {
        let is_named = second.as_string().is_some_and(|name| !name.is_empty());
        let encoding = if is_named { Encoding::from_value(cx, second)? } else { Encoding::Utf8 };
        return from_string(cx, text, encoding);
    }
    if let Some(bytes) = as_uint8_array(source) {
        return bytes.read(|bytes| new_buffer(cx, bytes));
    }
    if let Some(buffer) = source.downcast::<ArrayBuffer>() {
        return from_array_buffer(cx, buffer, second, length);
    }
    if let Some(object) = source.as_object().filter(|object| !object.is_callable()) {
        cx.check_stack()?;
        if let Some(method) = source.get_method(cx, key!("valueOf"))? {
            let inner = method.call(cx, source, &[])?;
            if inner != source && (inner.is_string() || inner.is_object()) {
                return from(cx, inner, second, length);
            }
        }
        if let Some(elements) = elements_of(cx, object)? {
            return from_numbers(cx, &elements);
        }
        if object.get(cx, key!(Symbol.toPrimitive))?.is_callable() {
            let primitive = source.to_primitive(cx, Hint::String)?;
            if primitive.is_string() {
                return from(cx, primitive, second, length);
            }
        }
    }
    let expected = "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object";
    invalid_type(cx, "first argument", expected, source)
}

/// The elements of an array-like object, or of what `toJSON` makes of a buffer.
fn elements_of(cx: &mut Context, object: JsObject) -> JsResult<Option<List>> {
    let length = object.get(cx, key!("length"))?;
    if length.is_number() {
        return object.list_from_array_like(cx).map(Some);
    }
    if !length.is_undefined() || object.get(cx, key!("buffer"))?.downcast::<ArrayBuffer>().is_some() {
        return Ok(Some(List::new()));
    }
    let is_json = object.get(cx, key!("type"))?.as_string().is_some_and(|name| name.is("Buffer"));
    let data = object.get(cx, key!("data"))?.as_array().filter(|_| is_json);
    data.map(|data| data.object().list_from_array_like(cx)).transpose()
}

fn from_numbers(cx: &mut Context, numbers: &[Value]) -> JsResult {
    let bytes: Vec<_> = numbers.iter().map(|number| Ok(number.to_int32(cx)? as u8)).collect::<JsResult<_>>()?;
    new_buffer(cx, &bytes)
}

fn from_array_buffer(cx: &mut Context, buffer: Gc<ArrayBuffer>, offset: Value, length: Value) -> JsResult {
    let offset = offset.to_integer_or_infinity(cx)?;
    let length = length.defined().map(|length| length.to_integer_or_infinity(cx)).transpose()?;
    let window = Window { buffer, offset: offset as usize };
    let Some(available) = window.available().filter(|_| offset >= 0.0) else {
        return outside_bounds(cx, Some("offset"));
    };
    match length.map_or(available, |length| length as usize) {
        length if length <= available => Ok(view(cx, Bytes { window, length })),
        _ => outside_bounds(cx, Some("length")),
    }
}

fn copy_bytes_from(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(array) = JsTypedArray::of(args.get(0)) else {
        return invalid_argument(cx, "view", "TypedArray", args.get(0));
    };
    let start = arguments::offset(cx, args.get(1), "offset", MAX_LENGTH, 0)?.min(array.len());
    let count = arguments::offset(cx, args.get(2), "length", MAX_LENGTH, MAX_LENGTH)?.min(array.len() - start);
    let (size, bytes) = (array.kind().size(), Bytes { window: array.window(), length: array.byte_length() });
    bytes.slice(start * size..(start + count) * size).read(|bytes| new_buffer(cx, bytes))
}

fn concat(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let Some(list) = args.get(0).as_array() else { return invalid_argument(cx, "list", "Array", args.get(0)) };
    let (items, mut total) = (list.object().list_from_array_like(cx)?, 0);
    for (index, &item) in items.iter().enumerate() {
        total += as_uint8_array(item).map_or_else(|| uint8_array(cx, item, &format!("list[{index}]")), Ok)?.length;
    }
    let length = if items.is_empty() { 0 } else { arguments::offset(cx, args.get(1), "length", MAX_LENGTH, total)? };
    filled_buffer(cx, length, |target| {
        let parts = items.iter().filter_map(|&item| as_uint8_array(item));
        let end = parts.fold(0, |end, part| end + part.read(|part| copy_prefix(part, &mut target[end..])));
        target[end..].fill(0);
    })
}

fn byte_length(cx: &mut Context, _: Value, args: Args) -> JsResult {
    if let Some(text) = args.get(0).as_string() {
        return Ok(Encoding::named(args.get(1)).unwrap_or(Encoding::Utf8).byte_length(text.units()).into());
    }
    match Bytes::of(args.get(0)) {
        Some(bytes) => Ok(bytes.length.into()),
        None => invalid_type(cx, "string", "of type string or an instance of Buffer or ArrayBuffer", args.get(0)),
    }
}
