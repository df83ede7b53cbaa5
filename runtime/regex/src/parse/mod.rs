//! The pattern grammar, with Annex B: disjunctions, groups and quantifiers.

mod class;
mod escape;

use icu_properties::CodePointSetData;
use icu_properties::props::{IdContinue, IdStart};

use crate::case::CaseRule;
use crate::text::char_after;
use crate::tree::{Assertion, GroupName, MAX_DEPTH, Node, Pattern, Repeat, UNBOUNDED, with_stack_for};
use crate::{CharSet, Flags, PropertyLookup, SyntaxError, Text};

type Result<T> = std::result::Result<T, SyntaxError>;

const MAX_GROUPS: u32 = 1 << 15;

/// Builds the tree of `source`. Without `properties`, a property escape is an error.
pub fn parse(source: Text<'_>, flags: Flags, properties: Option<PropertyLookup>) -> Result<Pattern> {
    // Patterns are short, and one copy of the parser is smaller than two.
    let widened: Vec<u16>;
    let source = match source {
        Text::Utf16(units) => units,
        Text::Latin1(bytes) => {
            widened = bytes.iter().map(|&byte| byte.into()).collect();
            &widened
        }
    };
    let brackets = source.iter().filter(|&&unit| unit == b'('.into() || unit == b'['.into()).count();
    with_stack_for(brackets.min(MAX_DEPTH), || parse_units(source, flags, properties))
}

fn parse_units(source: &[u16], flags: Flags, properties: Option<PropertyLookup>) -> Result<Pattern> {
    let (total_groups, has_names) = count_groups(source, flags);
    if total_groups > MAX_GROUPS {
        return Err(SyntaxError::TooManyCaptures);
    }
    let mut parser = Parser { source, flags, properties, total_groups, has_names, group_count: 1, ..Parser::default() };
    let root = parser.disjunction()?;
    if parser.at < source.len() {
        return Err(SyntaxError::UnmatchedParenthesis);
    }
    let Parser { names, references, group_count, deepest, .. } = parser;
    let resolve = |reference| match reference {
        Reference::Number(group) => Ok(vec![group]),
        Reference::Name(name) => {
            let known = names.iter().find(|known| known.name == name).ok_or(SyntaxError::UnknownGroupName)?;
            Ok(known.groups.clone())
        }
    };
    let references = references.into_iter().map(resolve).collect::<Result<_>>()?;
    Ok(Pattern { root, depth: deepest, flags, group_count, names, references })
}

/// The number of groups and whether any has a name. The meaning of `\1` and `\k` depends on later text.
fn count_groups(source: &[u16], flags: Flags) -> (u32, bool) {
    let mut scanner = Parser { source, ..Parser::default() };
    let (mut count, mut has_names, mut class_depth) = (1, false, 0);
    while let Some(c) = scanner.peek() {
        scanner.at += 1;
        match c {
            '\\' => scanner.at += 1,
            '[' if class_depth == 0 || flags.contains(Flags::UNICODE_SETS) => class_depth += 1,
            ']' if class_depth > 0 => class_depth -= 1,
            '(' if class_depth == 0 && !scanner.eat("?<=") && !scanner.eat("?<!") => {
                let is_named = scanner.eat("?<");
                has_names |= is_named;
                count += u32::from(is_named || scanner.peek() != Some('?'));
            }
            _ => {}
        }
    }
    (count, has_names)
}

enum Reference {
    Number(u32),
    Name(String),
}

#[derive(Default)]
struct Parser<'a> {
    source: &'a [u16],
    at: usize,
    /// The flags in force here, after modifiers.
    flags: Flags,
    properties: Option<PropertyLookup>,
    total_groups: u32,
    has_names: bool,
    group_count: u32,
    names: Vec<GroupName>,
    /// The names of the groups that can take part in a match together with the current position.
    visible_names: Vec<String>,
    references: Vec<Reference>,
    depth: usize,
    deepest: usize,
}

impl Parser<'_> {
    /// The code unit at a distance, for comparing with syntax. A surrogate reads as U+FFFD.
    fn peek_at(&self, distance: usize) -> Option<char> {
        let unit = *self.source.get(self.at + distance)?;
        Some(char::from_u32(unit.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn peek(&self) -> Option<char> {
        self.peek_at(0)
    }

    fn looking_at(&self, syntax: &str) -> bool {
        syntax.chars().enumerate().all(|(distance, c)| self.peek_at(distance) == Some(c))
    }

    fn eat(&mut self, syntax: &str) -> bool {
        let found = self.looking_at(syntax);
        if found {
            self.at += syntax.len();
        }
        found
    }

    fn next_char(&mut self, unicode: bool) -> Option<u32> {
        let (c, next) = char_after(self.source, self.at, unicode)?;
        self.at = next;
        Some(c)
    }

    /// Reads between one and `limit` digits. The value saturates.
    fn digits(&mut self, radix: u32, limit: usize) -> Option<u32> {
        let (start, mut value) = (self.at, 0u32);
        while self.at - start < limit
            && let Some(digit) = self.peek().and_then(|c| c.to_digit(radix))
        {
            value = value.saturating_mul(radix).saturating_add(digit);
            self.at += 1;
        }
        (self.at > start).then_some(value)
    }

    /// Runs `read`, and consumes nothing if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = read(self);
        if result.is_none() {
            self.at = start;
        }
        result
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(SyntaxError::TooDeep);
        }
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        let result = read(self);
        self.depth -= 1;
        result
    }

    fn unicode(&self) -> bool {
        self.flags.is_unicode()
    }

    /// Adds the other cases of the members, if case is ignored here.
    fn fold(&self, set: CharSet) -> CharSet {
        match CaseRule::of(self.flags) {
            Some(rule) => rule.close(&set),
            None => set,
        }
    }

    fn literal(&self, c: u32) -> Node {
        CaseRule::of(self.flags).map_or(Node::Char(c), |rule| Node::from_set(rule.close(&CharSet::new(&[(c, c)]))))
    }

    fn disjunction(&mut self) -> Result<Node> {
        let outer_names = self.visible_names.len();
        let (mut alternatives, mut inner_names) = (Vec::new(), Vec::new());
        loop {
            let mut terms = Vec::new();
            while !matches!(self.peek(), None | Some('|' | ')')) {
                match self.term()? {
                    Node::Sequence(nodes) => terms.extend(nodes),
                    node => terms.push(node),
                }
            }
            alternatives.push(Node::sequence(terms));
            inner_names.extend(self.visible_names.drain(outer_names..));
            if !self.eat("|") {
                self.visible_names.append(&mut inner_names);
                return Ok(Node::alternation(alternatives));
            }
        }
    }

    fn term(&mut self) -> Result<Node> {
        if let Some(assertion) = self.assertion() {
            return Ok(Node::Assertion(assertion));
        }
        let first_group = self.group_count;
        let is_lookbehind = self.looking_at("(?<=") || self.looking_at("(?<!");
        let is_lookahead = self.looking_at("(?=") || self.looking_at("(?!");
        let body = self.atom()?;
        let Some((min, max)) = self.quantifier()? else { return Ok(body) };
        if is_lookbehind || (is_lookahead && self.unicode()) {
            return Err(SyntaxError::InvalidQuantifier);
        }
        let greedy = !self.eat("?");
        Ok(Node::Repeat(Box::new(Repeat { body, min, max, greedy, groups: first_group..self.group_count })))
    }

    fn assertion(&mut self) -> Option<Assertion> {
        let multiline = self.flags.contains(Flags::MULTILINE);
        let folded = CaseRule::of(self.flags) == Some(CaseRule::Folding);
        if self.eat("^") {
            Some(if multiline { Assertion::LineStart } else { Assertion::TextStart })
        } else if self.eat("$") {
            Some(if multiline { Assertion::LineEnd } else { Assertion::TextEnd })
        } else if self.eat("\\b") {
            Some(Assertion::WordBoundary { negated: false, folded })
        } else {
            self.eat("\\B").then_some(Assertion::WordBoundary { negated: true, folded })
        }
    }

    fn quantifier(&mut self) -> Result<Option<(u32, u32)>> {
        let bounds = match self.peek() {
            Some('*') => (0, UNBOUNDED),
            Some('+') => (1, UNBOUNDED),
            Some('?') => (0, 1),
            Some('{') => {
                return match self.attempt(Self::braced_bounds) {
                    Some((min, max)) if min > max => Err(SyntaxError::QuantifierOutOfOrder),
                    None if self.unicode() => Err(SyntaxError::IncompleteQuantifier),
                    bounds => Ok(bounds),
                };
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(bounds))
    }

    fn braced_bounds(&mut self) -> Option<(u32, u32)> {
        self.at += 1;
        let min = self.digits(10, usize::MAX)?;
        let max = if self.eat(",") { self.digits(10, usize::MAX).unwrap_or(UNBOUNDED) } else { min };
        self.eat("}").then_some((min, max))
    }

    fn atom(&mut self) -> Result<Node> {
        if self.peek() == Some('{') && self.attempt(Self::braced_bounds).is_some() {
            return Err(SyntaxError::NothingToRepeat);
        }
        let c = self.next_char(self.unicode()).ok_or(SyntaxError::UnterminatedGroup)?;
        match char::from_u32(c) {
            Some('(') => self.nested(Self::group),
            Some('[') => self.class(),
            Some('\\') => self.atom_escape(),
            Some('.') if self.flags.contains(Flags::DOT_ALL) => Ok(Node::Set(CharSet::all())),
            Some('.') => Ok(Node::Set(CharSet::line_terminators().complement())),
            Some('*' | '+' | '?') => Err(SyntaxError::NothingToRepeat),
            Some('{' | '}' | ']') if self.unicode() => Err(SyntaxError::LoneQuantifierBrackets),
            _ => Ok(self.literal(c)),
        }
    }

    fn group(&mut self) -> Result<Node> {
        for (opening, behind, negated) in
            [("?=", false, false), ("?!", false, true), ("?<=", true, false), ("?<!", true, true)]
        {
            if self.eat(opening) {
                return Ok(Node::Look { behind, negated, body: Box::new(self.group_body()?) });
            }
        }
        let group = self.group_count;
        if self.eat("?<") {
            self.declare_name(group)?;
        } else if self.eat("?") {
            let outer = self.flags;
            self.flags = self.modifiers()?;
            let body = self.group_body();
            self.flags = outer;
            return body;
        }
        self.group_count += 1;
        Ok(Node::Capture { group, body: Box::new(self.group_body()?) })
    }

    fn group_body(&mut self) -> Result<Node> {
        let body = self.disjunction()?;
        if self.eat(")") { Ok(body) } else { Err(SyntaxError::UnterminatedGroup) }
    }

    /// Reads `ims-ims:` and returns the flags for the inside of the group.
    fn modifiers(&mut self) -> Result<Flags> {
        let (mut flags, mut seen, mut removing) = (self.flags, Flags::empty(), false);
        while !self.eat(":") {
            if self.eat("-") {
                if std::mem::replace(&mut removing, true) {
                    return Err(SyntaxError::MultipleFlagDashes);
                }
                continue;
            }
            let modifiable = Flags::IGNORE_CASE | Flags::MULTILINE | Flags::DOT_ALL;
            let flag = self.next_char(false).and_then(Flags::from_letter).filter(|&flag| modifiable.contains(flag));
            let flag = flag.ok_or(SyntaxError::InvalidGroup)?;
            if seen.contains(flag) {
                return Err(SyntaxError::RepeatedFlag);
            }
            seen |= flag;
            flags.set(flag, !removing);
        }
        if removing && seen.is_empty() { Err(SyntaxError::InvalidFlagGroup) } else { Ok(flags) }
    }

    fn declare_name(&mut self, group: u32) -> Result<()> {
        let name = self.group_name()?;
        if self.visible_names.contains(&name) {
            return Err(SyntaxError::DuplicateGroupName);
        }
        self.visible_names.push(name.clone());
        match self.names.iter_mut().find(|known| known.name == name) {
            Some(known) => known.groups.push(group),
            None => self.names.push(GroupName { name, groups: vec![group] }),
        }
        Ok(())
    }

    /// Reads a name and its closing `>`. A name consists of code points, whatever the flags.
    fn group_name(&mut self) -> Result<String> {
        let mut name = String::new();
        while name.is_empty() || !self.eat(">") {
            let c = if self.eat("\\u") {
                Some(self.unicode_escape(true).ok_or(SyntaxError::InvalidUnicodeEscape)?)
            } else {
                self.next_char(true)
            };
            let is_allowed = |&c: &char| match c {
                '$' | '_' => true,
                _ if name.is_empty() => CodePointSetData::new::<IdStart>().contains(c),
                _ => matches!(c, '\u{200C}' | '\u{200D}') || CodePointSetData::new::<IdContinue>().contains(c),
            };
            name.push(c.and_then(char::from_u32).filter(is_allowed).ok_or(SyntaxError::InvalidGroupName)?);
        }
        Ok(name)
    }
}
