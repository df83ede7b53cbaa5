//! What the interfaces share: checking receivers and arguments, and describing themselves to `console.log`.

use ingot_builtins::inspect::{Options, custom_symbol, inspect};
use ingot_builtins::invalid_argument;
use ingot_core::error::TYPE_ERROR_PROTOTYPE;
use ingot_core::prelude::*;

/// A prototype whose instances `console.log` shows by calling `$show`.
macro_rules! prototype {
    ($show:expr, $builtins:expr) => {
        Intrinsic::custom(
            |cx, parent| {
                static SHOW: NativeCode = NativeCode::new("[nodejs.util.inspect.custom]", 2, $show);
                $crate::interface::new_prototype(cx, parent, &SHOW)
            },
            $builtins,
        )
    };
}

/// A read-only attribute of the objects of `$class`.
macro_rules! attribute {
    ($name:literal, |$cx:pat_param, $this:ident: $class:ty| $value:expr) => {
        Builtin::getter($name, |cx, this, _| {
            let $this = $crate::interface::receiver::<$class>(cx, this)?;
            let $cx = cx;
            Ok($value.into())
        })
        .enumerable()
    };
}

pub(crate) use {attribute, prototype};

pub fn new_prototype(cx: &mut Context, parent: Option<JsObject>, show: &'static NativeCode) -> JsObject {
    let prototype = JsObject::with_capacity(cx, parent, 1);
    let key = custom_symbol(cx);
    let show = show.instantiate(cx, &[]);
    prototype.put(cx, key.into(), show.into(), Attributes::HIDDEN);
    prototype
}

/// The options for the contents of an object, from the arguments of its method for `console.log`.
pub fn show_options(cx: &mut Context, args: Args) -> JsResult<Options> {
    Options::default().updated_from(cx, args.get(1))
}

pub fn constructor_name(cx: &mut Context, this: Value) -> JsResult<JsString> {
    this.get(cx, key!("constructor"))?.get(cx, key!("name"))?.to_string(cx)
}

/// A plain object with these attributes of `this`.
pub fn snapshot(cx: &mut Context, this: Value, attributes: &[&str]) -> JsResult {
    let object = JsObject::new(cx);
    for name in attributes {
        let key = PropertyKey::from_text(cx, name);
        let value = this.get(cx, key)?;
        object.put(cx, key, value, Attributes::DEFAULT);
    }
    Ok(object.into())
}

/// Shows the name of the class and these attributes.
pub fn show(cx: &mut Context, this: Value, args: Args, attributes: &[&str]) -> JsResult {
    let options = show_options(cx, args)?;
    if options.depth < 0 {
        return Ok(this);
    }
    let (name, contents) = (constructor_name(cx, this)?, snapshot(cx, this, attributes)?);
    let contents = inspect(cx, contents, options)?;
    Ok(text(cx, &format!("{name} {contents}")))
}

/// Like [`show`], but the bare name stands for an object that is nested too deeply.
pub fn show_or_name(cx: &mut Context, this: Value, args: Args, attributes: &[&str]) -> JsResult {
    let shown = show(cx, this, args, attributes)?;
    if shown == this { Ok(constructor_name(cx, this)?.into()) } else { Ok(shown) }
}

pub fn text(cx: &mut Context, text: &str) -> Value {
    JsString::new(cx, text).into()
}

/// Web IDL's `USVString`: a lone surrogate becomes U+FFFD.
pub fn to_text(cx: &mut Context, value: Value) -> JsResult<String> {
    Ok(value.to_string(cx)?.to_string())
}

pub fn receiver<T: ObjectClass>(cx: &mut Context, this: Value) -> JsResult<Gc<T>> {
    this.downcast().map_or_else(|| invalid_this(cx, T::class().name), Ok)
}

pub fn invalid_this<T>(cx: &mut Context, class: &str) -> JsResult<T> {
    cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_INVALID_THIS", format_args!("Value of \"this\" must be of type {class}"))
}

/// The prototype for the object that the constructor `name` makes.
pub fn new_instance(cx: &mut Context, args: Args, name: &str, default: &'static Intrinsic) -> JsResult<JsObject> {
    if args.new_target().is_undefined() {
        return cx.type_error(format_args!("Class constructor {name} cannot be invoked without 'new'"));
    }
    default.for_new_target(cx, args.new_target())
}

pub fn illegal_constructor(cx: &mut Context, _: Value, _: Args) -> JsResult {
    cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor")
}

/// Throws unless there is an argument for each of `names`.
pub fn require(cx: &mut Context, args: Args, names: &[&str]) -> JsResult<()> {
    if args.len() >= names.len() {
        return Ok(());
    }
    let (list, plural) = (names.join("\" and \""), if names.len() > 1 { "s" } else { "" });
    let message = format_args!("The \"{list}\" argument{plural} must be specified");
    cx.coded_error(&TYPE_ERROR_PROTOTYPE, "ERR_MISSING_ARGS", message)
}

/// A member of an optional dictionary.
pub fn option(cx: &mut Context, options: Value, key: PropertyKey) -> JsResult {
    match options.as_object() {
        Some(options) => options.get(cx, key),
        None if options.is_nullish() => Ok(Value::UNDEFINED),
        None => invalid_argument(cx, "options", "object", options),
    }
}

/// The array in a field that holds one.
pub fn array(field: Value) -> JsArray {
    field.as_array().expect("the field holds an array")
}

/// A new array with the elements of `source` that `keep` accepts.
pub fn filtered(cx: &mut Context, source: JsArray, keep: impl FnMut(&Value) -> bool) -> JsArray {
    let kept: List = source.values().filter(keep).collect();
    JsArray::from_values(cx, &kept)
}
