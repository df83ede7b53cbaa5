//! What follows a backslash. Each function starts just after it.

use super::{Parser, Reference, Result};
use crate::case::CaseRule;
use crate::text::combine;
use crate::tree::Node;
use crate::{CharSet, ClassSet, Flags, SyntaxError};

impl Parser<'_> {
    pub(super) fn atom_escape(&mut self) -> Result<Node> {
        if let Some(reference) = self.back_reference()? {
            self.references.push(reference);
            let reference = self.references.len() as u32 - 1;
            return Ok(Node::BackReference { reference, case: CaseRule::of(self.flags) });
        }
        if let Some(set) = self.class_escape(SyntaxError::InvalidPropertyName)? {
            return Ok(self.class_node(set));
        }
        let c = self.character_escape(false)?;
        Ok(self.literal(c))
    }

    fn back_reference(&mut self) -> Result<Option<Reference>> {
        if matches!(self.peek(), Some('1'..='9')) {
            let group = self.attempt(|parser| parser.digits(10, usize::MAX).filter(|&n| n < parser.total_groups));
            if group.is_none() && self.unicode() {
                return Err(SyntaxError::InvalidEscape);
            }
            return Ok(group.map(Reference::Number));
        }
        if !((self.unicode() || self.has_names) && self.eat("k")) {
            return Ok(None);
        }
        if !self.eat("<") {
            return Err(SyntaxError::InvalidNamedReference);
        }
        Ok(Some(Reference::Name(self.group_name()?)))
    }

    /// Reads an escape that stands for a set, if there is one. The set is closed over case.
    pub(super) fn class_escape(&mut self, invalid_property: SyntaxError) -> Result<Option<ClassSet>> {
        let Some(letter) = self.peek() else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        let set = match letter {
            'd' | 'D' => CharSet::digits(),
            's' | 'S' => CharSet::white_space(),
            'w' | 'W' => self.fold(CharSet::word_characters()),
            'p' | 'P' if self.unicode() => {
                self.at += 1;
                let lookup = self.properties.ok_or(SyntaxError::PropertiesUnavailable)?;
                let set = self.property_expression().and_then(|expression| lookup(&expression));
                return set.and_then(|set| self.property_set(set, negated)).map(Some).ok_or(invalid_property);
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(if negated { set.complement() } else { set }.into()))
    }

    fn property_expression(&mut self) -> Option<String> {
        self.eat("{").then_some(())?;
        let mut expression = String::new();
        while !self.eat("}") {
            expression.push(self.peek().filter(|&c| c.is_ascii_alphanumeric() || matches!(c, '_' | '='))?);
            self.at += 1;
        }
        Some(expression)
    }

    fn property_set(&self, set: ClassSet, negated: bool) -> Option<ClassSet> {
        let has_set_notation = self.flags.contains(Flags::UNICODE_SETS);
        if set.may_contain_strings && (negated || !has_set_notation) {
            return None;
        }
        // `v` ignores case before it negates, and `u` after.
        Some(match (negated, has_set_notation) {
            (false, _) => self.fold_class(set),
            (true, true) => self.fold(set.chars).complement().into(),
            (true, false) => self.fold(set.chars.complement()).into(),
        })
    }

    /// Reads an escape that stands for one character.
    pub(super) fn character_escape(&mut self, in_class: bool) -> Result<u32> {
        let (letter, unicode) = (self.peek().ok_or(SyntaxError::EscapeAtEnd)?, self.unicode());
        match letter {
            'c' => return self.control_escape(in_class),
            '0'..='7' => return self.octal_escape(letter),
            _ => {}
        }
        let itself = self.next_char(unicode).ok_or(SyntaxError::EscapeAtEnd)?;
        let or_itself = |value: Option<u32>, error| value.or((!unicode).then_some(itself)).ok_or(error);
        match letter {
            'b' => Ok(0x08),
            't' => Ok(0x09),
            'n' => Ok(0x0A),
            'v' => Ok(0x0B),
            'f' => Ok(0x0C),
            'r' => Ok(0x0D),
            'x' => or_itself(self.hex_digits(2), SyntaxError::InvalidEscape),
            'u' => or_itself(self.unicode_escape(unicode), SyntaxError::InvalidUnicodeEscape),
            'k' if self.has_names => Err(SyntaxError::InvalidEscape),
            _ => {
                let class_syntax = if self.flags.contains(Flags::UNICODE_SETS) { "&-!#%,:;<=>@`~" } else { "-" };
                let is_syntax = r"^$\.*+?()[]{}|/".contains(letter) || (in_class && class_syntax.contains(letter));
                or_itself(is_syntax.then_some(itself), SyntaxError::InvalidEscape)
            }
        }
    }

    fn control_escape(&mut self, in_class: bool) -> Result<u32> {
        let is_lenient = in_class && !self.unicode();
        match self.peek_at(1) {
            Some(c) if c.is_ascii_alphabetic() || (is_lenient && (c.is_ascii_digit() || c == '_')) => {
                self.at += 2;
                Ok(u32::from(c) % 32)
            }
            _ if self.unicode() => Err(SyntaxError::InvalidUnicodeEscape),
            // The backslash stands for itself, and the `c` is read next.
            _ => Ok('\\'.into()),
        }
    }

    fn octal_escape(&mut self, first: char) -> Result<u32> {
        if self.unicode() && (first != '0' || self.peek_at(1).is_some_and(|c| c.is_ascii_digit())) {
            return Err(SyntaxError::InvalidDecimalEscape);
        }
        self.digits(8, if first < '4' { 3 } else { 2 }).ok_or(SyntaxError::InvalidEscape)
    }

    fn hex_digits(&mut self, count: usize) -> Option<u32> {
        let end = self.at + count;
        self.attempt(|parser| parser.digits(16, count).filter(|_| parser.at == end))
    }

    /// Reads what follows `\u`.
    pub(super) fn unicode_escape(&mut self, unicode: bool) -> Option<u32> {
        if unicode && self.eat("{") {
            return self.digits(16, usize::MAX).filter(|&c| c <= char::MAX.into() && self.eat("}"));
        }
        let unit = self.hex_digits(4)?;
        let pair = self.attempt(|parser| {
            (unicode && parser.eat("\\u")).then_some(())?;
            combine(unit, parser.hex_digits(4)?)
        });
        pair.or(Some(unit))
    }
}
