//! `structuredClone`. It copies in one pass, with no serialized form in between.
//!
//! The classes of the library take part through the two symbols of `runtime/lib/internal/cloning.ts`.

use ingot_buffers::{ARRAY_BUFFER_PROTOTYPE, ArrayBuffer, Bytes, DATA_VIEW, JsTypedArray, Window};
use ingot_builtins::registered_symbol;
use ingot_core::collection::{Collection, MapObject, SetObject};
use ingot_core::intrinsics::{MAP_PROTOTYPE, OBJECT_PROTOTYPE, SET_PROTOTYPE};
use ingot_core::prelude::*;
use ingot_core::{error, wrapper};
use ingot_text::{DATE_CONSTRUCTOR, DateObject, RegExpObject};

use crate::exception;
use crate::interface::{constructor_name, option, require};

const UNSUPPORTED: &str = "Cannot clone object of unsupported type.";

static ERROR_PROTOTYPES: [(&str, &Intrinsic); 6] = [
    ("EvalError", &error::EVAL_ERROR_PROTOTYPE),
    ("RangeError", &error::RANGE_ERROR_PROTOTYPE),
    ("ReferenceError", &error::REFERENCE_ERROR_PROTOTYPE),
    ("SyntaxError", &error::SYNTAX_ERROR_PROTOTYPE),
    ("TypeError", &error::TYPE_ERROR_PROTOTYPE),
    ("URIError", &error::URI_ERROR_PROTOTYPE),
];

/// The classes with state of their own that Node copies as ordinary objects.
const ORDINARY_CLASSES: [&str; 8] =
    ["Object", "Event", "AbortController", "AbortSignal", "TextEncoder", "TextDecoder", "Timeout", "PerformanceEntry"];

pub fn structured_clone(cx: &mut Context, _: Value, args: Args) -> JsResult {
    require(cx, args, &["value"])?;
    let transfer = match option(cx, args.get(1), key!("transfer"))?.defined() {
        Some(list) => Iteration::start(cx, list)?.to_list(cx)?,
        None => List::new(),
    };
    let cloner = Cloner::new(cx, &transfer);
    for (index, &item) in transfer.iter().enumerate() {
        let is_buffer = item.downcast::<ArrayBuffer>().is_some_and(|buffer| !buffer.shared() && !buffer.is_detached());
        if !is_buffer && item.as_object().and_then(|item| item.peek(cx, cloner.transfer)).is_none() {
            return refuse(cx, "Found invalid value in transferList.");
        }
        if transfer[..index].contains(&item) {
            let name = constructor_name(cx, item)?;
            return refuse(cx, &format!("Transfer list contains duplicate {name}"));
        }
    }
    let copy = cloner.value(cx, args.get(0))?;
    for &item in transfer.iter() {
        match item.downcast::<ArrayBuffer>() {
            Some(buffer) => buffer.detach(),
            None => _ = cloner.value(cx, item)?,
        }
    }
    Ok(copy)
}

pub fn deep_copy(cx: &mut Context, value: Value) -> JsResult {
    Cloner::new(cx, &[]).value(cx, value)
}

fn refuse<T>(cx: &mut Context, message: &str) -> JsResult<T> {
    exception::throw(cx, "DataCloneError", message)
}

fn uncloneable<T>(cx: &mut Context, value: Value) -> JsResult<T> {
    refuse(cx, &format!("{} could not be cloned.", describe(value)))
}

#[derive(Clone, Copy)]
struct Cloner<'a> {
    /// The copy of each object that has been met.
    copies: Gc<MapObject>,
    transferred: &'a [Value],
    /// The keys of the methods that copy and that move an object of the library.
    clone: PropertyKey,
    transfer: PropertyKey,
}

impl<'a> Cloner<'a> {
    fn new(cx: &mut Context, transferred: &'a [Value]) -> Self {
        let [clone, transfer] =
            [string!("ingot.clone"), string!("ingot.transfer")].map(|name| registered_symbol(cx, name).into());
        let prototype = MAP_PROTOTYPE.get(cx);
        Self { copies: MapObject::new(cx, prototype), transferred, clone, transfer }
    }

    /// The copy of an object that the library has a rule for.
    fn platform_object(self, cx: &mut Context, source: JsObject) -> JsResult<Option<JsObject>> {
        if source.prototype(cx).is_none_or(|prototype| OBJECT_PROTOTYPE.is(cx, prototype)) {
            return Ok(None);
        }
        let method = match (source.peek(cx, self.transfer), source.peek(cx, self.clone)) {
            (Some(_), _) if !self.transferred.contains(&source.into()) => {
                return refuse(cx, "Object that needs transfer was found in message but not listed in transferList");
            }
            (None, Some(Value::NULL)) => return refuse(cx, UNSUPPORTED),
            (Some(method), _) | (None, Some(method)) => method,
            (None, None) => return Ok(None),
        };
        let copy = method.call(cx, source.into(), &[])?.to_object(cx)?;
        Ok(Some(self.remember(cx, source, copy)))
    }

    fn value(self, cx: &mut Context, value: Value) -> JsResult {
        match value.variant() {
            Variant::Symbol(_) => uncloneable(cx, value),
            Variant::Object(object) => {
                self.copies.lookup(value).map_or_else(|| Ok(self.object(cx, object)?.into()), Ok)
            }
            _ => Ok(value),
        }
    }

    fn remember(self, cx: &mut Context, source: JsObject, copy: impl Into<JsObject>) -> JsObject {
        let copy = copy.into();
        self.copies.insert(cx, source.into(), Some(copy.into()));
        copy
    }

    fn object(self, cx: &mut Context, source: JsObject) -> JsResult<JsObject> {
        cx.check_stack()?;
        if let Some(array) = JsArray::from_object(source) {
            let copy = JsArray::with_length(cx, array.len() as u64)?;
            self.properties(cx, source, copy.into())
        } else if let Some(copy) = self.platform_object(cx, source)? {
            Ok(copy)
        } else if ORDINARY_CLASSES.contains(&source.class().name) && !source.is_callable() {
            let copy = JsObject::new(cx);
            self.properties(cx, source, copy)
        } else if let Some(map) = source.downcast::<MapObject>() {
            let prototype = MAP_PROTOTYPE.get(cx);
            let copy = MapObject::new(cx, prototype);
            self.remember(cx, source, copy);
            self.entries(cx, &map, &copy, true).map(|()| copy.into())
        } else if let Some(set) = source.downcast::<SetObject>() {
            let prototype = SET_PROTOTYPE.get(cx);
            let copy = SetObject::new(cx, prototype);
            self.remember(cx, source, copy);
            self.entries(cx, &set, &copy, false).map(|()| copy.into())
        } else if source.class() == &error::CLASS {
            self.error(cx, source)
        } else {
            let copy = self.leaf(cx, source)?;
            Ok(self.remember(cx, source, copy))
        }
    }

    fn properties(self, cx: &mut Context, source: JsObject, copy: JsObject) -> JsResult<JsObject> {
        self.remember(cx, source, copy);
        source.for_each_enumerable(
            cx,
            |key| !key.is_symbol(),
            |cx, key, value| {
                let value = self.value(cx, value)?;
                copy.create_data_property_or_throw(cx, key, value)
            },
        )?;
        Ok(copy)
    }

    fn entries(self, cx: &mut Context, source: &Collection, copy: &Collection, has_values: bool) -> JsResult<()> {
        // Getters may change the source while it is copied.
        let entries: List = source.entries().flat_map(|(key, value)| [key, value]).collect();
        for entry in entries.chunks(2) {
            let key = self.value(cx, entry[0])?;
            let value = has_values.then(|| self.value(cx, entry[1])).transpose()?;
            copy.insert(cx, key, value);
        }
        Ok(())
    }

    fn error(self, cx: &mut Context, source: JsObject) -> JsResult<JsObject> {
        if let Some(copy) = exception::duplicate(cx, source)? {
            return Ok(self.remember(cx, source, copy));
        }
        let name = source.get(cx, key!("name"))?.to_string(cx)?;
        let known = ERROR_PROTOTYPES.iter().find(|(known, _)| name.is(known));
        let prototype = known.map_or(&error::ERROR_PROTOTYPE, |&(_, prototype)| prototype).get(cx);
        let message = source.get_own_property(cx, key!("message"))?.and_then(Property::value);
        let message = message.map(|message| message.to_string(cx)).transpose()?;
        let copy = error::new(cx, prototype, message);
        self.remember(cx, source, copy);
        if let Some(stack) = source.get(cx, key!("stack"))?.as_string() {
            copy.set(cx, key!("stack"), stack.into())?;
        }
        if let Some(cause) = source.get_own_property(cx, key!("cause"))?.and_then(Property::value) {
            let cause = self.value(cx, cause)?;
            copy.put(cx, key!("cause"), cause, Attributes::HIDDEN);
        }
        Ok(copy)
    }

    /// Copies an object that cannot lead back to itself.
    fn leaf(self, cx: &mut Context, source: JsObject) -> JsResult<JsObject> {
        let value = Value::from(source);
        let primitive = wrapper::unwrap(value);
        if !primitive.is_object() && primitive.as_symbol().is_none() {
            primitive.to_object(cx)
        } else if let Some(date) = source.downcast::<DateObject>() {
            DATE_CONSTRUCTOR.value(cx).construct(cx, &[Value::number(date.time())], None)
        } else if let Some(regexp) = source.downcast::<RegExpObject>() {
            Ok(regexp.duplicate(cx))
        } else if let Some(buffer) = source.downcast::<ArrayBuffer>() {
            copy_buffer(cx, buffer)
        } else if let Some(Bytes { window, length }) = Bytes::of(value) {
            let (constructor, length) = JsTypedArray::of(value)
                .map_or((&DATA_VIEW, length), |array| (array.intrinsic_constructor(), array.len()));
            let buffer = self.value(cx, window.buffer.into())?;
            let arguments = [buffer, Value::integer(window.offset as i64), Value::integer(length as i64)];
            constructor.value(cx).construct(cx, &arguments, None)
        } else if source.class().name.starts_with("URL") {
            refuse(cx, UNSUPPORTED)
        } else {
            uncloneable(cx, value)
        }
    }
}

/// Shared memory is not copied.
fn copy_buffer(cx: &mut Context, buffer: Gc<ArrayBuffer>) -> JsResult<JsObject> {
    if buffer.shared() {
        return Ok(buffer.into());
    }
    if buffer.is_detached() {
        return refuse(cx, "An ArrayBuffer is detached and could not be cloned.");
    }
    let (prototype, length) = (ARRAY_BUFFER_PROTOTYPE.get(cx), buffer.byte_length());
    let copy = ArrayBuffer::allocate(cx, prototype, length, buffer.resizable().then(|| buffer.max_byte_length()))?;
    Window::whole(copy).copy_from(0, Window::whole(buffer), 0..length);
    Ok(copy.into())
}
