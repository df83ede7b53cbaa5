//! `JSON.parse` accepts what `serde_json` does, in both widths, and `JSON.stringify` writes the same value back.

#![no_main]

#[path = "../../runtime/text/src/json/mod.rs"]
mod json;

use ingot_core::prelude::*;
use ingot_core::testing::ProgramBuilder;
use serde_json::Value as Tree;

fn is_same(a: &Tree, b: &Tree) -> bool {
    match (a, b) {
        (Tree::Number(a), Tree::Number(b)) => a.as_f64() == b.as_f64(),
        (Tree::Array(a), Tree::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Tree::Object(a), Tree::Object(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && is_same(a.1, b.1))
        }
        _ => a == b,
    }
}

/// `None` if `text` is no JSON.
fn rewrite(cx: &mut Context, text: JsString, indentation: Value) -> Option<String> {
    let json = Value::from(json::JSON.get(cx));
    let parsed = json.invoke(cx, key!("parse"), &[text.into()]);
    let value = cx.settle(parsed).ok()?;
    let written = json.invoke(cx, key!("stringify"), &[value, Value::NULL, indentation]);
    Some(written.unwrap().as_string().unwrap().to_string())
}

libfuzzer_sys::fuzz_target!(init: ProgramBuilder::default().start(), |text: &str| {
    let cx = Context::current();
    let units: Vec<u16> = text.encode_utf16().collect();
    let (usual, wide) = (JsString::new(cx, text), JsString::fill_utf16(cx, units.len(), |all| all.copy_from_slice(&units)));
    let indentation = Value::smi(units.len() as i32 % 3);
    let written = rewrite(cx, usual, indentation);
    assert_eq!(rewrite(cx, wide, indentation), written);
    match serde_json::from_str::<Tree>(text) {
        Ok(tree) => assert!(is_same(&serde_json::from_str(&written.unwrap()).unwrap(), &tree)),
        // Skipping a value takes lone surrogates, huge numbers and any depth, as JavaScript does.
        Err(_) => assert_eq!(written.is_some(), serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()),
    }
});
