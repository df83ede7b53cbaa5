//! Parses JSON text. Open arrays and objects are on an explicit stack, so nesting has no limit.
//!
//! The members of a container are collected first, so that it is made at once in its final shape.

use std::ops::Range;

use ingot_core::prelude::*;
use ingot_core::string::block::{Block, CodeUnit};
use smallvec::SmallVec;

use super::error::{self, Problem};
use super::memory::Memory;
use super::revive::Record;
use super::specials;

/// The value of `source` and, if asked for, its [`Record`].
pub fn parse(cx: &mut Context, source: JsString, with_records: bool) -> JsResult<(Value, Option<Value>)> {
    let result = match source.units() {
        Units::Latin1(text) => Parser::new(source, text, with_records).document(cx),
        Units::Utf16(text) => Parser::new(source, text, with_records).document(cx),
    };
    result.or_else(|(problem, at)| error::throw(cx, source.units(), problem, at))
}

type Parsed<T> = Result<T, (Problem, usize)>;

/// An array or an object whose end has not been read.
#[derive(Clone, Copy)]
struct Open {
    is_object: bool,
    first_value: usize,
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
    memory: &'static Memory,
    /// The contents of the latest string that had an escape.
    unescaped: StringBuilder,
}

impl<'a, U: CodeUnit> Parser<'a, U> {
    fn new(source: JsString, text: &'a [U], with_records: bool) -> Self {
        let records = with_records.then(List::new);
        Self {
            source,
            text,
            at: 0,
            values: List::with_capacity(16),
            keys: List::with_capacity(14),
            records,
            memory: Memory::get(),
            unescaped: StringBuilder::new(),
        }
    }

    fn fail<T>(&self, problem: Problem) -> Parsed<T> {
        Err((problem, self.at))
    }

    /// Any character beyond Latin-1 reads as 0xFF, which is no syntax either.
    #[inline(always)]
    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).map(|&unit| unit.into().min(0xFF) as u8)
    }

    #[inline(always)]
    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        if found {
            self.at += 1;
        }
        found
    }

    /// Skips white space, and returns what follows it.
    #[inline(always)]
    fn token(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\n' | b'\t' | b'\r') = self.peek().filter(|&byte| byte <= b' ') {
            let rest = &self.text[self.at + 1..];
            self.at += 1 + (U::saturated(rest).find(b' ') & Block::first(rest.len())).trailing_ones() as usize;
        }
        self.peek()
    }

    #[inline(always)]
    fn eat_token(&mut self, byte: u8) -> bool {
        self.eat(byte) || (self.token() == Some(byte) && self.eat(byte))
    }

    fn document(&mut self, cx: &mut Context) -> Parsed<(Value, Option<Value>)> {
        let mut stack = SmallVec::<[Open; 16]>::new();
        loop {
            match self.token() {
                Some(bracket @ (b'[' | b'{')) => {
                    self.at += 1;
                    let open = Open { is_object: bracket == b'{', first_value: self.values.len() };
                    if !self.eat_token(if open.is_object { b'}' } else { b']' }) {
                        if open.is_object {
                            self.key(cx, "Expected property name or '}'")?;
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
                        self.key(cx, "Expected double-quoted property name")?;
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
        let memory = self.memory;
        let gather = |cx: &mut Context, list: &mut List| -> Value {
            let members = &list[open.first_value..];
            let container = match open.is_object {
                true => memory.object(cx, keys, members).into(),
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

    #[inline(always)]
    fn key(&mut self, cx: &mut Context, expected: &'static str) -> Parsed<()> {
        if !self.eat_token(b'"') {
            return self.fail(Problem::Described(expected));
        }
        let key = match self.short_string() {
            Some((block, length)) => self.memory.key(cx, block, length),
            None => self.long_key(cx)?,
        };
        self.keys.push(key);
        if self.eat_token(b':') { Ok(()) } else { self.fail(Problem::Described("Expected ':' after property name")) }
    }

    #[inline(never)]
    fn long_key(&mut self, cx: &mut Context) -> Parsed<PropertyKey> {
        Ok(PropertyKey::from_units(cx, self.string()?))
    }

    #[inline(always)]
    fn primitive(&mut self, cx: &mut Context) -> Parsed<()> {
        let start = self.at;
        let value = match self.peek() {
            Some(b'"') => {
                self.at += 1;
                match self.short_string() {
                    Some((block, length)) => JsString::from_latin1(cx, &block.bytes()[..length]).into(),
                    None => JsString::from_units(cx, self.string()?).into(),
                }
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

    #[inline(always)]
    fn keyword(&mut self, keyword: &[u8], value: Value) -> Parsed<Value> {
        if keyword.iter().all(|&byte| self.eat(byte)) { Ok(value) } else { self.fail(Problem::Unexpected) }
    }

    /// Reads one or more digits onto the end of `significand`, which may wrap, and returns how many.
    #[inline(always)]
    fn digits(&mut self, significand: &mut u64, missing: &'static str) -> Parsed<usize> {
        let start = self.at;
        while let Some(digit @ b'0'..=b'9') = self.peek() {
            *significand = significand.wrapping_mul(10).wrapping_add((digit - b'0').into());
            self.at += 1;
        }
        if self.at > start { Ok(self.at - start) } else { self.fail(Problem::Described(missing)) }
    }

    #[inline(always)]
    fn number(&mut self) -> Parsed<Value> {
        /// Up to this many digits and their power of ten are exact, so one division rounds correctly.
        const EXACT_DIGITS: usize = 15;
        const POWERS_OF_TEN: [f64; EXACT_DIGITS] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14];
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
            if decimals == 0 && whole <= 9 && !is_negative {
                return Ok(Value::smi(significand as i32));
            }
            let magnitude = significand as i64 as f64 / POWERS_OF_TEN[decimals];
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
        loop {
            let rest = &self.text[self.at..];
            let plain = (specials(U::saturated(rest)) | !Block::first(rest.len())).trailing_zeros() as usize;
            self.at += plain;
            if plain < Block::LENGTH {
                return self.units(start..self.at);
            }
        }
    }

    /// Reads a string from just after its opening quote, if it is Latin-1 without an escape and ends within a block.
    #[inline(always)]
    fn short_string(&mut self) -> Option<(Block, usize)> {
        let rest = &self.text[self.at..];
        let block = U::saturated(rest);
        let stops = specials(block) | if U::IS_WIDE { block.find(0xFF) } else { 0 };
        let length = stops.trailing_zeros() as usize;
        (block.find(b'"') & Block::first(rest.len()) & stops & stops.wrapping_neg() != 0).then(|| {
            self.at += length + 1;
            (block, length)
        })
    }

    /// Reads a string from just after its opening quote.
    #[inline(never)]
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
