//! The ways in which a pattern can be invalid.

use std::fmt;

/// Why a pattern was refused. It displays as the last part of V8's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SyntaxError {
    DuplicateGroupName,
    EscapeAtEnd,
    IncompleteQuantifier,
    InvalidCharacterInClass,
    InvalidClass,
    InvalidClassPropertyName,
    InvalidDecimalEscape,
    InvalidEscape,
    InvalidFlagGroup,
    InvalidGroup,
    InvalidGroupName,
    InvalidNamedReference,
    InvalidPropertyName,
    InvalidQuantifier,
    InvalidSetOperation,
    InvalidUnicodeEscape,
    LoneQuantifierBrackets,
    MultipleFlagDashes,
    NegatedClassWithStrings,
    NothingToRepeat,
    PropertiesUnavailable,
    QuantifierOutOfOrder,
    RangeOutOfOrder,
    RepeatedFlag,
    TooDeep,
    TooManyCaptures,
    UnknownGroupName,
    UnmatchedParenthesis,
    UnterminatedClass,
    UnterminatedGroup,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DuplicateGroupName => "Duplicate capture group name",
            Self::EscapeAtEnd => "\\ at end of pattern",
            Self::IncompleteQuantifier => "Incomplete quantifier",
            Self::InvalidCharacterInClass => "Invalid character in character class",
            Self::InvalidClass => "Invalid character class",
            Self::InvalidClassPropertyName => "Invalid property name in character class",
            Self::InvalidDecimalEscape => "Invalid decimal escape",
            Self::InvalidEscape => "Invalid escape",
            Self::InvalidFlagGroup => "Invalid flag group",
            Self::InvalidGroup => "Invalid group",
            Self::InvalidGroupName => "Invalid capture group name",
            Self::InvalidNamedReference => "Invalid named reference",
            Self::InvalidPropertyName => "Invalid property name",
            Self::InvalidQuantifier => "Invalid quantifier",
            Self::InvalidSetOperation => "Invalid set operation in character class",
            Self::InvalidUnicodeEscape => "Invalid Unicode escape",
            Self::LoneQuantifierBrackets => "Lone quantifier brackets",
            Self::MultipleFlagDashes => "Multiple dashes in flag group",
            Self::NegatedClassWithStrings => "Negated character class may contain strings",
            Self::NothingToRepeat => "Nothing to repeat",
            Self::PropertiesUnavailable => "Unicode properties are not linked into this program",
            Self::QuantifierOutOfOrder => "numbers out of order in {} quantifier",
            Self::RangeOutOfOrder => "Range out of order in character class",
            Self::RepeatedFlag => "Repeated flag in flag group",
            Self::TooDeep => "Regular expression too large",
            Self::TooManyCaptures => "Too many captures",
            Self::UnknownGroupName => "Invalid named capture referenced",
            Self::UnmatchedParenthesis => "Unmatched ')'",
            Self::UnterminatedClass => "Unterminated character class",
            Self::UnterminatedGroup => "Unterminated group",
        })
    }
}

impl std::error::Error for SyntaxError {}
