//! Objects that start native and become instances of a class of the library when a program first needs that.
//!
//! Until then the object inherits from a placeholder. Any use of the placeholder runs a function of the library, which
//! gives the object its real prototype. So `process.argv` and `process.stdout.write` load no TypeScript.

use ingot_core::intrinsics::OBJECT_PROTOTYPE;
use ingot_core::modules::library;
use ingot_core::prelude::*;

pub struct Upgrade {
    pub target: &'static Intrinsic,
    /// The library file whose export `upgrade` takes the target.
    pub file: &'static str,
    /// Receives what that returns.
    pub then: fn(&mut Context, Value),
}

/// A prototype for the target of `$upgrade`.
macro_rules! placeholder {
    ($upgrade:expr) => {{
        static UPGRADE: $crate::process::upgrade::Upgrade = $upgrade;
        static CLASS: Class = Class::new("Object").exotic(&UPGRADE);
        static PLACEHOLDER: Intrinsic = Intrinsic::custom(|cx, parent| JsObject::of_class(cx, &CLASS, parent, 1), &[]);
        &PLACEHOLDER
    }};
}
pub(super) use placeholder;

impl Upgrade {
    fn real_prototype(&self, cx: &mut Context, placeholder: JsObject) -> JsResult<JsObject> {
        let (target, plain) = (self.target.get(cx), OBJECT_PROTOTYPE.get(cx));
        if target.prototype(cx) == Some(placeholder) {
            target.set_prototype_of(cx, Some(plain))?;
            if library::contains(cx, self.file) {
                let result = library::export(cx, self.file, "upgrade")?.call(cx, Value::UNDEFINED, &[target.into()])?;
                (self.then)(cx, result);
            }
        }
        Ok(target.prototype(cx).filter(|&prototype| prototype != placeholder).unwrap_or(plain))
    }
}

impl Exotic for Upgrade {
    fn intercepts(&self, _: PropertyKey) -> bool {
        true
    }

    fn has_property(&self, cx: &mut Context, placeholder: JsObject, key: PropertyKey) -> JsResult<bool> {
        self.real_prototype(cx, placeholder)?;
        self.target.get(cx).has_property(cx, key)
    }

    fn get(&self, cx: &mut Context, placeholder: JsObject, key: PropertyKey, receiver: Value) -> JsResult {
        let prototype = self.real_prototype(cx, placeholder)?;
        // The upgrade adds own properties too.
        let start = if self.target.is(cx, receiver) { self.target.get(cx) } else { prototype };
        start.get_for(cx, key, receiver)
    }

    fn get_prototype_of(&self, cx: &mut Context, placeholder: JsObject) -> JsResult<Option<JsObject>> {
        self.real_prototype(cx, placeholder).map(Some)
    }
}
