//! Generates the case tables and the list of emoji sequences.
//!
//! Both are far smaller than their sources: the case tables take a few kilobytes, and the emoji list
//! has no names and no pointers to relocate at start-up.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs, io};

/// No character past the Supplementary Multilingual Plane has case.
const LAST_CASED: char = '\u{1FFFF}';

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("uppercase_runs.rs"), runs(uppercase_pairs()))?;
    fs::write(out.join("folding_runs.rs"), runs(folding_pairs()))?;
    fs::write(out.join("emoji_sequences.txt"), emoji_sequences())
}

/// `Canonicalize` without the `u` and `v` flags.
fn uppercase_pairs() -> Vec<(char, char)> {
    let pair = |c: char| {
        let mut upper = c.to_uppercase();
        let first = upper.next()?;
        (upper.len() == 0 && first != c && (c.is_ascii() || !first.is_ascii())).then_some((c, first))
    };
    ('\0'..='\u{FFFF}').filter_map(pair).collect()
}

/// Maps each character to the first one that has the same simple case folding.
///
/// Two characters fold alike exactly when lowercasing and then uppercasing gives the same text,
/// except for the dotless i, which folds to itself.
fn folding_pairs() -> Vec<(char, char)> {
    let mut first_of_class = HashMap::new();
    let pair = |c: char| {
        let class: String = c.to_lowercase().flat_map(char::to_uppercase).collect();
        let first = *first_of_class.entry(class).or_insert(c);
        (first != c).then_some((c, first))
    };
    let has_case = |&c: &char| c != 'ı' && (c.to_lowercase().ne([c]) || c.to_uppercase().ne([c]));
    ('\0'..=LAST_CASED).filter(has_case).filter_map(pair).collect()
}

/// Prints a sorted mapping as a slice of `Run`s.
fn runs(pairs: Vec<(char, char)>) -> String {
    let mut runs: Vec<(u32, u32, u32, i32)> = Vec::new();
    for (from, to) in pairs {
        let (from, offset) = (from as u32, to as i32 - from as i32);
        match runs.last_mut() {
            Some((first, last, step, run_offset))
                if *run_offset == offset && (from - *last == *step || (first == last && from - *last == 2)) =>
            {
                *step = from - *last;
                *last = from;
            }
            _ => runs.push((from, from, 1, offset)),
        }
    }
    let mut text = String::from("&[");
    for (first, last, step, offset) in runs {
        let span = last - first;
        let _ = writeln!(text, "Run {{ first: {first}, span: {span}, step: {step}, offset: {offset} }},");
    }
    text + "]"
}

/// Every fully qualified emoji of more than one character, one to a line.
fn emoji_sequences() -> String {
    emojis::iter()
        .flat_map(|emoji| emoji.skin_tones().map_or_else(|| vec![emoji], Iterator::collect))
        .map(emojis::Emoji::as_str)
        .filter(|emoji| emoji.chars().count() > 1)
        .collect::<Vec<_>>()
        .join("\n")
}
