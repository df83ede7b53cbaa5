//! The options `notation` and `compactDisplay`, which `NumberFormat` and `PluralRules` share.

use ingot_core::prelude::*;

use crate::data::Table;
use crate::digits::Digits;
use crate::options::{Options, Report};

pub struct Notation {
    pub name: &'static str,
    pub length: &'static str,
}

impl Notation {
    /// Reads the digit options in between. `fraction` gives the default count of fraction digits for a notation.
    pub fn with_digits(
        cx: &mut Context,
        options: &Options,
        fraction: impl FnOnce(&str) -> (i16, i16),
    ) -> JsResult<(Self, Digits)> {
        let name = Self::read_name(cx, options)?;
        let digits = Digits::new(cx, options, fraction(name), name == "compact")?;
        Ok((Self::named(cx, options, name)?, digits))
    }

    pub fn new(cx: &mut Context, options: &Options) -> JsResult<Self> {
        let name = Self::read_name(cx, options)?;
        Self::named(cx, options, name)
    }

    fn read_name(cx: &mut Context, options: &Options) -> JsResult<&'static str> {
        options.first_or(cx, "notation", &["standard", "scientific", "engineering", "compact"])
    }

    fn named(cx: &mut Context, options: &Options, name: &'static str) -> JsResult<Self> {
        Ok(Self { name, length: options.first_or(cx, "compactDisplay", &["short", "long"])? })
    }

    pub fn is_compact(&self) -> bool {
        self.name == "compact"
    }

    pub fn report(&self, report: &mut Report) {
        report.text("notation", self.name);
        if self.is_compact() {
            report.text("compactDisplay", self.length);
        }
    }

    /// The key of the compact patterns among `family` for a magnitude, and the power of ten that they stand for.
    pub fn compact_unit(table: &Table, family: &str, magnitude: i16) -> Option<(String, i16)> {
        const LARGEST: i16 = 19;
        (3..=magnitude.min(LARGEST)).rev().find_map(|magnitude| {
            let key = format!("{family}/{magnitude}");
            let exponent = table.get(&key)?.parse().ok()?;
            Some((key, exponent))
        })
    }
}
