//! `ingot:random`: random bytes and UUIDs.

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
        let mut text = [b'-'; 36];
        for (byte, place) in bytes.into_iter().zip([0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34]) {
            [text[place], text[place + 1]] =
                [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        }
        Ok(JsString::from_latin1(cx, &text).into())
    }),
]);
