//! Lets a program start one of its own files in a new process, where the executable stands in for Node.

use super::specifier::{self, Via};
use super::{commonjs, evaluate, files, index, record, start_classic_entry};
use crate::prelude::*;

pub fn run_script_argument(cx: &mut Context, scripts: &[Value]) -> JsResult {
    let Some(path) = cx.process.arguments.get(1).and_then(|argument| files::claim(argument.to_bytes())) else {
        return Ok(Value::FALSE);
    };
    let found =
        specifier::resolve(cx, "/", &path, Via::Require).and_then(|path| cx.modules.by_path.get(&path).copied());
    // Running the entry instead would start such a process again, without end.
    let Some(&script) = scripts.iter().find(|&&script| Some(index(script)) == found) else {
        return commonjs::not_found(cx, &path, Value::UNDEFINED);
    };
    cx.process.arguments.remove(1);
    if record(cx, index(script)).commonjs.is_some() {
        start_classic_entry(cx);
        commonjs::require_module(cx, script, Value::TRUE)?;
    } else {
        super::check_linked(cx, index(script))?;
        evaluate::evaluate_module(cx, script)?;
    }
    Ok(Value::TRUE)
}
