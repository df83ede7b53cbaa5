//! `Proxy`: the traps, and the invariants that they must keep.

use std::cell::OnceCell;
use std::fmt::Display;

use ingot_core::abi::cells::Function;
use ingot_core::abi::frame::Code;
use ingot_core::abi::program::PropertyCache;
use ingot_core::collection::SetObject;
use ingot_core::intrinsics::SET_PROTOTYPE;
use ingot_core::prelude::*;

object_class! {
    /// The target and the handler are `null` once it is revoked.
    struct Proxy: Function { target: Value, handler: Value, constructs: u64 } as Class::new("Proxy").exotic(&Traps);
}

pub static PROXY: Intrinsic = Intrinsic::function(
    NativeCode::new("Proxy", 2, |cx, _, args| {
        args.require_new(cx, "Proxy")?;
        create(cx, args)
    })
    .constructor(),
    &[Builtin::method("revocable", 2, revocable)],
);

/// ECMA-262 `sec-proxycreate`
fn create(cx: &mut Context, args: Args) -> JsResult {
    static CODE: Code = Code { entry: enter };
    let (target, handler) = (args.get(0), args.get(1));
    if !target.is_object() || !handler.is_object() {
        return cx.type_error("Cannot create proxy with a non-object as target or handler");
    }
    let proxy = JsObject::from(Proxy::create(cx, None, target, handler, target.is_constructor().into()));
    if target.is_callable() {
        // SAFETY: the layout extends `Function`, and the entry is this class's.
        unsafe { proxy.make_callable(&CODE) };
    }
    Ok(proxy.into())
}

/// ECMA-262 `sec-proxy.revocable`
fn revocable(cx: &mut Context, _: Value, args: Args) -> JsResult {
    static REVOKE: NativeCode = NativeCode::new("", 0, |cx, _, args| {
        let proxy = args.capture(0).receiver::<Proxy>(cx, "revoke")?;
        proxy.set_target(Value::NULL);
        proxy.set_handler(Value::NULL);
        Ok(Value::UNDEFINED)
    });
    let proxy = create(cx, args)?;
    let revoke = REVOKE.instantiate(cx, &[proxy]).into();
    Ok(JsObject::from_properties(cx, &[key!("proxy"), key!("revoke")], &[proxy, revoke]).into())
}

/// The target of a proxy, and one trap of its handler.
struct Trap {
    name: PropertyKey,
    target: JsObject,
    handler: Value,
    function: Option<Value>,
}

impl Trap {
    #[inline(always)]
    fn find(cx: &mut Context, proxy: JsObject, name: PropertyKey) -> JsResult<Self> {
        Self::find_with(cx, proxy, name, |cx, handler| handler.get_inline(cx, name, handler.into()))
    }

    /// The commonest trap has a cache, as a read in the program would.
    #[inline(always)]
    fn find_get(cx: &mut Context, proxy: JsObject) -> JsResult<Self> {
        thread_local! {
            static SITE: OnceCell<&'static PropertyCache> = const { OnceCell::new() };
        }
        let (name, site) = (key!("get"), SITE.with(|site| *site.get_or_init(|| cx.new_property_cache())));
        Self::find_with(cx, proxy, name, |cx, handler| handler.get_at(cx, name, site))
    }

    #[inline(always)]
    fn find_with(
        cx: &mut Context,
        proxy: JsObject,
        name: PropertyKey,
        read: impl FnOnce(&mut Context, JsObject) -> JsResult,
    ) -> JsResult<Self> {
        cx.check_stack()?;
        let proxy = proxy.expect::<Proxy>();
        let (Some(target), Some(handler)) = (proxy.target().as_object(), proxy.handler().as_object()) else {
            return cx.type_error(format_args!("Cannot perform '{name}' on a proxy that has been revoked"));
        };
        let trap = read(cx, handler)?;
        let function = if trap.is_nullish() { None } else { Some(trap.require_callable(cx)?) };
        Ok(Self { name, target, handler: handler.into(), function })
    }

    /// The trap's result, if there is a trap. It gets the target, then the key if there is one, and then `rest`.
    #[inline(always)]
    fn call(&self, cx: &mut Context, key: Option<PropertyKey>, rest: &[Value]) -> JsResult<Option<Value>> {
        let Some(function) = self.function else { return Ok(None) };
        let mut arguments = [self.target.into(); 4];
        let start = 1 + usize::from(key.is_some());
        key.inspect(|key| arguments[1] = key.to_value(cx));
        arguments[start..start + rest.len()].copy_from_slice(rest);
        function.call(cx, self.handler, &arguments[..start + rest.len()]).map(Some)
    }

    fn test(&self, cx: &mut Context, key: Option<PropertyKey>, rest: &[Value]) -> JsResult<Option<bool>> {
        Ok(self.call(cx, key, rest)?.map(Value::to_boolean))
    }

    fn violation<T>(&self, cx: &mut Context, what: impl Display) -> JsResult<T> {
        cx.type_error(format_args!("'{}' on proxy: {what}", self.name))
    }

    /// `result`, unless a property of the target that can never change says otherwise.
    #[inline(never)]
    fn check_read(self, cx: &mut Context, key: PropertyKey, result: Value) -> JsResult {
        let got = describe(result);
        match self.fixed(cx, key)?.filter(|property| !property.is_writable()).map(|property| property.content) {
            Some(Content::Data(actual)) if !actual.same_value(result) => self.violation(cx, format_args!(
                "property '{key}' is a read-only and non-configurable data property on the proxy target but the proxy did not \
                 return its actual value (expected '{}' but got '{got}')",
                describe(actual)
            )),
            Some(Content::Accessor { get: Value::UNDEFINED, .. }) if !result.is_undefined() => self.violation(cx, format_args!(
                "property '{key}' is a non-configurable accessor property on the proxy target and does not have a getter \
                 function, but the trap did not return 'undefined' (got '{got}')"
            )),
            _ => Ok(result),
        }
    }

    /// The target's property, if it cannot be reconfigured.
    #[inline]
    fn fixed(&self, cx: &mut Context, key: PropertyKey) -> JsResult<Option<Property>> {
        if self.target.plain_properties(cx).is_some() {
            return Ok(None);
        }
        Ok(self.target.get_own_property(cx, key)?.filter(|property| !property.is_configurable()))
    }

    /// Checks that `key` may be reported as absent, after the trap has returned `result`.
    fn check_absence(&self, cx: &mut Context, key: PropertyKey, result: &str) -> JsResult<()> {
        let problem = match self.target.get_own_property(cx, key)? {
            Some(property) if !property.is_configurable() => "which exists in the proxy target as non-configurable",
            Some(_) if !self.target.is_extensible(cx)? => "but the proxy target is not extensible",
            _ => return Ok(()),
        };
        self.violation(cx, format_args!("trap returned {result} for property '{key}' {problem}"))
    }

    /// Checks that the target could have, or be given, the property that `claimed` describes.
    fn check_claim(
        &self,
        cx: &mut Context,
        key: PropertyKey,
        claimed: Descriptor,
        actual: Option<Property>,
        extensible: bool,
    ) -> JsResult<()> {
        let problem = if claimed.apply(actual, extensible).is_none() {
            "is incompatible with the proxy target"
        } else if claimed.configurable == Some(false) && actual.is_none_or(Property::is_configurable) {
            "is non-configurable, but is either non-existent or configurable in the proxy target"
        } else if claimed.writable == Some(false)
            && actual.is_some_and(|actual| !actual.is_configurable() && actual.is_writable())
        {
            "is non-writable, but is non-configurable and writable in the proxy target"
        } else {
            return Ok(());
        };
        self.violation(cx, format_args!("trap accepted a descriptor for property '{key}' that {problem}"))
    }

    fn check_prototype(&self, cx: &mut Context, prototype: Option<JsObject>) -> JsResult<()> {
        if self.target.is_extensible(cx)? || self.target.get_prototype_of(cx)? == prototype {
            return Ok(());
        }
        self.violation(cx, "proxy target is non-extensible but the trap did not return its actual prototype")
    }
}

struct Traps;

impl Exotic for Traps {
    fn intercepts(&self, _: PropertyKey) -> bool {
        true
    }

    fn proxy_target(&self, proxy: JsObject) -> Option<Value> {
        Some(proxy.expect::<Proxy>().target())
    }

    fn proxy_handler(&self, proxy: JsObject) -> Value {
        proxy.expect::<Proxy>().handler()
    }

    fn is_constructor(&self, proxy: JsObject) -> bool {
        proxy.expect::<Proxy>().constructs() != 0
    }

    fn get_prototype_of(&self, cx: &mut Context, proxy: JsObject) -> JsResult<Option<JsObject>> {
        let trap = Trap::find(cx, proxy, key!("getPrototypeOf"))?;
        let Some(result) = trap.call(cx, None, &[])? else { return trap.target.get_prototype_of(cx) };
        if !result.is_object() && !result.is_null() {
            return trap.violation(cx, "trap returned neither object nor null");
        }
        trap.check_prototype(cx, result.as_object()).map(|()| result.as_object())
    }

    fn set_prototype_of(&self, cx: &mut Context, proxy: JsObject, prototype: Option<JsObject>) -> JsResult<bool> {
        let trap = Trap::find(cx, proxy, key!("setPrototypeOf"))?;
        match trap.test(cx, None, &[prototype.map_or(Value::NULL, Value::from)])? {
            None => trap.target.set_prototype_of(cx, prototype),
            Some(false) => Ok(false),
            Some(true) => trap.check_prototype(cx, prototype).map(|()| true),
        }
    }

    fn is_extensible(&self, cx: &mut Context, proxy: JsObject) -> JsResult<bool> {
        let trap = Trap::find(cx, proxy, key!("isExtensible"))?;
        let (claimed, actual) = (trap.test(cx, None, &[])?, trap.target.is_extensible(cx)?);
        if claimed == Some(!actual) {
            return trap.violation(
                cx,
                format_args!("trap result does not reflect extensibility of proxy target (which is '{actual}')"),
            );
        }
        Ok(actual)
    }

    fn prevent_extensions(&self, cx: &mut Context, proxy: JsObject) -> JsResult<bool> {
        let trap = Trap::find(cx, proxy, key!("preventExtensions"))?;
        match trap.test(cx, None, &[])? {
            None => trap.target.prevent_extensions(cx),
            Some(true) if trap.target.is_extensible(cx)? => {
                trap.violation(cx, "trap returned truish but the proxy target is extensible")
            }
            Some(result) => Ok(result),
        }
    }

    fn get_own_property(&self, cx: &mut Context, proxy: JsObject, key: PropertyKey) -> JsResult<Option<Property>> {
        let trap = Trap::find(cx, proxy, key!("getOwnPropertyDescriptor"))?;
        match trap.call(cx, Some(key), &[])? {
            None => trap.target.get_own_property(cx, key),
            Some(Value::UNDEFINED) => trap.check_absence(cx, key, "undefined").map(|()| None),
            Some(result) if result.is_object() => {
                let (actual, extensible) = (trap.target.get_own_property(cx, key)?, trap.target.is_extensible(cx)?);
                let claimed = Descriptor::from_value(cx, result)?.complete();
                trap.check_claim(cx, key, claimed.into(), actual, extensible).map(|()| Some(claimed))
            }
            Some(_) => {
                trap.violation(cx, format_args!("trap returned neither object nor undefined for property '{key}'"))
            }
        }
    }

    fn define_own_property(
        &self,
        cx: &mut Context,
        proxy: JsObject,
        key: PropertyKey,
        new: Descriptor,
    ) -> JsResult<bool> {
        let trap = Trap::find(cx, proxy, key!("defineProperty"))?;
        let descriptor = trap.function.map(|_| new.to_object(cx).into());
        match trap.test(cx, Some(key), descriptor.as_slice())? {
            None => trap.target.define_own_property(cx, key, new),
            Some(false) => Ok(false),
            Some(true) => {
                let (actual, extensible) = (trap.target.get_own_property(cx, key)?, trap.target.is_extensible(cx)?);
                trap.check_claim(cx, key, new, actual, extensible).map(|()| true)
            }
        }
    }

    fn has_property(&self, cx: &mut Context, proxy: JsObject, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::find(cx, proxy, key!("has"))?;
        match trap.test(cx, Some(key), &[])? {
            None => trap.target.has_property(cx, key),
            Some(true) => Ok(true),
            Some(false) => trap.check_absence(cx, key, "falsish").map(|()| false),
        }
    }

    fn get(&self, cx: &mut Context, proxy: JsObject, key: PropertyKey, receiver: Value) -> JsResult {
        let trap = Trap::find_get(cx, proxy)?;
        let Some(result) = trap.call(cx, Some(key), &[receiver])? else {
            return trap.target.get_for(cx, key, receiver);
        };
        if trap.target.plain_properties(cx).is_some() {
            return Ok(result);
        }
        trap.check_read(cx, key, result)
    }

    fn set(
        &self,
        cx: &mut Context,
        proxy: JsObject,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let trap = Trap::find(cx, proxy, key!("set"))?;
        match trap.test(cx, Some(key), &[value, receiver])? {
            None => return trap.target.set_for(cx, key, value, receiver),
            Some(false) => return Ok(false),
            Some(true) => {}
        }
        let kind =
            match trap.fixed(cx, key)?.filter(|property| !property.is_writable()).map(|property| property.content) {
                Some(Content::Data(actual)) if !actual.same_value(value) => "data property with a different value",
                Some(Content::Accessor { set: Value::UNDEFINED, .. }) => "accessor property without a setter",
                _ => return Ok(true),
            };
        trap.violation(cx, format_args!(
            "trap returned truish for property '{key}' which exists in the proxy target as a non-configurable and non-writable {kind}"
        ))
    }

    fn delete(&self, cx: &mut Context, proxy: JsObject, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::find(cx, proxy, key!("deleteProperty"))?;
        match trap.test(cx, Some(key), &[])? {
            None => trap.target.delete(cx, key),
            Some(false) => Ok(false),
            Some(true) => trap.check_absence(cx, key, "truish").map(|()| true),
        }
    }

    fn own_keys(&self, cx: &mut Context, proxy: JsObject) -> JsResult<List<PropertyKey>> {
        let trap = Trap::find(cx, proxy, key!("ownKeys"))?;
        let Some(result) = trap.call(cx, None, &[])? else { return trap.target.own_keys(cx) };
        let prototype = SET_PROTOTYPE.get(cx);
        let (mut keys, listed) = (List::new(), SetObject::new(cx, prototype));
        for &item in ingot_core::function::argument_list(cx, result)?.iter() {
            if !item.is_string() && item.as_symbol().is_none() {
                return cx.type_error(format_args!("{} is not a valid property name", describe(item)));
            }
            let key = item.to_property_key(cx)?;
            if listed.has_key(key.as_stored()) {
                return trap.violation(cx, format_args!("trap returned duplicate entries ('{key}')"));
            }
            listed.insert(cx, key.as_stored(), None);
            keys.push(key);
        }
        let (extensible, actual) = (trap.target.is_extensible(cx)?, trap.target.own_keys(cx)?);
        let mut missing = None;
        for &key in actual.iter() {
            if (trap.fixed(cx, key)?.is_some() || !extensible) && !listed.has_key(key.as_stored()) {
                missing.get_or_insert(key);
            }
        }
        match missing {
            Some(key) => trap.violation(cx, format_args!("trap result did not include '{key}'")),
            None if !extensible && keys.len() != actual.len() => {
                trap.violation(cx, "trap returned extra keys but proxy target is non-extensible")
            }
            None => Ok(keys),
        }
    }
}

/// `[[Call]]` and `[[Construct]]`.
unsafe extern "C" fn enter(callee: Value, this: Value, new_target: Value, argc: usize, argv: *const Value) -> JsResult {
    // SAFETY: the caller passes `argc` values.
    let (cx, arguments) = (Context::current(), unsafe { ingot_core::function::values(argc, argv) });
    let proxy = callee.to_object(cx)?;
    let trap = Trap::find(cx, proxy, if new_target.is_undefined() { key!("apply") } else { key!("construct") })?;
    let (target, list) = (
        Value::from(trap.target),
        trap.function.map_or(Value::UNDEFINED, |_| JsArray::from_values(cx, arguments).into()),
    );
    if new_target.is_undefined() {
        return trap.call(cx, None, &[this, list])?.map_or_else(|| target.call(cx, this, arguments), Ok);
    }
    match trap.call(cx, None, &[list, new_target])? {
        None => target.construct(cx, arguments, Some(new_target)).map(Value::from),
        Some(result) if result.is_object() => Ok(result),
        Some(_) => cx.type_error("proxy [[Construct]] must return an object"),
    }
}
