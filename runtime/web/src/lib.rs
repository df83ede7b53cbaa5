//! The globals that come from the web platform, with Node's error codes and its way of printing them.
//!
//! Each is an optional part.

mod abort;
mod base64;
mod clock;
mod clone;
mod encoding;
mod event;
mod event_target;
mod exception;
mod interface;
mod performance;
mod search_params;
mod signal;
mod url;

use ingot_core::intrinsics::{GLOBAL, MODULES};
use ingot_core::prelude::*;

macro_rules! parts {
    ($($part:ident = $symbol:literal [$($global:expr),* $(,)?];)*) => {$(
        #[unsafe(export_name = $symbol)]
        pub static $part: Part = Part { extensions: &[(&GLOBAL, &[$($global),*])] };
    )*};
}

parts! {
    BASE64 = "ingot_part_base64" [
        Builtin::method("atob", 1, base64::decode).enumerable(),
        Builtin::method("btoa", 1, base64::encode).enumerable(),
    ];
    CLONE = "ingot_part_clone" [Builtin::method("structuredClone", 1, clone::structured_clone).enumerable()];
    DOM_EXCEPTION = "ingot_part_dom_exception" [Builtin::object("DOMException", &exception::DOM_EXCEPTION)];
    EVENTS = "ingot_part_events" [
        Builtin::object("Event", &event::EVENT),
        Builtin::object("CustomEvent", &event::CUSTOM_EVENT),
        Builtin::object("EventTarget", &event_target::EVENT_TARGET),
        Builtin::object("AbortController", &abort::CONTROLLER),
        Builtin::object("AbortSignal", &abort::SIGNAL),
    ];
    PERFORMANCE = "ingot_part_performance" [Builtin::object("performance", &performance::INSTANCE).enumerable()];
    TEXT_DECODER = "ingot_part_text_decoder" [Builtin::object("TextDecoder", &encoding::DECODER)];
    TEXT_ENCODER = "ingot_part_text_encoder" [Builtin::object("TextEncoder", &encoding::ENCODER)];
    URL = "ingot_part_url" [
        Builtin::object("URL", &url::URL),
        Builtin::object("URLSearchParams", &search_params::SEARCH_PARAMS),
    ];
}

#[unsafe(export_name = "ingot_part_event_target")]
static EVENT_TARGET: Part =
    Part { extensions: &[(&MODULES, &[Builtin::object("ingot:event-target", &event_target::MODULE)])] };

#[unsafe(export_name = "ingot_part_idna")]
static IDNA: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:idna", &url::IDNA)])] };

#[unsafe(export_name = "ingot_part_timeline")]
static TIMELINE: Part = Part { extensions: &[(&MODULES, &[Builtin::object("ingot:timeline", &performance::MODULE)])] };
