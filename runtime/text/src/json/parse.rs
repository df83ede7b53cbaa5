//! Parses JSON text. Open arrays and objects are on an explicit stack, so nesting has no limit.
//!
//! The members of a container are collected first, so that it is made at once in its final shape. Objects
//! in like places tend to have like keys, so the latest one in each place is the model for the next.

use std::ops::Range;

use ingot_core::SlowPath;
use ingot_core::prelude::*;
use smallvec::SmallVec;

use super::error::{self, Problem};
use super::revive::Record;

/// The value of `source` and, if asked for, its [`Record`].
pub fn parse(cx: &mut Context, source: JsString, with_records: bool) -> JsResult<(Value, Option<Value>)> {
    let result = match source.units() {
        Units::Latin1(text) => Parser::new(source, text, with_records).document(cx),
        Units::Utf16(text) => Parser::new(source, text, with_records).document(cx),
    };
    result.or_else(|(problem, at)| error::throw(cx, source.units(), problem, at))
}

type Parsed<T> = Result<T, (Problem, usize)>;

pub trait Unit: Copy + Into<u16> {
    fn units(text: &[Self]) -> Units<'_>;

    /// The length of the start of `text` that has no quote, backslash or control character.
    fn plain_length(text: &[Self]) -> usize;

    /// Any character beyond Latin-1 reads as 0xFF, which is no syntax either.
    #[inline]
    fn byte(self) -> u8 {
        self.into().min(0xFF) as u8
    }
}

fn is_special(byte: u8) -> bool {
    matches!(byte, b'"' | b'\\' | ..0x20)
}

impl Unit for u8 {
    fn units(text: &[u8]) -> Units<'_> {
        Units::Latin1(text)
    }

    /// Tests eight bytes at a time.
    #[inline]
    fn plain_length(text: &[u8]) -> usize {
        const ONES: u64 = u64::MAX / 0xFF;
        // The lowest byte that is flagged is the first one below `limit`.
        let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
        let (words, rest) = text.as_chunks();
        for (index, &bytes) in words.iter().enumerate() {
            let word = u64::from_le_bytes(bytes);
            let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
            let flagged = below(word, 0x20) | equal(b'"') | equal(b'\\');
            if flagged != 0 {
                return 8 * index + flagged.trailing_zeros() as usize / 8;
            }
        }
        8 * words.len() + rest.iter().position(|&byte| is_special(byte)).unwrap_or(rest.len())
    }
}

impl Unit for u16 {
    fn units(text: &[u16]) -> Units<'_> {
        Units::Utf16(text)
    }

    #[inline]
    fn plain_length(text: &[u16]) -> usize {
        text.iter().position(|unit| is_special(unit.byte())).unwrap_or(text.len())
    }
}

/// An array or an object whose end has not been read.
#[derive(Clone, Copy)]
struct Open {
    is_object: bool,
    first_value: usize,
    /// An index in `models`, from the keys that lead here.
    place: usize,
}

const PLACES: usize = 31;

/// Makes an object, and remembers it as the `model` unless it is like that already.
#[inline]
fn new_object(cx: &mut Context, model: &mut Option<JsObject>, keys: &[PropertyKey], values: &[Value]) -> JsObject {
    let same_keys =
        model.filter(|model| keys.iter().enumerate().all(|(index, &key)| model.key_at(cx, index) == Some(key)));
    let like_model = same_keys.and_then(|model| JsObject::like(cx, model, values));
    like_model.unwrap_or_else(|| {
        SlowPath::JsonShape.count(cx);
        *model.insert(JsObject::from_properties(cx, keys, values))
    })
}

struct Parser<'a, U> {
    source: JsString,
    text: &'a [U],
    at: usize,
    /// The members of all open containers.
    values: List,
    keys: List<PropertyKey>,
    /// The record of each of `values`.
    records: Option<List>,
    models: [Option<JsObject>; PLACES],
    /// The contents of the latest string that had an escape.
    unescaped: StringBuilder,
}

impl<'a, U: Unit> Parser<'a, U> {
    fn new(source: JsString, text: &'a [U], with_records: bool) -> Self {
        let records = with_records.then(List::new);
        Self {
            source,
            text,
            at: 0,
            values: List::new(),
            keys: List::new(),
            records,
            models: [None; PLACES],
            unescaped: StringBuilder::new(),
        }
    }

    fn fail<T>(&self, problem: Problem) -> Parsed<T> {
        Err((problem, self.at))
    }

    #[inline]
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).map(|unit| unit.byte())
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Skips white space, and returns what follows it.
    #[inline]
    fn token(&mut self) -> Option<u8> {
        loop {
            match self.peek() {
                Some(b' ' | b'\n' | b'\t' | b'\r') => self.at += 1,
                other => return other,
            }
        }
    }

    #[inline]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.eat(byte) || (self.token() == Some(byte) && self.eat(byte))
    }

    fn document(mut self, cx: &mut Context) -> Parsed<(Value, Option<Value>)> {
        let mut stack = SmallVec::<[Open; 16]>::new();
        loop {
            match self.token() {
                Some(bracket @ (b'[' | b'{')) => {
                    self.at += 1;
                    let name = self.keys.last().map_or(0, |key| key.hash() as usize);
                    let place = (name + stack.len()) % PLACES;
                    let open = Open { is_object: bracket == b'{', first_value: self.values.len(), place };
                    if !self.eat_token(if open.is_object { b'}' } else { b']' }) {
                        if open.is_object {
                            self.key(cx, open, "Expected property name or '}'")?;
                        }
                        stack.push(open);
                        continue;
                    }
                    self.close(cx, open);
                }
                _ => self.primitive(cx)?,
            }
            // A value is complete. Close containers until one has another member.
            loop {
                let Some(&open) = stack.last() else {
                    let result = (self.values[0], self.records.as_ref().map(|records| records[0]));
                    return if self.token().is_some() { self.fail(Problem::TrailingText) } else { Ok(result) };
                };
                if self.eat_token(b',') {
                    if open.is_object {
                        self.key(cx, open, "Expected double-quoted property name")?;
                    }
                    break;
                }
                let (bracket, expected) = match open.is_object {
                    true => (b'}', "Expected ',' or '}' after property value"),
                    false => (b']', "Expected ',' or ']' after array element"),
                };
                if !self.eat(bracket) {
                    return self.fail(Problem::Described(expected));
                }
                self.close(cx, open);
                stack.pop();
            }
        }
    }

    /// Replaces the members of `open` with the container.
    fn close(&mut self, cx: &mut Context, open: Open) {
        let first_key = self.keys.len() - if open.is_object { self.values.len() - open.first_value } else { 0 };
        let keys = &self.keys[first_key..];
        let model = &mut self.models[open.place];
        let mut gather = |cx: &mut Context, list: &mut List| -> Value {
            let members = &list[open.first_value..];
            let container = match open.is_object {
                true => new_object(cx, model, keys, members).into(),
                false => JsArray::from_values(cx, members).into(),
            };
            list.truncate(open.first_value);
            container
        };
        let value = gather(cx, &mut self.values);
        self.values.push(value);
        if let Some(records) = &mut self.records {
            let members = gather(cx, records);
            records.push(Record::create(cx, value, members).into());
        }
        self.keys.truncate(first_key);
    }

    #[inline]
    fn key(&mut self, cx: &mut Context, open: Open, expected: &'static str) -> Parsed<()> {
        if !self.eat_token(b'"') {
            return self.fail(Problem::Described(expected));
        }
        let likely = self.models[open.place].and_then(|model| model.key_at(cx, self.values.len() - open.first_value));
        let name = self.string()?;
        let key = likely.filter(|key| key.as_name().is_some_and(|likely| likely.units() == name));
        let key = key.unwrap_or_else(|| PropertyKey::from_units(cx, name));
        self.keys.push(key);
        if self.eat_token(b':') { Ok(()) } else { self.fail(Problem::Described("Expected ':' after property name")) }
    }

    #[inline]
    fn primitive(&mut self, cx: &mut Context) -> Parsed<()> {
        let start = self.at;
        let value = match self.peek() {
            Some(b'"') => {
                self.at += 1;
                JsString::from_units(cx, self.string()?).into()
            }
            Some(b'-' | b'0'..=b'9') => self.number()?,
            Some(b't') => self.keyword(b"true", Value::TRUE)?,
            Some(b'f') => self.keyword(b"false", Value::FALSE)?,
            _ => self.keyword(b"null", Value::NULL)?,
        };
        self.values.push(value);
        if let Some(records) = &mut self.records {
            let source = self.source.slice(cx, start..self.at);
            records.push(Record::create(cx, value, source.into()).into());
        }
        Ok(())
    }

    #[inline]
    fn keyword(&mut self, keyword: &[u8], value: Value) -> Parsed<Value> {
        if keyword.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { self.fail(Problem::Unexpected) }
    }

    /// Reads one or more digits onto the end of `significand`, which may wrap, and returns how many.
    #[inline]
    fn digits(&mut self, significand: &mut u64, missing: &'static str) -> Parsed<usize> {
        let start = self.at;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            *significand = significand.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.at += 1;
        }
        if self.at > start { Ok(self.at - start) } else { self.fail(Problem::Described(missing)) }
    }

    #[inline]
    fn number(&mut self) -> Parsed<Value> {
        /// Up to this many digits and their power of ten are exact, so one division rounds correctly.
        const EXACT_DIGITS: usize = 15;
        let (start, is_negative, mut significand) = (self.at, self.eat(b'-'), 0);
        let (first_digit, starts_with_zero) = (self.at, self.peek() == Some(b'0'));
        let whole = self.digits(&mut significand, "No number after minus sign")?;
        if starts_with_zero && whole > 1 {
            return Err((Problem::Unexpected, first_digit + 1));
        }
        let decimals =
            if self.eat(b'.') { self.digits(&mut significand, "Unterminated fractional number")? } else { 0 };
        if self.eat(b'e') || self.eat(b'E') {
            let _ = self.eat(b'+') || self.eat(b'-');
            self.digits(&mut significand, "Exponent part is missing a number")?;
        } else if whole + decimals <= EXACT_DIGITS {
            let integer = significand as i64 as f64;
            let magnitude = if decimals == 0 { integer } else { integer / 10i64.pow(decimals as u32) as f64 };
            return Ok(Value::number(if is_negative { -magnitude } else { magnitude }));
        }
        Ok(Value::number(ingot_core::number::parse(self.units(start..self.at))))
    }

    #[inline]
    fn units(&self, range: Range<usize>) -> Units<'a> {
        U::units(&self.text[range])
    }

    #[inline]
    fn plain_run(&mut self) -> Units<'a> {
        let start = self.at;
        self.at += U::plain_length(&self.text[start..]);
        self.units(start..self.at)
    }

    /// Reads a string from just after its opening quote.
    #[inline]
    fn string(&mut self) -> Parsed<Units<'_>> {
        let run = self.plain_run();
        if self.eat(b'"') { Ok(run) } else { self.escaped_string(run) }
    }

    #[inline(never)]
    fn escaped_string(&mut self, mut run: Units<'a>) -> Parsed<Units<'_>> {
        self.unescaped.truncate(0);
        loop {
            self.unescaped.push_units(run);
            if self.eat(b'"') {
                return Ok(self.unescaped.units());
            }
            if !self.eat(b'\\') {
                let is_end = self.peek().is_none();
                let what = if is_end { "Unterminated string" } else { "Bad control character in string literal" };
                return self.fail(Problem::Described(what));
            }
            let unit = self.escape()?;
            self.unescaped.push_unit(unit);
            run = self.plain_run();
        }
    }

    fn escape(&mut self) -> Parsed<u16> {
        if self.eat(b'u') {
            return (0..4).try_fold(0, |unit, _| {
                let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
                let Some(digit) = digit else { return self.fail(Problem::Described("Bad Unicode escape")) };
                self.at += 1;
                Ok(unit << 4 | digit as u16)
            });
        }
        let byte = match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => byte,
            Some(b'b') => 0x08,
            Some(b't') => b'\t',
            Some(b'n') => b'\n',
            Some(b'f') => 0x0C,
            Some(b'r') => b'\r',
            None | Some(0xFF) => return self.fail(Problem::Unexpected),
            Some(_) => return self.fail(Problem::Described("Bad escaped character")),
        };
        self.at += 1;
        Ok(byte.into())
    }
}
