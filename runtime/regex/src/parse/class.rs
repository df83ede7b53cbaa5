//! Character classes, in the plain notation and in the set notation of the `v` flag.

use super::{Parser, Result};
use crate::case::CaseRule;
use crate::tree::Node;
use crate::{CharSet, ClassSet, Flags, SyntaxError};

enum Operand {
    /// As written, so that it can be one end of a range.
    Char(u32),
    /// Already closed over case.
    Set(ClassSet),
}

impl Parser<'_> {
    /// Reads a class, from just after its `[`.
    pub(super) fn class(&mut self) -> Result<Node> {
        let set = self.class_contents()?;
        Ok(self.class_node(set))
    }

    pub(super) fn class_node(&self, set: ClassSet) -> Node {
        let spell = |string: &Vec<u32>| Node::Sequence(string.iter().map(|&c| self.literal(c)).collect());
        let (longer, empty) = set.strings.split_at(set.strings.partition_point(|string| !string.is_empty()));
        let single = Node::from_set(set.chars);
        Node::alternation(longer.iter().map(spell).chain([single]).chain(empty.iter().map(spell)).collect())
    }

    /// Closes the characters over case and makes the strings canonical, so that set operations ignore case.
    pub(super) fn fold_class(&self, set: ClassSet) -> ClassSet {
        let Some(rule) = CaseRule::of(self.flags) else { return set };
        let mut folded = ClassSet::from(rule.close(&set.chars));
        for string in set.strings {
            folded.insert_string(string.into_iter().map(|c| rule.canonical(c)).collect());
        }
        folded
    }

    fn class_contents(&mut self) -> Result<ClassSet> {
        let negated = self.eat("^");
        let set = if self.flags.contains(Flags::UNICODE_SETS) { self.set_expression()? } else { self.plain_ranges()? };
        match negated {
            true if set.may_contain_strings => Err(SyntaxError::NegatedClassWithStrings),
            true => Ok(set.chars.complement().into()),
            false => Ok(set),
        }
    }

    fn operand_set(&self, operand: Operand) -> ClassSet {
        match operand {
            Operand::Char(c) => self.fold(CharSet::new(&[(c, c)])).into(),
            Operand::Set(set) => set,
        }
    }

    fn range(&self, first: Operand, last: Operand) -> Result<ClassSet> {
        match (first, last) {
            (Operand::Char(first), Operand::Char(last)) if first > last => Err(SyntaxError::RangeOutOfOrder),
            (Operand::Char(first), Operand::Char(last)) => Ok(self.fold(CharSet::new(&[(first, last)])).into()),
            _ if self.unicode() => Err(SyntaxError::InvalidClass),
            (first, last) => {
                let mut set = self.operand_set(Operand::Char('-'.into()));
                set.add(self.operand_set(first));
                set.add(self.operand_set(last));
                Ok(set)
            }
        }
    }

    fn plain_ranges(&mut self) -> Result<ClassSet> {
        let mut set = ClassSet::default();
        while !self.eat("]") {
            let first = self.plain_operand()?;
            if !self.looking_at("-]") && self.eat("-") {
                let last = self.plain_operand()?;
                set.add(self.range(first, last)?);
            } else {
                set.add(self.operand_set(first));
            }
        }
        Ok(set)
    }

    fn plain_operand(&mut self) -> Result<Operand> {
        if !self.eat("\\") {
            return self.next_char(self.unicode()).map(Operand::Char).ok_or(SyntaxError::UnterminatedClass);
        }
        match self.class_escape(SyntaxError::InvalidClassPropertyName)? {
            Some(set) => Ok(Operand::Set(set)),
            None => self.character_escape(true).map(Operand::Char),
        }
    }

    fn set_expression(&mut self) -> Result<ClassSet> {
        if self.eat("]") {
            return Ok(ClassSet::default());
        }
        let first = self.set_operand()?;
        if self.looking_at("&&") {
            self.set_operation(first, "&&", ClassSet::intersect)
        } else if self.looking_at("--") {
            self.set_operation(first, "--", ClassSet::subtract)
        } else {
            self.set_union(first)
        }
    }

    fn set_operation(
        &mut self,
        first: Operand,
        operator: &str,
        apply: fn(&mut ClassSet, ClassSet),
    ) -> Result<ClassSet> {
        let mut set = self.operand_set(first);
        while !self.eat("]") {
            self.peek().ok_or(SyntaxError::UnterminatedClass)?;
            if self.looking_at("&&&") {
                return Err(SyntaxError::InvalidCharacterInClass);
            }
            if !self.eat(operator) {
                return Err(SyntaxError::InvalidSetOperation);
            }
            let operand = self.set_operand()?;
            apply(&mut set, self.operand_set(operand));
        }
        Ok(set)
    }

    fn set_union(&mut self, mut operand: Operand) -> Result<ClassSet> {
        let mut set = ClassSet::default();
        loop {
            if !self.looking_at("--") && self.eat("-") {
                let last = self.set_operand()?;
                set.add(self.range(operand, last)?);
            } else {
                set.add(self.operand_set(operand));
            }
            if self.eat("]") {
                return Ok(set);
            }
            if self.looking_at("--") {
                return Err(SyntaxError::InvalidSetOperation);
            }
            operand = self.set_operand()?;
        }
    }

    fn set_operand(&mut self) -> Result<Operand> {
        if self.eat("[") {
            self.nested(Self::class_contents).map(Operand::Set)
        } else if self.eat("\\q{") {
            self.string_disjunction().map(Operand::Set)
        } else if self.looking_at("\\") {
            self.plain_operand()
        } else {
            self.set_character().map(Operand::Char)
        }
    }

    fn set_character(&mut self) -> Result<u32> {
        if self.eat("\\") {
            return self.character_escape(true);
        }
        match self.peek() {
            Some(c) if "()[]{}/-|".contains(c) => Err(SyntaxError::InvalidCharacterInClass),
            Some(c) if self.peek_at(1) == Some(c) && "&!#$%*+,.:;<=>?@^`~".contains(c) => {
                Err(SyntaxError::InvalidSetOperation)
            }
            _ => self.next_char(true).ok_or(SyntaxError::UnterminatedClass),
        }
    }

    fn string_disjunction(&mut self) -> Result<ClassSet> {
        let mut set = ClassSet::default();
        loop {
            let mut string = Vec::new();
            while !matches!(self.peek(), Some('|' | '}')) {
                string.push(self.set_character()?);
            }
            set.insert_string(string);
            if self.eat("}") {
                return Ok(self.fold_class(set));
            }
            self.at += 1;
        }
    }
}
