//! Compares the matches of random patterns with those that `record_matches.mjs` recorded from Node 26.
//!
//! `REGEX_MATCHES=FILE` replays another recording.

use ingot_regex::{Flags, Matcher, Regex, Text, unicode_properties};

/// The bounds of each group, in the notation of the recording.
fn groups(regex: &Regex, text: Text<'_>) -> String {
    let mut matcher = Matcher::default();
    let Some(found) = matcher.find(regex, text, 0).unwrap() else { return String::new() };
    let bounds = |group| found.group(group).map_or("-".into(), |range| format!("{},{}", range.start, range.end));
    (0..found.group_count()).map(bounds).collect::<Vec<_>>().join(" ")
}

#[test]
fn random_patterns_match_as_in_node() {
    let other = std::env::var_os("REGEX_MATCHES").map(|path| std::fs::read_to_string(path).unwrap());
    for line in other.as_deref().unwrap_or(include_str!("matches.tsv")).lines() {
        let mut fields = line.split('\t');
        let source: Vec<u16> = fields.next().unwrap().encode_utf16().collect();
        let flags = Flags::parse(fields.next().unwrap().chars().map(u32::from)).unwrap();
        let regex = Regex::new(Text::Utf16(&source), flags, Some(unicode_properties)).unwrap();
        for (subject, expected) in fields.map(|case| case.split_once('=').unwrap()) {
            let units: Vec<u16> = subject.replace('¶', "\n").encode_utf16().collect();
            assert_eq!(groups(&regex, Text::Utf16(&units)), expected, "{subject:?} in {line}");
            if let Ok(bytes) = units.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
                assert_eq!(groups(&regex, Text::Latin1(&bytes)), expected, "Latin-1 {subject:?} in {line}");
            }
        }
    }
}
