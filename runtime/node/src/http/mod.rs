//! `ingot:http`: the parser, and the checks and tables that every header goes through.

mod fields;
mod parser;

use std::cell::RefCell;

use httparse::Header;
use ingot_core::foreign::Foreign;
use ingot_core::intrinsics::OBJECT_PROTOTYPE;
use ingot_core::prelude::*;

use self::parser::{Event, Expected, Facts, Line, METHODS, Parser};
use crate::bytes::Bytes;
use crate::convert::{argument, array, text};

pub static MODULE: Intrinsic = Intrinsic::object(&[
    Builtin::computed("methods", |cx| array(cx, METHODS, |cx, name| JsString::new(cx, name).intern(cx).into())),
    Builtin::method("createParser", 1, |cx, _, args| {
        let parser = RefCell::new(Parser::new(argument(cx, args, 0)?));
        let (parser, prototype) = (Foreign::new(cx, parser), OBJECT_PROTOTYPE.get(cx));
        Ok(ParserObject::create(cx, prototype, parser).into())
    }),
    Builtin::method("parse", 5, parse),
    Builtin::method("endsAtClose", 1, |cx, _, args| Ok(parser_of(cx, args)?.borrow().ends_at_close().into())),
    Builtin::method("classifyName", 1, fields::classify_name),
    Builtin::method("isFieldValue", 1, fields::is_value),
    Builtin::method("lowerName", 1, fields::lower_name),
    Builtin::method("foldFields", 2, fields::fold),
]);

object_class! {
    struct ParserObject { parser: Gc<Foreign> } as Class::new("HTTPParser");
}

fn parser_of(cx: &mut Context, args: Args) -> JsResult<std::rc::Rc<RefCell<Parser>>> {
    Ok(args.get(0).receiver::<ParserObject>(cx, "parse")?.parser().share())
}

/// `parse(parser, bytes, start, end, expected)`: the next event. `runtime/lib/types/http.d.ts` lists the results.
fn parse(cx: &mut Context, _: Value, args: Args) -> JsResult {
    let (parser, start, end) = (parser_of(cx, args)?, argument::<usize>(cx, args, 2)?, argument::<usize>(cx, args, 3)?);
    let expected = match argument(cx, args, 4)? {
        0 => Expected::Request,
        1 => Expected::Response,
        _ => Expected::BodilessResponse,
    };
    let Some(input) = Bytes::of(args.get(1)).filter(|input| start <= end && end <= input.length) else {
        return cx.range_error("The input of the HTTP parser is out of bounds");
    };
    let report = |used: usize, event: Event| event_to_value(cx, (start + used).into(), event);
    Ok(input.read(|input| parser.borrow_mut().step(&input[start..end], expected, report)))
}

fn event_to_value(cx: &mut Context, position: Value, event: Event) -> Value {
    let values: &[Value] = match event {
        Event::NeedMore => &[Value::smi(0), position],
        Event::Head { line, minor_version, fields, facts } => {
            let (number, words) = match line {
                Line::Request { method, target } => (method, target.as_bytes()),
                Line::Response { status, reason } => (status.into(), reason),
            };
            let Facts { keep_alive, upgrade, is_complete, has_host, has_expect } = facts;
            let flags = [keep_alive, upgrade, is_complete, has_host, has_expect, minor_version > 0];
            let flags = flags.iter().rev().fold(0, |bits, &flag| bits << 1 | i32::from(flag));
            let words = JsString::from_latin1(cx, words).into();
            &[Value::smi(1), position, flags.into(), number.into(), words, raw_fields(cx, fields)]
        }
        Event::Body { is_last } => &[Value::smi(2), position, is_last.into()],
        Event::End { trailers } => &[Value::smi(3), position, raw_fields(cx, trailers)],
        Event::Failed(failure) => {
            &[Value::smi(4), position, text(cx, format!("HPE_{}", failure.0)), text(cx, failure.1)]
        }
    };
    JsArray::from_values(cx, values).into()
}

/// Names and values in turn, as in `rawHeaders`.
fn raw_fields(cx: &mut Context, fields: &[Header]) -> Value {
    let texts = fields.iter().flat_map(|field| [field.name.as_bytes(), field.value]);
    array(cx, texts, |cx, bytes| JsString::from_latin1(cx, bytes).into())
}
