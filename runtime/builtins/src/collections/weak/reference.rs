//! `WeakRef` and `FinalizationRegistry`.

use ingot_core::collection::SetObject;
use ingot_core::heap::Ephemeron;
use ingot_core::intrinsics::SET_PROTOTYPE;
use ingot_core::prelude::*;

use super::WeakMap;
use super::table::{WeakKey, WeakTable};

object_class! {
    struct WeakRef {
        target: Gc<Ephemeron>,
        /// The target, from when the program last saw it to the end of that turn of the event loop.
        kept: Option<Value>,
    } as Class::new("WeakRef");

    struct Registry {
        cleanup: Value,
        registrations: Gc<SetObject>,
        /// From each token to the set of its registrations.
        tokens: Gc<WeakMap>,
    } as Class::new("FinalizationRegistry");

    struct Registration {
        target: Gc<Ephemeron>,
        held: Value,
        same_token: Option<Gc<SetObject>>,
    } as Class::new("Registration");
}

pub static WEAK_REF: Intrinsic = Intrinsic::constructor("WeakRef", 1, construct_ref, &REF_PROTOTYPE, &[]);

static REF_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &WEAK_REF),
    Builtin::method("deref", 0, |cx, this, _| {
        let reference = this.receiver(cx, "WeakRef.prototype.deref")?;
        Ok(deref(cx, reference))
    }),
    Builtin::tag("WeakRef"),
]);

pub static REGISTRY: Intrinsic =
    Intrinsic::constructor("FinalizationRegistry", 1, construct_registry, &REGISTRY_PROTOTYPE, &[]);

static REGISTRY_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Builtin::object("constructor", &REGISTRY),
    Builtin::method("register", 2, register),
    Builtin::method("unregister", 1, unregister),
    Builtin::tag("FinalizationRegistry"),
]);

/// Has every registry as a key.
static REGISTRIES: Intrinsic = Intrinsic::custom(|cx, _| WeakMap::new(cx, None).into(), &[]);

fn all_registries(cx: &mut Context) -> WeakTable {
    WeakTable(REGISTRIES.get(cx).expect::<WeakMap>().upcast())
}

fn new_set(cx: &mut Context) -> Gc<SetObject> {
    let prototype = SET_PROTOTYPE.get(cx);
    SetObject::new(cx, prototype)
}

/// ECMA-262 `sec-weak-ref-target`
fn construct_ref(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "WeakRef")?;
    let target = WeakKey::require(cx, args.get(0), "WeakRef: invalid target")?;
    let prototype = REF_PROTOTYPE.for_new_target(cx, new_target)?;
    let target = target.pair_with(cx, Value::UNDEFINED);
    let reference = WeakRef::create(cx, prototype, target, None);
    deref(cx, reference);
    Ok(reference.into())
}

/// ECMA-262 `sec-weakrefderef`
fn deref(cx: &mut Context, reference: Gc<WeakRef>) -> Value {
    let target = reference.target().key();
    if target.is_hole() {
        return Value::UNDEFINED;
    }
    if reference.kept().is_none() {
        reference.set_kept(Some(target));
        cx.enqueue_check(release, reference.into(), Value::UNDEFINED);
    }
    target
}

/// ECMA-262 `sec-clear-kept-objects`, for one object.
fn release(_: &mut Context, reference: Value, _: Value) -> JsResult<()> {
    reference.downcast::<WeakRef>().expect("`deref` enqueued a reference").set_kept(None);
    Ok(())
}

/// ECMA-262 `sec-finalization-registry-cleanup-callback`
fn construct_registry(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let new_target = args.require_new(cx, "FinalizationRegistry")?;
    if !args.get(0).is_callable() {
        return cx.type_error("FinalizationRegistry: cleanup must be callable");
    }
    let prototype = REGISTRY_PROTOTYPE.for_new_target(cx, new_target)?;
    let (registrations, tokens) = (new_set(cx), WeakMap::new(cx, None));
    let registry = Registry::create(cx, prototype, args.get(0), registrations, tokens).into();
    all_registries(cx).set(cx, WeakKey::of(registry).expect("a registry is an object"), Value::TRUE);
    cx.after_major_collections(schedule_cleanups);
    Ok(registry)
}

fn require_token(cx: &mut Context, token: Value) -> JsResult<WeakKey> {
    WeakKey::require(cx, token, format_args!("Invalid unregisterToken ('{}')", describe(token)))
}

/// ECMA-262 `sec-finalization-registry.prototype.register`
fn register(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let registry = this.receiver::<Registry>(cx, "FinalizationRegistry.prototype.register")?;
    let target = WeakKey::require(cx, args.get(0), "FinalizationRegistry.prototype.register: invalid target")?;
    if args.get(1) == target.value {
        return cx.type_error("FinalizationRegistry.prototype.register: target and holdings must not be same");
    }
    let same_token = match args.get(2).defined() {
        Some(token) => {
            let token = require_token(cx, token)?;
            WeakTable(registry.tokens().upcast()).get_or_insert(cx, token, |cx| Ok(new_set(cx).into()))?.downcast()
        }
        None => None,
    };
    let target = target.pair_with(cx, Value::UNDEFINED);
    let registration = Registration::create(cx, None, target, args.get(1), same_token).into();
    same_token.into_iter().chain([registry.registrations()]).for_each(|set| set.insert(cx, registration, None));
    Ok(Value::UNDEFINED)
}

/// ECMA-262 `sec-finalization-registry.prototype.unregister`
fn unregister(cx: &mut Context, this: Value, args: Args) -> JsResult {
    let registry = this.receiver::<Registry>(cx, "FinalizationRegistry.prototype.unregister")?;
    let token = require_token(cx, args.get(0))?;
    let Some(set) = WeakTable(registry.tokens().upcast()).remove(cx, token).and_then(Value::downcast::<SetObject>)
    else {
        return Ok(Value::FALSE);
    };
    for (registration, _) in set.entries() {
        registry.registrations().delete(cx, registration);
    }
    Ok((set.size() > 0).into())
}

fn registration_of(value: Value) -> Gc<Registration> {
    value.downcast().expect("a registry holds registrations")
}

/// Each cleanup is a task of its own, so that one that throws does not stop the others.
fn schedule_cleanups(cx: &mut Context, _: Value, _: Value) -> JsResult<()> {
    for registry in all_registries(cx).pairs().filter_map(|pair| pair.key().downcast::<Registry>()) {
        for (registration, _) in registry.registrations().entries() {
            if registration_of(registration).target().key().is_hole() {
                cx.enqueue_check(clean_up, registry.into(), registration);
            }
        }
    }
    Ok(())
}

/// ECMA-262 `sec-cleanup-finalization-registry`, for one registration, unless it has been unregistered since.
fn clean_up(cx: &mut Context, registry: Value, registration: Value) -> JsResult<()> {
    let registry = registry.downcast::<Registry>().expect("a registry was enqueued");
    if !registry.registrations().delete(cx, registration) {
        return Ok(());
    }
    if let Some(set) = registration_of(registration).same_token() {
        set.delete(cx, registration);
    }
    registry.cleanup().call(cx, Value::UNDEFINED, &[registration_of(registration).held()]).map(drop)
}
