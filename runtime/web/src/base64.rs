//! `atob` and `btoa`.

use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use base64::{Engine, alphabet};
use ingot_core::prelude::*;

use crate::exception;
use crate::interface::{require, text};

const ENGINE: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone),
);

fn input(cx: &mut Context, args: Args) -> JsResult<Vec<u8>> {
    require(cx, args, &["input"])?;
    let bytes: Result<_, _> = args.get(0).to_string(cx)?.units().iter().map(u8::try_from).collect();
    bytes.or_else(|_| invalid(cx, "Invalid character"))
}

fn invalid<T>(cx: &mut Context, message: &str) -> JsResult<T> {
    exception::throw(cx, "InvalidCharacterError", message)
}

pub fn encode(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let encoded = ENGINE.encode(input(cx, args)?);
    JsString::check_length(cx, encoded.len())?;
    Ok(text(cx, &encoded))
}

/// Infra's `forgiving-base64-decode`
pub fn decode(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let mut encoded = input(cx, args)?;
    encoded.retain(|byte| !byte.is_ascii_whitespace());
    let padding = encoded.iter().rev().take(2).take_while(|&&byte| byte == b'=').count();
    let digits = &encoded[..encoded.len() - if encoded.len().is_multiple_of(4) { padding } else { 0 }];
    if !digits.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)) {
        return invalid(cx, "Invalid character");
    }
    let bytes = ENGINE.decode(digits).or_else(|_| invalid(cx, "The string to be decoded is not correctly encoded."))?;
    Ok(JsString::from_latin1(cx, &bytes).into())
}
