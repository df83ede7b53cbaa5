//! `ingot:tty`: terminals.

use std::sync::OnceLock;

use ingot_core::output;
use ingot_core::prelude::*;
use rustix::termios::{self, OptionalActions, Termios};

use crate::convert::{Descriptor, argument};
use crate::error::status;
use crate::process::stdio::{self, window_size};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::method("isatty", 1, |_, _, args| {
        let descriptor = args.get(0).as_integer().and_then(|number| number.try_into().ok());
        Ok(descriptor.is_some_and(output::is_terminal).into())
    }),
    Builtin::method("setRawMode", 2, |cx, _, args| {
        Ok(status(set_raw_mode(argument(cx, args, 0)?, argument(cx, args, 1)?).map(|()| 0)))
    }),
    Builtin::method("windowSize", 1, |cx, _, args| {
        let size = window_size(argument(cx, args, 0)?);
        Ok(JsArray::from_values(cx, &size).into())
    }),
    Builtin::method("writeStandard", 3, |cx, _, args| {
        let descriptor = argument(cx, args, 0)?;
        stdio::write(cx, descriptor, args.get(1), args.get(2)).map(|()| Value::UNDEFINED)
    }),
]);

/// The first terminal that was made raw, as it was before.
static ORIGINAL: OnceLock<(Descriptor, Termios)> = OnceLock::new();

fn set_raw_mode(terminal: Descriptor, is_raw: bool) -> std::io::Result<()> {
    let current = termios::tcgetattr(terminal.borrow())?;
    let mut settings = ORIGINAL.get_or_init(|| (terminal, current)).1.clone();
    if is_raw {
        // Output is still processed, so that a newline returns the carriage.
        let output_modes = settings.output_modes;
        settings.make_raw();
        settings.output_modes = output_modes;
        output::restore_at_end(restore);
    }
    Ok(termios::tcsetattr(terminal.borrow(), OptionalActions::Drain, &settings)?)
}

fn restore() {
    if let Some((terminal, settings)) = ORIGINAL.get() {
        // The terminal may be gone, and nobody is left to tell.
        let _ = termios::tcsetattr(terminal.borrow(), OptionalActions::Now, settings);
    }
}
