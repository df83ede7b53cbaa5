//! ECMAScript regular expressions over Latin-1 and UTF-16 text.
//!
//! A pattern passes through three layers:
//!
//! 1. [`parse`] builds a [`tree::Pattern`], in which flags, modifiers and classes are already resolved.
//! 2. [`analysis`] answers questions about that tree.
//! 3. [`compile`] makes [`bytecode`] for one width of text. A [`Matcher`] interprets that, unless the [`Regex`] has
//!    been given [`NativeCode`] that was made from it.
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
pub mod bytecode;
mod captures;
pub mod case;
mod char_set;
mod class;
mod compile;
mod error;
mod flags;
mod interpreter;
mod matcher;
mod parse;
mod properties;
mod scan;
mod search;
mod text;
pub mod tree;
pub mod workspace;

use std::cell::OnceCell;

pub use captures::Captures;
pub use char_set::{CharSet, ClassSet};
pub use compile::compile;
pub use error::SyntaxError;
pub use flags::Flags;
pub use matcher::{BacktrackOverflow, Matcher};
pub use parse::parse;
pub use properties::{PropertyLookup, unicode_properties};
pub use text::{Text, Width};
pub use workspace::NativeCode;

use tree::{GroupName, Pattern, with_stack_for};

/// A pattern that is ready to match. It makes what a kind of search needs when it is first asked for one.
#[derive(Debug)]
pub struct Regex {
    pattern: Pattern,
    /// Only the start of the text can match.
    is_anchored: bool,
    native: [Option<NativeCode>; 2],
    programs: [OnceCell<Box<bytecode::Program>>; 2],
    search: OnceCell<Box<search::Search>>,
}

impl Regex {
    /// Without `properties`, a property escape is an error.
    pub fn new(source: Text<'_>, flags: Flags, properties: Option<PropertyLookup>) -> Result<Self, SyntaxError> {
        parse(source, flags, properties).map(Self::from_pattern)
    }

    pub fn from_pattern(pattern: Pattern) -> Self {
        let (is_anchored, (native, programs, search)) =
            (with_stack_for(pattern.depth, || analysis::is_anchored(&pattern.root)), Default::default());
        Self { pattern, is_anchored, native, programs, search }
    }

    /// Makes texts of `width` run `code` instead of the interpreter.
    ///
    /// # Safety
    /// `code` does what the bytecode of this pattern for that width does.
    pub unsafe fn set_native(&mut self, width: Width, code: NativeCode) {
        self.native[width as usize] = Some(code);
    }

    #[inline]
    pub fn is_native(&self, width: Width) -> bool {
        self.native[width as usize].is_some()
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        self.pattern.flags
    }

    /// The number of capture groups, counting the whole match as group 0.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.pattern.group_count as usize
    }

    /// The distinct group names, in order of first appearance.
    #[inline]
    pub fn names(&self) -> &[GroupName] {
        &self.pattern.names
    }

    #[inline]
    fn program(&self, width: Width) -> &bytecode::Program {
        self.programs[width as usize].get_or_init(|| Box::new(compile(&self.pattern, width)))
    }

    #[inline]
    fn search(&self) -> &search::Search {
        self.search.get_or_init(|| Box::new(with_stack_for(self.pattern.depth, || search::Search::new(&self.pattern))))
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
