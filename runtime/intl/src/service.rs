//! What the objects of all the constructors share: a formatter in Rust, and the resolved options.

use std::rc::Rc;

use ingot_core::foreign::Foreign;
use ingot_core::prelude::*;

use crate::options::Options;

pub trait Service: Sized + 'static {
    const NAME: &'static str;
    /// Whether calling the constructor without `new` makes an object too.
    const IS_CALLABLE: bool = false;

    fn new(cx: &mut Context, options: &Options, args: Args) -> JsResult<Self>;
}

object_class! {
    struct Instance { formatter: Gc<Foreign>, name: Value, resolved: Value, bound: Value } as Class::new("Intl");
}

/// Declares `CONSTRUCTOR` and its prototype.
macro_rules! service {
    ($service:ty, $tag:literal, [$($builtin:expr),* $(,)?]) => {
        pub static CONSTRUCTOR: Intrinsic = Intrinsic::constructor(
            <$service as $crate::service::Service>::NAME,
            0,
            |cx, _, args| $crate::service::construct::<$service>(cx, args, &PROTOTYPE),
            &PROTOTYPE,
            &[Builtin::method("supportedLocalesOf", 1, |cx, _, _| $crate::unsupported(cx, "supportedLocalesOf"))],
        );

        static PROTOTYPE: Intrinsic = Intrinsic::object(&[
            Builtin::object("constructor", &CONSTRUCTOR),
            Builtin::method("resolvedOptions", 0, $crate::service::resolved_options::<$service>),
            $($builtin,)*
            Builtin::tag($tag),
        ]);
    };
}
pub(crate) use service;

pub fn construct<T: Service>(cx: &mut Context, args: Args, default: &'static Intrinsic) -> JsResult {
    if !T::IS_CALLABLE {
        args.require_new(cx, &format!("Intl.{}", T::NAME))?;
    }
    let (prototype, options) = (default.for_new_target(cx, args.new_target())?, Options::new(cx, T::NAME, args)?);
    let formatter = T::new(cx, &options, args)?;
    let (formatter, name) = (Foreign::new(cx, formatter), JsString::new(cx, T::NAME));
    Ok(Instance::create(cx, prototype, formatter, name.into(), options.resolved.into(), Value::UNDEFINED).into())
}

fn instance<T: Service>(cx: &mut Context, this: Value, method: &str) -> JsResult<Gc<Instance>> {
    match this.downcast::<Instance>() {
        Some(instance) if instance.name().as_string().is_some_and(|name| name.is(T::NAME)) => Ok(instance),
        _ => cx.incompatible_receiver(&format!("Intl.{}.prototype.{method}", T::NAME), this),
    }
}

pub fn formatter<T: Service>(cx: &mut Context, this: Value, method: &str) -> JsResult<Rc<T>> {
    Ok(instance::<T>(cx, this, method)?.formatter().share())
}

/// The one function that the getter `name` returns for `this`, which is its first capture.
pub fn bound<T: Service>(cx: &mut Context, this: Value, name: &str, code: &'static NativeCode) -> JsResult {
    let instance = instance::<T>(cx, this, name)?;
    if instance.bound().is_undefined() {
        instance.set_bound(code.instantiate(cx, &[this]).into());
    }
    Ok(instance.bound())
}

pub fn resolved_options<T: Service>(cx: &mut Context, this: Value, _: Args) -> JsResult {
    let (resolved, copy) = (instance::<T>(cx, this, "resolvedOptions")?.resolved().to_object(cx)?, JsObject::new(cx));
    resolved.for_each_enumerable(cx, |_| true, |cx, key, value| copy.create_data_property_or_throw(cx, key, value))?;
    Ok(copy.into())
}
