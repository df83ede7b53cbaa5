//! `ingot:random`: bytes from the operating system's generator.

use ingot_core::prelude::*;
use ingot_cryptography::random::fill;
use ingot_node_buffer::Bytes;

use crate::method;

pub static MODULE: Intrinsic = Intrinsic::object(&[
    method("fill", |_, _, args| {
        Bytes::of(args.get(0)).inspect(|bytes| bytes.with(fill));
        Ok(args.get(0))
    }),
    method("uuid", |cx, _, _| {
        let mut bytes = [0; 16];
        fill(&mut bytes);
        (bytes[6], bytes[8]) = (bytes[6] & 0x0F | 0x40, bytes[8] & 0x3F | 0x80);
        let mut digits =
            bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        let text = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
            .map(|mark| if mark == b'x' { digits.next().unwrap_or(mark) } else { mark });
        Ok(JsString::from_latin1(cx, &text).into())
    }),
]);
