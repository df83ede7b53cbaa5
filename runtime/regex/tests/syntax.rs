//! Syntax errors, and the features that random patterns do not reach.

use ingot_regex::{Flags, Matcher, Regex, SyntaxError, Text, unicode_properties, validate};

fn find(source: &str, flags: &str, subject: &str) -> Option<String> {
    let [source, subject] = [source, subject].map(|text| text.encode_utf16().collect::<Vec<_>>());
    let flags = Flags::parse(flags.chars().map(u32::from)).unwrap();
    let regex = Regex::new(Text::Utf16(&source), flags, Some(unicode_properties)).unwrap();
    let range = Matcher::default().find(&regex, Text::Utf16(&subject), 0).unwrap()?.range();
    Some(String::from_utf16_lossy(&subject[range]))
}

/// Each line of the file is a message of Node 26.
#[test]
fn errors_are_worded_as_in_v8() {
    for line in include_str!("syntax_errors.txt").lines() {
        let (source, rest) = line[1..].split_once('/').unwrap();
        let (flags, _) = rest.split_once(':').unwrap();
        assert_eq!(validate(source, flags), Err(format!("Invalid regular expression: {line}")));
    }
}

#[test]
fn features_match_as_specified() {
    for (source, flags, subject, expected) in [
        (r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", Some("bb")),
        (r"\k<x>(?<x>a)", "", "a", Some("a")),
        ("(?i:a)b", "", "ABAb", Some("Ab")),
        ("a(?-i:b)", "i", "ABAb", Some("Ab")),
        (r"\c\8\101{,}]\k", "", r"\c8A{,}]k", Some(r"\c8A{,}]k")),
        (r"[\d-x]+", "", "a1-x", Some("1-x")),
        ("b", "y", "ab", None),
        ("k", "i", "\u{212A}", None),
        ("k", "iu", "\u{212A}", Some("\u{212A}")),
        ("ß", "iu", "ẞ", Some("ẞ")),
        ("i", "iu", "ıİ", None),
        (r"\P{Lu}", "iu", "A", Some("A")),
        (r"\P{Lu}", "iv", "A", None),
        (r"\ud83d", "u", "😀", None),
        (r"\ud83d\ude00{2}", "u", "😀😀", Some("😀😀")),
        (r"[\p{L}--[a-z]]+", "v", "abÇD", Some("ÇD")),
        (r"[\w&&[^a-c]]", "v", "abcd", Some("d")),
        (r"[\q{ab|abc|}a]", "v", "abc", Some("abc")),
        (r"\p{scx=Grek}+", "u", "aβγ", Some("βγ")),
        (r"\p{RGI_Emoji}", "v", "a👩🏽‍🚀", Some("👩🏽‍🚀")),
    ] {
        assert_eq!(find(source, flags, subject).as_deref(), expected, "/{source}/{flags}");
    }
}

#[test]
fn properties_need_a_lookup() {
    let error = Regex::new(Text::Latin1(br"\p{L}"), Flags::UNICODE, None).unwrap_err();
    assert_eq!(error, SyntaxError::PropertiesUnavailable);
}

#[test]
fn depth_never_overflows_the_machine_stack() {
    assert!(validate(&"(?:".repeat(100_000), "").unwrap_err().ends_with("too large"));
    assert!(validate(&"[".repeat(100_000), "v").unwrap_err().ends_with("too large"));
    let subject = "ab".repeat(200_000);
    assert_eq!(find("(a|ab|b)*", "", &subject), Some(subject));
}
