//! ECMAScript regular expressions over Latin-1 and UTF-16 text.
//!
//! A pattern passes through three layers:
//!
//! 1. [`parse`] builds a [`tree::Pattern`], in which flags, modifiers and classes are already resolved.
//! 2. [`analysis`] answers questions about that tree.
//! 3. [`Regex`] holds bytecode, which a [`Matcher`] runs with a backtracking stack on the heap.
//!
//! The first two know nothing of the third. The tables behind `\p{…}` are reachable only through
//! [`unicode_properties`], so a program that never names that function does not link them.
//!
//! ```
//! use ingot_regex::{Flags, Matcher, Regex, Text};
//!
//! let regex = Regex::new(Text::Latin1(br"(\d+)px"), Flags::empty(), None).unwrap();
//! let mut matcher = Matcher::default();
//! let found = matcher.find(&regex, Text::Latin1(b"width: 12px"), 0).unwrap().unwrap();
//! assert_eq!(found.group(1), Some(7..9));
//! ```

pub mod analysis;
mod bytecode;
pub mod case;
mod char_set;
mod compile;
mod error;
mod flags;
mod matcher;
mod parse;
mod properties;
mod search;
mod text;
pub mod tree;

pub use char_set::{CharSet, ClassSet};
pub use error::SyntaxError;
pub use flags::Flags;
pub use matcher::{BacktrackOverflow, Captures, Matcher};
pub use parse::parse;
pub use properties::{PropertyLookup, unicode_properties};
pub use text::Text;

use tree::{GroupName, Pattern};

/// A compiled pattern. One serves both widths of text.
#[derive(Debug)]
pub struct Regex {
    program: bytecode::Program,
    search: search::Search,
    flags: Flags,
    group_count: usize,
    names: Vec<GroupName>,
}

impl Regex {
    /// Parses and compiles `source`. Without `properties`, a property escape is an error.
    pub fn new(source: Text<'_>, flags: Flags, properties: Option<PropertyLookup>) -> Result<Self, SyntaxError> {
        parse(source, flags, properties).map(Self::from_pattern)
    }

    pub fn from_pattern(pattern: Pattern) -> Self {
        Self {
            program: compile::compile(&pattern),
            search: search::Search::new(&pattern),
            flags: pattern.flags,
            group_count: pattern.group_count as usize,
            names: pattern.names,
        }
    }

    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of capture groups, counting the whole match as group 0.
    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// The distinct group names, in order of first appearance.
    pub fn names(&self) -> &[GroupName] {
        &self.names
    }
}

/// Checks a regular expression literal without compiling it. The error is the message of the `SyntaxError`.
pub fn validate(source: &str, flags: &str) -> Result<(), String> {
    let parsed = Flags::parse(flags.chars().map(u32::from)).ok_or("Invalid regular expression flags")?;
    let units: Vec<u16> = source.encode_utf16().collect();
    // Ignoring case is the costly part of parsing, and has no bearing on validity.
    match parse(Text::Utf16(&units), parsed - Flags::IGNORE_CASE, Some(unicode_properties)) {
        Ok(_) => Ok(()),
        Err(error) => Err(format!("Invalid regular expression: /{source}/{parsed}: {error}")),
    }
}
