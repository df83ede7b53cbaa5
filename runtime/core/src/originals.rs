//! Builtins as they were before the program replaced them, which is how the library sees them.

use crate::intrinsics::GLOBAL;
use crate::prelude::*;

pub fn get_original(cx: &mut Context, receiver: Value, key: Value) -> JsResult {
    let key = key.to_property_key(cx)?;
    if receiver.is_nullish() {
        return receiver.get(cx, key);
    }
    let mut next = Some(receiver.to_object(cx)?);
    while let Some(holder) = next.filter(|holder| holder.exotic_for(cx, key).is_none()) {
        let own = holder.get_own_property(cx, key)?;
        if !own.and_then(Property::value).is_some_and(NativeCode::is_builtin)
            && let Some(original) = Intrinsic::original_property(cx, holder, key)
        {
            return original.read(cx, receiver);
        }
        next = holder.prototype(cx).filter(|_| own.is_none());
    }
    receiver.get(cx, key)
}

pub fn get_original_global(cx: &mut Context, name: Value) -> JsResult {
    let global = GLOBAL.value(cx);
    get_original(cx, global, name)
}

pub fn original_iterable(cx: &mut Context, value: Value) -> JsResult {
    static ITSELF: NativeCode = NativeCode::new("@@iterator", 0, |_, this, _| Ok(this));
    let is_builtin = |object: JsObject| {
        matches!(object.class().name, "Array" | "Arguments" | "Map" | "Set" | "Iterator")
            || crate::typed_array::kind_of(object.shape_id()).is_some()
    };
    if !value.is_string() && !value.as_object().is_some_and(is_builtin) {
        return Ok(value);
    }
    let method = get_original(cx, value, key!(Symbol.iterator).as_stored())?;
    if !NativeCode::is_builtin(method) {
        return Ok(value);
    }
    let iterator = method.call(cx, value, &[])?.to_object(cx)?;
    let (next, itself) = (get_original(cx, iterator.into(), key!("next").as_stored())?, ITSELF.instantiate(cx, &[]));
    for (key, method) in [(key!("next"), next), (key!(Symbol.iterator), itself.into())] {
        iterator.put(cx, key, method, Attributes::HIDDEN);
    }
    Ok(iterator.into())
}
