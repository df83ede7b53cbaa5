//! The clock of `performance` and of events.

use std::time::{SystemTime, UNIX_EPOCH};

use ingot_core::prelude::*;

/// Milliseconds since the program started.
pub fn now(cx: &Context) -> f64 {
    cx.process.started.elapsed().as_nanos() as i64 as f64 / 1e6
}

pub fn time_origin(cx: &Context) -> f64 {
    static ORIGIN: std::sync::OnceLock<f64> = std::sync::OnceLock::new();
    *ORIGIN.get_or_init(|| {
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        since_epoch.saturating_sub(cx.process.started.elapsed()).as_micros() as f64 / 1e3
    })
}
