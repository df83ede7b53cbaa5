//! `DOMException`.

use ingot_core::error::{self, ERROR_PROTOTYPE};
use ingot_core::prelude::*;

use crate::interface::{invalid_this, new_instance};

static NAME: StaticSymbol = StaticSymbol::hidden();
static MESSAGE: StaticSymbol = StaticSymbol::hidden();

macro_rules! codes {
    ($($code:literal $constant:literal $name:literal,)*) => {
        const CODES: &[(i32, &str)] = &[$(($code, $name)),*];

        pub static DOM_EXCEPTION: Intrinsic = Intrinsic::constructor(
            "DOMException",
            0,
            construct,
            &PROTOTYPE,
            &[$(Builtin::constant($constant, $code as f64).enumerable()),*],
        );

        static PROTOTYPE: Intrinsic = Intrinsic::object(&[
            Builtin::object("constructor", &DOM_EXCEPTION),
            Builtin::getter("name", |cx, this, _| field(cx, this, &NAME)).enumerable(),
            Builtin::getter("message", |cx, this, _| field(cx, this, &MESSAGE)).enumerable(),
            Builtin::getter("code", code).enumerable(),
            $(Builtin::constant($constant, $code as f64).enumerable(),)*
            Builtin::tag("DOMException"),
        ])
        .inherits(&ERROR_PROTOTYPE);
    };
}

codes! {
    1 "INDEX_SIZE_ERR" "IndexSizeError",
    2 "DOMSTRING_SIZE_ERR" "DOMStringSizeError",
    3 "HIERARCHY_REQUEST_ERR" "HierarchyRequestError",
    4 "WRONG_DOCUMENT_ERR" "WrongDocumentError",
    5 "INVALID_CHARACTER_ERR" "InvalidCharacterError",
    6 "NO_DATA_ALLOWED_ERR" "NoDataAllowedError",
    7 "NO_MODIFICATION_ALLOWED_ERR" "NoModificationAllowedError",
    8 "NOT_FOUND_ERR" "NotFoundError",
    9 "NOT_SUPPORTED_ERR" "NotSupportedError",
    10 "INUSE_ATTRIBUTE_ERR" "InUseAttributeError",
    11 "INVALID_STATE_ERR" "InvalidStateError",
    12 "SYNTAX_ERR" "SyntaxError",
    13 "INVALID_MODIFICATION_ERR" "InvalidModificationError",
    14 "NAMESPACE_ERR" "NamespaceError",
    15 "INVALID_ACCESS_ERR" "InvalidAccessError",
    16 "VALIDATION_ERR" "ValidationError",
    17 "TYPE_MISMATCH_ERR" "TypeMismatchError",
    18 "SECURITY_ERR" "SecurityError",
    19 "NETWORK_ERR" "NetworkError",
    20 "ABORT_ERR" "AbortError",
    21 "URL_MISMATCH_ERR" "URLMismatchError",
    22 "QUOTA_EXCEEDED_ERR" "QuotaExceededError",
    23 "TIMEOUT_ERR" "TimeoutError",
    24 "INVALID_NODE_TYPE_ERR" "InvalidNodeTypeError",
    25 "DATA_CLONE_ERR" "DataCloneError",
}

pub fn new(cx: &mut Context, name: &str, message: &str) -> JsResult {
    let (prototype, name, message) = (PROTOTYPE.get(cx), JsString::new(cx, name), JsString::new(cx, message));
    Ok(create(cx, prototype, name, message).into())
}

pub fn throw<T>(cx: &mut Context, name: &str, message: &str) -> JsResult<T> {
    let exception = new(cx, name, message)?;
    cx.throw(exception)
}

/// A copy of `object`, if it is a `DOMException`.
pub fn duplicate(cx: &mut Context, object: JsObject) -> JsResult<Option<JsObject>> {
    let [name, message] = [&NAME, &MESSAGE].map(|key| object.get_hidden(cx, key).and_then(Value::as_string));
    let Some((name, message)) = name.zip(message) else { return Ok(None) };
    let prototype = PROTOTYPE.get(cx);
    Ok(Some(create(cx, prototype, name, message)))
}

fn create(cx: &mut Context, prototype: JsObject, name: JsString, message: JsString) -> JsObject {
    let exception = error::new(cx, prototype, None);
    exception.set_hidden(cx, &NAME, name.into());
    exception.set_hidden(cx, &MESSAGE, message.into());
    exception
}

fn construct(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let prototype = new_instance(cx, args, "DOMException", &PROTOTYPE)?;
    let message = args.get(0).defined().map_or(Ok(JsString::empty()), |message| message.to_string(cx))?;
    let options = args.get(1).as_object();
    let name = match options {
        Some(options) => options.get(cx, key!("name"))?,
        None => args.get(1),
    };
    let name = name.defined().map_or(Ok(string!("Error")), |name| name.to_string(cx))?;
    let exception = create(cx, prototype, name, message);
    if let Some(options) = options
        && options.has_property(cx, key!("cause"))?
    {
        let cause = options.get(cx, key!("cause"))?;
        exception.put(cx, key!("cause"), cause, Attributes::HIDDEN);
    }
    Ok(exception.into())
}

fn field(cx: &mut Context, this: Value, key: &'static StaticSymbol) -> JsResult {
    this.as_object().and_then(|this| this.get_hidden(cx, key)).map_or_else(|| invalid_this(cx, "DOMException"), Ok)
}

fn code(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let name = field(cx, this, &NAME)?.to_string(cx)?;
    Ok(Value::smi(CODES.iter().find(|(_, known)| name.is(known)).map_or(0, |&(code, _)| code)))
}
