//! `Date.parse`: the ISO format, and the free forms that V8 accepts.
//!
//! Text that starts as an ISO date may go on in free form, unless a `T` follows the date.

use smallvec::{SmallVec, smallvec};

use super::calendar::{MS_PER_MINUTE, clip, join};
use super::format::MONTHS;
use super::zone;

/// The time value that `text` denotes, or NaN.
pub fn parse(text: &str) -> f64 {
    let tokens = tokenize(text);
    Parser { rest: &tokens, ..Parser::default() }.time_value().map_or(f64::NAN, clip)
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Digits(&'a str),
    Word(&'a str),
    Space,
    /// Any other character. A whole comment in parentheses is one `(`.
    Symbol(char),
}

fn tokenize(mut text: &str) -> SmallVec<[Token<'_>; 24]> {
    let is_space = |c: char| u16::try_from(c).is_ok_and(ingot_core::string::is_space);
    let is_letter = |c: char| c >= 'A' && !is_space(c);
    let mut tokens = SmallVec::new();
    while let Some(first) = text.chars().next() {
        let (token, length) = match first {
            '\0' => break,
            '0'..='9' => {
                let length = text.bytes().take_while(u8::is_ascii_digit).count();
                (Token::Digits(&text[..length]), length)
            }
            '(' => (Token::Symbol('('), comment_length(text)),
            _ if is_letter(first) => {
                let length = text.find(|c| !is_letter(c)).unwrap_or(text.len());
                (Token::Word(&text[..length]), length)
            }
            _ if is_space(first) => (Token::Space, first.len_utf8()),
            _ => (Token::Symbol(first), 1),
        };
        tokens.push(token);
        text = &text[length..];
    }
    tokens
}

fn comment_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    };
    text.bytes().position(closes).map_or(text.len(), |index| index + 1)
}

/// The value of the first nine significant digits.
fn value(digits: &str) -> i64 {
    digits
        .bytes()
        .skip_while(|&digit| digit == b'0')
        .take(9)
        .fold(0, |value, digit| value * 10 + i64::from(digit - b'0'))
}

fn milliseconds(fraction: &str) -> i64 {
    let digits = &fraction[..fraction.len().min(3)];
    value(digits) * 10i64.pow(3 - digits.len() as u32)
}

fn month_number(word: &str) -> Option<i64> {
    let prefix = word.as_bytes().get(..3)?;
    MONTHS.as_bytes().chunks(3).position(|name| name.eq_ignore_ascii_case(prefix)).map(|index| index as i64 + 1)
}

/// The hours that a named zone is ahead of UTC.
fn zone_hours(word: &str) -> Option<i64> {
    Some(match word.to_ascii_lowercase().as_str() {
        "z" | "ut" | "utc" | "gmt" => 0,
        "edt" => -4,
        "est" | "cdt" => -5,
        "cst" | "mdt" => -6,
        "mst" | "pdt" => -7,
        "pst" => -8,
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Offset {
    sign: i64,
    hours: i64,
    /// `None` while they may still follow.
    minutes: Option<i64>,
}

impl Offset {
    fn from_hours(hours: i64) -> Self {
        Self { sign: hours.signum(), hours: hours.abs(), minutes: Some(0) }
    }
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a [Token<'a>],
    /// The numbers of the date, in the order of the text.
    date: SmallVec<[i64; 4]>,
    is_iso_date: bool,
    named_month: Option<i64>,
    /// Hours, minutes, seconds and milliseconds, as far as they have been read.
    time: SmallVec<[i64; 4]>,
    /// 0 after `AM` and 12 after `PM`.
    half_day: Option<i64>,
    offset: Option<Offset>,
    seen_number: bool,
}

impl<'a> Parser<'a> {
    /// Consumes the next token if `read` makes something of it.
    fn take<T>(&mut self, read: impl FnOnce(Token<'a>) -> Option<T>) -> Option<T> {
        let result = read(*self.rest.first()?)?;
        self.rest = &self.rest[1..];
        Some(result)
    }

    fn symbol(&mut self, symbol: char) -> bool {
        self.take(|token| (token == Token::Symbol(symbol)).then_some(())).is_some()
    }

    fn letter(&mut self, letter: &str) -> bool {
        self.take(|token| matches!(token, Token::Word(word) if word.eq_ignore_ascii_case(letter)).then_some(()))
            .is_some()
    }

    fn sign(&mut self) -> Option<i64> {
        if self.symbol('-') { Some(-1) } else { self.symbol('+').then_some(1) }
    }

    fn digits(&mut self) -> Option<&'a str> {
        self.take(|token| if let Token::Digits(digits) = token { Some(digits) } else { None })
    }

    /// A number of exactly `length` digits within `range`.
    fn field(&mut self, length: usize, range: std::ops::RangeInclusive<i64>) -> Option<i64> {
        self.take(|token| match token {
            Token::Digits(digits) if digits.len() == length => Some(value(digits)).filter(|n| range.contains(n)),
            _ => None,
        })
    }

    fn time_value(mut self) -> Option<f64> {
        if self.iso_date().is_some() {
            if self.rest.is_empty() {
                self.offset = Some(Offset::from_hours(0));
                self.is_iso_date = true;
            } else if self.letter("t") {
                self.iso_time()?;
                self.is_iso_date = true;
            }
        }
        self.seen_number = !self.date.is_empty();
        while !self.rest.is_empty() {
            self.free_form()?;
        }
        let ([year, month, day], [hour, minute, second, ms]) = (self.year_month_day()?, self.time_of_day()?);
        let time = join([year, month - 1, day, hour, minute, second, ms].map(|field| field as f64));
        Some(match self.offset {
            Some(Offset { sign, hours, minutes }) => {
                time - (sign * (hours * 60 + minutes.unwrap_or(0)) * MS_PER_MINUTE) as f64
            }
            None => zone::to_utc(time),
        })
    }

    /// Reads as much of `YYYY-MM-DD` as there is. Fails where the text departs from it.
    fn iso_date(&mut self) -> Option<()> {
        let year = match self.sign() {
            Some(sign) => sign * self.field(6, 0..=999_999).filter(|&year| year > 0 || sign > 0)?,
            None => self.field(4, 0..=9999)?,
        };
        self.date.push(year);
        for limit in [12, 31] {
            if self.symbol('-') {
                let field = self.field(2, 1..=limit)?;
                self.date.push(field);
            }
        }
        Some(())
    }

    fn iso_time(&mut self) -> Option<()> {
        self.time = smallvec![self.field(2, 0..=24)?, self.symbol(':').then(|| self.field(2, 0..=59))??];
        if self.symbol(':') {
            let second = self.field(2, 0..=59)?;
            let ms = if self.symbol('.') { milliseconds(self.digits()?) } else { 0 };
            self.time.extend([second, ms]);
        }
        if self.letter("z") {
            self.offset = Some(Offset::from_hours(0));
        } else if let Some(sign) = self.sign() {
            let (hours, minutes) = match self.field(4, 0..=2359) {
                Some(both) => (both / 100, both % 100),
                None => (self.field(2, 0..=23)?, self.symbol(':').then(|| self.field(2, 0..=59))??),
            };
            self.offset = Some((minutes < 60).then_some(Offset { sign, hours, minutes: Some(minutes) })?);
        }
        self.rest.is_empty().then_some(())
    }

    fn free_form(&mut self) -> Option<()> {
        let takes_offset = !self.time.is_empty() || self.offset.is_some_and(|o| o.hours == 0 && o.minutes == Some(0));
        if takes_offset && let Some(sign) = self.sign() {
            return self.numeric_offset(sign);
        }
        match self.take(Some)? {
            Token::Digits(digits) => self.number(value(digits)),
            Token::Word(word) => self.word(word),
            Token::Symbol('+' | '-' | ')') if self.seen_number => None,
            _ => Some(()),
        }
    }

    fn number(&mut self, n: i64) -> Option<()> {
        self.seen_number = true;
        let continues_time = matches!((self.time.len(), n), (1 | 2, 0..60) | (3, 0..1000));
        if self.symbol(':') {
            self.time.push(n);
            if self.symbol(':') {
                self.time.push(0);
                return (self.time.len() == 2).then_some(());
            }
            self.symbol('.');
        } else if self.symbol('.') && continues_time {
            let ms = milliseconds(self.digits()?);
            self.time.extend([n, ms]);
            self.time.resize(self.time.len().max(4), 0);
        } else if let Some(Offset { minutes: minutes @ None, .. }) = &mut self.offset
            && n < 60
        {
            *minutes = Some(n);
        } else if continues_time {
            self.time.push(n);
            self.time.resize(4, 0);
            let may_follow =
                matches!(self.rest, [] | [Token::Space | Token::Symbol('+' | '-') | Token::Word("Z" | "z"), ..]);
            return may_follow.then_some(());
        } else {
            self.date.push(n);
            self.symbol('-');
        }
        (self.date.len() <= 3 && self.time.len() <= 4).then_some(())
    }

    fn word(&mut self, word: &str) -> Option<()> {
        let half_day = ["am", "pm"].iter().position(|half| word.eq_ignore_ascii_case(half));
        if let Some(half) = half_day.filter(|_| !self.time.is_empty()) {
            self.half_day = Some(12 * half as i64);
        } else if let Some(month) = month_number(word) {
            self.named_month = Some(month);
            self.symbol('-');
        } else if let Some(hours) = zone_hours(word).filter(|_| self.seen_number) {
            self.offset = Some(Offset::from_hours(hours));
        } else if self.seen_number || self.digits().is_some() {
            // Unknown words, such as weekdays, are allowed only at the start and apart from any number.
            return None;
        }
        Some(())
    }

    fn numeric_offset(&mut self, sign: i64) -> Option<()> {
        self.seen_number = true;
        let digits = self.digits().unwrap_or("");
        let n = value(digits);
        let (hours, minutes) = match digits.len() {
            _ if self.rest.first() == Some(&Token::Symbol(':')) => (n, None),
            1 | 2 => (n, Some(0)),
            3 | 4 => (n / 100, Some(n % 100)),
            _ => return None,
        };
        self.offset = Some(Offset { sign, hours, minutes });
        Some(())
    }

    fn year_month_day(&self) -> Option<[i64; 3]> {
        let is_day = |n| (1..=31).contains(&n);
        let first = *self.date.first()?;
        let [second, third] = [1, 2].map(|index| self.date.get(index).copied().unwrap_or(1));
        let (year, month, day) = match (self.named_month, self.is_iso_date || !is_day(first)) {
            (None, true) => (first, second, third),
            (None, false) => (third, first, second),
            (Some(month), true) => (first, month, second),
            (Some(month), false) => (second, month, first),
        };
        let century = match year {
            0..50 if !self.is_iso_date => 2000,
            50..100 if !self.is_iso_date => 1900,
            _ => 0,
        };
        ((1..=12).contains(&month) && is_day(day)).then_some([century + year, month, day])
    }

    fn time_of_day(&self) -> Option<[i64; 4]> {
        let mut time: [i64; 4] = std::array::from_fn(|index| self.time.get(index).copied().unwrap_or(0));
        if let Some(half_day) = self.half_day {
            time[0] = (time[0] <= 12).then_some(time[0] % 12 + half_day)?;
        }
        matches!(time, [0..24, 0..60, 0..60, 0..1000] | [24, 0, 0, 0]).then_some(time)
    }
}
