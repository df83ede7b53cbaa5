//! The state of an `AbortSignal`, which event targets read too.

use ingot_core::prelude::*;

object_class! {
    pub struct Signal {
        /// `undefined` until the signal is aborted.
        reason: Value,
        handler: Value,
        /// An array of the signals that `AbortSignal.any` has made from this one, once there is any.
        dependents: Value,
        /// What any other target has in a hidden property, or `undefined` until that is needed.
        listeners: Value,
    } as Class::new("AbortSignal");
}

impl Signal {
    pub fn is_aborted(&self) -> bool {
        !self.reason().is_undefined()
    }
}
