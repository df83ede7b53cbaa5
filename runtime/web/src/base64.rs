//! `atob` and `btoa`.

use std::borrow::Cow;

use ingot_core::prelude::*;
use ingot_node_buffer::{Encoding, is_standard_base64};

use crate::exception;
use crate::interface::require;

fn input<'a>(cx: &mut Context, args: Args) -> JsResult<Cow<'a, [u8]>> {
    require(cx, args, &["input"])?;
    let units = args.get(0).to_string(cx)?.units();
    if units.fits_latin1() { Ok(Encoding::Latin1.encode(units)) } else { invalid(cx, "Invalid character") }
}

fn invalid<T>(cx: &mut Context, message: &str) -> JsResult<T> {
    exception::throw(cx, "InvalidCharacterError", message)
}

pub fn encode(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let bytes = input(cx, args)?;
    Encoding::Base64.decode(cx, &bytes).map(Value::from)
}

/// The text without its padding, if that is nothing but digits.
fn digits(text: &[u8]) -> Option<&[u8]> {
    let padding = text.iter().rev().take(2).take_while(|&&byte| byte == b'=').count();
    let digits = &text[..text.len() - if text.len().is_multiple_of(4) { padding } else { 0 }];
    is_standard_base64(digits).then_some(digits)
}

/// Infra's `forgiving-base64-decode`
pub fn decode(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (text, mut compact) = (input(cx, args)?, Vec::new());
    let found = digits(&text).or_else(|| {
        compact.extend(text.iter().filter(|byte| !byte.is_ascii_whitespace()));
        digits(&compact)
    });
    match found {
        None => invalid(cx, "Invalid character"),
        Some(digits) if digits.len() % 4 == 1 => invalid(cx, "The string to be decoded is not correctly encoded."),
        Some([]) => Ok(JsString::empty().into()),
        Some(digits) => {
            let fill = |bytes: &mut [u8]| _ = Encoding::Base64.write(Units::Latin1(digits), bytes);
            Ok(JsString::fill_latin1(cx, digits.len() * 3 / 4, fill).into())
        }
    }
}
