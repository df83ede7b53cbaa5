//! What the objects of all the constructors share: a formatter in Rust, and the resolved options.

use std::rc::Rc;

use ingot_core::foreign::Foreign;
use ingot_core::operators::ordinary_has_instance;
use ingot_core::prelude::*;

use crate::negotiation::Resolved;
use crate::options::{Options, Report};

pub trait Service: Sized + 'static {
    /// The name with `Intl.` before it.
    const NAME: &'static str;
    /// Whether calling the constructor without `new` makes an object too.
    const IS_CALLABLE: bool = false;
    /// Whether such a call can turn its receiver into an instance, as ECMA-402 first had it.
    const IS_CHAINABLE: bool = false;
    /// Whether `options` may be a primitive.
    const COERCES_OPTIONS: bool = true;

    fn new(cx: &mut Context, resolved: &mut Resolved, options: &Options) -> JsResult<Self>;

    /// Gives what `resolvedOptions` has after the locale.
    fn report(&self, report: &mut Report);
}

object_class! {
    struct Instance { formatter: Gc<Foreign>, name: Value, locale: Value, bound: Value } as Class::new("Intl");
}

/// Declares `CONSTRUCTOR`, its prototype, and the part that adds it to `Intl`.
macro_rules! service {
    ($service:ty, $name:literal, $part:literal, [$($builtin:expr),* $(,)?]) => {
        #[unsafe(export_name = $part)]
        pub static PART: Part = Part { extensions: &[(&$crate::INTL, &[Builtin::object($name, &CONSTRUCTOR)])] };

        static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
            $name,
            0,
            |cx, this, args| $crate::service::construct::<$service>(cx, this, args, [&CONSTRUCTOR, &PROTOTYPE]),
            &PROTOTYPE,
            &[Builtin::method("supportedLocalesOf", 1, |cx, _, args| {
                $crate::negotiation::supported_locales(cx, concat!("Intl.", $name, ".supportedLocalesOf"), args)
            })],
        );

        static PROTOTYPE: Intrinsic = Intrinsic::object(&[
            Builtin::object("constructor", &CONSTRUCTOR),
            Builtin::method("resolvedOptions", 0, $crate::service::resolved_options::<$service>),
            $($builtin,)*
            Builtin::tag(concat!("Intl.", $name)),
        ]);
    };
}
pub(crate) use service;

pub fn construct<T: Service>(
    cx: &mut Context,
    this: Value,
    args: Args,
    [constructor, default]: [&'static Intrinsic; 2],
) -> JsResult {
    if !T::IS_CALLABLE {
        args.require_new(cx, T::NAME)?;
    }
    let prototype = default.for_new_target(cx, args.new_target())?;
    let (mut resolved, options) = Resolved::with_options(cx, T::NAME, args)?;
    if !T::COERCES_OPTIONS && args.get(1).defined().is_some_and(|options| !options.is_object()) {
        return cx.type_error("Incorrect options information provided");
    }
    let formatter = T::new(cx, &mut resolved, &options)?;
    let (formatter, name) = (Foreign::new(cx, formatter), JsString::new(cx, T::NAME));
    let locale = JsString::new(cx, &resolved.locale.to_string());
    let instance = Instance::create(cx, prototype, formatter, name.into(), locale.into(), Value::UNDEFINED).into();
    let constructor = constructor.value(cx);
    if !T::IS_CHAINABLE || !args.new_target().is_undefined() || !ordinary_has_instance(cx, constructor, this)? {
        return Ok(instance);
    }
    let (object, key) = (this.to_object(cx)?, fallback_key(cx)?);
    object.define_property_or_throw(cx, key, Descriptor::value(instance))?;
    Ok(this)
}

/// The key of the instance within an object that a constructor was called on.
fn fallback_key(cx: &mut Context) -> JsResult<PropertyKey> {
    static HOLDER: Intrinsic = Intrinsic::object(&[Builtin::computed("symbol", |cx| {
        JsSymbol::new(cx, Some(string!("IntlLegacyConstructedSymbol"))).into()
    })]);
    HOLDER.get(cx).get(cx, key!("symbol"))?.to_property_key(cx)
}

/// ECMA-402 `sec-unwrapnumberformat`
fn unwrap<T: Service>(cx: &mut Context, this: Value) -> JsResult {
    if !T::IS_CHAINABLE || !this.is_object() || this.downcast::<Instance>().is_some() {
        return Ok(this);
    }
    let key = fallback_key(cx)?;
    Ok(this.get(cx, key)?.defined().unwrap_or(this))
}

fn instance<T: Service>(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<Instance>> {
    match this.downcast::<Instance>() {
        Some(instance) if instance.name().as_string().is_some_and(|name| name.is(T::NAME)) => Ok(instance),
        _ => cx.incompatible_receiver(&format!("{}.prototype.{method}", T::NAME), this),
    }
}

pub fn formatter<T: Service>(cx: &mut Context, this: Value, method: &str) -> JsResult<Rc<T>> {
    Ok(instance::<T>(cx, this, method)?.formatter().share())
}

/// The one function that the getter `name` returns for `this`, which is its first capture.
pub fn bound<T: Service>(cx: &mut Context, this: Value, name: &str, code: &'static NativeCode) -> JsResult {
    let this = unwrap::<T>(cx, this)?;
    let instance = instance::<T>(cx, this, name)?;
    if instance.bound().is_undefined() {
        instance.set_bound(code.instantiate(cx, &[this]).into());
    }
    Ok(instance.bound())
}

pub fn resolved_options<T: Service>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let this = unwrap::<T>(cx, this)?;
    let instance = instance::<T>(cx, this, "resolvedOptions")?;
    let mut report = Report::new(cx);
    report.value("locale", instance.locale());
    instance.formatter().share::<T>().report(&mut report);
    Ok(report.object.into())
}

/// The two arguments of a method for ranges.
pub fn range_ends(cx: &mut Context, args: Args, names: [&str; 2]) -> JsResult<[Value; 2]> {
    match (0..2).find(|&index| args.get(index).is_undefined()) {
        Some(index) => cx.type_error(format_args!("Invalid {} : undefined", names[index])),
        None => Ok([args.get(0), args.get(1)]),
    }
}
