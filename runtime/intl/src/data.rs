//! The CLDR data that ICU4X lacks, in the files that `scripts/intl-data` writes.
//!
//! A file has a deflated section for each locale, with a key and a value on each line. The section of a region holds
//! only what differs from its parent, which is the most similar locale of its language.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use ingot_core::prelude::*;
use zlib_rs::{InflateConfig, decompress_slice};

use crate::unsupported;

/// The value of a key that only the parent has.
const REMOVED: &str = "\0";

/// What is not about one locale's patterns: the lists of locales, currencies and zones, digits, and facts of regions.
pub static COMMON: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_bytes!("../data/common.bin"), "und").expect("the file has this one section"));

pub struct Table {
    entries: HashMap<&'static str, &'static str>,
    parent: Option<&'static Table>,
}

impl Table {
    /// The patterns of the locale `tag`, which stay in memory from their first use.
    pub fn load(cx: &mut Context, file: &'static [u8], service: &str, tag: &str) -> JsResult<&'static Self> {
        Self::cached(file, tag).map_or_else(|| unsupported(cx, format_args!("Intl.{service} in the locale {tag}")), Ok)
    }

    fn cached(file: &'static [u8], tag: &str) -> Option<&'static Self> {
        thread_local! {
            static LOADED: RefCell<HashMap<(*const u8, String), &'static Table>> = RefCell::default();
        }
        let key = (file.as_ptr(), tag.to_owned());
        LOADED.with_borrow(|loaded| loaded.get(&key).copied()).or_else(|| {
            let table: &Self = Box::leak(Box::new(Self::read(file, tag)?));
            LOADED.with_borrow_mut(|loaded| loaded.insert(key, table));
            Some(table)
        })
    }

    fn read(whole: &'static [u8], tag: &str) -> Option<Self> {
        let mut file = whole;
        loop {
            let (header, rest) = file.split_at(file.iter().position(|&byte| byte == b'\n')? + 1);
            let mut words = str::from_utf8(header).ok()?.split_ascii_whitespace();
            let (name, deflated, full) = (words.next()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            if name == tag {
                let config = InflateConfig { window_bits: -15 };
                let (text, _) = decompress_slice(vec![0; full].leak(), &rest[..deflated], config);
                let entries = str::from_utf8(text).ok()?.lines().filter_map(|line| line.split_once('\t')).collect();
                return Some(Self { entries, parent: words.next().and_then(|parent| Self::cached(whole, parent)) });
            }
            file = &rest[deflated..];
        }
    }

    pub fn get(&self, key: &str) -> Option<&'static str> {
        match self.entries.get(key) {
            Some(&value) => (value != REMOVED).then_some(value),
            None => self.parent?.get(key),
        }
    }

    /// The items of a list, which is empty if the key is missing.
    pub fn list(&self, key: &str) -> std::str::SplitTerminator<'static, char> {
        self.get(key).unwrap_or_default().split_terminator('|')
    }

    /// The form of a pattern for a plural category.
    pub fn plural(&self, key: &str, category: &str) -> Option<&'static str> {
        self.get(&format!("{key}/{category}")).or_else(|| self.get(key))
    }
}

/// The digits of a numbering system.
#[derive(Clone, Copy)]
pub struct Numerals([char; 10]);

impl Numerals {
    pub fn of(system: &str) -> Option<Self> {
        let digits: Vec<char> = COMMON.get(&format!("digits/{system}"))?.chars().collect();
        digits.try_into().ok().map(Self)
    }

    pub fn digit(self, value: u8) -> char {
        self.0[usize::from(value)]
    }

    pub fn spell(self, number: u64, width: usize) -> String {
        format!("{number:0width$}").bytes().map(|digit| self.digit(digit - b'0')).collect()
    }
}
